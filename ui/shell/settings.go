package shell

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

const modelKey = "llm.api_key"

// settings is the Settings window. A field is saved when its editing ends.
type settings struct {
	raise    int
	drafts   map[string]string // by key: typed, and not saved yet
	problems map[string]string
	forModel bool // it was opened to set one, so that section comes first
	erasing  bool // Erase History has been pressed once
}

func (s *Shell) openSettings() {
	if s.settings == nil {
		s.settings = &settings{drafts: map[string]string{}, problems: map[string]string{}}
	}
	s.settings.raise = s.raise()
	s.fetch(config | history | system)
}

// commit saves what was typed for a key. If the app refuses it, it stays in its field with the reason.
func (s *Shell) commit(w *settings, key string) {
	value, changed := w.drafts[key]
	if !changed || key == modelKey && value == "" {
		return
	}
	var saved api.Setting
	s.call(func() (err error) {
		saved, err = s.app.SetSetting(s.ctx, api.SettingChange{Key: key, Value: value})
		return err
	}, func(err error) {
		switch delete(w.problems, key); {
		case err != nil && s.settings != w:
			s.tell("A setting was not saved", err.Error())
		case err != nil:
			_, why, _ := strings.Cut(err.Error(), `": `)
			if w.problems[key] = sentence(why); why == "" {
				w.problems[key] = sentence(err.Error())
			}
		case w.drafts[key] == value:
			delete(w.drafts, key)
			if i := slices.IndexFunc(s.config, func(c api.Setting) bool { return c.Key == key }); i >= 0 {
				s.config[i] = saved
			}
			s.fetch(system)
		}
	})
}

func (s *Shell) settingsWindow() view.Window {
	w := s.settings
	field := func(title, key, placeholder string) view.Widget {
		f := view.Widget{Kind: view.Field, ID: key, Text: s.setting(key), Placeholder: placeholder, Secret: key == modelKey,
			Change: func(text string) { w.drafts[key] = text }, Commit: func() { s.commit(w, key) }}
		if f.Secret && f.Text != "" {
			f.Text, f.Placeholder = "", "One is stored"
		}
		if draft, ok := w.drafts[key]; ok {
			f.Text = draft
		}
		problem := w.problems[key]
		if problem == "" {
			problem = strings.TrimSuffix(s.keyProblems[key], " Choose another in Settings.")
		}
		return view.Stack(labelled(title, f), view.When(problem != "", labelled(" ", view.Say(view.Bad, problem)))).Spaced(2)
	}
	section := func(title string, rows ...view.Widget) view.Widget {
		return view.Stack(append([]view.Widget{view.Say(view.Strong, title)}, rows...)...).Spaced(6)
	}
	var keys []view.Widget
	for _, k := range s.hotkeys() {
		keys = append(keys, field(k.name, k.setting, "none"))
	}
	toggle := func(title, id, key, text string, switchedOn func()) view.Widget {
		on := s.setting(key) == "true"
		return labelled(title, view.Widget{Kind: view.Check, ID: id, Text: text, On: on, Press: func() {
			w.drafts[key] = fmt.Sprint(!on)
			if s.commit(w, key); !on {
				go switchedOn()
			}
		}})
	}
	privacy := []view.Widget{
		field("Excluded apps", "privacy.sensitive_apps", "Names, between commas"),
		field("Days of history", "record.keep_days", "30"),
		labelled("History", view.Say(view.Secondary, count(s.history.Actions, "action")+" held"), s.eraseButtons(w)...),
		toggle("Pictures", "pictures", "visual.track_enabled", "Let Leap take pictures of the screen", func() { s.System.Request("screen") }),
	}
	done := func() {
		s.settings = nil
		for _, key := range slices.Sorted(maps.Keys(w.drafts)) {
			s.commit(w, key)
		}
	}
	modes := []string{"default", "acceptEdits", "plan", "auto", "bubble", "bypassPermissions"}
	mode := view.Widget{Kind: view.Pick, ID: "agent.mode", Options: modes, Selected: max(slices.Index(modes, cmp.Or(w.drafts["agent.mode"], s.setting("agent.mode"))), 0),
		Select: func(i int) { w.drafts["agent.mode"] = modes[i]; s.commit(w, "agent.mode") }}
	model := section("Model", view.Say(view.Small, "The agent needs one. Teaching and running skills need none."),
		field("Address", "llm.base_url", "https://…"), field("Model", "llm.model", ""), field("Key", modelKey, ""),
		field("Cheaper model", "llm.aux_model", "The same"), field("Reply language", "llm.language", "That of the question"), labelled("Agent's mode", mode))
	return view.Window{ID: "settings", Title: "Leap Settings", Width: 520, Raise: w.raise, Yields: s.lacksPermission(), Close: done, Body: view.Stack(
		view.Scrolling("settings", 560, view.Stack(
			view.When(w.forModel, model),
			section("Hotkeys", keys...),
			section("Privacy", privacy...),
			section("Copilot", toggle("Hints", "hints", "copilot.hints", "Offer the next step while Record is on", func() {}),
				toggle("By itself", "auto", "copilot.auto", "Carry out harmless ones that I always accept", func() {}),
				field("Accept a value", "copilot.accept_key", "tab"), field("Accept the others", "copilot.accept_chord", "none")),
			view.When(!w.forModel, model),
		).Spaced(16).Padded(3)),
		view.Line(view.Spring(), view.Push("Done", done)),
	).Spaced(14).Padded(windowPad)}
}

func (s *Shell) eraseButtons(w *settings) []view.Widget {
	if !w.erasing {
		return []view.Widget{view.Push("Erase History…", func() { w.erasing = true }).Unless(s.history.Actions == 0)}
	}
	erase := func() {
		w.erasing = false
		s.call(func() error { return s.app.EraseHistory(s.ctx) }, nil)
	}
	// Keep stands where the first button stood, so that a double click erases nothing.
	return []view.Widget{view.Push("Erase", erase), view.Push("Keep History", func() { w.erasing = false })}
}
