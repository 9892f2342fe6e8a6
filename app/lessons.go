package app

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/leap-app/leap/agent/learn"
	"github.com/leap-app/leap/agent/picture"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/store"
	"github.com/leap-app/leap/host/perceive"
)

// learn makes and saves the skill of a timeline. Unless afresh, it adds to a skill of
// that name which does the same task. If the timeline is at fault, the error is an *api.Error.
func (a *App) learn(trajectory, name, goal string, timeline []perceive.Entry, afresh bool) (api.Skill, error) {
	return a.learnLinked(trajectory, name, goal, a.linkCauses(timeline), afresh)
}

// learnLinked is learn for a timeline whose effects are at their causes.
func (a *App) learnLinked(trajectory, name, goal string, linked []perceive.Entry, afresh bool) (api.Skill, error) {
	lesson, err := learn.Learn(name, goal, linked)
	if err == nil {
		picture.Attach(&lesson)
		_, err = lesson.Skill.Files()
	}
	if err != nil {
		_ = a.store.EndTrajectory(trajectory, name, store.Empty) // err matters more
		return api.Skill{}, failure(api.Failed, "no skill was saved: %v", err)
	}
	var shown []string // where a secret was seen to go
	for _, p := range lesson.Skill.Parameters {
		if p.Secret() {
			shown = append(shown, secretPlace(lesson.Skill, p.Name))
		}
	}
	save, why := a.replace, "taught in "+trajectory
	history, _ := a.SkillHistory(name) // a new skill has none, and saving reports any other fault
	if earlier, err := a.library.Get(name); err == nil && !afresh && !picture.BySight(earlier) && !picture.BySight(lesson.Skill) {
		if merged, same := learn.Merge(earlier, lesson); same {
			lesson, save, why = merged, a.install, "taught again in "+trajectory
			lesson.Warnings = append(lesson.Warnings, fmt.Sprintf("it adds to the earlier %s; `leap skills diff %[1]s` shows what changed", name))
		}
	}
	s := lesson.Skill
	saved, err := save(s, func(p string) bool { return slices.Contains(shown, secretPlace(s, p)) || a.bound(s, p) }, why)
	if err != nil {
		return saved, err
	}
	if saved.Trajectory, saved.Warnings = trajectory, append(lesson.Warnings, saved.Warnings...); len(history) > 0 {
		saved.Earlier = history[len(history)-1].Version
	}
	return saved, a.store.EndTrajectory(trajectory, name, store.Learned)
}

// Relearn learns a skill from a recorded demonstration, finished or not.
func (a *App) Relearn(req api.Relearn) (api.Skill, error) {
	t, err := a.recorded(req.Trajectory)
	if err != nil {
		return api.Skill{}, err
	}
	name := cmp.Or(req.Name, t.Skill)
	if err := skill.CheckName(name); err != nil {
		return api.Skill{}, failure(api.Usage, "%v", err)
	}
	timeline, err := a.store.Entries(t.ID)
	if err != nil {
		return api.Skill{}, err
	}
	return a.learn(t.ID, name, t.Goal, timeline, true)
}

// recorded finds the latest demonstration with an id or of a skill, which must have ended.
func (a *App) recorded(which string) (api.Session, error) {
	found, err := a.store.Trajectories(which, 1)
	switch {
	case err != nil:
		return api.Session{}, err
	case len(found) == 0 && which == "":
		return api.Session{}, failure(api.NotFound, "no demonstration has been recorded; make one with `leap teach`")
	case len(found) == 0:
		return api.Session{}, failure(api.NotFound, "no demonstration is called %q; see `leap skills sessions`", which)
	case found[0].State == store.Recording:
		return api.Session{}, failure(api.Failed, "%s is still being recorded; run `leap teach stop`", found[0].ID)
	}
	return found[0], nil
}

// Sessions lists recorded demonstrations, newest first.
func (a *App) Sessions(skill string, limit int) ([]api.Session, error) {
	return a.store.Trajectories(skill, limit)
}

// ForgetSession erases a recorded demonstration. Its skill stays.
func (a *App) ForgetSession(id string) error {
	t, err := a.recorded(cmp.Or(id, " "))
	if err != nil {
		return err
	}
	return errors.Join(a.eraseFrames(t.ID), a.store.DeleteTrajectory(t.ID))
}
