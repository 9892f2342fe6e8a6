package app

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/mcpserver"
)

const awaitingApproval = "Waiting for the person's approval, in Leap's window or by `leap approvals`: "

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
	c := m.callerFor(call.Client)
	by, policy := servedTerms(c)
	events, err := m.app.Run(ctx, c, api.RunRequest{Skill: name, Params: params, NoInput: policy.NoInput, By: by})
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

// callLeo calls one of Leo's tools, and tells the client of an approval that is asked in its name meanwhile.
func (m *servedSkills) callLeo(ctx context.Context, t LeoTool, call *mcpserver.Call) mcpserver.Result {
	c := m.callerFor(call.Client)
	by, _ := servedTerms(c)
	defer m.app.events.tap(func(e api.Event) {
		switch {
		case e.Approval == nil || e.Approval.By != by || e.Approval.Kind != string(safety.AskTool):
		case e.Kind == api.Asked:
			call.Progress(0, 0, awaitingApproval+e.Approval.Title)
		default:
			call.Progress(0, 0, "Working")
		}
	})()
	return mcpserver.Result{Text: []string{t.Call(ctx, c, call.Arguments)}}
}
