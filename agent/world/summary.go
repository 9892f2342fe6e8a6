package world

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Summary is what is known of one place.
type Summary struct {
	Place
	Name    string   // of the app; empty until it has been taught
	Actions []Known  // least understood first
	Ambient []Likely // without a Chance
}

// Known is what is known of one action. Its Label is empty if that is not kept.
type Known struct {
	Action
	Prediction
	// Understood is from 0 to 1: higher the more often it was seen, and the more alike its outcomes were.
	Understood float64
	// Why says what keeps it from being understood; empty if nothing does.
	Why string
}

// Summaries says what is known of each place, in order of app and origin.
func (m *Model) Summaries() (all []Summary) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.readAll()
	for at, p := range m.places {
		s, ambient, counts := Summary{Place: at, Name: p.Name}, p.ambient(), maps.Clone(p.Idle)
		for _, key := range slices.Sorted(maps.Keys(p.Actions)) {
			r := p.Actions[key]
			k := Known{Action: Action{at.App, at.Origin, r.Verb, r.Role, r.Label}, Prediction: r.predict(ambient)}
			k.Understood, k.Why = k.understanding()
			s.Actions = append(s.Actions, k)
			for key, t := range r.Effects {
				if counts[key].Shape == "" {
					counts[key] = t
				}
			}
		}
		slices.SortStableFunc(s.Actions, func(a, b Known) int {
			return cmp.Or(cmp.Compare(a.Understood, b.Understood), cmp.Compare(a.Label, b.Label))
		})
		for _, key := range slices.Sorted(maps.Keys(ambient)) {
			s.Ambient = append(s.Ambient, Likely{Kind: counts[key].Kind, Shape: counts[key].Shape})
		}
		all = append(all, s)
	}
	slices.SortFunc(all, func(a, b Summary) int { return cmp.Or(cmp.Compare(a.App, b.App), cmp.Compare(a.Origin, b.Origin)) })
	return all
}

func (p Prediction) understanding() (score float64, why string) {
	const varied = 0.25
	var right, all float64 // of the effects that came, the share that was foreseen
	for _, l := range p.Effects {
		right, all = right+l.Chance*l.Chance, all+l.Chance
	}
	regular := 1 - max(0, min(all, 1)*(1-right/max(all, negligible)))
	switch {
	case p.Seen == 1:
		why = "seen only once"
	case p.Seen < enough:
		why = fmt.Sprintf("seen only %d times", p.Seen)
	case p.novelty > varied:
		why = "new things keep following it"
	case regular < 1-varied:
		why = "what follows it varies"
	}
	return (1 - p.novelty) * regular * p.weight / (p.weight + 1), why
}
