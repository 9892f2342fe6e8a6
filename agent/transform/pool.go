package transform

import (
	"cmp"
	"slices"
	"strings"
)

// Costs rank rules: the lower, the likelier that a person meant it. The plainest operations cost about 10.
const (
	margin     = 3 // a rule that costs at most this much more than the best is as plausible
	chainBonus = 4 // off each operation after the first
	maxWays    = 8 // ways kept to make the same values
)

// A budget counts the work that is left, in about the time it takes to look at one byte.
type budget struct{ left int }

func (b *budget) spend(n int) bool { b.left -= n; return b.left > 0 }

// A grain says how a value was cut from its input. The finer, the more easily it matches by chance.
type grain int

const (
	solid   grain = iota // whole words, numbers or dates
	initial              // the first letters of words
	sliver               // anything else
)

// A way is an expression, with its cost.
type way struct {
	expr  *node
	cost  int
	grain grain
}

// A move is an operation with its arguments, to be tried on a subject.
type move struct {
	op    string
	args  []*node
	cost  int
	grain grain
}

// do makes a move. An argument is a string, an int or a node.
func do(cost int, op string, args ...any) move {
	m := move{op: op, cost: cost, args: make([]*node, len(args))}
	for i, arg := range args {
		switch arg := arg.(type) {
		case string:
			m.args[i] = text(arg)
		case int:
			m.args[i] = number(arg)
		case *node:
			m.args[i] = arg
		}
	}
	return m
}

func (m move) as(g grain) move { m.grain = g; return m }

// A piece is a value for each example, with the cheapest ways to make them all, best first.
type piece struct {
	values []string
	ways   []way
}

// fused reports whether the piece is made by closing gaps, so that its words and numbers are not the input's.
func (p *piece) fused() bool {
	return slices.Contains([]string{"remove", "keep", "drop", "replace"}, p.ways[0].expr.op)
}

func (p *piece) cost() int { return p.ways[0].cost }

// sample is the value from which moves are proposed, and its example.
func (p *piece) sample() (string, int) {
	i := max(0, slices.IndexFunc(p.values, func(s string) bool { return s != "" }))
	return p.values[i], i
}

// A pool holds the pieces that can be made from the inputs of some examples.
type pool struct {
	examples []Example
	folded   []string // the outputs in lower case
	marks    []string // the punctuation of the outputs
	budget   *budget
	inputs   []*piece
	pieces   []*piece
	byValues map[string]*piece
}

// gather makes pieces in rounds: parts of the inputs, parts of those, rewritings of them all, and changes of case.
// Each round starts with the cheapest pieces and has its own share of the budget.
func gather(examples []Example, b *budget) *pool {
	p := &pool{examples: examples, budget: b, byValues: map[string]*piece{}}
	for _, e := range examples {
		p.folded = append(p.folded, strings.ToLower(e.Out))
		p.marks = append(p.marks, marksOf(e.Out)...)
	}
	p.marks = distinct(p.marks, 6)
	for i := range examples[0].In {
		values := make([]string, len(examples))
		for j, e := range examples {
			values[j] = e.In[i]
		}
		if !slices.ContainsFunc(values, func(s string) bool { return len(s) > maxLearned }) {
			p.add(values, way{expr: input(i), cost: chainBonus})
		}
	}
	p.inputs = slices.Clone(p.pieces)
	p.joinInputs()
	sources := p.likeliestInputs()
	p.round(sources, func(from *piece) {
		for _, m := range slices.Concat(p.selections(from), p.anchored(from), p.steered(from)) {
			p.try(from, m, false)
		}
	})
	p.round(cheapest(p.pieces[len(p.inputs):], 40), func(from *piece) {
		for _, m := range p.selections(from) {
			p.try(from, m, false)
		}
	})
	selected := len(p.pieces)
	sources = append(sources, p.pieces[len(p.inputs):]...)
	p.round(cheapest(sources, 40), func(from *piece) {
		for _, m := range p.cleanings(from) {
			p.try(from, m, false)
		}
	})
	cleaned := cheapest(p.pieces[selected:], 30)
	p.round(append(cheapest(sources, 100), cleaned...), func(from *piece) {
		for _, m := range slices.Concat(p.formats(from), p.cuts(from), p.edits(from)) {
			p.try(from, m, true)
		}
	})
	p.round(cleaned, func(from *piece) {
		for _, m := range p.cleanings(from) {
			p.try(from, m, true)
		}
	})
	p.round(slices.DeleteFunc(slices.Clone(p.pieces), func(from *piece) bool { return !p.wanted(from.values) }), func(from *piece) {
		for _, m := range []move{do(7, "upper"), do(7, "lower"), do(8, "title"), do(10, "sentence")} {
			p.try(from, m, true)
		}
	})
	return p
}

// likeliestInputs picks the inputs to look into: the six with the most in common with the outputs. The others can be used whole.
func (p *pool) likeliestInputs() []*piece {
	shared := map[*piece]int{}
	for _, in := range p.inputs {
		for i, s := range in.values {
			p.budget.spend(20 * len(s))
			if len(s) <= 64 && len(dates(s)) > 0 {
				shared[in] += 4
			}
			s, best := strings.ToLower(s), 0
			for at := range s {
				for at+best < len(s) && strings.Contains(p.folded[i], s[at:at+best+1]) {
					best++
				}
			}
			shared[in] += best
			for _, word := range texts(s, runs(s, isAlnum)) {
				if len(word) > 1 && strings.Contains(p.folded[i], word) {
					shared[in] += 2 * len(word)
				}
			}
		}
	}
	inputs := slices.Clone(p.inputs)
	slices.SortStableFunc(inputs, func(a, b *piece) int { return cmp.Compare(shared[b], shared[a]) })
	return inputs[:min(len(inputs), 6)]
}

func (p *pool) round(pieces []*piece, grow func(*piece)) {
	stop := max(0, p.budget.left-roundWork)
	for _, from := range pieces {
		if p.budget.left <= stop {
			return
		}
		grow(from)
	}
}

func cheapest(pieces []*piece, n int) []*piece {
	pieces = slices.Clone(pieces)
	slices.SortStableFunc(pieces, func(a, b *piece) int { return cmp.Compare(a.cost(), b.cost()) })
	return pieces[:min(n, len(pieces))]
}

// distinct keeps the first n different items.
func distinct[T comparable](items []T, n int) []T {
	var kept []T
	for _, item := range items {
		if len(kept) < n && !slices.Contains(kept, item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// wanted reports whether each value occurs in its output, in any case.
func (p *pool) wanted(values []string) bool {
	for i, s := range values {
		if !strings.Contains(p.folded[i], strings.ToLower(s)) {
			return false
		}
	}
	return true
}

// try adds what a move makes of a piece. If last, it adds only what occurs in the outputs.
func (p *pool) try(from *piece, m move, last bool) {
	run, args := operation(m.op).run, make([]string, len(m.args))
	values := make([]string, len(from.values))
	var failed []int
	for i, s := range from.values {
		if !p.budget.spend(len(s) + 40) {
			return
		}
		for j, arg := range m.args {
			args[j], _ = arg.eval(p.examples[i].In) // a literal or an input
		}
		var err error
		if values[i], err = run(s, args); err != nil {
			failed = append(failed, i)
		}
		if last && !strings.Contains(p.folded[i], strings.ToLower(values[i])) {
			return
		}
	}
	if slices.Equal(values, from.values) || strings.Join(values, "") == "" {
		return
	}
	for _, w := range from.ways {
		made := way{w.expr.call(m.op, m.args...), w.cost + m.cost - chainBonus, max(w.grain, m.grain)}
		if failed == nil {
			p.add(values, made)
		} else if w.expr.op == formInput && m.grain == solid {
			p.addFallbacks(from, values, failed, made)
		}
	}
}

// addFallbacks adds the pieces that give nothing, or the whole subject, for the examples on which w fails.
func (p *pool) addFallbacks(from *piece, values []string, failed []int, w way) {
	if p.wanted(values) {
		p.add(values, way{w.expr.call("else", text("")), w.cost + 10, w.grain})
	}
	values = slices.Clone(values)
	for _, i := range failed {
		values[i] = from.values[i]
	}
	if !slices.Equal(values, from.values) {
		p.add(values, way{w.expr.call("else", w.expr.args[0]), w.cost + 8, w.grain})
	}
}

func (p *pool) add(values []string, w way) {
	key := strings.Join(values, "\x00")
	p.budget.spend(len(key) + 60)
	to := p.byValues[key]
	if to == nil {
		to = &piece{values: values}
		p.byValues[key], p.pieces = to, append(p.pieces, to)
	}
	to.ways = rank(to.ways, w, func(w way) int { return w.cost }, maxWays)
}

// rank puts item among the best, which stay sorted, at most n, and within the margin of the first.
// It leaves the slice that it was given as it is.
func rank[T any](best []T, item T, cost func(T) int, n int) []T {
	at := len(best)
	for at > 0 && cost(best[at-1]) > cost(item) {
		at--
	}
	if at >= n || at > 0 && cost(item) > cost(best[0])+margin {
		return best
	}
	best = slices.Concat(best[:at], []T{item}, best[at:])
	for len(best) > n || cost(best[len(best)-1]) > cost(best[0])+margin {
		best = best[:len(best)-1]
	}
	return best
}

// joinInputs adds the inputs joined with the empty ones left out, if there are empty ones.
func (p *pool) joinInputs() {
	if len(p.inputs) < 2 || !slices.ContainsFunc(p.examples, func(e Example) bool { return slices.ContainsFunc(e.In, blank) }) {
		return
	}
	var used, empty []*node // an input that is always empty counts only between two that are used
	for i := range p.examples[0].In {
		values := make([]string, len(p.examples))
		for j, e := range p.examples {
			values[j] = e.In[i]
		}
		if blank(strings.Join(values, "")) {
			empty = append(empty, input(i))
		} else if !p.wanted(values) {
			empty = nil
		} else if len(used) == 0 {
			used, empty = []*node{input(i)}, nil
		} else {
			used, empty = append(append(used, empty...), input(i)), nil
		}
	}
	for i := 0; len(used) > 1 && i < len(p.marks); i++ {
		expr := used[0].call("join", append([]*node{text(p.marks[i])}, used[1:]...)...)
		values := make([]string, len(p.examples))
		for j, e := range p.examples {
			values[j], _ = expr.eval(e.In)
		}
		if slices.ContainsFunc(used, func(in *node) bool {
			return slices.ContainsFunc(p.examples, func(e Example) bool { return blank(e.In[in.input]) })
		}) {
			p.add(values, way{expr: expr, cost: 2 + 3*len(used)})
		}
	}
}
