// Package predict guesses a person's next action from their earlier ones.
//
// Predictors vote on a ballot: L0 by the exact context, L1 by counts after shorter and looser contexts, L2 by similar
// situations, and any extra ones (L3) from the background. A mixer learns what each kind of vote is worth, and turns
// the ballot into probabilities. Nothing is trained beforehand, and memory is fixed.
package predict

import (
	"context"
	"slices"
	"time"
)

const (
	maxGuesses = 5
	maxAction  = 512 // bytes

	// Every event is counted. Of those that nobody asked to have predicted, as in a rebuild or a burst, the mixer
	// trains on the first trainAll and then on a sample: that is most of the work, and it has little left to learn.
	trainAll   = 10_000
	trainOneIn = 4
)

// An Event is one thing that the person did.
type Event struct {
	At time.Time // its zone gives the time of day
	// Action is an opaque token: equal actions have equal tokens. One that is empty or over 512 bytes is never guessed.
	Action string
	Place  string // the app or site; may be ""
}

// A Guess is an action that may come next.
type Guess struct {
	Action string
	P      float64 // the chance that it does
	Why    string  // a clause, such as "it followed the same 3 actions 9 times of 10"
}

// A Predictor is a source of votes.
type Predictor interface {
	// Predict votes for what may follow s, and keeps neither s nor b.
	Predict(ctx context.Context, s *Situation, b *Ballot)
	// Deadline is how long Predict may take. One that keeps taking longer is left out for a while.
	Deadline() time.Duration
}

// A learner is a Predictor that is built in. It is quick, and runs on the caller's goroutine.
type learner interface {
	Predictor
	learn(s *Situation, next id)
}

type layer struct {
	learner
	slow bool // Shed leaves it out
	punctuality
}

// An Engine mixes its predictors. Use it from one goroutine.
type Engine struct {
	situation Situation
	layers    []layer
	extras    []*background
	mixer     *mixer
	credit    credit
	ballot    Ballot
	voted     bool // the ballot is for the present situation
	shed      bool
	clock     func() time.Time // times the layers
}

// New returns an Engine that knows nothing. Each extra predictor runs in the background, when Predict is called and at
// most every 10 seconds. Its votes count in later calls of Predict, until the next event.
func New(extra ...Predictor) *Engine {
	e := &Engine{
		situation: Situation{words: newTable[word](maxWords)},
		layers:    []layer{{learner: newExact()}, {learner: newSequences()}, {learner: newSimilar(), slow: true}},
		mixer:     newMixer(),
		credit:    firstCredit,
		clock:     time.Now,
	}
	for _, p := range extra {
		e.extras = append(e.extras, &background{Predictor: p})
	}
	return e
}

// Learn takes the next event, whether or not Predict was called before it.
func (e *Engine) Learn(ev Event) {
	s, next := &e.situation, idOf(ev.Action)
	if !e.voted {
		s.Now = s.back(0).At // when a caller would have asked
		if s.n < trainAll || join(uint64(s.n), 0)%trainOneIn == 0 {
			e.vote(false)
		}
	}
	if e.voted {
		e.credit.learn(&e.ballot, next)
		e.mixer.learn(&e.ballot, next)
	}
	for _, l := range e.layers {
		l.learn(s, next)
	}
	s.add(ev, next)
	e.voted = false
}

// Predict returns at most five guesses, best first. now gives the time of day.
func (e *Engine) Predict(now time.Time) []Guess {
	e.situation.Now = now
	e.vote(true)
	best := make([]*candidate, 0, ballotSize)
	for i := range e.ballot.named() {
		best = append(best, &e.ballot.named()[i])
	}
	slices.SortStableFunc(best, likelier)
	guesses := make([]Guess, min(len(best), maxGuesses))
	for i := range guesses {
		guesses[i] = Guess{best[i].action, best[i].p * e.credit.discount(best[0]), best[i].why.String()}
	}
	return guesses
}

// Shed leaves out L2 and the extra predictors, as on battery, or takes them back.
func (e *Engine) Shed(on bool) { e.shed = on }

// IgnoreDeadlines makes the built-in layers' guesses depend on the events alone, however busy the machine is.
func (e *Engine) IgnoreDeadlines() { e.clock = func() time.Time { return time.Time{} } }

// vote fills the ballot. Only a live vote, for which somebody waits, is timed or starts an extra predictor.
func (e *Engine) vote(live bool) {
	s, b := &e.situation, &e.ballot
	b.open(s)
	for i := range e.layers {
		switch l := &e.layers[i]; {
		case l.slow && e.shed, l.resting(s.n):
		case live:
			start := e.clock()
			l.Predict(context.Background(), s, b)
			l.note(e.clock().Sub(start) > l.Deadline(), s.n)
		default:
			l.Predict(context.Background(), s, b)
		}
	}
	if live && !e.shed {
		for _, extra := range e.extras {
			extra.poll(s, b)
		}
	}
	b.close(s)
	e.mixer.weigh(b)
	e.voted = true
}
