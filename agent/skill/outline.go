package skill

import (
	"fmt"
	"strings"
)

// Outline says all that a skill does in plain lines, made to be compared with another
// version's. Steps have no numbers, so that a new one changes only its own lines.
func (s *Skill) Outline() string {
	if s.Prose != "" {
		return s.Prose
	}
	var b strings.Builder
	line := func(when bool, format string, args ...any) {
		if when {
			fmt.Fprintf(&b, format+"\n", args...)
		}
	}
	line(s.Description != "", "Goal: %s", Plain(s.Description))
	line(s.Start != "", "Start at %s", Plain(s.Start))
	for _, p := range s.Parameters {
		line(true, "Value %s (%s)%s", p.Name, p.Type, p.outline())
	}
	var place Place
	for i := range s.Steps {
		st := &s.Steps[i]
		line(st.In != place, "In %s:", st.In.Describe())
		place = st.In
		line(true, "  %s%s", st.Describe(nil), map[bool]string{true: " [commits]"}[st.Commits])
		for _, t := range st.Targets() {
			if t.Via != nil {
				line(true, "    with the pointer on %s", t.Via.Describe(nil))
			}
			for _, label := range t.Also {
				line(true, "    also called %s", Quote(label.Expand(nil)))
			}
		}
		for _, e := range st.Expect {
			line(true, "    then %s", e.Describe(nil))
		}
		line(st.Doubt != "", "    doubtful: %s", Plain(st.Doubt))
	}
	if s.Loop != nil {
		line(true, "%s", s.Loop.Describe(nil))
	}
	line(len(s.Returns) > 0, "Return %s", strings.Join(s.Returns, ", "))
	return b.String()
}

func (p Param) outline() string {
	var text string
	switch {
	case p.Pinned:
		text = ": " + Quote(*p.Example) + " unless given"
	case p.Example != nil:
		text = ", such as " + Quote(*p.Example)
	}
	if p.Optional {
		text += "; may be left out"
	}
	if p.Derived() {
		text += "; unless given, " + Plain(p.Derivation())
	}
	if len(p.Rivals) > 0 {
		text += fmt.Sprintf(" (with %d other readings)", len(p.Rivals))
	}
	return text
}
