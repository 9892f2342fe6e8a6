package replay

import (
	"cmp"
	"context"
	"time"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// Outcome is what became of a call of Once.
type Outcome struct {
	Result
	// Scene is the window as it was when the step found its target, which is Node there, or -1.
	// Before is the window just before the step acted, at Began. Both are nil if it never came to that.
	Scene, Before *host.Scene
	Node          int
	Began         time.Time
	// Sent says that something reached the app, and TakenOver that the person interrupted and did not resume.
	Sent, TakenOver bool
}

// once is what a run knows that is for one step on something just seen.
type once struct {
	Outcome
	seen  host.Element
	twins bool
	check func(*host.Scene) error
}

// Once does the one step of a job's skill in job.Window, on the very element that
// is node in a scene; node is -1 for a step with no target. check is given each scene of
// the window, and may refuse it. Nothing else stands in for the element, and no notice
// is closed. A value is read back, but what follows a press is for the caller to see.
func Once(ctx context.Context, job Job, scene *host.Scene, node int, check func(*host.Scene) error) Outcome {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := newRun(ctx, job)
	r.once, r.answered = &once{check: check}, true // the hand that approved it may still move
	if node >= 0 {
		r.once.seen, r.once.twins = scene.Describe(node), len(scene.Twins(node)) > 1
	}
	r.once.Result = r.carryOut()
	return r.once.Outcome
}

func (o *once) locate(scene *host.Scene) (locate.Match, error) {
	what, i := describeElement(o.seen), scene.Find(o.seen.Ref)
	if i < 0 {
		return locate.Match{}, &halt{expected: what, seen: "that it is gone", now: !scene.Partial}
	}
	m := locate.Match{Node: i, Element: scene.Describe(i)}
	switch now := m.Element; {
	case now.Role != o.seen.Role || now.Label != o.seen.Label || now.Address != o.seen.Address:
		return m, &halt{expected: what, seen: "it change to " + describeElement(now), now: true}
	case now.Row != o.seen.Row && (o.twins || !o.seen.Loose && !now.Role.HoldsValue()):
		return m, &halt{expected: what + " in the row " + skill.Quote(o.seen.Row), seen: "it in the row " + skill.Quote(now.Row), now: true}
	case now.Is(host.Disabled) && now.Role.IsControl():
		return m, unmet(what, "that it is disabled")
	}
	return m, nil
}

// actOnce is the end of step for Once.
func (r *run) actOnce(st *skill.Step, before start) error {
	o, v := r.once, before.view
	if !o.Sent { // or else it is being begun again
		o.Scene, o.Before, o.Node, o.Began = v.scene, before.scene, -1, time.Now()
		if st.Target != nil {
			o.Node = v.target.Node
		}
	}
	_, err := r.act(0, st, v)
	if o.Sent = o.Sent || r.sent > 0; err != nil {
		return err
	}
	defer r.watch.hold()()
	return cmp.Or(r.endSteady(0), r.Journal.End(r.serial, ""))
}
