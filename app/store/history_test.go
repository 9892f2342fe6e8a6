package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/app/store"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

func TestHistoryKeepsValuesForLessTimeThanActions(t *testing.T) {
	path, now := filepath.Join(t.TempDir(), "history.db"), time.Now()
	h, err := store.OpenHistory(path)
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	var entries []perceive.Entry
	for _, days := range []int{40, 3, 2, 0} {
		name := time.Duration(days).String()
		entries = append(entries, perceive.Entry{At: now.AddDate(0, 0, -days), Kind: perceive.Set, Text: "value-" + name, Element: &host.Element{Role: host.TextField, Name: "field-" + name}})
	}
	if err := h.Save("one", perceive.Change{Entries: entries}); err != nil {
		t.Fatal(err)
	}
	for _, most := range []int{9, 2} {
		if err := h.Prune(now.AddDate(0, 0, -1), now.AddDate(0, 0, -30), most); err != nil {
			t.Fatal(err)
		}
		db, _ := os.ReadFile(path)
		log, _ := os.ReadFile(path + "-wal")
		for text, want := range map[string]bool{"field-40ns": false, "field-3ns": most > 2, "value-3ns": false, "field-2ns": true, "value-2ns": false, "value-0s": true} {
			if strings.Contains(string(db)+string(log), text) != want {
				t.Errorf("with room for %d, %s is on disk: %t", most, text, !want)
			}
		}
	}
}
