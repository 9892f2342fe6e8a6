package shell

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// askTools is how many of the latest tool calls the window lists.
const askTools = 4

func (s *Shell) askWindow() view.Window {
	a, x := s.ask, s.ask.exchange
	running := x.leave != nil
	send := func(followUp bool) {
		text := strings.TrimSpace(a.typed)
		a.typed = ""
		s.say(a, text, followUp)
	}
	field := view.Widget{Kind: view.Field, ID: "say", Label: "Say more", Text: a.typed, Placeholder: "Ask more", Grow: true,
		Change: func(text string) { a.typed = text },
		Key: func(key string) bool {
			if key == "return" {
				send(false)
			}
			return key == "return"
		}}
	answer := view.Widget{Kind: view.Document, ID: "answer", Label: "The answer", Text: x.said, Height: 240, On: true}
	state, style := x.outcome()
	if running {
		field.Placeholder, answer.Text, state, style = "Say more", x.shown, x.doing, view.Secondary
	}
	if len(a.waiting) > 0 {
		state += fmt.Sprintf(" (%d waiting)", len(a.waiting))
	}
	var tools []view.Widget
	if earlier := x.calls - len(x.tools); earlier > 0 {
		tools = append(tools, view.Say(view.Small, count(earlier, "earlier call")))
	}
	for _, c := range x.tools {
		tools = append(tools, toolLine(c))
	}
	// What grows stands below the controls, so that they stay put.
	return view.Window{ID: "ask", Title: "Ask Leap", Width: paletteWidth, Raise: a.raise, Focus: "say", Close: s.closeAsk, Body: view.Stack(
		view.Say(view.Strong, oneLine(x.question)).Upto(2),
		answer,
		view.Line(field, view.Push("Queue", func() { send(true) }).Unless(!running), view.Push("Stop", func() { s.stopAsk(x) }).Unless(!running)).Spaced(4),
		view.When(running, view.Say(view.Small, "Return steers the agent. Queue waits for its answer.")),
		view.Stack(tools...).Spaced(2),
		view.Say(style, oneLine(state)).Upto(6),
		view.When(!running, s.offers(a)),
	).Padded(panelPad)}
}

func toolLine(c api.ToolCall) view.Widget {
	sign, style, after := "✗", view.Bad, c.Outcome
	switch c.Outcome {
	case "":
		sign, style = "…", view.Secondary
	case "done":
		sign, style, after = "✓", view.Good, fmt.Sprintf("%.1f s", c.Seconds)
	}
	title := cmp.Or(c.Title, c.Name)
	if c.Agent != "" {
		title = c.Agent + ": " + title
	}
	return view.Line(view.Say(style, sign).Wide(20), view.Say(view.Secondary, oneLine(title)).Upto(1).Growing(), view.Say(view.Small, oneLine(after))).Spaced(2)
}

// outcome says what went wrong in a turn that has ended, if anything did.
func (x *exchange) outcome() (text string, style view.Style) {
	text, style = sentence(cmp.Or(x.problem, x.result.Error)), view.Bad
	if x.result.Status == "cancelled" && x.problem == "" {
		text, style = "Stopped.", view.Secondary
	}
	if len(x.result.Uncertain) > 0 {
		text, style = strings.TrimSpace(text+" The effect of this is not known: "+strings.Join(x.result.Uncertain, "; ")), view.Bad
	}
	return text, style
}

// offers shows what a turn would like kept. A memory is shown whole, since that is what is confirmed.
func (s *Shell) offers(a *ask) view.Widget {
	x := a.exchange
	var rows []view.Widget
	if d := x.result.Draft; d != nil {
		text := fmt.Sprintf("This can be a skill of %s, which runs with no model: %s", count(len(d.Steps), "step"), d.Name)
		rows = append(rows, view.Line(view.Say(view.Body, oneLine(text)).Growing(), view.Push("Keep as a Skill…", func() { s.keepDraft(x) })))
	}
	for _, m := range x.result.Proposed {
		rows = append(rows, view.Line(view.Say(view.Body, oneLine(m.Text)).Growing(),
			view.Push("Remember", func() { s.remember(a, m) }).Named(fmt.Sprint("remember ", m.ID), "Remember: "+oneLine(m.Text))))
	}
	if x.offers != "" {
		rows = append(rows, view.Say(view.Good, oneLine(x.offers)).Upto(3))
	}
	return view.When(rows != nil, view.Scrolling("offers", 140, view.Stack(rows...).Spaced(4)))
}
