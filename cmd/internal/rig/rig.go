//go:build linux

// Package rig drives a real desktop from outside Leap, for the demo, the
// benchmarks and the end-to-end tests: real apps, the leap command, and xdotool as the person.
package rig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/leap-app/leap/app/api"
)

// Patience is how long the rig waits for anything.
const Patience = 20 * time.Second

// Await tests a condition until it returns nil, or returns its last error.
func Await(condition func() error) error {
	for end := time.Now().Add(Patience); ; time.Sleep(20 * time.Millisecond) {
		if err := condition(); err == nil || time.Now().After(end) {
			return err
		}
	}
}

// OnPrivateDesktop reports whether this process runs under the desktop script.
func OnPrivateDesktop() bool { return os.Getenv("DESKTOP_DIR") != "" }

// Leap runs the leap command on a profile of its own.
type Leap struct {
	Bin  string
	Home string
}

// Beside returns the leap that was built with the running program.
func Beside(home string) (Leap, error) {
	self, err := os.Executable()
	bin := filepath.Join(filepath.Dir(self), "leap")
	if _, missing := os.Stat(bin); missing != nil {
		return Leap{}, fmt.Errorf("%w; run `make build`", missing)
	}
	return Leap{bin, home}, err
}

// Command returns a leap command that has not been started.
func (l Leap) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(l.Bin, args...)
	cmd.Env = append(os.Environ(), "LEAP_HOME="+l.Home, "LEAP_PROFILE=default")
	return cmd
}

// StartBare starts the app with no more than a desktop gives an app that it opens.
func (l Leap) StartBare() error {
	if out, err := l.Bare("daemon", "start").CombinedOutput(); err != nil {
		return fmt.Errorf("leap daemon start: %w: %s", err, out)
	}
	return nil
}

// Bare returns a leap command with such an environment.
func (l Leap) Bare(args ...string) *exec.Cmd {
	cmd := exec.Command(l.Bin, args...)
	cmd.Dir, cmd.Env = "/", []string{"PATH=/usr/bin:/bin", "LEAP_HOME=" + l.Home}
	for _, key := range []string{"HOME", "DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS", "DESKTOP_DIR"} {
		cmd.Env = append(cmd.Env, key+"="+os.Getenv(key))
	}
	return cmd
}

// Client returns a client of the app.
func (l Leap) Client(c api.Caller) *api.Client {
	return api.NewClient(api.Profile{Home: l.Home, Name: "default"}, c)
}

// JSON runs leap with --json, decodes what it prints into result, and returns
// its exit code. The error is set only if it printed no JSON.
func (l Leap) JSON(result any, args ...string) (code int, err error) {
	cmd := l.Command(append([]string{"--json"}, args...)...)
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, runErr := cmd.Output()
	if err := json.Unmarshal(out, result); err != nil {
		return -1, fmt.Errorf("leap %s: %w: %s%s", strings.Join(args, " "), errors.Join(runErr, err), out, &stderr)
	}
	return cmd.ProcessState.ExitCode(), nil
}

// Do is JSON for a command that must succeed. result may be nil.
func (l Leap) Do(result any, args ...string) error {
	var raw json.RawMessage
	code, err := l.JSON(&raw, args...)
	switch {
	case err != nil:
		return err
	case code != 0:
		return fmt.Errorf("leap %s: exit %d: %s", strings.Join(args, " "), code, raw)
	case result == nil:
		return nil
	}
	return json.Unmarshal(raw, result)
}

// App is a program that the rig started.
type App struct{ *exec.Cmd }

// StartApp starts a program in a folder, in a process group of its own.
func StartApp(dir string, argv ...string) (App, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	cmd.Env = append(os.Environ(), "ACCESSIBILITY_ENABLED=1")
	if err := cmd.Start(); err != nil {
		return App{}, fmt.Errorf("%w; run `make setup`", err)
	}
	return App{cmd}, nil
}

// Signal signals the program and its children.
func (a App) Signal(s syscall.Signal) { _ = syscall.Kill(-a.Process.Pid, s) }

// Close ends the program and its children.
func (a App) Close() {
	a.Signal(syscall.SIGKILL)
	_ = a.Wait()
}

// StartBrowser opens a page in a Chromium that keeps its profile in dir.
func StartBrowser(dir, url string) (App, error) {
	// Offers to save passwords and to fill forms would cover the page.
	const preferences = `{"credentials_enable_service":false,"autofill":{"profile_enabled":false,"credit_card_enabled":false},"translate":{"enabled":false}}`
	if err := errors.Join(os.MkdirAll(filepath.Join(dir, "Default"), 0o700), os.WriteFile(filepath.Join(dir, "Default", "Preferences"), []byte(preferences), 0o600)); err != nil {
		return App{}, err
	}
	argv := []string{"chromium", "--user-data-dir=" + dir, "--force-renderer-accessibility", "--lang=en-US", "--no-first-run", "--no-default-browser-check",
		"--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync", "--password-store=basic",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost", "--test-type"}
	if os.Geteuid() == 0 {
		argv = append(argv, "--no-sandbox") // it will not start as root otherwise
	}
	return StartApp(dir, append(argv, url)...)
}

// Serve serves a handler on loopback until stop is called.
func Serve(h http.Handler) (url string, stop func(), err error) {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", nil, err
	}
	srv := &http.Server{Handler: h, ReadHeaderTimeout: Patience}
	go srv.Serve(l)
	return "http://" + l.Addr().String(), func() { srv.Close() }, nil
}
