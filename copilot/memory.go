package copilot

import (
	"slices"
	"sync"
	"time"

	"github.com/leap-app/leap/host/perceive"
)

// maxMemory is how many moments are held in memory.
const maxMemory = 1500

// Memory holds the latest moments in the order of their times, with the pasted
// text that is never stored. It is safe for concurrent use.
type Memory struct {
	mu      sync.Mutex
	moments []Moment // never changed in place, since Since hands it out
	version int
}

// Apply takes in a change to one stretch of watching.
func (m *Memory) Apply(segment string, c perceive.Change) {
	m.mu.Lock()
	defer m.mu.Unlock()
	moments := make([]Moment, 0, len(m.moments)+len(c.Entries))
	for _, old := range m.moments {
		if old.Segment != segment || old.Seq < c.From {
			moments = append(moments, old)
		}
	}
	for i, e := range c.Entries {
		e.Seq = c.From + i
		at := len(moments)
		for at > 0 && moments[at-1].Segment != segment && moments[at-1].At.After(e.At) {
			at--
		}
		moments = slices.Insert(moments, at, Moment{e, segment, Action(e)})
	}
	m.moments = moments[max(len(moments)-maxMemory, 0):]
	m.version++
}

// Reset replaces all that is held.
func (m *Memory) Reset(moments []Moment) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.moments = moments
	m.version++
}

// Since returns the moments from a time on, which the caller must not change, and a number that changes whenever they may have.
func (m *Memory) Since(t time.Time) (moments []Moment, version int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	first := slices.IndexFunc(m.moments, func(x Moment) bool { return !x.At.Before(t) })
	if first < 0 {
		return nil, m.version
	}
	return m.moments[first:], m.version
}

// Restore gives stored moments the pasted text that is still held of them.
func (m *Memory) Restore(stored []Moment) []Moment {
	held, _ := m.Since(time.Time{})
	for _, h := range held {
		for i, s := range stored {
			if h.Pastes != nil && s.Seq == h.Seq && s.Segment == h.Segment && s.Text == h.Text {
				stored[i].Pastes = h.Pastes
			}
		}
	}
	return stored
}
