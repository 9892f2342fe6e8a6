package app

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/leap-app/leap/app/atomicfile"
)

func TestTheOldestPicturesGoFirst(t *testing.T) {
	dir, at := t.TempDir(), time.Now().Add(time.Hour) // later than any folder's own time
	add := func(name string, size int) {
		at = at.Add(time.Second)
		path := filepath.Join(dir, name)
		if err := atomicfile.Write(path, make([]byte, size)); err != nil || os.Chtimes(path, at, at) != nil {
			t.Fatal(err)
		}
	}
	left := func(room int64, pattern string) []string {
		if err := pruneAlbum(dir, room); err != nil {
			t.Fatal(err)
		}
		names, _ := fs.Glob(os.DirFS(dir), pattern)
		return names
	}
	add("a/taught/old/1.png", 1<<20)
	add("b/taught/new/1.png", 1<<20)
	for i := range keptRuns + 2 {
		add(fmt.Sprintf("a/runs/%02d/step-1.png", i), 1<<16)
	}
	if runs := left(maxPictureBytes, "*/runs/*"); len(runs) != keptRuns || runs[0] != "a/runs/02" {
		t.Errorf("the runs are %q", runs)
	}
	if sets := left(2<<20+100_000, "*/*/*"); !slices.Equal(sets, []string{"a/runs/11", "a/taught/old", "b/taught/new"}) {
		t.Errorf("short of room, there are %q", sets)
	}
	if sets := left(1<<20+20_000, "*/*/*"); !slices.Equal(sets, []string{"b/taught/new"}) {
		t.Errorf("shorter still, there are %q", sets)
	}
}
