// Package bravetest has a real headless Chromium and local pages with the
// structure of Brave's, for tests. The name of a test that starts Chromium begins with TestChromium.
package bravetest

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Program returns a script that runs Chromium with no window and no way to any other host.
// Each start adds a line with its arguments to the file that is named as it is, with ".log".
func Program(t testing.TB) string {
	t.Helper()
	chromium, err := exec.LookPath("chromium")
	if err != nil {
		t.Fatalf("%v; run `make setup`", err)
	}
	path := filepath.Join(t.TempDir(), "browser")
	Write(t, path, `#!/bin/sh
echo "$*" >>"$0.log"
exec `+chromium+` --headless=new --no-sandbox --disable-gpu --no-first-run --password-store=basic --site-per-process --no-proxy-server \
	--disable-background-networking --disable-component-update '--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' "$@"
`)
	return path
}

// Write makes a file, which can be run.
func Write(t testing.TB, path, text string) {
	t.Helper()
	syscall.ForkLock.RLock() // a child that inherited the open file would make it too busy to run
	defer syscall.ForkLock.RUnlock()
	if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
		t.Fatal(err)
	}
}

// Eventually waits for a condition.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("waited in vain for %s", what)
		}
	}
}

// FreePort returns a port on which nothing listens.
func FreePort(t testing.TB) int {
	t.Helper()
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port
}

// Folder returns a user data folder. When the test ends, so does the browser that has it.
func Folder(t testing.TB) string {
	t.Helper()
	folder, err := os.MkdirTemp("", "bravetest-")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		socket, _ := os.Readlink(filepath.Join(folder, "SingletonSocket"))
		if pid := Owner(folder); pid != 0 {
			if command, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)); strings.Contains(string(command), folder) {
				_ = syscall.Kill(-pid, syscall.SIGKILL)
			}
		}
		if socket != "" {
			_ = os.RemoveAll(filepath.Dir(socket))
		}
		Eventually(t, "the browser's folder to go", func() bool { return os.RemoveAll(folder) == nil })
	})
	return folder
}

// Owner returns the process that a user data folder's lock names, or zero.
func Owner(folder string) int {
	lock, _ := os.Readlink(filepath.Join(folder, "SingletonLock"))
	pid, _ := strconv.Atoi(lock[strings.LastIndexByte(lock, '-')+1:])
	return pid
}

// Start starts Chromium on a Folder, and returns how to kill it.
func Start(t testing.TB, folder string, args ...string) (kill func()) {
	t.Helper()
	cmd := exec.Command(Program(t), append([]string{"--user-data-dir=" + folder}, args...)...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	kill = sync.OnceFunc(func() {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	})
	t.Cleanup(kill)
	Eventually(t, "Chromium to start", func() bool { return Owner(folder) == cmd.Process.Pid })
	return kill
}

// Debuggable starts Chromium with one tab and its debugging port open, and returns the port and how to kill it.
func Debuggable(t testing.TB, address string) (port int, kill func()) {
	t.Helper()
	folder := Folder(t)
	kill = Start(t, folder, "--remote-debugging-port=0", address)
	Eventually(t, "the debugging port", func() bool {
		data, _ := os.ReadFile(filepath.Join(folder, "DevToolsActivePort"))
		line, _, complete := strings.Cut(string(data), "\n")
		port, _ = strconv.Atoi(line)
		return complete && len(Targets(t, port, "page")) == 1
	})
	return port, kill
}

// Target is a tab, or a frame in a process of its own.
type Target struct{ ID, Type, URL string }

// Targets lists a browser's targets of one type: page or iframe.
func Targets(t testing.TB, port int, kind string) (targets []Target) {
	t.Helper()
	var all []Target
	resp, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d/json/list", port))
	if err == nil {
		defer resp.Body.Close()
		err = json.NewDecoder(resp.Body).Decode(&all)
	}
	if err != nil {
		t.Error(err)
	}
	for _, target := range all {
		if target.Type == kind {
			targets = append(targets, target)
		}
	}
	return targets
}
