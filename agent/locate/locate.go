// Package locate finds a skill's target in a scene.
//
// A candidate must first be the same thing: the right role, the same label and,
// if the target had look-alikes, the same surroundings. Weighted evidence then
// chooses among those that are. Place on the screen only ever breaks a tie
// between unlabelled elements, so whatever stands where the target once stood is never taken for it.
// Where nothing has the label, a query may allow a newcomer that plainly is the same thing under another.
package locate

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// The two ways in which Find refuses.
var (
	ErrMissing   = errors.New("not found")
	ErrAmbiguous = errors.New("ambiguous")
)

// The weights of evidence, and what they must add up to.
const (
	weightLabel     = 4.0
	weightExactCase = 1.5
	weightID        = 3.0
	weightField     = 2.5
	weightRow       = 2.5
	weightGroup     = 2.0
	weightNear      = 2.0
	weightHint      = 1.5
	weightRole      = 1.5
	weightOnlyOne   = 1.5
	weightAncestors = 1.0
	weightClass     = 0.5
	weightFormat    = 0.5
	weightSize      = 0.25

	enough = 3.0 // the least that a match scores
	margin = 1.0 // by how much it beats the next
)

// Query is a target with its parameters filled in.
type Query struct {
	Role  host.Role
	Label string   // empty if the target had none
	Also  []string // other labels that it has had
	Where []Cell   // what its row must have
	Under *Cell    // which text of that row it is
	Row   string   // if set, the candidate's row must read exactly so
	// RowFits, if set, judges the row in place of Row, which then only describes it.
	RowFits func(string) bool
	Group   string // the caption of its set of radio buttons or options
	// Named says that the label is a value given for this run, so that what
	// surrounded the demonstrated element says nothing about this one.
	Named bool
	// Text, if set, must accept the words of a Text target.
	Text func(string) bool
	// MayChange allows a match under another label, and Commits asks more of such a match.
	MayChange, Commits bool
	Seen               skill.Evidence // zero for a step written by hand
}

// Match is an element that was found.
type Match struct {
	Node    int
	Element host.Element // with its context
	Changed bool         // it has another label than was asked for
	score   float64
}

// Find returns the one element that fits q. Its error wraps ErrMissing or
// ErrAmbiguous, and says what is there instead.
func Find(scene *host.Scene, q Query) (Match, error) {
	pool := candidates(scene, q)
	var fits []Match
	for _, i := range pool {
		if q.Label != "" && !q.called(scene.Label(i)) || !q.inRow(scene, i) {
			continue
		}
		m := Match{Node: i, Element: scene.Describe(i)}
		if !q.sameThing(m.Element) || q.foreign(scene, i) {
			continue
		}
		if m.score = q.weigh(m.Element); len(pool) == 1 && q.Seen.Twins == 0 && q.Role.HoldsValue() {
			m.score += weightOnlyOne
		}
		if m.score >= enough {
			fits = append(fits, m)
		}
	}
	slices.SortStableFunc(fits, func(a, b Match) int { return cmp.Compare(b.score, a.score) })
	if len(fits) == 0 && q.MayChange {
		if m, ok := findChanged(scene, q); ok {
			return m, nil
		}
	}
	switch {
	case len(fits) == 0:
		return Match{}, fmt.Errorf("%w; %s", ErrMissing, inventory(scene, pool, q))
	case len(fits) > 1 && fits[0].score-fits[1].score < margin:
		return Match{}, fmt.Errorf("%w; %d of them fit equally well", ErrAmbiguous, 1+countClose(fits))
	}
	if rival := q.relabelled(scene, pool, fits[0].Element); rival != "" {
		return Match{}, fmt.Errorf("%w; the one that was taught is now called %q, and a new one has its label", ErrAmbiguous, rival)
	}
	return fits[0], nil
}

// relabelled returns the new and kindred label of a field that still has the target's id or name, where the match has neither.
func (q Query) relabelled(scene *host.Scene, pool []int, match host.Element) string {
	vouched := func(e host.Element) bool { return same(q.Seen.ID, e.ID) || same(q.Seen.Field, e.Field) }
	if q.Named || q.Label == "" || !q.Role.IsText() || len(q.Where) > 0 || vouched(match) {
		return ""
	}
	for _, i := range pool {
		if label := scene.Label(i); vouched(scene.Nodes[i].Element) && !q.called(label) && !q.knows(label) && read(q.Label).sharesTerm(read(label)) {
			return label
		}
	}
	return ""
}

// called reports whether a label is the target's.
func (q Query) called(label string) bool {
	return q.Label == "" || fold(label) == fold(q.Label) || slices.ContainsFunc(q.Also, func(other string) bool { return fold(label) == fold(other) })
}

// sameKind reports whether an element that has no label to go by is styled as the target was.
func (q Query) sameKind(e host.Element) bool {
	return q.Label != "" || q.Seen.Role == "" || e.Kind() == q.Seen.Kind() && (e.Is(host.Pressable) || !q.Seen.Is(host.Pressable))
}

func (q Query) rowFits(e host.Element) bool {
	if q.RowFits != nil {
		return q.RowFits(e.Row)
	}
	return q.Row == "" || e.Row == q.Row
}

func countClose(fits []Match) (n int) {
	for _, m := range fits[1:] {
		if fits[0].score-m.score < margin {
			n++
		}
	}
	return n
}

// candidates lists the nodes whose role could be the target's.
func candidates(scene *host.Scene, q Query) (pool []int) {
	if q.Role == host.Text {
		for _, l := range scene.Lines() {
			if n := scene.Nodes[l.Node]; q.samePlace(n.Element) && (q.Text == nil || q.Text(l.Text)) {
				pool = append(pool, l.Node)
			}
		}
		return pool
	}
	// A page may redo a button as a link or a box with a handler.
	presses := func(role host.Role, pressable bool) bool {
		return role == host.PushButton || role == host.Link || role == host.Group && pressable
	}
	for i, n := range scene.Nodes {
		if q.Role == host.TextField && n.Role == host.TextArea && q.Label != "" && q.MayChange {
			n.Role = q.Role
		}
		if (n.Role == q.Role || q.Label != "" && presses(n.Role, n.Is(host.Pressable)) && presses(q.Role, true)) && q.samePlace(n.Element) {
			pool = append(pool, i)
		}
	}
	return pool
}

// samePlace keeps a page from standing in for its browser, and one frame for another's site.
func (q Query) samePlace(e host.Element) bool {
	return q.Seen.Role == "" || e.Is(host.Web) == q.Seen.Is(host.Web) && (q.Seen.Origin == "" || e.Origin == q.Seen.Origin)
}

// sameThing applies the rules that no weight of other evidence can overrule.
func (q Query) sameThing(e host.Element) bool {
	seen := q.Seen
	switch {
	case !q.rowFits(e):
		return false
	case len(q.Where) > 0 && q.Role != host.Radio:
		return q.sameKind(e)
	case q.Role == host.Radio || q.Role == host.Option:
		return same(seen.Field, e.Field) || fold(q.Group) == fold(e.Group) && !differ(seen.Field, e.Field) || q.Group != "" && (fold(q.Group) == fold(e.Group) || Reworded(q.Group, e.Group)) || q.Group == "" && seen.Field == ""
	case q.Named:
		return true
	case q.Label == "" && (differ(seen.ID, e.ID) || differ(seen.Field, e.Field) || e.Name != "" && q.Role != host.Text && seen.Role != ""):
		return false
	case q.Label == "" && !q.Role.HoldsValue() && q.Role != host.Text && !same(seen.ID, e.ID) && !q.sameKind(e):
		return false
	case seen.Twins > 0 && q.Row == "":
		// Of several alike, the one that is left is not for that the right one.
		return same(seen.ID, e.ID) || same(seen.Field, e.Field) ||
			!differ(seen.ID, e.ID) && seen.Group == e.Group && first(seen.Near) == first(e.Near) && first(seen.Ancestors) == first(e.Ancestors)
	}
	return true
}

func (q Query) weigh(e host.Element) (score float64) {
	add := func(when bool, weight float64) {
		if when {
			score += weight
		}
	}
	seen := q.Seen
	add(q.Label != "", weightLabel)
	add(q.Label != "" && e.Label == q.Label, weightExactCase)
	add(e.Role == q.Role, weightRole)
	add(q.Row != "" || len(q.Where) > 0, weightRow)
	add(same(seen.Field, e.Field), weightField)
	add(q.Group != "" && fold(q.Group) == fold(e.Group), weightGroup)
	if q.Named || len(q.Where) > 0 { // of two rows that read alike, neither is the one
		return score
	}
	add(same(seen.ID, e.ID), weightID)
	add(seen.Hint != "" && seen.Hint == e.Hint, weightHint)
	add(seen.Format != "" && seen.Format == e.Format, weightFormat)
	add(seen.Format == host.Display && e.Format == host.Display, weightID)
	add(seen.Class != "" && seen.Class == e.Class, weightClass)
	add(q.Label == "" && !q.Role.HoldsValue() && seen.Kind() != "" && seen.Kind() == e.Kind(), weightHint)
	add(q.Text != nil, weightLabel)
	add(q.Role == host.Text && same(first(seen.Ancestors), first(e.Ancestors)), weightAncestors)
	add(q.Label == "" && seen.Bounds.W == e.Bounds.W && seen.Bounds.H == e.Bounds.H, weightSize)
	// What surrounds a lone element does not single it out from a newcomer beside it, or inside a new dialog.
	if seen.Twins > 0 || q.Label == "" {
		add(first(seen.Near) != "" && first(seen.Near) == first(e.Near), weightNear*3/4)
		score += weightNear / 4 * overlap(seen.Near, e.Near)
	}
	return score + weightAncestors*overlap(seen.Ancestors, e.Ancestors)
}

// Generated reports whether an identifier looks machine-made, and so may be another next time.
func Generated(id string) bool {
	return strings.ContainsFunc(id, unicode.IsDigit) || strings.Contains(id, ":")
}

func same(a, b string) bool   { return a != "" && a == b && !Generated(a) }
func differ(a, b string) bool { return a != "" && b != "" && a != b && !Generated(a) && !Generated(b) }

func first(list []string) string {
	if len(list) == 0 {
		return ""
	}
	return list[0]
}

// overlap returns the share of want that is in got.
func overlap(want, got []string) float64 {
	n := 0
	for _, w := range want {
		if slices.Contains(got, w) {
			n++
		}
	}
	return float64(n) / float64(max(len(want), 1))
}

// fold drops the differences between labels that a person would not notice.
func fold(label string) string {
	return strings.ToLower(cmp.Or(strings.TrimRight(host.Tidy(label), " .…:"), label))
}

// inventory says which elements of the target's kind the scene has.
func inventory(scene *host.Scene, pool []int, q Query) string {
	const most = 8
	var labels []string
	if len(q.Where) > 0 {
		if keys := Keys(scene, q); len(keys) > 0 {
			for _, key := range keys[:min(len(keys), most)] {
				labels = append(labels, skill.Quote(key))
			}
			return "there is only one for " + strings.Join(labels, ", ") + map[bool]string{true: ", …"}[len(keys) > most]
		}
	}
	for _, i := range pool {
		label := scene.Label(i)
		if len(q.Where) > 0 && !q.sameKind(scene.Nodes[i].Element) {
			continue
		}
		if row := scene.Describe(i).Row; row != "" && (q.Row != "" || q.Seen.Twins > 0 || len(q.Where) > 0) {
			label += " (" + row + ")"
		}
		if label != "" && !slices.Contains(labels, skill.Quote(label)) {
			if len(labels) == most {
				labels = append(labels, "…")
				break
			}
			labels = append(labels, skill.Quote(label))
		}
	}
	if len(labels) == 0 {
		return fmt.Sprintf("there is no such %s", q.Role)
	}
	if q.Label != "" && len(labels) == 1 && fold(scene.Label(pool[0])) == fold(q.Label) && !strings.Contains(labels[0], "(") {
		return "there is a " + labels[0] + ", but not with the text around it that was taught"
	}
	return "there is only " + strings.Join(labels, ", ")
}

// Option returns the option that a value names: the one spelled exactly so or,
// failing that, the only one that differs in case alone.
func Option(options []host.Element, value string) (host.Element, error) {
	scene := &host.Scene{}
	for _, o := range options {
		scene.Nodes = append(scene.Nodes, host.Node{Element: o, Parent: -1})
	}
	m, err := Find(scene, Query{Role: host.Option, Label: host.Tidy(value), Named: true})
	return m.Element, err
}

// DocumentKind returns the extension of the file that a window's title names, or "".
func DocumentKind(title string) string {
	m := regexp.MustCompile(`\w(\.[A-Za-z][A-Za-z0-9]{0,4})(\s|\*|$)`).FindStringSubmatch(title)
	if m == nil {
		return ""
	}
	return strings.ToLower(m[1])
}
