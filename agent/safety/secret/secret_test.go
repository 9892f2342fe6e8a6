package secret

import (
	"encoding/base64"
	"net/url"
	"os"
	"strconv"
	"strings"
	"testing"
)

func TestRedact(t *testing.T) {
	const known = `open "sesame" & 42`
	r, tail := New([]string{known, ""}), strings.Repeat("aB3d", 10)
	for _, c := range [][3]string{
		{"a ", known, " b"}, {`"`, strings.Trim(strconv.Quote(known), `"`), `"`}, {"?q=", url.QueryEscape(known), ""}, {"", base64.RawStdEncoding.EncodeToString([]byte(known)), ""},
		{"key ", "sk-" + "ant-" + tail, "."}, {`\n`, "ghp" + "_" + tail, ""}, {"", "AK" + "IA" + strings.Repeat("Q7", 8), ""}, {"", "ey" + "J" + tail + "." + tail + "." + tail, ""},
		{"postgres://me:", "s3cr" + "et", "@db/x"}, {"Authorization: Bearer ", tail, ""}, {"DB_PASSWORD=", "hunter" + "two", "\n"}, {`"api_key": "`, tail, `"`},
		{"-----BEGIN RSA PRIV" + "ATE KEY-----\n", tail + "\n" + tail, "\n-----END"},
	} {
		if got := r.Redact(c[0] + c[1] + c[2]); got != c[0]+Mark+c[2] || r.Redact(got) != got {
			t.Errorf("%q became %q", c, got)
		}
	}
	for _, text := range []string{"token := lexer.Next()", `password = os.Getenv("PASSWORD")`, "API_KEY=$KEY", "commit " + strings.Repeat("9f3a", 10), "sk-learn-is-a-python-library", "http://host:8080/a@b", "MAX_TOKENS=409600", "password:"} {
		if got := r.Redact(text); got != text {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestLooks(t *testing.T) {
	for text, want := range map[string]bool{
		"my password is hunter2": true, "The wifi password for the office is swordfish": true, "PIN: 4821": true, "card 4111 1111" + " 1111 1111": true,
		"my password is in the Keychain": false, "pin Go to 1.26": false, "I use a password manager": false, "the token limit is 4096": false, "call 555 123 4567": false,
	} {
		if Looks(text) != want {
			t.Errorf("%q: want %t", text, want)
		}
	}
}

func FuzzRedact(f *testing.F) {
	f.Add(`TOKEN="a" Authorization: x://a:b@c -----BEGIN PRIV` + `ATE KEY-----` + "\n")
	r := New([]string{"open-sesame"})
	f.Fuzz(func(t *testing.T, text string) {
		Looks(text)
		if got := r.Redact(text + "open-sesame" + text); strings.Contains(got, "open-sesame") && !strings.Contains(text, "‹") {
			t.Errorf("%q is left", got)
		}
	})
}

func BenchmarkRedact(b *testing.B) {
	source, err := os.ReadFile("shapes.go")
	if err != nil {
		b.Fatal(err)
	}
	r, text := New([]string{"open-sesame", "another value"}), strings.Repeat(string(source), 10)[:40<<10]
	for b.Loop() {
		r.Redact(text)
	}
}
