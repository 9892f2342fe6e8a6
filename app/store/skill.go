package store

import "github.com/leap-app/leap/agent/safety"

// Standing is what is known of a skill beyond its folder.
type Standing struct {
	Trust    safety.Trust
	Disabled bool
}

// Standing returns a skill's standing. Trust that was earned under another hash does not count.
func (s *Store) Standing(name, hash string) (Standing, error) {
	found, err := query(s, func(st *Standing) []any { return []any{&st.Trust, &st.Disabled} },
		"SELECT iif(hash = ?, trust, 0), disabled FROM skills WHERE name = ?", hash, name)
	if len(found) == 0 {
		return Standing{}, err
	}
	return found[0], err
}

func ensureSkill(name string) statement {
	return stmt("INSERT OR IGNORE INTO skills (name) VALUES (?)", name)
}

// adoptHash drops the trust and grants of a skill that has been edited.
func adoptHash(name, hash string) []statement {
	return []statement{ensureSkill(name),
		stmt("DELETE FROM grants WHERE skill IN (SELECT name FROM skills WHERE name = ? AND hash != ?)", name, hash),
		stmt("UPDATE skills SET hash = ?2, trust = 0 WHERE name = ?1 AND hash != ?2", name, hash)}
}

// ResetSkill forgets a skill's trust, grants and secret bindings, binds its
// secrets anew (parameter to place), and audits why.
func (s *Store) ResetSkill(name string, bindings map[string]string, why string) error {
	statements := []statement{stmt("DELETE FROM skills WHERE name = ?", name), ensureSkill(name), auditSkill(name, why)}
	for parameter, place := range bindings {
		statements = append(statements, stmt("INSERT INTO bindings VALUES (?, ?, ?)", name, parameter, place))
	}
	return s.write(statements...)
}

// SetDisabled keeps a skill from running, or lets it run again.
func (s *Store) SetDisabled(name string, disabled bool) error {
	return s.write(ensureSkill(name), stmt("UPDATE skills SET disabled = ? WHERE name = ?", disabled, name),
		auditSkill(name, map[bool]string{true: "disabled", false: "enabled"}[disabled]))
}

// Bound reports whether a secret parameter is bound to a place.
func (s *Store) Bound(name, parameter, place string) (bool, error) {
	found, err := query(s, one[int], "SELECT 1 FROM bindings WHERE skill = ? AND parameter = ? AND place = ?", name, parameter, place)
	return len(found) > 0, err
}

// Bind ties a secret parameter to a place.
func (s *Store) Bind(name, parameter, place string) error {
	return s.write(ensureSkill(name), stmt("INSERT OR REPLACE INTO bindings VALUES (?, ?, ?)", name, parameter, place),
		auditSkill(name, "secret "+parameter+" bound to "+place))
}
