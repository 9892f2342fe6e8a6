package app

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/copilot"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// hintSkill is what the journal calls the steps of a hint. No skill can have the name.
const hintSkill = "a hint"

var (
	errMoved    = errors.New("the focus has moved")
	errDeclined = errors.New("it was not approved")
)

// carryOut does what an accepted hint says. s is the situation in which it was made.
func (a *App) carryOut(ctx context.Context, cfg config.Config, w *watching, s copilot.Situation, h copilot.Hint) error {
	windows, err := w.desk.Windows(ctx)
	if front, _ := host.Front(windows); err != nil || front.ID != s.Scene.Window.ID {
		return cmp.Or(err, errMoved)
	}
	switch h.Kind {
	case copilot.Rest:
		return a.doRemaining(ctx, w, h)
	case copilot.Ask:
		return a.OpenWindow("rows")
	case copilot.Run:
		return a.OpenWindow("form/" + h.Name)
	case copilot.Other:
		return h.Do(ctx)
	case copilot.Open:
		if i := slices.IndexFunc(windows, func(o host.Window) bool { return o.App.ID == h.App.ID }); i >= 0 && h.URL == "" {
			return w.desk.Activate(ctx, windows[i])
		}
		return w.desk.Launch(ctx, host.Launch{App: h.App.ID, URL: h.URL})
	case copilot.Fill:
		if now, err := w.desk.Read(ctx, h.Target.Ref); err != nil || now.Role != h.Target.Role || !now.Is(host.Focused) || strings.TrimSpace(now.Value) != "" {
			return errMoved
		}
	}
	if err := a.runHint(ctx, cfg, w, s, h); err != nil {
		return err
	}
	for _, m := range h.Did {
		a.remember(m.Entry)
	}
	return nil
}

// runHint replays a hint's steps. Record goes on meanwhile, and any input of the person's ends it.
func (a *App) runHint(ctx context.Context, cfg config.Config, w *watching, s copilot.Situation, h copilot.Hint) (err error) {
	select {
	case a.desktop <- struct{}{}:
		defer a.freeDesktop()
	default:
		return errMoved
	}
	a.copilot.acting.Store(true)
	defer a.copilot.acting.Store(false)
	h.Skill.Name = hintSkill
	job := replay.Job{ID: newID(), Skill: h.Skill, Values: h.Values, By: api.ByHint, Why: "a step of it may not be undone", Window: s.Scene.Window.ID, First: h.Target.Ref,
		Desktop: w.desk, Gate: a.gate, Journal: unrecorded{}, Grants: fleeting{}, Timeouts: timeouts(cfg), Env: os.Environ(),
		Approved: h.Harmless, Policy: safety.Policy{NoInput: h.Harmless}}
	if len(h.Skill.Steps) > 1 {
		job.Trust = 1 // one approval for all
	}
	finish := func(replay.Result) error { return nil }
	if !h.Harmless { // the values of any other are kept no longer than Record keeps them
		journal, err := a.store.StartRun(job.ID, hintSkill, job.ID)
		if err != nil {
			return err
		}
		job.Journal, finish = journal, func(r replay.Result) error { return journal.Finish(string(r.Status), r.Reason, 0) }
	}
	ctx, done := a.stoppable(ctx, job.ID)
	defer done()
	result := replay.Run(ctx, job)
	switch err = finish(result); result.Status {
	case replay.Denied, replay.Cancelled:
		return errDeclined
	case replay.Halted:
		return errors.New("it " + result.Reason)
	}
	return err
}

// fleeting is every hint's grants: nothing is ever allowed for good.
type fleeting struct{}

func (fleeting) Granted(string) (bool, error) { return false, nil }
func (fleeting) Grant(string) error           { return nil }

// passOn gives the front app a Tab that was kept from it for a hint which no longer holds.
func (a *App) passOn(desk host.Host, key string) {
	if host.Key(key) == host.Tab {
		ctx, cancel := context.WithTimeout(context.Background(), makeWayWait)
		defer cancel()
		_ = desk.Do(ctx, host.Action{Verb: host.PressKey, Key: host.Tab}) // the person sees that it was lost, and presses it again
	}
}

// ran puts a run of a skill on Record's timeline.
func (a *App) ran(name string) {
	a.remember(perceive.Entry{Kind: perceive.Ran, Element: &host.Element{Context: host.Context{Label: name}}})
}

// remember adds to Record's timeline something that its session cannot see. It does nothing unless Record is on.
func (a *App) remember(e perceive.Entry) {
	r := &a.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	if history, _ := a.openHistory(false); history != nil && r.on.Load() && !r.paused.Load() {
		e.Seq, e.At = 0, time.Now()
		_ = a.keep(history, newID(), perceive.Change{Entries: []perceive.Entry{e}}) // Record's own session reports a full disk
	}
}
