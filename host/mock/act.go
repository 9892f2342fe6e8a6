package mock

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/host"
)

// Activate implements host.Actor.
func (d *Desktop) Activate(_ context.Context, window host.Window) error {
	d.Edit(func() {
		if i := slices.IndexFunc(d.windows, func(w *Window) bool { return w.ID == window.ID }); i >= 0 {
			d.Show(d.windows[i])
		}
	})
	return nil
}

// Launch implements host.Actor.
func (d *Desktop) Launch(_ context.Context, l host.Launch) error {
	return fmt.Errorf("the practice desktop has no app called %q; run this skill without --mock-host", l.App)
}

// Do implements host.Actor.
func (d *Desktop) Do(_ context.Context, a host.Action) (err error) {
	d.Edit(func() {
		ref, option, _ := strings.Cut(string(a.Ref), "/")
		w, x := d.lookUp(host.Ref(ref))
		switch {
		case a.Verb == host.Click:
			d.click(a.At)
		case a.Verb == host.Hover: // nothing here heeds it
		case a.Verb == host.PressKey:
			d.key(a.Key)
		case a.Verb == host.Type:
			d.write(a.Text)
		case a.Verb == host.Drag:
			err = fmt.Errorf("nothing on the practice desktop can be dragged")
		case x == nil:
			err = host.ErrGone
		case a.Verb == host.SetFocus:
			d.setFocus(w, x)
		case a.Verb == host.Invoke:
			d.press(w, x)
		case a.Verb == host.Select:
			d.set(w, x, option)
		case a.Verb == host.SetValue:
			x.Value = a.Text // as in some real apps, its own code does not hear of this
		}
	})
	return err
}

func run(code func()) {
	if code != nil {
		code()
	}
}

func (d *Desktop) tell(kind host.EventKind, w *Window, x *Widget) {
	d.changes.Emit(host.Event{Kind: kind, At: time.Now(), PID: w.PID, Ref: x.Ref})
}

func (d *Desktop) setFocus(w *Window, x *Widget) {
	if old := d.focus; old != x && x.Role.IsControl() {
		if d.focus, x.allSelected = x, false; old != nil {
			run(old.OnBlur)
		}
		d.tell(host.Focus, w, x)
	}
}

func (d *Desktop) set(w *Window, x *Widget, value string) {
	x.Value, x.allSelected = value, false
	run(x.OnInput)
	d.tell(host.Value, w, x)
}

func (d *Desktop) click(p host.Point) {
	for _, w := range d.windows {
		if w.Bounds.Has(p) {
			d.Show(w)
			if i := slices.IndexFunc(w.Widgets, func(x *Widget) bool { return x.Bounds.Has(p) }); i >= 0 {
				d.press(w, w.Widgets[i])
			}
			return
		}
	}
}

func (d *Desktop) press(w *Window, x *Widget) {
	if x.Is(host.Disabled) {
		return
	}
	d.setFocus(w, x)
	switch x.Role {
	case host.Checkbox:
		x.State ^= host.Checked
		d.tell(host.Value, w, x)
	case host.Radio:
		for _, peer := range w.Widgets {
			if peer.Role == host.Radio && peer.Field == x.Field {
				peer.State &^= host.Checked
			}
		}
		x.State |= host.Checked
		d.tell(host.Value, w, x)
	}
	run(x.OnPress)
}

// focused returns the widget that has the keyboard, which may be nil, and its window.
func (d *Desktop) focused() (*Window, *Widget) {
	if w, x := d.lookUp(d.focusRef()); w == d.windows[0] {
		return w, x
	}
	return d.windows[0], nil
}

func (d *Desktop) write(text string) {
	switch w, x := d.focused(); {
	case x == nil:
		if w.OnKey != nil {
			w.OnKey(host.Key(text))
		}
	case x.Role.IsText() && x.allSelected:
		d.set(w, x, text)
	case x.Role.IsText():
		d.set(w, x, x.Value+text)
	case text == " ":
		d.press(w, x)
	}
}

func (d *Desktop) key(k host.Key) {
	w, x := d.focused()
	role := host.Group
	if x != nil {
		role = x.Role
	}
	switch {
	case k == host.Tab:
		from := slices.Index(w.Widgets, x)
		for i := range w.Widgets {
			if next := w.Widgets[(from+1+i)%len(w.Widgets)]; next.Role.IsControl() {
				d.setFocus(w, next)
				break
			}
		}
	case k == host.Space:
		d.write(" ")
	case k == host.SelectAll && role.IsText():
		x.allSelected = true
	case k == host.Backspace && role.IsText() && x.allSelected:
		d.set(w, x, "")
	case k == host.Backspace && role.IsText():
		runes := []rune(x.Value)
		d.set(w, x, string(runes[:max(len(runes)-1, 0)]))
	case k == host.Paste && role.IsText():
		d.write(d.clip.Text)
	case k == host.Copy && (role == host.TextField || role == host.TextArea):
		d.copy(host.Clip{Text: x.Value})
	case strings.HasSuffix(string(k), "return") && role == host.TextArea:
		d.write("\n")
	case k == host.Return && role == host.PushButton:
		d.press(w, x)
	case (k == "down" || k == "up") && role == host.Choice:
		i := slices.Index(x.Options, x.Value) + map[host.Key]int{"down": 1, "up": -1}[k]
		d.set(w, x, x.Options[min(max(i, 0), len(x.Options)-1)])
	case w.OnKey != nil:
		w.OnKey(k)
	}
}

func (d *Desktop) copy(c host.Clip) {
	d.clip = c
	d.copies.Emit(host.Event{Kind: host.Copied, At: time.Now()})
}
