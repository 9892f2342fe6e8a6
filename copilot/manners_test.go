package copilot

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func TestLevels(t *testing.T) {
	now := time.Date(2031, 4, 9, 10, 0, 0, 0, time.UTC)
	times := func(n int, o Outcome) []Outcome { return slices.Repeat([]Outcome{o}, n) }
	for name, c := range map[string]struct {
		p       float64
		past    []Outcome
		ago     time.Duration
		commits bool
		manual  bool
		want    Level
	}{
		"unlikely":                {p: 0.49, past: times(9, Accepted), want: Silent},
		"likely":                  {p: 0.6, want: Ghost},
		"very likely":             {p: 0.99, want: Suggest},
		"always accepted":         {p: 0.99, past: times(5, Accepted), want: Auto},
		"but not opted in":        {p: 0.99, past: times(5, Accepted), manual: true, want: Suggest},
		"but it commits":          {p: 0.99, past: times(5, Accepted), commits: true, want: Suggest},
		"but once ignored":        {p: 0.99, past: append(times(1, Ignored), times(9, Accepted)...), want: Suggest},
		"ignored twice":           {p: 0.6, past: times(2, Ignored), want: Ghost},
		"ignored three times":     {p: 0.9, past: times(3, Ignored), want: Silent},
		"a week later":            {p: 0.6, past: times(3, Ignored), ago: quietFor, want: Ghost},
		"corrected":               {p: 0.6, past: times(1, Corrected), want: Silent},
		"just dismissed":          {p: 0.9, past: times(1, Rejected), want: Silent},
		"dismissed a while ago":   {p: 0.9, past: times(1, Rejected), ago: time.Hour, want: Ghost},
		"never, however long ago": {p: 0.9, past: times(1, Never), ago: 100 * quietFor, want: Silent},
	} {
		var m Manners
		for i, outcome := range c.past {
			m.Note(Verdict{ID: fmt.Sprint(i), At: now.Add(-c.ago), Key: "k", Outcome: outcome})
		}
		if _, got := m.Choose([]Hint{{Key: "k", P: c.p, Harmless: !c.commits}}, now, Limits{Hourly: 20, Auto: !c.manual}); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestTheBudgetAndTheMostEffort(t *testing.T) {
	var m Manners
	now, limits := time.Now(), Limits{Hourly: 2}
	hints := []Hint{{Key: "small", P: 0.9, Save: time.Second}, {Key: "large", P: 0.6, Save: time.Minute}}
	for i, outcome := range []Outcome{Accepted, Accepted, Ignored, Ignored} {
		if h, _ := m.Choose(hints, now, limits); h.Key != "large" {
			t.Fatalf("after %d: %+v", i, h)
		}
		m.Note(Verdict{ID: fmt.Sprint(i), At: now, Key: fmt.Sprint("other", i), Outcome: outcome})
	}
	_, spent := m.Choose(hints, now, limits)
	if _, later := m.Choose(hints, now.Add(time.Hour), limits); spent != Silent || later == Silent {
		t.Errorf("%q, and an hour later %q", spent, later)
	}
}

func TestThePauseFollowsTheHands(t *testing.T) {
	var pauses []time.Duration
	for _, gap := range []time.Duration{80 * time.Millisecond, time.Minute, 400 * time.Millisecond} {
		var p Pace
		for i := range 500 {
			p.Note(time.Unix(0, 0).Add(time.Duration(i) * gap))
		}
		pauses = append(pauses, p.Pause().Round(10*time.Millisecond))
	}
	if fmt.Sprint(pauses) != "[200ms 300ms 600ms]" {
		t.Error(pauses)
	}
}
