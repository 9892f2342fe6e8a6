//go:build linux

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/host"
)

const root = "../../.."

// Shared by all tests, which run one at a time.
var (
	leapBin string
	person  *rig.Person
	browser rig.App
	screen  *rig.Screen
)

// TestMain starts itself again on a private desktop, so that the tests never touch a real person's.
func TestMain(m *testing.M) {
	code, err := 1, error(nil)
	if rig.OnPrivateDesktop() {
		code, err = runTests(m)
	} else {
		cmd := exec.Command(root+"/resources/scripts/desktop", os.Args...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		if err = cmd.Run(); cmd.ProcessState != nil {
			code, err = cmd.ProcessState.ExitCode(), nil
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
	}
	os.Exit(code)
}

func runTests(m *testing.M) (code int, err error) {
	leapBin = filepath.Join(os.TempDir(), "leap")
	if out, err := exec.Command("go", "build", "-o", leapBin, root+"/cmd/leap").CombinedOutput(); err != nil {
		return 1, fmt.Errorf("%w: %s", err, out)
	}
	if person, err = rig.NewPerson(); err != nil {
		return 1, err
	}
	if screen, err = rig.OpenScreen(); err != nil {
		return 1, err
	}
	if browser, err = rig.StartBrowser(filepath.Join(os.TempDir(), "browser"), "about:blank"); err != nil {
		return 1, err
	}
	defer browser.Close()
	if person.Switch("chromium"); person.Err != nil { // or else it takes the keyboard in the midst of the first test
		return 1, person.Err
	}
	return m.Run(), nil
}

// user is one test's person, with a profile of their own.
type user struct {
	*rig.Person
	t    *testing.T
	leap rig.Leap
	dir  string
}

func newUser(t *testing.T) *user { return newUserBy(t, rig.Leap.StartBare) }

func newUserBy(t *testing.T, start func(rig.Leap) error) *user {
	t.Helper()
	p := *person
	u := &user{Person: &p, t: t, dir: t.TempDir()}
	u.leap = rig.Leap{Bin: leapBin, Home: filepath.Join(u.dir, "leap")}
	u.must(start(u.leap))
	t.Cleanup(func() {
		if log, _ := os.ReadFile(filepath.Join(u.leap.Home, "profiles/default/leap.log")); t.Failed() {
			t.Logf("leap.log:\n%s", log)
			if dir := os.Getenv("E2E_SHOTS"); dir != "" {
				exec.Command("import", "-window", "root", filepath.Join(dir, strings.ReplaceAll(t.Name(), "/", "-")+".png")).Run()
				os.CopyFS(filepath.Join(dir, strings.ReplaceAll(t.Name(), "/", "-")), onlyFiles{os.DirFS(filepath.Join(u.leap.Home, "profiles/default"))})
			}
		}
		if err := u.leap.Do(nil, "daemon", "stop"); err != nil {
			t.Error(err)
		}
	})
	return u
}

// onlyFiles hides a profile's socket from os.CopyFS.
type onlyFiles struct{ fs.FS }

func (f onlyFiles) ReadDir(name string) ([]fs.DirEntry, error) {
	entries, err := fs.ReadDir(f.FS, name)
	return slices.DeleteFunc(entries, func(e fs.DirEntry) bool { return e.Type()&fs.ModeSocket != 0 }), err
}

// bothWays runs a test as Linux shows keys, and again as a Mac does, where none are seen in a password field.
func bothWays(t *testing.T, test func(*testing.T, *user)) {
	t.Run("keys seen", func(t *testing.T) { test(t, newUser(t)) })
	t.Run("keys hidden", func(t *testing.T) {
		u := newUser(t)
		u.do(nil, "config", "set", "privacy.hide_password_keys", "true")
		test(t, u)
	})
}

func (u *user) must(err error) {
	u.t.Helper()
	if err := errors.Join(u.Err, err); err != nil {
		u.t.Fatal(err)
	}
}

func (u *user) do(result any, args ...string) {
	u.t.Helper()
	u.must(nil)
	u.must(u.leap.Do(result, args...))
}

// impatient shortens the time-outs, for a test that expects a halt.
func (u *user) impatient() {
	u.do(nil, "config", "set", "replay.find_timeout", "1s")
	u.do(nil, "config", "set", "replay.effect_timeout", "1500ms")
}

// teach records a demonstration as the skill "task".
func (u *user) teach(demonstrate func(), flags ...string) (s api.Skill) {
	u.t.Helper()
	u.do(nil, append([]string{"teach", "start", "--name", "task"}, flags...)...)
	demonstrate()
	u.do(&s, "teach", "stop")
	for i, st := range s.Steps {
		u.t.Logf("%d. %s %q %s", i+1, st.Text, st.Expect, st.Doubt)
	}
	return s
}

func (u *user) wantSteps(s api.Skill, want ...string) {
	u.t.Helper()
	var got []string
	for _, st := range s.Steps {
		got = append(got, st.Text)
	}
	if !slices.Equal(got, want) {
		u.t.Fatalf("learned\n  %s\nwant\n  %s", strings.Join(got, "\n  "), strings.Join(want, "\n  "))
	}
}

func runArgs(params []string) []string {
	args := []string{"run", "--skill", "task", "--yes", "--no-input"}
	for _, p := range params {
		args = append(args, "--param", p)
	}
	return args
}

// try runs the skill, however that ends.
func (u *user) try(params ...string) (r api.RunResult, code int) {
	u.t.Helper()
	u.must(nil)
	code, err := u.leap.JSON(&r, runArgs(params)...)
	u.must(err)
	return r, code
}

// run runs the skill, which must be verified.
func (u *user) run(params ...string) {
	u.t.Helper()
	if r, code := u.try(params...); r.Status != "verified" || code != 0 || !r.OK || r.StepsDone != r.StepsTotal {
		u.t.Fatalf("exit %d: %+v", code, r)
	}
}

// halts runs the skill, which must halt with a reason that has all of some words.
func (u *user) halts(words []string, params ...string) {
	u.t.Helper()
	r, code := u.try(params...)
	u.t.Log(r.Error)
	if r.Status != "halted" || code != 3 || r.OK {
		u.t.Fatalf("exit %d, want a halt: %+v", code, r)
	}
	for _, w := range words {
		if !strings.Contains(r.Error, w) {
			u.t.Errorf("the reason does not mention %q: %s", w, r.Error)
		}
	}
}

// neverStored fails if any file of the profile holds some text, freed pages and logs included.
func (u *user) neverStored(texts ...string) {
	u.t.Helper()
	files := 0
	u.must(filepath.WalkDir(u.leap.Home, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		for _, text := range texts {
			if files++; bytes.Contains(data, []byte(text)) {
				u.t.Errorf("%s holds %q", path, text)
			}
		}
		return err
	}))
	if files == 0 {
		u.t.Error("the profile has no files to search")
	}
}

// start starts an app in the test's folder, and waits until its window is in front and readable.
func (u *user) start(class string, argv ...string) rig.App {
	u.t.Helper()
	app, err := rig.StartApp(u.dir, argv...)
	u.must(err)
	u.t.Cleanup(func() { u.close(app, class) })
	u.Switch(class)
	if class != "xterm" {
		u.Await(class, func(*host.Scene) bool { return true })
	}
	return app
}

func (u *user) close(app rig.App, class string) {
	app.Close()
	u.awaitGone(class)
}

func (u *user) awaitGone(class string) {
	rig.Await(func() error {
		windows, _ := u.Eyes.Windows(context.Background())
		if slices.ContainsFunc(windows, func(w host.Window) bool { return w.App.ID == class }) {
			return errors.New("still open")
		}
		return nil
	})
}

func (u *user) wantFile(name, want string) {
	u.t.Helper()
	if got, err := os.ReadFile(filepath.Join(u.dir, name)); err != nil || strings.TrimSuffix(string(got), "\n") != want {
		u.t.Fatalf("%s holds %q (%v), want %q", name, got, err, want)
	}
}

// site serves one page, which a test can replace, and keeps the forms that are posted to it.
type site struct {
	url string

	mu    sync.Mutex
	page  string
	posts []url.Values
	// reply answers a POST. By default it says "Saved" and the posted name.
	reply func(url.Values) string
}

// script gives a page save(), which posts its form and shows the reply without leaving.
const script = `<!doctype html><meta charset=utf-8><title>Test</title><link rel=icon href="data:,">
<script>async function save(extra) {
  const body = new URLSearchParams(document.forms[0] ? new FormData(document.forms[0]) : {});
  for (const k in extra) body.set(k, extra[k]);
  const text = await (await fetch('/', {method: 'POST', body})).text();
  if (window.out) out.textContent = text;
}</script>`

func (u *user) serve(page string) *site {
	s := &site{page: page}
	s.url = u.listen(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.ParseForm()
		s.mu.Lock()
		page, reply := s.page, s.reply
		if r.Method == http.MethodPost {
			s.posts = append(s.posts, r.PostForm)
		}
		s.mu.Unlock()
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		switch {
		case r.Method != http.MethodPost:
			fmt.Fprint(w, script+page)
		case reply != nil:
			fmt.Fprint(w, reply(r.PostForm))
		default:
			fmt.Fprint(w, "Saved "+r.PostForm.Get("name"))
		}
	}))
	u.Visit(s.url)
	return s
}

func (u *user) listen(h http.Handler) string {
	address, stop, err := rig.Serve(h)
	u.must(err)
	u.t.Cleanup(stop)
	return address + "/"
}

// change replaces the page, loads it, and forgets what was posted.
func (u *user) change(s *site, page string) {
	s.mu.Lock()
	s.page, s.posts = page, nil
	s.mu.Unlock()
	u.Visit(s.url)
}

func (s *site) answer(reply func(url.Values) string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reply = reply
}

func (s *site) posted() (out []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, form := range s.posts {
		text, _ := url.QueryUnescape(form.Encode())
		out = append(out, text)
	}
	s.posts = nil
	return out
}

// wantPosts checks all that was posted since the last check.
func (u *user) wantPosts(s *site, want ...string) {
	u.t.Helper()
	if got := s.posted(); !slices.Equal(got, want) {
		u.t.Fatalf("the site received %q, want %q", got, want)
	}
}
