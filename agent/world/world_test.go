package world

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/leap-app/leap/host/perceive"
)

const (
	app  = "browser"
	site = "https://crm.test"
)

func action(verb, label string) Action {
	return Action{App: app, Origin: site, Verb: verb, Label: label}
}

func save() Action { return action("press", "Save") }

func lines(texts ...string) (effects []Effect) {
	for _, text := range texts {
		effects = append(effects, Effect{Kind: perceive.Appeared, Shape: Shape(text, nil), After: 200 * time.Millisecond})
	}
	return effects
}

func with(kind perceive.EffectKind, effects []Effect) []Effect {
	return append(effects, Effect{Kind: kind})
}

func trained(times int, seen []Effect) *Model {
	m := &Model{}
	for range times {
		m.Observe(save(), seen)
	}
	return m
}

// name returns a different word for each number.
func name(n int) string {
	return "X" + strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprint(n))
}

// memory is a Store.
type memory struct {
	places map[Place][]byte
	writes int
	err    error
}

func (s *memory) LoadWorld() (map[Place][]byte, error) { return maps.Clone(s.places), s.err }

func (s *memory) SaveWorld(changed map[Place][]byte) error {
	if s.err == nil {
		s.writes += len(changed)
		maps.Copy(s.places, changed)
		maps.DeleteFunc(s.places, func(_ Place, data []byte) bool { return data == nil })
	}
	return s.err
}

func stored(t testing.TB, s *memory) *Model {
	if s.places == nil {
		s.places = map[Place][]byte{}
	}
	m, err := Open(s)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestPredict(t *testing.T) {
	m := trained(9, lines("Saved 1"))
	m.Observe(save(), []Effect{{perceive.Appeared, "Saved #", 4 * time.Second}, {Kind: perceive.Opened, Shape: "Survey"}})
	p := m.Predict(save())
	if e := p.Effects; p.Seen != 10 || len(e) != 2 || e[0].Shape != "Saved #" || e[0].Chance < 0.99 || e[1].Chance > 0.15 || p.Usual != 200*time.Millisecond || p.Slow != 4*time.Second {
		t.Errorf("got %+v", p)
	}
	elsewhere := save()
	if elsewhere.Origin = "https://other.test"; m.Predict(elsewhere).Seen != 0 || m.Predict(action("press", "Delete")).Seen != 0 {
		t.Error("what was learned of one action holds for another")
	}
}

func TestTimeout(t *testing.T) {
	const s = time.Second
	for _, c := range [][3]time.Duration{{0, 5 * s, 5 * s}, {s, 5 * s, 5 * s}, {4 * s, 5 * s, 12 * s}, {1 << 62, 5 * s, MaxTimeout}, {time.Hour, 600 * s, 600 * s}} {
		if got := trained(1, []Effect{{Kind: perceive.Closed, After: c[0]}}).Predict(save()).Timeout(c[1]); got != c[2] {
			t.Errorf("after %v, with %v configured, it waits %v; want %v", c[0], c[1], got, c[2])
		}
	}
}

func TestSurprise(t *testing.T) {
	usual := func(more ...string) []Effect { return with(perceive.Cleared, lines(append(more, "Saved 7")...)) }
	for what, c := range map[string]struct {
		seen     []Effect
		alarming bool
	}{
		"nothing":                      {nil, true},
		"an error":                     {lines("Could not reach the server"), true},
		"an error and an empty form":   {with(perceive.Cleared, lines("That didn’t work")), true},
		"a sign-in page":               {with(perceive.Navigated, lines("Sign in")), true},
		"only the clock":               {lines("12:01"), true},
		"a new banner":                 {usual("Try our app"), false},
		"a late window as well":        {append(usual(), Effect{Kind: perceive.Opened, After: time.Minute}), false},
		"a form not yet emptied":       {lines("Saved 7"), false},
		"a reworded message":           {with(perceive.Cleared, lines("Stored")), false},
		"a value that is a word of it": {lines("… 7"), false},
	} {
		m := trained(20, usual("12:00"))
		m.ObserveIdle(app, site, lines("12:00"))
		m.ObserveIdle(app, site, lines("12:01"))
		p := m.Predict(save())
		if got := p.Surprise(c.seen); got <= 0 || got > 1 || got > Alarming != c.alarming {
			t.Errorf("%s scores %.2f", what, got)
		}
		if got := p.Surprise(usual()) + trained(enough-1, usual()).Predict(save()).Surprise(c.seen); got != 0 {
			t.Errorf("the usual, or %s when little is known, scores %.2f", what, got)
		}
	}
}

// Each app confirms every save, among random banners, names, pop-ups, late parts and slow answers.
func TestNormalVariationIsNotAlarming(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	worst := 0.0
	for range 100 {
		m, extras := &Model{}, make([]float64, rng.IntN(6))
		for i := range extras {
			extras[i] = rng.Float64()
		}
		strangers, popups := rng.Float64(), rng.Float64()/10
		for run := range 60 {
			seen := lines("Saved")
			seen[0].After = time.Duration(rng.ExpFloat64() * float64(time.Second))
			for i, chance := range extras {
				if rng.Float64() < chance {
					seen = append(seen, lines("Offer "+name(i))...)
				}
			}
			if rng.Float64() < strangers {
				seen = append(seen, lines(name(1000+run)+" is online")...)
			}
			if rng.Float64() < popups {
				seen = with(perceive.Opened, seen)
			}
			worst = max(worst, m.Predict(save()).Surprise(seen))
			m.Observe(save(), seen)
		}
	}
	if t.Logf("the highest surprise is %.3f", worst); worst > Alarming || worst == 0 {
		t.Fail()
	}
}

func TestAnotherRecordIsNotAlarming(t *testing.T) {
	one, other := lines("Elm Street", "Leeds", "Paid", "Gold", "Sales", "Likes golf", "English"), lines("High Road", "York", "Not invoiced", "Silver", "Legal")
	for _, m := range []*Model{trained(100, one), trained(100, one[:2])} {
		if p := m.Predict(save()); p.Surprise(other) > Alarming || p.Surprise(lines("Record not found")) <= Alarming {
			t.Errorf("another record scores %.2f, and none %.2f", p.Surprise(other), p.Surprise(lines("Record not found")))
		}
	}
}

func TestTwoFormsOfASiteShareASave(t *testing.T) {
	m := trained(50, lines("Contact saved"))
	m.Observe(save(), lines("Invoice filed"))
	if got := m.Predict(save()).Surprise(lines("Invoice filed")); got > Alarming {
		t.Errorf("the form that was just taught scores %.2f", got)
	}
}

func TestItFollowsARedesign(t *testing.T) {
	m, after := trained(500, lines("Saved")), with(perceive.Navigated, nil)
	for run := range 130 {
		if got := m.Predict(save()).Surprise(after); got > Alarming != (run == 0) {
			t.Fatalf("run %d scores %.2f", run, got)
		}
		m.Observe(save(), after)
	}
	if p := m.Predict(save()); len(p.Effects) != 1 || p.Surprise(lines("Saved")) < Alarming/2 {
		t.Errorf("got %+v", p)
	}
}

func TestAmbient(t *testing.T) {
	m := &Model{}
	is := func(text string) bool { return m.Ambient(app, site, lines(text)[0]) }
	changed := lines("12:00:01", "Loading…", "Saved 3", "Error 500", "42")
	if m.ObserveIdle(app, site, changed); is("12:00:02") {
		t.Error("one sighting may be a late effect")
	}
	m.ObserveIdle(app, site, changed)
	for text, want := range map[string]bool{"9:41:07": true, "Loading…": true, "Saved 4": false, "Error 404": false, "7": false, "Other": false} {
		if is(text) != want {
			t.Errorf("%q is ambient: %v", text, !want)
		}
	}
	if m.Ambient(app, "https://other.test", changed[0]) {
		t.Error("it is ambient elsewhere too")
	}

	everything := func(verbs ...string) {
		for m = (&Model{}); m.Predict(action(verbs[0], name(0))).Seen < 3; {
			for i, verb := range verbs {
				m.Observe(action(verb, name(i)), lines("Gold 1,912", "Draft saved"))
			}
		}
	}
	if everything("fill", "fill", "choose", "press"); !is("Gold 7") || is("Draft saved") || len(m.Predict(action("press", name(3))).Effects) != 1 {
		t.Error("a ticker follows all actions alike, and a confirmation is still one")
	}
	if everything("press", "press", "press", "key", "type"); is("Gold 7") {
		t.Error("a display follows every key and button")
	}
}

func TestTextIsKeptOnlyOnceItRecurs(t *testing.T) {
	s := &memory{}
	m := stored(t, s)
	for run := range 6 {
		m.Observe(save(), lines("Saved", "Assigned to "+name(run/2)))
		m.ObserveIdle(app, site, lines(name(run/2)+" is typing"))
	}
	if err := m.Save(); err != nil {
		t.Fatal(err)
	}
	if data := s.places[Place{app, site}]; !bytes.Contains(data, []byte("Saved")) || bytes.Contains(data, []byte("X")) {
		t.Errorf("it keeps %s", data)
	}
}

func TestItIsBounded(t *testing.T) {
	s := &memory{}
	m := stored(t, s)
	for n := range 2 * maxActions {
		var page []string
		for i := range 2 * maxEffects {
			page = append(page, name(n*1000+i))
		}
		m.Observe(action("press", name(n)), nil)
		m.Observe(save(), lines(append(page, "Saved")[n%2*len(page):]...))
		m.Observe(Action{App: name(n)}, nil)
		m.ObserveIdle(app, site, lines(page...))
	}
	err, p := m.Save(), m.places[Place{app, site}]
	r := p.Actions[save().key()]
	if err != nil || len(s.places) != maxPlaces || len(p.Actions) != maxActions || len(p.Idle) > maxEffects || len(r.Effects) > maxEffects || len(r.Latencies) != maxLatencies {
		t.Errorf("%d places, %d actions, %d and %d effects, %d latencies; %v", len(s.places), len(p.Actions), len(p.Idle), len(r.Effects), len(r.Latencies), err)
	}
	if got := m.Predict(save()); got.Seen != 2*maxActions || got.Effects[0].Shape != "Saved" {
		t.Errorf("what is in use was pushed out: %+v", got)
	}
}

func TestSaveAndOpen(t *testing.T) {
	s := &memory{places: map[Place][]byte{{App: "a"}: []byte("{"), {App: "b"}: []byte(`{"actions":{"k":null},"idle":{}}`), {App: "c"}: []byte("null")}}
	m := stored(t, s)
	var runs sync.WaitGroup
	for range 4 {
		runs.Go(func() {
			for range 10 {
				m.Observe(save(), lines("Saved"))
				m.ObserveIdle(app, site, lines("1:00"))
				m.Predict(save()).Surprise(nil)
				m.Save()
			}
		})
	}
	runs.Wait()
	m.Observe(Action{App: "editor"}, nil)
	if s.err = errors.New("full"); m.Save() != s.err {
		t.Error("the failure is not reported")
	}
	s.err, s.writes = nil, 0
	if err := errors.Join(m.Save(), m.Save()); err != nil || s.writes != 1 || len(s.places) != 2 {
		t.Errorf("%d writes left %d places; %v", s.writes, len(s.places), err)
	}
	if got := stored(t, s).Summaries(); !reflect.DeepEqual(got, m.Summaries()) || got[0].Actions[0].Seen != 40 {
		t.Errorf("it opens as %+v", got)
	}
	if err := m.Forget(Place{app, site}); err != nil || m.Predict(save()).Seen != 0 || len(s.places) != 1 {
		t.Errorf("it is not forgotten; %v", err)
	}
}

func TestLeastUnderstoodComesFirst(t *testing.T) {
	m := trained(20, lines("Saved"))
	for run := range 20 {
		m.Observe(action("press", "Shuffle"), lines(name(run)))
		m.Observe(action("press", "Roll"), lines(name(run%3)))
		m.Observe(action("fill", "Name"), nil)
	}
	m.Observe(action("press", "Export"), lines("Exported"))
	why := map[string]string{}
	all := m.Summaries()[0].Actions
	for _, k := range all {
		why[k.Label] = k.Why
	}
	want := map[string]string{"Shuffle": "new things keep following it", "Roll": "what follows it varies", "Export": "seen only once", "Save": "", "Name": ""}
	if !maps.Equal(why, want) || all[0].Label != "Shuffle" || all[2].Understood > 0.5 || all[3].Understood < 0.85 {
		t.Errorf("got %+v", all)
	}
}

func TestANilModelKnowsNothing(t *testing.T) {
	var m *Model
	m.Observe(save(), nil)
	m.ObserveIdle(app, site, lines("1:00"))
	m.Study(demo(press("Save")))
	if p := m.Predict(save()); m.Save() != nil || m.Ambient(app, site, lines("1:00")[0]) || p.Surprise(nil) != 0 || p.Timeout(time.Second) != time.Second {
		t.Error("it knows something")
	}
}

// BenchmarkRow is one row of a batch, of ten steps, in a profile that knows twenty sites of forty actions.
func BenchmarkRow(b *testing.B) {
	s := &memory{}
	m, seen := stored(b, s), lines("Saved 1", "12 contacts", "Next task")
	for n := range 20 * 40 * 16 {
		m.Observe(Action{App: app, Origin: name(n % 20), Verb: []string{"fill", "press"}[n/20%2], Label: name(n / 20 % 40)}, seen)
	}
	row := func(m *Model) {
		for step := range 10 {
			a := Action{App: app, Origin: name(0), Verb: []string{"fill", "press"}[step%2], Label: name(step)}
			m.Predict(a).Surprise(seen)
			m.Observe(a, seen)
		}
		m.Save()
	}
	row(m)
	b.Run("held", func(b *testing.B) {
		for b.Loop() {
			row(m)
		}
	})
	b.Run("opened", func(b *testing.B) {
		for b.Loop() {
			row(stored(b, s))
		}
	})
}
