// Package write changes a text file so that it is either wholly as it was or wholly as meant.
//
// Read takes a Snapshot, Decode makes it plain text, Anchor or Patch changes that, Encode
// spells it as the file was spelled, and Replace puts it in place if the file is still the Snapshot.
package write

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// MaxSize is the size of the largest file that is read or written.
const MaxSize = 32 << 20

// ErrChanged says that a file is no longer its Snapshot, and that nothing was written.
var ErrChanged = errors.New("it has changed since it was read")

// Snapshot is a file, or the lack of one, at one moment.
type Snapshot struct {
	// Target is the path that was read, with every link resolved.
	Target string
	Data   []byte

	path string
	info fs.FileInfo // nil if there was no file
}

// Exists reports whether there was a file.
func (s Snapshot) Exists() bool { return s.info != nil }

// Read takes a snapshot of an absolute path. A missing file is no error, but anything other than a regular file is.
func Read(path string) (Snapshot, error) {
	target, err := Resolve(path)
	if err != nil {
		return Snapshot{}, err
	}
	s := Snapshot{Target: target, path: path}
	if s.Data, s.info, err = Load(target, MaxSize); errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return s, err
}

// Load reads a regular file of at most limit bytes. It follows no final link, and never waits for a pipe or device.
func Load(path string, limit int64) ([]byte, fs.FileInfo, error) {
	info, err := os.Lstat(path) // merely opening a device can act on it
	if err != nil {
		return nil, nil, err
	}
	if err := loadable(path, info, limit); err != nil {
		return nil, nil, err
	}
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW|syscall.O_NOCTTY, 0)
	if err != nil {
		return nil, nil, err
	}
	defer f.Close()
	if info, err = f.Stat(); err != nil {
		return nil, nil, err
	}
	if err := loadable(path, info, limit); err != nil {
		return nil, nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	if n, err := data.ReadFrom(io.LimitReader(f, limit+1)); err != nil {
		return nil, nil, err
	} else if n > limit {
		return nil, nil, fmt.Errorf("%s is still growing", path)
	}
	return data.Bytes(), info, nil
}

func loadable(path string, info fs.FileInfo, limit int64) error {
	switch {
	case info.IsDir():
		return fmt.Errorf("%s is a folder, not a file", path)
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is a device, pipe or socket, not a regular file", path)
	case info.Size() > limit:
		return fmt.Errorf("%s has %d bytes, and the limit is %d MiB; use a shell command such as head or grep", path, info.Size(), limit>>20)
	}
	return nil
}

// Resolve follows every link in an absolute path, whose last parts need not exist.
func Resolve(path string) (string, error) {
	missing := ""
	for links := 0; links < 40; {
		target, err := filepath.EvalSymlinks(path)
		if !errors.Is(err, fs.ErrNotExist) {
			return filepath.Join(target, missing), err
		}
		// Nothing is cleaned here, since ".." after a link does not undo it.
		dir, name := filepath.Split(strings.TrimRight(path, "/"))
		if to, notLink := os.Readlink(dir + name); notLink == nil {
			if links++; !filepath.IsAbs(to) {
				to = dir + to
			}
			path = to
			continue
		}
		if name == ".." || dir == "" {
			return "", err
		}
		path, missing = dir, filepath.Join(name, missing)
	}
	return "", fmt.Errorf("%s: %w", path, syscall.ELOOP)
}

// Writable returns an error if the file is read-only, which a rename alone would not respect.
func (s Snapshot) Writable() error {
	if s.Exists() && (s.info.Mode()&0o222 == 0 || unix.Access(s.Target, unix.W_OK) != nil) {
		return fmt.Errorf("%s is read-only", s.path)
	}
	return nil
}

// Replace puts data in the file's place, or creates the file and its folders. It returns ErrChanged if the
// content differs from the snapshot, the file has come or gone, or the path leads elsewhere.
// The mode is kept, and so are the owner and extended attributes where that is allowed.
func (s Snapshot) Replace(data []byte) error {
	_, err := s.replace(data, false)
	return err
}

// ReplaceWithBackup is Replace, but keeps the old content in the first free name of
// .bak, .bak.1, … beside the target, and returns that. A new file has no backup.
func (s Snapshot) ReplaceWithBackup(data []byte) (string, error) {
	return s.replace(data, s.Exists())
}

func (s Snapshot) replace(data []byte, backUp bool) (backup string, err error) {
	if len(data) > MaxSize {
		return "", fmt.Errorf("%s would be larger than %d MiB", s.path, MaxSize>>20)
	}
	now, err := s.again()
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(filepath.Dir(s.Target), 0o777); err != nil {
		return "", err
	}
	dir, err := os.Open(filepath.Dir(s.Target))
	if err != nil {
		return "", err
	}
	defer dir.Close()
	staged, err := now.stage(data)
	if err != nil {
		return "", err
	}
	defer os.Remove(staged)
	if backUp {
		if backup, err = now.backUp(); err != nil {
			return "", err
		}
	}
	lock(dir)
	if err := s.commit(staged); err != nil {
		if backUp {
			_ = os.Remove(backup) // it is of nothing that was replaced
		}
		return "", err
	}
	_ = dir.Sync() // some file systems cannot sync a folder
	return backup, nil
}

// again returns a fresh snapshot, if that is the same as s and may be written.
func (s Snapshot) again() (Snapshot, error) {
	now, err := Read(s.path)
	if err != nil {
		return now, err
	}
	if now.Target != s.Target || now.Exists() != s.Exists() || !bytes.Equal(now.Data, s.Data) {
		return now, s.changed()
	}
	return now, now.Writable()
}

func (s Snapshot) changed() error { return fmt.Errorf("%s was not written: %w", s.path, ErrChanged) }

// commit moves the staged file into place. A writer that takes no lock can only slip in between its last two system calls.
func (s Snapshot) commit(staged string) error {
	now, err := s.again()
	if err != nil {
		return err
	}
	if !s.Exists() {
		if err = renameNew(staged, s.Target); errors.Is(err, fs.ErrExist) {
			return s.changed()
		}
		return err
	}
	last, err := os.Lstat(s.Target)
	if err != nil || !os.SameFile(last, now.info) || last.Size() != now.info.Size() || !last.ModTime().Equal(now.info.ModTime()) {
		return s.changed()
	}
	return os.Rename(staged, s.Target)
}

// lock makes this package's writers in one folder take turns, until dir is closed.
// It gives up on a file system without locks, and on another program that keeps the lock.
func lock(dir *os.File) {
	for end := time.Now().Add(5 * time.Second); time.Now().Before(end); time.Sleep(time.Millisecond) {
		if err := unix.Flock(int(dir.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != unix.EWOULDBLOCK && err != unix.EINTR {
			return
		}
	}
}

// stage writes data to a synced file beside the target, with the target's attributes, and returns its path.
func (s Snapshot) stage(data []byte) (string, error) {
	mode := fs.FileMode(0o666)
	if s.Exists() {
		mode = 0o600
	}
	f, err := os.OpenFile(filepath.Join(filepath.Dir(s.Target), ".leap-"+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return "", fmt.Errorf("%s was not written: %w", s.path, err)
	}
	if _, err = f.Write(data); err == nil && s.Exists() {
		err = s.copyAttributes(f)
	}
	if err == nil {
		err = f.Sync()
	}
	if err := errors.Join(err, f.Close()); err != nil {
		_ = os.Remove(f.Name()) // the first error says more
		return "", fmt.Errorf("%s was not written: %w", s.path, err)
	}
	return f.Name(), nil
}

// copyAttributes fails only for the mode: the rest may need rights that we lack.
func (s Snapshot) copyAttributes(to *os.File) error {
	if stat, ok := s.info.Sys().(*syscall.Stat_t); ok && to.Chown(int(stat.Uid), int(stat.Gid)) != nil {
		_ = to.Chown(-1, int(stat.Gid))
	}
	names := sized(func(b []byte) (int, error) { return unix.Listxattr(s.Target, b) })
	for name := range strings.SplitSeq(string(names), "\x00") {
		if name != "" {
			_ = unix.Fsetxattr(int(to.Fd()), name, sized(func(b []byte) (int, error) { return unix.Getxattr(s.Target, name, b) }), 0)
		}
	}
	if err := to.Chmod(s.info.Mode()); !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	return nil
}

// sized asks a call first for its answer's size, then for the answer. It returns nil on an error.
func sized(call func([]byte) (int, error)) []byte {
	n, err := call(nil)
	if err != nil || n == 0 {
		return nil
	}
	answer := make([]byte, n)
	if n, err = call(answer); err != nil {
		return nil
	}
	return answer[:n]
}

func (s Snapshot) backUp() (string, error) {
	staged, err := s.stage(s.Data)
	if err != nil {
		return "", err
	}
	defer os.Remove(staged)
	for n, name := 1, s.Target+".bak"; ; n, name = n+1, fmt.Sprintf("%s.bak.%d", s.Target, n) {
		if err := renameNew(staged, name); !errors.Is(err, fs.ErrExist) {
			return name, err
		}
	}
}

// renameNew renames a file, unless the new name is taken.
func renameNew(from, to string) error {
	err := os.Link(from, to)
	if err == nil {
		_ = os.Remove(from) // the file is in place whatever becomes of this name
	}
	if err == nil || errors.Is(err, fs.ErrExist) {
		return err
	}
	// The file system has no hard links, so claim the name first.
	claim, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return errors.Join(claim.Close(), os.Rename(from, to))
}
