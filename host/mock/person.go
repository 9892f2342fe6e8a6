package mock

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/host"
)

// reaction is the least time that the person takes to see one thing and do the next.
const reaction = 60 * time.Millisecond

// Person uses the desktop through its keyboard and pointer, so that observers see it.
type Person struct{ d *Desktop }

// Person returns the desktop's person.
func (d *Desktop) Person() Person { return Person{d} }

// Click clicks the frontmost widget with a name, in an instant and with no hover.
func (p Person) Click(name string) (err error) {
	time.Sleep(reaction)
	p.d.Edit(func() {
		for _, w := range p.d.windows {
			if x := w.Find(name); x != nil {
				for _, kind := range []host.EventKind{host.PointerMove, host.PointerDown, host.PointerUp} {
					p.d.input.Emit(host.Event{Kind: kind, At: time.Now(), Point: x.Bounds.Center()})
				}
				p.d.click(x.Bounds.Center())
				return
			}
		}
		err = fmt.Errorf("the practice desktop has nothing called %q; see `leap mock show`", name)
	})
	return err
}

// Type types text one key at a time.
func (p Person) Type(text string) {
	time.Sleep(reaction)
	for _, r := range text {
		p.stroke(host.Event{Text: string(r)}, func() { p.d.write(string(r)) })
		time.Sleep(time.Millisecond)
	}
}

// Compose types keys into an input method, which makes text of them.
func (p Person) Compose(keys, text string) {
	time.Sleep(reaction)
	for _, r := range keys {
		p.stroke(host.Event{Text: string(r)}, func() {})
	}
	time.Sleep(reaction)
	p.stroke(host.Event{Key: host.Return}, func() { p.d.write(text) })
}

// Press presses each key in turn.
func (p Person) Press(keys ...host.Key) {
	for _, k := range keys {
		time.Sleep(reaction)
		e := host.Event{Key: k}
		if k == host.Space {
			e.Text = " "
		}
		p.stroke(e, func() { p.d.key(k) })
	}
}

func (p Person) stroke(e host.Event, effect func()) {
	p.d.Edit(func() {
		if e.Kind, e.At = host.KeyDown, time.Now(); !p.d.hidden {
			p.d.input.Emit(e)
		}
		effect()
	})
}

// Copy puts something on the clipboard from outside the desktop's windows.
func (p Person) Copy(c host.Clip) { p.d.Edit(func() { p.d.copy(c) }) }

// SecureInput makes another app take or release the hold that hides all keys.
func (d *Desktop) SecureInput(on bool) { d.Edit(func() { d.secure = on }) }

// Screen draws the desktop as text.
func (d *Desktop) Screen() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	var b strings.Builder
	for _, w := range d.windows {
		fmt.Fprintf(&b, "%s\n", w.Title)
		for _, x := range w.Widgets {
			e := d.element(w, x)
			line := e.Name
			switch mark := map[bool]string{true: "x", false: " "}[e.Is(host.Checked)]; {
			case e.Role == host.Checkbox:
				line = fmt.Sprintf("[%s] %s", mark, e.Name)
			case e.Role == host.Radio:
				line = fmt.Sprintf("(%s) %s", mark, e.Name)
			case e.Role.HoldsValue():
				line = fmt.Sprintf("%s: %s%s", e.Name, e.Value, strings.Repeat("•", e.Length))
			case e.Role.IsControl():
				line = "<" + e.Name + ">"
			}
			fmt.Fprintf(&b, "%s %s\n", map[bool]string{true: " >", false: "  "}[e.Is(host.Focused)], strings.TrimRight(line, " "))
		}
	}
	return b.String()
}

// NewWidget returns a widget with a role and a name.
func NewWidget(role host.Role, name string) *Widget {
	return &Widget{Element: host.Element{Role: role, Name: name}}
}

// Practice returns the practice app: a booking form that lists what it has saved.
func Practice() *Window {
	name, email := NewWidget(host.TextField, "Name"), NewWidget(host.TextField, "Email")
	ticket, vegetarian := NewWidget(host.Choice, "Ticket"), NewWidget(host.Checkbox, "Vegetarian")
	password, book := NewWidget(host.Password, "Password"), NewWidget(host.PushButton, "Book")
	ticket.Options, ticket.Value = []string{"Standing", "Stalls", "Balcony"}, "Standing"
	w := &Window{Window: host.Window{App: host.App{ID: "practice", Name: "Practice"}, Title: "Book a ticket"},
		Widgets: []*Widget{name, email, ticket, vegetarian, password, book}}
	form := len(w.Widgets)
	book.OnPress = func() {
		status := NewWidget(host.Text, "Error: a name is needed")
		if name.Value != "" {
			status.Name = fmt.Sprintf("Saved %s (%s), %s, vegetarian: %t", name.Value, email.Value, ticket.Value, vegetarian.Is(host.Checked))
			name.Value, email.Value, password.Value, ticket.Value, vegetarian.State = "", "", "", ticket.Options[0], 0
		}
		w.Widgets = slices.Insert(w.Widgets[:min(len(w.Widgets), form+20)], form, status)
	}
	w.OnKey = func(k host.Key) {
		if k == host.Return {
			book.OnPress()
		}
	}
	return w
}
