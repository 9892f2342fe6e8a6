package leo

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/tools"
)

const maxArguments = 4 << 20

// Tool is one of Leo MCP's tools.
type Tool struct {
	llm.Tool
	ReadOnly bool
	// Call returns JSON. A failure, also of the arguments, is a result like any other.
	Call func(ctx context.Context, c Caller, arguments json.RawMessage) string
}

type skillArgs struct {
	Skill        string   `json:"skill_name" jsonschema:"code_refiner, code_editor or senior_planner"`
	Prompt       string   `json:"prompt" jsonschema:"the task, without the contents of any file"`
	Paths        []string `json:"filepaths,omitempty" jsonschema:"absolute paths: exactly one for code_refiner and code_editor, and any that matter for senior_planner"`
	Stream       bool     `json:"stream,omitempty" jsonschema:"run in the background, if the request neither writes nor resumes"`
	Conversation string   `json:"conversation_uuid,omitempty" jsonschema:"a conversation to go on with"`
	Plan         bool     `json:"structured_plan,omitempty" jsonschema:"have senior_planner answer with plan_v1 JSON"`
}

type resultArgs struct {
	Job string `json:"job_id"`
}

type searchArgs struct {
	Prompt string `json:"prompt" jsonschema:"the question"`
}

type historyArgs struct {
	Limit *int `json:"limit,omitempty" jsonschema:"20 unless given, and at most 1,000"`
}

type stepArgs struct {
	Target       string `json:"target_file" jsonschema:"the absolute path of the one file to work on"`
	Goal         string `json:"goal"`
	Conversation string `json:"conversation_uuid,omitempty" jsonschema:"empty at first, and then the one that came back"`
	Outcome      string `json:"last_result,omitempty" jsonschema:"the output of the last step and of its verify command"`
}

type editArgs struct {
	Target       string `json:"target_file" jsonschema:"an absolute path"`
	Find         string `json:"find" jsonschema:"exact text that occurs once in the file"`
	Replace      string `json:"replace" jsonschema:"what replaces it; empty to delete it"`
	Conversation string `json:"conversation_uuid,omitempty" jsonschema:"a conversation to tell of the edit"`
}

// Tools returns the seven tools.
func (s *Service) Tools() []Tool {
	searching := func(name, description string, deep bool) Tool {
		return tool(s, name, description, true, func(ctx context.Context, _ Caller, setup Setup, a searchArgs) any {
			return s.search(ctx, setup, name, a.Prompt, deep)
		}, func(_ searchArgs, problem string) result { return result{"status": "error", "content": problem} })
	}
	return []Tool{
		tool(s, "ask_leo_skill", "Hand work on files to another model. Do not read or paste the files: give their paths, and they are read here. "+
			"code_refiner rewrites or creates one file and code_editor makes one replacement in it; both write to disk and return only a summary. "+
			"senior_planner plans, and writes nothing. If the status is working or still_working, poll ask_leo_result with the job_id.",
			false, s.askSkill, func(a skillArgs, problem string) result {
				return result{"status": "error", "error": problem, "skill": a.Skill}
			}),
		tool(s, "ask_leo_result", "Get the result of a job that ask_leo_skill started. The status is working, success or error.",
			true, s.poll, func(_ resultArgs, problem string) result { return result{"status": "error", "error": problem} }),
		searching("ask_leo_quick", "Get a short answer from a web search, with its sources.", false),
		searching("ask_leo_extensive", "Research a question on the web in depth, with sources. It can take minutes.", true),
		tool(s, "get_conversation_history", "List the latest requests, newest first, each with the uuid by which its conversation is resumed.",
			true, s.history, func(_ historyArgs, problem string) result { return result{"error": problem} }),
		tool(s, "leo_next_instruction", "Get the single next step towards a goal for one file, which you need not read. Carry the step out, run its verify command, "+
			"and call again with the conversation_uuid and the output, until the action is done. On wait, call again; on error, stop.",
			true, s.nextStep, func(a stepArgs, problem string) result {
				return result{"action": "error", "error": problem, "conversation_uuid": a.Conversation}
			}),
		tool(s, "leo_apply_edit", "Replace a text that occurs once in a file, literally and with no model. The old file is kept as a .bak, and only a summary is returned.",
			false, func(ctx context.Context, _ Caller, setup Setup, a editArgs) any { return s.applyEdit(ctx, setup, a) },
			func(a editArgs, problem string) result {
				return result{"status": "error", "error": problem, "skill": editor, "skill_used": editor, "conversation_uuid": a.Conversation}
			}),
	}
}

// tool makes a tool whose arguments are the fields of A. refuse words a failure that comes before do.
func tool[A any](s *Service, name, description string, readOnly bool, do func(context.Context, Caller, Setup, A) any, refuse func(A, string) result) Tool {
	described := tools.New[A](name, description, nil).Tool
	return Tool{described, readOnly, func(ctx context.Context, c Caller, arguments json.RawMessage) string {
		var a A
		if err := decode(arguments, described.Schema, &a); err != nil {
			return spell(refuse(a, err.Error()))
		}
		setup, err := s.setup(c)
		if err != nil {
			return spell(refuse(a, err.Error()))
		}
		return spell(do(ctx, c, setup, a))
	}}
}

// decode refuses an unknown argument, since a misspelled one would change what is done.
func decode(arguments, schema json.RawMessage, into any) error {
	if len(arguments) > maxArguments {
		return fmt.Errorf("the arguments are larger than %d MiB", maxArguments>>20)
	} else if len(bytes.TrimSpace(arguments)) == 0 {
		arguments = []byte("{}")
	}
	var given map[string]json.RawMessage
	if json.Unmarshal(arguments, &given) != nil {
		return errors.New("the arguments must be a JSON object")
	}
	var shape struct {
		Properties map[string]struct{ Type string }
		Required   []string
	}
	_ = json.Unmarshal(schema, &shape) // it is our own
	if wrong := (*json.UnmarshalTypeError)(nil); errors.As(json.Unmarshal(arguments, into), &wrong) {
		return fmt.Errorf("%s must be a JSON %s", wrong.Field, strings.Replace(shape.Properties[wrong.Field].Type, "array", "array of strings", 1))
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, known := shape.Properties[name]; !known {
			return fmt.Errorf("there is no argument %q; use %s", tools.Brief(name, 40), strings.Join(slices.Sorted(maps.Keys(shape.Properties)), ", "))
		} else if name == "conversation_uuid" && len(given[name]) > 100 {
			return errors.New("conversation_uuid is too long to be one; leave it empty to start a conversation")
		}
	}
	for _, name := range shape.Required {
		if given[name] == nil || string(given[name]) == "null" {
			return fmt.Errorf("the argument %s is missing", name)
		}
	}
	return nil
}

func (s *Service) askSkill(ctx context.Context, c Caller, setup Setup, a skillArgs) any {
	r := Request{Kind: prose, Skill: a.Skill, Prompt: a.Prompt, Paths: a.Paths, Resumes: a.Conversation, Mode: setup.Mode}
	refusal := result{"status": "error", "skill": tools.Brief(a.Skill, 80)}
	switch {
	case a.Skill != refiner && a.Skill != editor && a.Skill != planner:
		refusal["error"] = "there is no such skill; use code_refiner, code_editor or senior_planner"
		return refusal
	case pasted(a.Prompt, a.Paths):
		refusal["error"] = "the prompt seems to hold pasted file contents; put only the task in prompt and the file's absolute path in filepaths, and it is read here"
		refusal["fix"] = result{"prompt": "<short task description only>", "filepaths": []string{"<absolute path to the file>"}}
		return refusal
	case a.Skill == planner && a.Plan:
		r.Kind = plan
	case a.Skill == planner || r.Mode == write.Disabled:
	case len(a.Paths) != 1:
		refusal["error"] = fmt.Sprintf("%s writes one file per request, so filepaths must have exactly one absolute path; it has %d", a.Skill, len(a.Paths))
		if len(a.Paths) > 1 {
			refusal["files_provided"] = len(a.Paths)
		}
		return refusal
	case a.Skill == refiner:
		r.Kind = patch
	default:
		r.Kind = edit
	}
	return s.submit(ctx, c, setup, r, !r.writes() && r.Resumes == "" && (a.Stream || r.long()))
}

func (s *Service) poll(_ context.Context, c Caller, _ Setup, a resultArgs) any {
	var job Job
	e, err := s.find(a.Job, c, func(j Job) bool {
		job = j
		return j.ID == a.Job && j.Request.Kind != step
	})
	out := result{"status": "working", "job_id": job.ID, "skill_used": job.Request.Skill, "conversation_uuid": job.Conversation}
	switch {
	case err != nil:
		out["status"], out["error"] = "error", err.Error()
		return out
	case e == nil:
		return result{"status": "error", "error": "unknown job_id: " + tools.Brief(a.Job, 80)}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(out, e.Result)
	for _, key := range []string{"skill", "files_injected", "has_copy_block", "has_plan_block"} {
		delete(out, key)
	}
	if summary, wrote := out["summary"]; wrote {
		out["content"] = summary
	}
	return out
}

func (s *Service) nextStep(ctx context.Context, c Caller, setup Setup, a stepArgs) any {
	r := Request{Kind: step, Skill: planner, Prompt: a.Goal, Paths: []string{a.Target}, Resumes: a.Conversation, Outcome: ends(setup.Redactor.Redact(a.Outcome), 2000)}
	// A caller who was told to wait gets the step that it waited for.
	switch e, err := s.find(a.Conversation, c, func(j Job) bool { return j.Request.Kind == step && j.Promised }); {
	case err != nil:
		return r.failed(setup, a.Conversation, err)
	case e != nil:
		return s.await(ctx, e)
	}
	return s.submit(ctx, c, setup, r, false)
}

func (s *Service) history(_ context.Context, _ Caller, _ Setup, a historyArgs) any {
	limit := *cmp.Or(a.Limit, new(20))
	if limit < 0 {
		return result{"error": "limit must not be negative"}
	}
	turns, err := s.store.LeoHistory(min(limit, 1000))
	if err != nil {
		return result{"error": err.Error()}
	}
	out := []result{}
	for _, t := range turns {
		out = append(out, result{"ts": t.At.Unix(), "skill": t.Skill, "uuid": t.Conversation, "prompt_preview": t.Preview})
	}
	return out
}

func (s *Service) search(ctx context.Context, setup Setup, name, query string, deep bool) result {
	began := time.Now()
	text, sources, err := setup.lookUp(ctx, setup.Redactor.Redact(query), deep)
	if err != nil {
		return result{"status": "error", "content": setup.Redactor.Redact(err.Error())}
	}
	_ = s.store.SaveLeo(nil, &Turn{At: time.Now(), Skill: name, Preview: preview(setup, query)}) // the answer matters more than its record
	mode := "fast"
	if deep {
		mode = "deep"
	}
	return result{"status": "success", "content": spell(result{"success": true, "result": setup.Redactor.Redact(text), "mode": mode, "error": nil,
		"metadata":        result{"sources": append([]string{}, sources...), "searched": setup.Search != nil},
		"elapsed_seconds": math.Round(time.Since(began).Seconds()*100) / 100})}
}

func (s Setup) lookUp(ctx context.Context, query string, deep bool) (text string, sources []string, err error) {
	if strings.TrimSpace(query) == "" || len(query) > maxPrompt {
		return "", nil, fmt.Errorf("the prompt must be a question of 1 to %d bytes", maxPrompt)
	}
	ctx, cancel := context.WithTimeout(ctx, jobTime)
	defer cancel()
	if s.Search != nil {
		if text, sources, err = s.Search(ctx, query, deep); err == nil && strings.TrimSpace(text) == "" {
			err = errors.New("the search gave no answer; try again, or put the question another way")
		}
		return text, sources, err
	}
	var d dialogue
	if d.Answerer, err = s.Answerer(); err != nil {
		return "", nil, err
	}
	length := "briefly"
	if deep {
		length = "thoroughly"
	}
	text, err = d.ask(ctx, query+"\n\nAnswer "+length+" from what you know. You cannot search, so cite no sources, and say what may have changed since.", expectation{continuations: 3})
	return unsearched + "\n\n" + text, nil, err
}
