package appkit

import (
	"cmp"
	"math"

	"github.com/leap-app/leap/ui/view"
)

func (a *App) font(style view.Style) id {
	switch style {
	case view.Strong:
		return a.k.Font.Bold(13)
	case view.Title:
		return a.k.Font.Bold(18)
	case view.Large:
		return a.k.Font.Regular(20)
	case view.Small:
		return a.k.Font.Regular(11)
	case view.Code:
		return cmp.Or(a.k.Font.Fixed(12), a.k.Font.Regular(12))
	}
	return a.k.Font.Regular(13)
}

// color returns a system colour, which follows dark mode by itself.
func (a *App) color(style view.Style) id {
	switch style {
	case view.Secondary, view.Small:
		return a.k.Color.Secondary()
	case view.Good:
		return a.green()
	case view.Bad:
		return a.red()
	}
	return a.k.Color.Label()
}

// label returns an autoreleased text that wraps.
func (a *App) label(frame rect) id {
	k, f := &a.k, a.view(a.rt.Class("NSTextField"), frame)
	k.Field.SetEditable(f, false)
	k.Field.SetSelectable(f, false)
	k.Field.SetBezeled(f, false)
	k.Field.SetFilled(f, false)
	cell := k.Control.Cell(f)
	k.Cell.SetWraps(cell, true)
	k.Cell.SetBreaking(cell, wrapWords)
	k.Cell.SetTruncates(cell, true)
	return f
}

// ruler measures text with a label like those that will show it.
type ruler struct {
	label id
	known map[measured][2]int
}

type measured struct {
	text  string
	style view.Style
	width int
}

// measure is a view.Measure.
func (a *App) measure(text string, style view.Style, width int) (w, h int) {
	const maxKnown, endless = 2000, 100_000
	k, r, key := &a.k, &a.ruler, measured{text, style, width}
	if size, ok := r.known[key]; ok {
		return size[0], size[1]
	}
	if r.label == 0 {
		r.label = a.rt.Retain(a.label(rect{}))
	}
	if r.known == nil || len(r.known) >= maxKnown {
		r.known = map[measured][2]int{}
	}
	k.Control.SetFont(r.label, a.font(style))
	k.Control.SetText(r.label, text)
	w, h = a.textSize(k.Control.Cell(r.label), float64(cmp.Or(width, endless)), endless)
	r.known[key] = [2]int{w, h}
	return w, h
}

func ceil(v float64) int { return int(math.Ceil(v)) }
