package predict

import (
	"context"
	"math"
	"time"
)

const (
	exactLengths = 9
	minCycle     = 4 // actions; shorter ones occur by chance
)

// exact is L0. It finds the longest run of last actions that has occurred before, and votes for what followed it.
type exact struct {
	seen   table[sequel]
	trust  [9]float64 // the recent share of hits, by match.class
	form   float64    // of all its last few votes
	missed [2]id      // what it expected one and two events ago, if that has not come since
}

type sequel struct {
	next   id
	streak int // how many times in a row; 0 for no sequel
	event  int // the last of them
}

type match struct {
	sequel
	length int
}

func (m match) class() int { return 3*(min(m.streak, 3)-1) + min(m.length/2, 2) }

func newExact() *exact {
	x := &exact{seen: newTable[sequel](1 << 17)}
	for i := range x.trust {
		x.trust[i] = 0.3
	}
	return x
}

func (*exact) Deadline() time.Duration { return 500 * time.Microsecond }

type run struct {
	length int
	key    uint64
}

// runs returns the contexts that are remembered, the shortest first.
func runs(s *Situation) (all [exactLengths]run) {
	var r run
	for i, length := range [exactLengths]int{1, 2, 3, 4, 5, 7, 10, 16, 32} {
		for ; r.length < length; r.length++ {
			r.key = join(r.key, s.back(r.length).action)
		}
		all[i] = r
	}
	return all
}

func (x *exact) learn(s *Situation, next id) {
	var longest match
	for _, r := range runs(s) {
		q := x.seen.claim(r.key, s.n)
		if q.streak > 0 {
			longest = match{*q, r.length}
		}
		if q.next != next {
			*q = sequel{next: next}
		}
		q.streak, q.event = q.streak+1, s.n
	}
	x.missed = [2]id{longest.next, x.missed[0]}
	for i, action := range x.missed {
		if action == next {
			x.missed[i] = 0
		}
	}
	if longest.streak > 0 {
		hit := 1e-6 // not 0, towards which the averages would become denormal and slow
		if longest.next == next {
			hit = 1
		}
		x.trust[longest.class()] += (hit - x.trust[longest.class()]) * 0.05
		x.form += (hit - x.form) * 0.1
	}
}

func (x *exact) Predict(_ context.Context, s *Situation, b *Ballot) {
	for i, action := range x.missed {
		if c := b.nominate(s, action); c != nil {
			c.signals[sigMissed+i] = float32(2 * math.Pow(x.form, 4))
		}
	}
	var m match
	for _, r := range runs(s) {
		if q := x.seen.find(r.key); q != nil {
			m = match{*q, r.length}
		}
	}
	c := b.nominate(s, m.next)
	if c == nil {
		return
	}
	trust := x.trust[m.class()]
	c.signals[sigTrust] = log(1 + trust*trust/(1.02-trust)/c.share)
	c.signals[sigStreak] = log(float64(min(m.streak, 20)))
	c.signals[sigRare] = min(max(notByChance(s, m)-2.5, 0)/8, 1)
	if kinds := cycle(s, s.n-m.event); kinds >= minCycle {
		c.signals[sigCycle], c.signals[sigLongCycle] = 1, 1
	} else if kinds == minCycle-1 {
		c.signals[sigCycle] = 1
	}
	c.times = m.streak
	c.explain(reason{kind: byStreak, length: m.length, times: m.streak})
}

// repeated reports whether the step i before the last is also among those before it, back to length.
func repeated(s *Situation, i, length int) bool {
	for j := i + 1; j < length; j++ {
		if s.back(j).action == s.back(i).action {
			return true
		}
	}
	return false
}

// notByChance returns the log of the odds against so long and near a match being an accident. An action counts in
// full only once, so that going back and forth between two windows proves little.
func notByChance(s *Situation, m match) float32 {
	evidence := -log(float64(s.n - m.event))
	for i := range m.length {
		if repeated(s, i, m.length) {
			evidence += 0.2 * s.back(i).rarity
		} else {
			evidence += s.back(i).rarity
		}
	}
	return evidence
}

// cycle returns the number of different actions in a round, if the last are two equal rounds of that period.
func cycle(s *Situation, period int) (kinds int) {
	if period < minCycle || 2*period > min(s.n, maxSteps) {
		return 0
	}
	for i := range period {
		if s.back(i).action != s.back(i+period).action {
			return 0
		}
		if !repeated(s, i, period) {
			kinds++
		}
	}
	return kinds
}
