package code

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/tools"
)

type args = map[string]any

// A desk is a workspace with a kit.
type desk struct {
	testing.TB
	tools.Workspace
	Options
	kit *Kit
}

// newDesk makes a workspace from names and contents in turn.
func newDesk(t testing.TB, files ...string) *desk {
	d := &desk{TB: t, kit: New(), Workspace: tools.Workspace{Dir: t.TempDir(), Env: append(without(os.Environ(), "GIT_"), "XDG_CONFIG_HOME="+t.TempDir())}}
	t.Cleanup(d.kit.Close)
	d.put(files...)
	return d
}

func (d *desk) must(err error) {
	d.Helper()
	if err != nil {
		d.Fatal(err)
	}
}

func (d *desk) put(files ...string) {
	d.Helper()
	for i := 0; i < len(files); i += 2 {
		d.must(os.MkdirAll(filepath.Dir(d.Abs(files[i])), 0o755))
		d.must(os.WriteFile(d.Abs(files[i]), []byte(files[i+1]), 0o644))
	}
}

func (d *desk) holds(name, want string) {
	d.Helper()
	if got, err := os.ReadFile(d.Abs(name)); err != nil || string(got) != want {
		d.Errorf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

func (d *desk) prepare(tool string, a args) (tools.Action, error) {
	spelled, _ := json.Marshal(a)
	for _, t := range d.kit.Tools(d.Workspace, d.Options) {
		if t.Name == tool {
			return t.Prepare(d.Context(), spelled)
		}
	}
	panic("no tool " + tool)
}

func (d *desk) try(tool string, a args) (tools.Result, error) {
	action, err := d.prepare(tool, a)
	if err != nil {
		return tools.Result{}, err
	}
	return action.Do(d.Context(), nil)
}

// call expects a result with each of the parts, and without those that start with "!".
func (d *desk) call(tool string, a args, parts ...string) tools.Result {
	d.Helper()
	r, err := d.try(tool, a)
	if err != nil {
		d.Fatalf("%s %v: %v", tool, a, err)
	}
	if len(r.Text) > tools.MaxResult {
		d.Errorf("%s %v gave %d bytes", tool, a, len(r.Text))
	}
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(r.Text, text) == absent {
			d.Errorf("%s %v: want %q in:\n%s", tool, a, part, abridge(r.Text, 3000))
		}
	}
	return r
}

func (d *desk) refuses(tool string, a args, why string) {
	d.Helper()
	if r, err := d.try(tool, a); err == nil || !strings.Contains(err.Error(), why) {
		d.Errorf("%s %v gave %q, %v; want an error with %q", tool, a, r.Text, err, why)
	}
}
