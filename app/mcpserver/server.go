// Package mcpserver offers tools and prompts to MCP clients, over a stream of
// lines or over loopback HTTP. It knows nothing of what they do.
package mcpserver

import (
	"context"
	"encoding/json"
	"log/slog"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

// MaxMessage is the size of the largest message that a client may send, in bytes.
const MaxMessage = 16 << 20

// Tool is something that a client can call.
type Tool struct {
	Name, Title, Description string
	Schema                   json.RawMessage
	ReadOnly, Destructive    bool
	// Call must check its arguments. ctx ends when the client cancels or leaves.
	Call func(ctx context.Context, call *Call) Result `json:"-"`
}

// Result is what a call returns.
type Result struct {
	Text       []string
	Structured any // may be nil
	Failed     bool
}

// Prompt is a text that a client's user can ask for, with a line of arguments.
type Prompt struct {
	Name, Description string
	Text              func(arguments string) (string, error) `json:"-"`
}

// Offer is all that is served.
type Offer struct {
	Tools   []Tool
	Prompts []Prompt
}

// Options describe a Server.
type Options struct {
	Name, Version, Instructions string
	// Offer returns what is served now, or nil if that is as it was at the last call. Calls do not overlap.
	Offer func() (*Offer, error)
}

// Server serves one caller: a stream of lines, or all the clients of an HTTP port.
type Server struct {
	mcp   *server.MCPServer
	offer func() (*Offer, error)

	mu             sync.Mutex // held throughout Refresh
	tools, prompts string     // as they were last listed
}

// New returns a Server that has no client yet.
func New(opts Options) *Server {
	s, hooks := &Server{offer: opts.Offer}, &server.Hooks{}
	hooks.AddBeforeAny(func(_ context.Context, _ any, method mcp.MCPMethod, _ any) {
		switch method {
		case mcp.MethodToolsList, mcp.MethodToolsCall, mcp.MethodPromptsList, mcp.MethodPromptsGet:
			s.Refresh()
		}
	})
	s.mcp = server.NewMCPServer(opts.Name, opts.Version, server.WithInstructions(opts.Instructions), server.WithHooks(hooks),
		server.WithToolCapabilities(true), server.WithPromptCapabilities(true), server.WithLogging(), server.WithRecovery())
	s.Refresh()
	return s
}

// Refresh looks at what is on offer, and tells the clients of each list that has changed.
func (s *Server) Refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	offer, err := s.offer()
	if err != nil {
		slog.Warn("what MCP serves may be out of date", "error", err)
	}
	if offer == nil {
		return
	}
	if changed(&s.tools, offer.Tools) {
		var tools []server.ServerTool
		for _, t := range offer.Tools {
			tools = append(tools, t.served())
		}
		s.mcp.SetTools(tools...)
	}
	if changed(&s.prompts, offer.Prompts) {
		var prompts []server.ServerPrompt
		for _, p := range offer.Prompts {
			prompts = append(prompts, p.served())
		}
		s.mcp.SetPrompts(prompts...)
	}
}

// changed reports whether a client would see a list otherwise than it was, and notes how it is now.
func changed(was *string, list any) bool {
	now, err := json.Marshal(list)
	differs := err != nil || string(now) != *was
	*was = string(now)
	return differs
}

func (t Tool) served() server.ServerTool {
	tool := mcp.Tool{Name: t.Name, Title: t.Title, Description: t.Description, RawInputSchema: t.Schema, Annotations: mcp.ToolAnnotation{
		Title: t.Title, ReadOnlyHint: &t.ReadOnly, DestructiveHint: &t.Destructive, IdempotentHint: &t.ReadOnly, OpenWorldHint: new(true)}}
	return server.ServerTool{Tool: tool, Handler: func(ctx context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		call, end := begin(ctx, req)
		defer end()
		r := t.Call(ctx, call)
		result := &mcp.CallToolResult{StructuredContent: r.Structured, IsError: r.Failed}
		for _, text := range r.Text {
			result.Content = append(result.Content, mcp.NewTextContent(text))
		}
		return result, nil
	}}
}

func (p Prompt) served() server.ServerPrompt {
	const argument = "arguments"
	prompt := mcp.Prompt{Name: p.Name, Description: p.Description, Arguments: []mcp.PromptArgument{{Name: argument, Description: "What to apply it to"}}}
	return server.ServerPrompt{Prompt: prompt, Handler: func(_ context.Context, req mcp.GetPromptRequest) (*mcp.GetPromptResult, error) {
		text, err := p.Text(req.Params.Arguments[argument])
		if err != nil {
			return nil, err
		}
		return mcp.NewGetPromptResult(p.Description, []mcp.PromptMessage{mcp.NewPromptMessage(mcp.RoleUser, mcp.NewTextContent(text))}), nil
	}}
}
