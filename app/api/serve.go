package api

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/http/httputil"
)

// ServeProtocol is what the route serve/stdio switches to: MCP's lines, in HTTP's chunks both ways.
// A side that has finished sends the last chunk, so a connection that just closes means that it is gone.
const ServeProtocol = "leap-mcp"

// Serving is the kind of event that says that MCP is served over HTTP. Its Text is the URL.
const Serving EventKind = "mcp.serving"

// ServeRequest has MCP served for its caller. Nothing in it can approve a run.
type ServeRequest struct {
	NoInput bool `json:"no_input,omitempty"`
	// Port is for HTTP. nil means the setting mcp.port, and 0 any free port.
	Port *int `json:"port,omitempty"`
}

// ServeAccess is what an MCP client needs in order to connect over HTTP.
type ServeAccess struct {
	URL   string `json:"url"` // by the setting mcp.port
	Token string `json:"token"`
}

// ServeAccess returns the address and token of MCP over HTTP. With renew, the token is replaced first.
func (c *Client) ServeAccess(ctx context.Context, renew bool) (ServeAccess, error) {
	return call[ServeAccess](ctx, c, "serve/access", renew)
}

// ServeHTTPPort has MCP served over HTTP until the caller leaves. Its first event is Serving.
func (c *Client) ServeHTTPPort(ctx context.Context, req ServeRequest) iter.Seq2[Event, error] {
	return c.stream(ctx, "serve/http", req, "")
}

// ServeStdio carries an MCP session between two streams and the app. It returns nil once in has ended
// and all that was asked is answered. If ctx ends first, the session's calls are cancelled.
func (c *Client) ServeStdio(ctx context.Context, req ServeRequest, in io.Reader, out io.Writer) error {
	conn, err := c.upgrade(ctx, "serve/stdio", req)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { conn.Close() })()
	go func() {
		chunks := httputil.NewChunkedWriter(conn)
		_, _ = io.Copy(chunks, in) // input that fails has ended, and a lost app shows below
		chunks.Close()
	}()
	if _, err := io.Copy(out, httputil.NewChunkedReader(conn)); err != nil {
		return lost(ctx, err)
	}
	return nil
}

// upgrade makes a POST after which the connection speaks ServeProtocol.
func (c *Client) upgrade(ctx context.Context, path string, input any) (io.ReadWriteCloser, error) {
	body, err := json.Marshal(Request[any]{c.Caller, input})
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, "http://leap/v1/"+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header = http.Header{VersionHeader: {Version}, "Connection": {"Upgrade"}, "Upgrade": {ServeProtocol}}
	resp, err := c.http.Do(req)
	if err != nil {
		return nil, lost(ctx, err)
	}
	if conn, ok := resp.Body.(io.ReadWriteCloser); ok && resp.StatusCode == http.StatusSwitchingProtocols {
		return conn, nil
	}
	defer resp.Body.Close()
	failure := &Error{Code: Failed, Message: fmt.Sprintf("the app answered %s; run `leap daemon restart`", resp.Status)}
	_ = json.NewDecoder(resp.Body).Decode(failure) // or else it stays as it is
	return nil, failure
}
