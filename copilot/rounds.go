package copilot

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/leap-app/leap/agent/learn"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const (
	maxPresses = 12 // in one round
	maxRounds  = 60 // that are looked back on
)

// block is some fields that were set, and the press that followed them. The last may have no press yet.
type block struct {
	moments []Moment
	press   string
	sets    int
}

// blocks returns what was done in one site since a skill last ran. Fetching values from elsewhere is no part of it.
func blocks(moments []Moment, site string) []block {
	all := []block{{}}
	for i, m := range moments {
		last := &all[len(all)-1]
		switch {
		case m.Kind == perceive.Ran:
			all = []block{{}}
		case Site(m.Place) != site || m.inBrowser() || m.onlyCopies() || m.Kind == perceive.Switch:
		case m.Kind == perceive.Set:
			last.moments, last.sets = append(last.moments, m), last.sets+1
		case m.Action == "":
			if n := len(all); n > 1 && len(last.moments) == 0 && len(m.Effects) > 0 && m.Element != nil && m.Element.Role.HoldsValue() {
				all[n-2].moments = append(all[n-2].moments, m) // it saw the result of the press
			}
		case m.Kind == perceive.Key && m.Place.URL != "" && (m.Element == nil || !m.Element.Role.IsControl() || m.Key != host.Return && m.Key != "mod+return" && m.Key != "mod+s"):
		case m.Kind == perceive.Click && !m.Element.Role.IsControl() && (last.sets == 0 || selects(moments[i:])):
		default:
			last.moments, last.press = append(last.moments, m), m.Action
			all = append(all, block{})
		}
	}
	return all
}

// selects reports whether the first of some moments is a click that leads to a copy, with no field set before that.
func selects(moments []Moment) bool {
	for _, m := range moments[1:] {
		if m.Copied != nil || m.Kind == perceive.Set || m.Place.URL != moments[0].Place.URL || m.Kind == perceive.Switch {
			return m.Copied != nil && m.Place.URL == moments[0].Place.URL
		}
	}
	return false
}

// repeating finds the rounds of one task with which a site's moments end: at least two whole ones, and what there is of the next.
func repeating(moments []Moment, site string) (done [][]Moment, begun []Moment) {
	all := blocks(moments, site)
	closed := all[:len(all)-1]
	alike := func(a, b block) bool { return a.press == b.press && a.sets > 0 == (b.sets > 0) }
	for period := 1; period <= min(maxPresses, len(closed)/2); period++ {
		first := len(closed) - period
		for first > 0 && alike(closed[first-1], closed[first-1+period]) {
			first--
		}
		whole := (len(closed) - first) / period
		if whole < 2 || !slices.ContainsFunc(closed[first:first+period], func(b block) bool { return b.sets > 0 }) {
			continue
		}
		done = make([][]Moment, whole+1)
		for i, b := range all[first:] {
			done[i/period] = append(done[i/period], b.moments...)
		}
		return done[max(whole-maxRounds, 0):whole], done[whole]
	}
	return nil, nil
}

// task is something that the person is doing over and over.
type task struct {
	skill *skill.Skill
	done  []skill.Values // of each whole round, oldest first
	begun skill.Values   // of the round under way
	// next is the first step that the round under way has not done.
	next int
	// unsent says that the round under way has pressed nothing that commits.
	unsent bool
	last   []Moment // the last whole round
	id     string   // tells it from other tasks
}

// lessons remembers what was learned of rounds, since most are looked at again after every action.
type lessons map[string]learn.Lesson

func (old lessons) of(round []Moment, kept lessons) learn.Lesson {
	if len(round) == 0 {
		return learn.Lesson{}
	}
	key := ""
	for _, m := range round {
		key += fmt.Sprint(m.Segment, m.Seq, m.Text, m.Checked, len(m.Effects))
	}
	lesson, known := old[key]
	if !known {
		lesson, _ = learn.Learn("routine", "", Timeline(round)) // one that teaches nothing has no skill
	}
	kept[key] = lesson
	return lesson
}

func examples(s *skill.Skill) skill.Values {
	values := skill.Values{}
	for _, p := range s.Parameters {
		if p.Example != nil {
			values[p.Name] = *p.Example
		}
	}
	return values
}

// taskIn returns the task that is being repeated in a site, or nil.
func taskIn(moments []Moment, site string, known, kept lessons) *task {
	done, begun := repeating(moments, site)
	var learned []learn.Lesson
	t := &task{begun: skill.Values{}, unsent: true}
	for _, round := range done {
		lesson := known.of(round, kept)
		if lesson.Skill == nil || lesson.Skill.Loop != nil {
			return nil
		}
		learned, t.done, t.last = append(learned, lesson), append(t.done, examples(lesson.Skill)), round
	}
	if len(learned) == 0 {
		return nil
	}
	t.skill = combine(learned[max(len(learned)-maxLessons, 0):], done).Skill
	t.id = t.last[slices.IndexFunc(t.last, func(m Moment) bool { return m.Kind == perceive.Set })].Place.App.ID + "|" + t.skill.Steps[len(t.skill.Steps)-1].Describe(nil)
	if now := known.of(begun, kept).Skill; now != nil {
		t.begun = examples(now)
		t.unsent = !slices.ContainsFunc(now.Steps, func(st skill.Step) bool { return st.Commits })
		for t.next < len(t.skill.Steps) && slices.ContainsFunc(now.Steps, func(st skill.Step) bool { return sameStep(&st, &t.skill.Steps[t.next]) }) {
			t.next++
		}
	}
	return t
}

func sameStep(a, b *skill.Step) bool {
	x, y := cmp.Or(a.Target, &skill.Target{}), cmp.Or(b.Target, &skill.Target{})
	return a.Do == b.Do && a.Key == b.Key && x.Role == y.Role && x.Label == y.Label && a.Value == b.Value
}
