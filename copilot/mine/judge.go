package mine

import (
	"math"
	"slices"
)

const (
	manyActions = 6 // are enough for a routine even if all of them are common elsewhere
	minMargin   = 5 // the gain that is needed even in the shortest timeline, unless the repetitions are plain to see
)

// judge sets the candidate's gain and own actions, and says whether it is a routine.
func (t *timeline) judge(c *candidate) bool {
	k := len(c.matches)
	if k < 2 || k == 2 && c.matches[1].First-c.matches[0].Last-1 > max(2, len(c.steps)/2) {
		return false
	}
	c.gain, c.own = t.gain(c), t.own(c)
	// The longer the timeline, the more sequences were tried.
	margin := 1.5*math.Log(float64(len(t.actions))) - 2
	if !t.plain(c) {
		margin = max(margin, minMargin)
	}
	if c.gain <= margin {
		return false
	}
	if !c.doubtful() {
		return true
	}
	steps, events := 0, 0
	for _, m := range c.matches {
		steps, events = steps+m.hits, events+m.Last-m.First+1
	}
	faithful := 10*steps >= 9*k*len(c.steps) && 3*steps >= 2*events
	return faithful && (len(c.own) > 0 || len(c.actions) >= manyActions && c.gain > 2*margin)
}

// plain says whether the repetitions are exact, and nothing but one-off events comes between them.
func (t *timeline) plain(c *candidate) bool {
	for i, m := range c.matches {
		if !m.exact {
			return false
		}
		if i > 0 {
			if from := c.matches[i-1].Last + 1; m.First-from > maxGap || t.oneOffs(from, m.First) < m.First-from {
				return false
			}
		}
	}
	return true
}

// doubtful says whether the candidate is short, and mostly made of what the person does at other times too.
func (c *candidate) doubtful() bool {
	return len(c.actions) < 2*manyActions && 2*len(c.own) <= len(c.actions)
}

// gain is what is saved by spelling the steps out once, and then saying where each repetition is and how it differs.
func (t *timeline) gain(c *candidate) float64 {
	gain, anywhere := 0.0, math.Log(float64(len(t.actions))/float64(len(c.matches)))
	for _, a := range c.steps {
		gain -= t.weight[a]
	}
	for i, m := range c.matches {
		place := anywhere
		if i > 0 {
			if gap := m.First - c.matches[i-1].Last - 1; gap <= maxGap {
				place = min(place, t.gapCost[gap])
			}
		}
		gain += m.score - place
	}
	return gain
}

// own returns the candidate's actions that mostly occur in its repetitions. Habits, such as going from one app to
// the next, repeat far more than chance too, but have none.
func (t *timeline) own(c *candidate) []action {
	for _, m := range c.matches {
		for _, a := range t.actions[m.First : m.Last+1] {
			t.counts[a]++
		}
	}
	own := slices.DeleteFunc(slices.Clone(c.actions), func(a action) bool { return 3*t.counts[a] < 2*len(t.places[a]) })
	for _, m := range c.matches {
		for _, a := range t.actions[m.First : m.Last+1] {
			t.counts[a] = 0
		}
	}
	return own
}
