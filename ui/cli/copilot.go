package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/leap-app/leap/app/api"
)

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }

func (c *cli) routinesCommand() *cobra.Command {
	var req api.SaveRoutine
	save := c.online("save ID", "Make a draft skill of a routine", cobra.ExactArgs(1), func(args []string) error {
		req.ID = args[0]
		return c.showSkill(c.client.SaveRoutine(c.ctx, req))
	})
	save.Flags().StringVar(&req.Name, "name", "", "the skill's `NAME` (default: made from its steps)")
	return group("routines", "List the work that Record has seen you repeat, and make skills of it",
		c.online("list", "List the routines, the most effort first", cobra.NoArgs, c.listRoutines), save)
}

func (c *cli) listRoutines([]string) error {
	routines, err := c.client.Routines(c.ctx)
	if err != nil {
		return err
	}
	c.show(routines, func(w io.Writer) {
		for _, r := range routines {
			fmt.Fprintf(w, "%s: %s, %s in all\n", r.ID, count(r.Count, "time"), duration(r.Seconds))
			for i, st := range r.Steps {
				fmt.Fprintf(w, "%3d. %s\n", i+1, printable(st.Text))
			}
			fmt.Fprintln(w)
		}
		if len(routines) == 0 {
			fmt.Fprintln(w, "No routines yet. With Record on, Leap notices a task the third time that you do it, or the second time running.")
		} else {
			fmt.Fprintf(w, "Make a skill of one:\n  leap routines save %s --name %s\n", routines[0].ID, shellWord(routines[0].Name))
		}
	})
	return nil
}

func (c *cli) copilotCommand() *cobra.Command {
	rows := c.online("rows FILE|clipboard", "Do the rows of a table that come after those you have just done by hand", cobra.ExactArgs(1), func(args []string) error {
		req, err := c.client.RemainingRows(c.ctx, args[0])
		if err != nil {
			return err
		}
		c.note("The task is the skill %s. If it halts, go on with:\n  leap run --skill %[1]s --each %s --resume", req.Skill, shellWord(req.Each.Source))
		req.By, req.Yes, req.NoInput = "The command line", c.yes, c.noInput
		result, err := c.run(req)
		if err != nil {
			return err
		}
		return c.showResult(result)
	})
	rows.ValidArgsFunction = nil
	return group("copilot", "See how hints have fared, and why one was made",
		c.online("stats", "Say how many hints were accepted, and the time that they saved", cobra.NoArgs, c.showCopilotStats),
		c.online("why", "Say what the last hint was, and why it was made", cobra.NoArgs, c.showLastHint),
		c.online("never", "Keep the last hint from being shown again", cobra.NoArgs, func([]string) error {
			return c.done(c.client.NeverHint(c.ctx), "It will not be shown again, until `leap copilot unmute`.")
		}),
		c.online("unmute", "Let every hint be shown again", cobra.NoArgs, func([]string) error { return c.done(c.client.UnmuteHints(c.ctx), "Every hint may be shown again.") }),
		rows)
}

func (c *cli) showCopilotStats([]string) error {
	s, err := c.client.CopilotStats(c.ctx)
	if err != nil {
		return err
	}
	c.show(s, func(w io.Writer) {
		if s.Shown == 0 {
			fmt.Fprintln(w, "No hint has been shown yet. Leap offers them while Record is on.")
			return
		}
		fmt.Fprintf(w, "%s shown: %d accepted, %d ignored, %d corrected, %d rejected.\nPrecision %.0f%%; about %s saved.\n",
			count(s.Shown, "hint"), s.Accepted, s.Ignored, s.Corrected, s.Rejected, 100*s.Precision, duration(s.SecondsSaved).Round(time.Second))
	})
	return nil
}

func (c *cli) showLastHint([]string) error {
	h, err := c.client.LastHint(c.ctx)
	if err != nil {
		return err
	}
	c.show(h, func(w io.Writer) {
		if h.Text == "" {
			fmt.Fprintln(w, "No hint has been shown since Leap started, or last forgot.")
			return
		}
		fmt.Fprintln(w, printable(fmt.Sprintf("%s  %q (%s, %.0f%% likely)\nBecause %s.", h.At.Local().Format(time.TimeOnly), h.Text, h.Level, 100*h.Chance, h.Why)))
		if h.Outcome != "" {
			fmt.Fprintln(w, printable(strings.TrimSuffix("Outcome: "+h.Outcome+", but "+h.Error, ", but ")+"."))
		}
	})
	return nil
}

func (c *cli) forgetCommand() *cobra.Command {
	var since string
	cmd := c.online("forget --since TIME", "Erase what Record has seen since a time, and all that was learned from it", cobra.NoArgs, func([]string) error {
		from, ok := parseSince(since, time.Now())
		if !ok {
			return usage("give --since a time such as 10m, 2h, 3d, 14:30 or 2031-04-09, that is past; `leap history erase` erases everything")
		}
		return c.done(c.client.Forget(c.ctx, from), "Erased all since %s.", from.Format(time.DateTime))
	})
	cmd.Flags().StringVar(&since, "since", "", "how far back, or from when: a `TIME` such as 10m, 3d, 14:30 or 2031-04-09")
	return cmd
}

// parseSince reads a length of time back from now, a time of today, or a date.
func parseSince(text string, now time.Time) (from time.Time, ok bool) {
	var seconds float64
	if days, isDays := strings.CutSuffix(text, "d"); isDays && (secondsFlag{&seconds}).Set(days+"h") == nil {
		const longest = 36_500 * 3600 // a century of days, read as hours
		return now.Add(-duration(24 * min(seconds, longest))), true
	} else if (secondsFlag{&seconds}).Set(text) == nil {
		return now.Add(-duration(seconds)), true
	}
	for _, spelling := range []string{text, now.Format(time.DateOnly) + " " + text} {
		for _, layout := range []string{time.RFC3339, time.DateOnly, time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04"} {
			if from, err := time.ParseInLocation(layout, spelling, time.Local); err == nil {
				return from, from.Before(now)
			}
		}
	}
	return from, false
}
