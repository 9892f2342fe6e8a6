//go:build !cgo

package wire

import (
	"github.com/leap-app/leap/darwin/appkit"
	"github.com/leap-app/leap/ui/view"
)

const menuKind = "in the menu bar"

func openMenu(kit *appkit.App) func(view.Menu) { return ownMenu(kit) }
