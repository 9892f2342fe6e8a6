package transform

import (
	"slices"
	"strings"
)

// strong reports whether the inputs explain most of the outputs, in a way that chance would not.
func (p *plan) strong() bool {
	parts := p.parts()
	var outputs []string
	var explained, letters, initialed, total int
	doubtful := false
	for i := range p.values {
		out := ""
		for j, part := range parts {
			at := len(out)
			out += part.values[i]
			// London is not where Londonderry comes from, nor 100 where 1000 does.
			doubtful = doubtful || j > 0 && inToken(out, at) && (part.expr.literal() || parts[j-1].expr.literal() && !strings.HasSuffix(out[:at], "0"))
		}
		if slices.Contains(outputs, out) {
			continue
		}
		outputs = append(outputs, out)
		for _, part := range parts {
			s := part.values[i]
			if part.expr.literal() {
				s, _, _ = strings.Cut(s, "@") // a fixed domain is no doubt about an address
			}
			// A fixed number may stand for something in the input that no rule could read. A dialling code does not.
			doubtful = doubtful || part.expr.literal() && countRunes(s, isDigit) > 1 && !strings.HasPrefix(s, "+")
			n := countRunes(s, isAlnum)
			switch total += n; {
			case part.convinces(s, n):
				explained, letters = explained+n, letters+countRunes(s, isLetter)
			case part.grain == initial && (len(parts) > 1 || s == strings.ToUpper(s)), part.grain == solid && !part.expr.literal():
				initialed += n
			}
		}
	}
	// Single characters count beside something larger, or if a plain rule makes the whole output of them.
	if explained > 0 || initialed == total && p.total < 45 && !strings.ContainsFunc(outputs[0], isDigit) {
		explained, letters = explained+initialed, letters+initialed*min(1, countRunes(outputs[0], isLetter))
	}
	// Two digits are often the same by chance, unless they are all of a number that was written another way.
	restyled := explained == 2 && slices.ContainsFunc(parts, func(part *plan) bool {
		return (part.expr.op == "amount" || part.expr.op == "unpad") && part.expr.args[0].op == formInput
	})
	mostly := 2*explained > total || explained >= 7 && 4*explained >= total
	return mostly && (explained >= 3 || letters >= 2 || restyled) && (!doubtful || len(outputs) > 1)
}

// convinces reports whether the part's value s, with n letters and digits, is evidence by itself.
func (p *plan) convinces(s string, n int) bool {
	switch {
	case p.expr.literal():
		return false
	case len(distinct(p.values, 2)) > 1 && p.cost < 30:
		return true
	case p.grain == sliver:
		return n > 5 || n > 3 && only(s, isDigit)
	}
	return p.grain == solid && n > 1
}
