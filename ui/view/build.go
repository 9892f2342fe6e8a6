package view

import "slices"

// gap is the usual space between two controls.
const gap = 8

// Stack returns a column.
func Stack(children ...Widget) Widget { return Widget{Kind: Column, Gap: gap, Children: children} }

// Line returns a row.
func Line(children ...Widget) Widget { return Widget{Kind: Row, Gap: gap, Children: children} }

// Say returns wrapping text.
func Say(style Style, text string) Widget { return Widget{Kind: Text, Style: style, Text: text} }

// Push returns a button, whose title is its ID.
func Push(title string, press func()) Widget {
	return Widget{Kind: Button, ID: title, Text: title, Press: press}
}

// Spring returns the space that pushes what follows it in a row to the end.
func Spring() Widget { return Widget{Kind: Space, Grow: true} }

// Scrolling returns a widget that shows at most so much of another.
func Scrolling(id string, height int, child Widget) Widget {
	return Widget{Kind: Scroll, ID: id, Height: height, Children: []Widget{child}}
}

// When returns w if the condition holds, and otherwise something that takes no room.
func When(condition bool, w Widget) Widget {
	if !condition {
		return Widget{}
	}
	return w
}

// Padded returns w with a margin.
func (w Widget) Padded(pad int) Widget { w.Pad = pad; return w }

// Spaced returns w with another gap between its children.
func (w Widget) Spaced(gap int) Widget { w.Gap = gap; return w }

// Growing returns w set to take the width that is left in its row.
func (w Widget) Growing() Widget { w.Grow = true; return w }

// Wide returns w with a fixed width.
func (w Widget) Wide(width int) Widget { w.Width = width; return w }

// Upto returns a text that is cut after so many lines.
func (w Widget) Upto(lines int) Widget { w.Lines = lines; return w }

// Default returns a button that Return presses.
func (w Widget) Default() Widget { w.Primary = true; return w }

// Unless returns w disabled if the condition holds.
func (w Widget) Unless(condition bool) Widget { w.Disabled = condition; return w }

// Named returns w with an ID, and a label for a screen reader.
func (w Widget) Named(id, label string) Widget { w.ID, w.Label = id, label; return w }

func (w Widget) absent() bool {
	return w.Kind == Column && len(w.Children) == 0 || w.Kind == Text && w.Text == ""
}

func (w Widget) present() []Widget { return slices.DeleteFunc(slices.Clone(w.Children), Widget.absent) }

// Walk calls f for w and all within it, in reading order.
func (w Widget) Walk(f func(Widget)) {
	f(w)
	for _, child := range w.present() {
		child.Walk(f)
	}
}
