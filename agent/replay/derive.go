package replay

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/skill"
)

// deriveKnown works out the values that the given ones settle, so that a plan shows them.
func (r *run) deriveKnown() error {
	for _, p := range r.Skill.Parameters {
		if _, given := r.known[p.Name]; p.Derived() && !given {
			readings, err := p.Derive(r.known)
			if err != nil {
				return fmt.Errorf("%w; give it with --param", err)
			} else if len(readings) == 1 {
				r.known[p.Name] = readings[0].Value
			}
		}
	}
	return nil
}

// derive works out the values that a step needs. Where the demonstrations leave
// one open, only the person can settle it: neither --yes nor a batch's approval does.
func (r *run) derive(st *skill.Step) error {
	for i := range r.Skill.Parameters {
		p := &r.Skill.Parameters[i]
		if _, known := r.known[p.Name]; known || !p.Derived() || !st.Uses(p.Name) {
			continue
		}
		readings, err := p.Derive(r.known)
		if err != nil {
			return err
		}
		if len(readings) > 1 {
			if readings, err = r.settle(p, readings); err != nil {
				return err
			}
		}
		if len(readings) > 0 {
			r.known[p.Name] = readings[0].Value
		} else if !r.DryRun {
			return fmt.Errorf("%s is %s, which was left out", p.Name, p.Derivation())
		}
	}
	return nil
}

// settle asks which reading is meant, and keeps only the rules that agree with it.
func (r *run) settle(p *skill.Param, readings []skill.Reading) ([]skill.Reading, error) {
	var details []string
	for _, reading := range readings {
		details = append(details, fmt.Sprintf("%s is %s", skill.Quote(reading.Value), reading.Words))
	}
	open := fmt.Errorf("%s could be %s or %s, and the demonstration does not say which; give it with --param, or teach the skill again with such a value",
		p.Name, skill.Quote(readings[0].Value), skill.Quote(readings[1].Value))
	if r.Policy.NoInput || r.DryRun {
		return nil, open
	}
	for k, reading := range readings {
		if slices.ContainsFunc(readings[:k], func(earlier skill.Reading) bool { return earlier.Value == reading.Value }) {
			continue
		}
		d, err := r.put(safety.Request{Kind: safety.AskValue, Title: fmt.Sprintf("Should %s be %s?", p.Name, skill.Quote(reading.Value)),
			Why: "the demonstration can be read in more than one way", Details: details, Answers: []safety.Answer{safety.Allow, safety.Deny}}, safety.Policy{})
		if err != nil || d.By == safety.ByTimeout {
			return nil, cmp.Or(err, open)
		}
		if d.Answer == safety.Allow {
			p.Rivals = slices.DeleteFunc(append(p.Rivals, p.Rule), func(rule string) bool {
				one, _ := skill.Param{Name: p.Name, Type: p.Type, From: p.From, Rule: rule}.Derive(r.known) // one that fails disagrees
				return rule == reading.Rule || len(one) == 0 || one[0].Value != reading.Value
			})
			p.Rule, r.shown = reading.Rule, true
			r.repairs = append(r.repairs, fmt.Sprintf("you settled that %s is %s", p.Name, reading.Words))
			return readings[k : k+1], nil
		}
	}
	return nil, open
}
