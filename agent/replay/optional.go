package replay

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

func (r *run) lacks(name string) bool {
	_, known := r.known[name]
	_, secret := r.Secrets[name]
	return !known && !secret
}

// checkLeftOut refuses a run that lacks an optional value which a step cannot do without, as after an edit by hand.
func (r *run) checkLeftOut() error {
	for i, st := range r.Skill.Steps {
		for _, name := range st.Names() {
			if p := r.Skill.Param(name); p != nil && p.Optional && !p.Derived() && r.lacks(name) && !st.Optional {
				return fmt.Errorf("step %d needs %s, and is not optional as that is; give --param %[2]s=VALUE, or mark the step optional too", i+1, name)
			}
		}
	}
	return nil
}

// leavesOut reports whether an optional step is not to be done: its value was not
// given, or its target has not come by the time that the run could go on without it.
func (r *run) leavesOut(i int) (bool, error) {
	st := &r.Skill.Steps[i]
	if !st.Optional {
		return false, nil
	}
	if names := st.Value.Names(); len(names) > 0 {
		return slices.ContainsFunc(names, r.lacks), nil
	}
	if _, err := r.startUp(st); err != nil {
		return false, err
	}
	showing := func(st *skill.Step) bool {
		scene, err := r.arrive(st, false)
		return err == nil && r.shows(st, scene)
	}
	next := slices.IndexFunc(r.Skill.Steps[i:], func(st skill.Step) bool { return !st.Optional })
	began, there := time.Now(), false
	err := r.await(r.Timeouts.Find, func() error {
		if there = showing(st); there || time.Since(began) > 2*noticeGrace && (next < 0 || showing(&r.Skill.Steps[i+next])) {
			return nil
		}
		return unmet("this step or the next", "neither")
	})
	if h := (*halt)(nil); errors.As(err, &h) {
		err = nil // the next step will say what is missing
	}
	return !there, err
}

// shows reports whether a scene has a step's target just as it was taught.
func (r *run) shows(st *skill.Step, scene *host.Scene) bool {
	_, err := r.locate(st, st.Target, scene, false)
	return err == nil
}

// asksMore reports whether an optional step that follows step i has come up, as a question before the result does.
func (r *run) asksMore(i int, before start, now state) bool {
	if i+1 == len(r.Skill.Steps) || now.scene == nil {
		return false
	}
	next := &r.Skill.Steps[i+1]
	return next.Optional && next.Commits && len(next.Expect) > 0 && r.shows(next, now.scene) && !r.shows(next, before.scene)
}
