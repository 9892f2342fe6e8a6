// Package mine finds repeated work in a timeline that nobody has cut into tasks.
//
// The places where one action occurs vote on what comes before and after it, which gives a typical sequence (grow.go).
// That is aligned with the timeline to find its repetitions (align.go). It is a candidate if chance does not explain
// them (judge.go), and candidates compete for the events (choose.go). What is left over is searched again.
package mine

import (
	"cmp"
	"slices"
	"time"
)

// An Event is one thing that the person did. Action is an opaque token; At may be zero.
type Event struct {
	At     time.Time
	Action string
}

// A Span is one repetition: the indexes of its first and last events.
type Span struct{ First, Last int }

// A Routine is a piece of work that was done more than once.
type Routine struct {
	Actions []string // the typical sequence
	Spans   []Span   // in order, not overlapping
}

const (
	minActions = 3 // different ones in a routine: going to and fro between two is none
	maxSeed    = 3 // actions in a seed
	maxRounds  = 4 // for each length of seed

	// A sequence of mostly everyday actions is taken for a habit beside a routine of this many times its effort.
	dwarfed = 15
)

// Find returns the routines in events, those that repeat the most steps first. No event is in two spans.
// A routine has at least three different actions, and was done three times, or twice back to back.
// A repetition that is still under way at the end of events is not a span. Times only help to say where a
// repetition starts, and only if they are in order. The same events always give the same answer.
func Find(events []Event) []Routine {
	t := newTimeline(events)
	var found []*candidate
	for length := 1; length <= maxSeed; length++ {
		for range maxRounds {
			chosen := t.choose(t.candidates(length), found)
			if len(chosen) == 0 {
				break
			}
			found = append(found, chosen...)
		}
	}
	slices.SortStableFunc(found, func(a, b *candidate) int { return cmp.Compare(b.effort(), a.effort()) })
	var routines []Routine
	for _, c := range found {
		if (c.doubtful() || len(c.own) < minActions && len(c.actions) < manyActions) && c.effort()*dwarfed < found[0].effort() {
			continue
		}
		var r Routine
		for _, step := range c.steps {
			r.Actions = append(r.Actions, t.names[step])
		}
		for _, m := range c.matches {
			r.Spans = append(r.Spans, m.Span)
		}
		routines = append(routines, r)
	}
	return routines
}

// A candidate is a typical sequence and its repetitions.
type candidate struct {
	steps   []action
	matches []match  // in order
	anchors []int    // where its seed occurs
	actions []action // the different ones among steps, sorted
	own     []action // those of them that seldom occur outside matches
	gain    float64  // how much likelier than chance it makes its events, as a logarithm
}

// effort is the number of steps that were done again.
func (c *candidate) effort() int {
	hits := 0
	for _, m := range c.matches {
		hits += m.hits
	}
	return hits - len(c.steps)
}

// candidates grows every run of length actions that recurs among the free events, the most frequent first.
func (t *timeline) candidates(length int) []*candidate {
	var all []*candidate
	// For each event, the fewest anchors that made it a step, and the most repetitions of a candidate around it.
	step, within := make([]int, len(t.actions)), make([]int, len(t.actions))
	for _, anchors := range t.seeds(length) {
		if t.budget < 0 {
			break
		}
		known, slips := 0, 0
		for _, at := range anchors {
			if step[at] > 0 && 4*step[at] <= 5*len(anchors) {
				known++
			}
			if within[at] >= 10*len(anchors) {
				slips++
			}
		}
		if 10*known >= 9*len(anchors) || 2*slips > len(anchors) {
			continue // the same sequence would grow again, or a rare variant of it
		}
		columns := t.grow(anchors)
		c := &candidate{anchors: anchors}
		for _, col := range columns {
			c.steps = append(c.steps, col.action)
		}
		if c.actions = slices.Compact(slices.Sorted(slices.Values(c.steps))); len(c.actions) < minActions {
			continue
		}
		for _, col := range columns {
			for _, at := range col.at {
				if at != missing {
					step[at] = len(anchors)
				}
			}
		}
		c.matches = slices.DeleteFunc(t.align(c.steps, anchors), func(m match) bool {
			i, _ := slices.BinarySearch(anchors, m.First)
			return i == len(anchors) || anchors[i] > m.Last
		})
		if !t.judge(c) {
			continue
		}
		all = append(all, c)
		for _, m := range c.matches {
			for at := m.First; at <= m.Last; at++ {
				within[at] = max(within[at], len(c.matches))
			}
		}
	}
	return all
}
