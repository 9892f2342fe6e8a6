package cli

import (
	"context"
	"embed"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/leap-app/leap/app/api"
)

const (
	// hookWait is how long a hook's process lives if the app does not answer. No shell waits for it.
	hookWait = 3 * time.Second
	// maxHookInput is far more than the app keeps of a command.
	maxHookInput = 64 << 10
)

//go:embed hooks
var hooks embed.FS

func (c *cli) shellInitCommand() *cobra.Command {
	cmd := c.offline("shell-init zsh|bash|fish", "Print the script that shows a shell's commands to Record", cobra.ExactArgs(1), func(args []string) error {
		if !slices.Contains(api.Shells(), args[0]) {
			return usage("there is no script for %q; use one of %s", args[0], strings.Join(api.Shells(), ", "))
		}
		template, err := hooks.ReadFile("hooks/leap." + args[0])
		if err != nil {
			return err
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		if args[0] == "fish" {
			self = strings.ReplaceAll(self, `\`, `\\`)
		}
		script := strings.Replace(string(template), "@LEAP@", strings.ReplaceAll(self, "'", `'\''`), 1)
		c.show(map[string]string{"script": script}, func(w io.Writer) { fmt.Fprint(w, script) })
		return nil
	})
	cmd.ValidArgsFunction = cobra.FixedCompletions(api.Shells(), cobra.ShellCompDirectiveNoFileComp)
	cmd.Example = `  eval "$(leap shell-init zsh)"      at the end of ~/.zshrc
  eval "$(leap shell-init bash)"     at the end of ~/.bashrc
  leap shell-init fish | source      in ~/.config/fish/config.fish`
	return cmd
}

// shellHookCommand is what those scripts call. Commands come on standard input, with a NUL between them.
func (c *cli) shellHookCommand() *cobra.Command {
	cmd := c.offline("shell-hook ran|next SHELL PID", "Report a shell's command, or print guesses at its next", cobra.ExactArgs(3), func(args []string) error {
		pid, err := strconv.ParseUint(args[2], 10, 32)
		if err != nil || args[0] != "ran" && args[0] != "next" {
			return usage("this is for the script of `leap shell-init` to call")
		}
		input, err := io.ReadAll(io.LimitReader(c.Stdin, maxHookInput))
		if err != nil {
			return err
		}
		ctx, cancel := context.WithTimeout(c.ctx, hookWait)
		defer cancel()
		c.client.Caller.Env = nil // a shell's is full of secrets, and Record's settings are the app's
		t := api.Terminal{Shell: args[1], PID: pid, Commands: strings.Split(string(input), "\x00")}
		if args[0] == "ran" {
			return c.client.ReportCommands(ctx, t)
		}
		guesses, err := c.client.NextCommands(ctx, t)
		for _, g := range guesses {
			fmt.Fprintf(c.Stdout, "%s\t%s\n", g.Typed, g.Command)
		}
		return err
	})
	cmd.Hidden = true
	return cmd
}
