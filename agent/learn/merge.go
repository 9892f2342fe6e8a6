package learn

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
)

// merger adds a later demonstration to an earlier skill. The later one is the
// base: where the two disagree, it is what the person does now.
type merger struct {
	old, new *skill.Skill
	pairs    map[int]int // the old step that each new one repeats
	notes    []string
}

// Merge combines a skill with a second demonstration of its task. A value that
// stayed becomes a constant, one that changed a parameter, and a step of only one
// optional. It reports false if they are not plainly the same task.
func Merge(earlier *skill.Skill, later Lesson) (Lesson, bool) {
	m := &merger{old: earlier.Clone(), new: later.Skill.Clone(), pairs: map[int]int{}}
	if m.old.Prose != "" || m.old.Loop != nil || m.new.Loop != nil || !m.align() {
		return later, false
	}
	m.shareNames()
	was := map[string]skill.Param{}
	for _, p := range m.old.Parameters {
		was[p.Name] = p
	}
	for n, o := range m.pairs {
		m.join(&m.new.Steps[n], &m.old.Steps[o])
	}
	for i := range m.new.Parameters {
		p := &m.new.Parameters[i]
		if old := was[p.Name]; old.Example != nil && p.Example != nil {
			p.Pinned = *old.Example == *p.Example && !old.Varies
			p.Optional, p.Varies = old.Optional, !p.Pinned
		}
	}
	m.addOptional()
	relateAgain(m.new, was)
	if m.new.Prune(); m.new.Validate() != nil {
		return later, false
	}
	if m.new.Description == skill.Phrase(m.new.Name) {
		m.new.Description, m.new.Triggers = m.old.Description, m.old.Triggers
	}
	return Lesson{Skill: m.new, Warnings: append(slices.Clone(later.Warnings), m.notes...)}, true
}

func sets(st *skill.Step) bool {
	return st.Do == skill.Fill || st.Do == skill.Choose || st.Do == skill.Tick || st.Do == skill.Select
}

// align pairs the steps, and reports whether most are paired, every commit that matters among them.
func (m *merger) align() bool {
	for _, alike := range []func(n, o *skill.Step) bool{m.sameLabel, m.renamed, m.standsIn} {
		for n := range m.new.Steps {
			var fits []int
			for o := range m.old.Steps {
				x, y := &m.new.Steps[n], &m.old.Steps[o]
				if _, paired := m.pairs[n]; !paired && m.pairedWith(o) < 0 && x.Do == y.Do && x.Key == y.Key && x.In.App == y.In.App && x.In.Origin == y.In.Origin &&
					(x.Target == nil) == (y.Target == nil) && m.inOrder(n, o) && (x.Target == nil || alike(x, y)) {
					fits = append(fits, o)
				}
			}
			if len(fits) == 1 || len(fits) > 1 && (m.new.Steps[n].Target == nil || m.sameLabel(&m.new.Steps[n], &m.old.Steps[fits[0]])) {
				m.pairs[n] = fits[0]
			}
		}
	}
	_, endsAlike := m.pairs[len(m.new.Steps)-1]
	return 2*len(m.pairs) >= min(len(m.old.Steps), len(m.new.Steps))+1 && (endsAlike || m.pairedWith(len(m.old.Steps)-1) >= 0)
}

// pairedWith returns the new step that repeats an old one, or -1.
func (m *merger) pairedWith(o int) int {
	for n, paired := range m.pairs {
		if paired == o {
			return n
		}
	}
	return -1
}

// inOrder reports whether a pair crosses no other. Fields may be filled in any order.
func (m *merger) inOrder(n, o int) bool {
	for x, y := range m.pairs {
		if x < n != (y < o) && !(sets(&m.new.Steps[x]) && sets(&m.new.Steps[n])) {
			return false
		}
	}
	return true
}

func (m *merger) labels(n, o *skill.Step) (now, was string) {
	return n.Target.Label.Expand(m.new.Examples()), o.Target.Label.Expand(m.old.Examples())
}

func (m *merger) sameLabel(n, o *skill.Step) bool {
	now, was := m.labels(n, o)
	named := len(n.Target.Label.Names()) > 0 && len(o.Target.Label.Names()) > 0
	return (named || strings.EqualFold(now, was) || slices.Contains(o.Target.Also, n.Target.Label)) && n.Target.Icon == o.Target.Icon &&
		len(n.Path) == len(o.Path) && (len(n.Path) == 0 || n.Path[len(n.Path)-1].Words() == o.Path[len(o.Path)-1].Words()) &&
		(now != "" || !differentIDs(m.new.Evidence[n.Target.Evidence], m.old.Evidence[o.Target.Evidence]))
}

func differentIDs(a, b skill.Evidence) bool {
	return a.ID != b.ID && !locate.Generated(a.ID) && !locate.Generated(b.ID)
}

func (m *merger) renamed(n, o *skill.Step) bool {
	now, was := m.labels(n, o)
	return m.standsIn(n, o) && (locate.Reworded(was, now) || slices.ContainsFunc(tokens(was), func(w string) bool { return w != "name" && slices.Contains(tokens(now), w) }))
}

// standsIn reports whether each of two targets was missing where the other was used.
func (m *merger) standsIn(n, o *skill.Step) bool {
	now, was := m.labels(n, o)
	return now != "" && was != "" && !offered(m.new, n, was) && !offered(m.old, o, now) && !locate.Opposed(was, now) &&
		m.new.Evidence[n.Target.Evidence].InDialog == m.old.Evidence[o.Target.Evidence].InDialog && n.Risk(nil) == o.Risk(nil) && n.Path == nil
}

// offered reports whether something with a label was there beside a step's target.
func offered(s *skill.Skill, st *skill.Step, label string) bool {
	return st.Target != nil && slices.ContainsFunc(s.Evidence[st.Target.Evidence].Fellows, func(other string) bool { return strings.EqualFold(other, label) })
}

// shareNames gives the new demonstration the names that callers know, and keeps its others clear of them.
func (m *merger) shareNames() {
	names := map[string]string{}
	for n, o := range m.pairs {
		if x, y := m.new.Steps[n].Names(), m.old.Steps[o].Names(); len(x) == len(y) {
			for k := range x {
				names[x[k]] = y[k]
			}
		}
	}
	for _, p := range m.new.Parameters {
		for n := 2; names[p.Name] == "" && m.old.Param(p.Name) != nil; n++ {
			if name := fmt.Sprintf("%s_%d", p.Name, n); m.old.Param(name) == nil && m.new.Param(name) == nil {
				names[p.Name] = name
			}
		}
	}
	m.new.RenameParams(names)
}

// join adds to a new step what is known of the old one that it repeats.
func (m *merger) join(st, old *skill.Step) {
	if st.Optional, st.Commits = old.Optional, st.Commits || old.Commits; st.Target != nil {
		for _, label := range append([]skill.Template{old.Target.Label}, old.Target.Also...) {
			if len(label.Names()) == 0 && len(st.Target.Label.Names()) == 0 && label != "" && label != st.Target.Label && !slices.Contains(st.Target.Also, label) {
				st.Target.Also = append(st.Target.Also, label)
			}
		}
	}
	if len(st.Expect) == 0 {
		st.Expect = old.Expect
	}
	for i, e := range st.Expect {
		if at := slices.IndexFunc(old.Expect, func(o skill.Expect) bool { return o.Sign == e.Sign }); at >= 0 && !slices.Contains(old.Expect, e) && e.Sign == skill.Shows {
			st.Expect[i].Text = common(e.Text, old.Expect[at].Text)
		}
	}
}

// common returns a text with a wildcard where another differs from it, unless that is in the words that tell the outcome.
func common(text, other skill.Template) skill.Template {
	a, b := strings.Fields(string(text)), strings.Fields(string(other))
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	joined := skill.Template(strings.Join(slices.Concat(a[:head], []string{string(skill.AnyText)}, a[len(a)-tail:]), " "))
	if head == 0 || !tellsOutcome(joined.Words()) || !reflect.DeepEqual(joined.Names(), text.Names()) {
		return text
	}
	return joined
}

// addOptional marks the steps of only one demonstration, and brings over the earlier one's.
func (m *merger) addOptional() {
	// A press is optional if the other demonstration could not have made it. One that it passed by is not a part of the task.
	passedBy := func(label skill.Template, other *skill.Skill, at int) bool {
		return slices.ContainsFunc(other.Steps[min(at, len(other.Steps)):], func(st skill.Step) bool { return !sets(&st) && offered(other, &st, label.Words()) })
	}
	optional := func(s *skill.Skill, st *skill.Step) {
		st.Optional = true
		for _, name := range st.Value.Names() {
			if p := s.Param(name); p != nil && !slices.ContainsFunc(s.Steps, func(o skill.Step) bool { return !o.Optional && slices.Contains(o.Value.Names(), name) }) {
				p.Optional, p.Pinned = true, false
			}
		}
	}
	for n := range m.new.Steps {
		st := &m.new.Steps[n]
		if _, paired := m.pairs[n]; !paired && st.Target != nil && st.Do != skill.Read && (sets(st) || !passedBy(st.Target.Label, m.old, 0)) {
			optional(m.new, st)
		}
	}
	after := map[int][]skill.Step{} // by the new step that they follow
	last := -1
	for o := range m.old.Steps {
		st := &m.old.Steps[o]
		switch n := m.pairedWith(o); {
		case n >= 0:
			last = max(last, n)
		case st.Target == nil || st.Do == skill.Read || !sets(st) && passedBy(st.Target.Label, m.new, last+1):
			m.notes = append(m.notes, fmt.Sprintf("%q was left out this time, and is no longer a step", st.Describe(m.old.Examples())))
		default:
			optional(m.old, st)
			for _, t := range st.Targets() {
				if t.Evidence != "" {
					t.Evidence = m.new.File(m.old.Evidence[t.Evidence])
				}
			}
			after[last] = append(after[last], *st)
		}
	}
	steps := after[-1]
	for n, st := range m.new.Steps {
		steps = append(append(steps, st), after[n]...)
	}
	for i := len(steps) - 2; i >= 0; i-- { // without the question that it answers, the result follows at once
		if next := steps[i+1]; next.Optional && next.Commits && next.Expects(skill.Shows) && steps[i].Commits {
			steps[i].Expect = slices.DeleteFunc(slices.Clone(next.Expect), func(e skill.Expect) bool { return e.Sign == skill.Gone || e.Sign == skill.Closes })
		}
	}
	m.new.Steps = steps
	for _, p := range m.old.Parameters {
		if m.new.Param(p.Name) == nil {
			m.new.Parameters = append(m.new.Parameters, p)
		}
	}
}
