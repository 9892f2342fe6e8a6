package mcp

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/tools"
)

// Caller is for whom servers are started.
type Caller struct {
	Workspace tools.Workspace
	// Getenv gives the value of a ${VAR}, and Secret that of a secret:// reference.
	Getenv func(name string) string
	Secret func(ref string) (string, error)
	// Version is Leap's, as servers are told.
	Version string
}

// launch is an entry with its variables filled in. Callers with equal launches share a server.
type launch struct {
	Entry
	Dir       string
	Inherited []string
}

func (c Caller) launch(e Entry) (l launch, err error) {
	fill := func(text string) string {
		var out strings.Builder
		for {
			before, rest, _ := strings.Cut(text, "${")
			inner, after, closed := strings.Cut(rest, "}")
			if !closed {
				return out.String() + text
			}
			name, fallback, optional := strings.Cut(strings.TrimPrefix(inner, "env:"), ":-")
			value := cmp.Or(c.Getenv(name), fallback)
			if value == "" && !optional {
				err = fmt.Errorf("the variable %s is not set; set it, or use a secret:// reference", name)
			}
			out.WriteString(before + value)
			text = after
		}
	}
	e.Command, e.Cwd, e.URL = fill(e.Command), fill(e.Cwd), fill(e.URL)
	e.Args, e.Env, e.Headers = slices.Clone(e.Args), maps.Clone(e.Env), maps.Clone(e.Headers)
	for i, arg := range e.Args {
		e.Args[i] = fill(arg)
	}
	for _, values := range []map[string]string{e.Env, e.Headers} {
		for key, value := range values {
			values[key] = fill(value)
		}
	}
	if l.Entry = e; e.Command != "" {
		l.Dir = c.Workspace.Abs(cmp.Or(e.Cwd, "."))
		for _, name := range []string{"HOME", "PATH", "USER", "LOGNAME", "SHELL", "TMPDIR", "LANG", "LC_ALL", "TZ"} {
			if value := c.Workspace.Getenv(name); value != "" {
				l.Inherited = append(l.Inherited, name+"="+value)
			}
		}
	}
	return l, err
}

// reveal replaces each reference, which may follow a word such as Bearer, with its secret.
func (c Caller) reveal(values map[string]string) (map[string]string, error) {
	out := map[string]string{}
	for key, value := range values {
		if i := strings.Index(value, "secret://"); i == 0 || i > 0 && value[i-1] == ' ' {
			secret, err := c.Secret(value[i:])
			if err != nil {
				return nil, fmt.Errorf("%s: %w; store it with `leap config secret set %s`", key, err, value[i:])
			}
			value = value[:i] + secret
		}
		out[key] = value
	}
	return out, nil
}
