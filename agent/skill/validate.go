package skill

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/leap-app/leap/host"
)

// Limits on a skill. Anything past them is refused when it is read or saved.
const (
	MaxSteps      = 500
	MaxParameters = 200
	MaxFile       = 1 << 20 // bytes of skill.yaml or SKILL.md
	MaxEvidence   = 4 << 20 // bytes of evidence.json
	maxTargets    = 8       // of one step
	maxName       = 64      // bytes
)

// CheckName reports whether a name can be a skill's, and so a folder's.
func CheckName(name string) error {
	switch {
	case name == "":
		return errors.New("a skill needs a name, such as book-ticket")
	case len(name) > maxName:
		return fmt.Errorf("a skill's name has at most %d bytes; choose a shorter one", maxName)
	case !isName(strings.ReplaceAll(name, "-", "_")) || name[0] == '-':
		return fmt.Errorf("%q cannot be a skill's name: use letters, digits, - and _, with no path, spaces or dots, such as book-ticket", name)
	}
	return nil
}

// Validate reports the first thing that would keep the skill from running as it reads.
func (s *Skill) Validate() error {
	if err := CheckName(s.Name); err != nil {
		return err
	}
	switch {
	case s.Prose != "":
		return nil
	case len(s.Steps) == 0:
		return errors.New("it has no steps")
	case len(s.Steps) > MaxSteps:
		return fmt.Errorf("it has %d steps and the limit is %d; split the task", len(s.Steps), MaxSteps)
	case len(s.Parameters) > MaxParameters:
		return fmt.Errorf("it has %d parameters and the limit is %d; split the task", len(s.Parameters), MaxParameters)
	case s.Start != "" && !isPage(s.Start):
		return fmt.Errorf("start: %q is not an http, https or file address", s.Start)
	}
	known := map[string]bool{}
	for _, p := range s.Parameters {
		if err := cmp.Or(p.validate(known), s.validateRules(p)); err != nil {
			return fmt.Errorf("parameter %q: %w", p.Name, err)
		}
		known[p.Name] = true
	}
	if err := s.validateLoop(); err != nil {
		return fmt.Errorf("loop: %w", err)
	}
	for i := range s.Steps {
		st := &s.Steps[i]
		if s.Loop != nil {
			known[s.Loop.Each] = s.Loop.Has(i)
		}
		if err := errors.Join(st.validateShape(), s.validateNames(st, known)); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
	}
	for _, name := range s.Returns {
		if !known[name] || s.Param(name) != nil {
			return fmt.Errorf("returns: no step reads %q", name)
		}
	}
	return nil
}

func isPage(address string) bool {
	u, err := url.Parse(address)
	return err == nil && slices.Contains([]string{"http", "https", "file"}, u.Scheme) && host.Origin(address) != ""
}

func (p Param) validate(known map[string]bool) error {
	kinds := []Kind{Text, LongText, Email, Number, FilePath, Date, Time, DateTime, Month, Choice, ListOf, Boolean, SecretKey}
	switch {
	case !isName(p.Name):
		return errors.New("a name has only letters, digits and _")
	case known[p.Name]:
		return errors.New("it is listed twice")
	case !slices.Contains(kinds, p.Type):
		return fmt.Errorf("unknown type %q; use one of %q", p.Type, kinds)
	case p.Secret() && (p.Example != nil || p.Pinned):
		return errors.New("a secret cannot have an example; keep it with `leap config secret set`")
	case p.Pinned && p.Example == nil:
		return errors.New("it is pinned but has no example")
	case p.Example != nil:
		_, err := p.Normalize(*p.Example)
		return err
	}
	return nil
}

func (st *Step) validateShape() error {
	roles := map[Verb][]host.Role{
		Fill:   {host.TextField, host.TextArea, host.Password, host.Date, host.Slider},
		Choose: {host.Choice, host.Radio, host.Option},
		Tick:   {host.Checkbox},
		Select: {host.Checkbox},
		Press:  nil, Menu: nil, Read: nil, Drag: nil,
	}
	allowed, needsTarget := roles[st.Do]
	switch {
	case !needsTarget && !slices.Contains([]Verb{Key, Type, Keypad, Open}, st.Do):
		return fmt.Errorf("unknown action %q; use fill, choose, tick, select, press, menu, key, type, keypad, read, drag or open", st.Do)
	case st.In.App == "":
		return errors.New("it names no app; add in: {app: …}")
	case st.In.Origin != "" && host.Origin(st.In.Origin) != st.In.Origin:
		return fmt.Errorf("%q is not an origin; write it like https://example.com", st.In.Origin)
	case needsTarget && (st.Target == nil || st.Target.Role == ""), st.Do == Drag && st.To == nil:
		return fmt.Errorf("%s needs a target with a role", st.Do)
	case allowed != nil && !slices.Contains(allowed, st.Target.Role):
		return fmt.Errorf("%s works on %q, not on %q", st.Do, allowed, st.Target.Role)
	case st.Pick && (st.Do != Fill || st.Target.Role != host.TextField):
		return errors.New("only the fill of a text field can pick a suggestion")
	case len(st.Targets()) > maxTargets:
		return fmt.Errorf("it has more than %d targets, counting each via", maxTargets)
	case st.Optional && st.Target == nil:
		return errors.New("only a step with a target can be optional")
	case st.Do == Menu && len(st.Path) == 0:
		return errors.New("menu needs a path")
	case st.Do == Read && (st.Into == "" || st.Target.Role == host.Password):
		return errors.New("read needs a variable to read into, and cannot read a password field")
	case st.Do == Open && (!isPage(st.Value.Words()) || len(st.Value.Names()) > 0):
		return fmt.Errorf("open needs a fixed http, https or file address, not %q", st.Value)
	case st.Count < 0 || st.Count > 3 || !slices.Contains([]host.Button{host.Left, host.Right, host.Middle}, st.Button):
		return errors.New("a click has a count of 1 to 3, and the button right, middle or none")
	case st.Do == Key:
		if err := st.Key.Validate(); err != nil {
			return err
		}
	}
	for _, e := range st.Expect {
		withText, bare := []Sign{Shows, Opens, Title, Page, Writes}, []Sign{Closes, Gone, Clears, Fields}
		if !slices.Contains(bare, e.Sign) && (!slices.Contains(withText, e.Sign) || e.Text == "") {
			return fmt.Errorf("cannot expect %q: use one of %q with a text, or of %q", e.Sign, withText, bare)
		}
	}
	return nil
}

// validateNames checks that a step mentions only what is known by then, and
// that a secret goes nowhere but whole into a field. It adds the step's variable to known.
func (s *Skill) validateNames(st *Step, known map[string]bool) error {
	if st.Into != "" && (!isName(st.Into) || s.Param(st.Into) != nil || s.Loop != nil && st.Into == s.Loop.Each) {
		return fmt.Errorf("%q cannot be a variable's name", st.Into)
	}
	for i, t := range st.templates() {
		for _, name := range t.Names() {
			isValue := i == 0 && st.Do == Fill && t == Hole(name)
			if p := s.Param(name); !known[name] && name != st.Into {
				return fmt.Errorf("{{%s}} is neither a parameter nor read by an earlier step", name)
			} else if p != nil && slices.ContainsFunc(p.From, func(from string) bool { return !known[from] }) {
				return fmt.Errorf("{{%s}} is worked out from something that is not known by then", name)
			} else if p != nil && p.Secret() && !isValue {
				return fmt.Errorf("the secret {{%s}} can only be the whole value of a fill", name)
			}
		}
	}
	if st.Into != "" {
		known[st.Into] = true
	}
	if st.Do == Fill && st.Target != nil && st.Target.Role == host.Password {
		if names := st.Value.Names(); len(names) != 1 || s.Param(names[0]) == nil || !s.Param(names[0]).Secret() {
			return errors.New("a password field takes a parameter of type secret")
		}
	}
	for _, t := range st.Targets() {
		if t.Evidence != "" && s.Evidence[t.Evidence].Role == "" {
			return fmt.Errorf("evidence %q is not in %s; restore that file, or remove the evidence key", t.Evidence, evidenceFile)
		}
	}
	return nil
}
