package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/resources/practice"
)

// shellWait is how long a login shell may take to say what its PATH is.
const shellWait = 3 * time.Second

// surroundings is the part of a shell.System that is the same on every system.
type surroundings struct {
	path     func() string // the login shell's
	practice func() (string, error)
	browse   func(address string) error
	binDirs  []string // where the command may be installed, the best first
}

// newSurroundings starts nothing yet. command makes a child process, and browse opens a page.
func newSurroundings(command func(argv ...string) *exec.Cmd, browse func(string) error) surroundings {
	home, _ := os.UserHomeDir()
	return surroundings{
		path: sync.OnceValue(func() string { return loginPath(command) }), practice: sync.OnceValues(servePractice), browse: browse,
		binDirs: []string{"/usr/local/bin", "/opt/homebrew/bin", filepath.Join(home, ".local/bin")},
	}
}

// loginPath returns the PATH that a terminal would have. An app that the desktop opens has a bare one.
func loginPath(command func(argv ...string) *exec.Cmd) string {
	shell := os.Getenv("SHELL")
	if shell == "" {
		return os.Getenv("PATH")
	}
	// Version managers put themselves in .zshrc, which only an interactive shell reads.
	if path := shellPath(command(shell, "-l", "-i", "-c", "/usr/bin/env")); path != "" { // env means the same in every shell
		return path
	}
	return cmp.Or(shellPath(command(shell, "-l", "-c", "/usr/bin/env")), os.Getenv("PATH"))
}

func shellPath(cmd *exec.Cmd) string {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so that it takes no terminal of ours
	var out strings.Builder
	cmd.Stdout, cmd.WaitDelay = &out, time.Second
	if cmd.Start() == nil {
		ctx, cancel := context.WithTimeout(context.Background(), shellWait)
		defer cancel()
		defer context.AfterFunc(ctx, func() { _ = cmd.Process.Kill() })()
		_ = cmd.Wait() // what it printed counts
	}
	for _, line := range slices.Backward(strings.Split(out.String(), "\n")) { // a profile may print things first
		if path, ok := strings.CutPrefix(line, "PATH="); ok {
			return path
		}
	}
	return ""
}

// Caller implements shell.System.
func (s surroundings) Caller() api.Caller {
	home, _ := os.UserHomeDir()
	return api.Caller{Dir: home, Env: append(os.Environ(), "PATH="+s.path())}
}

// servePractice serves the practice page on loopback until the app exits. It
// prefers one port, so that what was taught there has the same origin next time.
func servePractice() (string, error) {
	l, err := net.Listen("tcp", "127.0.0.1:47820")
	if err != nil {
		if l, err = net.Listen("tcp", "127.0.0.1:0"); err != nil {
			return "", err
		}
	}
	go (&http.Server{Handler: practice.New(), ReadHeaderTimeout: 10 * time.Second}).Serve(l)
	return "http://" + l.Addr().String() + "/", nil
}

// Practice implements shell.System.
func (s surroundings) Practice() (string, error) {
	address, err := s.practice()
	if err != nil {
		return "", err
	}
	return address, s.browse(address)
}

// executable returns the path of this program, behind any link to it.
func executable() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(self)
}

// Command implements shell.System. It starts no shell, since it is asked at every launch.
func (s surroundings) Command() string {
	self, _ := executable()
	for _, dir := range slices.Concat(filepath.SplitList(os.Getenv("PATH")), s.binDirs) {
		if target, err := filepath.EvalSymlinks(filepath.Join(dir, "leap")); err == nil && target == self {
			return filepath.Join(dir, "leap")
		}
	}
	return ""
}

// InstallCommand implements shell.System. It links the command into a folder
// that needs no password, and replaces nothing but a broken link.
func (s surroundings) InstallCommand() error {
	self, err := executable()
	if err != nil {
		return err
	}
	onPath, last := filepath.SplitList(s.path()), s.binDirs[len(s.binDirs)-1]
	if err := os.MkdirAll(last, 0o755); err != nil {
		return err
	}
	for _, dir := range s.binDirs {
		link := filepath.Join(dir, "leap")
		if !slices.Contains(onPath, dir) && dir != last {
			continue
		}
		if _, err := os.Stat(link); err == nil {
			return fmt.Errorf("there is another leap in %s; remove it first", dir)
		}
		_ = os.Remove(link) // at most a link to nothing
		if err = os.Symlink(self, link); err == nil && !slices.Contains(onPath, dir) {
			return errors.New("it is now in " + dir + "; add that folder to your PATH")
		} else if err == nil {
			return nil
		}
	}
	return err
}
