package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/leap-app/leap/agent/llm"
)

type object = map[string]any

// respond writes the answer to the nth request.
func respond(w http.ResponseWriter, req Request, s Step, n int) {
	if s.Overflow {
		s.Status, s.Text = http.StatusBadRequest, "This model's maximum context length is 8192 tokens. However, your messages resulted in 9000 tokens."
		if req.Provider == llm.Anthropic {
			s.Text = "prompt is too long: 9000 tokens > 8192 maximum"
		}
	}
	s.Calls = slices.Clone(s.Calls)
	for i := range s.Calls {
		s.Calls[i].ID = cmp.Or(s.Calls[i].ID, fmt.Sprintf("call_%d_%d", n, i+1))
	}
	if s.Usage == nil {
		s.Usage = &llm.Usage{Input: llm.Estimate(llm.Message{Text: req.System}), Output: llm.Estimate(llm.Message{Text: s.Text + s.Reasoning})}
		for _, m := range req.Messages {
			s.Usage.Input += llm.Estimate(m)
		}
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if s.Status != 0 || s.Plain {
		w.Header().Set("Content-Type", "application/json")
	}
	for name, value := range s.Headers {
		w.Header().Set(name, value)
	}
	switch w.WriteHeader(cmp.Or(s.Status, http.StatusOK)); {
	case s.Raw != "":
		_, _ = io.WriteString(w, s.Raw)
	case s.Status != 0:
		_ = json.NewEncoder(w).Encode(object{"type": "error", "error": object{"message": cmp.Or(s.Text, http.StatusText(s.Status))}})
	case req.Provider == llm.Anthropic:
		s.anthropic(w)
	default:
		s.openai(w)
	}
}

// pieces cuts a text into a few.
func pieces(text string) (out []string) {
	runes := []rune(text)
	for piece := range slices.Chunk(runes, max(5, len(runes)/20)) {
		out = append(out, string(piece))
	}
	return out
}

func send(w io.Writer, event object) {
	if kind, ok := event["type"]; ok {
		fmt.Fprintf(w, "event: %s\n", kind)
	}
	data, _ := json.Marshal(event)
	fmt.Fprintf(w, "data: %s\n\n", data)
}

// stop returns the reason for which the reply ends, in a format's words.
func (s Step) stop(plain, calls, limit string) string {
	if s.Truncated {
		return limit
	} else if len(s.Calls) > 0 {
		return calls
	}
	return plain
}

func (s Step) openai(w io.Writer) {
	usage := object{"prompt_tokens": s.Usage.Input, "completion_tokens": s.Usage.Output, "prompt_tokens_details": object{"cached_tokens": s.Usage.Cached}}
	finish := s.stop("stop", "tool_calls", "length")
	call := func(c Call) object {
		return object{"id": c.ID, "type": "function", "function": object{"name": c.Name, "arguments": c.Arguments}}
	}
	if s.Plain {
		var calls []object
		for _, c := range s.Calls {
			calls = append(calls, call(c))
		}
		_ = json.NewEncoder(w).Encode(object{"usage": usage, "choices": []object{{"finish_reason": finish,
			"message": object{"role": "assistant", "content": s.Text, "reasoning_content": s.Reasoning, "tool_calls": calls}}}})
		return
	}
	delta := func(d object) { send(w, object{"choices": []object{{"index": 0, "delta": d}}}) }
	delta(object{"role": "assistant"})
	for _, p := range pieces(s.Reasoning) {
		delta(object{"reasoning_content": p})
	}
	for _, p := range pieces(s.Text) {
		delta(object{"content": p})
	}
	for i, c := range s.Calls {
		parts := []object{call(Call{ID: c.ID, Name: c.Name})}
		for _, p := range pieces(string(c.Arguments)) {
			parts = append(parts, object{"function": object{"arguments": p}})
		}
		for _, p := range parts {
			if !s.NoIndex {
				p["index"] = i
			}
			delta(object{"tool_calls": []object{p}})
		}
	}
	if !s.Cut && !s.Stall {
		send(w, object{"choices": []object{{"index": 0, "delta": object{}, "finish_reason": finish}}})
		send(w, object{"choices": []object{}, "usage": usage})
		fmt.Fprint(w, "data: [DONE]\n\n")
	}
}

func (s Step) anthropic(w io.Writer) {
	usage := object{"input_tokens": s.Usage.Input - s.Usage.Cached, "cache_read_input_tokens": s.Usage.Cached, "output_tokens": s.Usage.Output}
	stop, whole, stream := s.stop("end_turn", "tool_use", "max_tokens"), []object{}, w
	if s.Plain {
		stream = io.Discard
	}
	send(stream, object{"type": "message_start", "message": object{"type": "message", "role": "assistant", "content": whole, "usage": usage}})
	block := func(b object, kind, field, text string) {
		i := len(whole)
		send(stream, object{"type": "content_block_start", "index": i, "content_block": b})
		for _, p := range pieces(text) {
			send(stream, object{"type": "content_block_delta", "index": i, "delta": object{"type": kind, field: p}})
		}
		if b[field] = text; field == "thinking" {
			b["signature"] = "signed"
			send(stream, object{"type": "content_block_delta", "index": i, "delta": object{"type": "signature_delta", "signature": b["signature"]}})
		} else if field == "partial_json" {
			delete(b, field)
			b["input"] = json.RawMessage(cmp.Or(text, "{}"))
		}
		send(stream, object{"type": "content_block_stop", "index": i})
		whole = append(whole, b)
	}
	if s.Reasoning != "" {
		block(object{"type": "thinking", "thinking": ""}, "thinking_delta", "thinking", s.Reasoning)
	}
	if s.Text != "" {
		block(object{"type": "text", "text": ""}, "text_delta", "text", s.Text)
	}
	for _, c := range s.Calls {
		block(object{"type": "tool_use", "id": c.ID, "name": c.Name, "input": object{}}, "input_json_delta", "partial_json", string(c.Arguments))
	}
	if s.Plain {
		_ = json.NewEncoder(w).Encode(object{"type": "message", "role": "assistant", "content": whole, "stop_reason": stop, "usage": usage})
	} else if !s.Cut && !s.Stall {
		send(w, object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"output_tokens": s.Usage.Output}})
		send(w, object{"type": "message_stop"})
	}
}
