//go:build linux || (darwin && cgo)

// Package tray shows a view.Menu through fyne.io/systray. A process has at most one.
package tray

import (
	"log/slog"
	"runtime"
	"strings"
	"sync/atomic"

	"fyne.io/systray"

	"github.com/leap-app/leap/ui/view"
)

// Tray is the item in the menu bar.
type Tray struct {
	icon  func(state string) []byte
	was   view.Menu
	lines []*line
}

// line is a place in the menu. It is reused and hidden, and never removed:
// systray closes a removed item's channel, on which a click may be on its way.
type line struct {
	item  *systray.MenuItem // nil for a separator
	was   view.Item
	do    atomic.Pointer[func()]
	lines []*line
}

// Start puts the item in the menu bar. On a Mac it must be called on the main
// thread, once the app has launched. icon returns a state's PNG, which a
// Mac takes as a template. opened, if not nil, is called
// each time the menu opens.
func Start(icon func(state string) []byte, opened func()) *Tray {
	// Its end is never called: that would stop AppKit's loop, and the process's exit clears the item.
	start, _ := systray.RunWithExternalLoop(nil, nil)
	if runtime.GOOS != "darwin" { // where it would be text beside the icon
		systray.SetTitle("Leap")
	}
	start()
	if opened != nil {
		go func() {
			for range systray.TrayOpenedCh {
				opened()
			}
		}()
	}
	return &Tray{icon: icon}
}

// Set shows a menu. It waits for the main thread, and must be called from one other goroutine.
func (t *Tray) Set(m view.Menu) {
	defer func() { // systray panics if the session's bus has gone
		if problem := recover(); problem != nil {
			slog.Warn("the menu could not be updated", "error", problem)
		}
	}()
	if m.Icon != t.was.Icon {
		systray.SetTemplateIcon(t.icon(m.Icon), t.icon(m.Icon))
	}
	if m.Tooltip != t.was.Tooltip {
		systray.SetTooltip(m.Tooltip)
	}
	t.was, t.lines = m, update(nil, t.lines, m.Items)
}

func update(parent *systray.MenuItem, lines []*line, items []view.Item) []*line {
	for len(lines) < len(items) {
		lines = append(lines, add(parent, items[len(lines)]))
	}
	for i, l := range lines {
		item := view.Item{Hidden: true, Title: l.was.Title}
		if i < len(items) {
			item = items[i]
		}
		if l.item != nil {
			l.set(item)
		}
	}
	return lines
}

func add(parent *systray.MenuItem, item view.Item) *line {
	l := &line{was: view.Item{Title: item.Title, Do: func() {}}} // as systray makes it: shown and enabled
	switch title := label(item.Title); {
	case item.Separator:
		systray.AddSeparator()
		return l
	case parent != nil:
		l.item = parent.AddSubMenuItem(title, "")
	case item.Checkable:
		l.item = systray.AddMenuItemCheckbox(title, "", false)
	default:
		l.item = systray.AddMenuItem(title, "")
	}
	go func() { // a click is dropped unless a goroutine is already waiting for it
		for range l.item.ClickedCh {
			if do := l.do.Load(); do != nil && *do != nil {
				(*do)()
			}
		}
	}()
	return l
}

func (l *line) set(item view.Item) {
	enabled := func(i view.Item) bool { return i.Do != nil || i.Items != nil }
	flip := func(was, now bool, on, off func()) {
		if now && !was {
			on()
		} else if was && !now {
			off()
		}
	}
	l.do.Store(&item.Do)
	if item.Title != l.was.Title {
		l.item.SetTitle(label(item.Title))
	}
	flip(enabled(l.was), enabled(item), l.item.Enable, l.item.Disable)
	flip(l.was.Checked, item.Checked, l.item.Check, l.item.Uncheck)
	flip(l.was.Hidden, item.Hidden, l.item.Hide, l.item.Show)
	l.was, l.lines = item, update(l.item, l.lines, item.Items)
}

// label keeps an underscore from being taken for a mnemonic, as D-Bus menus take it.
func label(title string) string {
	if runtime.GOOS == "darwin" {
		return title
	}
	return strings.ReplaceAll(title, "_", "__")
}
