package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

const (
	maxAdvice     = 3 // questions in one run
	maxCandidates = 40
)

// An Adviser, such as a model, says which of some elements is a target under a new label. It is not trusted.
type Adviser interface {
	// Advise returns the index of a candidate, or -1 for none.
	Advise(ctx context.Context, q Question) (int, error)
}

// Question is a step whose target is missing. Its texts hold no secret of the run's.
type Question struct {
	// Scene is where the candidates are, for an Adviser to judge whether they are private.
	Scene *host.Scene
	// Steps are the skill's, without this run's values, and Step is the index of the one that halted.
	Steps      []string
	Step       int
	Candidates []string
}

// lastTry does a step that has halted for want of its target on an element that the Adviser
// names. It returns nil if the step has then been done, and otherwise leaves the skill as it was.
func (r *run) lastTry(i int, why error) error {
	st := &r.Skill.Steps[i]
	if h := (*halt)(nil); !errors.As(why, &h) || !h.missing || h.acted || !r.mayAdvise(i) {
		return why
	}
	// Only a link or a tab is known to do no more than lead somewhere. A value in the wrong field would be sent before anything showed that.
	asks := func(role host.Role) bool {
		return r.commits(st) || st.Do != skill.Press || role != host.Link && role != host.PageTab
	}
	if asks(st.Target.Role) && r.Policy.NoInput {
		return why
	}
	scene, err := r.arrive(st, true)
	if err != nil || scene.Partial {
		return why
	}
	q, found := Question{Scene: scene, Step: i}, r.candidates(i, scene)
	if len(found) == 0 || len(found) > maxCandidates {
		return why
	}
	for k := range r.Skill.Steps {
		q.Steps = append(q.Steps, r.Skill.Steps[k].Describe(nil))
	}
	for _, m := range found {
		q.Candidates = append(q.Candidates, r.redact(fmt.Sprintf("%s %s", m.Element.Role, skill.Quote(m.Element.Label))))
	}
	r.advice++
	n, err := r.Adviser.Advise(r.ctx, q)
	if err != nil {
		r.notes = append(r.notes, "the model could not be asked for the missing element: "+err.Error())
	}
	if err != nil || n < 0 || n >= len(found) {
		return why
	}
	if asks(found[n].Element.Role) {
		if r.Aim != nil && !found[n].Element.Is(host.Offscreen) {
			r.Aim(i+1, found[n].Element.Bounds)
		}
		if _, err := r.ask(safety.Request{Kind: safety.AskRisk, Answers: []safety.Answer{safety.Allow, safety.Deny}, Details: r.plan(i),
			Title: fmt.Sprintf("Step %d of %d: use the %s in place of %s", i+1, len(r.Skill.Steps), q.Candidates[n], skill.Quote(st.Target.Describe(nil))),
			Why:   "a model takes it for the element that is missing, and may be wrong"}, safety.Policy{NoInput: r.Policy.NoInput}); err != nil {
			return why
		}
	}
	was, repairs := r.Skill.Clone(), len(r.repairs)
	if !r.relabel(st, st.Target, scene, found[n]) {
		return why
	}
	r.repairs[repairs] += ", as a model proposed"
	r.advised, r.recent = found[n].Element.Ref, nil
	if err, r.advised = r.persist(i), ""; err != nil {
		r.Skill, r.repairs = was, r.repairs[:repairs]
		r.notes = append(r.notes, fmt.Sprintf("a model proposed the %s for step %d, which did not work", q.Candidates[n], i+1))
	}
	return err
}

// mayAdvise reports whether a step is one for which a proposal can be checked: it has sent
// nothing, goes by a fixed label, enters no secret, and has an effect to come that would tell.
func (r *run) mayAdvise(i int) bool {
	st := &r.Skill.Steps[i]
	switch {
	case r.Adviser == nil || r.once != nil || r.DryRun || r.Try || r.advice == maxAdvice:
		return false
	case r.sent > 0 || r.again && setsValue(st) || r.secret(st):
		return false
	case st.Do != skill.Fill && st.Do != skill.Tick && st.Do != skill.Press && (st.Do != skill.Choose || st.Target.Role != host.Choice):
		return false
	}
	seen := r.Skill.Evidence[st.Target.Evidence]
	return len(st.Target.Label.Names()) == 0 && seen.Picture == nil && (seen.Twins == 0 || len(st.Target.Where) > 0) &&
		slices.ContainsFunc(r.Skill.Steps[i:], func(later skill.Step) bool { return len(later.Expect) > 0 })
}

// candidates lists what could be a step's target under another label: of its role, in
// its row and form, no riskier, and not known to be something else.
func (r *run) candidates(i int, scene *host.Scene) (found []locate.Match) {
	st := &r.Skill.Steps[i]
	q := r.query(st, st.Target)
	taught, others := q.Label, slices.Clone(q.Seen.Fellows)
	for _, other := range r.Skill.Steps {
		for _, t := range other.Targets() {
			for _, label := range append([]skill.Template{t.Label}, t.Also...) {
				others = append(others, label.Expand(r.known))
			}
		}
	}
	for node, n := range scene.Nodes {
		if !n.Role.IsControl() && !n.Is(host.Pressable) || n.Role.HoldsValue() != q.Role.HoldsValue() || n.Is(host.Disabled) || len(found) > maxCandidates {
			continue
		}
		q.Label, q.Also = scene.Label(node), nil
		risk := (&skill.Step{Do: st.Do, Target: &skill.Target{Label: skill.Literal(q.Label)}}).Risk(nil)
		known := func(label string) bool {
			return strings.EqualFold(label, q.Label) || label != taught && locate.Reworded(label, q.Label) && !locate.Reworded(taught, q.Label)
		}
		if q.Label == "" || risk != "" && risk != st.Risk(r.known) || slices.ContainsFunc(others, known) || locate.Opposed(taught, q.Label) {
			continue
		}
		if m, err := locate.Find(scene, q); err == nil && m.Node == node {
			found = append(found, m)
		}
	}
	return found
}
