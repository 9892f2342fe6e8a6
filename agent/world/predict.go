package world

import (
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/host/perceive"
)

const (
	// Alarming is the Surprise above which trust should be demoted. It takes the
	// loss of nearly all that always followed, or of a good part of it together
	// with something never seen. It is never reached while the usual confirmations
	// and changes of structure are there and no line tells of an error.
	Alarming = 0.7
	// MaxTimeout is the most to which Timeout lengthens a wait.
	MaxTimeout = 2 * time.Minute

	// enough is how often an action is seen before anything about it surprises.
	enough = 5
	// always is the chance from which an effect is missed when it does not come.
	always = 0.95
	// patience is how many times its slow latency an action is given.
	patience = 3

	// The most that each cause of surprise scores alone.
	lost    = 0.8
	strange = 0.6
	late    = 0.2
)

// Likely is an effect that has followed an action.
type Likely struct {
	Kind   perceive.EffectKind
	Shape  string  // empty until it has recurred
	Chance float64 // the share of recent times that it followed
	key    string
}

// Prediction is what was known of an action at one time. The zero Prediction knows nothing.
type Prediction struct {
	Effects []Likely // likeliest first, without the ambient ones
	// Usual is the median time until the last effect, and Slow the longest of late; zero if not known.
	Usual, Slow time.Duration
	Seen        int

	weight  float64
	novelty float64 // the chance that something new follows
	ambient map[string]bool
}

// Predict says what should follow an action.
func (m *Model) Predict(a Action) Prediction {
	if m == nil {
		return Prediction{}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.at(a.place())
	if p == nil || p.Actions[a.key()] == nil {
		return Prediction{}
	}
	return p.Actions[a.key()].predict(p.ambient())
}

func (r *record) predict(ambient map[string]bool) Prediction {
	p := Prediction{Seen: r.Seen, weight: float64(r.Weight), novelty: min(1, float64((r.Novel+0.5)/(r.Weight+1))), ambient: ambient}
	for _, key := range r.Effects.heaviestFirst() {
		if t := r.Effects[key]; !ambient[key] {
			p.Effects = append(p.Effects, Likely{t.Kind, t.Shape, min(1, float64(t.Weight/r.Weight)), key})
		}
	}
	if times := slices.Sorted(slices.Values(r.Latencies)); len(times) > 0 {
		p.Usual, p.Slow = times[len(times)/2], times[len(times)-1]
	}
	return p
}

// chance is how likely an effect is to follow; 0 if it never has.
func (p Prediction) chance(e Effect) float64 {
	key := e.key()
	if i := slices.IndexFunc(p.Effects, func(l Likely) bool { return l.key == key }); i >= 0 {
		return p.Effects[i].Chance
	}
	return 0
}

// Timeout is how long to wait for the action's effects: three times its slow
// latency, but at most MaxTimeout, and never less than configured.
func (p Prediction) Timeout(configured time.Duration) time.Duration {
	return max(configured, patience*min(p.Slow, MaxTimeout/patience))
}

// Surprise scores all that followed the action against the prediction, from 0
// to 1. It is 0 until the action has been seen five times. Ambient effects do not count.
func (p Prediction) Surprise(seen []Effect) float64 {
	if p.Seen < enough {
		return 0
	}
	own := slices.DeleteFunc(slices.Clone(seen), func(e Effect) bool { return p.ambient[e.key()] })
	unknown := slices.DeleteFunc(slices.Clone(own), func(e Effect) bool { return p.chance(e) > 0 })
	// Among many new lines, word of an error is content.
	failed := len(unknown) <= fewLines/2 && slices.ContainsFunc(unknown, func(e Effect) bool { return objects(e.Shape) })
	var odd float64
	switch {
	case failed || slices.ContainsFunc(unknown, func(e Effect) bool { return !isText(e.Kind) }):
		odd = strange
	case len(unknown) > 0:
		odd = strange / 2
	}
	// What is missing may only have taken another form: one known from before, or
	// a line out of which a value has cut other words.
	otherWay := slices.ContainsFunc(own, func(e Effect) bool {
		chance := p.chance(e)
		return chance < always && !objects(e.Shape) && (chance > 0 || strings.Contains(e.Shape, gap))
	})
	missing := p.missing(own, odd == strange/2, failed)
	if otherWay && odd < strange {
		missing /= 2
	}
	if odd *= 1 - p.novelty; p.Slow > 0 && latency(own) > p.Timeout(time.Second) {
		odd = max(odd, late)
	}
	return 1 - (1-lost*missing)*(1-odd)
}

func isText(kind perceive.EffectKind) bool {
	return kind == perceive.Appeared || kind == perceive.Retitled
}

// missing is the share of what always followed that has not come, less a margin
// for how little has been seen. Each confirmation and change of structure has a
// vote. All other text has one together, and half of it if other text replaced
// it, as when another record is shown, or if the rest is all there and nothing failed.
func (p Prediction) missing(seen []Effect, replaced, failed bool) float64 {
	came := map[string]bool{}
	for _, e := range seen {
		came[e.key()] = true
	}
	sure := slices.DeleteFunc(slices.Clone(p.Effects), func(l Likely) bool { return l.Chance < always })
	var votes, against, content, gone float64
	for _, l := range sure {
		all, absent := &votes, &against
		if isText(l.Kind) && (len(sure) > fewLines || !confirms(l.Shape)) {
			all, absent = &content, &gone
		}
		if *all++; !came[l.key] {
			*absent++
		}
	}
	if replaced || votes > 0 && against == 0 && !failed {
		gone /= 2
	}
	return (against + gone/max(content, 1)) / max(votes+min(content, 1), 1) * (p.weight + 1) / (p.weight + 2)
}
