//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/leap-app/leap/host"
)

// Do implements host.Actor.
func (h *Host) Do(ctx context.Context, a host.Action) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	switch a.Verb {
	case host.Invoke:
		return h.bus.request(ctx, a.Ref, "Action.DoAction", int32(0))
	case host.SetFocus:
		return h.bus.request(ctx, a.Ref, "Component.GrabFocus")
	case host.Reveal:
		const anywhere = uint32(6)
		return h.bus.request(ctx, a.Ref, "Component.ScrollTo", anywhere)
	case host.SetValue:
		return h.bus.request(ctx, a.Ref, "EditableText.SetTextContents", a.Text)
	case host.Select:
		return h.bus.choose(ctx, a.Ref)
	}
	state, err := h.handsOff(ctx)
	if err != nil {
		return err
	}
	switch a.Verb {
	case host.Click:
		button := byte(1 + slices.Index([]host.Button{host.Left, host.Middle, host.Right}, a.Button))
		h.send(input{kind: xproto.MotionNotify, at: a.At})
		for n := range max(a.Count, 1) {
			if n > 0 {
				time.Sleep(10 * time.Millisecond) // Chromium takes presses with one time stamp for one press
			}
			h.send(input{kind: xproto.ButtonPress, detail: button})
			h.send(input{kind: xproto.ButtonRelease, detail: button})
		}
	case host.Hover:
		h.send(input{kind: xproto.MotionNotify, at: a.At})
	case host.Drag:
		h.drag(a.At, a.To)
	case host.PressKey, host.Type:
		if err := h.keyboard(a, state); err != nil {
			return err
		}
	default:
		return fmt.Errorf("unknown action %q", a.Verb)
	}
	_, err = xproto.GetInputFocus(h.x.conn).Reply() // the server has taken it all
	return err
}

// handsOff waits until no modifier or button is held, since it would change the
// meaning of what Leap sends, and returns the keyboard's state.
func (h *Host) handsOff(ctx context.Context) (uint16, error) {
	const held = xproto.ModMaskShift | xproto.ModMaskControl | maskAlt | maskSuper | maskAltGr |
		xproto.ButtonMask1 | xproto.ButtonMask2 | xproto.ButtonMask3
	for end := time.Now().Add(callTimeout); time.Now().Before(end) && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		p, err := xproto.QueryPointer(h.x.conn, h.x.root).Reply()
		if err != nil {
			return 0, err
		}
		if p.Mask&held == 0 {
			return p.Mask, nil
		}
	}
	return 0, errors.Join(ctx.Err(), errors.New("a modifier key or mouse button is held down; let go of it and run again"))
}

func (h *Host) send(in input) {
	if in.kind != xproto.KeyRelease {
		h.own.note(in)
	}
	xtest.FakeInput(h.x.conn, in.kind, in.detail, 0, h.x.root, int16(in.at.X), int16(in.at.Y), 0)
}

// drag moves in paced steps: toolkits start a drag only after several motions,
// and a drop target must hear of the drag before the release.
func (h *Host) drag(from, to host.Point) {
	const steps, pace = 10, 15 * time.Millisecond
	h.send(input{kind: xproto.MotionNotify, at: from})
	h.send(input{kind: xproto.ButtonPress, detail: 1})
	for i := 1; i <= steps; i++ {
		time.Sleep(pace)
		h.send(input{kind: xproto.MotionNotify, at: host.Point{X: from.X + (to.X-from.X)*i/steps, Y: from.Y + (to.Y-from.Y)*i/steps}})
	}
	time.Sleep(4 * pace)
	h.send(input{kind: xproto.ButtonRelease, detail: 1})
}

// keyboard works out every chord before it sends the first, so that text which
// cannot be typed is refused whole.
func (h *Host) keyboard(a host.Action, state uint16) error {
	m, err := h.x.loadKeymap()
	if err != nil {
		return err
	}
	var chords []chord
	if a.Verb == host.PressKey {
		c, err := m.pressing(a.Key, state)
		if err != nil {
			return err
		}
		chords = []chord{c}
	} else if chords, err = m.spell(a.Text, state); err != nil {
		return err
	}
	if caps := m.find(symCaps, 0); state&xproto.ModMaskLock != 0 && caps != 0 {
		chords = slices.Concat([]chord{{caps}}, chords, []chord{{caps}})
	}
	for _, c := range chords {
		for _, code := range c {
			h.send(input{kind: xproto.KeyPress, detail: code})
		}
		for _, code := range slices.Backward(c) {
			h.send(input{kind: xproto.KeyRelease, detail: code})
		}
	}
	return nil
}

// spell returns the chords that type text. What the layout lacks is entered by
// its code point after Ctrl+Shift+U, which GTK, IBus and Chromium understand.
// Borrowing a keycode instead stalls window managers, and input then arrives out of order.
func (m *keymap) spell(text string, state uint16) ([]chord, error) {
	var out []chord
	for _, r := range text {
		if c := m.typing(r, state); c != nil {
			out = append(out, c)
			continue
		}
		start, err := m.pressing("mod+shift+u", state)
		if err != nil {
			return nil, err
		}
		out = append(out, start)
		for _, digit := range fmt.Sprintf("%x ", r) {
			c := m.typing(digit, state)
			if c == nil {
				return nil, errors.New("the keyboard layout in use cannot type this text; switch to a Latin layout and run again")
			}
			out = append(out, c)
		}
	}
	return out, nil
}
