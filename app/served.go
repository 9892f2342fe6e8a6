package app

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/mcpserver"
	"github.com/leap-app/leap/app/vault"
)

const tokenRef = vault.Scheme + "profile/mcp/token"

const servedInstructions = "Leap works this person's desktop. Each tool whose description begins \"Run the taught skill\" replays a task that they " +
	"showed it, and checks every step. A run may wait for them to approve it; only they can. Only the status \"verified\" means that the outcome was seen. " +
	"Do not repeat a run whose result says that a step that commits was begun: ask the person."

// served is the state of serving MCP over HTTP. The zero value is ready.
type served struct {
	tokenMu sync.Mutex
	token   string
	changes uint64 // of the vault, when token was read

	trouble []string // why mcp.http is not served; App.mu guards it
}

// serveMCP runs a caller's MCP server through a transport, and keeps its lists up to date meanwhile.
func (a *App) serveMCP(ctx context.Context, c api.Caller, req api.ServeRequest, transport func(*mcpserver.Server) error) error {
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer cancel()
	events, menu := a.Events(ctx), &servedSkills{app: a, caller: c, noInput: req.NoInput}
	s := mcpserver.New(mcpserver.Options{Name: "leap", Version: api.Version, Instructions: servedInstructions, Offer: menu.offer})
	watching.Go(func() {
		for byHand := time.Tick(upkeepEvery); awaitEvent(events, api.SkillsChanged, byHand); {
			s.Refresh()
		}
	})
	return transport(s)
}

// awaitEvent waits for an event of a kind, or for a tick. It returns false once there are no more events.
func awaitEvent(events <-chan api.Event, kind api.EventKind, tick <-chan time.Time) bool {
	for {
		select {
		case e, open := <-events:
			if !open || e.Kind == kind || e.Kind == api.Overrun {
				return open
			}
		case <-tick:
			return true
		}
	}
}

// ServeStdio serves MCP on two streams, under the contract of mcpserver's ServeLines.
func (a *App) ServeStdio(ctx context.Context, c api.Caller, req api.ServeRequest, in io.Reader, out io.Writer) error {
	return a.serveMCP(ctx, c, req, func(s *mcpserver.Server) error { return s.ServeLines(ctx, in, out) })
}

// ServeHTTPPort serves MCP on loopback HTTP until ctx ends. Its events are Serving, and one with an
// Error if that fails. They end once the port is free again.
func (a *App) ServeHTTPPort(ctx context.Context, c api.Caller, req api.ServeRequest) (<-chan api.Event, error) {
	cfg, err := a.files.Load(c.Env)
	if err != nil {
		return nil, err
	}
	number := cfg.Number(config.ServePort)
	if req.Port != nil {
		if number = *req.Port; number < 0 || number > 65535 {
			return nil, failure(api.Usage, "give a port from 1 to 65535, or 0 for any that is free")
		}
	}
	token := func() (string, error) { return a.servedToken(c, false) }
	if _, err := token(); err != nil {
		return nil, err
	}
	port, err := mcpserver.Listen(number)
	if err != nil {
		return nil, err
	}
	events := make(chan api.Event, 2)
	events <- api.Event{Kind: api.Serving, Text: mcpserver.URL(port.Number)}
	go func() {
		defer close(events)
		if err := a.serveMCP(ctx, c, req, func(s *mcpserver.Server) error { return s.ServePort(ctx, port, token) }); err != nil {
			slog.Error("MCP is no longer served over HTTP", "error", err)
			events <- api.Event{Kind: api.Serving, Error: Explain(err)}
		}
	}()
	return events, nil
}

// ServeAccess returns the address and token of MCP over HTTP. With renew, the old token stops working at once.
func (a *App) ServeAccess(c api.Caller, renew bool) (api.ServeAccess, error) {
	cfg, err := a.files.Load(c.Env)
	if err != nil {
		return api.ServeAccess{}, err
	}
	token, err := a.servedToken(c, renew)
	return api.ServeAccess{URL: mcpserver.URL(cfg.Number(config.ServePort)), Token: token}, err
}

// servedToken returns the vault's token, which it makes if there is none.
func (a *App) servedToken(c api.Caller, renew bool) (string, error) {
	s := &a.served
	s.tokenMu.Lock()
	defer s.tokenMu.Unlock()
	changes := a.vault.Changes()
	if !renew && s.token != "" && s.changes == changes { // asking the Keychain takes a process
		return s.token, nil
	}
	token, err := a.vault.Get(tokenRef)
	if renew || errors.Is(err, vault.ErrNotFound) {
		token = rand.Text()
		_, err = a.SetSecret(c, api.Secret{Ref: tokenRef, Value: token})
	}
	if err != nil {
		return "", err
	}
	s.token, s.changes = token, changes
	return token, nil
}

// keepServing serves MCP over HTTP whenever mcp.http says so, until ctx ends. The app itself is the caller.
func (a *App) keepServing(ctx context.Context) {
	home, _ := os.UserHomeDir()
	self, events := api.Caller{Dir: home, Env: os.Environ()}, a.Events(ctx)
	port, stop := 0, func() {} // 0 while nothing is served
	defer func() { stop() }()
	var retry <-chan time.Time
	for going := true; going; going = awaitEvent(events, api.SettingsChanged, retry) {
		cfg, err := a.files.Load(self.Env)
		if err != nil {
			continue // every command reports it
		}
		want, trouble := 0, []string(nil)
		if cfg.Bool(config.ServeHTTP) {
			want = cfg.Number(config.ServePort)
		}
		if retry = nil; want != port {
			stop()
			port, stop = 0, func() {}
		}
		if want != port {
			serving, cancel := context.WithCancel(ctx)
			if news, err := a.ServeHTTPPort(serving, self, api.ServeRequest{Port: &want}); err != nil {
				cancel()
				trouble, retry = []string{"MCP is not served over HTTP: " + Explain(err).Message}, time.After(upkeepEvery)
			} else {
				port, stop = want, func() {
					cancel()
					for range news { // until the port is free
					}
				}
			}
		}
		a.setServingTrouble(trouble)
	}
}

func (a *App) setServingTrouble(trouble []string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if !slices.Equal(a.served.trouble, trouble) {
		a.served.trouble = trouble
		a.events.publish(api.Event{Kind: api.StatusChanged})
	}
}
