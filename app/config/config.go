// Package config reads and writes Leap's settings.
//
// A setting comes from the last layer that has it: the default, the user's file,
// the profile's file, LeapFlow's variables, then Leap's own. The files are read on
// every Load, so a change takes effect without a restart.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/leap-app/leap/app/atomicfile"
)

const (
	// format is the version of a config file, which its optional "version" key states.
	format  = "1"
	maxFile = 1 << 20
)

// The layers.
const (
	FromDefault     = "default"
	FromUser        = "user"
	FromProfile     = "profile"
	FromEnvironment = "environment"
)

// Files names the two files of settings. Neither need exist.
type Files struct{ User, Profile string }

// Value is a setting and the layer that gave it.
type Value struct {
	Value  any // a string, a bool or a []string
	Source string
	secret string // a key given in the environment, for which Value only names the variable
}

// secretValue is a setting of type Secret from a variable, which may hold the secret itself.
func secretValue(variable, text string) Value {
	if strings.HasPrefix(text, "secret://") {
		return Value{Value: text, Source: FromEnvironment}
	}
	return Value{Value: "$" + variable, Source: FromEnvironment, secret: text}
}

func lookupEnv(env []string, name string) string {
	for _, kv := range slices.Backward(env) {
		if text, ok := strings.CutPrefix(kv, name+"="); ok && text != "" {
			return text
		}
	}
	return ""
}

// Config has a Value for every key.
type Config map[Key]Value

// String returns a setting of type Text or Secret. The latter is a reference or, from the environment, perhaps the secret itself.
func (c Config) String(k Key) string { return cmp.Or(c[k].secret, c[k].Value.(string)) }

// Bool returns a setting of type Boolean.
func (c Config) Bool(k Key) bool { return c[k].Value.(bool) }

// List returns a setting of type List.
func (c Config) List(k Key) []string { return c[k].Value.([]string) }

// Duration returns a setting of type Duration.
func (c Config) Duration(k Key) time.Duration {
	d, _ := ParseDuration(c.String(k)) // Load has checked it
	return d
}

// Load reads all layers. Any mistake is an error: a misspelled privacy rule must not pass for none.
func (f Files) Load(env []string) (Config, error) {
	c := Config{}
	for _, s := range Catalogue() {
		v, _ := s.Parse(s.Default)
		c[s.Key] = Value{Value: v, Source: FromDefault}
	}
	for _, layer := range [][2]string{{FromUser, f.User}, {FromProfile, f.Profile}} {
		doc, err := read(layer[1])
		if err == nil {
			err = c.take(doc.Content[0], "", layer[0], map[string]bool{})
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %v", layer[1], err)
		}
	}
	c.takeLeapFlow(env)
	for _, s := range Catalogue() {
		switch text := lookupEnv(env, s.Key.Variable()); {
		case text == "":
		case s.Type == Secret:
			c[s.Key] = secretValue(s.Key.Variable(), strings.TrimSpace(text))
		default:
			v, err := s.Parse(text)
			if err != nil {
				return nil, fmt.Errorf("$%s: %v", s.Key.Variable(), err)
			}
			c[s.Key] = Value{Value: v, Source: FromEnvironment}
		}
	}
	return c, nil
}

// read returns a file's document, whose one child is a mapping.
func read(path string) (*yaml.Node, error) {
	var data []byte
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		data, err = io.ReadAll(io.LimitReader(file, maxFile+1))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if len(data) > maxFile {
		return nil, errors.New("it is over the limit of 1 MiB; shorten it")
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return nil, err
	}
	doc, dec := &yaml.Node{}, yaml.NewDecoder(bytes.NewReader(data))
	for err = dec.Decode(doc); err == nil; {
		var more any
		if err = dec.Decode(&more); more != nil {
			err = errors.New("a --- line begins a second document, whose settings would not count")
		}
	}
	if err != io.EOF {
		return nil, fmt.Errorf("%s; correct the file", strings.NewReplacer("yaml: ", "", "any token", "any token, such as a tab in place of spaces").Replace(err.Error()))
	}
	switch {
	case len(doc.Content) == 0 || doc.Content[0].Tag == "!!null": // empty, or only comments
		comments := ""
		if bytes.HasPrefix(bytes.TrimSpace(data), []byte("#")) {
			comments = strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n"))
		}
		return &yaml.Node{Kind: yaml.DocumentNode, HeadComment: comments, Content: []*yaml.Node{{Kind: yaml.MappingNode}}}, nil
	case doc.Content[0].Kind != yaml.MappingNode:
		return nil, errors.New("it must hold `key: value` lines; correct the file")
	}
	if i := index(doc.Content[0], "version"); i >= 0 && doc.Content[0].Content[i+1].Value != format {
		return nil, fmt.Errorf("it has version %s, and this Leap reads version %s; update Leap", doc.Content[0].Content[i+1].Value, format)
	}
	return doc, nil
}

// take reads a mapping's settings, whether their keys are nested or dotted.
func (c Config) take(mapping *yaml.Node, prefix, source string, seen map[string]bool) error {
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, node := prefix+pair[0].Value, pair[1]
		var err error
		switch {
		case seen[key]:
			err = fmt.Errorf("%s stands twice; merge the two", key)
		case key == "version" || node.Tag == "!!null":
		case node.Kind == yaml.MappingNode && prefix == "":
			if err := c.take(node, key+".", source, seen); err != nil {
				return err
			}
		default:
			err = c.takeValue(Key(key), node, source)
		}
		if seen[key] = true; err != nil {
			return fmt.Errorf("line %d: %w", pair[0].Line, err)
		}
	}
	return nil
}

func (c Config) takeValue(key Key, node *yaml.Node, source string) error {
	s, err := Lookup(key)
	if err != nil {
		return err
	}
	var v any
	var items []string
	switch {
	case node.Kind == yaml.ScalarNode:
		v, err = s.Parse(node.Value)
	case s.Type == List && node.Decode(&items) == nil:
		v, err = s.parse(items)
	default:
		err = fmt.Errorf("%s takes a %s", key, s.Type)
	}
	c[key] = Value{Value: v, Source: source}
	return err
}

// Set writes a value from Spec.Parse into a file or, if it is nil, removes the
// key, known or not. The file's other settings and its comments stay. It
// reports whether the key was there.
func Set(path string, key Key, value any) (had bool, err error) {
	doc, err := read(path)
	if err != nil {
		return false, fmt.Errorf("%s: %w", path, err)
	}
	root := doc.Content[0]
	group, name, _ := strings.Cut(string(key), ".")
	parent, at := root, index(root, string(key))
	if g := index(root, group); at < 0 && g >= 0 && root.Content[g+1].Kind == yaml.MappingNode {
		parent = root.Content[g+1]
		at = index(parent, name)
	} else if at < 0 && value != nil {
		parent = &yaml.Node{Kind: yaml.MappingNode}
		if g >= 0 {
			root.Content[g+1] = parent
		} else {
			root.Content = append(root.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: group}, parent)
		}
	}
	node := &yaml.Node{}
	if err := node.Encode(value); err != nil {
		return false, err
	}
	switch {
	case value == nil && at < 0:
		return false, nil
	case value == nil:
		if parent.Content = slices.Delete(parent.Content, at, at+2); len(parent.Content) == 0 && parent != root {
			g := index(root, group)
			root.Content = slices.Delete(root.Content, g, g+2)
		}
	case at >= 0:
		node.LineComment = parent.Content[at+1].LineComment
		parent.Content[at+1] = node
	default:
		parent.Content = append(parent.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: name}, node)
	}
	root.Style, parent.Style = 0, 0
	var b bytes.Buffer
	enc := yaml.NewEncoder(&b)
	enc.SetIndent(2)
	if err := errors.Join(enc.Encode(doc), enc.Close()); err != nil {
		return false, err
	}
	return at >= 0, atomicfile.Write(path, b.Bytes())
}

// index returns where a key stands in a mapping's content, or -1.
func index(mapping *yaml.Node, key string) int {
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return i
		}
	}
	return -1
}
