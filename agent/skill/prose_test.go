package skill

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestInstructionsTakeArguments(t *testing.T) {
	for _, c := range [][3]string{
		{"Fix $0 in $ARGUMENTS[1]$2. All: $ARGUMENTS", `bug "my file"`, `Fix bug in my file. All: bug "my file"`},
		{"Say $0 and $1", `$1 don't`, `Say $1 and don't`},
		{"Pay $5.00.", "the desk", "Pay $5.00.\n\nARGUMENTS: the desk"},
		{"Set $0$ARGUMENTS[99999999999999999999] for $100", `name='Ann Lee'`, "Set name=Ann Lee for $100"},
	} {
		s := must(parseProse([]byte("---\r\nname: x\r\ndescription: y\r\n---\r\n" + c[0] + "\r\n")))
		if got := s.Instructions(c[1]); got != c[2] || s.Manual() {
			t.Errorf("%q with %q gives %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestASkillAsATool(t *testing.T) {
	s := &Skill{Name: "订票", Parameters: []Param{{Name: "姓名", Type: Text}, {Name: "price", Type: Number}, {Name: "meal", Type: Boolean, Pinned: true, Example: new("true")},
		{Name: "days", Type: ListOf, Optional: true}, {Name: "password", Type: SecretKey}}}
	var schema struct {
		Properties map[string]any
		Required   []string
	}
	check(json.Unmarshal(s.Schema(), &schema))
	if len(schema.Properties) != 4 || len(schema.Required) != 2 || !strings.Contains(string((&Skill{}).Schema()), `"properties":{}`) {
		t.Errorf("the schema is %s", s.Schema())
	}
	for _, name := range []string{ToolName("订票"), ToolName("é-" + strings.Repeat("x", 90)), schema.Required[0]} {
		if !regexp.MustCompile(`^[\w-]{1,64}$`).MatchString(name) || ToolName("订票") == ToolName("退票") {
			t.Errorf("no provider takes the name %q", name)
		}
	}
	got := must(s.Arguments([]byte(`{"` + schema.Required[0] + `": "李", "price": 1.50, "meal": false, "days": ["a, b"]}`)))
	if want := `map[days:["a, b"] meal:false price:1.50 姓名:李]`; fmt.Sprint(got) != want {
		t.Errorf("the values are %v, want %s", got, want)
	}
	for _, bad := range []string{`{"password": "secret://profile/llm/api_key"}`, `{"price": {}}`, `{"other": 1}`, `[]`} {
		if _, err := s.Arguments([]byte(bad)); err == nil {
			t.Errorf("%s was taken", bad)
		}
	}
}
