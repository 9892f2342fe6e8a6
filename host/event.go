package host

import "time"

// EventKind says what an Event reports.
type EventKind string

// Each kind names the fields of Event that it sets.
const (
	PointerMove EventKind = "move"   // Point
	PointerDown EventKind = "down"   // Point, Button
	PointerUp   EventKind = "up"     // Point, Button
	Scroll      EventKind = "scroll" // Point
	KeyDown     EventKind = "key"    // Key, Text

	Focus   EventKind = "focus"   // PID, Ref: it took the keyboard
	Value   EventKind = "value"   // PID, Ref: its text, tick or selection changed
	Changed EventKind = "changed" // PID if known: anything else on screen changed

	Copied      EventKind = "copied" // the clipboard has new content
	FileWritten EventKind = "file"   // Text is the path

	KeysHidden EventKind = "keys hidden" // the system stopped showing keys (Secure Input)
	KeysShown  EventKind = "keys shown"
	Lost       EventKind = "lost" // Text says which channel stopped, and why
)

// UnknownText is the Text of a key that types something which the back end
// cannot name, such as a dead key.
const UnknownText = "\uFFFD"

// Event is one raw observation. It may hold a keystroke of a password, so it is
// never stored or logged; package perceive turns events into what may be.
type Event struct {
	Kind   EventKind
	At     time.Time
	Point  Point
	Button Button
	Key    Key
	Text   string // for KeyDown, what the key types; empty for shortcuts and named keys
	PID    int
	Ref    Ref
}
