package app

import (
	"errors"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/leap-app/leap/app/atomicfile"
)

// Pictures are kept in the profile, in a folder for each skill. They are never in the skill's own, which is shared.
const (
	picturesDir = "pictures"
	taughtDir   = "taught"  // a folder for each demonstration
	targetsDir  = "targets" // copies of the pictures in the skill's evidence, to be looked at
	runsDir     = "runs"    // a folder for each run
	haltsDir    = "halts"   // a file for each run

	// What a profile keeps. The oldest go first, and those of runs before any other.
	keptRuns, keptHalts = 10, 50
	maxPictureBytes     = 256 << 20
)

func (a *App) picturePath(skill string, parts ...string) string {
	return a.opts.Profile.Path(append([]string{picturesDir, skill}, parts...)...)
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// keepPicture writes a picture where only its owner can read it, and backups leave it out.
func (a *App) keepPicture(path string, png []byte) error {
	dir := a.opts.Profile.Path(picturesDir)
	if tag := filepath.Join(dir, "CACHEDIR.TAG"); !isFile(tag) {
		err := os.MkdirAll(dir, 0o700)
		if err == nil && a.opts.ExcludeFromBackup != nil {
			err = a.opts.ExcludeFromBackup(dir)
		}
		if err == nil {
			err = atomicfile.Write(tag, []byte("Signature: 8a477f597d28d172789f06886806bc55\n"))
		}
		if err != nil {
			return err
		}
	}
	return atomicfile.Write(path, png)
}

// erasePictures erases all of a skill's pictures.
func (a *App) erasePictures(skill string) error { return os.RemoveAll(a.picturePath(skill)) }

// movePictures hands a skill's pictures to its new name.
func (a *App) movePictures(from, to string) error {
	if _, err := os.Stat(a.picturePath(from)); err != nil {
		return nil
	}
	return errors.Join(a.erasePictures(to), os.Rename(a.picturePath(from), a.picturePath(to)))
}

// eraseFrames erases a demonstration's pictures.
func (a *App) eraseFrames(trajectory string) (err error) {
	for _, set := range pictureSets(a.opts.Profile.Path(picturesDir), taughtDir) {
		if filepath.Base(set.path) == trajectory {
			err = errors.Join(err, os.RemoveAll(set.path))
		}
	}
	return err
}

// pictureSet is the pictures of one demonstration, run, halt or target.
type pictureSet struct {
	path  string
	at    time.Time
	bytes int64
}

// pictureSets lists every skill's sets of one kind, newest first.
func pictureSets(dir, kind string) (sets []pictureSet) {
	album := os.DirFS(dir)
	names, _ := fs.Glob(album, "*/"+kind+"/[^.]*") // the pattern is sound
	for _, name := range names {
		set := pictureSet{path: filepath.Join(dir, name)}
		_ = fs.WalkDir(album, name, func(path string, _ fs.DirEntry, _ error) error { // what has gone takes no room
			if info, err := fs.Stat(album, path); err == nil {
				if set.bytes += info.Size(); info.ModTime().After(set.at) {
					set.at = info.ModTime()
				}
			}
			return nil
		})
		sets = append(sets, set)
	}
	slices.SortFunc(sets, func(a, b pictureSet) int { return b.at.Compare(a.at) })
	return sets
}

func (a *App) prunePictures() {
	if err := pruneAlbum(a.opts.Profile.Path(picturesDir), maxPictureBytes); err != nil {
		slog.Error("old pictures were not erased", "error", err)
	}
}

// pruneAlbum erases the pictures that are past their number, or for which there is no room.
func pruneAlbum(dir string, room int64) (err error) {
	for _, kind := range []string{targetsDir, taughtDir, haltsDir, runsDir} {
		most := map[string]int{runsDir: keptRuns, haltsDir: keptHalts}[kind]
		for i, set := range pictureSets(dir, kind) {
			if set.bytes > room || most > 0 && i >= most {
				err = errors.Join(err, os.RemoveAll(set.path))
			} else {
				room -= set.bytes
			}
		}
	}
	return err
}
