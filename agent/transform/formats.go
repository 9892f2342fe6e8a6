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
	moves = append(moves, p.datings(from, s, out)...)
	if !strings.ContainsFunc(s, isDigit) {
		return moves
	}
	for j, value := range from.values {
		out := p.examples[j].Out
		for _, at := range occurrences(out, value) {
			for _, fill := range [...]string{"0", " ", "*"} {
				if n := at.from - len(strings.TrimRight(out[:at.from], fill)); n > 0 && n < 64 && (fill == "0" || n > 1) {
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
				moves = append(moves, do(20, "mask", strings.Map(func(r rune) rune {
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
				if shift != 0 && !strings.Contains(s+out, "%") {
					m.cost += 10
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
	} else if st.places < 0 && kept == 2 && grouped {
		cost++ // money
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
	endings, groups := []string{".*", ",*", ""}, []string{""}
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
		for _, ending := range distinct(endings, 6) {
			if _, ok := readStyle(group + "0" + ending); ok {
				found = append(found, group+"0"+ending)
			}
		}
	}
	return found
}

// datings proposes the layouts in which out has the date or time s.
func (p *pool) datings(from *piece, s, out string) []move {
	var moves []move
	if m, err := readMonth(s); err == nil {
		for _, field := range [...]string{"MMMM", "MMM", "MM", "M"} {
			if only(s, isDigit) != only(m.field(field), isDigit) {
				moves = append(moves, do(13+len(field)%2, "month", field))
			}
		}
	}
	if !strings.ContainsFunc(s, isDigit) {
		return moves
	}
	for rank, order := range [...]string{evident, dayFirst, monthFirst, yearFirst} {
		for i, firstYear := range [...]int{0, 1970, 1930, 2000, 1900} {
			p.budget.spend(200)
			m, err := readMoment(s, order, firstYear)
			if err != nil {
				continue
			}
			cost := 13 + rank/2 + rank/3*2 + i/2 + i/3*4
			if order == yearFirst && only(s, isDigit) {
				cost -= 3
			}
			for _, l := range p.layouts(m, out) {
				if firstYear == 0 {
					moves = append(moves, do(cost+l.cost, "date", order, l.text))
				} else {
					moves = append(moves, do(cost+l.cost, "shortDate", order, firstYear, l.text))
				}
			}
			if firstYear == 0 && order == evident && !slices.ContainsFunc(from.values, func(s string) bool { _, err := readMoment(s, evident, 0); return err != nil }) {
				return moves
			}
			if firstYear == 0 {
				break
			}
		}
	}
	return moves
}

// A layout is the fields and the text between them that write a stretch of an output.
type layout struct {
	text   string
	fields []string
	cost   int
}

// layouts finds the ways in which stretches of out write m.
func (p *pool) layouts(m moment, out string) []layout {
	var found []layout
	fields := dateFields()
	values := make([]string, len(fields))
	for i, f := range fields {
		values[i] = m.field(f)
	}
	var extend func(at int, l layout)
	extend = func(at int, l layout) {
		for i, f := range fields {
			end := at + len(values[i])
			if values[i] == "" || end > len(out) || !strings.EqualFold(out[at:end], values[i]) || len(found) >= 200 || !p.budget.spend(60) ||
				slices.ContainsFunc(l.fields, func(used string) bool { return unit(used) == unit(f) }) ||
				unit(f) == 'a' && out[at:end] != values[i] || f == "Q" && lastRune(out[:at]) != 'Q' ||
				len(f) == 1 && f != "A" && f != "a" && (inToken(out, at) || inToken(out, end)) {
				continue
			}
			next := layout{text: l.text + f, fields: append(slices.Clip(l.fields), f)}
			if !inToken(out, end) {
				next.cost = layoutCost(next.fields, m)
				found = append(found, next)
			}
			extend(end, next)
			gap := out[end : len(out)-len(strings.TrimLeftFunc(out[end:], isMark))]
			if gap != "" && len(gap) <= 3 && !strings.ContainsAny(gap, "[]") {
				extend(end+len(gap), layout{text: next.text + gap, fields: next.fields})
			}
			for _, word := range [...]string{"T", " at ", " of ", "h", "-Q", " Q", "年", "月"} {
				if strings.HasPrefix(out[end:], word) {
					extend(end+len(word), layout{text: next.text + "[" + word + "]", fields: next.fields})
				}
			}
		}
	}
	for at := range out {
		if !inToken(out, at) {
			extend(at, layout{})
		}
	}
	return found
}

// unit is the same for fields that write the same thing.
func unit(field string) byte {
	if field[0] == 'H' || field[0] == 'A' {
		return field[0] + 'a' - 'A'
	}
	return field[0]
}

// layoutCost prefers what is customary where the example cannot tell: 25/11 is padded, 25 November and 11:30 pm are not.
func layoutCost(fields []string, m moment) int {
	has := func(names ...string) bool {
		return slices.ContainsFunc(fields, func(f string) bool { return slices.Contains(names, f) })
	}
	cost := 0
	bare := has("M") && m.month < 10 || has("D") && m.day < 10
	for i, f := range fields {
		odd := false
		switch f {
		case "M":
			odd = m.month >= 10 && !bare
		case "MM":
			odd = m.month >= 10 && bare
		case "D":
			odd = m.day >= 10 && !bare && !has("MMMM", "MMM")
		case "DD":
			odd = m.day >= 10 && (bare || has("MMMM", "MMM"))
		case "H":
			odd = m.hour >= 10 || has("A", "a")
		case "HH":
			odd = has("A", "a")
		case "h":
			odd = !has("A", "a")
		case "hh":
			odd = !has("A", "a") || m.field("h") == m.field("hh")
		case "MMM":
			cost++ // May
		case "YY":
			odd = len(fields) == 1 || i == 0 && m.field("YY") == m.field("DD") || i == 1 && len(fields) > 2
		case "mm":
			odd = i == 0 || unit(fields[i-1]) != 'h'
		case "ss":
			odd = i == 0 || fields[i-1] != "mm"
		}
		if odd {
			cost += 4
		}
	}
	if len(fields) == 1 && len(fields[0]) < 3 {
		cost += 2
	}
	if len(fields) > 2 && unit(fields[0]) == 'Y' && unit(fields[1]) == 'D' {
		cost += 8 // nobody writes year, day, month
	}
	return cost
}
