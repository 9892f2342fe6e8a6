package transform

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// An operator is what an operation's name stands for. The zero operator is that of an unknown name.
type operator struct {
	takes  string // the names of its parameters, which checkArgument knows
	repeat int    // how many of the last parameters may be repeated
	run    func(s string, a []string) (string, error)
	say    func(s string, a []phrase) string
}

func operation(name string) operator {
	for _, family := range [...]func(string) operator{selection, rewriting, formatting, condition, choice} {
		if op := family(name); op.say != nil {
			return op
		}
	}
	return operator{}
}

// plainly makes an operator without arguments that fits every subject.
func plainly(run func(string) string, before, after string) operator {
	return operator{
		run: func(s string, _ []string) (string, error) { return run(s), nil },
		say: func(s string, _ []phrase) string { return before + s + after },
	}
}

// selection has the operations that take a part of their subject.
func selection(name string) operator {
	switch name {
	case "word":
		return operator{"n", 0,
			func(s string, a []string) (string, error) { return words(s, whole(a[0]), whole(a[0])) },
			func(s string, a []phrase) string { return a[0].nth("word") + " of " + s }}
	case "words":
		return operator{"first, last", 0,
			func(s string, a []string) (string, error) { return words(s, whole(a[0]), whole(a[1])) },
			func(s string, a []phrase) string { return stretch("word", a[0], a[1]) + " of " + s }}
	case "chars":
		return operator{"first, last", 0,
			func(s string, a []string) (string, error) { return chars(s, whole(a[0]), whole(a[1])) },
			func(s string, a []phrase) string { return stretch("character", a[0], a[1]) + " of " + s }}
	case "lastChars":
		return operator{"n", 0,
			func(s string, a []string) (string, error) { return chars(s, -max(whole(a[0]), 0), -1) },
			func(s string, a []phrase) string { return "the last " + a[0].words + " characters of " + s }}
	case "dropChars":
		return operator{"n", 0,
			func(s string, a []string) (string, error) {
				start, err := chars(s, 1, whole(a[0]))
				return strings.TrimPrefix(strings.TrimSpace(s), start), err
			},
			func(s string, a []phrase) string { return "all but the first " + a[0].words + " characters of " + s }}
	case "part":
		return operator{"mark, n", 0,
			func(s string, a []string) (string, error) { return part(s, a[0], whole(a[1])) },
			func(s string, a []phrase) string {
				return a[1].nth("part") + " of " + s + " split at each " + a[0].noun()
			}}
	case "before", "after":
		return operator{"mark, n", 0,
			func(s string, a []string) (string, error) {
				return beside(s, name, occurrences(s, a[0]), whole(a[1]))
			},
			func(s string, a []phrase) string {
				return "what comes " + name + " " + a[1].nth(a[0].noun()) + " in " + s
			}}
	case "between":
		return operator{"mark, mark", 0,
			func(s string, a []string) (string, error) { return between(s, a[0], a[1]) },
			func(s string, a []phrase) string {
				return "what lies between " + a[0].words + " and " + a[1].words + " in " + s
			}}
	case "find", "until", "past", "from", "through":
		return operator{"kind, n", 0,
			func(s string, a []string) (string, error) {
				return beside(s, name, kindNamed(a[0]).find(s), whole(a[1]))
			},
			func(s string, a []phrase) string {
				switch it := a[1].nth(kindNamed(a[0].value).noun); name {
				case "until":
					return "what comes before " + it + " in " + s
				case "past":
					return "what comes after " + it + " in " + s
				case "from":
					return s + " from " + it + " on"
				case "through":
					return s + " up to and including " + it
				default:
					return it + " in " + s
				}
			}}
	case "wordWith":
		return operator{"mark", 0,
			func(s string, a []string) (string, error) { return wordWith(s, a[0]) },
			func(s string, a []phrase) string { return "the word of " + s + " that contains " + a[0].words }}
	}
	return operator{}
}

// rewriting has the operations that change their subject as text.
func rewriting(name string) operator {
	switch name {
	case "upper":
		return plainly(strings.ToUpper, "", " in capitals")
	case "lower":
		return plainly(strings.ToLower, "", " in lower case")
	case "title":
		return plainly(title, "", " with a capital for each word")
	case "sentence":
		return plainly(sentence, "", " with a capital only at the start")
	case "plain":
		return plainly(plain, "", " without accents")
	case "trim":
		return plainly(strings.TrimSpace, "", " without spaces around it")
	case "squeeze":
		return plainly(func(s string) string { return strings.Join(strings.Fields(s), " ") }, "", " without extra spaces")
	case "unpad":
		return plainly(unpad, "", " without leading zeros")
	case "length":
		return plainly(func(s string) string { return strconv.Itoa(utf8.RuneCountInString(s)) }, "the number of characters in ", "")
	case "wordCount":
		return plainly(func(s string) string { return strconv.Itoa(len(strings.Fields(s))) }, "the number of words in ", "")
	case "count":
		return operator{"mark", 0,
			func(s string, a []string) (string, error) { return strconv.Itoa(len(occurrences(s, a[0]))), nil },
			func(s string, a []phrase) string { return "how often " + s + " contains " + a[0].words }}
	case "initials":
		return operator{"separator", 0,
			func(s string, a []string) (string, error) { return initials(s, a[0], false) },
			func(s string, a []phrase) string { return "the initials of " + s + joinedBy(a[0]) }}
	case "endInitials":
		return operator{"separator", 0,
			func(s string, a []string) (string, error) { return initials(s, a[0], true) },
			func(s string, a []phrase) string { return "the first and last initial of " + s + joinedBy(a[0]) }}
	case "splitCase":
		return operator{"separator", 0,
			func(s string, a []string) (string, error) { return splice(s, humps(s), a[0]) },
			func(s string, a []phrase) string { return s + " with " + a[0].words + " before each inner capital" }}
	case "keep":
		return operator{"kind, separator", 0,
			func(s string, a []string) (string, error) { return keep(s, kindNamed(a[0]).find(s), a[1]) },
			func(s string, a []phrase) string {
				return "the " + kindNamed(a[0].value).plural + " of " + s + joinedBy(a[1])
			}}
	case "drop":
		return operator{"kind", 0,
			func(s string, a []string) (string, error) { return splice(s, kindNamed(a[0]).find(s), "") },
			func(s string, a []phrase) string { return s + " without " + kindNamed(a[0].value).plural }}
	case "replace", "replaceFirst", "replaceWord":
		return operator{"old, new", 0,
			func(s string, a []string) (string, error) { return replace(s, name, a[0], a[1]) },
			func(s string, a []phrase) string {
				old := "each " + a[0].noun()
				if name == "replaceFirst" {
					old = "the first " + a[0].noun()
				} else if name == "replaceWord" {
					old = "the word " + a[0].noun()
				}
				return s + " with " + old + " replaced by " + a[1].words
			}}
	case "remove":
		return operator{"old, …", 1,
			func(s string, a []string) (string, error) {
				for _, old := range a {
					s = strings.ReplaceAll(s, old, "")
				}
				return s, nil
			},
			func(s string, a []phrase) string { return s + " without " + list(a, " or ") }}
	case "removeWords":
		return operator{"old, …", 1,
			func(s string, a []string) (string, error) {
				return strings.Join(slices.DeleteFunc(strings.Fields(s), func(w string) bool { return slices.Contains(a, w) }), " "), nil
			},
			func(s string, a []phrase) string { return s + " without the word " + list(a, " or ") }}
	case "trimStart":
		return operator{"old", 0,
			func(s string, a []string) (string, error) { return strings.TrimPrefix(s, a[0]), nil },
			func(s string, a []phrase) string { return s + " without a leading " + a[0].noun() }}
	case "trimEnd":
		return operator{"old", 0,
			func(s string, a []string) (string, error) { return strings.TrimSuffix(s, a[0]), nil },
			func(s string, a []phrase) string { return s + " without a final " + a[0].noun() }}
	}
	return operator{}
}

func joinedBy(separator phrase) string {
	if separator.literal && separator.value == "" {
		return ""
	}
	return " joined by " + separator.words
}

// formatting has the operations that read their subject as a number or a date and write it another way.
func formatting(name string) operator {
	switch name {
	case "pad":
		return operator{"width, fill", 0,
			func(s string, a []string) (string, error) { return pad(s, whole(a[0]), a[1]) },
			func(s string, a []phrase) string {
				return s + " padded with " + a[1].words + " to " + a[0].words + " characters"
			}}
	case "ordinal":
		return operator{"", 0,
			func(s string, _ []string) (string, error) {
				if n := whole(s); n > 0 {
					return strconv.Itoa(n) + ordinalSuffix(n), nil
				}
				return "", notNumber
			},
			func(s string, _ []phrase) string { return s + " written like 2nd" }}
	case "mask":
		return operator{"pattern", 0,
			func(s string, a []string) (string, error) { return mask(s, a[0]) },
			func(s string, a []phrase) string { return "the digits of " + s + " written like " + a[0].value }}
	case "amount":
		return operator{"point, places, style", 0,
			func(s string, a []string) (string, error) { return restyle(s, a[0], whole(a[1]), a[2]) },
			func(s string, a []phrase) string { return sayAmount(s, a[0].value, whole(a[1].value), a[2].value) }}
	case "date":
		return operator{"order, layout", 0,
			func(s string, a []string) (string, error) { return redate(s, a[0], 0, a[1]) },
			func(s string, a []phrase) string { return sayDate(s, a[0].value, 0, a[1].value) }}
	case "shortDate":
		return operator{"order, year, layout", 0,
			func(s string, a []string) (string, error) { return redate(s, a[0], whole(a[1]), a[2]) },
			func(s string, a []phrase) string { return sayDate(s, a[0].value, whole(a[1].value), a[2].value) }}
	case "month":
		return operator{"layout", 0,
			func(s string, a []string) (string, error) {
				m, err := readMonth(s)
				if err != nil {
					return "", err
				}
				return m.write(a[0])
			},
			func(s string, a []phrase) string { return sayDate(s, "a month", 0, a[0].value) }}
	}
	return operator{}
}
