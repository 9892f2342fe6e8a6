package skill

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
)

// maxToolName is the longest name of a tool or an argument that every model's provider takes.
const maxToolName = 64

// ToolName spells a name in the few characters that a tool's, or its argument's, may have. Different names stay different.
func ToolName(name string) string {
	plain := strings.Map(func(r rune) rune {
		if r > 'z' || r != '-' && !isName(string(r)) {
			return -1
		}
		return r
	}, name)
	if plain == name && len(name) <= maxToolName {
		return name
	}
	sum := sha256.Sum256([]byte(name))
	return fmt.Sprintf("%s_%x", plain[:min(len(plain), maxToolName-9)], sum[:4])
}

// Schema describes the skill's parameters as a JSON Schema, for an agent that calls it as a
// tool. A secret is left out: it comes from the vault. What would otherwise be stale is required.
func (s *Skill) Schema() json.RawMessage {
	type property struct {
		Type        string    `json:"type"`
		Items       *property `json:"items,omitempty"`
		Description string    `json:"description,omitempty"`
	}
	properties, required := map[string]property{}, []string{}
	for _, p := range s.Parameters {
		if p.Secret() {
			continue
		}
		about, spelled := []string{p.Name + " (" + string(p.Type) + ")"}, property{Type: "string"}
		switch p.Type {
		case Boolean:
			spelled.Type = "boolean"
		case ListOf:
			spelled = property{Type: "array", Items: &property{Type: "string"}}
		case Number: // as text, so that 1.50 and 007 are typed as they are given
			about = append(about, "written like 1234.50")
		case Date, Time, DateTime, Month:
			about = append(about, "in ISO 8601")
		}
		if n := len(p.Options); n > 0 && n <= 30 { // not an enum, since a run goes by what the app offers now
			about = append(about, "such as "+strings.Join(p.Options, " | "))
		}
		switch {
		case p.Derived():
			about = append(about, "worked out from the others if left out")
		case p.Pinned && p.Example != nil:
			about = append(about, strconv.Quote(*p.Example)+" if left out")
		case !p.Optional:
			required = append(required, ToolName(p.Name))
		}
		spelled.Description = strings.Join(about, ", ")
		properties[ToolName(p.Name)] = spelled
	}
	schema, _ := json.Marshal(map[string]any{"type": "object", "properties": properties, "required": required, "additionalProperties": false}) // it is plain data
	return schema
}

// Arguments turns what fits Schema into the values of a run. It never takes a secret.
func (s *Skill) Arguments(arguments json.RawMessage) (map[string]string, error) {
	var given map[string]json.RawMessage
	if err := json.Unmarshal(arguments, &given); err != nil {
		return nil, fmt.Errorf("the arguments must be a JSON object: %w", err)
	}
	values := map[string]string{}
	for _, p := range s.Parameters {
		raw, found := given[ToolName(p.Name)]
		if !found || p.Secret() {
			continue
		}
		delete(given, ToolName(p.Name))
		switch text := string(bytes.TrimSpace(raw)); {
		case text == "null":
		case text[0] == '{' || text[0] == '[' && p.Type != ListOf:
			return nil, fmt.Errorf("%s takes one %s", p.Name, p.Type)
		default:
			_ = json.Unmarshal(raw, &text) // a number, a truth or a list stays as it is spelled
			values[p.Name] = text
		}
	}
	for name := range given {
		return nil, fmt.Errorf("%s takes no argument %q", s.Name, name)
	}
	return values, nil
}
