package predict

const (
	ways    = 4    // slots in which a key may lie
	tenure  = 2000 // events by which each use delays a slot's eviction
	maxUses = 16
)

// A table is a map of fixed size. A new key pushes out one that was used seldom and long ago.
type table[V any] struct {
	slots  []slot
	values []V
}

type slot struct {
	check uint32 // the key's upper half
	uses  uint32 // 0 if it is free
	keep  int    // the lowest in its set goes first
}

// newTable takes a power of two.
func newTable[V any](size int) table[V] { return table[V]{make([]slot, size), make([]V, size)} }

func (t *table[V]) set(key uint64) int { return int(key) & (len(t.slots) - ways) }

// find returns nil for a key that is not there.
func (t *table[V]) find(key uint64) *V {
	for i := t.set(key); i < t.set(key)+ways; i++ {
		if s := t.slots[i]; s.check == uint32(key>>32) && s.uses > 0 {
			return &t.values[i]
		}
	}
	return nil
}

// claim returns a key's value, which is zero if the key is new.
func (t *table[V]) claim(key uint64, event int) *V {
	at, found := t.set(key), false
	for i := at; i < t.set(key)+ways && !found; i++ {
		s := t.slots[i]
		if found = s.check == uint32(key>>32) && s.uses > 0; found || s.keep < t.slots[at].keep {
			at = i
		}
	}
	s := &t.slots[at]
	if !found {
		var zero V
		*s, t.values[at] = slot{check: uint32(key >> 32)}, zero
	}
	s.uses = min(s.uses+1, maxUses)
	s.keep = event + int(s.uses)*tenure
	return &t.values[at]
}

// An id stands for an action or a place. It is the same in every run.
type id = uint64

func idOf(text string) id {
	h := uint64(14695981039346656037) // FNV-1a
	for i := range len(text) {
		h = (h ^ uint64(text[i])) * 1099511628211
	}
	return join(h, 0)
}

// join hashes two values, in order.
func join(a, b uint64) uint64 {
	h := (a+1)*0x9e3779b97f4a7c15 ^ b
	h = (h ^ h>>32) * 0xd6e8feb86659fd93
	return h ^ h>>32
}
