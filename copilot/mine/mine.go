// Package mine finds repeated work in a timeline that nobody has cut into tasks.
package mine

import (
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

// Find returns the runs of exact, back-to-back repetitions in events, those that cover the most first.
func Find(events []Event) []Routine {
	var found []Routine
	for i := 0; i < len(events); i++ {
		for n := 3; n <= 100 && i+2*n <= len(events); n++ {
			var r Routine
			for at := i; at+n <= len(events) && slices.EqualFunc(events[i:i+n], events[at:at+n], sameAction); at += n {
				r.Spans = append(r.Spans, Span{at, at + n - 1})
			}
			if len(r.Spans) < 2 {
				continue
			}
			for _, e := range events[i : i+n] {
				r.Actions = append(r.Actions, e.Action)
			}
			if len(slices.Compact(slices.Sorted(slices.Values(r.Actions)))) >= 3 {
				found = append(found, r)
			}
			i += n*len(r.Spans) - 1
			break
		}
	}
	slices.SortStableFunc(found, func(a, b Routine) int { return len(b.Actions)*len(b.Spans) - len(a.Actions)*len(a.Spans) })
	return found
}

func sameAction(a, b Event) bool { return a.Action == b.Action }
