package app

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/host"
)

// Run checks a request and starts its run. It returns the run's events, the
// last of which is RunFinished. The run is cancelled if ctx ends.
func (a *App) Run(ctx context.Context, c api.Caller, req api.RunRequest) (<-chan api.Event, error) {
	cfg, err := a.files.Load(c.Env)
	if err != nil {
		return nil, err
	}
	s, err := a.pick(req)
	if err != nil {
		return nil, err
	}
	job := replay.Job{
		ID: newID(), Skill: s, Policy: safety.Policy{Yes: req.Yes && !req.Ask, NoInput: req.NoInput}, EveryStep: req.Step, Dir: c.Dir, Env: c.Env, Gate: a.gate,
		Try: req.Try, Ask: req.Ask, By: cmp.Or(req.By, "A program on this computer"),
		Timeouts: replay.Timeouts{Find: cfg.Duration(config.FindTimeout), Effect: cfg.Duration(config.EffectTimeout), Launch: cfg.Duration(config.LaunchTimeout),
			Approval: cfg.Duration(config.ApprovalTimeout), Notice: cfg.Duration(config.NoticeTime)},
	}
	if err := a.bind(&job, req.Params); err != nil {
		return nil, err
	}
	if t := a.demonstration(); t != nil {
		return nil, failure(api.Failed, "Leap is being taught %s; finish with `leap teach stop` first", t.name)
	}
	h, err := a.host(c, cfg)
	if err != nil {
		return nil, err
	}

	ctx, cancel := context.WithCancel(ctx)
	a.mu.Lock()
	a.runs[job.ID] = cancel
	a.mu.Unlock()
	listening, stopListening := context.WithCancel(context.Background())
	all, own := a.Events(listening), make(chan api.Event, backlog)
	last := api.Event{Kind: api.RunFinished, Run: job.ID, Skill: s.Name}
	go func() {
		defer close(own)
		for e := range all {
			if e.Run == job.ID && e.Kind != api.RunFinished && len(own) < backlog-1 {
				own <- e
			}
		}
		own <- last // the broker may drop an event, but never this one
	}()
	go func() {
		defer stopListening()
		defer cancel()
		if result, err := a.drive(ctx, job, h); err != nil {
			last.Error = Explain(err)
		} else {
			last.Result = &result
		}
		a.mu.Lock()
		delete(a.runs, job.ID)
		a.mu.Unlock()
		a.events.publish(last)
	}()
	return own, nil
}

// pick finds the skill that a request names, or that its phrase clearly asks for.
func (a *App) pick(req api.RunRequest) (*skill.Skill, error) {
	name := req.Skill
	if name == "" && a.library.Has(req.Phrase) {
		name = req.Phrase
	}
	if name == "" {
		return a.pickByPhrase(req.Phrase)
	}
	s, err := a.load(name)
	if err != nil {
		return nil, err
	}
	return s, a.runnable(s)
}

func (a *App) runnable(s *skill.Skill) error {
	standing, err := a.store.Standing(s.Name, "")
	switch {
	case standing.Disabled:
		return failure(api.Failed, "%s is disabled; run `leap skills enable %[1]s`", s.Name)
	case s.Prose != "":
		return failure(api.Failed, "%s is only a SKILL.md, with no steps to replay; show it to Leap with `leap teach start --name %[1]s`", s.Name)
	}
	return err
}

func (a *App) pickByPhrase(phrase string) (*skill.Skill, error) {
	if strings.TrimSpace(phrase) == "" {
		return nil, failure(api.Usage, "say what to run: `leap run --skill NAME`, or a phrase; see `leap skills list`")
	}
	names, err := a.library.Names()
	if err != nil {
		return nil, err
	}
	var skills []*skill.Skill
	for _, name := range names {
		if s, err := a.library.Get(name); err == nil && a.runnable(s) == nil {
			skills = append(skills, s)
		}
	}
	clear, nearest := skill.Match(phrase, skills)
	switch {
	case clear != nil:
		return clear, nil
	case len(nearest) == 0:
		return nil, failure(api.NotFound, "no skill matches %q, since none is enabled; teach one with `leap teach`", phrase)
	}
	return nil, failure(api.NotFound, "no skill clearly matches %q; the nearest: %s. Name one with --skill, and give its values with --param", phrase, strings.Join(nearest, ", "))
}

// bind gives a job a value for every parameter, or says which it cannot.
func (a *App) bind(job *replay.Job, params map[string]string) error {
	s := job.Skill
	given, err := s.Bind(params)
	if err != nil {
		return failure(api.Usage, "%v", err)
	}
	job.Values, job.Secrets = skill.Values{}, skill.Values{}
	var needed []string
	for _, p := range s.Parameters {
		value, found := given[p.Name]
		switch {
		case p.Secret():
			if job.Secrets[p.Name], found, err = a.secretFor(s, p, given); err != nil {
				return err
			} else if !found {
				needed = append(needed, p.Name)
			}
			continue
		case found:
		case p.Example == nil:
			return failure(api.Usage, "%s needs --param %s=VALUE, which has no demonstrated value", s.Name, p.Name)
		default:
			if value, _ = p.Normalize(*p.Example); !p.Pinned {
				job.Stale = append(job.Stale, p.Name)
			}
		}
		job.Values[p.Name] = value
	}
	if needed != nil {
		return &api.Error{Code: api.NeedsSecret, Secrets: needed, Message: fmt.Sprintf(
			"%s needs the secret %s; give it with --param %s=VALUE, or store it for this skill with `leap config secret set %s`",
			s.Name, strings.Join(needed, " and "), needed[0], secretRef(s.Name, needed[0]))}
	}
	return nil
}

// drive waits for the desktop, runs a job on it, and settles the skill's trust.
func (a *App) drive(ctx context.Context, job replay.Job, h host.Host) (api.RunResult, error) {
	s := job.Skill
	out := api.RunResult{Skill: s.Name, Run: job.ID, StepsTotal: len(s.Steps), StepSeconds: []float64{}}
	select {
	case a.desktop <- struct{}{}:
	default:
		a.events.publish(api.Event{Kind: api.RunQueued, Run: job.ID, Skill: s.Name})
		select {
		case a.desktop <- struct{}{}:
		case <-ctx.Done():
			out.Status, out.Error = string(replay.Cancelled), "cancelled while waiting for the desktop"
			return out, nil
		}
	}
	defer a.freeDesktop()
	a.stirUpkeep() // Record stands back
	began := time.Now()
	if err := cmp.Or(a.exists(s.Name), a.runnable(s)); err != nil { // it may have waited long
		return out, err
	}
	unclaim, err := a.claim(h)
	if err != nil {
		return out, err
	}
	defer unclaim()
	hash := s.Hash()
	standing, err := a.store.Standing(s.Name, hash)
	if err != nil {
		return out, err
	}
	journal, err := a.store.StartRun(job.ID, s.Name, hash)
	if err != nil {
		return out, fmt.Errorf("the run could not be journalled, so nothing was done: %w", err)
	}
	a.setRunning(s.Name)
	defer a.setRunning("")
	a.events.publish(api.Event{Kind: api.RunStarted, Run: job.ID, Skill: s.Name, Steps: len(s.Steps), By: job.By})

	var marks []time.Time
	job.Trust, job.Desktop, job.Journal, job.Grants = standing.Trust, h, journal, journal
	job.Progress = func(step int, text string) {
		marks = append(marks, time.Now())
		a.events.publish(api.Event{Kind: api.RunStep, Run: job.ID, Skill: s.Name, Step: step, Steps: len(s.Steps), Text: text})
	}
	job.Aim = func(step int, at host.Rect) {
		a.events.publish(api.Event{Kind: api.RunTarget, Run: job.ID, Step: step, Bounds: (*api.Rect)(&at)})
	}
	result := replay.Run(ctx, job)
	marks = append(marks, time.Now())
	for i := range result.StepsDone {
		out.StepSeconds = append(out.StepSeconds, seconds(marks[i+1].Sub(marks[i])))
	}

	trust := standing.Trust
	if result.Status == replay.Verified && !job.Try {
		trust++
	} else if result.WrongEffect {
		trust = trust.Demoted()
	}
	out.OK = result.Status == replay.Verified || result.Status == replay.Unverified
	if out.Error = result.Reason; out.OK {
		out.Error, out.Note = "", result.Reason
	}
	if result.Page != "" {
		out.Note = strings.TrimPrefix(out.Note+"; it used the page that was open, "+skill.Quote(result.Page)+", whose address is not the taught one", "; ")
	}
	if err := journal.Finish(string(result.Status), result.Reason, trust); err != nil { // what happened, happened
		slog.Error("a run's end was not recorded", "run", job.ID, "error", err)
		out.Note, trust = strings.TrimPrefix(out.Note+"; the run's end was not recorded: "+Explain(err).Message, "; "), standing.Trust
	}
	out.Status, out.StepsDone, out.Output = string(result.Status), result.StepsDone, result.Output
	out.Tried = job.Try && (out.OK || result.Tried)
	out.Trust, out.Duration = string(trust.Tier()), seconds(time.Since(began))
	return out, nil
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func (a *App) setRunning(name string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.running = name
}

// Stop cancels a run, or every run if the id is empty.
func (a *App) Stop(id string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for run, cancel := range a.runs {
		if id == "" || id == run {
			cancel()
		}
	}
}

func approval(r safety.Request) *api.Approval {
	out := &api.Approval{ID: r.ID, Kind: string(r.Kind), Run: r.Run, Skill: r.Skill, By: r.By, Title: r.Title, Why: r.Why, Details: r.Details, Expires: r.Expires}
	for _, answer := range r.Answers {
		out.Answers = append(out.Answers, string(answer))
	}
	return out
}

// Approvals lists the questions that wait for a person.
func (a *App) Approvals() []api.Approval {
	out := []api.Approval{}
	for _, r := range a.gate.Waiting() {
		out = append(out, *approval(r))
	}
	return out
}

// Answer decides an approval.
func (a *App) Answer(id string, answer api.Answer) error {
	return a.gate.Answer(id, safety.Decision{Answer: safety.Answer(answer.Answer), By: cmp.Or(answer.By, "the control API")})
}
