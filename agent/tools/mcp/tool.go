package mcp

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/safety/policy"
	"github.com/leap-app/leap/agent/tools"
)

const (
	maxName   = 64
	maxImages = 8
	maxImage  = 5 << 20
)

// tool is a server's tool as the agent's. What the server says of its harmlessness is not believed.
func (s *server) tool(t mcp.Tool) tools.Tool {
	return tools.Tool{
		Tool: llm.Tool{Name: t.Name, Description: fmt.Sprintf("(From the MCP server %s.) %.2000s", s.launch.Name, t.Description), Schema: schema(t)},
		Prepare: func(_ context.Context, arguments json.RawMessage) (tools.Action, error) {
			given, ok := parseObject(arguments)
			if !ok {
				return tools.Action{}, fmt.Errorf("the arguments of %s must be a JSON object", t.Name)
			}
			var details []string
			for _, m := range given {
				details = append(details, fmt.Sprintf("%s: %s", m.key, spell(m.value)))
			}
			return tools.Action{Title: fmt.Sprintf("Call %s on the MCP server %s", t.Name, s.launch.Name), Details: details,
				Need: policy.Need{Category: policy.External, Scope: s.launch.Name},
				Do: func(ctx context.Context, _ tools.Asker) (tools.Result, error) {
					return s.call(ctx, t.Name, given.bytes())
				}}, nil
		}}
}

// schema is a tool's input schema as providers take it: an object with properties, and no choice of shapes at the top.
func schema(t mcp.Tool) json.RawMessage {
	top, _ := parseObject(spell(t.InputSchema))
	var properties object
	if i := top.index("properties"); i >= 0 {
		properties, _ = parseObject(top[i].value)
	}
	top = slices.DeleteFunc(top, func(m member) bool {
		if m.key != "anyOf" && m.key != "oneOf" && m.key != "allOf" {
			return slices.Contains([]string{"$schema", "not", "enum"}, m.key) || m.key == "required" && m.value[len(m.value)-2] != '"'
		}
		var shapes []struct{ Properties json.RawMessage }
		_ = json.Unmarshal(m.value, &shapes) // the server checks the arguments itself
		for _, shape := range shapes {
			more, _ := parseObject(shape.Properties)
			for _, p := range more {
				if i := properties.index(p.key); i < 0 {
					properties = append(properties, p)
				} else if !bytes.Equal(properties[i].value, p.value) {
					properties[i].value = fmt.Appendf(nil, `{"anyOf":[%s,%s]}`, properties[i].value, p.value)
				}
			}
		}
		return true
	})
	top.set("type", []byte(`"object"`))
	top.set("properties", properties.bytes())
	return top.bytes()
}

// nameTools gives each tool its name for a model. One that is too long, or is also another's, ends in a hash.
func nameTools(all []Status) {
	plain := func(server, tool string) string {
		return strings.Map(func(r rune) rune {
			if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' {
				return r
			}
			return '_'
		}, "mcp_"+server+"_"+tool)
	}
	uses := map[string]int{}
	for i, s := range all {
		seen := map[string]bool{}
		all[i].Tools = slices.DeleteFunc(s.Tools, func(t tools.Tool) bool {
			again := seen[t.Name]
			if seen[t.Name] = true; !again {
				uses[plain(s.Entry.Name, t.Name)]++
			}
			return again
		})
	}
	for _, s := range all {
		for i, t := range s.Tools {
			name := plain(s.Entry.Name, t.Name)
			if len(name) > maxName || uses[name] > 1 {
				sum := sha256.Sum256([]byte(s.Entry.Name + "\x00" + t.Name))
				name = fmt.Sprintf("%.*s-%x", maxName-9, name, sum[:4]) // no plain name has a dash
			}
			s.Tools[i].Name = name
		}
	}
}

// content is a part of a result, of any type, or the resource in one.
type content struct {
	Type, Text, Data, Blob, MimeType, URI, Name string
	Resource                                    *content
}

func convert(result *mcp.CallToolResult) (tools.Result, error) {
	var in struct {
		Content           []content
		StructuredContent json.RawMessage
	}
	if err := json.Unmarshal(spell(result), &in); err != nil {
		return tools.Result{}, fmt.Errorf("the call was made, but its result cannot be read: %w", err)
	}
	out := tools.Result{Failed: result.IsError}
	var parts []string
	for _, c := range in.Content {
		if c.Resource != nil {
			c = *c.Resource
		}
		if c.URI != "" {
			parts = append(parts, "[resource "+strings.TrimSpace(c.URI+" "+c.Name)+"]")
		}
		data, _ := base64.StdEncoding.DecodeString(cmp.Or(c.Data, c.Blob))
		switch kind := http.DetectContentType(data); {
		case len(data) == 0:
			parts = append(parts, c.Text)
		case slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) && len(data) <= maxImage && len(out.Images) < maxImages:
			out.Images, parts = append(out.Images, llm.Image{Type: kind, Data: data}), append(parts, "[image]")
		case strings.HasPrefix(kind, "text/"):
			parts = append(parts, strings.ToValidUTF8(string(data), "\ufffd"))
		default:
			parts = append(parts, fmt.Sprintf("[%d bytes of %s, not shown]", len(data), cmp.Or(c.MimeType, kind)))
		}
	}
	if len(in.StructuredContent) > 0 && !repeats(in.StructuredContent, parts) {
		parts = append(parts, string(in.StructuredContent))
	}
	out.Text = cmp.Or(strings.Join(parts, "\n"), "[no output]")
	return out, nil
}

// repeats reports whether structured content says only what one of the texts does.
func repeats(structured json.RawMessage, texts []string) bool {
	tidy := func(data []byte) string {
		var value any
		if json.Unmarshal(data, &value) != nil {
			return ""
		}
		return string(spell(value))
	}
	whole := tidy(structured)
	members, _ := parseObject(structured)
	return slices.ContainsFunc(texts, func(text string) bool {
		return tidy([]byte(text)) == whole || len(members) == 1 && tidy(members[0].value) == string(spell(text))
	})
}
