package assist

import (
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/llm/llmtest"
	"github.com/leap-app/leap/agent/world"
	"github.com/leap-app/leap/host/perceive"
)

func TestAValueIsWholeInThePhrase(t *testing.T) {
	for text, want := range map[string]string{"ann lee": "Ann Lee", "An": "", "200": "", "1": "", "1,200.50": "1,200.50", "5": "", "-5": "-5", "李雷": "李雷", "": "", "Bo": ""} {
		if got := find("pay Ann Lee 1,200.50, or -5. 给李雷订票", text); got != want {
			t.Errorf("%q is found as %q, want %q", text, got, want)
		}
	}
}

func TestTheJudgeNeedsBothFramesAndAClearAnswer(t *testing.T) {
	s := llmtest.New(llmtest.Calling("answer", `{"cause":"earlier"}`), llmtest.Calling("answer", `{"cause":"unknown"}`))
	defer s.Close()
	j := Judge{Helper{s.Model(llm.OpenAI), strings.NewReplacer("hunter", "*").Replace}, func(e perceive.Entry) []byte {
		return map[perceive.Kind][]byte{perceive.Click: []byte("png")}[e.Kind]
	}}
	for i, later := range []perceive.Kind{perceive.Click, perceive.Click, perceive.Scroll} {
		d := world.Doubt{Effect: perceive.Effect{Text: "Saved hunter"}, Earlier: perceive.Entry{Kind: perceive.Click}, Later: perceive.Entry{Kind: later}}
		if got, err := j.Earlier(t.Context(), d); err != nil || got != (i == 0) {
			t.Errorf("doubt %d: %t, %v", i, got, err)
		}
	}
	if sent := s.Requests(); len(sent) != 2 || len(sent[0].Messages[0].Images) != 2 || !strings.Contains(sent[0].Body, "Saved *") {
		t.Errorf("sent %+v", sent)
	}
}
