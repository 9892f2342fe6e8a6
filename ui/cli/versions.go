package cli

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/leap-app/leap/app/api"
)

// versionCommands returns the subcommands of skills that deal with versions.
func (c *cli) versionCommands() []*cobra.Command {
	// numbered is a command whose skill is followed by up to most versions; those left out are 0.
	numbered := func(use, short string, most int, run func(name string, versions [2]int) error) *cobra.Command {
		cmd := c.online(use, short, cobra.RangeArgs(1, 1+most), func(args []string) error {
			var versions [2]int
			for i, text := range args[1:] {
				if versions[i], _ = strconv.Atoi(text); versions[i] < 1 {
					return usage("a version is a number from `leap skills history %s`, not %q", args[0], text)
				}
			}
			return run(args[0], versions)
		})
		cmd.ValidArgsFunction = c.completeSkills
		return cmd
	}
	return []*cobra.Command{
		numbered("history NAME", "List a skill's versions", 0, c.listVersions),
		numbered("diff NAME [FROM [TO]]", "Show how two versions differ (default: the last two)", 2, c.diffVersions),
		numbered("revert NAME [VERSION]", "Go back to a version (default: the one before); it starts with no trust", 1, func(name string, versions [2]int) error {
			return c.showSkill(c.client.RevertSkill(c.ctx, api.Revert{Skill: name, Version: versions[0]}))
		}),
	}
}

func (c *cli) listVersions(name string, _ [2]int) error {
	versions, err := c.client.SkillHistory(c.ctx, name)
	if err != nil {
		return err
	}
	showList(c, versions, "It has no versions.", []string{"VERSION", "SAVED", "WHY"}, func(v api.SkillVersion) []string {
		number := strconv.Itoa(v.Version)
		if v.Current {
			number += " (current)"
		}
		return []string{number, v.Saved.Local().Format(time.DateTime), v.Why}
	})
	return nil
}

func (c *cli) diffVersions(name string, versions [2]int) error {
	d, err := c.client.DiffSkill(c.ctx, api.Versions{Skill: name, From: versions[0], To: versions[1]})
	if err != nil {
		return err
	}
	c.show(d, func(w io.Writer) {
		if fmt.Fprint(w, printable(d.Diff)); d.Diff == "" {
			fmt.Fprintf(w, "Versions %d and %d have the same steps and values.\n", d.From, d.To)
		}
	})
	return nil
}
