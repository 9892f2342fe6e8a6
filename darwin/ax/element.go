package ax

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
	"unsafe"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/host"
)

// describe translates a node that was inspected.
func (r *reader) describe(n node, s setting) host.Element {
	v := n.values
	e := host.Element{Ref: r.refs.name(n.el), Role: r.neutral(n, s), Bounds: n.frame, Origin: s.origin, Hint: r.Text(v[attrPlaceholder]),
		ID: cmp.Or(r.Text(v[attrDOMID]), r.Text(v[attrIdentifier])), Class: strings.Join(r.Texts(v[attrDOMClasses]), " ")}
	if strings.HasPrefix(e.ID, "_NS:") { // AppKit's own numbering, which changes from build to build
		e.ID = ""
	}
	on := r.True(v[attrValue])
	for _, m := range [...]struct {
		when bool
		then host.State
	}{
		{s.hides(n), host.Offscreen},
		{r.False(v[attrEnabled]) && e.Role.IsControl() && (s.web || e.Role != host.TextArea), host.Disabled},
		{r.True(v[attrFocused]) && (s.web || !s.inRow || e.Role.IsControl()), host.Focused}, // cells echo their table's focus
		{on && (e.Role == host.Checkbox || e.Role == host.Radio) || r.Text(v[attrMark]) != "", host.Checked},
		{r.True(v[attrSelected]) || on && e.Role == host.PageTab, host.Selected},
		{r.True(v[attrExpanded]) || on && n.role == roleDisclosure, host.Expanded},
		{r.True(v[attrHasPopup]) || n.role == rolePopUp || n.role == roleMenuButton || n.role == roleComboBox, host.HasPopup},
		{r.True(v[attrRequired]), host.Required},
		{r.Equal(n.el, s.defaultButton), host.Default},
		{s.web || e.Role == host.Page, host.Web},
		{s.web && inline(n), host.Inline},
		{s.web && r.pressable(n, e.Role), host.Pressable},
		// An app may not hear of a text field that is set, and a save panel takes a path that is set as a name.
		{!s.web && e.Role == host.TextArea && r.settable(n.el, attrValue), host.Settable},
	} {
		if m.when {
			e.State |= m.then
		}
	}
	r.readValue(n, s, &e)
	e.Name = r.nameOf(n, s, e)
	if e.Role == host.Page { // Safari's is as tall as the document
		inner := r.within(s, n)
		e.Bounds, e.Origin = inner.clip, inner.origin
	}
	return e
}

func (r *reader) pressable(n node, role host.Role) bool {
	switch role {
	case host.PushButton, host.Link, host.Checkbox, host.Radio, host.PageTab, host.MenuItem:
		return true
	case host.Group, host.Image, host.Cell, host.Row, host.Option:
		return r.offers(n.el, actionPress)
	}
	return false
}

func (r *reader) nameOf(n node, s setting, e host.Element) string {
	title, description := r.Text(n.values[attrTitle]), r.Text(n.values[attrDescription])
	switch {
	case e.Role == host.Text, e.Role == host.Option && n.role == roleStaticText:
		return cmp.Or(r.Text(n.values[attrValue]), title, description)
	case e.Role == host.Choice && host.Tidy(title) == e.Value: // some are named after their selected option
		title = ""
	}
	name := cmp.Or(title, description)
	if label := r.link(n.values, attrTitleElement); title == "" && label != 0 && (e.Role.IsControl() || e.Role == host.Group) {
		name = cmp.Or(r.words(label, 0), name)
	}
	if name == "" && e.Role == host.PushButton && !s.web { // an icon, or a window's close button
		more := r.get(n.el, attrHelp, attrRoleDescription)
		if name = r.Text(more[attrHelp]); n.subrole != "" {
			name = cmp.Or(r.Text(more[attrRoleDescription]), name)
		}
	}
	return name
}

// words returns the text of a label, without that of a field inside it.
func (r *reader) words(label cf.Ref, depth int) string {
	v := r.get(label, attrRole, attrValue, attrTitle, attrChildren)
	role, text := r.Text(v[attrRole]), ""
	switch {
	case role == roleStaticText:
		text = cmp.Or(r.Text(v[attrValue]), r.Text(v[attrTitle]))
	case role != roleGroup && role != roleLink && role != roleHeading:
		return ""
	}
	if text == "" && depth < 3 {
		for _, kid := range r.Items(v[attrChildren]) {
			text += r.words(kid, depth+1)
		}
	}
	return cmp.Or(text, r.Text(v[attrTitle]))
}

func (r *reader) readValue(n node, s setting, e *host.Element) {
	value := n.values[attrValue]
	number, numeric := r.Number(value)
	switch e.Role {
	case host.Password: // a browser gives a bullet for each character; AppKit gives nothing to rely on
		if e.Length = -1; s.web && value != 0 {
			e.Length = utf8.RuneCountInString(r.Text(value))
		}
	case host.TextField, host.TextArea:
		if e.Value = r.Text(value); n.subrole == subroleSearch {
			e.Format = "search"
		} else if n.role == roleIncrementor {
			e.Format = "number"
		}
		if numeric { // the number is rounded, and is 0 while the field is blank
			if e.Value = r.Text(r.one(n.el, attrValueDescription)); e.Value == "" && number != 0 {
				e.Value = strconv.FormatFloat(number, 'f', -1, 32)
			}
		}
	case host.Choice:
		e.Value = host.Tidy(r.Text(value))
	case host.Link:
		e.Address = host.LinkAddress(r.Text(n.values[attrURL]))
	case host.Slider:
		if e.Value = r.Text(value); numeric {
			e.Value = strconv.FormatFloat(number, 'f', -1, 32)
		}
	case host.MenuItem:
		if e.Is(host.Checked) { // one that could have a tick, but has none, does not say so
			e.Format = host.Checkable
		}
	case host.Date:
		e.Segments = r.segments(r.Items(n.values[attrChildren]), 0)
		switch {
		case n.role == roleTimeField, len(e.Segments) > 1 && !slices.ContainsFunc(e.Segments, func(s host.Segment) bool { return s.Max > 59 }):
			e.Format = "time"
		case len(e.Segments) == 2:
			e.Format = "month"
		case len(e.Segments) > 3:
			e.Format = "datetime-local"
		default:
			e.Format = "date"
		}
		e.Value = host.JoinDate(e.Segments, e.Format)
		if slices.ContainsFunc(e.Segments, func(s host.Segment) bool { return s.Focused }) {
			e.State |= host.Focused
		}
	}
}

func (r *reader) segments(parts []cf.Ref, depth int) (out []host.Segment) {
	for _, part := range parts {
		v := r.get(part, attrRole, attrValue, attrValueDescription, attrMin, attrMax, attrFocused, attrChildren)
		switch role := r.Text(v[attrRole]); {
		case role == roleIncrementor:
			seg := host.Segment{Ref: r.refs.name(part), Min: r.Int(v[attrMin]), Max: r.Int(v[attrMax]), Value: r.Int(v[attrValue]), Focused: r.True(v[attrFocused])}
			shown := cmp.Or(r.Text(v[attrValueDescription]), r.Text(v[attrValue]))
			if n, err := strconv.Atoi(shown); err == nil {
				seg.Value = n
			}
			// A zero that was entered is padded; a blank shows dashes, letters or a bare 0.
			seg.Blank = seg.Value == 0 && (shown == "0" || !strings.ContainsFunc(shown, unicode.IsDigit))
			out = append(out, seg)
		case role == roleGroup && depth < 3:
			out = append(out, r.segments(r.Items(v[attrChildren]), depth+1)...)
		}
	}
	return out
}

// whole drops from a lineage the parts of the control that it begins in.
func whole(line []node) []node {
	for i, n := range line[:min(len(line), 8)] {
		switch n.role {
		case rolePopUp, roleDateField, roleTimeField, roleDateTime, roleTextField, roleTextArea:
			return line[i:]
		case roleMenuItem, roleMenu, roleIncrementor, roleGroup, roleStaticText:
		default:
			return line
		}
	}
	return line
}

// read reads the control that an element is, or is a part of.
func (r *reader) read(el cf.Ref) (host.Element, node, error) {
	line := whole(r.lineage(el))
	if len(line) == 0 {
		return host.Element{}, node{}, host.ErrGone
	}
	s := r.settingOf(line)
	n := r.inspect(line[0].el, s.web)
	if n.role == "" {
		return host.Element{}, n, host.ErrGone
	}
	return r.describe(n, s), n, nil
}

// Read implements host.Reader.
func (c *Client) Read(ctx context.Context, ref host.Ref) (e host.Element, err error) {
	ref, _, _ = splitOption(ref)
	err = c.on(ctx, ref, func(r *reader, el cf.Ref) (err error) {
		e, _, err = r.read(el)
		return err
	})
	return e, err
}

// At implements host.Reader.
func (c *Client) At(ctx context.Context, w host.Window, p host.Point) (chain []host.Ref, err error) {
	err = c.with(ctx, func(r *reader) error {
		if w.PID == c.self {
			return errOwn
		}
		for _, n := range r.lineage(r.hit(r.app(w.PID), p)) {
			chain = append(chain, c.refs.name(n.el))
		}
		return nil
	})
	return chain, err
}

// Caret implements host.CaretReader.
func (c *Client) Caret(ctx context.Context, field host.Ref) (caret host.Rect, err error) {
	err = c.on(ctx, field, func(r *reader, el cf.Ref) error {
		n := r.glance(el, attrSelection)
		if n.role == "" {
			return host.ErrGone
		}
		selection, ok := unbox[objc.Range](r, n.values[attrSelection], boxRange)
		end := selection.Location + selection.Length
		// Many apps give no bounds for an empty range, but do for the character before it.
		for back := 0; ok && back <= min(end, 1) && caret.H == 0; back++ {
			part := r.Own(c.c.Box(boxRange, unsafe.Pointer(&objc.Range{Location: end - back, Length: back})))
			bounds, _ := unbox[objc.Rect](r, r.fetch(el, func(into *cf.Ref) int32 { return c.c.Ask(el, r.String(attrBoundsForRange), part, into) }), boxRect)
			b := rect(bounds)
			if b = (host.Rect{X: b.X + back*b.W, Y: b.Y, W: 1, H: b.H}); !b.Intersect(n.frame).Empty() {
				caret = b
			}
		}
		return nil
	})
	return caret, err
}
