package perceive

import (
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/leap-app/leap/host"
)

// longestTypeAhead is the most that a person types to pick an option which is chosen already.
const longestTypeAhead = 5

func (f *fuser) takeKeys(m moment) {
	focused := f.focused(m)
	if bar := f.addressBar(m); bar != nil {
		focused = []host.Element{*bar}
	}
	if len(focused) > 0 && f.breaksLine(m, focused[0]) {
		m.kind, m.key, m.strokes = typing, "", []host.Event{{Text: "\n"}}
	}
	edits := f.edits(m, append(focused, m.passedThrough()...))
	if !slices.ContainsFunc(edits, func(e edit) bool { return e.after.Role == host.Password || strings.Contains(e.value, m.typed()) }) {
		for _, late := range f.shownLater(m) { // the others are late echoes of earlier keys
			edits = append(slices.DeleteFunc(edits, func(e edit) bool { return e.after.Ref == late.after.Ref }), late)
		}
	}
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
	case len(m.typed()) > longestTypeAhead && !role.IsText() && role != host.Date && f.previous.key == host.Tab:
		f.emit(m, Entry{Kind: Gap, Text: "some typing came faster than the app told where the keyboard was, and was not recorded; teach it again a little slower"})
	}
	if m.kind != typing {
		f.composed = false
	}
}

// addressBar returns a browser's own field if the person has been typing in it and has not left it. While its
// suggestions show, the browser may say that the keyboard is nowhere, or still where it was in the page.
func (f *fuser) addressBar(m moment) *host.Element {
	_, name := m.key.Split()
	last, _ := lastWhere(f.entries, func(e Entry) bool { return e.Kind != Key || e.Key != host.Delete && e.Key != "up" && e.Key != "down" })
	if m.kind != pressing || name != "return" && name != "delete" || last.Kind != Set || last.Place.URL == "" || last.Place.Window != m.window.ID ||
		last.Element.Is(host.Web) || last.Element.Role != host.TextField || m.scene != nil && m.scene.Prompting() {
		return nil
	}
	return last.Element
}

// shownLater finds the field that took some typing after a Tab by its text, or a password by its length, where a busy app never said that it had the keyboard.
func (f *fuser) shownLater(m moment) []edit {
	if m.scene == nil || m.kind != typing || f.previous.key != host.Tab || len(m.typed()) <= 3 {
		return nil
	}
	for _, n := range m.scene.Nodes {
		holds := func(el host.Element) bool {
			return el.Role == host.TextField && el.Value == m.typed() || el.Role == host.Password && el.Length == utf8.RuneCountInString(m.typed())
		}
		if !n.Role.IsText() || holds(n.Element) {
			continue
		}
		for _, s := range m.past.sightings(n.Ref, m.start) {
			if holds(s.el) && s.at.Before(m.end.Add(dateLag)) && (n.Role != host.Password || m.next.key != host.Tab) {
				return []edit{{after: s.el, before: stateOf(n.Element), value: stateOf(s.el)}}
			}
		}
	}
	return nil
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
	if text == "" || m.scene == nil {
		return
	}
	if len(effects) == 0 { // a busy display may show them only after the next key
		late := m
		late.until = latest(m.until, m.end.Add(2*echoLag))
		if !slices.ContainsFunc(m.scene.Nodes, func(n host.Node) bool { return n.Format == host.Display }) || m.next.kind != pressing || len(f.effects(late, nil)) == 0 {
			return
		}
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
			// One that comes after the next click or Tab may be that one's doing.
			if at.Before(f.previous.end.Add(focusLag)) && (!m.next.movesFocus() || at.Before(m.next.start)) && (f.previous.key.Moves() || m.kind == typing) && m.key != host.Tab {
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
	if digits := m.typed(); m.scene != nil && len(digits) > 3 && strings.Trim(digits, "0123456789") == "" && m.next.key == host.Tab {
		for _, n := range m.scene.Nodes {
			if n.Role == host.Date && slices.ContainsFunc(m.past.sightings(n.Ref, m.start), func(s sighting) bool {
				return s.at.Before(m.end.Add(dateLag)) && s.el.Value != n.Value && len(s.el.Value) > 3 && strings.Contains(digits, s.el.Value[:4])
			}) {
				return []host.Element{n.Element}
			}
		}
	}
	if m.scene == nil || m.kind != typing && !m.key.Moves() || m.key == host.Tab || m.next.key != host.Tab || len(m.strokes) > 3 || m.next.start.Sub(m.start) > focusLag/4 {
		return nil
	}
	for _, n := range m.scene.Nodes {
		if n.Role.HoldsValue() && slices.ContainsFunc(m.past.sightings(n.Ref, m.start), func(s sighting) bool {
			fits := n.Role == host.Choice || n.Role == host.Checkbox || n.Role == host.Radio || s.el.Value != "" && s.el.Value == m.typed()
			return fits && s.at.Before(m.end.Add(echoLag)) && s.done.Before(m.nextClick) && stateOf(s.el) != stateOf(n.Element)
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
