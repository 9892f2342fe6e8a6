package transform

import (
	"cmp"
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
	startingAt [][]*piece      // by their offset in the first output
	known      map[string]bool // the words and numbers, in lower case, that every example has in its inputs
	initials   map[string]bool // the same for first letters
	derived    map[string]bool // the texts, in lower case, that a plain piece makes in every example
	memo       map[string][]*plan
}

// assemble returns the best plans that use an input, best first.
func (p *pool) assemble() []*plan {
	out := p.examples[0].Out
	a := assembler{pool: p, startingAt: make([][]*piece, len(out)+1), derived: map[string]bool{}, memo: map[string][]*plan{}}
	for _, piece := range cheapest(p.pieces, len(p.pieces)) {
		if !p.budget.spend(len(out)) || !p.wanted(piece.values) || !strings.ContainsFunc(strings.Join(piece.values, ""), isAlnum) && len(distinct(piece.values, 2)) == 1 && piece.values[0] != out {
			continue
		}
		if s := piece.values[0]; piece.cost() <= 22 && len(distinct(piece.values, 2)) == 1 && (piece.ways[0].grain != sliver || only(s, isDigit)) {
			a.derived[strings.ToLower(s)] = true
		}
		for at := 0; at <= len(out); at++ {
			if strings.HasPrefix(out[at:], piece.values[0]) && len(a.startingAt[at]) < 80 {
				a.startingAt[at] = append(a.startingAt[at], piece)
			}
		}
	}
	a.known = p.inEvery(func(word string) string { return word })
	a.initials = p.inEvery(func(word string) string { return strings.TrimFunc(head(word), isDigit) })
	plans := a.from(make([]int, len(p.examples)), leadNone, false)
	slices.SortStableFunc(plans, func(a, b *plan) int { return cmp.Compare(a.repeats(), b.repeats()) })
	return plans
}

// repeats counts the initials of words that the plan also writes out: the D of Dora D. is not that of Dora.
func (p *plan) repeats() (n int) {
	uncased := func(e *node) *node {
		if e.op == "upper" || e.op == "lower" || e.op == "title" {
			return e.args[0]
		}
		return e
	}
	for _, part := range p.parts() {
		if e := uncased(part.expr); part.grain == initial && e.op == "chars" && slices.ContainsFunc(p.parts(), func(other *plan) bool {
			source, whole := e.args[0].String(), uncased(other.expr).String()
			return whole == source || whole == source+".word(1)" || strings.HasPrefix(whole, source+".words(1,")
		}) {
			n++
		}
	}
	return n
}

// inEvery finds what key makes of some word or number in the inputs of every example.
func (p *pool) inEvery(key func(string) string) map[string]bool {
	var common map[string]bool
	for i := range p.examples {
		found := map[string]bool{}
		for _, in := range p.inputs {
			s := strings.ToLower(in.values[i])
			for _, word := range slices.Concat(texts(s, runs(s, isLetter)), texts(s, runs(s, isDigit))) {
				if k := key(word); i == 0 || common[k] {
					found[k] = true
				}
			}
		}
		common = found
	}
	return common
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
	if ok || done || a.budget.left <= 0 {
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
		if s := piece.values[0]; s != strings.TrimSpace(s) && s != a.examples[0].Out && len(distinct(piece.values, 2)) == 1 {
			extra += 12 // a stray space, which the next value will lack
		}
		if !inside || kind != leadShort || before != leadText {
			follow(piece.values, piece.ways, extra, kind)
		}
	}
	if before != leadText && (before != leadShort || !inside) {
		rest := a.examples[0].Out[at[0]:]
		for end := 1; end <= len(rest) && a.budget.spend(1); end++ {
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
	a.budget.spend(20 * len(s))
	letters := countRunes(s, isLetter)
	cost := 2 + 2*letters + 4*countRunes(s, isDigit)
	if inside {
		cost += 3
	}
	if at := strings.Index(s, "@"); at >= 0 { // the com of a fixed domain is not the input's
		name, _, _ := strings.Cut(s[at:], ".")
		s = s[:at] + name
	}
	for _, written := range slices.Concat(texts(s, runs(s, isLetter)), texts(s, runs(s, isDigit))) {
		switch word := strings.ToLower(written); {
		case letters > len(word) && strings.Contains(" a an and at by for from in of on or the to with ", " "+written+" "): // any two sentences share these
		case len(word) > 2 && a.known[word]:
			cost += 40
		case len(word) > 1 && (a.known[word] || a.derived[word]):
			cost += 26
		case a.initials[word] && (word != written || letters == 1):
			cost += 26
		case a.known[word]:
			cost += 8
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
