// Package tidy notices that a file has been moved out of a folder, and moves those like it.
// It reads names, sizes and times, and never what a file holds.
package tidy

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	maxEntries = 20_000 // of a folder; one with more is left alone
	maxPlaces  = 2000   // folders in which a file that has gone is looked for
	maxGone    = 20     // files that are looked for at once
	// An offer is for minFiles to maxFiles.
	minFiles, maxFiles = 2, 500
	// coarse is the step of the coarsest file system's clock.
	coarse = 2 * time.Second
	// recent is how lately a folder must have changed for a move out of it to be news.
	recent = 15 * time.Second
)

// Offer is the files that are like one which the person has moved.
type Offer struct {
	From, To string
	Moved    string        // its name
	Files    []fs.FileInfo // in the order of their names
	P        float64
	Why      string // a clause

	to fs.FileInfo
}

// Place is a folder that files may be moved to, with its subfolders down to a depth.
type Place struct {
	Path  string
	Depth int
}

// Watcher compares folders with how they were. The zero value knows of none. Use it from one goroutine.
type Watcher struct{ listings map[string]listing }

type listing struct {
	changed, read time.Time
	files         map[string]fs.FileInfo
}

// Look returns what to offer, if a file has been moved from one of the folders to one of the places since the
// last look, and not by own. It lists only folders that have changed, and reads the places only when there are files to offer.
func (w *Watcher) Look(folders []string, places []Place, own *Mover) (offer *Offer) {
	old := w.listings
	w.listings = map[string]listing{}
	for _, folder := range folders {
		info, err := os.Stat(folder)
		if err != nil {
			continue
		}
		was := old[folder]
		if w.listings[folder] = was; info.ModTime().Equal(was.changed) && was.read.Sub(was.changed).Abs() > coarse {
			continue
		}
		now := listing{info.ModTime(), time.Now(), list(folder)}
		if w.listings[folder] = now; now.read.Sub(now.changed) > recent {
			continue
		}
		var gone []fs.FileInfo
		for _, name := range slices.Sorted(maps.Keys(was.files)) {
			if f := was.files[name]; now.files[name] == nil && len(gone) < maxGone && !own.moved(f) {
				gone = append(gone, f)
			}
		}
		if found := follow(folder, gone, now.files, places); found != nil {
			offer = found
		}
	}
	return offer
}

func entries(folder string) []fs.DirEntry {
	dir, err := os.Open(folder)
	if err != nil {
		return nil
	}
	defer dir.Close()
	all, _ := dir.ReadDir(maxEntries + 1) // what cannot be read is left alone
	if len(all) > maxEntries {
		return nil
	}
	return slices.DeleteFunc(all, func(e fs.DirEntry) bool { return strings.HasPrefix(e.Name(), ".") })
}

// list returns a folder's plain files by name.
func list(folder string) map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	for _, e := range entries(folder) {
		if info, err := e.Info(); err == nil && info.Mode().IsRegular() {
			files[e.Name()] = info
		}
	}
	return files
}

// follow finds where files have gone, and returns an offer for the first that has left enough of its like.
func follow(from string, gone []fs.FileInfo, left map[string]fs.FileInfo, places []Place) *Offer {
	if len(gone) == 0 {
		return nil
	}
	kinds, names := map[string][]string{}, map[string]name{}
	for _, file := range slices.Sorted(maps.Keys(left)) {
		names[file] = parse(file)
		kinds[names[file].kind] = append(kinds[names[file].kind], file)
	}
	for _, f := range gone {
		moved := parse(f.Name())
		if len(kinds[moved.kind]) < minFiles || partial(f.Name()) {
			continue
		}
		o := &Offer{From: from, Moved: f.Name()}
		if o.To, o.to = find(f, places); o.to == nil {
			continue
		}
		for _, way := range likenesses(moved, filepath.Base(o.To)) {
			o.Files = nil
			for _, file := range kinds[moved.kind] {
				if way.holds(names[file]) && len(o.Files) < maxFiles && o.Check(left[file]) == nil {
					o.Files = append(o.Files, left[file])
				}
			}
			if len(o.Files) >= minFiles {
				o.P, o.Why = way.p, fmt.Sprintf("you moved %s there, and these are of its kind and %s", o.Moved, way.why)
				return o
			}
		}
	}
	return nil
}

// find returns the folder that now holds the very file, under its name. The nearest are tried first.
func find(file fs.FileInfo, places []Place) (string, fs.FileInfo) {
	queue := slices.Clone(places)
	for i := 0; i < min(len(queue), maxPlaces); i++ {
		p := queue[i]
		if there, err := os.Lstat(filepath.Join(p.Path, file.Name())); err == nil && os.SameFile(there, file) {
			// A folder that has not just changed held another link to it all along.
			if folder, err := os.Stat(p.Path); err == nil && time.Since(folder.ModTime()) < recent {
				return p.Path, folder
			}
		}
		if p.Depth == 0 || len(queue) >= maxPlaces {
			continue
		}
		for _, e := range entries(p.Path) {
			if e.IsDir() {
				queue = append(queue, Place{filepath.Join(p.Path, e.Name()), p.Depth - 1})
			}
		}
	}
	return "", nil
}
