package code

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/code/write"
	"github.com/leap-app/leap/agent/tools"
)

const testSeconds = 600

type lintArgs struct {
	Dir     string `json:"dir,omitempty" jsonschema:"the project's folder"`
	Kind    string `json:"kind,omitempty" jsonschema:"go, cargo, npm, python or make; detected unless given"`
	Target  string `json:"target,omitempty" jsonschema:"only this package, file or make target"`
	Timeout int    `json:"timeout_s,omitempty" jsonschema:"600 unless given"`
}

type testArgs struct {
	lintArgs
	Filter string `json:"filter,omitempty" jsonschema:"only tests with such a name (go, cargo, python)"`
}

func (b bench) testRun() tools.Tool {
	return tools.New("test_run", "Run a project's tests, and get a verdict with the failures.", func(_ context.Context, a testArgs) (tools.Action, error) {
		p, err := b.project(a.lintArgs)
		if err != nil {
			return tools.Action{}, err
		}
		command, err := p.testCommand(a.Filter)
		if err != nil {
			return tools.Action{}, err
		}
		return b.running(job{command, p.dir, cmp.Or(a.Timeout, testSeconds)}, newTally(command, p.Kind == "go"))
	})
}

func (b bench) lintCheck() tools.Tool {
	return tools.New("lint_check", "Run a project's linter, and get what it found.", func(_ context.Context, a lintArgs) (tools.Action, error) {
		p, err := b.project(a)
		if err != nil {
			return tools.Action{}, err
		}
		command, err := p.lintCommand()
		if err != nil {
			return tools.Action{}, err
		}
		return b.running(job{command, p.dir, cmp.Or(a.Timeout, testSeconds)}, lint(command))
	})
}

// A project is a folder of a known Kind.
type project struct {
	lintArgs
	tools tools.Workspace
	dir   string
}

func (b bench) project(a lintArgs) (project, error) {
	p := project{a, b.Workspace, b.Abs(a.Dir)}
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return exists(p.dir, name) })
	}
	switch {
	case strings.HasPrefix(a.Target, "-"):
		return p, errors.New("target cannot start with a dash; for options, use shell")
	case slices.Contains([]string{"go", "cargo", "npm", "python", "make"}, a.Kind):
	case a.Kind != "":
		return p, errors.New("kind must be go, cargo, npm, python or make")
	case has("go.mod", "go.work"):
		p.Kind = "go"
	case has("Cargo.toml"):
		p.Kind = "cargo"
	case has("package.json"):
		p.Kind = "npm"
	case has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt"):
		p.Kind = "python"
	case has("Makefile", "makefile", "GNUmakefile"):
		p.Kind = "make"
	case p.holds(".py") || p.holds(".py", "tests"):
		p.Kind = "python"
	case above(p.dir, "go.mod") != "":
		p.Kind = "go"
	default:
		return p, fmt.Errorf("%s has no go.mod, Cargo.toml, package.json, Python files or Makefile; give dir or kind, or use shell", b.Rel(p.dir))
	}
	return p, nil
}

// holds reports whether a folder of the project has a file with the extension.
func (p project) holds(ext string, folder ...string) bool {
	found, _ := fs.Glob(os.DirFS(p.dir), path.Join(append(folder, "*"+ext)...)) // the pattern is sound
	return len(found) > 0
}

func (p project) testCommand(filter string) (string, error) {
	if strings.HasPrefix(filter, "-") || filter != "" && (p.Kind == "npm" || p.Kind == "make") {
		return "", errors.New("filter is a test's name, and only for go, cargo and python; use target or shell")
	}
	switch p.Kind {
	case "go":
		return "go test -json -count=1" + option("-run", filter) + option("", p.goPackages()), nil
	case "cargo":
		return "cargo test --no-fail-fast" + option("-p", p.Target) + option("", filter), nil
	case "npm":
		return p.script("test")
	case "make":
		return "make" + option("", cmp.Or(p.Target, "test")), nil
	}
	python, pytest := cmp.Or(p.program("python3"), "python3"), p.program("pytest")
	// A pytest from outside the virtual environment would not see its packages.
	if pytest == "" || filepath.Dir(pytest) != filepath.Dir(python) && strings.Contains(python, "/") {
		return words(python) + " -m unittest" + option("-k", filter) + option("", p.Target), nil
	}
	// As a module it can import the project, but it may have been installed for another Python.
	one, _ := p.tools.Find("python3")
	if other, _ := p.tools.Find("pytest"); pytest != "pytest" || filepath.Dir(one) == filepath.Dir(other) {
		pytest = words(python) + " -m pytest"
	}
	return pytest + " -q --tb=short" + option("-k", filter) + option("", p.Target), nil
}

func (p project) lintCommand() (string, error) {
	switch p.Kind {
	case "go":
		return "go vet" + option("", p.goPackages()), nil
	case "cargo":
		verb := "check"
		if p.program("cargo-clippy") != "" {
			verb = "clippy"
		}
		return "cargo " + verb + " --quiet --all-targets --message-format=short" + option("-p", p.Target), nil
	case "npm":
		command, err := p.script("lint")
		if err != nil && p.Target == "" && exists(p.dir, "tsconfig.json") && exists(p.dir, "node_modules/.bin/tsc") {
			return "node_modules/.bin/tsc --noEmit", nil
		}
		return command, err
	case "make":
		return "make" + option("", cmp.Or(p.Target, "lint")), nil
	}
	if ruff := p.program("ruff"); ruff != "" {
		return ruff + " check --no-fix --output-format=concise" + option("", cmp.Or(p.Target, ".")), nil
	}
	if flake := p.program("flake8"); flake != "" {
		return flake + " --extend-exclude=.venv,venv" + option("", cmp.Or(p.Target, ".")), nil
	}
	return "", errors.New("neither ruff nor flake8 is installed, so nothing was checked")
}

// option spells a flag, which may be "", and its value, if there is a value.
func option(flag, value string) string {
	if value == "" {
		return ""
	}
	return strings.TrimRight(" "+flag, " ") + " " + words(value)
}

// goPackages spells the target for go, which would take a bare folder for an import path and a file for a whole package.
func (p project) goPackages() string {
	target := cmp.Or(p.Target, "./...")
	if strings.HasSuffix(target, ".go") && exists(p.dir, target) {
		target = filepath.Dir(target)
	}
	if filepath.IsLocal(target) && !strings.HasPrefix(target, ".") && exists(p.dir, strings.TrimSuffix(target, "...")) {
		return "./" + target
	}
	return target
}

// program spells a program of the project's virtual environment or else of PATH, or returns "".
func (p project) program(name string) string {
	for _, env := range []string{".venv/bin/", "venv/bin/"} {
		if exists(p.dir, env+name) {
			return env + name
		}
	}
	if _, err := p.tools.Find(name); err == nil {
		return name
	}
	return ""
}

// script spells the command for a script of package.json.
func (p project) script(name string) (string, error) {
	var manifest struct{ Scripts map[string]string }
	target, _ := write.Resolve(filepath.Join(p.dir, "package.json"))
	data, _, _ := write.Load(target, 1<<20) // one that cannot be read has no script
	if json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &manifest) != nil || manifest.Scripts[name] == "" {
		return "", fmt.Errorf("no package.json with a %s script is there; give another dir or kind, or use shell", name)
	}
	switch {
	case exists(p.dir, "pnpm-lock.yaml"):
		return "pnpm run " + name + option("", p.Target), nil
	case exists(p.dir, "yarn.lock"):
		return "yarn run " + name + option("", p.Target), nil
	}
	return "npm run " + name + option("--", p.Target), nil
}

// lint judges the command that it spells.
type lint string

func (lint) Write(p []byte) (int, error) { return len(p), nil }

func (l lint) verdict(end ending) tools.Result {
	verdict := "CLEAN"
	switch {
	case !end.ok:
		verdict = "FAILED"
	case regexp.MustCompile(`Nothing to be done for|is up to date|No Python files|matched no packages`).MatchString(end.output):
		verdict = "UNCONFIRMED, as it may have checked nothing"
	case regexp.MustCompile(`(?im)(^|[^0] )warning\b|^\S+:\d+:`).MatchString(end.output):
		verdict = "WARNINGS"
	}
	return tools.Result{Text: fmt.Sprintf("%s (%s; %s)\n%s", verdict, string(l), end.status, abridge(end.output, reportSize)), Failed: verdict != "CLEAN" && verdict != "WARNINGS"}
}
