//go:build !cgo

package wire

import (
	"github.com/leap-app/leap/darwin/appkit"
	"github.com/leap-app/leap/ui/view"
)

const menuKind = "in the menu bar"

// openMenu returns how to set the menu. The item appears with the first.
func openMenu(kit *appkit.App) func(view.Menu) {
	return func(m view.Menu) {
		kit.SetMenu(m, func(state string) []byte { template, _ := menuIcon(state); return template })
	}
}
