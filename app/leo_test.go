package app

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/leo/brave/bravetest"
	"github.com/leap-app/leap/agent/llm/llmtest"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
)

// delegator is a caller of the Leo tools, with a home, a project in it, and a model.
type delegator struct {
	*testing.T
	app           *App
	home, project string
	env           []string
	model         *llmtest.Server
}

func newDelegator(t *testing.T) *delegator {
	home, err := filepath.EvalSymlinks(t.TempDir())
	d := &delegator{T: t, home: home, project: home + "/project/", env: []string{"HOME=" + home}, model: llmtest.New()}
	t.Setenv("HOME", home)
	d.must(err)
	d.put("project/go.mod", "module p\n")
	d.open()
	t.Cleanup(func() { d.app.Close(); d.model.Close() })
	d.set(config.BravePath, d.put("no-browser", "")) // so that no test can reach a real one
	d.set(config.BravePort, fmt.Sprint(bravetest.FreePort(t)))
	return d
}

func (d *delegator) must(errs ...error) {
	d.Helper()
	if err := errors.Join(errs...); err != nil {
		d.Fatal(err)
	}
}

func (d *delegator) open() {
	var err error
	d.app, err = Open(Options{Profile: api.Profile{Home: d.home + "/leap", Name: "default"}, MockOnly: true})
	d.must(err)
}

func (d *delegator) set(key config.Key, value string) {
	_, err := config.Set(d.app.files.Profile, key, value)
	d.must(err)
}

func (d *delegator) put(name, content string) string {
	path := filepath.Join(d.home, name)
	d.must(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700))
	return path
}

// call gives a tool names and values in turn, and checks that its result has want.
func (d *delegator) call(want, name string, pairs ...any) (text string, out map[string]any) {
	d.Helper()
	named := map[string]any{}
	for pair := range slices.Chunk(pairs, 2) {
		named[pair[0].(string)] = pair[1]
	}
	data, _ := json.Marshal(named)
	tools := d.app.LeoTools()
	text = tools[slices.IndexFunc(tools, func(t LeoTool) bool { return t.Name == name })].Call(d.Context(), api.Caller{Dir: d.project, Env: d.env}, data)
	if _ = json.Unmarshal([]byte(text), &out); !strings.Contains(text, want) {
		d.Errorf("%s %s gave %s, which lacks %s", name, data, text, want)
	}
	return text, out
}

func (d *delegator) plan(prompt string) any {
	d.Helper()
	_, out := d.call(`"working"`, "ask_leo_skill", "skill_name", "senior_planner", "prompt", prompt)
	return out["job_id"]
}

func (d *delegator) until(done func() bool) {
	d.Helper()
	for end := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			d.Fatal("it did not happen")
		}
	}
}

func (d *delegator) result(want string, job any) map[string]any {
	d.Helper()
	d.until(func() bool { _, out := d.call("", "ask_leo_result", "job_id", job); return out["status"] != "working" })
	_, out := d.call(want, "ask_leo_result", "job_id", job)
	return out
}

// storesNo checks that no file of Leap's has a text.
func (d *delegator) storesNo(text string) {
	d.Helper()
	d.must(filepath.WalkDir(d.home+"/leap", func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), text) {
			d.Errorf("%s holds %s", path, text)
		}
		return err
	}))
}

func TestLeoWriteModeIsTheStricterOfTwo(t *testing.T) {
	d := newDelegator(t)
	env, writes := d.env, 0
	for i, set := range []string{"enabled", "dry_run", "disabled"} {
		for asked, j := range map[string]int{"": 0, "enabled": 0, " DRY_RUN": 1, "disabled": 2, "off": 3} {
			d.set(config.LeoWriteMode, set)
			d.env = append(slices.Clone(env), "LEO_WRITE_MODE="+asked)
			path := d.put("project/a", "old\n")
			d.call([]string{`"mode":"edit"`, `"mode":"dry_run"`, "writing is disabled", "no write mode"}[max(i, j)], "leo_apply_edit", "target_file", path, "find", "old", "replace", "new")
			if got, _ := os.ReadFile(path); (string(got) == "new\n") != (max(i, j) == 0) {
				t.Errorf("%s with %q left %q", set, asked, got)
			} else if max(i, j) == 0 {
				writes++
			}
		}
	}
	records, err := d.app.Audit("", 100)
	if err != nil || len(records) != writes || records[0].Result != "done" || !strings.Contains(records[1].Text, d.project+"a") {
		t.Errorf("%d writes left the audit trail %+v, %v", writes, records, err)
	}
}

func TestLeoKeepsOffCredentialsAndLeapsOwnFiles(t *testing.T) {
	d := newDelegator(t)
	d.env = append(d.env, d.model.Env()...)
	d.must(os.Symlink(d.home+"/leap", d.project+"link"))
	d.put("leap/notes", "x")
	for _, path := range []string{d.put("project/.env", "x"), d.put(".aws/config", "x"), d.home + "/leap/notes", d.project + "link/notes", d.put(".config/p/f", "x"), d.put("f", "x"), d.put("project/.git/config", "x")} {
		d.call(`"validation_stage":"safety"`, "leo_apply_edit", "target_file", path, "find", "x", "replace", "y")
	}
	for _, path := range []string{".env", "~/.aws/config", "../leap/notes", "link/notes"} {
		d.call("neither read nor written", "ask_leo_skill", "skill_name", "senior_planner", "prompt", "p", "filepaths", []string{path})
	}
}

func TestLeoJobsAndConversationsSurviveARestart(t *testing.T) {
	d := newDelegator(t)
	token := "plain" + "wordsonly"
	d.env = append(d.env, "LEAP_LLM_BASE_URL="+d.model.URL, "LEAP_LLM_MODEL=m", "SERVICE_TOKEN="+token)
	d.model.Add(llmtest.Step{Text: "First."}, llmtest.Step{Hold: true})
	path := d.put("project/a", "connect("+token+")\n")
	_, first := d.call("working", "ask_leo_skill", "skill_name", "senior_planner", "prompt", "one "+token, "filepaths", []string{path})
	running, queued := d.plan("two"), d.plan("three")
	d.until(func() bool { return len(d.model.Requests()) == 2 })
	d.must(d.app.Close())
	d.model.Add(llmtest.Step{Text: "Second."}, llmtest.Step{Text: "Third, which is", Truncated: true}, llmtest.Step{Text: "Third, which is cut."}, llmtest.Step{Text: "Fourth."})
	d.open()
	d.until(func() bool { return len(d.model.Requests()) == 5 }) // with nobody asking
	d.result(`"content":"Third, which is cut."`, queued)
	d.result("Second.", running)
	id := d.result("First.", first["job_id"])["conversation_uuid"]
	d.call("Fourth.", "ask_leo_skill", "skill_name", "senior_planner", "prompt", "four", "conversation_uuid", id)
	if all := d.model.Requests(); !strings.Contains(all[5].Body, "connect(") || !strings.Contains(all[5].Body, "First.") || strings.Contains(fmt.Sprint(all), token) {
		t.Errorf("the conversation went on with %s", all[5].Body)
	}
	if text, _ := d.call(fmt.Sprintf(`"uuid":%q},{"prompt_preview":"three"`, id), "get_conversation_history", "limit", 2); strings.Count(text, `"ts":`) != 2 {
		t.Errorf("the history is %s", text)
	}
	d.storesNo(token)
	d.must(d.app.store.PruneLeo(time.Now()))
	d.call("[]", "get_conversation_history")
	d.call("unknown job_id", "ask_leo_result", "job_id", queued)
}

func TestALeoJobWaitsForAKeyThatWasNotStored(t *testing.T) {
	d := newDelegator(t)
	key := "made" + "upforthistest"
	bare := append(d.env, "OPENAI_BASE_URL="+d.model.URL)
	keyed := append(slices.Clone(bare), "OPENAI_API_KEY="+key)
	d.env = keyed
	d.model.Add(llmtest.Step{Hold: true}, llmtest.Step{Text: "Done."})
	job := d.plan("one")
	d.until(func() bool { return len(d.model.Requests()) == 1 })
	d.storesNo(key)
	d.must(d.app.Close())
	d.open()
	d.env = bare
	d.call("only in OPENAI_API_KEY", "ask_leo_result", "job_id", job)
	d.env = keyed
	d.result("Done.", job)
	if all := d.model.Requests(); len(all) != 2 || all[1].Key != key {
		t.Errorf("the model had %d requests", len(all))
	}
	d.storesNo(key)
}

func TestLeoSaysHowToSetUpAnAnswerer(t *testing.T) {
	d := newDelegator(t)
	d.set(config.ApprovalTimeout, "1s")
	d.result("leap config llm set", d.plan("one"))
	d.call(`"status":"error"`, "ask_leo_quick", "prompt", "q")
	d.set(config.ModelURL, d.model.URL)
	d.call("an address but no name", "ask_leo_skill", "skill_name", "senior_planner", "prompt", "p")
	d.set(config.ModelName, "m")
	d.set(config.LeoAnswerer, "model")
	d.model.Add(llmtest.Step{Text: "Paris."})
	d.call("Nothing was searched", "ask_leo_quick", "prompt", "q")
}
