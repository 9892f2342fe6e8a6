package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/store"
	"github.com/leap-app/leap/copilot"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const (
	// glance is how long a hint is on screen before Tab accepts it. An earlier Tab was not meant for it.
	glance = 150 * time.Millisecond
	// readTime is how long a hint must have shown for going on without it to count as ignoring it.
	readTime = 700 * time.Millisecond
	// offerTime is how long a hint stays that is worth reading twice.
	offerTime = 20 * time.Second
)

// shownHint is a hint that has been offered, and what came of it.
type shownHint struct {
	hint    copilot.Hint
	level   copilot.Level
	verdict copilot.Verdict
	failure string
}

func (p *assistant) lastShown() shownHint {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.last
}

// offer shows a hint, and carries it out if it is accepted. since is the input that it answers.
// It reports whether the person wants no hint until they have done something else.
func (a *App) offer(ctx context.Context, cfg config.Config, w *watching, s copilot.Situation, h copilot.Hint, level copilot.Level, since time.Time) (dismissed bool) {
	p := &a.copilot
	req := api.Hint{ID: newID(), Text: h.Text, Key: cfg.String(config.AcceptChord), Never: cfg.String(config.NeverChord), Explicit: level == copilot.Suggest, Beside: beside(ctx, w.desk, s, h)}
	if key := cfg.String(config.AcceptKey); h.Plain && key != "none" {
		req.Key, req.ArmSeconds = key, glance.Seconds()
	}
	if req.Key == "none" {
		return false
	}
	if runes := []rune(req.Text); len(runes) > maxHint {
		req.Text = string(runes[:maxHint-1]) + "…"
	}
	shown := shownHint{hint: h, level: level, verdict: copilot.Verdict{ID: req.ID, At: time.Now(), Key: h.Key, Kind: h.Kind}}
	outcome := api.HintAccepted
	if level != copilot.Auto {
		lasts := map[bool]time.Duration{true: offerTime, false: hintTime}[h.Kind == copilot.Rest || h.Kind == copilot.Ask || h.Kind == copilot.Other]
		var err error
		if outcome, err = a.showHint(ctx, w.desk, req, lasts, func() bool {
			if latest, _ := p.stillness(); latest != since || a.recorder.watching.Load() != w || len(a.desktop) > 0 {
				return false
			}
			_, now := w.session.Front(time.Time{})
			if now == nil || now.Window.ID != s.Scene.Window.ID || now.URL != s.Scene.URL || focusOf(now) != focusOf(s.Scene) {
				return false
			}
			p.mu.Lock()
			defer p.mu.Unlock()
			p.last = shown
			return true
		}); err != nil {
			return false
		}
	}
	if outcome == api.HintDropped && time.Since(shown.verdict.At) < readTime {
		if latest, _ := p.stillness(); latest == since { // the screen changed, or its key cannot be caught
			sleep(ctx, readTime)
		}
		return false
	}
	shown.verdict.Outcome = cmp.Or(map[string]copilot.Outcome{api.HintAccepted: copilot.Accepted, api.HintDismissed: copilot.Rejected, api.HintNever: copilot.Never}[outcome], copilot.Ignored)
	if outcome == api.HintAccepted {
		switch err := a.carryOut(ctx, cfg, w, s, h); {
		case errors.Is(err, errMoved):
			a.passOn(w.desk, req.Key)
			return false
		case errors.Is(err, errDeclined):
			shown.verdict.Outcome = copilot.Rejected
		case err != nil:
			shown.failure = Explain(err).Message
			a.events.publish(api.Event{Kind: api.HintFailed, Hint: &req, Text: shown.failure})
		default:
			shown.verdict.Saved = h.Save
			defer p.stirred()
		}
	}
	p.thinking.Lock()
	defer p.thinking.Unlock()
	// A value comes back if the person only clicked in its field, and is then still one hint.
	key := occasion(s, h)
	shown.verdict.ID = cmp.Or(p.offered.verdicts[key], shown.verdict.ID)
	p.offered.verdicts[key], p.offered.spent[key] = shown.verdict.ID, h.Kind != copilot.Fill || outcome != api.HintDropped
	if h.Passing && shown.verdict.Outcome == copilot.Ignored {
		shown.verdict.Outcome = ""
	}
	a.noteVerdict(w.history, shown)
	return outcome == api.HintDismissed || outcome == api.HintNever
}

func focusOf(scene *host.Scene) host.Ref {
	if i := scene.Focus(); i >= 0 {
		return scene.Nodes[i].Ref
	}
	return ""
}

// beside returns what a hint stands after: the caret, its target or the focused control. With none, it is at the top of the window.
func beside(ctx context.Context, desk host.Host, s copilot.Situation, h copilot.Hint) *api.Rect {
	const line = 24
	el := h.Target
	if i := s.Scene.Focus(); el.Ref == "" && i >= 0 && s.Scene.Nodes[i].Role.IsControl() && !s.Scene.Nodes[i].Is(host.Offscreen) {
		el = s.Scene.Nodes[i].Element
	}
	b := el.Bounds
	if h.Kind == copilot.Fill || el.Role == host.TextArea {
		if caret := caretIn(ctx, desk, el); host.Rect(*caret) != b {
			return caret
		}
		b.W = 0 // an empty field may not say where its caret is
	} else if w := s.Scene.Window.Bounds; b.Empty() {
		b = host.Rect{X: w.X + w.W/3, Y: w.Y + 5*line, H: line}
	}
	return &api.Rect{X: b.X + b.W, Y: b.Y, W: 1, H: min(b.H, 2*line)}
}

// noteVerdict keeps feedback. p.thinking must be held.
func (a *App) noteVerdict(history *store.History, shown shownHint) {
	p := &a.copilot
	p.mu.Lock()
	p.last = shown
	p.proposals = slices.DeleteFunc(p.proposals, func(x proposal) bool { return x.Key == shown.hint.Key })
	p.mu.Unlock()
	if p.stale.Load() || shown.verdict.Outcome == "" { // if stale, it is about something that has been forgotten
		return
	}
	p.manners.Note(shown.verdict)
	if err := history.SaveVerdict(shown.verdict); err != nil {
		slog.Error("feedback on a hint was not saved", "error", err)
	}
}

// noticeCorrection changes the verdict on the last hint if its field was then left with another value. p.thinking must be held.
func (a *App) noticeCorrection(w *watching, moments []copilot.Moment) {
	shown := a.copilot.lastShown()
	if outcome := shown.verdict.Outcome; shown.hint.Kind != copilot.Fill || outcome != copilot.Accepted && outcome != copilot.Ignored {
		return
	}
	var entered []copilot.Moment
	for _, m := range moments {
		if m.At.Before(shown.verdict.At) || m.Action == "" || m.Kind == perceive.Switch || m.Copied != nil {
			continue
		} else if m.Action == shown.hint.Key {
			entered = []copilot.Moment{m}
			continue
		}
		if entered != nil && strings.TrimSpace(copilot.Timeline(entered)[0].Text) != shown.hint.Text {
			shown.verdict.Outcome, shown.verdict.Saved = copilot.Corrected, 0
			a.noteVerdict(w.history, shown)
		}
		return
	}
}

// LastHint says what the last hint was, and why it was made.
func (a *App) LastHint() (api.LastHint, error) {
	last := a.copilot.lastShown()
	return api.LastHint{At: last.verdict.At, Kind: string(last.hint.Kind), Text: last.hint.Text, Why: last.hint.Why, Chance: hundredths(last.hint.P),
		Level: string(last.level), Outcome: string(last.verdict.Outcome), Error: last.failure}, nil
}

// NeverHint keeps the last hint, and its like, from being shown again.
func (a *App) NeverHint() error {
	history, err := a.heldHistory()
	p := &a.copilot
	last := p.lastShown()
	if history == nil || last.hint.Key == "" {
		return cmp.Or(err, failure(api.NotFound, "no hint has been shown since Leap started"))
	}
	if err := a.EndHint(api.HintEnd{ID: last.verdict.ID, Outcome: api.HintNever}); err != nil { // it may still show
		return err
	}
	if last.verdict.Outcome == copilot.Accepted {
		last.verdict.ID, last.verdict.Saved = newID(), 0 // what it saved still counts
	}
	last.verdict.Key, last.verdict.Outcome = last.hint.Key, copilot.Never
	p.thinking.Lock()
	defer p.thinking.Unlock()
	a.noteVerdict(history, last)
	return nil
}

// UnmuteHints forgets the feedback that keeps hints away.
func (a *App) UnmuteHints() error {
	history, err := a.heldHistory()
	if history == nil {
		return err
	}
	defer a.copilot.stale.Store(true)
	return history.Unmute()
}
