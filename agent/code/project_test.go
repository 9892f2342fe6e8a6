package code

import (
	"strings"
	"testing"
)

func TestGoProject(t *testing.T) {
	t.Parallel()
	d := newDesk(t, "go.mod", "module m\n\ngo 1.22\n", "none/a.go", "package none\n", "bad/a.go", "package bad\n\nvar x = missing\n", "p/a_test.go", `package p

import "testing"

func TestGood(t *testing.T) { t.Log("chatter"); t.Run("sub", func(*testing.T) {}) }
func TestBad(t *testing.T)  { t.Error("got 1, want 2") }
func TestSkip(t *testing.T) { t.Run("sub", func(t *testing.T) { t.Skip() }) }
`)
	d.call("test_run", args{}, "FAILED: 1 passed, 1 failed, 1 skipped", "got 1, want 2", "undefined: missing", "!chatter", "!Did not finish")
	if d.call("test_run", args{"target": "p", "filter": "Good"}, "PASSED: 1 passed").Failed {
		t.Error("a pass failed")
	}
	for _, a := range []args{{"dir": "p", "filter": "Good/other"}, {"dir": "p", "filter": "Skip"}, {"target": "none"}} {
		if !d.call("test_run", a, "NO TESTS RAN").Failed {
			t.Errorf("%v passed", a)
		}
	}
	d.call("lint_check", args{"target": "none"}, "CLEAN")
	d.call("lint_check", args{"target": "bad/a.go"}, "FAILED", "undefined: missing")
}

func TestMakeProject(t *testing.T) {
	d := newDesk(t, "Makefile", "test:\n\t@true\nlint:\nwarn:\n\t@echo a.c:1: odd\n")
	d.call("test_run", args{}, "UNCONFIRMED")
	d.call("lint_check", args{}, "UNCONFIRMED")
	d.call("lint_check", args{"target": "warn"}, "WARNINGS", "odd")
	d.refuses("test_run", args{"target": "--eval=x"}, "dash")
	newDesk(t).refuses("test_run", args{}, "no go.mod")
}

func TestCommandsOfOtherProjects(t *testing.T) {
	for want, files := range map[string][]string{
		"cargo test --no-fail-fast -p 'a b'":              {"Cargo.toml", ""},
		"npm run test -- 'a b'":                           {"package.json", `{"scripts":{"test":"jest"}}`},
		"pnpm run test 'a b'":                             {"package.json", `{"scripts":{"test":"jest"}}`, "pnpm-lock.yaml", ""},
		".venv/bin/python3 -m pytest -q --tb=short 'a b'": {"tests/test_a.py", "", ".venv/bin/python3", "", ".venv/bin/pytest", ""},
		".venv/bin/python3 -m unittest 'a b'":             {"setup.py", "", ".venv/bin/python3", ""},
	} {
		if a, err := newDesk(t, files...).prepare("test_run", args{"target": "a b"}); err != nil || a.Need.Command != want {
			t.Errorf("got %q, %v; want %q", a.Need.Command, err, want)
		}
	}
}

func TestVerdicts(t *testing.T) {
	for _, c := range []struct{ output, code, want string }{
		{"3 passed, 1 skipped, 2 warnings in 0.02s", "0", "PASSED: 3 passed, 0 failed, 1 skipped"},
		{"===== 1 failed, 2 passed in 0.1s =====\n", "0", "FAILED: 2 passed, 1 failed"},
		{"2 skipped in 0.01s\n", "0", "NO TESTS RAN"},
		{"no tests ran in 0.00s\n", "5", "NO TESTS RAN"},
		{"Ran 3 tests in 0.0s\n\nOK (skipped=1)\n", "0", "PASSED: 2 passed"},
		{"Ran 1 test in 0.0s\n\nOK (skipped=1)\n", "0", "NO TESTS RAN"},
		{"Ran 0 tests in 0.0s\n\nOK\n", "0", "NO TESTS RAN"},
		{"Ran 4 tests in 0.0s\n\nFAILED (failures=1, errors=2)\n", "1", "FAILED: 1 passed, 3 failed"},
		{"test result: ok. 2 passed; 0 failed; 1 ignored; 0 measured\ntest result: ok. 0 passed; 0 failed;\n", "0", "PASSED: 2 passed, 0 failed, 1 skipped"},
		{"Test Suites: 1 passed, 1 total\nTests:       2 skipped, 2 total\n", "0", "NO TESTS RAN"},
		{" Test Files  1 passed (1)\n      Tests  \x1b[32m4 passed\x1b[0m (4)\n", "0", "PASSED: 4 passed"},
		{"  2 passing (3ms)\n  1 failing\n", "1", "FAILED: 2 passed, 1 failed"},
		{"# tests 2\n# pass 2\n# fail 0\n", "0", "PASSED: 2 passed"},
		{"3 passed in 1.0s\n", "1", "FAILED: 3 passed"},
		{"all 3 passed\n", "0", "UNCONFIRMED"},
		{"command not found\n", "127", "FAILED ("},
	} {
		tally := newTally("runner", false)
		for i := range len(c.output) {
			_, _ = tally.Write([]byte{c.output[i]})
		}
		r := tally.verdict(ending{ok: c.code == "0", status: "exit code " + c.code})
		if !strings.HasPrefix(r.Text, c.want) || r.Failed == strings.HasPrefix(c.want, "PASSED") {
			t.Errorf("%q gave %+v, want %s", c.output, r, c.want)
		}
	}
}
