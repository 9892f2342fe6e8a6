package skill

import (
	"flag"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func init() { // -rapid.seed=0 on the command line explores other cases
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")
}

// awkward draws text that is thick with the syntax of templates, expressions and YAML.
func awkward() *rapid.Generator[string] {
	syntax := rapid.SampledFrom([]string{"{", "}", "{{", "}}", "{{a}}", "{{b}}", "{{#}}", "{{*}}", "{{{}}", "|base", ".*", `\`, "$1", "(", " ", "\n", "\t", ": ", "#", "- ", "null", "é", "李"})
	return rapid.Map(rapid.SliceOfN(rapid.OneOf(syntax, syntax, rapid.StringN(1, 3, -1)), 0, 8), func(parts []string) string { return strings.Join(parts, "") })
}

func TestLiteralRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := awkward().Draw(t, "text")
		l := Literal(text)
		if got := l.Expand(Values{"a": "A", "b": "B"}); got != text || l.Words() != text || l.Names() != nil {
			t.Fatalf("%q expands to %q and names %q", l, got, l.Names())
		}
	})
}

func TestValuesStayText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		before, value, after := awkward().Draw(t, "before"), awkward().Draw(t, "value"), awkward().Draw(t, "after")
		tmpl, v := Literal(before)+Hole("a")+Literal(after), Values{"a": value, "b": "B"}
		if got := tmpl.Expand(v); got != before+value+after || !slices.Equal(tmpl.Names(), []string{"a"}) {
			t.Fatalf("%q expands to %q", tmpl, got)
		}
		fits := Template("Saved {{a}} today").Pattern(v)
		if !fits("Saved "+value+" today") || fits("Saved "+value+"x today") {
			t.Fatalf("the pattern does not stand for exactly %q", value)
		}
	})
}

func TestPattern(t *testing.T) {
	v := Values{"name": "Ann", "file": "/tmp/a.txt"}
	for _, c := range []struct {
		tmpl Template
		text string
		fits bool
	}{
		{"Saved {{name}}", "  SAVED\u00a0ann ", true},
		{"Saved {{name}}", "Saved Anna", false},
		{"Saved {{name}}", "Not saved Ann", false},
		{"Order {{#}}", "Order A-17", true},
		{"Order {{#}}", "Order failed", false},
		{"{{*}} - {{file|base}}", "Editor - a.txt", true},
		{"{{file|base}}", "a-txt", false},
		{"Hello {{unread}}", "Hello you", true},
	} {
		if c.tmpl.Pattern(v)(c.text) != c.fits {
			t.Errorf("%q fits %q: %t", c.text, c.tmpl, !c.fits)
		}
	}
}

func TestNormalize(t *testing.T) {
	const refused = "refused"
	for _, c := range []struct {
		kind     Kind
		in, want string
	}{
		{Text, " {{x}} $(x) ", " {{x}} $(x) "}, {Text, "a\nb", refused}, {Text, "\xff", refused},
		{Text, strings.Repeat("a", MaxValue), strings.Repeat("a", MaxValue)}, {Text, strings.Repeat("a", MaxValue+1), refused},
		{LongText, "a\r\n\tb", "a\n\tb"}, {LongText, "\x1b[2J", refused},
		{Boolean, " Yes", "true"}, {Boolean, "0", "false"}, {Boolean, "maybe", refused},
		{Number, " -1.5 ", "-1.5"}, {Number, "1,234", refused}, {Choice, " ", refused},
		{Date, "9 april 2031", "2031-04-09"}, {Date, "03/05/2031", refused}, {Date, "2031-02-30", refused},
		{Time, "2:30 pm", "14:30"}, {DateTime, "2031-04-09 14:30:05", "2031-04-09T14:30:05"}, {Month, "Apr 2031", "2031-04"},
		{SecretKey, "hunter2\n", refused},
	} {
		got, err := Param{Name: "p", Type: c.kind}.Normalize(c.in)
		if err != nil {
			got = refused
		}
		if got != c.want || err != nil && strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s %.20q: got %.20q, %v", c.kind, c.in, got, err)
		}
	}
}

func TestBind(t *testing.T) {
	s := &Skill{Name: "s", Parameters: []Param{{Name: "full_name", Type: Text}}}
	if v, err := s.Bind(map[string]string{"Full Name": "Bo"}); err != nil || v["full_name"] != "Bo" {
		t.Errorf("got %v, %v", v, err)
	}
	_, err := s.Bind(map[string]string{"Full Name": "Bo", "full_name": "Al"})
	wantError(t, err, "given twice")
	_, err = s.Bind(map[string]string{"name": "Bo"})
	wantError(t, err, "it takes full_name")
}

func TestMatch(t *testing.T) {
	skills := []*Skill{{Name: "file-invoice", Triggers: []string{"file the invoice"}}, {Name: "book-ticket"}, {Name: "book-ticket-online"},
		{Name: "pay-a", Triggers: []string{"pay rent"}}, {Name: "pay-b", Triggers: []string{"pay rent"}}}
	for phrase, want := range map[string]string{
		"what is the weather": "", "the": "", "": "", "invoice": "", "delete the invoice": "", "do not file the invoice": "", "pay rent": "",
		"Please file my invoices!": "file-invoice", "book a ticket": "book-ticket", "book a ticket online": "book-ticket-online",
	} {
		switch clear, nearest := Match(phrase, skills); {
		case want == "" && (clear != nil || len(nearest) != 3), want != "" && (clear == nil || clear.Name != want):
			t.Errorf("%q matches %v, nearest %q; want %q", phrase, clear, nearest, want)
		case strings.Contains(phrase, "invoice") && clear == nil && nearest[0] != "file-invoice":
			t.Errorf("%q is nearest to %q", phrase, nearest)
		}
	}
}
