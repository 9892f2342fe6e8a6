package skill

import (
	"errors"
	"fmt"
	"slices"

	"github.com/leap-app/leap/agent/transform"
)

// Derived reports whether a run that is not given the parameter works it out from other values.
func (p Param) Derived() bool { return p.Rule != "" }

// Reading is one way to work out a derived parameter, and what it gives.
type Reading struct {
	Rule  string // as in Param.Rule
	Words string
	Value string
}

// Derive works out a derived parameter. The first reading is by its rule; any
// others are by the rivals that disagree, and then somebody must choose.
// It returns none while a value that it needs is not known.
func (p Param) Derive(known Values) ([]Reading, error) {
	var in []string
	for _, name := range p.From {
		value, ok := known[name]
		if in = append(in, value); !ok {
			return nil, nil
		}
	}
	var readings []Reading
	for i, text := range append([]string{p.Rule}, p.Rivals...) {
		rule, err := transform.Parse(text)
		if err != nil {
			return nil, err
		}
		value, err := rule.Apply(in)
		if err == nil {
			value, err = p.Normalize(value)
		}
		if err != nil && i == 0 {
			return nil, fmt.Errorf("%s is %s, but %w", p.Name, rule.Describe(p.From), err)
		}
		if err == nil && (i == 0 || value != readings[0].Value) {
			readings = append(readings, Reading{text, rule.Describe(p.From), value})
		}
	}
	return readings, nil
}

// Derivation says in words how the parameter is worked out; "" if it is not.
func (p Param) Derivation() string {
	rule, err := transform.Parse(p.Rule)
	if !p.Derived() || err != nil {
		return ""
	}
	return rule.Describe(p.From)
}

// validateRules checks a parameter's rules against the names that it may draw on.
func (s *Skill) validateRules(p Param) error {
	if !p.Derived() {
		if len(p.From)+len(p.Rivals) > 0 {
			return errors.New("from and rivals need a rule")
		}
		return nil
	}
	for _, name := range p.From {
		source := s.Param(name)
		read := slices.ContainsFunc(s.Steps, func(st Step) bool { return st.Into == name }) || s.Loop != nil && s.Loop.Each == name
		if source == nil && !read || source != nil && (source.Secret() || source.Derived()) || p.Secret() {
			return fmt.Errorf("it cannot be worked out from %q: name a variable, or a parameter that has no rule itself; no secret can take part", name)
		}
	}
	for _, text := range append([]string{p.Rule}, p.Rivals...) {
		rule, err := transform.Parse(text)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(rule.Inputs(), func(i int) bool { return i >= len(p.From) }) {
			return fmt.Errorf("its rule uses more values than the %d in from", len(p.From))
		}
	}
	return nil
}
