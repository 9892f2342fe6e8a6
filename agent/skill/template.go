package skill

import (
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/leap-app/leap/host"
)

// Template is text with holes:
//
//	{{name}}       the value of a parameter or variable
//	{{name|base}}  the last part of a path
//	{{#}}          any word with a digit in it; only in what is matched
//	{{*}}          any text; only in what is matched
//	{{{}}          a literal {
//
// A template is expanded once, so a value that looks like a hole stays text.
type Template string

// The wildcards.
const (
	AnyNumber Template = "{{#}}"
	AnyText   Template = "{{*}}"
)

// Values maps names to text.
type Values map[string]string

// Literal returns the template that stands for exactly text.
func Literal(text string) Template {
	return Template(strings.ReplaceAll(text, "{{", "{{{}}{{{}}"))
}

// Hole returns the template that stands for a parameter or variable.
func Hole(name string) Template { return Template("{{" + name + "}}") }

type piece struct {
	text string // literal, if hole is empty
	hole string // a name, "#" or "*"
	base bool
}

func (p piece) wild() bool { return p.hole == "#" || p.hole == "*" }

func (p piece) value(v Values) (string, bool) {
	if p.hole == "" {
		return p.text, true
	}
	value, ok := v[p.hole]
	if p.base {
		value = path.Base(value)
	}
	return value, ok
}

func isName(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool {
		return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r)
	})
}

func (t Template) pieces() (out []piece) {
	rest, from := string(t), 0
	for {
		i := strings.Index(rest[from:], "{{")
		if i < 0 {
			return append(out, piece{text: rest})
		}
		i += from
		inside, tail, closed := strings.Cut(rest[i+2:], "}}")
		name, base := strings.CutSuffix(inside, "|base")
		switch {
		case closed && inside == "{":
			out = append(out, piece{text: rest[:i] + "{"})
		case closed && (inside == "#" || inside == "*" || isName(name)):
			out = append(out, piece{text: rest[:i]}, piece{hole: name, base: base})
		default:
			from = i + 1
			continue
		}
		rest, from = tail, 0
	}
}

// Names lists the parameters and variables that t mentions.
func (t Template) Names() (names []string) {
	for _, p := range t.pieces() {
		if p.hole != "" && !p.wild() {
			names = append(names, p.hole)
		}
	}
	return names
}

// Words returns t without its holes.
func (t Template) Words() string {
	var b strings.Builder
	for _, p := range t.pieces() {
		b.WriteString(p.text)
	}
	return b.String()
}

// Expand fills in the holes that v has values for. Wildcards become "…".
func (t Template) Expand(v Values) string {
	var b strings.Builder
	for _, p := range t.pieces() {
		switch value, ok := p.value(v); {
		case p.wild():
			b.WriteString("…")
		case ok:
			b.WriteString(value)
		default:
			b.WriteString(string(Hole(p.hole)))
		}
	}
	return b.String()
}

// Pattern returns a test of whether a whole text fits t, whatever its case and
// spacing. A name that v lacks matches anything.
func (t Template) Pattern(v Values) func(text string) bool {
	re, err := regexp.Compile(`(?i)^` + t.Regexp(v) + `$`)
	return func(text string) bool { return err == nil && re.MatchString(host.Tidy(text)) }
}

// Regexp returns the expression behind Pattern. It has no groups and no anchors.
func (t Template) Regexp(v Values) string {
	var b strings.Builder
	for _, p := range t.pieces() {
		switch value, ok := p.value(v); {
		case p.hole == "#":
			b.WriteString(`\S*\d\S*`)
		case !ok:
			b.WriteString(`.*`)
		case value != "":
			body := strings.ReplaceAll(regexp.QuoteMeta(host.Tidy(strings.ToValidUTF8(value, "?"))), " ", `\s*`)
			if strings.TrimSpace(value) != value {
				body = `\s*` + body + `\s*`
			}
			b.WriteString(body)
		}
	}
	return b.String()
}
