package replay

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/leap-app/leap/host"
)

const (
	// Not every change sends an event, so a condition is also tested on a timer.
	firstPoll, lastPoll = 4 * time.Millisecond, 60 * time.Millisecond
	// pointerSlack is how far a nudged mouse may move without pausing a run.
	pointerSlack = 40
	// handRest is how long after an answer the hand that clicked it may still move.
	handRest = 1500 * time.Millisecond
)

// errInterrupted means that the person took over the keyboard or the pointer.
var errInterrupted = errors.New("interrupted")

// watcher follows the screen and the person during a run.
type watcher struct {
	changed chan struct{} // holds one

	mu         sync.Mutex
	lastChange time.Time
	copies     int
	why        string // what the person did; empty if nothing
	held       bool   // note it, but do not report it yet
	ignoring   bool
	resting    *host.Point // where the person's pointer was first seen
	answered   time.Time
}

func watch(ctx context.Context, desk host.Observer) (*watcher, error) {
	w := &watcher{changed: make(chan struct{}, 1)}
	return w, errors.Join(desk.Input().Start(ctx, w.input), desk.Changes().Start(ctx, w.change), desk.Copies().Start(ctx, w.change))
}

func (w *watcher) change(e host.Event) {
	w.mu.Lock()
	if w.lastChange = e.At; e.Kind == host.Copied {
		w.copies++
	}
	w.mu.Unlock()
	select {
	case w.changed <- struct{}{}:
	default:
	}
}

func (w *watcher) input(e host.Event) {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch {
	case w.ignoring || w.why != "":
	case e.Kind == host.KeyDown && e.Key == host.Escape:
		w.why = "you pressed Esc"
	case e.Kind == host.KeyDown:
		w.why = "you pressed a key"
	case e.Kind == host.PointerMove && (w.resting == nil || time.Since(w.answered) < handRest):
		w.resting = &e.Point
	case e.Kind == host.PointerDown, e.Kind == host.Scroll, e.Kind == host.PointerMove && !w.resting.Near(e.Point, pointerSlack):
		w.why = "you used the mouse"
	case e.Kind == host.Lost:
		w.why = "Leap can no longer see your input"
	}
}

func (w *watcher) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

// interruption says what the person did, or "" if the run may go on.
func (w *watcher) interruption() (why string) {
	w.locked(func() {
		if !w.held {
			why = w.why
		}
	})
	return why
}

// hold puts off interruptions until the returned function is called.
func (w *watcher) hold() func() {
	w.locked(func() { w.held = true })
	return func() { w.locked(func() { w.held = false }) }
}

// ignore disregards the person until the returned function is called, and forgets what they did before.
func (w *watcher) ignore() func() {
	w.locked(func() { w.ignoring = true })
	return func() { w.locked(func() { w.ignoring, w.why, w.resting, w.answered = false, "", nil, time.Now() }) }
}

func (w *watcher) copyCount() (n int) {
	w.locked(func() { n = w.copies })
	return n
}

// proceed returns an error if the run has been cancelled or interrupted.
func (r *run) proceed() error {
	if err := r.ctx.Err(); err != nil {
		return err
	}
	if r.watch.interruption() != "" {
		return errInterrupted
	}
	return nil
}

// await tests a condition until it returns nil. Only a halt, or the news that
// something is gone, hung or not yet readable, is worth waiting out; after the
// time-out that error is returned.
func (r *run) await(timeout time.Duration, condition func() error) error {
	end := time.Now().Add(timeout)
	for poll := firstPoll; ; poll = min(2*poll, lastPoll) {
		if err := r.proceed(); err != nil {
			return err
		}
		began := time.Now()
		err := condition()
		var h *halt
		passing := errors.As(err, &h) && !h.now || errors.Is(err, host.ErrGone) || errors.Is(err, host.ErrHung) || errors.Is(err, host.ErrNoElements)
		if !passing || time.Now().After(end) {
			return err
		}
		time.Sleep(min(time.Since(began)/4, lastPoll)) // reading competes with the app that is to answer
		select {
		case <-r.watch.changed:
		case <-time.After(poll):
		case <-r.ctx.Done():
		}
	}
}

// awaitQuiet waits until the screen has not changed for a while. On a screen
// that never rests it gives up after a few times that.
func (r *run) awaitQuiet(quiet time.Duration) {
	began := time.Now()
	for since := began; r.ctx.Err() == nil && time.Since(since) < quiet && time.Since(began) < 5*quiet; {
		time.Sleep(quiet - time.Since(since))
		r.watch.locked(func() {
			if r.watch.lastChange.After(since) {
				since = r.watch.lastChange
			}
		})
	}
}
