package store

import (
	"encoding/json"
	"fmt"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host/perceive"
)

// The states of a trajectory.
const (
	Recording   = "recording"
	Learned     = "learned"
	Empty       = "empty" // nothing could be learned from it
	Interrupted = "interrupted"
	Draft       = "draft" // the agent did it, and nobody has kept it as a skill
)

// StartTrajectory records that a demonstration has begun.
func (s *Store) StartTrajectory(id, skill, goal string) error {
	return s.write(stmt("INSERT INTO trajectories VALUES (?, ?, ?, ?, ?)", id, skill, goal, now(), Recording))
}

// EndTrajectory records what came of a demonstration.
func (s *Store) EndTrajectory(id, skill, state string) error {
	return s.write(stmt("UPDATE trajectories SET skill = ?, state = ? WHERE id = ?", skill, state, id))
}

// RenameTrajectories files a renamed skill's demonstrations under its new name.
func (s *Store) RenameTrajectories(from, to string) error {
	return s.write(stmt("UPDATE trajectories SET skill = ? WHERE skill = ?", to, from))
}

// SaveEntries applies a change to a trajectory's timeline.
func (s *Store) SaveEntries(id string, c perceive.Change) error {
	return s.saveChange(c, stmt("DELETE FROM entries WHERE trajectory = ? AND seq >= ?", id, c.From), func(seq int, entry string) statement {
		return stmt("INSERT INTO entries VALUES (?, ?, ?)", id, seq, entry)
	})
}

// saveChange deletes what a change replaces, and inserts each of its entries as JSON.
func (s *Store) saveChange(c perceive.Change, remove statement, insert func(seq int, entry string) statement) error {
	statements := []statement{remove}
	for i, e := range c.Entries {
		data, err := json.Marshal(e)
		if err != nil {
			return err
		}
		statements = append(statements, insert(c.From+i, string(data)))
	}
	if err := s.write(statements...); err != nil || !c.Erase {
		return err
	}
	return s.erase()
}

// Entries returns a trajectory's timeline.
func (s *Store) Entries(id string) ([]perceive.Entry, error) {
	rows, err := query(s, one[[]byte], "SELECT entry FROM entries WHERE trajectory = ? ORDER BY seq", id)
	entries := make([]perceive.Entry, len(rows))
	for i, data := range rows {
		if err := json.Unmarshal(data, &entries[i]); err != nil {
			return nil, fmt.Errorf("entry %d of %s is damaged: %w", i, id, err)
		}
	}
	return entries, err
}

// Trajectories lists demonstrations, newest first: those with an id or of a skill called which, or all if that is empty.
func (s *Store) Trajectories(which string, limit int) ([]api.Session, error) {
	return query(s, func(t *api.Session) []any {
		return []any{&t.ID, &t.Skill, &t.Goal, instant{&t.Started}, &t.State, &t.Actions}
	}, `SELECT id, skill, goal, started, state, (SELECT count(*) FROM entries WHERE trajectory = id)
	    FROM trajectories WHERE ?1 IN ('', id, skill) ORDER BY started DESC LIMIT ?2`, which, limit)
}

// DeleteTrajectory erases a demonstration.
func (s *Store) DeleteTrajectory(id string) error {
	if err := s.write(stmt("DELETE FROM trajectories WHERE id = ?", id)); err != nil {
		return err
	}
	return s.erase()
}
