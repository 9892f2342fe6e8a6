package skill

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"
)

// MaxVersions is how many versions of a skill are kept.
const MaxVersions = 50

// versionFile says, in a version's folder, how it came about.
const versionFile = ".version.json"

// Version is one state of a skill's folder.
type Version struct {
	Number int       `json:"-"` // from 1
	Saved  time.Time `json:"saved"`
	Why    string    `json:"why"`
}

// History keeps a copy of each version of each skill, in Dir/NAME/NUMBER. Callers
// check names, and must not change it from two goroutines at a time.
type History struct{ Dir string }

// Path returns the folder of a version.
func (h History) Path(name string, number int) string {
	return filepath.Join(h.Dir, name, strconv.Itoa(number))
}

// List returns a skill's versions, oldest first.
func (h History) List(name string) ([]Version, error) {
	entries, err := os.ReadDir(filepath.Join(h.Dir, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var versions []Version
	for _, e := range entries {
		if n, err := strconv.Atoi(e.Name()); err == nil && n > 0 && e.IsDir() {
			v := Version{Number: n}
			if data, err := os.ReadFile(filepath.Join(h.Path(name, n), versionFile)); err != nil || json.Unmarshal(data, &v) != nil {
				v.Why = "not recorded"
			}
			versions = append(versions, v)
		}
	}
	slices.SortFunc(versions, func(a, b Version) int { return a.Number - b.Number })
	return versions, err
}

// Add copies a skill's folder as its next version, unless it is the same as the last.
func (h History) Add(name, folder, why string) error {
	versions, err := h.List(name)
	if err != nil {
		return err
	}
	next := 1
	if len(versions) > 0 {
		last := versions[len(versions)-1].Number
		if next = last + 1; sameVersion(h.Path(name, last), folder) {
			return nil
		}
	}
	fresh := filepath.Join(h.Dir, name, incoming)
	defer os.RemoveAll(fresh)
	about, _ := json.Marshal(Version{Saved: time.Now().UTC(), Why: why}) // it is plain data
	if err := errors.Join(os.RemoveAll(fresh), os.MkdirAll(fresh, 0o700), os.CopyFS(fresh, os.DirFS(folder))); err != nil {
		return fmt.Errorf("a copy of %s could not be kept: %w", name, err)
	}
	if err := os.WriteFile(filepath.Join(fresh, versionFile), about, 0o600); err != nil {
		return err
	}
	if err := os.Rename(fresh, h.Path(name, next)); err != nil {
		return err
	}
	for _, v := range versions[:max(len(versions)+1-MaxVersions, 0)] {
		err = errors.Join(err, os.RemoveAll(h.Path(name, v.Number)))
	}
	return err
}

// sameVersion reports whether two folders differ at most in how far a loop has come.
func sameVersion(a, b string) bool {
	differs := func(file string) bool {
		x, _ := readFile(filepath.Join(a, file), file) // one that cannot be read is empty
		y, _ := readFile(filepath.Join(b, file), file)
		return !bytes.Equal(x, y)
	}
	if !slices.ContainsFunc([]string{stepsFile, evidenceFile, proseFile}, differs) {
		return true
	}
	x, errX := Load(a)
	y, errY := Load(b)
	return errX == nil && errY == nil && x.Loop != nil && x.Hash() == y.Hash() && !differs(proseFile)
}

// Move gives a skill's versions to a name that has none.
func (h History) Move(from, to string) error {
	if err := os.Rename(filepath.Join(h.Dir, from), filepath.Join(h.Dir, to)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// Erase removes every version of a skill.
func (h History) Erase(name string) error { return os.RemoveAll(filepath.Join(h.Dir, name)) }
