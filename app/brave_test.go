//go:build linux

package app

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/leo/brave"
	"github.com/leap-app/leap/agent/leo/brave/bravetest"
	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
)

func TestChromiumIsStartedForLeoOnlyIfThePersonAgrees(t *testing.T) {
	a, err := Open(Options{Profile: api.Profile{Home: t.TempDir(), Name: "default"}, MockOnly: true})
	if err != nil {
		t.Fatal(err)
	}
	defer a.Close()
	leo := (&bravetest.Leo{Answer: func(turn *bravetest.Turn) { turn.Say("You said: " + turn.Text) }}).Serve(t)
	bravetest.Write(t, a.opts.Profile.Path(bravePages), leo.Pages())
	site := bravetest.Search(t, func(query string, _ bool, show func(string)) {
		show(`<div class="ask-center-content">About ` + query + `</div><div class="source-item"><a href="https://go.test/">Go</a></div>`)
	})
	program, folder, port := bravetest.Program(t), bravetest.Folder(t), fmt.Sprint(bravetest.FreePort(t))
	caller := api.Caller{Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "BRAVE_PROFILE=" + folder}}
	cfg, err := a.files.Load([]string{config.BravePath.Variable() + "=" + program, config.BravePort.Variable() + "=" + port, config.BraveSearch.Variable() + "=" + site,
		config.BraveModel.Variable() + "=chat-basic", config.ApprovalTimeout.Variable() + "=1s"})
	if err != nil {
		t.Fatal(err)
	}
	var asked []safety.Request
	var answer safety.Answer
	a.gate.Asked = func(r safety.Request) {
		if asked = append(asked, r); answer != "" {
			_ = a.gate.Answer(r.ID, safety.Decision{Answer: answer, By: "the test"})
		}
	}
	for _, answer = range []safety.Answer{"", safety.Deny} {
		_, _, err := a.braveLeo(t.Context(), caller, cfg, "", "Hello", nil)
		if _, started := os.Stat(program + ".log"); started == nil || err == nil || !strings.Contains(err.Error(), "not allowed") {
			t.Fatalf("with the answer %q, the browser was started, or the error is %v", answer, err)
		}
	}
	answer = safety.Allow
	_, id, err := a.braveLeo(t.Context(), caller, cfg, "", "Hello", func(string) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	reply, _, err := a.braveLeo(t.Context(), caller, cfg, id, "Again", func(string) bool { return true })
	if got := leo.Got(); err != nil || reply != "You said: Again" || got[1] != (bravetest.Message{Conversation: id, Text: "Again", Model: "chat-basic"}) {
		t.Errorf("got %q, %v, having sent %q", reply, err, got)
	}
	if bravetest.Owner(folder) == 0 {
		t.Error("the browser does not use BRAVE_PROFILE")
	}
	text, sources, err := a.braveSearch(t.Context(), caller, cfg, "Go", false)
	if err != nil || text != "About Go" || len(sources) != 1 || sources[0] != (brave.Source{Title: "Go", URL: "https://go.test/"}) {
		t.Errorf("the search gave %q, %v, %v", text, sources, err)
	}
	if r := asked[0]; len(asked) != 3 || r.Kind != safety.AskTool || !strings.Contains(r.Title, port) || !strings.Contains(r.Why, "every tab") {
		t.Errorf("asked %+v", asked)
	}
}
