package host

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxContext  = 120 // characters kept of any one piece of context
	maxNear     = 3
	maxNearText = 48  // longer text is content, not a landmark
	maxReach    = 400 // how far from a field its label may be, in points
)

// Describe returns node i with its Context filled in.
func (s *Scene) Describe(i int) Element {
	e := s.Nodes[i].Element
	e.Label = s.Label(i)
	for _, l := range s.nearest(i, maxNear) {
		if utf8.RuneCountInString(l.Text) <= maxNearText {
			e.Near = append(e.Near, l.Text)
		}
	}
	for j := range s.Up(s.Nodes[i].Parent) {
		n := s.Nodes[j]
		if name := cmp.Or(Tidy(n.Name), n.ID); name != "" && n.Role != Frame && n.Role != Page && n.Role != Cell && n.Role != Row {
			e.Ancestors = append(e.Ancestors, clip(name))
		}
	}
	var row []Line
	if outer := s.Enclosing(s.Nodes[i].Parent, Row); outer >= 0 {
		row = s.linesAround(i, outer)
	} else {
		row = s.card(i)
		e.Loose = row != nil
	}
	var cells []string
	for _, l := range row {
		cells = append(cells, l.Text)
	}
	e.Row, e.Group = clip(strings.Join(cells, RowSeparator)), s.group(i)
	return e
}

// Label returns what a person would call node i: its name, its own words, the
// text beside it or its placeholder, without a trailing colon or asterisk.
func (s *Scene) Label(i int) string {
	n := s.Nodes[i]
	label := Tidy(n.Name)
	switch {
	case label != "":
	case n.Role.HoldsValue():
		if below, ok := s.captionBelow(i); ok {
			label = below
		} else if near := s.nearest(i, 1); len(near) > 0 && s.captions(near[0], i) {
			label = near[0].Text
		} else {
			label = Tidy(n.Hint)
		}
	case n.Role.IsControl() || n.Is(Pressable) || n.Role == Cell || n.Role == Row:
		label = s.TextOf(i)
	}
	if trimmed := strings.TrimRight(label, " :*："); n.Role.HoldsValue() && trimmed != "" {
		label = trimmed
	}
	return clip(label)
}

// captions reports whether a line stands where node i's label would, with no
// other field between them. A native document has none: what lies above it is
// a banner or a file name.
func (s *Scene) captions(l Line, i int) bool {
	n := s.Nodes[i]
	if n.Role == TextArea && !n.Is(Web) && !strings.HasSuffix(l.Text, ":") {
		return false
	}
	if d, placed := distance(l.Bounds, n); !placed && !n.Is(Offscreen) || d > maxReach {
		return false
	}
	for j := min(l.Node, i) + 1; j < max(l.Node, i) && n.Is(Web); j++ {
		if s.Nodes[j].Role.HoldsValue() {
			return false
		}
	}
	return true
}

// nearest returns up to limit lines around node i, the likeliest label first.
func (s *Scene) nearest(i, limit int) []Line {
	type scored struct {
		line Line
		cost int
	}
	var best []scored
	n := s.Nodes[i]
	for _, l := range s.Lines() {
		cost, placed := distance(l.Bounds, n)
		if !placed {
			cost += maxReach
		}
		if cost > 2*maxReach || len(best) == limit && cost >= best[limit-1].cost {
			continue
		}
		if s.Inside(l.Node, i) || !strings.ContainsFunc(l.Text, unicode.IsLetter) || s.Nodes[s.Control(l.Node)].Role.IsControl() {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, cost+1, func(a scored, c int) int { return a.cost - c })
		best = slices.Insert(best, at, scored{l, cost})
		best = best[:min(limit, len(best))]
	}
	out := make([]Line, len(best))
	for k, b := range best {
		out[k] = b.line
	}
	return out
}

// distance says how far text is from an element, and whether it is placed as
// labels are: before it on its line, above it, or after a tick box.
func distance(text Rect, n Node) (d int, placed bool) {
	b := n.Bounds
	dx := max(0, text.X-(b.X+b.W), b.X-(text.X+text.W))
	dy := max(0, text.Y-(b.Y+b.H), b.Y-(text.Y+text.H))
	sameLine := text.Intersect(Rect{text.X, b.Y, text.W, b.H}).H > min(text.H, b.H)/2
	before := text.X < b.X
	ticks := n.Role == Checkbox || n.Role == Radio
	switch {
	case sameLine && before != ticks:
		return dx / 8, dx <= maxReach
	case sameLine:
		return 40 + dx, ticks
	case text.Y < b.Y && dx == 0:
		return 25 + 2*dy, dy <= 60
	}
	return 40 + dx + 3*dy, false
}

// RowSeparator stands between the cells of an Element's Row.
const RowSeparator = " | "

// linesAround returns the lines within node outer that are not within node i.
func (s *Scene) linesAround(i, outer int) (out []Line) {
	for _, l := range s.LinesIn(outer) {
		if !s.Inside(l.Node, i) {
			out = append(out, l)
		}
	}
	return out
}

// card returns what serves as the row of a page's button or link that has none:
// the few lines of its nearest container that has text and no field. It is nil if there are none.
func (s *Scene) card(i int) []Line {
	const maxLines = 10
	n := s.Nodes[i]
	if !n.Is(Web) || n.Role.HoldsValue() || n.Role != PushButton && n.Role != Link && !n.Is(Pressable) {
		return nil
	}
	label := s.Label(i)
	plain := func(l Line) bool { return !s.Nodes[s.Control(l.Node)].Role.IsControl() }
	for outer := range s.Up(n.Parent) {
		if role := s.Nodes[outer].Role; role != Group && role != Cell && role != Table && role != List {
			break
		}
		var alike []int
		for j := outer + 1; j < len(s.Nodes) && s.Inside(j, outer); j++ {
			if other := s.Nodes[j]; other.Role.IsText() {
				return nil
			} else if j == i || other.Role == n.Role && (other.Role != Group || other.Is(Pressable)) && s.Label(j) == label && (label != "" || other.Kind() == n.Kind()) {
				alike = append(alike, j)
			}
		}
		lines := s.linesAround(i, outer)
		if !slices.ContainsFunc(lines, plain) {
			continue
		}
		// A browser leaves out boxes that only group, so all cards may share one
		// container. They can be told apart if each ends, or each begins, with its button.
		if at, from, to := slices.Index(alike, i), outer, len(s.Nodes); len(alike) > 1 {
			bounds := slices.Concat([]int{from}, alike, []int{to})
			switch {
			case !slices.ContainsFunc(lines, func(l Line) bool { return plain(l) && l.Node > alike[len(alike)-1] }):
				from, to = bounds[at], i
			case !slices.ContainsFunc(lines, func(l Line) bool { return plain(l) && l.Node < alike[0] }):
				from, to = i, bounds[at+2]
			default:
				return nil
			}
			lines = slices.DeleteFunc(lines, func(l Line) bool { return l.Node < from || l.Node > to || from != outer && s.Inside(l.Node, from) })
		}
		if len(lines) > maxLines || len(lines) == 0 {
			break
		}
		return lines
	}
	return nil
}

// group returns the caption of the set that a radio button, checkbox or option
// belongs to: a named container or, for radio buttons, the text before the first.
func (s *Scene) group(i int) string {
	n := s.Nodes[i]
	if n.Role != Radio && n.Role != Checkbox && n.Role != Option {
		return ""
	}
	for j := range s.Up(n.Parent) {
		if p := s.Nodes[j]; (p.Role == Group || p.Role == List) && Tidy(p.Name) != "" && Tidy(p.Name) != Tidy(n.Name) {
			return clip(strings.TrimRight(Tidy(p.Name), " :*"))
		}
	}
	if n.Role != Radio {
		return ""
	}
	first := s.Peers(i)[0]
	for _, l := range slices.Backward(s.Lines()) {
		if l.Node > first || l.Text == s.Label(first) {
			continue
		}
		if slices.ContainsFunc(s.Nodes[l.Node:first], func(n Node) bool { return n.Role.IsControl() }) {
			break
		}
		return clip(strings.TrimRight(l.Text, " :*"))
	}
	return ""
}

// Peers returns the radio buttons that exclude one another with node i, itself
// included: those with its Field or, without one, in its nearest shared container.
func (s *Scene) Peers(i int) []int {
	n := s.Nodes[i]
	for outer := range s.Up(n.Parent) {
		if n.Field != "" && s.Nodes[outer].Role != Page && s.Nodes[outer].Parent >= 0 {
			continue
		}
		var peers []int
		for j := outer + 1; j < len(s.Nodes) && s.Inside(j, outer); j++ {
			if s.Nodes[j].Role == Radio && s.Nodes[j].Field == n.Field {
				peers = append(peers, j)
			}
		}
		if len(peers) > 1 {
			return peers
		}
	}
	return []int{i}
}

func clip(s string) string {
	if r := []rune(s); len(r) > maxContext {
		return string(r[:maxContext])
	}
	return s
}
