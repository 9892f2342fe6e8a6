package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/leap-app/leap/app/api"
)

func valueText(v any) string {
	list, ok := v.([]any)
	if !ok {
		return fmt.Sprint(v)
	}
	items := make([]string, len(list))
	for i, item := range list {
		items[i] = fmt.Sprint(item)
	}
	return strings.Join(items, ",")
}

func scopeFlag(scope *string, commands ...*cobra.Command) {
	for _, cmd := range commands {
		cmd.Flags().StringVar(scope, "scope", "profile", "the `LAYER` to change: profile, or user for every profile")
	}
}

// settings returns all, the one with a key, or those of a group such as llm.
func (c *cli) settings(which string) ([]api.Setting, error) {
	if which == "" || strings.Contains(which, ".") {
		return c.client.Settings(c.ctx, which)
	}
	all, err := c.client.Settings(c.ctx, "")
	if all = slices.DeleteFunc(all, func(s api.Setting) bool { return !strings.HasPrefix(s.Key, strings.ToLower(which)+".") }); err == nil && len(all) == 0 {
		return c.client.Settings(c.ctx, which) // for its error
	}
	return all, err
}

func (c *cli) showSources([]string) error {
	sources, err := c.client.SettingSources(c.ctx)
	if err == nil {
		showList(c, sources, "", []string{"LAYER", "SOURCE", "USED", "NOTE"}, func(s api.SettingSource) []string {
			return []string{s.Layer, s.Name, map[bool]string{true: "yes", false: "no"}[s.Used], s.Note}
		})
	}
	return err
}

func (c *cli) configCommand() *cobra.Command {
	keys := func(_ *cobra.Command, args []string, _ string) (keys []string, _ cobra.ShellCompDirective) {
		if len(args) == 0 && c.connect() == nil {
			settings, _ := c.client.Settings(c.ctx, "")
			for _, s := range settings {
				keys = append(keys, s.Key+"\t"+s.Description)
			}
		}
		return keys, cobra.ShellCompDirectiveNoFileComp
	}
	listing := func(use, short string, args cobra.PositionalArgs, header []string, row func(api.Setting) []string) *cobra.Command {
		return c.online(use, short, args, func(args []string) error {
			settings, err := c.settings(strings.Join(args, ""))
			if err == nil {
				showList(c, settings, "", header, row)
			}
			return err
		})
	}
	var change api.SettingChange
	changed := func(s api.Setting, err error) error {
		if err == nil {
			c.show(s, func(w io.Writer) {
				if s.Source == "" {
					fmt.Fprintf(w, "Removed %s.\n", s.Key)
				} else {
					fmt.Fprintf(w, "%s = %s (from the %s)\n", s.Key, valueText(s.Value), s.Source)
				}
			})
		}
		return err
	}
	show := listing("show [KEY]", "Show settings with their meaning", cobra.MaximumNArgs(1), []string{"KEY", "VALUE", "FROM", "MEANING"},
		func(s api.Setting) []string { return []string{s.Key, valueText(s.Value), s.Source, s.Description} })
	get := c.online("get KEY", "Print one value", cobra.ExactArgs(1), func(args []string) error {
		if args[0] == "" {
			return usage("name a key; `leap config keys` lists them all")
		}
		settings, err := c.client.Settings(c.ctx, args[0])
		if err == nil {
			c.show(settings[0], func(w io.Writer) { fmt.Fprintln(w, valueText(settings[0].Value)) })
		}
		return err
	})
	set := c.online("set KEY VALUE", "Change a setting; it takes effect at once", cobra.ExactArgs(2), func(args []string) error {
		change.Key, change.Value = args[0], args[1]
		return changed(c.client.SetSetting(c.ctx, change))
	})
	unset := c.online("unset KEY", "Remove a setting, so that the layer below applies", cobra.ExactArgs(1), func(args []string) error {
		change.Key = args[0]
		return changed(c.client.UnsetSetting(c.ctx, change))
	})
	scopeFlag(&change.Scope, set, unset)
	for _, cmd := range []*cobra.Command{show, get, set, unset} {
		cmd.ValidArgsFunction = keys
	}
	return group("config", "Read and change settings and secrets",
		listing("list [GROUP]", "List every setting and where it comes from", cobra.MaximumNArgs(1), []string{"KEY", "VALUE", "FROM"},
			func(s api.Setting) []string { return []string{s.Key, valueText(s.Value), s.Source} }),
		listing("keys", "Describe every key", cobra.NoArgs, []string{"KEY", "TYPE", "DEFAULT", "MEANING"},
			func(s api.Setting) []string { return []string{s.Key, s.Type, valueText(s.Default), s.Description} }),
		c.online("sources", "List the files and variables that settings come from; the later one wins", cobra.NoArgs, c.showSources),
		show, get, set, unset, c.secretCommand(), c.modelCommand())
}

func (c *cli) secretCommand() *cobra.Command {
	var scope string
	// scoped is a command whose first argument names a secret. LeapFlow's global ones are under global/.
	scoped := func(use, short string, args cobra.PositionalArgs, run func(args []string) error) *cobra.Command {
		cmd := c.online(use, short, args, func(args []string) error {
			if scope != "profile" && scope != "global" {
				return usage("unknown scope %q; use profile or global", scope)
			} else if scope == "global" && !strings.HasPrefix(args[0], "secret://") {
				args[0] = "global/" + args[0]
				c.note("Each profile has its own vault, where this secret is %s.", args[0])
			}
			return run(args)
		})
		cmd.Flags().StringVar(&scope, "scope", "profile", "with global, NAME is global/NAME")
		cmd.Flags().Lookup("scope").Hidden = true
		return cmd
	}
	set := scoped("set NAME [VALUE]", "Store a secret; without VALUE it is asked for, or read from a pipe", cobra.RangeArgs(1, 2), func(args []string) (err error) {
		secret := api.Secret{Ref: args[0]}
		switch {
		case len(args) == 2:
			secret.Value = args[1]
		case c.noInput && c.interactive():
			return usage("--no-input cannot ask for the secret; give it as an argument or through a pipe")
		default:
			if secret.Value, err = c.readSecret(args[0]); err != nil {
				return err
			}
		}
		if secret, err = c.client.SetSecret(c.ctx, secret); err == nil {
			c.show(secret, func(w io.Writer) { fmt.Fprintln(w, secret.Ref) })
		}
		return err
	})
	var reveal bool
	get := scoped("get NAME", "Say whether a secret is stored, or with --reveal print it", cobra.ExactArgs(1), func(args []string) error {
		secret, err := c.client.Secret(c.ctx, args[0])
		if err != nil {
			return err
		}
		text := secret.Value
		if !reveal {
			secret.Value, text = "", secret.Ref+" is stored; --reveal prints it."
		}
		c.show(secret, func(w io.Writer) { fmt.Fprintln(w, text) })
		return nil
	})
	get.Flags().BoolVar(&reveal, "reveal", false, "print the secret itself")
	return group("secret", "Keep secrets, which settings and skills know as secret:// references", set, get,
		scoped("delete NAME", "Remove a secret", cobra.ExactArgs(1), func(args []string) error {
			return c.done(c.client.DeleteSecret(c.ctx, args[0]), "Deleted %s.", args[0])
		}),
		c.online("list", "List the references", cobra.NoArgs, func([]string) error {
			secrets, err := c.client.Secrets(c.ctx)
			if err == nil {
				showList(c, secrets, "The vault is empty.", []string{"REFERENCE"}, func(s api.Secret) []string { return []string{s.Ref} })
			}
			return err
		}))
}
