package darwin_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/leap-app/leap/darwin/internal/standin"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/hosttest"
)

// hearsAgain waits until the person's pointer is heard once more.
func (r *rig) hearsAgain(log *hosttest.Log) {
	r.Helper()
	before := len(log.Of(host.PointerMove))
	r.comes(func() any {
		r.person.Mouse(5, host.Point{X: 1, Y: 800}, 0)
		return len(log.Of(host.PointerMove)) > before
	}, true)
}

// heard lists a log's events up to an F5, which it presses now.
func (r *rig) heard(log *hosttest.Log) (out []string) {
	r.Helper()
	r.person.Press("f5")
	log.Await(host.KeyDown, func(e host.Event) bool { return e.Key == "f5" })
	for _, e := range log.Of(host.KeyDown, host.PointerDown, host.PointerUp, host.Scroll, host.KeysHidden, host.KeysShown, host.Lost) {
		out = append(out, fmt.Sprint(e.Kind, ":", e.Key, e.Text, e.Button))
	}
	return out[:len(out)-1]
}

func TestThePersonsInputIsTranslated(t *testing.T) {
	r := newRig(t, standin.NativeBooking().App)
	panel := host.Rect{X: 900, Y: 30, W: 200, H: 100}
	r.mac.Edit(func() {
		r.mac.Layout, r.mac.Overlays = "AZERTY", []standin.Overlay{{PID: os.Getpid(), Layer: 3, Bounds: panel}}
	})
	log, at := r.listen(r.host.Input()), host.Point{X: -3, Y: 400}
	r.person.Mouse(1, at, 1<<18) // with Control
	r.person.Mouse(2, at, 0)
	r.person.Mouse(22, at, 0)
	r.person.ClickAt(panel.Center())
	r.person.Type("é 1")
	r.person.Strike(33)                                                   // the dead circumflex
	for _, k := range []string{"cmd+tab", "cmd+space", "cmd+opt+space"} { // the last is switched off in the system
		r.person.Press(k)
	}
	r.equal(r.heard(log), []string{"down:right", "up:right", "scroll:", "key:é", "key:space ", "key:1", "key:" + host.UnknownText,
		"key:mod+super+tab", "key:mod+super+space", "key:mod+alt+space"})
	r.equal(log.Of(host.PointerDown)[0].Point, at)
}

func TestAnotherInstancesInputCountsAsAPersons(t *testing.T) {
	r := newRig(t, standin.NativeBooking().App)
	log := r.listen(r.host.Input())
	r.do(typing("own"))
	r.must(r.open().Do(t.Context(), typing("x")))
	r.equal(r.heard(log), []string{"key:x"})
}

func TestSecureInputIsReportedInOrder(t *testing.T) {
	r := newRig(t, standin.NativeBooking().App)
	first := r.listen(r.host.Input())
	set(r, &r.mac.SecureInput, true)
	first.Await(host.KeysHidden, nil)
	r.hindered("secure input")
	_, err := r.host.Swallow([]host.Key{host.Tab}, nil)
	r.refuses(err, "Secure Input")
	late := r.listen(r.host.Input())
	r.person.Type("a password that the system counts")
	set(r, &r.mac.SecureInput, false)
	r.person.Type("x")
	r.equal(r.heard(late), []string{"keys hidden:", "keys shown:", "key:x"})
	r.hindered()
}

func TestKeysAreKnownToBeHiddenBeforeAPasswordFieldIsReported(t *testing.T) {
	r := newRig(t, standin.NativeBooking().App)
	input, hidden := r.listen(r.host.Input()), make(chan int, 1)
	r.must(r.host.Changes().Start(t.Context(), func(e host.Event) {
		if e.Kind == host.Focus {
			hidden <- len(input.Of(host.KeysHidden)) + len(r.host.Hindrances())
		}
	}))
	r.person.Click("Password")
	r.equal(<-hidden, 2)
}

func TestAGapInTheInputIsReportedAndMended(t *testing.T) {
	for words, hazard := range map[string]func(*rig){
		"switched off": func(r *rig) { r.mac.DisableTaps() },
		"asleep":       func(r *rig) { set(r, &r.mac.Asleep, time.Hour) },
		"stopped showing": func(r *rig) {
			set(r, &r.mac.Deaf, true)
			r.person.Type("all of this goes unheard")
			r.hindered("input")
			set(r, &r.mac.Deaf, false)
		},
	} {
		t.Run(words, func(t *testing.T) {
			r := newRig(t, standin.NativeBooking().App)
			log := r.listen(r.host.Input())
			hazard(r)
			r.refuses(errors.New(log.Await(host.Lost, nil).Text), words)
			r.hearsAgain(log)
			r.person.Type("x")
			r.hindered()
			r.taps(1, 0)
		})
	}
}

func TestARevokedPermissionIsReportedAndRecoveredFrom(t *testing.T) {
	for name, stale := range map[string]bool{"switched off": false, "removed from the list": true} {
		t.Run(name, func(t *testing.T) {
			b := standin.NativeBooking()
			r := newRig(t, b.App)
			input, changes, field := r.listen(r.host.Input()), r.listen(r.host.Changes()), r.find(host.TextField, "Name")
			r.mac.Edit(func() { r.mac.Trusted, r.mac.StaleTrust = false, stale })
			_, err := r.host.Read(t.Context(), field.Ref)
			r.refuses(err, "System Settings")
			r.refuses(r.try(typing("x")), "System Settings")
			r.hindered("accessibility")
			input.Await(host.Lost, nil)
			r.taps(0, 0)
			r.comes(func() any { return r.mac.Observed(b.PID) }, false)

			set(r, &r.mac.Trusted, true)
			r.hindered()
			r.hearsAgain(input)
			r.comes(func() any { return r.mac.Observed(b.PID) }, true)
			r.do(focus(field))
			r.equal(changes.Await(host.Focus, nil).Ref, field.Ref)
		})
	}
}

func TestWithoutThePermissionOnlyHotkeysWork(t *testing.T) {
	r := newRig(t, standin.NativeBooking().App)
	set(r, &r.mac.Trusted, false)
	r.host = r.open()
	_, noWindows := r.host.Windows(t.Context())
	_, noSwallow := r.host.Swallow([]host.Key{host.Tab}, nil)
	for _, err := range []error{noWindows, noSwallow, r.try(typing("x")), r.host.Input().Start(t.Context(), nil), r.host.Changes().Start(t.Context(), nil)} {
		r.refuses(err, "Privacy & Security > Accessibility")
	}
	if c := r.host.Check(t.Context())[0]; c.OK || c.Name != "accessibility" {
		t.Errorf("the first check is %+v", c)
	}
	var presses atomic.Int32
	_, err := r.host.Hotkey("mod+shift+t", func() { presses.Add(1) })
	r.must(err)
	set(r, &r.mac.SecureInput, true)
	r.person.Press("cmd+shift+t")
	r.equal(presses.Load(), int32(1))
}

func TestHotkeys(t *testing.T) {
	b := standin.NativeBooking()
	r := newRig(t, b.App)
	set(r, &r.mac.Taken, [][2]uint32{{15, 1<<8 | 1<<12}}) // Cmd+Ctrl+R
	var teach, palette atomic.Int32
	release, err := r.host.Hotkey("mod+ctrl+t", func() { teach.Add(1) })
	r.must(err)
	r.mac.OnMain(func() { _, err = r.host.Hotkey("mod+alt+space", func() { palette.Add(1) }) })
	r.must(err)
	for _, k := range []host.Key{"mod+ctrl+r", "mod+space", "mod+ctrl+t"} { // another app's, the system's, our own
		_, err := r.host.Hotkey(k, nil)
		r.equal(err, host.ErrTaken)
	}
	_, err = r.host.Hotkey("alt+t", nil)
	r.refuses(err, "Command or Control")

	log := r.listen(r.host.Input())
	r.person.Press("cmd+ctrl+t")
	r.refuses(r.try(key("mod+ctrl+t")), "own hotkeys")
	r.equal([]any{teach.Load(), palette.Load(), r.heard(log)}, []any{int32(1), int32(0), []string{}})

	set(r, &r.mac.Layout, "Dvorak") // the hotkey moves with its letter
	r.comes(func() any { r.person.Press("cmd+ctrl+t"); return teach.Load() }, int32(2))
	r.mac.Edit(func() { r.mac.Layout, r.mac.Taken = "US", [][2]uint32{{17, 1<<8 | 1<<12}} })
	r.hindered("hotkeys")
	set(r, &r.mac.Taken, nil)
	r.hindered()

	release()
	release()
	set(r, &b.Keys, nil)
	r.person.Press("cmd+ctrl+t")
	r.equal([]any{teach.Load(), state(r, &b.Keys)}, []any{int32(2), []string{"cmd+ctrl+t"}})
}

func TestSwallowTakesOnlyAFreshPressByThePerson(t *testing.T) {
	b := standin.NativeBooking()
	r := newRig(t, b.App)
	log, pressed := r.listen(r.host.Input()), make(chan host.Key, 10)
	r.taps(1, 0)
	r.person.Down("tab", false)
	release, err := r.host.Swallow([]host.Key{host.Tab}, func(k host.Key) { pressed <- k })
	r.must(err)
	r.taps(1, 1)
	r.person.Down("tab", true) // it was down already
	r.person.Up("tab")
	r.person.Press("shift+tab")
	r.do(key(host.Tab))
	passed := []string{"tab", "tab", "shift+tab", "tab"}
	r.equal([]any{state(r, &b.Keys), len(pressed)}, []any{passed, 0})

	r.person.Down("tab", false)
	r.equal(<-pressed, host.Tab)
	r.person.Down("tab", true)
	r.person.Up("tab")
	r.equal([]any{state(r, &b.Keys), len(pressed)}, []any{passed, 0})
	r.equal(r.heard(log), []string{"key:tab", "key:tab", "key:shift+tab"})

	release()
	release()
	r.person.Press("tab")
	r.equal(state(r, &b.Keys), append(passed, "f5", "tab"))
	r.taps(1, 0)
}

func TestSwallowCannotFreezeTheKeyboard(t *testing.T) {
	for name, hazard := range map[string]func(*rig){
		"permission switched off": func(r *rig) { set(r, &r.mac.Trusted, false) },
		"removed from the list":   func(r *rig) { r.mac.Edit(func() { r.mac.Trusted, r.mac.StaleTrust = false, true }) },
		"tap timed out":           func(r *rig) { r.mac.DisableTaps() },
		"screen locked":           func(r *rig) { set(r, &r.mac.Locked, true) },
		"host closed":             func(r *rig) { r.host.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			b := standin.NativeBooking()
			r := newRig(t, b.App)
			_, err := r.host.Swallow([]host.Key{host.Tab}, func(host.Key) { t.Error("a key was caught") })
			r.must(err)
			hazard(r)
			r.taps(0, 0)
			set(r, &r.mac.Locked, false)
			r.person.Press("tab")
			r.equal([]any{state(r, &b.Keys), state(r, &r.mac.Stalls)}, []any{[]string{"tab"}, 0})
		})
	}
}

func TestKeysFlowWhileTheMainThreadAndTheCallerAreStuck(t *testing.T) {
	b := standin.NativeBooking()
	r := newRig(t, b.App)
	stuck, free := context.WithCancel(t.Context())
	defer free()
	_, err := r.host.Swallow([]host.Key{host.Tab}, func(host.Key) { <-stuck.Done() })
	r.must(err)
	entered := make(chan struct{})
	go r.mac.OnMain(func() { close(entered); <-stuck.Done() })
	<-entered
	for range 40 {
		r.person.Press("tab")
	}
	r.person.Press("return")
	if got := state(r, &b.Keys); !slices.Contains(got, "tab") || got[len(got)-1] != "return" {
		t.Errorf("the app got %q", got)
	}
}
