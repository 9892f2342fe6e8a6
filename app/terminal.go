package app

import (
	"os"
	"slices"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/copilot/command"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const (
	maxReported = 16   // commands in one request
	maxCommands = 1000 // that the next is guessed from
)

// ReportCommands puts a shell's commands on Record's timeline, without their secrets.
func (a *App) ReportCommands(c api.Caller, t api.Terminal) (struct{}, error) {
	entries, _, err := a.commandEntries(c, t)
	for _, e := range entries {
		a.remember(e)
	}
	return struct{}{}, err
}

// NextCommands guesses from the history alone, so what has been forgotten or has expired is never offered.
func (a *App) NextCommands(c api.Caller, t api.Terminal) ([]api.CommandGuess, error) {
	guesses := []api.CommandGuess{}
	entries, hints, err := a.commandEntries(c, t)
	if !hints {
		return guesses, err
	}
	history, err := a.heldHistory()
	if history == nil {
		return guesses, err
	}
	var previous []string
	for _, e := range entries {
		previous = append(previous, e.Text)
	}
	past, err := history.Commands(t.Shell, time.Now().Add(-keepValues), maxCommands)
	for _, g := range command.Guesses(past, previous) {
		guesses = append(guesses, api.CommandGuess(g))
	}
	return guesses, err
}

// commandEntries returns what Record may keep of a report, and whether that shell may be given hints now.
func (a *App) commandEntries(c api.Caller, t api.Terminal) (entries []perceive.Entry, hints bool, err error) {
	if !slices.Contains(api.Shells(), t.Shell) || len(t.Commands) > maxReported {
		return nil, false, failure(api.Usage, "report at most %d commands, of one of the shells %v", maxReported, api.Shells())
	}
	if !a.recorder.on.Load() || a.recorder.paused.Load() {
		return nil, false, nil
	}
	var rules perceive.Rules
	cfg, err := a.files.Load(os.Environ())
	if err == nil {
		err = rules.Set(privacyRules(cfg, nil))
	}
	if err != nil {
		return nil, false, err
	}
	cleaner := command.NewCleaner(t.Shell)
	place := perceive.Place{App: host.App{ID: t.Shell, Name: t.Shell}, Window: t.PID, Title: c.Dir}
	for _, typed := range t.Commands {
		text, label := cleaner.Clean(typed)
		e := perceive.Entry{Kind: perceive.Command, Place: place, Text: text, Element: &host.Element{Context: host.Context{Label: label}}}
		if e, ok := rules.AllowsCommand(e, typed); ok && text != "" {
			entries = append(entries, e)
		}
	}
	return entries, cfg.Bool(config.Hints) && a.demonstration() == nil && rules.Allows(host.Window{App: place.App, Title: c.Dir}, ""), nil
}
