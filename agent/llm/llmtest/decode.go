package llmtest

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"

	"github.com/leap-app/leap/agent/llm"
)

// part is a piece of content in either format.
type part struct {
	Type, Text, Thinking, Signature, ID, Name string
	Input                                     json.RawMessage
	Content                                   content
	CallID                                    string               `json:"tool_use_id"`
	Failed                                    bool                 `json:"is_error"`
	Link                                      struct{ URL string } `json:"image_url"`
	Source                                    struct {
		Type string `json:"media_type"`
		Data []byte
	}
}

// content is a list of parts, or a string.
type content []part

func (c *content) UnmarshalJSON(data []byte) error {
	if text := ""; json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]part)(c))
}

func (c content) fill(m llm.Message) llm.Message {
	for _, p := range c {
		switch m.Text, m.Reasoning = m.Text+p.Text, m.Reasoning+p.Thinking; p.Type {
		case "thinking":
			m.Sealed, _ = json.Marshal(p.Signature)
		case "tool_use":
			m.Calls = append(m.Calls, llm.Call{ID: p.ID, Name: p.Name, Arguments: string(p.Input)})
		case "image":
			m.Images = append(m.Images, llm.Image{Type: p.Source.Type, Data: p.Source.Data})
		case "image_url":
			kind, text, _ := strings.Cut(strings.TrimPrefix(p.Link.URL, "data:"), ";base64,")
			data, _ := base64.StdEncoding.DecodeString(text)
			m.Images = append(m.Images, llm.Image{Type: kind, Data: data})
		}
	}
	return m
}

type function struct {
	Name, Description, Arguments string
	Parameters                   json.RawMessage
}

// decode reads the body.
func (r *Request) decode() error {
	var wire struct {
		Model    string
		System   content
		Limit    int    `json:"max_tokens"`
		NewLimit int    `json:"max_completion_tokens"`
		Effort   string `json:"reasoning_effort"`
		Thinking any
		Choice   any `json:"tool_choice"`
		Tools    []struct {
			Name, Description string
			Schema            json.RawMessage `json:"input_schema"`
			Function          *function
		}
		Messages []struct {
			Role      llm.Role
			Content   content
			Reasoning string `json:"reasoning_content"`
			CallID    string `json:"tool_call_id"`
			Calls     []struct {
				ID       string
				Function function
			} `json:"tool_calls"`
		}
	}
	if err := json.Unmarshal([]byte(r.Body), &wire); err != nil {
		return err
	}
	r.Model, r.System = wire.Model, wire.System.fill(llm.Message{}).Text
	r.MaxTokens, r.Thinking = cmp.Or(wire.Limit, wire.NewLimit), wire.Effort != "" || wire.Thinking != nil
	for _, t := range wire.Tools {
		if f := t.Function; f != nil {
			t.Name, t.Description, t.Schema = f.Name, f.Description, f.Parameters
		}
		r.Tools = append(r.Tools, llm.Tool{Name: t.Name, Description: t.Description, Schema: t.Schema})
	}
	if named, ok := wire.Choice.(map[string]any); ok {
		r.Force, _ = named["name"].(string)
	} else if wire.Choice == "required" && len(r.Tools) == 1 {
		r.Force = r.Tools[0].Name
	}
	for _, w := range wire.Messages {
		if len(w.Content) == 0 && len(w.Calls) == 0 {
			return errors.New("a message has no content")
		}
		m := llm.Message{Role: w.Role, Reasoning: w.Reasoning, CallID: w.CallID}
		for _, c := range w.Calls {
			m.Calls = append(m.Calls, llm.Call{ID: c.ID, Name: c.Function.Name, Arguments: c.Function.Arguments})
		}
		for ; len(w.Content) > 0 && w.Content[0].Type == "tool_result"; w.Content = w.Content[1:] {
			p := w.Content[0]
			r.Messages = append(r.Messages, p.Content.fill(llm.Message{Role: llm.Result, CallID: p.CallID, Failed: p.Failed}))
		}
		if m = w.Content.fill(m); m.Role == "system" {
			r.System += m.Text
		} else if len(w.Content)+len(w.Calls) > 0 {
			r.Messages = append(r.Messages, m)
		}
	}
	return nil
}
