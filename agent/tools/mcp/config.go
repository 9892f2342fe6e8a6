package mcp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxConfig is the most bytes that a configuration may have.
const MaxConfig = 1 << 20

// Entry is how to reach one server: by Command or by URL.
type Entry struct {
	Name     string            `json:"-"`
	Command  string            `json:"command,omitempty"`
	Args     []string          `json:"args,omitempty"`
	Env      map[string]string `json:"env,omitempty"`
	Cwd      string            `json:"cwd,omitempty"`
	URL      string            `json:"url,omitempty"`
	Headers  map[string]string `json:"headers,omitempty"`
	Timeout  float64           `json:"timeout,omitempty"` // seconds for one call
	Disabled bool              `json:"disabled,omitempty"`
	// Err says why the entry cannot be used.
	Err error `json:"-"`
}

// Check says what is wrong with an entry.
func (e Entry) Check() error {
	switch {
	case (e.Command == "") == (e.URL == ""):
		return errors.New("it needs either a command or a url")
	case e.URL != "" && !strings.HasPrefix(e.URL, "http://") && !strings.HasPrefix(e.URL, "https://") && !strings.HasPrefix(e.URL, "${"):
		return errors.New("its url must begin with http:// or https://")
	case e.Timeout < 0 || e.Timeout > 1e7:
		return errors.New("its timeout must be a number of seconds")
	}
	return nil
}

// scalar is a string that may be written as a number or a truth value.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if strings.IndexByte(`"[{n`, data[0]) >= 0 {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = scalar(data)
	return nil
}

func texts(in map[string]scalar) map[string]string {
	out := map[string]string{}
	for key, value := range in {
		out[key] = string(value)
	}
	return out
}

func parseEntry(m member) Entry {
	var in struct {
		Entry
		Args    []scalar          `json:"args"`
		Env     map[string]scalar `json:"env"`
		Headers map[string]scalar `json:"headers"`
		Enabled *bool             `json:"enabled"`
		Type    string            `json:"type"`
	}
	err := json.Unmarshal(m.value, &in)
	e := in.Entry
	e.Name, e.Env, e.Headers, e.Disabled = m.key, texts(in.Env), texts(in.Headers), e.Disabled || in.Enabled != nil && !*in.Enabled
	for _, arg := range in.Args {
		e.Args = append(e.Args, string(arg))
	}
	var wrong *json.UnmarshalTypeError
	switch {
	case errors.As(err, &wrong) && wrong.Field != "":
		e.Err = fmt.Errorf("its %s cannot be a JSON %s", strings.TrimPrefix(wrong.Field, "Entry."), wrong.Value)
	case err != nil:
		e.Err = errors.New("it must be an object with a command or a url")
	case in.Type == "sse":
		e.Err = errors.New("the sse transport is not supported; give the server's streamable HTTP url, and no type")
	default:
		e.Err = e.Check()
	}
	return e
}

// object is a JSON object that keeps its order, and its values as they were written.
type object []member

type member struct {
	key   string
	value json.RawMessage
}

// parseObject reads valid JSON. Of two members with one key, the last counts.
func parseObject(data []byte) (o object, ok bool) {
	dec := json.NewDecoder(bytes.NewReader(data))
	if open, _ := dec.Token(); open != json.Delim('{') {
		return nil, false
	}
	for dec.More() {
		var value json.RawMessage
		key, err := dec.Token()
		if err != nil || dec.Decode(&value) != nil {
			return nil, false
		}
		o.set(fmt.Sprint(key), value)
	}
	return o, true
}

func (o object) index(key string) int {
	return slices.IndexFunc(o, func(m member) bool { return m.key == key })
}

func (o *object) set(key string, value []byte) {
	if i := o.index(key); i >= 0 {
		(*o)[i].value = value
	} else {
		*o = append(*o, member{key, value})
	}
}

func (o object) bytes() []byte {
	var members [][]byte
	for _, m := range o {
		members = append(members, fmt.Appendf(nil, "%s:%s", spell(m.key), m.value))
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(members, []byte(",")))
}

// spell is plain data as JSON.
func spell(v any) []byte {
	var out bytes.Buffer
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // it is plain data
	return bytes.TrimSpace(out.Bytes())
}

// Config is the text of mcp_servers.json. Changing it keeps its shape, and the keys that Leap does not know.
type Config struct {
	outer, servers object
	wrapper        string // the key of outer that holds servers; empty in a flat file
}

// ParseConfig reads a configuration, which may be empty. A bad entry is not an error, but has an Err.
func ParseConfig(data []byte) (*Config, error) {
	if len(data) > MaxConfig {
		return nil, fmt.Errorf("it is over the limit of %d MiB", MaxConfig>>20)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, err
	} else if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}")
	}
	var syntax *json.SyntaxError
	if err := json.Unmarshal(data, new(json.RawMessage)); errors.As(err, &syntax) {
		return nil, fmt.Errorf("line %d is not JSON: %w", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), err)
	}
	outer, ok := parseObject(data)
	if !ok {
		return nil, errors.New("it must be a JSON object of servers by name")
	}
	for _, wrapper := range []string{"mcpServers", "servers"} {
		if i := outer.index(wrapper); i >= 0 {
			if e := parseEntry(outer[i]); e.Command != "" || e.URL != "" {
				continue // a server of that name
			}
			servers, ok := parseObject(outer[i].value)
			if !ok {
				return nil, fmt.Errorf("%s must be an object of servers by name", wrapper)
			}
			return &Config{outer, servers, wrapper}, nil
		}
	}
	return &Config{servers: outer}, nil
}

// Entries returns the servers in the file's order. A key such as $schema or _comment names none.
func (c *Config) Entries() (entries []Entry) {
	for _, m := range c.servers {
		if m.value[0] == '{' || strings.IndexAny(m.key, "$_/") != 0 {
			entries = append(entries, parseEntry(m))
		}
	}
	return entries
}

// Entry returns the server of a name.
func (c *Config) Entry(name string) (Entry, bool) {
	if i := c.servers.index(name); i >= 0 {
		return parseEntry(c.servers[i]), true
	}
	return Entry{}, false
}

// Set adds a server, or replaces it.
func (c *Config) Set(e Entry) { c.servers.set(e.Name, spell(e)) }

// Remove takes a server out.
func (c *Config) Remove(name string) {
	c.servers = slices.DeleteFunc(c.servers, func(m member) bool { return m.key == name })
}

// SetEnabled switches a server on or off, by whichever key its entry uses.
func (c *Config) SetEnabled(name string, on bool) error {
	if i := c.servers.index(name); i >= 0 {
		if entry, ok := parseObject(c.servers[i].value); ok {
			if entry.index("disabled") >= 0 {
				entry.set("disabled", strconv.AppendBool(nil, !on))
			}
			if entry.index("enabled") >= 0 || entry.index("disabled") < 0 {
				entry.set("enabled", strconv.AppendBool(nil, on))
			}
			c.servers[i].value = entry.bytes()
			return nil
		}
	}
	return fmt.Errorf("the entry of %s is not an object; remove it and add it again", name)
}

// Bytes is the file's text, in UTF-8.
func (c *Config) Bytes() []byte {
	data := c.servers.bytes()
	if c.wrapper != "" {
		c.outer.set(c.wrapper, data)
		data = c.outer.bytes()
	}
	var out bytes.Buffer
	_ = json.Indent(&out, data, "", "  ") // each part is valid
	return append(out.Bytes(), '\n')
}
