package app

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/safety"
	"github.com/leap-app/leap/agent/safety/policy"
	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/mock"
)

// counter is a turn's hands on a mock desktop, with the practice form at the back.
type counter struct {
	*testing.T
	*hands
	screen    *mock.Desktop
	form      *mock.Window
	cancelled chan struct{}
}

func newCounter(t *testing.T, windows ...*mock.Window) *counter {
	c := &counter{T: t, form: mock.Practice(), cancelled: make(chan struct{})}
	c.screen = mock.New(append(windows, c.form)...)
	a, err := Open(Options{Profile: api.Profile{Home: t.TempDir(), Name: "default"}, OpenHost: func() (host.Host, error) { return c.screen, nil }})
	c.check(err)
	cfg, err := a.files.Load(nil)
	c.check(err)
	c.hands = a.newHands(api.Caller{}, cfg, "turn-1", safety.Policy{}, func() { close(c.cancelled) })
	t.Cleanup(func() { c.rest(); a.Close() })
	t.Parallel()
	return c
}

func (c *counter) check(err error) {
	if c.Helper(); err != nil {
		c.Fatal(err)
	}
}

func (c *counter) prepare(tool, args string) (tools.Action, error) {
	all := c.tools()
	return all[slices.IndexFunc(all, func(t tools.Tool) bool { return t.Name == "desktop_"+tool })].Prepare(c.Context(), []byte(args))
}

// said returns what the model is told of an action.
func (c *counter) said(action tools.Action, err error) string {
	var result tools.Result
	if err == nil {
		result, err = action.Do(c.Context(), func(_ context.Context, _ string, need policy.Need) error {
			return fmt.Errorf("asked for %s", need.Category)
		})
	}
	if err != nil {
		return "error: " + err.Error()
	}
	return result.Text
}

func (c *counter) call(tool, args, want string) string {
	c.Helper()
	text := c.said(c.prepare(tool, args))
	if !strings.Contains(text, want) {
		c.Fatalf("%s %s said\n%s\nwant %q in it", tool, args, text, want)
	}
	return text
}

func windowOf(app, title, url string, widgets ...*mock.Widget) *mock.Window {
	return &mock.Window{Window: host.Window{App: host.App{ID: app, Name: app}, Title: title}, URL: url, Widgets: widgets}
}

func TestWhatTheAgentDidBecomesASkill(t *testing.T) {
	c := newCounter(t, windowOf("xterm", "leap", ""))
	c.call("look", `{}`, `[3] choice "Ticket" = "Standing", options: "Standing" "Stalls" "Balcony"`)
	if c.app.Status().Run != "" {
		t.Error("looking took the desktop")
	}
	c.call("click", `{"label":"Book"}`, `"Error: a name is needed" appeared`)
	c.call("type", `{"element":1,"text":"Ada Lovelace"}`, `read back: "Name" = "Ada Lovelace"`)
	c.call("type", `{"element":2,"text":"oops"}`, "Done")
	c.call("type", `{"element":2,"text":""}`, "Done")
	c.call("type", `{"label":"Ticket","text":"Balcony"}`, `"Ticket" = "Balcony"`)
	c.call("click", `{"element":4}`, `"Vegetarian" = true`)
	c.call("type", `{"label":"Password","text":"x"}`, "error: you cannot type into a password field")
	c.call("key", `{"label":"Password","key":"x"}`, "error: you cannot type into a password field")
	c.screen.Edit(func() { c.form.Find("Password").Value = "by the person" })
	c.call("click", `{"label":"Book"}`, `"Saved Ada Lovelace (), Balcony, vegetarian: true" appeared`)
	if run := c.app.Status().Run; run != "the agent" {
		t.Errorf("the run is %q", run)
	}
	draft, err := c.finish("Please book a ticket for ada lovelace, in the balcony", true)
	if c.check(err); draft == nil || draft.Name != "book-ticket" || len(draft.Steps) != 5 || !slices.Equal(draft.Parameters, []string{"name", "ticket", "vegetarian", "password"}) {
		t.Fatalf("the draft is %+v", draft)
	}
	if c.app.library.Has(draft.Name) || c.app.Status().Run != "" {
		t.Fatal("the draft is in the library, or the desktop is still held")
	}
	if name, _ := c.app.draftName("book a ticket"); name != "book-ticket-2" {
		t.Errorf("the next draft would be %q", name)
	}
	_, err = c.app.Relearn(api.Relearn{Trajectory: draft.Trajectory})
	c.check(err)
	if s, _ := c.app.library.Get(draft.Name); s.Description != "book a ticket" {
		t.Errorf("it is described as %q", s.Description)
	}
	events, err := c.app.Run(t.Context(), api.Caller{}, api.RunRequest{Skill: draft.Name, Yes: true, Params: map[string]string{"name": "Bo", "ticket": "Stalls", "password": "other words"}})
	c.check(err)
	var last api.Event
	for last = range events {
	}
	if r := last.Result; r == nil || r.Status != "verified" || r.ModelCalls != 0 || !strings.Contains(c.screen.Screen(), "Saved Bo (), Stalls, vegetarian: true") {
		t.Fatalf("%+v on\n%s", r, c.screen.Screen())
	}
}

func TestNoDraftIsOfferedOfAPartOfATask(t *testing.T) {
	for _, how := range []string{"unsolved", "skill between", "only looked"} {
		t.Run(how, func(t *testing.T) {
			c := newCounter(t)
			if c.call("look", `{}`, "Name"); how != "only looked" {
				c.call("type", `{"label":"Name","text":"Ada"}`, "Done")
			}
			if how == "skill between" {
				c.rest()
				c.call("click", `{"label":"Book"}`, "Saved Ada")
			}
			draft, err := c.finish("book", how != "unsolved")
			if stored, _ := c.app.Sessions("", 9); draft != nil || err != nil || len(stored) > 0 {
				t.Errorf("%+v, %v, %v", draft, err, stored)
			}
		})
	}
}

func TestTheAgentActsOnlyOnWhatWasApproved(t *testing.T) {
	for want, change := range map[string]func(*mock.Window, *mock.Widget){
		"change to":    func(_ *mock.Window, x *mock.Widget) { x.Name = "Delete all" },
		"is gone":      func(_ *mock.Window, x *mock.Widget) { x.Ref = "" },
		"another page": func(w *mock.Window, _ *mock.Widget) { w.URL += "2" },
	} {
		t.Run(want, func(t *testing.T) {
			button := mock.NewWidget(host.PushButton, "Delete")
			button.OnPress = func() { t.Error("it was pressed") }
			w := windowOf("chromium", "Mail", "https://mail.example/1", button, mock.NewWidget(host.Link, "More"), mock.NewWidget(host.Link, "More"))
			c := newCounter(t, w)
			c.call("look", `{}`, `[1] button "Delete"`)
			c.call("click", `{"label":"More"}`, "error: 2 elements are labelled")
			action, err := c.prepare("click", `{"element":1}`)
			if n := action.Need; n.Category != policy.Desktop || n.Scope != "https://mail.example" || n.Risk != "it deletes something" || action.Idempotent {
				t.Errorf("it needs %+v", n)
			}
			c.screen.Edit(func() { change(w, button) })
			if text := c.said(action, err); !strings.Contains(text, "error: nothing was done") || !strings.Contains(text, want) {
				t.Error(text)
			}
			if c.call("look", `{}`, "Delete"); want != "another page" {
				c.call("click", `{"element":1}`, "gone or changed")
			}
		})
	}
}

func TestReturnIsAsRiskyAsItsFormsButton(t *testing.T) {
	c := newCounter(t, windowOf("chromium", "Chat", "https://chat.example/", mock.NewWidget(host.TextField, "Message"), mock.NewWidget(host.PushButton, "Send")))
	c.call("type", `{"label":"Message","text":"hi"}`, "Done")
	if action, err := c.prepare("key", `{"key":"Enter"}`); err != nil || action.Need.Risk != "it sends something" {
		t.Errorf("%+v, %v", action, err)
	}
}

func TestWhatIsPrivateIsNeitherReadNorDriven(t *testing.T) {
	secret := func(app, title, url string) *mock.Window {
		return windowOf(app, "hush "+title, url, mock.NewWidget(host.TextField, "hush"))
	}
	key := mock.NewWidget(host.TextField, "API key")
	key.Value = "hush"
	closed := []*mock.Window{secret("xterm", "", ""), secret("keepassxc", "", ""), secret("diary", "", ""), secret("com.apple.systempreferences", "", ""),
		secret("chromium", "(Incognito)", "https://a.example/"), secret("chromium", "", "https://bank.example/"), secret("chromium", "", "chrome://password-manager/")}
	c := newCounter(t, append(slices.Clone(closed), windowOf("chromium", "Shop", "https://shop.example/?token=hush", key, mock.NewWidget(host.Text, "Card 4111 1111 1111 1111")))...)
	cfg, err := c.app.files.Load([]string{"LEAP_PRIVACY_SENSITIVE_APPS=diary", "LEAP_PRIVACY_RULES=chromium:*bank*:deny"})
	c.check(err)
	c.hands = c.app.newHands(api.Caller{}, cfg, "turn-2", safety.Policy{}, func() {})
	text := c.call("look", `{"window":"Shop"}`, `"Card •••"`)
	for _, w := range closed {
		which := fmt.Sprintf(`{"window":"%d"}`, w.ID)
		text += c.call("look", which, "neither read nor use") + c.call("open", which, "neither read nor use")
	}
	if regexp.MustCompile(`hush|4111`).MatchString(text) {
		t.Error(text)
	}
	for _, address := range []string{"file:///tmp/a", "javascript:void(0)", "chrome://settings", "example.test", `https://a.example/\nb`} {
		c.call("open", `{"url":"`+address+`"}`, "error: give a whole http")
	}
	for _, k := range []string{"mod+l", "f6", "alt+d", "mod+shift+j", "mod+v", "super+r", "cmd+space"} {
		if _, err := c.prepare("key", `{"key":"`+k+`"}`); err == nil {
			t.Errorf("%s may be pressed in a browser", k)
		}
	}
	c.call("open", `{"url":"http://localhost:1/"}`, "asked for private network")
	c.call("open", `{"app":"xterm"}`, "neither open nor use")
	c.call("screenshot", `{}`, "visual.track_enabled")
}

func TestThePersonCanTakeOverFromTheAgent(t *testing.T) {
	c := newCounter(t)
	events := c.app.Events(t.Context())
	c.screen.Person().Press(host.Tab) // between actions, as an answer is
	c.call("type", `{"label":"Name","text":"Ada"}`, "Done")
	action, err := c.prepare("type", `{"label":"Email","text":"a@b.example"}`)
	c.screen.Edit(func() { c.form.Find("Email").State |= host.Disabled }) // so that the action waits
	said := make(chan string, 1)
	go func() { said <- c.said(action, err) }()
	for len(c.app.Approvals()) == 0 {
		if c.screen.Person().Press(host.Escape); len(said) > 0 {
			t.Fatal(<-said)
		}
	}
	var kinds []api.EventKind
	for e := range events {
		if e.Skill == "the agent" && e.Run != "turn-1" && !slices.Contains(kinds, e.Kind) {
			kinds = append(kinds, e.Kind)
		}
		if e.Kind == api.Asked {
			if e.Run != "turn-1" || e.Approval.Kind != "resume" {
				t.Errorf("asked %+v", e.Approval)
			}
			c.check(c.app.Answer(e.Approval.ID, api.Answer{Answer: "deny"}))
			if text := <-said; !strings.Contains(text, "taken over") {
				t.Error(text)
			}
			c.call("click", `{"label":"Book"}`, "taken over")
			c.app.Stop(c.run.Run)
			<-c.cancelled
			c.rest()
		}
		if e.Kind == api.RunFinished {
			if e.Result.Status != "cancelled" || e.Result.StepsDone != 1 || !slices.Equal(kinds, []api.EventKind{api.RunStarted, api.RunStep, api.RunTarget, api.RunFinished}) {
				t.Errorf("%v: %+v", kinds, e.Result)
			}
			break
		}
	}
}
