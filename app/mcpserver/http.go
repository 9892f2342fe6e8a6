package mcpserver

import (
	"context"
	"crypto/sha256"
	"crypto/subtle"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/mark3labs/mcp-go/server"
)

const path = "/mcp"

// URL is where a port is served.
func URL(port int) string { return fmt.Sprintf("http://127.0.0.1:%d%s", port, path) }

// Port is a port of the loopback address that is ready to be served.
type Port struct {
	Number   int
	listener net.Listener
}

// Listen takes a port, or any free one if number is 0.
func Listen(number int) (Port, error) {
	l, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(number)))
	if errors.Is(err, syscall.EADDRINUSE) {
		return Port{}, fmt.Errorf("port %d is already in use, perhaps by Leap or Leo MCP; stop that, or choose another with --port or `leap config set mcp.port`", number)
	} else if err != nil {
		return Port{}, fmt.Errorf("cannot listen on port %d: %w", number, err)
	}
	return Port{l.Addr().(*net.TCPAddr).Port, l}, nil
}

// ServePort serves streamable HTTP until ctx ends, which cancels every call, and gives the port back.
// Each request must bear what token returns at that moment.
func (s *Server) ServePort(ctx context.Context, p Port, token func() (string, error)) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	streams := server.NewStreamableHTTPServer(s.mcp, server.WithStateful(true), server.WithMaxRequestBodyBytes(MaxMessage),
		server.WithHeartbeatInterval(time.Minute), server.WithSessionIdleTTL(24*time.Hour))
	srv := &http.Server{Handler: guard(p.Number, token, streams), ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 5 * time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx }}
	failed := make(chan error, 1)
	go func() { failed <- srv.Serve(p.listener); cancel() }()
	<-ctx.Done()
	grace, stop := context.WithTimeout(context.Background(), 2*time.Second)
	defer stop()
	if errors.Join(srv.Shutdown(grace), streams.Shutdown(grace)) != nil {
		_ = srv.Close() // a client is in the middle of sending
	}
	if err := <-failed; !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// guard keeps out web pages, names that were made to point here, and whoever lacks the token.
func guard(port int, token func() (string, error), next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !loopback((&url.URL{Host: r.Host}).Hostname()) {
			http.Error(w, "This host is not served; use "+URL(port), http.StatusForbidden)
			return
		}
		for _, origin := range r.Header.Values("Origin") {
			u, err := url.Parse(origin)
			if err != nil || origin != "http://"+u.Host || !loopback(u.Hostname()) || u.Port() != strconv.Itoa(port) && u.Host != r.Host {
				http.Error(w, "Web pages of other origins are not served", http.StatusForbidden)
				return
			}
		}
		want, err := token()
		switch {
		case err != nil:
			slog.Error("MCP's token cannot be read", "error", err)
			http.Error(w, "Leap cannot read its token; `leap mcp token` says why", http.StatusInternalServerError)
		case !bears(r, want):
			w.Header().Set("WWW-Authenticate", `Bearer realm="leap"`)
			http.Error(w, "Send the header `Authorization: Bearer TOKEN`; `leap mcp token` prints the token", http.StatusUnauthorized)
		case strings.TrimSuffix(r.URL.Path, "/") != path:
			http.Error(w, "MCP is at "+URL(port), http.StatusNotFound)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

func loopback(host string) bool {
	return host == "127.0.0.1" || host == "::1" || strings.EqualFold(host, "localhost")
}

// bears compares digests, so that the time it takes tells nothing of the token, not even its length.
func bears(r *http.Request, token string) bool {
	scheme, given, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	got, want := sha256.Sum256([]byte(strings.TrimSpace(given))), sha256.Sum256([]byte(token))
	return subtle.ConstantTimeCompare(got[:], want[:]) == 1 && token != "" && strings.EqualFold(scheme, "Bearer")
}
