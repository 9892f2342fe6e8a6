package locate

import (
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/host"
)

// Guess is Relocate's answer.
type Guess struct {
	Index  int     // the best candidate; -1 if there are none
	Sure   bool    // it is good enough to act on
	Score  float64 // the evidence for it, less that against it
	Margin float64 // by how much it beats the best candidate that is another thing, or else zero evidence
}

// What a Sure guess needs.
const (
	leastMargin = 1.0
	leastScore  = 1.0
	// Pages repeat links and headings in menus and footers, so those need much of their setting to agree as well.
	leastScoreIfRepeated = 7.5
	// By this much, place sets a link in a menu apart from its repeat in a footer, but not from one in the next card.
	farApart = 4.0
)

// weights returns what full agreement in each trait adds and what full
// disagreement takes away. They are log odds, fitted to redesigns of real sites and rounded.
func weights() (agree, disagree likeness) {
	return likeness{byLabel: 5, byID: 5, byField: 5.5, byAddress: 2.5, byClass: 0.5, byNear: 2, byAncestors: 0.5, byRole: 1.5, bySize: 2, byColumn: 2, byHeight: 3.5},
		likeness{byLabel: 3.5, byID: 1.5, byField: 2.5, byAddress: 1, byClass: 0.5, byNear: 0, byAncestors: 0.5, byRole: 2.5, bySize: 0.5, byColumn: 1, byHeight: 2.5}
}

// Relocate returns the candidate that is most like an element seen before a
// redesign. All carry their Context, as Scene.Describe gives it.
//
// Each trait that both have counts for or against a candidate, and agreement
// counts for less the more candidates share it. The best is Sure only if its
// label, id, form name or address says that it is the same thing, nothing says
// that it is another, and no rival comes close. Size and place never vouch for
// an element, nor choose between alike buttons or fields.
//
// A candidate in another row or group than seen's is never Sure, so a caller
// that wants another record than the one taught puts that row in seen.Row,
// or clears both it and seen.Address.
func Relocate(seen host.Element, candidates []host.Element) Guess {
	if len(candidates) == 0 {
		return Guess{Index: -1}
	}
	s, alike := seek(seen), make([]likeness, len(candidates))
	for i := range candidates {
		alike[i] = s.compare(&candidates[i])
	}
	scores, best := weigh(alike), 0
	for i, score := range scores {
		if score.all > scores[best].all {
			best = i
		}
	}
	e, top := &candidates[best], scores[best]
	repeated := seen.Address != "" && alike[best][byID] < 1 || !acts(&seen)
	next, guessing := 0.0, false
	for i := range candidates {
		if rival := &candidates[i]; i != best && !nested(e, rival) {
			next = max(next, scores[i].all)
			apart := top.unplaced-scores[i].unplaced >= leastMargin || repeated && top.all-scores[i].all >= farApart
			guessing = guessing || !apart && !interchangeable(e, rival) && s.is(rival, alike[i])
		}
	}
	least := leastScore
	if repeated {
		least = leastScoreIfRepeated
	}
	g := Guess{Index: best, Score: top.all, Margin: top.all - next}
	g.Sure = g.Score >= least && g.Margin >= leastMargin && !guessing && s.is(e, alike[best])
	return g
}

// evidence is a candidate's score with and without its size and place.
type evidence struct{ all, unplaced float64 }

func weigh(alike []likeness) []evidence {
	const steps = 8
	var worth [traits][steps + 1]float64
	for _, l := range alike {
		for t, v := range l {
			if v != unknown {
				worth[t][int(v*steps)]++
			}
		}
	}
	agree, disagree := weights()
	for t := range traits {
		asAlike := 0.0 // how many candidates agree at least this well
		for step := steps; step >= 0; step-- {
			asAlike += worth[t][step]
			if worth[t][step] = agree[t]; t < byRole {
				worth[t][step] /= 1 + math.Log(max(asAlike, 1))/2
			}
		}
	}
	scores := make([]evidence, len(alike))
	for i, l := range alike {
		for t := range traits {
			if v := l[t]; v != unknown {
				scores[i].all += v*worth[t][int(v*steps)] - (1-v)*disagree[t]
			}
			if t < bySize {
				scores[i].unplaced = scores[i].all
			}
		}
	}
	return scores
}

// is reports whether something says that e is the element sought, and nothing that it is another.
func (s *sought) is(e *host.Element, l likeness) bool {
	ticks := e.Role == host.Radio || e.Role == host.Checkbox // all of a set share a form name, as a form's buttons may
	vouched := l[byLabel] == 1 || l[byID] == 1 || l[byField] == 1 && e.Role.HoldsValue() && !ticks || sameAddress(&s.Element, e)
	if !vouched || l[byRole] == 0 || s.meaning.opposes(read(labelOf(e))) || otherRecord(&s.Element, e) {
		return false
	}
	if was, now := first(s.Ancestors), first(e.Ancestors); Opposed(was, now) && Opposed(now, was) { // as Billing and Shipping are
		return false
	}
	return s.Group == "" || e.Group == "" || Reworded(s.Group, e.Group) || (l[byID] == 1 || l[byField] == 1) && !Opposed(s.Group, e.Group)
}

// otherRecord reports whether each of two elements' rows has a cell that the
// other lacks or, without rows, whether their addresses differ in a number alone.
func otherRecord(a, b *host.Element) bool {
	if a.Row == "" || b.Row == "" || a.Loose {
		words := func(address string) []string { return strings.FieldsFunc(address, unicode.IsDigit) }
		return slices.Equal(words(pathOf(a.Address)), words(pathOf(b.Address))) && pathOf(a.Address) != pathOf(b.Address)
	}
	exceeds := func(a, b *host.Element) bool {
		cells := strings.Split(b.Row, host.RowSeparator)
		return slices.ContainsFunc(strings.Split(a.Row, host.RowSeparator), func(cell string) bool {
			return !slices.Contains(cells, cell) && !Reworded(cell, a.Label) // in a form laid out as a table, the row holds the label
		})
	}
	return exceeds(a, b) && exceeds(b, a)
}

func pathOf(address string) string {
	_, path, _ := strings.Cut(address, "/")
	return path
}

func acts(e *host.Element) bool { return e.Role.IsControl() || e.Is(host.Pressable) }

// sameAddress reports whether two links surely lead to one place.
func sameAddress(a, b *host.Element) bool {
	return a.Address != "" && a.Address == b.Address && !strings.HasSuffix(a.Address, host.Shortened)
}

// interchangeable reports whether to take one element for the other would do no harm.
func interchangeable(a, b *host.Element) bool {
	return (sameAddress(a, b) || !acts(a) && !acts(b)) && strings.EqualFold(labelOf(a), labelOf(b))
}

// nested reports whether two elements are one thing to a person, as a link and the text in it are.
func nested(a, b *host.Element) bool {
	return a.Role != b.Role && !(a.Role.IsControl() && b.Role.IsControl()) && (a.Bounds.Has(b.Bounds.Center()) || b.Bounds.Has(a.Bounds.Center()))
}
