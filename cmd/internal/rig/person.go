//go:build linux

package rig

import (
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/linux"
)

// Person works the desktop through xdotool. Their clicks are instant, with no
// hover before and no hold, which is the hardest case for a listener.
//
// After the first failure every method does nothing, and Err returns it.
type Person struct {
	// Eyes is how the person sees where things are.
	Eyes *linux.Host
	// Pace is how long they rest after each action.
	Pace time.Duration
	Err  error
}

// NewPerson returns a person at the desktop of this process.
func NewPerson() (*Person, error) {
	eyes, err := linux.Open()
	return &Person{Eyes: eyes, Pace: 100 * time.Millisecond}, err
}

// Do runs xdotool.
func (p *Person) Do(args ...string) {
	if p.Err != nil {
		return
	}
	if out, err := exec.Command("xdotool", args...).CombinedOutput(); err != nil {
		p.Err = fmt.Errorf("xdotool %s: %w: %s", args[0], err, out)
	}
	time.Sleep(p.Pace)
}

// Type types ASCII text.
func (p *Person) Type(text string) { p.Do("type", "--", text) }

// Compose enters any text by its code points, as through an input method.
func (p *Person) Compose(text string) {
	for _, r := range text {
		p.Do("key", "ctrl+shift+u", "type", fmt.Sprintf("%x ", r))
	}
}

// Key presses keys, named as xdotool names them.
func (p *Person) Key(keys ...string) { p.Do(append([]string{"key"}, keys...)...) }

// Await waits until the front window satisfies a condition.
func (p *Person) Await(what string, ok func(*host.Scene) bool) {
	if p.Err != nil {
		return
	}
	p.Err = Await(func() error {
		windows, err := p.Eyes.Windows(context.Background())
		if err != nil {
			return err
		}
		front, _ := host.Front(windows)
		scene, err := p.Eyes.Scene(context.Background(), front, host.Scope{})
		if err != nil {
			return fmt.Errorf("waiting for %s: %w", what, err)
		}
		if ok(scene) {
			return nil
		}
		var lines []string
		for _, l := range scene.Lines() {
			lines = append(lines, l.Text)
		}
		return fmt.Errorf("the person never saw %s in %q, which shows %q", what, front.Title, lines)
	})
}

// See waits until the front window's title, or a line in it, has some text.
func (p *Person) See(text string) {
	p.Await(strconv.Quote(text), func(s *host.Scene) bool {
		return strings.Contains(s.Window.Title, text) || slices.ContainsFunc(s.Lines(), func(l host.Line) bool { return strings.Contains(l.Text, text) })
	})
}

// Find waits until the front window shows an element with a role and a label,
// id or text, at rest, and returns its bounds. An empty name fits any.
func (p *Person) Find(role host.Role, name string) (box host.Rect) {
	p.Await(fmt.Sprintf("the %s %q", role, name), func(s *host.Scene) bool {
		inPage := s.Page() >= 0
		for i, n := range s.Nodes {
			if n.Role == role && !n.Is(host.Offscreen) && !n.Is(host.Disabled) && (n.Is(host.Web) || !inPage || role == host.MenuItem) && (name == "" || n.ID == name || s.Label(i) == name) {
				still := box == n.Bounds
				box = n.Bounds
				return still
			}
		}
		return false
	})
	return box
}

// ClickAt clicks a point. The options are those of xdotool's click, ending in a button.
func (p *Person) ClickAt(at host.Point, options ...string) {
	if options == nil {
		options = []string{"1"}
	}
	p.Do(append([]string{"mousemove", strconv.Itoa(at.X), strconv.Itoa(at.Y), "click"}, options...)...)
}

// Click finds an element and clicks it.
func (p *Person) Click(role host.Role, name string, options ...string) {
	p.ClickAt(p.Find(role, name).Center(), options...)
}

// FindIn returns the bounds of the first element with a label, class or role that follows a text.
func (p *Person) FindIn(row, name string) (box host.Rect) {
	p.Await(fmt.Sprintf("%q after %q", name, row), func(s *host.Scene) bool {
		from := slices.IndexFunc(s.Lines(), func(l host.Line) bool { return l.Text == row })
		for i := 0; from >= 0 && i < len(s.Nodes); i++ {
			if n := s.Nodes[i]; i > s.Lines()[from].Node && n.Is(host.Pressable) && (s.Label(i) == name || n.Class == name || string(n.Role) == name) {
				if n.Is(host.Offscreen) {
					_ = p.Eyes.Do(context.Background(), host.Action{Verb: host.Reveal, Ref: n.Ref}) // the next look tells
					return false
				}
				still := box == n.Bounds
				box = n.Bounds
				return still
			}
		}
		return false
	})
	return box
}

// ClickIn clicks what FindIn finds.
func (p *Person) ClickIn(row, name string) { p.ClickAt(p.FindIn(row, name).Center()) }

// Fill clicks a field and types in it.
func (p *Person) Fill(role host.Role, name, text string) {
	p.Click(role, name)
	p.Type(text)
}

// Switch brings forward the newest window of an app, waiting for there to be one.
func (p *Person) Switch(app string) {
	if p.Err != nil {
		return
	}
	p.Err = Await(func() error {
		windows, err := p.Eyes.Windows(context.Background())
		i := slices.IndexFunc(windows, func(w host.Window) bool { return w.App.ID == app })
		if i >= 0 && windows[i].Active {
			return nil
		} else if i >= 0 {
			err = p.Eyes.Activate(context.Background(), windows[i])
		}
		return fmt.Errorf("no window of %s came to the front (%v)", app, err)
	})
}

// Visit takes the browser's tab to a page, and waits until a new copy of it shows.
func (p *Person) Visit(url string) {
	var old host.Ref
	page := func(s *host.Scene) host.Ref {
		if i := s.Page(); i >= 0 && i+1 < len(s.Nodes) && s.Nodes[i+1].Parent == i {
			return s.Nodes[i].Ref
		}
		return ""
	}
	p.Switch("chromium")
	p.Await("the browser", func(s *host.Scene) bool { old = page(s); return true })
	p.Do("key", "ctrl+l", "type", "--delay", "1", url)
	p.Key("Delete", "Return")
	p.Await(url, func(s *host.Scene) bool { return s.URL == url && page(s) != "" && page(s) != old })
}
