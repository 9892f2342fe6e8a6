package store

import (
	"encoding/json"
	"slices"
	"time"

	"github.com/leap-app/leap/copilot"
)

// Deeds returns the newest actions, oldest first.
func (h *History) Deeds(most int) ([]copilot.Deed, error) {
	deeds, err := query(h.s, func(d *copilot.Deed) []any { return []any{instant{&d.At}, &d.Action} },
		"SELECT at, action FROM history INDEXED BY history_time WHERE action != '' ORDER BY at DESC, rowid DESC LIMIT ?", most)
	slices.Reverse(deeds)
	return deeds, err
}

// Moments returns the newest entries from one time until just before another, oldest first.
func (h *History) Moments(from, to time.Time, most int) ([]copilot.Moment, error) {
	return h.moments("at >= ? AND at < ? ORDER BY at DESC, rowid DESC LIMIT ?", from.UnixMicro(), to.UnixMicro(), most)
}

// Latest returns the last entry that had an action, if any has.
func (h *History) Latest(action string) ([]copilot.Moment, error) {
	return h.moments("action = ? AND action != '' ORDER BY at DESC LIMIT 1", action)
}

// moments returns the entries that a clause picks, in the reverse order. One that cannot be read is left out.
func (h *History) moments(clause string, args ...any) (moments []copilot.Moment, err error) {
	type row struct {
		copilot.Moment
		entry []byte
	}
	rows, err := query(h.s, func(r *row) []any { return []any{&r.Segment, &r.Action, &r.entry} }, "SELECT segment, action, entry FROM history WHERE "+clause, args...)
	for _, r := range slices.Backward(rows) {
		if json.Unmarshal(r.entry, &r.Entry) == nil {
			moments = append(moments, r.Moment)
		}
	}
	return moments, err
}

// SaveVerdict stores feedback, in place of any on the same hint.
func (h *History) SaveVerdict(v copilot.Verdict) error {
	return h.s.write(stmt("INSERT OR REPLACE INTO feedback VALUES (?, ?, ?, ?, ?, ?)", v.ID, v.At.UnixMicro(), v.Key, v.Kind, v.Outcome, v.Saved))
}

// Verdicts returns all feedback, oldest first.
func (h *History) Verdicts() ([]copilot.Verdict, error) {
	return query(h.s, func(v *copilot.Verdict) []any {
		return []any{&v.ID, instant{&v.At}, &v.Key, &v.Kind, &v.Outcome, &v.Saved}
	},
		"SELECT id, at, key, kind, outcome, saved FROM feedback ORDER BY at")
}

// Unmute forgets the feedback that keeps hints away.
func (h *History) Unmute() error {
	return h.s.write(stmt("DELETE FROM feedback WHERE outcome != ?", copilot.Accepted))
}
