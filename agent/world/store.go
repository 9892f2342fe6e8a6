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

// Open loads the model that a store keeps. It is cheap: a place is decoded when
// it is first needed, and learned afresh if it is damaged.
func Open(s Store) (*Model, error) {
	values, err := s.LoadWorld()
	if err != nil {
		return nil, err
	}
	return &Model{store: s, unread: values, places: map[Place]*place{}, dirty: map[Place]bool{}}, nil
}

// at returns what is known of a place, or nil. The caller holds mu.
func (m *Model) at(where Place) *place {
	if data, ok := m.unread[where]; ok {
		delete(m.unread, where)
		if p := new(place); json.Unmarshal(data, p) == nil && p.sound() {
			m.places[where] = p
		} else {
			m.remove(where)
		}
	}
	return m.places[where]
}

func (m *Model) readAll() {
	for where := range m.unread {
		m.at(where)
	}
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
		if m.at(at) != nil {
			m.remove(at)
		}
	}
	m.mu.Unlock()
	return m.Save()
}
