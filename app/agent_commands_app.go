package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/loop"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
)

// These slash commands are the app's other features, as seen from a conversation.

func (t *turn) teach(_ context.Context, goal string) (string, error) {
	switch goal {
	case "stop":
		return describeSaved(t.app.TeachStop())
	case "cancel":
		if err := t.app.TeachCancel(); err != nil {
			return "", err
		}
		return "The demonstration is erased.", nil
	}
	begun, err := t.app.TeachStart(t.caller, api.TeachRequest{Goal: goal})
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Leap is watching, to learn %s. Do the task, then say `/teach stop`.\n\n%s", begun.Skill, bullets(begun.Warnings, "", strings.TrimSpace)), nil
}

func describeSaved(s api.Skill, err error) (string, error) {
	if err != nil {
		return "", err
	}
	text, command := fmt.Sprintf("Saved the skill **%s**:\n\n", s.Name), "/run "+s.Name
	for i, st := range s.Steps {
		text += fmt.Sprintf("%d. %s\n", i+1, st.Text)
	}
	for _, p := range s.Parameters {
		if !p.Secret {
			command += " " + p.Name + "=…"
		}
	}
	return fmt.Sprintf("%s\nIt needs no model: `%s`\n\n%s", text, command, bullets(s.Warnings, "", strings.TrimSpace)), nil
}

func (t *turn) keep(_ context.Context, name string) (string, error) {
	t.app.chats.mu.Lock()
	draft := t.chat.draft
	t.app.chats.mu.Unlock()
	if draft == nil {
		return "", failure(api.NotFound, "this conversation has no draft of a skill; `leap skills sessions` lists earlier ones, and `leap relearn ID` saves one")
	}
	if name = cmp.Or(name, draft.Name); t.app.library.Has(name) {
		return "", failure(api.Usage, "there is a skill %s already; give another name, or replace it with `leap relearn %s --name %[1]s`", name, draft.Trajectory)
	}
	return describeSaved(t.app.Relearn(api.Relearn{Trajectory: draft.Trajectory, Name: name}))
}

func (t *turn) run(ctx context.Context, arguments string) (string, error) {
	req := api.RunRequest{Params: map[string]string{}, By: t.req.By}
	for _, word := range skill.Words(arguments) {
		name, value, isValue := strings.Cut(word, "=")
		switch _, twice := req.Params[name]; {
		case isValue && twice:
			return "", failure(api.Usage, "%s is given twice; give it once", name)
		case isValue:
			req.Params[name] = value
		case len(req.Params) > 0: // a value with a space, of which half would be sent
			return "", failure(api.Usage, `put quotes round a value that has spaces, as in name="Ann Lee"`)
		default:
			req.Phrase = strings.TrimSpace(req.Phrase + " " + word)
		}
	}
	r, err := t.runSkill(ctx, req)
	switch {
	case err != nil:
		return "", err
	case !r.OK:
		t.result.Status = string(loop.Halted)
		return "", errors.New(r.Skill + " " + r.Error)
	}
	return strings.ReplaceAll(describeRun(r), "\n", "\n\n"), nil
}

func (t *turn) audit(context.Context, string) (string, error) {
	records, err := t.app.Audit("", 25)
	return bullets(records, "Nothing has been done yet.", func(r api.AuditRecord) string {
		line := fmt.Sprintf("%s %s %s **%s** %s", r.At.Format(time.DateTime), r.Kind, r.Skill, cmp.Or(r.Result, "-"), r.Text)
		if r.By != "" {
			line += " (by " + r.By + ")"
		}
		return line
	}), err
}

func (t *turn) doctor(ctx context.Context, _ string) (string, error) {
	return bullets(t.app.Doctor(ctx, t.caller).Checks, "", func(c api.Check) string {
		return fmt.Sprintf("%s %s: %s", map[bool]string{true: "ok", false: "**FAIL**"}[c.OK], c.Name, c.Detail)
	}), nil
}

func (t *turn) mcp(ctx context.Context, arguments string) (string, error) {
	if verb, name, _ := strings.Cut(arguments, " "); verb == "enable" || verb == "disable" {
		if err := t.app.SetServerEnabled(strings.TrimSpace(name), verb == "enable"); err != nil {
			return "", err
		}
	} else if verb != "" && verb != "list" {
		return "", failure(api.Usage, "say /mcp, /mcp enable NAME or /mcp disable NAME; `leap mcp add` adds a server")
	}
	servers, err := t.app.Servers(ctx, t.caller)
	return bullets(servers, "No MCP server is set up; `leap mcp add` adds one.", func(s api.Server) string {
		return fmt.Sprintf("`%s` (%s): %s, %d tools. %s", s.Name, s.Transport, s.State, len(s.Tools), s.Error)
	}), err
}
