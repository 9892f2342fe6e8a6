package mcp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	sdk "github.com/mark3labs/mcp-go/server"

	"github.com/leap-app/leap/agent/safety/policy"
	"github.com/leap-app/leap/agent/tools"
)

// TestMain is also a server that can misbehave.
func TestMain(m *testing.M) {
	if os.Getenv("BE_SERVER") == "" {
		os.Exit(m.Run())
	}
	s := sdk.NewMCPServer("fake", "1", sdk.WithToolCapabilities(true), sdk.WithPaginationLimit(2))
	add := func(name string, do func(context.Context)) {
		s.AddTool(mcp.NewToolWithRawSchema(name, "", []byte(`{}`)), func(ctx context.Context, _ mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			do(ctx)
			return mcp.NewToolResultText("did " + name), nil
		})
	}
	for _, name := range []string{"a.b", "a-b", "ok", strings.Repeat("long", 30)} {
		add(name, func(context.Context) {})
	}
	add("grow", func(context.Context) { add("new", func(context.Context) {}) })
	add("crash", func(context.Context) { fmt.Fprintln(os.Stderr, "boom", os.Getenv("KEY")); os.Exit(7) })
	add("hang", func(ctx context.Context) { <-ctx.Done(); os.WriteFile("cancelled", nil, 0o600) })
	add("flood", func(context.Context) { os.Stdout.Write(make([]byte, maxMessage+1<<20)) })
	sdk.ServeStdio(s)
}

type rig struct {
	Pool
	t           *testing.T
	caller      Caller
	starts, pid atomic.Int64
	found       map[string]tools.Tool
}

func newRig(t *testing.T) *rig {
	r := &rig{t: t}
	r.patience = time.Minute
	w := tools.Workspace{Dir: t.TempDir(), Env: []string{"PATH=" + os.Getenv("PATH"), "UNRELATED=kept-out", "GIVEN=from-variable"},
		Started: func(pid int) { r.starts.Add(1); r.pid.Store(int64(pid)) }}
	r.caller = Caller{Workspace: w, Getenv: w.Getenv, Secret: func(string) (string, error) { return "from-vault", nil }}
	t.Cleanup(r.Close)
	return r
}

func (r *rig) open(entries ...Entry) []Status {
	all := r.Open(r.t.Context(), r.caller, entries, false)
	r.found = map[string]tools.Tool{}
	for _, s := range all {
		for _, tool := range s.Tools {
			if _, twice := r.found[tool.Name]; twice || !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(tool.Name) ||
				!strings.Contains(string(tool.Schema), `"type":"object"`) || !strings.Contains(string(tool.Schema), `"properties":{`) {
				r.t.Errorf("a provider would refuse %s: %s", tool.Name, tool.Schema)
			}
			r.found[tool.Name] = tool
		}
	}
	return all
}

// call returns the result, whose text, or else the error, must hold each of want.
func (r *rig) call(name, arguments string, want ...string) tools.Result {
	r.t.Helper()
	if r.found[name].Prepare == nil {
		r.t.Fatalf("there is no %s among %d tools", name, len(r.found))
	}
	action, err := r.found[name].Prepare(r.t.Context(), []byte(arguments))
	if err != nil || action.Idempotent || action.Need.Category != policy.External || !strings.HasPrefix(name, "mcp_"+action.Need.Scope+"_") || (arguments == "{}") != (action.Details == nil) {
		r.t.Fatalf("%s: %+v, %v", name, action, err)
	}
	result, err := action.Do(r.t.Context(), nil)
	if err != nil {
		result.Text = "error: " + err.Error()
	}
	for _, w := range want {
		if !strings.Contains(result.Text, w) {
			r.t.Errorf("%s: no %q in %.500q", name, w, result.Text)
		}
	}
	return result
}

func (r *rig) until(what string, done func() bool) {
	r.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			r.t.Fatalf("it never happened that %s", what)
		}
	}
}

func (r *rig) ended() bool { return syscall.Kill(int(r.pid.Load()), 0) != nil }

func reference(t *testing.T, name string) string {
	path, _ := filepath.Abs("../../../.cache/mcp-servers/node_modules/.bin/mcp-server-" + name)
	if _, err := os.Stat(path); err != nil {
		t.Fatalf("%v; run `resources/scripts/setup quick`", err)
	}
	return path
}

func fake(t *testing.T) Entry {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return Entry{Name: "f", Command: self, Env: map[string]string{"BE_SERVER": "1", "KEY": "secret://k"}}
}

func TestReferenceServers(t *testing.T) {
	r := newRig(t)
	// Given a port, the server would listen on every interface. So it gets a socket, behind a proxy on loopback.
	w := r.caller.Workspace
	w.Env = append(w.Env, "PORT=socket")
	short, err := os.MkdirTemp("/tmp", "mcp")
	if w.Dir = short; err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(short)
	cmd, err := w.Command(reference(t, "everything"), "streamableHttp")
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	wait, err := w.Start(ctx, cmd)
	if err != nil {
		t.Fatal(err)
	}
	r.until("it listens", func() bool { _, err := os.Stat(filepath.Join(short, "socket")); return err == nil })
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: "localhost"})
	proxy.Transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		return net.Dial("unix", filepath.Join(short, "socket"))
	}}
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if req.Header.Get("Authorization") != "Bearer from-vault" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, req)
	}))
	defer func() { r.Close(); stop(); wait(); front.Close() }()

	all := r.open(Entry{Name: "io", Command: reference(t, "everything"), Env: map[string]string{"A": "${GIVEN}", "B": "secret://b"}},
		Entry{Name: "web", URL: front.URL + "/mcp", Headers: map[string]string{"Authorization": "Bearer secret://b"}},
		Entry{Name: "fs", Command: reference(t, "filesystem"), Args: []string{"."}}, Entry{Name: "stranger", URL: front.URL + "/mcp"})
	if err := errors.Join(all[0].Err, all[1].Err, all[2].Err); err != nil || !strings.Contains(fmt.Sprint(all[3].Err), "authoriz") {
		t.Fatal(err, all[3].Err)
	}
	for _, s := range []string{"mcp_io_", "mcp_web_"} {
		r.call(s+"echo", `{"message":"héllo"}`, "Echo: héllo")
		r.call(s+"get_resource_links", `{"count":1}`, "[resource demo://")
		r.call(s+"get_resource_reference", `{}`, "plaintext resource")
		if got := r.call(s+"get_structured_content", `{"location":"Chicago"}`); strings.Count(got.Text, "temperature") != 1 {
			t.Errorf("structured: %s", got.Text)
		}
		if got := r.call(s+"get_tiny_image", `{}`); len(got.Images) != 1 || got.Images[0].Type != "image/png" {
			t.Errorf("image: %s", got.Text)
		}
	}
	if env := r.call("mcp_io_get_env", `{}`, "from-variable", "from-vault"); strings.Contains(env.Text, "kept-out") {
		t.Errorf("the server inherited too much: %s", env.Text)
	}
	r.call("mcp_fs_write_file", `{"path":"a.txt","content":"text"}`)
	if data, err := os.ReadFile(filepath.Join(r.caller.Workspace.Dir, "a.txt")); string(data) != "text" {
		t.Errorf("wrote %q, %v", data, err)
	}
	if !r.call("mcp_fs_read_text_file", `{"path":"none.txt"}`, "ENOENT").Failed {
		t.Error("an error is not marked as one")
	}
}

func TestAServerWithNoHandshake(t *testing.T) {
	s := sdk.NewMCPServer("new", "1")
	s.AddTool(mcp.NewTool("echo"), func(_ context.Context, req mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText(req.GetString("text", "")), nil
	})
	handler := sdk.NewStreamableHTTPServer(s)
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if !mcp.IsModernProtocol(req.Header.Get("Mcp-Protocol-Version")) {
			w.WriteHeader(http.StatusBadRequest)
			return
		}
		handler.ServeHTTP(w, req)
	}))
	t.Cleanup(front.Close)
	r := newRig(t)
	if err := r.open(Entry{Name: "n", URL: front.URL})[0].Err; err != nil {
		t.Fatal(err)
	}
	r.call("mcp_n_echo", `{"text":"hello"}`, "hello")
}

func TestLifeOfAServer(t *testing.T) {
	r, e := newRig(t), fake(t)
	if r.open(e); len(r.found) != 8 {
		t.Fatalf("%d tools", len(r.found))
	}
	r.call("mcp_f_grow", `{}`, "did grow")
	r.until("the new tool is listed", func() bool { r.open(e); return len(r.found) == 9 })
	if got := r.call("mcp_f_crash", `{}`, "uncertain", "exit status 7", "boom"); strings.Contains(got.Text, "from-vault") || r.starts.Load() != 1 {
		t.Errorf("after %d starts: %s", r.starts.Load(), got.Text)
	}
	r.call("mcp_f_flood", `{}`, "uncertain", "limit of 32 MiB")
	r.call("mcp_f_ok", `{}`, "did ok")

	old := r.found
	e.Disabled = true
	r.open(e)
	r.until("it has stopped", r.ended)
	r.found = old
	r.call("mcp_f_ok", `{}`, "not sent")

	e.Disabled, e.Timeout = false, 0.5
	r.open(e)
	r.call("mcp_f_hang", `{}`, "uncertain", "in time")
	r.until("it is told to cancel", func() bool { _, err := os.Stat(filepath.Join(r.caller.Workspace.Dir, "cancelled")); return err == nil })
	if r.Close(); !r.ended() {
		t.Error("it outlived the pool")
	}
}

func TestAnIdleServerStopsAndKeepsItsTools(t *testing.T) {
	r := newRig(t)
	r.idle = 200 * time.Millisecond
	r.open(fake(t))
	r.until("it has stopped", r.ended)
	if r.open(fake(t)); r.starts.Load() != 1 {
		t.Error("a turn started it again")
	}
	r.call("mcp_f_ok", `{}`, "did ok")
}

func TestABadServerCostsOnlyItself(t *testing.T) {
	r := newRig(t)
	entries := []Entry{{Name: "dies", Command: "sh", Args: []string{"-c", "echo no licence >&2; exit 3"}}, {Name: "absent", Command: "./none"}, {Name: "unset", Command: "${NONE}"}, fake(t)}
	for range 2 {
		all := r.open(entries...)
		for i, want := range []string{"exit status 3); it last wrote: no licence", "install it", "NONE is not set", "<nil>"} {
			if !strings.Contains(fmt.Sprint(all[i].Err), want) {
				t.Errorf("%s: %v", entries[i].Name, all[i].Err)
			}
		}
	}
	if r.starts.Load() != 2 {
		t.Errorf("%d starts", r.starts.Load())
	}
	r.patience = 50 * time.Millisecond
	if err := r.open(Entry{Name: "mute", Command: "sleep", Args: []string{"600"}})[0].Err; err != ErrStarting {
		t.Errorf("a mute server: %v", err)
	}
	if r.Close(); !r.ended() {
		t.Error("it outlived the pool")
	}
}
