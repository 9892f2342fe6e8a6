package app

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/atomicfile"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/store"
	"github.com/leap-app/leap/copilot/tidy"
	"github.com/leap-app/leap/host/perceive"
)

const (
	// A session holds its whole timeline in memory, so Record begins another at
	// a pause once one is this long or this old, and at any time at ten times the length.
	segmentEntries = 200
	segmentTime    = time.Hour
	segmentPause   = 10 * time.Second

	keepValues = 24 * time.Hour
	maxHistory = 200_000 // actions
	pruneEvery = 10 * time.Minute

	// Front ends are told to look for routines when the person rests, and no more often than mining deserves.
	routinePause = 2 * time.Second
	miningRest   = 200 // times as long as it last took

	historyDir   = "history"
	recordSwitch = "on" // in historyDir; exists while Record is on
)

// recorder is Record: watching in the background, into a database of its own
// so that backups can leave it out.
type recorder struct {
	on, paused atomic.Bool
	watching   atomic.Pointer[watching] // nil while there is no session
	moved      tidy.Mover

	mu        sync.Mutex     // guards the rest, and serialises changes to on
	history   *store.History // nil until it is needed
	session   *perceive.Session
	rules     *perceive.Rules
	release   func()
	began     time.Time
	length    atomic.Int64 // of the session's timeline
	pruned    time.Time
	tidied    time.Time // the input after which memory was last given back
	mined     time.Time // when front ends were last told to look for routines
	announced int       // the version of the copilot's memory then
}

// SetRecord switches Record on or off, for later launches too. If it cannot watch, it stays off.
func (a *App) SetRecord(on bool) (api.Status, error) {
	r, path := &a.recorder, a.opts.Profile.Path(historyDir, recordSwitch)
	r.mu.Lock()
	defer r.mu.Unlock()
	defer a.events.publish(api.Event{Kind: api.StatusChanged})
	r.on.Store(on)
	r.paused.Store(false)
	_, err := a.openHistory(on)
	if err == nil {
		err = a.alignRecording()
	}
	if on && err == nil {
		err = atomicfile.Write(path, nil)
	}
	if !on || err != nil {
		r.on.Store(false)
		r.stop()
		if gone := os.Remove(path); !errors.Is(gone, fs.ErrNotExist) {
			err = errors.Join(err, gone)
		}
	}
	return a.Status(), err
}

// Pause stops all watching, by teaching and by Record, or starts it again.
func (a *App) Pause(pause bool) (api.Status, error) {
	r := &a.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := a.TeachPause(pause); err != nil && !r.on.Load() {
		return api.Status{}, failure(api.Failed, "nothing is being watched, so there is nothing to pause or resume")
	}
	defer a.events.publish(api.Event{Kind: api.StatusChanged})
	r.paused.Store(pause && r.on.Load())
	err := a.alignRecording()
	return a.Status(), err
}

// alignRecording starts, renews or stops watching, to agree with the switches
// and with what else has the desktop. r.mu must be held.
func (a *App) alignRecording() error {
	r := &a.recorder
	if !r.on.Load() || r.paused.Load() || len(a.desktop) > 0 && !a.copilot.acting.Load() {
		r.stop()
		return nil
	}
	cfg, err := a.files.Load(os.Environ())
	if err != nil { // its privacy rules are unknown
		r.stop()
		return err
	}
	if r.session != nil {
		n := r.length.Load()
		long := (n >= segmentEntries || n > 0 && time.Since(r.began) > segmentTime) && time.Since(r.session.LastInput()) > segmentPause
		if !long && n < 10*segmentEntries && !r.session.Broken() {
			return r.rules.Set(privacyRules(cfg, nil))
		}
		r.stop()
	}
	history, err := a.openHistory(true)
	if err != nil {
		return err
	}
	h, err := a.host(api.Caller{}, cfg)
	if err != nil {
		return err
	}
	if r.rules = (&perceive.Rules{}); r.rules.Set(privacyRules(cfg, nil)) != nil {
		return errors.New("a privacy rule is wrong; see `leap config show privacy.rules`")
	}
	unclaim, err := a.claim(h)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(context.Background())
	r.release = func() { cancel(); unclaim() }
	segment := newID()
	r.length.Store(0)
	r.began = time.Now()
	if err = errors.Join(h.Input().Start(ctx, a.copilot.hear), h.Copies().Start(ctx, a.copilot.hear)); err == nil {
		r.session, err = perceive.Start(h, perceive.Options{Background: true, Rules: r.rules, HideSecureKeys: cfg.Bool(config.HideSecureKeys),
			Save: func(c perceive.Change) error {
				r.length.Store(int64(c.From + len(c.Entries)))
				return a.keep(history, segment, c)
			}})
	}
	if err != nil {
		r.release()
		return err
	}
	r.watching.Store(&watching{r.session, r.rules, h, history})
	go a.watchFolders(ctx)
	return nil
}

// stop ends the session, if there is one. r.mu must be held.
func (r *recorder) stop() {
	if r.session != nil {
		r.watching.Store(nil)
		r.session.Halt()
		r.release()
		r.session = nil
	}
}

// keepRecording is Record's share of the app's upkeep.
func (a *App) keepRecording() error {
	r := &a.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	err := a.alignRecording()
	since, _ := a.copilot.stillness()
	if _, version := a.copilot.memory.Since(time.Now()); version != r.announced && time.Since(since) > routinePause && time.Since(r.mined) > time.Duration(a.mining.Load())*miningRest {
		r.announced, r.mined = version, time.Now()
		a.events.publish(api.Event{Kind: api.RoutinesChanged})
	}
	if since != r.tidied && time.Since(since) > 2*routinePause { // the predictors' tables make the collector wait long, and keep much garbage
		r.tidied = since
		debug.FreeOSMemory()
	}
	if time.Now().Round(0).Sub(r.pruned) < pruneEvery { // by the wall clock, which goes on during sleep
		return err
	}
	r.pruned = time.Now().Round(0)
	return errors.Join(err, a.prune())
}

func (r *recorder) close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stop(); r.history != nil {
		return r.history.Close()
	}
	return nil
}
