package host

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

// Record is one of several alike things on a screen: a row, a card or an item of a list.
type Record struct {
	Node  int     `json:"-"` // the control that stands for it or, without one, its row
	Cells []Datum `json:"cells"`
}

// Datum is one text of a Record.
type Datum struct {
	Text   string `json:"text"`
	Column string `json:"column,omitempty"` // its table's heading for it
}

// Kind returns an element's style classes without those that come and go.
func (e Element) Kind() string {
	passing := strings.Fields("active selected clicked checked current odd even first last hover hovered focus focused unread read open on off")
	return strings.Join(slices.DeleteFunc(strings.Fields(e.Class), func(class string) bool {
		return strings.ContainsFunc(class, unicode.IsDigit) || slices.Contains(passing, class[strings.LastIndexAny(class, "-_")+1:])
	}), " ")
}

// RecordOf returns the texts of the row or card that node i belongs to, its own among them if it is in a row or is the card.
func (s *Scene) RecordOf(i int) Record {
	r := Record{Node: i}
	var lines []Line
	row := s.Enclosing(i, Row)
	switch {
	case row >= 0:
		lines = s.LinesIn(row)
	case s.isCard(i) || s.isItem(i):
		lines = s.LinesIn(i)
	default:
		lines = s.card(i)
	}
	for _, l := range lines {
		r.Cells = append(r.Cells, Datum{Text: l.Text, Column: s.heading(l.Node, row)})
	}
	if row >= 0 && !s.Nodes[row].Is(Web) { // a native cell has a name and no text of its own
		for _, j := range s.children(row) {
			if n := s.Nodes[j]; n.Role == Cell && Tidy(n.Name) != "" && len(s.LinesIn(j)) == 0 {
				r.Cells = append(r.Cells, Datum{Text: Tidy(n.Name)})
			}
		}
	}
	return r
}

// Grid returns the texts of table i's cells, row by row, as far as the scene has them.
func (s *Scene) Grid(table int) (rows [][]string) {
	for i := table + 1; i < len(s.Nodes) && s.Inside(i, table); i++ {
		if s.Nodes[i].Role != Row {
			continue
		}
		var row []string
		for _, j := range s.children(i) {
			text := cmp.Or(s.TextOf(j), Tidy(s.Nodes[j].Name), s.Nodes[j].Value)
			for _, k := range s.children(j) {
				if s.Nodes[k].Role == TextField {
					text = s.Nodes[k].Value
				}
			}
			row = append(row, text)
		}
		rows = append(rows, row)
	}
	return rows
}

// isCard reports whether node i is a block of several lines that is clicked as a whole.
func (s *Scene) isCard(i int) bool {
	n := s.Nodes[i]
	return (n.Role == Group && n.Is(Pressable) || n.Role == Link || n.Role == Option) && len(s.LinesIn(i)) > 1
}

// isItem reports whether node i is one line that is clicked, in a column of others like it.
func (s *Scene) isItem(i int) bool {
	n := s.Nodes[i]
	if n.Role != Group && n.Role != Link || !n.Is(Pressable) || n.Is(Inline) || n.Kind() == "" || len(s.LinesIn(i)) != 1 {
		return false
	}
	return slices.ContainsFunc(s.children(n.Parent), func(j int) bool {
		other := s.Nodes[j]
		return other.Role == n.Role && other.Kind() == n.Kind() && other.Bounds.X == n.Bounds.X && s.Label(j) != s.Label(i)
	})
}

// heading returns the text above node i in the first row of its table, or "".
func (s *Scene) heading(i, row int) string {
	table, cell := s.Enclosing(row, Table), s.Enclosing(i, Cell)
	if table < 0 || cell < row {
		return ""
	}
	head := s.firstRow(table)
	above, own := s.children(head), s.children(row)
	at := slices.Index(own, cell)
	if head == row || at < 0 || at >= len(above) || !s.isHead(head, row) {
		return ""
	}
	return clip(strings.TrimFunc(s.Label(above[at]), func(r rune) bool { return unicode.IsSymbol(r) || unicode.IsSpace(r) })) // without its sorting arrow
}

func (s *Scene) firstRow(table int) int {
	if table < 0 {
		return -1
	}
	return table + slices.IndexFunc(s.Nodes[table:], func(n Node) bool { return n.Role == Row })
}

// isHead reports whether a table's first row is unlike another: it has no digits, and not the same controls.
func (s *Scene) isHead(head, row int) bool {
	controls := func(row int) (roles []Role) {
		for j := row + 1; j < s.end(row); j++ {
			if s.Nodes[j].Role.IsControl() {
				roles = append(roles, s.Nodes[j].Role)
			}
		}
		return roles
	}
	return !strings.ContainsFunc(s.TextOf(head), unicode.IsDigit) && (controls(head) == nil || !slices.Equal(controls(head), controls(row)))
}

// Records returns the alike things of which node i is or is in one, and which
// is its own. They are nil unless there are several, each with some text.
func (s *Scene) Records(i int) (all []Record, own int) {
	nodes := s.Twins(i)
	if len(nodes) < 2 && (!s.Nodes[i].Role.HoldsValue() || s.Nodes[i].Role == Checkbox) {
		nodes = s.counterparts(i)
	}
	for _, j := range nodes {
		if r := s.RecordOf(j); len(r.Cells) > 0 {
			all = append(all, r)
		}
	}
	if own = slices.IndexFunc(all, func(r Record) bool { return r.Node == i }); own < 0 || len(all) < 2 {
		return nil, 0
	}
	return all, own
}

// Twins returns the controls that look just as node i does, itself included.
func (s *Scene) Twins(i int) (out []int) {
	acts := func(n Node) bool { return n.Role.IsControl() || n.Is(Pressable) }
	own, label := s.Nodes[i], s.Label(i)
	for j, n := range s.Nodes {
		if j == i || acts(own) && acts(n) && n.Role == own.Role && n.Is(Web) == own.Is(Web) && (label != "" || n.Kind() == own.Kind()) && s.Label(j) == label {
			out = append(out, j)
		}
	}
	return out
}

// counterparts returns what stands in node i's place in each of the rows or cards beside its own.
func (s *Scene) counterparts(i int) (out []int) {
	root := s.Enclosing(i, Row)
	if root < 0 {
		if root = i; !s.isCard(i) && !s.isItem(i) {
			return nil
		}
	}
	mine := s.Nodes[root]
	for _, other := range s.children(mine.Parent) {
		o := s.Nodes[other]
		beside := o.Bounds.Y == mine.Bounds.Y && len(s.LinesIn(other)) < 2 // a bar of tabs or links
		head := o.Role == Row && other == s.firstRow(s.Enclosing(other, Table)) && s.isHead(other, root)
		if other != root && (o.Role != mine.Role || root == i && o.Kind() != mine.Kind() || beside || head) {
			continue
		}
		if j := s.sameSpot(i, root, other); j >= 0 {
			out = append(out, j)
		} else if len(s.LinesIn(other)) > 1 && len(s.LinesIn(root)) > 1 {
			out = append(out, other)
		}
	}
	return out
}

// sameSpot returns the node that is to other what node i is to root, or -1.
func (s *Scene) sameSpot(i, root, other int) int {
	if i == root {
		return other
	}
	parent := s.sameSpot(s.Nodes[i].Parent, root, other)
	if parent < 0 {
		return -1
	}
	at, kids := slices.Index(s.children(s.Nodes[i].Parent), i), s.children(parent)
	if at >= len(kids) || s.Nodes[kids[at]].Role != s.Nodes[i].Role {
		return -1
	}
	return kids[at]
}

// Apart returns which one or two of a record's cells set it apart from the others; nil if none do.
// prefer, if not nil, marks texts that are known to matter.
func Apart(all []Record, own int, prefer func(string) bool) []int {
	cells := all[own].Cells
	shared := func(at ...int) bool {
		for k, r := range all {
			if k != own && !slices.ContainsFunc(at, func(c int) bool { return !r.has(cells[c], c) }) {
				return true
			}
		}
		return false
	}
	var order []int
	for c := range cells {
		if slices.ContainsFunc(all, func(r Record) bool { return !r.has(cells[c], c) }) {
			order = append(order, c)
		}
	}
	rank := func(c int) int {
		text := cells[c].Text
		worded := strings.IndexFunc(text, unicode.IsLetter) != strings.LastIndexFunc(text, unicode.IsLetter)
		switch {
		case prefer != nil && prefer(text):
			return 0
		case worded && len(text) <= maxContext:
			return 1
		case len(text) > 2 && !strings.ContainsAny(text, ".,:/%"): // a reference, and not a position, a sum or a date
			return 2
		}
		return 3
	}
	slices.SortStableFunc(order, func(a, b int) int { return rank(a) - rank(b) })
	for n, c := range order {
		if !shared(c) && (rank(c) < 3 || rank(order[0]) == 3) {
			return []int{c}
		} else if !shared(order[0], c) && n > 0 && rank(c) == 3 {
			return []int{order[0], c}
		}
	}
	for _, c := range order {
		if !shared(order[0], c) {
			return []int{order[0], c}
		}
	}
	return nil
}

// has reports whether the record has a datum, under its heading or else at its position.
func (r Record) has(d Datum, at int) bool {
	if d.Column != "" {
		return slices.Contains(r.Cells, d)
	}
	return at < len(r.Cells) && r.Cells[at].Text == d.Text
}

// Box is one of a set of alike checkboxes.
type Box struct {
	Node   int    `json:"-"`
	Text   string `json:"text"` // what sets it apart
	Ticked bool   `json:"ticked,omitempty"`
}

// Boxes returns the set of checkboxes that node i belongs to: those that a form
// sends under one name, that stand in a table's rows, or that differ only in their
// text. It is nil for a checkbox that means something of its own.
func (s *Scene) Boxes(i int) (out []Box) {
	own := s.Nodes[i]
	if all, at := s.Records(i); all != nil && s.Enclosing(i, Row) >= 0 && len(all[at].Cells) > 1 {
		all = slices.DeleteFunc(all, func(r Record) bool { return !sameFamily(own.Element, s.Nodes[r.Node].Element) })
		if key := Apart(all, slices.IndexFunc(all, func(r Record) bool { return r.Node == i }), nil); len(key) > 0 {
			for _, r := range all {
				if key[0] < len(r.Cells) {
					out = append(out, Box{r.Node, r.Cells[key[0]].Text, s.Nodes[r.Node].Is(Checked)})
				}
			}
		}
	} else if own.Is(Web) {
		for _, step := range []int{-1, 1} {
			for j := i + max(step, 0); j >= 0 && j < len(s.Nodes); j += step {
				n := s.Nodes[j]
				if n.Role.HoldsValue() && (!sameFamily(own.Element, n.Element) || s.group(j) != s.group(i)) || n.Role == Heading && own.Field == "" {
					break
				} else if n.Role == Checkbox {
					out = append(out, Box{j, s.Label(j), n.Is(Checked)})
				}
			}
		}
		slices.SortFunc(out, func(a, b Box) int { return a.Node - b.Node })
	}
	if len(out) < 2 || slices.ContainsFunc(out, func(b Box) bool { return b.Text == "" }) {
		return nil
	}
	return out
}

// Family returns what a checkbox shares with the others of its set: its form name or else its id, without numbers.
func (e Element) Family() string {
	name := e.Field
	if name == "" {
		name = e.ID
	}
	name, _, _ = strings.Cut(name, "[")
	return strings.TrimRightFunc(name, func(r rune) bool { return !unicode.IsLetter(r) })
}

func sameFamily(a, b Element) bool { return a.Role == b.Role && a.Family() == b.Family() }
