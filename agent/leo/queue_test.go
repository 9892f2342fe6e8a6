package leo

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/safety/secret"
)

// hold has the model wait with each reply until release, and report on asked that it has begun.
func (d *desk) hold(reply string) (asked chan struct{}, release func()) {
	asked, gate := make(chan struct{}, 100), make(chan struct{})
	d.answers(func(ctx context.Context, _ string) string {
		asked <- struct{}{}
		select {
		case <-gate:
		case <-ctx.Done():
		}
		return reply
	})
	return asked, func() { close(gate) }
}

// crash stops the service with nothing more stored.
func (d *desk) crash() {
	d.store.mu.Lock()
	d.store.frozen = true
	d.store.mu.Unlock()
	d.service.Close()
	d.store.frozen, d.store.freeze = false, nil
}

func (d *desk) keys(r result, want string) result {
	d.Helper()
	if got := strings.Join(slices.Sorted(maps.Keys(r)), " "); got != want {
		d.Errorf("the keys are %s, want %s", got, want)
	}
	return r
}

func TestJobsQueueUpToALimit(t *testing.T) {
	d := newDesk(t)
	asked, release := d.hold("A plan.")
	var jobs []result
	for range maxQueue {
		jobs = append(jobs, d.keys(d.has(d.ask(planner), `"status":"working"`, `"conversation_uuid":""`), "conversation_uuid job_id message skill_used status"))
	}
	<-asked
	d.keys(d.has(d.ask(planner), `"status":"busy"`), "message skill_used status")
	d.has(d.ask(refiner, d.put("a", "a")), `"status":"busy"`)
	d.has(d.call("leo_next_instruction", stepArgs{Target: d.dir + "a", Goal: "g"}), `"action":"wait"`)
	d.has(d.call("leo_apply_edit", editArgs{Target: d.dir + "a", Find: "a", Replace: "b"}), success)
	if d.requests() != 1 {
		t.Errorf("%d jobs run at once", d.requests())
	}
	release()
	for _, job := range jobs {
		d.keys(d.has(d.collect(job), success, "A plan."), "content conversation_uuid job_id skill_used status")
	}
	d.keys(d.call("ask_leo_result", resultArgs{"00000000"}), "error status")
}

func TestARestartRunsWhatWasPromisedOnce(t *testing.T) {
	for _, stop := range []func(*desk){(*desk).crash, func(d *desk) { d.service.Close() }} {
		d := newDesk(t)
		path := d.put("a", "x\n")
		asked, _ := d.hold("")
		d.service.patience = 0
		running := d.has(d.ask(editor, path), "still_working")
		d.has(d.ask(editor, path), running["job_id"].(string))
		queued, stale := d.ask(planner), d.ask(editor, d.put("b", "x\n"))
		keyed := d.call("ask_leo_skill", skillArgs{Skill: editor, Prompt: "use sk-" + strings.Repeat("a1B2", 6), Paths: []string{path}})
		unpromised, err := d.service.accept(Caller{}, d.setup, Request{Kind: edit, Skill: editor, Prompt: "again", Paths: []string{path}}, false)
		d.must(err)
		<-asked
		stop(d)
		d.put("b", "\x00\x00\x01\x02")
		d.says(editOf(path, "x", "x y"))
		d.start()
		d.has(d.collect(running), success, `"mode":"edit"`)
		d.has(d.collect(queued), success)
		d.has(d.collect(stale), failure, "binary")
		d.has(d.collect(keyed), failure, "held a secret")
		d.has(d.call("ask_leo_result", resultArgs{unpromised.ID}), failure, "nothing was written")
		stop(d)
		d.start()
		d.has(d.collect(d.ask(planner)), success)
		d.has(d.collect(running), success)
		d.holds("a", "x y\n", 1)
	}
}

func TestACrashAroundAWriteNeverRepeatsIt(t *testing.T) {
	for moment, wrote := range map[string]bool{unconfirmed: false, written: true} {
		d := newDesk(t)
		path := d.put("a", "x\n")
		d.store.freeze = func(result string) bool { return result == moment }
		_, release := d.hold(editOf(path, "x", "x y"))
		d.service.patience = 0
		job := d.ask(editor, path)
		e := d.service.queue[0]
		release()
		<-e.done
		d.crash()
		d.start()
		if r := d.collect(job); wrote {
			d.has(r, success, `"bytes":4`)
			d.holds("a", "x y\n", 1)
		} else {
			d.has(r, failure, "about to write")
			d.holds("a", "x\n", 0)
		}
		if d.requests() != 1 || (d.store.audit[e.ID] == written) != wrote {
			t.Errorf("%d requests, and the audit trail is %v", d.requests(), d.store.audit)
		}
	}
}

func TestAJobKeepsItsModeAndDoesNotCrashLeapForEver(t *testing.T) {
	d := newDesk(t)
	path := d.put("a", "x\n")
	asked, release := d.hold(editOf(path, "x", "y"))
	d.setup.Mode, d.service.patience = write.DryRun, 0
	first, second := d.ask(planner), d.ask(editor, path)
	for range maxAttempts {
		<-asked
		d.crash()
		d.setup.Mode = write.Enabled
		d.start()
	}
	release()
	d.has(d.collect(first), failure, "3 times")
	d.has(d.collect(second), `"mode":"dry_run"`)
	d.holds("a", "x\n", 0)
}

func TestACancelledWriteWritesNothing(t *testing.T) {
	d := newDesk(t)
	arguments := spell(skillArgs{Skill: editor, Prompt: "fix", Paths: []string{d.put("a", "x\n")}})
	asked, _ := d.hold(editOf(d.dir+"a", "x", "y"))
	ctx, cancel := context.WithCancel(t.Context())
	gone, leave := context.WithCancel(t.Context())
	leave()
	go func() {
		<-asked
		d.has(d.raw(gone, "ask_leo_skill", arguments), "cancelled")
		cancel()
	}()
	d.has(d.raw(ctx, "ask_leo_skill", arguments), "cancelled")
	d.holds("a", "x\n", 0)
}

func TestPlans(t *testing.T) {
	d := newDesk(t)
	good := `{"schema_version":"plan_v1","goal":"g","steps":[{"id":1,"description":"first"},{"id":2,"description":"second","depends_on":[1]}]}`
	request := skillArgs{Skill: planner, Prompt: "plan", Paths: []string{"a"}, Plan: true}
	d.put("a", "one\ntwo\n")
	d.says(strings.Replace(good, "[1]", "[7]", 1), "So:\n```json\n"+good[:70], good[40:]+"\n```\n<<<LEO_DONE>>>")
	r := d.collect(d.call("ask_leo_skill", request))
	if first := d.seen[0].Messages[0].Text; r["content"] != good || !strings.Contains(first, "1|one\n2|two") || !strings.Contains(first, "module conventions") {
		t.Errorf("%v came of %s", r, first)
	}
	d.says("```COPY_FOR_QWEN\nx\n```")
	request = skillArgs{Skill: planner, Prompt: "and then?", Conversation: r["conversation_uuid"].(string)}
	d.keys(d.has(d.call("ask_leo_skill", request), `"has_copy_block":true`, `"has_plan_block":false`, `"files_injected":[]`),
		"content conversation_uuid files_injected has_copy_block has_plan_block skill_used status")
	if m := d.seen[0].Messages; len(m) != 3 || !strings.Contains(m[0].Text, "2|two") || !strings.Contains(m[1].Text, good) {
		t.Errorf("the conversation went on with %v", m)
	}
	request.Conversation = "unknown"
	d.has(d.call("ask_leo_skill", request), failure, "no conversation")
}

func TestSteps(t *testing.T) {
	d := newDesk(t)
	request := stepArgs{Target: d.put("a", "first text\n"), Goal: "g"}
	step := fmt.Sprintf(`{"action":"replace","path":%q,"find":"first","replace":"","verify":"true","why":"w"}`, request.Target)
	_, release := d.hold(step)
	d.service.patience = 0
	request.Conversation = d.has(d.call("leo_next_instruction", request), `"action":"wait"`)["conversation_uuid"].(string)
	release()
	d.service.patience = time.Minute
	if d.keys(d.call("leo_next_instruction", request), "action conversation_uuid find path replace verify why"); d.requests() != 1 {
		t.Error("the step was asked for again")
	}
	request.Outcome = "A" + strings.Repeat("é", 9000) + "Z"
	d.says(strings.Replace(step, "first", secret.Mark, 1), `{"action":"done","summary":"s"}`)
	d.keys(d.has(d.call("leo_next_instruction", request), `"action":"done"`), "action conversation_uuid summary")
	if m := d.seen[0].Messages; !strings.Contains(m[0].Text, "first text") || strings.Contains(m[2].Text, "first text") || strings.Count(m[2].Text, "é") != 3998 {
		t.Errorf("the second turn was %.500v", m)
	}
	d.says(strings.Replace(step, `/a"`, `/b"`, 1))
	d.keys(d.has(d.call("leo_next_instruction", request), "not for the target"), "action conversation_uuid error")
	d.holds("a", "first text\n", 0)
}

func TestAPageAnswers(t *testing.T) {
	d := newDesk(t)
	path := d.put("a", "old\n")
	d.says("From the model.")
	id := d.collect(d.ask(planner))["conversation_uuid"].(string)
	full := patchOf(path, "modify", "one\n\ttwo\n\tthree")
	var sent []string
	d.setup.Answerer = func() (Answerer, error) {
		return Answerer{Page: func(_ context.Context, conversation, message string, whole func(string) bool) (reply, id string, err error) {
			switch sent = append(sent, conversation+":"+message); len(sent) {
			case 1:
				reply = "```\n" + full[:strings.Index(full, "\tthree")] + "```\nMore follows."
			case 2:
				reply = "```\n" + full[strings.Index(full, data(message)):] + "\n```"
			default:
				return "Fine.", "b1", nil
			}
			if whole(reply) != (len(sent) == 2) {
				t.Errorf("whole is wrong about %q", reply)
			}
			return reply, "b1", nil
		}}, nil
	}
	d.has(d.call("ask_leo_skill", skillArgs{Skill: refiner, Prompt: "do it", Paths: []string{path}, Conversation: id}), success)
	d.holds("a", "one\n\ttwo\n\tthree\n", 1)
	d.has(d.call("ask_leo_skill", skillArgs{Skill: planner, Prompt: "next", Conversation: id}), "Fine.")
	if !strings.Contains(sent[0], "From the model.") || !strings.HasPrefix(sent[1], "b1:Your reply") || !strings.HasPrefix(sent[2], "b1:next") {
		t.Errorf("the page was sent %q", sent)
	}
}

func TestSearch(t *testing.T) {
	d := newDesk(t)
	d.says("Paris.")
	d.has(d.call("ask_leo_quick", searchArgs{"q"}), success, "Nothing was searched", "Paris.", `\"searched\":false`)
	d.setup.Search = func(_ context.Context, query string, deep bool) (string, []string, error) {
		return map[bool]string{true: "Found."}[deep], []string{"https://example.org"}, map[string]error{"bad": errors.New("no browser")}[query]
	}
	d.keys(d.has(d.call("ask_leo_extensive", searchArgs{"q"}), success, `\"result\":\"Found.\"`, `\"mode\":\"deep\"`, `\"sources\":[\"https://example.org\"]`), "content status")
	d.has(d.call("ask_leo_quick", searchArgs{"q"}), failure, "no answer")
	d.has(d.call("ask_leo_extensive", searchArgs{"bad"}), failure, `"content":"no browser"`)
}

func TestBadArguments(t *testing.T) {
	d := newDesk(t)
	path := d.put("a", "x\n")
	for _, c := range [][3]string{
		{"leo_apply_edit", `{"target_file":"` + path + `","find":"x"}`, "replace is missing"},
		{"leo_apply_edit", `{"target_file":"` + path + `","find":"x","replace":"y","dry_run":true}`, "no argument"},
		{"leo_apply_edit", `{"target_file":"` + path + `","find":"","replace":"y"}`, "empty"},
		{"ask_leo_skill", `{"skill_name":"code_editor","prompt":"p","filepaths":"/a"}`, "filepaths must be a JSON array"},
		{"ask_leo_skill", `{"skill_name":"poet","prompt":"p"}`, "no such skill"},
		{"ask_leo_skill", `{"skill_name":"senior_planner","prompt":" ","filepaths":null}`, "empty"},
		{"ask_leo_skill", spell(skillArgs{Skill: refiner, Prompt: strings.Repeat("func f() {}\n", 300), Paths: []string{path}}), `"fix":{`},
		{"ask_leo_skill", spell(skillArgs{Skill: planner, Prompt: strings.Repeat("word ", 1001)}), `"fix":{`},
		{"ask_leo_result", `[1]`, "JSON object"},
		{"ask_leo_quick", ``, `"content":"the argument prompt is missing"`},
		{"get_conversation_history", `{"limit":-1}`, "negative"},
		{"leo_next_instruction", `{"goal":"g"}`, `"action":"error"`},
	} {
		d.has(d.raw(t.Context(), c[0], c[1]), "error", c[2])
	}
	d.holds("a", "x\n", 0)
}
