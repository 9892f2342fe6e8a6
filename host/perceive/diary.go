package perceive

import (
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/host"
)

// Deed is an action of Leap's own, whose target is known and need not be worked out.
type Deed struct {
	Kind Kind // Click, Key or Set
	// Scene holds the element, as Node; -1 if there is none. Before is the window
	// just before the action, and Windows are those that were open then.
	Scene, Before *host.Scene
	Node          int
	Windows       []host.Window
	Began, Ended  time.Time

	Button host.Button
	Count  int
	Key    host.Key
	// After is the control as a Set left it, and Options are what a choice offered.
	After   host.Element
	Options []string
}

// A Diary makes of deeds the timeline that a Background session would make of a
// person doing the same, through the same privacy gate. It is not safe for concurrent use.
type Diary struct {
	f    *fuser
	deed *Deed // the last, while what is seen may be its effect
	past history
}

// NewDiary returns an empty Diary.
func NewDiary(rules *Rules) *Diary {
	d := &Diary{f: newFuser(rules), past: history{ticking: map[string]bool{}}}
	d.f.background = true
	return d
}

// Private reports whether a scene, read with the zero Scope, is of a browser's private window.
func (d *Diary) Private(scene *host.Scene) bool { return d.f.patterns.isPrivate(scene) }

// Mask returns text from the screen with Redacted for card numbers, one-time codes and the secrets in addresses.
func (d *Diary) Mask(text string) string {
	return d.f.gate.pass(Entry{Place: Place{Title: text}}, d.f.patterns, false, true).Place.Title
}

// Withholds reports whether a field's text is a secret, to go by what the field is called.
func (d *Diary) Withholds(field host.Element) bool {
	p := d.f.patterns
	return field.Role == host.Password || field.Role.IsText() && (p.secretLabel.MatchString(field.Label) || p.unattended(Entry{Kind: Set, Element: &field, Text: " "}).Text == Redacted)
}

// Did adds a deed, and ends the one before.
func (d *Diary) Did(deed Deed) {
	d.Close()
	d.deed = &deed
	at := deed.Began.Add(-time.Millisecond)
	d.past.stacks = []stack{{at, deed.Windows}}
	for _, scene := range []*host.Scene{deed.Scene, deed.Before} {
		d.past.shots = append(d.past.shots, shot{start: at, end: at, scene: scene, window: scene.Window})
	}
	if deed.Kind != Set {
		d.notePasswords()
	}
}

// Saw adds how things stand now. scene may be nil. late says that the last deed has had its time, so that numbers which change do so by themselves.
func (d *Diary) Saw(windows []host.Window, scene *host.Scene, late bool) {
	if d.deed == nil {
		return
	}
	now := time.Now()
	if d.past.stacks = append(d.past.stacks, stack{now, windows}); scene != nil {
		d.past.addShot(shot{start: now, end: now, scene: scene, window: scene.Window}, late)
	}
}

func (d *Diary) moment() moment {
	deed := d.deed
	g := gesture{kind: clicking, start: deed.Began, end: deed.Ended}
	return moment{gesture: g, past: &d.past, window: deed.Scene.Window, scene: deed.Before, until: time.Now()}
}

func (deed *Deed) element() *host.Element {
	if deed.Node < 0 {
		return nil
	}
	return new(deed.Scene.Describe(deed.Node))
}

// Followed returns what has been seen to follow the last deed.
func (d *Diary) Followed() []Effect {
	if d.deed == nil {
		return nil
	}
	return d.f.gate.pass(Entry{Effects: d.f.effects(d.moment(), d.deed.element())}, d.f.patterns, false, true).Effects
}

// Close says that nothing seen from now on is the last deed's doing.
func (d *Diary) Close() {
	if d.deed == nil {
		return
	}
	deed, m, el := d.deed, d.moment(), d.deed.element()
	edits := d.edits(m)
	switch mods, name := deed.Key.Split(); {
	case deed.Kind == Set:
		if m.kind = typing; !strings.HasPrefix(deed.After.Value, el.Value) {
			m.strokes = []host.Event{{Key: host.SelectAll}}
		}
		d.past.readings = []reading{{el: deed.After, options: deed.Options}}
		d.f.emitEdits(m, []edit{{after: deed.After, before: stateOf(*el), value: stateOf(deed.After)}})
	case edits != nil:
		d.f.emitEdits(m, edits)
	case deed.Kind == Click:
		e := (&target{scene: deed.Scene, node: deed.Node}).click()
		e.Button, e.Count, e.Effects = deed.Button, max(deed.Count, 1), d.f.effects(m, el)
		d.f.emit(m, e)
	case mods&^host.Shift == 0 && len([]rune(name)) == 1:
		d.f.emit(m, Entry{Kind: Type, Text: name, Effects: d.f.effects(m, nil)})
	default:
		e := Entry{Kind: Key, Key: deed.Key, Element: el, Effects: d.f.effects(m, el)}
		if el != nil {
			e.Twins, e.Around = twins(deed.Scene, deed.Node), bearings(deed.Scene, deed.Node)
		}
		d.f.emit(m, e)
	}
	// The page under a prompt is kept, to tell what is new in it once the prompt has gone.
	under, found := lastWhere(d.past.shots, func(s shot) bool { return s.window.ID == m.window.ID && !s.scene.Prompting() })
	if d.deed, d.past = nil, (history{ticking: d.past.ticking}); found {
		d.past.shots = []shot{under}
	}
}

// edits finds what a click or a key has set: the control that it went to, the box
// that it was the label of, or the field for which it took a suggestion.
func (d *Diary) edits(m moment) (out []edit) {
	el, after := d.deed.element(), d.past.sceneBefore(m.window.ID, m.until)
	if el == nil || d.deed.Key == host.Return {
		return nil
	}
	for _, was := range d.deed.Scene.Nodes {
		i := after.Find(was.Ref)
		if i < 0 || !was.Role.HoldsValue() || was.Role == host.Password {
			continue
		}
		now, ticks := after.Nodes[i].Element, was.Role == host.Checkbox || was.Role == host.Radio
		meant := was.Ref == el.Ref || ticks && (!el.Role.IsControl() || el.Role == host.Radio && was.Role == host.Radio) ||
			was.Role.IsText() && was.Is(host.Focused) && now.Value != "" && (el.Role == host.Option || el.Role == host.MenuItem && el.Is(host.Web))
		if meant && stateOf(now) != stateOf(was.Element) && (was.Role != host.Radio || now.Is(host.Checked)) && (!was.Role.IsText() || now.Value != "") {
			out = append(out, edit{after: now, before: stateOf(was.Element), value: stateOf(now)})
		}
	}
	return out
}

// notePasswords adds the passwords that the person, or their browser, has put in the form that a deed may send.
func (d *Diary) notePasswords() {
	deed := d.deed
	if deed.Node < 0 {
		return
	}
	for _, i := range append(deed.Scene.FormOf(deed.Node), deed.Node) {
		if el := deed.Scene.Nodes[i].Element; el.Role == host.Password && el.Length > 0 && d.f.controls[el.Ref].last == "" {
			d.f.emitEdits(d.moment(), []edit{{after: el, value: stateOf(el)}})
		}
	}
}

// Opened adds that a browser was sent to the page in a scene.
func (d *Diary) Opened(scene *host.Scene) {
	d.Close()
	now := time.Now()
	d.f.emit(moment{gesture: gesture{kind: pressing, start: now, end: now}, past: &d.past, window: scene.Window, scene: scene, until: now},
		Entry{Kind: Key, Key: host.Return, Element: &host.Element{Role: host.TextField}, Effects: []Effect{{Kind: Navigated, Text: scene.URL}}})
}

// Timeline ends the last deed, and returns the entries as they may be stored.
func (d *Diary) Timeline() []Entry {
	d.Close()
	return slices.Clone(d.f.timeline())
}
