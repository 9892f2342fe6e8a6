package app

import (
	"context"
	"errors"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
)

// FrontEnd is Leap's own presence on the desktop: its windows, menu and hotkeys.
// The Takes methods are called for every input event, and must not block.
type FrontEnd interface {
	// TakesPointer reports whether the pointer at a point is on Leap, or was a
	// moment ago. pressed says that a button has just gone down.
	TakesPointer(x, y int, pressed bool) bool
	// TakesKey reports whether a key goes to Leap, or did a moment ago. The key
	// is empty for one that only types.
	TakesKey(key string) bool
	// MakeWay asks Leap's windows to leave a point and to give up the keyboard.
	MakeWay(x, y int)
	// Open opens a window by name, or follows a leap:// link.
	Open(target string) error
	// Checks reports on the menu, the windows and the hotkeys.
	Checks() []api.Check
	// Tour shows each window in turn, and reports on each.
	Tour(ctx context.Context) []api.Check
}

var errNoFrontEnd = &api.Error{Code: api.Failed, Message: "this app was started with no menu or windows; run `leap daemon restart` in a desktop session"}

// OpenWindow opens a window by name, or follows a leap:// link.
func (a *App) OpenWindow(target string) error {
	if a.opts.FrontEnd == nil {
		return errNoFrontEnd
	}
	return a.opts.FrontEnd.Open(target)
}

// makeWayWait is how long Leap's own windows and keys get to be out of an action's way.
const makeWayWait = 1500 * time.Millisecond

// apart is a desktop on which Leap does not meet itself. What the person does
// to Leap is not observed, and nothing that Leap does can reach Leap, so that
// no skill can press a button of its own approval.
type apart struct {
	host.Host
	front FrontEnd
}

// Input implements host.Observer.
func (d apart) Input() host.Channel {
	return host.ChannelFunc(func(ctx context.Context, emit func(host.Event)) error {
		holding := false // a press that began on Leap; a channel emits one event at a time
		return d.Host.Input().Start(ctx, func(e host.Event) {
			ours := false
			switch e.Kind {
			case host.PointerDown:
				holding = d.front.TakesPointer(e.Point.X, e.Point.Y, true)
				ours = holding
			case host.PointerUp:
				ours, holding = holding, false
			case host.PointerMove, host.Scroll:
				ours = holding || d.front.TakesPointer(e.Point.X, e.Point.Y, false)
			case host.KeyDown:
				ours = d.front.TakesKey(string(e.Key))
			}
			if !ours {
				emit(e)
			}
		})
	})
}

// Do implements host.Actor.
func (d apart) Do(ctx context.Context, a host.Action) error {
	for end := time.Now().Add(makeWayWait); ; time.Sleep(10 * time.Millisecond) {
		at, inTheWay := d.reachesLeap(a)
		switch {
		case !inTheWay:
			return d.Host.Do(ctx, a)
		case ctx.Err() != nil:
			return ctx.Err()
		case time.Now().After(end):
			return errors.New("it would go to Leap's own window, menu or hotkey; close that, or choose another hotkey in Settings")
		}
		d.front.MakeWay(at.X, at.Y)
	}
}

func (d apart) reachesLeap(a host.Action) (host.Point, bool) {
	switch a.Verb {
	case host.Drag:
		if d.front.TakesPointer(a.To.X, a.To.Y, false) {
			return a.To, true
		}
		fallthrough
	case host.Click, host.Hover:
		return a.At, d.front.TakesPointer(a.At.X, a.At.Y, false)
	case host.PressKey, host.Type:
		return host.Point{}, d.front.TakesKey(string(a.Key))
	}
	return host.Point{}, false
}

// Unwrap lets host.Ability see the desktop itself.
func (d apart) Unwrap() host.Host { return d.Host }
