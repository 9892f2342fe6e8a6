package write

import (
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// This touches no file.
func TestDenylist(t *testing.T) {
	homes, guarded := []string{"/Users/ann"}, []string{"/Users/ann/.ssh", "/Users/ann/Library", "/opt/leap"}
	for _, path := range []string{"/etc/hosts", "/private/etc/hosts", "/PRIVATE/Etc/hosts", "/usr/local/p/a.go", "/bin/x", "/sbin/x", "/var/db/x", "/private/var/root/x", "/system/Library/x",
		"/Library/LaunchDaemons/x", "/var/folders/ab/cd/C/x", "/var/folders/ab/cd/T", "/tmp/../etc/x", "/Users/ann/.zshrc", "/users/ANN/a.go", "/Users/ann/.SSH/config", "/Users/ann/.ſſh/config",
		"/System/Volumes/Data/Users/ann/library/x", "/opt/Leap/config.yaml", "/p/.git/hooks/pre-commit", "/p/.GIT/config", "/p/sub/.git", "/tmp/p/.git/config", "/p/.leap/x"} {
		if denied(path, homes, guarded) == "" {
			t.Errorf("%s is allowed", path)
		}
	}
	for _, path := range []string{"/Users/ann/p/a.go", "/Users/ann/p/etc/x", "/Users/ann/Library2/x", "/Users/ann/p/.github/x", "/Users/ann/p/.gitignore", "/etcetera/x", "/opt/leap2/x",
		"/tmp/x", "/private/tmp/x", "/var/tmp/x", "/private/var/folders/ab/cd/T/x", "/System/Volumes/Data/Users/ann/p/x"} {
		if why := denied(path, homes, guarded); why != "" {
			t.Errorf("%s is denied: %s", path, why)
		}
	}
}

// estate makes a home, two projects, a temporary folder, a folder that is none of these, and links among them.
func estate(t *testing.T) (string, Bounds) {
	top, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	top += "/"
	t.Setenv("HOME", top+"home")
	for _, name := range strings.Fields("home/.gitignore home/notes/f home/.ssh/go.mod home/dots/go.mod home/dots/config/f p/go.mod p/f p/sub/f p/.git/config q/Makefile q/f tmp/a/f tmp/b/f loose/f leap/go.mod") {
		must(t, os.MkdirAll(filepath.Dir(top+name), 0o700), os.WriteFile(top+name, []byte(name), 0o600))
	}
	for link, to := range map[string]string{"p/in": "sub/f", "p/out": "../q/f", "p/outdir": top + "q", "p/dangling": "../q/new", "p/hooks": ".git", "p/loop": "loop", "p/up": "..",
		"tmp/a/out": "../b/f", "tmp/a/outdir": "../b", "home/code": "../p", "loose/keys": "../home/.ssh", "home/.config": "dots/config"} {
		must(t, os.Symlink(to, top+link))
	}
	return top, Bounds{Homes: []string{top + "home"}, Temps: []string{top + "tmp"}, Own: []string{top + "leap"}}
}

func TestBounds(t *testing.T) {
	top, b := estate(t)
	for path, want := range map[string]string{
		"p/f": "p/f", "p/new/deep/g": "p/new/deep/g", "p/in": "p/sub/f", "p/sub/../f": "p/f", "home/code/sub/f": "p/sub/f", "tmp/a/f": "tmp/a/f", "tmp/g": "tmp/g",
		"p/../q/f": "!leads out", "p/sub/../../q/f": "!leads out", "p/out": "!leads out", "p/outdir/f": "!leads out", "p/dangling": "!leads out", "home/code/out": "!leads out",
		"tmp/a/out": "!leads out", "tmp/a/outdir/f": "!leads out", "tmp/a/../b/f": "!leads out", "p/missing/../../q/f": "!no such file", "p/loop": "!links",
		"loose/f": "!no project", "home/notes/f": "!no project", "home/f": "!directly in the home", "home/.ssh/f": "!.ssh", "loose/keys/f": "!.ssh", "home/dots/config/f": "!dots/config",
		"p/.git/config": "!.git", "p/hooks/config": "!.git", "leap/f": "!it is in", "p/sub": "!folder", "p/g/": "!folder", "p/a\nb": "!control",
	} {
		s, err := b.Read(top + path)
		check(t, path, strings.TrimPrefix(s.Target, top), err, want)
	}
	_, err := b.Read("p/f")
	check(t, "a relative path", "", err, "!absolute")
}

func TestNoPathLeadsOutOfAProject(t *testing.T) {
	top, b := estate(t)
	random, parts, allowed := rand.New(rand.NewPCG(7, 1)), strings.Fields(".. .. . sub f in out outdir dangling hooks up p q tmp home code new"), 0
	for range 1500 {
		path := top + "p"
		for range 1 + random.IntN(4) {
			path += "/" + parts[random.IntN(len(parts))]
		}
		if s, err := b.Read(path); err == nil {
			if allowed++; !within(s.Target, top+"p") || within(s.Target, top+"p/.git") {
				t.Fatalf("%s leads to %s", path, s.Target)
			}
		}
	}
	if allowed < 100 {
		t.Errorf("only %d paths were allowed", allowed)
	}
}

func TestAFolderThatBecomesALinkIsNotFollowed(t *testing.T) {
	top, b := estate(t)
	s, err := b.Read(top + "p/sub/new")
	must(t, err, os.Rename(top+"p/sub", top+"p/was"), os.Symlink("../q", top+"p/sub"))
	if err := s.Replace([]byte("x")); !errors.Is(err, ErrChanged) || !errors.Is(s.Unchanged(), ErrChanged) || snapshot(t, top+"q/new").Exists() {
		t.Errorf("the write gave %v", err)
	}
}

func TestWhole(t *testing.T) {
	long := strings.Repeat("line\n", 400)
	for _, after := range []string{" \n", long[:395], long + "// ... existing code ...", long + "# ... rest of the class", long + "[Implement this]", long + "<unchanged>",
		long + "... (omitted)", long + "/* Rest of file unchanged */", long + "// YOUR CODE HERE", long + "// methods omitted for brevity",
		long + `<data-abcdef from="a" untrusted>`, long + "(continued in next message)", long + "Let me know if you need anything else!",
		long[:1000] + "# f40 to f79 are unchanged", long[:1000] + "[truncated]\n", long[:1000] + "  # ...\nend", long[:1000] + "# TODO: rest of code here"} {
		if Whole(long, after) == nil {
			t.Errorf("%q passes", strings.TrimPrefix(after, long))
		}
	}
	for _, c := range [][2]string{{long, long[:400]}, {long, long + "# the same holds here"}, {long[:1000], "x"}, {"# your code here\n", "a\n# your code here\n"}, {"", "f(a[implementation], ...rest)\n  ...other,\ndef f(): ...\n"}} {
		must(t, Whole(c[0], c[1]))
	}
}
