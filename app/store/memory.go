package store

import (
	"encoding/json"
	"strings"

	"github.com/leap-app/leap/agent/memory"
)

// AddMemory implements memory.Store.
func (s *Store) AddMemory(m memory.Item, terms string) (id int64, err error) {
	tx, err := s.db.Begin()
	if err != nil {
		return 0, s.explain(err)
	}
	defer tx.Rollback()
	err = tx.QueryRow("INSERT INTO memories VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id", m.Tier, m.Text, m.Dir, m.Conversation, m.Used.UnixMicro(), m.Uses).Scan(&id)
	if err == nil {
		_, err = tx.Exec("INSERT INTO memory_terms (rowid, terms) VALUES (?, ?)", id, terms)
	}
	if err == nil {
		err = tx.Commit()
	}
	return id, s.explain(err)
}

// UpdateMemories implements memory.Store.
func (s *Store) UpdateMemories(items []memory.Item) error {
	var all []statement
	for _, m := range items {
		all = append(all, stmt("UPDATE memories SET tier = ?, dir = ?, conversation = ?, used = ?, uses = ? WHERE id = ?", m.Tier, m.Dir, m.Conversation, m.Used.UnixMicro(), m.Uses, m.ID))
	}
	return s.write(all...)
}

// DeleteMemories implements memory.Store. It leaves nothing of them on disk.
func (s *Store) DeleteMemories(ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	list, _ := json.Marshal(ids) // they are numbers
	if err := s.write(stmt("DELETE FROM memories WHERE id IN (SELECT value FROM json_each(?))", string(list))); err != nil {
		return err
	}
	return s.erase()
}

func memoryFields(m *memory.Item) []any {
	return []any{&m.ID, &m.Tier, &m.Text, &m.Dir, &m.Conversation, instant{&m.Used}, &m.Uses, &m.Match}
}

// Memories implements memory.Store.
func (s *Store) Memories(tier memory.Tier) ([]memory.Item, error) {
	return query(s, memoryFields, "SELECT *, 0 FROM memories WHERE tier = ? ORDER BY used DESC, id DESC", tier)
}

// SearchMemories implements memory.Store. A term is only ever a word, never a part of the query's syntax.
func (s *Store) SearchMemories(terms []string, tiers []memory.Tier, dir string, limit int) ([]memory.Item, error) {
	var quoted []string
	for _, term := range terms {
		quoted = append(quoted, `"`+strings.ReplaceAll(term, `"`, `""`)+`"`)
	}
	list, _ := json.Marshal(tiers) // they are words
	return query(s, memoryFields, `SELECT memories.*, -rank FROM memory_terms JOIN memories ON id = memory_terms.rowid
		WHERE memory_terms MATCH ? AND tier IN (SELECT value FROM json_each(?)) AND dir IN ('', ?) ORDER BY rank LIMIT ?`, strings.Join(quoted, " OR "), string(list), dir, limit)
}
