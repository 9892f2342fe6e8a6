package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/client/transport"
	"github.com/mark3labs/mcp-go/mcp"

	"github.com/leap-app/leap/agent/tools"
)

var errRetired = errors.New("it has been stopped, disabled or changed")

// server is one launch, which is connected when it is needed. Its tools stay known while it is not.
type server struct {
	caller         Caller
	launch         launch
	entry          string // as configured
	patience, idle time.Duration
	work           *sync.WaitGroup
	life           context.Context // ends, under mu, when it is retired
	cancel         func()

	mu       sync.Mutex
	conn     *conn
	list     []mcp.Tool
	err      error         // of the last start
	starting chan struct{} // closed when the start that is under way ends
	tried    time.Time     // when the last start ended
	awaited  time.Time     // until when turns wait for a start
	calls    int
	used     time.Time
	timer    *time.Timer
}

// start begins to connect, unless that is under way. It needs mu.
func (s *server) start() {
	if s.starting != nil || s.life.Err() != nil {
		return
	}
	s.drop()
	s.starting = make(chan struct{})
	s.work.Go(func() {
		ctx, cancel := context.WithTimeout(s.life, startLimit)
		defer cancel()
		c, list, err := connect(ctx, s.caller, s.launch)
		s.mu.Lock()
		defer s.mu.Unlock()
		close(s.starting)
		s.conn, s.list, s.err, s.starting, s.tried = c, list, err, nil, time.Now()
		if s.life.Err() != nil {
			s.drop()
		}
		s.touch()
	})
}

// await waits for any start that is under way. It needs mu, and lets go of it meanwhile.
func (s *server) await(ctx context.Context) {
	if starting := s.starting; starting != nil {
		s.mu.Unlock()
		defer s.mu.Lock()
		select {
		case <-starting:
		case <-ctx.Done():
		}
	}
}

// drop lets go of the connection. It needs mu.
func (s *server) drop() {
	if s.conn != nil {
		s.work.Go(s.conn.close)
		s.conn = nil
	}
}

// touch puts off the stop of an idle server. It needs mu.
func (s *server) touch() {
	if s.used = time.Now(); s.timer != nil {
		s.timer.Stop()
	}
	s.timer = time.AfterFunc(s.idle, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.calls == 0 && time.Since(s.used) >= s.idle {
			s.drop()
		}
	})
}

func (s *server) retire() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cancel()
	s.drop()
}

func (s *server) connected() bool { return s.conn != nil && s.conn.life.Err() == nil }

// tools returns the server's tools under its own names for them.
func (s *server) tools(ctx context.Context, retry bool) (found []tools.Tool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.awaited.IsZero() || retry && !s.connected() {
		s.awaited = time.Now().Add(s.patience)
		s.start()
	} else if s.err != nil && time.Since(s.tried) > retryPause {
		s.start()
	}
	waiting, cancel := context.WithDeadline(ctx, s.awaited)
	defer cancel()
	if s.await(waiting); s.err != nil {
		return nil, s.err
	} else if s.tried.IsZero() {
		return nil, ErrStarting
	}
	if c := s.conn; s.connected() && (retry || c.stale.Load()) {
		s.mu.Unlock()
		listing, cancel := context.WithTimeout(ctx, listLimit)
		list, err := c.list(listing)
		if cancel(); err != nil {
			err = c.explain(err)
		}
		s.mu.Lock()
		switch {
		case err == nil:
			s.list = list
		case ctx.Err() != nil || s.calls > 0 || s.conn != c: // it may only be busy
			c.stale.Store(true)
		default:
			s.drop()
			s.err, s.tried = err, time.Time{} // the next turn starts it again, without waiting
			return nil, err
		}
	}
	for _, t := range s.list {
		found = append(found, s.tool(t))
	}
	return found, nil
}

// acquire returns a connection for one call, which must be released.
func (s *server) acquire(ctx context.Context) (*conn, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.connected() {
		s.start()
	}
	s.calls++
	if s.await(ctx); s.life.Err() != nil {
		return nil, errRetired
	} else if s.conn == nil {
		return nil, cmp.Or(ctx.Err(), s.err, errRetired)
	}
	return s.conn, nil
}

func (s *server) release(c *conn, broken bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.calls--; broken && s.conn == c {
		s.drop()
	}
	s.touch()
}

// call sends a call at most once.
func (s *server) call(ctx context.Context, tool string, arguments json.RawMessage) (tools.Result, error) {
	broken := false
	c, err := s.acquire(ctx)
	defer func() { s.release(c, broken) }()
	if err != nil {
		return tools.Result{}, fmt.Errorf("the call was not sent to the MCP server %s: %w", s.launch.Name, err)
	}
	limited, cancel := context.WithTimeout(ctx, cmp.Or(time.Duration(s.launch.Timeout*float64(time.Second)), callLimit))
	defer cancel()
	var req mcp.CallToolRequest
	req.Params.Name, req.Params.Arguments = tool, arguments
	result, err := c.client.CallTool(limited, req)
	if err == nil {
		return convert(result)
	} else if !errors.As(err, new(*transport.Error)) && limited.Err() == nil {
		return tools.Result{}, fmt.Errorf("the MCP server %s answered with an error: %w", s.launch.Name, c.explain(err))
	}
	broken = limited.Err() == nil
	err = cmp.Or(ctx.Err(), c.explain(cmp.Or(limited.Err(), err)))
	return tools.Result{}, fmt.Errorf("the MCP server %s gave no result (%w), so %w", s.launch.Name, err, tools.ErrUncertain)
}
