// Package world learns, for each app and web origin, which effects follow which
// action and how soon. It predicts before an action, scores the surprise after
// it, tells an action's own effects from clocks and spinners, and decides which
// action of a demonstration caused what.
//
// It only advises: nothing here can make a step count as done.
//
// Text is held as shapes (see Shape), and a shape only as a 32-bit digest until
// it has recurred. Everything is bounded, and when a bound is reached what was
// used longest ago, or seen least, makes room.
package world

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/leap-app/leap/host/perceive"
)

const (
	maxPlaces    = 64
	maxActions   = 128 // of a place
	maxEffects   = 48  // of an action, and of a place's idle changes
	maxTaken     = 24  // effects taken from one observation
	maxLatencies = 16  // of an action

	// retention is the weight that an action's past keeps each time it is seen again; it halves in 14 times.
	retention = 0.95
	// idleRetention is the same for idle changes, at each observation in their place; it halves in 138.
	idleRetention = 0.995
	// negligible is the weight at which an effect is forgotten.
	negligible = 0.05
	// recurrences is how often a shape is seen before its text is kept.
	recurrences = 3
)

// Action is a kind of thing done in a place. StepAction makes one of a step.
type Action struct {
	App, Origin, Verb, Role string
	// Label is a template such as "Save" or "{{row}}", or a key; never a value.
	Label string
}

// Effect is something that followed an action.
type Effect struct {
	Kind  perceive.EffectKind
	Shape string        // made by Shape; empty for a kind that has no text
	After time.Duration // since the action; zero if that is not known
}

// Place is an app, or one web origin in it.
type Place struct{ App, Origin string }

// Model is what has been learned. It is safe for concurrent use. The zero Model
// is empty and is kept nowhere. A nil one predicts, observes and links as one
// that never learns.
type Model struct {
	store  Store
	saving sync.Mutex // held by Save, so that an older state never overwrites a newer

	mu     sync.Mutex // guards the rest
	places map[Place]*place
	unread map[Place][]byte // as stored, until first needed
	dirty  map[Place]bool   // changed or removed since the last Save
	clock  int64            // the time of the last observation, in microseconds; it orders them
}

// place is what is known of a Place. Its JSON form is stored.
type place struct {
	Name    string             `json:"name,omitempty"` // of the app
	Used    int64              `json:"used"`
	Actions map[string]*record `json:"actions"` // by Action.key
	Idle    tallies            `json:"idle"`
}

// record is what is known of an Action.
type record struct {
	Verb  string `json:"verb"`
	Role  string `json:"role,omitempty"`
	Label string `json:"label,omitempty"`
	Used  int64  `json:"used"`
	Seen  int    `json:"seen"`
	// Weight is Seen with the past fading, and Novel the part of it in which something new followed.
	Weight    float32         `json:"weight"`
	Novel     float32         `json:"novel,omitempty"`
	Effects   tallies         `json:"effects"`
	Latencies []time.Duration `json:"latencies,omitempty"` // oldest first
}

// tally counts one effect.
type tally struct {
	Kind   perceive.EffectKind `json:"kind"`
	Shape  string              `json:"shape,omitempty"` // empty until it has recurred
	Seen   int                 `json:"seen"`
	Weight float32             `json:"weight"`
	// Steady says that it is never taken for ambient.
	Steady bool `json:"steady,omitempty"`
}

// tallies are keyed by Effect.key.
type tallies map[string]tally

func digest(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:4])
}

func (e Effect) key() string { return digest(string(e.Kind), e.Shape) }

func (a Action) key() string { return digest(a.Verb, a.Role, strings.ToLower(a.label())) }

func (a Action) place() Place { return Place{a.App, a.Origin} }

func (t tallies) fade(by float32) {
	for key, e := range t {
		if e.Weight *= by; e.Weight < negligible {
			delete(t, key)
		} else {
			t[key] = e
		}
	}
}

// add counts each effect once. Of those that are new it takes the first maxTaken.
func (t tallies) add(effects []Effect) {
	counted, room := map[string]bool{}, maxTaken
	for _, e := range effects {
		key := e.key()
		had, known := t[key]
		if counted[key] || !known && room == 0 {
			continue
		}
		if !known {
			had, room = tally{Kind: e.Kind, Steady: e.steady()}, room-1
		}
		if had.Seen, had.Weight = had.Seen+1, had.Weight+1; had.Seen >= recurrences {
			had.Shape = shorten(e.Shape)
		}
		t[key], counted[key] = had, true
	}
	if len(t) > maxEffects {
		for _, key := range t.heaviestFirst()[maxEffects:] {
			delete(t, key)
		}
	}
}

func (t tallies) heaviestFirst() []string {
	return slices.SortedFunc(maps.Keys(t), func(a, b string) int { return cmp.Or(cmp.Compare(t[b].Weight, t[a].Weight), cmp.Compare(a, b)) })
}

// stalest returns the key of what was used longest ago.
func stalest[K comparable, V any](items map[K]V, used func(V) int64) K {
	return slices.MinFunc(slices.Collect(maps.Keys(items)), func(a, b K) int { return cmp.Compare(used(items[a]), used(items[b])) })
}

// visit returns a place that is about to learn something. The caller holds mu.
func (m *Model) visit(at Place) *place {
	if m.places == nil {
		m.places, m.dirty = map[Place]*place{}, map[Place]bool{}
	}
	p := m.at(at)
	if p == nil {
		if m.readAll(); len(m.places) >= maxPlaces {
			m.remove(stalest(m.places, func(p *place) int64 { return p.Used }))
		}
		p = &place{Actions: map[string]*record{}, Idle: tallies{}}
		m.places[at] = p
	}
	m.clock = max(m.clock+1, time.Now().UnixMicro())
	p.Used, m.dirty[at] = m.clock, true
	p.Idle.fade(idleRetention)
	return p
}

func (m *Model) remove(at Place) {
	delete(m.places, at)
	m.dirty[at] = true
}

// Observe learns from all that followed one action, which may be nothing.
// Predict first: afterwards the outcome is no longer a surprise.
func (m *Model) Observe(a Action, seen []Effect) {
	if m == nil {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.observe(a, seen).Label = a.label()
}

// observe is Observe without keeping the label. The caller holds mu.
func (m *Model) observe(a Action, seen []Effect) *record {
	p, key := m.visit(a.place()), a.key()
	r := p.Actions[key]
	if r == nil {
		if len(p.Actions) >= maxActions {
			delete(p.Actions, stalest(p.Actions, func(r *record) int64 { return r.Used }))
		}
		r = &record{Verb: a.Verb, Role: a.Role, Effects: tallies{}}
		p.Actions[key] = r
	}
	r.Used, r.Seen, r.Weight, r.Novel = m.clock, r.Seen+1, r.Weight*retention+1, r.Novel*retention
	r.Effects.fade(retention)
	ambient := p.ambient()
	own := slices.DeleteFunc(slices.Clone(seen), func(e Effect) bool { return ambient[e.key()] })
	novel := slices.ContainsFunc(own, func(e Effect) bool { return r.Effects[e.key()].Seen == 0 })
	if r.Effects.add(seen); novel && r.Seen > 1 {
		r.Novel++
	}
	if took := latency(own); took > 0 {
		r.Latencies = append(r.Latencies[max(0, len(r.Latencies)-maxLatencies+1):], took)
	}
	return r
}

// latency is how long the last of some effects took.
func latency(effects []Effect) (last time.Duration) {
	for _, e := range effects {
		last = max(last, e.After)
	}
	return last
}
