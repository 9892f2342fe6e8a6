package copilot

import (
	"slices"
	"time"
)

// The chances from which a hint is a ghost, is a suggestion, and may run by itself.
const (
	ghostAt   = 0.5
	suggestAt = 0.8
	autoAt    = 0.95
)

const (
	maxIgnored = 3 // times running
	quietFor   = 7 * 24 * time.Hour
	// dismissedFor is how long a hint keeps away after Esc.
	dismissedFor = 10 * time.Minute
	// provenBy is how often a hint must have been accepted before it may run by itself.
	provenBy = 5
	// trusted is how many verdicts a predictor's own chance is worth.
	trusted = 3
	// maxVerdicts is how many of one hint's latest verdicts count.
	maxVerdicts = 20
)

// Outcome is what the person made of a hint.
type Outcome string

// The outcomes.
const (
	Accepted  Outcome = "accepted"
	Ignored   Outcome = "ignored"   // it could be read, and they went on without it
	Corrected Outcome = "corrected" // they gave the field another value
	Rejected  Outcome = "rejected"  // by Esc, or at its approval
	Never     Outcome = "never"
)

// Verdict is the feedback on one hint that was shown.
type Verdict struct {
	ID      string
	At      time.Time
	Key     string
	Kind    Kind
	Outcome Outcome
	Saved   time.Duration
}

// Level is how a hint is offered.
type Level string

// The levels.
const (
	Silent  Level = ""
	Ghost   Level = "ghost"
	Suggest Level = "suggestion"
	Auto    Level = "automatic"
)

// Limits are the person's settings.
type Limits struct {
	Hourly int  // hints that are not accepted
	Auto   bool // may a hint run by itself
}

// Manners decide which hint, if any, is worth the person's attention. The zero value knows of no feedback.
type Manners struct {
	verdicts map[string][]Verdict // by key, oldest first
	lately   []Verdict            // of the last hour
}

// Note takes in feedback, in place of any on the same hint.
func (m *Manners) Note(v Verdict) {
	if m.verdicts == nil {
		m.verdicts = map[string][]Verdict{}
	}
	past := append(slices.DeleteFunc(m.verdicts[v.Key], func(old Verdict) bool { return old.ID == v.ID }), v)
	m.verdicts[v.Key] = past[max(len(past)-maxVerdicts, 0):]
	m.lately = append(slices.DeleteFunc(m.lately, func(old Verdict) bool { return old.ID == v.ID || v.At.Sub(old.At) > time.Hour }), v)
}

func count(verdicts []Verdict, outcome Outcome) (n int) {
	for _, v := range verdicts {
		if v.Outcome == outcome {
			n++
		}
	}
	return n
}

// quiet reports whether the person has shown that they do not want a hint now.
func (m *Manners) quiet(key string, now time.Time) bool {
	past := m.verdicts[key]
	if len(past) == 0 {
		return false
	}
	last := past[len(past)-1]
	unwanted := len(past) >= maxIgnored && count(past[len(past)-maxIgnored:], Accepted) == 0
	return count(past, Never) > 0 || unwanted && now.Sub(last.At) < quietFor || last.Outcome == Rejected && now.Sub(last.At) < dismissedFor
}

// chance is a hint's own, moved by how often its like was right.
func (m *Manners) chance(h Hint) float64 {
	past := m.verdicts[h.Key]
	right, wrong := count(past, Accepted), count(past, Corrected)+count(past, Rejected)
	return (float64(right) + trusted*h.P) / float64(right+wrong+trusted)
}

// Choose returns the hint that is expected to save the most, with its chance as feedback has it.
func (m *Manners) Choose(hints []Hint, now time.Time, limits Limits) (best Hint, level Level) {
	spent := 0
	for _, v := range m.lately {
		if v.Outcome != Accepted && now.Sub(v.At) < time.Hour {
			spent++
		}
	}
	if spent >= limits.Hourly {
		return best, Silent
	}
	hints = slices.DeleteFunc(slices.Clone(hints), func(h Hint) bool { return h.P < ghostAt || m.chance(h) < ghostAt || m.quiet(h.Key, now) })
	// A person should see Leap get one value right before it offers a whole table, and is not offered that in the middle of a row.
	if i := slices.IndexFunc(hints, func(h Hint) bool { return h.Kind == Fill }); i >= 0 && (!hints[i].opens || count(m.verdicts[hints[i].Key], Accepted) == 0) {
		hints = hints[i : i+1]
	}
	for _, h := range hints {
		if h.P = m.chance(h); level == Silent || h.P*h.Save.Seconds() > best.P*best.Save.Seconds() {
			best, level = h, Ghost
		}
	}
	switch past := m.verdicts[best.Key]; {
	case level == Silent:
	case best.P > autoAt && best.Harmless && limits.Auto && len(past) >= provenBy && count(past, Accepted) == len(past):
		level = Auto
	case best.P > suggestAt:
		level = Suggest
	}
	return best, level
}

// Pace learns how long a person must be still for it to be a pause. The zero value is ready.
type Pace struct {
	last time.Time
	gap  time.Duration // the usual one between inputs within a burst
}

// Note takes in the time of a key or a click.
func (p *Pace) Note(at time.Time) {
	const shortest, longest, memory = 30 * time.Millisecond, time.Second, 50
	if gap := at.Sub(p.last); gap > shortest && gap < longest {
		p.gap = p.usual() + (gap-p.usual())/memory
	}
	p.last = at
}

func (p *Pace) usual() time.Duration {
	if p.gap == 0 {
		return 200 * time.Millisecond
	}
	return p.gap
}

// Pause is 300 ms at first, and from 200 to 700 ms for quicker and slower hands.
func (p *Pace) Pause() time.Duration {
	return min(max(p.usual()*3/2, 200*time.Millisecond), 700*time.Millisecond)
}
