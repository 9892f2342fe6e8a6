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
	// with something never seen. New lines, a new window or slowness, with the
	// usual effects still there, stay below it.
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
	missingWeight = 0.8
	novelWeight   = 0.6
	lateWeight    = 0.2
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
	p := m.places[a.place()]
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
	came := map[string]bool{}
	var novel, late float64
	// otherWay says that what is missing may only have taken another form: one
	// known from before, or a line out of which a value has cut other words.
	otherWay := false
	for _, e := range own {
		came[e.key()] = true
		switch chance := p.chance(e); {
		case chance > 0:
			otherWay = otherWay || chance < always && !objects(e.Shape)
		case e.Kind != perceive.Appeared && e.Kind != perceive.Retitled || objects(e.Shape):
			novel = 1
		default:
			novel, otherWay = max(novel, 0.5), otherWay || strings.Contains(e.Shape, gap)
		}
	}
	missing := p.missing(came)
	if otherWay && novel < 1 {
		missing /= 2
	}
	if p.Slow > 0 && latency(own) > p.Timeout(time.Second) {
		late = 1
	}
	return 1 - (1-missingWeight*missing)*(1-novelWeight*novel*(1-p.novelty))*(1-lateWeight*late)
}

// missing is the share of what always followed that has not come, less a margin for how little has been seen.
func (p Prediction) missing(came map[string]bool) float64 {
	var sure, absent float64
	for _, l := range p.Effects {
		if l.Chance >= always {
			if sure++; !came[l.key] {
				absent++
			}
		}
	}
	return absent / max(sure, 1) * (p.weight + 1) / (p.weight + 2)
}
