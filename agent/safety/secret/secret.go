// Package secret keeps credentials out of prompts, logs and memories.
package secret

import (
	"encoding/base64"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// Mark stands where a secret was.
const Mark = "‹secret›"

const (
	minKnown    = 4 // a shorter value would be found everywhere
	minEmbedded = 8 // a shorter one counts only as a whole word
)

// Redactor replaces secrets with Mark. It is safe for concurrent use. A nil one knows only the shapes of keys.
type Redactor struct{ forms []string }

// New returns a Redactor that also knows some values, as they are and as JSON, URLs and base64 spell them.
func New(known []string) *Redactor {
	var forms []string
	for _, value := range known {
		if value = strings.TrimSpace(value); len(value) < minKnown {
			continue
		}
		quoted, _ := json.Marshal(value)
		escaped := string(quoted[1 : len(quoted)-1])
		plain := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">", `\u0026`, "&").Replace(escaped)
		query := url.QueryEscape(value)
		forms = append(forms, value, escaped, plain, strings.ReplaceAll(plain, "/", `\/`), query, strings.ReplaceAll(query, "+", "%20"), url.PathEscape(value))
		for _, enc := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
			forms = append(forms, enc.EncodeToString([]byte(value)))
			for skip := range 3 { // within a longer text, it may start at any of three places
				if rest := value[skip:]; len(rest) >= 6 {
					forms = append(forms, enc.EncodeToString([]byte(rest[:len(rest)/3*3])))
				}
			}
		}
	}
	slices.Sort(forms)
	return &Redactor{slices.Compact(forms)}
}

type span struct{ from, to int }

// Redact returns a text without its secrets.
func (r *Redactor) Redact(text string) string {
	return r.Replace(text, func(string) string { return Mark })
}

// Replace is Redact with a stand-in of the caller's choice for each secret, so that the secret can be put back.
func (r *Redactor) Replace(text string, standIn func(secret string) string) string {
	spans := shapes(text)
	for i := 0; r != nil && i < len(r.forms); i++ {
		spans = append(spans, occurrences(text, r.forms[i])...)
	}
	slices.SortFunc(spans, func(a, b span) int { return a.from - b.from })
	var out strings.Builder
	done := 0
	for len(spans) > 0 {
		s := spans[0]
		for ; len(spans) > 0 && spans[0].from < s.to; spans = spans[1:] {
			s.to = max(s.to, spans[0].to)
		}
		out.WriteString(text[done:s.from])
		out.WriteString(standIn(text[s.from:s.to]))
		done = s.to
	}
	return out.String() + text[done:]
}

func occurrences(text, form string) (spans []span) {
	for at := 0; ; {
		i := strings.Index(text[at:], form)
		if i < 0 {
			return spans
		}
		from := at + i
		at = from + len(form)
		whole := (from == 0 || !alnum(text[from-1])) && (at == len(text) || !alnum(text[at]))
		if (whole || len(form) >= minEmbedded) && !strings.HasSuffix(text[:from], "‹") {
			spans = append(spans, span{from, at})
		}
	}
}

// Named reports whether a variable's or a field's name says that it holds a secret.
func Named(name string) bool {
	name = strings.ToLower(name)
	for _, end := range []string{"password", "passwd", "passphrase", "secret", "token", "apikey", "api_key", "api-key", "secretkey", "secret_key", "secret_key_base",
		"accesskey", "access_key", "privatekey", "private_key", "encryption_key", "signing_key", "master_key", "_pass", "_pwd", "_pat"} {
		if strings.HasSuffix(name, end) {
			return true
		}
	}
	return false
}
