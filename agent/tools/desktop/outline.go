package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

const (
	pageLines  = 150 // of an outline that was asked for
	briefLines = 40  // of the one that follows an action
	maxText    = 400 // characters shown of a line or a field
	maxArea    = 4000
	maxOptions = 30
)

// identity is an element as it was shown. A page may use one element for another thing, which then gets another number.
type identity struct {
	window     uint64
	ref        host.Ref
	role       host.Role
	label, row string
}

func identify(scene *host.Scene, i int) identity {
	el := scene.Describe(i)
	id := identity{window: scene.Window.ID, ref: el.Ref, role: el.Role, label: el.Label}
	if el.Row != "" && (!el.Loose && !el.Role.HoldsValue() || len(scene.Twins(i)) > 1) {
		id.row = el.Row
	}
	return id
}

// usable reports whether a node gets a number.
func usable(scene *host.Scene, i int) bool {
	n := scene.Nodes[i]
	switch {
	case !reachable(scene, i), n.Parent >= 0 && scene.Enclosing(n.Parent, host.Choice, host.Date) >= 0:
		return false
	case n.Role.IsControl():
		return true
	case n.Role == host.Cell && !n.Is(host.Web):
		return scene.Label(i) != ""
	}
	return n.Is(host.Pressable) && n.Role != host.Page && n.Role != host.Text && !n.Bounds.Empty()
}

// parts lists in order the nodes that an outline has a line for, and the text of those that are only text.
func parts(scene *host.Scene) (nodes []int, texts map[int]string) {
	texts = map[int]string{}
	for _, l := range scene.Lines() {
		control := scene.Control(l.Node)
		own := usable(scene, control) && (scene.Nodes[control].Role.HoldsValue() || strings.Contains(scene.Label(control), l.Text) && len(scene.LinesIn(control)) == 1)
		if reachable(scene, l.Node) && !own && scene.Enclosing(l.Node, host.Choice, host.Date) < 0 {
			texts[l.Node] = l.Text
		}
	}
	for i, n := range scene.Nodes {
		if texts[i] != "" || usable(scene, i) || n.Role == host.Dialog && i > 0 && reachable(scene, i) {
			nodes = append(nodes, i)
		}
	}
	// The label before a field says nothing more than the field's own line.
	return slices.DeleteFunc(slices.Clone(nodes), func(i int) bool {
		at, _ := slices.BinarySearch(nodes, i)
		return texts[i] != "" && slices.ContainsFunc(nodes[max(at-1, 0):min(at+2, len(nodes))], func(j int) bool {
			return scene.Nodes[j].Role.HoldsValue() && scene.Label(j) == strings.TrimRight(texts[i], " :*")
		})
	}), texts
}

// outline returns one page of a window's outline. Page 0 is the part that is in view.
func (d *Desk) outline(ctx context.Context, scene *host.Scene, page, size int) string {
	var b strings.Builder
	if b.WriteString("In " + d.describe(scene.Window)); scene.URL != "" {
		b.WriteString(", at " + d.mask(cut(scene.URL, maxText)))
	}
	b.WriteString(":\n")
	nodes, texts := parts(scene)
	from := (min(page, len(nodes)+1) - 1) * size
	if page == 0 {
		from = min(max(0, slices.IndexFunc(nodes, func(i int) bool { return !scene.Nodes[i].Is(host.Offscreen) })), max(0, len(nodes)-size))
	}
	shown := nodes[min(from, len(nodes)):min(from+size, len(nodes))]
	for _, i := range shown {
		switch n := scene.Nodes[i]; {
		case texts[i] != "" && scene.Enclosing(i, host.Heading) >= 0:
			b.WriteString("heading " + d.quote(texts[i], maxText))
		case texts[i] != "":
			b.WriteString(d.quote(texts[i], maxText))
		case n.Role == host.Dialog:
			b.WriteString("dialog " + d.quote(n.Name, maxText) + ":")
		default:
			b.WriteString(d.line(ctx, scene, i))
		}
		b.WriteByte('\n')
	}
	switch more := from+size < len(nodes) || scene.Partial; {
	case len(nodes) == 0:
		b.WriteString("It shows nothing that can be read.\n")
	case page == 0 && (more || from > 0):
		b.WriteString("There is more; desktop_look shows it.\n")
	case len(shown) == 0:
		fmt.Fprintf(&b, "There are only %d pages.\n", (len(nodes)+size-1)/size)
	case from+size < len(nodes):
		fmt.Fprintf(&b, "There is more on page %d.\n", page+1)
	case more && page == 1:
		b.WriteString("More is out of view; page 2 reads further.\n")
	}
	return b.String()
}

func cut(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most]) + "…"
	}
	return text
}

// quote keeps text from the screen on one line, and apart from the outline's own words.
func (d *Desk) quote(text string, most int) string { return strconv.Quote(cut(d.mask(text), most)) }

// line describes an element, under its number.
func (d *Desk) line(ctx context.Context, scene *host.Scene, i int) string {
	id, el := identify(scene, i), scene.Describe(i)
	if d.numbers[id] == 0 {
		d.named = append(d.named, id)
		d.numbers[id] = len(d.named)
	}
	text := fmt.Sprintf("[%d] %s %s", d.numbers[id], el.Role, d.quote(el.Label, maxText))
	if hint := cmp.Or(el.Kind(), el.ID, el.Field); el.Label == "" && hint != "" {
		text += " known as " + d.quote(hint, 40)
	}
	if text += d.value(el); el.Role == host.Radio && el.Group != "" {
		text += " of " + d.quote(el.Group, 80)
	}
	if id.row != "" && len(scene.Twins(i)) > 1 {
		text += " in row " + d.quote(id.row, 80)
	}
	for _, s := range []struct {
		state host.State
		word  string
	}{{host.Disabled, "disabled"}, {host.Required, "required"}, {host.Selected, "selected"}, {host.Expanded, "expanded"}, {host.Focused, "focused"}} {
		if el.Is(s.state) {
			text += ", " + s.word
		}
	}
	if options := d.options(ctx, el); options != nil {
		text += ", options:"
		for _, option := range options[:min(len(options), maxOptions)] {
			text += " " + d.quote(option, 80)
		}
		if len(options) > maxOptions {
			text += fmt.Sprintf(" and %d more", len(options)-maxOptions)
		}
	}
	return text
}

// value says what a control holds; "" if it is not one that holds anything.
func (d *Desk) value(el host.Element) string {
	switch {
	case el.Role == host.Checkbox || el.Role == host.Radio || el.Format == host.Checkable:
		return " = " + strconv.FormatBool(el.Is(host.Checked))
	case !el.Role.HoldsValue():
		return ""
	case d.diary.Withholds(el) && (el.Value != "" || el.Length != 0):
		return " = " + hidden
	case el.Role == host.TextArea:
		return " = " + d.quote(el.Value, maxArea)
	case el.Role == host.Date && el.Format != "":
		return " (" + skill.Plain(el.Format) + ") = " + d.quote(el.Value, maxText)
	}
	return " = " + d.quote(el.Value, maxText)
}

// options lists what a choice offers, if that can be told without opening it.
func (d *Desk) options(ctx context.Context, el host.Element) (names []string) {
	if el.Role == host.Choice {
		options, _ := d.host.Options(ctx, el.Ref) // setting it tells what they are, too
		for _, o := range options {
			names = append(names, o.Name)
		}
	}
	return names
}

// which names an element.
type which struct {
	Element int    `json:"element,omitempty" jsonschema:"the element's number in an outline"`
	Label   string `json:"label,omitempty" jsonschema:"in place of a number: its exact label, if nothing else in the window last used has that"`
	Role    string `json:"role,omitempty" jsonschema:"with a label: its role, as the outline spells it"`
}

// find reads an element's window afresh, and returns its node there.
func (d *Desk) find(ctx context.Context, w which) (scene *host.Scene, node int, err error) {
	var id identity
	name := ""
	switch {
	case w.Element == 0 && w.Label == "":
		return nil, -1, errors.New("say which element, by its number from desktop_look or by its label")
	case w.Element < 0 || w.Element > len(d.named):
		return nil, -1, fmt.Errorf("no element has the number %d in this turn; use desktop_look", w.Element)
	case w.Element > 0:
		id = d.named[w.Element-1]
		name = strconv.FormatUint(id.window, 10)
	}
	if scene, err = d.current(ctx, name); err != nil {
		return nil, -1, err
	}
	// What is out of view may be the element, or have its label too.
	if scene.Partial && scene.Find(id.ref) < 0 {
		if scene, err = d.read(ctx, scene.Window, true); err != nil {
			return nil, -1, err
		}
	}
	switch node = scene.Find(id.ref); {
	case w.Element == 0:
		node, err = labelled(scene, w)
	case node < 0 || identify(scene, node) != id:
		err = fmt.Errorf("element %d has gone or changed since it was shown, so nothing was done; look again", w.Element)
	case w.Label != "" && !strings.EqualFold(host.Tidy(w.Label), id.label):
		err = fmt.Errorf("element %d is %s, and not %s, so nothing was done", w.Element, skill.Quote(id.label), skill.Quote(w.Label))
	}
	if err == nil && scene.Nodes[node].Is(host.Disabled) && scene.Nodes[node].Role.IsControl() {
		err = errors.New("that element is disabled, so nothing was done")
	}
	return scene, node, err
}

// labelled finds the one element with a label or, failing that, the one line of text that reads so.
func labelled(scene *host.Scene, w which) (int, error) {
	var found []int
	label := host.Tidy(w.Label)
	for i, n := range scene.Nodes {
		if (w.Role == "" || strings.EqualFold(w.Role, string(n.Role))) && usable(scene, i) && strings.EqualFold(scene.Label(i), label) {
			found = append(found, i)
		}
	}
	if controls := slices.DeleteFunc(slices.Clone(found), func(i int) bool { return !scene.Nodes[i].Role.IsControl() }); len(controls) > 0 {
		found = controls // and not their labels, or the boxes round them
	}
	if found == nil && (w.Role == "" || w.Role == string(host.Text)) {
		for _, l := range scene.Lines() {
			if l.Text == label && reachable(scene, l.Node) {
				found = append(found, scene.Control(l.Node))
			}
		}
	}
	switch len(found) {
	case 0:
		return -1, fmt.Errorf("no %s is labelled %s in the window last used; use desktop_look", cmp.Or(w.Role, "element"), skill.Quote(label))
	case 1:
		return found[0], nil
	}
	return -1, fmt.Errorf("%d elements are labelled %s, so nothing was done; give the number from desktop_look", len(found), skill.Quote(label))
}
