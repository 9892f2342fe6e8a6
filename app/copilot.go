package app

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/store"
	"github.com/leap-app/leap/copilot"
	"github.com/leap-app/leap/copilot/predict"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const (
	// maxDeeds is how much of the history is predicted from and mined.
	maxDeeds = 100_000
	// The screen is looked at every lookEvery, for lookFor after the pause: an app may be slow to answer.
	lookEvery, lookFor = 100 * time.Millisecond, 4 * time.Second
	// rebuildAfter is how soon what has expired from the history is also unlearned.
	rebuildAfter = 24 * time.Hour
	batteryEvery = time.Minute
)

// assistant is the copilot's part of the app. One goroutine, assist, makes and carries out hints.
type assistant struct {
	memory copilot.Memory
	bell   chan struct{} // holds one: the person has done something
	stale  atomic.Bool   // the history or the feedback has been changed under it
	acting atomic.Bool   // a hint has the desktop, and Record goes on meanwhile
	// answerBy is when the model's guess is due, in Unix nanoseconds. The looking goes on until then.
	answerBy atomic.Int64

	mu        sync.Mutex // guards the fields up to thinking, and is never held for long
	pace      copilot.Pace
	lastInput time.Time
	typed     bool // since the focus last moved
	proposals []proposal
	last      shownHint

	thinking sync.Mutex // guards the rest
	advisor  *copilot.Advisor
	manners  copilot.Manners
	built    time.Time
	battery  time.Time // when it was last looked at
	offered  offers
	tables   tables
}

// proposal is a hint that something other than the timeline has given rise to.
type proposal struct {
	copilot.Hint
	until time.Time
}

// watching is Record's session, with all that belongs to it.
type watching struct {
	session *perceive.Session
	rules   *perceive.Rules
	desk    host.Host
	history *store.History
}

// hear notes an event of the person's. It is called for each, and does next to nothing.
func (p *assistant) hear(e host.Event) {
	if e.Kind == host.PointerMove || e.Kind == host.KeysShown {
		return
	}
	p.mu.Lock()
	if p.lastInput = e.At; e.Kind == host.PointerDown || e.Kind == host.KeyDown {
		p.pace.Note(e.At)
		_, name := e.Key.Split()
		p.typed = e.Kind == host.KeyDown && name != "tab" && name != "return" && (p.typed || e.Text != "")
	}
	p.mu.Unlock()
	ring(p.bell)
}

// stillness returns when the person last did something, and how long they must be still for it to be a pause.
func (p *assistant) stillness() (since time.Time, pause time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lastInput, p.pace.Pause()
}

// stirred counts something that Leap has done, or been told of, as input.
func (p *assistant) stirred() {
	p.mu.Lock()
	p.lastInput = time.Now()
	p.mu.Unlock()
	ring(p.bell)
}

// propose has a hint offered at a pause within some time, if manners allow.
func (a *App) propose(h copilot.Hint, within time.Duration) {
	p := &a.copilot
	p.mu.Lock()
	p.proposals = append(slices.DeleteFunc(p.proposals, func(old proposal) bool { return old.Key == h.Key }), proposal{h, time.Now().Add(within)})
	p.mu.Unlock()
	p.stirred()
}

// assist offers a hint at each pause, until ctx ends.
func (a *App) assist(ctx context.Context) {
	p := &a.copilot
	for {
		select {
		case <-ctx.Done():
			return
		case <-p.bell:
		}
		cfg, err := a.files.Load(os.Environ())
		if err != nil || !cfg.Bool(config.Hints) || a.opts.FrontEnd == nil || !cfg.Bool(config.Windows) {
			sleep(ctx, time.Second)
			continue
		}
		for ctx.Err() == nil {
			since, pause := p.stillness()
			if still := time.Since(since); still < pause {
				sleep(ctx, pause-still)
			} else if still > pause+lookFor && time.Now().UnixNano() > p.answerBy.Load() || a.considerHint(ctx, cfg, since) {
				break
			} else {
				sleep(ctx, lookEvery)
			}
		}
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}

// considerHint offers the best hint, if there is one, and reports whether there is no more to do until the next input.
func (a *App) considerHint(ctx context.Context, cfg config.Config, since time.Time) (done bool) {
	w := a.recorder.watching.Load()
	if w == nil || len(a.desktop) > 0 || len(a.gate.Waiting()) > 0 {
		return true
	}
	h, level, s, err := a.chooseHint(ctx, cfg, w, since)
	if err != nil {
		slog.Error("no hints can be made", "error", err)
		return true
	}
	return level != copilot.Silent && a.offer(ctx, cfg, w, s, h, level, since)
}

// situation returns how things stand. Its Scene is nil if no hint may be shown there. p.thinking must be held.
func (a *App) situation(w *watching, since time.Time) (s copilot.Situation, err error) {
	p := &a.copilot
	if p.stale.Swap(false) || p.advisor == nil || time.Now().Round(0).Sub(p.built) > rebuildAfter {
		if err := p.rebuild(w.history, modelGuesser{a}); err != nil {
			p.stale.Store(true)
			return s, err
		}
	}
	if a.opts.OnBattery != nil && time.Since(p.battery) > batteryEvery {
		p.battery = time.Now()
		p.advisor.Shed(a.opts.OnBattery())
	}
	s.Now = time.Now()
	s.Moments, s.Version = p.memory.Since(s.Now.Add(-keepValues))
	s.Windows, s.Scene = w.session.Front(since)
	p.mu.Lock()
	defer p.mu.Unlock()
	s.Typed = p.typed
	return s, nil
}

// rebuild learns afresh all that the history holds. p.thinking must be held.
func (p *assistant) rebuild(history *store.History, extra ...predict.Predictor) error {
	deeds, err := history.Deeds(maxDeeds)
	if err != nil {
		return err
	}
	verdicts, err := history.Verdicts()
	if err != nil {
		return err
	}
	p.advisor = copilot.NewAdvisor(deeds, func(action string) (perceive.Entry, bool) {
		found, _ := history.Latest(action) // without it there is no hint
		if len(found) == 0 {
			return perceive.Entry{}, false
		}
		return found[0].Entry, true
	}, extra...)
	p.manners, p.tables, p.built, p.battery = copilot.Manners{}, tables{}, time.Now().Round(0), time.Time{}
	for _, v := range verdicts {
		p.manners.Note(v)
	}
	return nil
}

// chooseHint returns the hint to offer now, unless it has been offered on this occasion.
func (a *App) chooseHint(ctx context.Context, cfg config.Config, w *watching, since time.Time) (h copilot.Hint, level copilot.Level, s copilot.Situation, err error) {
	p := &a.copilot
	p.thinking.Lock()
	defer p.thinking.Unlock()
	if s, err = a.situation(w, since); err != nil {
		return h, level, s, err
	}
	p.advisor.Learn(s.Moments, s.Version)
	a.noticeCorrection(w, s.Moments)
	if a.readCopiedTable(ctx, w); s.Scene == nil {
		return h, level, s, nil
	}
	s.Tables = a.tablesFor(ctx, w, s)
	hints := p.advisor.Advise(s)
	p.mu.Lock()
	p.proposals = slices.DeleteFunc(p.proposals, func(x proposal) bool { return s.Now.After(x.until) })
	for _, x := range p.proposals {
		hints = append(hints, x.Hint)
	}
	p.mu.Unlock()
	p.offered.follow(s.Moments)
	hints = slices.DeleteFunc(hints, func(h copilot.Hint) bool { return p.offered.spent[occasion(s, h)] })
	h, level = p.manners.Choose(hints, s.Now, copilot.Limits{Hourly: cfg.Number(config.HintBudget), Auto: cfg.Bool(config.AutoHints)})
	return h, level, s, nil
}

// offers are the hints that have been shown since the person's last action, by their occasions.
type offers struct {
	since    time.Time
	verdicts map[string]string // their ids
	spent    map[string]bool   // those that are not to be shown again
}

// follow starts afresh if there has been another action.
func (o *offers) follow(moments []copilot.Moment) {
	var last time.Time
	for _, m := range moments {
		if m.Action != "" && m.Kind != perceive.Switch {
			last = m.At
		}
	}
	if o.spent == nil || !last.Equal(o.since) {
		*o = offers{last, map[string]string{}, map[string]bool{}}
	}
}

func occasion(s copilot.Situation, h copilot.Hint) string {
	return fmt.Sprint(h.Key, h.Text, h.Target.Ref, s.Scene.Window.ID)
}

// CopilotStats says how hints have fared.
func (a *App) CopilotStats() (stats api.CopilotStats, err error) {
	history, err := a.heldHistory()
	if history == nil {
		return stats, err
	}
	verdicts, err := history.Verdicts()
	counts := map[copilot.Outcome]*int{copilot.Accepted: &stats.Accepted, copilot.Ignored: &stats.Ignored, copilot.Corrected: &stats.Corrected,
		copilot.Rejected: &stats.Rejected, copilot.Never: &stats.Rejected}
	for _, v := range verdicts {
		if n := counts[v.Outcome]; n != nil {
			*n, stats.Shown, stats.SecondsSaved = *n+1, stats.Shown+1, stats.SecondsSaved+v.Saved.Round(time.Second/2).Seconds()
		}
	}
	stats.Precision = hundredths(float64(stats.Accepted) / float64(max(stats.Shown, 1)))
	return stats, err
}
