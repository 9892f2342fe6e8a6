package predict

import (
	"context"
	"math"
	"time"
)

const (
	orders       = 4 // the first contexts are the last 1 to 4 actions
	contexts     = orders + 10
	maxFollowers = 10
	doubtful     = 6 // occurrences that a context needs before it says more than an action's share
)

// sequences is L1. It counts what followed each of several contexts.
type sequences struct{ seen table[tally] }

type tally struct {
	all       count
	followers [maxFollowers]follower // the commonest first
}

type follower struct {
	action id
	count
}

type count struct {
	weight float32 // it fades each time that the context occurs
	times  uint32
}

// fade stops short of denormal numbers, which are slow.
func (c *count) fade(life float32) { c.weight = max(c.weight*(1-1/life), 1e-9) }

func (c *count) add() { *c = count{c.weight + 1, min(c.times, math.MaxUint32-1) + 1} }

func newSequences() *sequences { return &sequences{newTable[tally](1 << 15)} }

func (*sequences) Deadline() time.Duration { return time.Millisecond }

// A view is one way of looking at the situation.
type view struct {
	key  uint64
	life float32 // for about how many of its occurrences a count lasts
}

func viewsOf(s *Situation) [contexts]view {
	const long, medium, short = 500, 50, 6
	last := s.back(0)
	one := last.action
	two := join(one, s.back(1).action)
	three := join(two, s.back(2).action)
	views := [contexts]view{
		{one, long}, {two, long}, {three, long}, {join(three, s.back(3).action), long},
		{one, short},
		{join(one, uint64(s.Now.Unix()/1800)), long}, // in this half hour
		{s.hour(), medium}, {join(one, s.hour()), long}, {uint64(24*int(s.Now.Weekday()) + s.Now.Hour()), long},
		{join(one, last.place), long},
		{join(two, last.stay), long},
		{join(one, s.settled), long},
		{join(one, s.latest(1)+s.latest(2)+s.latest(3)), long}, // what else is in use, in any order
		{s.back(1).action, long},                               // whatever the last action was
	}
	for i := range views {
		views[i].key = join(views[i].key, uint64(i))
	}
	return views
}

func (q *sequences) learn(s *Situation, next id) {
	for _, v := range viewsOf(s) {
		q.seen.claim(v.key, s.n).add(next, v.life)
	}
}

func (t *tally) add(action id, life float32) {
	t.all.fade(life)
	t.all.add()
	f, at := &t.followers, maxFollowers-1
	for i := range f {
		if f[i].fade(life); f[i].action == action {
			at = i
		}
	}
	if f[at].action != action {
		f[at] = follower{action: action}
	}
	for f[at].add(); at > 0 && f[at].weight > f[at-1].weight; at-- {
		f[at], f[at-1] = f[at-1], f[at]
	}
}

func (q *sequences) Predict(_ context.Context, s *Situation, b *Ballot) {
	var tallies [contexts]*tally
	for i, v := range viewsOf(s) {
		if tallies[i] = q.seen.find(v.key); tallies[i] == nil {
			continue
		}
		for j, f := range &tallies[i].followers {
			if f.times > 0 && (j < 2 || i == 0) {
				b.nominate(s, f.action)
			}
		}
	}
	var blend [ballotSize]float64 // each candidate's chance, as a multiple of its share
	for i := range b.candidates {
		blend[i] = 1
	}
	for context, t := range tallies {
		if t == nil {
			continue
		}
		counts, kinds := t.split(b)
		for i, n := range counts[:len(b.candidates)] {
			c := &b.candidates[i]
			lift := float64(n.weight) / c.share
			if lift > 0 {
				c.signals[sigContext+context] = log(1 + lift/doubtful)
			}
			if context < orders { // Witten-Bell: the more kinds of follower, the more is left to the shorter context
				blend[i] = (lift + kinds*blend[i]) / (float64(t.all.weight) + kinds)
				c.times = max(c.times, int(n.times))
			}
			if context == 0 {
				c.hits, c.misses = n.times, t.all.times-n.times
			}
			if n.times > 0 {
				c.explain(t.reason(n, context))
			}
		}
	}
	for i := range b.candidates {
		b.candidates[i].signals[sigBlend] = log(blend[i] + 0.02)
	}
}

// split returns each candidate's count, and the number of followers.
func (t *tally) split(b *Ballot) (counts [ballotSize]count, kinds float64) {
	counts[0].weight = t.all.weight
	for _, f := range &t.followers {
		if f.times == 0 {
			break
		}
		kinds++
		for i := 1; i < len(b.candidates); i++ {
			if b.candidates[i].id == f.action {
				counts[i], counts[0].weight = f.count, max(0, counts[0].weight-f.weight)
				break
			}
		}
	}
	return counts, kinds
}

func (t *tally) reason(n count, context int) reason {
	r := reason{kind: byFewTimes, length: context + 1, times: int(n.times), of: int(t.all.times)}
	switch {
	case context >= orders:
		return reason{kind: byLikeness}
	case r.times > 1 && 2*r.times > r.of:
		r.kind = byMostTimes
	}
	return r
}
