package app

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/atomicfile"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/store"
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

	historyDir   = "history"
	recordSwitch = "on" // in historyDir; exists while Record is on
)

// recorder is Record: watching in the background, into a database of its own
// so that backups can leave it out.
type recorder struct {
	on, paused atomic.Bool

	mu      sync.Mutex     // guards the rest, and serialises changes to on
	history *store.History // nil until it is needed
	session *perceive.Session
	rules   *perceive.Rules
	release func()
	began   time.Time
	length  atomic.Int64 // of the session's timeline
	pruned  time.Time
}

// openHistory opens Record's database. Unless create is set, it is nil if there is none. r.mu must be held.
func (a *App) openHistory(create bool) (*store.History, error) {
	r, dir := &a.recorder, a.opts.Profile.Path(historyDir)
	if _, err := os.Stat(dir); r.history != nil || errors.Is(err, fs.ErrNotExist) && !create {
		return r.history, nil
	}
	// The tag is the Cache Directory Tagging Specification's, which restic, borg and tar know.
	err := os.MkdirAll(dir, 0o700)
	if err == nil {
		err = atomicfile.Write(dir+"/CACHEDIR.TAG", []byte("Signature: 8a477f597d28d172789f06886806bc55\n"))
	}
	if err == nil && a.opts.ExcludeFromBackup != nil {
		err = a.opts.ExcludeFromBackup(dir)
	}
	if err == nil {
		r.history, err = store.OpenHistory(dir + "/history.db")
	}
	return r.history, err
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
	if !r.on.Load() || r.paused.Load() || len(a.desktop) > 0 {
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
	if r.release, err = a.claim(h); err != nil {
		return err
	}
	segment := newID()
	r.length.Store(0)
	r.began = time.Now()
	r.session, err = perceive.Start(h, perceive.Options{Background: true, Rules: r.rules, HideSecureKeys: cfg.Bool(config.HideSecureKeys),
		Save: func(c perceive.Change) error {
			r.length.Store(int64(c.From + len(c.Entries)))
			return history.Save(segment, c)
		}})
	if err != nil {
		r.release()
	}
	return err
}

// stop ends the session, if there is one. r.mu must be held.
func (r *recorder) stop() {
	if r.session != nil {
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
	if time.Now().Round(0).Sub(r.pruned) < pruneEvery { // by the wall clock, which goes on during sleep
		return err
	}
	r.pruned = time.Now().Round(0)
	return errors.Join(err, a.prune())
}

// prune drops what has been kept for long enough. r.mu must be held.
func (a *App) prune() error {
	history, err := a.openHistory(false)
	if history == nil {
		return err
	}
	cfg, err := a.files.Load(os.Environ())
	if err != nil {
		return err
	}
	return history.Prune(time.Now().Add(-keepValues), time.Now().AddDate(0, 0, -cfg.Number(config.KeepDays)), maxHistory)
}

// History says what Record holds.
func (a *App) History() (out api.History, err error) {
	a.recorder.mu.Lock()
	defer a.recorder.mu.Unlock()
	cfg, err := a.files.Load(os.Environ())
	if err != nil {
		return out, err
	}
	if err = a.prune(); a.recorder.history != nil && err == nil {
		out, err = a.recorder.history.Summary()
	}
	out.KeepDays = cfg.Number(config.KeepDays)
	return out, err
}

// EraseHistory erases all that Record holds, on disk and in memory.
func (a *App) EraseHistory() error {
	r := &a.recorder
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stop()
	history, err := a.openHistory(false)
	if history != nil {
		err = history.Erase()
	}
	a.events.publish(api.Event{Kind: api.StatusChanged})
	_ = a.alignRecording() // upkeep tries again, and reports
	return err
}

func (r *recorder) close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stop(); r.history != nil {
		return r.history.Close()
	}
	return nil
}
