package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/agent/tools/mcp"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/atomicfile"
	"github.com/leap-app/leap/app/vault"
)

const serversFile = "mcp_servers.json"

// toolServers are the MCP servers that the app is connected to. The zero value has none.
type toolServers struct {
	pool    mcp.Pool
	editing sync.Mutex // serialises changes to serversFile
}

func (s *toolServers) close() { s.pool.Close() }

func (a *App) serverConfig() (*mcp.Config, error) {
	path := a.opts.Profile.Path(serversFile)
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &mcp.Config{}, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, mcp.MaxConfig+1))
	if err != nil {
		return nil, err
	}
	cfg, err := mcp.ParseConfig(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w; correct the file", path, err)
	}
	return cfg, nil
}

func (a *App) openServers(ctx context.Context, c api.Caller, w tools.Workspace, retry bool) ([]mcp.Status, error) {
	cfg, err := a.serverConfig()
	if err != nil {
		return nil, err
	}
	getenv := func(name string) string { return cmp.Or(tools.Workspace{Env: c.Env}.Getenv(name), w.Getenv(name)) }
	secret := func(ref string) (string, error) {
		s, err := a.Secret(ref)
		return s.Value, err
	}
	return a.servers.pool.Open(ctx, mcp.Caller{Workspace: w, Getenv: getenv, Secret: secret, Version: api.Version}, cfg.Entries(), retry), nil
}

// serverTools returns the tools of the enabled MCP servers for one turn, and a line about each server that gave none.
func (a *App) serverTools(ctx context.Context, c api.Caller, w tools.Workspace) (found []tools.Tool, problems []string) {
	all, err := a.openServers(ctx, c, w, false)
	if err != nil {
		return nil, []string{err.Error()}
	}
	for _, s := range all {
		if found = append(found, s.Tools...); s.Err != nil && !s.Entry.Disabled {
			problems = append(problems, fmt.Sprintf("the MCP server %s is left out: %v", s.Entry.Name, s.Err))
		}
	}
	return found, problems
}

// Servers lists the MCP servers. It connects to each that is enabled, even if that has failed before.
func (a *App) Servers(ctx context.Context, c api.Caller) ([]api.Server, error) {
	all, err := a.openServers(ctx, c, a.workspace(c, c.Dir), true)
	out := []api.Server{}
	for _, s := range all {
		server := api.Server{Name: s.Entry.Name, Transport: "stdio", Enabled: !s.Entry.Disabled, State: "ready", Tools: []string{}}
		if s.Entry.URL != "" {
			server.Transport = "http"
		}
		switch {
		case s.Entry.Disabled:
			server.State = "disabled"
		case errors.Is(s.Err, mcp.ErrStarting):
			server.State = "starting"
		case s.Err != nil:
			server.State, server.Error = "failed", s.Err.Error()
		}
		for _, t := range s.Tools {
			server.Tools = append(server.Tools, t.Name)
		}
		out = append(out, server)
	}
	return out, err
}

// changeServer rewrites the file, in which the server must or must not exist.
func (a *App) changeServer(name string, exists bool, change func(*mcp.Config) error) error {
	a.servers.editing.Lock()
	defer a.servers.editing.Unlock()
	cfg, err := a.serverConfig()
	if err != nil {
		return err
	}
	if _, found := cfg.Entry(name); exists && !found {
		return failure(api.NotFound, "there is no MCP server %q; see `leap mcp list`", name)
	} else if found && !exists {
		return failure(api.Usage, "there is an MCP server %q already; choose another name, or use `leap mcp remove` first", name)
	} else if err := change(cfg); err != nil {
		return err
	}
	data := cfg.Bytes()
	if len(data) > mcp.MaxConfig {
		return failure(api.Usage, "%s would be over the limit of %d MiB", serversFile, mcp.MaxConfig>>20)
	}
	return atomicfile.Write(a.opts.Profile.Path(serversFile), data)
}

// SetServerEnabled switches an MCP server on or off. Off, it is stopped at once.
func (a *App) SetServerEnabled(name string, on bool) error {
	err := a.changeServer(name, true, func(cfg *mcp.Config) error { return cfg.SetEnabled(name, on) })
	if err == nil && !on {
		a.servers.pool.Stop(name)
	}
	return err
}

// serverSecrets begins the references of the values that AddServer stores.
func serverSecrets(name string) string { return vault.Scheme + "profile/mcp/" + name + "/" }

func plainName(name string) bool {
	return name != "" && len(name) <= 64 && !strings.ContainsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9') && !strings.ContainsRune("_-.", r)
	}) && !strings.ContainsAny(name[:1], "-.")
}

// looksSecret reports whether a variable or header is better kept in the vault.
func looksSecret(name, value string) bool {
	if value == "" || strings.Contains(value, vault.Scheme) || strings.Contains(value, "${") {
		return false
	}
	named := slices.ContainsFunc([]string{"key", "token", "secret", "pass", "pwd", "auth", "cred", "cookie", "session", "dsn"},
		func(word string) bool { return strings.Contains(strings.ToLower(name), word) })
	opaque := len(value) >= 20 && strings.ContainsAny(value, "0123456789") && !strings.ContainsAny(value[:1], "/~.") && !strings.Contains(value, "://")
	return named || opaque || strings.Contains(value, "://") && strings.ContainsAny(value, "@?")
}

// AddServer adds an MCP server. The values that look secret go to the vault.
func (a *App) AddServer(c api.Caller, s api.NewServer) error {
	e := mcp.Entry{Name: s.Name, Env: maps.Clone(s.Env), URL: s.URL, Headers: maps.Clone(s.Headers), Timeout: s.Timeout}
	if len(s.Command) > 0 {
		e.Command, e.Args = s.Command[0], s.Command[1:]
	}
	if strings.Contains(e.Command, "/") && !strings.HasPrefix(e.Command, "${") {
		e.Command = resolve(c, e.Command)
	}
	for _, arg := range e.Args { // a script that is named from here is not found from elsewhere
		if info, err := os.Stat(resolve(c, arg)); s.Cwd == "" && !filepath.IsAbs(arg) && err == nil && info.Mode().IsRegular() {
			s.Cwd = c.Dir
		}
	}
	if e.Cwd = s.Cwd; e.Cwd != "" && !strings.HasPrefix(e.Cwd, "${") {
		e.Cwd = resolve(c, e.Cwd)
	}
	for _, name := range slices.Concat([]string{s.Name}, slices.Collect(maps.Keys(e.Env)), slices.Collect(maps.Keys(e.Headers))) {
		if !plainName(name) {
			return failure(api.Usage, "the name of a server, variable or header is at most 64 letters, digits, _, - and dots")
		}
	}
	if err := e.Check(); err != nil {
		return failure(api.Usage, "the server cannot be added: %v", err)
	} else if e.URL == "" && len(e.Headers) > 0 || e.URL != "" && (len(e.Env) > 0 || e.Cwd != "") {
		return failure(api.Usage, "headers are for a URL; variables and a folder are for a command")
	}
	return a.changeServer(s.Name, false, func(cfg *mcp.Config) error {
		for _, values := range []map[string]string{e.Env, e.Headers} {
			for name, value := range values {
				if looksSecret(name, value) {
					stored, err := a.SetSecret(c, api.Secret{Ref: serverSecrets(s.Name) + name, Value: value})
					if err != nil {
						return err
					}
					values[name] = stored.Ref
				}
			}
		}
		cfg.Set(e)
		return nil
	})
}

// RemoveServer stops and removes an MCP server, with those of its secrets that no other uses.
func (a *App) RemoveServer(name string) error {
	var rest string
	if err := a.changeServer(name, true, func(cfg *mcp.Config) error {
		cfg.Remove(name)
		rest = string(cfg.Bytes())
		return nil
	}); err != nil {
		return err
	}
	a.servers.pool.Stop(name)
	refs, err := a.vault.Refs()
	for _, ref := range refs {
		if strings.HasPrefix(ref, serverSecrets(name)) && !strings.Contains(rest, ref+`"`) {
			err = errors.Join(err, a.DeleteSecret(ref))
		}
	}
	return err
}
