// Package hosttest checks that a back end keeps the promises of package host.
// Every back end runs the one suite, so that what is tested on one holds on the others.
package hosttest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/leap-app/leap/host"
)

// patience is how long anything may take.
const patience = 20 * time.Second

// Desk is a desktop whose front window shows a blank form: a text field "Name",
// a choice "Ticket" of Standing, Stalls and Balcony, a checkbox "Vegetarian", a
// password field "Password", and a button "Book" that makes it say "Saved" and the name.
type Desk struct {
	Host host.Host
	URL  string // of the form, if it is a web page

	// Click and Type are the person. Click takes a control's label.
	Click, Type func(string)
	// Booked returns the name that the app itself got at each press of Book.
	Booked func() []string
	// RemoveName makes the app take its Name field away.
	RemoveName func()
}

// Run runs the suite. open is called for each test.
func Run(t *testing.T, open func(*testing.T) Desk) {
	for _, test := range []struct {
		name string
		run  func(*suite)
	}{
		{"the front window is listed", windows},
		{"a scene is a tree of the form", scene},
		{"a point leads to its element", hit},
		{"typing and keys edit the focused field", typing},
		{"a password is never read", password},
		{"an option can be selected", choice},
		{"a press acts once", press},
		{"only the person's input is reported", input},
		{"changes name their element", changes},
		{"a copy is noticed and read", clipboard},
		{"what is gone says so", gone},
		{"only an installed app is launched", launch},
	} {
		t.Run(test.name, func(t *testing.T) { test.run(&suite{t, open(t)}) })
	}
}

// Await fails the test unless a condition comes to return nil.
func Await(t testing.TB, condition func() error) {
	t.Helper()
	for end := time.Now().Add(patience); ; time.Sleep(5 * time.Millisecond) {
		if err := condition(); err == nil {
			return
		} else if time.Now().After(end) {
			t.Fatal(err)
		}
	}
}

// Log keeps the events of a channel.
type Log struct {
	t      testing.TB
	mu     sync.Mutex
	events []host.Event
}

// Listen starts a channel, which lasts until ctx ends.
func Listen(ctx context.Context, t testing.TB, c host.Channel) *Log {
	t.Helper()
	l := &Log{t: t}
	if err := c.Start(ctx, func(e host.Event) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.events = append(l.events, e)
	}); err != nil {
		t.Fatal(err)
	}
	return l
}

// Of returns the events so far that are of some kinds.
func (l *Log) Of(kinds ...host.EventKind) []host.Event {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(l.events), func(e host.Event) bool { return !slices.Contains(kinds, e.Kind) })
}

// Await waits for an event of a kind that satisfies ok, which may be nil, and returns the first.
func (l *Log) Await(kind host.EventKind, ok func(host.Event) bool) (found host.Event) {
	l.t.Helper()
	Await(l.t, func() error {
		for _, found = range l.Of(kind) {
			if ok == nil || ok(found) {
				return nil
			}
		}
		return fmt.Errorf("the %q event did not come; there were %+v", kind, l.Of(kind))
	})
	return found
}

type suite struct {
	*testing.T
	Desk
}

func (s *suite) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *suite) do(a host.Action) {
	s.Helper()
	s.must(s.Host.Do(s.Context(), a))
}

// look waits until the front window satisfies a condition.
func (s *suite) look(scope host.Scope, what string, ok func(*host.Scene) bool) (scene *host.Scene) {
	s.Helper()
	Await(s, func() error {
		all, err := s.Host.Windows(s.Context())
		front, _ := host.Front(all)
		if err == nil {
			scene, err = s.Host.Scene(s.Context(), front, scope)
		}
		if err == nil && !ok(scene) {
			err = errors.New("the front window does not show " + what)
		}
		return err
	})
	return scene
}

func index(scene *host.Scene, role host.Role, label string) int {
	for i, n := range scene.Nodes {
		if n.Role == role && scene.Label(i) == label {
			return i
		}
	}
	return -1
}

func (s *suite) find(role host.Role, label string) host.Element {
	s.Helper()
	scene := s.look(host.Scope{}, label, func(scene *host.Scene) bool { return index(scene, role, label) >= 0 })
	return scene.Describe(index(scene, role, label))
}

// reads waits until an element reads as it should.
func (s *suite) reads(ref host.Ref, what string, ok func(host.Element) bool) {
	s.Helper()
	Await(s, func() error {
		el, err := s.Host.Read(s.Context(), ref)
		if err == nil && !ok(el) {
			err = fmt.Errorf("it is not %s: %+v", what, el)
		}
		return err
	})
}

func (s *suite) holds(ref host.Ref, value string) {
	s.Helper()
	s.reads(ref, value, func(el host.Element) bool { return el.Value == value })
}

func (s *suite) fill(el host.Element, text string) {
	s.Helper()
	s.do(host.Action{Verb: host.SetFocus, Ref: el.Ref})
	s.reads(el.Ref, "focused", func(el host.Element) bool { return el.Is(host.Focused) })
	s.do(host.Action{Verb: host.Type, Text: text})
}
