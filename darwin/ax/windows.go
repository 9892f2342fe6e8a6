package ax

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

// Surface is a window as the window server knows it.
type Surface struct {
	ID     uint64
	Bounds host.Rect
}

// IsBadge reports whether a window is as small as those that macOS adds to an
// app for Caps Lock, the input source or screen sharing. They call themselves dialogs.
func IsBadge(bounds host.Rect) bool { return !bounds.Empty() && bounds.W <= 100 && bounds.H <= 100 }

// Window is a window or a sheet as its app describes it.
type Window struct {
	Surface
	Title   string
	Dialog  bool
	Showing bool // it is one of the surfaces that were asked about
	Focused bool // it has the keyboard whenever its app does
	ref     host.Ref
}

// Survey is an app's last answer about its windows.
type Survey struct {
	Windows []Window
	// Surfaces are the ids that it was asked about. It says nothing of any other.
	Surfaces []uint64
	// Behind says that the app knows that it is not in front.
	Behind bool
	// Asked is when the latest attempt began, and Err why it failed. The rest is then from an earlier one.
	Asked time.Time
	Err   error
}

type survey struct {
	last    Survey
	pending chan struct{} // closed when the attempt under way ends; nil if there is none
	asked   time.Time
}

// Ask begins to survey an app's windows, unless that is under way. surfaces are
// those on screen that may be its own. done is closed when the attempt ends.
func (c *Client) Ask(pid int, surfaces []Surface) (done <-chan struct{}, since time.Time) {
	var fresh chan struct{}
	c.about(pid, func(a *app) {
		if a.pending == nil {
			fresh = make(chan struct{})
			a.pending, a.asked = fresh, time.Now()
		}
		done, since = a.pending, a.asked
	})
	if fresh != nil && !c.background(func() {
		defer close(fresh)
		answer := Survey{Asked: since}
		err := c.with(c.life, func(r *reader) error { return r.survey(pid, surfaces, &answer) })
		c.about(pid, func(a *app) {
			if a.last.Asked, a.last.Err, a.pending = since, err, nil; err == nil {
				a.last = answer
			}
		})
	}) {
		close(fresh)
	}
	return done, since
}

// Answer returns the last Survey of an app. It never waits.
func (c *Client) Answer(pid int) (s Survey) {
	c.about(pid, func(a *app) { s = a.last })
	return s
}

func (r *reader) survey(pid int, surfaces []Surface, out *Survey) error {
	v := r.get(r.app(pid), attrWindows, attrFocusedWindow, attrFrontmost)
	out.Behind = r.False(v[attrFrontmost])
	for _, s := range surfaces {
		out.Surfaces = append(out.Surfaces, s.ID)
	}
	free := slices.Clone(surfaces)
	queue := slices.Clone(r.Items(v[attrWindows]))
	if focused := r.link(v, attrFocusedWindow); focused != 0 {
		queue = append(queue, focused) // some panels are in no list
	}
	var elements []cf.Ref // of out.Windows
	add := func(el cf.Ref) int {
		if i := slices.IndexFunc(elements, func(o cf.Ref) bool { return r.Equal(o, el) }); i >= 0 {
			return i
		}
		n := r.glance(el, attrTitle, attrDescription, attrModal, attrMinimized)
		focused := r.Equal(el, v[attrFocusedWindow])
		if n.role != roleWindow && n.role != roleSheet || IsBadge(n.frame) {
			return -1
		}
		w := r.window(n, &free)
		// Bubbles, tips and lists of suggestions are windows too, to their toolkits.
		if w.Focused = focused; n.subrole == subroleUnknown && !focused && !w.Dialog && w.Title == "" {
			return -1
		}
		elements, out.Windows = append(elements, el), append(out.Windows, w)
		return len(elements) - 1
	}
	for _, el := range queue {
		add(el)
	}
	// A sheet is a child of its window, and takes the keyboard from it. One can hang from another.
	for i := 0; i < len(elements) && len(surfaces) > 1; i++ {
		if !out.Windows[i].Showing || len(free) == 0 && !out.Windows[i].Focused {
			continue
		}
		for _, kid := range r.slice(elements[i], attrChildren, maxCells) {
			if r.Text(r.one(kid, attrRole)) != roleSheet {
				continue
			}
			if j := add(kid); j >= 0 && out.Windows[i].Focused {
				out.Windows[i].Focused, out.Windows[j].Focused = false, true
			}
		}
	}
	return nil
}

// window describes a window, and takes its surface from those that are free.
func (r *reader) window(n node, free *[]Surface) Window {
	w := Window{Surface: Surface{Bounds: n.frame}, Title: r.Text(n.values[attrTitle]), ref: r.refs.name(n.el)}
	minimized := r.True(n.values[attrMinimized]) // AppKit calls any minimised window a dialog
	w.Dialog = n.role == roleSheet || r.True(n.values[attrModal]) || !minimized && (n.subrole == subroleDialog || n.subrole == subroleSystemDialog)
	if w.Dialog {
		w.Title = cmp.Or(w.Title, r.Text(n.values[attrDescription]))
	}
	var id uint32
	r.send(n.el, func() int32 { return r.c.WindowID(n.el, &id) })
	i := slices.IndexFunc(*free, func(s Surface) bool { return s.ID == uint64(id) })
	// The id is private, and a panel's may be its parent's or its server's. Then the
	// place tells: both lists go from front to back.
	if i < 0 && !minimized && (id == 0 || w.Dialog) {
		i = slices.IndexFunc(*free, func(s Surface) bool {
			return s.Bounds.Center().Near(n.frame.Center(), 2) && s.Bounds.Intersect(n.frame).Area()*10 >= s.Bounds.Union(n.frame).Area()*9
		})
	}
	switch {
	case i >= 0:
		w.ID, w.Showing = (*free)[i].ID, true
		*free = slices.Delete(*free, i, i+1)
	case id != 0 && n.role != roleSheet:
		w.ID = uint64(id)
	default:
		w.ID = 1<<32 | uint64(uint32(r.Hash(n.el))) // above any that the window server gives
	}
	return w
}

// windowRef finds the element of a window.
func (c *Client) windowRef(ctx context.Context, w host.Window) (host.Ref, error) {
	for asked := 0; ; asked++ {
		s := c.Answer(w.PID)
		i := slices.IndexFunc(s.Windows, func(o Window) bool { return o.ID == w.ID })
		switch {
		case i >= 0 && s.Windows[i].Dialog != w.Dialog:
			return "", host.ErrGone // it was listed before its app said what it is
		case i >= 0:
			return s.Windows[i].ref, nil
		case asked > 0 && s.Err != nil:
			return "", s.Err
		case asked > 0 && len(s.Windows) == 0 && slices.Contains(s.Surfaces, w.ID):
			return "", noElements(w)
		case asked > 0:
			return "", host.ErrGone
		}
		done, _ := c.Ask(w.PID, c.screen.Surfaces(w.PID))
		select {
		case <-done:
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}
}
