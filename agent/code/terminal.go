package code

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/leap-app/leap/agent/safety/policy"
	"github.com/leap-app/leap/agent/tools"
)

const (
	maxSessions = 4
	// maxTyped is below the 1024 bytes past which a Mac's terminal drops the rest of a line.
	maxTyped = 1000
)

type terminalArgs struct {
	Op      string `json:"op" jsonschema:"open, send, read or close"`
	ID      int    `json:"id,omitempty" jsonschema:"the session, as open gave it"`
	Command string `json:"command,omitempty" jsonschema:"open: what to run; bash unless given"`
	Dir     string `json:"dir,omitempty" jsonschema:"open: the folder to run in"`
	Input   string `json:"input,omitempty" jsonschema:"send: text to type, after which Return is pressed"`
	Key     string `json:"key,omitempty" jsonschema:"send, instead of input: enter, tab, escape, up, down, ctrl-c or ctrl-d"`
	Until   string `json:"until,omitempty" jsonschema:"wait for this text in the output, rather than for a pause"`
	Wait    int    `json:"wait_s,omitempty" jsonschema:"the longest wait for output; 5 unless given"`
}

func (b bench) terminal() tools.Tool {
	return tools.New("terminal_session", "Work with a program that stays running or needs a terminal, such as a server or a REPL. Each call returns the new output.",
		func(_ context.Context, a terminalArgs) (tools.Action, error) {
			if a.Op == "open" {
				return b.opening(a)
			}
			s, err := b.kit.session(a.ID)
			action := tools.Action{Need: policy.Need{Category: policy.Internal}}
			switch {
			case a.Op != "send" && a.Op != "read" && a.Op != "close":
				return action, errors.New("op must be open, send, read or close")
			case err != nil:
				return action, err
			case a.Op == "send":
				return b.sending(s, a)
			case a.Op == "read":
				action.Title = fmt.Sprintf("Read terminal %d", a.ID)
			default:
				action.Title = fmt.Sprintf("Close terminal %d", a.ID)
			}
			action.Do = func(ctx context.Context, _ tools.Asker) (tools.Result, error) {
				if a.Op == "close" {
					b.kit.mu.Lock()
					delete(b.kit.sessions, a.ID)
					b.kit.mu.Unlock()
					s.close()
				}
				return a.report(ctx, s), nil
			}
			return action, nil
		})
}

func (a terminalArgs) report(ctx context.Context, s *session) tools.Result {
	output, state := s.read(ctx, a.Until, time.Duration(min(cmp.Or(max(a.Wait, 0), 5), testSeconds))*time.Second)
	return tools.Result{Text: strings.TrimLeft(fmt.Sprintf("%s\n[terminal %d: %s]", strings.TrimRight(output, "\n"), a.ID, state), "\n")}
}

func (b bench) opening(a terminalArgs) (tools.Action, error) {
	command, dir := cmp.Or(a.Command, "bash --noprofile --norc -i"), b.Abs(a.Dir)
	action, err := b.commanding("Open a terminal with ", command, dir)
	action.Do = func(ctx context.Context, _ tools.Asker) (tools.Result, error) {
		id, s, err := b.kit.admit(func() (*session, error) { return b.startSession(command, dir) })
		if err != nil {
			return tools.Result{}, err
		}
		a.ID = id
		return a.report(ctx, s), nil
	}
	return action, err
}

func (b bench) sending(s *session, a terminalArgs) (tools.Action, error) {
	text := strings.TrimSuffix(a.Input, "\n")
	keys := strings.ReplaceAll(text, "\n", "\r") + "\r"
	switch {
	case a.Key != "" && a.Input != "":
		return tools.Action{}, errors.New("give input or key, not both")
	case strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' }):
		// They would edit the line, so that what runs is not what was judged.
		return tools.Action{}, errors.New("input cannot hold tabs or other control characters; use key")
	case slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool { return len(line) > maxTyped }):
		return tools.Action{}, fmt.Errorf("a line of input has at most %d bytes; put long text in a file", maxTyped)
	case strings.TrimSpace(text) == "":
		key := cmp.Or(a.Key, "enter")
		text, keys = "# "+key, map[string]string{"enter": "\r", "tab": "\t", "escape": "\x1b", "up": "\x1b[A", "down": "\x1b[B", "ctrl-c": "\x03", "ctrl-d": "\x04"}[key]
		if keys == "" {
			return tools.Action{}, errors.New("key must be enter, tab, escape, up, down, ctrl-c or ctrl-d")
		}
	}
	action, err := b.commanding(fmt.Sprintf("Type in terminal %d: ", a.ID), text, s.dir)
	action.Details = append(action.Details, "The terminal was opened with "+s.command)
	action.Need.Risk = "it cannot be known which program reads what is typed"
	action.Do = func(ctx context.Context, _ tools.Asker) (tools.Result, error) {
		select {
		case <-s.ended:
			return tools.Result{}, fmt.Errorf("nothing was typed: the program has ended, %s", s.status)
		default:
		}
		if err := ctx.Err(); err != nil {
			return tools.Result{}, err
		}
		if err := s.send(keys); err != nil {
			return tools.Result{}, err
		}
		return a.report(ctx, s), nil
	}
	return action, err
}

// admit starts a session if there is room for one, and gives it an id.
func (k *Kit) admit(start func() (*session, error)) (int, *session, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.sessions == nil {
		return 0, nil, errors.New("the conversation has ended")
	}
	if len(k.sessions) >= maxSessions {
		return 0, nil, fmt.Errorf("at most %d terminals can be open; close one of %v", maxSessions, slices.Sorted(maps.Keys(k.sessions)))
	}
	s, err := start()
	if err != nil {
		return 0, nil, err
	}
	k.opened++
	k.sessions[k.opened] = s
	return k.opened, s, nil
}

func (k *Kit) session(id int) (*session, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if s := k.sessions[id]; s != nil {
		return s, nil
	}
	return nil, fmt.Errorf("there is no terminal %d; those open are %v", id, slices.Sorted(maps.Keys(k.sessions)))
}
