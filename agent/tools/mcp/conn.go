package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mark3labs/mcp-go/client"
	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/leap-app/leap/agent/tools/web"
)

const (
	maxMessage = 32 << 20
	maxTools   = 500
	tailSize   = 1000
	// grace is how long a server has to end by itself once its input is closed.
	grace      = time.Second
	writeLimit = 10 * time.Second
)

// conn is one run of a server's process, or one HTTP session.
type conn struct {
	client *client.Client
	// life ends, with the reason as its cause, when the connection does. Ending it kills the process.
	life   context.Context
	end    context.CancelCauseFunc
	exited chan struct{} // nil without a process
	stderr tail
	hidden []string    // values that no error may show
	stale  atomic.Bool // the tools must be listed again
	modern bool        // it speaks the stateless protocol, which sends no news unasked
}

// connect starts a server and lists its tools. The handshake that nearly all servers
// know is tried first, since asking for the newer one stalls or ends some of them.
func connect(ctx context.Context, caller Caller, l launch) (*conn, []mcp.Tool, error) {
	var first error
	for _, modern := range []bool{false, true} {
		c := &conn{modern: modern}
		c.life, c.end = context.WithCancelCause(context.Background())
		err := c.open(ctx, caller, l)
		refused := err != nil && c.client != nil && (errors.Is(err, transport.ErrLegacySSEServer) || !errors.As(err, new(*transport.Error)))
		if err == nil {
			var list []mcp.Tool
			if list, err = c.list(ctx); err == nil {
				return c, list, nil
			}
		}
		if first == nil {
			first = c.explain(err)
		}
		if c.close(); !refused {
			break
		}
	}
	return nil, nil, first
}

func (c *conn) open(ctx context.Context, caller Caller, l launch) error {
	open, values := c.spawn, l.Env
	if l.URL != "" {
		open, values = c.dial, l.Headers
	}
	values, err := caller.reveal(values)
	if err != nil {
		return err
	}
	for _, value := range values {
		c.hidden = append(c.hidden, value, value[strings.LastIndex(value, " ")+1:])
	}
	t, err := open(caller, l, values)
	if err != nil {
		return err
	}
	var options []client.ClientOption
	if !c.modern {
		options = append(options, client.WithProtocolVersion(mcp.LATEST_LEGACY_PROTOCOL_VERSION))
	}
	c.client = client.NewClient(t, options...)
	c.client.OnNotification(func(n mcp.JSONRPCNotification) {
		if n.Method == string(mcp.MethodNotificationToolsListChanged) {
			c.stale.Store(true)
		}
	})
	if err := c.client.Start(c.life); err != nil {
		return err
	}
	var hello mcp.InitializeRequest
	hello.Params.ClientInfo = mcp.Implementation{Name: "leap", Version: caller.Version}
	_, err = c.client.Initialize(ctx, hello)
	return err
}

func (c *conn) dial(caller Caller, l launch, headers map[string]string) (transport.Interface, error) {
	proxy := web.Proxy(caller.Workspace)
	h := &http.Client{
		Transport: &http.Transport{ForceAttemptHTTP2: true, IdleConnTimeout: time.Minute, Proxy: func(r *http.Request) (*url.URL, error) { return proxy(r.URL) }},
		CheckRedirect: func(r *http.Request, via []*http.Request) error {
			if r.URL.Scheme != via[0].URL.Scheme || r.URL.Host != via[0].URL.Host || len(via) > 5 {
				return fmt.Errorf("it redirects to %s; if that is right, put it in the url", r.URL.Host)
			}
			return nil
		}}
	context.AfterFunc(c.life, h.CloseIdleConnections)
	c.hidden = append(c.hidden, l.URL) // it may hold a key
	options := []transport.StreamableHTTPCOption{transport.WithHTTPBasicClient(h), transport.WithHTTPHeaders(headers), transport.WithHTTPLogger(slog.New(slog.DiscardHandler))}
	if !c.modern {
		//lint:ignore SA1019 the older protocol has no other way to say that the tools have changed
		options = append(options, transport.WithContinuousListening())
	}
	return transport.NewStreamableHTTP(l.URL, options...)
}

func (c *conn) spawn(caller Caller, l launch, env map[string]string) (transport.Interface, error) {
	w := caller.Workspace
	w.Dir, w.Env = l.Dir, slices.Clone(l.Inherited)
	for key, value := range env {
		w.Env = append(w.Env, key+"="+value)
	}
	if _, err := os.Stat(w.Dir); err != nil {
		return nil, fmt.Errorf("its folder cannot be used: %w", err)
	}
	cmd, err := w.Command(l.Command, l.Args...)
	if err != nil {
		return nil, fmt.Errorf("%w; install it, or give its full path", err)
	}
	// The pipes are not the command's own, which Wait would close before the last answer is read.
	stdin, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	context.AfterFunc(c.life, func() { input.Close() })
	output, stdout, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer stdout.Close()
	context.AfterFunc(c.life, func() { time.AfterFunc(grace, func() { output.Close() }) })
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, stdout, &c.stderr
	wait, err := w.Start(c.life, cmd)
	if err != nil {
		return nil, err
	}
	c.exited = make(chan struct{})
	go func() {
		defer close(c.exited)
		_ = wait() // its state says more
		c.end(fmt.Errorf("it ended (%v)", cmd.ProcessState))
	}()
	return transport.NewIO(&lines{from: output, end: c.end}, impatient{input}, nil), nil
}

func (c *conn) list(ctx context.Context) (all []mcp.Tool, err error) {
	c.stale.Store(c.modern)
	if c.client.GetServerCapabilities().Tools == nil {
		return nil, nil
	}
	var req mcp.ListToolsRequest
	for range maxTools {
		page, err := c.client.ListToolsByPage(ctx, req)
		if err != nil {
			return nil, err
		}
		if all = append(all, page.Tools...); len(all) > maxTools {
			break
		} else if req.Params.Cursor = page.NextCursor; page.NextCursor == "" {
			return all, nil
		}
	}
	return nil, fmt.Errorf("its list of tools is over the limit of %d", maxTools)
}

// explain words an error of the connection, with the last that the server wrote to stderr.
func (c *conn) explain(err error) error {
	var request *url.Error
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		err = errors.New("it did not answer in time")
	case errors.As(err, &request):
		err = request.Err
	case c.exited != nil && errors.As(err, new(*transport.Error)) && !errors.Is(err, context.Canceled):
		select {
		case <-c.exited:
			err = context.Cause(c.life)
		case <-time.After(2 * grace):
		}
	}
	text := err.Error()
	if said := c.stderr.String(); said != "" {
		text += "; it last wrote: " + said
	}
	for _, value := range c.hidden {
		if len(value) >= 6 {
			text = strings.ReplaceAll(text, value, "••••")
		}
	}
	if text = strings.Join(strings.Fields(text), " "); len(text) > tailSize {
		text = text[:tailSize/4] + " … " + text[len(text)-tailSize*3/4:]
	}
	return errors.New(strings.ToValidUTF8(text, ""))
}

// close returns once the process has ended.
func (c *conn) close() {
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		if c.client != nil {
			_ = c.client.Close() // it is ended below in any case
		}
		if c.exited != nil {
			<-c.exited
		}
	}()
	select {
	case <-closed:
	case <-time.After(grace):
	}
	if c.end(errors.New("it was stopped")); c.exited != nil {
		<-c.exited
	}
}

// lines ends a connection on which a line grows past maxMessage.
type lines struct {
	from   io.Reader
	end    func(error)
	length int
}

func (l *lines) Read(p []byte) (int, error) {
	n, err := l.from.Read(p)
	if i := bytes.LastIndexByte(p[:n], '\n'); i >= 0 {
		l.length = n - i
	} else if l.length += n; l.length > maxMessage {
		l.end(fmt.Errorf("it sent a message over the limit of %d MiB", maxMessage>>20))
		return 0, os.ErrClosed
	}
	return n, err
}

// impatient gives up on a server that does not read its input.
type impatient struct{ *os.File }

func (w impatient) Write(p []byte) (int, error) {
	_ = w.SetWriteDeadline(time.Now().Add(writeLimit)) // if it is closed, Write says so
	return w.File.Write(p)
}

// tail keeps the end of what is written to it.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p...)
	t.text = t.text[max(0, len(t.text)-32*tailSize):] // more than is shown, so that a secret is hidden whole
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(string(t.text))
}
