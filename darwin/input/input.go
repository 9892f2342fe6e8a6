// Package input listens to a Mac's keyboard and pointer, sends input of its
// own, and catches keys.
//
// No lock is ever held while waiting for the main thread, and a tap's callback
// waits for nothing at all.
package input

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

// checkEvery is how often the things that can hinder input are looked at. The system announces few of them.
const checkEvery = 250 * time.Millisecond

// ErrHidden means that Secure Input is on.
var ErrHidden = errors.New("macOS is hiding all keys (Secure Input); leave the password field, or switch off Secure Keyboard Entry in Terminal")

// orMonitoring ends the advice for a tap that does not work. Accessibility covers listening, but Leap may be switched off there.
const orMonitoring = ", and switch it on under Input Monitoring if it is listed there"

var errNoTap = errors.New("macOS refused to show input to Leap; remove Leap from System Settings > Privacy & Security > Accessibility and add it again" + orMonitoring)

// Session is what the rest of the system says about input. No method may wait on an app.
type Session interface {
	// Usable returns an error that says what to do if input can be neither seen nor sent now.
	Usable() error
	// Owns reports whether a window is this process's.
	Owns(window uint64) bool
	// KeepAlert stops the system from slowing this process down, until end is called.
	KeepAlert() (end func())
}

// Device is the keyboard and the pointer. It is safe for concurrent use.
type Device struct {
	lib     *cf.Lib
	c       api
	session Session
	onMain  func(func())
	self    int64
	// tag marks the events that this Device sends. Another's count as a person's.
	tag int64

	life    context.Context
	end     context.CancelFunc
	closing sync.Mutex // guards adding to running
	running sync.WaitGroup

	tapCallback, hotkeyCallback uintptr
	taps                        sync.Map // a refcon to its *tap
	lastID                      atomic.Uint32

	layout  atomic.Pointer[layout]
	sending sync.Mutex // keeps a chord or a click in one piece
	hotkeys hotkeys
	ear     ear
}

// Open needs no permission, and watches nothing. onMain runs a function on the main thread and waits for it.
func Open(lib *cf.Lib, session Session, onMain func(func())) (*Device, error) {
	d := &Device{lib: lib, session: session, onMain: onMain, self: int64(os.Getpid()), tag: rand.Int64() | 1}
	if err := lib.Bind(&d.c); err != nil {
		return nil, err
	}
	d.tapCallback, d.hotkeyCallback = lib.Callback(d.tapped), lib.Callback(d.hotkeyPressed)
	d.life, d.end = context.WithCancel(context.Background())
	d.ear.events.Open = d.listen
	return d, nil
}

// Close removes every tap and hotkey. If a hotkey is held, it needs the main thread.
func (d *Device) Close() {
	d.closing.Lock()
	d.end()
	d.closing.Unlock()
	d.running.Wait()
	d.dropHotkeys(func(*hotkey) bool { return true })
}

// background runs f, which must not need the main thread, unless the device is closed.
func (d *Device) background(f func()) error {
	d.closing.Lock()
	defer d.closing.Unlock()
	if d.life.Err() == nil {
		d.running.Go(f)
	}
	return d.life.Err()
}

// main runs f on the main thread.
func (d *Device) main(f func(*cf.Scope)) { d.onMain(func() { d.lib.With(f) }) }

// tap is an event tap, served by a thread of its own.
type tap struct {
	d      *Device
	id     uintptr
	port   cf.Ref
	source cf.Ref
	loop   *cf.Loop
	// handle reports whether to pass an event on. It must not block.
	handle func(kind uint32, event cf.Ref) bool
}

func (d *Device) newTap(place, options uint32, kinds []uint32, handle func(uint32, cf.Ref) bool) (*tap, error) {
	var mask uint64
	for _, kind := range kinds {
		mask |= 1 << kind
	}
	// The thread comes first: from its making, an active tap holds up the events that it does not answer.
	t := &tap{d: d, id: uintptr(d.lastID.Add(1)), loop: d.lib.StartLoop(), handle: handle}
	d.taps.Store(t.id, t)
	if t.port = d.c.NewTap(atSession, place, options, mask, d.tapCallback, t.id); t.port != 0 {
		t.source = d.c.PortSource(0, t.port, 0)
	}
	if t.source == 0 {
		t.close()
		return nil, errNoTap
	}
	t.loop.Add(t.source)
	return t, nil
}

func (t *tap) close() {
	if t.port != 0 {
		t.d.c.EnableTap(t.port, false)
		t.d.c.ClosePort(t.port)
	}
	t.loop.Stop()
	t.d.taps.Delete(t.id)
	t.d.lib.Release(t.source)
	t.d.lib.Release(t.port)
}

// tapped is every tap's callback. It passes the Device's own events on unseen.
func (d *Device) tapped(_ uintptr, kind uint32, event cf.Ref, refcon uintptr) cf.Ref {
	t, ok := d.taps.Load(refcon)
	if notice := kind == tapTimedOut || kind == tapSwitchedOff; !ok || !notice && d.c.Field(event, fieldTag) == d.tag {
		d.ear.heard(kind)
	} else if !t.(*tap).handle(kind, event) {
		return 0
	}
	return event
}

// lost makes the event that reports a gap in the input.
func lost(why string) host.Event {
	return host.Event{Kind: host.Lost, At: time.Now(), Text: "input was not seen: " + why}
}
