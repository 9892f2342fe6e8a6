//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/host"
)

const (
	nameField  = `<label>Name <input name=name id=f-77></label> `
	saveButton = `<button id=btn-1041>Save</button>`
)

func form(controls string) string {
	return `<form onsubmit="save();return false">` + controls + `</form><p id=out></p>`
}

// teachSave teaches "fill Name, press Save" on a page of its own.
func teachSave(t *testing.T) (*user, *site) {
	u := newUser(t)
	site := u.serve(form(nameField + saveButton))
	s := u.teach(func() {
		u.Fill(host.TextField, "Name", "Ann")
		u.Click(host.PushButton, "Save")
		u.See("Saved Ann")
	})
	u.wantSteps(s, "Fill Name with {{name}}", "Press Save")
	u.wantPosts(site, "name=Ann")
	return u, site
}

func TestChangedPages(t *testing.T) {
	u, site := teachSave(t)
	u.impatient()
	for _, c := range []struct {
		name, page string
		halt       []string // nil if the run must succeed
		posts      []string
	}{
		{"generated ids", form(`<button id=btn-2213>Save</button><label>Name <input name=name id=f-3></label>`), nil, []string{"name=Bo"}},
		{"the button comes late", form(nameField + `<script>setTimeout(() => document.forms[0].insertAdjacentHTML('beforeend', '<button>Save</button>'), 600)</script>`), nil, []string{"name=Bo"}},
		{"far below many rows", form(nameField + strings.Repeat("<p>filler <a href=#>link</a></p>", 600) + saveButton), nil, []string{"name=Bo"}},
		{"Help stands in its place", form(nameField + `<button id=btn-1041>Help</button>`), []string{"step 2", `"Save"`, `"Help"`}, nil},
		{"two of them", form(nameField + saveButton + `<button>Save</button>`), []string{"step 2", "ambiguous"}, nil},
		{"disabled", form(nameField + `<button disabled>Save</button>`), []string{"step 2", "disabled"}, nil},
		{"covered", form(nameField+saveButton) + `<div style="position:fixed;inset:0;background:#0008"><button>Accept all</button></div>`, []string{"step 2", "covers"}, nil},
		{"the field keeps its old value", form(`<label>Name <input name=name value=Old oninput="this.value='Old'"></label>` + saveButton), []string{"step 1", `"Bo"`, `"Old"`}, nil},
		{"the field reverts on losing focus", form(`<label>Name <input name=name onblur="this.value='Old'"></label>` + saveButton), []string{`"Bo"`, `"Old"`}, nil},
		{"the field shows the value but the app keeps the old one", `<label>Name <input></label><button onclick="save({name:'Old'})">Save</button><p id=out>`,
			[]string{"step 2", `"Saved Bo"`, `"Saved Old"`}, []string{"name=Old"}},
		{"the button does nothing", form(nameField + `<button type=button>Save</button>`), []string{"step 2", "Saved Bo"}, nil},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := &user{u.Person, t, u.leap, u.dir}
			if u.change(site, c.page); c.halt == nil {
				u.run("name=Bo")
			} else {
				u.halts(c.halt, "name=Bo")
			}
			u.wantPosts(site, c.posts...)
		})
	}
}

func TestRejectedSaveHaltsAndCostsTrust(t *testing.T) {
	u, site := teachSave(t)
	u.impatient()
	u.run("name=Bo")
	site.answer(func(form url.Values) string { return "Not saved " + form.Get("name") })
	u.halts([]string{"Saved Cy", "Not saved Cy"}, "name=Cy")
	var s api.Skill
	if u.do(&s, "skills", "show", "task"); s.Trust != "STEP" {
		t.Errorf("trust is %s after a wrong effect", s.Trust)
	}

	// What an earlier run left on the screen is no proof of this one.
	u.change(site, `<label>Name <input></label><button>Save</button><p>Saved Di</p>`)
	if r, _ := u.try("name=Di"); r.Status == "verified" {
		t.Errorf("a stale message passed for an effect: %+v", r)
	}
}

func TestClickOnAPageThatChangesAtOnce(t *testing.T) {
	u := newUser(t)
	page := `<p>It is <span id=clock></span></p><script>setInterval(() => clock.textContent = Date.now(), 100)</script>
		<div id=box><button onmousedown="save({name:'first'});box.innerHTML='<button onclick=save({name:0})>Undo</button>'">Archive</button></div><p id=out>`
	site := u.serve(page)
	s := u.teach(func() {
		u.Click(host.PushButton, "Archive")
		u.See("Saved first")
	})
	u.wantSteps(s, "Press Archive")
	u.change(site, page)
	u.run()
	u.wantPosts(site, "name=first")
}

func TestComposedInput(t *testing.T) {
	u := newUser(t)
	layout(u, "de")
	site := u.serve(form(nameField + saveButton))
	s := u.teach(func() {
		u.Fill(host.TextField, "Name", "a@b ") // with AltGr
		u.Compose("日本語")
		u.Click(host.PushButton, "Save")
		u.See("Saved a@b 日本語")
	})
	u.wantSteps(s, "Fill Name with {{name}}", "Press Save")
	if got := *s.Parameters[0].Example; got != "a@b 日本語" {
		t.Errorf("the step holds %q", got)
	}
	u.run("name=yz@[ß]€")
	u.wantPosts(site, "name=a@b 日本語", "name=yz@[ß]€")
}

func layout(u *user, args ...string) {
	set := func(args ...string) {
		u.Key("Shift_L") // the layout is set on the keyboard that was used last
		if out, err := exec.Command("setxkbmap", args...).CombinedOutput(); err != nil {
			u.t.Fatalf("setxkbmap: %v: %s", err, out)
		}
	}
	set(args...)
	u.t.Cleanup(func() { u.Err = nil; set("us", "-variant", "") })
}

// copyFromOutside owns the clipboard until the test ends.
func copyFromOutside(u *user, target string, data []byte) {
	path := filepath.Join(u.t.TempDir(), "clip")
	u.must(os.WriteFile(path, data, 0o600))
	app, err := rig.StartApp(u.dir, "xclip", "-quiet", "-selection", "clipboard", "-t", target, path)
	u.must(err)
	u.t.Cleanup(app.Close)
	u.must(rig.Await(func() error {
		if !bytes.Equal(pasted(target), data) {
			return fmt.Errorf("xclip does not own the clipboard")
		}
		return nil
	}))
}

func pasted(target string) []byte {
	out, _ := exec.Command("xclip", "-o", "-selection", "clipboard", "-t", target).Output()
	return out
}

func TestShortcutsFollowTheLayout(t *testing.T) {
	u := newUser(t)
	page := `<h1>Drop zone</h1><p id=out></p><script>addEventListener('paste', e => save({name: e.clipboardData.getData('text').length}))</script>`
	site := u.serve(page)
	copyFromOutside(u, "UTF8_STRING", []byte("four"))
	s := u.teach(func() {
		u.Click(host.Text, "Drop zone")
		u.Key("ctrl+v")
		u.See("Saved 4")
	})
	u.wantSteps(s, "Press Ctrl+V in chromium")
	for _, keymap := range [][]string{{"us", "-variant", "dvorak"}, {"fr", "-variant", ""}, {"fr", "-variant", "bepo"}} {
		u.change(site, page)
		layout(u, keymap...)
		u.run()
		u.wantPosts(site, "name=4")
	}
}

func TestTypingLeavesClipboardAndCapsLockAlone(t *testing.T) {
	u, site := teachSave(t)
	image := append([]byte("\x89PNG\r\n\x1a\n"), bytes.Repeat([]byte{0, 1, 2}, 999)...)
	copyFromOutside(u, "image/png", image)
	u.Key("Caps_Lock")
	u.run("name=Zoë Mixed 李")
	u.wantPosts(site, "name=Zoë Mixed 李")
	if !bytes.Equal(pasted("image/png"), image) {
		t.Error("the clipboard lost its image")
	}
	u.Click(host.TextField, "Name", "--repeat", "3", "--delay", "30", "1")
	u.Key("38", "Caps_Lock", "Return") // the key that is A
	u.See("Saved A")
}

func TestSecretsNeverReachTheDisk(t *testing.T) {
	bothWays(t, func(t *testing.T, u *user) {
		u.serve(`<p>Your first password is <b>Shown4711x</b></p><form><input name=user aria-label=User>
			<input type=password name=old aria-label="Old password"><input type=password name=secret2 aria-label="New password">
			<input type=password name=third aria-label=Again><button>Change</button></form>
			<script>if (location.search) { document.title = location.href; document.write('<p>Changed to ' + new URLSearchParams(location.search).get('secret2')) }</script>`)
		u.start("xterm", "xterm", "-geometry", "40x5+1000+700", "-e", "cat")
		u.Switch("chromium")
		s := u.teach(func() {
			u.Fill(host.TextField, "User", "ann")
			u.Click(host.Text, "Shown4711x", "--repeat", "2", "--delay", "40", "1")
			u.Do("sleep", "0.4", "key", "ctrl+c")
			u.Click(host.Password, "Old password")
			u.Key("ctrl+v", "Tab")
			u.Type("Typed0815y")
			copyFromOutside(u, "UTF8_STRING", []byte("Outside99z"))
			u.Click(host.Password, "Again")
			u.Key("ctrl+v")
			u.Click(host.PushButton, "Change")
			u.See("Changed to Typed0815y")
			u.Switch("xterm")
			u.Type("leap teach stop Terminal55w\n")
		})
		u.wantSteps(s, "Fill User with {{user}}", "Fill Old password with {{old_password}}", "Fill New password with {{new_password}}", "Fill Again with {{again}}", "Press Change")
		u.neverStored("Shown4711x", "Typed0815y", "Outside99z", "Terminal55w")
	})
}

func TestRulesAndPause(t *testing.T) {
	u := newUser(t)
	u.mousepad()
	u.serve(form(nameField + `<label>Other <input name=other></label>` + saveButton))
	s := u.teach(func() {
		u.Fill(host.TextField, "Name", "Withheld")
		u.do(nil, "teach", "pause")
		u.Fill(host.TextField, "Other", "WhilePaused")
		u.do(nil, "teach", "resume")
		u.Switch("mousepad")
		u.Type("InDeniedApp")
		u.Switch("chromium")
		u.Click(host.PushButton, "Save")
		u.See("Saved Withheld")
	}, "--field", "mousepad:*:deny", "--field", "chromium:127.0.0.1:structural")
	u.wantSteps(s, "Fill Name with {{name}}", "Press Save")
	u.neverStored("Withheld", "WhilePaused", "InDeniedApp", "mousepad")
}

func TestAppWithNoElementsIsReportedAtOnce(t *testing.T) {
	u := newUser(t)
	app, err := rig.StartApp(u.dir, "env", "NO_AT_BRIDGE=1", "galculator")
	u.must(err)
	defer u.close(app, "galculator")
	u.Switch("galculator")
	var started api.Teaching
	if u.do(&started, "teach", "start"); !strings.Contains(fmt.Sprint(started.Warnings), "exposes no elements") {
		t.Errorf("no warning at the start: %+v", started)
	}
	u.Type("31337")
	var failure api.Error
	if code, err := u.leap.JSON(&failure, "teach", "stop"); code != 1 || !strings.Contains(failure.Message, "exposes no elements") {
		t.Errorf("exit %d, %v, %v", code, failure.Message, err)
	}
	u.neverStored("31337")
}

func (u *user) killApp() {
	var status api.Status
	u.do(&status, "status")
	u.must(syscall.Kill(status.PID, syscall.SIGKILL))
}

func TestKillWhileTeaching(t *testing.T) {
	u := newUser(t)
	site := u.serve(form(nameField + saveButton))
	var started api.Teaching
	u.do(&started, "teach", "start", "--name", "task")
	u.Fill(host.TextField, "Name", "Ann")
	u.Click(host.PushButton, "Save")
	u.See("Saved Ann")
	u.must(rig.Await(func() error { // the effect is on disk, with no word from the person
		data, _ := os.ReadFile(filepath.Join(u.leap.Home, "profiles/default/leap.db-wal"))
		if !bytes.Contains(data, []byte("Saved Ann")) {
			return fmt.Errorf("the demonstration is not being saved as it goes")
		}
		return nil
	}))
	u.killApp()
	var s api.Skill
	u.do(&s, "relearn", started.Trajectory)
	u.wantSteps(s, "Fill Name with {{name}}", "Press Save")
	u.run("name=Bo")
	u.wantPosts(site, "name=Ann", "name=Bo")
}

// stall makes the site hold its answer to a POST. It returns a channel that
// closes when one comes, and a function that lets the answer go.
func stall(s *site) (<-chan struct{}, func()) {
	arrived, release := make(chan struct{}), make(chan struct{})
	s.answer(func(form url.Values) string {
		s.answer(nil)
		close(arrived)
		<-release
		return "Saved " + form.Get("name")
	})
	return arrived, func() { close(release) }
}

func TestKillDuringARunRepeatsNothing(t *testing.T) {
	u, site := teachSave(t)
	arrived, release := stall(site)
	run := u.leap.Command(runArgs([]string{"name=Bo"})...)
	u.must(run.Start())
	<-arrived
	u.killApp()
	release()
	if run.Wait() == nil {
		t.Error("the run's command succeeded though the app was killed")
	}
	var audit []api.AuditRecord
	u.do(&audit, "skills", "audit", "task")
	if last := audit[len(audit)-1]; last.Result != "halted" || !strings.Contains(last.Text, "step 2 (Press Save) may or may not have happened") {
		t.Errorf("the audit trail ends in %+v", last)
	}
	u.run("name=Cy")
	u.wantPosts(site, "name=Bo", "name=Cy")
}

func TestHungAppCostsATimeOut(t *testing.T) {
	u, site := teachSave(t)
	u.impatient()
	other := u.start("galculator", "galculator")
	other.Signal(syscall.SIGSTOP)
	u.run("name=Bo") // another app's hang is no matter

	browser.Signal(syscall.SIGSTOP)
	r, code := u.try("name=Cy")
	browser.Signal(syscall.SIGCONT)
	if code != 3 || !strings.Contains(r.Error, "not responding") {
		t.Errorf("exit %d: %+v", code, r)
	}
	u.run("name=Di")
	u.wantPosts(site, "name=Bo", "name=Di")
}

func TestPersonsInputPausesARun(t *testing.T) {
	u := newUser(t)
	page := form(nameField+saveButton) + `<button onclick="save({name:'second'})">Finish</button>`
	site := u.serve(page)
	u.teach(func() {
		u.Fill(host.TextField, "Name", "Ann")
		u.Click(host.PushButton, "Save")
		u.See("Saved Ann")
		u.Click(host.PushButton, "Finish")
		u.See("Saved second")
	})
	for _, c := range []struct {
		interrupt, flag, answer, status string
		posts                           []string
	}{
		{"key Escape", "--no-input", "", "halted", []string{"name=Bo"}},
		{"key Escape", "--yes", "s\n", "cancelled", []string{"name=Bo"}},
		{"mousemove 600 600 click 1", "--yes", "r\n", "verified", []string{"name=Bo", "name=second"}},
	} {
		u.change(site, page)
		arrived, release := stall(site)
		run := u.leap.Command("run", "--skill", "task", "--yes", "--json", "--param", "name=Bo", c.flag)
		var out bytes.Buffer
		run.Stdin, run.Stdout = strings.NewReader(c.answer), &out
		u.must(run.Start())
		<-arrived
		u.Do(strings.Fields(c.interrupt)...)
		release()
		run.Wait()
		var r api.RunResult
		if err := json.Unmarshal(out.Bytes(), &r); err != nil || r.Status != c.status {
			t.Errorf("%+v ended in %s", c, &out)
		}
		u.wantPosts(site, c.posts...)
	}
}

func TestOneProfileAtATimeHasTheDesktop(t *testing.T) {
	u, other := newUser(t), newUser(t)
	u.do(nil, "teach", "start")
	var failure api.Error
	if code, _ := other.leap.JSON(&failure, "teach", "start"); code != 1 || !strings.Contains(failure.Message, u.leap.Home) {
		t.Errorf("exit %d: %s", code, failure.Message)
	}
	u.do(nil, "teach", "cancel")
	other.do(nil, "teach", "start")
}

func TestSecretsGoToTheSystemKeyring(t *testing.T) {
	u := newUser(t)
	keyring := exec.Command("gnome-keyring-daemon", "--foreground", "--unlock", "--components=secrets")
	keyring.Stdin = strings.NewReader("test")
	u.must(keyring.Start())
	stop := func() { keyring.Process.Kill(); keyring.Wait() }
	defer stop()
	u.must(rig.Await(func() error {
		var report api.Report
		if u.leap.JSON(&report, "doctor"); !strings.Contains(fmt.Sprint(report), "system's keyring") {
			return fmt.Errorf("doctor does not see the keyring: %+v", report)
		}
		return nil
	}))
	u.do(nil, "config", "secret", "set", "bank/pin", "in-the-keyring")
	var secret api.Secret
	if u.do(&secret, "config", "secret", "get", "bank/pin", "--reveal"); secret.Value != "in-the-keyring" {
		t.Errorf("got %+v", secret)
	}
	u.neverStored("in-the-keyring", "sealed")
	stop()
	var failure api.Error
	if code, _ := u.leap.JSON(&failure, "config", "secret", "get", "bank/pin"); code != 1 || !strings.Contains(failure.Message, "keyring") {
		t.Errorf("exit %d: %s", code, failure.Message)
	}
}
