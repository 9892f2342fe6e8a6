package app

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/mock"
)

// noWindows is a front end that is never in the way.
type noWindows struct{ FrontEnd }

func (noWindows) TakesPointer(int, int, bool) bool { return false }
func (noWindows) TakesKey(string) bool             { return false }

// household is a home folder with invoices in Downloads, and an app whose Record is on.
type household struct {
	*office
	events <-chan api.Event
}

func newHousehold(t *testing.T, invoices int) household {
	o := &office{TB: t, home: t.TempDir(), dir: t.TempDir(), desk: mock.New(mock.Practice())}
	t.Setenv("HOME", o.dir)
	h := household{office: o}
	for _, folder := range []string{"Downloads", "Documents/Invoices"} {
		o.must(os.MkdirAll(h.path(folder), 0o700))
	}
	for i := range invoices {
		h.download(fmt.Sprintf("invoice-%d.pdf", i))
	}
	for _, name := range []string{"invoice-1.txt", "menu.pdf", "invoice-90.pdf", "invoice-90.pdf.part"} {
		h.download(name)
	}
	a, err := Open(Options{Profile: api.Profile{Home: o.home, Name: "default"}, FrontEnd: noWindows{}, OpenHost: func() (host.Host, error) { return o.desk, nil }})
	o.must(err)
	t.Cleanup(func() { a.Close() })
	o.app, h.events = a, a.Events(t.Context())
	_, err = a.SetRecord(true)
	o.must(err)
	return h
}

func (h household) path(name string) string { return filepath.Join(h.dir, name) }

func (h household) download(name string) {
	h.write("Downloads/"+name, name)
	h.must(os.Chtimes(h.path("Downloads/"+name), time.Time{}, time.Now().Add(-time.Hour)))
}

func (h household) holds(folder string) (names string) {
	entries, err := os.ReadDir(h.path(folder))
	h.must(err)
	for _, e := range entries {
		names += " " + strings.TrimSuffix(strings.TrimPrefix(e.Name(), "invoice-"), ".pdf")
	}
	return strings.TrimSpace(names)
}

func (h household) await(kind api.EventKind) api.Event {
	h.Helper()
	for deadline := time.After(20 * time.Second); ; {
		select {
		case e := <-h.events:
			if e.Kind == kind {
				return e
			}
		case <-deadline:
			h.Fatalf("no %s event came", kind)
		}
	}
}

// moveAndAccept moves the first invoice by hand, accepts the hint, and returns its approval.
func (h household) moveAndAccept(want string) *api.Approval {
	h.Helper()
	here, there := h.path("Downloads/invoice-0.pdf"), h.path("Documents/Invoices/invoice-0.pdf")
	for try, proposed := 0, false; !proposed; try++ { // a move before Record's first look is not seen
		if try > 0 {
			h.must(os.Rename(there, here))
		}
		time.Sleep(time.Duration(try+1) * tidyEvery / 2)
		h.must(os.Rename(here, there))
		for end := time.Now().Add(4 * tidyEvery); !proposed && time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
			proposed = h.proposed()
		}
		if try == 8 {
			h.Fatal("nothing was proposed")
		}
	}
	hint := h.await(api.HintShown).Hint
	if hint.Text != want {
		h.Fatalf("the hint is %q, want %q", hint.Text, want)
	}
	h.must(h.app.EndHint(api.HintEnd{ID: hint.ID, Outcome: api.HintAccepted}))
	return h.await(api.Asked).Approval
}

func (h household) proposed() bool {
	h.app.copilot.mu.Lock()
	defer h.app.copilot.mu.Unlock()
	return len(h.app.copilot.proposals) > 0
}

// outcome waits for the verdict on the hint.
func (h household) outcome() api.LastHint {
	h.Helper()
	for end := time.Now().Add(20 * time.Second); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		if last, _ := h.app.LastHint(); last.Outcome != "" {
			return last
		}
	}
	h.Fatal("the hint had no outcome")
	return api.LastHint{}
}

func TestMovingOneFileOffersToMoveItsLike(t *testing.T) {
	h := newHousehold(t, 8)
	asked := h.moveAndAccept("Move the other 7 like it to Invoices")
	if len(asked.Details) != 7 || asked.Details[0] != "invoice-1.pdf" || h.holds("Documents/Invoices") != "0" {
		t.Fatalf("the approval lists %q, and Invoices holds %s", asked.Details, h.holds("Documents/Invoices"))
	}
	// While the approval waits, one name is taken, one file grows, and more arrive that it did not list.
	h.write("Documents/Invoices/invoice-2.pdf", "another")
	h.write("Downloads/invoice-3.pdf", "more of it")
	h.download("invoice-8.pdf")
	h.download("invoice-9.pdf")
	h.must(h.app.Answer(asked.ID, api.Answer{Answer: "allow"}))

	const reason = "moved 5 of 7; invoice-2.pdf has a namesake there; invoice-3.pdf is still being written"
	if last := h.outcome(); last.Error != "it "+reason {
		t.Errorf("the hint ended as %+v", last)
	}
	if left, moved := h.holds("Downloads"), h.holds("Documents/Invoices"); left != "1.txt 2 3 8 9 90 90.pdf.part menu" || moved != "0 1 2 4 5 6 7" {
		t.Errorf("Downloads holds %s, and Invoices %s", left, moved)
	}
	if kept, _ := os.ReadFile(h.path("Documents/Invoices/invoice-2.pdf")); string(kept) != "another" {
		t.Errorf("a file was overwritten with %q", kept)
	}
	records, err := h.app.Audit(tidySkill, 50)
	h.must(err)
	var trail []string
	for _, r := range records {
		trail = append(trail, r.Kind+" "+r.Result)
	}
	if want := slices.Concat([]string{"approval allow"}, slices.Repeat([]string{"step done"}, 5), []string{"run halted"}); !slices.Equal(trail, want) || records[6].Text != reason {
		t.Errorf("the audit trail is %+v", records)
	}
	for end := time.Now().Add(2 * tidyEvery); time.Now().Before(end); time.Sleep(10 * time.Millisecond) {
		if h.proposed() {
			t.Fatal("its own moves were taken for the person's")
		}
	}
}

func TestMovingFilesNeedsItsApproval(t *testing.T) {
	for name, end := range map[string]func(household, *api.Approval){
		"denied":  func(h household, asked *api.Approval) { h.must(h.app.Answer(asked.ID, api.Answer{Answer: "deny"})) },
		"stopped": func(h household, _ *api.Approval) { h.app.Stop("") },
	} {
		t.Run(name, func(t *testing.T) {
			h := newHousehold(t, 3)
			end(h, h.moveAndAccept("Move the other 2 like it to Invoices"))
			if last := h.outcome(); last.Outcome != "rejected" || h.holds("Documents/Invoices") != "0" {
				t.Errorf("the hint ended as %+v, and Invoices holds %s", last, h.holds("Documents/Invoices"))
			}
		})
	}
}
