package shell_test

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/http/httputil"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// stage is a rig whose test plays the agent's part, event by event. All else goes to the real app.
type stage struct {
	*rig
	model     atomic.Bool
	turn, all chan api.Event // for the turn's stream, and that of all events
	requests  []string       // guarded by the rig's lock
}

func newStage(t *testing.T) *stage {
	s := &stage{turn: make(chan api.Event), all: make(chan api.Event)}
	s.model.Store(true)
	s.rig = newRigVia(t, func(real api.Profile) api.Profile {
		front := api.Profile{Home: real.Home, Name: "front"}
		if err := os.MkdirAll(front.Path(""), 0o700); err != nil {
			t.Fatal(err)
		}
		l, err := net.Listen("unix", front.Path("leap.sock"))
		if err != nil {
			t.Fatal(err)
		}
		server := &http.Server{Handler: s.routes(real)}
		go server.Serve(l)
		t.Cleanup(func() { server.Close() })
		return front
	})
	return s
}

func (s *stage) routes(real api.Profile) http.Handler {
	stream := func(w http.ResponseWriter, r *http.Request, events <-chan api.Event) {
		for e := (api.Event{}); e.Kind != api.TurnFinished || events == s.all; {
			select {
			case e = <-events:
				json.NewEncoder(w).Encode(e)
				w.(http.Flusher).Flush()
			case <-r.Context().Done():
				return
			}
		}
	}
	note := func(r *http.Request) {
		var req api.Request[json.RawMessage]
		json.NewDecoder(r.Body).Decode(&req)
		s.locked(func() { s.requests = append(s.requests, r.URL.Path+req.Caller.Dir+" "+string(req.Input)) })
	}
	mux := http.NewServeMux()
	mux.Handle("/", &httputil.ReverseProxy{FlushInterval: -1, Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.Scheme, r.Out.URL.Host = "http", "leap" },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
		Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(context.Context, string, string) (net.Conn, error) {
			return net.Dial("unix", real.Path("leap.sock"))
		}}})
	mux.HandleFunc("/v1/events", func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		go func() {
			defer cancel()
			for e, err := range api.NewClient(real, api.Caller{}).Events(ctx) {
				if err != nil {
					return
				}
				select {
				case s.all <- e:
				case <-ctx.Done():
				}
			}
		}()
		stream(w, r.WithContext(ctx), s.all)
	})
	mux.HandleFunc("/v1/agent/ask", func(w http.ResponseWriter, r *http.Request) { note(r); stream(w, r, s.turn) })
	mux.HandleFunc("/v1/agent/conversation", func(w http.ResponseWriter, _ *http.Request) {
		json.NewEncoder(w).Encode(api.Conversation{Model: map[bool]string{true: "small"}[s.model.Load()]})
	})
	for _, path := range []string{"agent/steer", "stop", "approvals/question"} {
		mux.HandleFunc("/v1/"+path, func(w http.ResponseWriter, r *http.Request) { note(r); w.Write([]byte("{}")) })
	}
	return mux
}

// emit sends events of the turn "turn", or of runs beside it, to the streams that have them.
func (s *stage) emit(events ...api.Event) {
	s.Helper()
	send := func(to chan api.Event, e api.Event) {
		select {
		case to <- e:
		case <-time.After(15 * time.Second):
			s.Fatalf("nobody listens for %+v", e)
		}
	}
	for _, e := range events {
		kind := string(e.Kind)
		if e.Run == "" {
			e.Run = "turn"
			send(s.turn, e)
		}
		if !strings.HasPrefix(kind, "agent.") && !strings.HasPrefix(kind, "tool.") {
			send(s.all, e)
		}
	}
}

func (s *stage) send(window, id, text string) {
	s.Helper()
	field := s.widget(window, id, false)
	s.shell.Handle(func() { field.Change(text); field.Key("return") })
}

func (s *stage) ask(text string) {
	s.Helper()
	s.hit("ctrl+alt+shift+space")
	s.send("palette", "query", text)
	s.has(&s.requests, `/v1/agent/ask {"text":"`+text)
	s.emit(api.Event{Kind: api.TurnStarted, Conversation: &api.Conversation{ID: "talk"}})
}

func finished(r api.TurnResult) api.Event {
	r.Conversation, r.OK = "talk", r.Status == "done"
	return api.Event{Kind: api.TurnFinished, Turn: &r}
}

func TestThePaletteStreamsAnAnswer(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.ask("how late is it")
	s.item("The agent is working")
	s.emit(api.Event{Kind: api.AgentText, Text: "It is **noon**"})
	s.see("ask", "It is noon")
	s.emit(api.Event{Kind: api.AgentRetry, Text: "the stream was cut"}, api.Event{Kind: api.AgentText, Text: "Looking\x1b[2J."})
	if s.see("ask", "Looking."); strings.Contains(s.text("ask"), "noon") {
		t.Errorf("a retry has left %q", s.text("ask"))
	}
	s.emit(api.Event{Kind: api.AgentSaid, Text: "Looking."}, api.Event{Kind: api.ToolStarted, Tool: &api.ToolCall{ID: "1", Title: "Run date", Agent: "helper"}})
	s.see("ask", "…\nhelper: Run date")
	s.send("ask", "say", "in Oslo")
	s.has(&s.requests, `/v1/agent/steer {"conversation":"talk","text":"in Oslo"}`)
	s.fill("ask", "say", "and Lima")
	s.press("ask", "Queue")
	s.has(&s.requests, `"and Lima","follow_up":true`)
	s.emit(api.Event{Kind: api.ToolEnded, Tool: &api.ToolCall{ID: "1", Title: "Run date", Agent: "helper", Outcome: "denied"}},
		finished(api.TurnResult{Status: "done", Answer: "One.", Proposed: []api.Memory{{ID: 7, Text: "Ann lives in Oslo"}}}))
	s.see("ask", "Looking.\n\nOne.")
	s.see("ask", "Run date\ndenied")
	s.item("Idle")

	s.press("ask", "remember 7")
	s.has(&s.requests, `{"conversation":"talk","text":"/remember #7"`)
	s.emit(finished(api.TurnResult{Status: "done", Answer: "Remembered."}))
	s.see("ask", "Remembered.")

	s.send("ask", "say", "and now")
	s.has(&s.requests, `{"conversation":"talk","text":"and now"`)
	s.emit(api.Event{Kind: api.TurnStarted}, api.Event{Kind: api.AgentText, Text: "Well"})
	s.see("ask", "Well")
	s.press("ask", "Stop")
	s.has(&s.requests, `/v1/stop "turn"`)
	s.emit(finished(api.TurnResult{Status: "cancelled"}))
	s.see("ask", "Stopped.")
}

func TestAskingWithNoModelOpensSettings(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.model.Store(false)
	s.hit("ctrl+alt+shift+space")
	s.fill("palette", "query", "hello")
	s.until("the palette says how to set a model", func() bool { return strings.Contains(s.widget("palette", "skills", false).Rows[0][1], "Settings") })
	s.send("palette", "query", "hello")
	s.fill("settings", "llm.aux_model", "tiny")
	mode := s.widget("settings", "agent.mode", false)
	s.shell.Handle(func() { mode.Select(slices.Index(mode.Options, "plan")) })
	for key, want := range map[string]string{"llm.aux_model": "tiny", "agent.mode": "plan"} {
		s.until(key+" is saved", func() bool { got, err := s.app.Settings(t.Context(), key); return err == nil && got[0].Value == want })
	}
}

func TestTheAgentHasTheKeyboardUntilItsTurnEnds(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.teach() // for a demonstration that can stand for the agent's
	s.press("review", "Save")
	s.closed("review")
	sessions, err := s.app.Sessions(t.Context(), "", 1)
	s.must(err)

	s.ask("book one")
	s.emit(api.Event{Kind: api.RunStarted, Run: "act", Skill: "the agent"}, api.Event{Kind: api.RunStep, Run: "act", Text: "Press Book"},
		api.Event{Kind: api.RunFinished, Run: "act", Result: &api.RunResult{Status: "verified"}},
		api.Event{Kind: api.Asked, Approval: &api.Approval{ID: "question", Kind: "tool", Title: "Go on"}})
	s.see("approval", "Go on")
	s.emit(api.Event{Kind: api.Answered, Approval: &api.Approval{ID: "question"}})
	s.see("run", "Press Book")
	if slices.ContainsFunc(s.shell.Windows(), func(w view.Window) bool { return w.Manner.TakesKeyboard() }) {
		t.Errorf("between two actions the windows are:\n%s", s.text(""))
	}
	s.press("run", "Stop")
	s.has(&s.requests, `/v1/stop "turn"`)
	s.emit(finished(api.TurnResult{Status: "done", Answer: "Booked.", Draft: &api.Draft{Trajectory: sessions[0].ID, Name: "book-one"}}))
	s.see("ask", "Booked.")
	s.closed("run")
	s.press("ask", "Keep as a Skill…")
	s.see("review", "book-one")
}

func TestAToolAsksWithAllItsLines(t *testing.T) {
	t.Parallel()
	s := newStage(t)
	s.emit(api.Event{Kind: api.TurnStarted, Run: "elsewhere"})
	s.item("The agent is working")
	s.item("Stop Everything").Do()
	s.has(&s.requests, `/v1/stop ""`)

	diff := "@@ -1 +1 @@\n-old\n+" + strings.Repeat("new ", 40)
	s.emit(api.Event{Kind: api.Asked, Run: "elsewhere", Approval: &api.Approval{ID: "question", Kind: "tool", By: "The agent's helper", Title: "Edit a.txt", Why: "it writes",
		Details: []string{"one\ntwo\u202e"}, Diff: diff, Always: "edits in this folder", Answers: []string{"allow", "always", "deny"}}})
	for _, text := range []string{"The agent's helper", "one\ntwo\uFFFD\n" + diff, "edits in this folder"} {
		s.see("approval", text)
	}
	s.item("Too long to allow here")
	s.locked(func() {
		if slices.ContainsFunc(s.menu.Items[2].Items, func(item view.Item) bool { return strings.Contains(item.Title, "Allow") }) {
			t.Error("the menu allows what it does not show")
		}
	})
	s.press("approval", "Always Allow")
	s.has(&s.requests, `{"answer":"always"`)
}
