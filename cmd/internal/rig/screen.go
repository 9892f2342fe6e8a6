//go:build linux

package rig

import (
	"fmt"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/leap-app/leap/host"
)

// Screen sees windows as the X server has them. That includes Leap's own, which have no accessibility under GNUstep.
type Screen struct {
	conn   *xgb.Conn
	root   xproto.Window
	events chan xgb.Event
}

// OpenScreen connects to the display of this process.
func OpenScreen() (*Screen, error) {
	conn, err := xgb.NewConn()
	if err != nil {
		return nil, err
	}
	return &Screen{conn: conn, root: xproto.Setup(conn).DefaultScreen(conn).Root}, nil
}

// Watch starts the events that Next waits for. They must then be taken.
func (s *Screen) Watch() error {
	s.events = make(chan xgb.Event)
	go func() {
		for ev, err := s.conn.WaitForEvent(); ev != nil || err != nil; ev, err = s.conn.WaitForEvent() {
			s.events <- ev
		}
	}()
	return xproto.ChangeWindowAttributesChecked(s.conn, s.root, xproto.CwEventMask, []uint32{xproto.EventMaskSubstructureNotify}).Check()
}

// Next waits until a window that bypasses the window manager comes or, if came is false, goes.
func (s *Screen) Next(title string, came bool) error {
	for timeout := time.After(Patience); ; {
		select {
		case ev := <-s.events:
			if e, ok := ev.(xproto.MapNotifyEvent); ok && came && s.title(e.Window) == title {
				return nil
			}
			if e, ok := ev.(xproto.UnmapNotifyEvent); ok && !came && s.title(e.Window) == title {
				return nil
			}
		case <-timeout:
			return fmt.Errorf("%s did not come or go", title)
		}
	}
}

// Window returns the content area of a window that shows with a title.
func (s *Screen) Window(title string) (host.Rect, bool) { return s.find(s.root, title, 0) }

func (s *Screen) title(w xproto.Window) string {
	name, err := xproto.GetProperty(s.conn, false, w, xproto.AtomWmName, xproto.GetPropertyTypeAny, 0, 256).Reply()
	if err != nil {
		return ""
	}
	return string(name.Value)
}

func (s *Screen) find(w xproto.Window, title string, depth int) (host.Rect, bool) {
	if state, err := xproto.GetWindowAttributes(s.conn, w).Reply(); err != nil || state.MapState != xproto.MapStateViewable {
		return host.Rect{}, false
	}
	if s.title(w) == title {
		size, err1 := xproto.GetGeometry(s.conn, xproto.Drawable(w)).Reply()
		at, err2 := xproto.TranslateCoordinates(s.conn, w, s.root, 0, 0).Reply()
		if err1 != nil || err2 != nil {
			return host.Rect{}, false
		}
		return host.Rect{X: int(at.DstX), Y: int(at.DstY), W: int(size.Width), H: int(size.Height)}, true
	}
	if tree, err := xproto.QueryTree(s.conn, w).Reply(); err == nil && depth < 2 { // a frame, then its window
		for _, child := range tree.Children {
			if box, ok := s.find(child, title, depth+1); ok {
				return box, true
			}
		}
	}
	return host.Rect{}, false
}

// Focus returns the title of the window that has the keyboard.
func (s *Screen) Focus() string {
	focus, err := xproto.GetInputFocus(s.conn).Reply()
	if err != nil {
		return ""
	}
	for w := focus.Focus; w != s.root; { // a toolkit may give it to a nameless child
		tree, err := xproto.QueryTree(s.conn, w).Reply()
		if title := s.title(w); title != "" || err != nil {
			return title
		}
		w = tree.Parent
	}
	return ""
}
