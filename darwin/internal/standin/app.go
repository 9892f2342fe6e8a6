package standin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/leap-app/leap/host"
)

// Engine is what draws an app's web content.
type Engine int

// The engines. Chromium and Electron show no page until they are asked to, each in its own way.
const (
	WebKit Engine = iota
	Chromium
	Electron
)

// App is a running app.
type App struct {
	PID          int // set when it starts, if zero
	Bundle, Name string
	Engine       Engine
	Windows      []*Node // front to back
	Menus        []*Node // of its menu bar
	Focus        *Node
	// Hung makes every call to it time out. Starting is how many observers it will yet turn down.
	Hung     bool
	Starting int
	// Flags are the attributes of the app that have been set.
	Flags map[string]bool
	// Keys lists the shortcuts and named keys that it got and no field took.
	Keys []string

	root, bar *Node
	open      []*Node // menus, outermost first
}

// Node is an accessibility element.
type Node struct {
	Role, Subrole, Title, Description, ID, URL string
	Value                                      any // for a secure field, the real text
	Frame                                      host.Rect
	Kids                                       []*Node
	Label                                      *Node          // its AXTitleUIElement
	More                                       map[string]any // other attributes
	Options                                    []string       // of a pop-up; its items exist only while it is open
	Disabled, Minimized                        bool
	// Server is the process that serves it and all below it, if that is not its app.
	Server int
	// NoActions makes it turn down every action and setting, but not a click.
	NoActions bool
	// ThenFails is returned by an action after it has been done.
	ThenFails int32
	OnPress   func()
	OnInput   func()
	Presses   int
	// CellAt makes a table's cell on demand, or returns nil.
	CellAt func(column, row int) *Node

	app         *App
	parent      *Node
	serial      int
	epoch       int
	pid         int
	web         bool
	caret       int
	allSelected bool
	digits      string // typed into a date's segment since it took the focus
}

// Text returns a node's value as text.
func (n *Node) Text() string { return strings.TrimPrefix(fmt.Sprint(n.Value), "<nil>") }

func (n *Node) editable() bool { return n.Role == "AXTextField" || n.Role == "AXTextArea" }

// Find returns the first node at or below n with a title, description, id or label.
func (n *Node) Find(name string) *Node {
	if n.Title == name || n.Description == name || n.ID == name || n.Label != nil && n.Label.Value == name {
		return n
	}
	for _, kid := range n.Kids {
		if found := kid.Find(name); found != nil {
			return found
		}
	}
	return nil
}

func (n *Node) up(roles ...string) *Node {
	for n != nil && !slices.Contains(roles, n.Role) {
		n = n.parent
	}
	return n
}

// relink works out the trees from their roots, after any change.
func (m *Mac) relink() {
	m.epoch++
	var link func(n, parent *Node, app *App)
	link = func(n, parent *Node, app *App) {
		if n.serial == 0 {
			m.serial++
			n.serial = m.serial
		}
		n.app, n.parent, n.epoch, n.pid = app, parent, m.epoch, app.PID
		if parent != nil {
			n.pid, n.web = parent.pid, (parent.web || parent.Role == "AXWebArea") && n.Role != "AXMenu"
		}
		if n.Server != 0 {
			n.pid = n.Server
		}
		for _, kid := range n.Kids {
			link(kid, n, app)
		}
	}
	for _, app := range m.Apps {
		if app.root == nil {
			app.root, app.bar, app.Flags = &Node{Role: "AXApplication"}, &Node{Role: "AXMenuBar", Frame: host.Rect{W: screenW, H: barH}}, map[string]bool{}
			if m.serial++; app.PID == 0 {
				app.PID = 5_000_000 + m.serial
			}
		}
		for i, title := range app.Menus {
			title.Frame = host.Rect{X: 40 + 60*i, W: 60, H: barH}
		}
		app.bar.Kids, app.root.Kids = app.Menus, append(slices.Clone(app.Windows), app.bar)
		link(app.root, nil, app)
		if len(app.open) > 0 && app.open[0].epoch != m.epoch { // it hangs from no element
			link(app.open[0], app.root, app)
		}
		if app.Focus != nil && app.Focus.epoch != m.epoch {
			app.Focus = nil
		}
	}
}

// shows reports whether an app exposes its pages.
func (a *App) shows() bool {
	return a.Engine == WebKit || a.Flags["AXEnhancedUserInterface"] && a.Engine == Chromium || a.Flags["AXManualAccessibility"] && a.Engine == Electron
}

// keyWindow returns the window or sheet that has an app's keyboard.
func (a *App) keyWindow() (key *Node) {
	for candidates := a.Windows; ; candidates = key.Kids {
		i := slices.IndexFunc(candidates, func(n *Node) bool { return n.Role == "AXSheet" || n.Role == "AXWindow" && !n.Minimized })
		if i < 0 {
			return key
		}
		key = candidates[i]
	}
}

func toFront[T comparable](list []T, item T) []T {
	return slices.Insert(slices.DeleteFunc(slices.Clone(list), func(o T) bool { return o == item }), 0, item)
}

func (m *Mac) activate(app *App) {
	if m.Apps[0] != app {
		m.Apps = toFront(m.Apps, app)
		m.notify(app.root, "AXApplicationActivated")
	}
}

func (m *Mac) focus(n *Node) {
	if n.app.Focus != n {
		n.app.Focus, n.caret, n.digits, n.allSelected = n, 0, "", n.Role == "AXTextField" && !n.web
		m.notify(n, "AXFocusedUIElementChanged")
	}
}

func (m *Mac) setValue(n *Node, value any) {
	n.Value, n.allSelected = value, false
	if m.notify(n, "AXValueChanged"); n.OnInput != nil {
		n.OnInput()
	}
}

// open shows a menu below a point, and closes those that it does not hang from.
func (m *Mac) open(app *App, menu *Node, at host.Point) {
	keep := 0
	if menu.parent != nil {
		keep = slices.Index(app.open, menu.parent.parent) + 1
	}
	m.closeMenus(app, keep)
	rows := 0
	for _, item := range menu.Kids {
		if item.More["alternate"] == true {
			rows--
		}
		item.Frame = host.Rect{X: at.X, Y: at.Y + 22*rows, W: 180, H: 22}
		rows++
	}
	menu.Frame, app.open = host.Rect{X: at.X, Y: at.Y, W: 180, H: 22 * rows}, append(app.open, menu)
	m.relink()
	m.notify(menu, "AXMenuOpened")
}

func (m *Mac) closeMenus(app *App, keep int) {
	for _, menu := range app.open[keep:] {
		m.notify(menu, "AXMenuClosed")
		for _, n := range append([]*Node{menu}, menu.Kids...) {
			n.Frame = host.Rect{Y: screenH}
		}
		if menu.parent.Role == "AXPopUpButton" {
			menu.parent.Kids = nil
		}
	}
	app.open = app.open[:keep]
}

// OpenMenus counts an app's open menus.
func (a *App) OpenMenus() int { return len(a.open) }

// press does what a click on a node does.
func (m *Mac) press(n *Node) {
	if n.Disabled {
		return
	}
	n.Presses++
	switch f := n.Frame; {
	case n.Role == "AXCheckBox":
		m.setValue(n, map[bool]int{true: 0, false: 1}[n.Value == 1])
	case n.Role == "AXPopUpButton" && n.Options != nil:
		menu := &Node{Role: "AXMenu"}
		for _, option := range n.Options {
			item := &Node{Role: "AXMenuItem", Title: option, OnPress: func() { m.setValue(n, option) }}
			if menu.Kids = append(menu.Kids, item); n.Value == option {
				item.More = map[string]any{"AXMenuItemMarkChar": "✓"}
			}
		}
		if !n.web || n.app.Engine == WebKit { // Chromium's belongs to no element of the page
			n.Kids = []*Node{menu}
		}
		m.open(n.app, menu, host.Point{X: f.X, Y: f.Y + f.H})
	case n.Role == "AXMenuBarItem":
		m.open(n.app, n.Kids[0], host.Point{X: f.X, Y: barH})
	case n.Role == "AXMenuItem" && len(n.Kids) > 0:
		m.open(n.app, n.Kids[0], host.Point{X: f.X + f.W, Y: f.Y})
	case n.Role == "AXMenuItem":
		m.closeMenus(n.app, 0)
	}
	if n.OnPress != nil {
		n.OnPress()
	}
	m.relink()
	m.notify(n.app.root, "AXLayoutChanged")
}

// at returns an app's innermost node at a point.
func (a *App) at(p host.Point) *Node {
	var within func(n *Node) *Node
	within = func(n *Node) *Node {
		if !n.Frame.Has(p) || n.Minimized {
			return nil
		}
		for _, kid := range slices.Backward(n.Kids) {
			if found := within(kid); found != nil {
				return found
			}
		}
		return n
	}
	menus := slices.Clone(a.open)
	slices.Reverse(menus)
	for _, n := range slices.Concat(menus, []*Node{a.bar}, a.Windows) {
		if found := within(n); found != nil {
			return found
		}
	}
	return nil
}

func (m *Mac) click(p host.Point) {
	top, ok := m.receiver(p)
	if !ok || top.app == nil {
		m.Strays++
		return
	}
	app := top.app
	n := app.at(p)
	if len(app.open) > 0 && n.up("AXMenu", "AXMenuBar") == nil {
		m.closeMenus(app, 0)
		return
	}
	if w := n.up("AXWindow"); w != nil {
		app.Windows = toFront(app.Windows, w)
	}
	if m.activate(app); n.editable() || n.Role == "AXIncrementor" || n.web && app.Engine != WebKit && n.Role != "AXStaticText" && n.Role != "AXGroup" {
		m.focus(n)
		n.caret, n.allSelected = len([]rune(n.Text())), false
	}
	if n.Role == "AXStaticText" && n.parent.OnPress != nil {
		n = n.parent
	}
	m.press(n)
}

// write types text into the focused node of an app.
func (m *Mac) write(n *Node, text string) {
	switch {
	case n == nil:
	case n.Role == "AXIncrementor":
		n.digits += text
		number, _ := strconv.Atoi(n.digits)
		n.More["AXValueDescription"] = fmt.Sprintf("%02d", number)
		m.setValue(n, number)
	case n.editable():
		runes := []rune(n.Text())
		if n.caret = min(n.caret, len(runes)); n.allSelected {
			runes, n.caret = nil, 0
		}
		m.setValue(n, string(slices.Insert(runes, n.caret, []rune(text)...)))
		n.caret += len([]rune(text))
	}
}

// key does what Cocoa does with a shortcut or a named key.
func (m *Mac) key(app *App, name string) {
	switch n := app.Focus; {
	case name == "escape" && len(app.open) > 0:
		m.closeMenus(app, 0)
	case n == nil || !n.editable():
		app.Keys = append(app.Keys, name)
	case name == "cmd+a":
		n.allSelected = true
	case name == "cmd+down":
		n.caret, n.allSelected = len([]rune(n.Text())), false
	case name == "backspace" && n.allSelected:
		m.setValue(n, "")
	case name == "cmd+c" && n.allSelected && n.Subrole != "AXSecureTextField":
		m.Copy(map[string]string{"public.utf8-plain-text": n.Text()})
	case name == "return" && n.Role == "AXTextArea":
		m.write(n, "\n")
	default:
		app.Keys = append(app.Keys, name)
	}
	m.relink()
}
