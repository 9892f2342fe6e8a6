package appkit

import (
	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/ui/view"
)

// This file and toolkit_linux.go hold all in which the two AppKits differ.

type toolkit struct{}

// panelStyle, which cannot be set later, is what leaves the front app in front.
const panelStyle = styleNonactivating

func (a *App) startToolkit() error {
	a.app = a.k.App.Shared()
	return nil
}

func (a *App) green() id  { return a.k.Color.Green() }
func (a *App) red() id    { return a.k.Color.Red() }
func (a *App) accent() id { return a.k.Color.Accent() }

// adopt has nothing to add: the panel's style and class already say how it takes input.
func (a *App) adopt(id, view.Manner) {}

func (a *App) takeKeyboard(panel id) { a.k.Window.MakeKey(panel) }

// spaceRows centres a table's text in its rows: the spacing lies half above and half below it.
func (a *App) spaceRows(table id, height float64, spacing objc.Size) {
	a.k.Table.SetRowHeight(table, height)
	a.k.Table.SetSpacing(table, spacing)
}

func (a *App) textSize(cell id, width, height float64) (w, h int) {
	size := a.k.Cell.SizeFor(cell, rect{W: width, H: height})
	return ceil(size.W), ceil(size.H)
}
