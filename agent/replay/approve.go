package replay

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

func (r *run) stepByStep() bool { return r.EveryStep || r.Trust.Tier() == safety.Step }

// Plan lists a job's steps with its values, as an approval shows them.
func Plan(job Job) []string {
	r := newRun(context.Background(), job)
	_ = r.deriveKnown() // a value that cannot be worked out stays a hole
	return r.plan(0)
}

// plan lists the steps from one on, with this run's values.
func (r *run) plan(from int) []string {
	var lines []string
	var last skill.Place
	// A number or a query in an address names a record, and the run takes the one that is open.
	if _, path, _ := strings.Cut(strings.TrimPrefix(r.Skill.Start, host.Origin(r.Skill.Start)), "/"); from == 0 && strings.ContainsAny(path, "?0123456789") {
		lines = append(lines, "On the page of this kind that is open, or else on "+skill.Plain(r.Skill.Start))
	}
	for i := from; i < len(r.Skill.Steps); i++ {
		st := &r.Skill.Steps[i]
		if st.In != last {
			lines, last = append(lines, "In "+st.In.Describe()+":"), st.In
		}
		line := fmt.Sprintf("%d. %s", i+1, r.describe(i))
		if slices.ContainsFunc(r.Stale, st.Uses) && st.Do != skill.Press && st.Do != skill.Key {
			line += " (the demonstrated value)"
		}
		if r.commits(st) {
			line += " (commits)"
		}
		lines = append(lines, line)
	}
	if loop := r.Skill.Loop; loop != nil && from < loop.Last {
		lines = append(lines, loop.Describe(r.known)+".")
	}
	return lines
}

// put puts a request to the gate.
func (r *run) put(req safety.Request, policy safety.Policy) (safety.Decision, error) {
	req.Run, req.Skill, req.By = r.ID, r.Skill.Name, r.By
	if r.Why != "" && (req.Kind == safety.AskPlan || req.Kind == safety.AskStep) {
		req.Why = r.Why
	}
	wait := r.Timeouts.Approval
	if req.Kind == safety.Notice {
		wait = r.Timeouts.Notice
	}
	if r.watch != nil && !policy.Yes {
		defer r.watch.ignore()() // answering is not interrupting
	}
	d, err := r.Gate.Ask(r.ctx, req, policy, wait)
	r.answered = !slices.Contains([]string{safety.ByYes, safety.ByTimeout}, d.By)
	return d, err
}

// ask is put, and turns a refusal into the end of the run.
func (r *run) ask(req safety.Request, policy safety.Policy) (safety.Answer, error) {
	d, err := r.put(req, policy)
	switch {
	case err != nil || d.Answer != safety.Deny:
		return d.Answer, err
	case d.By == safety.ByNoInput:
		return d.Answer, &ending{Denied, fmt.Sprintf("it needs approval because %s, and --no-input asks nobody; add --yes to approve this run", req.Why)}
	case d.By == safety.ByTimeout:
		return d.Answer, &ending{Denied, fmt.Sprintf("nobody approved it within %s", r.Timeouts.Approval)}
	case req.Kind == safety.Notice:
		return d.Answer, &ending{Cancelled, "the notice was declined"}
	}
	return d.Answer, &ending{Denied, "it was not approved (answered by " + d.By + ")"}
}

// approveRun gets what the skill's tier needs before anything is done.
func (r *run) approveRun() error {
	req := safety.Request{Kind: safety.AskPlan, Title: "Run " + r.Skill.Name, Details: r.plan(0), Answers: []safety.Answer{safety.Allow, safety.Deny}}
	switch tier := r.Trust.Tier(); {
	case r.Approved || r.DryRun:
		return nil
	case r.stepByStep():
		if !r.Policy.Yes || r.EveryStep {
			return nil
		}
		req.Why, r.rest = "the skill has no verified run yet", true
	case len(r.Stale) > 0:
		req.Why = "the demonstrated value would be used for " + strings.Join(r.Stale, ", ")
	case r.Ask:
		req.Why = "runs that are started this way always ask"
	case tier == safety.Confirm:
		req.Why = "the skill has fewer than 3 verified runs"
	case tier == safety.Notify:
		req.Kind, req.Why = safety.Notice, "the skill has fewer than 10 verified runs"
	}
	// With nobody to ask, a run that must stop at a later step had better not begin.
	for i := range r.Skill.Steps {
		if risky, asks := r.question(i); asks && r.Policy.NoInput && !r.Policy.Yes {
			req = risky
			break
		}
	}
	if req.Why == "" {
		return nil
	}
	_, err := r.ask(req, r.Policy)
	return err
}

func (r *run) grantKey(i int) string {
	return fmt.Sprintf("%d:%s", i+1, r.Skill.Steps[i].Risk(r.known))
}

// question returns what must be asked before a step, if anything.
func (r *run) question(i int) (req safety.Request, asks bool) {
	st := &r.Skill.Steps[i]
	req = safety.Request{Title: fmt.Sprintf("Step %d of %d: %s", i+1, len(r.Skill.Steps), r.describe(i)), Details: r.plan(i)}
	if r.Approved && !r.EveryStep {
		return req, false
	}
	if risk := st.Risk(r.known); risk != "" && !r.allowed[r.grantKey(i)] {
		if granted, err := r.Grants.Granted(r.grantKey(i)); err != nil || !granted {
			req.Kind, req.Why = safety.AskRisk, fmt.Sprintf("step %d %s something", i+1, risk)
			req.Answers = []safety.Answer{safety.Allow, safety.Always, safety.Deny}
			return req, true
		}
	}
	req.Kind, req.Why = safety.AskStep, "the skill has no verified run yet"
	if req.Answers = []safety.Answer{safety.Allow, safety.Rest, safety.Deny}; r.EveryStep {
		req.Why = "--step was given"
	}
	if st.Doubt != "" {
		req.Why += ", and " + st.Doubt
	}
	return req, r.stepByStep() && !r.rest
}

func (r *run) approveStep(i int, req safety.Request) error {
	policy := r.Policy
	policy.Yes = policy.Yes && (!r.EveryStep || r.rest)
	answer, err := r.ask(req, policy)
	r.allowed[r.grantKey(i)] = err == nil && r.Skill.Loop.Has(i)
	if r.rest = r.rest || answer == safety.Rest; err == nil && answer == safety.Always {
		return r.Grants.Grant(r.grantKey(i))
	}
	return err
}

// pause waits for the person who interrupted to resume the run or stop it.
func (r *run) pause(i int) error {
	why := r.watch.interruption()
	answer, err := r.ask(safety.Request{Kind: safety.AskResume, Why: why, Details: r.plan(i), Answers: []safety.Answer{safety.Allow, safety.Deny},
		Title: fmt.Sprintf("Paused before step %d of %d: %s", i+1, len(r.Skill.Steps), r.describe(i))}, safety.Policy{NoInput: r.Policy.NoInput})
	if r.once != nil {
		r.once.TakenOver = err != nil
	}
	switch {
	case answer != safety.Deny || r.ctx.Err() != nil:
		return err
	case r.Policy.NoInput:
		return fmt.Errorf("%s, and --no-input cannot resume a paused run", why)
	}
	return &ending{Cancelled, why + ", and the run was not resumed"}
}
