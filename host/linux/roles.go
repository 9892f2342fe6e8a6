//go:build linux

package linux

import "github.com/leap-app/leap/host"

// states is an AT-SPI state set (AtspiStateType).
type states uint64

const (
	stActive             states = 1 << 1
	stChecked            states = 1 << 4
	stDefunct            states = 1 << 6
	stEditable           states = 1 << 7
	stExpanded           states = 1 << 10
	stFocusable          states = 1 << 11
	stFocused            states = 1 << 12
	stMultiLine          states = 1 << 17
	stMultiSelect        states = 1 << 18
	stPressed            states = 1 << 20
	stSelectable         states = 1 << 22
	stSelected           states = 1 << 23
	stSensitive          states = 1 << 24
	stShowing            states = 1 << 25
	stVisible            states = 1 << 30
	stManagesDescendants states = 1 << 31
	stRequired           states = 1 << 33
	stDefault            states = 1 << 39
	stHasPopup           states = 1 << 42
)

func statesOf(w []uint32) states {
	if len(w) != 2 {
		return stDefunct
	}
	return states(w[0]) | states(w[1])<<32
}

func (s states) has(t states) bool { return s&t != 0 }

func (s states) neutral() (out host.State) {
	for _, m := range [...]struct {
		when bool
		then host.State
	}{
		{!s.has(stShowing), host.Offscreen}, {!s.has(stSensitive), host.Disabled}, {s.has(stFocused), host.Focused},
		{s.has(stChecked | stPressed), host.Checked}, {s.has(stSelected), host.Selected}, {s.has(stExpanded), host.Expanded},
		{s.has(stHasPopup), host.HasPopup}, {s.has(stDefault), host.Default}, {s.has(stRequired), host.Required},
	} {
		if m.when {
			out |= m.then
		}
	}
	return out
}

// traits are the things about an object that seldom change, and so are read once.
type traits struct {
	role   string            // AT-SPI's name for it
	attrs  map[string]string // with "tag" for part of a web page
	action string            // the name of its default action
}

func (t traits) web() bool { return t.attrs["tag"] != "" }

// neutral maps an AT-SPI role to Leap's.
func (t traits) neutral(s states) host.Role {
	tag := t.attrs["tag"]
	switch t.role {
	case "password text":
		return host.Password
	case "terminal":
		return host.Terminal
	case "document web":
		return host.Page
	case "date editor":
		if tag == "input" {
			return host.Date
		}
	}
	if s.has(stEditable) && s.has(stFocusable) && t.role != "table" && t.role != "table cell" && t.role != "link" {
		if s.has(stMultiLine) {
			return host.TextArea
		}
		return host.TextField
	}
	switch t.role {
	case "push button", "button", "push button menu", "table column header":
		return host.PushButton
	case "toggle button":
		if t.web() { // a native one is often a plain key, as on a calculator
			return host.Checkbox
		}
		return host.PushButton
	case "check box", "switch":
		return host.Checkbox
	case "radio button":
		return host.Radio
	case "entry":
		return host.TextField // read-only or disabled
	case "combo box":
		if t.web() && tag != "select" {
			return host.PushButton // drawn by the page: its options appear when it is pressed
		}
		return host.Choice
	case "list box":
		if tag == "select" && !s.has(stMultiSelect) {
			return host.Choice
		}
		return host.List
	case "list item", "tree item":
		if s.has(stSelectable) {
			return host.Option
		}
		return host.Row
	case "link":
		return host.Link
	case "slider":
		return host.Slider
	case "page tab":
		return host.PageTab
	case "menu", "popup menu":
		return host.Menu
	case "menu item", "check menu item", "radio menu item":
		return host.MenuItem
	case "static", "label", "text":
		if !t.web() {
			return host.Text
		}
	case "heading":
		return host.Heading
	case "image", "icon":
		return host.Image
	case "statusbar", "status bar", "notification", "info bar", "log":
		return host.Status
	case "list", "tree":
		return host.List
	case "table", "tree table":
		return host.Table
	case "table row":
		return host.Row
	case "table cell", "column header", "row header":
		return host.Cell
	case "dialog", "alert", "file chooser":
		return host.Dialog
	case "frame", "window":
		return host.Frame
	case "scroll bar":
		return host.Scroller
	}
	return host.Group
}
