package darwin_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/leap-app/leap/darwin"
	"github.com/leap-app/leap/darwin/internal/standin"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/hosttest"
)

// rig is a Host on a stand-in Mac, and a person at that Mac.
type rig struct {
	*testing.T
	mac    *standin.Mac
	host   *darwin.Host
	person standin.Person
}

func newRig(t *testing.T, apps ...*standin.App) *rig {
	t.Parallel()
	mac := standin.New(t, apps...)
	r := &rig{T: t, mac: mac, person: standin.Person{Mac: mac}}
	r.host = r.open()
	return r
}

func (r *rig) open() *darwin.Host {
	h, err := darwin.Link(r.mac, r.mac.OnMain)
	r.must(err)
	r.Cleanup(func() { h.Close() })
	return h
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// refuses checks that an error mentions something.
func (r *rig) refuses(err error, words string) {
	r.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		r.Errorf("the error is %v, want one with %q", err, words)
	}
}

func (r *rig) equal(got, want any) {
	r.Helper()
	if !reflect.DeepEqual(got, want) {
		r.Errorf("got %+v, want %+v", got, want)
	}
}

// comes waits until something has a value.
func (r *rig) comes(get func() any, want any) {
	r.Helper()
	hosttest.Await(r, func() error {
		if got := get(); !reflect.DeepEqual(got, want) {
			return fmt.Errorf("got %+v, want %+v", got, want)
		}
		return nil
	})
}

// state reads a field of the Mac or of an app.
func state[T any](r *rig, field *T) T { return standin.Get(r.mac, func() T { return *field }) }

func set[T any](r *rig, field *T, value T) { r.mac.Edit(func() { *field = value }) }

// windows waits until the apps have all had their say, which on a busy machine can take more than one call.
func (r *rig) windows() (all []host.Window) {
	r.Helper()
	hosttest.Await(r, func() (err error) {
		if all, err = r.host.Windows(r.Context()); err == nil && slices.ContainsFunc(all, func(w host.Window) bool { return w.Title == "" }) {
			err = fmt.Errorf("a window has no title: %+v", all)
		}
		return err
	})
	return all
}

func (r *rig) front() host.Window {
	r.Helper()
	w, _ := host.Front(r.windows())
	return w
}

func (r *rig) scene(scope host.Scope) *host.Scene {
	r.Helper()
	scene, err := r.host.Scene(r.Context(), r.front(), scope)
	r.must(err)
	return scene
}

func labelled(scene *host.Scene, role host.Role, label string) int {
	for i, n := range scene.Nodes {
		if n.Role == role && scene.Label(i) == label {
			return i
		}
	}
	return -1
}

func (r *rig) find(role host.Role, label string) host.Element {
	r.Helper()
	scene := r.scene(host.Scope{Deep: true})
	i := labelled(scene, role, label)
	if i < 0 {
		r.Fatalf("there is no %s %q in %+v", role, label, scene.Nodes)
	}
	return scene.Describe(i)
}

func (r *rig) read(ref host.Ref) host.Element {
	r.Helper()
	el, err := r.host.Read(r.Context(), ref)
	r.must(err)
	return el
}

func (r *rig) try(a host.Action) error { return r.host.Do(r.Context(), a) }

func (r *rig) do(actions ...host.Action) {
	r.Helper()
	for _, a := range actions {
		r.must(r.try(a))
	}
}

func (r *rig) listen(c host.Channel) *hosttest.Log { return hosttest.Listen(r.Context(), r, c) }

func (r *rig) hindered(names ...string) {
	r.Helper()
	r.comes(func() any {
		var got []string
		for _, c := range r.host.Hindrances() {
			got = append(got, c.Name)
		}
		return got
	}, names)
}

// taps waits until the Mac has so many taps.
func (r *rig) taps(listening, active int) {
	r.Helper()
	r.comes(func() any { l, a := r.mac.Taps(); return [2]int{l, a} }, [2]int{listening, active})
}

func key(k host.Key) host.Action        { return host.Action{Verb: host.PressKey, Key: k} }
func typing(text string) host.Action    { return host.Action{Verb: host.Type, Text: text} }
func focus(el host.Element) host.Action { return host.Action{Verb: host.SetFocus, Ref: el.Ref} }
func press(el host.Element) host.Action { return host.Action{Verb: host.Invoke, Ref: el.Ref} }
func click(p host.Point) host.Action    { return host.Action{Verb: host.Click, At: p} }

// bookings gives the same form as each kind of app exposes it.
func bookings() map[string]func() *standin.Booking {
	return map[string]func() *standin.Booking{
		"AppKit":   standin.NativeBooking,
		"Safari":   func() *standin.Booking { return standin.WebBooking(standin.WebKit) },
		"Chrome":   func() *standin.Booking { return standin.WebBooking(standin.Chromium) },
		"Electron": func() *standin.Booking { return standin.WebBooking(standin.Electron) },
	}
}

func TestConformance(t *testing.T) {
	for kind, build := range bookings() {
		t.Run(kind, func(t *testing.T) {
			hosttest.Run(t, func(t *testing.T) hosttest.Desk {
				b := build()
				r := newRig(t, b.App)
				return hosttest.Desk{Host: r.host, URL: b.Form.URL, Click: r.person.Click, Type: r.person.Type,
					RemoveName: func() { set(r, &b.Form.Kids, b.Form.Kids[2:]) },
					Booked: func() (names []string) {
						for _, saved := range state(r, &b.Saved) {
							names = append(names, strings.Split(saved, ",")[0])
						}
						return names
					}}
			})
		})
	}
}
