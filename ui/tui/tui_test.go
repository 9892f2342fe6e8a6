package tui

import (
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/leap-app/leap/app/api"
)

// working returns a session in the middle of a turn. Its commands are never run, so it needs no app.
func working(t testing.TB, columns, rows int) *model {
	m := newModel(t.Context(), &api.Client{}, Options{})
	m.waited, m.convert = true, func(c color.Color) color.Color { return c }
	m.Update(tea.WindowSizeMsg{Width: columns, Height: rows})
	m.turn = &turn{id: "turn", reply: &reply{}, leave: func() {}}
	return m
}

func (m *model) types(text string) {
	for _, r := range text {
		m.press(tea.KeyPressMsg{Code: r, Text: string(r)})
	}
}

// enter presses Enter, and reports whether that sent an answer.
func (m *model) enter() bool {
	m.View()
	m.cmds = nil
	messages := len(m.outbox)
	m.press(tea.KeyPressMsg{Code: tea.KeyEnter})
	return len(m.cmds) > 0 && len(m.outbox) == messages
}

func (m *model) asks(id string, details ...string) {
	m.handle(api.Event{Kind: api.Asked, Approval: &api.Approval{ID: id, Kind: "tool", Title: "Run it", Why: "it writes", Details: details, Answers: []string{"allow", "always", "deny"}}})
}

func TestOnlyAFreshLineAllows(t *testing.T) {
	for name, c := range map[string]struct {
		act  func(*model)
		sent bool
	}{
		"typed once armed":      {func(m *model) { m.asks("a"); m.Update(armed{"a"}); m.types("y") }, true},
		"typed ahead":           {func(m *model) { m.types("y"); m.asks("a"); m.Update(armed{"a"}) }, false},
		"begun before arming":   {func(m *model) { m.asks("a"); m.types("y"); m.Update(armed{"a"}); m.types("es") }, false},
		"pasted":                {func(m *model) { m.asks("a"); m.Update(armed{"a"}); m.paste("y") }, false},
		"partly pasted":         {func(m *model) { m.asks("a"); m.Update(armed{"a"}); m.types("y"); m.paste("es") }, false},
		"Enter alone":           {func(m *model) { m.asks("a"); m.Update(armed{"a"}) }, false},
		"the start of a remark": {func(m *model) { m.asks("a"); m.Update(armed{"a"}); m.types("actually, no") }, false},
		"a refusal at once":     {func(m *model) { m.asks("a"); m.types("n") }, true},
		"meant for the one before": {func(m *model) {
			m.asks("a")
			m.asks("b")
			m.Update(armed{"a"})
			m.handle(api.Event{Kind: api.Answered, Approval: &api.Approval{ID: "a"}})
			m.Update(armed{"a"})
			m.types("y")
		}, false},
	} {
		m := working(t, 80, 24)
		if c.act(m); m.enter() != c.sent {
			t.Errorf("%s: an answer is sent: %t", name, !c.sent)
		}
	}
}

func TestAQuestionHidesNothing(t *testing.T) {
	for _, size := range [][2]int{{80, 24}, {24, 10}} {
		m := working(t, size[0], size[1])
		command := "echo\x1b[8m" + strings.Repeat("\n", 40) + strings.Repeat("x", 300) + "\u202e\u200bEND"
		m.asks("a", command)
		m.Update(armed{"a"})
		if m.types("y"); m.enter() {
			t.Error("what has not been shown is allowed at the first answer")
		}
		for range 100 {
			m.press(tea.KeyPressMsg{Code: tea.KeyPgDown})
			m.View()
		}
		q := m.question()
		if all := strings.NewReplacer("\n", "", "↪", "", " ", "").Replace(seen(q.body)); !strings.Contains(all, `echo\x1b[8m`+strings.Repeat("x", 300)+`\u202e\u200bEND`) {
			t.Errorf("the panel holds %q", all)
		}
		if frame := ansi.Strip(m.View().Content); q.seen != len(q.body) || !strings.Contains(frame, seen(last(q.body, 1))) || !strings.Contains(frame, "[n] no") {
			t.Errorf("scrolled to its end, it is:\n%s", frame)
		}
	}
}

func TestEveryKindCanBeAnswered(t *testing.T) {
	for kind, line := range map[string]string{"step": "r", "plan": "y", "risk": "a", "resume": "r", "notice": "y", "value": "yes", "halt": "m", "show": "d", "tool": "Y"} {
		q := question{Approval: api.Approval{Kind: kind, Answers: []string{"allow", "rest", "always", "deny"}}}
		if answer := q.meaning(line); answer == "" || answer == "deny" || q.meaning("n") != "deny" {
			t.Errorf("%s: %q means %q", kind, line, answer)
		}
		if q.Answers = []string{"deny"}; q.meaning(line) != "" {
			t.Errorf("%s: %q gives an answer that is not offered", kind, line)
		}
	}
}

func TestTheFrameFitsAnyTerminal(t *testing.T) {
	for _, size := range [][2]int{{200, 60}, {80, 24}, {30, 8}, {10, 4}, {5, 3}} {
		m := working(t, size[0], size[1])
		fits := func() {
			t.Helper()
			lines := strings.Split(m.View().Content, "\n")
			if len(lines) >= size[1] || slices.ContainsFunc(lines, func(l string) bool { return width(l) >= size[0] }) {
				t.Errorf("in %v:\n%s", size, seen(lines))
			}
		}
		for i := range 20 {
			m.conversation.Tasks = append(m.conversation.Tasks, api.Task{Text: document, Status: "pending"})
			m.handle(api.Event{Kind: api.ToolStarted, Tool: &api.ToolCall{ID: fmt.Sprint(i), Title: document, Agent: "helper"}})
			m.handle(api.Event{Kind: api.AgentText, Text: document})
			m.insert("a line\n")
			fits()
		}
		m.asks("a", document)
		fits()
	}
}

func TestAPasteIsSentAsItCame(t *testing.T) {
	m := working(t, 80, 24)
	code := strings.Repeat("all:\r\n\tmake\r\n", 500)
	m.types("fix ")
	m.paste(code)
	if m.paste(strings.Repeat("x", maxInput)); m.hint == "" || m.input.Value() != "fix [paste 1: 1000 lines]" {
		t.Errorf("the input holds %.80q, and the hint is %q", m.input.Value(), m.hint)
	}
	if m.enter(); m.outbox[0].text != strings.TrimSpace("fix "+strings.ReplaceAll(code, "\r", "")) {
		t.Errorf("%.80q was sent", m.outbox[0].text)
	}
}

func TestSecretsAreCut(t *testing.T) {
	key := "sk" + "-" + strings.Repeat("a1", 12)
	for line, want := range map[string]string{
		"/config set llm.api_key hunter2":          "/config set llm.api_key ••••",
		"/config llm.aux_api_key=hunter2":          "/config llm.aux_api_key= ••••",
		"/config llm key hunter2":                  "/config llm key ••••",
		"/config secret set db hunter2":            "/config secret ••••",
		"/run login user=ann code=hunter2":         "/run login user=ann code= ••••",
		"/mcp add x --header X-Auth:hunter2":       "/mcp add x --header ••••",
		"deploy with DB_PASSWORD=hunter2 please":   "deploy with DB_PASSWORD= ••••",
		"use " + key:                               "use ••••",
		"clone https://ann:" + "pw@example.org/r":  "clone ••••",
		"/config get llm.api_key":                  "",
		"/config set llm.model small":              "",
		"which key rotates the token in task-list": "",
	} {
		if got, cut := withoutSecret(line, []string{"code"}); cut != (want != "") || cut && got != want {
			t.Errorf("%q becomes %q, want %q", line, got, want)
		}
	}
}

func TestReasoningIsDimAndARetryVoidsIt(t *testing.T) {
	m := working(t, 80, 24)
	for _, e := range []api.Event{{Kind: api.AgentReasoning, Text: "void"}, {Kind: api.AgentRetry, Text: "again"}, {Kind: api.AgentReasoning, Text: "musing"}} {
		m.handle(e)
	}
	dim := (m.theme.dim + italic).on("musing")
	if frame := m.View().Content; !strings.Contains(frame, dim) || strings.Contains(frame, "void") {
		t.Errorf("the frame is %q", frame)
	}
	m.handle(api.Event{Kind: api.TurnFinished, Turn: &api.TurnResult{Status: "done", Answer: "Booked.", Conversation: "next", Draft: &api.Draft{Name: "book"}}})
	if all := strings.Join(m.unprinted, "\n"); !strings.Contains(all, dim+"\n\nBooked.") || !strings.Contains(all, "/keep saves it as book") || m.request.Conversation != "next" {
		t.Errorf("it prints %q, and goes on with %q", all, m.request.Conversation)
	}
}

func TestHistoryIsPrivateAndBounded(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	if err := os.WriteFile(path, []byte("\"kept\\nwhole\"\nnot JSON\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	h := loadHistory(path)
	if older, _ := h.step(1, "draft"); older != "kept\nwhole" {
		t.Errorf("the last entry is %q", older)
	}
	if newer, _ := h.step(-1, ""); newer != "draft" {
		t.Errorf("the draft came back as %q", newer)
	}
	for i := range 700 {
		if err := h.add(fmt.Sprint(i, strings.Repeat("x", 2000))); err != nil {
			t.Fatal(err)
		}
	}
	info, err := os.Stat(path)
	if entries := loadHistory(path).entries; err != nil || info.Mode().Perm() != 0o600 || info.Size() > maxHistoryFile || len(entries) > maxHistory || !strings.HasPrefix(last(entries, 1)[0], "699x") {
		t.Errorf("%d entries in %v, %v", len(entries), info, err)
	}
}

func TestCompletion(t *testing.T) {
	c := catalogue{commands: []api.Command{{Name: "config", Words: []string{"get", "set"}}, {Name: "compact"}, {Name: "forget-cold"}, {Name: "forget"}},
		settings: []api.Setting{{Key: "llm.model"}, {Key: "ui.theme"}}}
	for line, want := range map[string]string{"/co": "/config /compact", "/forget": "/forget /forget-cold", "/config ": "get set", "/config ui": "ui.theme",
		"/config set ": "llm.model ui.theme", "/config set llm.model ": "", "co": "", "/etc/hosts": ""} {
		var words []string
		_, found := c.complete(line)
		for _, f := range found {
			words = append(words, f.word)
		}
		if got := strings.Join(words, " "); got != want {
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}
