package shell

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

const paletteWidth, paletteRows = 600, 7

// palette finds a skill, and then is the form for its values; or hands its query to the agent.
type palette struct {
	raise    int
	query    string
	selected int
	noModel  bool

	skill   *api.Skill // nil while searching
	request api.RunRequest
	focus   string
	problem string
	busy    bool
	// unfinished says that the problem is an earlier batch, to be resumed or started again.
	unfinished bool
}

func (s *Shell) togglePalette() {
	switch p := s.palette; {
	case p == nil:
		s.openPalette()
	case p.skill != nil || s.aside: // what has been filled in is not thrown away
		p.raise = s.raise()
	default:
		s.palette = nil
	}
}

func (s *Shell) openPalette() {
	p := &palette{raise: s.raise()}
	s.palette = p
	s.fetch(skills) // a folder may have been edited
	var c api.Conversation
	s.call(func() (err error) { c, err = s.agentClient().Conversation(s.ctx, api.AskRequest{}); return err },
		func(err error) { p.noModel = err == nil && c.Model == "" })
}

// openForm opens a skill's form, with the values and the terms of a request.
func (s *Shell) openForm(k api.Skill, req api.RunRequest) {
	p := &palette{raise: s.raise()}
	s.palette = p
	req.Skill, req.By, req.Params = k.Name, cmp.Or(req.By, byPalette), maps.Collect(maps.All(req.Params))
	if req.Each != nil {
		req.Each = new(*req.Each)
	}
	p.skill, p.request = &k, req
	if i := slices.IndexFunc(k.Parameters, func(param api.Parameter) bool { return fieldKind(param) == view.Field }); i >= 0 {
		p.focus = "value " + k.Parameters[i].Name
	}
}

// matches returns the skills that have every word of a query, those with it in their name first.
func matches(all []api.Skill, query string) []api.Skill {
	words := strings.Fields(fold(query))
	has := func(text string) bool {
		return !slices.ContainsFunc(words, func(w string) bool { return !strings.Contains(fold(text), w) })
	}
	var ranked [3][]api.Skill
	for _, k := range all {
		switch {
		case has(k.Name) && (len(words) == 0 || strings.HasPrefix(fold(k.Name), words[0])):
			ranked[0] = append(ranked[0], k)
		case has(k.Name):
			ranked[1] = append(ranked[1], k)
		case has(k.Name + " " + k.Description + " " + strings.Join(k.Triggers, " ")):
			ranked[2] = append(ranked[2], k)
		}
	}
	return slices.Concat(ranked[:]...)
}

// offered counts the skills that match, and after them the offer to ask.
func (s *Shell) offered(p *palette) int {
	return len(matches(s.skills, p.query)) + min(len(strings.TrimSpace(p.query)), 1)
}

func (p *palette) needsModel() bool {
	return p.noModel && !strings.HasPrefix(strings.TrimSpace(p.query), "/")
}

// choose opens the selected row as it is now, since keys may have come after it was drawn.
func (s *Shell) choose(p *palette) {
	switch found, i := matches(s.skills, p.query), min(p.selected, s.offered(p)-1); {
	case i < 0:
	case i < len(found):
		s.openForm(found[i], api.RunRequest{})
	case p.needsModel():
		s.palette = nil
		s.openSettings()
		s.settings.forModel = true
	default:
		s.openAsk(strings.TrimSpace(p.query))
	}
}

func (s *Shell) paletteWindow() view.Window {
	p := s.palette
	w := view.Window{ID: "palette", Title: "Leap Palette", Manner: view.Launcher, Width: paletteWidth, Raise: p.raise, Focus: "query", Close: func() { s.palette = nil }}
	if p.skill != nil {
		// A form stays when the person turns to another app to look a value up.
		w.ID, w.Title, w.Manner, w.Width, w.Focus, w.Body = "form", "Run "+p.skill.Name, view.Standard, 520, p.focus, s.form(p)
		return w
	}
	found := matches(s.skills, p.query)
	rows := s.offered(p)
	selected, open := min(p.selected, rows-1), func() { s.choose(p) }
	list := view.Widget{Kind: view.List, ID: "skills", Label: "Skills", Height: min(rows, paletteRows) * view.RowHeight, Selected: selected,
		Select: func(i int) { p.selected = i }, Press: open}
	for _, k := range found {
		detail := count(len(k.Steps), "step")
		if k.Description != strings.NewReplacer("-", " ", "_", " ").Replace(k.Name) {
			detail = oneLine(k.Description)
		}
		list.Rows = append(list.Rows, [2]string{k.Name, detail})
	}
	footer := "↑ ↓ to choose    Return to open    Esc to close"
	if rows > len(found) {
		detail := "The agent works on it"
		if p.needsModel() {
			detail = "Needs a model: set one in Settings"
		}
		list.Rows = append(list.Rows, [2]string{"Ask: " + oneLine(strings.TrimSpace(p.query)), detail})
	} else if rows == 0 {
		list, footer = view.Line(view.Say(view.Secondary, "No skills yet. Show Leap a task once, and it will be here.").Growing(), view.Push("Teach a Task", s.startTeaching)), "Esc to close"
	}
	w.Body = view.Stack(
		view.Widget{Kind: view.Field, ID: "query", Label: "Find a skill, or ask", Style: view.Large, Text: p.query, Placeholder: "Find a skill, or ask",
			Change: func(text string) { p.query, p.selected = text, 0 },
			Key: func(key string) bool {
				if n := s.offered(p); key == "return" {
					open()
				} else if n > 0 {
					p.selected = (min(p.selected, n-1) + n + map[string]int{"up": -1, "down": 1}[key]) % n
				}
				return true
			}},
		view.Widget{Kind: view.Rule}, list, view.Say(view.Small, footer),
	).Spaced(10).Padded(panelPad)
	return w
}
