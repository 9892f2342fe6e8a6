package shell_test

import (
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
)

// batchForm opens the form of the skill "task" for a batch, with a value that was meant for one run left behind.
func batchForm(t *testing.T) *rig {
	r := taught(t)
	r.item("task…").Do()
	r.fill("form", "value name", "Only once")
	r.press("form", "each")
	r.see("form", "Every row is checked")
	return r
}

// allowBatch approves the batch that asks, whose preview must have some text.
func (r *rig) allowBatch(preview string) {
	r.Helper()
	r.see("", preview)
	waiting, err := r.app.Approvals(r.Context())
	r.must(err)
	r.must(r.app.Answer(r.Context(), waiting[0].ID, api.Answer{Answer: "allow"}))
}

func TestABatchOfTheCopiedTable(t *testing.T) {
	r := batchForm(t)
	r.press("form", "Run")
	r.see("form", "no table is on the clipboard")

	r.desk.Person().Copy(host.Clip{Text: "Name\tNotes\nBo\t\n\tno name\nCy\t\n\tnor here\n"})
	r.press("form", "Run")
	r.see("form", "no column for email")
	r.fill("form", "all email", "all@example.org")
	r.press("form", "Run")
	r.see("form", "nothing was done:\nrow 2 (line 3): it has no value for any parameter; fill it in, or delete it\nrow 4")

	r.desk.Person().Copy(host.Clip{Text: "Name\nBo\nCy\n"})
	r.press("form", "Run")
	r.allowBatch(`In every row: email "all@example.org"`)
	r.see("run", "2 rows: 2 verified")
	r.see("run", "Results: ")
	r.has(&r.notices, "task is done: 2 rows")
	if !r.booked("Cy") || strings.Contains(r.text("run"), "Back to the Form") {
		t.Errorf("the panel says %q, and the app %q", r.text("run"), r.desk.Screen())
	}
}

func TestABatchOfAFileIsResumedFromItsForm(t *testing.T) {
	r := batchForm(t)
	path := filepath.Join(t.TempDir(), "new guests.csv")
	r.must(os.WriteFile(path, []byte("name,email\nBo,bo@example.org\n,nameless@example.org\nDi,di@example.org\n"), 0o600))
	r.fill("form", "table", (&url.URL{Scheme: "file", Path: path}).String()+"\r\n")
	r.press("form", "Run")
	r.allowBatch("3 rows of new guests.csv")
	r.see("run", "1 verified, 1 halted, 1 pending")
	r.has(&r.notices, "task halted: 3 rows")

	r.press("run", "Back to the Form…")
	if !r.widget("form", "resume", false).On {
		t.Error("the form would begin at the first row")
	}
	r.press("form", "resume")
	r.fill("form", "table", `"`+path+`"`)
	r.press("form", "Run")
	r.see("form", "has already run 2 of these rows.")
	r.widget("form", "Run Every Row", false)
	r.press("form", "Resume")
	r.allowBatch("1 row of new guests.csv")
	r.see("run", "3 rows: 2 verified, 1 uncertain")
	if !r.booked("Di") {
		t.Error(r.desk.Screen())
	}
}
