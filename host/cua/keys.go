package cua

import (
	"context"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/leap-app/leap/host"
)

const toEnd host.Key = "mod+end"

// focus is the control in which the caller last saw the keyboard, and so where its keys must go.
type focus struct {
	ref  host.Ref
	part host.Ref // the segment of a date, or ref
	role host.Role
	// owed says that it does not really have the keyboard yet. On X11, to give it that would raise its window.
	owed    bool
	caret   host.Key // what would put an owed field's caret where the caller has it
	written string   // what an owed field was last set to
}

func (h *Host) focused() (f focus) {
	h.locked(func() { f = h.focus })
	return f
}

func (h *Host) keep(f focus) { h.locked(func() { h.focus = f }) }

// Read implements host.Reader. An element is Focused if keys would go to it.
func (h *Host) Read(ctx context.Context, ref host.Ref) (host.Element, error) {
	el, err := h.Host.Read(ctx, ref)
	switch f := h.focused(); {
	case err != nil:
	case f.owed:
		if el.State &^= host.Focused; el.Ref == f.ref {
			el.State |= host.Focused
		}
		el.Segments = slices.Clone(el.Segments)
		for i, s := range el.Segments {
			el.Segments[i].Focused = s.Ref == f.part
		}
	case el.Is(host.Focused) && el.Ref != f.ref:
		h.keep(focus{ref: el.Ref, part: el.Ref, role: el.Role})
	case !el.Is(host.Focused) && el.Ref == f.ref: // some apps show no focus in a window that is behind
		if _, stage, err := h.look(ctx); err == nil && !stage.Active {
			el.State |= host.Focused
		}
	}
	return el, err
}

func (h *Host) setFocus(ctx context.Context, w host.Window, ref host.Ref) error {
	el, err := h.Host.Read(ctx, ref)
	if err != nil {
		return err
	}
	f := focus{ref: el.Ref, part: ref, role: el.Role, owed: !w.Active}
	if w.Active || h.mac {
		err = h.Host.Do(ctx, host.Action{Verb: host.SetFocus, Ref: ref})
		if f.owed && (err != nil || await(ctx, settleWait/10, func() error { return h.hasKeyboard(ctx, f) }) != nil) {
			err = nil // it may take it once it is in front
		} else {
			f.owed = false
		}
	}
	h.keep(f)
	return err
}

func (h *Host) hasKeyboard(ctx context.Context, f focus) error {
	el, err := h.Host.Read(ctx, f.ref)
	if i := slices.IndexFunc(el.Segments, func(s host.Segment) bool { return s.Ref == f.part }); err != nil || i < 0 && el.Is(host.Focused) || i >= 0 && el.Segments[i].Focused {
		return err
	}
	return errors.New("the " + string(f.role) + " does not have the keyboard, so no key was sent")
}

// edits reports whether an action only changes the text of the focused control.
func (f focus) edits(a host.Action) bool {
	return f.role.HoldsValue() && (a.Verb == host.Type || a.Key == host.SelectAll || a.Key == toEnd || a.Key == host.Backspace ||
		f.role == host.TextArea && (a.Key == host.Return || a.Key == "shift+return"))
}

func (h *Host) keyboard(ctx context.Context, w host.Window, a host.Action) error {
	f := h.focused()
	if !f.edits(a) {
		defer h.keep(focus{}) // the key may move it
	}
	inBackground := h.draft
	if h.mac {
		inBackground = h.post
	}
	if sent, err := inBackground(ctx, w, f, a); sent || err != nil {
		return excuse(err, f.edits(a))
	}
	moved, err := h.forward(ctx, w, false)
	if err == nil {
		err = h.aim(ctx, w, f, a, moved)
	}
	if err != nil {
		return err
	}
	return excuse(h.send(ctx, w, a), f.edits(a))
}

// aim sees to it that a key for a window that is in front goes where the caller
// means it to. moved says that the window has only just come there.
func (h *Host) aim(ctx context.Context, w host.Window, f focus, a host.Action, moved bool) error {
	mods, _ := a.Key.Split()
	switch {
	case f.owed:
		if err := h.Host.Do(ctx, host.Action{Verb: host.SetFocus, Ref: f.part}); err != nil {
			return err
		}
	case f.ref == "" && moved && a.Verb == host.Type: // from behind, the caller may not have seen that a field has it
		scene, err := h.Host.Scene(ctx, w, host.Scope{})
		if err == nil && scene.Focus() >= 0 && scene.Nodes[scene.Focus()].Role.HoldsValue() {
			return errors.New("the keyboard is in a field for which the text is not meant, so nothing was typed")
		}
		return nil
	case !f.edits(a) && (f.ref == "" || !moved || mods&^host.Shift != 0):
		return nil
	}
	if err := await(ctx, settleWait, func() error { return h.hasKeyboard(ctx, f) }); err != nil {
		return err
	}
	h.keep(focus{ref: f.ref, part: f.part, role: f.role})
	if f.caret == "" {
		return nil
	}
	return excuse(h.send(ctx, w, host.Action{Verb: host.PressKey, Key: f.caret}), true)
}

// draft edits a native field on X11 without keys, which reach only the front
// window there. It works out the text that they would leave, and sets that.
func (h *Host) draft(ctx context.Context, _ host.Window, f focus, a host.Action) (sent bool, err error) {
	if !f.owed || !f.edits(a) {
		return false, nil
	}
	el, err := h.Host.Read(ctx, f.ref)
	if err != nil || el.Is(host.Web) || el.Format == "number" || !el.Is(host.Settable) && el.Role != host.Password {
		return false, err
	}
	text, ours := el.Value, el.Value == f.written
	if el.Role == host.Password {
		text, ours = f.written, el.Length == utf8.RuneCountInString(f.written)
	}
	switch {
	case a.Key == host.SelectAll, a.Key == toEnd:
		f.caret = a.Key
		h.keep(f)
		return true, nil
	case f.caret == host.SelectAll:
		text = ""
	case !ours && (f.caret != toEnd || el.Role != host.TextField): // a document would lose its styles
		return false, nil
	}
	switch _, last := utf8.DecodeLastRuneInString(text); {
	case a.Verb == host.Type:
		text += a.Text
	case a.Key == host.Backspace:
		text = text[:len(text)-last]
	default:
		text += "\n"
	}
	return true, h.write(ctx, el.Ref, text)
}

// write sets a field's text natively, which needs neither the pointer nor the front.
// The driver's set_value also activates the field, and so sends its dialog; its
// typing from behind drops characters.
func (h *Host) write(ctx context.Context, field host.Ref, text string) error {
	err := h.Host.Do(ctx, host.Action{Verb: host.SetValue, Ref: field, Text: text})
	if f := h.focused(); err == nil && f.owed && f.ref == field {
		f.written, f.caret = text, toEnd
		h.keep(f)
	}
	return err
}

// post sends text or a plain key to a Mac's window, wherever that is. Shortcuts
// are left out: a menu takes them only in front, and the driver presses them by their place on a US keyboard.
func (h *Host) post(ctx context.Context, w host.Window, f focus, a host.Action) (sent bool, err error) {
	if f.ref == "" || f.owed || h.hasKeyboard(ctx, f) != nil {
		return false, nil
	}
	if a.Verb == host.Type {
		el, err := h.Host.Read(ctx, f.ref)
		if err != nil || !el.Role.IsText() {
			return false, err
		}
		return h.byToken(ctx, w, el, "type_text", args{"text": a.Text, "delivery_mode": "background"})
	}
	if !slices.Contains(strings.Fields("return tab escape space left right up down pageup pagedown"), string(a.Key)) {
		return false, nil
	}
	if err = h.strike(ctx, w, 1, "press_key", args{"key": a.Key, "delivery_mode": "background"}); noRoute(err) {
		return false, nil
	}
	return true, err
}

// send sends keys to a window that is in front. The driver checks that again as it begins.
func (h *Host) send(ctx context.Context, w host.Window, a host.Action) error {
	if front, err := h.front(ctx); err != nil || front.ID != w.ID {
		return errors.Join(err, errors.New("another window took the keyboard, so no key was sent"))
	}
	mods, name := a.Key.Split()
	switch r, size := utf8.DecodeRuneInString(name); {
	case h.mac:
		return h.Host.Do(ctx, a)
	case a.Verb == host.Type:
		return h.strike(ctx, w, utf8.RuneCountInString(a.Text), "type_text", args{"text": a.Text, "delivery_mode": "foreground"})
	case name == "menu", size == len(name) && (r > unicode.MaxASCII || !unicode.IsLetter(r)): // the driver lacks it, or it may need Shift
		return h.Host.Do(ctx, a)
	}
	held := []string{}
	for _, m := range []struct {
		mods host.Mods
		name string
	}{{host.Mod | host.Ctrl, "ctrl"}, {host.Super, "super"}, {host.Alt, "alt"}, {host.Shift, "shift"}} {
		if mods&m.mods != 0 {
			held = append(held, m.name)
		}
	}
	return h.strike(ctx, w, 1, "press_key", args{"key": name, "modifiers": held, "delivery_mode": "foreground"})
}

// strike calls a tool that presses some keys in a window.
func (h *Host) strike(ctx context.Context, w host.Window, keys int, tool string, in args) error {
	in["pid"], in["window_id"] = w.PID, w.ID
	done := h.hands.expect(keys, host.Rect{})
	err := h.driver.act(ctx, h.path, tool, in)
	done(err)
	return err
}
