package world

import (
	"encoding/json"
)

// Store keeps a Model, one opaque value for each place.
type Store interface {
	LoadWorld() (map[Place][]byte, error)
	// SaveWorld replaces the values of some places, all or none. A nil value erases its place.
	SaveWorld(changed map[Place][]byte) error
}

// Open loads the model that a store keeps. A place whose value is damaged is learned afresh.
func Open(s Store) (*Model, error) {
	values, err := s.LoadWorld()
	if err != nil {
		return nil, err
	}
	m := &Model{store: s, places: map[Place]*place{}, dirty: map[Place]bool{}}
	for at, data := range values {
		if p := new(place); json.Unmarshal(data, p) == nil && p.sound() {
			m.places[at], m.clock = p, max(m.clock, p.Used)
		} else {
			m.remove(at)
		}
	}
	return m, nil
}

func (p *place) sound() bool {
	for _, r := range p.Actions {
		if r == nil || r.Effects == nil || r.Weight < 1 {
			return false
		}
	}
	return p.Actions != nil && p.Idle != nil
}

// Save writes the places that have changed, and nothing if none has. After an error they are written the next time.
func (m *Model) Save() error {
	if m == nil || m.store == nil {
		return nil
	}
	m.saving.Lock()
	defer m.saving.Unlock()
	changed, err := m.takeChanges()
	if err != nil || len(changed) == 0 {
		return err
	}
	if err = m.store.SaveWorld(changed); err != nil {
		m.mu.Lock()
		defer m.mu.Unlock()
		for at := range changed {
			m.dirty[at] = true
		}
	}
	return err
}

func (m *Model) takeChanges() (changed map[Place][]byte, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	changed = map[Place][]byte{}
	for at := range m.dirty {
		if changed[at] = nil; m.places[at] != nil {
			if changed[at], err = json.Marshal(m.places[at]); err != nil {
				return nil, err
			}
		}
	}
	clear(m.dirty)
	return changed, nil
}

// Forget erases what is known of some places, from the store too.
func (m *Model) Forget(places ...Place) error {
	m.mu.Lock()
	for _, at := range places {
		if m.places[at] != nil {
			m.remove(at)
		}
	}
	m.mu.Unlock()
	return m.Save()
}
