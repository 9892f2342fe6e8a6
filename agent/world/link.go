package world

import (
	"context"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const (
	// reach is how long after an action, and lookBack how many entries after it, an effect may still be its own.
	reach    = 30 * time.Second
	lookBack = 12
	// fewLines is the most new lines that are a message. More are content that came into view.
	fewLines = 6
	// habit is how often an action is seen before what follows it counts in linking.
	habit = 3
	// An effect is beside an element within this many points, if the other is farther times as far.
	beside  = 120
	farther = 3
	// minEcho is the fewest characters of a value that do not show up by chance.
	minEcho = 3
	// maxDoubts bounds what a Judge is asked of one demonstration.
	maxDoubts = 8
)

// Doubt is an effect that either of two actions may have caused.
type Doubt struct {
	Effect perceive.Effect
	// Earlier showed nothing like it; Later is the action during which it was seen.
	Earlier, Later perceive.Entry
}

// A Judge settles doubtful links, as a vision model could from the frames of the two actions.
type Judge interface {
	// Earlier reports whether the earlier action caused the effect. It says
	// false if it cannot tell. After an error it is not asked again.
	Earlier(ctx context.Context, d Doubt) (bool, error)
}

// finding is what the evidence says of an earlier action as an effect's cause.
type finding int

const (
	unrelated finding = iota
	doubtful
	caused
)

// linker links one timeline.
type linker struct {
	model    *Model
	timeline []perceive.Entry // a copy, in which effects move
	values   []string
}

// Link returns a timeline in which each effect is with the action that caused
// it, and ambient lines are with none. It decides by rule, then by timing and
// distance; what stays doubtful goes to judge, which may be nil, or else stays
// where it is. Effects only move back. The argument is not changed.
func (m *Model) Link(ctx context.Context, timeline []perceive.Entry, judge Judge) []perceive.Entry {
	l := &linker{m, slices.Clone(timeline), entered(timeline)}
	l.dropAmbient()
	asked := 0
	for j := range l.timeline {
		later := l.timeline[j]
		var kept []perceive.Effect
		i := l.commitBefore(j)
		if i < 0 {
			continue
		}
		earlier := l.timeline[i] // as it was, so that one effect's move does not hold back the next
		for _, e := range later.Effects {
			delay := later.At.Sub(earlier.At) + e.After
			found := l.weigh(earlier, i, j, e, delay)
			if found == doubtful && judge != nil && asked < maxDoubts && ctx.Err() == nil {
				asked++
				if yes, err := judge.Earlier(ctx, Doubt{e, earlier, later}); err != nil {
					judge = nil
				} else if yes {
					found = caused
				}
			}
			if found != caused {
				kept = append(kept, e)
				continue
			}
			e.After = delay
			l.timeline[i].Effects = append(slices.Clip(l.timeline[i].Effects), e)
		}
		if len(kept) < len(later.Effects) {
			l.timeline[j].Effects = kept
		}
	}
	return l.timeline
}

// dropAmbient removes the lines that were seen to change with no action. That
// one follows most actions is not enough here: so does a running total.
func (l *linker) dropAmbient() {
	seen := ambientLines(l.timeline, l.values)
	for i, entry := range l.timeline {
		ambient := func(x perceive.Effect) bool {
			e, at := effectOf(x, l.values), entryPlace(entry)
			if e.After = 0; e.steady() || l.source(x, i) >= 0 {
				return false
			}
			return slices.Contains(seen[at], e) || l.model.changesIdly(at, e)
		}
		if slices.ContainsFunc(entry.Effects, ambient) {
			l.timeline[i].Effects = slices.DeleteFunc(slices.Clone(entry.Effects), ambient)
		}
	}
}

func (m *Model) changesIdly(at Place, e Effect) bool {
	if m == nil {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	p := m.at(at)
	return p != nil && p.changesIdly(e.key())
}

// commits reports whether an entry is a press, key or drop that may set something going.
func commits(e perceive.Entry) bool {
	return !idle(e) && (e.Kind == perceive.Key || e.Kind == perceive.Drag || e.Kind == perceive.Click && !role(e).HoldsValue())
}

// browses reports whether an entry is an arrow key or the like in a list, which shows each item that it reaches.
func browses(e perceive.Entry) bool {
	_, key := e.Key.Split()
	return e.Kind == perceive.Key && e.Key.Moves() && host.Key(key) != host.Tab && !role(e).IsText()
}

// commitBefore returns the last commit in entry j's app before it, or -1 if there is none in reach.
func (l *linker) commitBefore(j int) int {
	for i := j - 1; i >= max(0, j-lookBack) && l.timeline[i].Kind != perceive.Gap; i-- {
		if e := l.timeline[i]; commits(e) && e.Place.App.ID == l.timeline[j].Place.App.ID {
			return i
		}
	}
	return -1
}

// source returns the last entry up to j whose value a line echoes, or -1.
func (l *linker) source(e perceive.Effect, j int) int {
	for ; j >= 0 && e.Kind == perceive.Appeared; j-- {
		if set := l.timeline[j]; set.Kind == perceive.Set {
			line, value := strings.ToLower(e.Text), strings.ToLower(host.Tidy(set.Text))
			if utf8.RuneCountInString(value) >= minEcho && perceive.ReplaceWords(line, value, "") != line {
				return j
			}
		}
	}
	return -1
}

// weigh says whether the commit earlier, at i, caused an effect that was seen during entry j, delay after it.
func (l *linker) weigh(earlier perceive.Entry, i, j int, e perceive.Effect, delay time.Duration) finding {
	later, effect, source := l.timeline[j], effectOf(e, l.values), l.source(e, j)
	ofItsWindow := e.Kind == perceive.Closed || e.Kind == perceive.Cleared
	switch {
	case delay > reach || delay < 0, source > i:
		return unrelated
	case e.Kind == perceive.Vanished || e.Kind == perceive.MenuShown: // these are about the later entry's own element
		return unrelated
	case earlier.Place.URL != "" && entryPlace(earlier) != entryPlace(later):
		return unrelated
	case ofItsWindow && earlier.Place.Window != later.Place.Window:
		return unrelated
	case slices.ContainsFunc(earlier.Effects, func(x perceive.Effect) bool { return x.Kind == e.Kind && Shape(x.Text, l.values) == effect.Shape }):
		return unrelated // each has its own, like a "Saved" after each of several saves
	}

	// By rule. What has had its outcome, or has only opened something, awaits no other.
	awaits := !slices.ContainsFunc(earlier.Effects, func(x perceive.Effect) bool {
		return l.tells(x, earlier) || message(x, earlier) && objects(Shape(x.Text, l.values)) ||
			x.Kind == perceive.MenuShown || x.Kind == perceive.FormShown || x.Kind == perceive.Opened || x.Kind == perceive.Navigated
	})
	echo := source >= 0 && message(e, later) && !slices.ContainsFunc(l.timeline[source:i], commits)
	looksAround := !slices.ContainsFunc(l.timeline[i+1:j+1], func(x perceive.Entry) bool { return x.Place.App.ID == later.Place.App.ID && (!idle(x) || browses(x)) })
	switch {
	case looksAround && (e.Kind == perceive.Closed || awaits && l.tells(e, later)):
		return caused
	case echo && awaits && !commits(later):
		return caused
	}

	// By timing and distance.
	was, is := l.model.Predict(entryAction(earlier, l.values)), l.model.Predict(entryAction(later, l.values))
	if is.Seen >= habit && is.chance(effect) >= 0.5 {
		return unrelated
	}
	due := was.Seen >= habit && was.chance(effect) >= 0.5 && (was.Slow == 0 || delay >= was.Usual/patience && delay <= was.Timeout(time.Second))
	suspect := awaits && (echo || l.tells(e, later)) && (len(earlier.Effects) == 0 || !commits(later))
	near := nearer(e.Bounds, earlier.Element, later.Element)
	switch {
	case due && (looksAround || near || is.Seen >= habit), suspect && near && !commits(later):
		return caused
	case due || suspect:
		return doubtful
	}
	return unrelated
}

// tells reports whether an effect of an entry is word of an outcome.
func (l *linker) tells(e perceive.Effect, of perceive.Entry) bool {
	return e.Kind == perceive.Wrote || message(e, of) && confirms(Shape(e.Text, l.values))
}

// message reports whether an effect of an entry is a line that the app put up, and not just one of many.
func message(e perceive.Effect, of perceive.Entry) bool {
	return e.Kind == perceive.Appeared && len(of.Effects) <= fewLines
}

// nearer reports whether an area is beside one element and far from another.
func nearer(area host.Rect, one, other *host.Element) bool {
	if area.Empty() || one == nil || other == nil || one.Bounds.Empty() || other.Bounds.Empty() {
		return false
	}
	d := distance(area, one.Bounds)
	return d <= beside && distance(area, other.Bounds) > max(beside, farther*d)
}

// distance is the width of the space between two areas.
func distance(a, b host.Rect) float64 {
	return math.Hypot(float64(max(0, a.X-b.X-b.W, b.X-a.X-a.W)), float64(max(0, a.Y-b.Y-b.H, b.Y-a.Y-a.H)))
}
