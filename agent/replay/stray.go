package replay

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/host"
)

// strayWait is how long a field that has lost the keyboard gets to show what it was sent.
const strayWait = 500 * time.Millisecond

// keyboardWatch notices that a field has lost the keyboard for good.
type keyboardWatch struct{ lost time.Time }

// test returns err, which says that a field lacks some of its text, as a
// disturbance once the field has been without the keyboard for a while.
func (k *keyboardWatch) test(now host.Element, err error) error {
	var h *halt
	switch {
	case now.Is(host.Focused) || !errors.As(err, &h):
		k.lost = time.Time{}
	case k.lost.IsZero():
		k.lost = time.Now()
	case time.Since(k.lost) > strayWait:
		h.passing, h.now = true, true
	}
	return err
}

// undoStrays takes text that was meant for one field out of any other that stole the keyboard.
func (r *run) undoStrays(v view, text string) error {
	scene, err := r.Desktop.Scene(r.ctx, v.window(), host.Scope{Page: true})
	if err != nil {
		return err
	}
	for i, n := range scene.Nodes {
		var was host.Element // blank if it is new
		if j := v.scene.Find(n.Ref); j >= 0 {
			was = v.scene.Nodes[j].Element
		}
		own := slices.IndexFunc(r.filled, func(f filled) bool { return f.ref == n.Ref })
		if own >= 0 {
			was.Value = r.filled[own].text
		}
		switch {
		case n.Ref == v.target.Element.Ref || !n.Role.HoldsValue() || own >= 0 && r.filled[own].holds(n.Element) == nil:
		case n.Role.IsText() && n.Role != host.Password && n.Value != was.Value && strings.Contains(text, inserted(was.Value, n.Value)):
			if err := r.restore(v.window(), scene.Describe(i), was.Value); err != nil {
				return err
			}
		case n.Is(host.Focused) && was.Ref != "" && (n.Value != was.Value || n.Length != was.Length || n.Is(host.Checked) != was.Is(host.Checked)):
			return unmet("the keyboard to stay in "+describeElement(v.target.Element), "it go to %s, which has changed; check that", describeElement(scene.Describe(i)))
		}
	}
	return nil
}

// inserted returns the stretch of now that is not in was.
func inserted(was, now string) string {
	for was != "" && now != "" && was[0] == now[0] {
		was, now = was[1:], now[1:]
	}
	for was != "" && now != "" && was[len(was)-1] == now[len(now)-1] {
		was, now = was[:len(was)-1], now[:len(now)-1]
	}
	return now
}

func (r *run) restore(w host.Window, el host.Element, text string) error {
	if err := r.focus(w, el); err != nil {
		return err
	}
	if err := r.enter(w, el, text, false); err != nil {
		return err
	}
	return afterActing(r.await(r.Timeouts.Find, func() error {
		if now, err := r.Desktop.Read(r.ctx, el.Ref); err != nil || now.Value == text {
			return err
		}
		return unmet(describeElement(el)+" to give up text that strayed into it", "it stay; check that field")
	}))
}
