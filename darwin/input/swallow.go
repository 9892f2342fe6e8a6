package input

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

// linger is how long a released tap waits for a swallowed key to repeat or come up. A
// repeat that reached the app would move the focus, or send the form, while Leap types.
// It is longer than the slowest repeat that System Settings offers.
const linger = 2500 * time.Millisecond

// swallower is an active tap. It is the one thing in Leap that the keyboard waits for, so:
//
//   - it has a thread of its own, and its callback takes no lock and calls no one else's code;
//   - it is never enabled again once the system has disabled it;
//   - it is removed at the first sign that the permission is gone.
type swallower struct {
	*Device
	keys    map[stroke]host.Key
	wanted  context.Context
	presses chan host.Key
	broken  context.CancelFunc
	down    [len(layer{})]atomic.Bool // swallowed, and not yet up
	last    atomic.Pointer[time.Time] // when a press or a repeat was last swallowed
}

// Swallow implements host.Catcher. If the tap has to go, the keys reach the app again.
// Every press that was kept from the app is reported, even if release has been called since.
func (d *Device) Swallow(keys []host.Key, pressed func(host.Key)) (release func(), err error) {
	if err := d.session.Usable(); err != nil {
		return nil, err
	} else if d.Hidden() {
		return nil, ErrHidden
	}
	s := &swallower{Device: d, keys: map[stroke]host.Key{}, presses: make(chan host.Key, 16)}
	l := d.freshLayout()
	for _, k := range keys {
		at, err := l.stroke(k)
		if err != nil {
			return nil, err
		}
		s.keys[at] = k
	}
	var working context.Context
	working, s.broken = context.WithCancel(d.life)
	s.wanted, release = context.WithCancel(working)
	t, err := d.newTap(placeFirst, tapActive, []uint32{keyDown, keyUp}, s.filter)
	if err == nil {
		if err = d.background(func() { s.guard(working, t) }); err != nil {
			t.close()
		}
	}
	if err != nil {
		s.broken()
		release()
		return nil, err
	}
	go func() {
		for working.Err() == nil || len(s.presses) > 0 {
			select {
			case k := <-s.presses:
				pressed(k)
			case <-working.Done():
			}
		}
	}()
	return release, nil
}

// filter runs in the tap's callback.
func (s *swallower) filter(kind uint32, event cf.Ref) (pass bool) {
	if kind != keyDown && kind != keyUp {
		go s.broken()
		return true
	}
	at := stroke{uint16(s.c.Field(event, fieldKey)), modsOf(s.c.Flags(event))}
	if int(at.code) >= len(s.down) {
		return true
	}
	down := &s.down[at.code]
	switch k, listed := s.keys[at]; {
	case kind == keyUp:
		return !down.Swap(false)
	case s.c.Field(event, fieldRepeat) != 0:
	case listed && s.wanted.Err() == nil:
		select {
		case s.presses <- k:
			down.Store(true)
		default: // nobody is taking them, so the app may as well
		}
	default:
		down.Store(false)
	}
	if down.Load() {
		s.ear.heard(kind)
		s.last.Store(new(time.Now()))
	}
	return !down.Load()
}

// guard removes the tap when it is no longer wanted, or no longer safe.
func (s *swallower) guard(working context.Context, t *tap) {
	defer s.broken()
	defer t.close()
	check := time.NewTicker(checkEvery)
	defer check.Stop()
	for released := s.wanted.Done(); working.Err() == nil && (s.wanted.Err() == nil || s.held()); {
		select {
		case <-released:
			released = nil
		case <-working.Done():
		case <-check.C:
			if s.session.Usable() != nil || !s.c.TapEnabled(t.port) || !s.mayFilter() {
				return
			}
		}
	}
}

// held reports whether a swallowed key is still down. Its coming up may be missed, as under Secure Input.
func (s *swallower) held() bool {
	last := s.last.Load()
	for at := range s.keys {
		if s.down[at.code].Load() {
			return last == nil || time.Since(*last) < linger
		}
	}
	return false
}

// mayFilter tries to make another active tap, for an event that hardly ever
// comes. Nothing else shows that Leap has been removed from the list of permitted apps.
func (d *Device) mayFilter() bool {
	port := d.c.NewTap(atSession, placeLast, tapActive, 1<<tabletProximity, d.tapCallback, 0)
	if port != 0 {
		d.c.EnableTap(port, false)
		d.c.ClosePort(port)
		d.lib.Release(port)
	}
	return port != 0
}
