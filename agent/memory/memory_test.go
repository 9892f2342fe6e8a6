package memory_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/memory"
	"github.com/leap-app/leap/agent/safety/secret"
	"github.com/leap-app/leap/app/store"
)

const day = 24 * time.Hour

func must[T any](v T, err error) T {
	check(err)
	return v
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t *testing.T) (m memory.Memory, now *time.Time, dir string) {
	now, dir = new(time.Date(2031, 4, 9, 12, 0, 0, 0, time.UTC)), t.TempDir()
	db := must(store.Open(filepath.Join(dir, "leap.db")))
	t.Cleanup(func() { db.Close() })
	return memory.Memory{Store: db, Redact: secret.New([]string{"open-sesame-42"}).Redact, Now: func() time.Time { return *now }}, now, dir
}

func texts(items []memory.Item, err error) (all []string) {
	for _, item := range must(items, err) {
		all = append(all, item.Text)
	}
	return all
}

func TestSearchFindsWordsInAnyScriptAndTakesNoSyntax(t *testing.T) {
	m, _, _ := open(t)
	notes := []string{"Invoices go to the Zürich office", "我的发票寄到北京办公室", "deploy with make-release"}
	for _, text := range notes {
		must(m.Remember(text))
	}
	for query, want := range map[string]string{"where does an invoice go?": notes[0], "zurich": notes[0], "北京在哪": notes[1], `"release* NEAR( -x: ^`: notes[2], "the": "", `"`: ""} {
		if got := strings.Join(texts(m.Search(query, "", 5, memory.Note)), "|"); got != want {
			t.Errorf("%q finds %q, want %q", query, got, want)
		}
	}
}

func TestAProposalIsConfirmedOrFades(t *testing.T) {
	m, now, _ := open(t)
	tabs, spaces := must(m.Propose("prefers tabs")), must(m.Propose("prefers spaces"))
	if got := texts(m.Notes("prefers")); got != nil {
		t.Fatalf("the model would be shown %q", got)
	}
	must(m.Confirm(tabs.ID))
	*now = now.Add(8 * day)
	if _, err := m.Confirm(spaces.ID); err == nil || must(m.Remember("Prefers  tabs")).ID != tabs.ID {
		t.Error("an ignored proposal lasted, or a note was kept twice")
	}
	if got := texts(m.Notes("format this file")); !slices.Equal(got, []string{"prefers tabs"}) {
		t.Errorf("the notes are %q", got)
	}
}

func TestEpisodesFadeUnlessUseHasPromotedThem(t *testing.T) {
	m, now, _ := open(t)
	check(m.Record("/a", "c1", "which port?", "8443"))
	check(m.Record("/a", "c2", "which host?", "db7"))
	if got := texts(m.Recall("port", "/b", 5, memory.Episode)); got != nil {
		t.Errorf("another folder recalls %q", got)
	}
	for range 3 {
		*now = now.Add(10 * day)
		must(m.Recall("port", "/a", 5, memory.Episode))
	}
	*now = now.Add(91 * day)
	check(m.Record("/a", "c3", "which user?", "ann"))
	promoted, episodes := must(m.List(memory.Promoted)), must(m.Store.Memories(memory.Episode))
	if len(promoted) != 1 || !strings.Contains(promoted[0].Text, "8443") || !m.Cold(promoted[0]) || len(episodes) != 1 || m.Cold(episodes[0]) {
		t.Errorf("promoted: %+v; episodes: %+v", promoted, episodes)
	}
}

func TestSecretsAndWhatIsForgottenAreNotOnDisk(t *testing.T) {
	m, _, dir := open(t)
	for _, text := range []string{"my password is hunter2", "the door opens to open-sesame-42", "card 4111 1111 1111 1111"} {
		_, asNote := m.Remember(text)
		if _, asProposal := m.Propose(text); !errors.Is(asNote, memory.ErrSecret) || !errors.Is(asProposal, memory.ErrSecret) {
			t.Errorf("%q: %v, %v", text, asNote, asProposal)
		}
		check(m.Record("/a", "c", text, "noted"))
	}
	must(m.Remember("kept for good"))
	check(m.Forget(must(m.Remember("quokka"))))
	var disk []byte
	for _, path := range must(filepath.Glob(dir + "/*")) {
		disk = append(disk, must(os.ReadFile(path))...)
	}
	for _, text := range []string{"hunter2", "sesame", "4111", "quokka", "kept for good"} {
		if bytes.Contains(disk, []byte(text)) != (text == "kept for good") {
			t.Errorf("the database is wrong about %q", text)
		}
	}
}

func TestGuidesComeFromTheProjectAlone(t *testing.T) {
	top := t.TempDir()
	check(os.MkdirAll(top+"/repo/.git", 0o700))
	check(os.MkdirAll(top+"/repo/sub/deep", 0o700))
	for path, text := range map[string]string{"AGENTS.md": "outside", "repo/AGENTS.md": "\uFEFFroot\r\nguide\r\n", "repo/sub/FLAVOR.md": "\xff\xfes\x00u\x00b\x00", "repo/.env": "private"} {
		check(os.WriteFile(filepath.Join(top, path), []byte(text), 0o600))
	}
	check(os.Symlink("../../../AGENTS.md", top+"/repo/sub/deep/AGENTS.md"))
	check(os.Symlink("../../.env", top+"/repo/sub/deep/FLAVOR.md"))
	var got []string
	for _, g := range memory.Guides(top + "/repo/sub/deep") {
		got = append(got, g.Text)
	}
	if !slices.Equal(got, []string{"root\nguide", "sub"}) {
		t.Errorf("the guides are %q", got)
	}
}
