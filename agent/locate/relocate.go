package locate

import "github.com/leap-app/leap/host"

// Guess is Relocate's answer.
type Guess struct {
	Index  int     // the best candidate; -1 if there are none
	Sure   bool    // it is good enough to act on
	Score  float64 // how much speaks for it
	Margin float64 // by how much it beats the best candidate that is another thing
}

// Relocate returns the candidate that is most like an element seen before a
// redesign. All carry their Context, as Scene.Describe gives it.
func Relocate(seen host.Element, candidates []host.Element) Guess {
	g, was, next := Guess{Index: -1}, read(seen.Label), 0.0
	for i, c := range candidates {
		score, now := overlap(seen.Near, c.Near)/4, read(c.Label)
		for _, agrees := range []bool{was.means(now), same(seen.ID, c.ID), same(seen.Field, c.Field)} {
			if agrees && !was.opposes(now) {
				score++
			}
		}
		if g.Index < 0 || score > g.Score {
			g.Index, g.Score, score = i, score, g.Score
		}
		next = max(next, score)
	}
	g.Margin = g.Score - next
	g.Sure = g.Score >= 1 && g.Margin >= 0.5
	return g
}
