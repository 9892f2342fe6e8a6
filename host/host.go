// Package host describes a desktop as plain data, and the three things that
// Leap does with one: observe it, read it and act on it.
//
// Nothing here names a platform. A back end translates its own roles, keys and
// app identities into these types and makes no decisions of its own.
package host

import (
	"context"
	"errors"
)

// Errors that every back end reports in the same way.
var (
	// ErrGone means that an element or window no longer exists.
	ErrGone = errors.New("the element is gone")
	// ErrHung means that an app did not answer within the back end's time-out.
	ErrHung = errors.New("the app is not responding")
	// ErrNoElements means that a window exposes nothing to accessibility.
	ErrNoElements = errors.New("the app exposes no elements")
)

// Host is one desktop. Its methods are safe for concurrent use.
type Host interface {
	Observer
	Reader
	Actor
	// Session names the login session or display, for the lock that lets one
	// profile at a time use it.
	Session() string
	// Check reports on each thing that the back end needs.
	Check(ctx context.Context) []Check
	Close() error
}

// A Channel is one source of events.
type Channel interface {
	// Start returns once the channel is live, and calls emit for each event
	// until ctx ends. emit never blocks.
	Start(ctx context.Context, emit func(Event)) error
}

// ChannelFunc makes a function a Channel.
type ChannelFunc func(ctx context.Context, emit func(Event)) error

// Start calls f.
func (f ChannelFunc) Start(ctx context.Context, emit func(Event)) error { return f(ctx, emit) }

// Observer offers a desktop's channels. They only listen: none may hold or
// delay input, and none watches anything until it is started.
type Observer interface {
	// Input reports the person's pointer and keys, never the Actor's own.
	Input() Channel
	// Changes reports Focus, Value and Changed events.
	Changes() Channel
	// Copies reports a Copied event when the clipboard changes.
	Copies() Channel
	// Files reports a FileWritten event for files in the given folders.
	Files(folders []string) Channel
}

// Reader reads the desktop. No method returns the text of a password field.
type Reader interface {
	// Windows lists other processes' windows, front to back. It never waits on an app.
	Windows(ctx context.Context) ([]Window, error)
	// Scene reads a window together with the menus that are open over it.
	Scene(ctx context.Context, w Window, scope Scope) (*Scene, error)
	// Read reads one element afresh. Given a part of a control (an option of a
	// Choice, a segment of a Date) it returns the whole control.
	Read(ctx context.Context, ref Ref) (Element, error)
	// Options lists what a Choice offers.
	Options(ctx context.Context, choice Ref) ([]Element, error)
	// At lists what the app says is at p, innermost first; nil if it cannot tell.
	At(ctx context.Context, w Window, p Point) ([]Ref, error)
	// Clipboard reads the clipboard. Concealed entries come without their text.
	Clipboard(ctx context.Context) (Clip, error)
}

// Scope narrows or widens a Scene. The zero Scope is all that shows in a
// window, and a bounded part of what is scrolled out of view.
type Scope struct {
	Page bool // only the web page, if the window shows one
	Deep bool // much more of what is scrolled out of view; slow
}

// Actor acts on the desktop. A nil error means that the request was sent, not
// that it had an effect: callers must read that back.
type Actor interface {
	Activate(ctx context.Context, w Window) error
	Launch(ctx context.Context, l Launch) error
	Do(ctx context.Context, a Action) error
}

// Launch asks for an installed app to be started.
type Launch struct {
	App string   // an App.ID
	URL string   // a page to open; optional
	Dir string   // the working folder
	Env []string // the environment; nil means Leap's own
}

// Clip is the clipboard's content.
type Clip struct {
	Text      string
	Concealed bool // its owner marked it as a secret
}

// Check is one line of `leap doctor`.
type Check struct {
	Name   string
	OK     bool
	Detail string // what was found and, if it is not OK, what to do
}

// Front returns the window that has the keyboard.
func Front(windows []Window) (Window, bool) {
	for _, w := range windows {
		if w.Active {
			return w, true
		}
	}
	return Window{}, false
}

// WindowAt returns the topmost window that holds p.
func WindowAt(windows []Window, p Point) (Window, bool) {
	for _, w := range windows {
		if !w.Minimized && w.Bounds.Has(p) {
			return w, true
		}
	}
	return Window{}, false
}
