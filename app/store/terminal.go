package store

import (
	"time"

	"github.com/leap-app/leap/host/perceive"
)

// Commands returns the newest commands of a shell from a time on, oldest first.
func (h *History) Commands(shell string, from time.Time, most int) ([]perceive.Entry, error) {
	prefix := string(perceive.Command) + "|" + shell // "}" sorts just after the "|" that follows
	moments, err := h.moments("action > ? AND action < ? AND action != '' AND at >= ? ORDER BY at DESC, rowid DESC LIMIT ?", prefix, prefix+"}", from.UnixMicro(), most)
	entries := make([]perceive.Entry, len(moments))
	for i, m := range moments {
		entries[i] = m.Entry
	}
	return entries, err
}
