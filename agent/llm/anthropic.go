package llm

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

const (
	// Anthropic needs a limit. These are sent if the caller sets none: the second if the first is refused.
	usualLimit, lowLimit = 32000, 4096
	minThinking          = 1024
)

// messages asks through Anthropic's Messages API.
func (x *exchange) messages(ctx context.Context, req Request, q quirks, d *draft) error {
	service := anthropic.NewMessageService(option.WithoutEnvironmentDefaults(), option.WithoutOpenTelemetry(), option.WithMaxRetries(0),
		option.WithBaseURL(strings.TrimSuffix(x.URL, "/v1")+"/"), option.WithHTTPClient(x), option.WithAPIKey(cmp.Or(x.Key, "none")))
	earlier, rest, err := recall(x, req, q, func(messages []Message) []anthropic.MessageParam {
		return x.messageParams(Request{Messages: messages}, q|noCaching).Messages
	})
	if err != nil {
		return err
	}
	req.Messages, x.earlier = rest, [][]byte{earlier}
	stream := service.NewStreaming(ctx, x.messageParams(req, q))
	defer stream.Close()
	a := assembly{draft: d}
	if x.plain != nil {
		return a.event(x.plain)
	}
	for stream.Next() {
		if err := a.event([]byte(stream.Current().RawJSON())); err != nil || d.ended {
			return err
		}
	}
	if failed := (*anthropic.Error)(nil); errors.As(stream.Err(), &failed) {
		return classify(0, []byte(failed.RawJSON()))
	}
	return stream.Err()
}

func (x *exchange) messageParams(req Request, q quirks) anthropic.MessageNewParams {
	p := anthropic.MessageNewParams{Model: anthropic.Model(x.Model), MaxTokens: int64(cmp.Or(req.MaxTokens, usualLimit))}
	if q&shortReplies != 0 {
		p.MaxTokens = min(p.MaxTokens, lowLimit)
	}
	var mark anthropic.CacheControlEphemeralParam
	if q&noCaching == 0 {
		mark = anthropic.NewCacheControlEphemeralParam()
	}
	if req.System != "" { // its mark covers the tools too
		p.System = []anthropic.TextBlockParam{{Text: req.System, CacheControl: mark}}
	}
	for _, t := range req.Tools {
		p.Tools = append(p.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{Name: t.Name, Description: anthropic.String(t.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](schemaOf(t))}})
	}
	switch {
	case req.Force != "" && q&noForce == 0: // which does not go with thinking
		p.ToolChoice = anthropic.ToolChoiceParamOfTool(req.Force)
	case !req.Thinking || q&noThinking != 0:
	case q&budgetThinking == 0:
		p.Thinking.OfAdaptive = &anthropic.ThinkingConfigAdaptiveParam{}
	case p.MaxTokens >= 2*minThinking:
		p.Thinking = anthropic.ThinkingConfigParamOfEnabled(p.MaxTokens / 2)
	}
	var user *anthropic.UserMessageParam // the turn under way, if it is the user's
	var users []*anthropic.UserMessageParam
	for _, m := range req.Messages {
		switch blocks := x.blocks(m, q); {
		case m.Role == Assistant:
			p.Messages, user = append(p.Messages, anthropic.NewAssistantMessage(blocks...)), nil
		case user != nil:
			user.Content = append(user.Content, blocks...)
		default:
			user = &anthropic.UserMessageParam{Content: blocks}
			p.Messages, users = append(p.Messages, anthropic.MessageParam{OfUser: user}), append(users, user)
		}
	}
	// The mark on the last turn writes the cache. That on the one before finds it, however many blocks lie between.
	for _, u := range users[max(len(users)-2, 0):] {
		if at := u.Content[len(u.Content)-1].GetCacheControl(); at != nil {
			*at = mark
		}
	}
	return p
}

func (x *exchange) blocks(m Message, q quirks) (blocks []anthropic.ContentBlockParamUnion) {
	for _, raw := range x.unseal(m, q) {
		var b block
		if json.Unmarshal(raw, &b) == nil && b.Type == "thinking" {
			blocks = append(blocks, anthropic.NewThinkingBlock(b.Signature, b.Thinking))
		} else if b.Type == "redacted_thinking" {
			blocks = append(blocks, anthropic.NewRedactedThinkingBlock(b.Data))
		}
	}
	for _, img := range m.Images {
		blocks = append(blocks, anthropic.NewImageBlockBase64(img.Type, base64.StdEncoding.EncodeToString(img.Data)))
	}
	if m.Role == Result {
		result := anthropic.NewToolResultBlock(plainID(m.CallID), filled(m), m.Failed)
		for _, b := range blocks {
			result.OfToolResult.Content = append(result.OfToolResult.Content, anthropic.ToolResultBlockParamContentUnion{OfImage: b.OfImage})
		}
		return []anthropic.ContentBlockParamUnion{result}
	}
	if strings.TrimSpace(m.Text) != "" || len(m.Calls) == 0 {
		blocks = append(blocks, anthropic.NewTextBlock(filled(m)))
	}
	for _, c := range m.Calls {
		c = sendable(c)
		blocks = append(blocks, anthropic.NewToolUseBlock(plainID(c.ID), json.RawMessage(c.Arguments), c.Name))
	}
	return blocks
}

// plainID returns a call's id, which may be another provider's, in the characters that Anthropic takes.
func plainID(id string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, id)
}

// block is a part of a reply, or an addition to one.
type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	Thinking  string          `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	Data      string          `json:"data,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	JSON      string          `json:"partial_json,omitempty"`
	Stop      string          `json:"stop_reason,omitempty"`
}

type counts struct {
	Fresh   int `json:"input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Output  int `json:"output_tokens"`
}

// assembly makes a draft of Anthropic's events, whose blocks come one after another.
// The SDK's own would fail on arguments that are not JSON.
type assembly struct {
	*draft
	open     block
	body     strings.Builder // its thinking or arguments
	counts   counts
	stopping string
}

// event takes an event, or a whole message.
func (a *assembly) event(data []byte) error {
	var e struct {
		Type    string
		Message struct{ Usage *counts }
		Usage   *counts
		Block   block `json:"content_block"`
		Delta   block
		Content []block
		Stop    string `json:"stop_reason"`
	}
	e.Message.Usage, e.Usage = &a.counts, &a.counts // each event gives only some
	if err := json.Unmarshal(data, &e); err != nil {
		return err
	}
	a.stopping = cmp.Or(e.Stop, e.Delta.Stop, a.stopping)
	switch e.Type {
	case "error":
		return classify(0, data)
	case "content_block_start":
		a.begin(e.Block)
	case "content_block_delta":
		a.add(e.Delta)
	case "message", "message_stop":
		for _, b := range e.Content {
			a.begin(b)
		}
		if a.begin(block{}); a.stopping == "refusal" {
			return &failure{fault: Refused, said: "the model declined to go on"}
		}
		c := a.counts
		a.usage = Usage{c.Fresh + c.Written + c.Read, c.Output, c.Read}
		a.ended, a.truncated = true, a.stopping == "max_tokens" || a.stopping == "model_context_window_exceeded"
	}
	return a.check()
}

// begin closes the open block, and opens the next.
func (a *assembly) begin(next block) {
	switch b := a.open; b.Type {
	case "tool_use":
		a.size -= a.body.Len() // call counts it again
		a.call(len(a.calls), b.ID, b.Name, cmp.Or(a.body.String(), string(b.Input)))
	case "thinking", "redacted_thinking":
		b.Thinking = a.body.String()
		if raw, err := json.Marshal(b); err == nil && b.Signature+b.Data != "" {
			a.sealed.Blocks = append(a.sealed.Blocks, raw)
		}
	}
	a.open = next
	a.open.Signature = ""
	a.body.Reset()
	a.add(next)
}

func (a *assembly) add(b block) {
	a.say(b.Text)
	a.think(b.Thinking)
	a.body.WriteString(b.Thinking + b.JSON)
	a.open.Signature += b.Signature
	a.size += len(b.JSON) + len(b.Signature) + len(b.Data)
}
