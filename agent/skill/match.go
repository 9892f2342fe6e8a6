package skill

import (
	"cmp"
	"slices"
	"strings"
)

// Match picks the skill that a phrase asks for. The match is clear only if the
// phrase says nothing that the skill's own wording does not, says most of its
// name or of one trigger, and fits no other skill as well. Otherwise the
// result is nil, and nearest names up to three skills, closest first.
func Match(phrase string, skills []*Skill) (clear *Skill, nearest []string) {
	type fit struct {
		skill   *Skill
		covered float64 // the share of its best trigger that the phrase says
		known   float64 // the share of the phrase that its wording explains
	}
	asked := keywords(phrase)
	share := func(of, in []string) float64 {
		n := 0
		for _, w := range of {
			if slices.Contains(in, w) {
				n++
			}
		}
		return float64(n) / float64(max(len(of), 1))
	}
	var fits []fit
	for _, s := range skills {
		f := fit{skill: s}
		var wording []string
		for _, trigger := range append([]string{s.Name}, s.Triggers...) {
			f.covered = max(f.covered, share(keywords(trigger), asked))
			wording = append(wording, keywords(trigger)...)
		}
		f.known = share(asked, wording)
		fits = append(fits, f)
	}
	slices.SortStableFunc(fits, func(a, b fit) int { return cmp.Or(cmp.Compare(b.known, a.known), cmp.Compare(b.covered, a.covered)) })
	fitsWell := func(i int) bool { return i < len(fits) && fits[i].known == 1 && fits[i].covered > 0.6 }
	if fitsWell(0) && (!fitsWell(1) || fits[0].covered == 1 && fits[1].covered < 1) {
		return fits[0].skill, nil
	}
	for _, f := range fits[:min(len(fits), 3)] {
		nearest = append(nearest, f.skill.Name)
	}
	return nil, nearest
}

// keywords returns the words of a phrase that carry meaning, without plural endings.
func keywords(phrase string) []string {
	filler := strings.Fields("a an the my me our this that please can could would you i to of for and is it some now")
	var out []string
	for _, w := range words(phrase) {
		if !slices.Contains(filler, w) {
			if len(w) > 3 {
				w = strings.TrimSuffix(w, "s")
			}
			out = append(out, w)
		}
	}
	return out
}
