package cli

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/leap-app/leap/app/api"
)

// secondsFlag is a flag that takes "90s", "5m" or a number of seconds.
type secondsFlag struct{ to *float64 }

func (f secondsFlag) String() string { return "" }
func (f secondsFlag) Type() string   { return "TIME" }
func (f secondsFlag) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if *f.to = d.Seconds(); err != nil || d <= 0 {
		return fmt.Errorf("give a time such as 90s or 5m")
	}
	return nil
}

func (c *cli) teachCommand() *cobra.Command {
	var req api.TeachRequest
	var last float64
	var goal string
	goalOf := func(args []string) string { return strings.TrimSpace(goal + " " + strings.Join(args, " ")) }
	cmd := c.online("teach [GOAL]", "Watch you do a task until Ctrl-C, and save it as a skill", cobra.ArbitraryArgs, func(args []string) error {
		req.Goal = goalOf(args)
		if last > 0 {
			return c.showSkill(c.client.LearnRecent(c.ctx, api.Recent{Name: req.Name, Goal: req.Goal, Seconds: last}))
		}
		for _, verb := range []string{"start", "stop", "pause", "resume", "cancel", "status"} {
			if slices.Equal(slices.Sorted(slices.Values([]rune(req.Goal))), slices.Sorted(slices.Values([]rune(verb)))) {
				return usage("did you mean `leap teach %s`? To teach a task called %q, use --name", verb, req.Goal)
			}
		}
		return c.teachUntilStopped(req)
	})
	cmd.Example = `  leap teach "book a ticket"
  leap teach start --name book-ticket; …; leap teach stop
  leap teach --last 2m --name book-ticket`
	cmd.Flags().Var(secondsFlag{&last}, "last", "make the skill of what Record has seen in this much time, such as 2m")
	start := c.online("start [GOAL]", "Begin teaching, and return once Leap is watching", cobra.ArbitraryArgs, func(args []string) error {
		req.Goal = goalOf(args)
		t, err := c.client.TeachStart(c.ctx, req)
		if err != nil {
			return err
		}
		c.show(t, func(w io.Writer) { fmt.Fprintf(w, "Teaching %s. Do the task, then run `leap teach stop`.\n", t.Skill) })
		c.warn(t.Warnings...)
		return nil
	})
	for _, cmd := range []*cobra.Command{cmd, start} {
		cmd.Flags().StringVar(&req.Name, "name", "", "the skill's `NAME` (default: made from the goal)")
		cmd.Flags().StringVar(&goal, "goal", "", "the `GOAL`, as a flag")
		cmd.Flags().StringVar(&goal, "prompt", "", "the same as --goal")
		cmd.Flags().BoolVar(&req.Replace, "replace", false, "start afresh, in place of adding to the skill of that name")
		cmd.Flags().StringArrayVar(&req.Fields, "field", nil, "a privacy rule, as `app:context:level`; the level is full, structural, opaque or deny")
		cmd.Flags().StringArrayVar(&req.Watch, "watch", nil, "a `FOLDER` in which a written file counts as a step's effect")
		cmd.Flags().Var(secondsFlag{&req.IdleSeconds}, "timeout", "stop and save after this long without input (default: learn.idle_timeout)")
	}
	cmd.AddCommand(start,
		c.online("stop", "Stop teaching, and save the skill", cobra.NoArgs, func([]string) error { return c.showSkill(c.client.TeachStop(c.ctx)) }),
		c.online("pause", "Stop watching for a while", cobra.NoArgs, func([]string) error {
			return c.done(c.client.TeachPause(c.ctx), "Paused. Nothing is watched until `leap teach resume`.")
		}),
		c.online("resume", "Watch again", cobra.NoArgs, func([]string) error { return c.done(c.client.TeachResume(c.ctx), "Teaching again.") }),
		c.online("cancel", "Stop teaching, and erase what was recorded", cobra.NoArgs, func([]string) error {
			return c.done(c.client.TeachCancel(c.ctx), "Cancelled. Nothing was kept.")
		}),
		c.statusCommand())
	return cmd
}

// teachUntilStopped shows steps as they are understood, until Ctrl-C or until teaching is stopped from elsewhere.
func (c *cli) teachUntilStopped(req api.TeachRequest) error {
	for e, err := range c.client.Events(c.ctx) {
		switch {
		case c.ctx.Err() != nil:
			c.note("")
			return c.showSkill(c.client.TeachStop(context.WithoutCancel(c.ctx)))
		case err != nil:
			return fmt.Errorf("%w; `leap relearn` saves what was recorded", err)
		case e.Kind == api.Listening:
			t, err := c.client.TeachStart(context.WithoutCancel(c.ctx), req)
			if err != nil {
				return err
			}
			c.note("Teaching %s. Do the task, then press Ctrl-C here.", t.Skill)
		case e.Kind == api.TeachStep && e.Step > 0:
			c.note("%3d. %s", e.Step, e.Text)
		case e.Kind == api.TeachWarning:
			c.warn(e.Text)
		case e.Kind == api.TeachStopped && e.Error != nil:
			return e.Error
		case e.Kind == api.TeachStopped:
			return c.showSkill(*e.Learned, nil)
		}
	}
	return nil
}

func (c *cli) relearnCommand() *cobra.Command {
	var req api.Relearn
	cmd := c.online("relearn [TRAJECTORY]", "Learn a skill from a recorded demonstration: the latest, one by id, or a skill's own", cobra.MaximumNArgs(1), func(args []string) error {
		req.Trajectory = strings.Join(args, "")
		return c.showSkill(c.client.Relearn(c.ctx, req))
	})
	cmd.Flags().StringVar(&req.Name, "name", "", "save it under this `NAME`")
	cmd.ValidArgsFunction = c.completeSkills
	return cmd
}

func (c *cli) mockCommand() *cobra.Command {
	do := func(in api.MockInput) error {
		screen, err := c.client.Mock(c.ctx, in)
		if err == nil {
			c.show(screen, func(w io.Writer) { fmt.Fprint(w, printable(screen.Screen)) })
		}
		return err
	}
	return group("mock", "Be the person at the practice desktop of --mock-host",
		c.online("show", "Print its screen", cobra.NoArgs, func([]string) error { return do(api.MockInput{}) }),
		c.online("click NAME", "Click a field or a button", cobra.ExactArgs(1), func(args []string) error { return do(api.MockInput{Click: args[0]}) }),
		c.online("type TEXT", "Type text", cobra.ExactArgs(1), func(args []string) error { return do(api.MockInput{Type: args[0]}) }),
		c.online("key KEY...", "Press keys, such as tab, down, space or mod+a", cobra.MinimumNArgs(1), func(args []string) error { return do(api.MockInput{Keys: args}) }))
}
