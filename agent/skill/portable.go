package skill

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/unicode/norm"
)

// The limits of the Agent Skills format, in characters.
const (
	maxDescription   = 1024
	maxCompatibility = 500
)

// The keys of an export's metadata that hold what the format has no other place for.
const (
	ownName   = "leap-name"
	ownFields = "leap-fields"
)

// AgentName spells a name as the Agent Skills format wants it: in a-z, digits and single hyphens.
// One that loses letters ends in a hash of them.
func AgentName(name string) string {
	lost := false
	plain := strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case r >= 'a' && r <= 'z' || r >= '0' && r <= '9':
			return r
		case unicode.IsMark(r):
			return -1
		}
		lost = lost || unicode.IsLetter(r) || unicode.IsDigit(r)
		return ' '
	}, strings.ToLower(norm.NFKD.String(name)))), "-")
	if !lost && plain != "" && len(plain) <= maxName {
		return plain
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s-%x", cmp.Or(strings.TrimRight(clip(plain, maxName-9), "-"), "skill"), sum[:4])
}

func clip(text string, most int) string {
	if runes := []rune(text); len(runes) > most {
		return string(runes[:most])
	}
	return text
}

// fields is front matter, by key.
type fields map[string]any

// splitFields returns a SKILL.md's front matter, and all that follows it as it is.
func splitFields(text string) (fields, string, error) {
	header, _, ok := cutProse(text)
	if !ok {
		return nil, "", errors.New(proseFile + " has no front matter; begin it with a name and a description between two --- lines")
	}
	front := map[string]any{}
	if err := yaml.Unmarshal([]byte(header), &front); err != nil {
		return nil, "", yamlError(proseFile, err)
	} else if front == nil {
		front = map[string]any{}
	}
	_, rest, _ := strings.Cut(text, "\n"+header+"\n---")
	_, body, _ := strings.Cut(rest, "\n")
	return front, body, nil
}

// join writes a SKILL.md. Some readers end the front matter at any ---, so none is left in it.
func (f fields) join(body string) ([]byte, error) {
	keys := []string{"name", "description"}
	for _, key := range slices.Sorted(maps.Keys(f)) {
		if !slices.Contains(keys, key) {
			keys = append(keys, key)
		}
	}
	var front []byte
	for _, key := range keys {
		var entry yaml.Node
		if err := entry.Encode(struct {
			V map[string]any `yaml:",flow"` // flow style, in which every text can be written
		}{map[string]any{key: f[key]}}); err != nil {
			return nil, err
		}
		plainStyle(&entry)
		data, err := emit(entry.Content[1])
		if err != nil {
			return nil, err
		}
		front = append(front, bytes.ReplaceAll(data, []byte("---"), []byte(`\x2D\x2D\x2D`))...)
	}
	return fmt.Appendf(nil, "---\n%s---\n%s", front, body), nil
}

func plainStyle(n *yaml.Node) {
	if n.Style &^= yaml.FlowStyle | yaml.SingleQuotedStyle; strings.Contains(n.Value, "---") || strings.ContainsFunc(n.Value, func(r rune) bool { return !unicode.IsPrint(r) }) {
		n.Style = yaml.DoubleQuotedStyle
	}
	for _, child := range n.Content {
		plainStyle(child)
	}
}

// asText returns a value of the front matter as the text that the format takes.
func asText(v any) string {
	switch v.(type) {
	case nil:
		return ""
	case []any, map[string]any:
		if data, err := json.Marshal(v); err == nil {
			return string(data)
		}
	}
	return fmt.Sprint(v)
}

// portable returns the skill's SKILL.md in the Agent Skills format, under a name that fits it.
func (s *Skill) portable(name string) ([]byte, error) {
	front, body := fields{"description": s.summary(), "compatibility": "Needs Leap, with its leap command, on the user's computer."}, ""
	if s.Prose == "" {
		body = "\n" + s.page()
	} else {
		var err error
		if front, body, err = splitFields(s.Prose); err != nil {
			return nil, err
		}
	}
	metadata, others := map[string]string{}, fields{}
	for key, value := range front {
		given, isMap := value.(map[string]any)
		list, isList := value.([]any)
		switch {
		case key == "metadata" && isMap:
			for key, value := range given {
				metadata[key] = asText(value)
			}
			delete(front, key)
		case key == "allowed-tools" && isList:
			front[key] = strings.TrimSuffix(strings.TrimPrefix(fmt.Sprint(list), "["), "]")
		case key == "compatibility":
			front[key] = clip(asText(value), maxCompatibility)
		case slices.Contains([]string{"name", "description", "license", "allowed-tools"}, key):
			front[key] = asText(value)
		case key == "disable-model-invocation" && s.Manual(): // not of the format, but other agents obey it
		default:
			others[key] = value
			delete(front, key)
		}
	}
	if front["name"] = name; name != s.Name {
		metadata[ownName] = s.Name
	}
	if len(others) > 0 {
		metadata[ownFields] = asText(map[string]any(others))
	}
	if len(metadata) > 0 {
		front["metadata"] = metadata
	}
	front["description"] = clip(cmp.Or(strings.TrimSpace(asText(front["description"])), strings.TrimSpace(Phrase(s.Name)), s.Name), maxDescription)
	return front.join(body)
}

// restored gives a prose skill back what portable has put in its metadata.
func (s *Skill) restored() (*Skill, error) {
	front, body, err := splitFields(s.Prose)
	metadata, _ := front["metadata"].(map[string]any)
	if err != nil || metadata[ownName] == nil && metadata[ownFields] == nil {
		return s, nil // it has been read as it is
	}
	var others fields
	_ = json.Unmarshal([]byte(asText(metadata[ownFields])), &others) // there may be none
	front["name"] = cmp.Or(asText(metadata[ownName]), s.Name)
	delete(metadata, ownName)
	if delete(metadata, ownFields); len(metadata) == 0 {
		delete(front, "metadata")
	}
	for key, value := range others {
		if front[key] == nil {
			front[key] = value
		}
	}
	data, err := front.join(body)
	if err != nil {
		return nil, err
	}
	return parseProse(data)
}

// Written makes a prose skill of a name, a description and a body in Markdown.
func Written(name, description, body string) (*Skill, error) {
	data, err := fields{"name": name, "description": description}.join("\n" + body)
	if err != nil {
		return nil, err
	}
	return parseProse(data)
}

// Renamed makes a prose skill of a SKILL.md, whatever name that gives. The text stays as it is if it gives this one.
func Renamed(text, name string) (*Skill, error) {
	front, body, err := splitFields(text)
	if err != nil {
		return nil, err
	}
	data := []byte(text)
	if front["name"] != name {
		front["name"], front["description"] = name, asText(front["description"])
		if data, err = front.join(body); err != nil {
			return nil, err
		}
	}
	return parseProse(data)
}
