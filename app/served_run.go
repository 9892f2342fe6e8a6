package app

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/mcpserver"
)

// maxClientName is how many characters of a client's name an approval shows.
const maxClientName = 40

const awaitingApproval = "Waiting for the person's approval, in Leap's window or by `leap approvals`: "

// restrained returns the caller with an environment that cannot stand in for an approval. A notice
// that runs out is one, and so is the write mode "enabled", so the person's own settings decide those.
func (m *servedSkills) restrained() api.Caller {
	c := m.caller
	own, err := m.app.files.Load(nil)
	if err != nil { // the call will fail for it, unless the file is mended meanwhile
		return api.Caller{Dir: c.Dir, Mock: c.Mock}
	}
	c.Env = append(slices.Clone(c.Env), config.NoticeTime.Variable()+"="+own.String(config.NoticeTime))
	if mode := own.String(config.LeoWriteMode); mode != "enabled" {
		c.Env = append(c.Env, config.LeoWriteMode.Variable()+"="+mode)
	}
	return c
}

// call runs a skill for an MCP client. The result's first text is its JSON, as `leap run --json` prints it.
func (m *servedSkills) call(ctx context.Context, name string, call *mcpserver.Call) mcpserver.Result {
	r, err := m.run(ctx, name, call)
	if err != nil {
		e := Explain(err)
		if e.Code == api.NeedsSecret {
			e.Message = fmt.Sprintf("%s needs the secret %s, which is never an argument; ask the person to store it with `leap config secret set %s`",
				name, strings.Join(e.Secrets, " and "), secretRef(name, e.Secrets[0]))
		}
		return servedResult(struct {
			OK bool `json:"ok"`
			*api.Error
		}{false, e}, false, "")
	}
	if reason, cut := strings.CutSuffix(r.Error, "; add --yes to approve this run"); cut {
		r.Error = reason + "; only the person can approve it"
	}
	var verdict string
	switch replay.Status(r.Status) {
	case replay.Verified:
	case replay.Unverified:
		verdict = "Unverified: every step was done, but nothing showed the outcome. Do not report it as a success without checking."
	default:
		if verdict = fmt.Sprintf("Not done: the run's status is %s, after %d of %d steps.", r.Status, r.StepsDone, r.StepsTotal); r.Committed {
			verdict += " A step that commits was begun, so running it again may do that twice; ask the person."
		}
	}
	return servedResult(r, r.OK, verdict)
}

func servedResult(value any, ok bool, verdict string) mcpserver.Result {
	var text strings.Builder
	enc := json.NewEncoder(&text)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // it is plain data
	result := mcpserver.Result{Text: []string{strings.TrimSpace(text.String())}, Structured: value, Failed: !ok}
	if verdict != "" {
		result.Text = append(result.Text, verdict)
	}
	return result
}

func (m *servedSkills) run(ctx context.Context, name string, call *mcpserver.Call) (*api.RunResult, error) {
	s, err := m.app.load(name)
	if err != nil {
		return nil, err
	}
	params, err := servedArguments(s, call.Arguments)
	if err != nil {
		return nil, failure(api.Usage, "%v", err)
	}
	events, err := m.app.Run(ctx, m.restrained(), api.RunRequest{Skill: name, Params: params, NoInput: m.noInput, By: servedClient(call.Client)})
	if err != nil {
		return nil, err
	}
	var last api.Event
	done, steps := 0, len(s.Steps)
	for last = range events {
		switch e := last; {
		case e.Kind == api.RunQueued:
			call.Progress(done, steps, "Waiting for another run to finish")
		case e.Kind == api.RunStep:
			done = max(done, e.Step-1)
			call.Progress(done, steps, fmt.Sprintf("Step %d of %d: %s", e.Step, e.Steps, e.Text))
		case e.Kind == api.Asked && e.Approval.Kind == string(safety.Notice):
			call.Progress(done, steps, "Starting in a moment, unless the person cancels")
		case e.Kind == api.Asked:
			call.Progress(done, steps, awaitingApproval+e.Approval.Title)
		case e.Kind == api.Answered && e.Text != string(safety.Deny):
			call.Progress(done, steps, "Going on")
		}
	}
	if last.Error != nil {
		return nil, last.Error
	}
	return last.Result, nil
}

// servedArguments holds a call to the skill's schema, so that what it requires cannot be left to the demonstrated value.
func servedArguments(s *skill.Skill, arguments json.RawMessage) (map[string]string, error) {
	params, err := s.Arguments(arguments)
	if err != nil {
		return nil, err
	}
	var schema struct{ Required []string }
	if err := json.Unmarshal(s.Schema(), &schema); err != nil {
		return nil, err
	}
	var missing []string
	for _, p := range s.Parameters {
		if _, given := params[p.Name]; !given && slices.Contains(schema.Required, skill.ToolName(p.Name)) {
			missing = append(missing, skill.ToolName(p.Name))
		}
	}
	if missing != nil {
		return nil, fmt.Errorf("%s needs a value for %s", s.Name, strings.Join(missing, ", "))
	}
	return params, nil
}

// servedClient says who wants a run. The name is the client's own choice, so it cannot pass for anything else.
func servedClient(name string) string {
	name = tools.Brief(strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || unicode.Is(unicode.Quotation_Mark, r) {
			return ' '
		}
		return r
	}, name), maxClientName)
	if name == "" {
		return "An MCP client"
	}
	return `The MCP client "` + name + `"`
}
