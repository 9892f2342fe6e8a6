package shell

import (
	"fmt"
	"strings"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

const maxMenuRoutines = 8

func (s *Shell) routineMenu() view.Item {
	menu := view.Item{Title: "Routines"}
	for _, r := range s.routines[:min(len(s.routines), maxMenuRoutines)] {
		menu.Stamp += r.ID
		title := fmt.Sprintf("%s: %s, %s…", caption(strings.ReplaceAll(r.Name, "-", " ")), count(r.Count, "time"), spent(r.Seconds))
		menu.Items = append(menu.Items, s.item(title, func() {
			s.reviewNew(func() (api.Skill, error) { return s.app.SaveRoutine(s.ctx, api.SaveRoutine{ID: r.ID}) })
		}))
	}
	if menu.Items == nil {
		menu.Items = []view.Item{s.item("None Noticed Yet", nil)}
	}
	return menu
}

func spent(seconds float64) string {
	if d := time.Duration(seconds) * time.Second; d >= 90*time.Second {
		return fmt.Sprintf("%.0f min", d.Minutes())
	}
	return fmt.Sprintf("%.0f s", seconds)
}

// learnRecent is Learn What I Just Did.
func (s *Shell) learnRecent() {
	if !s.status.Recording {
		s.tell("Record is off", "switch it on, do a task, and then ask Leap to learn it")
		return
	}
	s.reviewNew(func() (api.Skill, error) { return s.app.LearnRecent(s.ctx, api.Recent{}) })
}

// reviewNew has a skill made, and opens its review.
func (s *Shell) reviewNew(learn func() (api.Skill, error)) {
	var k api.Skill
	s.call(func() (err error) { k, err = learn(); return err }, func(err error) {
		if err != nil {
			s.tell("No skill was saved", withoutVerdict(err.Error()))
		} else {
			s.openReview(k)
		}
	})
}

// rows is the window that asks where the remaining rows are.
type rows struct {
	raise         int
	path, problem string
	busy          bool
}

func (s *Shell) openRows() { s.rows = &rows{raise: s.raise()} }

// startRows starts a batch that no form stands behind.
func (s *Shell) startRows(req api.RunRequest) {
	s.start(req, func(_ *api.RunResult, err error) {
		if err != nil {
			s.tell(req.Skill+" did not run", err.Error())
		}
	})
}

func (s *Shell) rowsWindow() view.Window {
	r := s.rows
	shut := func() {
		if s.rows == r {
			s.rows = nil
		}
	}
	preview := func() {
		source := asBatch(api.RunRequest{Each: &api.Each{Source: r.path}}).Each.Source
		var req api.RunRequest
		r.busy = true
		s.call(func() (err error) {
			req, err = api.NewClient(s.Profile, s.System.Caller()).RemainingRows(s.ctx, source)
			return err
		}, func(err error) {
			if r.busy = false; err != nil {
				r.problem = sentence(err.Error())
				return
			}
			shut()
			s.startRows(req)
		})
	}
	return view.Window{ID: "rows", Title: "Remaining Rows", Width: 480, Raise: r.raise, Focus: "table", Close: shut, Body: view.Stack(
		view.Say(view.Secondary, "Leap looks in a table for the rows that you have just done, and does those that follow. It shows them to you first.").Upto(3),
		view.Widget{Kind: view.Field, ID: "table", Label: "Table", Text: r.path, Placeholder: "The copied range", Change: func(text string) { r.path = text }},
		view.Say(view.Small, "A CSV, TSV, XLSX or JSON Lines file's path. Leave it empty for the range that you have copied.").Upto(2),
		view.Say(view.Bad, r.problem).Upto(5),
		view.Line(view.Spring(), view.Push("Cancel", shut), view.Push("Preview", preview).Default().Unless(r.busy)),
	).Spaced(10).Padded(windowPad)}
}
