//go:build linux

package linux

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/leap-app/leap/host"
)

const (
	screenCoordinates = uint32(0)
	labelledBy        = 2  // AtspiRelationType
	embeds            = 13 // AtspiRelationType
	embeddedObject    = "\uFFFC"
	maxText           = 1 << 20 // characters read of one field
	maxDepth          = 100
)

type extents struct{ X, Y, W, H int32 }

func (e extents) rect() host.Rect {
	return host.Rect{X: int(e.X), Y: int(e.Y), W: int(e.W), H: int(e.H)}
}

func (r reader) states(o object) states { return statesOf(call[[]uint32](r, o, "Accessible.GetState")) }

func (r reader) related(o object, kind uint32) []object {
	for _, rel := range call[[]struct {
		Kind    uint32
		Targets []object
	}](r, o, "Accessible.GetRelationSet") {
		if rel.Kind == kind {
			return rel.Targets
		}
	}
	return nil
}

// traitsOf reads an object's traits, or recalls them. A field's role is always
// read afresh, since a page can turn it into a password field.
func (r reader) traitsOf(o object, s states) traits {
	t, known := r.traits.get(o)
	if known && !s.has(stEditable) {
		return t
	}
	role := r.start(o, atspi+"Accessible.GetRoleName")
	if known {
		t.role = result[string](r, role)
		return t
	}
	t.attrs = call[map[string]string](r, o, "Accessible.GetAttributes")
	if t.role = result[string](r, role); t.web() {
		t.action = call[string](r, o, "Action.GetName", int32(0))
	}
	if t.role != "" && r.err() == nil {
		r.traits.put(o, t)
	}
	return t
}

// element reads one object whose states are known.
func (r reader) element(o object, s states) (host.Element, traits) {
	name, bounds := r.startProperty(o, "Accessible", "Name"), r.start(o, atspi+"Component.GetExtents", screenCoordinates)
	t := r.traitsOf(o, s)
	e := host.Element{
		Ref: o.ref(), Role: t.neutral(s), Name: result[string](r, name), State: s.neutral(), Bounds: result[extents](r, bounds).rect(),
		Field: t.attrs["html-input-name"], Format: t.attrs["text-input-type"], Hint: t.attrs["placeholder"] + t.attrs["placeholder-text"],
	}
	if t.web() {
		e.ID, e.Class = t.attrs["id"], t.attrs["class"]
		e.State |= host.Web
	}
	if strings.HasPrefix(t.attrs["display"], "inline") && t.attrs["display"] != "inline-block" || t.attrs["display"] == "contents" {
		if e.Role == host.Group || e.Role == host.Link {
			e.State |= host.Inline
		}
	}
	if slices.Contains([]string{"click", "press", "jump", "check", "uncheck", "select", "open"}, t.action) && e.Role != host.Page {
		e.State |= host.Pressable
	}
	if !t.web() && (e.Role == host.TextField || e.Role == host.TextArea) && t.attrs["text-model"] == "" {
		e.State |= host.Settable // Chromium's own fields have a text model and no EditableText
	}
	r.readValue(o, t, &e)
	if !t.web() && e.Role.HoldsValue() && (e.Name == "" || e.Role == host.Choice) {
		e.Name = "" // GTK names a combo box after its selected option
		for _, label := range r.related(o, labelledBy) {
			e.Name += property[string](r, label, "Accessible", "Name")
		}
	}
	return e, t
}

func (r reader) readValue(o object, t traits, e *host.Element) {
	switch e.Role {
	case host.Password:
		e.Length = int(property[int32](r, o, "Text", "CharacterCount"))
	case host.TextField, host.TextArea:
		e.Value = r.text(o, 0)
		if t.role == "spin button" {
			e.Format = "number"
		}
		if t.role == "spin button" && t.web() { // Chromium's text of one goes stale
			e.Value = call[map[string]string](r, o, "Accessible.GetAttributes")["valuetext"]
		}
	case host.Text:
		if t.role == "text" { // a read-only text view, such as a calculator's display
			e.Name, e.Format = r.text(o, 0), host.Display
		}
	case host.Link:
		if t.web() {
			e.Address = host.LinkAddress(call[string](r, o, "Hyperlink.GetURI", int32(0)))
		}
	case host.MenuItem:
		if t.role == "check menu item" {
			e.Format = host.Checkable
		}
	case host.Slider:
		e.Value = strconv.FormatFloat(property[float64](r, o, "Value", "CurrentValue"), 'f', -1, 32)
	case host.Date:
		e.Segments = r.segments(o, 0)
		e.Value = host.JoinDate(e.Segments, e.Format)
	case host.Choice:
		e.Value = r.selected(o, t)
	}
}

// text reads an object's text, with that of the paragraphs embedded in it.
func (r reader) text(o object, depth int) string {
	n := property[int32](r, o, "Text", "CharacterCount")
	if n == 0 {
		return ""
	}
	text := call[string](r, o, "Text.GetText", int32(0), min(n, maxText))
	if !strings.Contains(text, embeddedObject) || depth > maxDepth {
		return text
	}
	for _, kid := range r.children(o) {
		if t := r.traitsOf(kid, 0); t.web() {
			part := r.text(kid, depth+1)
			if at := strings.Index(text, embeddedObject); at > 0 && t.attrs["display"] == "block" {
				part = "\n" + strings.TrimSuffix(part, "\n")
			}
			text = strings.Replace(text, embeddedObject, part, 1)
		}
	}
	return text
}

func (r reader) segments(o object, depth int) (out []host.Segment) {
	for _, kid := range r.children(o) {
		switch r.traitsOf(kid, 0).role {
		case "spin button":
			low, high := r.startProperty(kid, "Value", "MinimumValue"), r.startProperty(kid, "Value", "MaximumValue")
			value := r.startProperty(kid, "Value", "CurrentValue")
			shown := call[map[string]string](r, kid, "Accessible.GetAttributes")["valuetext"] // "0" while blank, else padded
			out = append(out, host.Segment{Ref: kid.ref(), Min: int(result[float64](r, low)), Max: int(result[float64](r, high)),
				Value: int(result[float64](r, value)), Blank: shown == "" || shown == "0", Focused: r.states(kid).has(stFocused)})
		case "section":
			if depth < 3 {
				out = append(out, r.segments(kid, depth+1)...)
			}
		}
	}
	return out
}

// selected names the selected option of a choice.
func (r reader) selected(choice object, t traits) string {
	o := choice
	if kids := r.children(o); t.web() && t.role == "combo box" && len(kids) > 0 {
		o = kids[0] // Chromium keeps the selection on the pop-up
	}
	if option := call[object](r, o, "Selection.GetSelectedChild", int32(0)); !option.null() {
		if name := host.Tidy(property[string](r, option, "Accessible", "Name")); name != "" {
			return name
		}
	}
	if t.web() && t.role == "combo box" { // Chromium loses track of it when the focus leaves at once, but not of its position
		attrs, options := call[map[string]string](r, choice, "Accessible.GetAttributes"), r.options(o, 0)
		if at, _ := strconv.Atoi(attrs["posinset"]); at > 0 && at <= len(options) && attrs["setsize"] == strconv.Itoa(len(options)) {
			return options[at-1].Name
		}
	}
	return ""
}

// whole returns the control that o is a part of, or o itself.
func (r reader) whole(o object, s states) (object, states) {
	part, partStates := o, s
	for range 8 {
		t := r.traitsOf(part, partStates)
		switch role := t.neutral(partStates); {
		case role == host.Choice, role == host.Date, role.IsText():
			return part, partStates
		case role == host.MenuItem, role == host.Menu, role == host.Option, partStates.has(stEditable):
		case t.role == "spin button", part != o && (t.role == "section" || t.role == "panel" || t.role == "filler"):
		default:
			return o, s
		}
		if part = r.parent(part); part.null() {
			break
		}
		partStates = r.states(part)
	}
	return o, s
}

// Read implements host.Reader.
func (h *Host) Read(ctx context.Context, ref host.Ref) (host.Element, error) {
	r := h.bus.reader(ctx)
	defer r.done()
	o := objectOf(ref)
	s := r.states(o)
	if s.has(stDefunct) {
		return host.Element{}, cmp.Or(r.err(), host.ErrGone)
	}
	inner := s
	o, s = r.whole(o, s)
	e, _ := r.element(o, s|inner&stFocused)
	if r.states(o).has(stDefunct) { // it died half-way, and what was read is blank
		return host.Element{}, cmp.Or(r.err(), host.ErrGone)
	}
	return e, r.err()
}

// Options implements host.Reader.
func (h *Host) Options(ctx context.Context, choice host.Ref) ([]host.Element, error) {
	r := h.bus.reader(ctx)
	defer r.done()
	options := r.options(objectOf(choice), 0)
	return options, r.err()
}

func (r reader) options(o object, depth int) []host.Element {
	kids := r.children(o)
	found := make([][]host.Element, len(kids))
	inParallel(len(kids), func(i int) {
		name, s := r.startProperty(kids[i], "Accessible", "Name"), r.states(kids[i])
		if role := r.traitsOf(kids[i], s).role; role == "menu item" || role == "list item" {
			found[i] = []host.Element{{Ref: kids[i].ref(), Role: host.Option, Name: host.Tidy(result[string](r, name)), State: s.neutral()}}
		} else if depth < 3 {
			found[i] = r.options(kids[i], depth+1)
		}
	})
	return slices.Concat(found...)
}

// choose selects an option: Chromium by the option's action, GTK by its index.
func (b *bus) choose(ctx context.Context, option host.Ref) error {
	r := b.reader(ctx)
	defer r.done()
	o := objectOf(option)
	s := r.states(o)
	if r.traitsOf(o, s).web() {
		return b.request(ctx, option, "Action.DoAction", int32(0))
	}
	choice, _ := r.whole(o, s)
	index := call[int32](r, o, "Accessible.GetIndexInParent")
	if choice == o {
		return cmp.Or(r.err(), errors.New("the option belongs to no list"))
	}
	return b.request(ctx, choice.ref(), "Selection.SelectChild", index)
}
