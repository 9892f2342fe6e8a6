//go:build linux

package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/host"
)

// sdkEvent is a line that testdata/mcp_client.mjs prints.
type sdkEvent struct {
	Event, Message    string
	Progress          float64
	IsError           bool
	StructuredContent api.RunResult
	Tools             []sdkTool
}

type sdkTool struct {
	Name        string
	InputSchema struct{ Required []string }
}

// sdk is the official TypeScript client, connected to the user's Leap.
type sdk struct {
	u        *user
	cmd      *exec.Cmd
	in       io.Writer
	out      *os.File
	events   *json.Decoder
	progress []sdkEvent // of the last call
}

// piped starts a command that is killed at the end of the test, and returns its output.
func (u *user) piped(cmd *exec.Cmd) *os.File {
	out, w, err := os.Pipe()
	u.must(err)
	defer w.Close()
	cmd.Stdout, cmd.Stderr = w, os.Stderr
	u.must(cmd.Start())
	u.t.Cleanup(func() { cmd.Process.Kill(); cmd.Wait(); out.Close() })
	return out
}

func (u *user) connectSDK(transport string) *sdk {
	target, access := leapBin, api.ServeAccess{}
	if transport == "http" {
		line, err := bufio.NewReader(u.piped(u.leap.Command("mcp", "serve", "--http", "--port", "0"))).ReadString('\n')
		u.must(err)
		u.do(&access, "mcp", "token")
		target = strings.TrimSpace(line)
	}
	folder, err := filepath.Abs(root + "/.cache/mcp-clients")
	u.must(err)
	c := &sdk{u: u, cmd: exec.Command("node", "testdata/mcp_client.mjs", folder, transport, target)}
	c.cmd.Env = append(os.Environ(), "LEAP_HOME="+u.leap.Home, "TOKEN="+access.Token)
	c.in, _ = c.cmd.StdinPipe()
	c.out = u.piped(c.cmd)
	c.events = json.NewDecoder(c.out)
	return c
}

func (c *sdk) await(event, message string) sdkEvent {
	c.u.t.Helper()
	c.u.must(c.out.SetReadDeadline(time.Now().Add(3 * rig.Patience)))
	for {
		var e sdkEvent
		if err := c.events.Decode(&e); err != nil || e.Event == "error" && event != "error" {
			c.u.t.Fatalf("waiting for %s %q: %v %s", event, message, err, e.Message)
		}
		if e.Event == "progress" {
			c.progress = append(c.progress, e)
		}
		if e.Event == event && strings.Contains(e.Message, message) {
			return e
		}
	}
}

// task returns the tool of that name, if it is listed.
func (c *sdk) task() *sdkTool {
	fmt.Fprintln(c.in, `{"list":true}`)
	tools := c.await("tools", "").Tools
	if i := slices.IndexFunc(tools, func(t sdkTool) bool { return t.Name == "task" }); i >= 0 {
		return &tools[i]
	}
	return nil
}

// call calls the tool, and returns the approval that it then waits for.
func (c *sdk) call(name string) api.Approval {
	c.u.t.Helper()
	c.progress = nil
	fmt.Fprintf(c.in, `{"name":"task","arguments":{"name":%q,"city":"Oslo"}}`+"\n", name)
	c.await("progress", "leap approvals")
	var waiting []api.Approval
	if c.u.do(&waiting, "approvals"); len(waiting) != 1 || waiting[0].By != `The MCP client "sdk-test"` {
		c.u.t.Fatalf("waiting: %+v", waiting)
	}
	return waiting[0]
}

func (u *user) awaitCancelled(run string) {
	u.t.Helper()
	u.must(rig.Await(func() error {
		runs, err := u.leap.Client(api.Caller{}).Runs(u.t.Context(), "task", 1)
		if err == nil && (len(runs) == 0 || runs[0].ID != run || runs[0].Status != "cancelled") {
			return fmt.Errorf("%s was not cancelled: %+v", run, runs)
		}
		return err
	}))
}

func TestTheTypeScriptSDKRunsASkill(t *testing.T) {
	teacher := newUser(t)
	const page = `<form onsubmit="save(); return false"><p><label>Name <input name=name></label>
		<p><label>City <input name=city></label><p><button>Save</button><p id=out></form>`
	site, taught := teacher.serve(page), filepath.Join(teacher.dir, "taught")
	teacher.teach(func() {
		teacher.Fill(host.TextField, "Name", "Ann")
		teacher.Fill(host.TextField, "City", "Paris")
		teacher.Click(host.PushButton, "Save")
		teacher.See("Saved Ann")
	})
	teacher.do(nil, "skills", "export", "task", "-o", taught)
	for _, transport := range []string{"stdio", "http"} {
		t.Run(transport, func(t *testing.T) {
			u := new(*teacher)
			u.t = t
			u.do(nil, "skills", "delete", "task") // so that each begins with no trust
			c := u.connectSDK(transport)
			if c.task() != nil {
				t.Fatal("a deleted skill is listed")
			}
			u.do(nil, "skills", "import", taught)
			c.await("changed", "")
			if tool := c.task(); tool == nil || !slices.Equal(tool.InputSchema.Required, []string{"name", "city"}) {
				t.Fatalf("listed %+v", tool)
			}
			u.change(site, page)

			u.do(nil, "approvals", "answer", c.call("Denied").ID, "deny")
			if r := c.await("result", ""); !r.IsError || r.StructuredContent.Status != "denied" {
				t.Fatalf("after a denial: %+v", r)
			}
			u.wantPosts(site)

			asked := c.call("Cancelled")
			u.do(nil, "approvals", "answer", asked.ID, "allow")
			c.await("progress", "Step 2 of 3")
			fmt.Fprintln(c.in, `{"cancel":true}`)
			c.await("error", "abort")
			u.awaitCancelled(asked.Run)
			u.wantPosts(site)

			u.do(nil, "approvals", "answer", c.call("Zoë 李").ID, "rest")
			if r := c.await("result", ""); r.IsError || r.StructuredContent.Status != "verified" {
				t.Fatalf("after an approval: %+v", r)
			}
			u.wantPosts(site, "city=Oslo&name=Zoë 李")
			for i := 1; i < len(c.progress); i++ {
				if c.progress[i].Progress <= c.progress[i-1].Progress {
					t.Errorf("progress does not rise: %+v", c.progress)
				}
			}
			if !slices.ContainsFunc(c.progress, func(e sdkEvent) bool { return e.Message == "Step 3 of 3: Press Save" }) {
				t.Errorf("the last step was not told of: %+v", c.progress)
			}

			asked = c.call("Orphan")
			u.must(c.cmd.Process.Signal(syscall.SIGKILL))
			u.awaitCancelled(asked.Run)
			u.wantPosts(site)
		})
	}
}
