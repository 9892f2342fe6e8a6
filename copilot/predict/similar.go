package predict

import (
	"context"
	"math/bits"
	"time"
)

const (
	maxMemories = 1024
	neighbours  = 24
	far         = 48 // bits by which a situation differs that is not similar at all
)

// similar is L2. It keeps the last situations as vectors, and votes for what followed the nearest. So it finds a
// routine whose steps came in another order, or with something else in between.
type similar struct {
	sketches []sketch
	next     []id
}

// A sketch is a binary vector. Each trait of a situation sets a few bits, more if it matters more.
type sketch [4]uint64

func newSimilar() *similar { return &similar{} }

func (*similar) Deadline() time.Duration { return time.Millisecond }

func sketchOf(s *Situation) (v sketch) {
	set := func(kind, trait uint64, weight int) {
		for h := join(trait, kind); weight > 0; weight, h = weight-1, join(h, 0) {
			v[h>>6&3] |= 1 << (h & 63)
		}
	}
	last := s.back(0)
	set(0, last.action, 16)
	set(1, s.back(1).action, 4)
	set(2, s.back(2).action, 1)
	set(3, last.place, 2)
	set(4, last.stay, 2)
	set(5, s.hour(), 1)
	for i := range min(len(s.fresh), 6) {
		set(6, s.fresh[i], max(1, 10-i))
	}
	return v
}

func (m *similar) learn(s *Situation, next id) {
	if len(m.next) < maxMemories {
		m.sketches, m.next = append(m.sketches, sketch{}), append(m.next, 0)
	}
	m.sketches[s.n%maxMemories], m.next[s.n%maxMemories] = sketchOf(s), next
}

type neighbour struct{ distance, at int }

// nearest returns the nearest first, and of equals the latest.
func (m *similar) nearest(v sketch, event int) (near [neighbours]neighbour) {
	for i := range near {
		near[i].distance = far
	}
	for age := range len(m.sketches) {
		at := (event - 1 - age) & (maxMemories - 1)
		w := &m.sketches[at]
		d := bits.OnesCount64(v[0]^w[0]) + bits.OnesCount64(v[1]^w[1]) + bits.OnesCount64(v[2]^w[2]) + bits.OnesCount64(v[3]^w[3])
		if i := neighbours - 1; d < near[i].distance {
			for ; i > 0 && d < near[i-1].distance; i-- {
				near[i] = near[i-1]
			}
			near[i] = neighbour{d, at}
		}
	}
	return near
}

func (m *similar) Predict(_ context.Context, s *Situation, b *Ballot) {
	for i, n := range m.nearest(sketchOf(s), s.n) {
		if n.distance == far {
			break
		}
		c := b.nominate(s, m.next[n.at])
		if c == nil {
			c = b.other()
		}
		likeness := 1 - float32(n.distance)/far
		c.signals[sigSimilar] += likeness
		c.signals[sigNearest] += likeness * likeness / float32(1+i)
		c.explain(reason{kind: byLikeness})
	}
	for i := range b.candidates {
		c := &b.candidates[i]
		for j := sigSimilar; j <= sigNearest; j++ {
			c.signals[j] = log(1 + float64(c.signals[j])/(4*c.share))
		}
	}
}
