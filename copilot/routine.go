package copilot

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/learn"
	"github.com/leap-app/leap/copilot/mine"
	"github.com/leap-app/leap/host/perceive"
)

const (
	// maxLessons is how many of a routine's latest repetitions its skill is learned from.
	maxLessons = 4
	// longestGap is the most that one pause counts towards the time spent.
	longestGap = 30 * time.Second
	// lateEffects is how long after its last action a repetition may still show its result.
	lateEffects = 3 * time.Second
)

// Deed is an action of the stored history.
type Deed struct {
	At     time.Time
	Action string
}

// Routine is work that has been repeated.
type Routine struct {
	ID    string // the same for as long as it has the same actions
	Count int
	Spent time.Duration
	Last  time.Time

	actions []string
	spans   [][2]time.Time // from the first action of each repetition until the next action after it
}

// Routines finds the routines in a history, the most effort first.
func Routines(history []Deed) (found []Routine) {
	var events []mine.Event
	for _, d := range history {
		kind, _ := parts(d.Action)
		replayable := !slices.Contains([]perceive.Kind{perceive.Switch, perceive.Command, perceive.Ran}, kind)
		if replayable && (len(events) == 0 || events[len(events)-1].Action != d.Action) {
			events = append(events, mine.Event(d))
		}
	}
	for _, m := range withForms(events, mine.Find(events)) {
		sum := sha256.Sum256([]byte(strings.Join(slices.Compact(slices.Sorted(slices.Values(m.Actions))), "\n")))
		r := Routine{ID: hex.EncodeToString(sum[:4]), Count: len(m.Spans), actions: m.Actions}
		for _, s := range m.Spans {
			for i := s.First + 1; i <= s.Last; i++ {
				r.Spent += min(events[i].At.Sub(events[i-1].At), longestGap)
			}
			r.Last = events[s.Last].At
			end := r.Last.Add(longestGap) // the last action may be typing, which goes on
			if s.Last+1 < len(events) && events[s.Last+1].At.Before(end) {
				end = events[s.Last+1].At
			}
			r.spans = append(r.spans, [2]time.Time{events[s.First].At, end})
		}
		if !slices.ContainsFunc(found, func(other Routine) bool { return other.ID == r.ID }) {
			found = append(found, r)
		}
	}
	return found
}

// Learn makes a skill of a routine's latest repetitions. between returns the moments from one time until just before another.
func (r Routine) Learn(name string, between func(from, to time.Time) ([]Moment, error)) (learn.Lesson, error) {
	var repetitions [][]Moment
	for _, span := range r.spans[max(len(r.spans)-maxLessons, 0):] {
		moments, err := between(span[0], span[1])
		if err != nil {
			return learn.Lesson{}, err
		}
		repetitions = append(repetitions, r.own(moments))
	}
	var lessons []learn.Lesson
	var failure error
	for _, moments := range withoutMovingCopies(repetitions) {
		if lesson, err := learn.Learn(name, "", Timeline(moments)); err == nil {
			lessons = append(lessons, lesson)
		} else {
			failure = err
		}
	}
	if len(lessons) == 0 {
		return learn.Lesson{}, failure
	}
	return combine(lessons, repetitions), nil
}

// own leaves out of a repetition what was done in between. It keeps the other fields of the routine's own
// pages, the address typed on the way to one of them, and a gesture that may have seen the result of an action.
func (r Routine) own(moments []Moment) (own []Moment) {
	var last Moment
	var way []Moment
	for _, m := range moments {
		switch near := Site(m.Place) == Site(last.Place); {
		case slices.Contains(r.actions, m.Action), m.Kind == perceive.Set && m.Action != "" && near && last.Kind == perceive.Set && m.Place.URL == last.Place.URL:
			if !near {
				own = append(own, way...)
			}
			own, last, way = append(own, m), m, nil
		case m.inBrowser():
			way = append(way, m)
		case m.Action != "" && m.Kind != perceive.Switch:
			last.At, way = time.Time{}, nil
		case near && m.At.Sub(last.At) < lateEffects && (m.Kind == perceive.Scroll || m.Element != nil && m.Element.Role.HoldsValue()):
			own = append(own, m)
		}
	}
	return own
}

// withoutMovingCopies drops the copies that are not from the same element each time, as
// from a sheet's next row. What was pasted from them is then a value like any other.
func withoutMovingCopies(repetitions [][]Moment) (out [][]Moment) {
	type source struct{ action, role, label, id, before string }
	sourceOf := func(m Moment) (source, bool) {
		if m.Copied == nil || m.Copied.Element == nil || m.Copied.Row != nil {
			return source{}, false
		}
		el := m.Copied.Element
		return source{m.Action, string(el.Role), el.Label, el.ID, m.Copied.Before}, el.Label+el.ID+m.Copied.Before != ""
	}
	for _, moments := range repetitions {
		out = append(out, slices.DeleteFunc(slices.Clone(moments), func(m Moment) bool {
			from, known := sourceOf(m)
			return m.onlyCopies() && (!known || slices.ContainsFunc(repetitions, func(other []Moment) bool {
				return !slices.ContainsFunc(other, func(o Moment) bool { s, _ := sourceOf(o); return s == from })
			}))
		}))
	}
	return out
}

// combine merges the lessons of a task's repetitions, oldest first. One that is not plainly the same task as the
// rest gives way to the newer. The skill's description is its window's title if that stays the same, and else empty.
func combine(lessons []learn.Lesson, repetitions [][]Moment) learn.Lesson {
	all := lessons[0]
	for _, next := range lessons[1:] {
		all, _ = learn.Merge(all.Skill, next)
	}
	s := all.Skill.Clone()
	if slices.ContainsFunc(lessons, func(l learn.Lesson) bool { return l.Skill.Start != s.Start }) { // its query may send an earlier record again
		s.Start, _, _ = strings.Cut(s.Start, "?")
	}
	var titles []string
	for _, moments := range repetitions {
		if i := slices.IndexFunc(moments, func(m Moment) bool { return m.Kind == perceive.Set }); i >= 0 {
			title, _, _ := strings.Cut(moments[i].Place.Title, " - ")
			titles = append(titles, title)
		}
		for _, m := range moments {
			for i, p := range s.Parameters { // what was pasted whole has a source of its own, however well a rule fits
				if p.Given == nil && p.Example != nil && slices.ContainsFunc(m.Pastes, func(x perceive.Paste) bool { return x.Text == *p.Example }) {
					s.Parameters[i].From, s.Parameters[i].Rule, s.Parameters[i].Rivals = nil, "", nil
				}
			}
		}
	}
	if s.Description = ""; len(slices.Compact(titles)) == 1 {
		s.Description = titles[0]
	}
	all.Skill = s
	return all
}
