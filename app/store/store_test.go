package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

// database returns the path of a file that a script has made.
func database(t *testing.T, script string) string {
	path := filepath.Join(t.TempDir(), "leap.db")
	db := must(sql.Open("sqlite", path))
	defer db.Close()
	must(db.Exec("PRAGMA synchronous = OFF; PRAGMA journal_mode = WAL;" + script))
	return path
}

func opened(t *testing.T, path string) *Store {
	s := must(Open(path))
	t.Cleanup(func() { s.Close() })
	return s
}

func fresh(t *testing.T) *Store { return opened(t, filepath.Join(t.TempDir(), "a b?#%é.db")) }

func audit(s *Store) (lines []string) {
	for _, r := range must(s.Audit("book", 100)) {
		lines = append(lines, host.Tidy(r.Kind+" "+r.Result+" "+r.Text))
	}
	return lines
}

func TestFormat1KeepsOpening(t *testing.T) {
	s := opened(t, database(t, string(must(os.ReadFile("testdata/format-1.sql")))))
	if got, want := audit(s), []string{"approval allow Run book", "step done 1. Press Book", "run verified"}; !slices.Equal(got, want) {
		t.Errorf("the audit trail is %q", got)
	}
	if got := must(s.Standing("book", "h1")); got != (Standing{Trust: 4, Disabled: true}) {
		t.Errorf("the standing is %+v", got)
	}
	if !must(must(s.StartRun("r2", "book", "h1")).Granted("3:pays")) || !must(s.Bound("book", "password", "practice")) {
		t.Error("the grant or the binding is lost")
	}
	if e := must(s.Entries("t1"))[0]; e.Kind != perceive.Set || e.Text != "Zoë" || e.Element.Label != "Name" || e.Element.State != host.Web || e.Effects[0].Kind != perceive.Appeared {
		t.Errorf("the entry is %+v", e)
	}
	columns := func(s *Store) []string {
		return must(query(s, one[string], "SELECT t.name || '.' || c.name || ' ' || c.type FROM sqlite_schema t, pragma_table_info(t.name) c ORDER BY 1"))
	}
	if got, want := columns(s), columns(fresh(t)); !slices.Equal(got, want) {
		t.Errorf("a released migration was edited: an old database has\n%q\nand a new one\n%q", got, want)
	}
}

func TestWhatCannotBeReadIsLeftAlone(t *testing.T) {
	damaged := filepath.Join(t.TempDir(), "leap.db")
	check(os.WriteFile(damaged, bytes.Repeat([]byte("not SQLite "), 100), 0o600))
	for want, path := range map[string]string{"update Leap": database(t, "CREATE TABLE future (x); PRAGMA user_version = 999"), "is damaged": damaged} {
		before := must(os.ReadFile(path))
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) || !bytes.Equal(before, must(os.ReadFile(path))) {
			t.Errorf("got %v; want %q and the file as it was", err, want)
		}
	}
}

func TestRecover(t *testing.T) {
	s := fresh(t)
	during, between, done := must(s.StartRun("r1", "book", "h")), must(s.StartRun("r2", "book", "h")), must(s.StartRun("r3", "book", "h"))
	check(errors.Join(during.Begin(1, "Fill Name", false), during.End(1, ""), during.Begin(2, "Press Book", true),
		between.Begin(1, "Fill Name", false), between.End(1, ""), done.Finish("verified", "", 1), s.StartTrajectory("t", "book", ""), s.Close()))
	s = opened(t, s.path)
	check(s.Recover())
	for _, want := range []string{"run halted Leap stopped during this run; step 2 (Press Book) may or may not have happened",
		"run halted Leap stopped during this run", "run verified", "step not confirmed 2. Press Book"} {
		if got := audit(s); !slices.Contains(got, want) {
			t.Errorf("%q is not in %q", want, got)
		}
	}
	if got := must(s.Trajectories("t", 1))[0].State; got != Interrupted {
		t.Errorf("the demonstration is %s", got)
	}
}

func TestAFullDisk(t *testing.T) {
	s := fresh(t)
	run, large := must(s.StartRun("r", "book", "h")), strings.Repeat("x", 100_000)
	check(errors.Join(s.StartTrajectory("t", "book", ""), s.SaveEntries("t", perceive.Change{Entries: []perceive.Entry{{Text: "kept"}}})))
	must(s.db.Exec("PRAGMA max_page_count = 1")) // that is, no more than it has
	for _, err := range []error{run.Begin(1, large, true), s.SaveEntries("t", perceive.Change{Entries: []perceive.Entry{{Text: large}}})} {
		if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("got %v", err)
		}
	}
	if got := must(s.Entries("t")); len(got) != 1 || got[0].Text != "kept" {
		t.Errorf("a failed save left %d other entries", len(got))
	}
	must(s.db.Exec("PRAGMA max_page_count = 100000"))
	if err := errors.Join(run.Begin(1, large, true), s.Check()); err != nil {
		t.Errorf("with room again: %v", err)
	}
}

func TestTrustBelongsToOneHash(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*Store)
		want   string
	}{
		"disabled and enabled": {func(s *Store) { check(errors.Join(s.SetDisabled("book", true), s.SetDisabled("book", false))) }, "5 true"},
		"edited and restored":  {func(s *Store) { must(s.StartRun("r2", "book", "other")) }, "0 false"},
		"imported over":        {func(s *Store) { check(s.ResetSkill("book", nil, "imported")) }, "0 false"},
		"replaced during a run": {func(s *Store) {
			r := must(s.StartRun("r2", "book", "h"))
			check(errors.Join(s.ResetSkill("book", nil, "taught"), r.Grant("1:pays"), r.Finish("verified", "", 6)))
		}, "0 false"},
	} {
		s := fresh(t)
		r := must(s.StartRun("r1", "book", "h"))
		check(errors.Join(r.Grant("1:pays"), r.Finish("verified", "", 5)))
		c.change(s)
		if got := fmt.Sprint(must(s.Standing("book", "h")).Trust, must(r.Granted("1:pays"))); got != c.want || must(s.Standing("book", "other")).Trust != 0 {
			t.Errorf("%s: trust and grant are %s, want %s", name, got, c.want)
		}
	}
}

func TestWhatIsErasedLeavesTheDisk(t *testing.T) {
	for name, erase := range map[string]func(*Store) error{
		"revised": func(s *Store) error {
			return s.SaveEntries("t", perceive.Change{Entries: []perceive.Entry{{}}, Erase: true})
		},
		"forgotten": func(s *Store) error { return s.DeleteTrajectory("t") },
	} {
		s := fresh(t)
		onDisk := func() bool {
			return bytes.Contains(append(must(os.ReadFile(s.path)), must(os.ReadFile(s.path+"-wal"))...), []byte("hunter2"))
		}
		check(errors.Join(s.StartTrajectory("t", "book", ""), s.SaveEntries("t", perceive.Change{Entries: []perceive.Entry{{Text: "hunter2"}}})))
		before := onDisk()
		if check(erase(s)); !before || onDisk() {
			t.Errorf("%s: on disk before: %t, and after: %t", name, before, onDisk())
		}
	}
}
