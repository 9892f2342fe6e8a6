package replay

import (
	"errors"
	"fmt"
	"time"

	"github.com/leap-app/leap/agent/skill"
)

// pointTime is how long a dry run rests on each target, so that a person can follow it.
const pointTime = 350 * time.Millisecond

// point is a step of a dry run. What is missing halts it, unless an earlier step might have brought it up.
func (r *run) point(i int) error {
	st := &r.Skill.Steps[i]
	say := func(found string) {
		r.pointed = append(r.pointed, r.redact(fmt.Sprintf("%d. %s: %s", i+1, r.describe(i), found)))
	}
	if r.unmoved != 0 {
		r.Timeouts.Find = min(r.Timeouts.Find, changeGrace+noticeGrace)
	}
	repairs := len(r.repairs)
	v, err := r.findShown(i)
	if err == nil && st.Do == skill.Read {
		err = r.read(st, v)
	}
	switch h := (*halt)(nil); {
	case errors.As(err, &h) && r.unmoved != 0:
		say(fmt.Sprintf("not showing, but it may after step %d", r.unmoved))
	case err != nil:
		return err
	case st.Target == nil:
		say("its window is there")
	case len(r.repairs) > repairs:
		say("found, but " + r.repairs[repairs])
	default:
		say("found")
	}
	if err == nil && st.Target != nil {
		time.Sleep(pointTime)
	}
	if !setsValue(st) && st.Do != skill.Read {
		r.unmoved = i + 1
	}
	return nil
}
