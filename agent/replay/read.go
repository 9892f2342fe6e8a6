package replay

import (
	"regexp"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// read takes the text that the person copied from where they copied it, and
// leaves the clipboard alone.
func (r *run) read(st *skill.Step, v view) error {
	whole := strings.TrimSpace(v.target.Element.Value)
	if i := slices.IndexFunc(v.scene.Lines(), func(l host.Line) bool { return l.Node == v.target.Node }); i >= 0 {
		whole = v.scene.Lines()[i].Text
	}
	text, ok := between(whole, st.Before, st.After, r.known)
	if !ok || text == "" {
		return unmet("text to read, as in "+skill.Quote((st.Before+skill.AnyText+st.After).Expand(r.known)), "%s", skill.Quote(shorten(whole)))
	}
	r.known[st.Into] = text
	return nil
}

// between returns the part of text that lies between two patterns.
func between(text string, before, after skill.Template, known skill.Values) (string, bool) {
	if before+after == "" {
		return text, true
	}
	m := regexp.MustCompile(`(?is)^` + before.Regexp(known) + `\s*(.*?)\s*` + after.Regexp(known) + `$`).FindStringSubmatch(host.Tidy(text))
	if m == nil {
		return "", false
	}
	return m[1], true
}

func shorten(text string) string {
	if runes := []rune(text); len(runes) > 100 {
		return string(runes[:100]) + "…"
	}
	return text
}
