package cli

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/leap-app/leap/app/api"
)

func (c *cli) recordCommand() *cobra.Command {
	return group("record", "Have Leap notice what you do, in the background",
		c.online("on", "Switch Record on, and return once Leap is watching", cobra.NoArgs, func([]string) error { return c.showStatus(c.client.Record(c.ctx, true)) }),
		c.online("off", "Switch Record off", cobra.NoArgs, func([]string) error { return c.showStatus(c.client.Record(c.ctx, false)) }),
		c.online("pause", "Stop watching until `leap record on`", cobra.NoArgs, func([]string) error { return c.showStatus(c.client.Pause(c.ctx, true)) }),
		c.forgetCommand())
}

func (c *cli) historyCommand() *cobra.Command {
	cmd := c.online("history", "Say what Record holds", cobra.NoArgs, func([]string) error {
		h, err := c.client.History(c.ctx)
		if err != nil {
			return err
		}
		c.show(h, func(w io.Writer) {
			if fmt.Fprintf(w, "Record holds %s", count(h.Actions, "action")); h.Actions > 0 {
				fmt.Fprintf(w, " in %.1f MiB, from %s on", float64(h.Bytes)/(1<<20), h.Oldest.Local().Format(time.DateTime))
			}
			fmt.Fprintf(w, ". It keeps actions for %s, and typed values for one. `leap history list` shows them.\n", count(h.KeepDays, "day"))
		})
		return nil
	})
	var limit int
	list := c.online("list", "List the newest actions that Record holds", cobra.NoArgs, func([]string) error {
		if limit < 1 {
			return usage("--limit takes a number above 0")
		}
		held, err := c.client.Held(c.ctx, limit)
		if err == nil {
			showList(c, held, "Record holds nothing.", []string{"TIME", "WHERE", "WHAT"}, func(h api.Held) []string {
				return []string{h.At.Local().Format(time.DateTime), h.Place, h.Text}
			})
		}
		return err
	})
	list.Flags().IntVar(&limit, "limit", 50, "list the newest `N`")
	cmd.AddCommand(list, c.online("erase", "Erase all that Record holds", cobra.NoArgs, func([]string) error {
		return c.done(c.client.EraseHistory(c.ctx), "Erased.")
	}))
	return cmd
}

func (c *cli) openCommand() *cobra.Command {
	cmd := c.online("open [WINDOW|LINK]", "Open one of Leap's windows, or follow a leap:// link", cobra.MaximumNArgs(1), func(args []string) error {
		return c.done(c.client.Open(c.ctx, strings.Join(args, "")), "Opened.")
	})
	cmd.Example = `  leap open settings
  leap open 'leap://run/book-ticket?name=Bo%20Chen'`
	cmd.ValidArgsFunction = cobra.FixedCompletions([]string{"home", "palette", "rows", "settings", "welcome"}, cobra.ShellCompDirectiveNoFileComp)
	return cmd
}

func (c *cli) hintCommand() *cobra.Command {
	var hint api.Hint
	cmd := c.online("hint TEXT", "Show a ghost hint at the caret, and print what became of it", cobra.ExactArgs(1), func(args []string) error {
		hint.Text = args[0]
		end, err := c.client.Hint(c.ctx, hint)
		if err == nil {
			c.show(end, func(w io.Writer) { fmt.Fprintln(w, end.Outcome) })
		}
		return err
	})
	cmd.Flags().StringVar(&hint.Key, "key", "tab", "the `KEY` that accepts it")
	cmd.Flags().Var(secondsFlag{&hint.Seconds}, "timeout", "how long it shows (default: 8s)")
	return cmd
}
