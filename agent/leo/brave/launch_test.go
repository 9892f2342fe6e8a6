//go:build linux

package brave

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/leo/brave/bravetest"
	"github.com/leap-app/leap/agent/tools"
)

func TestChromiumIsRestartedPolitelyAndOnlyIfAgreed(t *testing.T) {
	folder := bravetest.Folder(t)
	bravetest.Start(t, folder, "about:blank")
	first, refused := bravetest.Owner(folder), errors.New("refused")
	answer := refused
	l := newLauncher(Browser{Path: bravetest.Program(t), Port: bravetest.FreePort(t), Profile: folder, Workspace: tools.Workspace{Env: os.Environ()}}, brisk())
	l.Agree = func(_ context.Context, restart bool) error {
		if !restart {
			t.Error("the person was not told that the browser would quit")
		}
		return answer
	}
	if err := l.ensure(t.Context()); err != refused || l.running(t.Context(), l.Path) != first {
		t.Fatalf("after a refusal, the browser has gone or the error is %v", err)
	}
	answer = nil
	if err := l.ensure(t.Context()); err != nil || bravetest.Owner(folder) == first || l.commandLine(t.Context(), first) != "" {
		t.Fatalf("the browser was not replaced: %v", err)
	}
	answer = refused
	if err := l.ensure(t.Context()); err != nil {
		t.Errorf("with the port open: %v", err)
	}
}

// machine is a home folder, and a PATH of scripts that log how they are called.
type machine struct {
	*testing.T
	launcher
	home     string
	restarts []bool
}

func newMachine(t *testing.T, mac bool) *machine {
	m := &machine{T: t, home: t.TempDir()}
	m.launcher = launcher{mac: mac, pace: brisk(), Browser: Browser{Port: bravetest.FreePort(t), Profile: "Profile 2",
		Workspace: tools.Workspace{Dir: "/", Env: []string{"HOME=" + m.home, "PATH=" + m.home + "/bin:/usr/bin:/bin"}},
		Agree:     func(_ context.Context, restart bool) error { m.restarts = append(m.restarts, restart); return nil }}}
	m.appear = time.Second
	return m
}

func (m *machine) place(name string) string {
	path := filepath.Join(m.home, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		m.Fatal(err)
	}
	return path
}

func (m *machine) script(name, body string) string {
	bravetest.Write(m.T, m.place(name), "#!/bin/sh\necho \"${0##*/} $(printf '<%s>' \"$@\")\" >>\"$HOME/log\"\n"+body+"\n")
	return m.place(name)
}

func (m *machine) log() string {
	data, _ := os.ReadFile(m.place("log"))
	return string(data)
}

// process starts a shell under a name, which lives until the test ends unless its script says otherwise.
func (m *machine) process(name, script string) int {
	cmd := &exec.Cmd{Path: "/bin/sh", Args: []string{name, "-c", script + "; echo; read -r _; read -r _"}, Env: m.Workspace.Env}
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		m.Fatal(err)
	}
	_, _ = out.Read(make([]byte, 1))
	m.Cleanup(func() { in.Close(); _ = cmd.Wait() })
	return cmd.Process.Pid
}

func (m *machine) lock(folder, host string, pid int) {
	if host == "" {
		host, _ = os.Hostname()
	}
	if err := os.Symlink(fmt.Sprint(host, "-", pid), m.place(folder+"/BraveSoftware/Brave-Browser/SingletonLock")); err != nil {
		m.Fatal(err)
	}
}

func TestOnlyTheBrowserThatHasTheLockIsSignalled(t *testing.T) {
	for name, c := range map[string]struct {
		process, host, trap string
		restart, starts     bool
	}{
		"it quits":              {"/opt/brave.com/brave/brave", "", "exit", true, true},
		"it will not quit":      {"/opt/brave.com/brave/brave", "", ":", true, false},
		"its id was given away": {"/home/brave/editor", "", "exit", false, true},
		"it is on another host": {"/opt/brave.com/brave/brave", "other-host", "exit", false, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, false)
			m.script("bin/brave-browser", "")
			pid := m.process(c.process, `trap 'echo asked >>"$HOME/log"; `+c.trap+`' TERM`)
			m.lock(".config", c.host, pid)
			err := m.ensure(t.Context())
			if c.starts {
				wantError(t, err, "ignore the debugging port for the default user data folder", "brave.profile")
				started := fmt.Sprintf("brave-browser <--remote-debugging-port=%d><--profile-directory=Profile 2>", m.Port)
				bravetest.Eventually(t, "the start", func() bool { return strings.Contains(m.log(), started) })
			} else {
				wantError(t, err, "quit it yourself")
			}
			alive := m.commandLine(t.Context(), pid) != ""
			if log := m.log(); m.restarts[0] != c.restart || strings.Contains(log, "asked") != c.restart || strings.Contains(log, "brave-browser") != c.starts || alive == (c.restart && c.starts) {
				t.Errorf("restart %v, alive %v, and the log is %q", m.restarts, alive, log)
			}
		})
	}
}

// The Mac's programs are scripts here, so this shows only what they are told.
func TestAMacIsToldToQuitAndOpenTheApp(t *testing.T) {
	m := newMachine(t, true)
	program := m.script("Applications/Brave Browser.app/Contents/MacOS/Brave Browser", "")
	m.script("bin/ps", `test ! -e "$HOME/quit" && echo '`+program+`'`)
	m.script("bin/osascript", `touch "$HOME/quit"`)
	m.script("bin/open", "")
	m.lock("Library/Application Support", "mac.local", 4242)
	m.appear = 3 * time.Second
	wantError(t, m.ensure(t.Context()), "did not open")
	_, after, quit := strings.Cut(m.log(), ".terminate }><4242>")
	open := fmt.Sprintf("open <-n><-a><%s/Applications/Brave Browser.app><--args><--remote-debugging-port=%d><--profile-directory=Profile 2><--restore-last-session>\n", m.home, m.Port)
	if !quit || !strings.HasSuffix(after, open) || !m.restarts[0] {
		t.Errorf("the log is %s", m.log())
	}
}

func TestBraveComesFirstAndOnlyASearchTakesAnother(t *testing.T) {
	m := newMachine(t, true)
	for _, app := range []string{"Google Chrome", "Chromium", "Brave Browser"} {
		_, err := m.find(false)
		wantError(t, err, "install Brave,")
		want := m.script("Applications/"+app+".app/Contents/MacOS/"+app, "")
		if got, err := m.find(true); got != want {
			t.Errorf("found %q, %v; want %s", got, err, want)
		}
	}
	m.Path = "~/Applications/Chromium.app"
	if got, err := m.find(false); !strings.HasSuffix(got, "MacOS/Chromium") {
		t.Errorf("found %q, %v", got, err)
	}
}
