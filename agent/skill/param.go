package skill

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// MaxValue is the most bytes that a parameter's value may have.
const MaxValue = 64 << 10

// Kind is a parameter's type.
type Kind string

// The kinds of parameter.
const (
	Text      Kind = "text" // one line
	LongText  Kind = "long text"
	Email     Kind = "email"
	Number    Kind = "number"
	FilePath  Kind = "path"
	Date      Kind = "date"     // 2031-04-09
	Time      Kind = "time"     // 14:30
	DateTime  Kind = "datetime" // 2031-04-09T14:30
	Month     Kind = "month"    // 2031-04
	Choice    Kind = "choice"
	ListOf    Kind = "list" // see Items
	Boolean   Kind = "boolean"
	SecretKey Kind = "secret"
)

// Param is a value that a run can be given.
type Param struct {
	Name string `yaml:"name"`
	Type Kind   `yaml:"type"`
	// Example is the value that was demonstrated; nil for a secret, or if a
	// privacy rule withheld it.
	Example *string `yaml:"example,omitempty"`
	// Pinned lets a run that leaves the parameter out use the example unasked.
	Pinned bool `yaml:"pinned,omitempty"`
	// Varies says that demonstrations gave it different values, so that another will not pin it.
	Varies bool `yaml:"varies,omitempty"`
	// Optional lets a run leave it out, and with it the steps that use it.
	Optional bool `yaml:"optional,omitempty"`
	// Rule works it out From other values, if it is not given. Rivals are the
	// other rules that the demonstrations could have meant.
	From   []string `yaml:"from,omitempty,flow"`
	Rule   string   `yaml:"rule,omitempty"`
	Rivals []string `yaml:"rivals,omitempty"`
	// Given is what From held in the demonstration, where that was pasted text.
	Given []string `yaml:"given,omitempty,flow"`
	// Options are what a choice offered then. A run goes by what it offers now.
	Options []string `yaml:"options,omitempty,flow"`
}

// Secret reports whether the parameter's value must never be shown or stored.
func (p Param) Secret() bool { return p.Type == SecretKey }

// Normalize checks a value and returns it as steps use it. An error never quotes a secret.
func (p Param) Normalize(value string) (string, error) {
	fail := func(format string, args ...any) (string, error) {
		return "", fmt.Errorf("parameter %s: %s", p.Name, fmt.Sprintf(format, args...))
	}
	if p.Type == LongText || p.Type == ListOf {
		value = strings.ReplaceAll(value, "\r\n", "\n")
	}
	switch {
	case len(value) > MaxValue:
		return fail("the value is over %d KiB; shorten it", MaxValue>>10)
	case !utf8.ValidString(value):
		return fail("the value is not UTF-8; convert it")
	case strings.ContainsFunc(value, func(r rune) bool {
		return unicode.IsControl(r) && (p.Type != LongText && p.Type != ListOf || r != '\n' && r != '\t')
	}):
		return fail("the value has a line break, tab or control character, which this field cannot hold; remove it")
	}
	trimmed := strings.TrimSpace(value)
	switch p.Type {
	case Boolean:
		if slices.Contains([]string{"true", "yes", "y", "on", "1", "x"}, strings.ToLower(trimmed)) {
			return "true", nil
		}
		if slices.Contains([]string{"false", "no", "n", "off", "0", ""}, strings.ToLower(trimmed)) {
			return "false", nil
		}
		return fail("%q is neither true nor false", value)
	case Number:
		if !regexp.MustCompile(`^(-?(\d+\.?\d*|\.\d+))?$`).MatchString(trimmed) {
			return fail("%q is not a number; write it like 1234.5", value)
		}
		return trimmed, nil
	case Choice:
		if trimmed == "" {
			return fail("name the option to choose")
		}
		return trimmed, nil
	case Date, Time, DateTime, Month:
		layouts := timeLayouts(p.Type)
		for _, layout := range layouts {
			if t, err := time.Parse(layout, strings.ToUpper(trimmed)); err == nil {
				if strings.HasSuffix(layout, ":05") {
					return t.Format(layouts[0] + ":05"), nil
				}
				return t.Format(layouts[0]), nil
			}
		}
		return fail("%q is not a %s that can be read only one way; write it like %s", value, p.Type, time.Date(2031, 4, 9, 14, 30, 0, 0, time.UTC).Format(layouts[0]))
	}
	return value, nil
}

// timeLayouts lists the spellings accepted for a kind, ISO 8601 first. Those
// with the day and month as bare numbers in front are left out as ambiguous.
func timeLayouts(k Kind) []string {
	switch k {
	case Time:
		return []string{"15:04", "15:04:05", "3:04 PM", "3:04PM"}
	case DateTime:
		return []string{"2006-01-02T15:04", "2006-01-02 15:04", "2006-01-02T15:04:05", "2006-01-02 15:04:05"}
	case Month:
		return []string{"2006-01", "January 2006", "Jan 2006"}
	}
	return []string{"2006-01-02", "2006-1-2", "2006/1/2", "2 January 2006", "2 Jan 2006", "January 2, 2006", "Jan 2, 2006"}
}

// Bind checks the values given for a run. It returns them under their
// parameters' own names, which may be given in any case or spacing.
func (s *Skill) Bind(given map[string]string) (Values, error) {
	values := Values{}
	for _, key := range slices.Sorted(maps.Keys(given)) {
		p := s.Param(key)
		if p == nil {
			p = s.Param(Identifier(key))
		}
		if p == nil {
			var names []string
			for _, p := range s.Parameters {
				names = append(names, p.Name)
			}
			if names == nil {
				return nil, fmt.Errorf("%s has no parameter %q, or any other; run it without --param", s.Name, key)
			}
			return nil, fmt.Errorf("%s has no parameter %q; it takes %s", s.Name, key, strings.Join(names, ", "))
		}
		if _, twice := values[p.Name]; twice {
			return nil, fmt.Errorf("parameter %s is given twice; give it once", p.Name)
		}
		var err error
		if values[p.Name], err = p.Normalize(given[key]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !isName(string(r)) || r == '_' })
}

// Identifier turns a label into a parameter name: "E-mail address" gives "e_mail_address".
func Identifier(label string) string { return strings.Join(words(label), "_") }

// Slug turns a goal into a skill name: "Book a ticket" gives "book-a-ticket".
func Slug(goal string) string {
	slug := ""
	for _, w := range words(goal) {
		if len(slug)+len(w) >= maxName-4 {
			break
		}
		slug += "-" + w
	}
	return strings.TrimPrefix(slug, "-")
}
