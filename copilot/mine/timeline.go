package mine

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// An action is the number of an Event.Action, in order of first appearance.
type action int32

const (
	missing   = -1 // in place of an index
	longPause = time.Minute
	maxGap    = 64 // unrelated events in a row inside a repetition

	// workPerEvent bounds the search, so that no timeline takes more than linear time. It counts events looked at.
	// Timelines of real work need about half of it; past it, rarer seeds go untried.
	workPerEvent = 450
	workAtLeast  = 20_000_000
)

// Scores and costs are natural logarithms of how much likelier something is in a routine than by chance.
const (
	missCost    = 2.3 // a step is left out
	missOnCost  = 0.7 // and so is the one after it
	pauseCost   = 6.0 // a long pause
	perStepCost = 0.2 // nothing comes between two steps, which gap costs are relative to
)

// A timeline is the events as numbers, and the state of one search in them.
type timeline struct {
	actions []action
	names   []string  // by action
	places  [][]int   // by action: where it occurs
	weight  []float64 // by action: how surprising it is to meet it again
	pauses  []int     // by event: the long pauses before it; all zero unless the times are in order
	taken   []bool    // by event: it lies in a repetition of a chosen routine
	gapCost [maxGap + 1]float64
	budget  int // work left

	// Scratch space, kept to spare allocations.
	used    []int   // by event: the pass that last made it a step
	pass    int     // counts the uses of used
	tallies []tally // by action
	stepsOf [][]int // by action
	links   []link
	counts  []int // by action; zero between uses
}

func newTimeline(events []Event) *timeline {
	n := len(events)
	t := &timeline{
		actions: make([]action, n), pauses: make([]int, n), taken: make([]bool, n), used: make([]int, n),
		budget: max(workAtLeast, workPerEvent*n),
	}
	numbers := map[string]action{}
	for i, e := range events {
		a, ok := numbers[e.Action]
		if !ok {
			a = action(len(t.names))
			numbers[e.Action], t.names, t.places = a, append(t.names, e.Action), append(t.places, nil)
		}
		t.actions[i], t.places[a] = a, append(t.places[a], i)
	}
	for _, places := range t.places {
		t.weight = append(t.weight, math.Log(float64(max(n-1, 1))/float64(max(len(places)-1, 1))))
	}
	// Interruptions are mostly short, but long ones are not much rarer than middling ones.
	for gap := 1; gap <= maxGap; gap++ {
		t.gapCost[gap] = 0.85 + math.Log(float64(gap*(gap+1)))
	}
	if slices.IsSortedFunc(events, func(a, b Event) int { return a.At.Compare(b.At) }) {
		for i := 1; i < n; i++ {
			if t.pauses[i] = t.pauses[i-1]; events[i].At.Sub(events[i-1].At) >= longPause {
				t.pauses[i]++
			}
		}
	}
	t.tallies, t.stepsOf, t.counts = make([]tally, len(t.names)), make([][]int, len(t.names)), make([]int, len(t.names))
	return t
}

// seeds returns, for each run of length free actions that recurs more than by chance, where it starts. The most
// frequent come first, and then the earliest.
func (t *timeline) seeds(length int) [][]int {
	var seeds [][]int
	numbers := map[[maxSeed]action]int{}
	for at := 0; at+length <= len(t.actions); at++ {
		run := t.actions[at : at+length]
		if slices.Contains(t.taken[at:at+length], true) || slices.ContainsFunc(run, t.unique) {
			continue
		}
		var key [maxSeed]action
		copy(key[:], run)
		i, ok := numbers[key]
		if !ok {
			i = len(seeds)
			numbers[key], seeds = i, append(seeds, nil)
		}
		seeds[i] = append(seeds[i], at)
	}
	seeds = slices.DeleteFunc(seeds, func(s []int) bool {
		byChance := float64(len(t.actions))
		for _, a := range t.actions[s[0] : s[0]+length] {
			byChance *= float64(len(t.places[a])) / float64(len(t.actions))
		}
		return len(s) < 2 || len(s) == 2 && s[1]-s[0] > 2*maxSide || length > 1 && float64(len(s)) < 1.5*byChance
	})
	slices.SortFunc(seeds, func(a, b []int) int { return cmp.Or(len(b)-len(a), a[0]-b[0]) })
	return seeds
}

func (t *timeline) unique(a action) bool { return len(t.places[a]) == 1 }

// oneOffs counts the events from from up to to whose action occurs only once.
func (t *timeline) oneOffs(from, to int) (n int) {
	for _, a := range t.actions[from:to] {
		if t.unique(a) {
			n++
		}
	}
	return n
}

// skipCost is the cost of leaving out n steps in a row.
func skipCost(n int) float64 {
	if n == 0 {
		return 0
	}
	return missCost + missOnCost*float64(n-1)
}
