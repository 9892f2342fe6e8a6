package write

import (
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func snapshot(t *testing.T, path string) Snapshot {
	t.Helper()
	s, err := Read(path)
	must(t, err)
	return s
}

func holds(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	check(t, path, string(got), err, want)
}

func TestReplaceKeepsAttributesAndLinks(t *testing.T) {
	dir := t.TempDir() + "/"
	must(t, os.WriteFile(dir+"f", []byte("0"), 0o600), os.Chmod(dir+"f", 0o751), os.Symlink("f", dir+"link"))
	hasAttribute := unix.Setxattr(dir+"f", "user.tag", []byte("red"), 0) == nil
	for i, suffix := range []string{"/f.bak", "/f.bak.1", "/f.bak.2"} {
		s := snapshot(t, dir+"link")
		backup, err := s.ReplaceWithBackup([]byte{'1' + byte(i)})
		if holds(t, backup, string(s.Data)); err != nil || !strings.HasSuffix(backup, suffix) {
			t.Errorf("the backup is %s, %v", backup, err)
		}
	}
	holds(t, dir+"f", "3")
	tag := sized(func(b []byte) (int, error) { return unix.Getxattr(dir+"f", "user.tag", b) })
	if info, _ := os.Lstat(dir + "f"); info.Mode() != 0o751 || hasAttribute && string(tag) != "red" {
		t.Errorf("the mode is %v and the attribute %q", info.Mode(), tag)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 5 {
		t.Errorf("the folder holds %v", entries)
	}
	must(t, os.Symlink("new/g", dir+"dangling"), snapshot(t, dir+"dangling").Replace([]byte("g")))
	holds(t, dir+"new/g", "g")
	must(t, os.Chmod(dir+"f", 0o444), os.Symlink("loop", dir+"loop"))
	check(t, "read-only", "", snapshot(t, dir+"f").Replace(nil), "!read-only")
	_, err := Read(dir + "loop")
	check(t, "loop", "", err, "!links")
}

func TestReplaceRefusesWhatChanged(t *testing.T) {
	for name, c := range map[string]struct {
		path   string
		change func(dir string) error
	}{
		"content":  {"a/f", func(dir string) error { return os.WriteFile(dir+"a/f", []byte("SAME"), 0o644) }},
		"gone":     {"a/f", func(dir string) error { return os.Remove(dir + "a/f") }},
		"appeared": {"a/new", func(dir string) error { return os.WriteFile(dir+"a/new", nil, 0o644) }},
		"link":     {"link/f", func(dir string) error { return errors.Join(os.Remove(dir+"link"), os.Symlink("b", dir+"link")) }},
		"parent":   {"c/new", func(dir string) error { return os.Symlink("b", dir+"c") }},
	} {
		dir := t.TempDir() + "/"
		must(t, os.Mkdir(dir+"a", 0o755), os.Mkdir(dir+"b", 0o755), os.Symlink("a", dir+"link"),
			os.WriteFile(dir+"a/f", []byte("same"), 0o644), os.WriteFile(dir+"b/f", []byte("same"), 0o644))
		s := snapshot(t, dir+c.path)
		must(t, c.change(dir))
		if backup, err := s.ReplaceWithBackup([]byte("ours")); !errors.Is(err, ErrChanged) || backup != "" || string(snapshot(t, dir+c.path).Data) == "ours" {
			t.Errorf("%s: %q, %v", name, backup, err)
		}
	}
}

func TestRacingWritersLoseNothing(t *testing.T) {
	path := t.TempDir() + "/f"
	const writers, each, line = 4, 10, "a whole line\n"
	var racing sync.WaitGroup
	for range writers {
		racing.Go(func() {
			for done := 0; done < each; {
				s, err := Read(path)
				if err == nil && (len(s.Data)%len(line) != 0 || s.Exists() && len(s.Data) == 0) {
					t.Errorf("saw a partial file: %q", s.Data)
				}
				if err == nil {
					err = s.Replace(append(s.Data[:len(s.Data):len(s.Data)], line...))
				}
				if err == nil {
					done++
				} else if !errors.Is(err, ErrChanged) {
					t.Error(err)
					return
				}
			}
		})
	}
	racing.Wait()
	holds(t, path, strings.Repeat(line, writers*each))
}
