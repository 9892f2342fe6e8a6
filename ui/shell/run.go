package shell

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

const (
	// A run that was started elsewhere gets a panel only if it lasts this long.
	slowRun = 1500 * time.Millisecond
	// doneFor is how long the panel says that a run went well.
	doneFor = 3 * time.Second
)

// Who asks, in a run that starts here.
const (
	byPalette = "The palette"
	byReview  = "The review window"
	byLink    = "A link from another app"
)

// run is the run that drives the desktop, or the one whose end is still shown.
type run struct {
	id, skill               string
	mine, fromForm, showing bool
	step, steps             int
	text                    string
	target, avoid           api.Rect
	batch                   *api.Progress // nil for a single run

	ended           bool
	status, outcome string
	source          string // of a batch
	tally, results  string // of a batch
	resumable       bool
}

// start asks for a run, and calls then with what came of it, or with why it did not begin.
func (s *Shell) start(req api.RunRequest, then func(*api.RunResult, error)) {
	var result *api.RunResult
	s.call(func() error {
		for e, err := range api.NewClient(s.Profile, s.System.Caller()).Run(s.ctx, req) {
			if result = e.Result; err != nil {
				return err
			} else if e.Error != nil {
				return e.Error
			}
		}
		return nil
	}, func(err error) { then(result, err) })
}

func (s *Shell) followRun(e api.Event) {
	if e.Kind == api.RunStarted {
		r := &run{id: e.Run, skill: e.Skill, steps: e.Steps, fromForm: e.By == byPalette, mine: e.By == byPalette || e.By == byReview || e.By == byLink || e.By == api.ByHint}
		s.run, r.showing, s.aside, s.status.Run = r, r.mine, true, e.Skill
		if p := s.palette; p != nil && (p.skill == nil || p.busy) { // a form that is being filled in comes back
			s.palette = nil
		}
		if e.Skill == theAgent {
			r.mine, r.fromForm, r.showing = false, false, true
			s.drive("", "")
		} else if len(s.turns) > 0 && strings.HasPrefix(strings.ToLower(e.By), theAgent) {
			s.drive("", "Running "+e.Skill)
		}
		s.after(slowRun, func() { r.showing = true })
		s.fetch(status)
		return
	}
	r := s.run
	if r == nil || r.id != e.Run {
		return
	}
	switch e.Kind {
	case api.RunStep:
		if e.Batch != nil {
			r.batch = e.Batch
			return
		}
		if r.step, r.text, r.target = e.Step, e.Text, (api.Rect{}); s.driving != nil {
			s.driving.doing = e.Text
		}
	case api.RunTarget:
		r.target = *e.Bounds
		s.avoid(*e.Bounds)
	case api.RunFinished:
		if s.status.Run, r.ended, r.target = "", true, (api.Rect{}); len(s.turns) == 0 {
			s.driving = nil
		}
		s.comeBack()
		s.fetch(status | runs | skills)
		if !r.mine || e.Result == nil || e.Result.Tried {
			s.run = nil // whoever started it says how it went
			return
		}
		if e.Result.Rows != nil {
			s.batchEnded(r, e.Result)
			return
		}
		r.status, r.outcome = e.Result.Status, cmp.Or(e.Result.Error, e.Result.Note, e.Result.Output)
		if r.status == "halted" {
			go s.System.Notify(r.skill+" halted", sentence(r.outcome)) // the person may have turned away
		} else if r.status != "unverified" {
			s.after(doneFor, func() { s.dismissRun(r) })
		}
	}
}

// avoid has the panels leave an area in view.
func (s *Shell) avoid(area api.Rect) {
	if s.run != nil {
		s.run.avoid = area
	}
	if s.driving != nil {
		s.driving.avoid = area
	}
}

func (s *Shell) dismissRun(r *run) {
	if s.run == r {
		s.run = nil
	}
}

func (s *Shell) showPastRun(r api.RunRecord) {
	if s.run == nil || s.run.ended {
		s.run = &run{id: r.ID, skill: r.Skill, showing: true, ended: true, status: r.Status, outcome: r.Reason}
	}
}

func (s *Shell) runWindow() view.Window {
	r := s.run
	w := view.Window{ID: "run", Title: "Leap Run", Manner: view.Panel, Width: panelWidth, Avoid: r.avoid}
	if !r.ended {
		stop := func() { s.stopRun(r.id) }
		if s.driving != nil && !r.mine {
			stop = s.stopAgent
		}
		done, lines, rows := float64(max(r.step-1, 0))/float64(max(r.steps, 1)), 2, ""
		if b := r.batch; b != nil {
			done, lines, rows = (float64(b.Rows-b.Left)+done)/float64(b.Rows), 1, b.String()
		}
		w.Body = view.Stack(
			view.Line(view.Say(view.Strong, "Running "+r.skill).Upto(1).Growing(), view.Push("Stop", stop)),
			view.Widget{Kind: view.Progress, Label: "Progress", Fraction: done},
			view.Say(view.Body, rows).Upto(1),
			view.Say(view.Secondary, oneLine(fmt.Sprintf("Step %d of %d: %s", max(r.step, 1), r.steps, r.text))).Upto(lines),
		).Padded(panelPad)
		return w
	}
	style := map[string]view.Style{"verified": view.Good, "halted": view.Bad}[r.status]
	title := map[string]string{"verified": "Done, and checked", "unverified": "Done, but not checked", "halted": "Halted", "denied": "Denied", "cancelled": "Stopped"}[r.status]
	w.Body = view.Stack(
		view.Line(view.Say(style, mark(r.status)), view.Say(view.Strong, title).Growing(), view.Push("Close", func() { s.dismissRun(r) })).Spaced(4),
		view.Say(view.Small, r.skill).Upto(1),
		view.Say(view.Body, sentence(r.tally)).Upto(2),
		view.Say(view.Body, sentence(r.outcome)).Upto(14),
		view.When(r.results != "", view.Say(view.Small, oneLine("Results: "+r.results)).Upto(4)),
		view.When(!r.fromForm && r.resumable && r.source != "", view.Line(view.Spring(), view.Push("Go On…", func() {
			s.dismissRun(r)
			s.startRows(api.RunRequest{Skill: r.skill, By: api.ByHint, Each: &api.Each{Source: r.source, Resume: true}})
		}))),
		view.When(r.fromForm && (r.status == "halted" || r.resumable) && s.lastForm.skill == r.skill,
			view.Line(view.Spring(), view.Push("Back to the Form…", func() { s.dismissRun(r); s.lastForm.open(r.results != "") }))),
	).Spaced(4).Padded(panelPad)
	return w
}

// outline returns four bars round a run's target. They leave the target itself
// uncovered, and need no compositor.
func (s *Shell) outline() (bars []view.Window) {
	if s.run == nil || !s.run.showing && len(s.approvals) == 0 || s.run.target == (api.Rect{}) {
		return nil
	}
	const apart, thick = 2, 3
	t := s.run.target
	x, y, w, h := t.X-apart-thick, t.Y-apart-thick, t.W+2*(apart+thick), t.H+2*(apart+thick)
	for i, at := range []api.Rect{{X: x, Y: y, W: w, H: thick}, {X: x, Y: y + h - thick, W: w, H: thick}, {X: x, Y: y, W: thick, H: h}, {X: x + w - thick, Y: y, W: thick, H: h}} {
		bars = append(bars, view.Window{ID: fmt.Sprint("outline", i), Title: "Leap Outline", Manner: view.Bar, Anchor: at})
	}
	return bars
}
