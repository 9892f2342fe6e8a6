package shell_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
)

const acceptChord = "ctrl+alt+shift+return"

// recorded returns a rig whose person has booked for Ann and Bo, both at the office's address, with Record on.
func recorded(t *testing.T) *rig {
	t.Parallel()
	r := newRig(t)
	_, err := r.app.Record(t.Context(), true)
	r.must(err)
	for _, name := range []string{"Ann", "Bo"} {
		r.enter("Name", name)
		r.enter("Email", "office@example.org")
		r.must(r.desk.Person().Click("Book"))
		r.until("Record has seen the booking", func() bool {
			held, _ := r.app.Held(t.Context(), 1)
			return len(held) == 1 && held[0].Text == "click Book"
		})
		time.Sleep(200 * time.Millisecond) // a person reads the confirmation
	}
	return r
}

func (r *rig) enter(field, text string) {
	r.must(r.desk.Person().Click(field))
	r.desk.Person().Type(text)
}

func (r *rig) onScreen(text string) {
	r.Helper()
	r.until("the app shows "+text, func() bool { return strings.Contains(r.desk.Screen(), text) })
}

func (r *rig) stats(holds func(api.CopilotStats) bool) {
	r.Helper()
	r.until("the feedback is counted", func() bool { s, _ := r.app.CopilotStats(r.Context()); return holds(s) })
}

func TestTabFillsAndACommitAsks(t *testing.T) {
	r := recorded(t)
	r.enter("Name", "Cy")
	r.must(r.desk.Person().Click("Email"))
	r.see("hint", "office@example.org\ntab")
	r.hit("tab")
	r.onScreen("Email: office@example.org")
	r.see("hint", "Press Book\n"+acceptChord)
	if r.hit(acceptChord); r.catches("tab") {
		t.Error("Tab is caught for what is no value")
	}
	if r.see("approval", "Press Book"); r.booked("Cy") {
		t.Fatal("it booked before it was approved")
	}
	r.press("approval", "Allow Once")
	r.onScreen("Saved Cy (office@example.org)")
	r.stats(func(s api.CopilotStats) bool { return s.Accepted == 2 && s.SecondsSaved > 0 })
}

func TestATabForAHintThatNoLongerHoldsGoesToTheApp(t *testing.T) {
	r := recorded(t)
	r.must(r.desk.Person().Click("Email"))
	r.see("hint", "office@example.org")
	var tab func()
	r.until("Tab is caught", func() bool { r.locked(func() { tab = r.caught["tab"] }); return tab != nil })
	r.desk.Person().Type("x")
	tab()
	if r.onScreen("> Ticket"); !strings.Contains(r.desk.Screen(), "Email: x\n") {
		t.Error(r.desk.Screen())
	}
}

func TestFeedbackIsKeptAndForgotten(t *testing.T) {
	r := recorded(t)
	r.must(r.desk.Person().Click("Email"))
	r.see("hint", "office@example.org")
	r.hit("tab")
	r.onScreen("Email: office@example.org")
	r.stats(func(s api.CopilotStats) bool { return s.Accepted == 1 })
	r.until("Tab is the app's again", func() bool { return !r.shell.TakesKey("tab") })
	r.desk.Person().Press(host.SelectAll)
	r.desk.Person().Type("cy@example.org")
	r.must(r.desk.Person().Click("Book"))
	r.stats(func(s api.CopilotStats) bool { return s.Accepted == 0 && s.Corrected == 1 })

	r.must(r.app.NeverHint(t.Context()))
	if h, err := r.app.LastHint(t.Context()); err != nil || h.Outcome != "never" || !strings.Contains(h.Why, "2 rounds") {
		t.Errorf("%+v, %v", h, err)
	}
	r.must(r.app.Forget(t.Context(), time.Now().Add(-time.Hour)))
	r.stats(func(s api.CopilotStats) bool { return s.Shown == 0 })
	if h, _ := r.app.LastHint(t.Context()); h.Text != "" {
		t.Errorf("%+v", h)
	}
}

func TestTheRemainingRowsOfAPickedFile(t *testing.T) {
	r := recorded(t)
	path := filepath.Join(t.TempDir(), "guests.csv")
	_, err := r.app.SetSetting(t.Context(), api.SettingChange{Key: "replay.find_timeout", Value: "1s"})
	r.must(err)
	r.item("Do the Remaining Rows").Do()
	for _, table := range []string{"Price;Tax\n1;2\n", "Guest;Note\nAnn;a\nBo;b\nCy;c\n=Di;d\n"} {
		r.must(os.WriteFile(path, []byte(table), 0o600))
		r.fill("rows", "table", path)
		if r.press("rows", "Preview"); strings.HasPrefix(table, "Price") {
			r.see("rows", "does not hold the rows that you did")
		}
	}
	r.see("approval", "2 rows of guests.csv")
	r.see("approval", "Note")
	book := r.practice.Find("Book")
	r.desk.Edit(func() { book.Name = "Delete" })
	r.press("approval", "Allow Once")
	r.see("run", "Halted")
	r.desk.Edit(func() { book.Name = "Book" })
	r.press("run", "Go On…")
	r.press("approval", "Allow Once")
	if r.see("run", "Done, and checked"); strings.Count(r.desk.Screen(), "Saved") != 4 || !r.booked("Cy (office") || !r.booked("=Di") {
		t.Error(r.desk.Screen())
	}
}

func TestAValueComesBackAfterAClickInItsFieldButNotAfterEsc(t *testing.T) {
	r := recorded(t)
	for range 2 {
		r.must(r.desk.Person().Click("Email"))
		r.until("the last hint has gone", func() bool { return !r.catches("tab") })
		r.until("Tab is caught", func() bool { return r.catches("tab") })
		time.Sleep(time.Second) // long enough to be read
	}
	r.hit("escape")
	r.until("it is dismissed", func() bool { h, _ := r.app.LastHint(t.Context()); return h.Outcome == "rejected" })
	r.must(r.desk.Person().Click("Email"))
	if time.Sleep(time.Second); r.text("hint") != "" {
		t.Error(r.text("hint"))
	}
}

func TestOnlyACopyThatMayBeSeenGivesValues(t *testing.T) {
	r := recorded(t)
	r.desk.Person().Copy(host.Clip{Text: "Ann\nBo\nCy\n"})
	r.must(r.desk.Person().Click("Name"))
	r.see("hint", "Cy\ntab")
	r.desk.Person().Copy(host.Clip{Text: "Ann\nBo\nHidden\n", Concealed: true})
	r.must(r.desk.Person().Click("Email"))
	r.see("hint", "office@example.org")
	r.must(r.desk.Person().Click("Name"))
	r.see("hint", "Cy\ntab")
}

func TestTheMenuMakesSkillsOfRoutinesAndOfWhatWasJustDone(t *testing.T) {
	r := recorded(t)
	r.item("Book a ticket: 2 times").Do()
	r.see("review", `Fill Email with "office@example.org"`)
	r.press("review", "Discard")
	r.closed("review")
	r.until("the draft is gone", func() bool { skills, err := r.app.Skills(t.Context()); return err == nil && len(skills) == 0 })
	r.hit("ctrl+alt+shift+l")
	r.see("review", "Press Book")
}
