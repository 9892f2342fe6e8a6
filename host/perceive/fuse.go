package perceive

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/leap-app/leap/host"
)

const (
	// focusLag is how long after an input its focus event may arrive.
	focusLag = 250 * time.Millisecond
	// echoLag is how long after a key the field may show it.
	echoLag = 400 * time.Millisecond
	// dateLag is longer: a date is read a segment at a time, and has no value until the last is in.
	dateLag = 4 * echoLag
)

// fuser joins gestures with the history around them, making entries. It holds
// what must be remembered from one gesture to the next.
type fuser struct {
	rules      *Rules
	patterns   *patterns
	background bool

	entries  []Entry
	warnings []string
	gate     gate
	controls map[host.Ref]control
	copies   []copied
	previous gesture
	clicked  *target       // by the last click
	choosing *host.Element // the choice whose pop-up is probably open
	composed bool          // the last typing went through an input method
	skipped  string        // why the gestures since the last entry left none
}

func newFuser(rules *Rules) *fuser {
	return &fuser{rules: rules, patterns: newPatterns(), controls: map[host.Ref]control{}, previous: gesture{kind: missing}}
}

func (f *fuser) clone() *fuser {
	c := *f
	c.entries, c.warnings, c.copies = slices.Clone(f.entries), slices.Clone(f.warnings), slices.Clone(f.copies)
	c.gate, c.controls = f.gate.clone(), maps.Clone(f.controls)
	return &c
}

// timeline returns the entries as they may be stored.
func (f *fuser) timeline() []Entry {
	out := make([]Entry, len(f.entries))
	afterSecret := false
	for i, e := range f.entries {
		afterSecret = afterSecret || e.Secret
		if f.background {
			e = f.patterns.unattended(e)
		}
		out[i] = f.gate.pass(e, f.patterns, afterSecret, f.background)
	}
	return out
}

// moment is one gesture with what is known around it.
type moment struct {
	gesture
	past      *history
	window    host.Window
	scene     *host.Scene // the window before the gesture; nil if it could not be read
	level     Level
	next      gesture   // the next one that Leap may see; its start is far off if there is none
	nextClick time.Time // when the pointer is next used; far off if it is not
	until     time.Time // the end of the time in which what happens is this gesture's doing
}

// fuse takes gestures in order, as long as what follows each is known: that is,
// while the next began by the time known. It returns how many it took.
func (f *fuser) fuse(past *history, list []gesture, known time.Time) int {
	for i, g := range list {
		m := f.situate(past, g)
		m.next = gesture{kind: missing, start: forever(g.end).Add(-time.Hour)}
		m.until, m.nextClick = m.next.start, m.next.start
		if j := slices.IndexFunc(list[i+1:], func(n gesture) bool { return n.kind <= dragging }); j >= 0 {
			m.nextClick = list[i+1+j].start
		}
		// Reaching for a terminal to stop teaching does not cut an action's effects short.
		if j := slices.IndexFunc(list[i+1:], func(n gesture) bool { return f.situate(past, n).level < Opaque }); j >= 0 {
			m.next, m.until = list[i+1+j], list[i+1+j].start
		}
		if m.until.After(known) {
			return i
		}
		if len(f.entries) >= MaxEntries {
			f.warn(fmt.Sprintf("a demonstration holds at most %d actions, and the rest is not recorded; stop, and teach the task in parts", MaxEntries))
			continue
		}
		f.take(m)
		f.previous = g
	}
	return len(list)
}

// situate finds the window that a gesture went to, and how much of it may be recorded.
func (f *fuser) situate(past *history, g gesture) moment {
	m := moment{gesture: g, past: past}
	if g.kind == missing {
		return m
	}
	windows := past.windowsAt(g.start)
	w, ok := host.Front(windows)
	if g.kind == typing { // the window manager may still be handing over the keyboard
		w, ok = host.Front(past.windowsAt(g.end))
		if first, _ := host.Front(windows); f.rules.level(first, "") >= Opaque && g.end.Sub(g.start) > focusLag {
			w = first
		}
	}
	if g.kind <= scrolling && !onMenu(past.sceneBefore(w.ID, g.start), g.at) {
		w, ok = host.WindowAt(windows, g.at)
	}
	m.window, m.scene = w, past.sceneBefore(w.ID, g.start)
	if m.level = Deny; ok {
		m.level = f.rules.level(w, m.place().URL)
	}
	if el, ok := past.focusAt(w, g.start); ok && el.Role == host.Terminal && g.kind >= typing {
		m.level = Deny
	}
	return m
}

func (m moment) place() Place { return placeOf(m.window, m.scene) }

func placeOf(w host.Window, scene *host.Scene) Place {
	p := Place{App: w.App, Window: w.ID, Title: w.Title, Dialog: w.Dialog}
	if scene != nil {
		p.URL = scene.URL
	}
	return p
}

func (f *fuser) take(m moment) {
	if m.kind == missing {
		if m.why != pausedGap {
			f.warn(m.why)
		}
		f.entries = append(f.entries, Entry{Seq: len(f.entries), At: m.start, Kind: Gap, Text: m.why})
		f.choosing, f.clicked = nil, nil
		return
	}
	if m.level >= Opaque {
		if m.level == Opaque {
			f.turnTo(m, Place{App: m.window.App})
		}
		if m.kind == typing && len(f.entries) > 0 && m.window.App.IsTerminal() {
			f.skipped = "what is typed in a terminal is never recorded"
		}
		return
	}
	if last, _ := m.past.before(m.window.ID, m.until); m.scene == nil && last.scene == nil && m.kind != scrolling {
		why := blindWarning(m.window, last.err)
		if f.warn(why); len(f.entries) == 0 || f.entries[len(f.entries)-1].Text != why {
			f.emit(m, Entry{Kind: Gap, Text: why})
		}
		return
	}
	switch m.kind {
	case clicking, dragging:
		f.takePointer(m)
	case scrolling:
		f.emit(m, Entry{Kind: Scroll, Effects: f.effects(m, nil)})
	default:
		f.takeKeys(m)
	}
}

func blindWarning(w host.Window, err error) string {
	if err == nil || errors.Is(err, host.ErrHung) {
		err = host.ErrHung
	}
	return fmt.Sprintf("nothing done in %s can be learned: %v", w.App.Name, err)
}

func (f *fuser) warn(text string) {
	if !slices.Contains(f.warnings, text) {
		f.warnings = append(f.warnings, text)
	}
}

func (f *fuser) turnTo(m moment, p Place) {
	last, _ := lastWhere(f.entries, func(e Entry) bool { return e.Place.App.ID != "" })
	if last.Place.App != p.App || last.Place.Window != p.Window {
		f.entries = append(f.entries, reduce(Entry{Seq: len(f.entries), At: m.start, Kind: Switch, Place: p}, m.level))
	}
}

// emit completes an entry and adds it to the timeline.
func (f *fuser) emit(m moment, e Entry) {
	if f.skipped != "" {
		f.entries = append(f.entries, Entry{Seq: len(f.entries), At: m.start, Kind: Gap, Text: f.skipped})
		f.skipped = ""
	}
	if e.Place.App.ID == "" {
		e.Place = m.place()
	}
	f.turnTo(m, e.Place)
	e.Seq, e.At = len(f.entries), m.end
	if e.Kind == Click || e.Kind == Key {
		e.Copied = f.copyBy(m, e.Seq)
	}
	if m.scene != nil && len(e.Effects) > 0 {
		for _, l := range m.scene.Lines() {
			if shape := Shape(l.Text); m.past.ticking[shape] && len(shape) < maxLine && len(e.Ambient) < maxNewLines && !slices.Contains(e.Ambient, shape) {
				e.Ambient = append(e.Ambient, shape)
			}
		}
	}
	for i, effect := range e.Effects {
		e.Effects[i].Text, e.Effects[i].Was = f.markCopies(effect.Text), f.markCopies(effect.Was)
	}
	f.entries = append(f.entries, reduce(f.withoutCopies(e), m.level))
}

// describe returns an element with its context, as it was before the gesture.
func (m moment) describe(el host.Element) *host.Element {
	if scene, i := m.past.holding(el.Ref, m.start); scene != nil {
		el = scene.Describe(i)
	} else {
		el.Label = host.Tidy(el.Name)
	}
	return &el
}
