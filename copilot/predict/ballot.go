package predict

import (
	"cmp"
	"math"
)

const (
	maxLatest     = 10 // actions that are always candidates
	maxCandidates = 24 // from the built-in layers
	ballotSize    = 1 + maxCandidates + maxGuesses
)

// A Ballot collects votes for the next action.
type Ballot struct {
	votes      []Guess
	last       id          // the action before
	candidates []candidate // the first stands for every action that is not among the rest
}

type candidate struct {
	id           id
	action       string
	rank         uint64  // see Situation.rank
	stay         uint64  // see word
	share        float64 // its chance lately, if the context is ignored
	usual        float64 // the same in the long run
	times        int     // how often it has followed the last actions
	hits, misses uint32  // how often it has followed the very last, and how often not
	signals      [signals]float32
	cues         [cues]uint32
	why          reason
	p            float64
}

// Vote says that g.Action comes next with the chance g.P. The Engine learns how far to believe that.
// Only the first five votes count.
func (b *Ballot) Vote(g Guess) {
	if g.P > 0 && g.Action != "" && len(g.Action) <= maxAction && len(b.votes) < maxGuesses {
		b.votes = append(b.votes, g)
	}
}

func (b *Ballot) other() *candidate  { return &b.candidates[0] }
func (b *Ballot) named() []candidate { return b.candidates[1:] }

// open starts a ballot with the latest actions on it.
func (b *Ballot) open(s *Situation) {
	if b.candidates == nil {
		b.candidates = make([]candidate, 0, ballotSize) // never moved, since layers point into it
	}
	b.votes, b.candidates = b.votes[:0], append(b.candidates[:0], candidate{share: 1, usual: 1, rank: maxFresh + 1})
	b.last = s.back(0).action
	for _, action := range s.fresh[:min(len(s.fresh), maxLatest)] {
		b.nominate(s, action)
	}
}

func (b *Ballot) find(action id) *candidate {
	for i := 1; i < len(b.candidates); i++ {
		if b.candidates[i].id == action {
			return &b.candidates[i]
		}
	}
	return nil
}

// outcome returns the candidate that won if the action came next.
func (b *Ballot) outcome(action id) *candidate { return cmp.Or(b.find(action), b.other()) }

// nominate returns an action's candidate, or nil if the action is forgotten or the ballot is full.
func (b *Ballot) nominate(s *Situation, action id) *candidate {
	if c := b.find(action); c != nil || len(b.candidates) > maxCandidates {
		return c
	}
	if w := s.words.find(action); w != nil && w.action != "" {
		return b.enter(s, action, w)
	}
	return nil
}

// enter adds a candidate, with the signals that need no context.
func (b *Ballot) enter(s *Situation, action id, w *word) *candidate {
	age, idle := s.n-1-w.event, w.idle(s.back(0).At)
	r := w.rates.after(age)
	b.candidates = append(b.candidates, candidate{id: action, action: w.action, rank: uint64(s.rank(action)), stay: w.stay,
		usual: s.share(r, 0), share: s.share(r, 1)})
	c, other := &b.candidates[len(b.candidates)-1], b.other()
	other.usual, other.share = max(other.usual-c.usual, s.share(rates{}, 0)), max(other.share-c.share, s.share(rates{}, 1))

	c.signals[sigUsual], c.signals[sigShare] = log(c.usual), log(c.share)
	c.signals[sigLately] = log(1 + r[2]/(20*c.share))
	c.signals[sigJustNow] = log(1 + r[3]/c.share)
	c.signals[sigAge] = log(float64(1+min(age, 1000))) / 2
	c.signals[sigIdle] = log(1+min(idle, 1e6)) / 4
	c.signals[sigEarly] = min(log(float64(1+age))-w.gap, 0)
	c.signals[sigBusy] = log(1+fade(w.busy, idle, busySpan)/10) / 3
	if action == s.settled && c.rank > 0 {
		c.signals[sigSettled] = 1
	}
	if c.rank < rankSignals {
		c.signals[sigRank+c.rank] = 1
	}
	return c
}

// close adds the extra predictors' votes, and what can be said only once all candidates are known.
func (b *Ballot) close(s *Situation) {
	for _, g := range b.votes {
		action := idOf(g.Action)
		c := b.nominate(s, action)
		if c == nil && len(b.candidates) < cap(b.candidates) {
			c = b.enter(s, action, &word{action: g.Action, event: s.n - 1, ended: s.back(0).At.Unix()})
		}
		if c != nil {
			c.signals[sigExtra] = max(c.signals[sigExtra], log(1+4*min(g.P, 1)/c.share))
			c.explain(reason{kind: byExtra, text: g.Why})
		}
	}
	other := b.other()
	other.signals[sigUsual], other.signals[sigShare], other.signals[sigOther] = log(other.usual), log(other.share), 1
	markCues(s, b)
}

// log is the natural logarithm to within 0.002, for a normal x over 0. A ballot takes hundreds.
func log(x float64) float32 {
	b := math.Float32bits(float32(x))
	m := math.Float32frombits(b&(1<<23-1)|127<<23) - 1
	return float32(int32(b>>23)-127)*math.Ln2 + m*(0.98662+m*(-0.40799+m*0.11452))
}

func likelier(a, b *candidate) int { return cmp.Compare(b.p, a.p) }
