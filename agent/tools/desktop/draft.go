package desktop

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// Timeline returns what has been done as a demonstration of it would be recorded, without the tries that failed.
func (d *Desk) Timeline() []perceive.Entry {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.diary == nil {
		return nil
	}
	all := d.diary.Timeline()
	var kept []perceive.Entry
	for i, e := range all {
		if !retried(e, all[i+1:]) {
			kept = append(kept, e)
		}
	}
	for _, why := range slices.Sorted(maps.Values(d.unsure)) {
		kept = append(kept, perceive.Entry{Kind: perceive.Gap, Text: why})
	}
	for i := range kept {
		kept[i].Seq = i
	}
	return kept
}

// retried reports whether an entry sent a form that the app did not take, and that was then corrected and sent again.
func retried(e perceive.Entry, later []perceive.Entry) bool {
	next := slices.IndexFunc(later, func(l perceive.Entry) bool { return l.Kind != perceive.Set })
	if e.Kind == perceive.Set || e.Element == nil || next < 1 {
		return false
	}
	if again := later[next]; again.Element == nil || again.Kind != e.Kind || again.Key != e.Key || again.Place.Window != e.Place.Window ||
		again.Element.Label != e.Element.Label || again.Element.Role != e.Element.Role || e.Twins > 0 {
		return false
	}
	complaint := regexp.MustCompile(`(?i)\b(error|failed|invalid|rejected|incorrect|wrong|could ?n[o']t|can ?not|can't|unable|try again|required|needed|missing|must|please)\b`)
	complains := func(f perceive.Effect) bool { return f.Kind == perceive.Appeared && complaint.MatchString(f.Text) }
	return len(e.Effects) == 0 && len(later[next].Effects) > 0 || slices.ContainsFunc(e.Effects, complains) && !slices.ContainsFunc(later[next].Effects, complains)
}

// Purpose says what a skill is for, in the first words of a request that hold none of that
// request's values. Failing those, it goes by the skill's last step and its parameters.
func Purpose(request string, s *skill.Skill) string {
	const most = 8 // words
	text := regexp.MustCompile(`"[^"]*"|“[^”]*”|\S*(://|[@\d/])\S*|\b(with|called|named)\b`).ReplaceAllString(host.Tidy(request), ",")
	for _, p := range s.Parameters {
		if p.Example == nil || p.Type == skill.Boolean {
			continue
		}
		for _, value := range append(skill.Items(*p.Example, nil), *p.Example) {
			for _, spelling := range regexp.MustCompile(`(?i)`+regexp.QuoteMeta(host.Tidy(strings.ToValidUTF8(value, "")))).FindAllString(text, -1) {
				if spelling != "" {
					text = perceive.ReplaceWords(text, spelling, ",")
				}
			}
		}
	}
	filler := func(word string) bool {
		return slices.Contains(strings.Fields("please can could would you and then now go to for as at on in of from by a an the is my me there"), strings.ToLower(word))
	}
	for stretch := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r != ' ' && r != '-' && r != '\'' && !unicode.IsLetter(r) && !unicode.IsMark(r)
	}) {
		words := strings.Fields(stretch)
		words = words[max(0, slices.IndexFunc(words, func(w string) bool { return !filler(w) })):]
		for words = words[:min(len(words), most)]; len(words) > 0 && filler(words[len(words)-1]); {
			words = words[:len(words)-1]
		}
		if len(words) > 1 {
			return strings.Join(words, " ")
		}
	}
	words := []string{"fill in"}
	if last := s.Steps[len(s.Steps)-1]; last.Do == skill.Press && last.Target.Label.Words() != "" {
		words[0] = last.Target.Label.Words()
	}
	for _, p := range s.Parameters[:min(len(s.Parameters), 2)] {
		words = append(words, skill.Phrase(p.Name))
	}
	return strings.Join(words, " ")
}
