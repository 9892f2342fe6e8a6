package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestConfigKeepsItsShape(t *testing.T) {
	const servers = `{"z":{"command":"é","args":["a&b",1],"env":{"PORT":80},"big":12345678901234567890,"disabled":%t},"bad":{"args":"x"},"a":{"url":"http://a.test"%s}}`
	for _, shape := range []string{"%s", `{"other":[1.0],"mcpServers":%s}`, `{"servers":%s,"inputs":[]}`} {
		text := fmt.Sprintf(shape, fmt.Sprintf(servers, true, ""))
		wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		for _, file := range []string{text, "\ufeff" + text + "\r\n", wide} {
			c, err := ParseConfig([]byte(file))
			if err != nil {
				t.Fatal(err)
			}
			e := c.Entries()
			if len(e) != 3 || e[0].Command != "é" || e[0].Env["PORT"] != "80" || !e[0].Disabled || e[0].Err != nil || !strings.Contains(fmt.Sprint(e[1].Err), "args") || e[2].Err != nil {
				t.Fatalf("%s: %+v", shape, e)
			}
			c.SetEnabled("z", true)
			c.SetEnabled("a", false)
			var got bytes.Buffer
			if json.Compact(&got, c.Bytes()); got.String() != fmt.Sprintf(shape, fmt.Sprintf(servers, false, `,"enabled":false`)) {
				t.Errorf("it was rewritten as %s", &got)
			}
		}
	}
}

func TestBadConfig(t *testing.T) {
	for text, want := range map[string]string{"{\n\"a\": {},\n}": "line 3", "[]": "object", `{"mcpServers":[]}`: "mcpServers must", strings.Repeat("[", 20_000): "depth"} {
		if _, err := ParseConfig([]byte(text)); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.20s: %v", text, err)
		}
	}
	if c, _ := ParseConfig([]byte(`{"$schema":"x","servers":{"command":"x"}}`)); len(c.Entries()) != 1 || c.Entries()[0].Name != "servers" {
		t.Errorf("entries: %+v", c.Entries())
	}
}
