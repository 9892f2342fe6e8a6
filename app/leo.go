package app

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/leo"
	"github.com/leap-app/leap/agent/safety/place"
	"github.com/leap-app/leap/agent/safety/policy"
	"github.com/leap-app/leap/agent/safety/secret"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
)

const leoWriteMode = "LEO_WRITE_MODE"

// LeoTool is one of Leo MCP's tools.
type LeoTool struct {
	Name, Description string
	Schema            json.RawMessage
	ReadOnly          bool
	// Call returns JSON. A failure, also of the arguments, is a result like any other.
	Call func(ctx context.Context, c api.Caller, arguments json.RawMessage) string
}

// LeoTools returns the tools by which another agent hands work on files to Leap.
func (a *App) LeoTools() (tools []LeoTool) {
	for _, t := range a.leo.Tools() {
		tools = append(tools, LeoTool{t.Name, t.Description, t.Schema, t.ReadOnly, func(ctx context.Context, c api.Caller, arguments json.RawMessage) string {
			return t.Call(ctx, leo.Caller{Dir: c.Dir, Env: c.Env}, arguments)
		}})
	}
	return tools
}

// leoSetup reads the settings, the rules and the secrets that hold for a caller now.
func (a *App) leoSetup(caller leo.Caller) (s leo.Setup, err error) {
	c := api.Caller{Dir: caller.Dir, Env: caller.Env}
	cfg, err := a.files.Load(c.Env)
	if err != nil {
		return s, err
	}
	asked, err := write.ParseMode(callerVariable(c, leoWriteMode))
	if err != nil {
		return s, fmt.Errorf("%s: %w", leoWriteMode, err)
	}
	set, err := write.ParseMode(cfg.String(config.LeoWriteMode))
	if err != nil {
		return s, fmt.Errorf("%s: %w", config.LeoWriteMode, err)
	}
	judge, err := a.judge(c, "", policy.Default)
	if err != nil {
		return s, err
	}
	s = leo.Setup{Mode: max(asked, set), Bounds: a.leoBounds(c), Protected: judge.Protected, Redactor: a.redactor(c)}
	s.Answerer = func() (leo.Answerer, error) { return a.leoAnswerer(c, cfg) }
	s.Keep = func() (leo.Caller, []string) { return a.leoKept(c, cfg, s.Redactor) }
	if s.Dir = c.Dir; cfg.String(config.LeoAnswerer) != "model" {
		s.Search = func(ctx context.Context, query string, deep bool) (text string, addresses []string, err error) {
			text, sources, err := a.braveSearch(ctx, c, cfg, query, deep)
			for _, source := range sources {
				addresses = append(addresses, source.URL)
			}
			return text, addresses, err
		}
	}
	return s, nil
}

// leoBounds knows the caller's home and temporary folder, and the app's.
func (a *App) leoBounds(c api.Caller) write.Bounds {
	real := func(paths ...string) (found []string) {
		for _, path := range paths {
			if filepath.IsAbs(path) && filepath.Clean(path) != "/" {
				found = append(found, place.Resolve(path))
			}
		}
		return found
	}
	home, _ := os.UserHomeDir()
	homes := real(callerVariable(c, "HOME"), home)
	// A TMPDIR that is or holds a home would make all of that writable.
	temps := slices.DeleteFunc(real(callerVariable(c, "TMPDIR"), os.TempDir()), func(temp string) bool {
		return slices.ContainsFunc(homes, func(home string) bool { return strings.HasPrefix(home+"/", temp+"/") })
	})
	return write.Bounds{Homes: homes, Temps: append(temps, real("/tmp", "/var/tmp")...), Own: []string{a.opts.Profile.Home}}
}

// leoUsesModel says who answers. A model that is set up wrongly is no reason to send the files to Brave.
func leoUsesModel(c api.Caller, cfg config.Config) bool {
	openai, anthropic := vendorsOf(c)
	named := cfg.String(config.ModelName) + cfg.String(config.ModelURL) + cfg.String(config.ModelKey) + openai.url + openai.key + anthropic.key
	return cfg.String(config.LeoAnswerer) == "model" || cfg.String(config.LeoAnswerer) == "auto" && named != ""
}

func (a *App) leoAnswerer(c api.Caller, cfg config.Config) (leo.Answerer, error) {
	if leoUsesModel(c, cfg) {
		found, err := a.models(c, cfg, "")
		return leo.Answerer{Model: found.main, Window: found.window}, err
	}
	return leo.Answerer{Page: func(ctx context.Context, conversation, message string, whole func(string) bool) (string, string, error) {
		reply, id, err := a.braveLeo(ctx, c, cfg, conversation, message, whole)
		if err != nil && cfg.String(config.LeoAnswerer) == "auto" {
			err = fmt.Errorf("no model is set up, and Brave Leo did not answer (%w); to use a model, %s", err, howToSetUp)
		}
		return reply, id, err
	}}, nil
}

// leoKept returns the variables that a job needs after a restart and that hold no
// secret, and the names of the others if the model cannot be reached without them.
func (a *App) leoKept(c api.Caller, cfg config.Config, redactor *secret.Redactor) (kept leo.Caller, keys []string) {
	needed := []string{leoWriteMode, servedBy, servedNoInput, managedPermissions, "HOME", "TMPDIR", "PATH", "BRAVE_PROFILE", "DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_CONFIG_HOME", "XDG_RUNTIME_DIR",
		"OPENAI_BASE_URL", "OPENAI_API_KEY", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY", "HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY"}
	for _, s := range config.Catalogue() {
		needed = append(needed, s.Key.Variable())
	}
	kept.Dir = c.Dir
	proxied := false
	for _, kv := range c.Env {
		switch name, value, _ := strings.Cut(kv, "="); {
		case value == "" || !slices.Contains(needed, strings.ToUpper(name)):
		case secret.Named(name) || redactor.Redact(value) != value:
			keys, proxied = append(keys, name), proxied || strings.HasSuffix(strings.ToUpper(name), "_PROXY")
		default:
			kept.Env = append(kept.Env, kv)
		}
	}
	if len(keys) == 0 || !leoUsesModel(c, cfg) {
		return kept, nil
	}
	with, _, err := a.modelsFor(c, cfg, "")
	if cfg, unread := a.files.Load(kept.Env); err == nil && unread == nil && !proxied {
		if without, _, err := a.modelsFor(api.Caller{Env: kept.Env}, cfg, ""); err == nil && without.Main.Address == with.Main.Address {
			return kept, nil
		}
	}
	return kept, keys
}
