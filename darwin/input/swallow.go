package input

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

// linger is how long after its release a tap waits for a swallowed key to come
// up, so that the key's repeats do not reach the app.
const linger = time.Second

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
}

// Swallow implements host.Catcher. If the tap has to go, the keys reach the app again and pressed is not called.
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
		for {
			select {
			case k := <-s.presses:
				if s.wanted.Err() == nil {
					pressed(k)
				}
			case <-s.wanted.Done():
				return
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
	}
	return !down.Load()
}

// guard removes the tap when it is no longer wanted, or no longer safe.
func (s *swallower) guard(working context.Context, t *tap) {
	defer s.broken()
	defer t.close()
	for s.wanted.Err() == nil {
		select {
		case <-s.wanted.Done():
		case <-time.After(checkEvery):
			if s.session.Usable() != nil || !s.c.TapEnabled(t.port) || !s.mayFilter() {
				return
			}
		}
	}
	for end := time.Now().Add(linger); working.Err() == nil && s.anyDown() && time.Now().Before(end); {
		time.Sleep(5 * time.Millisecond)
	}
}

func (s *swallower) anyDown() bool {
	for at := range s.keys {
		if s.down[at.code].Load() {
			return true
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
