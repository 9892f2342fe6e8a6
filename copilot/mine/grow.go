package mine

import "slices"

const (
	maxSide     = 250 // steps on each side of an anchor
	reach       = 12  // events in which the next step is looked for, ahead and behind
	near        = 3   // the largest gap that counts as following at once
	maxOptional = 30  // optional steps in a row
	maxLoose    = 4   // everyday actions that only follow after a gap, over the steps that do better
	rareWeight  = 3.5 // an action that is one event in about thirty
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

// A tally counts the votes for one action as the next step. Each track votes with its nearest occurrence.
type tally struct {
	hits, near, passed int     // votes; those that follow at once; and those behind the cursor
	cost, ahead        float64 // of all their gaps, and of those that were not passed
	voter, gap         int     // the last track that met it, counted from 1, and how near
	behind             bool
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

// follows says whether the ith anchor has most of the nearest two or five steps of a side.
func follows(i int, side []column) bool {
	side, hits := side[:min(len(side), 5)], 0
	for j, col := range side {
		if col.at[i] != missing {
			if hits++; hits == 2 && j == 1 {
				return true
			}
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
	for weak, stale, loose := 0, 0, 0; len(columns) < maxSide && weak < maxOptional && stale < maxStale && loose < maxLoose; {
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
		if col.cost > t.gapCost[1]*float64(col.hits) && !t.exclusive(next, col.hits) {
			loose++
		} else if loose > 0 {
			loose--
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
	var seen, met []action // by any track, and by this one
	for i, k := range tracks {
		met = met[:0]
		t.around(k, dir, func(at, gap int) {
			v := &t.tallies[t.actions[at]]
			if v.voter != i+1 {
				met = append(met, t.actions[at])
			} else if gap >= v.gap {
				return
			}
			v.voter, v.gap, v.behind = i+1, gap, (at-k.cursor)*dir <= 0
		})
		for _, a := range met {
			v := &t.tallies[a]
			if v.hits++; v.hits == 1 {
				seen = append(seen, a)
			}
			if v.cost += t.gapCost[v.gap]; v.behind {
				v.passed++
			} else {
				v.ahead += t.gapCost[v.gap]
			}
			if v.gap <= near {
				v.near++
			}
		}
	}
	soonest := 0.0
	for _, a := range seen {
		v := t.tallies[a]
		t.tallies[a] = tally{}
		wait := v.cost
		// Where a telling action was passed, it is overdue: the steps were done in another order.
		if v.hits > 2 && t.exclusive(a, v.hits) || v.hits > 5 && t.weight[a] > rareWeight {
			wait, v.near = v.ahead, max(v.near, v.passed)
		}
		if v.hits < 2 || 2*v.hits <= len(tracks) || 3*v.near < len(tracks) {
			continue
		}
		// In a short timeline no action is surprising enough to pay for a gap, so one is free.
		gain := float64(v.hits-1)*t.weight[a] - v.cost - float64(len(tracks)-v.hits)*missOnCost + t.gapCost[near]
		if wait /= float64(v.hits); gain > 0 && (!ok || wait < soonest-1e-9) {
			next, soonest, ok = a, wait, true
		}
	}
	return next, ok
}

// exclusive says whether hits are nearly all the occurrences of a.
func (t *timeline) exclusive(a action, hits int) bool { return 4*len(t.places[a]) <= 5*hits }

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
