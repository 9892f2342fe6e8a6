package mine

import (
	"math"
	"slices"
)

const (
	maxWeak   = 2   // optional steps at the start or end
	earlyBias = 2.5 // for each step by which the first repetition starts earlier: only the last is likely to be unfinished
	stepWorth = 7.0 // one step of one repetition, on the scale of gap costs
)

// cut says how many columns of each side to keep. When repetitions follow each other, both sides run on into the
// neighbouring one and claim the same events. The best cut leaves out the widest gaps and the longest pauses, and
// loses the fewest steps of the first and last repetitions.
func cut(left, right []column) (l, r int) {
	gains := []float64{0} // of the first so many on the right
	for i, col := range right {
		gains = append(gains, gains[i]+col.worth(len(col.at)-1))
	}
	best, gain, room := gains[len(right)], 0.0, len(right)
	r = room
	for i, col := range left {
		if j := slices.IndexFunc(right[:room], func(other column) bool { return collide(col, other) }); j >= 0 {
			room = j
		}
		if gain += col.worth(0); col.at[0] != missing {
			gain += earlyBias * float64(min(max(col.hits-3, 1), 3))
		}
		if total := gain + gains[room]; total > best+1e-6 || room == len(right) {
			best, l, r = total, i+1, room
		}
	}
	return l, r
}

// worth is what keeping a column adds to a cut, where outer is the anchor at the end that its side faces.
// Slips and noise say nothing about where repetitions start, so they must not add up over many of them.
func (c column) worth(outer int) float64 {
	weight := float64(min(c.hits, 3))
	worth := weight * (stepWorth*float64(c.hits)/float64(c.voters) - c.usual)
	if c.at[outer] != missing {
		worth += stepWorth
	}
	if !c.strong() {
		return min(worth, worth/10) // it may well be trimmed
	}
	return worth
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
	return 8*same >= min(before.hits, after.hits)
}

// trim drops from both ends what the person merely happened to do before and after. columns[anchor] stays.
func (t *timeline) trim(columns []column, anchor int) []column {
	verdicts := t.weigh(columns, anchor)
	var ends [2]int
	for side, dir := range []int{-1, +1} {
		end, best, total := anchor, 0.0, 0.0
		for i := anchor + dir; i >= 0 && i < len(columns); i += dir {
			v, col := verdicts[i], columns[i]
			// A long run of optional steps is another routine that often comes next.
			if v.optional && (!v.exclusive || 3*col.hits < 2*col.voters || optionalRun(verdicts, i) > maxWeak) {
				v.evidence = min(v.evidence, 0)
			}
			if total += v.evidence; total > best {
				end, best = i, total
			}
		}
		ends[side] = end
	}
	return columns[ends[0] : ends[1]+1]
}

// A verdict says whether a column is a step or a coincidence.
type verdict struct {
	evidence  float64 // positive for a step
	exclusive bool    // its action hardly occurs but as a step
	optional  bool    // many repetitions lack it, or some do while it is also done without them
}

// optionalRun counts the optional steps in a row around the ith.
func optionalRun(verdicts []verdict, i int) int {
	from, to := i, i
	for from > 0 && verdicts[from-1].optional {
		from--
	}
	for to < len(verdicts) && verdicts[to].optional {
		to++
	}
	return to - from
}

// lackedTogether counts the repetitions that lack both the ith step and one of its neighbours, whichever gives more.
func lackedTogether(columns []column, i int) (most int) {
	for j := i - 1; j <= i+1; j += 2 {
		n := 0
		for k, at := range columns[i].at[:columns[i].voters] {
			if at == missing && j >= 0 && j < len(columns) && columns[j].at[k] == missing {
				n++
			}
		}
		most = max(most, n)
	}
	return most
}

// weigh returns the verdict on each column.
func (t *timeline) weigh(columns []column, anchor int) []verdict {
	// The core runs between the outermost steps whose action occurs once in a repetition and seldom otherwise.
	first, last := anchor, anchor
	for i, col := range columns {
		if col.strong() && t.exclusive(col.action, col.hits) {
			first, last = min(first, i), max(last, i)
		}
	}
	sure := func(i int) bool { return i >= first && i <= last || columns[i].cost == 0 }
	outside := len(t.actions) // events that are no sure step
	var costs []float64
	for i, col := range columns {
		if sure(i) {
			outside, costs = outside-col.hits, append(costs, col.cost/float64(col.hits))
			t.counts[col.action] += col.hits
		}
	}
	slices.Sort(costs)
	noise := costs[len(costs)/2] // what the gap before a step usually costs here
	verdicts := make([]verdict, len(columns))
	for i, col := range columns {
		steps := t.counts[col.action]
		if !sure(i) {
			steps += col.hits
		}
		strays, hits, misses := max(len(t.places[col.action])-steps, 0), float64(col.hits), float64(col.voters-col.hits)
		apart := 6*min(strays, lackedTogether(columns, i)) >= col.voters
		v := verdict{exclusive: 4*strays <= steps, optional: !col.strong() || apart}
		// Between repetitions, an everyday action is commoner than in the timeline as a whole.
		surprise := (hits - 1) * math.Log(float64(max(outside, strays)+col.hits)/float64(strays+col.hits))
		if v.exclusive {
			// With few other events nothing is surprising, and it is enough to follow as closely as the other steps do.
			slack := 2.4 + hits*(0.2+1.5*noise) - col.cost - 2*misses
			v.evidence = max(surprise-col.cost-4, 2*slack)
		} else if v.evidence = surprise - 1.5*col.cost - misses*missCost - 1.8; col.cost == 0 && misses == 0 {
			v.evidence = max(v.evidence, 0.5) // never a doubt, however common it is
		}
		verdicts[i] = v
	}
	for _, col := range columns {
		t.counts[col.action] = 0
	}
	return verdicts
}
