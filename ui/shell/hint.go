package shell

import (
	"slices"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// hint is the ghost hint. The app decides when it comes and goes.
type hint struct {
	api.Hint
	showing bool // it is on screen, and only then are its keys caught
	armed   bool // it has been for long enough to be accepted
}

func (s *Shell) followHint(e api.Event) {
	switch {
	case e.Kind == api.HintShown:
		if s.hint = (&hint{Hint: *e.Hint}); s.run != nil && s.run.ended && !s.run.resumable { // the person has moved on
			s.run = nil
		}
	case e.Kind == api.HintFailed:
		s.tell("The hint was not carried out", e.Text)
	case s.hint != nil && s.hint.ID == e.Hint.ID:
		s.hint = nil
	}
}

func (s *Shell) hintShown(h *hint) {
	if h.showing, h.armed = true, h.ArmSeconds <= 0; !h.armed {
		s.after(time.Duration(h.ArmSeconds*float64(time.Second)), func() { h.armed = true })
	}
	ring(s.changed)
}

// hintKeys adds the keys that a hint on screen catches.
func (s *Shell) hintKeys(h *hint, wanted map[string]catch) {
	// The app is told even of a hint that has just ended, so that it can pass a Tab on.
	end := func(outcome string) {
		if s.hint == h {
			s.hint = nil
		}
		s.call(func() error { return s.app.EndHint(s.ctx, api.HintEnd{ID: h.ID, Outcome: outcome}) }, nil)
	}
	catching := func(key, outcome string) {
		wanted["hint="+h.ID+" "+outcome] = catch{keys: []string{key}, plain: outcome != api.HintNever, pressed: func(string) { end(outcome) }, failed: func(err error) {
			if err != nil && outcome != api.HintNever && s.hint == h { // its key would go to the app
				end(api.HintDropped)
			}
		}}
	}
	accept, never := s.Keys.Local(h.Key), s.Keys.Local(h.Never)
	if h.armed {
		catching(accept, api.HintAccepted)
	}
	if accept != "escape" {
		catching("escape", api.HintDismissed)
	}
	if !slices.Contains([]string{"", "none", "escape", accept}, never) {
		catching(never, api.HintNever)
	}
}

func (s *Shell) hintWindow() view.Window {
	h, style := s.hint, view.Secondary
	if h.Explicit {
		style = view.Strong
	}
	return view.Window{ID: "hint", Title: "Leap Hint", Manner: view.Ghost, Anchor: *h.Beside, Stamp: h.ID,
		Body: view.Line(view.Say(style, clip(oneLine(h.Text), 60)).Upto(1).Growing(), view.Say(view.Small, s.Keys.Pretty(h.Key))).Spaced(6).Padded(4)}
}
