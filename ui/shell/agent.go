package shell

import (
	"maps"
	"slices"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// theAgent is the Skill of a run that is the agent's own action. The library has no such skill.
const theAgent = "the agent"

// driving is the agent's use of the desktop. It lasts from the first action to the end of the turn: a window
// that came back between two actions would take the keyboard from the app being driven.
type driving struct {
	by, doing string
	avoid     api.Rect
}

func (s *Shell) turnStarted(e api.Event) {
	if s.turns == nil {
		s.turns = map[string]string{}
	}
	s.turns[e.Run] = e.By
}

func (s *Shell) turnEnded(id string) {
	d, drivers := s.driving, s.drivers()
	if delete(s.turns, id); d != nil && (len(s.turns) == 0 || slices.Equal(drivers, []string{id})) {
		s.driving = nil
		s.comeBack()
	}
}

// drivers returns the turns that may be driving the desktop.
func (s *Shell) drivers() (ids []string) {
	for id, by := range s.turns {
		if s.driving != nil && by == s.driving.by {
			ids = append(ids, id)
		}
	}
	if ids == nil {
		return slices.Collect(maps.Keys(s.turns))
	}
	return ids
}

func (s *Shell) drive(by, doing string) {
	if s.driving == nil {
		s.driving = &driving{}
	}
	s.driving.by, s.driving.doing, s.aside = by, doing, true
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

// stopAgent stops the turn that drives the desktop, and not only its action.
func (s *Shell) stopAgent() {
	for _, id := range s.drivers() {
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
