package appkit

import (
	"cmp"
	"slices"

	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/ui/view"
)

// container is a view that holds controls, in reading order.
type container struct {
	view     id
	controls []*control
}

// control is a view.Box on screen.
type control struct {
	view.Box
	outer, inner id        // the view that is placed, and the one that shows the content; often the same
	inside       container // of a Scroll
}

func (c *container) walk(f func(*control)) {
	for _, child := range c.controls {
		f(child)
		child.inside.walk(f)
	}
}

func (c *container) find(name string) (found *control) {
	c.walk(func(child *control) {
		if name != "" && child.ID == name {
			found = child
		}
	})
	return found
}

// view returns a new, autoreleased view. Its superview is its only owner.
func (a *App) view(class id, frame rect) id {
	return a.k.Object.Autorelease(a.k.View.Init(a.rt.Alloc(class), frame))
}

// fill makes a container's controls agree with boxes, keeping those that it has.
func (a *App) fill(parent *container, boxes []view.Box) {
	k, old := &a.k, parent.controls
	parent.controls = nil
	for _, box := range boxes {
		i := slices.IndexFunc(old, func(c *control) bool { return c.Key == box.Key })
		var c *control
		if i >= 0 {
			c = old[i]
			old = slices.Delete(old, i, i+1)
		} else {
			c = a.newControl(box)
			a.controls[c.inner] = c
			k.View.Add(parent.view, c.outer)
		}
		if i >= 0 && c.Frame != box.Frame {
			k.View.SetFrame(c.outer, toRect(box.Frame))
			k.View.Dirty(parent.view, true)
		}
		a.update(c, box, i < 0)
		parent.controls = append(parent.controls, c)
	}
	for _, c := range old {
		a.fill(&c.inside, nil)
		delete(a.controls, c.inner)
		k.View.SetNext(c.inner, 0)
		k.Object.Autorelease(a.rt.Retain(c.outer))
		k.View.Remove(c.outer)
		k.View.Dirty(parent.view, true)
	}
}

// chain has Tab go through a window's controls in reading order.
func (a *App) chain(content *container) {
	var stops []id
	content.walk(func(c *control) {
		if c.Kind >= view.Button && c.Kind != view.List {
			stops = append(stops, c.inner)
		}
	})
	for i, stop := range stops {
		a.k.View.SetNext(stop, stops[(i+1)%len(stops)])
	}
}

func (a *App) newControl(box view.Box) *control {
	k, frame := &a.k, toRect(box.Frame)
	c := &control{}
	plain := func(class string) id { c.inner = a.view(a.rt.Class(class), frame); return c.inner }
	switch box.Kind {
	case view.Rule:
		k.Box.SetType(plain("NSBox"), boxSeparator)
		k.Box.SetTitle(c.inner, noTitle)
	case view.Text:
		c.inner = a.label(frame)
	case view.Picture:
		k.Picture.SetScaling(plain("NSImageView"), scaleToFit)
		k.Picture.SetImage(c.inner, a.image(box.PNG))
	case view.Progress:
		k.Progress.SetEndless(plain("NSProgressIndicator"), false)
	case view.Button:
		k.Button.SetBezel(plain("NSButton"), bezelPush)
	case view.Check:
		k.Button.SetType(plain("NSButton"), typeSwitch)
	case view.Pick:
		c.inner = k.Object.Autorelease(k.PopUp.Init(a.rt.Alloc(a.rt.Class("NSPopUpButton")), frame, false))
	case view.Field:
		a.setUpField(plain(map[bool]string{true: "NSSecureTextField", false: "NSTextField"}[box.Secret]), box.Style)
	case view.Scroll, view.Document, view.List:
		a.setUpScroller(c, box)
	}
	if box.Kind >= view.Button {
		k.Control.SetFont(c.inner, a.font(box.Style))
	}
	if box.Kind >= view.Button && box.Kind != view.Field {
		k.Control.SetTarget(c.inner, a.controller)
		k.Control.SetAction(c.inner, a.rt.Selector("pressed:"))
	}
	c.outer = cmp.Or(c.outer, c.inner)
	return c
}

func (a *App) setUpField(field id, style view.Style) {
	k, cell := &a.k, a.k.Control.Cell(field)
	k.Field.SetDelegate(field, a.controller)
	k.Cell.SetWraps(cell, false)
	k.Cell.SetScrolls(cell, true)
	if style == view.Large {
		k.Field.SetBezeled(field, false)
		k.Field.SetFilled(field, false)
		k.View.SetRing(field, focusRingNone)
	}
}

func (a *App) setUpScroller(c *control, box view.Box) {
	k := &a.k
	c.outer = a.view(a.rt.Class("NSScrollView"), toRect(box.Frame))
	k.Scroll.SetScroller(c.outer, box.Scrolls)
	k.Scroll.SetFilled(c.outer, box.Kind == view.Document)
	k.Scroll.SetBorder(c.outer, map[view.Kind]uint{view.Document: bezelBorder}[box.Kind])
	room := k.Scroll.Room(c.outer)
	switch inside := (rect{W: room.W, H: room.H}); box.Kind {
	case view.Scroll:
		c.inner = a.view(a.flipped, toRect(box.Content))
		c.inside.view = c.inner
	case view.Document:
		c.inner = a.view(a.rt.Class("NSTextView"), inside)
		k.Document.SetEditable(c.inner, false)
		k.Document.SetSelectable(c.inner, box.On) // a click on it then wants the keyboard
		k.Document.SetInset(c.inner, objc.Size{W: 2, H: 6})
		k.Document.SetGrows(c.inner, true)
		k.Document.SetMinSize(c.inner, objc.Size{H: room.H})
		k.Document.SetMaxSize(c.inner, objc.Size{W: 1e7, H: 1e7})
		k.View.SetSizing(c.inner, widthSizable)
	case view.List:
		c.inner = a.table(inside)
	}
	k.Scroll.SetDocument(c.outer, c.inner)
}

// table returns a cell-based table of two columns, which leaves the keyboard with the search field.
func (a *App) table(frame rect) id {
	const textHeight, spacing = 18, 12
	k, t := &a.k, a.view(a.rt.Class("NSTableView"), frame)
	for i, name := range []string{"title", "detail"} {
		column := k.Object.Autorelease(k.Column.Init(a.rt.Alloc(a.rt.Class("NSTableColumn")), name))
		k.Column.SetWidth(column, frame.W*[]float64{0.4, 0.56}[i]-spacing)
		k.Column.SetEditable(column, false)
		cell, style := k.Column.Cell(column), []view.Style{view.Body, view.Secondary}[i]
		k.Cell.SetFont(cell, a.font(style))
		k.Cell.SetColor(cell, a.color(style))
		k.Cell.SetBreaking(cell, truncateTail)
		k.Table.AddColumn(t, column)
	}
	k.Table.SetStyle(t, tablePlain)
	k.Table.SetHeader(t, 0)
	k.Table.SetCorner(t, 0)
	k.Table.SetGridColor(t, k.Color.Clear())
	a.styleRows(t, textHeight, objc.Size{W: spacing, H: view.RowHeight - textHeight})
	k.Table.SetSource(t, a.controller)
	k.Control.Refuse(t, true)
	return t
}

// update sets what has changed of a control, or all if it is new.
func (a *App) update(c *control, box view.Box, fresh bool) {
	k, was, v := &a.k, c.Box, c.inner
	c.Box = box
	text := fresh || box.Text != was.Text
	if !fresh && box.Scrolls != was.Scrolls {
		k.Scroll.SetScroller(c.outer, box.Scrolls)
	}
	if box.Label != was.Label {
		k.View.SetLabel(v, box.Label)
	}
	if box.Kind >= view.Button && box.Disabled != was.Disabled {
		k.Control.SetEnabled(v, !box.Disabled)
	}
	switch box.Kind {
	case view.Text:
		if fresh || box.Style != was.Style {
			k.Control.SetFont(v, a.font(box.Style))
			k.Field.SetColor(v, a.color(box.Style))
		}
		if text {
			k.Control.SetText(v, box.Text)
		}
	case view.Document:
		if text {
			k.Document.SetText(v, box.Text)
			k.Document.SetFont(v, a.font(box.Style))
			k.Document.SetColor(v, a.color(view.Body))
			k.View.Reveal(v, rect{W: 1, H: 1})
		}
	case view.Progress:
		k.Progress.SetValue(v, 100*box.Fraction)
	case view.Button, view.Check:
		if text {
			k.Button.SetTitle(v, box.Text)
		}
		if box.Primary != was.Primary {
			k.Button.SetKey(v, map[bool]string{true: "\r"}[box.Primary])
		}
		if box.Kind == view.Check {
			k.Button.SetState(v, map[bool]int{true: stateOn}[box.On])
		}
	case view.Field:
		if k.Control.Text(v) != box.Text && text { // setting it moves the caret, and ends a composition
			k.Control.SetText(v, box.Text)
		}
		if box.Placeholder != was.Placeholder {
			k.Cell.SetPlaceholder(k.Control.Cell(v), box.Placeholder)
		}
	case view.Pick:
		if !slices.Equal(box.Options, was.Options) {
			k.PopUp.Clear(v)
			for _, option := range box.Options { // the button's own method would drop a second item of one title
				k.Menu.Add(k.PopUp.Menu(v), a.menuItem(option, 0))
			}
		}
		if fresh || box.Selected != was.Selected || !slices.Equal(box.Options, was.Options) {
			k.PopUp.Select(v, box.Selected)
		}
	case view.List:
		if !slices.Equal(box.Rows, was.Rows) {
			k.Table.Reload(v)
			k.Table.FitLast(v)
		}
		if box.Selected >= 0 {
			k.Table.Select(v, k.IndexSet(uint(box.Selected)), false)
		}
		if box.Selected >= 0 && box.Selected != was.Selected {
			k.Table.Reveal(v, box.Selected)
		}
	case view.Scroll:
		if !fresh && box.Content != was.Content {
			k.View.SetFrame(v, toRect(box.Content))
		}
		a.fill(&c.inside, box.Inside)
	}
}
