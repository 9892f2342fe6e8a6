package transform

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// cleanings proposes rewritings that may need another after them.
func (p *pool) cleanings(from *piece) []move {
	moves := []move{do(8, "trim"), do(9, "squeeze"), do(10, "plain"), do(11, "unpad"), do(12, "initials", "").as(initial),
		do(13, "keep", "digits", ""), do(17, "keep", "letters", ""), do(15, "keep", "alphanumeric", ""), do(18, "keep", "capital", "").as(initial),
		do(16, "drop", "digits"), do(19, "drop", "letters"), do(16, "drop", "brackets"), do(12, "drop", "tag")}
	for _, mark := range p.marks {
		moves = append(moves, do(12, "initials", mark).as(initial), do(18, "keep", "digits", mark),
			do(18, "keep", "alphanumeric", mark), do(20, "keep", "capitalised", mark))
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
		moves = append(moves, do(12, "remove", old))
		for _, with := range p.marks {
			moves = append(moves, do(12, "replace", old, with))
		}
	}
	if gone = distinct(gone, 8); len(gone) > 1 {
		moves = append(moves, do(13+2*len(gone), "remove", gone...))
	}
	return moves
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
	}
	for i := range n {
		if i > 0 && from.cost() > 14 && n-i > 4 && i > 2 {
			continue
		}
		for j := i + 1; j <= n && p.budget.spend(20) && strings.Contains(p.folded[example], strings.ToLower(s[at[i]:at[j]])); j++ {
			switch {
			case i == 0 && j > 1 && j < n:
				moves = append(moves, do(19+j/4, "chars", 1, j).as(sliver), do(19+min(n-j, 5)+shorter(j, n-j), "chars", 1, j-n-1).as(sliver))
			case i > 0 && j == n:
				moves = append(moves, do(19+(n-i)/4, "chars", i-n, -1).as(sliver), do(19+min(i, 5)+shorter(n-i, i), "chars", i+1, -1).as(sliver))
			case i > 0 && from.cost() <= 14 && (j-i > 1 || len(p.examples) > 1):
				moves = append(moves, do(25, "chars", i+1, j).as(sliver), do(29, "chars", i-n, j-n-1).as(sliver), do(26+min(i+n-j, 6)-2, "chars", i+1, j-n-1).as(sliver))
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
	if from.cost() > 12 {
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
		if start+end == 0 || s == out {
			continue
		}
		if len(out) < len(s) && strings.HasSuffix(s, out) {
			moves = append(moves, trimming("trimStart", s[:len(s)-len(out)], s, len(s)-len(out)))
		}
		if old := s[start : len(s)-end]; old != "" && len(old) <= 12 && utf8.ValidString(old) && start+end > len(old) {
			with := out[start : len(out)-end]
			if cost := 26 + len(old) + len(with); with == "" {
				moves = append(moves, do(cost, "remove", old).as(sliver))
			} else if len(with) <= 12 && (len(p.examples) > 1 || only(old, isMark)) {
				moves = append(moves, do(cost, "replace", old, with).as(sliver))
			}
			if only(old, isMark) {
				moves = append(moves, do(19, "replaceFirst", old, with))
			}
		}
		if len(out) < len(s) && start == len(out) {
			moves = append(moves, trimming("trimEnd", s[start:], s, start))
		}
		moves = append(moves, wordSwap(s, out)...)
	}
	if dropped = distinct(dropped, 7); len(dropped) > 0 && len(dropped) < 7 {
		moves = append(moves, do(15+4*len(dropped), "removeWords", dropped...))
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
			return []move{do(17, "replaceWord", old, with)}
		}
	}
	return nil
}
