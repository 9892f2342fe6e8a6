package transform

import (
	"slices"
	"strconv"
	"strings"
)

// What a condition makes.
const yes, no = "yes", "no"

func condition(name string) operator {
	test := func(takes, verb string, holds func(s, a string) bool) operator {
		return operator{takes, 0,
			func(s string, a []string) (string, error) {
				if holds(s, a[0]) {
					return yes, nil
				}
				return no, nil
			},
			func(s string, a []phrase) string {
				if takes == "kind" {
					return "whether " + s + verb + kindNamed(a[0].value).plural
				}
				return "whether " + s + verb + a[0].words
			}}
	}
	switch name {
	case "has":
		return test("mark", " contains ", strings.Contains)
	case "starts":
		return test("mark", " starts with ", strings.HasPrefix)
	case "ends":
		return test("mark", " ends with ", strings.HasSuffix)
	case "is":
		return test("text", " is ", func(s, a string) bool { return strings.TrimSpace(s) == a })
	case "holds":
		return test("kind", " contains ", func(s, kind string) bool { return len(kindNamed(kind).find(s)) > 0 })
	}
	return operator{}
}

// choice has the operations that choose among values. Those without run are evaluated lazily, by eval.
func choice(name string) operator {
	switch name {
	case "then":
		return operator{takes: "yes, no", say: func(s string, a []phrase) string {
			return "if " + strings.TrimPrefix(s, "whether ") + ": " + a[0].words + "; otherwise " + a[1].words
		}}
	case "else":
		return operator{takes: "other", say: func(s string, a []phrase) string { return s + " (failing that, " + a[0].words + ")" }}
	case "join":
		return operator{"separator, other, …", 1,
			func(s string, a []string) (string, error) {
				return joined(slices.DeleteFunc(append([]string{s}, a[1:]...), blank), a[0])
			},
			func(s string, a []phrase) string {
				return "those of " + s + ", " + list(a[1:], ", ") + " that are not empty" + joinedBy(a[0])
			}}
	case "lookup":
		return operator{"key, value, …", 2,
			func(s string, a []string) (string, error) {
				for i := 0; i < len(a); i += 2 {
					if a[i] == s {
						return a[i+1], nil
					}
				}
				return "", misfit("it is none of the values that were shown")
			},
			func(s string, a []phrase) string {
				var pairs []string
				for i := 0; i < min(len(a), 6); i += 2 {
					pairs = append(pairs, a[i].words+" gives "+a[i+1].words)
				}
				if len(a) > 6 {
					pairs = append(pairs, "and "+strconv.Itoa(len(a)/2-3)+" more")
				}
				return s + " looked up (" + strings.Join(pairs, ", ") + ")"
			}}
	}
	return operator{}
}
