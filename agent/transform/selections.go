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
	for _, escape := range [...]string{`\t`, `\n`} {
		if strings.Contains(s, escape) {
			found = append(found, escape)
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

// every reports whether all of a piece's values, empty ones apart, are so.
func (p *piece) every(so func(string) bool) bool {
	return !slices.ContainsFunc(p.values, func(s string) bool { return s != "" && !so(s) })
}

// most is the highest count among a piece's values.
func (p *piece) most(count func(string) int) (n int) {
	for _, s := range p.values {
		n = max(n, count(s))
	}
	return n
}

// asText is the cost of treating as mere text what is plainly a date, or a number with decimals or thousands.
func (p *piece) asText() int {
	switch {
	case p.every(func(s string) bool { _, err := readMoment(s, evident, 0); return err == nil }):
		return 8
	case p.every(func(s string) bool {
		_, err := readAmount(s, ".")
		_, err2 := readAmount(s, ",")
		return (err == nil || err2 == nil) && strings.ContainsAny(s, ".,")
	}):
		return 4
	}
	return 0
}

func dearer(moves []move, by int) []move {
	for i := range moves {
		moves[i].cost += by
	}
	return moves
}

// selections proposes ways to take a part of a piece.
func (p *pool) selections(from *piece) []move {
	var marks []string
	divided := 0
	for _, s := range from.values {
		marks = append(marks, separators(s)...)
		if strings.ContainsAny(s, dividers+"(:") || strings.Contains(s, " - ") {
			divided = 5 // a person would go by the fields
		}
	}
	moves := slices.Concat(wordings(from, divided), dearer(p.findings(from), divided/2))
	for _, mark := range distinct(marks, 12) {
		moves = append(moves, splits(from, mark)...)
	}
	for _, pair := range [...]string{"()", "[]", "<>", "{}", `""`, "''", "><"} {
		if slices.Contains(marks, pair[:1]) && slices.Contains(marks, pair[1:]) {
			moves = append(moves, do(7, "between", pair[:1], pair[1:]))
		}
	}
	extra := from.asText()
	if moves = dearer(moves, extra); extra == 4 {
		moves = append(moves, do(12, "before", ".", 1)) // the rival of rounding
	}
	return moves
}

// wordings proposes words by their places.
func wordings(from *piece, divided int) []move {
	var moves []move
	count := from.most(func(s string) int { return len(strings.Fields(s)) })
	// A number is a field of its own: 12 High St is a number and the rest, not three words.
	numeric := func(n int) int {
		if count > 1 && from.every(func(s string) bool { w, _ := words(s, n, n); return strings.ContainsFunc(w, isDigit) }) {
			return 1
		}
		return 0
	}
	opens, closes := numeric(1), numeric(-1)
	for _, n := range positions(count, 8) {
		cost := 10 + far(n) + divided*min(max(n, -n), 3)
		if count == 2 && (n == -1 && opens > closes || n == 1 && closes > opens) {
			cost += 5
		}
		moves = append(moves, do(cost, "word", n))
	}
	for n := 2; n <= min(count, 6); n++ {
		cost := 8 + 2*n + divided
		moves = append(moves, do(cost-opens+3*closes*(1-opens), "words", n, -1), do(cost-closes+3*opens*(1-closes), "words", 1, -n),
			do(cost+3+closes, "words", 1, n), do(cost+4, "words", -n, -1), do(cost+4, "words", 2, -n))
	}
	return moves
}

// findings proposes the things of each kind in a piece, and the text on either side of them.
func (p *pool) findings(from *piece) []move {
	var moves []move
	s, _ := from.sample()
	for _, name := range kinds() {
		k := kindNamed(name)
		found := from.most(func(s string) int { p.budget.spend(2 * len(s)); return len(k.find(s)) })
		g := solid
		if name == "capital" {
			g = initial
		} else if name == "letters" && !strings.ContainsFunc(s, isMark) {
			k.cost = 12 // AB1234
		}
		for _, n := range positions(found, 4) {
			cost := k.cost + far(n)
			if at := k.find(s); found == 1 && len(at) == 1 { // the only one is counted from the end that it stands at
				if n < 0 && at[0].to < len(s) {
					cost += 4
				} else if n > 0 && at[0].to == len(s) {
					cost += 2
				}
			}
			moves = append(moves, do(cost, "find", name, n).as(g))
			if cost = max(cost, 12); n >= -2 && n <= 2 {
				moves = append(moves, do(cost+4, "until", name, n), do(cost+4, "past", name, n), do(cost+6, "from", name, n), do(cost+6, "through", name, n))
			}
		}
	}
	return moves
}

// splits proposes the parts of a piece on either side of a mark.
func splits(from *piece, mark string) []move {
	cost, count := 10, from.most(func(s string) int { return strings.Count(s, mark) })
	s, _ := from.sample()
	switch bare := strings.TrimSpace(mark); {
	case strings.Contains(dividers+"@", mark), mark == " "+bare+" ", mark == `\t`, mark == `\n`:
		cost = 8
	case bare == "." && strings.Contains(s, ". "), count == 1 && strings.HasPrefix(s, mark): // an abbreviation; a sign
		cost = 16
	case bare != mark, len(bare) > 1 && firstRune(bare) != lastRune(bare):
		cost = 14
	case strings.Contains(s, " "+mark+" "): // the mark with its spaces is safer
		cost = 12
	case strings.ContainsAny(s, dividers) && mark != ":":
		cost = 14
	}
	if last := from.ways[0].expr; (last.op == "before" || last.op == "after") && last.args[1].text == mark {
		cost += 6 // that is a part
	}
	var moves []move
	ending := s[strings.LastIndex(s, ".")+1:]
	backwards := mark == "." && len(ending) <= 4 && isLetter(firstRune(ending)) && !strings.Contains(s, "@") // a file's ending
	for _, n := range positions(count, 5) {
		cost := cost + far(n)
		if count == 1 && n < 0 != backwards {
			cost += 2
			if mark == "@" || strings.Contains("([<{)]>}", mark) {
				continue
			}
		}
		moves = append(moves, do(cost, "before", mark, n), do(cost, "after", mark, n))
	}
	for _, n := range positions(count, 12) {
		if n != 1 && n != -1 {
			moves = append(moves, do(cost+min(far(n), 4+far(n)/3), "part", mark, n))
		}
	}
	return append(moves, listEnds(from, mark, cost)...)
}

// listEnds proposes the first and last part of lists of different lengths, which may also have just one.
func listEnds(from *piece, mark string, cost int) []move {
	if from.every(func(s string) bool { return strings.Count(s, mark) == strings.Count(from.values[0], mark) }) {
		return nil
	}
	if !from.every(func(s string) bool { return strings.Contains(s, mark) }) {
		cost += 3
	}
	return []move{do(cost-1, "part", mark, 1), do(cost-1, "part", mark, -1)}
}
