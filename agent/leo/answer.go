package leo

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/leo/envelope"
	"github.com/leap-app/leap/agent/safety/secret"
	"github.com/leap-app/leap/agent/tools"
)

// A turn is a request on its way through an answerer.
type turn struct {
	Request
	setup        Setup
	conversation string
	mask         *mask
	dialogue     dialogue
	asked        string
}

func (t *turn) ask(ctx context.Context, task string, shown []string, contract string, want expectation) (string, error) {
	t.asked = compose(task, shown, contract, t.mask)
	return t.dialogue.ask(ctx, t.asked, want)
}

// shown reads the files of a request that writes none. A planner gets them with numbers, and with the project's own files.
func (t *turn) shown() (shown []string, err error) {
	files, err := t.setup.context(t.Request)
	if t.Skill == planner && t.Resumes == "" {
		for _, f := range t.setup.conventions(files) {
			shown = append(shown, tools.AsData(f.path, tools.Clip(t.mask.hide(f.text.Body), maxProjectFile)))
		}
	}
	for _, f := range files {
		shown = append(shown, f.show(t.mask, t.Skill == planner && t.Kind != step))
	}
	return shown, err
}

// advise answers in prose, or with a plan.
func (t *turn) advise(ctx context.Context) (result, error) {
	shown, err := t.shown()
	if err != nil {
		return nil, err
	}
	var compact string
	contract, want := proseContract(t.Skill), expectation{continuations: 3}
	if t.Kind == plan {
		contract, want = planContract, expectation{continuations: 2, restarts: restartsWith("schema_version"), read: func(reply string) (err error) {
			compact, err = readPlan(reply)
			return err
		}}
	}
	content, err := t.ask(ctx, t.mask.hide(t.Prompt), shown, contract, want)
	if err != nil {
		return nil, err
	} else if t.Kind == plan {
		content = compact
	}
	content = t.setup.Redactor.Redact(strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(content), envelope.Done)))
	_, block, _ := strings.Cut(content, "===COPY_START===")
	_, copied, _ := strings.Cut(strings.ToUpper(content), "COPY_FOR_QWEN")
	out := result{"status": "success", "skill_used": t.Skill, "content": content, "conversation_uuid": t.conversation, "files_injected": append([]string{}, t.Paths...),
		"has_copy_block": strings.Contains(copied, "```"), "has_plan_block": strings.Contains(block, "===COPY_END===")}
	if strings.Contains(content, secret.Mark) {
		out["warning"] = secret.Mark + " stands for a secret that was not shown; do not write it to a file"
	}
	return out, nil
}

// restartsWith recognises a continuation that is a whole object by itself.
func restartsWith(key string) func(string) bool {
	return func(next string) bool {
		_, err := envelope.Object(next, key)
		return err == nil
	}
}

// readPlan returns a reply's plan as compact JSON.
func readPlan(reply string) (string, error) {
	object, err := envelope.Object(reply, "schema_version")
	if err != nil {
		return "", err
	}
	var p struct {
		Version string `json:"schema_version"`
		Steps   []struct {
			ID          *int
			Description string
			DependsOn   []int `json:"depends_on"`
		}
		Questions []any `json:"needs_user_decision"`
	}
	switch err := json.Unmarshal(object, &p); {
	case err != nil:
		return "", envelope.Refuse(envelope.Extraction, "the plan does not fit plan_v1, whose steps are a list and whose ids are integers")
	case p.Version != "plan_v1":
		return "", envelope.Refuse(envelope.Extraction, "the plan's schema_version must be plan_v1")
	case len(p.Steps) == 0 && len(p.Questions) == 0:
		return "", envelope.Refuse(envelope.Semantic, "the plan has neither steps nor questions")
	}
	ids := map[int]bool{}
	for _, s := range p.Steps {
		if s.ID == nil || ids[*s.ID] || s.Description == "" {
			return "", envelope.Refuse(envelope.Semantic, "each step of the plan needs an id of its own and a description")
		}
		ids[*s.ID] = true
	}
	for _, s := range p.Steps {
		if slices.ContainsFunc(s.DependsOn, func(id int) bool { return !ids[id] || id == *s.ID }) {
			return "", envelope.Refuse(envelope.Semantic, "step %d depends on itself, or on a step that the plan lacks", *s.ID)
		}
	}
	var out bytes.Buffer
	err = json.Compact(&out, object)
	return out.String(), err
}

// instruct gets the next step, which the caller carries out.
func (t *turn) instruct(ctx context.Context) (out result, err error) {
	path, err := t.setup.absolute(t.Paths[0])
	if err != nil {
		return nil, err
	}
	var shown []string
	task := fmt.Sprintf("I am working on one file, %s, a step at a time.", path)
	if t.Prompt != "" {
		task += " The goal: " + t.mask.hide(t.Prompt)
	}
	if !slices.ContainsFunc(t.dialogue.earlier, func(e Turn) bool { return strings.Contains(e.Asked, path) }) {
		if shown, err = t.shown(); err != nil {
			return nil, err
		}
	}
	if t.Outcome != "" {
		shown = append(shown, tools.AsData("the result of the last step", t.Outcome))
	}
	_, err = t.ask(ctx, task, shown, fmt.Sprintf(stepContract, spell(path)), expectation{continuations: 3, literal: true, restarts: restartsWith("action"), read: func(reply string) (err error) {
		out, err = readStep(reply, path, t.setup.Redactor)
		return err
	}})
	if err != nil {
		return nil, err
	}
	out["conversation_uuid"] = t.conversation
	t.fit(out)
	return out, nil
}

// fit spells a step's line ends as its file does, and warns if the step does not fit the file as that is now.
func (t *turn) fit(step result) {
	files, err := t.setup.context(t.Request)
	if err != nil || len(files) != 1 {
		return
	}
	f := files[0]
	switch find, _ := step["find"].(string); {
	case step["action"] == "create" && f.Exists():
		step["warning"] = "the file exists, and this step would replace all of it"
	case step["action"] != "replace":
	case strings.Count(f.text.Body, strings.ReplaceAll(find, "\r\n", "\n")) != 1:
		step["warning"] = "the text to find does not occur exactly once in the file; say so in last_result"
	case bytes.Contains(f.Data, []byte("\r\n")) && !bytes.Contains(f.Data, []byte(find)):
		for _, key := range []string{"find", "replace"} {
			step[key] = strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n").Replace(step[key].(string))
		}
	}
}

func readStep(reply, path string, redactor *secret.Redactor) (result, error) {
	object, err := envelope.Object(reply, "action")
	if err != nil {
		return nil, err
	}
	var fields map[string]any
	_ = json.Unmarshal(object, &fields) // it has been parsed once
	action, _ := fields["action"].(string)
	needed, known := map[string][]string{"create": {"path", "content"}, "replace": {"path", "find", "replace"}, "run": {"command"}, "done": {"summary"}, "error": {"error"}}[action]
	if !known {
		return nil, envelope.Refuse(envelope.Extraction, "the action must be create, replace, run, done or error")
	}
	out, final := result{"action": action}, action == "done" || action == "error"
	for _, key := range needed {
		text, ok := fields[key].(string)
		switch out[key] = redactor.Redact(text); {
		case !ok || text == "" && key != "replace":
			return nil, envelope.Refuse(envelope.Extraction, "a %s step needs the text %q", action, key)
		case key == "path" && filepath.Clean(text) != filepath.Clean(path):
			return nil, envelope.Refuse(envelope.Safety, "the step is for %s, and not for the target %s", tools.Brief(text, 200), path)
		case key == "path":
			out[key] = path
		case final:
		case key == "content" && write.Whole("", text) != nil:
			return nil, envelope.Refuse(envelope.Semantic, "%v", write.Whole("", text))
		case unmarked("", out[key].(string)) != nil: // the caller would write it as it stands
			return nil, envelope.Refuse(envelope.Semantic, "the step's %s holds a secret or its stand-in; choose a step that leaves such text alone", key)
		}
	}
	for _, key := range []string{"verify", "why"} {
		if text, _ := fields[key].(string); !final {
			out[key] = redactor.Redact(text)
		}
	}
	return out, nil
}
