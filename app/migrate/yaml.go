package migrate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// The limits of a YAML file, with its aliases expanded.
const (
	maxDepth = 16
	maxNodes = 20_000
)

// value is a leaf of a YAML file, as LeapFlow flattens it. A list of texts has commas between them; any other is JSON.
type value struct{ key, text string }

// readYAML returns a file's leaves in order. Its errors quote nothing, since the file may hold secrets.
func readYAML(path string) ([]value, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	var doc yaml.Node
	dec := yaml.NewDecoder(bytes.NewReader(data))
	for err = dec.Decode(&doc); err == nil; {
		var more any
		if err = dec.Decode(&more); more != nil {
			return nil, errors.New("a --- line begins a second document")
		}
	}
	switch {
	case err != io.EOF:
		why := "it is not YAML"
		if line := regexp.MustCompile(`line \d+`).FindString(err.Error()); line != "" {
			why += " near " + line
		}
		if bytes.Contains(data, []byte("\n\t")) {
			why += ", and has a tab in place of spaces"
		}
		return nil, errors.New(why)
	case len(doc.Content) == 0 || doc.Content[0].Tag == "!!null":
		return nil, nil
	case doc.Content[0].Kind != yaml.MappingNode:
		return nil, errors.New("it must hold `key: value` lines")
	}
	nodes, size := maxNodes, 4*maxFile
	if !within(doc.Content[0], maxDepth, &nodes, &size) {
		return nil, fmt.Errorf("it is over the limit of %d values, %d levels or %d MiB with its aliases", maxNodes, maxDepth, 4*maxFile>>20)
	}
	return flatten(nil, "", doc.Content[0]), nil
}

// within reports whether a node fits a depth and what is left of two budgets, and replaces its aliases.
func within(n *yaml.Node, depth int, nodes, size *int) bool {
	if n.Kind == yaml.AliasNode {
		*n = *n.Alias
	}
	*nodes, *size = *nodes-1, *size-len(n.Value)
	return depth >= 0 && *nodes >= 0 && *size >= 0 && !slices.ContainsFunc(n.Content, func(child *yaml.Node) bool { return !within(child, depth-1, nodes, size) })
}

func flatten(values []value, key string, n *yaml.Node) []value {
	switch {
	case n.Kind == yaml.MappingNode:
		for _, merged := range []bool{true, false} { // a mapping's own keys win
			for pair := range slices.Chunk(n.Content, 2) {
				switch name := pair[0].Value; {
				case merged != (name == "<<"):
				case merged:
					values = flatten(values, key, pair[1])
				default:
					values = flatten(values, strings.TrimPrefix(key+"."+name[:min(len(name), 100)], "."), pair[1])
				}
			}
		}
		return values
	case n.Tag == "!!null":
		return append(values, value{key: key})
	case n.Kind == yaml.ScalarNode:
		return append(values, value{key, strings.TrimSpace(n.Value)})
	}
	var items []string
	if n.Decode(&items) == nil {
		return append(values, value{key, strings.Join(items, ",")})
	}
	var list any
	if n.Decode(&list) == nil {
		if data, err := json.Marshal(list); err == nil {
			return append(values, value{key, string(data)})
		}
	}
	return append(values, value{key, "[?"}) // which no key takes
}
