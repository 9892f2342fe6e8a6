package mine

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// letters makes an event of each letter. A dot is an action that occurs only once, and spaces are for the reader.
func letters(text string) []Event {
	var events []Event
	for i, r := range strings.ReplaceAll(text, " ", "") {
		if events = append(events, Event{Action: string(r)}); r == '.' {
			events[i].Action = fmt.Sprint("once ", i)
		}
	}
	return events
}

func describe(routines []Routine) string {
	var parts []string
	for _, r := range routines {
		part := strings.Join(r.Actions, "")
		for _, s := range r.Spans {
			part += fmt.Sprintf(" %d-%d", s.First, s.Last)
		}
		parts = append(parts, part)
	}
	return strings.Join(parts, "; ")
}

func TestShortTimelines(t *testing.T) {
	for _, c := range []struct{ name, log, want string }{
		{"nothing", "", ""},
		{"once", "abcde", ""},
		{"one action", "aaaaaaaaaaaa", ""},
		{"to and fro", "abababababab", ""},
		{"to and fro among other events", ".abab..abab.ababab.", ""},
		{"twice, far apart", "abcd ........ abcd", ""},
		{"twice", "abc abc", "abc 0-2 3-5"},
		{"twice among other events", "... abc abc ..", "abc 3-5 6-8"},
		{"twice with one event between", "abc . abc", "abc 0-2 4-6"},
		{"a third has begun", "abc abc a", "abc 0-2 3-5"},
		{"a third is nearly done", "abcde abcde abcd", "abcde 0-4 5-9"},
		{"a third was given up", "abcdef abcdef abc ...", "abcdef 0-5 6-11"},
		{"noise does not turn it", "ab.cd abcd ab", "abcd 0-4 5-8"},
		{"four times is not twice two", "abc abc abc abc", "abc 0-2 3-5 6-8 9-11"},
		{"three times, apart", ". abc ..... abc .......... abc .", "abc 1-3 9-11 22-24"},
		{"an action twice in each", "+a+bc +a+bc", "+a+bc 0-4 5-9"},
		{"a pair twice in each", "a+-b+-c a+-b+-c a+-b+-c", "a+-b+-c 0-6 7-13 14-20"},
		{"a step left out", "abcde .. abde .. abcde", "abcde 0-4 7-10 13-17"},
		{"the first step left out", "abcde .. bcde .. abcde .. abcde", "abcde 0-4 7-10 13-17 20-24"},
		{"a step done again", "abcde abbcde abcde", "abcde 0-4 5-10 11-15"},
		{"another order", "abcde acbde abcde", "abcde 0-4 5-9 10-14"},
		{"another order at the start", "abc .. bac .. abc .. abc", "abc 0-2 5-7 10-12 15-17"},
		{"an optional step", "abcd abxcd abcd abxcd abcd", "abcd 0-3 4-8 9-12 13-17 18-21"},
		{"a shared action", "a+bc. x+y x+y. a+bc a+bc. x+y", "a+bc 0-3 12-15 16-19; x+y 5-7 8-10 21-23"},
		{"a shared start", "pqrabc pqrxy pqrxy pqrabc pqrabc pqrxy", "pqrabc 0-5 16-21 22-27; pqrxy 6-10 11-15 28-32"},
		{"a shared end", "abcpqr xypqr xypqr abcpqr abcpqr xypqr", "abcpqr 0-5 16-21 22-27; xypqr 6-10 11-15 28-32"},
		{"only the last step differs", "pqra. pqrb. pqrb. pqra. pqra. pqrb. pqra", "pqra 0-3 15-18 20-23 30-33; pqrb 5-8 10-13 25-28"},
		{"one often follows another", "abcd abcd xyz abcd xyz abcd xyz abcd xyz xyz",
			"abcd 0-3 4-7 11-14 18-21 25-28; xyz 8-10 15-17 22-24 29-31 32-34"},
	} {
		if got := describe(Find(letters(c.log))); got != c.want {
			t.Errorf("%s: %s gave %q, want %q", c.name, c.log, got, c.want)
		}
	}
}

func TestPausesSayWhereARepetitionStarts(t *testing.T) {
	events, at := letters("d abcd abcd abcd"), time.Unix(0, 0)
	for i := range events {
		if at = at.Add(time.Second); events[i].Action == "a" {
			at = at.Add(time.Hour)
		}
		events[i].At = at
	}
	if got, want := describe(Find(events)), "abcd 1-4 5-8 9-12"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	events[2].At = time.Time{}
	if got, want := describe(Find(events)), describe(Find(letters("d abcd abcd abcd"))); got != want {
		t.Errorf("with times out of order got %q, want %q as without times", got, want)
	}
}

func TestLongRoutinesInNoise(t *testing.T) {
	for kind := range noiseKinds {
		for i, m := range []mix{{0, 0}, {0, 50}, {0.1, 5}, {0.3, 0}, {0.3, 30}} {
			r := rand.New(rand.NewPCG(uint64(kind), uint64(i)))
			events, truth := m.timeline(r, noise(r, kind), 30, form("claim", 20), form("student", 11))
			found := Find(events)
			if len(found) != 2 {
				t.Errorf("noise %d, %+v: got %d routines, want 2", kind, m, len(found))
				continue
			}
			for j, routine := range found {
				if right := agreeing(routine.Spans, truth[j]); right < 29 || len(routine.Spans) > 30 {
					t.Errorf("noise %d, %+v: %d of routine %d's %d spans are right, want 30", kind, m, right, j, len(routine.Spans))
				}
			}
		}
	}
}

func TestALongRoutineAloneIsNotRotated(t *testing.T) {
	for seed := range uint64(20) {
		r := rand.New(rand.NewPCG(seed, 1))
		times := []int{2, 3, 5, 40}[seed%4]
		events, truth := mix{inside: 0.05 * float64(seed%5)}.timeline(r, noise(r, 0), times, form("claim", 15))
		if found := Find(events); len(found) != 1 || agreeing(found[0].Spans, truth[0]) != times {
			t.Errorf("seed %d: got %s, want %v", seed, describe(found), truth)
		}
	}
}

func TestEveryStepIsOftenLeftOut(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 5))
	sloppy := func(r *rand.Rand) []string {
		return slices.DeleteFunc(strings.Split("abcdefghijklmnopqrstuvwxyz", ""), func(string) bool { return r.IntN(6) == 0 })
	}
	events, truth := mix{0.1, 20}.timeline(r, noise(r, 1), 100, sloppy)
	if found := Find(events); len(found) != 1 || agreeing(found[0].Spans, truth[0]) < 90 {
		t.Errorf("got %s, want %v", describe(found), truth)
	}
}

func TestLongRoutinesWithTheSameStart(t *testing.T) {
	for i, m := range []mix{{0, 0}, {0.1, 3}, {0.2, 30}} {
		r := rand.New(rand.NewPCG(uint64(i), 6))
		after := func(rest task) task {
			return func(r *rand.Rand) []string { return append(form("sign in", 4)(r), rest(r)...) }
		}
		events, truth := m.timeline(r, noise(r, 1), 20, after(form("claim", 9)), after(form("student", 4)))
		if found := Find(events); len(found) != 2 || agreeing(found[0].Spans, truth[0]) < 19 || agreeing(found[1].Spans, truth[1]) < 19 {
			t.Errorf("%+v: got %s, want %v", m, describe(found), truth)
		}
	}
}

func TestNothingInShuffledEvents(t *testing.T) {
	for seed := range uint64(40) {
		r := rand.New(rand.NewPCG(seed, 2))
		events, _ := mix{0.1, 5}.timeline(r, noise(r, int(seed)%noiseKinds), 2+int(seed), form("claim", 12), form("student", 5))
		r.Shuffle(len(events), reflect.Swapper(events))
		if found := Find(events); len(found) > 0 {
			t.Errorf("seed %d: found %s in %d events", seed, describe(found), len(events))
		}
	}
}

// Few actions and copied stretches make many candidates that overlap.
func TestSpansAreSoundAndAlwaysTheSame(t *testing.T) {
	withRoutines := 0
	for seed := range uint64(1000) {
		r := rand.New(rand.NewPCG(seed, 3))
		var events []Event
		for n, actions := r.IntN(150), 1+r.IntN(40); len(events) < n; {
			if events = append(events, Event{Action: fmt.Sprint(r.IntN(actions))}); r.IntN(6) == 0 {
				from := r.IntN(len(events))
				events = append(events, events[from:min(from+r.IntN(12), len(events))]...)
			}
		}
		found, taken := Find(events), make([]bool, len(events))
		if !reflect.DeepEqual(found, Find(events)) {
			t.Fatalf("seed %d: two answers", seed)
		}
		withRoutines += min(len(found), 1)
		for _, routine := range found {
			if len(routine.Spans) < 2 || len(slices.Compact(slices.Sorted(slices.Values(routine.Actions)))) < 3 {
				t.Fatalf("seed %d: %+v is no routine", seed, routine)
			}
			end := -1
			for _, s := range routine.Spans {
				if s.First <= end || s.Last < s.First+2 || slices.Contains(taken[s.First:s.Last+1], true) {
					t.Fatalf("seed %d: %v is out of order, too short or overlaps in %s", seed, s, describe(found))
				}
				for end = s.First; end < s.Last; end++ {
					taken[end], taken[end+1] = true, true
				}
			}
		}
	}
	if withRoutines < 100 {
		t.Errorf("only %d timelines had a routine to check", withRoutines)
	}
}

func BenchmarkFind(b *testing.B) {
	cycle := func(period int) func(*rand.Rand, int) int { return func(_ *rand.Rand, i int) int { return i % period } }
	uniform := func(n int) func(*rand.Rand, int) int { return func(r *rand.Rand, _ int) int { return r.IntN(n) } }
	kinds := []struct {
		name   string
		action func(r *rand.Rand, i int) int // nil for forms among habits
	}{
		{"forms", nil}, {"one action", cycle(1)}, {"two actions", cycle(2)}, {"cycle of 3", cycle(3)}, {"cycle of 5000", cycle(5000)},
		{"random of 3", uniform(3)}, {"random of 30", uniform(30)}, {"random of 20000", uniform(20000)},
		{"many routines", func(_ *rand.Rand, i int) int { return i/24*8 + i%8 }},
		{"cycle with rare events", func(r *rand.Rand, i int) int { return i%40 + 40*r.IntN(5000)*(r.IntN(5)/4) }},
		{"thue-morse", func(_ *rand.Rand, i int) int { return bits.OnesCount(uint(i)) % 7 }},
		{"nested", func(_ *rand.Rand, i int) int { return bits.TrailingZeros(uint(i + 1)) }},
	}
	for _, kind := range kinds {
		for _, n := range []int{25_000, 100_000} {
			b.Run(fmt.Sprint(kind.name, "/", n), func(b *testing.B) {
				r := rand.New(rand.NewPCG(1, 4))
				events, _ := mix{0.15, 30}.timeline(r, noise(r, 2), n/150, form("claim", 20), form("student", 11))
				events = events[:n]
				for i := 0; kind.action != nil && i < n; i++ {
					events[i].Action = fmt.Sprint(kind.action(r, i))
				}
				for b.Loop() {
					Find(events)
				}
			})
		}
	}
}
