package cli

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/leap-app/leap/app/api"
)

// printable keeps text from a page or a skill file from moving the cursor or hiding other text.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return '\uFFFD'
		}
		return r
	}, text)
}

// table prints rows in aligned columns.
func table(w io.Writer, rows [][]string) {
	var b strings.Builder
	tw := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for _, cell := range row {
			fmt.Fprint(tw, printable(strings.ReplaceAll(cell, "\n", " ")), "\t")
		}
		fmt.Fprintln(tw)
	}
	tw.Flush()
	for line := range strings.Lines(b.String()) {
		fmt.Fprintln(w, strings.TrimRight(line, " \n"))
	}
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// shellWord quotes text so that it can be pasted into a shell.
func shellWord(text string) string {
	if regexp.MustCompile(`^[\w@%+=:,./-]+$`).MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func printSkill(out io.Writer, s api.Skill) {
	w := &strings.Builder{}
	defer func() { fmt.Fprint(out, printable(w.String())) }()
	state := fmt.Sprintf("%s, trust %s, %s", s.Maturity, s.Trust, count(s.Verified, "verified run"))
	if !s.Enabled {
		state += ", disabled"
	}
	fmt.Fprintf(w, "%s: %s\n%s\n%s\n", s.Name, s.Description, state, s.Path)
	if s.Prose {
		fmt.Fprintf(w, "\nIt is only a SKILL.md, with no steps to replay. The agent follows it, and `leap teach start --name %s` teaches it.\n", s.Name)
		return
	}
	place := ""
	for i, st := range s.Steps {
		if st.Place != place {
			place = st.Place
			fmt.Fprintf(w, "\nIn %s:\n", place)
		}
		switch fmt.Fprintf(w, "%3d. %s", i+1, st.Text); {
		case st.Risk != "":
			fmt.Fprintf(w, "  [commits: %s]", st.Risk)
		case st.Commits:
			fmt.Fprint(w, "  [commits]")
		}
		if st.Weaker {
			fmt.Fprint(w, "  [weaker: by sight]")
		}
		for _, e := range st.Expect {
			fmt.Fprintf(w, "\n       then %s", e)
		}
		if fmt.Fprintln(w); st.Doubt != "" {
			fmt.Fprintf(w, "       doubtful: %s\n", st.Doubt)
		}
		if st.Picture != "" {
			fmt.Fprintf(w, "       picture: %s\n", st.Picture)
		}
	}
	if s.Loop != "" {
		fmt.Fprintf(w, "\n%s.\n", s.Loop)
	}
	if len(s.Returns) > 0 {
		fmt.Fprintf(w, "\nIt returns %s.\n", strings.Join(s.Returns, ", "))
	}
	command := "leap run --skill " + s.Name
	var rows [][]string
	for _, p := range s.Parameters {
		about := "no demonstrated value"
		switch {
		case p.Secret:
			about = "asked for, or taken from " + p.Vault
		case p.Derived != "":
			about = "unless given, " + p.Derived
		case p.Optional:
			about = "may be left out, and its step with it"
		case p.Pinned:
			about = fmt.Sprintf("%q unless given", *p.Example)
		case p.Example != nil && len(*p.Example) <= 60 && !strings.Contains(*p.Example, "\n"):
			about, command = fmt.Sprintf("such as %q", *p.Example), command+" --param "+p.Name+"="+shellWord(*p.Example)
		case p.Example != nil:
			about = fmt.Sprintf("such as %.40q…", *p.Example)
			fallthrough
		default:
			command += " --param " + p.Name + "=VALUE"
		}
		if n := len(p.Options); n > 0 && n <= 8 {
			about += " (" + strings.Join(p.Options, ", ") + ")"
		}
		rows = append(rows, []string{"  " + p.Name, p.Type, about})
	}
	if rows != nil {
		fmt.Fprintln(w, "\nParameters:")
		table(w, rows)
	}
	fmt.Fprintf(w, "\nRun it:\n  %s\n", command)
}

// showSkill prints a skill that has just been saved, with its warnings.
func (c *cli) showSkill(s api.Skill, err error) error {
	if err != nil {
		return err
	}
	c.show(s, func(w io.Writer) { printSkill(w, s) })
	c.warn(s.Warnings...)
	return nil
}

func (c *cli) warn(warnings ...string) {
	for _, w := range warnings {
		c.note("warning: %s", w)
	}
}
