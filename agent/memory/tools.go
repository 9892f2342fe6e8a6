package memory

import (
	"cmp"
	"context"
	"fmt"

	"github.com/leap-app/leap/agent/safety/policy"
	"github.com/leap-app/leap/agent/tools"
)

// maxProposals is how many things the agent may propose in one turn.
const maxProposals = 3

// Tools returns the tools of one turn in a folder. What the agent proposes is added to proposed.
func (m Memory) Tools(dir string, proposed *[]Item) []tools.Tool {
	action := func(title string, do func() (tools.Result, error)) (tools.Action, error) {
		return tools.Action{Title: title, Need: policy.Need{Category: policy.Internal}, Idempotent: true,
			Do: func(context.Context, tools.Asker) (tools.Result, error) { return do() }}, nil
	}
	type search struct {
		Query string `json:"query" jsonschema:"a few keywords"`
	}
	type proposal struct {
		Text string `json:"text" jsonschema:"one sentence that makes sense by itself"`
	}
	return []tools.Tool{
		tools.New("memory_search", "Search the person's notes, and earlier conversations in this folder.", func(_ context.Context, a search) (tools.Action, error) {
			return action("Recall "+tools.Brief(a.Query, 60), func() (tools.Result, error) {
				found, err := m.Recall(a.Query, dir, 6, Note, Promoted, Episode)
				text := ""
				for _, item := range found {
					text += fmt.Sprintf("- (%s) %s\n", item.Tier, item.Text)
				}
				return tools.Result{Text: cmp.Or(text, "Nothing that is remembered fits.")}, err
			})
		}),
		tools.New("memory_propose", "Propose a lasting fact or preference of the person's to remember. It is kept only if they confirm it.", func(_ context.Context, a proposal) (tools.Action, error) {
			if len(*proposed) >= maxProposals {
				return tools.Action{}, fmt.Errorf("at most %d things can be proposed in a turn", maxProposals)
			} else if err := m.check(a.Text); err != nil {
				return tools.Action{}, err
			}
			return action("Propose to remember "+tools.Brief(a.Text, 60), func() (tools.Result, error) {
				item, err := m.Propose(a.Text)
				if err != nil {
					return tools.Result{}, err
				} else if item.Tier == Note {
					return tools.Result{Text: "That is remembered already.", Instructions: true}, nil
				}
				*proposed = append(*proposed, item)
				return tools.Result{Text: "Proposed. It is not remembered unless the person confirms it, so do not say that it is.", Instructions: true}, nil
			})
		}),
	}
}
