package llm

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"strings"
	"unicode"
)

// draft is a reply under way.
type draft struct {
	stream           func(Delta)
	text, reasoning  strings.Builder
	calls            []*draftCall
	sealed           seal
	usage            Usage
	size             int
	ended, truncated bool

	tag  tagState
	held string // content that may be part of a tag
}

type draftCall struct {
	index     int // -1 if it came with none
	id, name  string
	arguments strings.Builder
	named     int // how many pieces of the arguments came with the name; some servers always repeat it
}

// seal is the form of Message.Sealed. Only the model that made it takes it back.
type seal struct {
	Model  string            `json:"model"`
	Blocks []json.RawMessage `json:"blocks"`
}

func (x *exchange) unseal(m Message, q quirks) []json.RawMessage {
	var s seal
	if json.Unmarshal(m.Sealed, &s) != nil || s.Model != x.Model || q&noReasoningBack != 0 {
		return nil
	}
	return s.Blocks
}

// tagState says where content stands to a leading <think> block.
type tagState int

const (
	beforeTag tagState = iota
	inTag
	afterTag
	pastTag
)

func (d *draft) say(text string) {
	if d.size += len(text); text != "" {
		d.text.WriteString(text)
		d.stream(Delta{Text: text})
	}
}

func (d *draft) think(text string) {
	if d.size += len(text); text != "" {
		d.reasoning.WriteString(text)
		d.stream(Delta{Reasoning: text})
	}
}

// content takes text that may begin with reasoning between tags.
func (d *draft) content(text string) {
	const opening, closing = "<think>", "</think>"
	text, d.held = d.held+text, ""
	switch trimmed := strings.TrimLeftFunc(text, unicode.IsSpace); {
	case d.tag == beforeTag && strings.HasPrefix(trimmed, opening):
		d.tag = inTag
		d.content(trimmed[len(opening):])
	case d.tag == beforeTag && strings.HasPrefix(opening, trimmed) && len(text) < 100:
		d.held = text
	case d.tag == inTag:
		thought, rest, closed := strings.Cut(text, closing)
		if i := strings.LastIndexByte(text, '<'); !closed && i >= 0 && strings.HasPrefix(closing, text[i:]) {
			thought, d.held = text[:i], text[i:]
		}
		if d.think(thought); closed {
			d.tag = afterTag
			d.content(rest)
		}
	case d.tag == afterTag && trimmed == "":
	case d.tag == afterTag:
		text = trimmed
		fallthrough
	default:
		d.tag = pastTag
		d.say(text)
	}
}

// call takes a piece of a call. Servers leave out indexes and ids, or repeat them,
// so a piece also begins a new call if it has a name and the last call is whole.
func (d *draft) call(index int, id, name, arguments string) {
	var c *draftCall
	for _, old := range d.calls {
		same := id != "" && old.id == id
		if index >= 0 && old.index == index && (id == "" || old.id == "" || same || name == "") || index < 0 && (id == "" || same || name == "") && (c == nil || same || id == "" || c.id != id) {
			c = old
		}
	}
	if c != nil && name != "" && c.name != "" {
		whole := json.Valid([]byte(c.arguments.String()))
		if name != c.name || whole && (arguments != "" || id == "" || index < 0 || c.named < 2) {
			c = nil
		}
	}
	if c == nil {
		c = &draftCall{index: index}
		d.calls = append(d.calls, c)
	}
	c.id, c.name = cmp.Or(c.id, id), cmp.Or(c.name, name)
	c.arguments.WriteString(arguments)
	if d.size += len(id) + len(name) + len(arguments); name != "" && arguments != "" {
		c.named++
	}
}

func (d *draft) check() error {
	if d.size > maxReply || len(d.calls) > maxCalls {
		return tooLarge()
	}
	return nil
}

func (d *draft) reply(model string) Reply {
	if d.tag == inTag {
		d.think(d.held)
	} else {
		d.say(d.held)
	}
	r := Reply{Message: Message{Role: Assistant, Text: d.text.String(), Reasoning: d.reasoning.String()}, Usage: d.usage, Model: model, Truncated: d.truncated}
	if d.truncated {
		return r
	}
	if d.sealed.Model = model; d.sealed.Blocks != nil {
		r.Sealed, _ = json.Marshal(d.sealed) // the blocks have been parsed
	}
	seen := map[string]bool{"": true}
	for _, c := range d.calls {
		if c.name == "" && c.arguments.Len() == 0 {
			continue
		}
		if seen[c.id] {
			c.id = "call_" + rand.Text()
		}
		seen[c.id] = true
		r.Calls = append(r.Calls, Call{ID: c.id, Name: c.name, Arguments: cmp.Or(c.arguments.String(), "{}")})
	}
	return r
}

// sendable returns a call as every provider takes it back: with a name, and a JSON object for its arguments.
func sendable(c Call) Call {
	c.Name = cmp.Or(c.Name, "unnamed")
	if text := strings.TrimSpace(c.Arguments); text == "" {
		c.Arguments = "{}"
	} else if text[0] != '{' || !json.Valid([]byte(text)) {
		wrapped, _ := json.Marshal(map[string]string{"malformed_arguments": c.Arguments})
		c.Arguments = string(wrapped)
	}
	return c
}

// filled returns a message's text, or a stand-in: providers refuse one with none.
func filled(m Message) string {
	if strings.TrimSpace(m.Text) == "" {
		return "(empty)"
	}
	return m.Text
}

func schemaOf(t Tool) json.RawMessage {
	if len(t.Schema) == 0 {
		return json.RawMessage(`{"type":"object","properties":{}}`)
	}
	return t.Schema
}
