// Package perceive turns a desktop's raw events into a timeline of what a
// person did, to which element, and what followed.
//
// Input is only listened to, never held, so an element has often changed or
// gone by the time its click is known. A watcher therefore keeps a short history
// of scenes and readings, and each gesture is matched against the history from
// before and after it:
//
//	channels → gestures ┐
//	                    ├→ fuse → privacy gate → timeline
//	watcher  → history  ┘
//
// Keys, scenes and clipboard text live only in memory. What leaves the package
// is Entry values that have passed the privacy gate.
package perceive

import (
	"fmt"
	"time"

	"github.com/leap-app/leap/host"
)

// Kind says what an Entry records.
type Kind string

// The kinds of Entry.
const (
	Click  Kind = "click"  // Element, Button, Count; also Space or Return on a button
	Drag   Kind = "drag"   // Element, To
	Scroll Kind = "scroll" //
	Key    Kind = "key"    // Key, and the focused Element if any
	Type   Kind = "type"   // Text, typed where no field took it
	Set    Kind = "set"    // Element now holds Text, or is Checked
	Switch Kind = "switch" // the person turned to Place
	Gap    Kind = "gap"    // something was not seen; Text says what and why

	// The app adds these to Record's timeline.

	Ran     Kind = "ran"     // the skill that Element's label names was run
	Command Kind = "command" // Text was run in a shell; Element's label names its program
)

// Entry is one thing on the timeline. Its JSON form is stored.
type Entry struct {
	Seq   int       `json:"seq"` // its index in the timeline
	At    time.Time `json:"at"`
	Kind  Kind      `json:"kind"`
	Place Place     `json:"place,omitzero"`

	// Element is what was acted on, as it was before the action.
	Element *host.Element `json:"element,omitempty"`
	To      *host.Element `json:"to,omitempty"`
	// Around is what else was around Element, and AroundTo around To.
	Around   Bearings `json:"around,omitzero"`
	AroundTo Bearings `json:"around_to,omitzero"`
	// Menus are the named menus that hold a clicked menu item, outermost first.
	Menus []string `json:"menus,omitempty"`
	// Quoted says that text on the screen named the clicked element in quotes.
	Quoted bool `json:"quoted,omitempty"`
	// Twins counts the other elements there with the same role and label.
	Twins  int         `json:"twins,omitempty"`
	Button host.Button `json:"button,omitempty"`
	Count  int         `json:"count,omitempty"`
	Key    host.Key    `json:"key,omitempty"`

	// Text holds Redacted where something was withheld, and Pasted marks where
	// it holds what was copied.
	Text    string   `json:"text,omitempty"`
	Checked bool     `json:"checked,omitempty"`
	Options []string `json:"options,omitempty"` // what a choice or a set of radio buttons offered
	Secret  bool     `json:"secret,omitempty"`  // the value is a secret and is not here
	// Reworked is what was pasted into the field and then changed, so that Text no longer has it whole.
	Reworked []Paste `json:"reworked,omitempty"`
	// Pastes is what Text's Pasted marks stand for. It is never stored.
	Pastes []Paste `json:"-"`
	// Appended says that Text was added after what the field already held.
	Appended bool `json:"appended,omitempty"`
	// Picked says that Text was taken from a list of suggestions in the page.
	Picked bool `json:"picked,omitempty"`
	// Restored says that the control is back at the value it had at first.
	Restored bool `json:"restored,omitempty"`

	// Copied is set if the action put text on the clipboard.
	Copied  *Source  `json:"copied,omitempty"`
	Effects []Effect `json:"effects,omitempty"`
	// Ambient has the shapes of lines that were seen to change by themselves.
	Ambient []string `json:"ambient,omitempty"`
	// Doubt says why the entry may be wrong; empty if there is no reason to think so.
	Doubt string `json:"doubt,omitempty"`
}

// Place is where something happened.
type Place struct {
	App    host.App `json:"app"`
	Window uint64   `json:"window"`
	Title  string   `json:"title,omitempty"`
	URL    string   `json:"url,omitempty"`
	Dialog bool     `json:"dialog,omitempty"`
}

// Paste is copied text that was put into an ordinary field, and so is kept as typed text is.
type Paste struct {
	Copy int    `json:"copy"` // the entry that copied it
	Text string `json:"text"`
}

// Source says where copied text came from. It never has the text itself.
type Source struct {
	// Element holds the text, with its own words removed; nil if none was found.
	Element *host.Element `json:"element,omitempty"`
	Row     *Row          `json:"row,omitempty"`
	// Before and After are the rest of the element's text.
	Before string `json:"before,omitempty"`
	After  string `json:"after,omitempty"`
}

// Marks in an Entry's text are Unicode noncharacters, which real text never holds.
const (
	// Redacted stands for text that was withheld.
	Redacted = "\uFDD2"
	// PastedPattern matches a Pasted mark and captures its number.
	PastedPattern = "\uFDD0(\\d+)\uFDD1"
)

// Pasted returns the mark that stands for the text which entry seq copied.
func Pasted(seq int) string { return fmt.Sprintf("\uFDD0%d\uFDD1", seq) }

// EffectKind says what an Effect reports.
type EffectKind string

// The kinds of Effect.
const (
	Appeared  EffectKind = "text"    // the line Text appeared
	Opened    EffectKind = "opened"  // a window or dialog called Text opened
	Closed    EffectKind = "closed"  // the window or dialog that was acted on closed
	Retitled  EffectKind = "title"   // the window is now called Text; it was Was
	Navigated EffectKind = "page"    // the page's address is now Text
	Vanished  EffectKind = "gone"    // the element that was acted on is gone
	Cleared   EffectKind = "cleared" // the field Ref was emptied
	MenuShown EffectKind = "menu"    // a menu or a list of options opened
	FormShown EffectKind = "form"    // new fields appeared
	Wrote     EffectKind = "file"    // the file Text was written
)

// Effect is something that followed an action.
type Effect struct {
	Kind EffectKind `json:"kind"`
	Text string     `json:"text,omitempty"`
	Was  string     `json:"was,omitempty"`
	Ref  host.Ref   `json:"ref,omitempty"`
	// After is how long after the action it was first seen, and Bounds where; zero if that is not known.
	After  time.Duration `json:"after,omitempty"`
	Bounds host.Rect     `json:"bounds,omitzero"`

	// The rest describe a line that appeared.

	Prominent bool `json:"prominent,omitempty"` // in a heading, an alert or a dialog
	Brief     bool `json:"brief,omitempty"`     // it went away again
	Updated   bool `json:"updated,omitempty"`   // only its numbers are new
}
