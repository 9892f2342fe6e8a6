package host

import (
	"net/url"
	"strings"
	"unicode"
)

// Ref is a back end's handle on an element, valid while that element exists.
type Ref string

// Role is what kind of thing an element is, on any platform.
type Role string

// Controls: what a person acts on.
const (
	PushButton Role = "button"
	Link       Role = "link"
	TextField  Role = "text field"
	TextArea   Role = "text area"
	Password   Role = "password field"
	Date       Role = "date field" // a date, a time or both, entered in Segments
	Checkbox   Role = "checkbox"
	Radio      Role = "radio button"
	Choice     Role = "choice" // a pop-up or list with one selected option
	Option     Role = "option"
	Slider     Role = "slider"
	PageTab    Role = "tab"
	Menu       Role = "menu"
	MenuItem   Role = "menu item"
)

// Content and structure.
const (
	Text     Role = "text"
	Heading  Role = "heading"
	Image    Role = "image"
	Status   Role = "status" // an alert or live region
	List     Role = "list"
	Table    Role = "table"
	Row      Role = "row"
	Cell     Role = "cell"
	Group    Role = "group"
	Page     Role = "page" // a web document
	Dialog   Role = "dialog"
	Frame    Role = "window"
	Terminal Role = "terminal"
	Scroller Role = "scroll bar"
)

// IsText reports whether a person types free text into the role.
func (r Role) IsText() bool { return r == TextField || r == TextArea || r == Password }

// HoldsValue reports whether the role has a value or a tick that a person sets.
func (r Role) HoldsValue() bool {
	return r.IsText() || r == Date || r == Checkbox || r == Radio || r == Choice || r == Slider
}

// IsControl reports whether the role is one that a person acts on.
func (r Role) IsControl() bool {
	return r.HoldsValue() || r == PushButton || r == Link || r == Option || r == PageTab || r == Menu || r == MenuItem
}

// State is a set of facts about an element.
type State uint16

// The facts. Their values are stored, so new ones go last. The zero State is an ordinary enabled element on screen.
const (
	Offscreen State = 1 << iota // scrolled out of view
	Disabled
	Focused
	Checked
	Selected
	Expanded
	HasPopup
	Pressable // Invoke does what a click does
	Settable  // SetValue works
	Inline    // a container that does not break a line of text
	Web       // part of a web page
	Default   // the button that Return presses
	Required  // a field that its form does not take empty
)

// Formats of elements other than fields.
const (
	Display   = "display"   // a Text that is a read-only view, such as a calculator's
	Checkable = "checkable" // a MenuItem with a tick
)

// Element is what was read of one element at one time.
type Element struct {
	Ref   Ref    `json:"ref,omitempty"`
	Role  Role   `json:"role"`
	Name  string `json:"name,omitempty"`  // its accessible name; the words of a Text
	ID    string `json:"id,omitempty"`    // the identifier that its developer gave it
	Field string `json:"field,omitempty"` // the name under which a form submits it
	Hint  string `json:"hint,omitempty"`  // its placeholder
	Class string `json:"class,omitempty"` // its style classes
	// Address is where a Link leads, as LinkAddress gives it.
	Address string `json:"address,omitempty"`
	// Format is the kind of input that it asks for: email, number, date, time...
	Format string `json:"format,omitempty"`
	// Origin is that of the page or frame that holds it.
	Origin string `json:"origin,omitempty"`
	State  State  `json:"state,omitempty"`
	Bounds Rect   `json:"bounds"`

	// Value is a field's text, a Choice's selected option, a Slider's number or
	// a Date in ISO 8601. It is always empty for a Password.
	Value string `json:"-"`
	// Length counts the characters in a Password; -1 if the system hides that.
	Length   int       `json:"-"`
	Segments []Segment `json:"-"`

	Context
}

// Context is what surrounds an element. Scene.Describe fills it in.
type Context struct {
	Label string   `json:"label,omitempty"` // what a person would call it
	Near  []string `json:"near,omitempty"`  // the closest texts, closest first
	Row   string   `json:"row,omitempty"`   // the other text in its row or list item
	// Loose says that Row comes from a card or a table without rows, and so may be no record at all.
	Loose     bool     `json:"loose,omitempty"`
	Group     string   `json:"group,omitempty"`     // the caption of the set it belongs to
	Ancestors []string `json:"ancestors,omitempty"` // named containers, innermost first
}

// Is reports whether the element has every state in s.
func (e Element) Is(s State) bool { return e.State&s == s }

// Shortened ends an Address of which a part was left out, and which other links may therefore share.
const Shortened = "…"

// LinkAddress returns what may be kept of a link's address: the host and path
// of a web address, and nothing of any other. Credentials, the query, the
// fragment and the path from the first part that could be a token or a mail
// address are left out, since they may be secret.
func LinkAddress(address string) string {
	const longestPath = 200
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" {
		return ""
	}
	path, cut := "", strings.ContainsAny(address, "?#")
	for part := range strings.FieldsFuncSeq(u.Path, func(r rune) bool { return r == '/' }) {
		if couldBeToken(part) || strings.ContainsAny(part, "@;=") || len(path)+len(part) > longestPath {
			cut = true
			break
		}
		path += "/" + part
	}
	if cut {
		path += Shortened
	}
	return strings.ToLower(u.Host) + path
}

// couldBeToken reports whether a part of a path is too long for a number or a name, and is not plain words.
func couldBeToken(part string) bool {
	const longestName, longestWord = 11, 19
	mixed := strings.ContainsFunc(part, unicode.IsDigit) || part != strings.ToLower(part)
	return mixed && len(part) > longestName || len(part) > longestWord && !strings.ContainsAny(part, "-_")
}

// Tidy collapses white space and drops invisible marks, so that texts which
// look the same compare equal.
func Tidy(s string) string {
	return strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch r {
		case '\uFFFC', '\u200B', '\u200E', '\u200F', '\uFEFF':
			return -1
		}
		return r
	}, s)), " ")
}
