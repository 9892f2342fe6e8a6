package transform

import (
	"slices"
	"strings"
	"unicode"
)

const maxRivals = 4

// An answer is what a rule makes of a probe.
type answer struct {
	out string
	ok  bool
}

func (a answer) contradicts(b answer) bool { return a.ok && b.ok && a.out != b.out }

func agree(a, b []answer) bool {
	return slices.EqualFunc(a, b, func(a, b answer) bool { return !a.contradicts(b) })
}

// contest picks the first rule's rivals from the others: those that fit the examples and are not another spelling of one before them.
// Where there are too many, those that doubt an answer that no other doubts come first.
func contest(rules []Rule, examples []Example) (best Rule, rivals []Rule) {
	best = rules[0]
	if len(rules) == 1 || best.root.op == "lookup" {
		return best, append(rivals, rules[1:min(len(rules), maxRivals+1)]...)
	}
	var used []int
	for _, r := range rules {
		used = append(used, r.Inputs()...)
	}
	probes := probesLike(examples, distinct(used, 8))
	var known [][]answer
	var echoes []Rule
	doubted := make([]bool, len(probes))
	for _, r := range rules {
		if _, err := Parse(r.String()); err != nil || slices.ContainsFunc(examples, func(e Example) bool { return !r.fits(e) }) {
			continue
		}
		answers := make([]answer, len(probes))
		for i, in := range probes {
			out, err := r.root.eval(in)
			answers[i] = answer{out, err == nil}
		}
		if len(known) > 0 && otherOrder(best.root, r.root) && agree(known[0], answers) {
			best = Rule{best.root.call("else", r.root)}
		}
		if slices.ContainsFunc(known, func(other []answer) bool { return agree(answers, other) }) {
			continue
		}
		known = append(known, answers)
		fresh := false
		for i, a := range answers {
			if a.contradicts(known[0][i]) && !doubted[i] {
				doubted[i], fresh = true, true
			}
		}
		if fresh {
			rivals = append(rivals, r)
		} else if len(known) > 1 {
			echoes = append(echoes, r)
		}
	}
	rivals = append(rivals, echoes...)
	return best, rivals[:min(len(rivals), maxRivals)]
}

// otherOrder reports whether two rules read a date, one with the day first and one with the month first.
// If they always agree, as when they swap the two, the order does not matter and both can be taken.
func otherOrder(a, b *node) bool {
	return (a.op == "date" || a.op == "shortDate") && a.op == b.op && a.args[1].text == dayFirst && b.args[1].text == monthFirst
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
