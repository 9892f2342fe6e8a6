package transform

import (
	"strconv"
	"strings"
)

// A phrase is an argument in plain words.
type phrase struct {
	words   string
	value   string // if literal
	literal bool
}

func list(phrases []phrase, between string) string {
	words := make([]string, len(phrases))
	for i, p := range phrases {
		words[i] = p.words
	}
	return strings.Join(words, between)
}

func quoted(s string) string {
	switch s {
	case "":
		return "nothing"
	case " ":
		return "a space"
	case "\t":
		return "a tab"
	case "\n":
		return "a line break"
	}
	return strconv.Quote(s)
}

// noun is the phrase without its article.
func (p phrase) noun() string {
	if p.literal {
		return strings.TrimPrefix(p.words, "a ")
	}
	return p.words
}

// nth gives "the second word" or "the last word".
func (p phrase) nth(noun string) string {
	switch n := whole(p.value); {
	case !p.literal:
		return "the " + noun + " numbered by " + p.words
	case n == -1:
		return "the last " + noun
	case n < 0:
		return "the " + ordinal(-n) + "-last " + noun
	default:
		return "the " + ordinal(n) + " " + noun
	}
}

func ordinal(n int) string {
	if names := [...]string{"first", "second", "third", "fourth", "fifth"}; n >= 1 && n <= len(names) {
		return names[n-1]
	}
	return strconv.Itoa(n) + ordinalSuffix(n)
}

func ordinalSuffix(n int) string {
	if n%10 >= 1 && n%10 <= 3 && n%100/10 != 1 {
		return [...]string{"st", "nd", "rd"}[n%10-1]
	}
	return "th"
}

// stretch names a run of words or characters.
func stretch(noun string, first, last phrase) string {
	some := func(n int) string {
		if n == 1 {
			return noun
		}
		return strconv.Itoa(n) + " " + noun + "s"
	}
	switch i, j := whole(first.value), whole(last.value); {
	case first == last:
		return first.nth(noun)
	case i > 1 && j == -1:
		return "all but the first " + some(i-1)
	case i == 1 && j < -1:
		return "all but the last " + some(-j-1)
	case i == 2 && j == -2:
		return "all but the first and last " + noun
	case i == 1 && j > 0:
		return "the first " + some(j)
	case i < 0 && j == -1:
		return "the last " + some(-i)
	}
	return first.nth(noun) + " to " + last.nth(noun)
}
