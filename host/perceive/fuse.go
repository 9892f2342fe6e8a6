package perceive

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/host"
)

const (
	// focusLag is how long after an input its focus event may arrive.
	focusLag = 250 * time.Millisecond
	// echoLag is how long after a key the field may show it.
	echoLag = 400 * time.Millisecond
)

// fuser joins gestures with the history around them, making entries. It holds
// what must be remembered from one gesture to the next.
type fuser struct {
	rules    *Rules
	patterns *patterns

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
		out[i] = f.gate.pass(e, f.patterns, afterSecret)
	}
	return out
}

// moment is one gesture with what is known around it.
type moment struct {
	gesture
	past   *history
	window host.Window
	scene  *host.Scene // the window before the gesture; nil if it could not be read
	level  Level
	next   gesture   // the next one that Leap may see; its start is far off if there is none
	until  time.Time // the end of the time in which what happens is this gesture's doing
}

// fuse takes gestures in order, as long as what follows each is known: that is,
// while the next began by the time known. It returns how many it took.
func (f *fuser) fuse(past *history, list []gesture, known time.Time) int {
	for i, g := range list {
		m := f.situate(past, g)
		m.next = gesture{kind: missing, start: forever(g.end).Add(-time.Hour)}
		m.until = m.next.start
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
	for i, effect := range e.Effects {
		e.Effects[i].Text, e.Effects[i].Was = f.markCopies(effect.Text), f.markCopies(effect.Was)
	}
	f.entries = append(f.entries, reduce(f.withoutCopies(e), m.level))
}

func (f *fuser) takeKeys(m moment) {
	focused := f.focused(m)
	if len(focused) > 0 && m.breaksLine(focused[0]) {
		m.kind, m.key, m.strokes = typing, "", []host.Event{{Text: "\n"}}
	}
	edits := f.edits(m, append(focused, m.passedThrough()...))
	if m.scene != nil {
		slices.SortStableFunc(edits, func(a, b edit) int { return m.scene.Find(a.after.Ref) - m.scene.Find(b.after.Ref) })
	}
	// A password that grew before a key says nothing about that key.
	if m.kind == pressing && !pastes(m.key) && len(edits) == 1 && edits[0].after.Role == host.Password {
		f.emitEdits(m, edits)
		edits = nil
	}
	var focus *host.Element
	if len(focused) > 0 {
		focus = &focused[0]
	}
	role := host.Group
	if focus != nil {
		role = focus.Role
	}
	mods, name := m.key.Split()
	activates := m.key == host.Return || m.kind == typing && m.typed() == " "
	wasChoosing := f.choosing != nil
	if m.key == host.Escape || m.key == host.Tab || m.key == host.Return || role != host.Choice && role != host.Date {
		f.choosing = nil
	}
	if role == host.Choice && !wasChoosing && (activates || m.key == "alt+down") {
		f.choosing = focus
	}
	switch {
	case len(edits) > 0:
		f.emitEdits(m, edits)
	case name == "tab" && mods&(host.Alt|host.Super) != 0, mods&host.Super != 0: // the window manager's
	case wasChoosing && (activates || m.key == host.Escape), f.choosing != nil && !slices.ContainsFunc(f.effects(m, nil), isOutcome):
	case m.key == host.Return && f.composed && !slices.ContainsFunc(f.effects(m, nil), isOutcome): // it accepted the composition
	case activates && f.pressByKey(m, focus):
	case m.kind == pressing && role == host.Password && m.key != host.Return && m.key != host.Escape:
	case m.kind == pressing:
		e := Entry{Kind: Key, Key: m.key}
		if focus != nil {
			e.Element = m.describe(*focus)
		}
		e.Effects = f.effects(m, e.Element)
		f.emit(m, e)
	case m.selectsAll() && m.typed() == "":
		f.emit(m, Entry{Kind: Key, Key: host.SelectAll})
	case !slices.ContainsFunc(focused, func(el host.Element) bool { return el.Role.HoldsValue() }):
		f.takeLooseTyping(m)
	}
	if m.kind != typing {
		f.composed = false
	}
}

// pressByKey records Space or Return as a press of the menu item or button that it operates.
func (f *fuser) pressByKey(m moment, focus *host.Element) bool {
	var t *target
	if m.scene != nil {
		for i, n := range m.scene.Nodes {
			if n.Role == host.MenuItem && n.Is(host.Selected) && !n.Is(host.Offscreen) {
				t = &target{scene: m.scene, node: i}
			}
		}
	}
	// In a native window, a button keeps the focus after a click while the app takes Return for its own.
	if focus != nil && (focus.Role == host.MenuItem || t == nil && (m.place().URL != "" || m.window.Dialog || f.previous.key.Moves()) &&
		(focus.Role == host.PushButton || focus.Role == host.Link && m.key == host.Return)) {
		if scene, i := m.past.holding(focus.Ref, m.start); scene != nil {
			t = &target{scene: scene, node: i}
		}
	}
	if t == nil || t.scene.Nodes[t.node].Role == host.MenuItem && t.scene.Enclosing(t.node, host.Choice) >= 0 {
		return false
	}
	e := t.click()
	e.Count, e.Effects = 1, f.effects(m, e.Element)
	f.emit(m, e)
	return true
}

// takeLooseTyping records keys that went to no field, as a calculator's do. They
// are kept only if they visibly did something and no password field is around,
// since a password typed a moment too early looks just the same.
func (f *fuser) takeLooseTyping(m moment) {
	text, exact := m.applyTo("")
	effects := f.effects(m, nil)
	if text == "" || len(effects) == 0 || m.scene == nil {
		return
	}
	for _, s := range m.past.shots {
		near := s.scene == m.scene || s.end.After(m.start) && s.start.Before(m.end.Add(echoLag))
		if near && s.scene != nil && slices.ContainsFunc(s.scene.Nodes, func(n host.Node) bool { return n.Role == host.Password }) {
			return
		}
	}
	masked := func(e Effect) bool { return strings.ContainsAny(e.Text, "•●") || strings.Contains(e.Text, "***") }
	if !exact || slices.ContainsFunc(effects, masked) {
		f.emit(m, Entry{Kind: Gap, Text: "some typing went to no field that Leap can read, and was not recorded"})
		return
	}
	f.emit(m, Entry{Kind: Type, Text: text, Effects: effects})
}

// focused lists the elements that had the keyboard during a gesture, in order.
func (f *fuser) focused(m moment) []host.Element {
	from, to := m.start, m.end
	if f.previous.movesFocus() && m.start.Sub(f.previous.end) < focusLag {
		// The keys may have outrun the news that the focus moved.
		moved := func(r reading) bool { return r.focus && r.at.After(f.previous.start) && r.el.Role != host.Page }
		if i := slices.IndexFunc(m.past.readings, moved); i >= 0 && m.past.readings[i].at.After(from) {
			at := m.past.readings[i].at
			if at.Before(f.previous.end.Add(focusLag)) && (f.previous.key.Moves() || m.kind == typing) && (m.kind == typing || !m.key.Moves()) {
				from, to = at, latest(at, to)
			}
		}
	}
	var out []host.Element
	if el, ok := m.past.focusAt(m.window, from); ok {
		out = append(out, el)
	}
	if m.kind == typing && (m.next.kind == missing || m.next.start.Sub(m.end) > focusLag) {
		to = latest(to, m.end.Add(focusLag/2))
	}
	for _, r := range m.past.readings {
		known := slices.ContainsFunc(out, func(el host.Element) bool { return el.Ref == r.el.Ref })
		if m.kind == typing && r.focus && r.at.After(from) && !r.at.After(to) && !known {
			out = append(out, r.el)
		}
	}
	return out
}

// passedThrough lists the controls that changed while keys came faster than an
// app reports its focus, so that some may have had it unannounced.
func (m moment) passedThrough() (out []host.Element) {
	if m.scene == nil || m.kind != typing && !m.key.Moves() || m.key == host.Tab || m.next.key != host.Tab || len(m.strokes) > 3 || m.next.start.Sub(m.start) > focusLag/4 {
		return nil
	}
	for _, n := range m.scene.Nodes {
		if n.Role.HoldsValue() && slices.ContainsFunc(m.past.sightings(n.Ref, m.start), func(s sighting) bool {
			fits := n.Role == host.Choice || n.Role == host.Checkbox || n.Role == host.Radio || s.el.Value != "" && s.el.Value == m.typed()
			return fits && s.at.Before(m.end.Add(echoLag)) && stateOf(s.el) != stateOf(n.Element)
		}) {
			out = append(out, n.Element)
		}
	}
	return out
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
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
