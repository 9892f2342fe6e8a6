package skill

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// cutProse parts a SKILL.md into its front matter and its body.
func cutProse(text string) (front, body string, ok bool) {
	m := regexp.MustCompile(`(?s)^\s*---[ \t]*\r?\n(.*?)\n---[^\n]*`).FindStringSubmatch(text)
	if m == nil {
		return "", "", false
	}
	return m[1], strings.TrimSpace(strings.ReplaceAll(text[len(m[0]):], "\r\n", "\n")), true
}

func parseProse(data []byte) (*Skill, error) {
	if data == nil {
		return nil, errors.New("it holds neither " + stepsFile + " nor " + proseFile)
	}
	header, _, ok := cutProse(string(data))
	if !ok {
		return nil, fmt.Errorf("%s has no front matter; begin it with a name and a description between two --- lines", proseFile)
	}
	var front frontMatter
	if err := yaml.Unmarshal([]byte(header), &front); err != nil {
		return nil, yamlError(proseFile, err)
	}
	s := &Skill{Format: Format, Name: front.Name, Description: front.Description, Prose: string(data)}
	return s, s.Validate()
}

// Manual reports whether a prose skill is only for a person to call, and not for a model to load.
func (s *Skill) Manual() bool {
	var front struct {
		Manual bool `yaml:"disable-model-invocation"`
	}
	header, _, _ := cutProse(s.Prose)
	return yaml.Unmarshal([]byte(header), &front) != nil || front.Manual
}

// Instructions returns a prose skill's body with its arguments. $ARGUMENTS is all of them, and $N or
// $ARGUMENTS[N] one word, counted from zero. A body that has no such place is followed by them.
func (s *Skill) Instructions(arguments string) string {
	_, body, _ := cutProse(s.Prose)
	words, used := Words(arguments), false
	body = regexp.MustCompile(`\$(ARGUMENTS\[\d+\]|ARGUMENTS|\d+([.,]\d)?)`).ReplaceAllStringFunc(body, func(place string) string {
		if strings.ContainsAny(place, ".,") || len(place) > 2 && place[1] != 'A' { // a price
			return place
		}
		if used = true; place == "$ARGUMENTS" {
			return arguments
		}
		if n, err := strconv.Atoi(strings.TrimFunc(place, func(r rune) bool { return !unicode.IsDigit(r) })); err == nil && n < len(words) {
			return words[n]
		}
		return ""
	})
	if !used && arguments != "" {
		body += "\n\nARGUMENTS: " + arguments
	}
	return body
}

// Words splits text at white space that is not within quotes. A quote counts at the
// start of a word or after "=", and only if it is closed, so that an apostrophe stays.
func Words(text string) (words []string) {
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		var word []byte
		for text != "" && !strings.ContainsRune(" \t\r\n", rune(text[0])) {
			opens := (text[0] == '"' || text[0] == '\'') && (len(word) == 0 || word[len(word)-1] == '=')
			if quoted, rest, closed := strings.Cut(text[1:], text[:1]); opens && closed {
				word, text = append(word, quoted...), rest
			} else {
				word, text = append(word, text[0]), text[1:]
			}
		}
		words = append(words, string(word))
	}
	return words
}
