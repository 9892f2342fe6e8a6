package transform

import (
	"encoding/binary"
	"slices"
	"strings"
	"unicode/utf8"
)

// A plan writes the outputs from some point to their ends, as a list of pieces and fixed texts.
type plan struct {
	way
	values []string // what this part writes in each example
	rest   *plan
	total  int
}

func (p *plan) parts() []*plan {
	var parts []*plan
	for ; p.expr != nil; p = p.rest {
		parts = append(parts, p)
	}
	return parts
}

// What came before a point in the outputs.
type lead byte

const (
	leadNone  lead = iota // the start, or a piece that text may continue
	leadText              // fixed text
	leadShort             // a piece so short or so cut that text in the same word would make it a coincidence
)

// An assembler finds the cheapest plans that write every example's output.
type assembler struct {
	*pool
	startingAt [][]*piece // by their offset in the first output
	known      []string   // the words that every example has in its inputs, in lower case
	memo       map[string][]*plan
}

// assemble returns the best plans that use an input, best first.
func (p *pool) assemble() []*plan {
	out := p.examples[0].Out
	a := assembler{pool: p, startingAt: make([][]*piece, len(out)+1), memo: map[string][]*plan{}}
	for _, piece := range cheapest(p.pieces, len(p.pieces)) {
		if !p.wanted(piece.values) || !strings.ContainsFunc(strings.Join(piece.values, ""), isAlnum) && len(distinct(piece.values, 2)) == 1 && piece.values[0] != out {
			continue
		}
		for at := 0; at <= len(out); at++ {
			if strings.HasPrefix(out[at:], piece.values[0]) && len(a.startingAt[at]) < 80 {
				a.startingAt[at] = append(a.startingAt[at], piece)
			}
		}
	}
	for i, e := range p.examples {
		all := strings.ToLower(strings.Join(e.In, " "))
		words := slices.Concat(texts(all, runs(all, isLetter)), texts(all, runs(all, isDigit)))
		if i > 0 {
			words = slices.DeleteFunc(words, func(w string) bool { return !slices.Contains(a.known, w) })
		}
		a.known = distinct(words, 200)
	}
	return a.from(make([]int, len(p.examples)), leadNone, false)
}

// from gives the best plans for the rest of the outputs. used says that an input has been used already.
func (a *assembler) from(at []int, before lead, used bool) []*plan {
	key, done, inside := []byte{byte(before), 0}, true, true
	if used {
		key[1] = 1
	}
	for i, e := range a.examples {
		key = binary.AppendUvarint(key, uint64(at[i]))
		done, inside = done && at[i] == len(e.Out), inside && inToken(e.Out, at[i])
	}
	if done && used {
		return []*plan{{}}
	}
	best, ok := a.memo[string(key)]
	if ok || done {
		return best
	}
	follow := func(values []string, ways []way, extra int, kind lead) {
		next := make([]int, len(at))
		for i, s := range values {
			if !a.budget.spend(30) || !strings.HasPrefix(a.examples[i].Out[at[i]:], s) {
				return
			}
			next[i] = at[i] + len(s)
		}
		if slices.Equal(next, at) {
			return
		}
		for _, rest := range a.from(next, kind, used || kind != leadText) {
			for _, w := range ways {
				if total := w.cost + extra + rest.total; len(best) == 0 || total <= best[0].total+margin {
					best = rank(best, &plan{w, values, rest, total}, func(p *plan) int { return p.total }, 16)
				}
			}
		}
	}
	for _, piece := range a.startingAt[at[0]] {
		kind, extra := leadNone, 2
		if len(distinct(piece.values, 2)) == 1 && (piece.ways[0].grain != solid || utf8.RuneCountInString(piece.values[0]) < 3) {
			kind = leadShort
		}
		if inside {
			extra += 3
		}
		if !inside || kind != leadShort || before != leadText {
			follow(piece.values, piece.ways, extra, kind)
		}
	}
	if before != leadText && (before != leadShort || !inside) {
		rest := a.examples[0].Out[at[0]:]
		for end := 1; end <= len(rest); end++ {
			if end == len(rest) || utf8.RuneStart(rest[end]) && len(a.startingAt[at[0]+end]) > 0 {
				s := rest[:end]
				follow(slices.Repeat([]string{s}, len(at)), []way{{expr: text(s), cost: a.textCost(s, inside)}}, 0, leadText)
			}
		}
	}
	a.memo[string(key)] = best
	return best
}

// textCost is the cost of fixed text. Text that the inputs also have was more likely taken from them.
func (a *assembler) textCost(s string, inside bool) int {
	a.budget.spend(4 * len(s))
	cost := 2 + 2*countRunes(s, isLetter) + 4*countRunes(s, isDigit)
	if inside {
		cost += 3
	}
	s = strings.ToLower(s)
	for _, word := range slices.Concat(texts(s, runs(s, isLetter)), texts(s, runs(s, isDigit))) {
		switch {
		case len(distinct(a.folded, 2)) > 1:
		case len(word) > 1 && slices.Contains(a.known, word):
			cost += 20
		case len(word) == 1 && slices.ContainsFunc(a.known, func(w string) bool { return w[0] == word[0] }):
			cost += 22 // an initial
		case slices.ContainsFunc(a.known, func(w string) bool {
			return len(w) > 2 && len(word) > 2 && (strings.Contains(word, w) || strings.Contains(w, word))
		}):
			cost += 16
		}
	}
	return cost
}

// rule joins the parts. A change of case that some need and all allow is made to the whole.
func (p *plan) rule() Rule {
	parts := p.parts()
	exprs := make([]*node, len(parts))
	for i, part := range parts {
		exprs[i] = part.expr
	}
	for _, op := range [...]string{"lower", "upper"} {
		bare, needed, sources := slices.Clone(exprs), false, 0
		allowed := !slices.ContainsFunc(parts, func(part *plan) bool {
			all := strings.Join(part.values, "")
			changed, _ := operation(op).run(all, nil)
			return changed != all || !part.expr.literal() && !strings.ContainsFunc(all, isLetter)
		})
		for i, e := range exprs {
			if e.op == op {
				bare[i], needed = e.args[0], true
			}
			if !e.literal() {
				sources++
			}
		}
		if needed && allowed && sources > 1 {
			return Rule{concat(bare).call(op)}
		}
	}
	return Rule{concat(exprs)}
}

// strong reports whether the inputs explain most of the outputs, in a way that chance would not.
func (p *plan) strong() bool {
	parts := p.parts()
	var explained, total, letters, initialed int
	seen := map[string]bool{}
	for i := range p.values {
		out := ""
		for _, part := range parts {
			out += part.values[i]
		}
		if seen[out] {
			continue
		}
		seen[out], total = true, total+countRunes(out, isAlnum)
		for _, part := range parts {
			s := part.values[i]
			n, varies := countRunes(s, isAlnum), len(distinct(part.values, 2)) > 1
			switch {
			case part.expr.literal():
			case varies && part.cost < 30, part.grain == solid && n > 1, part.grain == sliver && (n > 5 || n > 3 && only(s, isDigit)):
				explained, letters = explained+n, letters+countRunes(s, isLetter)
			case part.grain == initial && s == strings.ToUpper(s) || part.grain == initial && len(parts) > 1:
				initialed += n
			}
		}
	}
	if explained > 0 || initialed == total && len(parts) <= 2 || initialed == total && p.total < 45 {
		explained, letters = explained+initialed, letters+initialed
	}
	return (explained >= 3 || letters >= 2) && (2*explained >= total || explained >= 7 && 4*explained >= total)
}
