package shell

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

const (
	windowPad    = 20
	captionWidth = 130
	// maxOptions is the most that a pop-up lists; a longer choice is typed.
	maxOptions = 40
)

func fieldKind(p api.Parameter) view.Kind {
	switch {
	case p.Type == "boolean":
		return view.Check
	case len(p.Options) > 0 && len(p.Options) <= maxOptions:
		return view.Pick
	}
	return view.Field
}

// labelled returns a control with its caption before it.
func labelled(text string, control view.Widget, more ...view.Widget) view.Widget {
	if control.Label == "" {
		control.Label = text
	}
	return view.Line(append([]view.Widget{view.Say(view.Body, text).Wide(captionWidth).Upto(2), control.Growing()}, more...)...)
}

// shown returns what a parameter's control shows: the value given, or else the demonstrated one.
func shown(p api.Parameter, values map[string]string) string {
	value, given := values[p.Name]
	if !given && p.Example != nil && !p.Optional {
		return *p.Example
	}
	return value
}

// lineBreak stands for one in a field, which shows a single line.
const lineBreak = "⏎"

// control returns the control for one parameter, which shows value and calls set.
func control(p api.Parameter, value string, set func(string)) view.Widget {
	w := view.Widget{Kind: fieldKind(p), ID: "value " + p.Name, Label: caption(p.Name), Secret: p.Secret, Grow: true}
	switch w.Kind {
	case view.Check:
		w.On = slices.Contains([]string{"true", "yes", "y", "on", "1", "x"}, strings.ToLower(value))
		w.Grow, w.Press = false, func() { set(fmt.Sprint(!w.On)) }
		return view.Line(w, view.Spring()).Growing()
	case view.Pick:
		if w.Options = p.Options; !slices.Contains(w.Options, value) {
			w.Options = append([]string{value}, w.Options...)
		}
		options := w.Options
		w.Selected, w.Select = slices.Index(options, value), func(i int) { set(options[i]) }
	case view.Field:
		if w.Text, w.Change = value, set; p.Secret {
			w.Placeholder = "The stored one, if there is one"
		} else {
			w.Text, w.Change = strings.ReplaceAll(value, "\n", lineBreak), func(text string) { set(strings.ReplaceAll(text, lineBreak, "\n")) }
		}
	}
	return w
}

// given returns a form's values as a run takes them. A field that was not touched
// is left out, so that the app asks before it uses the demonstrated value. So is an empty secret.
func given(k *api.Skill, values map[string]string) map[string]string {
	out := maps.Clone(values)
	for _, p := range k.Parameters {
		if value := shown(p, values); fieldKind(p) != view.Field && value != "" && p.Derived == "" {
			out[p.Name] = value
		} else if (p.Secret || p.Optional || p.Derived != "") && value == "" {
			delete(out, p.Name)
		}
	}
	return out
}

// filled is a form as it was sent, without its secrets.
type filled struct {
	skill string
	open  func(resume bool)
}

func (s *Shell) formAgain(k api.Skill, req api.RunRequest) filled {
	req.Params = maps.Clone(req.Params)
	for _, p := range k.Parameters {
		if p.Secret {
			delete(req.Params, p.Name)
		}
	}
	return filled{k.Name, func(resume bool) {
		if s.openForm(k, req); req.Each != nil {
			s.palette.request.Each.Resume = resume || req.Each.Resume
		}
	}}
}

func (s *Shell) form(p *palette) view.Widget {
	k := p.skill
	var fields []view.Widget
	for _, param := range k.Parameters {
		field := control(param, shown(param, p.request.Params), func(value string) { p.request.Params[param.Name] = value })
		if p.request.Each != nil {
			field = columnControl(param, p.request.Params)
		} else if _, typed := p.request.Params[param.Name]; param.Derived != "" && !typed && field.Kind == view.Field {
			field.Text, field.Placeholder = "", oneLine(param.Derived)
		}
		fields = append(fields, labelled(caption(param.Name), field))
	}
	send := func(resume, restart bool) {
		if p.busy {
			return
		}
		req := p.request
		s.lastForm = s.formAgain(*k, req)
		if p.busy, p.problem, p.unfinished = true, "", false; req.Each == nil {
			req.Params, req.ShowMe = given(k, req.Params), true
		} else {
			req = asBatch(req)
			req.Each.Resume, req.Each.Restart = resume || req.Each.Resume && !restart, restart
		}
		s.start(req, func(_ *api.RunResult, err error) {
			var refusal *api.Error
			switch p.busy = false; {
			case err == nil:
			case s.palette != p:
				s.tell(k.Name+" did not run", err.Error())
			case errors.As(err, &refusal) && refusal.Code == api.NeedsSecret:
				p.problem, p.focus = "Enter "+strings.ToLower(caption(refusal.Secrets[0]))+": none is stored for this skill.", "value "+refusal.Secrets[0]
			case req.Each != nil:
				p.showRefusal(err)
			default:
				p.problem = sentence(err.Error())
			}
		})
	}
	asks := map[string]string{"STEP": "It is new, so each step asks first.", "CONFIRM": "It asks once before it begins.", "NOTIFY": "It gives you a moment to cancel."}[k.Trust]
	if p.request.Each != nil {
		asks = "The table's headings name the values below. Every row is checked, and it asks once."
	}
	about := count(len(k.Steps), "step") + " in " + k.Steps[0].Place + ". " + asks
	start := view.Push("Run", func() { send(false, false) })
	if p.unfinished {
		start = view.Push("Resume", func() { send(true, false) })
	}
	return view.Stack(
		view.Stack(view.Say(view.Title, k.Name).Upto(1), view.Say(view.Secondary, oneLine(about)).Upto(3)).Spaced(2),
		view.When(fields != nil, view.Scrolling("fields", 380, view.Stack(fields...).Padded(3))),
		view.When(fields != nil && !p.request.Try, batchControls(p).Padded(3)),
		view.Say(view.Bad, p.problem).Upto(9),
		view.Line(view.Push("Review…", func() { s.palette = nil; s.editSkill(*k) }), view.Spring(),
			view.Push("Cancel", func() { s.palette = nil }), view.When(p.unfinished, view.Push("Run Every Row", func() { send(false, true) })), start.Default().Unless(p.busy)),
	).Spaced(14).Padded(windowPad)
}
