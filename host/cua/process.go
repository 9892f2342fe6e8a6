package cua

import (
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	// bundleID is Leap's, as in Info.plist. The driver only repeats it in its reports.
	bundleID = "app.leap.Leap"
	// maxSaid bounds what is kept of the driver's standard error.
	maxSaid = 400
)

// process is one life of the driver.
type process struct {
	path   string
	pid    int
	rpc    *stdio
	exited chan struct{}
	said   head // may be read once it has exited
	contract
}

// environment is all that the driver gets: how to reach the desktop, and its settings.
func environment(mac bool) []string {
	// After each action it watches for new windows, which Leap does itself. On a
	// Mac that is also how long it keeps other apps from taking the front.
	watch := "0"
	if mac {
		watch = "200"
	}
	env := []string{"PATH=/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin", "NO_COLOR=1", "DO_NOT_TRACK=1", "CUA_DRIVER_EMBEDDED=1",
		"CUA_DRIVER_RS_TELEMETRY_ENABLED=false", "CUA_DRIVER_RS_UPDATE_CHECK=false", "CUA_DRIVER_WINDOW_CHANGE_TIMEOUT_MS=" + watch,
		"CUA_DRIVER_RS_DISABLE_A11Y_ADVERTISE=1"} // or it switches the session's screen reader setting on
	for _, name := range strings.Fields("HOME USER LOGNAME TMPDIR LANG LC_ALL LC_CTYPE DISPLAY XAUTHORITY XDG_RUNTIME_DIR DBUS_SESSION_BUS_ADDRESS AT_SPI_BUS_ADDRESS") {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// spawn starts the driver as Leap's own child. On a Mac it so shares Leap's
// permissions, which every other child disclaims: it must never go through
// open(1), and --direct keeps it from handing its work to CuaDriver.app.
//
// It exits when its input ends, and so with Leap, however Leap ends.
func spawn(path string, mac bool) (*process, error) {
	answers, out, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer out.Close()
	p := &process{path: path, exited: make(chan struct{})}
	cmd := exec.Command(path, "mcp", "--direct", "--embedded", "--no-overlay", "--host-bundle-id", bundleID)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", environment(mac), childAttributes()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = out, &p.said, time.Second
	requests, err := cmd.StdinPipe()
	if err != nil {
		return nil, errors.Join(err, answers.Close())
	}
	started := make(chan error)
	go func() {
		runtime.LockOSThread() // Linux signals a child when the thread that started it ends
		defer runtime.UnlockOSThread()
		defer close(p.exited)
		defer answers.Close()
		err := cmd.Start()
		if started <- err; err == nil {
			slog.Info("cua-driver ended", "pid", cmd.Process.Pid, "how", fmt.Sprint(cmd.Wait()))
		}
	}()
	if err := <-started; err != nil {
		return nil, err
	}
	p.pid, p.rpc = cmd.Process.Pid, newStdio(requests, answers)
	return p, nil
}

func (p *process) alive() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// kill ends the driver and its children, and returns once it can act no more.
func (p *process) kill() {
	if p.alive() {
		_ = syscall.Kill(-p.pid, syscall.SIGKILL) // it may have just exited
	}
	<-p.exited
}

// head keeps the beginning of what is written to it. It is shown only if the
// driver does not start, since later it could repeat what was typed.
type head struct{ text []byte }

func (h *head) Write(p []byte) (int, error) {
	h.text = append(h.text, p[:min(len(p), maxSaid-len(h.text))]...)
	return len(p), nil
}
