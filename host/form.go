package host

import "slices"

// maxFellows bounds the labels that Fellows and Form return.
const maxFellows = 60

// Fellows returns the labels of the other things that node i could be taken for:
// the scene's fields if it is one, and otherwise what can be pressed.
func (s *Scene) Fellows(i int) (labels []string) {
	own := s.Nodes[i]
	for j, n := range s.Nodes {
		acts := n.Role.IsControl() || n.Is(Pressable) && len(s.LinesIn(j)) == 1
		if j != i && acts && n.Role.HoldsValue() == own.Role.HoldsValue() && n.Is(Web) == own.Is(Web) && n.Role != Radio {
			if label := s.Label(j); label != "" && !slices.Contains(labels, label) {
				labels = append(labels, label)
			}
		}
		if len(labels) == maxFellows {
			break
		}
	}
	return labels
}

// FormOf returns the fields of node i's nearest container that has any.
func (s *Scene) FormOf(i int) (fields []int) {
	for outer := range s.Up(s.Nodes[i].Parent) {
		for j := outer + 1; j < s.end(outer) && len(fields) < maxFellows; j++ {
			if n := s.Nodes[j]; j != i && n.Role.HoldsValue() && n.Role != Radio {
				fields = append(fields, j)
			}
		}
		if role := s.Nodes[outer].Role; fields != nil || role == Page || role == Dialog {
			break
		}
	}
	return fields
}

// captionBelow returns the label of a field in a form that puts each under its
// field: every field has one line after it, nearer to it than to the next.
func (s *Scene) captionBelow(i int) (string, bool) {
	fields := append(s.FormOf(i), i)
	slices.Sort(fields)
	if len(fields) < 2 || !s.Nodes[i].Is(Web) {
		return "", false
	}
	lines, label := s.Lines(), ""
	for k, f := range fields {
		box := s.Nodes[f].Bounds
		at, _ := slices.BinarySearchFunc(lines, f, func(l Line, node int) int { return l.Node - node })
		if at == len(lines) || s.Nodes[f].Name != "" {
			return "", false
		}
		l := lines[at]
		gap := l.Bounds.Y - (box.Y + box.H)
		if gap < -2 || gap > box.H/2 || l.Bounds.X >= box.X+box.W || len(l.Text) > maxNearText || s.Control(l.Node) > f && s.Nodes[s.Control(l.Node)].Role.IsControl() {
			return "", false
		}
		if k+1 < len(fields) {
			next := fields[k+1]
			if l.Node > next || at+1 < len(lines) && lines[at+1].Node < next || s.Nodes[next].Bounds.Y-(l.Bounds.Y+l.Bounds.H) <= gap {
				return "", false
			}
		}
		if f == i {
			label = l.Text
		}
	}
	return label, true
}
