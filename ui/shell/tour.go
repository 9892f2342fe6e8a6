package shell

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

const (
	tourWait = 20 * time.Second // for a window to show; the first loads the toolkit
	tourStay = 600 * time.Millisecond
)

// Samples returns every window as it looks in use, with controls that do nothing.
func (s *Shell) Samples() []view.Window {
	s.mu.Lock()
	known := facts{config: slices.DeleteFunc(slices.Clone(s.config), func(c api.Setting) bool { return !strings.HasPrefix(c.Key, "hotkeys.") })}
	s.mu.Unlock()
	ann, stalls, yes := "Ann Lee", "Stalls", "true"
	book := api.Skill{Name: "book-ticket", Description: "Book a ticket for the evening show", Trust: "CONFIRM", Trajectory: "sample",
		Parameters: []api.Parameter{{Name: "name", Example: &ann}, {Name: "ticket", Example: &stalls, Options: []string{"Standing", stalls, "Balcony"}},
			{Name: "vegetarian", Type: "boolean", Example: &yes, Pinned: true}, {Name: "password", Secret: true}}}
	var texts []string
	for _, text := range []string{"Fill Name with {{name}}", "Choose {{ticket}} in Ticket", "Tick Vegetarian", "Fill Password with {{password}}", "Press Book"} {
		book.Steps, texts = append(book.Steps, api.Step{Text: text, Place: "the practice page"}), append(texts, text)
	}
	book.Steps[4].Commits, book.Steps[4].Expect = true, []string{`"Saved {{name}}" appears`}
	target := api.Rect{X: 200, Y: 300, W: 240, H: 28}

	known.skills, known.permissions = []api.Skill{book}, s.System.Permissions(false)

	var out []view.Window
	for _, arrange := range []func(s *Shell){
		func(s *Shell) { s.home = &home{welcome: true} },
		func(s *Shell) { s.home = &home{} },
		func(s *Shell) { s.settings = &settings{} },
		func(s *Shell) { s.teaching = &teaching{mine: true, live: true, steps: texts[:3]} },
		func(s *Shell) { s.openReview(book) },
		func(s *Shell) { s.palette = &palette{} },
		func(s *Shell) { s.openForm(book, api.RunRequest{}) },
		func(s *Shell) {
			s.approvals = []approval{{armed: true, Approval: api.Approval{Skill: book.Name, By: "This sample", Title: "Run book-ticket", Expires: time.Now(),
				Why: "the skill has fewer than 3 verified runs", Answers: []string{"allow", "deny"}, Details: []string{`1. Fill Name with "Bo Chen"`, "2. Press Book (commits)"}}}}
		},
		func(s *Shell) {
			s.run = &run{skill: book.Name, showing: true, step: 3, steps: 5, text: texts[2], target: target}
		},
		func(s *Shell) {
			s.ask = &ask{exchange: &exchange{question: "Book a ticket for Bo Chen", said: "Bo Chen has a ticket.", calls: 1,
				tools:  []api.ToolCall{{Title: "Press Book", Outcome: "done", Seconds: 0.4}},
				result: api.TurnResult{Draft: &api.Draft{Name: book.Name, Steps: texts}}}}
		},
		func(s *Shell) { s.hint = &hint{Hint: api.Hint{Text: "Bo Chen", Key: "tab", Beside: &target}} },
		func(s *Shell) { s.notice = &notice{"Record is off", "Leap is not watching."} },
	} {
		s := &Shell{Config: s.Config, facts: known}
		arrange(s)
		shown := s.windows()
		for _, w := range shown[:min(len(shown), 2)] { // one bar stands for the outline
			w.Body, w.Close = inert(w.Body), nil
			out = append(out, w)
		}
	}
	return out
}

func inert(w view.Widget) view.Widget {
	w.Press, w.Change, w.Commit, w.Select, w.Key, w.Children = nil, nil, nil, nil, nil, slices.Clone(w.Children)
	for i, child := range w.Children {
		w.Children[i] = inert(child)
	}
	return w
}

// Tour implements app.FrontEnd.
func (s *Shell) Tour(ctx context.Context) (checks []api.Check) {
	defer s.Handle(func() { s.touring = nil })
	for _, w := range s.Samples() {
		w.Stamp = "tour " + w.Title
		s.Handle(func() { s.touring = []view.Window{w} })
		check := api.Check{Name: "window", OK: true, Detail: w.Title}
		err := s.presence.await(ctx, w.Stamp)
		if err != nil {
			check.OK, check.Detail = false, w.Title+": "+err.Error()
		}
		if checks = append(checks, check); err != nil {
			break
		}
		time.Sleep(tourStay)
	}
	return checks
}

// await waits until a window with a stamp is on screen.
func (p *presence) await(ctx context.Context, stamp string) error {
	for end := time.Now().Add(tourWait); time.Now().Before(end) && ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		p.mu.Lock()
		shown := slices.ContainsFunc(p.shown, func(w view.Shown) bool { return w.Stamp == stamp && w.Frame.W > 0 })
		p.mu.Unlock()
		if shown {
			return nil
		}
	}
	return errors.New("it did not show")
}
