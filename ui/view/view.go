// Package view describes Leap's windows and its menu as plain data, and lays
// them out. A renderer only draws what it is given and reports what was pressed.
package view

import "github.com/leap-app/leap/app/api"

// Rect is an area, in points from the top left: of the primary display for a
// window, and of its container for a widget.
type Rect = api.Rect

// Kind says what a Widget is.
type Kind int

// Each kind names the fields of Widget that it reads, besides ID, Label, Width, Grow and Disabled.
const (
	Column   Kind = iota // Children, Gap, Pad
	Row                  // Children, Gap, Pad
	Scroll               // one child, which scrolls if it is over Height
	Space                // nothing
	Rule                 // nothing
	Text                 // Text, Style, Lines
	Document             // Text, Style, Height: read-only, and scrolls. If On from the start, it can be selected and copied
	Picture              // PNG, Width, Height: square without one
	Progress             // Fraction
	Button               // Text, Primary, Press
	Check                // Text, On, Press
	Field                // Text, Placeholder, Style, Secret, Change, Commit, Key
	Pick                 // Options, Selected, Select
	List                 // Rows, Selected, Height, Select, Press
)

// Style is a kind of text.
type Style int

// The styles. Each is a system font in a system colour.
const (
	Body Style = iota
	Strong
	Title
	Large // a search field's
	Secondary
	Small
	Good
	Bad
	Code // of fixed width
)

// Widget is a control, or a group of them. Its functions may be nil.
type Widget struct {
	Kind Kind
	// ID keeps a control, with its focus and selection, from one drawing to the next.
	ID    string
	Label string // for a screen reader, where Text does not say it

	Text, Placeholder string
	Style             Style
	Lines             int // the most that Text wraps to; no limit if zero
	PNG               []byte
	Fraction          float64
	Options           []string
	Rows              [][2]string // a title and a detail
	Selected          int

	Primary  bool // Return presses it
	On       bool
	Secret   bool
	Disabled bool

	Children      []Widget
	Gap, Pad      int
	Width, Height int  // zero for what it needs
	Grow          bool // in a Row, it takes the width that is left

	Press  func()
	Change func(text string)
	Commit func() // editing has ended
	Select func(index int)
	// Key is given "up", "down" and "return", and reports whether it took the key.
	Key func(name string) bool
}

// Manner says how a Window behaves. All float above other apps, since there is no Dock icon to find them by.
type Manner int

// The manners.
const (
	Standard Manner = iota // has a title bar, and takes the keyboard
	Launcher               // has none, takes the keyboard, and closes on losing it
	Panel                  // in a corner; takes clicks, and never the keyboard
	Toast                  // in a corner; takes nothing
	Ghost                  // dim, beside its Anchor; takes nothing
	Bar                    // a solid strip that fills its Anchor; takes nothing
)

// TakesKeyboard reports whether such a window can have the keyboard.
func (m Manner) TakesKeyboard() bool { return m <= Launcher }

// TakesClicks reports whether clicks stop at such a window.
func (m Manner) TakesClicks() bool { return m <= Panel }

// Window is a window that should be showing.
type Window struct {
	ID     string
	Title  string
	Manner Manner
	Width  int // zero for what its Body needs
	Body   Widget
	Focus  string // the ID of the widget that takes the keyboard, whenever this changes
	Anchor Rect
	Avoid  Rect // what a window in a corner must leave in view
	// Yields lets other apps' windows cover a Standard one, such as the system's when it asks for a permission.
	Yields bool
	// Stamp names what it shows, and comes back in Shown once that is on screen.
	Stamp string
	// Raise counts the times that it was asked for; it comes forward at each.
	Raise int
	// Close is called for the close button and Esc, and when a Launcher loses the keyboard.
	Close func()
}

// Shown is a window that is on screen.
type Shown struct {
	ID, Stamp string
	Manner    Manner
	Frame     Rect
	Keyboard  bool
}

// Source is what a renderer draws. None of its methods waits for the renderer.
type Source interface {
	// Windows returns all that should be showing.
	Windows() []Window
	// Handle runs one of a widget's or a window's functions.
	Handle(func())
	// Shown is told what is on screen, whenever that changes.
	Shown([]Shown)
	// MenuTracking is told when one of Leap's menus opens or closes.
	MenuTracking(open bool)
}

// Menu is the menu-bar item.
type Menu struct {
	Icon    string // idle, teaching, recording, running or attention
	Tooltip string
	// Items has the same length, and the same separators, submenus and ticks, in every Menu.
	Items []Item
}

// Item is a line of a Menu. One with neither Do nor Items is disabled.
type Item struct {
	Title              string
	Separator, Hidden  bool
	Checkable, Checked bool
	Stamp              string // changes when Do comes to mean something else under the same Title
	Items              []Item // plain ones
	Do                 func() // may be called from any goroutine, and does not wait
}
