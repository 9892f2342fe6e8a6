package cua

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/host"
)

func newDriver(t *testing.T) *Driver {
	d := &Driver{}
	t.Cleanup(d.Close)
	return d
}

func TestDriverIsEmbeddedQuietAndGetsNoSecrets(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "s3cret")
	t.Setenv("CUA_DRIVER_RS_TELEMETRY_ENABLED", "true")
	t.Setenv("DISPLAY", ":77")
	f, d := newFake(t), newDriver(t)
	for range 2 {
		if version, err := d.Start(t.Context(), f.path); err != nil || version != Version {
			t.Fatal(version, err)
		}
	}
	all := f.started()
	got := slices.Concat(all[0].Args, all[0].Env)
	for _, want := range []string{"--direct", "--embedded", "CUA_DRIVER_RS_TELEMETRY_ENABLED=false", "CUA_DRIVER_RS_UPDATE_CHECK=false", "DISPLAY=:77"} {
		if !slices.Contains(got, want) {
			t.Errorf("no %s in %q", want, got)
		}
	}
	if text := strings.Join(got, " "); len(all) != 1 || strings.Contains(text, "s3cret") || strings.Contains(text, "=true") {
		t.Errorf("started as %q", all)
	}
	p := d.process
	d.Close()
	if _, err := d.Start(t.Context(), f.path); err == nil || p.alive() {
		t.Errorf("after Close: %v, alive %t", err, p.alive())
	}
}

func TestUnfitDriversAreRefused(t *testing.T) {
	for words, spoil := range map[string]func(*fake){
		`calls itself "other"`:    func(f *fake) { f.name = "other" },
		"needs 0.34.0 or later":   func(f *fake) { f.version = "0.9.0" },
		`its version is "latest"`: func(f *fake) { f.version = "latest" },
		"has no tool press_key":   func(f *fake) { f.tools = f.tools[:len(f.tools)-1] },
		"click takes no":          func(f *fake) { f.tools = append(f.tools, "click pid window_id element_index") },
		"pipx install":            func(f *fake) { f.path += "-gone" },
		"does not answer":         func(f *fake) { os.Remove(f.path + ".sock") },
		"Accessibility permission": func(f *fake) {
			f.faults["check_permissions"] = []fault{func(func()) args { return answer(false, args{"accessibility": false}) }}
		},
	} {
		t.Run(words, func(t *testing.T) {
			f, d := newFake(t), newDriver(t)
			f.locked(func() { spoil(f) })
			_, err := d.Start(t.Context(), f.path)
			if wantError(t, err, words); d.process != nil {
				t.Error("it was kept")
			}
		})
	}
}

func dies(func()) args { return nil }

func TestAReadIsRepeatedInANewProcess(t *testing.T) {
	f, d := newFake(t), newDriver(t)
	f.fail("list_windows", dies)
	must(t, d.read(t.Context(), f.path, "list_windows", args{}, nil))
	if len(f.started()) != 2 {
		t.Errorf("%d processes, want 2", len(f.started()))
	}
	f.fail("list_windows", dies, dies, dies)
	if wantError(t, d.read(t.Context(), f.path, "list_windows", args{}, nil), "stopped"); f.count("list_windows") != 4 {
		t.Errorf("%d calls, want 4", f.count("list_windows"))
	}
}

func TestAHungDriverIsEndedAndReplaced(t *testing.T) {
	f, d := newFake(t), newDriver(t)
	_, err := d.Start(t.Context(), f.path)
	must(t, err)
	hung := d.process
	f.fail("click", func(func()) args { <-t.Context().Done(); return nil })
	d.timeout = 20 * time.Millisecond
	if err := d.act(t.Context(), f.path, "click", args{}); !errors.Is(err, host.ErrUnsure) || hung.alive() {
		t.Fatalf("got %v, alive %t", err, hung.alive())
	}
	d.timeout = 0
	must(t, d.read(t.Context(), f.path, "check_permissions", args{}, nil))
}

func TestNothingIsSentAfterACancel(t *testing.T) {
	f, d := newFake(t), newDriver(t)
	_, err := d.Start(t.Context(), f.path)
	must(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := d.act(ctx, f.path, "click", args{}); !errors.Is(err, context.Canceled) || f.count("click") != 0 {
		t.Errorf("got %v after %d calls", err, f.count("click"))
	}
}

func TestFind(t *testing.T) {
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	write := func(name, text string, mode os.FileMode) string {
		path := filepath.Join(dir, name, command)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), mode), os.Chmod(path, mode)))
		return path
	}
	plain, script := write("plain", "binary", 0o755), write("venv/bin", "#!/usr/bin/python3", 0o755)
	behind := write("venv/lib/python3.12/site-packages/cua_driver/bin", "binary", 0o755)
	open, data := write("open", "binary", 0o777), write("data", "text", 0o644)
	t.Chdir(dir)
	for _, c := range []struct{ configured, path, want string }{
		{plain, filepath.Dir(script), plain},
		{script, "", behind},
		{"", strings.Join([]string{"venv/bin", filepath.Dir(open), filepath.Dir(data), filepath.Dir(plain)}, ":"), plain},
	} {
		if got, err := Find(c.configured, []string{"PATH=" + c.path}); got != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
	for _, bad := range []string{open, data, dir, plain + "-gone"} {
		_, err := Find(bad, []string{"PATH=" + filepath.Dir(plain)})
		wantError(t, err, "pipx install cua-driver=="+Version)
	}
}

func TestSetupFetchesTheTestedVersion(t *testing.T) {
	script, err := os.ReadFile("../../resources/scripts/setup")
	if must(t, err); !strings.Contains(string(script), "local version="+Version+"\n") {
		t.Errorf("the setup script does not pin %s", Version)
	}
}
