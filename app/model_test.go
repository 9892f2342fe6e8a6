package app

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/app/api"
)

func TestAKeyGoesOnlyWhereItBelongs(t *testing.T) {
	o := newOffice(t)
	t.Setenv("OPENAI_API_KEY", "own")
	o.must(o.app.vault.Set("secret://profile/k", "kept", true))
	const local, stored = "LEAP_LLM_BASE_URL=http://localhost:1/v1 LEAP_LLM_MODEL=m ", "LEAP_LLM_API_KEY=secret://profile/k "
	for env, want := range map[string]string{ // of the cheap model
		"":                    "no model is set up",
		"OPENAI_API_KEY=o":    "{openai https://api.openai.com/v1 gpt-5.5 o}",
		"ANTHROPIC_API_KEY=a": "{anthropic https://api.anthropic.com claude-sonnet-5-5 a}",
		"OPENAI_API_KEY=o ANTHROPIC_API_KEY=a LEAP_LLM_MODEL=claude-x":                 "{anthropic https://api.anthropic.com claude-x a}",
		"OPENAI_API_KEY=o OPENAI_BASE_URL=http://localhost:2/v1":                       "{openai http://localhost:2/v1 gpt-5.5 o}",
		"ANTHROPIC_API_KEY=a ANTHROPIC_BASE_URL=http://localhost:2 LEAP_LLM_MODEL=glm": "{anthropic http://localhost:2 glm a}",
		"OPENAI_API_KEY=o OPENAI_BASE_URL=nowhere":                                     "not an http",
		local + "OPENAI_API_KEY=o ANTHROPIC_API_KEY=a":                                 "{openai http://localhost:1/v1 m }",
		local + stored + "LEAP_LLM_AUX_MODEL=s":                                        "{openai http://localhost:1/v1 s kept}",
		local + stored + "LEAP_LLM_AUX_MODEL=s LEAP_LLM_AUX_BASE_URL=http://localhost": "{openai http://localhost s }",
		stored + "LEAP_LLM_MODEL=deepseek-chat":                                        "not where to use it",
		"LEAP_LLM_MODEL=gpt-5":                                                         "has no key",
	} {
		c := api.Caller{Env: strings.Fields(env)}
		cfg, err := o.app.files.Load(c.Env)
		o.must(err)
		m, err := o.app.models(c, cfg, "")
		got := fmt.Sprint(err)
		if err == nil {
			at := m.cheap.(llm.Client).Main
			got = fmt.Sprint(struct{ p, u, m, k string }{string(at.Provider), at.URL, at.Model, at.Key})
			if m.name != m.main.(llm.Client).Main.Model || m.window != 128000 {
				t.Errorf("%s: got %+v", env, m)
			}
		} else if !errors.As(err, new(*api.Error)) {
			t.Errorf("%s: the error is a %T", env, err)
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", env, got, want)
		}
		named := strings.Contains(env, "LEAP_LLM_MODEL")
		if check := o.app.checkModel(c, cfg); check.OK != (err == nil || !named) {
			t.Errorf("%s: doctor says %+v", env, check)
		}
		if (o.app.helper(c, cfg, "names") != nil) != (named && err == nil) || o.app.helper(c, cfg, "hints") != nil {
			t.Errorf("%s: the wrong help is on", env)
		}
	}
}
