package wire

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/leap-app/leap/app/api"
)

const (
	startTimeout = 15 * time.Second
	maxLog       = 1 << 20
)

// launcher implements cli.Launcher.
type launcher struct{}

// appArgs returns the arguments that start a profile's app in the background.
func appArgs(p api.Profile) []string {
	return []string{"--app", "--quiet", "--home=" + p.Home, "--profile=" + p.Name}
}

// ownCommand returns a command that runs this program.
func ownCommand(args []string) (*exec.Cmd, error) {
	self, err := os.Executable()
	return exec.Command(self, args...), err
}

// Start starts the app, and returns once an app answers. What the app says
// before it has a log comes back as the error, even on a full disk.
func (launcher) Start(ctx context.Context, p api.Profile, mock bool) error {
	args := appArgs(p)
	if mock {
		args = append(args, "--mock-host")
	}
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	client := api.NewClient(p, api.Caller{})
	for {
		cmd, err := appCommand(args)
		if err != nil {
			return err
		}
		var said bytes.Buffer
		cmd.Dir, cmd.Stderr, cmd.SysProcAttr = "/", &said, &syscall.SysProcAttr{Setsid: true}
		if err := cmd.Start(); err != nil {
			return fmt.Errorf("cannot start the app: %w", err)
		}
		exited := make(chan error, 1)
		go func() { exited <- cmd.Wait() }()
		for waiting := true; waiting; {
			if _, err := client.Status(ctx); err == nil {
				return nil
			}
			select {
			case <-ctx.Done():
				return fmt.Errorf("the app does not answer (%w); see %s, and end any `leap --app` that is stuck", ctx.Err(), p.Path("leap.log"))
			case err := <-exited:
				if err == nil { // it has only asked the system to open the app
					continue
				}
				if cmd.ProcessState.ExitCode() != exitRunning {
					return fmt.Errorf("the app could not start: %s", strings.TrimSpace(said.String()+" "+describeExit(err, said.Len())))
				}
				time.Sleep(50 * time.Millisecond) // another is just starting, or just leaving
				waiting = false
			case <-time.After(3 * time.Millisecond):
			}
		}
	}
}

func describeExit(err error, said int) string {
	if said > 0 || err == nil {
		return ""
	}
	return err.Error()
}

// AwaitExit returns once no process has the profile.
func (launcher) AwaitExit(ctx context.Context, p api.Profile) error {
	lock, err := os.Open(p.Path("leap.lock"))
	if err != nil {
		return nil // no lock, no app
	}
	defer lock.Close()
	for end := time.Now().Add(startTimeout); time.Now().Before(end) && ctx.Err() == nil; time.Sleep(5 * time.Millisecond) {
		if syscall.Flock(int(lock.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) == nil {
			return nil
		}
	}
	return errors.Join(ctx.Err(), fmt.Errorf("the app has not exited; see %s", p.Path("leap.log")))
}

// logTo sends standard error, crashes included, to a file. One older file is kept.
func logTo(path string) error {
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // in case it stays a pipe
	if info, err := os.Stat(path); err == nil && info.Size() > maxLog {
		_ = os.Rename(path, path+".1") // or else it grows on
	}
	f, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	return unix.Dup2(int(f.Fd()), int(os.Stderr.Fd()))
}
