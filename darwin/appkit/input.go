package appkit

import (
	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/ui/view"
)

// pressed is the action of every button, pop-up and list.
func (a *App) pressed(_, sender id) {
	c := a.controls[sender]
	if c == nil || c.Disabled {
		return
	}
	selected := func(i, of int) bool {
		if i >= 0 && i < of && c.Select != nil {
			a.handle(func() { c.Select(i) })
		}
		return i >= 0 && i < of
	}
	switch c.Kind {
	case view.Pick:
		selected(a.k.PopUp.Selected(sender), len(c.Options))
	case view.List:
		if selected(a.k.Table.Clicked(sender), len(c.Rows)) {
			a.handle(c.Press)
		}
	default:
		a.handle(c.Press)
	}
}

func (a *App) textChanged(_, note id) {
	field := a.k.Subject(note)
	if c := a.controls[field]; c != nil && c.Change != nil {
		c.Text = a.k.Control.Text(field)
		a.handle(func() { c.Change(c.Text) })
	}
}

func (a *App) editingEnded(_, note id) {
	if c := a.controls[a.k.Subject(note)]; c != nil {
		a.handle(c.Commit)
	}
}

// command offers a field's keys to its widget, and reports whether one was taken.
func (a *App) command(_, field, _ id, command objc.SEL) (taken bool) {
	name := a.rt.SelectorName(command)
	if name == "cancelOperation:" || name == "complete:" { // Esc, which a text view takes as a wish for completions
		a.close(a.k.View.Window(field))
		return true
	}
	key := map[string]string{"moveUp:": "up", "moveDown:": "down", "insertNewline:": "return"}[name]
	if c := a.controls[field]; c != nil && c.Widget.Key != nil && key != "" {
		a.handle(func() { taken = c.Widget.Key(key) })
	}
	if w := a.windowOf(a.k.View.Window(field)); w != nil && key == "return" && !taken {
		w.content.walk(func(c *control) {
			if c.Primary {
				a.pressed(0, c.inner)
				taken = true
			}
		})
	}
	return taken
}

func (a *App) rows(_, table id) int {
	if c := a.controls[table]; c != nil {
		return len(c.Rows)
	}
	return 0
}

func (a *App) cell(_, table, column id, row int) string {
	if c := a.controls[table]; c != nil && row >= 0 && row < len(c.Rows) {
		return c.Rows[row][map[string]int{"detail": 1}[a.k.Column.Name(column)]]
	}
	return ""
}
