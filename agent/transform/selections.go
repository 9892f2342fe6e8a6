package transform

import (
	"slices"
	"strings"
)

// dividers separate the fields of a text, as spaces separate only its words.
const dividers = ",;|\t\n"

// marksOf lists the runs of punctuation and spaces in s.
func marksOf(s string) []string { return distinct(texts(s, runs(s, isMark)), 12) }

// separators lists what s might be split at: each sign, and each run of signs.
func separators(s string) []string {
	var found []string
	for _, run := range marksOf(s) {
		for _, r := range run {
			if r != ' ' && r != '\u00a0' && r != '\r' {
				found = append(found, string(r))
			}
		}
		if bare := strings.TrimSpace(run); len(bare) > 1 {
			found = append(found, bare)
		} else if bare != "" && len(run) > 1 && !strings.Contains(dividers, bare) {
			found = append(found, run)
		}
	}
	return distinct(found, 12)
}

// positions lists the places among count things that a person might count to, from either end.
func positions(count, most int) []int {
	var found []int
	for n := 1; n <= min(count, most); n++ {
		found = append(found, n, -n)
	}
	return found
}

// far is the cost of counting to n.
func far(n int) int {
	switch {
	case n == 1 || n == -1:
		return 0
	case n > 0:
		return 2 + n
	}
	return 3 - n
}

// selections proposes ways to take a part of a piece.
func (p *pool) selections(from *piece) []move {
	var moves []move
	var marks []string
	count, divided := 0, 0
	for _, s := range from.values {
		count, marks = max(count, len(strings.Fields(s))), append(marks, separators(s)...)
		if strings.ContainsAny(s, dividers+"(:") || strings.Contains(s, " - ") {
			divided = 5 // a person would go by the fields
		}
	}
	for _, n := range positions(count, 8) {
		moves = append(moves, do(10+far(n)+divided*min(max(n, -n), 3), "word", n))
	}
	for n := 2; n <= min(count, 6); n++ {
		moves = append(moves, do(8+2*n+divided, "words", n, -1), do(8+2*n+divided, "words", 1, -n),
			do(11+2*n+divided, "words", 1, n), do(11+2*n+divided, "words", -n, -1), do(12+2*n+divided, "words", 2, -n))
	}
	for _, mark := range distinct(marks, 12) {
		moves = append(moves, splits(from, mark)...)
	}
	for _, pair := range [...]string{"()", "[]", "<>", "{}", `""`, "''", "><"} {
		if slices.Contains(marks, pair[:1]) && slices.Contains(marks, pair[1:]) {
			moves = append(moves, do(9, "between", pair[:1], pair[1:]))
		}
	}
	for _, name := range kinds() {
		k, found := kindNamed(name), 0
		for _, s := range from.values {
			p.budget.spend(2 * len(s))
			found = max(found, len(k.find(s)))
		}
		g := solid
		if name == "capital" {
			g = initial
		}
		for _, n := range positions(found, 4) {
			cost := k.cost + far(n)
			if n < 0 && found == 1 {
				cost++
			}
			moves = append(moves, do(cost+divided/2, "find", name, n).as(g))
			if cost = max(cost, 12); n >= -2 && n <= 2 {
				moves = append(moves, do(cost+4, "until", name, n), do(cost+4, "past", name, n), do(cost+6, "from", name, n), do(cost+6, "through", name, n))
			}
		}
	}
	return moves
}

// splits proposes the parts of a piece on either side of a mark.
func splits(from *piece, mark string) []move {
	cost, count := 10, 0
	for _, s := range from.values {
		count = max(count, strings.Count(s, mark))
	}
	s, _ := from.sample()
	switch bare := strings.TrimSpace(mark); {
	case strings.Contains(dividers+"@", mark), mark == " "+bare+" ":
		cost = 8
	case bare != mark, len(bare) > 1 && firstRune(bare) != lastRune(bare):
		cost = 14
	case strings.Contains(s, " "+mark+" "): // the mark with its spaces is safer
		cost = 12
	case strings.ContainsAny(s, dividers) && mark != ":":
		cost = 14
	}
	var moves []move
	for _, n := range positions(count, 5) {
		before, after := cost+far(n), cost+far(n)
		if n < 0 {
			before++
		} else if mark == "." || mark == "/" || mark == `\` { // a file's name or ending
			after++
		}
		moves = append(moves, do(before, "before", mark, n), do(after, "after", mark, n))
	}
	for _, n := range positions(count, 12) {
		if n != 1 && n != -1 {
			moves = append(moves, do(cost+min(far(n), 4+far(n)/3), "part", mark, n))
		}
	}
	return moves
}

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
				moves = append(moves, do(14, "wordWith", mark))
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
			return 13
		case isLetter(firstRune(mark)) && strings.ContainsRune(":=#", lastRune(mark)):
			return 9
		case holders > 1 && countRunes(mark, isAlnum) > 1:
			return 15
		case holders > 1:
			return 20
		}
		return 28
	}
	lefts, rights = distinct(slices.DeleteFunc(lefts, blank), 6), distinct(slices.DeleteFunc(rights, blank), 6)
	for _, left := range lefts {
		moves = append(moves, do(cost(left), "after", left, 1), do(cost(left)+1, "after", left, -1))
		for _, right := range rights {
			moves = append(moves, do(cost(left)+cost(right)-8, "between", left, right))
		}
	}
	for _, right := range rights {
		moves = append(moves, do(cost(right), "before", right, 1))
	}
	return moves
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
