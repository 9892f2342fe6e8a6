package app

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/learn"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/copilot"
	"github.com/leap-app/leap/host/perceive"
)

const (
	maxRoutines = 20
	// What was just done began after the last break, and at most recentTime ago.
	breakTime, recentTime = 20 * time.Second, 5 * time.Minute
)

// moments returns what Record holds from one time until just before another.
func (a *App) moments(from, to time.Time) ([]copilot.Moment, error) {
	history, err := a.heldHistory()
	if history == nil {
		return nil, err
	}
	stored, err := history.Moments(from, to, perceive.MaxEntries)
	return a.copilot.memory.Restore(stored), err
}

// flushRecord brings the history up to date with what the person has just done.
func (a *App) flushRecord() {
	if w := a.recorder.watching.Load(); w != nil {
		w.session.Flush()
	}
}

func (a *App) findRoutines() ([]copilot.Routine, error) {
	history, err := a.heldHistory()
	if history == nil {
		return nil, err
	}
	deeds, err := history.Deeds(maxDeeds)
	found := copilot.Routines(deeds)
	return found[:min(len(found), maxRoutines)], err
}

// Routines lists the repeated work of which a skill can be made, the most effort first.
func (a *App) Routines() ([]api.Routine, error) {
	a.flushRecord()
	defer func(began time.Time) { a.mining.Store(int64(time.Since(began))) }(time.Now())
	found, err := a.findRoutines()
	routines := []api.Routine{}
	for _, r := range found {
		if lesson, err := r.Learn("routine", a.moments); err == nil && len(lesson.Skill.Steps) > 1 {
			routines = append(routines, api.Routine{ID: r.ID, Count: r.Count, Steps: describeSteps(lesson.Skill), Seconds: r.Spent.Round(time.Second).Seconds(), Last: r.Last,
				Name: skill.Slug(gist(lesson.Skill))})
		}
	}
	return routines, err
}

// gist names what a draft does: by its description or else by its last press and its first field, as in "save name".
func gist(s *skill.Skill) string {
	if skill.Slug(s.Description) != "" {
		return strings.ToLower(s.Description)
	}
	var words []string
	for _, st := range slices.Backward(s.Steps) {
		if st.Target != nil && st.Target.Label.Words() != "" && (words == nil || st.Do == skill.Fill) {
			words = append(words[:min(len(words), 1)], st.Target.Label.Words())
		}
	}
	return strings.ToLower(cmp.Or(strings.Join(words, " "), "routine"))
}

// nameDraft names a skill that nobody has described. If name is empty, it gets one that is not taken.
func (a *App) nameDraft(s *skill.Skill, name string) {
	s.Name = cmp.Or(name, a.unusedName(gist(s)))
	s.Description = skill.Phrase(s.Name)
	s.Triggers = []string{strings.ToLower(s.Description)}
}

// SaveRoutine makes a draft skill of a routine's latest repetitions.
func (a *App) SaveRoutine(req api.SaveRoutine) (api.Skill, error) {
	if err := skill.CheckName(req.Name); req.Name != "" && err != nil {
		return api.Skill{}, failure(api.Usage, "%v", err)
	}
	a.flushRecord()
	found, err := a.findRoutines()
	i := slices.IndexFunc(found, func(r copilot.Routine) bool { return r.ID == req.ID })
	if err != nil || i < 0 {
		return api.Skill{}, cmp.Or(err, failure(api.NotFound, "no routine is called %.40q; see `leap routines list`", req.ID))
	}
	lesson, err := found[i].Learn("routine", a.moments)
	if err != nil {
		return api.Skill{}, failure(api.Failed, "no skill was saved: %v", err)
	}
	a.nameDraft(lesson.Skill, req.Name)
	saved, err := a.replace(lesson.Skill, func(string) bool { return true }, "learned from the routine "+req.ID)
	saved.Warnings = append(slices.Compact(lesson.Warnings), saved.Warnings...)
	return saved, err
}

// LearnRecent makes a skill of what Record has just seen, which is kept from then on as a demonstration.
func (a *App) LearnRecent(req api.Recent) (api.Skill, error) {
	if err := skill.CheckName(req.Name); req.Name != "" && err != nil {
		return api.Skill{}, failure(api.Usage, "%v", err)
	} else if len(req.Goal) > maxGoal || req.Seconds < 0 || req.Seconds > keepValues.Seconds() {
		return api.Skill{}, failure(api.Usage, "give a goal of at most %d bytes, and a time of at most 24h", maxGoal)
	}
	a.flushRecord()
	moments, err := a.moments(time.Now().Add(-cmp.Or(time.Duration(req.Seconds*float64(time.Second)), recentTime)), time.Now().Add(time.Second))
	moments = slices.DeleteFunc(moments, func(m copilot.Moment) bool { return m.Kind == perceive.Ran || m.Kind == perceive.Command })
	for i := len(moments) - 1; i > 0 && req.Seconds == 0; i-- {
		if moments[i].At.Sub(moments[i-1].At) > breakTime && slices.ContainsFunc(moments[i:], func(m copilot.Moment) bool { return m.Action != "" && m.Kind != perceive.Switch }) {
			moments = moments[i:]
			break
		}
	}
	if err != nil || len(moments) == 0 {
		remedy := map[bool]string{true: "do the task first", false: "switch it on with `leap record on`, and do the task"}[a.recorder.on.Load()]
		return api.Skill{}, cmp.Or(err, failure(api.Failed, "Record has seen nothing in that time; %s", remedy))
	}
	id, name, timeline := newID(), req.Name, copilot.Timeline(moments)
	lesson, err := learn.Learn("task", req.Goal, timeline)
	if err != nil {
		return api.Skill{}, failure(api.Failed, "no skill was saved: %v", err)
	}
	lesson.Skill.Description = req.Goal
	name = cmp.Or(name, a.unusedName(gist(lesson.Skill)))
	if err := a.store.StartTrajectory(id, name, req.Goal); err != nil {
		return api.Skill{}, err
	}
	if err := a.store.SaveEntries(id, perceive.Change{Entries: timeline}); err != nil {
		return api.Skill{}, err
	}
	return a.learn(id, name, req.Goal, timeline, false)
}
