package api

import "context"

// Server is an MCP server whose tools the agent may have. It shows none of its entry's values.
type Server struct {
	Name      string   `json:"name"`
	Transport string   `json:"transport"` // stdio or http
	Enabled   bool     `json:"enabled"`
	State     string   `json:"state"` // ready, starting, failed or disabled
	Error     string   `json:"error,omitempty"`
	Tools     []string `json:"tools"`
}

// NewServer is a server to add: a Command with its arguments, or a URL.
type NewServer struct {
	Name    string            `json:"name"`
	Command []string          `json:"command,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
	URL     string            `json:"url,omitempty"`
	Headers map[string]string `json:"headers,omitempty"`
	Timeout float64           `json:"timeout_s,omitempty"`
}

// Servers lists the MCP servers, and connects to those that are enabled.
func (c *Client) Servers(ctx context.Context) ([]Server, error) {
	return call[[]Server](ctx, c, "mcp/list", none{})
}

// AddServer adds an MCP server, without starting it.
func (c *Client) AddServer(ctx context.Context, s NewServer) error { return c.do(ctx, "mcp/add", s) }

// EnableServer gives the agent a server's tools again.
func (c *Client) EnableServer(ctx context.Context, name string) error {
	return c.do(ctx, "mcp/enable", name)
}

// DisableServer stops a server, and keeps its entry.
func (c *Client) DisableServer(ctx context.Context, name string) error {
	return c.do(ctx, "mcp/disable", name)
}

// RemoveServer stops a server, and removes its entry and the secrets that were stored for it.
func (c *Client) RemoveServer(ctx context.Context, name string) error {
	return c.do(ctx, "mcp/remove", name)
}
