package mine

import "slices"

const (
	maxSide     = 250 // steps on each side of an anchor
	reach       = 12  // events in which the next step is looked for, ahead and behind
	near        = 3   // the largest gap that counts as following at once
	maxOptional = 30  // optional steps in a row
	maxStale    = 12  // steps in a row that bring no new action
)

// A column is one step of a typical sequence, and the event that is that step around each anchor.
type column struct {
	action action
	at     []int // by anchor; may be missing
	hits   int
	voters int     // the anchors that could have had it
	cost   float64 // of its gaps
	usual  float64 // the median cost of its gaps and pauses
}

// strong says whether hardly any repetition lacks the step.
func (c column) strong() bool { return 4*c.hits >= 3*c.voters }

// A track follows the timeline away from one anchor, at most up to the next.
type track struct {
	anchor, limit int // neither is looked at
	cursor        int // the last step found
	misses        int // steps not found since
}

// A tally counts the votes for one action as the next step.
type tally struct {
	hits, near int
	cost       float64
	voter      int     // the last one, counted from 1
	last       float64 // the cost of its vote
}

// grow returns the typical sequence around anchors, which all hold the same action.
func (t *timeline) grow(anchors []int) []column {
	left, right := t.growSide(anchors, -1), t.growSide(anchors, +1)
	var kept []int
	for i, at := range anchors {
		if follows(i, left) || follows(i, right) {
			kept = append(kept, at)
		}
	}
	if len(kept) >= 3 && len(kept) < len(anchors) { // the others are strays, which only blur the votes
		anchors = kept
		left, right = t.growSide(anchors, -1), t.growSide(anchors, +1)
	}
	l, r := cut(left, right)
	slices.Reverse(left[:l])
	anchor := column{action: t.actions[anchors[0]], at: anchors, hits: len(anchors), voters: len(anchors)}
	return t.trim(slices.Concat(left[:l], []column{anchor}, right[:r]), l)
}

// follows says whether the ith anchor has most of the nearest steps of a side.
func follows(i int, side []column) bool {
	side, hits := side[:min(len(side), 5)], 0
	for _, col := range side {
		if col.at[i] != missing {
			hits++
		}
	}
	return 2*hits > len(side)
}

// growSide returns the steps after the anchors if dir is 1, and those before them if it is -1, the nearest first.
func (t *timeline) growSide(anchors []int, dir int) []column {
	t.pass++
	tracks := make([]track, len(anchors))
	for i, at := range anchors {
		tracks[i] = track{anchor: at, cursor: at, limit: max(dir*len(t.actions), -1)}
		if next := i + dir; next >= 0 && next < len(anchors) {
			tracks[i].limit = anchors[next]
		}
	}
	var columns []column
	for weak, stale := 0, 0; len(columns) < maxSide && weak < maxOptional && stale < maxStale; {
		voters := len(tracks)
		if dir > 0 && tracks[voters-1].cursor == len(t.actions)-1 {
			voters-- // the last repetition is still under way
		}
		next, ok := t.vote(tracks[:voters], dir)
		if !ok {
			break
		}
		col := t.advance(tracks, voters, dir, next)
		if weak++; col.strong() {
			weak = 0
		}
		if stale++; !slices.ContainsFunc(columns, func(c column) bool { return c.action == next }) {
			stale = 0
		}
		columns = append(columns, col)
	}
	return columns
}

// around visits the events that could be the track's next step, with the gap that each would leave.
// Those behind the cursor were passed over: they are steps done in another order, or unrelated.
func (t *timeline) around(k track, dir int, visit func(at, gap int)) {
	ahead := min(reach+reach/2*k.misses, maxGap)
	for at, gap := k.cursor+dir, 0; at != k.limit && gap < ahead && !t.taken[at]; at += dir {
		if t.budget--; t.used[at] != t.pass {
			visit(at, gap)
			gap++
		}
	}
	for at, gap := k.cursor, 1; at != k.anchor && gap <= 2*reach; at, gap = at-dir, gap+1 {
		if t.budget--; t.used[at] != t.pass {
			visit(at, gap)
		}
	}
}

// vote returns the action that comes soonest of those that most tracks meet sooner than chance would have it.
func (t *timeline) vote(tracks []track, dir int) (next action, ok bool) {
	var seen []action
	for i, k := range tracks {
		t.around(k, dir, func(at, gap int) {
			a, cost := t.actions[at], t.gapCost[gap]
			v := &t.tallies[a]
			if v.hits == 0 {
				seen = append(seen, a)
			}
			if v.voter != i+1 {
				v.hits, v.cost, v.voter, v.last = v.hits+1, v.cost+t.gapCost[maxGap], i+1, t.gapCost[maxGap]
			}
			if cost < v.last {
				if gap <= near && v.last > t.gapCost[near] {
					v.near++
				}
				v.cost, v.last = v.cost+cost-v.last, cost
			}
		})
	}
	soonest := 0.0
	for _, a := range seen {
		v := t.tallies[a]
		t.tallies[a] = tally{}
		if v.hits < 2 || 2*v.hits <= len(tracks) || 3*v.near < len(tracks) {
			continue
		}
		// In a short timeline no action is surprising enough to pay for a gap, so one is free.
		gain := float64(v.hits-1)*t.weight[a] - v.cost - float64(len(tracks)-v.hits)*missOnCost + t.gapCost[near]
		if mean := v.cost / float64(v.hits); gain > 0 && (!ok || mean < soonest-1e-9) {
			next, soonest, ok = a, mean, true
		}
	}
	return next, ok
}

// advance moves each track to its nearest next, if it has one.
func (t *timeline) advance(tracks []track, voters, dir int, next action) column {
	col := column{action: next, at: make([]int, len(tracks)), voters: voters}
	var costs []float64
	for i := range tracks {
		k, found, least := &tracks[i], missing, 0
		if i < voters {
			t.around(*k, dir, func(at, gap int) {
				if t.actions[at] == next && (found == missing || gap < least) {
					found, least = at, gap
				}
			})
		}
		if col.at[i] = found; found == missing {
			k.misses++
			continue
		}
		col.hits++
		col.cost, costs = col.cost+t.gapCost[least], append(costs, t.gapCost[least])
		if t.pauses[found] != t.pauses[k.cursor] {
			costs[len(costs)-1] += pauseCost
		}
		k.cursor, k.misses, t.used[found] = found, 0, t.pass
	}
	slices.Sort(costs)
	col.usual = costs[(col.hits-1)/2]
	return col
}
