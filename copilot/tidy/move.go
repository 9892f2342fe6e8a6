package tidy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// settled is how long a file must have been left alone not to count as still being written.
const settled = 3 * time.Second

// Why a file is left where it is.
var (
	errGone    = errors.New("is gone")
	errBusy    = errors.New("is still being written")
	errTaken   = errors.New("has a namesake there")
	errNoPlace = errors.New("has nowhere to go, since the folder is gone")
)

// unfinished lists the endings that browsers and downloaders give a file until it is whole.
func unfinished() []string {
	return []string{".part", ".partial", ".crdownload", ".download", ".opdownload", ".aria2", ".tmp"}
}

func partial(file string) bool {
	return slices.Contains(unfinished(), strings.ToLower(filepath.Ext(file)))
}

// Check says why one of the offer's files cannot be moved now, as a predicate; nil if it can.
func (o *Offer) Check(file fs.FileInfo) error {
	exists := func(path string) bool { _, err := os.Lstat(path); return err == nil }
	path := filepath.Join(o.From, file.Name())
	now, err := os.Lstat(path)
	if err != nil || !os.SameFile(now, file) {
		return errGone
	}
	if to, err := os.Stat(o.To); err != nil || !os.SameFile(to, o.to) {
		return errNoPlace
	}
	switch {
	case !unchanged(now, file), time.Since(now.ModTime()).Abs() < settled, slices.ContainsFunc(unfinished(), func(end string) bool { return exists(path + end) }):
		return errBusy
	case exists(filepath.Join(o.To, file.Name())):
		return errTaken
	}
	return nil
}

func unchanged(a, b fs.FileInfo) bool { return a.Size() == b.Size() && a.ModTime().Equal(b.ModTime()) }

// Outdated reports whether one of the offer's files has left since it was made.
func (o *Offer) Outdated() bool {
	return slices.ContainsFunc(o.Files, func(f fs.FileInfo) bool { return o.Check(f) == errGone })
}

// Mover moves files, and remembers them so that a Watcher does not take its moves for the person's.
// The zero value is ready, and it is safe for concurrent use.
type Mover struct {
	mu   sync.Mutex
	done []ownMove
}

type ownMove struct {
	file fs.FileInfo
	at   time.Time
}

// Move moves one of an offer's files, and sees that it has arrived. It never replaces anything. Its error is a predicate.
func (m *Mover) Move(o *Offer, file fs.FileInfo) error {
	m.mu.Lock() // a Watcher that finds the file gone waits to hear why
	defer m.mu.Unlock()
	from, to := filepath.Join(o.From, file.Name()), filepath.Join(o.To, file.Name())
	err := renameAside(from, to)
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) { // some network volumes
		if err = os.Link(from, to); err == nil {
			err = os.Remove(from)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return errTaken
	} else if err != nil {
		return errors.New("could not be moved: " + err.Error())
	}
	m.done = append(m.lately(), ownMove{file, time.Now()})
	if there, err := os.Lstat(to); err != nil || !os.SameFile(there, file) {
		return errors.New("was not seen to arrive")
	}
	return nil
}

// lately returns the moves that a Watcher could still take for news. m.mu must be held.
func (m *Mover) lately() []ownMove {
	m.done = slices.DeleteFunc(m.done, func(d ownMove) bool { return time.Since(d.at) > 2*recent })
	return m.done
}

func (m *Mover) moved(file fs.FileInfo) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.ContainsFunc(m.lately(), func(d ownMove) bool { return os.SameFile(d.file, file) })
}
