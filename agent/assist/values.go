package assist

import (
	"context"
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/leap-app/leap/agent/skill"
)

const (
	pickTime   = 15 * time.Second
	maxOptions = 30
	// maxSkills is how many skills Pick shows to the model.
	maxSkills = 200
)

// Pick returns the skill that a phrase asks for, or nil, and the values that the phrase gives it.
// A value that is not in the phrase, is a secret or does not suit its parameter is left out.
func (h Helper) Pick(ctx context.Context, phrase string, skills []*skill.Skill) (*skill.Skill, skill.Values, error) {
	skills = skills[:min(len(skills), maxSkills)]
	var listed []object
	for _, s := range skills {
		params := []object{}
		for _, p := range s.Parameters {
			if !p.Secret() {
				params = append(params, object{"name": p.Name, "type": p.Type, "options": h.Redact(strings.Join(p.Options[:min(len(p.Options), maxOptions)], " | "))})
			}
		}
		listed = append(listed, object{"name": s.Name, "about": h.Redact(strings.Join(append([]string{s.Description}, s.Triggers...), "; ")), "parameters": params})
	}
	var answer struct {
		Skill  string
		Values []struct {
			Name  string
			Value json.RawMessage
		}
	}
	text, shown := object{"type": "string"}, h.Redact(phrase)
	err := h.ask(ctx, question{within: pickTime, data: object{"phrase": shown, "skills": listed},
		task: `Pick the skill that does just what the phrase asks for. If none does, or you are unsure, give "" as the skill. ` +
			`Copy each value from the phrase exactly; a boolean is true or false. Leave out every parameter for which the phrase gives no value.`,
		answer: object{"skill": text, "values": object{"type": "array", "items": object{"type": "object", "properties": object{"name": text, "value": text}}}}}, &answer)
	i := slices.IndexFunc(skills, func(s *skill.Skill) bool { return s.Name == answer.Skill })
	if err != nil || i < 0 {
		return nil, nil, err
	}
	values := skill.Values{}
	for _, v := range answer.Values {
		value, p := string(v.Value), skills[i].Param(v.Name)
		_ = json.Unmarshal(v.Value, &value) // a number or a boolean stays as written
		if p == nil || p.Secret() {
			continue
		}
		// It must be in both: one has the secrets, and the other their marks.
		if _, said := trace(shown, *p, value); said {
			if value, said = trace(phrase, *p, value); said {
				values[p.Name] = value
			}
		}
	}
	return skills[i], values, nil
}

// trace returns a value as the phrase spells it, or as its option does. A boolean needs a word of its name there.
func trace(phrase string, p skill.Param, value string) (string, bool) {
	found := find(phrase, strings.TrimSpace(value))
	if p.Type == skill.Boolean {
		if found = ""; slices.ContainsFunc(strings.Split(p.Name, "_"), func(w string) bool { return len(w) > 2 && find(phrase, w) != "" }) {
			found = value
		}
	}
	if i := slices.IndexFunc(p.Options, func(o string) bool { return strings.EqualFold(o, found) }); i >= 0 {
		found = p.Options[i]
	}
	_, err := p.Normalize(found)
	return found, found != "" && err == nil
}

// find returns where a phrase has a text, in any case and not as a part of a word or a number; or "".
func find(phrase, text string) string {
	pattern, err := regexp.Compile("(?i)" + regexp.QuoteMeta(text))
	if err != nil || text == "" {
		return ""
	}
	for _, at := range pattern.FindAllStringIndex(phrase, -1) {
		if !joined(phrase, at[0]) && !joined(phrase, at[1]) {
			return phrase[at[0]:at[1]]
		}
	}
	return ""
}

// joined reports whether a cut at i would part a word, or a number such as -1,200.50.
func joined(text string, i int) bool {
	spelled := func(r rune) bool {
		return unicode.IsDigit(r) || unicode.IsLetter(r) && !unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Hangul)
	}
	before, n := utf8.DecodeLastRuneInString(text[:i])
	earlier, _ := utf8.DecodeLastRuneInString(text[:i-n])
	after, n := utf8.DecodeRuneInString(text[i:])
	later, _ := utf8.DecodeRuneInString(text[i+n:])
	return spelled(before) && spelled(after) ||
		unicode.IsDigit(before) && strings.ContainsRune(".,", after) && unicode.IsDigit(later) ||
		unicode.IsDigit(after) && (strings.ContainsRune(".,", before) && unicode.IsDigit(earlier) || before == '-' && !spelled(earlier))
}
