package input

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf16"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

const (
	backlog = 1024
	// A tap is taken to be deaf after this many clicks, or keys, in a row that the
	// system counted and the tap did not hear. Other apps may swallow a few.
	maxUnheard = 8
)

var errDeaf = errors.New("macOS has stopped showing input to Leap; remove Leap from System Settings > Privacy & Security > Accessibility and add it again" + orMonitoring)

// ear is the listening side of a Device.
type ear struct {
	events       host.Fanout
	clicks, keys atomic.Uint32 // how many the taps have heard

	trouble atomic.Pointer[error] // what is wrong with the tap
	asking  sync.Mutex            // the system's test for Secure Input is not safe for concurrent use

	mu       sync.Mutex // guards the rest, and orders the events about hidden keys
	hidden   bool       // as the listeners were last told
	switched bool
}

func (e *ear) heard(kind uint32) {
	switch kind {
	case leftDown:
		e.clicks.Add(1)
	case keyDown:
		e.keys.Add(1)
	}
}

// raw is what a tap's callback copies of an event.
type raw struct {
	kind   uint32
	at     time.Time
	point  host.Point
	stroke stroke
	text   string
	button int64
	window uint64
}

// Start implements host.Channel. It reports the person's input to other apps.
func (d *Device) Start(ctx context.Context, emit func(host.Event)) error {
	d.Announce()
	if err := d.ear.events.Start(ctx, emit); err != nil {
		return err
	}
	d.ear.mu.Lock()
	defer d.ear.mu.Unlock()
	if d.ear.hidden {
		emit(host.Event{Kind: host.KeysHidden, At: time.Now()})
	}
	return nil
}

// Hidden reports whether Secure Input is on.
func (d *Device) Hidden() bool {
	d.ear.asking.Lock()
	defer d.ear.asking.Unlock()
	return d.c.SecureInput()
}

// Announce tells the listeners now, rather than at the next check, if Secure Input has come or gone.
func (d *Device) Announce() { d.announceAt(time.Now()) }

func (d *Device) announceAt(at time.Time) {
	d.ear.mu.Lock()
	defer d.ear.mu.Unlock()
	if now := d.Hidden(); now != d.ear.hidden {
		d.ear.hidden, d.ear.switched = now, true
		d.ear.events.Emit(host.Event{Kind: map[bool]host.EventKind{true: host.KeysHidden, false: host.KeysShown}[now], At: at})
	}
}

// Trouble says what is wrong with the listening tap, if there is one.
func (d *Device) Trouble() error {
	if err := d.ear.trouble.Load(); err != nil {
		return *err
	}
	return nil
}

func (d *Device) setTrouble(err error) { d.ear.trouble.Store(&err) }

// listener owns the listening tap, and replaces it whenever it stops working.
type listener struct {
	*Device
	queue   chan raw
	dropped atomic.Bool

	tap          *tap // nil during a gap
	slept        time.Duration
	clicks, keys tally
	asRight, own bool // of the button that is down: it came with Control; it is on a window of ours
}

func (d *Device) listen(ctx context.Context) error {
	if err := d.session.Usable(); err != nil {
		return err
	}
	l := &listener{Device: d, queue: make(chan raw, backlog), slept: d.timeAsleep()}
	d.freshLayout()
	if err := l.open(); err != nil {
		return err
	}
	if err := d.background(func() { l.run(ctx) }); err != nil {
		l.tap.close()
		return err
	}
	go d.followLayout(ctx)
	return nil
}

// followLayout keeps the layout, and the hotkeys that depend on it, up to date.
func (d *Device) followLayout(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-d.life.Done():
			return
		case <-time.After(4 * checkEvery):
			d.main(func(s *cf.Scope) { d.moveHotkeys(s, d.readLayout(s)) })
		}
	}
}

func (l *listener) open() (err error) {
	l.clicks, l.keys = tally{}, tally{}
	l.tap, err = l.newTap(placeLast, tapListens, []uint32{leftDown, leftUp, rightDown, rightUp, otherDown, otherUp,
		mouseMoved, leftDragged, rightDragged, otherDragged, scrollWheel, keyDown}, l.copy)
	l.deaf()
	return err
}

// copy runs in the tap's callback.
func (l *listener) copy(kind uint32, event cf.Ref) bool {
	l.ear.heard(kind)
	c, r := &l.c, raw{kind: kind, at: time.Now()}
	switch kind {
	case tapTimedOut, tapSwitchedOff:
	case keyDown:
		if c.Field(event, fieldTarget) == l.self {
			return true
		}
		var text [20]uint16
		var n uint
		c.Text(event, uint(len(text)), &n, &text[0])
		r.stroke, r.text = stroke{uint16(c.Field(event, fieldKey)), modsOf(c.Flags(event))}, string(utf16.Decode(text[:min(n, uint(len(text)))]))
	default:
		if kind == scrollWheel && c.Field(event, fieldMomentum) != 0 { // the fingers have left
			return true
		}
		at := c.Location(event)
		r.point, r.stroke.mods = host.Point{X: int(math.Floor(at.X)), Y: int(math.Floor(at.Y))}, modsOf(c.Flags(event))
		r.button, r.window = c.Field(event, fieldButton), uint64(c.Field(event, fieldWindow))
	}
	select {
	case l.queue <- r:
	default:
		l.dropped.Store(true)
	}
	return true
}

func (l *listener) run(ctx context.Context) {
	defer l.session.KeepAlert()()
	defer l.setTrouble(nil)
	tick := time.NewTicker(checkEvery)
	defer tick.Stop()
	for {
		select {
		case r := <-l.queue:
			l.report(r)
			continue
		case <-tick.C:
			l.check()
			continue
		case <-ctx.Done():
		case <-l.life.Done():
		}
		if l.tap != nil {
			l.tap.close()
		}
		return
	}
}

// timeAsleep returns how long the Mac has been asleep in all: one clock stops for sleep, and the other does not.
func (d *Device) timeAsleep() time.Duration {
	return time.Duration(d.c.Clock(clockAlways) - d.c.Clock(clockAwake))
}

// check reports a gap when it begins, and makes a new tap once one can work.
func (l *listener) check() {
	unusable, slept, why := l.session.Usable(), l.timeAsleep(), ""
	if l.dropped.Swap(false) {
		l.ear.events.Emit(lost("it came faster than Leap could take it"))
	}
	switch l.Announce(); {
	case l.tap == nil:
	case unusable != nil:
		why = unusable.Error()
	case slept-l.slept > time.Second:
		why = "the Mac was asleep"
	case !l.c.TapEnabled(l.tap.port):
		why = "macOS switched off Leap's listener for a moment"
	case l.deaf():
		why = errDeaf.Error()
		l.setTrouble(errDeaf) // until the new tap hears something
	}
	if l.slept = slept; why != "" {
		l.tap.close()
		l.tap = nil
		l.ear.events.Emit(lost(why))
	}
	if l.tap == nil && unusable == nil {
		if err := l.open(); err != nil || l.Trouble() != errDeaf {
			l.setTrouble(err)
		}
	}
}

// tally compares the system's count of some events with the taps'.
type tally struct {
	begun          bool
	counted, heard uint32 // when the taps last heard one
}

func (t *tally) behind(counted, heard uint32, excused bool) bool {
	if !t.begun || heard != t.heard || excused {
		*t = tally{true, counted, heard}
	}
	return counted-t.counted >= maxUnheard
}

// deaf reports whether the tap is enabled and yet hears nothing, as happens after Leap is signed anew.
func (l *listener) deaf() bool {
	clicks := l.clicks.behind(l.c.Counter(stateHID, leftDown), l.ear.clicks.Load(), false)
	return l.keys.behind(l.c.Counter(stateHID, keyDown), l.ear.keys.Load(), l.keysWereHidden()) || clicks
}

// keysWereHidden reports whether Secure Input is on, or has been since the last call.
func (l *listener) keysWereHidden() bool {
	l.ear.mu.Lock()
	defer l.ear.mu.Unlock()
	was := l.ear.switched
	l.ear.switched = false
	return was || l.ear.hidden
}

func (l *listener) report(r raw) {
	e := host.Event{Kind: host.PointerMove, At: r.at, Point: r.point}
	switch r.kind {
	case tapTimedOut, tapSwitchedOff:
		l.check()
		return
	case keyDown:
		l.announceAt(r.at) // listeners must hear that keys show again before they get one
		e.Kind = host.KeyDown
		if e.Key, e.Text = l.layout.Load().name(r.stroke, r.text); e.Key == "" && e.Text == "" || l.isHotkey(r.stroke) {
			return
		}
	case scrollWheel:
		e.Kind = host.Scroll
	case leftDown, rightDown, otherDown:
		e.Kind, l.asRight, l.own = host.PointerDown, r.stroke.mods&host.Ctrl != 0, r.window != 0 && l.session.Owns(r.window)
	case leftUp, rightUp, otherUp:
		e.Kind = host.PointerUp
	}
	if e.Kind == host.PointerDown || e.Kind == host.PointerUp {
		switch {
		case l.own, r.button > buttonMiddle:
			return
		case r.kind == otherDown || r.kind == otherUp:
			e.Button = host.Middle
		case r.kind == rightDown || r.kind == rightUp || l.asRight:
			e.Button = host.Right
		}
	}
	if e.Kind == host.KeyDown || e.Kind == host.PointerDown {
		l.setTrouble(nil)
	}
	l.ear.events.Emit(e)
}
