package host

// Verb says what an Action does.
type Verb string

// Verbs that go to an element through accessibility, wherever it is.
const (
	Invoke   Verb = "invoke"    // perform Ref's default action
	SetFocus Verb = "focus"     // give Ref the keyboard
	Reveal   Verb = "reveal"    // scroll Ref into view
	Select   Verb = "select"    // choose the option Ref
	SetValue Verb = "set value" // replace the text of Ref, which must be Settable
)

// Verbs that are input, and reach whatever is under the pointer or has the keyboard.
const (
	Click    Verb = "click" // Button, Count times, at At
	Hover    Verb = "hover" // move the pointer to At
	Drag     Verb = "drag"  // from At to To
	PressKey Verb = "key"   // Key, whatever the keyboard layout
	Type     Verb = "type"  // Text in any script, without using the clipboard
)

// Action is one thing for an Actor to do. Each Verb names the fields it reads.
type Action struct {
	Verb   Verb
	Ref    Ref
	At, To Point
	Button Button
	Count  int
	Key    Key
	Text   string
}

// Button is a pointer button. The zero Button is the left one.
type Button string

// The pointer's buttons.
const (
	Left   Button = ""
	Right  Button = "right"
	Middle Button = "middle"
)
