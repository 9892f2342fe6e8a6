package main

import (
	"encoding/json"
	"os"
	"strings"
	"testing"
)

func runOnFile(t *testing.T, content string, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("site.json", []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	var out, errs strings.Builder
	return run(args, &out, &errs), out.String(), errs.String()
}

// Of four elements one is reworded, one is told only by its place, one has a twin, and one has a wrong answer.
const redesigned = `{"site": "ignored", "candidates": [
	{"tag": "button", "text": "Save changes", "box": [0, 0, 90, 20]},
	{"tag": "div", "box": [0, 100, 20, 20]},
	{"tag": "input", "id": "mail", "name": "mail", "text": "Email", "box": [0, 200, 90, 20]},
	{"tag": "input", "text": "E-mail", "box": [0, 300, 90, 20]},
	{"tag": "button", "text": "Print", "box": [0, 400, 90, 20]}
], "cases": [
	{"old": {"tag": "button", "text": "Save", "box": [0, 0, 50, 20]}, "answer": 0},
	{"old": {"tag": "div", "box": [0, 100, 20, 20]}, "answer": 1},
	{"old": {"tag": "input", "id": "mail", "name": "mail", "text": "Email", "box": [0, 200, 90, 20]}, "answer": 2},
	{"old": {"tag": "button", "text": "Print", "box": [0, 400, 90, 20]}, "answer": 1}
]}`

func TestLocateCountsEachOutcome(t *testing.T) {
	for _, args := range []string{"locate site.json site.json --json", "--json locate site.json -- site.json", "locate site.json -json site.json"} {
		code, stdout, stderr := runOnFile(t, redesigned, strings.Fields(args)...)
		var got map[string]float64
		if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != 0 {
			t.Fatalf("%s: exit %d, %v: %s%s", args, code, err, stdout, stderr)
		}
		for key, want := range map[string]float64{"n": 8, "top1": 0.75, "acts": 0.75, "precision": 2.0 / 3, "acts_when_removed": 0.5} {
			if got[key] != want {
				t.Errorf("%s: %s is %v, want %v", args, key, got[key], want)
			}
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []struct {
		content, args string
		code          int
		want          string
	}{
		{"", "locate site.json", 1, "site.json is not JSON"},
		{"{}", "locate site.json", 1, "no cases"},
		{`{"cases": []}`, "locate site.json", 1, "no cases"},
		{strings.Repeat("[", 100_000), "locate site.json", 1, "site.json is not JSON"},
		{`{"cases": [{"old": {}, "answer": 1}], "candidates": [{}]}`, "locate site.json", 1, "case 0 needs"},
		{`{"cases": [{"old": {}}], "candidates": [{}]}`, "locate site.json", 1, "case 0 needs"},
		{"", "locate absent.json", 1, "absent.json"},
		{"", "locate", 2, "one or more files"},
		{"", "locate --fast site.json", 2, "-fast"},
		{"", "replay site.json", 2, "takes no files"},
		{"", "guess", 2, "no measurement"},
	} {
		args := strings.Fields(c.args)
		if code, stdout, stderr := runOnFile(t, c.content, args...); code != c.code || stdout != "" || !strings.Contains(stderr, c.want) {
			t.Errorf("%s: exit %d, %q and %q, want %d and %q", c.args, code, stdout, stderr, c.code, c.want)
		}
		var got struct{ Error string }
		code, stdout, _ := runOnFile(t, c.content, append(args, "--json")...)
		if err := json.Unmarshal([]byte(stdout), &got); err != nil || code != c.code || !strings.Contains(got.Error, c.want) {
			t.Errorf("%s --json: exit %d and %q, want %d and %q", c.args, code, stdout, c.code, c.want)
		}
	}
}
