package code

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/safety/policy"
)

func TestShell(t *testing.T) {
	d := newDesk(t, "sub/rc", "echo from-rc\n")
	d.Env = append(d.Env, "BASH_ENV="+d.Abs("sub/rc"), "BASH_FUNC_ls%%=() { echo from-function; }")
	action, _ := d.prepare("shell", args{"command": "ls", "dir": "sub"})
	if n := action.Need; action.Idempotent || n.Category != policy.Shell || n.Command != "ls" || n.Dir != d.Abs("sub") {
		t.Errorf("%+v", action)
	}
	d.call("shell", args{"command": "ls; cat", "dir": "sub"}, "rc\n[exit code 0]", "!from-")
	if !d.call("shell", args{"command": `printf '1%%\r\033[31mred\033[0m\n' >&2; exit 3`}, "red\n[exit code 3]", "!1%").Failed {
		t.Error("exit code 3 is no failure")
	}
	d.call("shell", args{"command": "seq 500000"}, "1\n2\n", "left out", "\n500000\n")
	d.call("shell", args{"command": words("printf", "%s|", "it's", "", "a $b `c` *", "a;b")}, "it's||a $b `c` *|a;b|")
	d.refuses("shell", args{"command": "ls", "dir": "none"}, "not a folder")
	d.refuses("shell", args{"command": "ls", "timeout_s": -1}, "timeout_s")
}

// holder is a command whose background child keeps the pipe "held" open.
const holder = "sleep 60 >held & echo started; wait"

// held makes that pipe. The function returns once a child has opened it; its result returns once that child is gone.
func (d *desk) held() func() func() {
	d.must(syscall.Mkfifo(d.Abs("held"), 0o600))
	opened, closed := make(chan bool), make(chan bool)
	go func() {
		if f, err := os.Open(d.Abs("held")); err == nil {
			close(opened)
			_, _ = io.Copy(io.Discard, f)
			f.Close()
			close(closed)
		}
	}()
	await := func(c chan bool, what string) {
		select {
		case <-c:
		case <-time.After(30 * time.Second):
			d.Fatal("the child has not " + what)
		}
	}
	return func() func() {
		await(opened, "started")
		return func() { await(closed, "ended") }
	}
}

func TestTimeLimitKillsTheGroup(t *testing.T) {
	t.Parallel()
	d := newDesk(t)
	started := d.held()
	if !d.call("shell", args{"command": holder, "timeout_s": 2}, "started", "time limit").Failed {
		t.Error("a time limit is no failure")
	}
	started()()
}

func TestChildrenDieWithTheApp(t *testing.T) {
	d := newDesk(t)
	if dir := os.Getenv("CODE_TEST_APP"); dir != "" {
		d.call("shell", args{"command": "sleep 0.2; " + holder, "dir": dir})
		return
	}
	started := d.held()
	app := exec.Command(os.Args[0], "-test.run=^TestChildrenDieWithTheApp$")
	app.Env = append(os.Environ(), "CODE_TEST_APP="+d.Dir, "TMPDIR="+d.Dir)
	d.must(app.Start())
	ended := started()
	d.must(app.Process.Kill())
	_ = app.Wait()
	ended()
}
