// Package mcp gives the agent the tools of MCP servers, over stdio and streamable HTTP.
package mcp

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/leap-app/leap/agent/tools"
)

const (
	// patience is how long a turn waits for a server's first start, which may go on for startLimit.
	patience   = 15 * time.Second
	startLimit = 2 * time.Minute
	listLimit  = 5 * time.Second
	retryPause = time.Minute
	idleLimit  = 10 * time.Minute
	callLimit  = 5 * time.Minute
)

// ErrStarting is the Err of a server that is not ready yet.
var ErrStarting = errors.New("it is still starting")

// Pool keeps servers between turns. The zero value is ready, and safe for concurrent use.
type Pool struct {
	patience, idle time.Duration // a test sets these

	mu      sync.Mutex
	servers map[string]*server // by launch
	closed  bool
	work    sync.WaitGroup // of starts and stops
}

// Status is what came of one entry. A disabled one has no tools.
type Status struct {
	Entry Entry
	Tools []tools.Tool
	Err   error
}

// Open returns the tools of a whole configuration, in its order. It starts, side by side, the
// servers whose tools it does not know, and stops those that were changed, disabled or removed.
// One that has failed is tried again now and then, but is waited for only if retry is set.
func (p *Pool) Open(ctx context.Context, caller Caller, entries []Entry, retry bool) []Status {
	p.retire(func(s *server) bool {
		return !slices.ContainsFunc(entries, func(e Entry) bool { return e.Err == nil && e.Name == s.launch.Name && string(spell(e)) == s.entry })
	})
	all := make([]Status, len(entries))
	var opening sync.WaitGroup
	for i, e := range entries {
		status := &all[i]
		if *status = (Status{Entry: e, Err: e.Err}); e.Disabled || e.Err != nil {
			continue
		}
		opening.Go(func() {
			s, err := p.server(caller, e)
			if status.Err = err; err == nil {
				status.Tools, status.Err = s.tools(ctx, retry)
			}
		})
	}
	opening.Wait()
	nameTools(all)
	return all
}

func (p *Pool) server(caller Caller, e Entry) (*server, error) {
	l, err := caller.launch(e)
	if err != nil {
		return nil, err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closed {
		return nil, errRetired
	} else if p.servers == nil {
		p.servers = map[string]*server{}
	}
	key := string(spell([]any{e.Name, l}))
	if p.servers[key] == nil {
		s := &server{caller: caller, launch: l, entry: string(spell(e)), work: &p.work, patience: cmp.Or(p.patience, patience), idle: cmp.Or(p.idle, idleLimit)}
		s.life, s.cancel = context.WithCancel(context.Background())
		p.servers[key] = s
	}
	return p.servers[key], nil
}

func (p *Pool) retire(which func(*server) bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for key, s := range p.servers {
		if which(s) {
			s.retire()
			delete(p.servers, key)
		}
	}
}

// Stop ends a server. The tools that were handed out for it no longer work.
func (p *Pool) Stop(name string) { p.retire(func(s *server) bool { return s.launch.Name == name }) }

// Close ends every server, and waits for that.
func (p *Pool) Close() {
	p.mu.Lock()
	p.closed = true
	p.mu.Unlock()
	p.retire(func(*server) bool { return true })
	p.work.Wait()
}
