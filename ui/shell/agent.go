package shell

import (
	"cmp"
	"slices"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// theAgent is the Skill of a run that is the agent's own action. The library has no such skill.
const theAgent = "the agent"

// driving is the agent's use of the desktop. It lasts from the first action to the end of the turn: a window
// that came back between two actions would take the keyboard from the app being driven.
type driving struct {
	turn, doing string
	avoid       api.Rect
}

func (s *Shell) turnEnded(id string) {
	s.turns = slices.DeleteFunc(s.turns, func(turn string) bool { return turn == id })
	if d := s.driving; d != nil && (len(s.turns) == 0 || d.turn == id) {
		s.driving = nil
		s.comeBack()
	}
}

// drive notes that the agent uses the desktop. A run does not say whose it is, so turn may be empty.
func (s *Shell) drive(turn, doing string) {
	if s.driving == nil {
		s.driving = &driving{}
	}
	s.driving.turn, s.driving.doing, s.aside = cmp.Or(turn, s.driving.turn), doing, true
}

// comeBack shows the windows that stood aside, unless something still has the desktop.
func (s *Shell) comeBack() {
	if s.driving == nil && s.teaching == nil && (s.run == nil || s.run.ended) {
		s.aside = false
	}
}

// stopRun cancels a run or a turn, unless it has ended already.
func (s *Shell) stopRun(id string) {
	s.call(func() error {
		if err := s.app.Stop(s.ctx, id); !api.HasCode(err, api.NotFound) {
			return err
		}
		return nil
	}, nil)
}

// stopAgent stops the action and every turn, since any of them may be the one that drives.
func (s *Shell) stopAgent() {
	for _, id := range s.turns {
		s.stopRun(id)
	}
	if s.run != nil && !s.run.ended {
		s.stopRun(s.run.id)
	}
}

// agentPanel is the run panel while the agent drives.
func (s *Shell) agentPanel() view.Window {
	d := s.driving
	return view.Window{ID: "run", Title: "Leap Run", Manner: view.Panel, Width: panelWidth, Avoid: d.avoid, Body: view.Stack(
		view.Line(view.Say(view.Strong, "The agent is working").Upto(1).Growing(),
			view.When(s.ask != nil && s.ask.leave != nil, view.Push("Open", s.raiseAsk)), view.Push("Stop", s.stopAgent)).Spaced(4),
		view.Say(view.Secondary, oneLine(d.doing)).Upto(2),
	).Padded(panelPad)}
}

func (s *Shell) raiseAsk() {
	if s.ask != nil {
		s.ask.raise = s.raise()
	}
}
