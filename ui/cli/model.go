package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/leap-app/leap/app/api"
)

func (c *cli) modelCommand() *cobra.Command {
	flagsFor := [][3]string{
		{"base-url", "llm.base_url", "the API's `ADDRESS`, such as http://localhost:11434/v1"},
		{"model", "llm.model", "the model's `NAME`"},
		{"provider", "llm.provider", "the `KIND` of API: openai, anthropic or auto"},
		{"aux-model", "llm.aux_model", "the `NAME` of a cheaper model, for summaries"},
		{"context-length", "llm.context_length", "how many `TOKENS` the model takes"},
		{"max-retries", "llm.max_retries", "how many `TIMES` a failed request is tried again"},
		{"language", "llm.language", "the `LANGUAGE` of replies"},
		{"api-key", "llm.api_key", "the `KEY`, which goes to the vault; --ask-api-key keeps it out of your shell's history"},
	}
	var askKey bool
	var scope string
	var set *cobra.Command
	set = c.online("set", "Choose the model", cobra.NoArgs, func([]string) error {
		var changes []api.SettingChange
		for _, f := range flagsFor {
			if flag := set.Flags().Lookup(f[0]); flag.Changed {
				changes = append(changes, api.SettingChange{Key: f[1], Value: flag.Value.String(), Scope: scope})
			}
		}
		if changes == nil && !askKey {
			return usage("say what to set, as in `leap config llm set --base-url http://localhost:11434/v1 --model qwen3`")
		}
		for _, change := range changes {
			if _, err := c.client.SetSetting(c.ctx, change); err != nil {
				return err
			}
		}
		if askKey {
			return c.setModelKey(nil, scope)
		}
		return c.showModel(nil)
	})
	for _, f := range flagsFor {
		set.Flags().String(f[0], "", f[2])
	}
	set.Flags().BoolVar(&askKey, "ask-api-key", false, "ask for the key")
	key := c.online("key [KEY]", "Store the API key in the vault; without KEY it is asked for, or read from a pipe", cobra.MaximumNArgs(1),
		func(args []string) error { return c.setModelKey(args, scope) })
	scopeFlag(&scope, set, key)
	return group("llm", "Set up the agent's model", set, key,
		c.online("show", "Show the model's settings", cobra.NoArgs, c.showModel))
}

func (c *cli) setModelKey(args []string, scope string) (err error) {
	key := strings.Join(args, "")
	if len(args) == 0 && c.noInput && c.interactive() {
		return usage("--no-input cannot ask for the key; give it through a pipe")
	} else if len(args) == 0 {
		if key, err = c.readSecret("The API key"); err != nil {
			return err
		}
	}
	if _, err := c.client.SetSetting(c.ctx, api.SettingChange{Key: "llm.api_key", Value: strings.TrimSpace(key), Scope: scope}); err != nil {
		return err
	}
	return c.showModel(nil)
}

func (c *cli) showModel([]string) error {
	settings, err := c.client.Settings(c.ctx, "")
	if err != nil {
		return err
	}
	settings = slices.DeleteFunc(settings, func(s api.Setting) bool { return !strings.HasPrefix(s.Key, "llm.") })
	next, err := c.client.Conversation(c.ctx, api.AskRequest{})
	if err != nil {
		return err
	}
	c.show(settings, func(w io.Writer) {
		var rows [][]string
		for _, s := range settings {
			if s.Source != "default" {
				rows = append(rows, []string{s.Key, valueText(s.Value)})
			}
		}
		if table(w, rows); next.Model != "" {
			fmt.Fprintln(w, printable("The agent uses "+next.Model+`. Try it: leap "what is in this folder?"`))
		} else {
			fmt.Fprintln(w, printable("Not ready: "+next.Setup))
		}
	})
	return nil
}
