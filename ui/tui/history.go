package tui

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

const (
	maxHistory     = 500     // entries
	maxHistoryLine = 8 << 10 // bytes; a longer entry is not kept
	maxHistoryFile = 1 << 20 // bytes; past this the file is cut to its newer half
)

// history is what was sent before, oldest first. Its file has a JSON string a line, and several terminals may add to it.
type history struct {
	path    string // if empty, nothing is written
	entries []string
	back    int    // how many entries back the input is
	draft   string // what the input held before it went back
}

// tailOf returns the whole lines among a file's last bytes.
func tailOf(path string, size int64) []byte {
	f, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer f.Close()
	_, err = f.Seek(-size, io.SeekEnd) // fails if the file is shorter
	data, _ := io.ReadAll(io.LimitReader(f, size))
	if err == nil {
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	return data
}

func loadHistory(path string) history {
	h := history{path: path}
	for line := range bytes.Lines(tailOf(path, maxHistoryFile)) {
		var entry string
		if json.Unmarshal(line, &entry) == nil && entry != "" {
			h.entries = append(h.entries, plain(entry))
		}
	}
	h.entries = last(h.entries, maxHistory)
	return h
}

func (h *history) add(entry string) error {
	if len(entry) > maxHistoryLine || slices.Equal(last(h.entries, 1), []string{entry}) {
		return nil
	}
	if h.entries = last(append(h.entries, entry), maxHistory); h.path == "" {
		return nil
	}
	f, err := os.OpenFile(h.path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Chmod(0o600); err != nil {
		return err
	}
	if err := json.NewEncoder(f).Encode(entry); err != nil {
		return err
	}
	if info, err := f.Stat(); err != nil || info.Size() <= maxHistoryFile {
		return err
	}
	return h.cut()
}

func (h *history) cut() error {
	f, err := os.CreateTemp(filepath.Dir(h.path), ".history")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if _, err := f.Write(tailOf(h.path, maxHistoryFile/2)); err != nil {
		return err
	}
	return os.Rename(f.Name(), h.path)
}

// step goes to an older entry (1) or a newer one (-1), and returns what the input should hold.
func (h *history) step(by int, input string) (string, bool) {
	to := h.back + by
	if to < 0 || to > len(h.entries) {
		return "", false
	}
	if h.back == 0 {
		h.draft = input
	}
	if h.back = to; to == 0 {
		return h.draft, true
	}
	return h.entries[len(h.entries)-to], true
}

// withoutSecret cuts a line short where it may give a secret, and reports whether it did. That is after a command's
// argument with a name like a secret's, or one of names; and in any line, at a word that looks like a key.
func withoutSecret(line string, names []string) (string, bool) {
	at, command := 0, strings.HasPrefix(line, "/")
	for i, word := range strings.Fields(line) {
		at += strings.Index(line[at:], word)
		name, _, assigns := strings.Cut(strings.TrimPrefix(word, "--param="), "=")
		if looksLikeKey(word) {
			return line[:at] + "••••", true
		}
		end := at + len(word)
		if assigns {
			end = at + strings.Index(word, name+"=") + len(name) + 1
		}
		if (assigns || command && i > 0) && (slices.Contains(names, name) || namesSecret(name)) && strings.TrimSpace(line[end:]) != "" {
			return line[:end] + " ••••", true
		}
		at += len(word)
	}
	return line, false
}

func namesSecret(name string) bool {
	parts := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return len(parts) > 0 && slices.Contains([]string{"key", "apikey", "secret", "token", "password", "passwd", "passphrase", "pin", "authorization", "bearer", "header", "env"}, parts[len(parts)-1])
}

func looksLikeKey(word string) bool {
	if _, rest, address := strings.Cut(word, "://"); address {
		host, _, _ := strings.Cut(rest, "/")
		if user, _, has := strings.Cut(host, "@"); has && strings.Contains(user, ":") {
			return true
		}
	}
	for part := range strings.FieldsFuncSeq(word, func(r rune) bool { return strings.ContainsRune("=:\"'`(", r) }) {
		if len(part) >= 20 && slices.ContainsFunc([]string{"sk-", "sk_", "ghp_", "gho_", "github_pat_", "glpat-", "xox", "AKIA", "AIza", "hf_", "eyJ"},
			func(prefix string) bool { return strings.HasPrefix(part, prefix) }) {
			return true
		}
	}
	return false
}
