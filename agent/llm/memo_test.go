package llm_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/llm/llmtest"
)

func TestAMemoChangesNoByteOfARequest(t *testing.T) {
	server := llmtest.Func(func(llm.Request) llmtest.Step { return llmtest.Step{Text: "ok"} })
	defer server.Close()
	models := []llm.Client{server.Model(llm.OpenAI), server.Model(llm.Anthropic)}
	random, memo := rand.New(rand.NewPCG(1, 2)), &llm.Memo{}
	req := llm.Request{System: `say "messages":[`, Messages: []llm.Message{{Role: llm.User, Text: "<go>"}}, Tools: []llm.Tool{{Name: "t", Schema: []byte(`{"type":"object","default":{"messages":[]}}`)}}}
	for round := range 60 {
		id := fmt.Sprint("c", round)
		switch random.IntN(6) {
		case 0:
			req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant, Text: id}, llm.Message{Role: llm.User, Text: "and é"})
		case 1:
			req.Messages[random.IntN(len(req.Messages))].Text += " changed"
		default:
			result := llm.Message{Role: llm.Result, CallID: id, Text: "seen", Failed: round%3 == 0}
			if round%7 == 0 {
				result.Images = []llm.Image{{Type: "image/png", Data: []byte(id)}}
			}
			req.Messages = append(req.Messages, llm.Message{Role: llm.Assistant, Reasoning: "hm", Calls: []llm.Call{{ID: id, Name: "t", Arguments: "{"}}}, result)
		}
		for _, req.Memo = range []*llm.Memo{nil, memo} {
			if _, err := models[round/10%2].Complete(t.Context(), req, nil); err != nil {
				t.Fatal(err)
			}
		}
		if sent := server.Requests(); sent[2*round].Body != sent[2*round+1].Body {
			t.Fatalf("round %d:\n%s\n%s", round, sent[2*round].Body, sent[2*round+1].Body)
		}
	}
}
