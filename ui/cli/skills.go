package cli

import (
	"cmp"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/leap-app/leap/app/api"
)

// completeSkills offers the names of skills, if the app is running.
func (c *cli) completeSkills(*cobra.Command, []string, string) (names []string, _ cobra.ShellCompDirective) {
	if c.connect() == nil {
		skills, _ := c.client.Skills(c.ctx)
		for _, s := range skills {
			names = append(names, s.Name)
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// showList prints items as a table under a header, or says that there are none.
func showList[T any](c *cli, items []T, none string, header []string, row func(T) []string) {
	c.show(items, func(w io.Writer) {
		if len(items) == 0 {
			fmt.Fprintln(w, none)
			return
		}
		rows := [][]string{header}
		for _, item := range items {
			rows = append(rows, row(item))
		}
		table(w, rows)
	})
}

func (c *cli) skillsCommand() *cobra.Command {
	named := func(verb, short string, run func(name string) error) *cobra.Command {
		cmd := c.online(verb+" NAME", short, cobra.ExactArgs(1), func(args []string) error { return run(args[0]) })
		cmd.ValidArgsFunction = c.completeSkills
		return cmd
	}
	var transfer api.Transfer
	export := named("export", "Write a skill, as an Agent Skill, to a new folder or .zip file", func(name string) error {
		if transfer.Name = name; strings.EqualFold(filepath.Ext(transfer.Path), ".json") {
			return usage("export to JSON is LeapFlow's: Leap writes a folder, or a file that ends in .zip")
		}
		written, err := c.client.ExportSkill(c.ctx, transfer)
		if err == nil {
			c.show(written, func(w io.Writer) {
				fmt.Fprintf(w, "Wrote %s. It holds the demonstrated values, and no secrets.\n", written.Path)
			})
			if folder := filepath.Base(written.Path); !regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$|(?i)\.zip$`).MatchString(folder) {
				c.warn("for other agents, rename the folder " + folder + " to the name in its SKILL.md")
			}
		}
		return err
	})
	export.Flags().StringVarP(&transfer.Path, "output", "o", "", "the `PATH` to write (default: a folder named after the skill)")
	add := c.online("import PATH", "Add a skill from a folder, a .zip file or LeapFlow's JSON; it starts with no trust", cobra.ExactArgs(1), func(args []string) error {
		transfer.Path = args[0]
		return c.showSkill(c.client.ImportSkill(c.ctx, transfer))
	})
	add.ValidArgsFunction = nil
	add.Flags().StringVar(&transfer.Name, "name", "", "import it under this `NAME`")
	var limit int
	list := c.online("list", "List the skills", cobra.NoArgs, func([]string) error { return c.listSkills(limit) })
	cmd := group("skills", "List, inspect, share and remove skills", list,
		named("show", "Show a skill's steps, parameters and trust", func(name string) error { return c.showSkill(c.client.Skill(c.ctx, name)) }),
		export, add,
		named("disable", "Keep a skill from running", func(name string) error { return c.done(c.client.DisableSkill(c.ctx, name), "Disabled %s.", name) }),
		named("enable", "Let a skill run again", func(name string) error { return c.done(c.client.EnableSkill(c.ctx, name), "Enabled %s.", name) }),
		named("delete", "Remove a skill, with its versions, trust and secrets", func(name string) error { return c.done(c.client.DeleteSkill(c.ctx, name), "Deleted %s.", name) }),
		c.auditCommand(), c.sessionsCommand())
	cmd.AddCommand(c.versionCommands()...)
	for _, cmd := range []*cobra.Command{cmd, list} {
		cmd.Flags().IntVar(&limit, "limit", 0, "list at most `N` (default: all)")
	}
	asGroup := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return list.RunE(cmd, args)
		}
		return asGroup(cmd, args)
	}
	return cmd
}

func (c *cli) listSkills(limit int) error {
	skills, err := c.client.Skills(c.ctx)
	if err != nil {
		return err
	} else if limit > 0 && limit < len(skills) {
		skills = skills[:limit]
	}
	showList(c, skills, "No skills yet. Teach one with `leap teach`.", []string{"NAME", "STEPS", "MATURITY", "TRUST", "DESCRIPTION"}, func(s api.Skill) []string {
		switch {
		case s.Broken != "":
			return []string{s.Name, "-", "broken", "-", s.Broken}
		case !s.Enabled:
			s.Trust = "disabled"
		}
		return []string{s.Name, strconv.Itoa(len(s.Steps)), s.Maturity, s.Trust, s.Description}
	})
	return nil
}

// history is a command that lists the newest records, of one skill or of all.
func (c *cli) history(verb, short string, run func(skill string, limit int) error) *cobra.Command {
	var limit int
	cmd := c.online(verb+" [NAME]", short, cobra.MaximumNArgs(1), func(args []string) error {
		if limit < 1 {
			return usage("--limit takes a number above 0")
		}
		return run(strings.Join(args, ""), limit)
	})
	cmd.Flags().IntVar(&limit, "limit", 50, "list the newest `N`")
	cmd.ValidArgsFunction = c.completeSkills
	return cmd
}

func (c *cli) auditCommand() *cobra.Command {
	return c.history("audit", "List approvals, steps, runs and changes to skills", func(skill string, limit int) error {
		records, err := c.client.Audit(c.ctx, skill, limit)
		if err != nil {
			return err
		}
		showList(c, records, "Nothing has happened yet.", []string{"TIME", "SKILL", "KIND", "RESULT", "WHAT"}, func(r api.AuditRecord) []string {
			if r.By != "" {
				r.Text += "; answered by " + r.By
			}
			return []string{r.At.Local().Format(time.DateTime), r.Skill, r.Kind, cmp.Or(r.Result, "-"), r.Text}
		})
		return nil
	})
}

func (c *cli) sessionsCommand() *cobra.Command {
	var forget string
	cmd := c.history("sessions", "List the recorded demonstrations", func(skill string, limit int) error {
		if forget != "" {
			return c.done(c.client.ForgetSession(c.ctx, forget), "Erased %s.", forget)
		}
		sessions, err := c.client.Sessions(c.ctx, skill, limit)
		if err != nil {
			return err
		}
		showList(c, sessions, "No demonstration has been recorded.", []string{"ID", "SKILL", "STATE", "ACTIONS", "GOAL"}, func(s api.Session) []string {
			return []string{s.ID, s.Skill, s.State, strconv.Itoa(s.Actions), s.Goal}
		})
		return nil
	})
	cmd.Flags().StringVar(&forget, "forget", "", "erase the demonstration with this `ID`")
	return cmd
}
