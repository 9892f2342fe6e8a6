package transform

import (
	"slices"
	"strings"
	"unicode"
)

const maxRivals = 4

// rivals picks, from the rules after the first, those that fit the examples and are not another spelling of one before them.
func rivals(rules []Rule, examples []Example) []Rule {
	if len(rules) < 2 {
		return nil
	}
	var used []int
	for _, r := range rules {
		used = append(used, r.Inputs()...)
	}
	probes := probesLike(examples, distinct(used, 8))
	type answer struct {
		out string
		ok  bool
	}
	var chosen []Rule
	var known [][]answer
	for _, r := range rules {
		if len(chosen) > maxRivals || slices.ContainsFunc(examples, func(e Example) bool { return !r.fits(e) }) {
			continue
		}
		if _, err := Parse(r.String()); err != nil {
			continue
		}
		answers := make([]answer, len(probes))
		for i, in := range probes {
			out, err := r.root.eval(in)
			answers[i] = answer{out, err == nil}
		}
		if !slices.ContainsFunc(known, func(other []answer) bool {
			return slices.EqualFunc(answers, other, func(a, b answer) bool { return !a.ok || !b.ok || a.out == b.out })
		}) || r.root.op == "lookup" {
			chosen, known = append(chosen, r), append(known, answers)
		}
	}
	if len(chosen) < 2 {
		return nil
	}
	return chosen[1:]
}

// probesLike makes inputs that might come next: those of the examples, each changed in one way.
func probesLike(examples []Example, inputs []int) [][]string {
	var probes [][]string
	for _, e := range examples[:min(len(examples), 2)] {
		for _, i := range inputs {
			if len(e.In[i]) > maxLearned {
				continue
			}
			for _, s := range variations(e.In[i]) {
				in := slices.Clone(e.In)
				in[i] = s
				probes = append(probes, in)
			}
		}
	}
	return probes
}

func variations(s string) []string {
	found := []string{s + "x", "x" + s, s + " Vw", "Vw " + s}
	tokens := slices.Concat(runs(s, isLetter), runs(s, isDigit))
	if len(tokens) > 16 {
		tokens = slices.Concat(tokens[:8], tokens[len(tokens)-8:])
	}
	marks := distinct(marksOf(s), 4)
	for _, at := range tokens {
		token := s[at.from:at.to]
		others := []string{token + "q", token + " Vw", token + "-Vw"}
		fresh := "Vw"
		if isDigit(rune(token[0])) {
			fresh = "75"
			others = []string{token + "7", token + "b", token[:len(token)-1], token + ".75", token + " 75", "01", "02", "11", "45", "2013", strings.Repeat("9", len(token))}
		} else if only(token, unicode.IsUpper) {
			fresh = "VW"
		} else if monthNamed(token) > 0 {
			others = append(others, "August")
		}
		for _, mark := range marks {
			others = append(others, token+mark+fresh)
		}
		for _, other := range others {
			found = append(found, s[:at.from]+other+s[at.to:])
		}
	}
	return append(found, s+" "+strings.Map(func(r rune) rune { // a second thing of the same form
		if r >= '1' && r <= '8' || r >= 'a' && r < 'z' {
			return r + 1
		}
		return r
	}, s))
}
