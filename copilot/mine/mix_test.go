package mine

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
)

// A task gives the actions of one repetition.
type task func(*rand.Rand) []string

// form copies fields from a sheet. Two of them are often filled in the other order, a tick is optional, and now and
// then a step is left out or done again.
func form(name string, fields int) task {
	return func(r *rand.Rand) []string {
		var blocks [][]string
		for i := range fields {
			field := fmt.Sprint(name, i)
			blocks = append(blocks, []string{"cell " + field, "copy", "click " + field, "paste " + field})
		}
		if r.IntN(5) < 2 {
			blocks[2], blocks[3] = blocks[3], blocks[2]
		}
		if r.IntN(2) == 0 {
			blocks = append(blocks, []string{"tick " + name})
		}
		var actions []string
		for _, a := range slices.Concat(blocks...) {
			switch r.IntN(60) {
			case 0:
			case 1:
				actions = append(actions, a, a)
			default:
				actions = append(actions, a)
			}
		}
		return append(actions, "submit "+name, "another "+name)
	}
}

const noiseKinds = 3

// noise gives unrelated actions: each only once, a few of them mostly, or going to and fro between apps.
func noise(r *rand.Rand, kind int) func() string {
	zipf, n, now, before := rand.NewZipf(r, 1.3, 1, 20), 0, uint64(0), uint64(1)
	return func() string {
		switch n++; {
		case kind == 0:
			return fmt.Sprint("once ", n)
		case kind == 2 && r.IntN(2) == 0:
			now, before = before, now
		default:
			now, before = zipf.Uint64(), now
		}
		return fmt.Sprint("app ", now)
	}
}

// A mix says how much noise there is: the share inside repetitions, and the most events between two.
type mix struct {
	inside float64
	gap    int
}

// timeline does each task so many times, in random order, and says where.
func (m mix) timeline(r *rand.Rand, noise func() string, times int, tasks ...task) (events []Event, truth [][]Span) {
	order := make([]int, times*len(tasks))
	for i := range order {
		order[i] = i % len(tasks)
	}
	r.Shuffle(len(order), reflect.Swapper(order))
	truth = make([][]Span, len(tasks))
	for _, which := range order {
		for range r.IntN(m.gap + 1) {
			events = append(events, Event{Action: noise()})
		}
		first := len(events)
		for i, a := range tasks[which](r) {
			for i > 0 && r.Float64() < m.inside {
				events = append(events, Event{Action: noise()})
			}
			events = append(events, Event{Action: a})
		}
		truth[which] = append(truth[which], Span{first, len(events) - 1})
	}
	return events, truth
}

// agreeing counts the spans that overlap one of truth by at least 0.8 of their union.
func agreeing(spans, truth []Span) (n int) {
	for _, a := range spans {
		if slices.ContainsFunc(truth, func(b Span) bool {
			return 5*(min(a.Last, b.Last)-max(a.First, b.First)+1) >= 4*(max(a.Last, b.Last)-min(a.First, b.First)+1)
		}) {
			n++
		}
	}
	return n
}
