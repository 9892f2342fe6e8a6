package ax

import (
	"context"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

const (
	// frontPoll is how often the front app is looked up, and a failed observer tried again.
	frontPoll = 250 * time.Millisecond
	maxRetry  = 5 * time.Second
)

// watcher keeps an observer on each app that has been in front, or been read, while Changes has listeners.
type watcher struct {
	callback uintptr
	bell     chan struct{} // holds one
	refocus  atomic.Bool   // a window or an app took the keyboard, which names no element

	mu     sync.Mutex
	wanted map[int]int // a process, and the app whose events its own count as; nil while nobody listens
	round  int         // counts the times that listening began
}

// want asks for a process to be observed on behalf of an app.
func (w *watcher) want(pid, app int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, known := w.wanted[pid]; w.wanted != nil && pid > 0 && !known {
		w.wanted[pid] = app
		w.ring()
	}
}

func (w *watcher) ring() {
	select {
	case w.bell <- struct{}{}:
	default:
	}
}

// Changes implements host.Observer.
func (c *Client) Changes() host.Channel { return &c.changes }

// notified runs on the observers' thread, and sends no message. refcon is the app's pid.
func (c *Client) notified(_, el, name cf.Ref, refcon uintptr) {
	e := host.Event{Kind: host.Changed, At: time.Now(), PID: int(refcon)}
	switch note := c.lib.Text(name); {
	case note == noteFocus && el != 0:
		e.Kind, e.Ref = host.Focus, c.refs.name(el)
	case note == noteValue && el != 0:
		e.Kind, e.Ref = host.Value, c.refs.name(el)
	case note == noteActivated, note == noteFocusedWindow:
		c.watch.refocus.Store(true)
		c.watch.ring()
	}
	c.changes.Emit(e)
}

// observe returns once the front app is observed, or has failed to be for now.
func (c *Client) observe(ctx context.Context) error {
	if !c.Trusted() {
		return ErrNotTrusted
	}
	w := &c.watch
	w.mu.Lock()
	w.round++
	round := w.round
	w.wanted = map[int]int{}
	w.mu.Unlock()
	live := make(chan struct{})
	if c.background(func() {
		ctx, cancel := context.WithCancel(ctx)
		defer context.AfterFunc(c.life, cancel)()
		defer cancel()
		c.keepObserving(ctx, sync.OnceFunc(func() { close(live) }))
		w.mu.Lock()
		defer w.mu.Unlock()
		if w.round == round {
			w.wanted = nil
		}
	}) {
		<-live
	}
	return c.life.Err()
}

func (c *Client) keepObserving(ctx context.Context, live func()) {
	loop := c.lib.StartLoop()
	var observers sync.WaitGroup
	defer func() { live(); observers.Wait(); loop.Stop() }()
	stops := map[int]context.CancelFunc{}
	var announcing atomic.Bool
	for last := -1; ; {
		front, trusted := c.screen.FrontPID(), c.Trusted()
		c.watch.want(front, front)
		c.watch.mu.Lock()
		maps.DeleteFunc(c.watch.wanted, func(pid, _ int) bool { return pid == c.self || !c.alive(pid) })
		wanted := maps.Clone(c.watch.wanted)
		c.watch.mu.Unlock()
		for pid, stop := range stops {
			if wanted[pid] == 0 || !trusted { // observers do not outlive the permission
				stop()
				delete(stops, pid)
			}
		}
		for pid, app := range wanted {
			if stops[pid] == nil && trusted {
				ctx, stop := context.WithCancel(ctx)
				stops[pid] = stop
				observers.Go(func() { c.observeApp(ctx, loop, pid, app, live) })
			}
		}
		if stops[front] == nil {
			live()
		}
		if last >= 0 && front != last {
			c.changes.Emit(host.Event{Kind: host.Changed, At: time.Now(), PID: front})
			c.watch.refocus.Store(true)
		}
		if last = front; !announcing.Load() && c.watch.refocus.Swap(false) {
			announcing.Store(true)
			observers.Go(func() { c.announceFocus(ctx, front); announcing.Store(false) })
		}
		select {
		case <-ctx.Done():
			return
		case <-c.watch.bell:
		case <-time.After(frontPoll):
		}
	}
}

// announceFocus reports the element that has an app's keyboard.
func (c *Client) announceFocus(ctx context.Context, pid int) {
	_ = c.with(ctx, func(r *reader) error { // the next scene tells, if this does not
		if el := r.link(r.get(r.app(pid), attrFocusedElement), attrFocusedElement); el != 0 {
			c.changes.Emit(host.Event{Kind: host.Focus, At: time.Now(), PID: pid, Ref: c.refs.name(el)})
		}
		return nil
	})
}

// observeApp holds an observer until ctx ends. An app that has just been launched refuses at first.
func (c *Client) observeApp(ctx context.Context, loop *cf.Loop, pid, app int, tried func()) {
	for wait := frontPoll / 4; ; wait = min(2*wait, maxRetry) {
		observer := c.attach(ctx, pid, app)
		if observer != 0 {
			source := c.c.ObserverSource(observer)
			loop.Add(source)
			if tried(); wait > frontPoll/4 && pid == c.screen.FrontPID() {
				c.announceFocus(ctx, pid) // it may have moved unheard
			}
			<-ctx.Done()
			loop.Remove(source, observer)
			return
		}
		tried()
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
	}
}

// attach returns a new observer of a process, or nil if the process does not report its focus yet.
func (c *Client) attach(ctx context.Context, pid, app int) (observer cf.Ref) {
	err := c.with(ctx, func(r *reader) error {
		el := r.app(pid)
		if status := r.send(el, func() int32 { return c.c.NewObserver(int32(pid), c.watch.callback, &observer) }); status != success {
			observer = 0
			return outcome(status)
		}
		for _, name := range []string{noteFocus, noteValue, noteActivated, noteFocusedWindow, noteWindowCreated, noteWindowMoved, noteWindowResized,
			noteSheetCreated, noteMenuOpened, noteMenuClosed, noteTitle, noteLayout, noteDestroyed, noteRowCount, noteSelectedRows, noteSelectedChildren,
			noteLoaded, noteLiveRegion} {
			status := r.send(el, func() int32 { return c.c.Observe(observer, el, r.String(name), uintptr(app)) })
			if name == noteFocus && status != success && status != alreadyRegistered {
				return outcome(status)
			}
		}
		return nil
	})
	if err != nil {
		c.lib.Release(observer)
		return 0
	}
	return observer
}
