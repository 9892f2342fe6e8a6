package copilot

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/learn"
	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/copilot/predict"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// Situation is how things stand at a pause.
type Situation struct {
	Now     time.Time
	Moments []Moment // the latest
	Version int      // changes whenever Moments do
	Windows []host.Window
	Scene   *host.Scene // of the front window
	// Typed says that keys have been typed since the focus last moved. If the
	// field is empty all the same, an input method is composing.
	Typed bool
	// Tables are where values may come from, the likeliest first. One that has not changed is the same pointer.
	Tables []*Table
}

func (s Situation) place() perceive.Place {
	return perceive.Place{App: s.Scene.Window.App, URL: s.Scene.URL}
}

// Advisor makes hints. It is for one goroutine.
type Advisor struct {
	engine *predict.Engine
	latest func(action string) (perceive.Entry, bool)
	fed    Deed // the last action that the engine has learned

	lessons  lessons
	version  int              // of the moments that tasks were found in
	tasks    map[string]*task // by site; nil where there is none
	bindings map[bound]*binding
}

type bound struct {
	*task
	*Table
}

// NewAdvisor returns an advisor that has learned a history. latest finds the last entry that had an action.
func NewAdvisor(history []Deed, latest func(action string) (perceive.Entry, bool), extra ...predict.Predictor) *Advisor {
	a := &Advisor{engine: predict.New(extra...), latest: latest, version: -1}
	for _, d := range history {
		a.learn(d)
	}
	return a
}

// Shed leaves out the slower predictors, or takes them in again.
func (a *Advisor) Shed(shed bool) { a.engine.Shed(shed) }

func (a *Advisor) learn(d Deed) {
	if d.Action != "" && d.Action != a.fed.Action { // typing on is no new action
		_, site := parts(d.Action)
		a.engine.Learn(predict.Event{At: d.At, Action: d.Action, Place: site})
		a.fed.Action = d.Action
	}
	a.fed.At = d.At
}

// Learn takes in the moments that are new.
func (a *Advisor) Learn(moments []Moment, version int) {
	if version == a.version {
		return
	}
	a.version, a.tasks, a.bindings = version, map[string]*task{}, map[bound]*binding{}
	for _, m := range moments {
		// A turn to a window has the time of the first action there.
		if at := m.At.Truncate(time.Microsecond); m.Action != "" && (at.After(a.fed.At) || at.Equal(a.fed.At) && m.Kind != perceive.Switch) {
			a.learn(Deed{at, m.Action})
		}
	}
}

// Advise returns all that could be offered now.
func (a *Advisor) Advise(s Situation) (hints []Hint) {
	a.Learn(s.Moments, s.Version)
	if i := s.Scene.Focus(); i >= 0 && (s.Scene.Nodes[i].Role == host.Password || s.Scene.Nodes[i].Role == host.Terminal) {
		return nil
	}
	hints = a.forTasks(s)
	if h, ok := usualValue(s); ok && a.task(s, Site(s.place())) == nil {
		hints = append(hints, h)
	}
	if guesses := a.engine.Predict(s.Now); len(guesses) > 0 && guesses[0].P >= ghostAt {
		if h, ok := a.forGuess(s, guesses[0]); ok {
			h.Key, h.P, h.Why = guesses[0].Action, guesses[0].P, guesses[0].Why
			hints = append(hints, h)
		}
	}
	return hints
}

// forGuess makes a hint of a predicted action, if it can be carried out here and now.
func (a *Advisor) forGuess(s Situation, g predict.Guess) (Hint, bool) {
	e, ok := a.latest(g.Action)
	switch {
	case !ok:
	case e.Kind == perceive.Ran:
		return Hint{Kind: Run, Text: "Run " + e.Element.Label, Name: e.Element.Label, Save: launchTime}, true
	case e.Kind == perceive.Switch:
		return opening(s, e.Place)
	case e.Kind == perceive.Click && Site(e.Place) == Site(s.place()) && e.Twins == 0 && e.Element.Label != "" && e.Button == host.Left:
		if _, empty := emptyField(s); empty && e.Element.Role == host.PushButton {
			break // the person is about to fill it
		}
		lesson, err := learn.Learn("hint", "", Timeline([]Moment{{Entry: e}}))
		if err != nil || lesson.Skill.Steps[0].Do != skill.Press || len(lesson.Skill.Parameters) > 0 {
			break
		}
		one := unchecked(lesson.Skill)
		st := &one.Steps[0]
		m, err := locate.Find(s.Scene, locate.Query{Role: st.Target.Role, Label: e.Element.Label, Seen: one.Evidence[st.Target.Evidence], Commits: st.Commits})
		if e.Effects = nil; err == nil && !m.Element.Is(host.Disabled) && !m.Element.Is(host.Offscreen) {
			return Hint{Kind: Press, Text: "Press " + e.Element.Label, Skill: one, Target: m.Element, Harmless: !st.Commits, Save: clickTime, Did: []Moment{{Entry: e}}}, true
		}
	}
	return Hint{}, false
}

// unchecked returns a skill that works on the page that is open, and does not wait for what followed another time.
func unchecked(s *skill.Skill) *skill.Skill {
	s = s.Clone()
	s.Start = ""
	for i := range s.Steps {
		s.Steps[i].Expect = nil
	}
	return s
}

// opening is the hint to turn to a place, unless the app switcher's first stop is there.
func opening(s Situation, to perceive.Place) (Hint, bool) {
	front := s.Scene.Window.App
	h := Hint{Kind: Open, App: to.App, Text: "Switch to " + to.App.Name, Harmless: true, Save: switchTime}
	previous := slices.IndexFunc(s.Windows, func(w host.Window) bool { return w.App.ID != front.ID && !w.Minimized })
	running := slices.ContainsFunc(s.Windows, func(w host.Window) bool { return w.App.ID == to.App.ID })
	showing := slices.ContainsFunc(s.Windows, func(w host.Window) bool {
		return w.App.ID == to.App.ID && (to.Title == "" || plainly(w.Title) == plainly(to.Title))
	})
	switch site := host.Origin(to.URL); {
	case to.App.ID == front.ID:
		return h, false
	case strings.HasPrefix(site, "http") && !showing: // only the site is predicted, and not the page
		h.URL, h.Save = site, launchTime
		h.Text = fmt.Sprintf("Open %s in %s", site[strings.Index(site, "//")+2:], to.App.Name)
	case previous >= 0 && s.Windows[previous].App.ID == to.App.ID:
		return h, false
	case !running:
		h.Text, h.Save = "Open "+to.App.Name, launchTime
	}
	return h, true
}

// emptyField returns the field that has the keyboard, if nothing is in it or on its way into it.
func emptyField(s Situation) (host.Element, bool) {
	i := s.Scene.Focus()
	if i < 0 || s.Typed {
		return host.Element{}, false
	}
	el := s.Scene.Describe(i)
	return el, (el.Role == host.TextField || el.Role == host.TextArea) && strings.TrimSpace(el.Value) == "" && !el.Is(host.Disabled) && (el.Is(host.Web) || s.Scene.URL == "")
}

// filling is the hint to give a field a value. like is a moment at which the person filled it.
func filling(s Situation, field host.Element, like Moment, value string) (Hint, bool) {
	e := like.Entry
	e.Element, e.Text, e.Effects, e.Reworked, e.Pastes, e.Appended, e.Restored = &field, value, nil, nil, nil, false, false
	lesson, err := learn.Learn("hint", "", Timeline([]Moment{{Entry: e}}))
	if err != nil || value == "" || e.Secret || len(lesson.Skill.Parameters) != 1 || lesson.Skill.Parameters[0].Example == nil {
		return Hint{}, false
	}
	return Hint{Kind: Fill, Key: like.Action, Text: value, Skill: unchecked(lesson.Skill), Values: examples(lesson.Skill), Target: field, Harmless: true,
		Plain: field.Role == host.TextField && !s.Scene.Window.App.IsEditor(), Save: time.Duration(len([]rune(value))) * keyTime, Did: []Moment{{Entry: e}}}, true
}

// fillings returns the moments at which a field was given a value, leaving out those at which that was still being typed.
func fillings(moments []Moment, place perceive.Place, field host.Element) (found []Moment) {
	action, open := Action(perceive.Entry{Kind: perceive.Set, Place: place, Element: &field}), false
	for _, m := range moments {
		switch {
		case m.Action == action && open:
			found[len(found)-1] = m
		case m.Action == action:
			found, open = append(found, m), true
		case m.Action != "" && m.Kind != perceive.Set && m.Kind != perceive.Switch && !m.onlyCopies():
			open = false
		}
	}
	return found
}

// usualValue is the hint for a field that has had the same value several times running.
func usualValue(s Situation) (Hint, bool) {
	field, empty := emptyField(s)
	past := fillings(s.Moments, s.place(), field)
	if !empty || len(past) < 2 {
		return Hint{}, false
	}
	last, times := past[len(past)-1], 0
	for times < len(past) && past[len(past)-1-times].Text == last.Text {
		times++
	}
	h, ok := filling(s, field, last, last.Text)
	h.P, h.Why = certainty(times), fmt.Sprintf("you entered it there the last %d times", times)
	return h, ok && times > 1
}

// certainty is the chance that what has held some times running will hold again.
func certainty(times int) float64 { return (float64(times) + 0.5) / (float64(times) + 1.5) }
