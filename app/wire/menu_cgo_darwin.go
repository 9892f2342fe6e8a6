//go:build cgo

package wire

import (
	"github.com/leap-app/leap/darwin/appkit"
	"github.com/leap-app/leap/ui/tray"
	"github.com/leap-app/leap/ui/view"
)

const menuKind = "in the menu bar (built with cgo, for systray)"

// openMenu puts the item in the menu bar, and returns how to set its menu.
func openMenu(kit *appkit.App) func(view.Menu) {
	if !kit.AdoptSystray() {
		return ownMenu(kit)
	}
	var menu *tray.Tray
	kit.Do(func() { menu = tray.Start(menuIcons(), nil) })
	return menu.Set
}
