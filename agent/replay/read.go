package replay

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// read takes the text that the person copied from where they copied it, and
// leaves the clipboard alone.
func (r *run) read(st *skill.Step, v view) error {
	whole := textAt(v.scene, v.target.Node)
	if r.unanswered && r.lastPage != nil && !r.DryRun {
		var err error
		if whole, err = r.readAnswer(st, v); err != nil {
			return err
		}
	}
	text, ok := between(whole, st.Before, st.After, r.known)
	if !ok || text == "" {
		return unmet("text to read, as in "+skill.Quote((st.Before+skill.AnyText+st.After).Expand(r.known)), "%s", skill.Quote(shorten(whole)))
	}
	r.known[st.Into] = text
	return nil
}

func textAt(scene *host.Scene, node int) string {
	if i := slices.IndexFunc(scene.Lines(), func(l host.Line) bool { return l.Node == node }); i >= 0 {
		return scene.Lines()[i].Text
	}
	return strings.TrimSpace(scene.Nodes[node].Value)
}

// readAnswer reads after a step that has shown no effect. The text may be its
// answer, so one that is as it was before that step gets the time to change.
func (r *run) readAnswer(st *skill.Step, v view) (text string, err error) {
	before, began := r.lastPage.Find(v.target.Element.Ref), time.Now()
	for {
		if text = textAt(v.scene, v.target.Node); before < 0 || text != "" && text != textAt(r.lastPage, before) {
			return text, nil
		}
		if time.Since(began) > r.Timeouts.Effect || text != "" && time.Since(began) > staleMessageWait {
			r.unverified = skill.Quote(shorten(text)) + " was there before the last step, so it may be an earlier answer"
			return text, nil
		}
		time.Sleep(answerTime)
		if r.recent = nil; r.ctx.Err() != nil {
			return "", r.ctx.Err()
		}
		if v, err = r.find(st); err != nil {
			return "", err
		}
	}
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
