// Package llm talks to language models: any OpenAI-compatible endpoint, and
// Anthropic's. It hides their differences, and retries what is worth retrying.
package llm

import (
	"context"
	"encoding/json"
)

// A Model answers requests. It is safe for concurrent use.
type Model interface {
	// Complete returns a whole reply or an error, never a part. stream, which may
	// be nil, is told of the reply as it comes, on the caller's goroutine.
	Complete(ctx context.Context, req Request, stream func(Delta)) (Reply, error)
}

// Role says whose a Message is.
type Role string

// The roles.
const (
	User      Role = "user"
	Assistant Role = "assistant"
	Result    Role = "tool" // what came of a Call
)

// Message is one part of a conversation. Its JSON form is stored.
type Message struct {
	Role Role   `json:"role"`
	Text string `json:"text,omitempty"`
	// Images may come with a User's message or a Result.
	Images []Image `json:"images,omitempty"`

	// These three are an Assistant's. Sealed is reasoning in the form in which its provider wants it back.
	Reasoning string          `json:"reasoning,omitempty"`
	Sealed    json.RawMessage `json:"sealed,omitempty"`
	Calls     []Call          `json:"calls,omitempty"`

	// These two are a Result's.
	CallID string `json:"call_id,omitempty"`
	Failed bool   `json:"failed,omitempty"`
}

// Image is a picture for a model to look at.
type Image struct {
	Type string `json:"type"` // image/png, image/jpeg, image/gif or image/webp
	Data []byte `json:"data"`
}

// Call is a model's wish to use a tool.
type Call struct {
	ID   string `json:"id"` // never empty, and unique within its message
	Name string `json:"name"`
	// Arguments is as the model wrote it, and so may not be JSON.
	Arguments string `json:"arguments"`
}

// Tool describes a tool to a model.
type Tool struct {
	Name, Description string
	Schema            json.RawMessage // a JSON Schema of an object
}

// Request is a conversation for a model to continue.
type Request struct {
	System   string
	Messages []Message
	Tools    []Tool
	// Force names a tool that the reply must call.
	Force string
	// Thinking asks for reasoning, where the provider has a switch for it.
	Thinking bool
	// MaxTokens bounds the reply. Zero leaves that to the provider.
	MaxTokens int
	// Memo, if set, is the one that came with the conversation's last request.
	Memo *Memo
}

// Reply is a model's next message.
type Reply struct {
	Message
	Usage Usage
	Model string // that gave it, which after a fail-over is not the first
	// Truncated says that the reply ran into its limit of tokens. It then has no Calls.
	Truncated bool
}

// Usage counts tokens. It is zero if the provider did not say.
type Usage struct {
	Input  int `json:"input"` // the cached ones included
	Output int `json:"output"`
	Cached int `json:"cached,omitempty"`
}

// Delta is news of a reply under way. One field is set.
type Delta struct {
	Text, Reasoning string
	// Retry says why the reply begins again, and when. What came before it is void.
	Retry string
}

// Fault classifies an Error.
type Fault string

// The faults.
const (
	Unauthorized Fault = "unauthorized" // the key is missing, wrong, or out of credit
	RateLimited  Fault = "rate limited"
	Unavailable  Fault = "unavailable" // no connection, or the server failed
	Cut          Fault = "cut"         // the stream ended before the reply did
	Stalled      Fault = "stalled"
	Overflow     Fault = "overflow" // the conversation does not fit; the caller must shorten it
	Refused      Fault = "refused"  // the request is one that the provider does not take
)

// Error is a model's failure. Its message says what to do, and holds no key.
type Error struct {
	Fault   Fault
	Message string
}

func (e *Error) Error() string { return e.Message }
