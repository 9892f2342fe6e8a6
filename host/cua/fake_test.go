package cua

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/mock"
)

// TestMain is also the fake driver's process, which only relays its stdio to the test that started it.
func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) != command {
		os.Exit(m.Run())
	}
	conn, err := net.Dial("unix", os.Args[0]+".sock")
	if err != nil || json.NewEncoder(conn).Encode(launch{os.Args[1:], os.Environ()}) != nil {
		os.Exit(1)
	}
	go io.Copy(conn, os.Stdin)
	io.Copy(os.Stdout, conn)
}

type launch struct{ Args, Env []string }

// A fault replaces one answer of the fake's. act does what the call asks for. A nil answer ends the process.
type fault func(act func()) (answer args)

// fake is a cua-driver for a mock desktop. The real one is tested in cmd/internal/e2e.
type fake struct {
	path          string
	desk          *mock.Desktop
	name, version string
	tools         []string // as needs lists them

	mu       sync.Mutex
	faults   map[string][]fault // by tool, for its next calls
	launches []launch
	calls    []string
}

func newFake(t *testing.T, windows ...*mock.Window) *fake {
	dir, err := os.MkdirTemp("", "cua") // short enough for a socket
	must(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	f := &fake{path: filepath.Join(dir, command), desk: mock.New(windows...), name: command, version: Version, tools: needs(), faults: map[string][]fault{}}
	self, err := os.Executable()
	must(t, err)
	must(t, os.Symlink(self, f.path))
	l, err := net.Listen("unix", f.path+".sock")
	must(t, err)
	t.Cleanup(func() { l.Close() })
	go func() {
		for conn, err := l.Accept(); err == nil; conn, err = l.Accept() {
			go f.serve(conn)
		}
	}()
	return f
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %v, want an error with %q", err, words)
	}
}

func (f *fake) locked(do func()) {
	f.mu.Lock()
	defer f.mu.Unlock()
	do()
}

func (f *fake) fail(tool string, faults ...fault) { f.locked(func() { f.faults[tool] = faults }) }

// count returns how often a tool was called.
func (f *fake) count(tool string) (n int) {
	f.locked(func() { n = len(slices.DeleteFunc(slices.Clone(f.calls), func(c string) bool { return c != tool })) })
	return n
}

func (f *fake) started() (all []launch) {
	f.locked(func() { all = f.launches })
	return all
}

// input holds the arguments of every tool.
type input struct {
	Window    uint64   `json:"window_id"`
	Token     host.Ref `json:"element_token"`
	Text, Key string
	Modifiers []string
}

func (f *fake) serve(conn net.Conn) {
	defer conn.Close()
	in, out := json.NewDecoder(conn), json.NewEncoder(conn)
	var l launch
	in.Decode(&l)
	f.locked(func() { f.launches = append(f.launches, l) })
	for {
		var request struct {
			ID     int
			Method string
			Params struct {
				Name      string
				Arguments input
			}
		}
		if in.Decode(&request) != nil {
			return
		}
		var result args
		switch request.Method {
		case "initialize":
			result = args{"serverInfo": args{"name": f.name, "version": f.version}}
		case "tools/list":
			result = args{"tools": f.list()}
		case "tools/call":
			if result = f.call(request.Params.Name, request.Params.Arguments); result == nil {
				return
			}
		default:
			continue
		}
		io.WriteString(conn, "a line that is no message\n")
		out.Encode(args{"jsonrpc": "2.0", "id": request.ID, "result": result})
	}
}

func (f *fake) list() (tools []args) {
	for _, line := range f.tools {
		names, properties := strings.Fields(line), args{}
		for _, name := range names[1:] {
			properties[name] = args{}
		}
		tools = append(tools, args{"name": names[0], "inputSchema": args{"type": "object", "properties": properties}})
	}
	return tools
}

func answer(isError bool, content args) args {
	return args{"isError": isError, "content": []args{}, "structuredContent": content}
}

func (f *fake) call(tool string, in input) args {
	var next fault
	f.locked(func() {
		if f.calls = append(f.calls, tool); len(f.faults[tool]) > 0 {
			next, f.faults[tool] = f.faults[tool][0], f.faults[tool][1:]
		}
	})
	ctx, content := context.Background(), args{}
	act := func() {
		switch tool {
		case "get_window_state":
			scene, _ := f.desk.Scene(ctx, host.Window{ID: in.Window}, host.Scope{})
			content["elements"] = listed(scene, host.Point{X: 3, Y: 20})
		case "click":
			f.desk.Do(ctx, host.Action{Verb: host.Invoke, Ref: in.Token})
		case "type_text":
			f.desk.Person().Type(in.Text) // nothing marks it as the driver's
		case "press_key":
			f.desk.Person().Press(host.Key(strings.ReplaceAll(strings.Join(append(in.Modifiers, in.Key), "+"), "ctrl", "mod")))
		}
	}
	if next != nil {
		return next(act)
	}
	act()
	return answer(false, content)
}

// listed is a scene as the driver lists it, with its frames off by some points.
func listed(scene *host.Scene, off host.Point) (entries []entry) {
	for _, n := range scene.Nodes {
		role, _, _ := strings.Cut(roleNames(n.Role), " ")
		e := entry{Token: string(n.Ref), Role: role, Label: n.Name}
		e.Frame.X, e.Frame.Y, e.Frame.W, e.Frame.H = float64(n.Bounds.X+off.X), float64(n.Bounds.Y+off.Y), float64(n.Bounds.W), float64(n.Bounds.H)
		entries = append(entries, e)
	}
	return entries
}
