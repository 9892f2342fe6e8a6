package llm

import (
	"context"
	"encoding/json"

	"github.com/sashabaranov/go-openai"
)

// responses asks through OpenAI's Responses API, which some models need. Nothing is stored there.
func (x *exchange) responses(ctx context.Context, req Request, q quirks, d *draft) error {
	ask := openai.CreateResponseRequest{Model: x.Model, Instructions: req.System, Input: x.responseInput(req, q), MaxOutputTokens: req.MaxTokens, Store: new(false)}
	if q&noReasoningBack == 0 {
		ask.Include = []openai.ResponseInclude{"reasoning.encrypted_content"}
	}
	if req.Thinking && q&noThinking == 0 {
		ask.Reasoning = &openai.ResponseReasoning{Effort: openai.ReasoningEffortHigh, Summary: "auto"}
	}
	var tools []Tool
	tools, ask.ToolChoice = offered(req, q)
	for _, t := range tools {
		tool := openai.NewResponseFunctionTool(openai.FunctionDefinition{Name: t.Name, Description: t.Description, Parameters: schemaOf(t)})
		tool.Parameters["strict"] = false // else every property would be required
		ask.Tools = append(ask.Tools, tool)
	}
	stream, err := x.openai(x).CreateResponseStream(ctx, ask)
	if err != nil {
		return err
	}
	defer stream.Close()
	if x.plain != nil {
		return d.response(x.plain)
	}
	return drain(stream.RecvRaw, func(data []byte) error {
		var e struct {
			Type         string
			Delta, Error loose
			Response     json.RawMessage
		}
		if err := json.Unmarshal(data, &e); err != nil {
			return err
		} else if e.Type == "error" || e.Error != "" {
			return classify(0, data)
		}
		switch e.Type {
		case "response.output_text.delta", "response.refusal.delta":
			d.say(string(e.Delta))
		case "response.reasoning_summary_text.delta", "response.reasoning_text.delta":
			d.think(string(e.Delta))
		case "response.completed", "response.incomplete", "response.failed":
			return d.response(e.Response)
		}
		return d.check()
	})
}

func (x *exchange) responseInput(req Request, q quirks) (items []any) {
	type object = map[string]any
	for _, m := range imagesApart(req.Messages) {
		switch m.Role {
		case Result:
			items = append(items, object{"type": "function_call_output", "call_id": m.CallID, "output": filled(m)})
		case Assistant:
			for _, block := range x.unseal(m, q) {
				items = append(items, block)
			}
			if m.Text != "" || len(m.Calls) == 0 {
				items = append(items, object{"role": m.Role, "content": filled(m)})
			}
			for _, c := range m.Calls {
				c = sendable(c)
				items = append(items, object{"type": "function_call", "call_id": c.ID, "name": c.Name, "arguments": c.Arguments})
			}
		default:
			parts := []object{{"type": "input_text", "text": filled(m)}}
			for _, img := range m.Images {
				parts = append(parts, object{"type": "input_image", "image_url": dataURL(img)})
			}
			items = append(items, object{"role": m.Role, "content": parts})
		}
	}
	return items
}

// response takes a whole response, of which the text may have been streamed.
func (d *draft) response(data []byte) error {
	var r struct {
		Status string
		Error  json.RawMessage
		Output []json.RawMessage
		Usage  struct {
			Input   int `json:"input_tokens"`
			Output  int `json:"output_tokens"`
			Details struct {
				Cached int `json:"cached_tokens"`
			} `json:"input_tokens_details"`
		}
	}
	if err := json.Unmarshal(data, &r); err != nil {
		return err
	} else if r.Status != "completed" && r.Status != "incomplete" {
		return classify(0, r.Error)
	}
	streamed := d.text.Len() > 0
	for i, raw := range r.Output {
		var item struct {
			Type, Name, Arguments string
			CallID                string `json:"call_id"`
			Encrypted             string `json:"encrypted_content"`
			Content               []struct{ Text, Refusal string }
		}
		if err := json.Unmarshal(raw, &item); err != nil {
			return err
		}
		switch {
		case item.Type == "function_call":
			d.call(i, item.CallID, item.Name, item.Arguments)
		case item.Type == "reasoning" && item.Encrypted != "":
			d.sealed.Blocks = append(d.sealed.Blocks, raw)
		case item.Type == "message" && !streamed:
			for _, part := range item.Content {
				d.say(part.Text + part.Refusal)
			}
		}
		if err := d.check(); err != nil {
			return err
		}
	}
	d.usage, d.ended, d.truncated = Usage{r.Usage.Input, r.Usage.Output, r.Usage.Details.Cached}, true, r.Status == "incomplete"
	return nil
}
