package view

import (
	"cmp"
	"fmt"
)

// Measure returns the size of text that is wrapped at a width, or not at all if that is zero.
type Measure func(text string, style Style, width int) (w, h int)

// Box is a control in its place. Rows and columns leave no Box.
type Box struct {
	Widget
	// Key tells it from the others in its window: its ID or, with none, its kind and number.
	Key   string
	Frame Rect
	// Inside and Content are a Scroll's boxes, and the area that they take.
	Inside  []Box
	Content Rect
	// Scrolls says that a Scroll, a List or a Document may hold more than shows.
	Scrolls bool
}

const (
	controlHeight = 28
	fieldHeight   = 24
	buttonMargin  = 36
	checkMargin   = 26
	scrollerWidth = 18
	// RowHeight is that of a List's row.
	RowHeight = 30
)

// Layout places a window's controls, and returns them with the size that they take.
func Layout(w Window, measure Measure) (boxes []Box, width, height int) {
	if w.Manner == Bar {
		return nil, w.Anchor.W, w.Anchor.H
	}
	l := &layout{measure: measure, count: map[Kind]int{}}
	if width = w.Width; width == 0 {
		const widest = 480
		width = min(l.width(w.Body), widest)
	}
	height = l.height(w.Body, width)
	return l.place(w.Body, Rect{W: width, H: height}), width, height
}

type layout struct {
	measure Measure
	count   map[Kind]int
}

// width returns the width that a widget would like.
func (l *layout) width(w Widget) (width int) {
	if w.Width > 0 {
		return w.Width
	}
	switch w.Kind {
	case Row:
		for _, child := range w.present() {
			width += l.width(child) + w.Gap
		}
		return max(width-w.Gap, 0) + 2*w.Pad
	case Column, Scroll:
		for _, child := range w.present() {
			width = max(width, l.width(child))
		}
		return width + 2*w.Pad
	case Text, Button, Check:
		width, _ = l.measure(w.Text, w.Style, 0)
		return width + map[Kind]int{Button: buttonMargin, Check: checkMargin}[w.Kind]
	}
	return 0
}

// widths shares a row's width among its children.
func (l *layout) widths(row Widget, width int) []int {
	children := row.present()
	out := make([]int, len(children))
	left, growing := width-2*row.Pad-row.Gap*(len(children)-1), 0
	for i, child := range children {
		if child.Grow {
			growing++
		} else {
			out[i] = max(min(l.width(child), left), 0)
			left -= out[i]
		}
	}
	for i, child := range children {
		if child.Grow {
			out[i] = max(left, 0) / growing
		}
	}
	return out
}

func (l *layout) height(w Widget, width int) (height int) {
	switch children := w.present(); w.Kind {
	case Column:
		for _, child := range children {
			height += l.height(child, width-2*w.Pad) + w.Gap
		}
		return max(height-w.Gap, 0) + 2*w.Pad
	case Row:
		for i, share := range l.widths(w, width) {
			height = max(height, l.height(children[i], share))
		}
		return height + 2*w.Pad
	case Scroll:
		return min(l.height(w.Children[0], width), w.Height)
	case Text:
		_, height = l.measure(w.Text, w.Style, max(width, 1))
		if _, line := l.measure("M", w.Style, 0); w.Lines > 0 {
			return min(height, line*w.Lines)
		}
		return height
	case Field:
		if w.Style == Large {
			_, height = l.measure("M", Large, 0)
			return height + 4
		}
	}
	return cmp.Or(w.Height, map[Kind]int{Rule: 1, Progress: 12, Picture: w.Width, Button: controlHeight, Pick: controlHeight - 2, Check: fieldHeight - 4, Field: fieldHeight}[w.Kind])
}

func (l *layout) place(w Widget, frame Rect) (boxes []Box) {
	x, y, children := frame.X+w.Pad, frame.Y+w.Pad, w.present()
	switch w.Kind {
	case Space:
		return nil
	case Column:
		for _, child := range children {
			at := Rect{X: x, Y: y, W: frame.W - 2*w.Pad, H: l.height(child, frame.W-2*w.Pad)}
			boxes, y = append(boxes, l.place(child, at)...), y+at.H+w.Gap
		}
		return boxes
	case Row:
		for i, share := range l.widths(w, frame.W) {
			h := l.height(children[i], share)
			boxes, x = append(boxes, l.place(children[i], Rect{X: x, Y: frame.Y + (frame.H-h)/2, W: share, H: h})...), x+share+w.Gap
		}
		return boxes
	}
	// A control is made anew if it must look or behave otherwise.
	box := Box{Widget: w, Key: fmt.Sprintf("%s/%d/%t/%t", w.ID, w.Kind, w.Secret, w.Kind == Field && w.Style == Large), Frame: frame}
	if w.ID == "" {
		l.count[w.Kind]++
		box.Key += fmt.Sprint("#", l.count[w.Kind])
	}
	if w.Kind == Scroll {
		if box.Content = (Rect{W: frame.W, H: l.height(w.Children[0], frame.W)}); box.Content.H > frame.H {
			box.Content.W -= scrollerWidth
			box.Content.H = l.height(w.Children[0], box.Content.W)
		}
		box.Inside = l.place(w.Children[0], box.Content)
	}
	box.Scrolls = w.Kind == Document || box.Content.H > frame.H || len(w.Rows)*RowHeight > frame.H
	return []Box{box}
}
