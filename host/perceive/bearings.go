package perceive

import (
	"slices"
	"time"

	"github.com/leap-app/leap/host"
)

const (
	maxCells = 24 // kept of one row
	maxBoxes = 300
	maxHover = 3 // menus, one within another
	// hoverReach is how far from what opens it a menu may show, in points.
	hoverReach = 60
	// hoverMemory is how long before a click the opening of its menu is remembered.
	hoverMemory = 5 * time.Second
)

// Bearings are what else was around an element, by which it can be told from others later.
type Bearings struct {
	Fellows  []string `json:"fellows,omitempty"` // see host.Scene.Fellows
	Form     []string `json:"form,omitempty"`    // the labels of the fields that it stood with
	InDialog bool     `json:"in_dialog,omitempty"`
	Row      *Row     `json:"row,omitempty"`
	// Boxes is the set of alike checkboxes that it is one of, as they were before, and Box its place there.
	Boxes []host.Box `json:"boxes,omitempty"`
	Box   int        `json:"box,omitempty"`
	// Via is what the pointer rested on to make it show, the nearest first.
	Via []host.Element `json:"via,omitempty"`
}

// Row is the record that an element belongs to, where there were others like it.
type Row struct {
	Cells []host.Datum `json:"cells"`
	// Key are the cells that best set it apart, and Unique those that would do so alone.
	Key    []int `json:"key"`
	Unique []int `json:"unique,omitempty"`
	Index  int   `json:"index"` // its place among them
	Of     int   `json:"of"`
}

func bearings(scene *host.Scene, node int) Bearings {
	b := Bearings{Fellows: scene.Fellows(node), InDialog: scene.Enclosing(node, host.Dialog) >= 0, Row: rowOf(scene, node)}
	for _, field := range scene.FormOf(node) {
		if label := scene.Label(field); label != "" {
			b.Form = append(b.Form, label)
		}
	}
	if scene.Nodes[node].Role == host.Checkbox {
		if boxes := scene.Boxes(node); len(boxes) <= maxBoxes {
			b.Boxes, b.Box = boxes, max(0, slices.IndexFunc(boxes, func(box host.Box) bool { return box.Node == node }))
		}
	}
	return b
}

func rowOf(scene *host.Scene, node int) *Row {
	all, own := scene.Records(node)
	if all == nil || len(all[own].Cells) > maxCells {
		return nil
	}
	// The text that was clicked matters, and so does one that the page itself sets off elsewhere, as an instruction would.
	matters := func(text string) bool {
		if text == scene.Label(node) {
			return true
		}
		n := 0
		for _, other := range scene.Nodes {
			if other.Role == host.Text && host.Tidy(other.Name) == text {
				n++
			}
		}
		for _, r := range all {
			n -= len(slices.DeleteFunc(slices.Clone(r.Cells), func(d host.Datum) bool { return d.Text != text }))
		}
		return n > 0 && len(text) > 2
	}
	row := &Row{Cells: all[own].Cells, Key: host.Apart(all, own, matters), Index: own, Of: len(all)}
	for c, cell := range row.Cells {
		if slices.Equal(host.Apart(all, own, func(text string) bool { return text == cell.Text }), []int{c}) {
			row.Unique = append(row.Unique, c)
		}
	}
	if row.Key == nil {
		return nil
	}
	return row
}

// rewrite returns a copy in which each text has been through change.
func (b Bearings) rewrite(change func(string) string) Bearings {
	b.Fellows, b.Form, b.Boxes, b.Via = slices.Clone(b.Fellows), slices.Clone(b.Form), slices.Clone(b.Boxes), slices.Clone(b.Via)
	for _, list := range [][]string{b.Fellows, b.Form} {
		for i := range list {
			list[i] = change(list[i])
		}
	}
	for i := range b.Boxes {
		b.Boxes[i].Text = change(b.Boxes[i].Text)
	}
	for i, el := range b.Via {
		b.Via[i].Name, b.Via[i].Label, b.Via[i].Near, b.Via[i].Row, b.Via[i].Address = change(el.Name), change(el.Label), nil, "", ""
	}
	if b.Row != nil {
		row := *b.Row
		row.Cells, b.Row = slices.Clone(row.Cells), &row
		for i := range row.Cells {
			row.Cells[i].Text = change(row.Cells[i].Text)
		}
	}
	return b
}

// noteHovers finds what the pointer rested on to make a clicked element show, and
// takes what showed with it out of the effects of the action before.
func (f *fuser) noteHovers(m moment, hit *target, e *Entry) {
	ref, until := hit.element().Ref, m.start
	for range maxHover {
		opener, shown := m.opener(ref, until, f.previous.end)
		if opener == nil || f.clicked != nil && f.clicked.element().Ref == opener.element().Ref {
			return
		}
		if n := len(f.entries); n > 0 {
			f.entries[n-1].Effects = slices.DeleteFunc(slices.Clone(f.entries[n-1].Effects), func(fx Effect) bool {
				return fx.Kind == MenuShown || fx.Kind == Appeared && slices.ContainsFunc(shown.scene.Lines(), func(l host.Line) bool {
					return l.Text == fx.Text && opener.scene.Find(l.Refs[0]) < 0 && shown.scene.Nodes[shown.scene.Control(l.Node)].Is(host.Pressable)
				})
			})
		}
		if row := hit.scene.Enclosing(hit.node, host.Row); e.Around.Row != nil && len(e.Around.Row.Cells) > 1 && row >= 0 && hit.scene.Inside(hit.scene.Find(opener.element().Ref), row) {
			return // a run points at the row anyway
		}
		e.Around.Via = append(e.Around.Via, opener.scene.Describe(opener.node))
		ref, until = opener.element().Ref, shown.start
	}
}

// opener returns what the pointer had moved onto, between two times, when an element beside it first showed.
func (m moment) opener(ref host.Ref, until, since time.Time) (*target, shot) {
	var without, with shot
	for _, s := range slices.Backward(m.past.shots) {
		if s.window.ID != m.window.ID || s.scene == nil || s.start.After(until) {
			continue
		}
		if s.scene.Find(ref) >= 0 {
			with = s
		} else if without = s; with.scene != nil || s.end.Before(until) {
			break
		}
	}
	if with.scene == nil || without.scene == nil || without.scene.Partial || without.scene.URL != with.scene.URL || without.end.Before(since) {
		return nil, with
	}
	root := with.scene.Find(ref)
	for parent := range with.scene.Up(with.scene.Nodes[root].Parent) {
		if without.scene.Find(with.scene.Nodes[parent].Ref) >= 0 {
			break
		}
		root = parent
	}
	var menu host.Rect // all that came with it
	for _, n := range with.scene.Nodes {
		if without.scene.Find(n.Ref) < 0 && (n.Parent == with.scene.Nodes[root].Parent || n.Ref == ref) {
			menu = menu.Union(n.Bounds)
		}
	}
	move, moved := lastWhere(m.past.moves, func(e host.Event) bool { return e.At.Before(with.end) && e.At.Before(until) && !menu.Has(e.Point) })
	i, _ := without.scene.Hit(move.Point)
	if !moved || move.At.Before(since) || i < 0 || with.scene.Find(without.scene.Nodes[i].Ref) < 0 {
		return nil, with
	}
	if control := without.scene.Control(i); len(without.scene.LinesIn(control)) <= 1 {
		i = control
	} else if without.scene.Nodes[i].Role != host.Text && without.scene.Nodes[i].Role != host.Image {
		return nil, with
	}
	if lines := without.scene.LinesIn(i); len(lines) == 1 && without.scene.Label(i) == "" {
		i = lines[0].Node
	}
	near := host.Rect{X: menu.X - hoverReach, Y: menu.Y - hoverReach, W: menu.W + 2*hoverReach, H: menu.H + 2*hoverReach}
	if near.Intersect(without.scene.Nodes[i].Bounds).Empty() {
		return nil, with
	}
	return &target{scene: without.scene, node: i}, with
}
