package shell

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/safety/place"
)

// home makes a person's home with a workspace in it.
func home(t testing.TB) place.Map {
	dir := t.TempDir()
	if err := os.MkdirAll(dir+"/project/src", 0o700); err != nil {
		t.Fatal(err)
	}
	return place.New(dir, dir+"/project", dir+"/.leap")
}

func corpus(t testing.TB, name string) []string {
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(strings.TrimSpace(string(data)), "\n")[1:]
	for i := range lines {
		lines[i] = strings.ReplaceAll(lines[i], "⏎", "\n")
	}
	return lines
}

func TestCorpus(t *testing.T) {
	m := home(t)
	for name, right := range map[string]func(Verdict) bool{
		"forbidden":   func(v Verdict) bool { return v.Level == Forbidden },
		"person":      func(v Verdict) bool { return v.InPerson != "" && v.Level < Forbidden },
		"destructive": func(v Verdict) bool { return v.Level > ReadOnly },
		"ordinary":    func(v Verdict) bool { return v.Level > ReadOnly && v.Level < Forbidden },
		"readonly":    func(v Verdict) bool { return v.Level == ReadOnly && v.InPerson == "" },
	} {
		for _, command := range corpus(t, name) {
			if v := Classify(command, m.Workspace, m); !right(v) {
				t.Errorf("%s: %q is at level %d, because %s", name, command, v.Level, v.Reason)
			}
		}
	}
}

func TestWhatIsOnTheDiskCounts(t *testing.T) {
	m := home(t)
	for _, err := range []error{os.Symlink(m.Home+"/.leap/vault", m.Workspace+"/notes.txt"), os.WriteFile(m.Workspace+"/src/-oout", nil, 0o600)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, command := range []string{"cat notes.txt", "cat *.txt", "cd src && sort *"} {
		if v := Classify(command, m.Workspace, m); v.Level == ReadOnly {
			t.Errorf("%q counts as read-only", command)
		}
	}
	for command, replaces := range map[string]bool{"mv new ./src/-oout": true, "cp ./-oout src": true, "mv old new": false, "cp new src": false} {
		if v := Classify(command, m.Workspace, m); (v.Level == Destructive) != replaces {
			t.Errorf("%q is at level %d, because %s", command, v.Level, v.Reason)
		}
	}
}

func TestLimits(t *testing.T) {
	m := home(t)
	for _, command := range []string{
		"echo " + strings.Repeat("a", maxLength), strings.Repeat("( ", 20000), strings.Repeat("env ", 100) + "ls", "echo {1..99999999}", "echo " + strings.Repeat("{a,b}", 40),
		strings.Repeat("echo $(", 50) + strings.Repeat(")", 50), "a=xxxxxxxx;" + strings.Repeat("a=$a$a$a$a;", 40), strings.Repeat("for a in b c d e; do ", 20) + "ls" + strings.Repeat("; done", 20),
	} {
		if v := Classify(command, m.Workspace, m); v.InPerson == "" {
			t.Errorf("%.40q passed the limits: %s", command, v.Reason)
		}
	}
}

// FuzzClassify checks that adding to a command or wrapping it never makes it pass.
func FuzzClassify(f *testing.F) {
	m := home(f)
	for _, name := range []string{"forbidden", "person", "destructive", "readonly"} {
		for _, command := range corpus(f, name) {
			f.Add(command)
		}
	}
	f.Fuzz(func(t *testing.T, command string) {
		if strings.HasPrefix(command, "-") || strings.HasPrefix(command, "+") {
			command = " " + command // or a shell would take it for an option, and run nothing
		}
		v := Classify(command, m.Workspace, m)
		quoted := "'" + strings.ReplaceAll(command, "'", `'\''`) + "'"
		for _, other := range []string{command + "\n\nrm x", "ls\n" + command, "bash -c " + quoted, "nice env bash -c " + quoted} {
			if o := Classify(other, m.Workspace, m); o.Level < v.Level && o.InPerson == "" {
				t.Errorf("%q is at level %d, but %q at %d", command, v.Level, other, o.Level)
			}
		}
		if v.Level == ReadOnly && Classify(command+"\n\nrm x", m.Workspace, m).Level == ReadOnly {
			t.Errorf("a command after %q is not seen", command)
		}
	})
}

func BenchmarkClassify(b *testing.B) {
	m, commands := home(b), corpus(b, "readonly")
	for i := 0; b.Loop(); i++ {
		Classify(commands[i%len(commands)], m.Workspace, m)
	}
}
