// Package llmtest is a scripted provider on loopback, for tests. It speaks
// OpenAI's Chat Completions and Anthropic's Messages, going by a request's path.
package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/leap-app/leap/agent/llm"
)

// Step is the answer to one request.
type Step struct {
	Text      string     `json:"text,omitempty"`
	Reasoning string     `json:"reasoning,omitempty"`
	Calls     []Call     `json:"calls,omitempty"`
	Usage     *llm.Usage `json:"usage,omitempty"` // if nil, it is estimated
	Truncated bool       `json:"truncated,omitempty"`

	// Status, if set, fails the request with Text for its message.
	Status   int               `json:"status,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	Overflow bool              `json:"overflow,omitempty"`
	// Cut ends the stream before the reply is finished, and Stall leaves it open there.
	Cut   bool `json:"cut,omitempty"`
	Stall bool `json:"stall,omitempty"`
	// NoIndex sends OpenAI's calls with no index.
	NoIndex bool `json:"no_index,omitempty"`
	// Plain answers with one JSON body instead of a stream.
	Plain bool `json:"plain,omitempty"`
	// Raw, if set, is the whole body.
	Raw string `json:"raw,omitempty"`
	// Hold keeps the answer back until Release.
	Hold bool `json:"hold,omitempty"`
}

// Call is a call to a tool. In JSON its arguments are an object, or a string that is sent as it is.
type Call struct {
	ID        string    `json:"id,omitempty"` // if empty, one is made up
	Name      string    `json:"name"`
	Arguments Arguments `json:"arguments,omitempty"`
}

// Arguments is the text of a call's arguments.
type Arguments string

// UnmarshalJSON takes a string's content, and any other value as written.
func (a *Arguments) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(a)) != nil {
		*a = Arguments(data)
	}
	return nil
}

// Calling returns a step that makes one call.
func Calling(name, arguments string) Step {
	return Step{Calls: []Call{{Name: name, Arguments: Arguments(arguments)}}}
}

// Parse reads a script: a step a line, in JSON. Blank lines and those that begin with # are skipped.
func Parse(script string) (steps []Step, err error) {
	for i, line := range strings.Split(script, "\n") {
		if line = strings.TrimSpace(line); line == "" || line[0] == '#' {
			continue
		}
		var s Step
		d := json.NewDecoder(strings.NewReader(line))
		d.DisallowUnknownFields()
		if err := d.Decode(&s); err != nil {
			return nil, fmt.Errorf("line %d of the script: %w", i+1, err)
		}
		steps = append(steps, s)
	}
	return steps, nil
}

// Request is one that the server has had.
type Request struct {
	llm.Request
	Provider   llm.Provider
	Model, Key string
	Body       string
}

// Server is a provider. Close it.
type Server struct {
	// URL is the base address for either format. It ends in /v1.
	URL string

	http    *httptest.Server
	answer  func(llm.Request) Step
	release chan struct{}
	closed  chan struct{}
	close   sync.Once

	mu       sync.Mutex // guards the rest
	script   []Step
	requests []Request
}

// New starts a server that answers with each step in turn, and then refuses.
func New(script ...Step) *Server {
	s := Func(nil)
	s.Add(script...)
	return s
}

// Func starts a server that asks answer, perhaps for several requests at once, whenever it has no step left.
func Func(answer func(llm.Request) Step) *Server {
	s := &Server{answer: answer, release: make(chan struct{}, 1024), closed: make(chan struct{})}
	s.http = httptest.NewServer(http.HandlerFunc(s.serve))
	s.URL = s.http.URL + "/v1"
	return s
}

// Add appends to the script.
func (s *Server) Add(steps ...Step) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.script = append(s.script, steps...)
}

// Release lets one held step go, now or when it comes.
func (s *Server) Release() { s.release <- struct{}{} }

// Requests returns those that have come so far, held and refused ones included.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

// Model returns a client of the server that retries twice, with next to no wait.
func (s *Server) Model(p llm.Provider) llm.Client {
	return llm.Client{Main: llm.NewEndpoint(llm.Address{Provider: p, URL: s.URL, Model: "scripted"}, nil), Retries: 2, Backoff: time.Millisecond}
}

// Env returns the variables that make the server Leap's model.
func (s *Server) Env() []string {
	return []string{"LEAP_LLM_BASE_URL=" + s.URL, "LEAP_LLM_MODEL=scripted"}
}

// Close ends every request, and the server.
func (s *Server) Close() {
	s.close.Do(func() { close(s.closed) })
	s.http.Close()
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return
	}
	req := Request{Body: string(body), Key: cmp.Or(r.Header.Get("X-Api-Key"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))}
	switch r.URL.Path {
	case "/v1/chat/completions":
		req.Provider = llm.OpenAI
	case "/v1/messages":
		req.Provider = llm.Anthropic
	default:
		http.NotFound(w, r)
		return
	}
	if err = req.decode(); err == nil {
		err = paired(req.Messages)
	}
	step, n := s.next(req, err)
	if step.Hold {
		select {
		case <-s.release:
		case <-s.closed:
			return
		case <-r.Context().Done():
			return
		}
	}
	if respond(w, req, step, n); step.Stall {
		_ = http.NewResponseController(w).Flush()
		select {
		case <-s.closed:
		case <-r.Context().Done():
		}
	}
}

// next records a request, and returns its step and its number. A faulty request takes no step of the script.
func (s *Server) next(req Request, fault error) (step Step, n int) {
	s.mu.Lock()
	s.requests = append(s.requests, req)
	n, scripted := len(s.requests), fault == nil && len(s.script) > 0
	if scripted {
		step, s.script = s.script[0], s.script[1:]
	}
	s.mu.Unlock()
	switch {
	case scripted:
	case fault != nil:
		step = Step{Status: http.StatusBadRequest, Text: fault.Error()}
	case s.answer != nil:
		step = s.answer(req.Request)
	default:
		step = Step{Status: http.StatusBadRequest, Text: "the script has no step left"}
	}
	return step, n
}

// paired checks that each call is followed at once by its result, and that each result has a call.
func paired(messages []llm.Message) error {
	var open []string
	for _, m := range messages {
		if i := slices.Index(open, m.CallID); m.Role == llm.Result && i < 0 {
			return fmt.Errorf("the result %q follows no call", m.CallID)
		} else if m.Role == llm.Result {
			open = slices.Delete(open, i, i+1)
		} else if len(open) > 0 {
			break
		}
		for _, c := range m.Calls {
			if open = append(open, c.ID); !json.Valid([]byte(c.Arguments)) {
				return fmt.Errorf("the arguments of the call %q are not JSON", c.ID)
			}
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("the call %q has no result", open[0])
	}
	return nil
}
