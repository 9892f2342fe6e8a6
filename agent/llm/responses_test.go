package llm_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/llm"
)

func TestSomeModelsAreAskedThroughResponses(t *testing.T) {
	sent := make(chan string, 2)
	s := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		sent <- r.URL.Path + string(body)
		_, _ = io.WriteString(w, `data: {"type":"response.output_text.delta","delta":"Hi"}`+"\n\n"+
			`data: {"type":"response.completed","response":{"status":"completed","error":null,"usage":{"input_tokens":5,"output_tokens":2},"output":[`+
			`{"type":"reasoning","encrypted_content":"sealed"},{"type":"message","content":[{"text":"Hi"}]},{"type":"function_call","call_id":"c","name":"read","arguments":"{}"}]}}`+"\n\n")
	}))
	defer s.Close()
	m, req := llm.Client{Main: llm.NewEndpoint(llm.Address{Provider: llm.OpenAI, URL: s.URL, Model: "gpt-6-sol"}, nil)}, hello()
	req.Tools = []llm.Tool{{Name: "read"}}
	for range 2 {
		r, err := m.Complete(t.Context(), req, nil)
		if err != nil || r.Text != "Hi" || len(r.Calls) != 1 || r.Usage.Input != 5 {
			t.Fatalf("got %+v, %v", r, err)
		}
		req.Messages = append(req.Messages, r.Message, llm.Message{Role: llm.Result, CallID: "c", Text: "ok"})
	}
	<-sent
	second := <-sent
	for _, want := range []string{"/responses{", `"store":false`, `"encrypted_content":"sealed"`, `"function_call_output"`, `"strict":false`} {
		if !strings.Contains(second, want) {
			t.Errorf("%s is not in %s", want, second)
		}
	}
}
