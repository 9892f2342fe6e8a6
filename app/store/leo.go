package store

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/leap-app/leap/agent/leo"
)

// SaveLeo implements leo.Store.
func (s *Store) SaveLeo(j *leo.Job, t *leo.Turn) error {
	var statements []statement
	if j != nil {
		data, err := json.Marshal(j)
		if err != nil {
			return err
		}
		statements = append(statements, stmt(`INSERT INTO leo_jobs (id, conversation, updated, finished, job) VALUES (?1, ?2, ?3, ?4, ?5)
			ON CONFLICT (id) DO UPDATE SET conversation = ?2, updated = ?3, finished = ?4, job = ?5`, j.ID, j.Conversation, now(), j.Result != nil, string(data)))
	}
	if t != nil {
		statements = append(statements, stmt("INSERT INTO leo_turns VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", t.Conversation, t.At.UnixMicro(), t.Skill, t.Preview, t.Page, t.Asked, t.Answered))
	}
	return s.write(statements...)
}

func (s *Store) leoJobs(which string, args ...any) ([]leo.Job, error) {
	rows, err := query(s, one[[]byte], "SELECT job FROM leo_jobs WHERE "+which, args...)
	jobs := make([]leo.Job, len(rows))
	for i, row := range rows {
		if err := json.Unmarshal(row, &jobs[i]); err != nil {
			return nil, fmt.Errorf("%s holds a job that cannot be read: %w", s.path, err)
		}
	}
	return jobs, err
}

// LeoJob implements leo.Store.
func (s *Store) LeoJob(id string) (*leo.Job, error) {
	jobs, err := s.leoJobs("id = ?1 OR conversation = ?1 ORDER BY seq DESC LIMIT 1", id)
	if err != nil || len(jobs) == 0 {
		return nil, err
	}
	return &jobs[0], nil
}

// UnfinishedLeoJobs implements leo.Store.
func (s *Store) UnfinishedLeoJobs() ([]leo.Job, error) { return s.leoJobs("NOT finished ORDER BY seq") }

func leoTurn(t *leo.Turn) []any {
	return []any{&t.Conversation, instant{&t.At}, &t.Skill, &t.Preview, &t.Page, &t.Asked, &t.Answered}
}

// LeoTurns implements leo.Store. Of a long conversation it returns the first turn and the latest 200.
func (s *Store) LeoTurns(conversation string) ([]leo.Turn, error) {
	return query(s, leoTurn, `SELECT conversation, at, skill, preview, page, asked, answered FROM leo_turns
		WHERE seq = (SELECT min(seq) FROM leo_turns WHERE conversation = ?1)
		   OR seq IN (SELECT seq FROM leo_turns WHERE conversation = ?1 ORDER BY seq DESC LIMIT 200) ORDER BY seq`, conversation)
}

// LeoHistory implements leo.Store.
func (s *Store) LeoHistory(limit int) ([]leo.Turn, error) {
	return query(s, leoTurn, "SELECT conversation, at, skill, preview, '', '', '' FROM leo_turns ORDER BY seq DESC LIMIT ?", limit)
}

// PruneLeo implements leo.Store.
func (s *Store) PruneLeo(before time.Time) error {
	return s.write(stmt("DELETE FROM leo_jobs WHERE updated < ?", before.UnixMicro()),
		stmt("DELETE FROM leo_turns WHERE at < ?1 AND conversation NOT IN (SELECT conversation FROM leo_turns WHERE at >= ?1 AND conversation != '')", before.UnixMicro()))
}

// AuditLeo implements leo.Store.
func (s *Store) AuditLeo(id, text, result string) error {
	return s.write(stmt("UPDATE audit SET result = ? WHERE kind = 'tool' AND run = ?", result, "leo-"+id),
		stmt("INSERT INTO audit SELECT ?, 'tool', '', ?, ?, ?, 'leo.write_mode' WHERE changes() = 0", now(), "leo-"+id, text, result))
}
