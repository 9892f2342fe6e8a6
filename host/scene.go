package host

import (
	"iter"
	"slices"
	"strings"
	"sync"
)

// Node is an element in a Scene.
type Node struct {
	Element
	Parent int // an index into Scene.Nodes; -1 for a root
}

// Scene is a window's elements at one time. It is not changed once it is shared.
type Scene struct {
	Window Window
	URL    string // of the page that shows, if any
	// Nodes are in document order, each after its parent. Open menus come last.
	Nodes []Node
	// Partial says that some of what is out of view was not read.
	Partial bool

	once  sync.Once
	index map[Ref]int
	lines []Line
	ends  []int // for each node, the first that is after it and not within it
}

// Line is a run of text as a person reads it, joined across bold, links and the like.
type Line struct {
	Text   string
	Bounds Rect
	Node   int   // the first node of the run
	Refs   []Ref // every node of the run
}

// Find returns the index of an element, or -1.
func (s *Scene) Find(ref Ref) int {
	s.once.Do(s.build)
	if i, ok := s.index[ref]; ok {
		return i
	}
	return -1
}

// Lines returns the scene's text in document order.
func (s *Scene) Lines() []Line {
	s.once.Do(s.build)
	return s.lines
}

func (s *Scene) build() {
	s.index = make(map[Ref]int, len(s.Nodes))
	s.ends = make([]int, len(s.Nodes))
	for i, n := range slices.Backward(s.Nodes) {
		if s.ends[i] = max(s.ends[i], i+1); n.Parent >= 0 {
			s.ends[n.Parent] = max(s.ends[n.Parent], s.ends[i])
		}
	}
	var cur Line
	block := -1
	flush := func() {
		if cur.Text = Tidy(cur.Text); cur.Text != "" {
			s.lines = append(s.lines, cur)
		}
		cur = Line{}
	}
	for i, n := range s.Nodes {
		s.index[n.Ref] = i
		if n.Role != Text {
			if !n.Is(Inline) {
				flush()
			}
			continue
		}
		b := n.Parent
		for b >= 0 && s.Nodes[b].Is(Inline) {
			b = s.Nodes[b].Parent
		}
		if b != block || !n.Is(Web) || n.Name == "\n" {
			flush()
		}
		if block = b; cur.Refs == nil {
			cur.Node = i
		}
		cur.Text, cur.Bounds, cur.Refs = cur.Text+n.Name, cur.Bounds.Union(n.Bounds), append(cur.Refs, n.Ref)
	}
	flush()
}

func (s *Scene) end(i int) int {
	s.once.Do(s.build)
	return s.ends[i]
}

// children lists the nodes whose parent is i, which may be -1.
func (s *Scene) children(i int) (kids []int) {
	for j := i + 1; j < len(s.Nodes) && s.Nodes[j].Parent == i; j = s.end(j) {
		kids = append(kids, j)
	}
	return kids
}

// LinesIn returns the lines that begin within node i. The caller must not change them.
func (s *Scene) LinesIn(i int) []Line {
	byNode := func(l Line, node int) int { return l.Node - node }
	from, _ := slices.BinarySearchFunc(s.Lines(), i, byNode)
	to, _ := slices.BinarySearchFunc(s.Lines(), s.end(i), byNode)
	return s.lines[from:to:to]
}

// Up yields node i and then its ancestors.
func (s *Scene) Up(i int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for j := i; j >= 0 && yield(j); j = s.Nodes[j].Parent {
		}
	}
}

// Enclosing returns the nearest of node i and its ancestors with one of the roles, or -1.
func (s *Scene) Enclosing(i int, roles ...Role) int {
	for j := range s.Up(i) {
		if slices.Contains(roles, s.Nodes[j].Role) {
			return j
		}
	}
	return -1
}

// Inside reports whether node i is node outer or lies within it.
func (s *Scene) Inside(i, outer int) bool {
	for i > outer {
		i = s.Nodes[i].Parent
	}
	return i == outer
}

// TextOf returns the words within node i.
func (s *Scene) TextOf(i int) string {
	var b strings.Builder
	for j := i; j < len(s.Nodes) && s.Inside(j, i); j++ {
		if n := s.Nodes[j]; n.Role == Text && n.Is(Web) {
			b.WriteString(n.Name)
		} else if n.Role == Text {
			b.WriteString(" " + n.Name)
		} else if !n.Is(Inline) {
			b.WriteByte(' ')
		}
	}
	return Tidy(b.String())
}

// Page returns the outermost web page, or -1.
func (s *Scene) Page() int {
	return slices.IndexFunc(s.Nodes, func(n Node) bool { return n.Role == Page })
}

// Prompting reports whether a browser's own prompt, such as alert(), hides its page.
func (s *Scene) Prompting() bool { return s.URL != "" && s.Page() < 0 }

// Focus returns the innermost node that has the keyboard, or -1.
func (s *Scene) Focus() int {
	for i, n := range slices.Backward(s.Nodes) {
		if n.Is(Focused) {
			return i
		}
	}
	return -1
}

// Suggestion returns the one option showing in a page that reads as text or,
// failing that, the one that has text as a whole line. It is -1 if there is none, or several.
func (s *Scene) Suggestion(text string) int {
	var whole, partly []int
	for i, n := range s.Nodes {
		switch {
		case n.Role != Option && n.Role != MenuItem || !n.Is(Web) || n.Is(Disabled):
		case strings.EqualFold(s.Label(i), Tidy(text)):
			whole = append(whole, i)
		case slices.ContainsFunc(s.Lines(), func(l Line) bool { return l.Node > i && s.Inside(l.Node, i) && strings.EqualFold(l.Text, Tidy(text)) }):
			partly = append(partly, i)
		}
	}
	if whole == nil {
		whole = partly
	}
	if len(whole) != 1 {
		return -1
	}
	return whole[0]
}

// Control returns what a click on node i operates: the nearest control or
// pressable element at or above it, or else i itself. Where a whole list or page
// listens for clicks, it is the row.
func (s *Scene) Control(i int) int {
	row := -1
	for j := range s.Up(i) {
		n := s.Nodes[j]
		if row >= 0 && n.Is(Pressable) && !n.Role.IsControl() {
			return row
		}
		if n.Role == Row && row < 0 {
			row = j
		}
		if n.Role == Page || n.Role == Dialog || n.Role == Frame || n.Role == PageTab && j != i && !n.Is(Web) {
			break // a native tab holds its whole page
		}
		if n.Role.IsControl() || n.Is(Pressable) {
			return j
		}
	}
	return i
}

// Hit returns the node that a click at p reaches, or -1. Accessibility has no
// stacking order, so where unrelated elements overlap it takes what is usually
// on top, and sure is false.
func (s *Scene) Hit(p Point) (hit int, sure bool) {
	hit, sure = -1, true
	for i, n := range s.Nodes {
		if n.Is(Offscreen) || !n.Bounds.Has(p) {
			continue
		}
		if hit < 0 || s.Inside(i, hit) {
			hit = i
			continue
		}
		if a, b := s.layer(i), s.layer(hit); a != b {
			if a > b {
				hit, sure = i, true
			}
			continue
		}
		if a, b := s.acts(i), s.acts(hit); a && b && s.wraps(i, hit) {
			continue
		} else if a && b && s.wraps(hit, i) {
			hit = i
		} else if a && b {
			hit, sure = i, s.Control(i) == s.Control(hit) || s.layer(i) == menuLayer
		} else if a || !b && n.Bounds.Area() <= s.Nodes[hit].Bounds.Area() {
			hit = i
		}
	}
	return hit, sure
}

// wraps reports whether node i is text that flows round a control in its lines, so that its box covers that.
func (s *Scene) wraps(i, other int) bool {
	outer, inner := s.Control(i), s.Control(other)
	return s.Nodes[i].Role == Text && outer != inner && s.Inside(inner, outer) && s.Inside(inner, s.Nodes[i].Parent)
}

const (
	contentLayer = iota
	dialogLayer
	menuLayer
)

func (s *Scene) layer(i int) int {
	switch {
	case s.Nodes[i].Parent >= 0 && s.Enclosing(s.Nodes[i].Parent, Menu) >= 0:
		return menuLayer
	case s.Enclosing(i, Dialog) >= 0:
		return dialogLayer
	}
	return contentLayer
}

func (s *Scene) acts(i int) bool {
	n := s.Nodes[s.Control(i)]
	return n.Role.IsControl() || n.Is(Pressable)
}
