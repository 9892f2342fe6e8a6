package appkit

import (
	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/ui/view"
)

// This file and toolkit_linux.go hold all in which the two AppKits differ.

//lint:ignore U1000 see App.extra
type toolkit struct{}

const vibrant = true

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

// takeKeyboard also activates the app for a window with a title bar, since a
// secure field is reported to get no keys otherwise. If the system declines, the panel is still key.
func (a *App) takeKeyboard(panel id, manner view.Manner) {
	if manner == view.Standard {
		a.k.App.Activate(a.app, true)
	}
	a.k.Window.MakeKey(panel)
}

// giveBackKeyboard hides the app, which is the one way to put the app before it back in
// front. Opening it, or a link, activates it too. Its panels are set not to hide with it.
func (a *App) giveBackKeyboard() {
	if a.k.App.Active(a.app) {
		a.k.App.Hide(a.app, 0)
	}
}

// styleRows centres a table's text in its rows: the spacing lies half above and half below it.
func (a *App) styleRows(table id, height float64, spacing objc.Size) {
	a.k.Table.SetRowHeight(table, height)
	a.k.Table.SetSpacing(table, spacing)
	a.k.Table.SetBackground(table, a.k.Color.Clear())
}

func (a *App) textSize(cell id, width, height float64) (w, h int) {
	size := a.k.Cell.SizeFor(cell, rect{W: width, H: height})
	return ceil(size.W), ceil(size.H)
}
