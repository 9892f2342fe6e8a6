package loop

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/safety/policy"
	"github.com/leap-app/leap/agent/tools"
)

const (
	maxTasks = 40
	// maxLedger is how many notes are kept. The oldest goes first.
	maxLedger = 60
	maxNote   = 400 // characters
	maxGoal   = 8000
)

// Task is one item of a plan.
type Task struct {
	Text   string `json:"text"`
	Status string `json:"status" jsonschema:"pending, doing or done"`
}

func (t Task) open() bool { return t.Status != "done" }

// Checklist spells the plan in Markdown.
func (s State) Checklist() string {
	var b strings.Builder
	for _, task := range s.Tasks {
		fmt.Fprintf(&b, "- [%s] %s\n", map[string]string{"pending": " ", "doing": "~", "done": "x"}[task.Status], task.Text)
	}
	return b.String()
}

// Orient says in Markdown where the work stands: the request, the plan, the ledger and what is in doubt.
func (s State) Orient() string {
	var b strings.Builder
	section := func(title, text string) {
		if text != "" {
			fmt.Fprintf(&b, "**%s**\n\n%s\n\n", title, strings.TrimSpace(text))
		}
	}
	var ledger, doubts string
	for _, note := range s.Ledger {
		ledger += "- " + note + "\n"
	}
	for _, step := range s.Doubts {
		doubts += "- " + step.Title + "\n"
	}
	section("The latest request", tools.Clip(s.Goal, maxGoal))
	section("The agent's plan", s.Checklist())
	section("The agent's ledger", ledger)
	section("Interrupted, so the effect is uncertain", doubts)
	return b.String()
}

// noting is an action that only journals an entry.
func (t *turn) noting(title string, e Entry, then func() string) tools.Action {
	return tools.Action{Title: title, Need: policy.Need{Category: policy.Internal}, Idempotent: true,
		Do: func(context.Context, tools.Asker) (tools.Result, error) {
			if e.Kind != Noted || !slices.Contains(t.c.State().Ledger, e.Text) {
				if err := t.c.record(e); err != nil {
					return tools.Result{}, err
				}
			}
			return tools.Result{Text: then(), Instructions: true}, nil
		}}
}

func (t *turn) planTool() tools.Tool {
	type arguments struct {
		Tasks []Task `json:"tasks" jsonschema:"the whole plan, which replaces the last"`
	}
	return tools.New("plan", "Set or update your plan for long work. The person sees it. Mark a task done only once you have seen that it is.",
		func(_ context.Context, a arguments) (tools.Action, error) {
			if len(a.Tasks) > maxTasks {
				return tools.Action{}, fmt.Errorf("a plan has at most %d tasks; make them larger", maxTasks)
			}
			done := 0
			for i := range a.Tasks {
				task := &a.Tasks[i]
				task.Text = tools.Brief(t.Pipeline.Redact(task.Text), maxNote)
				switch task.Status {
				case "done", "completed":
					task.Status = "done"
					done++
				case "doing", "in_progress":
					task.Status = "doing"
				case "pending":
				default:
					return tools.Action{}, fmt.Errorf("the status of task %d must be pending, doing or done", i+1)
				}
			}
			title := fmt.Sprintf("Plan: %d of %d done", done, len(a.Tasks))
			return t.noting(title, Entry{Kind: Planned, Tasks: a.Tasks}, func() string {
				t.planned = true
				t.budget.plan(len(a.Tasks))
				return title + "."
			}), nil
		})
}

func (t *turn) ledgerTool() tools.Tool {
	type arguments struct {
		Kind   string `json:"kind,omitempty" jsonschema:"finding (the default), question, decision or dead end"`
		Text   string `json:"text" jsonschema:"one or two sentences"`
		Source string `json:"source,omitempty" jsonschema:"the file, address or command that showed it"`
	}
	return tools.New("ledger", "Note something in your research ledger, which stays word for word when the conversation is shortened.",
		func(_ context.Context, a arguments) (tools.Action, error) {
			note := a.Text
			if a.Kind != "" {
				note = tools.Brief(a.Kind, 12) + ": " + note
			}
			if note = tools.Brief(t.Pipeline.Redact(note), maxNote); a.Source != "" {
				note += " (" + tools.Brief(t.Pipeline.Redact(a.Source), maxNote/2) + ")"
			}
			return t.noting("Note "+tools.Brief(note, 80), Entry{Kind: Noted, Text: note}, func() string { return "Noted." }), nil
		})
}
