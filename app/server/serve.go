package server

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httputil"

	"github.com/leap-app/leap/app"
	"github.com/leap-app/leap/app/api"
)

// serveRoutes offer Leap to MCP clients.
func serveRoutes(mux *http.ServeMux, a *app.App) {
	mux.Handle("POST /v1/serve/access", post(a.ServeAccess))
	mux.Handle("POST /v1/serve/http", streaming(a.ServeHTTPPort))
	mux.HandleFunc("POST /v1/serve/stdio", func(w http.ResponseWriter, r *http.Request) {
		if err := serveStdio(a, w, r); err != nil {
			reply(w, nil, err)
		}
	})
}

// serveStdio speaks api.ServeProtocol. It returns an error only while w can still report it.
func serveStdio(a *app.App, w http.ResponseWriter, r *http.Request) error {
	req, err := decode[api.ServeRequest](r)
	if err != nil {
		return err
	} else if r.Header.Get("Upgrade") != api.ServeProtocol {
		return &api.Error{Code: api.Usage, Message: "this route needs the header `Upgrade: " + api.ServeProtocol + "`; use `leap mcp serve`"}
	}
	_, _ = io.Copy(io.Discard, r.Body) // the session begins after it
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return err
	}
	ctx, gone := context.WithCancel(r.Context())
	defer gone()
	context.AfterFunc(ctx, func() { conn.Close() })
	fmt.Fprintf(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: %s\r\n\r\n", api.ServeProtocol)

	in, feed := io.Pipe()
	defer in.Close()
	go func() {
		defer gone()
		_, err := io.Copy(feed, httputil.NewChunkedReader(buffered.Reader))
		if feed.CloseWithError(err); err == nil {
			_, _ = io.Copy(io.Discard, buffered) // until the client leaves
		}
	}()
	if out := httputil.NewChunkedWriter(conn); a.ServeStdio(ctx, req.Caller, req.Input, in, out) == nil {
		out.Close()
	}
	return nil
}
