package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// armTime is how long a question is on screen before it can be allowed, so that
// a click or a key that was meant for something else cannot allow it.
const armTime = 500 * time.Millisecond

// longTitle is the length, in bytes, past which the popup might cut a title short, and so repeats it where it scrolls.
const longTitle = 120

// approval is a question that waits. The app expires it, and the first answer from anywhere ends it.
type approval struct {
	api.Approval
	first time.Time // when it came to the head of the queue
	seen  bool      // it is on screen
	armed bool
}

type choice struct{ answer, title string }

// choices lists the answers that an approval takes, the refusal first.
func (a approval) choices() []choice {
	all := []choice{{"deny", "Deny"}, {"always", "Always Allow"}, {"rest", "Run the Rest"}, {"allow", "Allow Once"}}
	switch a.Kind {
	case "resume":
		all = []choice{{"deny", "Stop"}, {"allow", "Resume"}}
	case "halt":
		all = []choice{{"deny", "Stop"}, {"allow", "Show Me"}}
	case "show":
		all = []choice{{"deny", "Stop"}, {"allow", "Done"}}
	case "value":
		all = []choice{{"deny", "No"}, {"allow", "Yes"}}
	case "notice":
		all = []choice{{"deny", "Cancel"}, {"allow", "Run Now"}}
	}
	return slices.DeleteFunc(all, func(c choice) bool { return !slices.Contains(a.Answers, c.answer) })
}

// lines returns what will happen. A command or a diff keeps its lines.
func (a approval) lines() (lines []string) {
	details := a.Details
	if a.Kind == "tool" {
		text := strings.Trim(strings.Join(append(slices.Clone(details), a.Diff), "\n"), "\n")
		details = strings.Split(strings.NewReplacer("\t", "    ", "\r", "␍").Replace(text), "\n")
		if len(a.Title) > longTitle || text == "" {
			details = append([]string{a.Title}, details...)
		}
	}
	for _, line := range details {
		lines = append(lines, oneLine(line))
	}
	return lines
}

func (a approval) always() string { return "Always: " + oneLine(a.Always) }

func (s *Shell) asked(a api.Approval) {
	if !slices.ContainsFunc(s.approvals, func(have approval) bool { return have.ID == a.ID }) {
		s.approvals = append(s.approvals, approval{Approval: a})
	}
}

// head returns the approval that is shown, if it has an id.
func (s *Shell) head(id string) *approval {
	if len(s.approvals) == 0 || s.approvals[0].ID != id {
		return nil
	}
	return &s.approvals[0]
}

func (s *Shell) approvalShown() {
	a := &s.approvals[0]
	if a.seen {
		return
	}
	id := a.ID
	a.seen = true
	ring(s.changed)
	s.after(armTime, func() {
		if a := s.head(id); a != nil {
			a.armed = true
		}
	})
}

// answer sends an answer to the approval that is shown. Only a refusal counts before it is armed.
func (s *Shell) answer(id, answer, by string) {
	if a := s.head(id); a != nil && (a.armed || answer == "deny") {
		s.send(id, api.Answer{Answer: answer, By: by})
	}
}

// answerFromMenu is answer for the menu, whose lines can change under the pointer.
func (s *Shell) answerFromMenu(id, answer string) {
	if a := s.head(id); a != nil && (time.Since(a.first) >= armTime || answer == "deny") {
		s.send(id, api.Answer{Answer: answer, By: "you, in the menu"})
	}
}

func (s *Shell) send(id string, answer api.Answer) {
	s.call(func() error {
		if err := s.app.Answer(s.ctx, id, answer); !api.HasCode(err, api.NotFound) { // or else it was answered elsewhere
			return err
		}
		return nil
	}, nil)
}

// approvalKeys returns what the hotkeys for Allow and Deny do now. The popup takes
// no keyboard, so no key that is being typed into an app can reach it.
func (s *Shell) approvalKeys() (allow, deny func()) {
	if len(s.approvals) == 0 {
		return nil, nil
	}
	a := s.approvals[0]
	if a.armed {
		allow = func() { s.answer(a.ID, "allow", "you, by the hotkey") }
	}
	if a.seen {
		deny = func() { s.answer(a.ID, "deny", "you, by the hotkey") }
	}
	return allow, deny
}

func (s *Shell) approvalWindow() view.Window {
	a := s.approvals[0]
	buttons, keys := []view.Widget{}, []string{}
	for _, c := range a.choices() {
		button := view.Push(c.title, func() { s.answer(a.ID, c.answer, "you, in the popup") }).Unless(!a.armed && c.answer != "deny")
		if buttons = append(buttons, button); c.answer == "deny" {
			buttons = append(buttons, view.Spring())
		}
		if key := s.shortcut("hotkeys." + c.answer); key != "" {
			keys = append(keys, c.title+": "+key)
		}
	}
	who := fmt.Sprintf("%s wants to run %s", cmp.Or(a.By, "Leap"), a.Skill)
	width, height, lines, always := 440, 132, a.lines(), ""
	if a.Kind == "tool" {
		who, width, height = cmp.Or(a.By, "The agent"), 520, min(max(len(lines)*18+16, 70), 280)
	}
	if a.Always != "" && slices.Contains(a.Answers, "always") {
		always = a.always()
	}
	if more := len(s.approvals) - 1; more > 0 {
		who += fmt.Sprintf(" (%d more waiting)", more)
	}
	ending := "With no answer by " + a.Expires.Local().Format(time.TimeOnly) + ", it is denied."
	switch a.Kind {
	case "notice":
		ending = "It begins in a moment, unless you cancel."
	case "halt", "show", "value":
		ending = strings.Replace(ending, "it is denied", "the run stops", 1)
	}
	w := view.Window{ID: "approval", Title: "Leap Approval", Manner: view.Panel, Width: width, Stamp: a.ID, Body: view.Stack(
		view.Say(view.Small, oneLine(who)).Upto(2),
		view.Say(view.Strong, oneLine(a.Title)).Upto(4),
		view.Say(view.Secondary, sentence(a.Reason())).Upto(4),
		view.Widget{Kind: view.Document, ID: "plan", Label: "What will happen", Text: strings.Join(lines, "\n"), Height: height,
			Style: map[bool]view.Style{true: view.Code}[a.Kind == "tool"]},
		view.Say(view.Small, always),
		view.Line(buttons...).Spaced(4),
		view.Stack(view.Say(view.Small, strings.Join(keys, "    ")), view.Say(view.Small, ending)).Spaced(1),
	).Padded(panelPad)}
	if s.run != nil {
		w.Avoid = s.run.avoid
	} else if s.driving != nil {
		w.Avoid = s.driving.avoid
	}
	return w
}
