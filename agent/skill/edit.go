package skill

import (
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
}

// RenameParams renames parameters, all at once, wherever they are used. The
// result may need Validate's word: a name can be taken or malformed.
func (s *Skill) RenameParams(names map[string]string) {
	var pairs []string
	for i := range s.Parameters {
		if p := &s.Parameters[i]; names[p.Name] != "" {
			to := names[p.Name]
			pairs = append(pairs, string(Hole(p.Name)), string(Hole(to)), string(Hole(p.Name+"|base")), string(Hole(to+"|base")))
			p.Name = to
		}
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
	s.Steps = kept
	used := map[string]bool{}
	s.rewrite(func(t Template, expected bool) Template {
		for _, name := range t.Names() {
			used[name] = used[name] || !expected
		}
		return t
	})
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
			return st.Target != nil && st.Target.Evidence == key || st.To != nil && st.To.Evidence == key
		}) {
			delete(s.Evidence, key)
		}
	}
	return nil
}
