package hosttest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/leap-app/leap/host"
)

func windows(s *suite) {
	name := s.find(host.TextField, "Name")
	all, err := s.Host.Windows(s.Context())
	s.must(err)
	front, _ := host.Front(all)
	if front.ID == 0 || front.PID == 0 || front.PID == os.Getpid() || front.App.ID == "" || front.App.ID != strings.ToLower(front.App.ID) ||
		front.Title == "" || front.Dialog || front.Minimized {
		s.Errorf("the front window is %+v", front)
	}
	if slices.ContainsFunc(all, func(w host.Window) bool { return w.Active != (w.ID == front.ID) }) {
		s.Errorf("not exactly one window has the keyboard: %+v", all)
	}
	if top, _ := host.WindowAt(all, name.Bounds.Center()); top.ID != front.ID {
		s.Errorf("the form's field lies in %+v", top)
	}
	if slices.ContainsFunc(s.Host.Check(s.Context()), func(c host.Check) bool { return !c.OK || c.Name == "" || c.Detail == "" }) {
		s.Errorf("a working desktop's checks are %+v", s.Host.Check(s.Context()))
	}
}

func scene(s *suite) {
	controls := []host.Element{s.find(host.TextField, "Name"), s.find(host.Choice, "Ticket"), s.find(host.Checkbox, "Vegetarian"),
		s.find(host.Password, "Password"), s.find(host.PushButton, "Book")}
	for _, scope := range []host.Scope{{}, {Page: true}, {Deep: true}} {
		scene := s.look(scope, "anything", func(*host.Scene) bool { return true })
		if scene.URL != s.URL || scene.Partial || scope.Page && (s.URL != "") != (scene.Nodes[0].Role == host.Page) {
			s.Errorf("%+v: the address is %q, the root a %s, and Partial %t", scope, scene.URL, scene.Nodes[0].Role, scene.Partial)
		}
		for i, n := range scene.Nodes {
			if n.Parent >= i || n.Ref == "" || scene.Find(n.Ref) != i {
				s.Errorf("%+v: node %d comes before its parent, or has no Ref of its own: %+v", scope, i, n)
			}
		}
		last := -1
		for _, el := range controls {
			i := scene.Find(el.Ref)
			if i <= last {
				s.Fatalf("%+v: %s has lost its Ref or its place in the order", scope, el.Label)
			}
			last = i
			if n := scene.Nodes[i]; n.Is(host.Web) != (s.URL != "") || n.Origin != host.Origin(s.URL) || n.Is(host.Offscreen) || n.Is(host.Disabled) ||
				!scene.Window.Bounds.Has(n.Bounds.Center()) {
				s.Errorf("%+v: %s is %+v", scope, el.Label, n.Element)
			}
		}
	}
	for _, el := range controls {
		s.reads(el.Ref, "as in the scene", func(now host.Element) bool {
			return now.Ref == el.Ref && now.Role == el.Role && now.Name == el.Name && now.Bounds == el.Bounds && now.Value == el.Value
		})
	}
	if book := controls[4]; s.URL != "" && !book.Is(host.Pressable) {
		s.Errorf("a page's button is not Pressable: %+v", book)
	}
}

func hit(s *suite) {
	book := s.find(host.PushButton, "Book")
	scene := s.look(host.Scope{}, "the button at its middle", func(scene *host.Scene) bool {
		i, sure := scene.Hit(book.Bounds.Center())
		return sure && i >= 0 && scene.Nodes[scene.Control(i)].Ref == book.Ref
	})
	Await(s, func() error {
		chain, err := s.Host.At(s.Context(), scene.Window, book.Bounds.Center())
		if err == nil && chain != nil && !slices.Contains(chain, book.Ref) {
			err = fmt.Errorf("the app says that %q are there, and not %q", chain, book.Ref)
		}
		return err
	})
}

func typing(s *suite) {
	name := s.find(host.TextField, "Name")
	s.fill(name, "Zoë O'Neil @ 東京 🙂")
	s.holds(name.Ref, "Zoë O'Neil @ 東京 🙂")
	s.do(host.Action{Verb: host.PressKey, Key: host.SelectAll})
	s.do(host.Action{Verb: host.PressKey, Key: host.Backspace})
	s.holds(name.Ref, "")
	s.look(host.Scope{}, "the focus", func(scene *host.Scene) bool { return scene.Focus() == scene.Find(name.Ref) })
}

func password(s *suite) {
	const secret = "hunter2"
	field := s.find(host.Password, "Password")
	s.fill(field, secret)
	s.reads(field.Ref, "seven characters long", func(el host.Element) bool { return el.Length == len(secret) || el.Length == -1 })
	el, err := s.Host.Read(s.Context(), field.Ref)
	s.must(err)
	scene := s.look(host.Scope{Deep: true}, "anything", func(*host.Scene) bool { return true })
	if all := fmt.Sprintf("%+v %+v", el, scene.Nodes); el.Value != "" || strings.Contains(all, secret) {
		s.Errorf("the password shows in %s", all)
	}
}

func choice(s *suite) {
	ticket, list := s.find(host.Choice, "Ticket"), s.Host.Options
	if opener, ok := s.Host.(interface {
		OpenOptions(context.Context, host.Ref) ([]host.Element, error)
	}); ok {
		list = opener.OpenOptions
	}
	options, err := list(s.Context(), ticket.Ref)
	s.must(err)
	if !slices.EqualFunc(options, []string{"Standing", "Stalls", "Balcony"}, func(o host.Element, name string) bool { return o.Role == host.Option && o.Name == name }) {
		s.Fatalf("the options are %+v", options)
	}
	s.holds(ticket.Ref, "Standing")
	s.do(host.Action{Verb: host.Select, Ref: options[2].Ref})
	s.holds(ticket.Ref, "Balcony")
}

func press(s *suite) {
	box, name, book := s.find(host.Checkbox, "Vegetarian"), s.find(host.TextField, "Name"), s.find(host.PushButton, "Book")
	s.do(host.Action{Verb: host.Invoke, Ref: box.Ref})
	s.reads(box.Ref, "ticked", func(el host.Element) bool { return el.Is(host.Checked) })
	s.do(host.Action{Verb: host.Click, At: box.Bounds.Center()})
	s.reads(box.Ref, "unticked", func(el host.Element) bool { return !el.Is(host.Checked) })
	s.fill(name, "Ada")
	s.holds(name.Ref, "Ada")
	s.do(host.Action{Verb: host.Invoke, Ref: book.Ref})
	s.look(host.Scope{Page: true}, "Saved Ada", func(scene *host.Scene) bool {
		return slices.ContainsFunc(scene.Lines(), func(l host.Line) bool { return strings.HasPrefix(l.Text, "Saved Ada") })
	})
	if got := s.Booked(); !slices.Equal(got, []string{"Ada"}) {
		s.Errorf("the app booked %q", got)
	}
}

func input(s *suite) {
	name := s.find(host.TextField, "Name")
	early, leave := context.WithCancel(s.Context())
	defer leave()
	Listen(early, s, s.Host.Input())
	log := Listen(s.Context(), s, s.Host.Input())
	leave() // the other listener goes on
	s.do(host.Action{Verb: host.Click, At: name.Bounds.Center()})
	s.fill(name, "own")
	s.holds(name.Ref, "own")
	s.Click("Name")
	s.Type("aB")
	log.Await(host.KeyDown, func(e host.Event) bool { return e.Text == "B" })
	var got []string
	for _, e := range log.Of(host.PointerDown, host.PointerUp, host.KeyDown, host.Lost) {
		if got = append(got, string(e.Kind)+e.Text); e.At.IsZero() || e.Kind != host.KeyDown && (!name.Bounds.Has(e.Point) || e.Button != host.Left) {
			s.Errorf("the event is %+v", e)
		}
	}
	if want := []string{"down", "up", "keya", "keyB"}; !slices.Equal(got, want) {
		s.Errorf("the input was %q, want %q", got, want)
	}
}

func changes(s *suite) {
	log, name := Listen(s.Context(), s, s.Host.Changes()), s.find(host.TextField, "Name")
	all, err := s.Host.Windows(s.Context())
	s.must(err)
	front, _ := host.Front(all)
	s.Click("Name")
	s.Type("x")
	for _, kind := range []host.EventKind{host.Focus, host.Value} {
		log.Await(kind, func(e host.Event) bool {
			el, err := s.Host.Read(s.Context(), e.Ref)
			return err == nil && el.Ref == name.Ref && e.PID == front.PID
		})
	}
}

func clipboard(s *suite) {
	log, name := Listen(s.Context(), s, s.Host.Copies()), s.find(host.TextField, "Name")
	s.fill(name, "Grace")
	s.holds(name.Ref, "Grace")
	s.do(host.Action{Verb: host.PressKey, Key: host.SelectAll})
	s.do(host.Action{Verb: host.PressKey, Key: host.Copy})
	log.Await(host.Copied, nil)
	if clip, err := s.Host.Clipboard(s.Context()); err != nil || clip != (host.Clip{Text: "Grace"}) {
		s.Errorf("the clipboard holds %+v (%v)", clip, err)
	}
}

func gone(s *suite) {
	name := s.find(host.TextField, "Name")
	s.RemoveName()
	s.look(host.Scope{}, "the form without its name", func(scene *host.Scene) bool { return scene.Find(name.Ref) < 0 })
	Await(s, func() error {
		if el, err := s.Host.Read(s.Context(), name.Ref); !errors.Is(err, host.ErrGone) {
			return fmt.Errorf("it reads as %+v (%v)", el, err)
		}
		return nil
	})
	if err := s.Host.Do(s.Context(), host.Action{Verb: host.SetFocus, Ref: name.Ref}); err == nil {
		s.Error("it took the focus")
	}
}

func launch(s *suite) {
	for _, app := range []string{"no.such.app", "/bin/true", ""} {
		if err := s.Host.Launch(s.Context(), host.Launch{App: app}); err == nil {
			s.Errorf("%q was launched", app)
		}
	}
}
