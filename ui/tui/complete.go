package tui

import (
	"context"
	"slices"
	"strings"

	"github.com/leap-app/leap/app/api"
)

// catalogue is what the app offers now.
type catalogue struct {
	commands []api.Command
	settings []api.Setting
	secrets  []string // the names of secret settings and parameters
}

func fetchCatalogue(ctx context.Context, app *api.Client) (c catalogue, err error) {
	if c.commands, err = app.Commands(ctx); err != nil {
		return c, err
	}
	c.commands = append(c.commands, api.Command{Name: "exit", Description: "Leave"}, api.Command{Name: "quit", Description: "Leave"})
	c.settings, _ = app.Settings(ctx, "") // a broken file of settings is reported by the turn that needs it
	for _, s := range c.settings {
		if s.Type == "secret" {
			c.secrets = append(c.secrets, s.Key)
		}
	}
	skills, _ := app.Skills(ctx)
	for _, s := range skills {
		for _, p := range s.Parameters {
			if p.Secret {
				c.secrets = append(c.secrets, p.Name)
			}
		}
	}
	return c, nil
}

func (c catalogue) theme() string {
	for _, s := range c.settings {
		if name, ok := s.Value.(string); ok && s.Key == "ui.theme" {
			return name
		}
	}
	return "auto"
}

// candidate is a word that the last one of a line could become.
type candidate struct{ word, about string }

// complete returns the candidates for a line's last word, and what stands before that word.
func (c catalogue) complete(line string) (before string, found []candidate) {
	if !strings.HasPrefix(line, "/") || strings.Contains(line, "\n") {
		return "", nil
	}
	before = line[:strings.LastIndexByte(line, ' ')+1]
	typed, words := line[len(before):], strings.Fields(before)
	offer := func(word, about string) {
		if word = oneLine(word); strings.HasPrefix(word, typed) && !slices.ContainsFunc(found, func(have candidate) bool { return have.word == word }) {
			found = append(found, candidate{word, oneLine(about)})
		}
	}
	if len(words) > 0 && words[0] == "/config" && (len(words) == 1 && typed != "" || len(words) == 2 && slices.Contains([]string{"get", "set", "unset", "show"}, words[1])) {
		for _, s := range c.settings {
			offer(s.Key, s.Description)
		}
	}
	for _, command := range c.commands {
		if len(words) == 0 {
			offer("/"+command.Name, command.Arguments+" "+command.Description)
		} else if len(words) == 1 && words[0] == "/"+command.Name {
			for _, word := range command.Words {
				offer(word, "")
			}
		}
	}
	if i := slices.IndexFunc(found, func(have candidate) bool { return have.word == typed }); i > 0 {
		found[0], found[i] = found[i], found[0]
	}
	return before, found
}
