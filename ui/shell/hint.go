package shell

import (
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// hint is the ghost hint. The app decides when it comes and goes.
type hint struct {
	api.Hint
	showing bool // it is on screen, and only then are its keys caught
}

func (s *Shell) followHint(e api.Event) {
	if e.Kind == api.HintShown {
		s.hint = &hint{Hint: *e.Hint}
	} else if s.hint != nil && s.hint.ID == e.Hint.ID {
		s.hint = nil
	}
}

func (s *Shell) hintKeys(h *hint) catch {
	end := func(outcome string) {
		if s.hint == h {
			s.hint = nil
			s.call(func() error { return s.app.EndHint(s.ctx, api.HintEnd{ID: h.ID, Outcome: outcome}) }, nil)
		}
	}
	accept, keys := s.Keys.Local(h.Key), []string{"escape"}
	if accept != "escape" {
		keys = append(keys, accept)
	}
	return catch{keys: keys, plain: true,
		pressed: func(key string) {
			end(map[bool]string{true: api.HintAccepted, false: api.HintDismissed}[key == accept])
		},
		failed: func(err error) {
			if err != nil { // its key would go to the app
				end(api.HintDropped)
			}
		}}
}

func (s *Shell) hintWindow() view.Window {
	h := s.hint
	return view.Window{ID: "hint", Title: "Leap Hint", Manner: view.Ghost, Anchor: *h.Beside, Stamp: h.ID,
		Body: view.Line(view.Say(view.Secondary, clip(oneLine(h.Text), 60)).Upto(1).Growing(), view.Say(view.Small, s.Keys.Pretty(h.Key))).Spaced(6).Padded(4)}
}
