package replay_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/mock"
)

// oracle is an Adviser that keeps what it is asked.
type oracle struct {
	answer func(replay.Question) (int, error)
	asked  []replay.Question
}

func (o *oracle) Advise(_ context.Context, q replay.Question) (int, error) {
	o.asked = append(o.asked, q)
	return o.answer(q)
}

// advise gives the shop an Adviser that names the candidate with a label, and adds widgets to its form.
func (s *shop) advise(label string, more ...*mock.Widget) *oracle {
	o := &oracle{answer: func(q replay.Question) (int, error) {
		return slices.IndexFunc(q.Candidates, func(c string) bool { return strings.Contains(c, label) }), nil
	}}
	s.desk.Edit(func() { s.window.Widgets = append(s.window.Widgets, more...) })
	for _, st := range s.Skill.Steps {
		st.Target.Evidence = s.Skill.File(skill.Evidence{Fellows: []string{"Referrer", "Help"},
			Element: host.Element{Role: st.Target.Role, State: host.Web, Context: host.Context{Label: string(st.Target.Label)}}})
	}
	s.Adviser = o
	return o
}

func (s *shop) ends(status replay.Status, repaired bool, submitted ...string) replay.Result {
	s.Helper()
	r := replay.Run(s.Context(), s.Job)
	if r.Status != status || (r.Repaired != nil) != repaired || !slices.Equal(s.submitted, submitted) {
		s.Fatalf("submitted %q: %+v", s.submitted, r)
	}
	return r
}

func TestALastTry(t *testing.T) {
	inShop(t, "a right answer is used and kept", func(s *shop) {
		s.name.Name, s.answers = "Who is coming", []safety.Answer{safety.Allow}
		o := s.advise("Who is coming", mock.NewWidget(host.TextField, "Referrer"), mock.NewWidget(host.TextField, "For "+secret), mock.NewWidget(host.Checkbox, "News"))
		if r := s.ends(replay.Verified, true, "Bo"); r.Repaired.Steps[0].Target.Label != "Who is coming" {
			s.Errorf("repaired to %+v", r.Repaired.Steps[0].Target)
		}
		if want := []string{`text field "Who is coming"`, `text field "For •••"`}; len(o.asked) != 1 || !slices.Equal(o.asked[0].Candidates, want) || strings.Contains(o.asked[0].Steps[0], "Bo") {
			s.Errorf("asked %+v", o.asked)
		}
	})
	inShop(t, "a wrong answer is shown first, and not kept", func(s *shop) {
		s.name.Name, s.Policy.Yes, s.answers = "Who is coming", true, []safety.Answer{safety.Deny, safety.Allow}
		s.advise("Coupon", mock.NewWidget(host.TextField, "Coupon"))
		s.ends(replay.Halted, false)
		s.ends(replay.Halted, false, "")
	})
	for name, answer := range map[string]func(replay.Question) (int, error){
		"none":     func(replay.Question) (int, error) { return -1, nil },
		"nonsense": func(replay.Question) (int, error) { return 7, nil },
		"failure":  func(replay.Question) (int, error) { return 0, errors.New("no connection") },
	} {
		inShop(t, name+" changes nothing", func(s *shop) {
			s.name.Name = "Who is coming"
			o := s.advise("")
			o.answer = answer
			if r := s.ends(replay.Halted, false); s.name.Value != "" || len(o.asked) != 1 || !strings.Contains(r.Reason, `"Name"`) {
				s.Errorf("the field holds %q after %d questions: %s", s.name.Value, len(o.asked), r.Reason)
			}
		})
	}
	inShop(t, "a commit needs a person, whatever --yes says", func(s *shop) {
		s.button.Name, s.Policy.Yes, s.answers = "Get my seat", true, []safety.Answer{safety.Deny, safety.Allow}
		o := s.advise("Get my seat", mock.NewWidget(host.PushButton, "Pay now"), mock.NewWidget(host.PushButton, "Help"))
		s.ends(replay.Halted, false)
		s.ends(replay.Verified, true, "Bo")
		if len(s.asked) != 2 || !strings.Contains(s.asked[0].Title, "Get my seat") || len(o.asked[0].Candidates) != 1 {
			s.Errorf("the person was asked %+v, and the model %+v", s.asked, o.asked)
		}
		s.Policy.NoInput = true
		if s.ends(replay.Halted, false, "Bo"); len(o.asked) != 2 {
			s.Error("the model was asked, with nobody to approve its answer")
		}
	})
	inShop(t, "an approval is for that very element", func(s *shop) {
		s.button.Name, s.answers = "Get my seat", []safety.Answer{safety.Allow}
		s.advise("Get my seat")
		s.Gate.Answered = func(safety.Request, safety.Decision) { s.desk.Edit(func() { s.button.Ref = "" }) }
		s.ends(replay.Halted, false)
	})
	inShop(t, "a secret goes nowhere on advice", func(s *shop) {
		s.password.Name, s.password.Role = "Magic word", host.TextField
		o := s.advise("Magic word")
		if s.ends(replay.Halted, false); len(o.asked) > 0 || s.password.Value != "" {
			s.Errorf("asked %+v", o.asked)
		}
	})
}

func TestAValueIsLeftOutOnlyWithItsStep(t *testing.T) {
	inShop(t, "optional, in a step that is not", func(s *shop) {
		s.Skill.Param("name").Optional = true
		delete(s.Values, "name")
		if r := s.ends(replay.Halted, false); s.name.Value != "" || !strings.Contains(r.Reason, "--param name=") {
			s.Errorf("the field holds %q: %s", s.name.Value, r.Reason)
		}
	})
}
