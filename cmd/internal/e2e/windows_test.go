//go:build linux

package e2e

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/linux"
	"github.com/leap-app/leap/resources/practice"
)

const popup = "Leap Approval"

// The middles of the popup's buttons, from its left or right and from its foot.
const denyX, restX, allowX, buttonsY = 45, -185, -60, -62

func TestAllTheWayWithNoCommandLine(t *testing.T) {
	site := practice.New()
	u := newOpener(t)
	u.typeIn("Welcome to Leap")
	u.picture("welcome")
	u.Key("Return")
	u.gone("Welcome to Leap")
	u.Visit(u.listen(site))
	page := screen.Focus()

	u.hotkeysHeld()
	u.Key(teachKey)
	u.line("Teach", ticked)
	u.window("Leap Teaching")
	u.Fill(host.TextField, "Name", "Ann Lee")
	u.Fill(host.TextField, "Email", "ann@example.org")
	u.Click(host.Checkbox, "Vegetarian")
	u.Fill(host.Password, "Password", "first-secret")
	u.Click(host.PushButton, "Book")
	u.See("Saved Ann Lee")
	u.window("Leap Teaching")
	u.picture("teaching")
	if screen.Focus() != page {
		t.Fatalf("the keyboard is in %q while teaching", screen.Focus())
	}
	u.press("Leap Teaching", -50, 52) // Finish

	u.typeIn("Review Skill")
	u.Type("book ticket")
	u.press("Review Skill", -60, 130) // Delete, at the second step
	u.press("Review Skill", 100, -160)
	u.Key("ctrl+a")
	u.Type("guest")
	u.picture("review")
	u.press("Review Skill", -130, -34) // Try It, which needs the secret
	u.typeIn("Run book-ticket")
	u.Type("\t\ttried")
	u.Key("Return")
	u.line("– book-ticket: cancelled", enabled)
	u.typeIn("Review Skill")
	u.Key("Return")
	u.gone("Review Skill")
	if got := site.Bookings(); len(got) != 1 {
		t.Fatalf("trying it made a booking: %+v", got)
	}

	u.Key(paletteKey)
	u.typeIn("Leap Palette")
	u.Type("tick")
	u.picture("palette")
	u.Key("Return")
	u.typeIn("Run book-ticket")
	u.Type("Bo Chen\t\tsecond-secret")
	u.picture("form")
	u.Key("Return")
	u.window(popup)
	time.Sleep(armed)
	u.Key(allowKey)
	u.until("the second step asks", func() bool { w := u.waiting(); return len(w) == 1 && strings.HasPrefix(w[0].Title, "Step 2") })
	u.window("Leap Outline")
	time.Sleep(armed)
	u.picture("approval")
	if screen.Focus() != page {
		t.Fatalf("the keyboard is in %q while Leap asks", screen.Focus())
	}
	u.press(popup, restX, buttonsY)
	u.line("✓ book-ticket: verified", enabled)
	u.window("Leap Run")
	u.picture("done")
	if got, want := site.Bookings()[1:], (practice.Booking{Name: "Bo Chen", Ticket: "Standing", Password: "second-secret", Vegetarian: true}); len(got) != 1 || got[0] != want {
		t.Errorf("the site received %+v, want %+v", got, want)
	}
	if s, err := u.app().Skill(t.Context(), "book-ticket"); err != nil || len(s.Steps) != 4 || s.Parameters[0].Name != "guest" || s.Trust != "CONFIRM" {
		t.Errorf("%+v, %v", s, err)
	}
	u.neverStored("first-secret", "second-secret")

	// Opening the app again shows its toggles.
	u.leap.Bare("--app").Run()
	u.typeIn("Leap")
	u.picture("home")
	u.Key("Escape")
	u.gone("Leap")
}

func TestMenu(t *testing.T) {
	u := newUser(t)
	site := u.serve(form(nameField + saveButton))
	icons := map[string]bool{}
	state := func(words string) {
		t.Helper()
		u.line(words, func(menuLine) bool { return true })
		icons[u.icon()] = true
	}
	state("Idle")
	u.choose("Record")
	u.line("Record", ticked)
	state("Noticing")
	u.window("Leap Notice")
	u.choose("Pause")
	u.until("Record is paused", func() bool { return u.status().Paused })
	u.choose("Stop Everything")
	u.until("Record is off", func() bool { return !u.status().Recording })

	u.choose("Teach")
	state("Learning")
	u.Fill(host.TextField, "Name", "Ann")
	u.Click(host.PushButton, "Save")
	u.See("Saved Ann")
	u.choose("Teach: Finish")
	u.typeIn("Review Skill")
	u.Key("Escape") // it is saved as it stands
	u.wantPosts(site, "name=Ann")

	release := make(chan struct{})
	site.answer(func(url.Values) string { <-release; return "Saved Bo" })
	u.choose("task…")
	u.typeIn("Run task")
	u.Type("Bo")
	u.Key("Return")
	state("Waiting for your answer")
	time.Sleep(armed)
	u.choose("Run the Rest")
	state("Running task")
	u.window("Leap Run")
	u.picture("running")
	close(release)
	u.line("✓ task: verified", enabled)
	u.wantPosts(site, "name=Bo")
	if len(icons) != 5 {
		t.Errorf("five states have %d icons", len(icons))
	}

	entry := filepath.Join(os.Getenv("HOME"), ".config/autostart/leap-default.desktop")
	u.choose("Open at Login")
	u.line("Open at Login", ticked)
	if data, err := os.ReadFile(entry); err != nil || !strings.Contains(string(data), leapBin) {
		t.Errorf("%s: %v", data, err)
	}
	u.choose("Open at Login")
	u.line("Open at Login", unticked)
	u.choose("Quit")
	u.until("the app has gone", func() bool { return !u.status().Running })
}

func TestApprovalPopup(t *testing.T) {
	u, site := teachSave(t)
	page, bo := screen.Focus(), api.RunRequest{Params: map[string]string{"name": "Bo"}}
	ended := func(result func() api.RunResult, status string, posts ...string) {
		t.Helper()
		if r := result(); r.Status != status {
			t.Fatalf("want %s: %+v", status, r)
		}
		u.gone(popup)
		u.wantPosts(site, posts...)
	}

	// Keys that are being typed, and a hotkey that was down already, go past it.
	u.Click(host.TextField, "Name")
	u.Do("keydown", allowKey)
	result := u.asking(bo)
	u.window(popup)
	first := u.waiting()[0].ID
	time.Sleep(2 * armed)
	u.Do("keyup", allowKey)
	u.Key("y", "space", "Tab", "Escape")
	if w := u.waiting(); len(w) != 1 || w[0].ID != first {
		t.Fatalf("typing answered it: %+v", w)
	}
	u.press(popup, denyX, buttonsY)
	ended(result, "denied")
	if screen.Focus() != page {
		t.Errorf("a click on the popup took the keyboard to %q", screen.Focus())
	}

	result = u.asking(bo)
	u.window(popup)
	u.do(nil, "approvals", "answer", u.waiting()[0].ID, "rest")
	ended(result, "verified", "name=Bo")

	result = u.asking(bo)
	u.window(popup)
	time.Sleep(armed)
	u.press(popup, allowX, buttonsY)
	u.Do("mousemove_relative", "--", "-200", "200") // the hand moves on, which is no interruption
	ended(result, "verified", "name=Bo")

	u.do(nil, "config", "set", "approval.timeout", "1s")
	result = u.asking(bo)
	u.window(popup)
	ended(result, "denied")
}

func TestThePopupLeavesAMenuOpen(t *testing.T) {
	u, _ := teachSave(t)
	u.mousepad()
	u.Click(host.Menu, "File")
	u.Find(host.MenuItem, "New")
	result := u.asking(api.RunRequest{})
	u.window(popup)
	time.Sleep(armed)
	u.Find(host.MenuItem, "New")
	u.do(nil, "stop")
	result()
	u.Key("Escape")
}

func TestASkillCannotWorkLeap(t *testing.T) {
	u := newUser(t)
	u.serve(form(nameField))
	u.hotkeysHeld()
	dir := filepath.Join(u.leap.Home, "profiles/default/skills/task")
	u.must(os.MkdirAll(dir, 0o700))
	u.must(os.WriteFile(filepath.Join(dir, "skill.yaml"), []byte("format: 1\nname: task\nsteps:\n  - {do: key, in: {app: chromium}, key: mod+alt+shift+r}\n"), 0o600))
	if u.halts([]string{"Leap's own"}); u.status().Recording {
		t.Error("a skill switched Record on")
	}
}

func TestStopInTheRunPanel(t *testing.T) {
	u, site := teachSave(t)
	u.change(site, form(nameField)) // so that it waits for the button
	u.do(nil, "config", "set", "replay.find_timeout", "15s")
	for _, stop := range []func(){func() { u.press("Leap Run", -45, 28) }, func() { u.Key(stopKey) }} {
		u.Do("mousemove", "1150", "40") // where the panel will be: input to Leap pauses nothing
		result := u.asking(api.RunRequest{Yes: true, NoInput: true, Params: map[string]string{"name": "Bo"}})
		u.window("Leap Run")
		stop()
		if r := result(); r.Status != "cancelled" || r.StepsDone != 1 {
			t.Errorf("%+v", r)
		}
		u.gone("Leap Run")
	}
}

func TestGhostHint(t *testing.T) {
	u := newUser(t)
	site := u.serve(`<body onkeydown="if (event.key.length > 1 && event.key != 'Shift') save({name: event.key})" onclick="if (event.target.id == 'under') save({name: 'click'})">
		<div id=under style="height:200px"><input aria-label=Name style="width:40px;border:0;margin:50px"></div>`)
	u.Fill(host.TextField, "Name", "Ann")
	field, page := u.Find(host.TextField, "Name"), screen.Focus()
	hint := func(act func(at host.Rect), outcome string, posts ...string) {
		t.Helper()
		done := make(chan api.HintEnd, 1)
		go func() {
			end, err := u.app().Hint(t.Context(), api.Hint{Text: "Ann Lee, from row 3", Seconds: 15})
			if done <- end; err != nil {
				t.Error(err)
			}
		}()
		at := u.window("Leap Hint")
		if !at.Center().Near(field.Center(), 150) || at.X < field.X+15 || at.Y > field.Center().Y || screen.Focus() != page {
			t.Errorf("the hint is at %+v, the field at %+v, and the keyboard in %q", at, field, screen.Focus())
		}
		act(at)
		if end := <-done; end.Outcome != outcome {
			t.Errorf("it was %s, not %s", end.Outcome, outcome)
		}
		u.gone("Leap Hint")
		u.Key("F2") // all that the page heard comes before this
		var heard []string
		u.until("the page hears keys", func() bool { heard = append(heard, site.posted()...); return slices.Contains(heard, "name=F2") })
		if !slices.Equal(heard, append(posts, "name=F2")) {
			t.Errorf("the page heard %q, want %q", heard, posts)
		}
	}
	hint(func(host.Rect) { u.picture("hint"); u.Key("Tab") }, api.HintAccepted)
	hint(func(host.Rect) { u.Key("Escape") }, api.HintDismissed)
	hint(func(host.Rect) { u.Key("End") }, api.HintDropped, "name=End")
	hint(func(at host.Rect) { u.ClickAt(at.Center()) }, api.HintDropped, "name=click")
	u.Key("Tab")
	u.until("Tab reaches the page again", func() bool { return slices.Contains(site.posted(), "name=Tab") })
}

func TestSettingsAndHotkeyConflicts(t *testing.T) {
	other, err := linux.OpenCatcher()
	if err != nil {
		t.Fatal(err)
	}
	release, err := other.Hotkey("mod+alt+shift+r", func() {})
	if err != nil {
		t.Fatal(err)
	}
	defer release()
	u := newUser(t)
	u.serve(form(nameField))
	u.line("⚠ The hotkey for Record", enabled)

	u.choose("Settings")
	first := u.typeIn("Leap Settings")
	u.Key("Escape")
	u.gone("Leap Settings")
	u.choose("Settings")
	if again := u.typeIn("Leap Settings"); again != first {
		t.Errorf("it was at %+v, and came back at %+v", first, again)
	}
	u.picture("settings")
	u.press("Leap Settings", 300, 84)
	u.Key("ctrl+a")
	u.Type("Ctrl+Alt+K\t\t\t\t\t\tmousepad, Signal\t7\t")
	u.Key("Escape")
	u.gone("Leap Settings")
	u.line("Record  (Ctrl+Alt+K)", unticked)
	for key, want := range map[string]string{"privacy.sensitive_apps": "mousepad,Signal\n", "record.keep_days": "7\n"} {
		u.until(key+" is saved", func() bool { out, _ := u.leap.Command("config", "get", key).Output(); return string(out) == want })
	}
	u.Key("ctrl+alt+k")
	u.line("Record", ticked)
	if slices.ContainsFunc(u.menu(), func(l menuLine) bool { return strings.HasPrefix(l.label, "⚠") }) {
		t.Errorf("the conflict is still reported: %+v", u.menu())
	}
}

func TestALinkAlwaysAsks(t *testing.T) {
	u, site := teachSave(t)
	for range 5 { // up to AUTO
		u.run("name=Cy")
		u.run("name=Di")
	}
	site.posted()
	u.do(nil, "open", "leap://run/task?name=Zo%C3%AB%20%26%20Bo")
	u.window(popup)
	if w := u.waiting(); !strings.Contains(w[0].By, "link") || !strings.Contains(strings.Join(w[0].Details, ""), "Zoë & Bo") {
		t.Errorf("%+v", w)
	}
	u.wantPosts(site)
	time.Sleep(armed)
	u.Key(allowKey)
	u.See("Saved Zoë & Bo")
	u.wantPosts(site, "name=Zoë & Bo")
}

func TestRecord(t *testing.T) {
	u := newUser(t)
	site := u.serve(form(nameField + `<label>Notes <input name=notes></label><label>Password <input type=password></label>` + saveButton))
	held := func() int { h, _ := u.app().History(t.Context()); return h.Actions }
	stored := func(text string) bool {
		db, _ := os.ReadFile(filepath.Join(u.leap.Home, "profiles/default/history/history.db"))
		log, _ := os.ReadFile(filepath.Join(u.leap.Home, "profiles/default/history/history.db-wal"))
		return strings.Contains(string(db)+string(log), text)
	}
	u.Fill(host.TextField, "Name", "before")
	u.hotkeysHeld()
	u.Key(recordKey)
	u.line("Record", ticked)
	u.do(nil, "daemon", "restart")
	u.do(nil, "record", "on") // it is, and this returns once it is watching

	u.Key("ctrl+shift+n")
	u.See("Incognito")
	u.Do("type", "--delay", "1", site.url)
	u.Key("Return")
	u.Fill(host.TextField, "Notes", "in-private")
	u.Key("ctrl+w")
	u.Await("the first window", func(s *host.Scene) bool { return !strings.Contains(s.Nodes[0].Name, "Incognito") })

	u.Fill(host.TextField, "Notes", "card 4111 1111 1111 1111 code 492817")
	u.Fill(host.Password, "Password", "hunter-two")
	u.Fill(host.TextField, "Name", "-noticed")
	u.until("the typing is kept", func() bool { return stored("-noticed") })
	u.neverStored("in-private", "1111 1111", "492817", "hunter-two")

	u.do(nil, "history", "erase")
	if u.do(nil, "record", "off"); held() != 0 {
		t.Errorf("%d actions are left", held())
	}
	u.neverStored("-noticed")
}

func TestSelfTest(t *testing.T) {
	u := newUser(t)
	t.Cleanup(func() { // the editor stays open, as it would for a person
		windows, _ := u.Eyes.Windows(t.Context())
		for _, w := range windows {
			if p, err := os.FindProcess(w.PID); err == nil && w.App.ID == "mousepad" {
				p.Kill()
			}
		}
		u.awaitGone("mousepad")
	})
	u.do(nil, "config", "set", "visual.track_enabled", "true")
	var report api.Report
	u.do(&report, "doctor", "--self-test")
	count := map[string]int{}
	for _, check := range report.Checks {
		count[check.Name]++
	}
	if count["window"] != 13 || count["symbols"] != 1 || count["picture"] != 1 || count["replay"] != 1 {
		t.Errorf("%+v", report)
	}
	if skills, _ := u.app().Skills(t.Context()); len(skills) > 0 {
		t.Errorf("it left %+v", skills)
	}
}
