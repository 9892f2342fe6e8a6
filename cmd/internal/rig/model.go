//go:build linux

package rig

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"
)

// Model is an OpenAI-compatible endpoint on loopback whose replies a test writes piece by piece, so that it can
// look at a front end in the middle of one. Each method waits until a request is there to take it.
type Model struct {
	URL    string
	t      testing.TB
	pieces chan piece

	mu    sync.Mutex
	heard string
	calls int
}

type piece struct {
	delta  map[string]any // nil cuts the stream
	finish string
}

// NewModel starts one, which ends with the test.
func NewModel(t testing.TB) *Model {
	m := &Model{t: t, pieces: make(chan piece)}
	server := httptest.NewServer(http.HandlerFunc(m.serve))
	t.Cleanup(func() { server.CloseClientConnections(); server.Close() })
	m.URL = server.URL + "/v1"
	return m
}

func (m *Model) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	m.mu.Lock()
	m.heard = string(body)
	m.mu.Unlock()
	w.Header().Set("Content-Type", "text/event-stream")
	for {
		select {
		case <-r.Context().Done():
			return
		case p := <-m.pieces:
			if p.delta == nil {
				return
			}
			chunk, _ := json.Marshal(map[string]any{"choices": []any{map[string]any{"delta": p.delta, "finish_reason": p.finish}}})
			if fmt.Fprintf(w, "data: %s\n\n", chunk); p.finish != "" {
				fmt.Fprint(w, "data: [DONE]\n\n")
				return
			}
			w.(http.Flusher).Flush()
		}
	}
}

func (m *Model) send(p piece) {
	m.t.Helper()
	select {
	case m.pieces <- p:
	case <-time.After(Patience):
		m.t.Fatalf("nothing has asked the model, which would say %v", p.delta)
	}
}

// Heard returns the body of the latest request.
func (m *Model) Heard() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.heard
}

// Write adds text to the reply.
func (m *Model) Write(text string) { m.send(piece{delta: map[string]any{"content": text}}) }

// Cut breaks the reply off.
func (m *Model) Cut() { m.send(piece{}) }

// Say ends the reply with text.
func (m *Model) Say(text string) { m.send(piece{map[string]any{"content": text}, "stop"}) }

// Call ends the reply with a call of a tool.
func (m *Model) Call(tool string, arguments any) {
	text, _ := json.Marshal(arguments)
	m.calls++
	call := map[string]any{"index": 0, "id": fmt.Sprint("call", m.calls), "type": "function", "function": map[string]string{"name": tool, "arguments": string(text)}}
	m.send(piece{map[string]any{"tool_calls": []any{call}}, "tool_calls"})
}
