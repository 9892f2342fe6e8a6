package transform

import (
	"slices"
	"strings"
)

// formats proposes to read a piece as a date, a number or a phone number, and to write it as the output has it.
func (p *pool) formats(from *piece) []move {
	s, i := from.sample()
	out := p.examples[i].Out
	var moves []move
	if len(distinct(p.folded, 3)) > 1 && from.cost() == chainBonus {
		moves = append(moves, do(30, "length").as(sliver), do(28, "wordCount").as(sliver))
		for _, mark := range separators(strings.Join(from.values, " ")) {
			moves = append(moves, do(30, "count", mark).as(sliver))
		}
	}
	if len(s) > 64 || from.ways[0].grain != solid {
		return moves
	}
	if !from.fused() {
		moves = append(moves, p.datings(from, s, out)...)
	}
	if !strings.ContainsFunc(s, isDigit) {
		return moves
	}
	if only(s, isDigit) {
		moves = append(moves, do(6, "ordinal"))
	}
	for j, value := range from.values {
		out := p.examples[j].Out
		for _, at := range occurrences(out, value) {
			for _, fill := range [...]string{"0", " ", "*"} {
				if n := at.from - len(strings.TrimRight(out[:at.from], fill)); n > 0 && n < 64 && (fill == "0" || n > 1) && only(value, isAlnum) {
					moves = append(moves, do(paddingCost(n, value), "pad", n+len([]rune(value)), fill))
				}
			}
		}
	}
	return slices.Concat(moves, p.amounts(from), masks(s, out))
}

// paddingCost is close to that of writing the zeros out, when there is only one and the number is long: 0412345678.
func paddingCost(zeros int, value string) int {
	if zeros == 1 && len(value) > 5 {
		return 13
	}
	return 9
}

// masks proposes patterns for the stretches of out that have the digits of s.
func masks(s, out string) []move {
	digits := strings.Join(texts(s, runs(s, isDigit)), "")
	if len(digits) < 4 || strings.ContainsFunc(s, isLetter) {
		return nil
	}
	cost := 20
	if len(digits) >= 7 && len(dates(s)) == 0 || len(digits) >= 9 && !strings.Contains(s, ":") {
		cost = 10 // a phone or account number, which comes in many forms
	}
	var moves []move
	groups := runs(out, isDigit)
	for i, first := range groups {
		rest, found := digits, true
		for j := i; j < len(groups) && found && rest != ""; j++ {
			if rest, found = strings.CutPrefix(rest, out[groups[j].from:groups[j].to]); !found || rest != "" || j == i {
				continue
			}
			from := first.from
			if strings.HasSuffix(out[:from], "(") {
				from--
			}
			if stretch := out[from:groups[j].to]; !strings.Contains(stretch, "#") && !strings.ContainsFunc(stretch, isLetter) {
				moves = append(moves, do(cost, "mask", strings.Map(func(r rune) rune {
					if isDigit(r) {
						return '#'
					}
					return r
				}, stretch)))
			}
		}
	}
	return moves
}

// amounts proposes the styles in which the outputs have a piece's numbers.
func (p *pool) amounts(from *piece) []move {
	var moves []move
	s, example := from.sample()
	out := p.examples[example].Out
	for _, in := range [...]string{".", ","} {
		a, err := readAmount(s, in)
		if err != nil || len(a.units) > 1 && a.units[0] == '0' {
			continue
		}
		for _, form := range p.styles() {
			st, _ := readStyle(form)
			for _, shift := range [...]int{0, 2, -2, 3, -3} {
				if !p.budget.spend(150) || shift != 0 && (from.cost() > chainBonus || len(strings.Trim(a.units+a.decimals, "0")) < 2 && !strings.Contains(s+out, "%")) {
					continue
				}
				made := a.write(shift, st)
				if at := strings.Index(out, made); at < 0 || inToken(out, at) || inToken(out, at+len(made)) {
					continue
				}
				m := do(amountCost(a, in, shift, st, s, made), "amount", in, shift, form)
				if cents := shift == 2 && len(a.decimals) == 2; shift != 0 && !cents && !strings.Contains(s+out, "%") {
					m.cost += 10
				}
				if last := from.ways[0].expr; len(last.args) > 1 && last.args[1].text == in {
					m.cost += 6 // the mark divides a list
				}
				if len(made) < 2 {
					m.grain = sliver
				}
				moves = append(moves, m)
			}
		}
	}
	return moves
}

// amountCost prefers the style that does no more than the example shows.
func amountCost(a amount, in string, shift int, st style, s, made string) int {
	cost := 8
	grouped := st.group != "" && strings.Contains(made, st.group)
	if st.group != "" && !grouped {
		cost += 5
	}
	if in == "," && a.decimals == "" && !strings.Contains(s, ".") || in == "," && len(a.decimals) == 3 && !strings.Contains(s, ".") && st.places != 3 {
		cost += 4
	} else if in == "," {
		cost++
	}
	if st.point != "" && st.point != in && !strings.Contains(made, st.point) && st.group != in {
		cost += 4
	}
	if kept := max(len(a.decimals)-shift, 0); st.places == kept && (kept != 2 || !grouped) {
		cost += 4 // nothing shows any rounding
	} else if st.places == asWritten && kept == 2 && grouped {
		cost++ // money
	} else if st.places == asNeeded && (kept == 0 || !strings.HasSuffix(a.decimals, "0")) {
		cost += 8 // nothing shows that zeros are dropped
	}
	if st.places >= 0 && st.places < len(a.decimals)-shift {
		cost += 2
	}
	if len(strings.Trim(s, "0123456789")) == 0 && len(s) > 8 {
		cost += 4
	}
	return cost
}

// styles lists the ways of writing numbers that the outputs' punctuation allows.
func (p *pool) styles() []string {
	endings, groups := []string{".*", ",*", "", ".#", ",#"}, []string{""}
	for _, e := range p.examples {
		digits := runs(e.Out, isDigit)
		for i := 1; i < len(digits); i++ {
			mark, size := e.Out[digits[i-1].to:digits[i].from], digits[i].to-digits[i].from
			if mark == "." || mark == "," {
				endings = append(endings, mark+strings.Repeat("0", size))
			}
			if size == 3 && slices.Contains([]string{",", ".", " ", "'", "’", "\u00a0", "\u202f"}, mark) {
				groups = append(groups, "#"+mark+"##")
			}
		}
	}
	var found []string
	for _, group := range distinct(groups, 3) {
		for _, ending := range distinct(endings, 8) {
			if _, ok := readStyle(group + "0" + ending); ok {
				found = append(found, group+"0"+ending)
			}
		}
	}
	return found
}
