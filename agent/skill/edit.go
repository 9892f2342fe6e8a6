package skill

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// rewrite replaces every text of the skill's steps. expected says that the text
// is only matched against the screen, and is never entered or searched for.
func (s *Skill) rewrite(change func(t Template, expected bool) Template) {
	for i := range s.Steps {
		st := &s.Steps[i]
		for _, t := range st.given() {
			*t = change(*t, false)
		}
		for n := range st.Expect {
			st.Expect[n].Text = change(st.Expect[n].Text, true)
		}
	}
	if s.Loop != nil {
		s.Loop.Folder = change(s.Loop.Folder, false)
	}
}

// RenameParams renames parameters and variables, all at once, wherever they are used.
// The result may need Validate's word: a name can be taken or malformed.
func (s *Skill) RenameParams(names map[string]string) {
	var pairs []string
	for from, to := range names {
		pairs = append(pairs, string(Hole(from)), string(Hole(to)), string(Hole(from+"|base")), string(Hole(to+"|base")))
	}
	rename := func(name *string) { *name = cmp.Or(names[*name], *name) }
	for i := range s.Parameters {
		p := &s.Parameters[i]
		rename(&p.Name)
		for k := range p.From {
			rename(&p.From[k])
		}
	}
	for i := range s.Steps {
		rename(&s.Steps[i].Into)
	}
	for i := range s.Returns {
		rename(&s.Returns[i])
	}
	if s.Loop != nil {
		rename(&s.Loop.Each)
	}
	replace := strings.NewReplacer(pairs...).Replace
	s.rewrite(func(t Template, _ bool) Template { return Template(replace(string(t))) })
}

// DeleteSteps removes steps, counted from 1, with the parameters and evidence that
// only they needed. Where a message was expected to show such a value, any will do.
func (s *Skill) DeleteSteps(numbers []int) error {
	var kept []Step
	for _, n := range numbers {
		if n < 1 || n > len(s.Steps) {
			return fmt.Errorf("%s has no step %d", s.Name, n)
		}
	}
	for i, st := range s.Steps {
		if !slices.Contains(numbers, i+1) {
			kept = append(kept, st)
		}
	}
	if len(kept) == len(s.Steps) {
		return nil
	}
	if l := s.Loop; l != nil {
		upTo := func(last int) int { // how many are kept
			return last - len(slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(numbers))), func(n int) bool { return n > last }))
		}
		if l.First, l.Last = upTo(l.First-1)+1, upTo(l.Last); l.Last < l.First {
			s.Loop = nil
		}
	}
	s.Steps = kept
	s.Prune()
	return nil
}

// Prune removes the parameters and evidence that no step needs.
func (s *Skill) Prune() {
	reads := func(name string) bool {
		return slices.ContainsFunc(s.Steps, func(st Step) bool { return st.Into == name }) || s.Loop != nil && s.Loop.Each == name
	}
	s.Returns = slices.DeleteFunc(s.Returns, func(name string) bool { return !reads(name) })
	used := map[string]bool{}
	s.rewrite(func(t Template, expected bool) Template {
		for _, name := range t.Names() {
			used[name] = used[name] || !expected
		}
		return t
	})
	for i, p := range s.Parameters {
		if slices.ContainsFunc(p.From, func(name string) bool { return s.Param(name) == nil && !reads(name) }) {
			s.Parameters[i].From, s.Parameters[i].Rule, s.Parameters[i].Rivals = nil, "", nil
		}
		for _, name := range s.Parameters[i].From {
			used[name] = used[name] || used[p.Name]
		}
	}
	var pairs []string
	s.Parameters = slices.DeleteFunc(s.Parameters, func(p Param) bool {
		if !used[p.Name] {
			pairs = append(pairs, string(Hole(p.Name)), string(AnyText), string(Hole(p.Name+"|base")), string(AnyText))
		}
		return !used[p.Name]
	})
	replace := strings.NewReplacer(pairs...).Replace
	s.rewrite(func(t Template, _ bool) Template { return Template(replace(string(t))) })
	for i := range s.Steps { // a line that may say anything proves nothing
		st := &s.Steps[i]
		st.Expect = slices.DeleteFunc(st.Expect, func(e Expect) bool {
			return e.Sign == Shows && len(e.Text.Names()) == 0 && strings.Contains(string(e.Text), string(AnyText)) && strings.TrimSpace(e.Text.Words()) == ""
		})
	}
	for key := range s.Evidence {
		if !slices.ContainsFunc(s.Steps, func(st Step) bool {
			return slices.ContainsFunc(st.Targets(), func(t *Target) bool { return t.Evidence == key })
		}) {
			delete(s.Evidence, key)
		}
	}
}
