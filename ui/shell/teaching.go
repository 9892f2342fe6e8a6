package shell

import (
	"fmt"
	"strings"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

const (
	panelWidth, panelPad = 340, 14
	panelSteps           = 7 // the latest, in the teaching panel
)

// teaching is a demonstration under way.
type teaching struct {
	mine     bool // it was started here, and not on a command line
	live     bool
	stopping bool // it is being stopped from here
	steps    []string
	warning  string
}

func (s *Shell) toggleTeaching() {
	if s.status.Teaching || s.teaching != nil {
		s.stopTeaching()
	} else {
		s.startTeaching()
	}
}

func (s *Shell) startTeaching() { s.teachAs("") }

// teachAs begins a demonstration of the skill with a name, or of a new one.
func (s *Shell) teachAs(name string) {
	if s.teaching != nil {
		return
	}
	if s.status.Run != "" {
		s.tell("A skill is running", "wait for it, or choose Stop Everything")
		return
	}
	t := &teaching{mine: true}
	s.teaching, s.palette, s.home, s.notice, s.aside = t, nil, nil, nil, true
	if s.run != nil && s.run.ended {
		s.run = nil
	}
	s.call(func() error { _, err := s.app.TeachStart(s.ctx, api.TeachRequest{Name: name}); return err }, func(err error) {
		if err != nil && s.teaching == t {
			s.teaching, s.aside = nil, false
			s.tell("Leap cannot watch", err.Error())
		}
	})
}

func (s *Shell) stopTeaching() {
	t := s.teaching
	if t != nil && (t.stopping || !t.live) {
		return
	}
	if t != nil {
		t.stopping = true
	}
	// What came of it arrives as an event.
	s.call(func() error { _, err := s.app.TeachStop(s.ctx); return err }, func(error) {})
}

func (s *Shell) followTeaching(e api.Event) {
	if s.teaching == nil {
		s.teaching = &teaching{live: true}
	}
	switch t := s.teaching; e.Kind {
	case api.TeachStarted:
		t.live, s.aside, s.palette, s.status.Teaching = true, true, nil, true
		s.fetch(status)
	case api.TeachStep:
		t.steps = append(t.steps, make([]string, max(e.Steps-len(t.steps), 0))...)[:e.Steps]
		if e.Step > 0 {
			t.steps[e.Step-1] = e.Text
		}
	case api.TeachWarning:
		t.warning = e.Text
	case api.TeachStopped:
		s.teaching, s.aside, s.status.Teaching = nil, false, false
		s.fetch(status)
		switch {
		case !t.mine || !t.stopping && e.By != api.ByTimeout: // a command line has the result
		case e.Error != nil:
			s.tell("No skill was saved", withoutVerdict(e.Error.Message))
		default:
			s.openReview(*e.Learned)
		}
	}
}

// withoutVerdict leaves out of a reason what its title says.
func withoutVerdict(reason string) string { return strings.TrimPrefix(reason, "no skill was saved: ") }

func (s *Shell) teachingWindow() view.Window {
	t := s.teaching
	title, pause := "Teaching", "Pause"
	var steps []view.Widget
	for i := max(len(t.steps)-panelSteps, 0); i < len(t.steps); i++ {
		steps = append(steps, view.Line(view.Say(view.Secondary, fmt.Sprint(i+1)).Wide(22), view.Say(view.Body, stepText(t.steps[i])).Upto(2).Growing()).Spaced(2))
	}
	switch {
	case !t.live:
		title = "Getting ready…"
	case t.stopping:
		title = "Saving…"
	case s.status.Paused:
		title, pause = "Paused", "Resume"
	}
	busy := !t.live || t.stopping
	cancel := func() { s.call(func() error { return s.app.TeachCancel(s.ctx) }, nil) }
	// The buttons stand above the steps, so that they stay put as those come in.
	return view.Window{ID: "teaching", Title: "Leap Teaching", Manner: view.Panel, Width: panelWidth, Body: view.Stack(
		view.Line(view.When(t.live && !s.status.Paused, view.Say(view.Bad, "●")), view.Say(view.Strong, title).Upto(1).Growing(), view.Say(view.Small, s.shortcut("hotkeys.teach"))).Spaced(4),
		view.Line(view.Push("Cancel", cancel).Unless(busy), view.Spring(), view.Push(pause, s.togglePause).Unless(busy), view.Push("Finish", s.stopTeaching).Unless(busy)).Spaced(4),
		view.Widget{Kind: view.Rule},
		view.When(steps == nil, view.Say(view.Secondary, "Do the task once. When you see its result, press Finish.")),
		view.Stack(steps...).Spaced(4),
		view.Say(view.Bad, sentence(t.warning)).Upto(4),
	).Padded(panelPad)}
}
