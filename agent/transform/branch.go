package transform

import (
	"cmp"
	"slices"
	"strings"
)

const (
	branchCost   = 20
	cheapestSide = chainBonus + 2 // a copy
	maxSplits    = 8              // ways of dividing the examples that are searched
)

// A split divides the examples in two, with the conditions that do so.
type split struct {
	holds      string // for each example, 'y' or 'n'
	conditions []way
}

// branched finds a rule with two sides, each with at least least examples, that costs less than limit.
func branched(examples []Example, least, limit int, b *budget) (best finding, ok bool) {
	if best, ok = layered(examples, least, b); ok && best.cost < limit {
		limit = best.cost
	} else {
		ok = false
	}
	for _, s := range splitsOf(examples, b) {
		var sides [2][]Example
		for i, e := range examples {
			k := strings.IndexByte("yn", s.holds[i])
			sides[k] = append(sides[k], e)
		}
		cost := branchCost + s.conditions[0].cost
		if min(len(sides[0]), len(sides[1])) < least || cost+2*cheapestSide >= limit {
			continue
		}
		// A fixed text is believed if two examples show it, if it stands for an empty input, or if it answers a comparison of inputs.
		first := s.conditions[0].expr
		f, found := side(sides[0], first.op == "is" || !first.args[1].literal(), b)
		if cost += f.cost; !found || cost+cheapestSide >= limit {
			continue
		}
		g, found := side(sides[1], len(f.rules[0].Inputs()) == 0 && (len(examples) > 2 || !first.args[1].literal()), b)
		if cost += g.cost; !found || cost >= limit || f.rules[0].String() == g.rules[0].String() {
			continue
		}
		best, ok = finding{cost: cost, strong: f.strong && g.strong && min(len(sides[0]), len(sides[1])) > 1}, true
		limit = cost
		add := func(c *node, yes, no Rule) { best.rules = append(best.rules, Rule{c.call("then", yes.root, no.root)}) }
		for _, c := range s.conditions {
			add(c.expr, f.rules[0], g.rules[0])
		}
		for _, r := range f.rules[1:] {
			add(first, r, g.rules[0])
		}
		for _, r := range g.rules[1:] {
			add(first, f.rules[0], r)
		}
	}
	return best, ok
}

// layered finds a rule for one form of input, with another for the examples that it refuses: phones of two lengths, say.
func layered(examples []Example, least int, b *budget) (finding, bool) {
	f, ok := search(examples[:1], b)
	if !ok || !f.strong || len(examples) < 3 {
		return finding{}, false
	}
	var refused []Example
	for _, e := range examples {
		if out, err := f.rules[0].Apply(e.In); err != nil {
			refused = append(refused, e)
		} else if out != e.Out {
			return finding{}, false
		}
	}
	if min(len(refused), len(examples)-len(refused)) < max(least, 1) {
		return finding{}, false
	}
	g, ok := straight(refused, b)
	if !ok || !g.strong {
		return finding{}, false
	}
	both := finding{cost: branchCost + f.cost + g.cost, strong: true}
	for _, r := range g.rules {
		both.rules = append(both.rules, Rule{f.rules[0].root.call("else", r.root)})
	}
	for _, r := range f.rules[1:] {
		both.rules = append(both.rules, Rule{r.root.call("else", g.rules[0].root)})
	}
	return both, true
}

// side finds the rules for one side of a condition. One example must be explained well, since something explains any.
func side(examples []Example, mayBeFixed bool, b *budget) (finding, bool) {
	out := examples[0].Out
	fixed := !slices.ContainsFunc(examples, func(e Example) bool { return e.Out != out })
	if f, ok := straight(examples, b); ok && (f.strong || f.cost <= 14) {
		return f, true
	}
	return finding{rules: []Rule{{text(out)}}, cost: 10}, fixed && (mayBeFixed || out == "" || len(examples) > 1)
}

// splitsOf lists the ways in which a condition divides the examples, the plainest first.
func splitsOf(examples []Example, b *budget) []*split {
	var found []*split
	for _, c := range conditions(examples) {
		holds := make([]byte, len(examples))
		for i, e := range examples {
			if !b.spend(len(e.In[c.expr.args[0].input]) + 60) {
				return nil
			}
			answer, _ := c.expr.eval(e.In)
			holds[i] = answer[0]
		}
		count := strings.Count(string(holds), "y")
		if count == 0 || count == len(examples) {
			continue
		}
		if arg := c.expr.args[1]; count == 1 && c.expr.op != "holds" && strings.ContainsFunc(arg.text, isAlnum) &&
			slices.ContainsFunc(examples, func(e Example) bool { return len(arg.text) < 2 || !strings.Contains(e.Out, arg.text) }) {
			continue // any one example has a word of its own; it counts only if the others were given that word
		}
		i := slices.IndexFunc(found, func(s *split) bool { return s.holds == string(holds) })
		if i < 0 {
			i, found = len(found), append(found, &split{holds: string(holds)})
		}
		found[i].conditions = rank(found[i].conditions, c, func(w way) int { return w.cost }, 3)
	}
	slices.SortStableFunc(found, func(a, b *split) int { return cmp.Compare(a.conditions[0].cost, b.conditions[0].cost) })
	return found[:min(len(found), maxSplits)]
}

func conditions(examples []Example) []way {
	var found []way
	inputs := min(len(examples[0].In), 8)
	for i := range inputs {
		add := func(cost int, op string, arg *node) {
			found = append(found, way{expr: input(i).call(op, arg), cost: cost})
		}
		add(0, "is", text(""))
		add(6, "holds", text("digits"))
		add(7, "holds", text("letters"))
		add(6, "has", text(" "))
		for j := range inputs {
			if j > i {
				add(2, "is", input(j))
			}
			if j != i {
				add(3, "has", input(j))
			}
		}
		var marks, words, starts, ends []string
		for _, e := range examples[:min(len(examples), 20)] {
			s := e.In[i]
			all := texts(s, runs(s, isAlnum))
			marks, words = append(marks, separators(s)...), append(words, all[:min(len(all), 20)]...)
			starts, ends = append(starts, head(s)), append(ends, tail(s))
		}
		for _, mark := range distinct(marks, 12) {
			add(4, "has", text(mark))
		}
		for _, word := range distinct(words, 60) {
			add(8, "has", text(word))
		}
		for _, s := range distinct(slices.DeleteFunc(starts, blank), 8) {
			add(edgeCost(s), "starts", text(s))
		}
		for _, s := range distinct(slices.DeleteFunc(ends, func(s string) bool { return !only(s, isMark) }), 8) {
			add(edgeCost(s), "ends", text(s))
		}
	}
	return found
}

func edgeCost(s string) int {
	if only(s, isMark) {
		return 3
	}
	return 14
}
