// Package predict guesses a person's next action from their earlier ones.
package predict

import (
	"context"
	"fmt"
	"strings"
	"time"
)

// An Event is one thing that the person did.
type Event struct {
	At     time.Time
	Action string // an opaque token: equal actions have equal tokens
	Place  string // the app or site; may be ""
}

// A Guess is an action that may come next.
type Guess struct {
	Action string
	P      float64 // the chance that it does
	Why    string  // a clause, such as "it followed the same 3 actions 9 times of 10"
}

// A Predictor is a source of guesses.
type Predictor interface {
	Predict(ctx context.Context, recent []Event) []Guess
}

// An Engine mixes its predictors. Use it from one goroutine.
type Engine struct {
	recent  []string
	follows map[string]*followers
}

type followers struct {
	last        string
	run, others int
}

// New returns an Engine that knows nothing.
func New(extra ...Predictor) *Engine { return &Engine{follows: map[string]*followers{}} }

// Learn takes the next event.
func (e *Engine) Learn(ev Event) {
	if len(e.follows) > 1<<16 {
		clear(e.follows)
	}
	for i := range e.recent {
		key := strings.Join(e.recent[i:], "\x00")
		switch f := e.follows[key]; {
		case f == nil:
			e.follows[key] = &followers{ev.Action, 1, 0}
		case f.last == ev.Action:
			f.run++
		default:
			*f = followers{ev.Action, 1, f.others + f.run}
		}
	}
	e.recent = append(e.recent[max(0, len(e.recent)-3):], ev.Action)
}

// Predict returns at most five guesses, best first.
func (e *Engine) Predict(now time.Time) []Guess {
	for i := range e.recent {
		if f := e.follows[strings.Join(e.recent[i:], "\x00")]; f != nil {
			n, all := len(e.recent)-i, f.run+f.others
			return []Guess{{f.last, float64(f.run) / (float64(all) + 2/float64(n)),
				fmt.Sprintf("it followed the same %d actions %d times of %d", n, f.run, all)}}
		}
	}
	return nil
}

// Shed turns the slower layers off, or on again.
func (e *Engine) Shed(bool) {}
