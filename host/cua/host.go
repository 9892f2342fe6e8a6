package cua

import (
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"sync"
	"time"

	"github.com/leap-app/leap/host"
)

// settleWait is how long a window gets to come forward, or a field to take the keyboard.
const settleWait = 3 * time.Second

// Host is a host.Background. The window in which it works is its stage: Activate
// only names that, and it comes forward when an action cannot be done otherwise.
type Host struct {
	host.Host
	driver   *Driver
	path     string
	mac      bool
	patience time.Duration // for the person to pause
	input    host.Fanout
	hands    hands

	acting sync.Mutex  // held during an action; guards taken
	taken  host.Window // what was in front before the stage came forward

	mu      sync.Mutex // guards the rest
	stage   host.Window
	known   []uint64 // the windows that there were when the stage was named
	begun   bool     // the stage was chosen or acted in, and is not just what happened to be in front
	focus   focus
	outlook host.Outlook
}

// Unwrap implements host.Background.
func (h *Host) Unwrap() host.Host { return h.Host }

// Close leaves the native host and the driver to their owner.
func (h *Host) Close() error { return nil }

// Foresee implements host.Background.
func (h *Host) Foresee(o host.Outlook) { h.locked(func() { h.outlook = o }) }

func (h *Host) foreseen() (o host.Outlook) {
	h.locked(func() { o = h.outlook })
	return o
}

func (h *Host) locked(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
}

func index(windows []host.Window, id uint64) int {
	return slices.IndexFunc(windows, func(w host.Window) bool { return w.ID == id })
}

// setStage names the stage. h.mu must be held.
func (h *Host) setStage(w host.Window, windows []host.Window) {
	if w.ID != h.stage.ID {
		h.focus = focus{}
	}
	h.stage, h.known = w, nil
	for _, w := range windows {
		h.known = append(h.known, w.ID)
	}
}

// look returns the windows as they really are, and the stage among them, which
// is zero if there is none. The stage moves as the keyboard would: to a window
// that its app opens, and back when that closes.
func (h *Host) look(ctx context.Context) (windows []host.Window, stage host.Window, err error) {
	if windows, err = h.Host.Windows(ctx); err != nil {
		return nil, stage, err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	gone := index(windows, h.stage.ID) < 0
	i := slices.IndexFunc(windows, func(w host.Window) bool {
		return w.ID == h.stage.ID || w.PID == h.stage.PID && !w.Minimized && (gone || w.Dialog && w.Active || !slices.Contains(h.known, w.ID))
	})
	if i >= 0 {
		stage = windows[i]
	} else {
		stage, _ = host.Front(windows)
		h.begun = false
	}
	if stage.ID != h.stage.ID {
		h.setStage(stage, windows)
	}
	return windows, stage, nil
}

// Windows implements host.Reader. The stage comes first, as the active window.
func (h *Host) Windows(ctx context.Context) ([]host.Window, error) {
	windows, stage, err := h.look(ctx)
	if err != nil || stage.ID == 0 || stage.Minimized || h.foreseen().Front {
		return windows, err
	}
	stage.Active = true
	out := []host.Window{stage}
	for _, w := range windows {
		if w.Active = false; w.ID != stage.ID {
			out = append(out, w)
		}
	}
	return out, nil
}

// Scene implements host.Reader.
func (h *Host) Scene(ctx context.Context, w host.Window, scope host.Scope) (*host.Scene, error) {
	windows, err := h.Host.Windows(ctx)
	if err != nil {
		return nil, err
	}
	if i := index(windows, w.ID); i >= 0 {
		w.Active = windows[i].Active // a back end tells windows apart by it
	}
	return h.Host.Scene(ctx, w, scope)
}

// Capture implements host.Camera. It takes no picture of what the person has over the stage.
func (h *Host) Capture(ctx context.Context, area host.Rect) (image.Image, error) {
	camera, ok := host.Ability[host.Camera](h.Host)
	if !ok {
		return nil, errors.New("this desktop takes no pictures")
	}
	windows, stage, err := h.look(ctx)
	if err != nil {
		return nil, err
	}
	for _, w := range windows[:max(index(windows, stage.ID), 0)] {
		if !w.Minimized && !w.Bounds.Intersect(area).Empty() {
			return nil, errors.New("another window covers it; uncover it, or run without --background")
		}
	}
	return camera.Capture(ctx, area)
}

// Activate implements host.Actor.
func (h *Host) Activate(ctx context.Context, w host.Window) error {
	h.acting.Lock()
	defer h.acting.Unlock()
	windows, err := h.Host.Windows(ctx)
	i := index(windows, w.ID)
	if err != nil || i < 0 {
		return err // the caller will see that it is not in front
	}
	w = windows[i]
	h.locked(func() { h.setStage(w, windows); h.begun = true })
	// Only the system knows whether a dialog blocks the window, and only the front tells twins apart.
	blocked := slices.ContainsFunc(windows[:i], func(o host.Window) bool { return o.PID == w.PID && o.Dialog })
	twin := slices.ContainsFunc(windows, func(o host.Window) bool {
		return o.ID != w.ID && o.PID == w.PID && o.Title == w.Title && o.Bounds == w.Bounds
	})
	if !blocked && !twin && !w.Minimized && !h.foreseen().Front {
		return nil
	}
	if _, err = h.forward(ctx, w, false); errors.Is(err, errNotForward) {
		return nil
	}
	return err
}

var errNotForward = errors.New("its window did not come to the front")

// forward really brings the stage to the front, once the person pauses. With
// pointer it also waits for the mouse to rest. moved says that it was not in front before.
func (h *Host) forward(ctx context.Context, w host.Window, pointer bool) (moved bool, err error) {
	front, err := h.front(ctx)
	if err != nil || front.ID == w.ID && !pointer {
		return false, err
	}
	if err := h.hands.await(ctx, pointer, h.patience); err != nil {
		return false, err
	}
	if front, err = h.front(ctx); err != nil || front.ID == w.ID {
		return false, err
	}
	h.taken = front
	return true, h.raise(ctx, w)
}

func (h *Host) front(ctx context.Context) (host.Window, error) {
	windows, err := h.Host.Windows(ctx)
	front, _ := host.Front(windows)
	return front, err
}

func (h *Host) raise(ctx context.Context, w host.Window) error {
	if err := h.Host.Activate(ctx, w); err != nil {
		return err
	}
	return await(ctx, settleWait, func() error {
		front, err := h.front(ctx)
		if err == nil && front.ID != w.ID {
			return fmt.Errorf("%w, so nothing was sent to it", errNotForward)
		}
		return err
	})
}

// Leave implements host.Background. The front stays where it is if the person has moved on, or into the stage.
func (h *Host) Leave(ctx context.Context) {
	h.acting.Lock()
	defer h.acting.Unlock()
	taken := h.taken
	if h.taken = (host.Window{}); taken.ID == 0 {
		return
	}
	if windows, stage, err := h.look(ctx); err == nil && stage.Active && index(windows, taken.ID) >= 0 && !h.hands.onStage() {
		_ = h.raise(ctx, taken) // the run is over, and has nobody to tell
	}
}

// await tests a condition until it returns nil, and otherwise returns its last error.
func await(ctx context.Context, timeout time.Duration, condition func() error) error {
	for end := time.Now().Add(timeout); ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if err := condition(); err == nil || errors.Is(err, host.ErrGone) || time.Now().After(end) {
			return err
		}
	}
	return ctx.Err()
}
