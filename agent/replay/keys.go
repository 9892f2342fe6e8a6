package replay

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// With no field to queue them, a calculator drops keys that come too fast.
const (
	keyQuiet  = 25 * time.Millisecond  // the stillness that shows it has dealt with one
	keyRepeat = 150 * time.Millisecond // how long it shows one as pressed, and ignores it
)

// keys enters text where there is no field: by the keyboard, or on an app's own keypad.
func (r *run) keys(st *skill.Step, v view, text string) error {
	buttons := map[rune]locate.Match{}
	for _, c := range text {
		if st.Do == skill.Keypad {
			var err error
			if buttons[c], err = locate.Find(v.scene, locate.Query{Role: host.PushButton, Label: string(c), Named: true}); err != nil {
				return unmet(fmt.Sprintf("the key %q", string(c)), "that it is %v", err)
			}
		}
	}
	number, pressed := "", map[rune]time.Time{}
	for i, c := range text {
		time.Sleep(keyRepeat - time.Since(pressed[c]))
		var err error
		if st.Do == skill.Keypad {
			err = r.press(st, v, buttons[c])
		} else {
			err = r.do(v.window(), host.Action{Verb: host.Type, Text: string(c)})
		}
		pressed[c] = time.Now()
		if r.awaitQuiet(keyQuiet); strings.ContainsRune("0123456789.", c) {
			number += string(c)
		} else {
			number = ""
		}
		if err == nil && st.Echoed && number != "" && c != '.' {
			err = r.awaitNumber(st, v.window(), number)
		}
		if errors.Is(err, errInterrupted) && (i > 0 || number != "") {
			return errors.New("your input came in the middle of this step, which cannot safely be begun again; check the app")
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (r *run) awaitNumber(st *skill.Step, w host.Window, number string) error {
	return afterActing(r.await(r.Timeouts.Find, func() error {
		scene, err := r.Desktop.Scene(r.ctx, w, r.scope(st, false))
		if err == nil && !slices.ContainsFunc(perceive.Content(scene), func(l host.Line) bool {
			return !scene.Nodes[scene.Control(l.Node)].Role.IsControl() && perceive.ShowsNumber(l.Text, number)
		}) {
			return unmet("the app to show "+number, "that it does not")
		}
		return err
	}))
}
