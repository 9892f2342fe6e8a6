package predict

import "math"

const (
	cues     = 7
	cueSlots = 1 << 17
	leanings = 1 << 10

	settling = 0.7  // how fast doubt shrinks; 1 would suit weights that never change
	drift    = 6e-5 // the part of its first doubt that a weight regains at each event, since people change
	maxStep  = 0.5  // roughly the most that one event may change a score by
)

// The mixer is a softmax over a ballot's candidates. A score is the weighted sum of the candidate's signals, plus the
// weights of its cues. It is trained on log loss after every event, which is what calibrates it.
type mixer struct {
	weights vector
	// doubt is the weights' covariance, as in a Kalman filter. Many signals say much the same, and plain gradient
	// steps would take far longer to tell them apart.
	doubt    [signals]vector
	prior    vector // the variances at the start
	leanings []leaning
	cues     []cue
	dice     float64
}

type vector [signals]float64

// A leaning is how the weights differ after one action.
type leaning struct {
	weights vector
	events  float64
}

// A cue is a conjunction, such as "after this action, the one before last". Its steps shrink as evidence mounts.
type cue struct{ weight, evidence float32 }

func markCues(s *Situation, b *Ballot) {
	last, before := s.back(0), s.back(1)
	two, rhythm := join(last.action, before.action), min(last.rank, 3)<<4|min(before.rank, 3)<<2|min(s.back(2).rank, 3)
	for i := range b.candidates {
		c := &b.candidates[i]
		rank := min(c.rank, 5) + c.rank/(maxFresh+1) // the last is for "any other"
		for j, key := range [cues]uint64{
			join(c.id, last.action),
			join(c.id, two),
			join(c.id, last.action+min(rank, 3)),
			join(c.id, min(rank, 4)),
			join(c.id, c.stay<<1|min(rank/2, 1)),
			join(rank, last.action),
			join(rank, rhythm),
		} {
			c.cues[j] = uint32((key + uint64(j)) % cueSlots)
		}
	}
}

func newMixer() *mixer {
	m := &mixer{cues: make([]cue, cueSlots), leanings: make([]leaning, leanings)}
	for i := range signals {
		m.weights[i], m.doubt[i][i] = prior(i)
		m.prior[i] = m.doubt[i][i]
	}
	return m
}

// weigh sets each candidate's probability.
func (m *mixer) weigh(b *Ballot) {
	weights := m.leanings[b.last%leanings].weights
	for j, w := range &m.weights {
		weights[j] += w
	}
	top, sum := math.Inf(-1), 0.0
	for i := range b.candidates {
		c, score := &b.candidates[i], 0.0
		for j, x := range &c.signals {
			score += weights[j] * float64(x)
		}
		for _, at := range c.cues {
			score += float64(m.cues[at].weight)
		}
		c.p, top = score, max(top, score)
	}
	for i := range b.candidates {
		c := &b.candidates[i]
		c.p = math.Exp(max(c.p-top, -30))
		sum += c.p
	}
	for i := range b.candidates {
		b.candidates[i].p /= sum
	}
}

// learn takes a ballot that was weighed, and what came next.
func (m *mixer) learn(b *Ballot, next id) {
	winner := b.outcome(next)
	cueRates := [cues]float64{0.11, 0.11, 0.11, 0.07, 0.07, 0.04, 0.04} // in the order of markCues
	var mean vector
	for i := range b.candidates {
		c, miss := &b.candidates[i], -b.candidates[i].p
		if c == winner {
			miss++
		}
		for j, x := range &c.signals {
			mean[j] += c.p * float64(x)
		}
		if math.Abs(miss) > 1e-3 {
			for j, at := range c.cues {
				m.cues[at].learn(cueRates[j]*miss, c.p)
			}
		}
	}
	var gradient, spread vector
	drawn := m.draw(b)
	for j := range mean {
		gradient[j], spread[j] = float64(winner.signals[j])-mean[j], float64(drawn.signals[j])-mean[j]
	}
	m.leanings[b.last%leanings].learn(&gradient)
	m.step(&gradient, &spread)
}

// draw picks a candidate by its probability, alike in every run. It samples the curvature. Taking that from the
// winner would damp just the surprises, and make the mixer too sure.
func (m *mixer) draw(b *Ballot) *candidate {
	_, m.dice = math.Modf(m.dice + math.Phi)
	left := m.dice
	for i := range b.candidates {
		if left -= b.candidates[i].p; left < 0 {
			return &b.candidates[i]
		}
	}
	return b.other()
}

func (q *cue) learn(push, p float64) {
	q.evidence = min(q.evidence+float32(p*(1-p)), 100) // so that it never stops learning
	q.weight += float32(push/math.Sqrt(1+float64(q.evidence)) - 0.002*float64(q.weight)*p*(1-p))
}

func (l *leaning) learn(gradient *vector) {
	rate := 0.004 / math.Sqrt(1+l.events/60)
	for j, g := range gradient {
		l.weights[j] += rate*g - 0.001*l.weights[j]
	}
	l.events = min(l.events+1, 5000)
}

// step is an online Newton step.
func (m *mixer) step(gradient, spread *vector) {
	var move, gain vector
	scale, size := 1.0, 0.0
	for i := range move {
		var a, b float64
		for j, d := range &m.doubt[i] {
			a, b = a+d*gradient[j], b+d*spread[j]
		}
		move[i], gain[i], size, scale = a, b, size+a*gradient[i], scale+settling*b*spread[i]
	}
	scale = math.Sqrt(settling / scale)
	for i := range gain {
		gain[i] *= scale // on both sides, so that doubt stays exactly symmetric
	}
	for i := range move {
		m.weights[i] += move[i] / max(1, size/maxStep)
		for j := range &m.doubt[i] {
			m.doubt[i][j] -= gain[i] * gain[j]
		}
		if m.doubt[i][i] < m.prior[i] {
			m.doubt[i][i] += drift * m.prior[i]
		}
	}
}
