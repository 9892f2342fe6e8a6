//go:build model

package llm_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/llm"
)

// TestRealModel needs a llama.cpp server with a context of under 5,000 tokens, as `make test-model` starts.
func TestRealModel(t *testing.T) {
	address := os.Getenv("MODEL_URL")
	if address == "" {
		t.Fatal("run this with `make test-model`")
	}
	for _, p := range []llm.Provider{llm.OpenAI, llm.Anthropic} {
		m := llm.Client{Main: llm.NewEndpoint(llm.Address{Provider: p, URL: address, Model: "small"}, nil)}
		ask := func(text string) llm.Request {
			return llm.Request{Messages: []llm.Message{{Role: llm.User, Text: text}}, MaxTokens: 16}
		}
		t.Run(string(p)+"/streaming and usage", func(t *testing.T) {
			var pieces []string
			r, err := m.Complete(t.Context(), ask("What is the capital of France?"), func(d llm.Delta) { pieces = append(pieces, d.Text) })
			if t.Logf("%q, %+v", pieces, r.Usage); err != nil || len(pieces) < 2 || strings.Join(pieces, "") != r.Text || r.Usage.Input == 0 || r.Usage.Output == 0 {
				t.Errorf("got %+v, %v", r, err)
			}
		})
		t.Run(string(p)+"/forced call", func(t *testing.T) {
			req := ask("What is the weather in Paris?")
			req.Force, req.MaxTokens = "weather", 120
			req.Tools = []llm.Tool{{Name: "weather", Description: "Gives a city's weather.",
				Schema: []byte(`{"type":"object","properties":{"city":{"type":"string","enum":["Paris","Rome"]}},"required":["city"],"additionalProperties":false}`)}}
			r, err := m.Complete(t.Context(), req, nil)
			if t.Logf("%+v", r.Calls); err != nil || len(r.Calls) == 0 || r.Calls[0].Name != "weather" || !json.Valid([]byte(r.Calls[0].Arguments)) {
				t.Errorf("got %+v, %v", r, err)
			}
		})
		t.Run(string(p)+"/overflow", func(t *testing.T) {
			_, err := m.Complete(t.Context(), ask(strings.Repeat("one two ", 3000)), nil)
			if t.Log(err); faultOf(err) != llm.Overflow {
				t.Error("that is no overflow")
			}
		})
	}
}
