package replay

import (
	"fmt"
	"slices"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/skill"
)

// rounds is how far a run has come through its skill's loop.
type rounds struct {
	left, done []string
}

// advance returns the step that comes when step i is next in line: the loop's
// first, with its next item, or the one after the loop once none is left.
func (r *run) advance(i int) (int, error) {
	loop := r.Skill.Loop
	switch {
	case loop == nil:
		return i, nil
	case r.rounds == nil && i == loop.First-1:
		if err := r.beginLoop(i); err != nil {
			return i, err
		}
	case r.rounds == nil || i != loop.Last || r.rounds.done == nil:
		return i, nil
	}
	if len(r.rounds.left) == 0 || r.DryRun && i == loop.Last {
		r.rounds.done = nil
		return loop.Last, r.keep()
	}
	r.known[loop.Each], r.rounds.left = r.rounds.left[0], r.rounds.left[1:]
	for _, p := range r.Skill.Parameters {
		if _, given := r.Values[p.Name]; p.Derived() && !given {
			delete(r.known, p.Name)
		}
	}
	clear(r.appending)
	return loop.First - 1, nil
}

// beginLoop lists the loop's items, and has them approved.
func (r *run) beginLoop(i int) error {
	loop := r.Skill.Loop
	items, err := r.items(&r.Skill.Steps[i])
	if err != nil {
		return err
	}
	left := slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(loop.Done, item) })
	if sorted := slices.Sorted(slices.Values(left)); len(slices.Compact(sorted)) < len(left) {
		return unmet("rows that can be told apart", "two that read alike")
	}
	if len(left) > skill.MaxRounds {
		return fmt.Errorf("there are %d items and the limit is %d; narrow the list", len(left), skill.MaxRounds)
	}
	note := fmt.Sprintf("the loop had %d to do", len(left))
	if skipped := len(items) - len(left); skipped > 0 {
		note += fmt.Sprintf(", after %d that were done before", skipped)
	}
	if r.notes, r.rounds = append(r.notes, note), (&rounds{left, append([]string{}, loop.Done...)}); len(left) == 0 {
		r.unverified = "there was nothing left to do"
		return nil
	}
	if r.Approved || r.DryRun || r.Try {
		return nil
	}
	details := append(r.plan(i), "", "For each of:")
	for _, item := range left {
		details = append(details, "  "+skill.Plain(item))
	}
	_, err = r.ask(safety.Request{Kind: safety.AskPlan, Title: fmt.Sprintf("Run %s for %d more", r.Skill.Name, len(left)), Why: "a loop always asks once",
		Details: details, Answers: []safety.Answer{safety.Allow, safety.Deny}}, r.Policy)
	r.rest = r.rest || !r.EveryStep
	return err
}

// items lists the files of the loop's folder, or the rows in which its first step has a target.
func (r *run) items(st *skill.Step) (items []string, err error) {
	loop := r.Skill.Loop
	if loop.Folder != "" {
		return skill.FilesIn(loop.Folder.Expand(r.known), loop.Ending)
	}
	if _, err := r.startUp(st); err != nil {
		return nil, err
	}
	err = r.await(r.Timeouts.Find, func() error {
		scene, err := r.arrive(st, true)
		if err != nil {
			return err
		}
		was := items
		if items = locate.Keys(scene, r.query(st, st.Target)); items == nil || scene.Partial {
			return unmet("a whole list with "+st.Target.Describe(nil), "none")
		} else if !slices.Equal(items, was) {
			r.awaitQuiet(steadyTime)
			return unmet("the list to be at rest", "it keep changing")
		}
		return nil
	})
	return items, r.explain(st, err)
}

// markDone records the round's item as done before its first commit, so that no later run repeats it.
func (r *run) markDone(i int) error {
	loop := r.Skill.Loop
	if !loop.Has(i) || slices.Contains(r.rounds.done, r.known[loop.Each]) {
		return nil
	}
	r.rounds.done = append(r.rounds.done, r.known[loop.Each])
	return r.keep()
}

func (r *run) keep() error {
	if r.DryRun || r.Try || r.Keep == nil {
		return nil
	}
	r.Skill.Loop.Done = r.rounds.done
	if err := r.Keep(r.rounds.done); err != nil {
		return fmt.Errorf("how far the loop has come could not be saved: %w", err)
	}
	return nil
}
