package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"time"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/atomicfile"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/store"
	"github.com/leap-app/leap/copilot"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// recalled is how many of the stored moments a start brings back into memory.
const recalled = 500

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
	if err == nil {
		err = a.recollect(r.history)
	}
	return r.history, err
}

// heldHistory returns Record's database; nil if there is none.
func (a *App) heldHistory() (*store.History, error) {
	a.recorder.mu.Lock()
	defer a.recorder.mu.Unlock()
	return a.openHistory(false)
}

// recollect fills the copilot's memory from the history.
func (a *App) recollect(history *store.History) error {
	moments, err := history.Moments(time.Now().Add(-keepValues), time.Now().Add(time.Second), recalled)
	a.copilot.memory.Reset(a.copilot.memory.Restore(moments))
	return err
}

// keep stores a change to Record's timeline, and tells the copilot.
func (a *App) keep(history *store.History, segment string, c perceive.Change) error {
	a.copilot.memory.Apply(segment, c)
	return history.Save(segment, c)
}

// prune drops what has been kept for long enough, and the oldest of what is over the size. r.mu must be held.
func (a *App) prune() error {
	history, err := a.openHistory(false)
	if history == nil {
		return err
	}
	cfg, err := a.files.Load(os.Environ())
	if err != nil {
		return err
	}
	held, err := history.Summary()
	if err != nil {
		return err
	}
	most := maxHistory
	if room := int64(cfg.Number(config.KeepSize)) << 20; held.Bytes > room {
		most = min(most, int(int64(held.Actions)*room/held.Bytes*9/10))
	}
	return history.Prune(time.Now().Add(-keepValues), time.Now().AddDate(0, 0, -cfg.Number(config.KeepDays)), most)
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

// Held lists the newest actions that Record holds, oldest first.
func (a *App) Held(_ string, limit int) ([]api.Held, error) {
	held := []api.Held{}
	history, err := a.heldHistory()
	if history == nil {
		return held, err
	}
	moments, err := history.Moments(time.Time{}, time.Now().Add(time.Second), limit)
	marks := regexp.MustCompile(perceive.PastedPattern + "|" + perceive.Redacted)
	for _, m := range moments {
		text := string(m.Kind)
		if el := cmp.Or(m.Element, &host.Element{}); m.Kind == perceive.Key {
			text += " " + m.Key.Pretty()
		} else if el.Label != "" && m.Kind != perceive.Command {
			text += " " + el.Label
		}
		if m.Kind == perceive.Set && m.Element.Role == host.Checkbox {
			text += map[bool]string{true: ": ticked", false: ": not ticked"}[m.Checked]
		} else if m.Text != "" {
			text += ": " + m.Text
		}
		held = append(held, api.Held{At: m.At, Place: copilot.Site(m.Place), Text: skill.Plain(marks.ReplaceAllString(text, "…"))})
	}
	return held, err
}

// Forget erases what Record has seen from a time on, on disk and in memory, and all that the copilot has learned from it.
func (a *App) Forget(since time.Time) error {
	r, p := &a.recorder, &a.copilot
	r.mu.Lock()
	defer r.mu.Unlock()
	r.stop()
	history, err := a.openHistory(false)
	if history != nil {
		err = errors.Join(history.Erase(since), a.recollect(history))
	}
	p.stale.Store(true)
	p.thinking.Lock()
	p.advisor, p.tables = nil, tables{}
	p.thinking.Unlock()
	p.mu.Lock()
	p.last, p.proposals = shownHint{}, nil
	p.mu.Unlock()
	a.events.publish(api.Event{Kind: api.StatusChanged})
	a.events.publish(api.Event{Kind: api.RoutinesChanged})
	_ = a.alignRecording() // upkeep tries again, and reports
	if err != nil {
		return fmt.Errorf("not all was erased: %w", err)
	}
	return nil
}
