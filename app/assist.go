package app

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/leap-app/leap/agent/assist"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/copilot/predict"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// nameEvery is the rest between two requests for a demonstration's name. It grows with each.
const nameEvery = 500 * time.Millisecond

// assisting returns the helper for an item of llm.helps, if that is on in the settings as they are now.
func (a *App) assisting(c api.Caller, what string) (h assist.Helper, on bool) {
	if cfg, err := a.files.Load(c.Env); err == nil {
		if h.Model = a.helper(c, cfg, what); h.Model != nil {
			h.Redact = a.redactor(c).Redact
		}
	}
	return h, h.Model != nil
}

// interpret has a model find the skill and the values of a phrase that matches none by itself.
// It returns a nil skill if there is no model, no answer or no match.
func (a *App) interpret(ctx context.Context, c api.Caller, req api.RunRequest) (*skill.Skill, map[string]string) {
	// What a model picks is always approved first, so there must be somebody to ask.
	if req.Skill != "" || req.Each != nil || req.NoInput {
		return nil, nil
	}
	h, on := a.assisting(c, "values")
	if !on {
		return nil, nil
	}
	skills, err := a.runnableSkills()
	if err != nil || len(skills) == 0 {
		return nil, nil
	}
	s, values, err := h.Pick(ctx, req.Phrase, skills)
	if err != nil {
		slog.Warn("the model did not read a phrase", "error", err)
	}
	if s == nil {
		return nil, nil
	}
	given, _ := s.Bind(req.Params) // bind reports what is wrong with them
	maps.DeleteFunc(values, func(name, _ string) bool { _, has := given[name]; return has })
	maps.Copy(values, req.Params)
	return s, values
}

// naming is a model's name for a demonstration. It is asked for while that goes on, so that saving never waits.
type naming struct {
	mu    sync.Mutex
	draft *skill.Skill // the latest, if it has not been named
	name  string
}

func (n *naming) note(draft *skill.Skill) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.draft = draft
}

func (n *naming) latest() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.name
}

// keepNaming names a demonstration's drafts until it stops, or the model fails.
func (a *App) keepNaming(t *teaching) {
	ctx, cancel := context.WithCancel(context.Background())
	go func() { <-t.stopped; cancel() }()
	for n, rest := &t.naming, nameEvery; ; {
		if sleep(ctx, rest); ctx.Err() != nil {
			return
		}
		n.mu.Lock()
		draft := n.draft
		n.draft = nil
		n.mu.Unlock()
		if draft == nil {
			continue
		}
		h, on := a.assisting(t.caller, "names")
		if !on {
			return
		}
		name, err := h.Name(ctx, t.goal, draft)
		if err != nil {
			return
		}
		n.mu.Lock()
		n.name, rest = name, rest+nameEvery
		n.mu.Unlock()
	}
}

// linkSeen is linkCauses for a demonstration that has stopped. Its doubts may go to a model, with their frames.
func (a *App) linkSeen(t *teaching) []perceive.Entry {
	cfg, err := a.files.Load(t.caller.Env)
	if err != nil || t.film.recorder == nil || !cfg.Bool(config.Pictures) {
		return a.linkCauses(t.timeline)
	}
	h, on := a.assisting(t.caller, "vision")
	if !on {
		return a.linkCauses(t.timeline)
	}
	ctx, cancel := context.WithTimeout(context.Background(), assist.JudgeTime)
	defer cancel()
	m, _ := a.recallWorld()
	return m.Link(ctx, t.timeline, assist.Judge{Helper: h, Frame: func(e perceive.Entry) []byte { return t.film.recorder.Before(t.timeline, e) }})
}

// modelGuesser is the copilot's L3. It sends actions, which have labels and no values.
type modelGuesser struct{ app *App }

// Deadline implements predict.Predictor.
func (modelGuesser) Deadline() time.Duration { return assist.NextTime }

// Predict implements predict.Predictor.
func (g modelGuesser) Predict(ctx context.Context, s *predict.Situation, b *predict.Ballot) {
	a := g.app
	// Nobody has called, so only Leap's own settings count, and no vendor's variable.
	h, on := a.assisting(api.Caller{Env: slices.DeleteFunc(os.Environ(), func(kv string) bool { return !strings.HasPrefix(kv, "LEAP_") })}, "hints")
	w := a.recorder.watching.Load()
	if !on || w == nil {
		return
	}
	var actions []string
	allowed := map[string]bool{}
	for _, e := range s.Recent() {
		if _, known := allowed[e.Action]; !known { // a rule may be newer than the action
			found, _ := w.history.Latest(e.Action) // what is not found is not sent
			allowed[e.Action] = len(found) > 0 && found[0].Entry.Kind != perceive.Command && mayTell(w.rules, found[0].Entry.Place)
		}
		if allowed[e.Action] {
			actions = append(actions, e.Action)
		}
	}
	if len(actions) < 2 {
		return
	}
	a.copilot.answerBy.Store(time.Now().Add(assist.NextTime + 2*lookEvery).UnixNano())
	if action, chance, err := h.Next(ctx, actions); err == nil {
		b.Vote(predict.Guess{Action: action, P: chance, Why: "the model expects it"})
	}
}

func mayTell(rules *perceive.Rules, p perceive.Place) bool {
	return !rules.Restricts(p.App) && rules.Allows(host.Window{App: p.App, Title: p.Title}, p.URL)
}
