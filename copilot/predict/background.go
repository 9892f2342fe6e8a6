package predict

import (
	"context"
	"math/bits"
	"time"
)

const (
	askEvery  = 10 * time.Second // at most, for each extra predictor
	maxMisses = 8                // of the last 16 deadlines
	restFor   = 500              // events
)

// punctuality rests a predictor that keeps missing its deadline.
type punctuality struct {
	misses uint16 // a bit for each call
	until  int    // the event at which the rest ends
}

func (p *punctuality) resting(event int) bool { return event < p.until }

func (p *punctuality) note(missed bool, event int) {
	if p.misses <<= 1; missed {
		p.misses |= 1
	}
	if bits.OnesCount16(p.misses) >= maxMisses {
		*p = punctuality{until: event + restFor}
	}
}

// background runs an extra predictor, one call at a time, on a copy of the situation.
type background struct {
	Predictor
	punctuality
	askedAt  time.Time
	askedFor int         // the number of events then
	pending  chan answer // nil unless a call is under way
	votes    []Guess     // for that situation
}

type answer struct {
	votes []Guess
	late  bool
}

// poll casts the votes that have arrived for s, or asks for some. It never waits.
func (x *background) poll(s *Situation, b *Ballot) {
	select {
	case a := <-x.pending:
		x.note(a.late, s.n)
		if x.pending = nil; !a.late {
			x.votes = a.votes
		}
	default:
	}
	switch {
	case x.askedFor == s.n:
		b.votes = append(b.votes, x.votes...)
	case x.pending == nil && !x.resting(s.n) && s.Now.Sub(x.askedAt).Abs() >= askEvery:
		x.askedAt, x.askedFor, x.votes, x.pending = s.Now, s.n, nil, make(chan answer, 1)
		go ask(x.Predictor, &Situation{Now: s.Now, n: s.n, steps: s.steps}, x.pending)
	}
}

func ask(p Predictor, s *Situation, reply chan<- answer) {
	ctx, cancel := context.WithTimeout(context.Background(), p.Deadline())
	defer cancel()
	var b Ballot
	p.Predict(ctx, s, &b)
	reply <- answer{b.votes, ctx.Err() != nil}
}
