// Package replay runs a skill on a desktop, with no model.
//
// Each step goes: wait, locate, gate, journal, act, check the effect. Whatever
// is missing, ambiguous or not seen ends the run with a halt that says what was
// expected and what was there. An action is never repeated on a guess.
package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// Desktop is the part of a host that replay needs.
type Desktop interface {
	host.Observer
	host.Reader
	host.Actor
}

// Journal records a run as it goes. A step acts only once Begin has made it durable.
type Journal interface {
	Begin(step int, text string, commits bool) error
	End(step int, seen string) error
}

// Grants remembers the risky steps that the person has allowed for good.
type Grants interface {
	Granted(key string) (bool, error)
	Grant(key string) error
}

// Timeouts bound each kind of waiting.
type Timeouts struct {
	Find     time.Duration // for a window or an element
	Effect   time.Duration // for what must follow a step
	Launch   time.Duration // for an app to start or a page to open
	Approval time.Duration
	Notice   time.Duration
}

// Job is one run of a skill.
type Job struct {
	ID    string
	Skill *skill.Skill
	// Values has every parameter that is not a secret, and Secrets the rest.
	Values, Secrets skill.Values
	// Stale names the unpinned parameters that hold their demonstrated value.
	// Someone must see those before they are used.
	Stale []string

	Trust     safety.Trust
	Policy    safety.Policy
	EveryStep bool   // ask at each step, whatever the trust
	Ask       bool   // have the plan approved first, whatever the trust
	Try       bool   // stop before the first step that commits
	DryRun    bool   // point at each target, and do nothing
	Approved  bool   // a batch's approval covers this run and every step of it
	By        string // who wants the run

	Dir string   // the folder and environment in which to launch apps
	Env []string //

	Desktop  Desktop
	Gate     *safety.Gate
	Journal  Journal
	Grants   Grants
	Timeouts Timeouts
	// Progress is told of each step as it begins. May be nil.
	Progress func(step int, text string)
	// Aim is told where a step's target has been found. May be nil.
	Aim func(step int, at host.Rect)
}

// Status is how a run ended.
type Status string

// The ways in which a run ends.
const (
	Verified   Status = "verified"   // every expected effect was seen
	Unverified Status = "unverified" // every step was done, but nothing showed the outcome
	Halted     Status = "halted"
	Denied     Status = "denied"
	Cancelled  Status = "cancelled"
)

// Result is what became of a run. It never holds a secret.
type Result struct {
	Status    Status
	StepsDone int
	// Output is what the app was last seen to say or do.
	Output string
	// Reason says why the run was not verified.
	Reason string
	// Page is the page that the run began on, if that was not the skill's own starting page.
	Page string
	// WrongEffect says that a step acted and what followed was not what should.
	WrongEffect bool
	// Committed says that a step which commits was begun, so the run must not be repeated unasked.
	Committed bool
	// Tried says that a Try was Cancelled only because it came to a commit.
	Tried bool
}

// halt is a step's refusal to go on.
type halt struct {
	expected, seen string
	acted          bool // the step acted, and this is about its effect
}

func (h *halt) Error() string { return fmt.Sprintf("expected %s; saw %s", h.expected, h.seen) }

func unmet(expected, seen string, args ...any) *halt {
	return &halt{expected: expected, seen: fmt.Sprintf(seen, args...)}
}

// ending stops a run with a status other than Halted.
type ending struct {
	status Status
	reason string
}

func (e *ending) Error() string { return e.reason }

var errTried = errors.New("the try has come to a commit")

// run is the state of one Job.
type run struct {
	Job
	ctx   context.Context
	watch *watcher
	known skill.Values // Values, and the variables read so far

	windows    map[string]uint64 // the window last used in each app
	settled    map[uint64]bool   // windows that are known to have stopped moving
	recent     *recent
	lastPage   *host.Scene    // before the last step that had something to check
	filled     []filled       // since the last commit
	appending  map[int]string // by step: what its field held before it began
	rest       bool           // the person allowed the rest of the run
	answered   bool           // a person has just answered a question
	startedUp  bool           // the starting page has been seen to
	committed  bool
	otherPage  string
	unverified string
	output     string
}

// Run carries out a job. It returns when the last effect has been seen, or at
// the first thing that is not as it should be.
func Run(ctx context.Context, job Job) Result {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	r := &run{Job: job, ctx: ctx, known: skill.Values{}, windows: map[string]uint64{}, settled: map[uint64]bool{}, appending: map[int]string{}}
	maps.Copy(r.known, job.Values)
	done, err := r.steps()
	result := Result{Status: Verified, StepsDone: done, Output: r.redact(r.output), Page: r.redact(r.otherPage), Committed: r.committed}
	var h *halt
	var end *ending
	switch where := r.where(done); {
	case err == nil && r.unverified != "":
		result.Status, result.Reason = Unverified, r.unverified
	case err == nil:
	case errors.Is(err, errTried):
		result.Status, result.Tried, result.Reason = Cancelled, true, fmt.Sprintf("stopped %s: it commits, and this was only a try", where)
	case errors.As(err, &end):
		result.Status, result.Reason = end.status, fmt.Sprintf("%s %s: %s", end.status, where, end.reason)
	case ctx.Err() != nil:
		result.Status, result.Reason = Cancelled, "cancelled "+where
	default:
		result.Status, result.Reason = Halted, fmt.Sprintf("halted %s: %v", where, err)
		result.WrongEffect = errors.As(err, &h) && h.acted
	}
	result.Reason = r.redact(result.Reason)
	return result
}

func (r *run) where(step int) string {
	step = min(step, len(r.Skill.Steps)-1)
	return fmt.Sprintf("at step %d of %d (%s)", step+1, len(r.Skill.Steps), r.describe(step))
}

func (r *run) describe(step int) string { return r.Skill.Steps[step].Describe(r.known) }

// redact removes secrets that an app has echoed from text that is about to leave the run.
func (r *run) redact(text string) string {
	for _, secret := range r.Secrets {
		for _, form := range []string{secret, host.Tidy(secret), strings.Trim(skill.Quote(secret), `"`), strings.Trim(skill.Quote(host.Tidy(secret)), `"`)} {
			if len(form) > 2 {
				text = strings.ReplaceAll(text, form, "•••")
			}
			for n := min(len(form), len(text)) - 1; n > 2 && strings.Contains(text, "…"); n-- { // where a long line was cut short
				text = strings.ReplaceAll(text, form[:n]+"…", "•••")
			}
		}
	}
	return text
}

func (r *run) steps() (done int, err error) {
	if err := r.approveRun(); err != nil {
		return 0, err
	}
	if r.watch, err = watch(r.ctx, r.Desktop); err != nil {
		return 0, err
	}
	if r.answered {
		r.watch.ignore()()
	}
	for i := range r.Skill.Steps {
		if r.Progress != nil {
			r.Progress(i+1, r.describe(i))
		}
		for approved := false; ; {
			if err = r.step(i, &approved); !errors.Is(err, errInterrupted) {
				break
			}
			if err = r.pause(i); err != nil {
				break
			}
		}
		if err != nil {
			return i, err
		}
	}
	return len(r.Skill.Steps), nil
}

// step does one step. It returns errInterrupted only where doing it again is harmless.
func (r *run) step(i int, approved *bool) error {
	st := &r.Skill.Steps[i]
	if r.Try && r.commits(st) {
		_, err := r.findShown(i) // that its target is there is worth knowing
		return cmp.Or(err, errTried)
	}
	if req, asks := r.question(i); asks && !*approved {
		// Nothing at all is done before the first approval. Later ones wait
		// until there is something to approve.
		if i > 0 && !r.Policy.Yes {
			if _, err := r.findShown(i); err != nil {
				return err
			}
		}
		if err := r.approveStep(i, req); err != nil {
			return err
		}
		*approved = true
	}
	v, err := r.findShown(i)
	if err != nil {
		return err
	}
	if err := r.prepare(st, v); err != nil {
		return err
	}
	before, err := r.baseline(st, v)
	if err != nil {
		return err
	}
	if err := r.Journal.Begin(i+1, r.redact(r.describe(i)), r.commits(st)); err != nil {
		return fmt.Errorf("the step could not be journalled, so it was not done: %w", err)
	}
	r.committed = r.committed || r.commits(st)
	skipped, err := r.act(i, st, v)
	if err != nil {
		return err
	}
	// From here on the step has happened, and the person's input pauses only the next.
	defer r.watch.hold()()
	seen := ""
	if !skipped {
		if seen, err = r.check(i, st, before); err != nil {
			return err
		}
	}
	if r.commits(st) {
		r.filled = nil
	}
	if i == len(r.Skill.Steps)-1 {
		if err := r.holdsSteady(); err != nil {
			return err
		}
	}
	if seen != "" && (i == len(r.Skill.Steps)-1 || slices.ContainsFunc(st.Expect, func(e skill.Expect) bool { return e.Text != "" })) {
		r.output = seen
	}
	if err := r.Journal.End(i+1, r.redact(seen)); err != nil {
		return fmt.Errorf("the step was done, but that could not be journalled: %w", err)
	}
	return nil
}

// findShown is find, and tells Aim of the target.
func (r *run) findShown(i int) (view, error) {
	v, err := r.find(&r.Skill.Steps[i])
	if el := v.target.Element; err == nil && r.Aim != nil && !el.Bounds.Empty() && !el.Is(host.Offscreen) {
		r.Aim(i+1, el.Bounds)
	}
	return v, err
}

// commits also goes by a label that is a parameter, which may say "Delete" this time.
func (r *run) commits(st *skill.Step) bool { return st.Commits || st.Risk(r.known) != "" }
