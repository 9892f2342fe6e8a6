package darwin_test

import (
	"testing"
	"time"

	"github.com/leap-app/leap/darwin/internal/standin"
	"github.com/leap-app/leap/host"
)

// swallow catches one key, as a hint does each of its own.
func (r *rig) swallow(k host.Key, pressed chan<- host.Key) (release func()) {
	r.Helper()
	release, err := r.host.Swallow([]host.Key{k}, func(k host.Key) { pressed <- k })
	r.must(err)
	return release
}

func TestAHintsKeysReachNeitherTheAppNorTheListener(t *testing.T) {
	const chord host.Key = "ctrl+alt+shift+return"
	b := standin.NativeBooking()
	r := newRig(t, b.App)
	pressed := make(chan host.Key, 10)
	releaseEscape := r.swallow("escape", pressed)
	log := r.listen(r.host.Input()) // between the taps, in time
	releaseChord := r.swallow(chord, pressed)
	releaseNever, err := r.host.Hotkey("ctrl+alt+shift+x", func() { pressed <- "never" })
	r.must(err)
	for name, want := range map[string]host.Key{"escape": "escape", "ctrl+opt+shift+return": chord, "ctrl+opt+shift+x": "never"} {
		r.person.Press(name)
		r.equal(<-pressed, want)
	}
	r.person.Press("return")
	r.equal(r.heard(log), []string{"key:return"})
	releaseEscape()
	releaseChord()
	releaseNever()
	r.taps(1, 0)
	r.person.Press("ctrl+opt+shift+x")
	r.equal(state(r, &b.Keys), []string{"return", "f5", "ctrl+opt+shift+x"})
}

func TestAKeyThatAcceptedAHintStaysFromTheAppWhileItIsHeld(t *testing.T) {
	b := standin.NativeBooking()
	r := newRig(t, b.App)
	pressed := make(chan host.Key, 10)
	release := r.swallow(host.Tab, pressed)
	r.person.Down("tab", false)
	<-pressed
	release()
	for end := time.Now().Add(3 * time.Second); time.Now().Before(end); time.Sleep(50 * time.Millisecond) { // longer than a tap waits for a repeat
		r.person.Down("tab", true)
	}
	r.do(key(host.Tab)) // as when the hint turns out not to hold
	r.person.Down("tab", true)
	r.person.Up("tab")
	r.taps(0, 0)
	r.equal([]any{state(r, &b.Keys), len(pressed)}, []any{[]string{"tab"}, 0})
}

func TestAReleasedTapGoesThoughItsKeyNeverComesUp(t *testing.T) {
	r := newRig(t, standin.NativeBooking().App)
	release := r.swallow(host.Tab, make(chan host.Key, 1))
	r.person.Down("tab", false)
	release()
	r.taps(0, 0)
}

func TestAPressSwallowedJustBeforeTheReleaseIsReported(t *testing.T) {
	r := newRig(t, standin.NativeBooking().App)
	pressed := make(chan host.Key) // so that the second waits behind the first
	release := r.swallow(host.Tab, pressed)
	r.person.Press("tab")
	r.person.Press("tab")
	release()
	r.taps(0, 0)
	got := 0
	r.comes(func() any {
		select {
		case <-pressed:
			got++
		default:
		}
		return got
	}, 2)
}

func TestNothingIsDoneUntilAChordIsLetGo(t *testing.T) {
	const chord = 1<<17 | 1<<18 | 1<<19
	for name, act := range map[string]func(*rig) error{
		"typing": func(r *rig) error { return r.try(typing("x")) },
		"press":  func(r *rig) error { return r.try(press(r.find(host.PushButton, "Book"))) },
		"launch": func(r *rig) error {
			return r.host.Launch(r.Context(), host.Launch{App: "com.example.Booking", URL: "https://a.example/"})
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := standin.NativeBooking()
			b.Focus = b.Guest
			r := newRig(t, b.App)
			r.mac.Edit(func() { r.mac.Held, r.mac.Installed = chord, []*standin.App{b.App} })
			effects := func() int {
				return standin.Get(r.mac, func() int { return len(b.Guest.Text()) + b.Book.Presses + len(r.mac.Opened) })
			}
			r.refuses(act(r), "held down")
			r.equal(effects(), 0)
			time.AfterFunc(100*time.Millisecond, func() { set(r, &r.mac.Held, 0) })
			r.must(act(r))
			r.equal(effects(), 1)
		})
	}
}

func TestACopiedFileIsFoundByItsPath(t *testing.T) {
	r := newRig(t)
	r.equal(host.PathOr(t.Context(), r.host, "text"), "text")
	r.mac.Edit(func() { r.mac.Copy(map[string]string{"public.file-url": "file:///tmp/guests.csv"}) })
	r.equal(host.PathOr(t.Context(), r.host, "guests.csv"), "/tmp/guests.csv")
}
