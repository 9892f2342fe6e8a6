package app

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/leap-app/leap/agent/learn"
	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/agent/tools/desktop"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/store"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// agentSkill is what the agent's use of the desktop is called where a skill's name would be. No skill can have the name.
const agentSkill = "the agent"

// hands is one turn's use of the desktop. Its methods are safe for concurrent use.
type hands struct {
	app    *App
	desk   *desktop.Desk
	cancel func()

	mu      sync.Mutex // guards the rest
	host    host.Host
	run     api.RunResult // of the present hold; StepsTotal counts the actions begun
	began   time.Time
	release func() // nil unless the desktop is held
	acted   bool
	rested  bool // since it acted
	broken  bool // something else was done between two actions
}

// newHands costs nothing until a tool is used. cancel must end the turn.
func (a *App) newHands(c api.Caller, cfg config.Config, turn string, policy safety.Policy, cancel func()) *hands {
	h := &hands{app: a, cancel: cancel}
	h.desk = desktop.New(desktop.Options{Hold: h.hold, Rules: privacyRules(cfg, nil), Pictures: cfg.Bool(config.Pictures),
		Connect: func() (desk host.Host, err error) {
			h.locked(func() { h.host, err = a.actingHost(c, cfg, false); desk = h.host })
			return desk, err
		},
		Done: func() { h.locked(func() { h.run.StepsDone++ }) },
		Job: replay.Job{ID: turn, Skill: &skill.Skill{Name: agentSkill}, By: "The agent", Policy: policy, Gate: a.gate, Timeouts: timeouts(cfg), Dir: c.Dir, Env: c.Env,
			Journal: unrecorded{}, Grants: fleeting{}, // the pipeline has journalled the call
			Aim: func(_ int, at host.Rect) {
				h.locked(func() {
					a.events.publish(api.Event{Kind: api.RunTarget, Run: h.run.Run, Skill: agentSkill, Step: h.run.StepsTotal, Bounds: (*api.Rect)(&at)})
				})
			}}})
	return h
}

func (h *hands) locked(f func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	f()
}

func (h *hands) tools() []tools.Tool { return h.desk.Tools() }

// hold takes the desktop unless it is held, and announces an action. The Desk makes one call of it at a time.
func (h *hands) hold(ctx context.Context, title string) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.release == nil {
		if err := h.take(ctx); err != nil {
			return err
		}
	}
	h.acted, h.broken = true, h.broken || h.rested
	h.run.StepsTotal++
	h.app.events.publish(api.Event{Kind: api.RunStep, Run: h.run.Run, Skill: agentSkill, Step: h.run.StepsTotal, Steps: h.run.StepsTotal, Text: title})
	return nil
}

func (h *hands) take(ctx context.Context) error {
	a, id := h.app, newID()
	if t := a.demonstration(); t != nil {
		return fmt.Errorf("the person is teaching Leap %s, so the desktop cannot be used now", t.name)
	}
	select {
	case a.desktop <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	a.stirUpkeep() // Record stands back
	unclaim, err := a.claim(h.host)
	if err != nil {
		a.freeDesktop()
		return err
	}
	stopped, done := a.stoppable(context.Background(), id)
	keep := context.AfterFunc(stopped, h.cancel)
	a.setRunning(agentSkill)
	a.events.publish(api.Event{Kind: api.RunStarted, Run: id, Skill: agentSkill, By: "The agent"})
	h.run, h.began = api.RunResult{Skill: agentSkill, Run: id, StepSeconds: []float64{}}, time.Now()
	h.release = func() {
		out := h.run
		if !keep() {
			out.OK, out.Status, out.Error = false, string(replay.Cancelled), "it was stopped"
		}
		done()
		a.setRunning("")
		unclaim()
		a.events.publish(api.Event{Kind: api.RunFinished, Run: id, Skill: agentSkill, Result: &out})
		a.freeDesktop()
	}
	return nil
}

// letGo ends the hold on the desktop, if there is one. Only the agent's word says that its task is done, so it is never verified.
func (h *hands) letGo(ok bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.rested = h.acted; h.release == nil {
		return
	}
	if h.run.OK, h.run.Status, h.run.Duration = ok, string(replay.Unverified), seconds(time.Since(h.began)); !ok {
		h.run.Status, h.run.Error = string(replay.Halted), "the agent did not finish its task"
	}
	h.release()
	h.release = nil
}

// rest lets go of the desktop, so that a skill can run. The next action takes it again.
func (h *hands) rest() { h.letGo(true) }

// finish lets go of the desktop. If the task was solved, it stores what was done and returns
// the skill that Relearn would make of it; nil if there is none worth offering.
func (h *hands) finish(goal string, solved bool) (*api.Draft, error) {
	h.letGo(solved)
	a, timeline, broken := h.app, h.desk.Timeline(), false
	if h.locked(func() { broken = h.broken }); !solved || broken || len(timeline) == 0 {
		return nil, nil
	}
	lesson, err := learn.Learn("draft", "", a.linkCauses(timeline))
	if errors.Is(err, learn.ErrNothing) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	s := lesson.Skill
	if !slices.ContainsFunc(s.Steps, func(st skill.Step) bool { return st.Commits }) && len(s.Parameters) == 0 {
		return nil, nil // it only looked around
	}
	purpose := desktop.Purpose(goal, s)
	draft := &api.Draft{Trajectory: newID(), Steps: []string{}, Parameters: []string{}}
	if draft.Name, err = a.draftName(purpose); err != nil {
		return nil, err
	}
	for i := range s.Steps {
		draft.Steps = append(draft.Steps, s.Steps[i].Describe(nil))
	}
	for _, p := range s.Parameters {
		draft.Parameters = append(draft.Parameters, p.Name)
	}
	if err := a.store.StartTrajectory(draft.Trajectory, draft.Name, purpose); err != nil {
		return nil, err
	}
	if err = a.store.SaveEntries(draft.Trajectory, perceive.Change{Entries: timeline}); err == nil {
		err = a.store.EndTrajectory(draft.Trajectory, draft.Name, store.Draft)
	}
	if err != nil {
		return nil, errors.Join(err, a.store.DeleteTrajectory(draft.Trajectory))
	}
	return draft, nil
}

// draftName returns a short name that no skill and no other draft has.
func (a *App) draftName(purpose string) (string, error) {
	const most = 3 // words
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(purpose)), func(w string) bool {
		return slices.Contains(strings.Fields("a an the my in out up for to on of and with"), w)
	})
	base := strings.Join(words[:min(len(words), most)], " ")
	for n, name := 2, a.unusedName(base); ; n++ {
		if others, err := a.store.Trajectories(name, 1); err != nil || len(others) == 0 {
			return name, err
		}
		name = a.unusedName(fmt.Sprint(base, " ", n))
	}
}
