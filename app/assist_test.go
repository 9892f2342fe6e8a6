package app

import (
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/llm/llmtest"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
)

func (o *office) until(what string, holds func() bool) {
	o.Helper()
	for end := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(end) {
			o.Fatalf("waited in vain for %s", what)
		}
	}
}

func TestAModelTakesValuesFromAPhrase(t *testing.T) {
	const phrase = "put Ann Lee on the staff with correct-horse"
	o := newOffice(t, skill.Param{Name: "pin", Type: skill.SecretKey})
	o.wait = "30s"
	_, err := o.app.SetSecret(api.Caller{Env: []string{"LEAP_VAULT_STORE=file"}}, api.Secret{Ref: secretRef("enter", "pin"), Value: "4711"})
	o.must(err)
	o.must(o.app.vault.Set("secret://profile/k", "correct-horse", true))
	s := llmtest.New(llmtest.Calling("answer", `{"skill":""}`), llmtest.Step{Status: 500},
		llmtest.Calling("answer", `{"skill":"enter","values":[{"name":"full_name","value":"ann lee"},{"name":"team","value":"Blue"},{"name":"pin","value":"staff"}]}`))
	defer s.Close()
	c := o.caller()
	c.Env = append(c.Env, s.Env()...)
	for _, req := range []api.RunRequest{{Phrase: phrase}, {Phrase: phrase}, {Phrase: phrase, NoInput: true}} {
		if _, err := o.app.Run(t.Context(), c, req); !api.HasCode(err, api.NotFound) {
			t.Fatalf("%+v gave %v", req, err)
		}
	}
	for calls, req := range []api.RunRequest{{Skill: "enter", Params: map[string]string{"full_name": "Bo"}, Yes: true}, {Phrase: phrase, Yes: true}} {
		events, err := o.app.Run(t.Context(), c, req)
		o.must(err)
		var shown string
		var r *api.RunResult
		for e := range events {
			if r = e.Result; e.Kind == api.Asked {
				shown += strings.Join(e.Approval.Details, "\n")
				o.must(o.app.Answer(e.Approval.ID, api.Answer{Answer: "allow"}))
			}
		}
		if r == nil || !r.OK || r.ModelCalls != calls || strings.Contains(shown, "Ann Lee") != (calls == 1) {
			t.Fatalf("%+v gave %+v, and showed %q", req, r, shown)
		}
	}
	if sent := s.Requests(); len(sent) != 3 || strings.Contains(sent[2].Body, "correct-horse") || strings.Contains(sent[2].Body, "Taught") {
		t.Errorf("sent %+v", sent)
	}
	if strings.Join(o.saved, ",") != "Bo,Ann Lee" || o.form.Find("Team").Value != "Red" || o.form.Find("pin").Value != "4711" {
		t.Errorf("saved %q, with\n%s", o.saved, o.desk.Screen())
	}
}

func TestAModelNamesOnlyWhatHasNoNameAndHoldsNothingUp(t *testing.T) {
	for _, c := range []struct {
		given, want string
		hold        bool
	}{{"", "book-a-seat", false}, {"mine", "mine", false}, {"", "task", true}} {
		o, step := newOffice(t), llmtest.Calling("answer", `{"name":"Book a seat"}`)
		step.Hold = c.hold
		s := llmtest.Func(func(llm.Request) llmtest.Step { return step })
		defer s.Close()
		_, err := o.app.TeachStart(api.Caller{Mock: true, Env: s.Env()}, api.TeachRequest{Name: c.given})
		o.must(err)
		p := o.app.practice.Person()
		o.must(p.Click("Name"))
		p.Type("Ann Lee")
		o.must(p.Click("Book"))
		o.until("the model", func() bool {
			return c.given != "" || c.hold && len(s.Requests()) > 0 || o.app.demonstration().naming.latest() != ""
		})
		if saved, err := o.app.TeachStop(); err != nil || saved.Name != c.want || !o.app.library.Has(c.want) {
			t.Errorf("saved %q (%v), want %q", saved.Name, err, c.want)
		}
		for _, r := range s.Requests() {
			if c.given != "" || strings.Contains(r.Body, "Ann") {
				t.Errorf("sent %s", r.Body)
			}
		}
	}
}

func TestTheCopilotSendsLabelsAndNoValues(t *testing.T) {
	s := llmtest.Func(func(llm.Request) llmtest.Step { return llmtest.Calling("answer", `{"n":1,"chance":0.9}`) })
	defer s.Close()
	for _, kv := range append(s.Env(), "LEAP_LLM_HELPS=hints") {
		name, value, _ := strings.Cut(kv, "=")
		t.Setenv(name, value)
	}
	h := newHousehold(t, 0)
	h.until("Record", func() bool { return h.app.recorder.watching.Load() != nil })
	p, next := h.desk.Person(), time.Now()
	h.until("a request", func() bool {
		if time.Now().After(next) {
			h.must(p.Click("Name"))
			p.Type("Ann Lee")
			p.Press(host.Key("tab"))
			h.must(p.Click("Book"))
			next = time.Now().Add(4 * time.Second) // a pause
		}
		return len(s.Requests()) > 0
	})
	if body := s.Requests()[0].Body; !strings.Contains(body, "Book") || strings.Contains(body, "Ann") {
		t.Errorf("sent %s", body)
	}
}
