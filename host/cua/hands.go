package cua

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/leap-app/leap/host"
)

const (
	// handsRest is how long the person must have paused before the front or the pointer is taken from them.
	handsRest = time.Second
	// handsWait is how long that pause is waited for.
	handsWait = 30 * time.Second
	// echoWait is how long after a call the driver's input may still be reported.
	echoWait = time.Second
)

// hands follows what the person is doing, and tells that from the driver's input.
type hands struct {
	mu      sync.Mutex
	pressed time.Time // a key or a button, or the wheel
	moved   time.Time
	touched time.Time // when their input last reached the stage
	staged  bool      // their last input did

	// Nothing marks the driver's input, and it remaps keys as it types, so its
	// presses are counted. If the person presses one among them, one is left over.
	keys  int
	click host.Rect // where a button may go down once
	until time.Time // zero during the call
}

// expect announces the input that a call may cause. done must be told how the call ended.
func (s *hands) expect(keys int, click host.Rect) (done func(error)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.expecting() {
		s.keys = 0
	}
	s.keys, s.click, s.until = s.keys+keys, click, time.Time{}
	return func(err error) {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.until = time.Now().Add(echoWait); err != nil && !errors.Is(err, host.ErrUnsure) {
			s.keys, s.click = max(s.keys-keys, 0), host.Rect{}
		}
	}
}

func (s *hands) expecting() bool { return s.until.IsZero() || time.Now().Before(s.until) }

// note records an event, and reports whether it is the person's.
func (s *hands) note(e host.Event) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch e.Kind {
	case host.KeyDown:
		if s.keys > 0 && s.expecting() {
			s.keys--
			return false
		}
		s.pressed = time.Now()
	case host.PointerDown, host.Scroll:
		if e.Kind == host.PointerDown && s.click.Has(e.Point) && s.expecting() {
			s.click = host.Rect{}
			return false
		}
		s.pressed = time.Now()
	case host.PointerMove:
		s.moved = time.Now()
	}
	return true
}

func (s *hands) reach(stage bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.staged = stage; stage {
		s.touched = time.Now()
	}
}

func (s *hands) onStage() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.staged
}

// await waits for the person to pause. It fails if they use the stage meanwhile,
// since it may then no longer be as the caller saw it.
func (s *hands) await(ctx context.Context, pointer bool, patience time.Duration) error {
	began := time.Now()
	var meddled error
	return cmp.Or(await(ctx, patience, func() error {
		s.mu.Lock()
		defer s.mu.Unlock()
		switch {
		case s.touched.After(began):
			meddled = errors.New("you used its window while it waited for the keyboard, so the step was not finished")
		case time.Since(s.pressed) < handsRest || pointer && time.Since(s.moved) < handsRest:
			return errors.New("this step needs the keyboard or the pointer, and you kept using them; run again, and pause for a moment")
		}
		return nil
	}), meddled)
}

// Input implements host.Observer. It reports only the keys, clicks and scrolling that reach the stage.
func (h *Host) Input() host.Channel { return &h.input }

// listen follows the person until ctx ends, which is when the run does.
func (h *Host) listen(ctx context.Context) error {
	queue := make(chan host.Event, 256)
	err := h.Host.Input().Start(ctx, func(e host.Event) {
		if h.hands.note(e) && e.Kind != host.PointerMove && e.Kind != host.PointerUp {
			select {
			case queue <- e:
			default: // those before it will tell
			}
		}
	})
	if err != nil {
		return err
	}
	h.hands.reach(false)
	go func() {
		for {
			select {
			case e := <-queue:
				if h.concerns(ctx, e) {
					h.input.Emit(e)
				}
			case <-ctx.Done():
				return
			}
		}
	}()
	return nil
}

// concerns reports whether the run must hear of an event.
func (h *Host) concerns(ctx context.Context, e host.Event) bool {
	if e.Kind != host.KeyDown && e.Kind != host.PointerDown && e.Kind != host.Scroll {
		return true
	}
	windows, stage, err := h.look(ctx)
	reaches := stage.Active
	if under, ok := host.WindowAt(windows, e.Point); e.Kind != host.KeyDown {
		reaches = ok && under.ID == stage.ID
	}
	h.locked(func() { reaches = reaches && h.begun })
	h.hands.reach(reaches)
	return reaches || err != nil
}
