package predict

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// A person feeds an Engine, a few seconds apart.
type person struct {
	*Engine
	now   time.Time
	place string
	dice  *rand.Rand
}

func newPerson(seed int, extra ...Predictor) *person {
	p := &person{Engine: New(extra...), now: time.Date(2025, 3, 3, 9, 0, 0, 0, time.UTC), dice: rand.New(rand.NewPCG(uint64(seed), 1))}
	p.IgnoreDeadlines()
	return p
}

func (p *person) do(actions ...string) {
	for _, action := range actions {
		p.now = p.now.Add(time.Duration(1+p.dice.IntN(8)) * time.Second)
		p.Learn(Event{p.now, action, p.place})
	}
}

func (p *person) repeat(rounds int, actions string) {
	p.do(slices.Repeat(strings.Fields(actions), rounds)...)
}

func (p *person) any(n int) string { return fmt.Sprint("any ", p.dice.IntN(n)) }

func (p *person) best() Guess { return append(p.Predict(p.now), Guess{})[0] }

func (p *person) expect(t *testing.T, action string, least float64) {
	t.Helper()
	if g := p.best(); g.Action != action || g.P <= least {
		t.Errorf("got %+v, want %q at over %v", p.Predict(p.now), action, least)
	}
}

func TestTheThirdRoundOfACycleIsLikelyButNotCertain(t *testing.T) {
	for _, round := range []string{"a b c d", "a b a c", "a a b c", "a b c d e", "a b a b c", "x a x b x c", "a b c d e f g", "x y a x y b x y c", "a b c d e f g h i j"} {
		for _, before := range []int{0, 3, 40, 400} {
			for _, shed := range []bool{false, true} {
				t.Run(fmt.Sprint(round, " after ", before, " shed ", shed), func(t *testing.T) {
					p := newPerson(before)
					p.Shed(shed)
					for range before {
						p.do(p.any(30))
					}
					p.repeat(2, round)
					if g := p.best(); g.P > 0.95 {
						t.Errorf("two rounds gave %+v", g)
					}
					for action := range strings.FieldsSeq(round) {
						p.expect(t, action, 0.5)
						p.do(action)
					}
					p.repeat(10, round)
					p.expect(t, round[:1], 0.95)
				})
			}
		}
	}
}

func TestRandomActionsAreNeverLikely(t *testing.T) {
	for _, kinds := range []int{6, 10, 20, 50, 1000} {
		for seed := range 6 {
			p := newPerson(seed)
			for i := range 400 {
				if g := p.best(); g.P >= 0.5 {
					t.Fatalf("%d kinds, seed %d, event %d: %+v", kinds, seed, i, g)
				}
				p.do(p.any(kinds))
			}
		}
	}
}

func TestProbabilitiesAreCalibrated(t *testing.T) {
	for _, shed := range []bool{false, true} {
		p := newPerson(1)
		p.Shed(shed)
		var n, said, right [5]float64
		for i, at := 0, 0; i < 6000; i++ {
			g := p.best()
			if at++; p.dice.Float64() > []float64{0.3, 0.5, 0.7, 0.95}[at%4] {
				at = p.dice.IntN(12)
			}
			action := fmt.Sprint(at % 12)
			bin := int(g.P * 5)
			n[bin], said[bin] = n[bin]+1, said[bin]+g.P
			if g.Action == action {
				right[bin]++
			}
			p.do(action)
		}
		for bin := 1; bin < 5; bin++ {
			if n[bin] < 500 || math.Abs(said[bin]-right[bin])/n[bin] > 0.08 {
				t.Errorf("shed %v: %v guesses said %.2f, and %.2f came true", shed, n[bin], said[bin]/n[bin], right[bin]/n[bin])
			}
		}
	}
}

func TestWhetherActionsRepeatIsLearned(t *testing.T) {
	for _, repeats := range []bool{false, true} {
		p, last := newPerson(1), ""
		for range 300 {
			if next := p.any(8); next != last {
				last = next
				p.do(slices.Repeat([]string{next}, map[bool]int{false: 1, true: 1 + p.dice.IntN(6)}[repeats])...)
			}
		}
		p.do("new")
		guesses := p.Predict(p.now)
		if at := slices.IndexFunc(guesses, func(g Guess) bool { return g.Action == "new" }); at != map[bool]int{false: -1, true: 0}[repeats] {
			t.Errorf("repeats %v: %+v", repeats, guesses)
		}
	}
}

func TestTimeOfDayAndPlaceDecide(t *testing.T) {
	for name, enter := range map[string]func(p *person, which int){
		"time": func(p *person, which int) {
			p.now = p.now.Truncate(24 * time.Hour).Add(time.Duration(33+11*which) * time.Hour)
		},
		"place": func(p *person, which int) { p.place = fmt.Sprint("site ", which) },
	} {
		p, answers := newPerson(1), []string{"mail", "film"}
		for i := range 160 {
			which := p.dice.IntN(2)
			enter(p, which)
			p.do(p.any(5), "open")
			if g := p.best(); i >= 140 && g.Action != answers[which] {
				t.Errorf("by %s: got %+v, want %s", name, g, answers[which])
			}
			p.do(answers[which])
		}
	}
}

func TestAHabitAmidNoiseIsLikely(t *testing.T) {
	p := newPerson(1)
	for range 15 {
		p.do("export", "send")
		for range 40 {
			p.do(p.any(15))
		}
	}
	p.do("export")
	p.expect(t, "send", 0.5)
}

func TestANewHabitReplacesAnOldOne(t *testing.T) {
	p := newPerson(1)
	p.repeat(200, "a b c old")
	p.repeat(5, "a b c new")
	p.do("a", "b", "c")
	p.expect(t, "new", 0.5)
}

func TestARoutineGoesOnAfterASlip(t *testing.T) {
	p := newPerson(1)
	p.repeat(6, "a copy b copy c copy d e f")
	p.do("a", "copy", "b", "copy", "c", "copy", "d", "slip")
	p.expect(t, "e", 0)
}

func TestSimilarFindsTheSameWorkInAnotherOrder(t *testing.T) {
	p := newPerson(1)
	p.do("a", "b", "c", "save", "send", "x", "y", "z", "save", "print", "q", "c", "a", "b", "save")
	var b Ballot
	b.open(&p.situation)
	p.layers[2].Predict(t.Context(), &p.situation, &b)
	if send, other := b.find(idOf("send")).signals[sigNearest], b.find(idOf("print")).signals[sigNearest]; send <= other {
		t.Errorf("send has %v, and print %v", send, other)
	}
}

func TestWhyGivesTrueCounts(t *testing.T) {
	p := newPerson(1)
	for i := range 10 {
		p.do(fmt.Sprint("start ", i), "a", "b", "c", map[bool]string{false: "d", true: "e"}[i == 4])
	}
	p.do("start", "a", "b", "c")
	why := map[string]string{}
	for _, g := range p.Predict(p.now) {
		why[g.Action] = g.Why
	}
	if why["d"] != "it followed the same 3 actions 9 times of 10" || why["e"] != "it followed the same 3 actions 1 time of 10" {
		t.Errorf("got %q", why)
	}
}

func TestARebuiltEngineGuessesAlike(t *testing.T) {
	live, rebuilt := newPerson(1), newPerson(1)
	for i := range 500 {
		live.do(fmt.Sprint(i % 7))
		live.Predict(live.now)
		live.do(live.any(4))
		rebuilt.do(fmt.Sprint(i % 7))
		rebuilt.do(rebuilt.any(4))
	}
	if a, b := live.Predict(live.now), rebuilt.Predict(live.now); len(a) != maxGuesses || !reflect.DeepEqual(a, b) {
		t.Errorf("live %+v, rebuilt %+v", a, b)
	}
}

func TestOddEventsGiveSoundGuesses(t *testing.T) {
	p, long := newPerson(1), strings.Repeat("x", maxAction+1)
	if g := p.Predict(p.now); len(g) > 0 {
		t.Errorf("knowing nothing: %+v", g)
	}
	times := []time.Time{{}, p.now, p.now.AddDate(-900, 0, 0), p.now.AddDate(9000, 0, 0)}
	for range 3000 {
		p.Learn(Event{At: times[p.dice.IntN(4)], Action: []string{"", long, "\xff\x00", "a", p.any(100)}[p.dice.IntN(5)]})
		guesses, sum, last := p.Predict(times[p.dice.IntN(4)]), 0.0, 1.0
		for _, g := range guesses {
			if sum += g.P; !(g.P > 0 && g.P <= last && sum <= 1) || g.Action == "" || g.Action == long || g.Why == "" {
				t.Fatalf("%.200v", guesses)
			}
			last = g.P
		}
	}
}

func TestAHabitOutlivesAFloodOfNewActions(t *testing.T) {
	p := newPerson(1)
	p.repeat(20, "a b c d e")
	for i := range 2 * maxWords {
		p.do(fmt.Sprint(i))
	}
	p.do("a", "b", "c")
	p.expect(t, "d", 0)
	if p.situation.words.find(idOf("0")) != nil && p.situation.words.find(idOf("1")) != nil {
		t.Error("the oldest actions that occurred once are still held")
	}
}

func TestLog(t *testing.T) {
	for x := 1e-12; x < 1e12; x *= 1.07 {
		if math.Abs(float64(log(x))-math.Log(x)) > 0.002 {
			t.Fatalf("log(%v) = %v", x, log(x))
		}
	}
}
