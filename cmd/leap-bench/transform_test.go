package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func taskFile(t *testing.T, lines ...string) []string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "tasks.jsonl")
	if err := os.WriteFile(path, []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		t.Fatal(err)
	}
	return []string{path}
}

func TestTransformScoresOnlyWhatWasNotShown(t *testing.T) {
	r, err := transformFiles(taskFile(t,
		`{"name":"solved","examples":[{"in":["Ann Lee"],"out":"Lee"},{"in":["Bo Dunn"],"out":"Dunn"}]}`, "",
		`{"name":"unseen key","examples":[{"in":["cat"],"out":"1"},{"in":["dog"],"out":"2"},{"in":["eel"],"out":"7"}]}`,
		`{"name":"mixed","examples":[{"in":["a b"],"out":"b"},{"in":["c d"],"out":"d"},{"in":["e f"],"out":"f"},`+
			`{"in":["g h"],"out":"h"},{"in":["i j k"],"out":"j k"},{"in":["l m"],"out":"slip"},{"in":["n"],"out":"n"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	scores := r.(transformScores)
	if scores.N != 3 || scores.Solved != 1 || scores.SolvedFromOne != 1 {
		t.Errorf("got %+v, want 1 of 3 solved", scores)
	}
	if m := scores.Tasks[2]; m.Values != 4 || m.Share != 0.25 || m.Wrong != 2 || m.Unasked != 1 || m.Asked != 1 || m.Refused != 1 || m.ShareFromOne != 0.5 {
		t.Errorf("got %+v", m)
	}
}

func TestTransformRefusesBadFiles(t *testing.T) {
	for want, paths := range map[string][]string{
		"at least one file":  nil,
		"no such file":       {filepath.Join(t.TempDir(), "missing")},
		"is a directory":     {t.TempDir()},
		"holds no tasks":     taskFile(t, "", " "),
		"line 2: this is no": taskFile(t, "", "name,in,out"),
		"needs two examples": taskFile(t, `{"action":"click"}`),
		"example 2 lacks":    taskFile(t, `{"examples":[{"in":["a"],"out":"a"},{"in":["b"]}]}`),
		"longer than 8 MB":   taskFile(t, strings.Repeat("x", maxTaskLine+1)),
	} {
		if _, err := transformFiles(paths); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
