package transform

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// cleanings proposes rewritings that may need another after them.
func (p *pool) cleanings(from *piece) []move {
	moves := []move{do(8, "trim"), do(9, "squeeze"), do(10, "plain"), do(11, "unpad"), do(12, "drop", "tag")}
	// What is done to every one of a kind is unlikely where there is only one.
	each := func(cost int, op, name string, args ...any) move {
		if from.most(func(s string) int { return len(kindNamed(name).find(s)) }) < 2 {
			cost += 5
		}
		return do(cost, op, append([]any{name}, args...)...)
	}
	moves = append(moves, each(13, "keep", "digits", ""), each(17, "keep", "letters", ""), each(17, "keep", "alphanumeric", ""),
		each(18, "keep", "capital", "").as(initial), each(16, "drop", "digits"), each(19, "drop", "letters"), each(13, "drop", "brackets"))
	for _, mark := range p.marks {
		moves = append(moves, each(18, "keep", "digits", mark), each(18+4*len(mark), "keep", "alphanumeric", mark), do(13, "splitCase", mark))
	}
	if from.most(func(s string) int { return len(strings.Fields(s)) }) > 1 && from.every(func(s string) bool { return isLetter(firstRune(head(s))) }) {
		for _, mark := range append([]string{""}, p.marks...) {
			moves = append(moves, do(12, "initials", mark).as(initial), do(14, "endInitials", mark).as(initial))
		}
	}
	var marks []string
	var gone []any
	for i, s := range from.values {
		marks = append(marks, marksOf(s)...)
		for _, r := range s {
			if isMark(r) {
				marks = append(marks, string(r))
				if !strings.ContainsRune(p.examples[i].Out, r) {
					gone = append(gone, string(r))
				}
			}
		}
	}
	for _, old := range distinct(marks, 8) {
		if len(old) > 1 && strings.Trim(old, " ") == "" {
			continue // squeeze does that
		}
		moves = append(moves, do(12, "remove", old))
		for _, with := range p.marks {
			cost := 12
			if strings.Contains(with, old) && from.most(func(s string) int { return strings.Count(s, old) }) < 2 {
				cost = 26 // something was added in one place
			}
			moves = append(moves, do(cost, "replace", old, with))
		}
	}
	if gone = distinct(gone, 8); len(gone) > 1 {
		moves = append(moves, do(13+2*len(gone), "remove", gone...))
	}
	return dearer(moves, from.asText())
}

// cuts proposes to take, by counting characters, what the output has of a piece.
func (p *pool) cuts(from *piece) []move {
	s, example := from.sample()
	s = strings.TrimSpace(s)
	at := characters(s)
	n := len(at) - 1
	if n > 80 {
		return nil
	}
	moves := []move{do(10, "chars", 1, 1).as(initial)}
	if !isLetter(firstRune(s)) {
		moves[0] = do(18, "chars", 1, 1).as(sliver)
	} else if from.ways[0].expr.op == "word" {
		moves[0].cost = 7 // the initial of one word rivals that of another
	}
	for i := range n {
		if i > 0 && from.cost() > 14 && n-i > 4 && i > 2 {
			continue
		}
		for j := i + 1; j <= n && p.budget.spend(20) && strings.Contains(p.folded[example], strings.ToLower(s[at[i]:at[j]])); j++ {
			added := len(moves)
			switch {
			case i == 0 && j > 1 && j < n:
				moves = append(moves, do(19+j/4, "chars", 1, j).as(sliver), do(19+min(n-j, 5)+shorter(j, n-j), "chars", 1, j-n-1).as(sliver))
			case i > 0 && j == n:
				moves = append(moves, do(19+(n-i)/4, "chars", i-n, -1).as(sliver), do(19+min(i, 5)+shorter(n-i, i), "chars", i+1, -1).as(sliver))
			case i > 0 && from.cost() <= 14 && (j-i > 1 || len(p.examples) > 1):
				moves = append(moves, do(25, "chars", i+1, j).as(sliver), do(29, "chars", i-n, j-n-1).as(sliver), do(24+min(i+n-j, 6), "chars", i+1, j-n-1).as(sliver))
			}
			if strings.Contains(s[at[i]:at[j]], " ") && !strings.ContainsFunc(s, isDigit) {
				dearer(moves[added:], 20) // words are not of one length
			}
		}
	}
	return moves
}

// shorter is the cost of counting the characters that are dropped, when a person would count the fewer.
func shorter(kept, dropped int) int {
	if dropped < kept {
		return -2
	}
	return 2
}

// edits proposes to replace or remove the text by which a piece differs from the output.
func (p *pool) edits(from *piece) []move {
	if from.cost() > 12 || from.fused() {
		return nil
	}
	var moves []move
	var dropped []any
	for i, s := range from.values {
		out := p.examples[i].Out
		kept := strings.Fields(out)
		for word := range strings.FieldsSeq(s) {
			if !slices.Contains(kept, word) {
				dropped = append(dropped, word)
			}
		}
		start, end := 0, 0
		for start < min(len(s), len(out)) && s[start] == out[start] {
			start++
		}
		for start+end < min(len(s), len(out)) && s[len(s)-1-end] == out[len(out)-1-end] {
			end++
		}
		for start > 0 && start < len(s) && !utf8.RuneStart(s[start]) {
			start--
		}
		if s == out {
			continue
		}
		if len(out) < len(s) && strings.HasSuffix(s, out) {
			moves = append(moves, trimming("trimStart", s[:len(s)-len(out)], s, len(s)-len(out)))
		}
		if old := s[start : len(s)-end]; only(old, isMark) && utf8.ValidString(old) {
			moves = append(moves, do(19, "replaceFirst", old, out[start:len(out)-end]))
		}
		moves = append(moves, p.substitutions(s, out, start)...)
		if len(out) < len(s) && start == len(out) {
			moves = append(moves, trimming("trimEnd", s[start:], s, start))
		}
		moves = append(moves, wordSwap(s, out)...)
	}
	if words := distinct(dropped, 7); len(words) > 0 && len(words) < 7 { // likelier the more often each was dropped
		moves = append(moves, do(max(15, 20+12*len(words)-4*len(dropped)), "removeWords", words...))
	}
	return moves
}

// substitutions proposes the replacements of a short text that turn s into out. They first differ at byte start.
func (p *pool) substitutions(s, out string, start int) []move {
	var moves []move
	for from := start; from >= max(0, start-1); from-- {
		for to := start + 1; to <= min(len(s), from+8) && p.budget.spend(2*len(s)); to++ {
			old := s[from:to]
			n := strings.Count(s, old)
			size := len(old) + (len(out)-len(s))/n
			if size < 0 || size > 8 || from+size > len(out) || 2*n*len(old) > len(s) {
				continue
			}
			with := out[from : from+size]
			if !utf8.ValidString(old) || !utf8.ValidString(with) || strings.ReplaceAll(s, old, with) != out {
				continue
			}
			m := do(16+len(old), "replace", old, with)
			if with == "" {
				m = do(16+len(old), "remove", old)
			}
			if n == 1 && strings.Contains(with, old) {
				continue
			}
			if strings.ContainsFunc(old, isAlnum) && (n == 1 || only(old, isLetter) && len(p.examples) == 1) { // any two texts that differ in one place have such a replacement
				if m.cost, m.grain = m.cost+10+size, sliver; len(p.examples) == 1 && with != "" {
					continue
				}
			}
			moves = append(moves, m)
		}
	}
	return moves
}

// trimming proposes to remove old, which ends or starts at byte cut of s.
func trimming(op, old, s string, cut int) move {
	switch {
	case only(old, isMark):
		return do(9+len(old), op, old)
	case inToken(s, cut):
		return do(22+len(old), op, old).as(sliver)
	}
	return do(20+len(old)/4, op, old)
}

// wordSwap proposes to replace one word, if that is all that sets s apart from out.
func wordSwap(s, out string) []move {
	a, b := strings.Fields(s), strings.Fields(out)
	if len(a) != len(b) || len(a) < 2 {
		return nil
	}
	for i := range a {
		if old, with := strings.TrimRight(a[i], ",;"), strings.TrimRight(b[i], ",;"); old != with {
			if old == "" || strings.ContainsFunc(old, isDigit) || strings.Contains(strings.ToLower(with), strings.ToLower(old)) ||
				countRunes(with, isLetter) == 1 && strings.EqualFold(head(old), head(with)) || plain(old) == with {
				return nil
			}
			return []move{do(17+4*countRunes(with, isMark), "replaceWord", old, with)}
		}
	}
	return nil
}
