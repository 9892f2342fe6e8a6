package wire

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
)

func TestWhichCommandLinesAreTheApp(t *testing.T) {
	for line, want := range map[string][2]bool{ // from a shell; opened by the system
		"": {false, true}, "--app": {true, true}, "--app --mock-host": {true, true},
		"--mock-host": {}, "status": {}, "run --app": {}, "--json": {},
	} {
		for i, opened := range []bool{false, true} {
			if _, got := appFlags(strings.Fields(line), opened); got != want[i] {
				t.Errorf("%q, opened %t: %t", line, opened, got)
			}
		}
	}
	if f, _ := appFlags(appArgs(api.Profile{Home: "/a b=c", Name: "work"}), false); f != (flags{quiet: true, home: "/a b=c", profile: "work"}) {
		t.Errorf("%+v", f)
	}
}

func TestAMacOpensTheBundle(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "Leap.app")
	program := filepath.Join(dir, "Contents/MacOS/leap")
	if _, err := openArgs([]string{"", dir}, nil); err == nil || !strings.Contains(err.Error(), "make run") {
		t.Errorf("with no bundle: %v", err)
	}
	os.MkdirAll(filepath.Dir(program), 0o700)
	os.WriteFile(program, nil, 0o700)
	if got, _ := openArgs([]string{bundleOf("/usr/local/bin/leap"), bundleOf(program)}, []string{"--app"}); !slices.Equal(got, []string{"-n", "-g", dir, "--args", "--app"}) {
		t.Errorf("%q", got)
	}
}

func TestWhatAMacIsTold(t *testing.T) {
	all := []host.Check{{Name: "accessibility", Detail: "revoked"}, {Name: "secure input", Detail: "hidden"}}
	if idle, busy := hindrances(all, false), hindrances(all, true); !slices.Equal(idle, []string{"revoked"}) || len(busy) != 2 {
		t.Errorf("idle %q, watching %q", idle, busy)
	}
	granted := func(id string) bool { return id == "screen" }
	if without, with := macPermissions(false, granted), macPermissions(true, granted); len(without) != 1 || without[0].Granted || len(with) != 2 || !with[1].Granted {
		t.Errorf("%+v, and with pictures %+v", without, with)
	}
	if got := symbols("mod+ctrl+alt+shift+k"); got != "⌃⌥⇧⌘K" {
		t.Error(got)
	}
}

func TestTheCommandGoesOnTheLoginShellsPath(t *testing.T) {
	home := t.TempDir()
	bin, other := filepath.Join(home, "bin"), filepath.Join(home, "other")
	os.Mkdir(bin, 0o700)
	os.WriteFile(filepath.Join(home, "sh"), []byte("#!/bin/sh\necho PATH=greeting\n[ $2 != -i ] || PATH="+bin+" exec $4\n"), 0o700)
	t.Setenv("SHELL", filepath.Join(home, "sh"))
	s := newSurroundings(func(argv ...string) *exec.Cmd { return exec.Command(argv[0], argv[1:]...) }, nil)
	s.binDirs = []string{filepath.Join(home, "not-on-path"), bin, other}
	if env := s.Caller().Env; env[len(env)-1] != "PATH="+bin {
		t.Errorf("work starts with %s", env[len(env)-1])
	}

	os.WriteFile(filepath.Join(bin, "leap"), []byte("another"), 0o700)
	if err := s.InstallCommand(); err == nil || s.Command() != "" {
		t.Errorf("over another program: %v", err)
	}
	os.Remove(filepath.Join(bin, "leap"))
	if err := s.InstallCommand(); err != nil || s.Command() != filepath.Join(bin, "leap") {
		t.Errorf("%v, at %q", err, s.Command())
	}
}
