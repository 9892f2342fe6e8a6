package shell

import (
	"slices"
	"strings"
)

type option struct {
	name  string // with its dashes
	value word
}

// options are a command's arguments, sorted.
type options struct {
	options  []option
	operands []word
	open     bool // some argument may turn out to be any option
}

// abbreviates reports whether an option is one of a list, or a long one's beginning.
func abbreviates(name, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == name || len(name) > 2 && name[1] == '-' && strings.HasPrefix(item, name) {
			return true
		}
	}
	return false
}

// parse sorts arguments as getopt does. valued lists the options that take a value. Programs
// differ, so whatever looks like an option counts as one, even as a value or after "--".
func parse(args []word, valued string) (o options) {
	ended, taken := false, false
	for i, a := range args {
		isValue := taken
		taken, o.open = false, o.open || a.open()
		if a.text == "--" && !isValue && !ended {
			ended = true
			continue
		}
		plain := len(a.text) < 2 || a.text[0] != '-'
		if !isValue && (plain || ended) {
			o.operands = append(o.operands, a)
		}
		if plain {
			continue
		}
		add := func(name, value string, given bool) {
			w := word{text: value, glob: a.glob}
			if !given && !isValue && !ended && i+1 < len(args) && abbreviates(name, valued) {
				w, taken = args[i+1], true
			}
			o.options = append(o.options, option{name, w})
		}
		if a.text[1] == '-' {
			add(strings.Cut(a.text, "="))
			continue
		}
		for j := 1; j < len(a.text); j++ {
			name := "-" + a.text[j:j+1]
			if in(name, valued) {
				add(name, a.text[j+1:], j+1 < len(a.text))
				break
			}
			add(name, "", true)
		}
	}
	return o
}

// leading parses the options before the first operand, and returns the arguments from there on.
func leading(args []word, valued string) (options, []word) {
	for i := 0; i < len(args); i++ {
		text := args[i].text
		if text == "--" {
			return parse(args[:i], valued), args[i+1:]
		} else if len(text) < 2 || text[0] != '-' {
			return parse(args[:i], valued), args[i:]
		}
		if len(parse([]word{args[i], {text: "value"}}, valued).operands) == 0 {
			i++
		}
	}
	return parse(args, valued), nil
}

func (o options) has(list string) bool {
	return slices.ContainsFunc(o.options, func(opt option) bool { return abbreviates(opt.name, list) })
}

// may reports whether one of the options is given, or could be.
func (o options) may(list string) bool { return o.open || o.has(list) }

// only reports whether no options but these, spelled in full, are given.
func (o options) only(list string) bool {
	return !o.open && !slices.ContainsFunc(o.options, func(opt option) bool { return !in(opt.name, list) })
}

func (o options) values(list string) (values []word) {
	for _, opt := range o.options {
		if abbreviates(opt.name, list) {
			values = append(values, opt.value)
		}
	}
	return values
}

func (o options) operand(i int) string {
	if i < len(o.operands) {
		return o.operands[i].text
	}
	return ""
}

// atMost reports whether there are surely no more than n operands.
func (o options) atMost(n int) bool {
	return len(o.operands) <= n && !slices.ContainsFunc(o.operands, func(w word) bool { return w.glob || w.split })
}

// given reports whether an argument is one of a list, for programs whose long options have one dash or two.
func given(args []word, list string) bool {
	return slices.ContainsFunc(args, func(a word) bool {
		name, _, _ := strings.Cut(a.text, "=")
		return a.open() || in(name, list) || strings.HasPrefix(name, "--") && in(name[1:], list)
	})
}

func first(args []word) string {
	if len(args) == 0 {
		return ""
	}
	return args[0].text
}

func after(args []word, n int) []word { return args[min(n, len(args)):] }
