package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/leap-app/leap/agent/llm"
)

const (
	// MaxTools is how many tools every provider takes in one request.
	MaxTools     = 128
	maxArguments = 4 << 20
)

// Set is the tools of one agent, which one goroutine uses.
type Set struct {
	tools   []Tool
	schemas map[string]*jsonschema.Resolved // of those that have been called; nil for one that cannot be checked
}

// NewSet makes a set of the first MaxTools tools that have different names.
func NewSet(tools ...Tool) *Set {
	s := &Set{schemas: map[string]*jsonschema.Resolved{}}
	for _, t := range tools {
		if s.find(t.Name) < 0 && len(s.tools) < MaxTools {
			s.tools = append(s.tools, t)
		}
	}
	return s
}

func (s *Set) find(name string) int {
	return slices.IndexFunc(s.tools, func(t Tool) bool { return t.Name == name })
}

// Describe lists the tools for a model.
func (s *Set) Describe() (all []llm.Tool) {
	for _, t := range s.tools {
		all = append(all, t.Tool)
	}
	return all
}

// validate returns a call's tool, and its arguments as JSON that fits the tool's schema.
func (s *Set) validate(call llm.Call) (Tool, json.RawMessage, error) {
	i := s.find(call.Name)
	if i < 0 {
		var names []string
		for _, t := range s.tools {
			names = append(names, t.Name)
		}
		return Tool{}, nil, fmt.Errorf("there is no tool %q; the tools are %s", Brief(call.Name, 80), strings.Join(names, ", "))
	}
	tool := s.tools[i]
	if len(call.Arguments) > maxArguments {
		return tool, nil, fmt.Errorf("the arguments are over the limit of %d MiB; do it in parts", maxArguments>>20)
	}
	// Broken JSON is never mended by a guess: a cut command is another command.
	raw := []byte(cmp.Or(strings.TrimSpace(call.Arguments), "{}"))
	var checked, exact map[string]any
	if err := json.Unmarshal(raw, &checked); err != nil {
		return tool, nil, fmt.Errorf("error: the arguments are not one valid JSON object (%v), so nothing was done; call it again with arguments that fit %s", err, tool.Schema)
	}
	if checked == nil {
		checked, raw = map[string]any{}, []byte("{}")
	}
	dec := json.NewDecoder(bytes.NewReader(raw))
	dec.UseNumber()
	_ = dec.Decode(&exact) // it has just been read
	if schema := s.schema(tool); schema != nil && schema.Validate(checked) != nil {
		for _, arguments := range []map[string]any{checked, exact} { // models write null for what they leave out
			maps.DeleteFunc(arguments, func(_ string, v any) bool { return v == nil })
		}
		if err := schema.Validate(checked); err != nil {
			return tool, nil, fmt.Errorf("error: invalid arguments (%s), so nothing was done; they must fit %s", Brief(err.Error(), 300), tool.Schema)
		}
	}
	arguments, err := json.Marshal(exact)
	return tool, arguments, err
}

// schema returns nil for an MCP server's schema that cannot be read here. That server checks its calls itself.
func (s *Set) schema(tool Tool) *jsonschema.Resolved {
	resolved, known := s.schemas[tool.Name]
	if schema := new(jsonschema.Schema); !known && json.Unmarshal(tool.Schema, schema) == nil {
		schema.Schema = "" // whatever its draft
		resolved, _ = schema.Resolve(nil)
	}
	s.schemas[tool.Name] = resolved
	return resolved
}
