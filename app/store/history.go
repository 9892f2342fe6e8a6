package store

import (
	"encoding/json"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/copilot"
	"github.com/leap-app/leap/host/perceive"
)

// History is what Record has seen. It is a database of its own, so that backups can leave it out.
type History struct{ s *Store }

// OpenHistory opens or creates a history.
func OpenHistory(path string) (*History, error) {
	s, err := open(path, "migrations/history/*.sql")
	if err != nil {
		return nil, err
	}
	return &History{s}, nil
}

// Close closes the database.
func (h *History) Close() error { return h.s.Close() }

// Save applies a change to the timeline of one stretch of watching.
func (h *History) Save(segment string, c perceive.Change) error {
	return h.s.saveChange(c, stmt("DELETE FROM history WHERE segment = ? AND seq >= ?", segment, c.From), func(seq int, entry string) statement {
		e := c.Entries[seq-c.From]
		return stmt("INSERT INTO history (segment, seq, at, entry, action) VALUES (?, ?, ?, ?, ?)", segment, seq, e.At.UnixMicro(), entry, copilot.Action(e))
	})
}

// Prune removes the values from what is older than values, and erases what is
// older than actions or is not among the newest most.
func (h *History) Prune(values, actions time.Time, most int) error {
	type row struct {
		id    int64
		entry []byte
	}
	rows, err := query(h.s, func(r *row) []any { return []any{&r.id, &r.entry} }, "SELECT rowid, entry FROM history WHERE bare = 0 AND at < ?", values.UnixMicro())
	if err != nil {
		return err
	}
	statements := []statement{stmt("DELETE FROM history WHERE at < ? OR rowid IN (SELECT rowid FROM history ORDER BY at DESC LIMIT -1 OFFSET ?)", actions.UnixMicro(), most),
		stmt("DELETE FROM feedback WHERE at < ? AND outcome != ?", actions.UnixMicro(), copilot.Never)}
	for _, r := range rows {
		var e perceive.Entry
		if json.Unmarshal(r.entry, &e) != nil { // what cannot be read cannot be bared
			statements = append(statements, stmt("DELETE FROM history WHERE rowid = ?", r.id))
			continue
		}
		data, err := json.Marshal(e.WithoutValues())
		if err != nil {
			return err
		}
		statements = append(statements, stmt("UPDATE history SET entry = ?, bare = 1 WHERE rowid = ?", string(data), r.id))
	}
	if err := h.s.write(statements...); err != nil {
		return err
	}
	return h.s.erase()
}

// Summary counts what is held.
func (h *History) Summary() (api.History, error) {
	found, err := query(h.s, func(s *api.History) []any { return []any{&s.Actions, instant{&s.Oldest}, &s.Bytes} },
		"SELECT count(*), coalesce(min(at), 0), (SELECT (page_count - freelist_count) * page_size FROM pragma_page_count, pragma_freelist_count, pragma_page_size) FROM history")
	if err != nil || found[0].Actions == 0 {
		return api.History{}, err
	}
	return found[0], nil
}

// Erase erases all that happened from a time on, and the feedback given since, beyond recovery from the file.
func (h *History) Erase(since time.Time) error {
	if err := h.s.write(stmt("DELETE FROM history WHERE at >= ?", since.UnixMicro()), stmt("DELETE FROM feedback WHERE at >= ?", since.UnixMicro())); err != nil {
		return err
	}
	return h.s.erase()
}
