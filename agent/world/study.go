package world

import (
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// StepAction returns the Action of a step, the same that Study makes of its demonstration.
func StepAction(st *skill.Step) Action {
	a := Action{App: st.In.App, Origin: st.In.Origin, Verb: string(st.Do)}
	switch {
	case st.Do == skill.Menu && len(st.Path) > 0:
		a.Role, a.Label = string(host.MenuItem), string(st.Path[len(st.Path)-1])
	case st.Do == skill.Key:
		a.Label = string(st.Key)
	case st.Target != nil:
		a.Role, a.Label = string(st.Target.Role), string(st.Target.Label)
	}
	return a
}

// label is the Label with a gap for each hole, so that the names of parameters do not matter.
func (a Action) label() string {
	if a.Verb == string(skill.Key) {
		return shorten(a.Label)
	}
	return Shape(cutBetween(a.Label, "{{", "}}"), nil)
}

// entryAction returns the Action of an entry. Its Verb is empty if the entry is none.
func entryAction(e perceive.Entry, values []string) Action {
	at, verb := entryPlace(e), skill.Verb("")
	a := Action{App: at.App, Origin: at.Origin}
	if e.Element != nil {
		a.Role, a.Label = string(e.Element.Role), e.Element.Label
		for _, v := range values {
			if !e.Element.Role.HoldsValue() {
				a.Label = perceive.ReplaceWords(a.Label, host.Tidy(v), gap)
			}
		}
	}
	switch role := role(e); {
	case idle(e):
	case e.Kind == perceive.Key:
		verb, a.Role, a.Label = skill.Key, "", string(e.Key)
	case e.Kind == perceive.Type:
		verb, a.Role, a.Label = skill.Type, "", ""
	case e.Element == nil:
	case e.Kind == perceive.Drag:
		verb = skill.Drag
	case e.Kind == perceive.Click && role == host.MenuItem:
		verb = skill.Menu
	case e.Kind == perceive.Click && !role.HoldsValue():
		verb = skill.Press
	case e.Kind == perceive.Set && role == host.Checkbox:
		verb = skill.Tick
	case e.Kind == perceive.Set && role == host.Radio: // its own label is the value
		verb, a.Label = skill.Choose, e.Element.Group
	case e.Kind == perceive.Set && role == host.Choice:
		verb = skill.Choose
	case e.Kind == perceive.Set:
		verb = skill.Fill
	}
	a.Verb = string(verb)
	return a
}

func entryPlace(e perceive.Entry) Place { return Place{e.Place.App.ID, host.Origin(e.Place.URL)} }

func role(e perceive.Entry) host.Role {
	if e.Element == nil {
		return ""
	}
	return e.Element.Role
}

// idle reports whether an entry only looked around or moved the focus.
func idle(e perceive.Entry) bool {
	switch e.Kind {
	case perceive.Scroll, perceive.Switch:
		return true
	case perceive.Key:
		return e.Key.Moves() || e.Key == host.SelectAll || e.Key == host.Copy
	case perceive.Click:
		if e.Element == nil || e.Button == host.Right {
			return false
		}
		// Plain text that changed more than some lines was a control after all.
		plain := !role(e).IsControl() && !e.Element.Is(host.Pressable) && role(e) != host.Frame && role(e) != host.Cell
		return role(e).IsText() || role(e) == host.Scroller || plain && !slices.ContainsFunc(e.Effects, func(x perceive.Effect) bool { return x.Kind != perceive.Appeared })
	}
	return false
}

// entered returns the values that were entered in a timeline.
func entered(timeline []perceive.Entry) (values []string) {
	for _, e := range timeline {
		if (e.Kind == perceive.Set || e.Kind == perceive.Type) && strings.TrimSpace(e.Text) != "" && !slices.Contains(values, e.Text) {
			values = append(values, e.Text)
		}
	}
	return values
}

func effectOf(e perceive.Effect, values []string) Effect {
	return Effect{e.Kind, Shape(e.Text, values), e.After}
}

// ambientLines returns the lines that a timeline saw changing by themselves, by place.
func ambientLines(timeline []perceive.Entry, values []string) map[Place][]Effect {
	lines := map[Place][]Effect{}
	for _, e := range timeline {
		for _, text := range e.Ambient {
			if at, line := entryPlace(e), (Effect{Kind: perceive.Appeared, Shape: Shape(text, values)}); !slices.Contains(lines[at], line) {
				lines[at] = append(lines[at], line)
			}
		}
	}
	return lines
}

// Study learns from a demonstration, as Link returned it. Call it once for each.
func (m *Model) Study(timeline []perceive.Entry) {
	if m == nil {
		return
	}
	values := entered(timeline)
	for at, lines := range ambientLines(timeline, values) {
		m.ObserveIdle(at.App, at.Origin, lines)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, e := range timeline {
		a := entryAction(e, values)
		if a.Verb == "" || a.App == "" || e.Doubt != "" {
			continue
		}
		var seen []Effect
		for _, x := range e.Effects {
			seen = append(seen, effectOf(x, values))
		}
		r := m.observe(a, seen)
		// A link, a row or one of several boxes may be called after a person.
		if a.Role == "" || r.Seen >= recurrences || a.Verb == string(skill.Fill) || a.Verb == string(skill.Choose) || a.Verb == string(skill.Menu) || role(e) == host.PushButton {
			r.Label = a.label()
		}
		m.places[a.place()].Name = shorten(e.Place.App.Name)
	}
}
