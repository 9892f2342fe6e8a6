package main

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestPredictStartsEachFileColdAndPoolsThem(t *testing.T) {
	var switches, events, unique []string
	for i := range 100 {
		switches = append(switches, fmt.Sprintf("%d\tapp %d\r", 7*i, i%5))
		events = append(events, fmt.Sprintf(`{"t":"2020-02-25T09:%02d:00Z","action":"app %d","case":%d}`, i/2, i%5, i))
		unique = append(unique, fmt.Sprintf("%d\tapp %d", i, i))
	}
	measure := func(files ...[]string) (scores map[string]float64) {
		args := []string{"predict", "--json"}
		for _, lines := range files {
			args = append(args, taskFile(t, lines...)...)
		}
		var out strings.Builder
		if code := run(args, &out, &out); code != 0 || json.Unmarshal([]byte(out.String()), &scores) != nil {
			t.Fatalf("exit %d: %s", code, &out)
		}
		return scores
	}
	// The first round and the step after it cannot be known, in either file.
	s := measure(switches, events)
	if s["n"] != 200 || s["top1"] < 0.93 || s["top1"] > s["top3"] || s["top3"] > 0.95 || s["precision_80"] != 1 || s["coverage_80"] < 0.85 || s["p99_us"] <= 0 {
		t.Errorf("two cycles: %v", s)
	}
	if alone, pooled := measure(switches), measure(switches, unique); pooled["top1"] != alone["top1"]/2 || pooled["coverage_80"] != alone["coverage_80"]/2 {
		t.Errorf("alone %v, and with as many new actions %v", alone, pooled)
	}
	if s := measure(unique); len(s) != 6 || s["top3"] != 0 || s["precision_80"] != 0 {
		t.Errorf("only new actions: %v", s)
	}
}

func TestPredictRefusesBadFiles(t *testing.T) {
	for want, paths := range map[string][]string{
		"no such file":                  {filepath.Join(t.TempDir(), "missing")},
		"is a directory":                {t.TempDir()},
		"holds no events":               taskFile(t, "", " "),
		"line 1: each line must be the": taskFile(t, "NaN\tmail"),
		"line 2: each line must be the": taskFile(t, "1\tmail", "2"),
		"line 1: each line must be lik": taskFile(t, `{"t":"noon","action":"copy"}`),
		"line 3: each line must be lik": taskFile(t, `{"action":"copy"}`, "", `{"case":1}`),
		"longer than 8 MB":              taskFile(t, strings.Repeat("x", maxLogLine+1)),
	} {
		if _, err := predictFiles(paths); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
