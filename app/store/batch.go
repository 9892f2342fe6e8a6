package store

import (
	"encoding/json"
	"time"
)

// keptBatches is how many finished batches of a skill are remembered.
const keptBatches = 20

// Batch is a skill run for each row of a table. Triggers in the schema keep
// cell values out of its rows' journals, and fold each journal into its row.
type Batch struct {
	ID          int64
	Skill, Hash string
	Source      string
	Digest      string // of its rows' keys, in any order
	Results     string
	Run         string
	Started     time.Time
	Unfinished  bool // a row is still to be run; set by Batches
}

// RowKey tells a row from the others of its batch.
type RowKey struct {
	Key string // a hash of its values
	Nth int    // among the rows with that hash
}

// BatchRow is all that is kept of a row.
type BatchRow struct {
	RowKey
	Number    int    // its place in the table, or 0 if it has left it
	Run       string // its last attempt
	Status    string // pending, running, or how that attempt ended
	Committed bool   // that attempt began a step which commits
}

const unfinished = `EXISTS (SELECT 1 FROM batch_rows WHERE batch = batches.id AND number > 0 AND NOT committed AND status NOT IN ('verified', 'unverified'))`

// Batches lists the batches of the skill with a name or a hash, newest first.
func (s *Store) Batches(skill, hash string) ([]Batch, error) {
	return query(s, func(b *Batch) []any {
		return []any{&b.ID, &b.Skill, &b.Hash, &b.Source, &b.Digest, &b.Results, &b.Run, instant{&b.Started}, &b.Unfinished}
	}, "SELECT id, skill, hash, source, digest, results, run, started, "+unfinished+" FROM batches WHERE skill = ? OR hash = ? ORDER BY started DESC", skill, hash)
}

// BatchRows returns a batch's rows.
func (s *Store) BatchRows(batch int64) ([]BatchRow, error) {
	return query(s, func(r *BatchRow) []any { return []any{&r.Key, &r.Nth, &r.Number, &r.Run, &r.Status, &r.Committed} },
		"SELECT key, nth, number, coalesce(run, ''), status, committed FROM batch_rows WHERE batch = ?", batch)
}

// SaveBatch records a batch with its rows, in place of any with its ID, and returns its ID.
func (s *Store) SaveBatch(b Batch, rows []BatchRow) (int64, error) {
	tuples := make([][]any, len(rows))
	for i, r := range rows {
		tuples[i] = []any{r.Key, r.Nth, r.Number, r.Run, r.Status, r.Committed}
	}
	data, err := json.Marshal(tuples)
	if err != nil {
		return 0, err
	}
	if err := s.write(
		stmt("DELETE FROM batches WHERE id = ? OR id IN (SELECT id FROM batches WHERE skill = ? AND NOT "+unfinished+" ORDER BY started DESC LIMIT -1 OFFSET ?)", b.ID, b.Skill, keptBatches),
		stmt("INSERT INTO batches (skill, hash, source, digest, results, run, started) VALUES (?, ?, ?, ?, ?, ?, ?)", b.Skill, b.Hash, b.Source, b.Digest, b.Results, b.Run, now()),
		stmt(`INSERT INTO batch_rows SELECT (SELECT id FROM batches WHERE run = ?), value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5
		      FROM json_each(?)`, b.Run, string(data)),
	); err != nil {
		return 0, err
	}
	ids, err := query(s, one[int64], "SELECT id FROM batches WHERE run = ?", b.Run)
	if err != nil {
		return 0, err
	}
	return ids[0], nil
}

// DeleteBatch forgets a batch.
func (s *Store) DeleteBatch(batch int64) error {
	return s.write(stmt("DELETE FROM batches WHERE id = ?", batch))
}

// BeginRow ties a row to the run that is about to start for it. That run's journal then tells the row's status.
func (s *Store) BeginRow(batch int64, row RowKey, run string) error {
	return s.write(stmt("UPDATE batch_rows SET run = ?, status = 'running', committed = 0 WHERE batch = ? AND key = ? AND nth = ?", run, batch, row.Key, row.Nth))
}

// FollowRepair moves a batch's journal, and the skill's batches, to the version that one of its rows has made.
func (r *Run) FollowRepair(hash string) error {
	was := r.hash
	r.hash = hash
	return r.store.write(stmt("UPDATE batches SET hash = ? WHERE skill = ? AND hash = ?", hash, r.skill, was))
}
