package secret

import (
	"slices"
	"strings"
)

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
