package mine

import (
	"cmp"
	"slices"
)

// choose gives the free events to the candidates that explain them best, and returns those. None is a piece of
// another routine, several routines in a row, or a variant of one that was found before.
func (t *timeline) choose(all, found []*candidate) []*candidate {
	slices.SortStableFunc(all, func(a, b *candidate) int { return cmp.Compare(b.gain, a.gain) })
	var chosen []*candidate
	known := map[action][]*candidate{}
	remember := func(c *candidate) {
		for _, a := range c.actions {
			known[a] = append(known[a], c)
		}
	}
	for _, c := range found {
		remember(c)
	}
	for _, c := range t.wholes(all) {
		before := len(c.matches)
		c.matches = slices.DeleteFunc(c.matches, func(m match) bool { return slices.Contains(t.taken[m.First:m.Last+1], true) })
		if 2*len(c.matches) <= before || !t.judge(c) ||
			slices.ContainsFunc(known[t.rarest(c)[0]], func(other *candidate) bool { return t.variant(c, other) }) {
			continue
		}
		// What lacks its start or end may yet be a whole repetition of a routine that starts or ends otherwise.
		c.matches = slices.DeleteFunc(c.matches, func(m match) bool { return !m.whole })
		t.take(c.matches)
		remember(c)
		chosen = append(chosen, c)
	}
	for _, c := range chosen {
		t.sweep(c)
	}
	return slices.DeleteFunc(chosen, func(c *candidate) bool { return len(c.matches) < 2 })
}

func (t *timeline) take(matches []match) {
	for _, m := range matches {
		for at := m.First; at <= m.Last; at++ {
			t.taken[at] = true
		}
	}
}

// sweep gives a chosen routine the repetitions that are still free, such as those that lack its seed.
func (t *timeline) sweep(c *candidate) {
	places := slices.Clone(c.anchors)
	for _, a := range t.rarest(c)[:minActions] {
		if len(t.places[a]) <= 8*len(c.anchors)+32 {
			places = append(places, t.places[a]...)
		}
	}
	slices.Sort(places)
	more := slices.DeleteFunc(t.align(c.steps, slices.Compact(places)), func(m match) bool { return c.doubtful() && m.hits < len(c.steps) })
	t.take(more)
	c.matches = append(c.matches, more...)
	slices.SortFunc(c.matches, func(a, b match) int { return a.First - b.First })
}

// rarest returns the candidate's actions, the rarest first.
func (t *timeline) rarest(c *candidate) []action {
	return slices.SortedStableFunc(slices.Values(c.actions), func(a, b action) int { return len(t.places[a]) - len(t.places[b]) })
}

// variant says whether c has hardly a step that other lacks, in that order.
func (t *timeline) variant(c, other *candidate) bool {
	if t.budget < 0 {
		return false
	}
	t.budget -= len(c.steps) * len(other.steps)
	common := make([]int, len(other.steps)+1) // a row of the table of longest common subsequences
	for _, a := range c.steps {
		diagonal := 0
		for j, b := range other.steps {
			above := common[j+1]
			if common[j+1] = max(above, common[j]); a == b {
				common[j+1] = diagonal + 1
			}
			diagonal = above
		}
	}
	return 10*common[len(other.steps)] >= 9*len(c.steps)
}

// An overlap lists the repetitions of a candidate that lie in those of a longer one.
type overlap struct {
	outer        *candidate
	inside       []int // indexes of the inner one's matches
	starts, ends int   // how many of them start, and end, the outer one's
}

// wholes drops the candidates that are long only because routines that also occur apart came after each other,
// and those that are mostly a piece of longer ones, such as a start that two routines share.
func (t *timeline) wholes(all []*candidate) []*candidate {
	overlaps := t.overlaps(all)
	// For each candidate, the steps of the longest more frequent one that starts it, and that ends it.
	head, tail := map[*candidate]int{}, map[*candidate]int{}
	for _, c := range all {
		for _, o := range overlaps[c] {
			if k := len(o.outer.matches); len(c.matches) > len(o.inside) && len(c.own) >= 2 {
				if 2*o.starts > k {
					head[o.outer] = max(head[o.outer], len(c.steps))
				}
				if 2*o.ends > k {
					tail[o.outer] = max(tail[o.outer], len(c.steps))
				}
			}
		}
	}
	joined := func(c *candidate) bool { return head[c] > 0 && tail[c] > 0 && 10*(head[c]+tail[c]) >= 9*len(c.steps) }
	dropped := map[*candidate]bool{}
	for _, c := range all {
		outers := slices.DeleteFunc(overlaps[c], func(o overlap) bool { return joined(o.outer) })
		if joined(c) || piece(c, outers) {
			dropped[c] = true
			continue
		}
		for _, o := range outers {
			if 2*(o.starts+o.ends) >= len(o.outer.matches) && 5*len(o.inside) <= 2*len(c.matches) && len(c.own) >= 2 {
				dropped[o.outer] = true
			}
		}
	}
	return slices.DeleteFunc(all, func(c *candidate) bool { return dropped[c] })
}

// overlaps returns, for each candidate, the longer ones that it lies in.
func (t *timeline) overlaps(all []*candidate) map[*candidate][]overlap {
	type holder struct {
		*candidate
		Span
	}
	const block = 16
	holders := make([][]holder, len(t.actions)/block+1) // by block of events
	for _, c := range all {
		for _, m := range c.matches {
			for b := m.First / block; b <= m.Last/block; b++ {
				holders[b] = append(holders[b], holder{c, m.Span})
			}
		}
	}
	found := map[*candidate][]overlap{}
	for _, c := range all {
		var overlaps []overlap
		index := map[*candidate]int{}
		for i, m := range c.matches {
			middle := (m.First + m.Last) / 2
			for _, h := range holders[middle/block] {
				if len(h.steps) <= len(c.steps) || middle < h.First || middle > h.Last {
					continue
				}
				if _, ok := index[h.candidate]; !ok {
					index[h.candidate], overlaps = len(overlaps), append(overlaps, overlap{outer: h.candidate})
				}
				o := &overlaps[index[h.candidate]]
				o.inside = append(o.inside, i)
				if m.First == h.First && m.Last < h.Last {
					o.starts++
				} else if m.Last == h.Last && m.First > h.First {
					o.ends++
				}
			}
		}
		found[c] = overlaps
	}
	return found
}

// piece says whether most repetitions of c lie in longer candidates that add steps of their own.
func piece(c *candidate, overlaps []overlap) bool {
	inside, endings := make([]bool, len(c.matches)), 0
	for _, o := range overlaps {
		added := 0
		for _, a := range o.outer.own {
			if _, shared := slices.BinarySearch(c.actions, a); !shared {
				added++
			}
		}
		// One step is enough to tell two routines apart if it is how they start or end.
		ending := added == 1 && len(o.outer.steps) == len(c.steps)+1 && o.starts+o.ends == len(o.inside) && len(c.steps) < 10 && endings < 2
		if len(o.outer.matches) == 2 && added < minActions {
			continue // what happened just twice is often a coincidence
		}
		if ending {
			endings++
		} else if added < max(2, len(c.actions)/5) {
			continue
		}
		for _, i := range o.inside {
			inside[i] = true
		}
	}
	alone := 0
	for _, in := range inside {
		if !in {
			alone++
		}
	}
	if endings > 0 {
		return 10*alone <= len(inside)
	}
	return 5*alone <= 2*len(inside)
}
