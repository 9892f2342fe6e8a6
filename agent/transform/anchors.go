package transform

import (
	"slices"
	"strings"
)

// anchored proposes to find the output in an input by the words or signs next to it.
func (p *pool) anchored(from *piece) []move {
	var moves []move
	var lefts, rights []string
	for i, s := range from.values {
		out := p.examples[i].Out
		left, right, found := strings.Cut(s, out)
		if !found || out == "" {
			continue
		}
		if at := runs(left, isAlnum); len(at) > 0 {
			word := at[len(at)-1]
			lefts = append(lefts, strings.TrimSpace(left[word.from:]), left[word.to:])
			if word.from > 0 {
				lefts = append(lefts, left[word.from-1:])
			}
		}
		if at := runs(right, isAlnum); len(at) > 0 {
			rights = append(rights, right[:at[0].to], right[:at[0].from])
		}
		lefts, rights = append(lefts, tail(strings.TrimSpace(left))), append(rights, head(strings.TrimSpace(right)))
		if !strings.Contains(out, " ") {
			for _, mark := range separators(out) {
				cost := 15
				prose := len(strings.Fields(s)) > 3 && len(kindNamed("email").find(out)) == 0 && !strings.HasPrefix(s, out)
				if (prose || len(p.examples) > 1 && left != "") && !strings.Contains(left+right, mark) && !strings.Contains(".,-'", mark) {
					cost = 9 // in a sentence, a word's place says less than its sign
				}
				moves = append(moves, do(cost, "wordWith", mark))
			}
		}
	}
	// A word is an anchor if it is a label, or if it stands in several examples.
	cost := func(mark string) int {
		holders := 0
		for _, s := range distinct(from.values, len(from.values)) {
			if strings.Contains(s, mark) {
				holders++
			}
		}
		switch {
		case !strings.ContainsFunc(mark, isAlnum):
			return 16
		case isLetter(firstRune(mark)) && strings.ContainsRune(":=#", lastRune(mark)):
			return 9
		case holders > 1 && countRunes(mark, isLetter) > 2:
			return 11
		case holders > 1 && countRunes(mark, isLetter) > 0:
			return 15
		case holders > 1:
			return 22
		}
		return 28
	}
	lefts, rights = distinct(slices.DeleteFunc(lefts, blank), 6), distinct(slices.DeleteFunc(rights, blank), 6)
	for _, left := range lefts {
		moves = append(moves, do(cost(left), "after", left, 1), do(cost(left)+2, "after", left, -1))
		moves = append(moves, listEnds(from, left, cost(left))...)
		for _, right := range rights {
			moves = append(moves, do(cost(left)+cost(right)-6, "between", left, right))
		}
	}
	for _, right := range rights {
		moves = append(moves, do(cost(right), "before", right, 1))
	}
	return dearer(moves, from.asText())
}

func head(s string) string { h, _ := chars(s, 1, 1); return h }
func tail(s string) string { t, _ := chars(s, -1, -1); return t }

// steered proposes operations whose arguments are other inputs.
func (p *pool) steered(from *piece) []move {
	var moves []move
	s, i := from.sample()
	var inside []*node
	for _, other := range p.inputs {
		by, arg := other.values[i], other.ways[0].expr
		if other == from || len(moves) > 60 {
			continue
		}
		if n := whole(by); n > 0 && n <= len(s) && len(p.examples) > 1 {
			moves = append(moves, do(16, "word", arg), do(18, "chars", arg, arg), do(18, "chars", 1, arg), do(19, "chars", arg, -1),
				do(19, "dropChars", arg), do(19, "lastChars", arg))
			for _, mark := range separators(s) {
				moves = append(moves, do(16, "part", mark, arg), do(19, "before", mark, arg), do(19, "after", mark, arg))
			}
		}
		if by != "" && strings.Contains(s, by) {
			inside = append(inside, arg)
			moves = append(moves, do(14, "remove", arg), do(16, "before", arg, 1), do(16, "after", arg, 1), do(18, "wordWith", arg))
			if len(p.examples) > 1 {
				moves = append(moves, do(22, "count", arg))
			}
		}
	}
	for _, old := range inside[:min(len(inside), 3)] {
		for _, other := range p.inputs {
			if with := other.ways[0].expr; other != from && with != old && p.wanted(other.values) {
				moves = append(moves, do(14, "replace", old, with))
			}
		}
	}
	return moves
}
