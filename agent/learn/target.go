package learn

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// rowClick is a step whose row became a new parameter.
type rowClick struct {
	step int
	row  perceive.Row
}

// target describes an element, and files its evidence.
func (b *builder) target(el *host.Element, twins int, around perceive.Bearings) *skill.Target {
	e := skill.Evidence{Element: *el, Twins: twins, Fellows: around.Fellows, Form: around.Form, InDialog: around.InDialog}
	e.Ref, e.State = "", e.State&(host.Web|host.Pressable)
	t := &skill.Target{Role: el.Role, Label: b.withValues(el.Label, true)}
	if el.Role.HoldsValue() || el.Role == host.PushButton && len(t.Label.Names()) > 0 && strings.TrimSpace(t.Label.Words()) == "" {
		t.Label = skill.Literal(el.Label) // a control that happens to be called what was typed
	}
	if el.Label == "" && !el.Role.HoldsValue() && (el.Role.IsControl() || el.Is(host.Pressable)) {
		t.Icon = iconName(el)
	}
	switch row := around.Row; {
	case row != nil && el.Role != host.Radio && (el.Role != host.Checkbox || twins > 0):
		b.tie(t, el, row)
		e.Cells, e.Row, e.Near, e.Address = len(row.Cells), "", nil, ""
	case twins > 0 || !el.Role.HoldsValue():
		t.Row = b.row(el, twins)
	}
	if t.Row == "" && e.Loose {
		e.Row, e.Loose = "", false
	}
	t.Evidence = b.skill.File(e)
	for last, i := t, 0; i < len(around.Via); last, i = last.Via, i+1 {
		last.Via = b.target(&around.Via[i], 0, perceive.Bearings{})
	}
	return t
}

// iconName returns the word for an unlabelled control in its id or styles, such as "trash" of "fa fa-trash".
func iconName(el *host.Element) string {
	name := el.Kind()
	if name == "" && !locate.Generated(el.ID) {
		name = el.ID
	}
	words := slices.DeleteFunc(strings.Split(skill.Identifier(name), "_"), func(w string) bool {
		return len(w) < 3 || slices.Contains(strings.Fields("icon icons btn button glyphicon material solid fas far mdi small large"), w)
	})
	return strings.Join(slices.Compact(words[:min(len(words), 3)]), " ")
}

// tie binds a target to the text that sets its row apart. That is a value that was
// entered or read, if one would do, and otherwise a parameter of its own.
func (b *builder) tie(t *skill.Target, el *host.Element, row *perceive.Row) {
	key := row.Key
	if c := slices.IndexFunc(row.Unique, func(c int) bool { return b.echoed(row.Cells[c].Text) }); c >= 0 && !b.echoed(row.Cells[key[0]].Text) {
		key = row.Unique[c : c+1]
	}
	for _, c := range slices.Backward(row.Unique) {
		if text := row.Cells[c].Text; isHole(b.withValues(text, true)) || len(text) > 2 && perceive.ReplaceWords(b.goal, text, "") != b.goal {
			key = []int{c}
		}
	}
	for _, c := range row.Unique {
		if text := row.Cells[c].Text; !slices.Contains(key, c) && len(text) > 2 && text != el.Label {
			b.incidental = append(b.incidental, text)
		}
	}
	// A menu or a sidebar is a list too, but there the same item is nearly always meant.
	bare := len(row.Cells) == 1 && row.Cells[0].Text == el.Label
	for _, c := range key {
		cell := row.Cells[c]
		is := b.withValues(cell.Text, true)
		switch {
		case isHole(is):
		case bare:
			is = b.pinned("item", skill.Choice, cell.Text)
		default:
			is = b.param(cmp.Or(cell.Column, "row"), skill.Choice, cell.Text, nil)
		}
		if len(key) == 1 {
			b.rows = append(b.rows, rowClick{len(b.skill.Steps), *row})
		}
		t.Where = append(t.Where, skill.Cell{Column: cell.Column, At: c + 1, Is: is})
	}
	switch whole := slices.ContainsFunc(row.Cells, func(d host.Datum) bool { return d.Text == el.Label }); {
	case bare && el.Role.IsControl():
		t.Label, t.Where = t.Where[0].Is, nil
	case !el.Role.IsControl() && (!whole || !el.Is(host.Pressable)), !whole && strings.Contains(el.Label, row.Cells[0].Text) && strings.Contains(el.Label, row.Cells[len(row.Cells)-1].Text) && len(row.Cells) > 1:
		t.Label, t.Icon = "", map[bool]string{true: t.Icon}[el.Label == ""] // its words are the record's
	default:
		for i, c := range key {
			t.Label = skill.Template(perceive.ReplaceWords(string(t.Label), string(skill.Literal(row.Cells[c].Text)), string(t.Where[i].Is)))
		}
	}
}

// echoed reports whether the app answered the present act with a name.
func (b *builder) echoed(text string) bool {
	return len(text) > 2 && strings.ContainsFunc(text, unicode.IsLetter) && slices.ContainsFunc(b.effects, func(e perceive.Effect) bool {
		return e.Kind == perceive.Appeared && perceive.ReplaceWords(e.Text, text, "") != e.Text && e.Text != text
	})
}

func isHole(t skill.Template) bool {
	names := t.Names()
	return len(names) == 1 && t == skill.Hole(names[0])
}

// readInRow ties text that was copied from a table to its column, and to the other text that sets its row apart.
func (b *builder) readInRow(t *skill.Target, row *perceive.Row, copied string) {
	if row == nil {
		return
	}
	at := slices.IndexFunc(row.Cells, func(d host.Datum) bool { return strings.Contains(d.Text, copied) })
	own := *row
	if own.Unique = slices.DeleteFunc(slices.Clone(row.Unique), func(c int) bool { return c == at }); at < 0 || len(own.Unique) == 0 {
		return
	}
	if slices.Contains(own.Key, at) {
		own.Key = own.Unique[:1]
	}
	b.tie(t, &host.Element{Role: host.Text}, &own)
	t.Row, t.Under = "", &skill.Cell{Column: row.Cells[at].Column, At: at + 1}
	e := b.skill.Evidence[t.Evidence]
	e.Cells, e.Row, e.Near = len(row.Cells), "", nil
	b.skill.Evidence[t.Evidence] = e
}

// row returns what must stand in the row of a target that had no like. Where a
// value that was entered left only this row, as a search does, the cells with
// that value are what tell it, and the others belong to the record.
func (b *builder) row(el *host.Element, twins int) skill.Template {
	cells, searched := strings.Split(el.Row, host.RowSeparator), false
	for i, cell := range cells {
		t := b.withValues(cell, false)
		if len(t.Names()) == 0 || el.Loose && len(strings.Fields(t.Words())) >= maxNameWords-1 { // a sentence is no record
			t = skill.AnyText
		}
		cells[i], searched = string(t), searched || t != skill.AnyText
	}
	switch {
	case searched && twins == 0:
		return skill.Template(strings.Join(slices.Compact(cells), host.RowSeparator))
	case el.Loose && twins == 0:
		return ""
	}
	return b.withValues(el.Row, true)
}

// boxes makes one step of all that was ticked in the set of acts[i] before anything
// was pressed. It leaves st empty for any act of those but the first.
func (b *builder) boxes(st *skill.Step, acts []act, i int) {
	a := acts[i]
	sameSet := func(o act) bool {
		return o.Kind == perceive.Set && slices.EqualFunc(o.Around.Boxes, a.Around.Boxes, func(x, y host.Box) bool { return x.Text == y.Text })
	}
	for j := i - 1; j >= 0 && acts[j].Kind == perceive.Set; j-- {
		if sameSet(acts[j]) {
			return
		}
	}
	boxes := slices.Clone(a.Around.Boxes)
	for j := i; j < len(acts) && acts[j].Kind == perceive.Set; j++ {
		if sameSet(acts[j]) {
			boxes[acts[j].Around.Box].Ticked = acts[j].Checked
		}
	}
	var ticked, options []string
	for _, box := range boxes {
		if options = append(options, box.Text); box.Ticked {
			ticked = append(ticked, box.Text)
		}
	}
	el := *a.Element
	el.Label, el.Name, el.Near, el.Row, el.Hint = el.Group, "", nil, "", ""
	st.Do, st.Target = skill.Select, b.target(&el, 0, perceive.Bearings{InDialog: a.Around.InDialog})
	el.ID, el.Field = "", el.Family()
	st.Value = b.param(nameFor(el.Group, &el, "items"), skill.ListOf, skill.JoinItems(ticked), options)
}
