package world

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/skill"
)

const (
	// idleProof is the weight of two recent sightings. One may be a late effect.
	idleProof = 1.5
	// A line that follows this many actions, of this many verbs, and three
	// quarters of all that is done in its place, follows none in particular.
	alikeActions = 4
	alikeVerbs   = 3
)

// steady reports whether an effect is never ambient: a change of structure, word
// of success or failure, or a bare number, which may be a calculator's display.
func (e Effect) steady() bool {
	if !isText(e.Kind) {
		return true
	}
	bare := strings.ContainsAny(e.Shape, number+gap) && !strings.ContainsFunc(e.Shape, unicode.IsLetter) && !strings.Contains(e.Shape, number+":"+number)
	return bare || confirms(e.Shape) || objects(e.Shape)
}

// ObserveIdle learns from what changed in a place while nothing was being done.
func (m *Model) ObserveIdle(app, origin string, changed []Effect) {
	if changed = slices.DeleteFunc(slices.Clone(changed), Effect.steady); m == nil || len(changed) == 0 {
		return
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	m.visit(Place{app, origin}).Idle.add(changed)
}

// Ambient reports whether an effect is a clock, spinner, ticker or rotating
// banner: a line or title that was twice seen to change with no action, or that
// follows most actions alike. A line that tells of success or failure never is,
// nor is a bare number.
func (m *Model) Ambient(app, origin string, e Effect) bool {
	if m == nil || e.steady() {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	p, key := m.at(Place{app, origin}), e.key()
	return p != nil && (p.changesIdly(key) || p.followsAll(key))
}

func (p *place) changesIdly(key string) bool { return p.Idle[key].Weight >= idleProof }

// followsAll reports whether an effect follows most actions alike. Filling a
// field must be among them, since a display follows every key and button.
func (p *place) followsAll(key string) bool {
	var verbs []string
	followed := 0
	for _, r := range p.Actions {
		if t := r.Effects[key]; t.Seen > 1 && !t.Steady && t.Weight >= r.Weight/2 {
			if followed++; !slices.Contains(verbs, r.Verb) {
				verbs = append(verbs, r.Verb)
			}
		}
	}
	return followed >= alikeActions && 4*followed >= 3*len(p.Actions) && len(verbs) >= alikeVerbs && slices.Contains(verbs, string(skill.Fill))
}

// ambient returns the keys of a place's ambient effects.
func (p *place) ambient() map[string]bool {
	found := map[string]bool{}
	for key := range p.Idle {
		if p.changesIdly(key) {
			found[key] = true
		}
	}
	for _, r := range p.Actions {
		if r.Verb != string(skill.Fill) {
			continue
		}
		for key, t := range r.Effects {
			if _, tried := found[key]; !tried && t.Seen > 1 {
				found[key] = p.followsAll(key)
			}
		}
	}
	maps.DeleteFunc(found, func(_ string, is bool) bool { return !is })
	return found
}
