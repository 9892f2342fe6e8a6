package code

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/leap-app/leap/agent/safety/policy"
)

func TestRead(t *testing.T) {
	d := newDesk(t, "a.txt", "one\ntwo\nthree", "empty", "", "sub/x", "x", "bin", "\x7fELF\x02\x01\x01\x00\x00\x00",
		"i.png", "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "long", strings.Repeat("word ", 30_000)+"\nend\n", "many", strings.Repeat(strings.Repeat("x", 99)+"\n", 1000))
	d.must(syscall.Mkfifo(d.Abs("fifo"), 0o600))
	d.call("file_read", args{"path": "a.txt"}, "1\tone\n2\ttwo\n3\tthree\n", "![")
	d.call("file_read", args{"path": "a.txt", "offset": 2, "limit": 1}, "2\ttwo\n", "offset 3", "!one")
	d.call("file_read", args{"path": "a.txt", "offset": -1}, "3\tthree", "!two")
	d.call("file_read", args{"path": "empty"}, "empty")
	d.call("file_read", args{"path": "."}, "sub/\n", "a.txt (13 bytes)")
	d.call("file_read", args{"path": "long"}, "more bytes]", "2\tend", "limit 1")
	d.call("file_read", args{"path": "many"}, "of 1000 lines. Go on with offset")
	if r := d.call("file_read", args{"path": "i.png"}); len(r.Images) != 1 || r.Images[0].Type != "image/png" {
		t.Errorf("the image is %v", r.Images)
	}
	for path, why := range map[string]string{"bin": "binary", "fifo": "not a regular file", "/dev/zero": "not a regular file", "none": "does not exist"} {
		d.refuses("file_read", args{"path": path}, why)
	}
	d.refuses("file_read", args{"path": "a.txt", "offset": 4}, "3 lines")
}

func TestEditKeepsSpelling(t *testing.T) {
	for _, c := range [][2]string{
		{"a\né\nz\n", "a\nü\nn\nz\n"},
		{"a\r\né\r\nz", "a\r\nü\r\nn\r\nz"},
		{"a\ré\rz\r", "a\rü\rn\rz\r"},
		{"a\né\r\nz\n", "a\nü\r\nn\r\nz\n"},
		{"\ufeffa\né", "\ufeffa\nü\nn"},
		{"a\n\xe9\n\x80", "a\n\xfc\nn\n\x80"},
		{"\xff\xfea\x00\n\x00\xe9\x00", "\xff\xfea\x00\n\x00\xfc\x00\n\x00n\x00"},
		{"\x00a\x00\n\x00\xe9", "\x00a\x00\n\x00\xfc\x00\n\x00n"},
	} {
		for _, edit := range []args{{"old_string": "é\n", "new_string": "ü\nn\n"}, {"diff": "@@ -7 +7 @@\n a\n-é\n+ü\n+n\n"}} {
			d := newDesk(t, "f", c[0])
			d.call("file_read", args{"path": "f"}, "1\ta\n2\té\n")
			edit["path"] = "f"
			d.call("edit_file", edit, "+ü")
			d.holds("f", c[1])
		}
	}
}

func TestWritesNeedTheFileAsItWasRead(t *testing.T) {
	d := newDesk(t, "f", "one\n")
	edit, overwrite := args{"path": "f", "old_string": "one", "new_string": "two"}, args{"path": "f", "content": "new\n"}
	for tool, a := range map[string]args{"edit_file": edit, "file_write": overwrite} {
		d.kit = New()
		d.put("f", "one\n")
		d.refuses(tool, a, "has not been read")
		d.call("file_read", args{"path": "f"})
		action, err := d.prepare(tool, a)
		if err != nil || action.Idempotent || action.Need.Category != policy.Write || !strings.Contains(action.Diff, "-one") {
			t.Fatalf("%+v, %v", action, err)
		}
		d.put("f", "one!")
		if _, err := action.Do(t.Context(), nil); err == nil {
			t.Error("a change during the approval was overwritten")
		}
		d.refuses(tool, a, "has changed")
		d.holds("f", "one!")
	}
	d.call("file_read", args{"path": "f"})
	dry := args{"path": "f", "old_string": "one", "new_string": "two", "dry_run": true}
	if action, _ := d.prepare("edit_file", dry); action.Need.Category != policy.Read {
		t.Errorf("a dry run needs %v", action.Need)
	}
	d.call("edit_file", dry, "+two!")
	d.refuses("edit_file", args{"path": "f", "old_string": "one"}, "new_string")
	d.holds("f", "one!")
	d.call("edit_file", edit)
	d.call("file_write", overwrite) // its own edit counts as read
	d.holds("f", "new\n")
}

func TestFoldersAreMadeOnlyWhenApproved(t *testing.T) {
	d := newDesk(t)
	action, err := d.prepare("file_write", args{"path": "a/b/c", "content": "x\r\n"})
	d.must(err)
	if _, err := os.Stat(d.Abs("a")); err == nil {
		t.Error("preparing made a folder")
	}
	_, err = action.Do(t.Context(), nil)
	d.must(err)
	d.holds("a/b/c", "x\r\n")
}

func TestReadRefusesALinkThatMoved(t *testing.T) {
	d := newDesk(t, "a", "a", "b", "b")
	d.must(os.Symlink("a", d.Abs("link")))
	action, err := d.prepare("file_read", args{"path": "link"})
	d.must(err)
	d.must(os.Remove(d.Abs("link")))
	d.must(os.Symlink("b", d.Abs("link")))
	if r, err := action.Do(t.Context(), nil); err == nil {
		t.Errorf("it read %q", r.Text)
	}
}
