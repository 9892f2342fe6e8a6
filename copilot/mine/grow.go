package mine

import "slices"

const (
	maxSide   = 250 // steps on each side of an anchor
	reach     = 12  // events in which the next step is looked for, ahead and behind
	near      = 3   // the largest gap that counts as following at once
	maxStale  = 12  // steps in a row that are optional, or that bring no new action
	maxWeak   = 2   // optional steps at the start or end
	earlyBias = 2.5 // for each step by which the first repetition starts earlier: only the last is likely to be unfinished
)

// A column is one step of a typical sequence, and the event that is that step around each anchor.
type column struct {
	action action
	at     []int // by anchor; may be missing
	hits   int
	voters int     // the anchors that could have had it
	loose  bool    // it is common elsewhere, and does not follow closely
	score  float64 // less what suggests that repetitions start or end between it and the anchor
}

// strong says whether hardly any repetition lacks the step.
func (c column) strong() bool { return 4*c.hits >= 3*c.voters && !c.loose }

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
	left, right = t.trim(left[:l]), t.trim(right[:r])
	slices.Reverse(left)
	return slices.Concat(left, []column{{action: t.actions[anchors[0]], at: anchors}}, right)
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
	for weak, stale := 0, 0; len(columns) < maxSide && weak < maxStale && stale < maxStale; {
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
		gain := float64(v.hits-1)*t.weight[a] - v.cost
		if t.exclusive(a, v.hits) {
			gain += t.gapCost[near] // in a short timeline no action is surprising enough to pay for a gap
		} else {
			gain -= float64(len(tracks)-v.hits) * missOnCost
		}
		if mean := v.cost / float64(v.hits); gain > 0 && (!ok || mean < soonest-1e-9) {
			next, soonest, ok = a, mean, true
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
	cost := 0.0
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
		cost, costs = cost+t.gapCost[least], append(costs, t.gapCost[least])
		if t.pauses[found] != t.pauses[k.cursor] {
			costs[len(costs)-1] += pauseCost
		}
		k.cursor, k.misses, t.used[found] = found, 0, t.pass
	}
	// Only what most repetitions have counts against the step: slips and noise say nothing about where they start.
	slices.Sort(costs)
	col.score = float64(col.hits)*(max(t.weight[next], missCost)+missCost) - costs[(col.hits-1)/2]*float64(min(col.hits, 5))
	// What is common elsewhere is commoner still between repetitions, so it is less of a surprise there.
	cost += float64(voters-col.hits) * missCost
	col.loose = !t.exclusive(next, col.hits) && cost > float64(col.hits-1)*t.weight[next]/3
	return col
}

// cut says how many columns of each side to keep. When repetitions follow each other, both sides run on into the
// neighbouring one and claim the same events. The best cut leaves out the widest gaps and the longest pauses, and
// loses the fewest steps of the first and last repetitions.
func cut(left, right []column) (l, r int) {
	gains := []float64{0} // of the first so many on the right
	for i, col := range right {
		gains = append(gains, gains[i]+col.score)
	}
	best, gain, room := gains[len(right)], 0.0, len(right)
	r = room
	for i, col := range left {
		if j := slices.IndexFunc(right[:room], func(other column) bool { return collide(col, other) }); j >= 0 {
			room = j
		}
		if gain += col.score; col.at[0] != missing {
			gain += earlyBias
		}
		if total := gain + gains[room]; total > best || room == len(right) {
			best, l, r = total, i+1, room
		}
	}
	return l, r
}

// collide says whether a step before the anchors is often the very event that is a step after the previous anchor.
func collide(before, after column) bool {
	if before.action != after.action {
		return false
	}
	same := 0
	for i, at := range before.at[1:] {
		if at != missing && at == after.at[i] {
			same++
		}
	}
	return 4*same >= min(before.hits, after.hits)
}

// trim drops the optional steps at the far end of a side, which are more often what the person did next. It keeps
// a few that occur nowhere else.
func (t *timeline) trim(side []column) []column {
	n := len(side)
	for n > 0 && !side[n-1].strong() {
		n--
	}
	if len(side)-n > maxWeak {
		return side[:n]
	}
	for n < len(side) && 3*side[n].hits >= 2*side[n].voters && t.exclusive(side[n].action, side[n].hits) {
		n++
	}
	return side[:n]
}
