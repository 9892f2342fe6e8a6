package cli

import (
	"fmt"
	"io"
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
			settings, err := c.client.Settings(c.ctx, strings.Join(args, ""))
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
	for _, cmd := range []*cobra.Command{set, unset} {
		cmd.Flags().StringVar(&change.Scope, "scope", "profile", "the `LAYER` to change: profile, or user for every profile")
	}
	for _, cmd := range []*cobra.Command{show, get, set, unset} {
		cmd.ValidArgsFunction = keys
	}
	return group("config", "Read and change settings and secrets",
		listing("list", "List every setting and where it comes from", cobra.NoArgs, []string{"KEY", "VALUE", "FROM"},
			func(s api.Setting) []string { return []string{s.Key, valueText(s.Value), s.Source} }),
		listing("keys", "Describe every key", cobra.NoArgs, []string{"KEY", "TYPE", "DEFAULT", "MEANING"},
			func(s api.Setting) []string { return []string{s.Key, s.Type, valueText(s.Default), s.Description} }),
		show, get, set, unset, c.secretCommand(), c.modelCommand())
}

func (c *cli) secretCommand() *cobra.Command {
	set := c.online("set NAME [VALUE]", "Store a secret; without VALUE it is asked for, or read from a pipe", cobra.RangeArgs(1, 2), func(args []string) (err error) {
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
	get := c.online("get NAME", "Say whether a secret is stored, or with --reveal print it", cobra.ExactArgs(1), func(args []string) error {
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
		c.online("delete NAME", "Remove a secret", cobra.ExactArgs(1), func(args []string) error {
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
