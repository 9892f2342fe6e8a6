package appkit

import (
	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/ui/view"
)

// statusItem is the menu-bar item of a build without cgo, and so without systray.
type statusItem struct {
	item, menu id
	icon       string
	drawn      []view.Item
	actions    map[id]func() // by menu item
	systray    systray
}

// AdoptSystray reports whether systray's item can be made to work, which it must be
// before one is made. Its button's action has no target, and so comes to the app's delegate
// wherever its own event monitor misses a press, as with VoiceOver.
func (a *App) AdoptSystray() bool {
	return a.rt.Bind(&a.status.systray) == nil && a.status.systray.Linked != 0
}

// SetMenu shows a menu in the menu bar. icon returns a state's template PNG, of 36 pixels.
func (a *App) SetMenu(m view.Menu, icon func(state string) []byte) {
	a.Do(func() {
		const points = 18
		k, s := &a.k, &a.status
		if s.menu == 0 {
			s.menu = a.rt.New(a.rt.Class("NSMenu"))
			s.item = a.rt.Retain(k.StatusBar.Add(k.StatusBar.System(), variableLength))
			k.StatusItem.SetMenu(s.item, s.menu)
		}
		button := k.StatusItem.Button(s.item)
		if m.Icon != s.icon {
			image := a.image(icon(m.Icon))
			k.Image.SetSize(image, objc.Size{W: points, H: points})
			k.Image.SetTemplate(image, true)
			k.Button.SetImage(button, image)
			s.icon = m.Icon
		}
		k.Button.SetTip(button, m.Tooltip)
		k.View.SetLabel(button, m.Tooltip)
		// An open menu flickers when it is rebuilt, so it is left alone unless it must read otherwise.
		if !sameLines(s.drawn, m.Items) {
			s.drawn, s.actions = m.Items, map[id]func(){}
			a.fillMenu(s.menu, m.Items)
		}
	})
}

func sameLines(a, b []view.Item) bool {
	for i := range min(len(a), len(b)) {
		x, y := a[i], b[i]
		if x.Title != y.Title || x.Hidden != y.Hidden || x.Checked != y.Checked || x.Stamp != y.Stamp || (x.Do == nil) != (y.Do == nil) || !sameLines(x.Items, y.Items) {
			return false
		}
	}
	return len(a) == len(b)
}

// menuItem returns an autoreleased NSMenuItem.
func (a *App) menuItem(title string, action objc.SEL) id {
	return a.k.Object.Autorelease(a.k.Item.Init(a.rt.Alloc(a.rt.Class("NSMenuItem")), title, action, ""))
}

func (a *App) fillMenu(menu id, items []view.Item) {
	k := &a.k
	for k.Menu.Count(menu) > 0 {
		k.Menu.Remove(menu, 0)
	}
	k.Menu.SetAutoable(menu, false)
	for _, line := range items {
		if line.Hidden {
			continue
		}
		if line.Separator {
			k.Menu.Add(menu, k.Item.Separator())
			continue
		}
		item := a.menuItem(line.Title, a.rt.Selector("chosen:"))
		k.Item.SetTarget(item, a.controller)
		k.Item.SetEnabled(item, line.Do != nil || line.Items != nil)
		k.Item.SetState(item, map[bool]int{true: stateOn}[line.Checked])
		if a.status.actions[item] = line.Do; line.Items != nil {
			submenu := k.Object.Autorelease(a.rt.New(a.rt.Class("NSMenu")))
			a.fillMenu(submenu, line.Items)
			k.Item.SetSubmenu(item, submenu)
		}
		k.Menu.Add(menu, item)
	}
}

func (a *App) chosen(_, item id) {
	if do := a.status.actions[item]; do != nil {
		do()
	}
}
