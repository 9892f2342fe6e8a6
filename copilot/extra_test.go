package copilot

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/leap-app/leap/copilot/predict"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// lateGuess votes for an action once it is given one.
type lateGuess chan string

func (lateGuess) Deadline() time.Duration { return time.Minute }

func (g lateGuess) Predict(_ context.Context, _ *predict.Situation, b *predict.Ballot) {
	b.Vote(predict.Guess{Action: <-g, P: 0.9})
}

func TestALateGuessMakesAHintInTheSamePause(t *testing.T) {
	rng, now, late := rand.New(rand.NewPCG(1, 2)), time.Date(2026, 3, 2, 9, 0, 0, 0, time.UTC), make(lateGuess, 1)
	var history []Deed
	for range 200 {
		for _, action := range []string{string(rune('x' + rng.IntN(3))), "a", "b", "c"} {
			now = now.Add(time.Second)
			history = append(history, Deed{now, action})
		}
	}
	a := NewAdvisor(history, func(action string) (perceive.Entry, bool) {
		return perceive.Entry{Kind: perceive.Ran, Element: &host.Element{Context: host.Context{Label: action}}}, true
	}, late)
	s := Situation{Now: now, Scene: &host.Scene{}}
	if hints := a.Advise(s); hints != nil {
		t.Fatalf("one of three is offered unaided: %+v", hints)
	}
	late <- "y"
	for end := time.Now().Add(10 * time.Second); time.Now().Before(end); time.Sleep(time.Millisecond) {
		if hints := a.Advise(s); len(hints) == 1 && hints[0].Name == "y" {
			return
		}
	}
	t.Errorf("no hint came of it: %+v", a.engine.Predict(now))
}
