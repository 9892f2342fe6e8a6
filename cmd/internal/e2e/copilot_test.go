//go:build linux

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
)

const (
	hintPanel   = "Leap Hint"
	acceptChord = "ctrl+alt+shift+Return"
	signUpForm  = `<form onsubmit="save().then(() => reset()); return false">` + nameRow + emailRow + `<button>Save</button></form><p id=out>`
)

func guestRow(n int) []string {
	return []string{fmt.Sprint("Guest ", n), fmt.Sprintf("g%d@example.org", n)}
}

// hint waits until the copilot's hint with a text is on screen, and has been for long enough to be accepted.
func (u *user) hint(text string) {
	u.t.Helper()
	var last api.LastHint
	defer func() { u.t.Logf("%+v", last) }()
	u.until("the hint "+text+" shows", func() bool {
		last, _ = u.app().LastHint(u.t.Context())
		_, showing := screen.Window(hintPanel)
		return showing && last.Text == text && last.Outcome == ""
	})
	time.Sleep(armed)
}

func (u *user) awaitValue(value string) {
	u.Await(value, func(s *host.Scene) bool {
		i := s.Focus()
		return i >= 0 && s.Nodes[i].Value == value
	})
}

// copyTwoRows does two rows by hand. fetch copies a cell, and comes back to the form.
func (u *user) copyTwoRows(fetch func(row, column int)) {
	for row := 1; row <= 2; row++ {
		for column, label := range []string{"Name", "Email"} {
			fetch(row, column)
			u.Click(host.TextField, label)
			u.Key("ctrl+v")
			u.awaitValue(guestRow(row)[column])
		}
		u.Click(host.PushButton, "Save")
		u.See("Saved " + guestRow(row)[0])
	}
}

func (u *user) awaitClipboard(text string) {
	u.t.Helper()
	u.until(text+" is copied", func() bool {
		clip, _ := u.Eyes.Clipboard(u.t.Context())
		return strings.Contains(clip.Text, text)
	})
}

// acceptTheRest takes the hint for the third row's first value, and then the offer for all that is left.
func (u *user) acceptTheRest(s *site, rows int) {
	u.t.Helper()
	u.Click(host.TextField, "Name")
	u.hint("Guest 3")
	u.picture("copilot-value")
	u.neverStored("g1@example.org", "g4@example.org")
	u.Key("Tab")
	u.awaitValue("Guest 3")
	u.hint(fmt.Sprintf("Do the other %d rows", rows-2))
	u.picture("copilot-offer")
	u.Key(acceptChord)
	u.window(popup)
	time.Sleep(armed)
	u.picture("copilot-approval")
	u.Key(allowKey)
	var want []string
	for row := 1; row <= rows; row++ {
		want = append(want, fmt.Sprintf("email=%s&name=%s", guestRow(row)[1], guestRow(row)[0]))
		u.until(fmt.Sprint("row ", row, " is saved"), func() bool { s.mu.Lock(); defer s.mu.Unlock(); return len(s.posts) >= row })
	}
	u.line("✓ test: verified", enabled)
	u.wantPosts(s, want...)
}

// E2E_ROWS gives a longer trial.
func TestCopilotFinishesRowsFromCalc(t *testing.T) {
	u := newUser(t)
	rows := max(u.setting("E2E_ROWS", 0), 5)
	line := func(attributes string, cells ...string) string {
		return `<table:table-row ` + attributes + `><table:table-cell><text:p>` + strings.Join(cells, `</text:p></table:table-cell><table:table-cell><text:p>`) + `</text:p></table:table-cell></table:table-row>`
	}
	table := line("", "Who", "Address")
	for row := 1; row <= rows; row++ {
		if table += line("", guestRow(row)...); row == 3 {
			table += line(`table:visibility="collapse"`, "Hidden", "hidden@example.org")
		}
	}
	path := u.spreadsheet("", `<table:table-column table:number-columns-repeated="2"/>`+table+line("", "")+line("", "Printed in spring"))
	s := u.serve(signUpForm)
	u.start("libreoffice-calc", calc("--calc", path)...)
	u.until("Calc takes keys", func() bool {
		u.Key("Escape", "ctrl+Home", "ctrl+c")
		clip, _ := u.Eyes.Clipboard(t.Context())
		return strings.HasPrefix(clip.Text, "Who")
	})
	u.do(nil, "record", "on")
	u.copyTwoRows(func(row, column int) {
		u.Switch("libreoffice-calc")
		u.Key(append([][]string{{"Down", "Home"}, {"Right"}}[column], "ctrl+c")...)
		u.awaitClipboard(guestRow(row)[column])
		u.Switch("chromium")
	})
	u.acceptTheRest(s, rows)
}

// gridOnCanvas shows nothing to accessibility. A click selects a cell, and Ctrl+A all of them.
const gridOnCanvas = `<!doctype html><title>Grid</title><body style=margin:0><canvas id=c width=600 height=400></canvas><script>
	const rows = Array.from({length: 5}, (_, i) => ['Guest ' + (i + 1), 'g' + (i + 1) + '@example.org']), pen = c.getContext('2d')
	let selected = ''
	pen.font = '16px sans-serif'
	rows.forEach((row, y) => row.forEach((text, x) => pen.fillText(text, 10 + 200 * x, 25 + 40 * y)))
	c.onclick = e => selected = rows[e.offsetY / 40 | 0][e.offsetX / 200 | 0]
	onkeydown = e => { if (e.ctrlKey && e.key == 'a') { e.preventDefault(); selected = rows.map(row => row.join('\t')).join('\n') } }
	document.oncopy = e => { e.preventDefault(); e.clipboardData.setData('text/plain', selected) }</script>`

func TestCopilotFinishesRowsFromACanvas(t *testing.T) {
	u := newUser(t)
	grid := u.listen(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, gridOnCanvas) }))
	s := u.serve(`<a target=_blank href=` + grid + `>Guests</a>` + signUpForm)
	u.Click(host.Link, "Guests")
	u.until("the grid shows", func() bool { return strings.HasPrefix(screen.Focus(), "Grid") })
	t.Cleanup(func() {
		u.Err = nil
		u.Switch("chromium")
		u.Key("ctrl+Next", "ctrl+w")
		u.Find(host.TextField, "Name")
	})
	page := u.Find(host.Page, "")
	u.Key("ctrl+Prior")
	inGrid := func(copied string, do func()) {
		u.Key("ctrl+Next")
		u.until("the grid shows", func() bool { return strings.HasPrefix(screen.Focus(), "Grid") })
		do()
		u.Key("ctrl+c")
		u.awaitClipboard(copied)
		u.Key("ctrl+Prior")
	}
	u.do(nil, "record", "on")
	u.copyTwoRows(func(row, column int) {
		inGrid(guestRow(row)[column], func() { u.ClickAt(host.Point{X: page.X + 50 + 200*column, Y: page.Y - 20 + 40*row}) })
	})
	u.hint("Copy all the rows, and Leap can do the rest")
	u.picture("copilot-ask")
	inGrid("Guest 5", func() { u.ClickAt(host.Point{X: page.X + 50, Y: page.Y + 20}); u.Key("ctrl+a") })
	u.acceptTheRest(s, 5)
}

func TestRoutinesAndWhatWasJustDone(t *testing.T) {
	const app = `<form onsubmit="save().then(() => reset()); return false">` + nameRow + `<p><label>Team <input name=team></label><button>Save</button></form><p id=out></p>
		<button onclick="out.textContent = 'Sunny'">Weather</button><label>Search <input></label>`
	u := newUser(t)
	s := u.serve(app)
	u.do(nil, "config", "set", "copilot.hints", "false")
	u.do(nil, "record", "on")
	var began time.Time
	for i, name := range []string{"Ann Lee", "Bo Chen", "Cy Fox"} {
		if i == 1 {
			u.Click(host.PushButton, "Weather")
		} else if i == 2 {
			u.Fill(host.TextField, "Search", "lunch")
			u.awaitValue("lunch")
			time.Sleep(armed)
		}
		began = time.Now()
		u.Fill(host.TextField, "Name", name)
		u.Fill(host.TextField, "Team", "Sales")
		u.Click(host.PushButton, "Save")
		u.See("Saved " + name)
	}
	var recent api.Skill
	u.do(&recent, "teach", "--name", "recent", "--last", (time.Since(began) + armed/3).String())
	u.wantSteps(recent, "Fill Name with {{name}}", "Fill Team with {{team}}", "Press Save")

	var routines []api.Routine
	if u.do(&routines, "routines", "list"); len(routines) != 1 || routines[0].Count != 3 {
		t.Fatalf("%+v", routines)
	}
	u.line("Test: 3 times", enabled)
	var saved api.Skill
	u.do(&saved, "routines", "save", routines[0].ID, "--name", "task")
	u.wantSteps(saved, "Fill Name with {{name}}", `Fill Team with "Sales"`, "Press Save")
	s.posted()
	u.run("name=Di Evans")
	u.wantPosts(s, "name=Di Evans&team=Sales")

	u.do(nil, "record", "forget", "--since", "1h")
	if u.do(&routines, "routines", "list"); len(routines) != 0 {
		t.Errorf("after forgetting: %+v", routines)
	}
	u.neverStored("lunch")
}
