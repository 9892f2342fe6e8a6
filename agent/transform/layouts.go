package transform

import (
	"slices"
	"strings"
)

// datings proposes the layouts in which out has the date or time s.
func (p *pool) datings(from *piece, s, out string) []move {
	var moves []move
	if m, err := readMonth(s); err == nil {
		for _, field := range dateFields() {
			if unit(field) == 'M' && only(s, isDigit) != only(m.field(field), isDigit) {
				moves = append(moves, do(13+len(field)%2+4*strings.Count(field, "@"), "month", field))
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
				unit(f) == 'a' && out[at:end] != values[i] || (f == "Q") != (lastRune(out[:at]) == 'Q') ||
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
			for _, word := range [...]string{"T", " at ", " of ", " de ", "h", "-Q", " Q", "年", "月"} {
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
	named := slices.ContainsFunc(fields, func(f string) bool { return strings.HasPrefix(f, "MMM") })
	cost := 0
	bare := has("M") && m.month < 10 || has("D") && m.day < 10
	for i, f := range fields {
		odd := strings.Contains(f, "@")
		switch f {
		case "M":
			odd = m.month >= 10 && !bare
		case "MM":
			odd = m.month >= 10 && bare
		case "D":
			odd = m.day >= 10 && !bare && !named
		case "DD":
			odd = m.day >= 10 && (bare || named)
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
