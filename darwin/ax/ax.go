// Package ax reads other apps through macOS's accessibility interface, and acts
// on their elements.
//
// Every call is a message to the app, which may not answer. None is ever sent
// to this process or from the main thread: reader.send is the one way out.
package ax

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

const (
	// callTimeout is how long any app may take to answer any one call.
	callTimeout = 2 * time.Second
	tidyEvery   = time.Minute
)

var (
	// ErrNotTrusted means that Leap lacks the Accessibility permission.
	ErrNotTrusted = errors.New("the Accessibility permission is missing; switch Leap on in System Settings > Privacy & Security > Accessibility, " +
		"and if it is on already, remove it from the list and add it again")
	// ErrUnsupported means that an element does not offer an action. If that was a press, none was sent.
	ErrUnsupported = errors.New("the element does not offer that action")

	errOwn        = errors.New("that is a window of Leap's own, which it never reads or acts on")
	errMainThread = errors.New("another app cannot be read from the main thread; call from a goroutine")
)

// Screen tells what only the window server knows. No method may wait on an app.
type Screen interface {
	// FrontPID is the process whose menu bar shows.
	FrontPID() int
	// Menus returns the bounds of the front app's open menus.
	Menus() []host.Rect
	// BarShows reports whether a click at a point of the menu bar would reach it.
	BarShows(host.Point) bool
	// Surfaces lists the windows on screen that may be an app's, front to back.
	Surfaces(pid int) []Surface
}

// Client is a connection to the accessibility interface. It is safe for concurrent use.
type Client struct {
	lib          *cf.Lib
	c            api
	screen       Screen
	self         int
	element, box uint // type ids

	refs        refs
	refused     atomic.Bool // the last call that got an answer was turned down for lack of permission
	probing     atomic.Bool // a call is under way to see whether that still holds
	watch       watcher
	lastOptions atomic.Pointer[seenOptions]
	changes     host.Fanout

	life    context.Context
	end     context.CancelFunc
	running sync.WaitGroup

	mu   sync.Mutex // guards apps and their fields, and adding to running
	apps map[int]*app
}

// app is what is remembered of one process.
type app struct {
	survey
	awakening
}

// Open needs no permission, and sends nothing to any app.
func Open(lib *cf.Lib, screen Screen) (*Client, error) {
	c := &Client{lib: lib, screen: screen, self: os.Getpid(), apps: map[int]*app{}}
	if err := lib.Bind(&c.c); err != nil {
		return nil, err
	}
	c.element, c.box, c.refs.lib = c.c.ElementType(), c.c.BoxType(), lib
	c.watch.callback, c.watch.bell, c.changes.Open = lib.Callback(c.notified), make(chan struct{}, 1), c.observe
	c.life, c.end = context.WithCancel(context.Background())
	c.background(func() {
		for {
			select {
			case <-c.life.Done():
				c.rest(0)
				return
			case <-time.After(tidyEvery):
				c.tidy()
			}
		}
	})
	return c, nil
}

// Close puts back what was switched on in other apps, and releases every element.
func (c *Client) Close() {
	c.mu.Lock()
	c.end()
	c.mu.Unlock()
	c.running.Wait()
	c.refs.close()
}

// background runs f unless the client is closed, and reports whether it will.
func (c *Client) background(f func()) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.life.Err() == nil {
		c.running.Go(f)
	}
	return c.life.Err() == nil
}

// about runs f on what is remembered of a process. f must not block.
func (c *Client) about(pid int, f func(*app)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.apps[pid] == nil {
		c.apps[pid] = &app{}
	}
	f(c.apps[pid])
}

func (c *Client) tidy() {
	c.rest(restAfter)
	c.refs.expire(time.Now().Add(-refLife))
	c.mu.Lock()
	defer c.mu.Unlock()
	for pid := range c.apps {
		if !c.alive(pid) {
			delete(c.apps, pid)
		}
	}
}

func (c *Client) alive(pid int) bool { return c.c.ProcessGroup(int32(pid)) >= 0 }

// Trusted reports whether Leap has the Accessibility permission. The system
// still says so after Leap is removed from its list, so a refused call counts too.
func (c *Client) Trusted() bool {
	if c.refused.Load() && c.probing.CompareAndSwap(false, true) {
		c.background(func() { // only a call can tell that it is back
			defer c.probing.Store(false)
			_ = c.with(c.life, func(r *reader) error { r.get(r.app(c.screen.FrontPID()), attrRole); return nil })
		})
	}
	return c.c.Trusted() && !c.refused.Load()
}

// with runs one operation. The reader's error, if it has one, comes before f's.
func (c *Client) with(ctx context.Context, f func(*reader) error) (err error) {
	c.lib.With(func(s *cf.Scope) {
		switch {
		case c.c.OnMainThread() != 0:
			err = errMainThread
		case !c.c.Trusted():
			err = ErrNotTrusted
		default:
			// This sets it for the whole process. It is set each time since it needs the permission.
			c.c.SetTimeout(s.Own(c.c.SystemWide()), float32(callTimeout.Seconds()))
			r := &reader{Client: c, Scope: s, ctx: ctx, lists: map[string]cf.Ref{}}
			if err = f(r); r.err != nil {
				err = r.err
			}
		}
	})
	return err
}

// on runs an operation on the element that a Ref names.
func (c *Client) on(ctx context.Context, ref host.Ref, f func(r *reader, el cf.Ref) error) error {
	return c.with(ctx, func(r *reader) error {
		el, err := c.refs.take(ref)
		if err != nil {
			return err
		}
		return f(r, r.Own(el))
	})
}

// outcome turns the status of an action into an error.
func outcome(status int32) error {
	switch status {
	case success:
		return nil
	case invalidElement:
		return host.ErrGone
	case actionUnsupported, attributeUnsupported:
		return ErrUnsupported
	}
	return doubt(status)
}

func doubt(status int32) error {
	return fmt.Errorf("the app answered with accessibility error %d and may have acted all the same; look before you run it again", status)
}
