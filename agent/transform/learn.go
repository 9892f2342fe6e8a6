package transform

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// The limits of learning. Work is counted in the units of a budget.
const (
	maxLearned  = 2000 // bytes of an output, or of an input that is looked into
	maxExamples = 1000
	maxStudied  = 8 // examples searched together; the others only check the result
	roundWork   = 600_000
	allWork     = 12_000_000
	manyShown   = 5 // with this many examples, one in as many may be a slip
)

// An Example is what a person had, and what they made of it.
type Example struct {
	In  []string
	Out string
}

// Learned is what examples teach.
type Learned struct {
	Rule Rule
	// Rivals are at most four other rules that fit the examples and that a person could as well have meant, likeliest first.
	// Where one gives another answer than Rule, the examples do not decide.
	Rivals []Rule
	// Slips are the indices of examples that were set aside as mistakes: at most one in five.
	Slips []int
	// Strong says that the inputs explain most of the output, in a way that is unlikely to be chance.
	Strong bool
}

// A finding is rules that fit some examples, best first.
type finding struct {
	rules  []Rule
	cost   int // of the best
	strong bool
}

// Learn finds the rule that a person most likely meant. It is deterministic and its work is bounded.
//
// It reports false if nothing but fixed text explains the outputs, if the examples differ in their number of inputs,
// or past its limits: 1,000 examples, 256 inputs, an output of 2,000 bytes. It ignores an input longer than that.
func Learn(examples []Example) (Learned, bool) {
	if len(examples) == 0 || len(examples) > maxExamples || slices.ContainsFunc(examples, func(e Example) bool {
		return len(e.In) != len(examples[0].In) || len(e.In) == 0 || len(e.In) > maxInputs || len(e.Out) > maxLearned
	}) {
		return Learned{}, false
	}
	b, shown := &budget{allWork}, different(examples)
	f, ok := straight(shown, b)
	if !ok && len(examples) >= manyShown {
		f, ok = forgiving(examples, b)
	}
	// Two sides must be simpler than a rule with one, and each must show more than a slip would.
	slips, limit := misses(f, examples), math.MaxInt
	if ok && len(slips) == 0 {
		limit = f.cost
	}
	if len(shown) > 1 && len(slips) != 1 && limit > branchCost+2*cheapestSide {
		if g, found := branched(shown, min(len(slips), 2), limit, b); found {
			f, ok = g, true
		}
	}
	if !ok {
		if f, ok = table(shown); !ok {
			return Learned{}, false
		}
	}
	if _, err := Parse(f.rules[0].String()); err != nil { // too large to be stored
		return Learned{}, false
	}
	slips = misses(f, examples)
	var kept []Example
	for i, e := range examples {
		if !slices.Contains(slips, i) {
			kept = append(kept, e)
		}
	}
	rule, rivals := contest(f.rules, kept)
	return Learned{Rule: rule, Rivals: rivals, Slips: slips, Strong: f.strong}, true
}

func different(examples []Example) []Example {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(examples), func(e Example) bool {
		key := strconv.Quote(e.Out) + strings.Join(e.In, "\x00")
		repeated := seen[key]
		seen[key] = true
		return repeated
	})
}

func (r Rule) fits(e Example) bool {
	out, err := r.Apply(e.In)
	return err == nil && out == e.Out
}

// misses lists the examples that the best rule of f, if it has one, does not fit.
func misses(f finding, examples []Example) []int {
	var missed []int
	for i, e := range examples {
		if len(f.rules) > 0 && !f.rules[0].fits(e) {
			missed = append(missed, i)
		}
	}
	return missed
}

// search finds the rules without a branch that fit a few examples.
func search(examples []Example, b *budget) (finding, bool) {
	if b.left <= 0 {
		return finding{}, false
	}
	plans := gather(examples, b).assemble()
	if len(plans) == 0 || b.left <= 0 { // a search that was cut short may have missed what was meant
		return finding{}, false
	}
	f := finding{cost: plans[0].total, strong: plans[0].strong()}
	for _, p := range plans {
		f.rules = append(f.rules, p.rule())
	}
	return f, true
}

// straight finds rules without a branch for any number of examples: it studies a few, and then those that it got wrong.
func straight(examples []Example, b *budget) (finding, bool) {
	studied := slices.Clone(examples[:min(len(examples), 3)])
	for len(studied) <= maxStudied {
		f, ok := search(studied, b)
		if !ok {
			break
		}
		missed := misses(f, examples)
		if b.spend(200 * len(examples)); len(missed) == 0 {
			return f, true
		}
		studied = append(studied, examples[missed[0]])
	}
	return finding{}, false
}

// forgiving finds a strong rule that fits all but a few examples.
func forgiving(examples []Example, b *budget) (finding, bool) {
	fewest := len(examples)/manyShown + 1
	for i := 0; i+2 <= len(examples) && i < 8; i += 2 {
		f, found := search(different(examples[i:i+2]), b)
		if !found || !f.strong {
			continue
		}
		// An example that the pair did not foresee is no slip, if one plain rule covers it too.
		missed, studied := misses(f, examples), slices.Clone(examples[i:i+2])
		for _, j := range missed[:min(len(missed), 3)] {
			if f.rules[0].fits(examples[j]) {
				continue
			}
			if g, found := search(append(slices.Clip(studied), examples[j]), b); found && g.cost <= f.cost+10 && len(misses(g, examples)) < len(misses(f, examples)) {
				f, studied = g, append(studied, examples[j])
			}
		}
		if n := len(misses(f, examples)); n < fewest {
			return f, true
		}
	}
	return finding{}, false
}

// table looks the output up by the input that decides it with the fewest keys. It needs two different outputs.
func table(examples []Example) (finding, bool) {
	best, fewest := finding{}, len(examples)+1
	for i := range examples[0].In {
		outputs, decides, varies := map[string]string{}, true, false
		var pairs []*node
		for _, e := range examples {
			out, seen := outputs[e.In[i]]
			if !seen {
				outputs[e.In[i]], pairs = e.Out, append(pairs, text(e.In[i]), text(e.Out))
			}
			decides, varies = decides && (!seen || out == e.Out), varies || e.Out != examples[0].Out
		}
		if rule := (Rule{input(i).call("lookup", pairs...)}); decides && varies && len(outputs) < fewest {
			best.rules, fewest = []Rule{rule}, len(outputs)
		} else if decides && varies && len(outputs) == fewest {
			best.rules = append(best.rules, rule)
		}
	}
	return best, len(best.rules) > 0
}
