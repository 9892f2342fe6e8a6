package store

import "github.com/leap-app/leap/agent/world"

// LoadWorld implements world.Store.
func (s *Store) LoadWorld() (map[world.Place][]byte, error) {
	type row struct {
		world.Place
		known []byte
	}
	rows, err := query(s, func(r *row) []any { return []any{&r.App, &r.Origin, &r.known} }, "SELECT app, origin, known FROM world")
	places := map[world.Place][]byte{}
	for _, r := range rows {
		places[r.Place] = r.known
	}
	return places, err
}

// SaveWorld implements world.Store. An erased place leaves nothing in the files.
func (s *Store) SaveWorld(changed map[world.Place][]byte) error {
	var statements []statement
	erases := false
	for at, known := range changed {
		st := stmt("INSERT OR REPLACE INTO world VALUES (?, ?, ?)", at.App, at.Origin, known)
		if known == nil {
			st, erases = stmt("DELETE FROM world WHERE app = ? AND origin = ?", at.App, at.Origin), true
		}
		statements = append(statements, st)
	}
	if err := s.write(statements...); err != nil || !erases {
		return err
	}
	return s.erase()
}
