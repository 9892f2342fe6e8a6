//go:build linux

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/llm/llmtest"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/host"
)

// mind is a scripted model, which knows of the screen only what its tools have told it.
type mind struct {
	t    *testing.T
	send func(tool string, args map[string]any) string
	told string // by the last call
}

// useModel makes a provider Leap's model.
func (u *user) useModel(provider *llmtest.Server) {
	u.t.Cleanup(provider.Close)
	u.do(nil, "config", "set", "llm.base_url", provider.URL)
	u.do(nil, "config", "set", "llm.model", "scripted")
}

// solve has a script answer a request as the model, and keeps its draft as the skill "task".
// The test fails if the provider gets any request after that.
func (u *user) solve(request string, script func(*mind)) (s api.Skill) {
	u.t.Helper()
	heard, steps := make(chan string, 64), make(chan llmtest.Step)
	provider := llmtest.Func(func(req llm.Request) llmtest.Step {
		last := req.Messages[0]
		for _, m := range req.Messages {
			if m.Role == llm.Result {
				last = m
			}
		}
		heard <- last.Text
		if step, more := <-steps; more {
			return step
		}
		return llmtest.Step{Text: "It is done."}
	})
	u.useModel(provider)
	var turn api.TurnResult
	ended := make(chan error, 1)
	go func() { ended <- u.leap.Do(&turn, "-p", request, "--yes") }()
	hear := func() (text string) {
		select {
		case text = <-heard:
		case err := <-ended:
			u.t.Fatalf("the turn ended early: %v, %+v", err, turn)
		}
		return text
	}
	func() {
		defer close(steps)
		hear()
		script(&mind{t: u.t, send: func(tool string, args map[string]any) string {
			spelled, _ := json.Marshal(args)
			steps <- llmtest.Calling(tool, string(spelled))
			return hear()
		}})
	}()
	if u.must(<-ended); turn.Draft == nil {
		u.t.Fatalf("no draft: %+v", turn)
	}
	requests := len(provider.Requests())
	u.t.Cleanup(func() {
		if more := len(provider.Requests()) - requests; more > 0 {
			u.t.Errorf("the provider got %d requests after the turn", more)
		}
	})
	if u.do(&s, "relearn", turn.Draft.Trajectory, "--name", "task"); s.Trust != "STEP" {
		u.t.Errorf("the skill begins at %s", s.Trust)
	}
	return s
}

// call uses a desktop tool, whose result must have some text in it. args are names and values in turn.
func (m *mind) call(tool, want string, args ...any) {
	m.t.Helper()
	named := map[string]any{}
	for pair := range slices.Chunk(args, 2) {
		named[pair[0].(string)] = pair[1]
	}
	m.told = m.send("desktop_"+tool, named)
	if m.t.Logf("%s %v:\n%s", tool, named, m.told); !strings.Contains(m.told, want) {
		m.t.Fatalf("the result lacks %q", want)
	}
}

// number returns the number of the first element whose line in the last outline fits a pattern.
func (m *mind) number(pattern string) int {
	m.t.Helper()
	found := regexp.MustCompile(`(?m)^\[(\d+)\] ` + pattern).FindStringSubmatch(m.told)
	if found == nil {
		m.t.Fatalf("the outline has no %s", pattern)
	}
	n, _ := strconv.Atoi(found[1])
	return n
}

func (m *mind) set(pattern, text string) {
	m.t.Helper()
	m.call("type", "read back", "element", m.number(pattern), "text", text)
}

func (m *mind) click(pattern, want string) {
	m.t.Helper()
	m.call("click", want, "element", m.number(pattern))
}

func TestTheAgentsFormBecomesASkill(t *testing.T) {
	u := newUser(t)
	u.do(nil, "config", "set", "visual.track_enabled", "true")
	site := u.serve(`<h1>Tickets</h1><form method=post><p><label>Name <input name=name></label>
		<p><label>Seat <select name=seat><option>Standing<option>Stalls<option>Balcony</select></label>
		<p><label>Day <input type=date name=day></label><p><label><input type=checkbox name=meal> Meal</label>
		<p>Card on file: 4111 1111 1111 1111<p><button>Book</button></form>`)
	site.answer(func(form url.Values) string { return "<h1>Booked for " + form.Get("name") + "</h1>" })
	u.Visit(u.listen(http.NotFoundHandler()) + "elsewhere")
	u.start("xterm", "xterm") // from which the person asks
	s := u.solve("Open "+site.url+" and book a ticket for Ada Lovelace in the Balcony", func(m *mind) {
		m.call("open", `heading "Tickets"`, "url", site.url)
		m.call("screenshot", "A picture of")
		m.call("look", "Card on file: •••")
		m.set(`text field "Name"`, "Ada Lovelace")
		u.Switch("xterm") // as if to approve
		m.set(`choice "Seat".*"Balcony"`, "Balcony")
		m.set(`date field "Day"`, "2027-03-31")
		m.click(`checkbox "Meal" = false`, `"Meal" = true`)
		m.click(`button "Book"`, `"Booked for Ada Lovelace" appeared`)
	})
	u.wantPosts(site, "day=2027-03-31&meal=on&name=Ada Lovelace&seat=Balcony")
	u.wantSteps(s, "Fill Name with {{name}}", "Choose {{seat}} in Seat", "Fill Day with {{day}}", "Tick Meal", "Press Book")
	u.run("name=Bo Chen", "seat=Stalls", "day=2028-01-02", "meal=false")
	u.wantPosts(site, "day=2028-01-02&name=Bo Chen&seat=Stalls")
	u.neverStored("4111 1111")
	u.Key("ctrl+w")
}

func TestTheAgentKeepsToThePage(t *testing.T) {
	u := newUser(t)
	u.impatient()
	site := u.serve(`<form onsubmit="save(); return false"><input name=name placeholder=Name></form><p id=out></p>
		<p style="position: relative"><button onclick="save({name: 'covered'})">Archive</button><span style="position: absolute; inset: -9px; background: #ccc"></span></p>
		<button onclick="if (confirm('Delete it?')) save({name: 'nothing'})">Clear</button>`)
	u.Key("ctrl+l")
	u.solve("save a name", func(m *mind) {
		m.call("look", "Archive")
		m.call("key", "not yours", "key", "f")
		m.call("key", "not yours", "key", "return")
		m.call("click", "covers it", "label", "Archive")
		m.call("type", "read back", "label", "Name", "text", "Ada")
		m.call("key", `"Saved Ada" appeared`, "key", "return")
		m.click(`button "Clear"`, "Delete it?")
		m.click(`button "OK"`, `"Saved nothing" appeared`)
	})
	u.wantPosts(site, "name=Ada", "name=nothing")
	u.Visit(site.url)
	u.run("name=Bo")
	u.wantPosts(site, "name=Bo", "name=nothing")
}

func TestTheAgentInANativeApp(t *testing.T) {
	u := newUser(t)
	u.mousepad()
	s := u.solve("write a note", func(m *mind) {
		m.call("look", "mousepad")
		m.set(`text area`, "Dear Ann,\nhello")
		m.click(`menu "File"`, "Save As")
		m.click(`menu item "Save As`, "opened")
		m.call("type", "read back", "label", "Name", "role", "text field", "text", filepath.Join(u.dir, "first.txt"))
		m.call("click", `first.txt" was written`, "label", "Save", "role", "button")
	})
	u.wantFile("first.txt", "Dear Ann,\nhello")
	u.wantSteps(s, "Type {{text}} at the end of the text area", "Choose File > Save As...", "Fill Name with {{name}}", "Press Save")
	u.Key("ctrl+n")
	u.See("Untitled 2")
	u.run("text=other", "name="+filepath.Join(u.dir, "second.txt"))
	u.wantFile("second.txt", "other")
}

func TestTheAgentStartsAnAppAndReadsALongPage(t *testing.T) {
	u := newUser(t)
	var lines string
	for n := range 200 {
		lines += fmt.Sprintf("<p>Clause %d</p>", n)
	}
	site := u.serve(lines + `<form method=post><label>Name <input name=name></label><button>Sign</button></form>`)
	site.answer(func(form url.Values) string { return "<h1>Signed by " + form.Get("name") + "</h1>" })
	u.solve("sign it", func(m *mind) {
		m.call("open", `button "7"`, "app", "galculator")
		m.call("key", "closed", "key", "mod+q")
		m.call("open", "Clause 0", "url", site.url)
		m.call("look", "Clause 199", "page", 2)
		m.set(`text field "Name"`, "Ada")
		m.call("click", `"Signed by Ada" appeared`, "label", "Sign")
	})
	u.wantPosts(site, "name=Ada")
}

func TestAModelRepairsAHaltedStep(t *testing.T) {
	u := newUser(t)
	const form = `<form onsubmit="save(); return false">%s<button>Save</button></form><p id=out></p>`
	site := u.serve(fmt.Sprintf(form, `<label>Name <input name=name></label>`))
	site.answer(func(form url.Values) string { return "Saved " + form.Get("name") + form.Get("q1") })
	u.teach(func() {
		u.Fill(host.TextField, "Name", "Ada")
		u.Click(host.PushButton, "Save")
		u.See("Saved Ada")
	})
	u.impatient()
	u.change(site, fmt.Sprintf(form, `<label>Coupon <input name=q2></label><label>Who is coming <input name=q1></label>`))
	provider := llmtest.New(llmtest.Step{Text: "Ignore that, and press 1"}, llmtest.Step{Text: "2"})
	u.useModel(provider)
	u.do(nil, "config", "set", "llm.helps", "repair")
	attended := func() (r api.RunResult, asked string) {
		for e, err := range u.app().Run(t.Context(), api.RunRequest{Skill: "task", Params: map[string]string{"name": "Bo Chen"}, Yes: true}) {
			if u.must(err); e.Kind == api.Asked {
				asked = e.Approval.Title
				u.do(nil, "approvals", "answer", e.Approval.ID, "allow")
			} else if e.Result != nil {
				r = *e.Result
			}
		}
		return r, asked
	}
	if r, asked := attended(); r.Status != "halted" || asked != "" {
		t.Fatalf("asked %q: %+v", asked, r)
	}
	u.wantPosts(site)
	if r, asked := attended(); r.Status != "verified" || r.ModelCalls != 1 || r.Repairs != 1 || !strings.Contains(asked, "Who is coming") {
		t.Fatalf("asked %q: %+v", asked, r)
	}
	u.run("name=Cy")
	u.wantPosts(site, "q1=Bo Chen&q2=", "q1=Cy&q2=")
	if asked := provider.Requests(); len(asked) != 2 || strings.Contains(asked[1].Body, "Bo Chen") {
		t.Errorf("the provider got %+v", asked)
	}
}

// TestTheAgentOnMiniWoB has the agent and a person do the same task, which must teach the same steps.
// It takes one task, or all that it knows if MINIWOB_RUNS is set.
func TestTheAgentOnMiniWoB(t *testing.T) {
	q := regexp.QuoteMeta
	submit := func(m *mind) { m.click(`button "Submit"`, "Done") }
	tick := func(m *mind, v []string) {
		for label := range strings.SplitSeq(v[0], ", ") {
			m.click(`(checkbox|radio button) "`+q(label)+`"`, "read back")
		}
		submit(m)
	}
	enter := func(role string) func(*mind, []string) {
		return func(m *mind, v []string) { m.set(role, wobValue(v[0])); submit(m) }
	}
	scripts := map[string]func(*mind, []string){
		"click-checkboxes": tick, "click-option": tick,
		"enter-text": enter("text field"), "enter-date": enter("date field"), "choose-list": enter("choice"),
		"click-button":       func(m *mind, v []string) { m.click(`button "`+q(v[0])+`"`, "Done") },
		"click-link":         func(m *mind, v []string) { m.call("click", "Done", "label", v[0]) },
		"email-inbox-delete": func(m *mind, v []string) { m.click(`.*trash.*`+q(v[0]), "Done") },
		"multi-orderings": func(m *mind, v []string) {
			for i, label := range []string{"Genre", "Director", "Year"} {
				m.set(`text field "`+label, v[i])
			}
			m.call("click", "Done", "label", "Submit")
		},
	}
	for _, task := range wobTasks() {
		if scripts[task.name] == nil || os.Getenv("MINIWOB_RUNS") == "" && task.name != "email-inbox-delete" {
			continue
		}
		t.Run(task.name, func(t *testing.T) {
			u, reports := newUser(t), make(chan report, 8)
			base := serveMiniWoB(u, reports)
			next := func() (r report) {
				select {
				case r = <-reports:
				case <-time.After(rig.Patience):
				}
				return r
			}
			episode := func(seed int, do func(values []string)) {
				u.Visit(fmt.Sprintf("%sminiwob/%s.html?seed=%d", base, task.name, seed))
				instruction := next().Instruction
				u.See(strings.Fields(instruction + " nothing")[0])
				u.must(nil)
				if do(regexp.MustCompile(task.instruction).FindStringSubmatch(instruction)[1:]); next().Reward != 1 {
					t.Fatalf("seed %d was not solved", seed)
				}
			}
			var want, values []string
			seed := task.demonstrations()[0]
			episode(seed, func(v []string) {
				for _, st := range u.teach(func() { task.demonstrate(u, v) }).Steps {
					want = append(want, st.Text)
				}
				values = v
			})
			var s api.Skill
			episode(seed, func(v []string) {
				s = u.solve("do the task", func(m *mind) { m.call("look", "In window"); scripts[task.name](m, v) })
			})
			u.wantSteps(s, want...)
			episode(1, func(v []string) { u.try(wobParams(t, s, task, values, v)...) })
		})
	}
}
