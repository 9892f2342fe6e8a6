package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"github.com/mark3labs/mcp-go/mcp"
)

// maxCalls is how many calls one stream may have under way.
const maxCalls = 256

// lines is MCP's stdio transport. mcp-go's own keeps its session in a package variable,
// reads lines of any length, runs five calls at a time and drops them at the end of input.
type lines struct {
	*Server
	session *session
	replies chan any
	calls   sync.WaitGroup

	mu     sync.Mutex
	active map[string]context.CancelFunc // by request id
}

// ServeLines serves a client that sends one message a line. At the end of in it answers the calls that
// are under way, and returns nil. If ctx ends or a stream fails, it cancels them; the caller must then
// see to it that no read or write blocks. A Server can do this once.
func (s *Server) ServeLines(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	l := &lines{Server: s, session: newSession(), replies: make(chan any), active: map[string]context.CancelFunc{}}
	if err := s.mcp.RegisterSession(ctx, l.session); err != nil {
		return err
	}
	defer s.mcp.UnregisterSession(ctx, l.session.SessionID())
	var writing sync.WaitGroup
	writing.Go(func() { l.write(out, fail) })
	if err := l.read(s.mcp.WithContext(ctx, l.session), bufio.NewReader(in)); err != io.EOF {
		fail(err)
	}
	l.calls.Wait()
	close(l.replies)
	writing.Wait()
	return context.Cause(ctx)
}

func (l *lines) read(ctx context.Context, in *bufio.Reader) error {
	reading, stop := context.WithCancel(ctx)
	defer stop()
	for ctx.Err() == nil {
		line, err := readLine(in)
		switch {
		case errors.Is(err, errTooLong):
			l.refuse(nil, mcp.INVALID_REQUEST, fmt.Sprintf("The message is over the limit of %d MiB", MaxMessage>>20))
			continue
		case len(bytes.TrimSpace(line)) > 0 && (err == nil || err == io.EOF):
			l.take(ctx, reading, line)
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

var errTooLong = errors.New("the line is too long")

// readLine reads a line to its end, but keeps none of one that is over MaxMessage.
func readLine(in *bufio.Reader) (line []byte, err error) {
	for size := 0; ; {
		part, err := in.ReadSlice('\n')
		if size += len(bytes.TrimSuffix(part, []byte("\n"))); size <= MaxMessage {
			line = append(line, part...)
		}
		switch {
		case err == bufio.ErrBufferFull:
		case size > MaxMessage:
			return nil, errTooLong // any other error comes again
		default:
			return line, err
		}
	}
}

// take handles a message. Only what may last runs in the background, so that a script
// need not wait for the reply to initialize. A subscription lasts as long as reading does.
func (l *lines) take(ctx, reading context.Context, line []byte) {
	var m struct {
		ID     mcp.RequestId `json:"id"`
		Method mcp.MCPMethod `json:"method"`
		Params struct {
			Cancelled mcp.RequestId `json:"requestId"`
		} `json:"params"`
	}
	_ = json.Unmarshal(line, &m) // mcp-go says what is wrong with it
	switch {
	case !json.Valid(line):
		l.refuse(nil, mcp.PARSE_ERROR, "Parse error: send one JSON-RPC message a line")
	case bytes.TrimSpace(line)[0] != '{':
		l.refuse(nil, mcp.INVALID_REQUEST, "A message must be one JSON object")
	case m.ID.IsNil() && m.Method == mcp.MethodNotificationCancelled:
		l.mu.Lock()
		defer l.mu.Unlock()
		if cancel := l.active[m.Params.Cancelled.String()]; cancel != nil {
			cancel()
		}
	case !m.ID.IsNil() && m.Method == mcp.MethodToolsCall:
		l.start(ctx, m.ID, line)
	case !m.ID.IsNil() && m.Method == mcp.MethodSubscriptionsListen:
		l.start(reading, m.ID, line)
	default:
		if reply := l.mcp.HandleMessage(ctx, line); reply != nil {
			l.replies <- reply
		}
	}
}

// start notes a request before the next line is read, so that a cancellation cannot overtake it.
func (l *lines) start(ctx context.Context, id mcp.RequestId, line []byte) {
	key := id.String()
	l.mu.Lock()
	_, taken := l.active[key]
	busy := len(l.active)
	l.mu.Unlock()
	if taken {
		l.refuse(nil, mcp.INVALID_REQUEST, "Request ID is already in use") // with the id, this would pass for the first one's reply
		return
	} else if busy >= maxCalls {
		l.refuse(id.Value(), mcp.INTERNAL_ERROR, fmt.Sprintf("%d calls are under way; wait for one to end", maxCalls))
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	l.mu.Lock()
	l.active[key] = cancel
	l.mu.Unlock()
	l.calls.Go(func() {
		defer cancel()
		reply := l.mcp.HandleMessage(ctx, line)
		l.mu.Lock()
		delete(l.active, key)
		l.mu.Unlock()
		if reply != nil && ctx.Err() == nil { // a cancelled request gets no reply
			l.replies <- reply
		}
	})
}

func (l *lines) refuse(id any, code int, message string) {
	l.replies <- mcp.NewJSONRPCError(mcp.NewRequestId(id), code, message, nil)
}

// write sends messages until replies is closed. A call's notifications go before its reply.
func (l *lines) write(out io.Writer, fail func(error)) {
	enc := json.NewEncoder(out)
	send := func(message any) {
		if err := enc.Encode(message); err != nil {
			fail(err)
		}
	}
	for {
		select {
		case n := <-l.session.notifications:
			send(l.session.tagged(n))
		case reply, open := <-l.replies:
			for range len(l.session.notifications) {
				send(l.session.tagged(<-l.session.notifications))
			}
			if !open {
				return
			}
			send(reply)
		}
	}
}
