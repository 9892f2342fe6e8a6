package skill

import (
	"cmp"
	"fmt"
	"strings"
)

// markdown returns the SKILL.md that is saved with the skill.
func (s *Skill) markdown() ([]byte, error) {
	if s.Prose != "" {
		return []byte(s.Prose), nil
	}
	return s.portable(AgentName(s.Name))
}

// summary tells an agent what a taught skill does and when to use it.
func (s *Skill) summary() string {
	const use = ". Use it when the user wants that done in their desktop apps; Leap replays it and checks each step."
	return clip(strings.TrimRight(cmp.Or(strings.TrimSpace(s.Description), Phrase(s.Name)), ".。"), maxDescription-len(use)) + use
}

// page is the body of a taught skill's SKILL.md.
func (s *Skill) page() string {
	var b strings.Builder
	fmt.Fprintf(&b, "# %s\n\nThis task was taught to Leap, which follows `skill.yaml`. Have Leap run it; do not do the steps yourself.\n", s.Name)
	if len(s.Parameters) > 0 {
		b.WriteString("\n## Parameters\n\n")
	}
	command := "leap run --skill " + s.Name
	for _, p := range s.Parameters {
		fmt.Fprintf(&b, "- `%s` (%s)", p.Name, p.Type)
		if p.Example != nil {
			b.WriteString(", such as " + Quote(*p.Example))
		}
		switch {
		case p.Secret():
			fmt.Fprintf(&b, "; never ask for it or pass it: the user stores it with `leap config secret set skills/%s/%s`", s.Name, p.Name)
		case p.Derived():
			b.WriteString("; unless given, " + Plain(p.Derivation()))
		case p.Pinned && p.Example != nil:
			b.WriteString(", which is used unless another is given")
		case p.Optional:
			b.WriteString("; it may be left out")
		default:
			command += " --param '" + p.Name + "=VALUE'"
		}
		b.WriteString("\n")
	}
	fmt.Fprintf(&b, calling, command, ToolName(s.Name))
	b.WriteString("\n## Steps\n\n")
	for i := range s.Steps {
		st := &s.Steps[i]
		fmt.Fprintf(&b, "%d. %s", i+1, st.Describe(s.Examples()))
		if st.Commits {
			b.WriteString(" **(commits)**")
		}
		for _, e := range st.Expect {
			b.WriteString("\n   - Then " + e.Describe(nil))
		}
		b.WriteString("\n")
	}
	if s.Loop != nil {
		b.WriteString("\n" + s.Loop.Describe(nil) + ".\n")
	}
	if len(s.Returns) > 0 {
		b.WriteString("\nIt returns `" + strings.Join(s.Returns, "`, `") + "`, in the result's `values`.\n")
	}
	return b.String()
}

// calling takes the command and the tool's name.
const calling = "\n## How to call it\n\n```sh\n%s --json\n```\n\n" +
	"Take each value from the user, not from the examples. If you are connected to `leap mcp serve`, call its tool `%s` instead.\n" +
	"If Leap has no such skill, add this folder with `leap skills import FOLDER`.\n\n" +
	"Leap may ask the user to approve the run, so allow it a few minutes. That answer is the user's alone: add no flag that skips\n" +
	"the question, and do not answer it yourself.\n\n" +
	"The result is one JSON object, with `ok`, `status`, `steps_done`, `steps_total`, `output` and `error`.\n\n" +
	"| `status` | Exit code | What to do |\n| --- | --- | --- |\n" +
	"| `verified` | 0 | Every expected effect was seen. Report it as done. |\n" +
	"| `unverified` | 0 | Every step was done, but nothing showed the outcome. Say so. |\n" +
	"| `halted` | 3 | Leap was unsure and stopped. Pass on `error`. Some steps may have taken effect, so ask before you run it again. |\n" +
	"| `denied` | 4 | It was not approved. Do not try again or another way. |\n" +
	"| `cancelled` | 130 | It was stopped part of the way. Ask before you run it again. |\n" +
	"| none | 1 or 2 | An error (1), or a wrong or missing value (2). `error` says what to correct. |\n"
