package predict

import (
	"math"
	"slices"
	"strings"
	"time"
)

const (
	maxWords = 1 << 13 // distinct actions that can be guessed
	maxSteps = 64
	maxFresh = 12

	busySpan = 600 // seconds for which time spent on an action counts
	dwelling = 20  // seconds
)

// A Situation is what has led up to now.
type Situation struct {
	Now time.Time

	n       int // events so far
	steps   [maxSteps]step
	fresh   []id // distinct actions, the latest first
	words   table[word]
	total   rates
	settled id // the latest action, before the last, on which the person dwelt
}

type step struct {
	Event
	action, place id
	stay          uint64  // how long the action before it lasted: see stayClass
	rank          uint64  // where it stood in fresh
	rarity        float32 // -log of its share then
}

// rates count occurrences that fade, each over a number of events, the slowest first.
type rates [4]float64

func (r rates) after(events int) rates {
	for i, life := range [...]float64{1000, 80, 25, 8} {
		r[i] = fade(r[i], float64(events), life)
	}
	return r
}

func (r rates) plusOne() rates { return rates{r[0] + 1, r[1] + 1, r[2] + 1, r[3] + 1} }

func fade(x, age, life float64) float64 {
	if age > 12*life {
		return 0
	}
	return x * math.Exp(-age/life)
}

// A word is what is known of one action.
type word struct {
	action string  // "" if it cannot be guessed
	rates  rates   // as of its last occurrence
	event  int     // which that was
	gap    float32 // log of the usual number of events between two occurrences
	ended  int64   // when the action after it came, in Unix seconds
	stay   uint64  // how long it lasted: see stayClass
	busy   float64 // seconds spent on it lately, as of ended
}

// idle returns the seconds since the action ended.
func (w *word) idle(at time.Time) float64 { return float64(max(0, at.Unix()-w.ended)) }

// Recent returns the last events, at most 64, the oldest first.
func (s *Situation) Recent() []Event {
	events := make([]Event, min(s.n, maxSteps))
	for i := range events {
		events[i] = s.back(len(events) - 1 - i).Event
	}
	return events
}

// back returns the step i before the last, for i under maxSteps. Before the first they are zero.
func (s *Situation) back(i int) *step { return &s.steps[(s.n-1-i)&(maxSteps-1)] }

// latest returns the i-th most recent distinct action, or 0.
func (s *Situation) latest(i int) id {
	if i < len(s.fresh) {
		return s.fresh[i]
	}
	return 0
}

// rank returns how many other actions were done since this one, up to maxFresh.
func (s *Situation) rank(action id) int {
	if i := slices.Index(s.fresh, action); i >= 0 {
		return i
	}
	return maxFresh
}

// share turns one of an action's rates into a probability. It leaves room for actions not yet seen.
func (s *Situation) share(r rates, speed int) float64 {
	return (r[speed] + 0.1) / (s.total[speed] + 10)
}

// hour returns the part of the day.
func (s *Situation) hour() uint64 { return uint64(s.Now.Hour() / 6) }

func (s *Situation) add(ev Event, action id) {
	var stay float64
	if last := s.back(0); s.n > 0 {
		stay = max(0, ev.At.Sub(last.At).Seconds())
		if w := s.words.find(last.action); w != nil {
			w.ended, w.stay, w.busy = ev.At.Unix(), stayClass(stay), fade(w.busy, stay, busySpan)+min(stay, busySpan)
		}
		if stay > dwelling {
			s.settled = last.action
		}
	}
	w := s.words.claim(action, s.n)
	if w.action == "" && len(ev.Action) <= maxAction {
		w.action = strings.Clone(ev.Action) // it may be part of something large
	}
	if gap := log(float64(max(1, s.n-w.event))); w.gap > 0 {
		w.gap += (gap - w.gap) * 0.3
	} else if w.rates[0] > 0 {
		w.gap = gap
	}
	before, rank := w.rates.after(s.n-w.event), s.rank(action)
	s.steps[s.n%maxSteps] = step{ev, action, idOf(ev.Place), stayClass(stay), uint64(rank), -log(s.share(before, 0))}
	w.rates, w.event, w.busy, w.ended = before.plusOne(), s.n, fade(w.busy, w.idle(ev.At), busySpan), ev.At.Unix()
	s.total = s.total.after(1).plusOne()
	s.n++

	if rank == maxFresh && len(s.fresh) < maxFresh {
		s.fresh = append(s.fresh, action)
	}
	copy(s.fresh[1:], s.fresh[:min(rank, len(s.fresh)-1)])
	s.fresh[0] = action
}

// stayClass tells passing through, a glance, a visit, work and an absence apart.
func stayClass(seconds float64) uint64 {
	i, _ := slices.BinarySearch([]float64{1.5, 6, 180, 600}, seconds)
	return uint64(i)
}
