package brave

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/leap-app/leap/agent/leo/brave/bravetest"
)

// brisk waits little where the test's pages allow it, and long for a slow machine.
func brisk() pace {
	still := search{time.Minute, 400 * time.Millisecond}
	return pace{poll: 30 * time.Millisecond, settle: 60 * time.Millisecond, patience: 500 * time.Millisecond, appear: time.Minute, silence: time.Minute, menu: time.Minute, reply: time.Minute, quick: still, deep: still}
}

func pagesFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "brave.yaml")
	bravetest.Write(t, path, text)
	return path
}

func wantError(t *testing.T, err error, words ...string) {
	t.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("got the error %v; want one with %q", err, word)
		}
	}
}

// joined puts numbered parts together as their first line says.
func joined(t rapid.TB, messages []string) (text string) {
	for i, m := range messages {
		_, piece, _ := strings.Cut(m, fmt.Sprintf("[PART %d/%d]", i+1, len(messages)))
		piece, _, ok := strings.Cut(piece, fmt.Sprintf("[END OF PART %d/%d]", i+1, len(messages)))
		if !ok || length(m) > 18000 || !utf8.ValidString(m) {
			t.Fatalf("part %d has %d characters, or is malformed", i+1, length(m))
		}
		text += piece
	}
	return text
}

func TestPartsLoseNothing(t *testing.T) {
	run := rapid.Custom(func(t *rapid.T) string {
		return strings.Repeat(rapid.SampledFrom([]string{" ", "\n", "\t x\n", "🎉", "é", "word "}).Draw(t, "unit"), rapid.IntRange(1, 20000).Draw(t, "count"))
	})
	for seed := range 40 {
		text := strings.Repeat("x", 18001) + strings.Join(rapid.SliceOfN(run, 0, 5).Example(seed), "")
		if messages, err := parts(text); err != nil || joined(t, messages) != text {
			t.Fatalf("seed %d: the text changed, or %v", seed, err)
		}
	}
	whole := strings.Repeat("é", 18000)
	if messages, _ := parts(whole); len(messages) != 1 || messages[0] != whole {
		t.Error("a message at the limit was changed")
	}
	if messages, _ := parts("a\r\nb\rc"); messages[0] != "a\nb\nc" {
		t.Errorf("got %q", messages)
	}
}

// No browser is there, so any other error would mean that one was looked for.
func TestBadRequestsAreRefusedAtOnce(t *testing.T) {
	var d Driver
	b := Browser{Port: bravetest.FreePort(t), Path: filepath.Join(t.TempDir(), "none")}
	for want, q := range map[string]Question{
		"nothing to ask": {Text: " \n"}, "UTF-8": {Text: "a\xff"}, "binary": {Text: "a\x00"}, "fewer or smaller": {Text: strings.Repeat("x", 800000)},
		"not the id": {Text: "Hi", Conversation: "../settings"}, "brave.path": {Text: "Hi"},
	} {
		_, _, err := d.Ask(t.Context(), b, q)
		wantError(t, err, want)
	}
	for want, r := range map[string][2]string{
		"nothing to ask": {"http://127.0.0.1", ""}, "shorten": {"http://127.0.0.1", strings.Repeat("x", 4001)}, "brave.search_url": {"", "Hi"}, "brave.path": {"http://127.0.0.1", "Hi"},
	} {
		_, _, err := d.Search(t.Context(), b, r[0], r[1], false)
		wantError(t, err, want)
	}
}

func TestAFileOverridesOnlyWhatItNames(t *testing.T) {
	for _, text := range []string{"leo:\n  input: '#in'\n", "\ufeffleo:\r\n  input: '\u00a0#in '\r\nsearch:\r\n", `{"leo": {"input": "#in"}}`, "# mine\n---\nsearch: {}\n---\nleo: {input: '#in'}"} {
		if p, err := loadPages(pagesFile(t, text)); err != nil || p.leo.input.css != "#in" || p.leo.address != "brave://leo-ai" {
			t.Errorf("%q gave %q, %v", text, p.leo.input.css, err)
		}
	}
	p, err := loadPages(pagesFile(t, ""))
	if err != nil {
		t.Fatal(err)
	}
	manual, _ := os.ReadFile("../../../docs/brave.md")
	for key, field := range p.fields() {
		if s, ok := field.(*selector); ok && s.css == "" {
			t.Errorf("%s has no built-in value", key)
		}
		if !strings.Contains(string(manual), "`"+key+"`") {
			t.Errorf("docs/brave.md does not have %s", key)
		}
	}
}

func TestABrokenFileSaysWhatIsWrong(t *testing.T) {
	for text, want := range map[string]string{
		"leo:\n  inptu: 'a'":                     "line 2: there is no key leo.inptu",
		"loe:\n  input: 'a'":                     `"loe" is no section`,
		"input: 'a'":                             "sections leo and search",
		"leo:\n\tinput: 'a'":                     "line 2",
		"leo:\n  input: a\n  input: b":           "already defined",
		"leo:\n  input: [contenteditable]":       "leo.input: give one value, in single quotes",
		"leo:\n  input: #editor":                 "leo.input: give one value, in single quotes",
		"leo:\n  input: ‘textarea’":              "curly quotes",
		"leo:\n  send: 'a[b'":                    "not a CSS selector",
		"leo:\n  conversation_id: '('":           "missing closing )",
		"leo:\n  address: 'leo-ai'":              "give a brave, chrome, http or https address",
		"leo:\n  resume: 'brave://leo-ai/'":      "{conversation}",
		"search:\n  quick: 'https://a.test/ask'": "brave.search_url",
		strings.Repeat("#", 70000):               "64 KiB",
	} {
		file := pagesFile(t, text)
		_, err := loadPages(file)
		wantError(t, err, file, want)
	}
}

func TestAQuestionIsKnownWhenItIsDrawnAsMarkdown(t *testing.T) {
	message := "Please fix the parser in this file, and keep all of its tests as they are:\n```python\ndef parse(text): return None\n```"
	for turn, want := range map[string]bool{
		"YouPlease fix the parser in this file, and keep all of its tests as they are: def parse(text): return None": true,
		"Please fix the parser in this file": false, "What is the weather?": false,
	} {
		if shows(turn, message) != want {
			t.Errorf("%q: want %v", turn, want)
		}
	}
}

func TestOnlyAnEchoOfTheQueryIsDropped(t *testing.T) {
	for text, want := range map[string]string{"## Go\ngenerics\n\nThey came in 1.18.": "They came in 1.18.", "Go generics": "", "Go generics came in 1.18.": "Go generics came in 1.18."} {
		if got := withoutEcho(text, "Go generics"); got != want {
			t.Errorf("%q gave %q", text, got)
		}
	}
}
