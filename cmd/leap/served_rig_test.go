package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/app/api"
)

const servedPatience = 30 * time.Second

// owner is a person whose Leap, on the practice desktop, is served to MCP clients.
type owner struct {
	*testing.T
	home string
	env  []string
}

func newOwner(t *testing.T) *owner {
	t.Parallel()
	o := &owner{T: t, home: filepath.Join(t.TempDir(), "it's home")}
	o.env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir(), "LEAP_HOME=" + o.home, "LEAP_HEADLESS=1", "LEAP_HOST_BACKEND=mock",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=" + filepath.Join(o.home, "no-bus")}
	t.Cleanup(func() { o.leap("daemon", "stop") })
	return o
}

func (o *owner) must(err error) {
	if o.Helper(); err != nil {
		o.Fatal(err)
	}
}

func (o *owner) command(args ...string) *exec.Cmd {
	cmd := exec.Command("leap", args...)
	cmd.Env, cmd.Stderr = slices.Clone(o.env), &bytes.Buffer{}
	return cmd
}

// leap runs a command that must succeed, and returns what it printed.
func (o *owner) leap(args ...string) string {
	o.Helper()
	cmd := o.command(args...)
	out, err := cmd.Output()
	if err != nil {
		o.Fatalf("leap %s: %v: %s%s", args, err, out, cmd.Stderr)
	}
	return strings.TrimSpace(string(out))
}

// start starts a command that is killed at the end of the test.
func (o *owner) start(cmd *exec.Cmd) (stdout io.ReadCloser) {
	stdout, w, err := os.Pipe()
	o.must(err)
	defer w.Close()
	cmd.Stdout = w
	o.must(cmd.Start())
	o.Cleanup(func() { cmd.Process.Kill(); cmd.Wait(); stdout.Close() })
	return stdout
}

// teach demonstrates a booking, with a password if one is given.
func (o *owner) teach(name string, password ...string) {
	o.leap("teach", "start", "--name", name, "book a ticket")
	o.leap("mock", "click", "Name")
	o.leap("mock", "type", "Ann")
	for _, p := range password {
		o.leap("mock", "click", "Password")
		o.leap("mock", "type", p)
	}
	o.leap("mock", "click", "Book")
	o.leap("teach", "stop")
}

// write puts a file into a skill's folder by hand.
func (o *owner) write(skill, file, text string) {
	dir := filepath.Join(o.home, "profiles/default/skills", skill)
	o.must(os.MkdirAll(dir, 0o700))
	o.must(os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600))
}

// pressing is a skill with no parameters that presses a button and expects nothing.
func pressing(label string) string {
	return "format: 1\nname: press\nsteps:\n  - do: press\n    in: {app: practice}\n    target: {role: button, label: " + label + "}\n"
}

func (o *owner) holds(text string, parts ...string) {
	o.Helper()
	for _, part := range parts {
		if absent, negated := strings.CutPrefix(part, "!"); strings.Contains(text, absent) == negated {
			o.Fatalf("want %s in:\n%s", part, text)
		}
	}
}

func (o *owner) until(what string, holds func() bool) {
	o.Helper()
	for end := time.Now().Add(servedPatience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(end) {
			o.Fatal("gave up waiting until " + what)
		}
	}
}

func (o *owner) api() *api.Client {
	return api.NewClient(api.Profile{Home: o.home, Name: "default"}, api.Caller{})
}

// approvals waits until so many are waiting.
func (o *owner) approvals(n int) (waiting []api.Approval) {
	o.Helper()
	o.until(fmt.Sprint(n, " approvals wait"), func() bool {
		waiting, _ = o.api().Approvals(o.Context())
		return len(waiting) == n
	})
	return waiting
}

// guest is an MCP client that has started `leap mcp serve`.
type guest struct {
	*owner
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *os.File
	reader *bufio.Reader
	seen   []string // what was read and not yet asked for
	id     int
}

func (o *owner) serve(client string, flags ...string) *guest {
	g := &guest{owner: o, cmd: o.command(append([]string{"mcp", "serve"}, flags...)...)}
	g.in, _ = g.cmd.StdinPipe()
	g.out = o.start(g.cmd).(*os.File)
	g.reader = bufio.NewReader(g.out)
	name, _ := json.Marshal(client)
	g.send("initialize", `{"protocolVersion":"2025-06-18","capabilities":{"elicitation":{}},"clientInfo":{"version":"1","name":`+string(name)+`}}`)
	return g
}

func (g *guest) send(method, params string) (id int) {
	g.id++
	_, err := fmt.Fprintf(g.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", g.id, method, params)
	g.must(err)
	return g.id
}

func (g *guest) call(tool, arguments string) (id int) {
	return g.send("tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s,"_meta":{"progressToken":"p"}}`, tool, arguments))
}

// await takes the first message that holds a text. All that comes must be JSON-RPC, and none of it a request.
func (g *guest) await(text string) string {
	g.Helper()
	g.must(g.out.SetReadDeadline(time.Now().Add(servedPatience)))
	for i := 0; ; i++ {
		if i == len(g.seen) {
			line, err := g.reader.ReadString('\n')
			var m struct{ JSONRPC, ID, Method any }
			if err != nil || json.Unmarshal([]byte(line), &m) != nil || m.JSONRPC != "2.0" || m.ID != nil && m.Method != nil {
				g.Fatalf("waiting for %s, got %q (%v) after %s", text, line, err, g.seen)
			}
			g.seen = append(g.seen, line)
		}
		if line := g.seen[i]; strings.Contains(line, text) {
			g.seen = slices.Delete(g.seen, i, i+1)
			return line
		}
	}
}

func (g *guest) reply(id int) string {
	g.Helper()
	return g.await(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,`, id))
}

// tools returns each tool's listing by its name.
func (g *guest) tools() map[string]string {
	var list struct {
		Result struct{ Tools []json.RawMessage }
	}
	g.must(json.Unmarshal([]byte(g.reply(g.send("tools/list", "{}"))), &list))
	tools := map[string]string{}
	for _, raw := range list.Result.Tools {
		var tool struct{ Name string }
		g.must(json.Unmarshal(raw, &tool))
		tools[tool.Name] = string(raw)
	}
	return tools
}

// serveHTTP starts `leap mcp serve --http` on a free port, and returns the address that it prints.
func (o *owner) serveHTTP(flags ...string) (cmd *exec.Cmd, url string) {
	cmd = o.command(append([]string{"mcp", "serve", "--http", "--port", "0"}, flags...)...)
	url, err := bufio.NewReader(o.start(cmd)).ReadString('\n')
	o.must(err)
	return cmd, strings.TrimSpace(url)
}
