//go:build linux

package e2e

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/cua"
	"github.com/leap-app/leap/resources/practice"
)

// useDriver names the real cua-driver, which `make setup` fetches.
func (u *user) useDriver() {
	u.t.Helper()
	path, err := rig.Driver(root)
	u.must(err)
	u.do(nil, "config", "set", "host.cua_path", path)
}

// driver returns the process ids of the app and of its one cua-driver.
func (u *user) driver() (app, driver int) {
	u.t.Helper()
	var status api.Status
	u.do(&status, "status")
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	var found []int
	for _, path := range stats {
		stat, _ := os.ReadFile(path)
		if f := strings.Fields(string(stat)); len(f) > 3 && f[1] == "(cua-driver)" && f[2] != "Z" && f[3] == strconv.Itoa(status.PID) {
			pid, _ := strconv.Atoi(f[0])
			found = append(found, pid)
		}
	}
	if len(found) != 1 {
		u.t.Fatalf("the app's drivers are %v, want one", found)
	}
	return status.PID, found[0]
}

func (u *user) awaitExit(pid int) {
	u.t.Helper()
	u.must(rig.Await(func() error {
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil && !bytes.Contains(stat, []byte(") Z ")) {
			return fmt.Errorf("process %d lives on", pid)
		}
		return nil
	}))
}

// seat says where the person is: their pointer and their window.
func (u *user) seat() string {
	u.t.Helper()
	out, err := exec.Command("xdotool", "getmouselocation").Output()
	windows, listed := u.Eyes.Windows(context.Background())
	u.must(errors.Join(err, listed))
	front, _ := host.Front(windows)
	return fmt.Sprint(strings.Fields(string(out))[:2], " in ", front.App.ID)
}

func (u *user) wantSeat(want string) {
	u.t.Helper()
	u.must(rig.Await(func() error {
		if got := u.seat(); got != want {
			return fmt.Errorf("the person is left at %s, not %s", got, want)
		}
		return nil
	}))
}

// throughDriver fails if an action had to go round the driver.
func (u *user) throughDriver() {
	u.t.Helper()
	if log, err := os.ReadFile(filepath.Join(u.leap.Home, "profiles/default/leap.log")); err != nil || bytes.Contains(log, []byte("goes round")) {
		u.t.Errorf("not every action went through the driver (%v)", err)
	}
}

func TestDriverFillsAWebFormAndGivesTheFrontBack(t *testing.T) {
	u := newUser(t)
	u.useDriver()
	site := practice.New()
	u.Visit(u.listen(site))
	u.teach(func() {
		u.Fill(host.TextField, "Name", "Ann Lee")
		u.Fill(host.TextField, "Email", "ann@example.org")
		u.Key("Tab", "Down")
		u.Click(host.Checkbox, "Vegetarian")
		u.Type("\t\t03052030")
		u.Fill(host.Password, "Password", "taught-s3cret")
		u.Click(host.PushButton, "Book")
		u.See("Saved Ann Lee")
	})
	u.Fill(host.TextField, "Name", "to be replaced")
	u.mousepad()
	u.Do("mousemove", "7", "9")
	seat := u.seat()

	// With --no-input, one key of the driver's that passed for the person's would halt the run.
	want := practice.Booking{Name: "Zoë 李", Email: "Z+1@example.org", Ticket: "Balcony", Date: "2031-12-01", Password: "Other-s3cret!", Vegetarian: true}
	u.do(nil, append(runArgs([]string{"name=" + want.Name, "email=" + want.Email, "ticket=" + want.Ticket, "date=" + want.Date, "password=" + want.Password}), "--background")...)
	wantBooking(u, site, 2, want)
	u.wantSeat(seat)
	u.Await("an empty editor", func(s *host.Scene) bool { return s.Focus() >= 0 && s.Nodes[s.Focus()].Value == "" })
	u.throughDriver()
	u.neverStored("s3cret")
}

func TestDriverWorksBehindAPersonWhoIsTyping(t *testing.T) {
	u := newUser(t)
	u.useDriver()
	u.do(nil, "config", "set", "host.backend", "cua")
	rows := ""
	for _, name := range []string{"Ann", "Bob", "Cy"} {
		rows += fmt.Sprintf(`<tr><td>%s<td><button onclick="save({name: '%[1]s'})">Invite</button>`, name)
	}
	site := u.serve(`<table>` + rows + `</table><a href="#">Help</a><p id=out>`)
	ask := func(file string) {
		u.start("zenity", "sh", "-c", "zenity --forms --title=Account --add-entry=User --add-password=Password --add-combo=Plan --combo-values='Free|Pro|Team' >"+file)
		u.Do("getactivewindow", "windowmove", "900", "600")
	}
	ask("taught")
	u.teach(func() {
		u.Switch("chromium")
		u.ClickIn("Bob", "Invite")
		u.See("Saved Bob")
		u.Switch("zenity")
		u.Fill(host.TextField, "User", "ann")
		u.Fill(host.Password, "Password", "taught-s3cret")
		u.Click(host.Choice, "Plan")
		u.Do("sleep", "0.3", "key", "Down", "Return")
		u.Click(host.PushButton, "OK")
		u.awaitGone("zenity")
	})
	u.wantPosts(site, "name=Bob")
	u.Visit(site.url)
	ask("run")
	u.mousepad()
	u.Click(host.TextArea, "")
	seat := u.seat()

	var result api.RunResult
	done := make(chan error, 1)
	go func() {
		done <- u.leap.Do(&result, runArgs([]string{"user=Zoë 李", "password=öther-s3cret", "plan=Team"})...)
	}()
	typed := ""
	for len(done) == 0 {
		u.Do("click", "1", "key", "ctrl+End", "x", "Escape")
		typed += "x"
	}
	u.must(<-done)
	u.awaitGone("zenity")
	u.wantPosts(site, "name=Bob")
	u.wantFile("run", "Zoë 李|öther-s3cret|Team")
	u.wantSeat(seat)
	u.Await("all that the person typed", func(s *host.Scene) bool { return s.Focus() >= 0 && s.Nodes[s.Focus()].Value == typed })
	if result.Status != "verified" {
		t.Errorf("%+v", result)
	}
	u.throughDriver()
	u.neverStored("s3cret")
}

func TestDriverWithMenusAndAFileDialog(t *testing.T) {
	u := newUser(t)
	u.useDriver()
	u.mousepad()
	u.teach(func() {
		u.Type("taught")
		u.Click(host.Menu, "File")
		u.Click(host.MenuItem, "Save As...")
		u.saveAs(filepath.Join(u.dir, "a.txt"))
		u.Click(host.PushButton, "Save")
		u.See("a.txt")
	})
	u.Switch("chromium")
	// If filling Name sent the dialog, as the driver's set_value does, there would be no Save to press.
	u.do(nil, append(runArgs([]string{"text=Grüße,\nBo", "name=" + filepath.Join(u.dir, "b.txt")}), "--background")...)
	u.wantFile("b.txt", "taughtGrüße,\nBo")
	u.throughDriver()
}

func TestDriversLife(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "s3cret") // of the app, and of each caller
	t.Setenv("CUA_DRIVER_RS_TELEMETRY_ENABLED", "true")
	u := newUserBy(t, func(l rig.Leap) error { return l.Do(nil, "daemon", "start") })
	const row = `<tr><td>%s<td>Guest<td><button onclick="save({name: '%[1]s'})">Add</button>`
	page := `<table><tr><th>Name<th>Role<th>Action` + fmt.Sprintf(row, "Ann") + fmt.Sprintf(row, "Bob") + `</table><a href="#">Help</a><p id=out>`
	site := u.serve(page)
	u.teach(func() {
		u.ClickIn("Ann", "Add")
		u.See("Saved Ann")
	})
	u.wantPosts(site, "name=Ann")
	doctor := func(wantOK bool, words string) {
		t.Helper()
		var report api.Report
		_, err := u.leap.JSON(&report, "doctor")
		i := slices.IndexFunc(report.Checks, func(c api.Check) bool { return c.Name == "cua-driver" })
		if u.must(err); i < 0 || report.Checks[i].OK != wantOK || !strings.Contains(report.Checks[i].Detail, words) {
			t.Fatalf("doctor says %+v, want %t and %q", report, wantOK, words)
		}
	}
	u.do(nil, "config", "set", "host.cua_path", filepath.Join(u.dir, "missing"))
	doctor(true, "pipx install cua-driver")
	u.do(nil, "config", "set", "host.backend", "cua")
	doctor(false, "pipx install cua-driver")
	if r, code := u.try(); code != 1 || r.OK {
		t.Fatalf("with no driver: exit %d, %+v", code, r)
	}
	u.useDriver()
	doctor(true, cua.Version)

	_, first := u.driver()
	environ, err := os.ReadFile(fmt.Sprintf("/proc/%d/environ", first))
	u.must(err)
	env := strings.Split(string(environ), "\x00")
	for _, want := range []string{"CUA_DRIVER_EMBEDDED=1", "CUA_DRIVER_RS_TELEMETRY_ENABLED=false", "CUA_DRIVER_RS_UPDATE_CHECK=false"} {
		if !slices.Contains(env, want) || bytes.Contains(environ, []byte("s3cret")) || bytes.Contains(environ, []byte("LEAP_")) {
			t.Fatalf("the driver's environment is %q", env)
		}
	}

	// It dies as its click lands, before or after it has answered. Either way there is no second click.
	site.answer(func(form url.Values) string {
		syscall.Kill(first, syscall.SIGKILL)
		return "Saved " + form.Get("name")
	})
	if r, _ := u.try("name=Bob"); r.Status != "verified" && !strings.Contains(r.Error, "look before you run it again") {
		t.Fatalf("%+v", r)
	}
	u.awaitExit(first)
	u.wantPosts(site, "name=Bob")
	site.answer(nil)

	// The next run has a new driver. Its button shows only under the real pointer.
	u.Do("mousemove", "7", "9")
	u.change(site, `<style>button{visibility:hidden} tr:hover button{visibility:visible}</style>`+page)
	u.run("name=Bob")
	u.wantPosts(site, "name=Bob")

	app, second := u.driver()
	u.must(errors.Join(syscall.Kill(second, syscall.SIGSTOP), syscall.Kill(app, syscall.SIGKILL))) // it cannot even see its input end
	u.awaitExit(second)
	u.awaitExit(app)
	u.do(nil, "daemon", "start")
}
