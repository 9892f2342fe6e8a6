package predict

import (
	"context"
	"math"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// A model takes a while to vote for what its answer function says.
type model struct {
	takes  time.Duration
	answer func(recent []Event) string
	calls  int
}

func (*model) Deadline() time.Duration { return 2 * time.Second }

func (m *model) Predict(_ context.Context, s *Situation, b *Ballot) {
	m.calls++
	time.Sleep(m.takes)
	b.Vote(Guess{Action: "nonsense", P: math.NaN()})
	b.Vote(Guess{m.answer(s.Recent()), 0.9, "the model says so"})
}

// ask predicts, lets a minute pass and predicts again.
func (p *person) ask() []Guess {
	p.now = p.now.Add(time.Minute)
	p.Predict(p.now)
	time.Sleep(time.Minute)
	synctest.Wait()
	return p.Predict(p.now)
}

func fromModel(guesses []Guess) bool {
	return slices.ContainsFunc(guesses, func(g Guess) bool { return g.Why == "the model says so" })
}

func afterLast(recent []Event) string { return "after " + recent[len(recent)-1].Action }

func TestAnExtraPredictorIsNeverWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &model{takes: time.Second, answer: afterLast}
		p, start := newPerson(1, m), time.Now()
		p.do("a", "b")
		if fromModel(p.Predict(p.now)) || time.Since(start) > 0 {
			t.Error("Predict waited")
		}
		if guesses := p.ask(); !fromModel(guesses) || guesses[0].Action != "after b" || m.calls != 1 {
			t.Errorf("after %d calls: %+v", m.calls, guesses)
		}
		p.do("c")
		p.Predict(p.now)
		p.do("d")
		time.Sleep(time.Minute)
		if fromModel(p.Predict(p.now)) {
			t.Error("an answer outlived its situation")
		}
	})
}

func TestAnExtraPredictorIsAskedSeldom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &model{answer: afterLast}
		p := newPerson(1, m)
		calls := func(predict bool) int {
			m.calls = 0
			for range 100 {
				p.now = p.now.Add(time.Second)
				if p.Learn(Event{At: p.now, Action: "a"}); predict {
					p.Predict(p.now)
				}
				synctest.Wait()
			}
			return m.calls
		}
		rebuilding, live := calls(false), calls(true)
		p.Shed(true)
		if shed := calls(true); rebuilding != 0 || live != 10 || shed != 0 {
			t.Errorf("in 100 s: %d calls in a rebuild, %d live, %d on battery", rebuilding, live, shed)
		}
	})
}

func TestALateExtraPredictorIsIgnoredAndThenRested(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := &model{takes: 3 * time.Second, answer: afterLast}
		p := newPerson(1, m)
		for range 30 {
			if p.do("a"); fromModel(p.ask()) {
				t.Fatal("a late answer counted")
			}
		}
		if m.calls != maxMisses {
			t.Errorf("%d calls", m.calls)
		}
	})
}

func TestAnExtraPredictorEarnsItsWeight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, right := range []bool{true, false} {
			var said string
			p := newPerson(1, &model{answer: func([]Event) string { return said }})
			for range 200 {
				said = p.any(20)
				p.do("think")
				p.ask()
				p.do(map[bool]string{true: said, false: p.any(20)}[right])
			}
			said = "any 0"
			p.do("think")
			if g := p.ask()[0]; right && (g.Action != said || g.P < 0.7) || !right && g.P > 0.3 {
				t.Errorf("right %v: %+v", right, g)
			}
		}
	})
}

// A slowed layer takes two deadlines on the fake clock, while it is slow.
type slowed struct {
	learner
	slow  bool
	calls int
}

func (l *slowed) Predict(ctx context.Context, s *Situation, b *Ballot) {
	if l.calls++; l.slow {
		time.Sleep(2 * l.Deadline())
	}
	l.learner.Predict(ctx, s, b)
}

func TestShedding(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := newPerson(1)
		l2 := &slowed{learner: p.layers[2].learner, slow: true}
		p.layers[2].learner = l2
		calls := func(what string, rounds, want int) {
			l2.calls = 0
			for range rounds {
				for _, action := range []string{"a", "b", "c", "d"} {
					p.Predict(p.now)
					p.do(action)
				}
			}
			if l2.calls != want {
				t.Errorf("%s: %d calls, want %d", what, l2.calls, want)
			}
			p.expect(t, "a", 0.9)
		}
		calls("ignoring deadlines", 10, 40)
		p.clock = time.Now
		calls("slow", 10, maxMisses)
		l2.slow = false
		p.repeat(restFor/4, "a b c d")
		calls("rested", 10, 40)
		p.Shed(true)
		calls("on battery", 10, 0)
		p.Shed(false)
		calls("plugged in", 10, 40)
	})
}
