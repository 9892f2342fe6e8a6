// Package mock is a small desktop that lives in the process: windows of widgets,
// a keyboard focus, a clipboard and a scripted person. It backs --mock-host and quick tests.
//
// It is as unhelpful as a Mac: clicks are not held, and keys are hidden while
// a password field has the focus.
package mock

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"github.com/leap-app/leap/host"
)

const rowHeight, windowWidth = 30, 400

// Widget is one row of a Window. For a password, Value holds the real text.
type Widget struct {
	host.Element
	Options []string // of a Choice
	// OnPress, OnInput and OnBlur are the app's own code. They run with the
	// desktop locked and may change any widget or window.
	OnPress, OnInput, OnBlur func()

	allSelected bool
}

// Window is a column of widgets. With a URL it is a web page.
type Window struct {
	host.Window
	URL     string
	Widgets []*Widget
	OnKey   func(host.Key) // for keys that no widget takes
	Blind   bool           // it exposes no elements
	Hung    bool
}

// Find returns the first widget with a name, or nil.
func (w *Window) Find(name string) *Widget {
	if i := slices.IndexFunc(w.Widgets, func(x *Widget) bool { return x.Name == name }); i >= 0 {
		return w.Widgets[i]
	}
	return nil
}

// Desktop implements host.Host.
type Desktop struct {
	// Lag is how long every read takes, as a time.Duration.
	Lag atomic.Int64

	input, changes, copies, files host.Fanout

	mu      sync.Mutex
	windows []*Window // front to back
	focus   *Widget
	clip    host.Clip
	hidden  bool // keys are
	secure  bool // another app holds Secure Input
	serial  int
}

// New returns a desktop with the given windows, the first in front.
func New(windows ...*Window) *Desktop {
	d := &Desktop{}
	d.Edit(func() { d.windows = windows })
	return d
}

// Edit runs a change to the desktop's windows as their apps would make it.
func (d *Desktop) Edit(change func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
	for i, w := range d.windows {
		if w.Active = i == 0; w.ID == 0 {
			d.serial++
			w.ID, w.Bounds = uint64(d.serial), host.Rect{X: (len(d.windows) - 1 - i) * windowWidth, W: windowWidth, H: 40 * rowHeight}
			if w.PID == 0 {
				w.PID = 1_000_000 + d.serial
			}
		}
		for row, x := range w.Widgets {
			if x.Bounds = (host.Rect{X: w.Bounds.X + 10, Y: 10 + row*rowHeight, W: windowWidth - 20, H: rowHeight - 6}); x.Ref == "" {
				d.serial++
				x.Ref = host.Ref(fmt.Sprint("w", d.serial))
			}
		}
	}
	if _, x := d.lookUp(d.focusRef()); x == nil {
		d.focus = nil
	}
	if hide := d.secure || d.focus != nil && d.focus.Role == host.Password; hide != d.hidden {
		d.hidden = hide
		d.input.Emit(host.Event{Kind: map[bool]host.EventKind{true: host.KeysHidden, false: host.KeysShown}[hide], At: time.Now()})
	}
	d.changes.Emit(host.Event{Kind: host.Changed, At: time.Now()})
}

// Show puts a window in front, and Hide takes it away. Call them from Edit or from a widget's code.
func (d *Desktop) Show(w *Window) {
	d.Hide(w)
	d.windows = slices.Insert(d.windows, 0, w)
}

// Hide is described at Show.
func (d *Desktop) Hide(w *Window) {
	d.windows = slices.DeleteFunc(slices.Clone(d.windows), func(o *Window) bool { return o == w })
}

func (d *Desktop) focusRef() host.Ref {
	if d.focus == nil {
		return ""
	}
	return d.focus.Ref
}

func (d *Desktop) lookUp(ref host.Ref) (*Window, *Widget) {
	for _, w := range d.windows {
		for _, x := range w.Widgets {
			if x.Ref == ref {
				return w, x
			}
		}
	}
	return nil, nil
}

func (d *Desktop) element(w *Window, x *Widget) host.Element {
	e := x.Element
	if x == d.focus && w.Active {
		e.State |= host.Focused
	}
	if e.Origin = host.Origin(w.URL); w.URL != "" {
		if e.State |= host.Web; e.Role.IsControl() && !e.Role.IsText() {
			e.State |= host.Pressable
		}
	}
	if e.Role == host.Password {
		e.Value, e.Length = "", utf8.RuneCountInString(x.Value)
	}
	return e
}

// read takes as long as a read does, and then runs f with the desktop locked.
func (d *Desktop) read(ctx context.Context, f func() error) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(time.Duration(d.Lag.Load())):
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	return f()
}

// Windows implements host.Reader.
func (d *Desktop) Windows(context.Context) (out []host.Window, _ error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, w := range d.windows {
		out = append(out, w.Window)
	}
	return out, nil
}

// Scene implements host.Reader.
func (d *Desktop) Scene(ctx context.Context, window host.Window, _ host.Scope) (scene *host.Scene, err error) {
	err = d.read(ctx, func() error {
		i := slices.IndexFunc(d.windows, func(w *Window) bool { return w.ID == window.ID })
		switch {
		case i < 0:
			return host.ErrGone
		case d.windows[i].Hung:
			return host.ErrHung
		case d.windows[i].Blind:
			return host.ErrNoElements
		}
		w := d.windows[i]
		root := &Widget{Element: host.Element{Ref: host.Ref(fmt.Sprint("root", w.ID, w.URL)), Role: host.Frame, Bounds: w.Bounds}}
		if w.URL != "" {
			root.Role = host.Page
		}
		scene = &host.Scene{Window: w.Window, URL: w.URL, Nodes: []host.Node{{Element: d.element(w, root), Parent: -1}}}
		for _, x := range w.Widgets {
			parent := 0
			if x.Role == host.Text { // each is a line of its own
				parent = len(scene.Nodes)
				scene.Nodes = append(scene.Nodes, host.Node{Element: d.element(w, &Widget{Element: host.Element{Ref: x.Ref + "p", Role: host.Group, Bounds: x.Bounds}})})
			}
			scene.Nodes = append(scene.Nodes, host.Node{Element: d.element(w, x), Parent: parent})
		}
		return nil
	})
	return scene, err
}

// Read implements host.Reader.
func (d *Desktop) Read(ctx context.Context, ref host.Ref) (e host.Element, err error) {
	err = d.read(ctx, func() error {
		w, x := d.lookUp(ref)
		switch {
		case x == nil:
			return host.ErrGone
		case w.Hung:
			return host.ErrHung
		}
		e = d.element(w, x)
		return nil
	})
	return e, err
}

// Options implements host.Reader.
func (d *Desktop) Options(ctx context.Context, choice host.Ref) (options []host.Element, err error) {
	err = d.read(ctx, func() error {
		_, x := d.lookUp(choice)
		if x == nil {
			return host.ErrGone
		}
		for _, name := range x.Options {
			options = append(options, host.Element{Ref: choice + "/" + host.Ref(name), Role: host.Option, Name: name})
		}
		return nil
	})
	return options, err
}

// At implements host.Reader. Nothing overlaps here, so it has nothing to add to a scene.
func (d *Desktop) At(context.Context, host.Window, host.Point) ([]host.Ref, error) { return nil, nil }

// Clipboard implements host.Reader.
func (d *Desktop) Clipboard(context.Context) (host.Clip, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.clip.Concealed {
		return host.Clip{Concealed: true}, nil
	}
	return d.clip, nil
}

// Input implements host.Observer.
func (d *Desktop) Input() host.Channel { return &d.input }

// Changes implements host.Observer.
func (d *Desktop) Changes() host.Channel { return &d.changes }

// Copies implements host.Observer.
func (d *Desktop) Copies() host.Channel { return &d.copies }

// Files implements host.Observer. The practice desktop writes none.
func (d *Desktop) Files([]string) host.Channel { return &d.files }

// Session implements host.Host. No other profile can reach this desktop.
func (d *Desktop) Session() string { return "" }

// Check implements host.Host.
func (d *Desktop) Check(context.Context) []host.Check {
	return []host.Check{{Name: "display", OK: true, Detail: "the practice desktop, inside Leap; drive it with `leap mock`"}}
}

// Close implements host.Host.
func (d *Desktop) Close() error { return nil }
