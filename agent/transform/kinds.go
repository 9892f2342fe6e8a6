package transform

import (
	"slices"
	"strings"
	"unicode"
)

// A kind is a sort of thing that can be found in a text.
type kind struct {
	noun, plural string
	cost         int // of choosing by it
	find         func(string) []span
}

func kinds() []string {
	return []string{"number", "digits", "decimal", "letters", "alphanumeric", "capitals", "capital", "capitalised", "code", "email", "host", "site", "date", "brackets", "tag"}
}

// kindNamed gives the zero kind for an unknown name.
func kindNamed(name string) kind {
	switch name {
	case "number":
		return kind{"number", "numbers", 12, numbers}
	case "digits":
		return kind{"run of digits", "digits", 16, func(s string) []span { return runs(s, isDigit) }}
	case "decimal":
		return kind{"decimal number", "decimal numbers", 17, func(s string) []span {
			return those(s, numbers(s), func(n string) bool { return strings.Contains(n, ".") })
		}}
	case "letters":
		return kind{"run of letters", "letters", 17, func(s string) []span { return runs(s, isLetter) }}
	case "alphanumeric":
		return kind{"run of letters and digits", "letters and digits", 18, func(s string) []span { return runs(s, isAlnum) }}
	case "capitals":
		return kind{"word in capitals", "words in capitals", 18, func(s string) []span {
			return those(s, runs(s, isLetter), func(w string) bool { return len(w) > 1 && only(w, unicode.IsUpper) })
		}}
	case "capital":
		return kind{"capital letter", "capital letters", 21, func(s string) []span { return capitals(s, false) }}
	case "capitalised":
		return kind{"capitalised word", "capitalised words", 19, func(s string) []span { return capitals(s, true) }}
	case "code":
		return kind{"word with a digit", "words with a digit", 17, func(s string) []span {
			return those(s, bareWords(s), func(w string) bool { return strings.ContainsFunc(w, isDigit) })
		}}
	case "email":
		return kind{"email address", "email addresses", 6, func(s string) []span {
			return those(s, bareWords(s), func(w string) bool {
				_, domain, _ := strings.Cut(w, "@")
				return strings.Contains(domain, ".")
			})
		}}
	case "host":
		return kind{"host name", "host names", 6, func(s string) []span { return hosts(s, "") }}
	case "site":
		return kind{"host name without www", "host names without www", 7, func(s string) []span { return hosts(s, "www.") }}
	case "date":
		return kind{"date", "dates", 8, dates}
	case "brackets":
		return kind{"part in brackets", "parts in brackets", 19, func(s string) []span { return enclosed(s, "([", ")]") }}
	case "tag":
		return kind{"<tag>", "<tags>", 19, func(s string) []span { return enclosed(s, "<", ">") }}
	}
	return kind{}
}

func those(s string, spans []span, wanted func(string) bool) []span {
	return slices.DeleteFunc(spans, func(at span) bool { return !wanted(s[at.from:at.to]) })
}

// bareWords finds words without the punctuation around them.
func bareWords(s string) []span {
	found := runs(s, func(r rune) bool { return !unicode.IsSpace(r) && !strings.ContainsRune(`,;:<>()[]"|`, r) })
	for i, at := range found {
		word := strings.TrimRightFunc(s[at.from:at.to], isMark)
		found[i] = span{at.from + len(word) - len(strings.TrimLeftFunc(word, isMark)), at.from + len(word)}
	}
	return found
}

// hosts finds the host names of web addresses, less a prefix.
func hosts(s, less string) []span {
	var found []span
	for _, at := range runs(s, func(r rune) bool { return isAlnum(r) || r == '.' || r == '-' }) {
		if name := strings.TrimRight(s[at.from:at.to], "."); strings.HasSuffix(s[:at.from], "//") || strings.HasPrefix(name, "www.") {
			end := at.from + len(name)
			found = append(found, span{end - len(strings.TrimPrefix(name, less)), end})
		}
	}
	return found
}

// numbers finds numbers with their signs, thousands and decimals.
func numbers(s string) []span {
	var found []span
	decimals := false
	for _, at := range runs(s, isDigit) {
		if n := len(found) - 1; n >= 0 && found[n].to == at.from-1 && !decimals {
			if mark := s[at.from-1]; mark == '.' || mark == ',' {
				found[n].to, decimals = at.to, at.to-at.from != 3
				continue
			}
		}
		if strings.HasSuffix(s[:at.from], "-") && (at.from == 1 || s[at.from-2] == ' ') {
			at.from--
		}
		found, decimals = append(found, at), false
	}
	return found
}

// capitals finds each capital letter, alone or with the small letters that follow it.
func capitals(s string, asWords bool) []span {
	var found []span
	for i, r := range s {
		if !unicode.IsUpper(r) {
			continue
		}
		to := i + len(string(r))
		if asWords {
			end := len(s) - len(strings.TrimLeftFunc(s[to:], unicode.IsLower))
			if end == to {
				continue
			}
			to = end
		}
		found = append(found, span{i, to})
	}
	return found
}

// humps finds the empty places where a capital follows a small letter.
func humps(s string) []span {
	var found []span
	for i, r := range s {
		if unicode.IsUpper(r) && unicode.IsLower(lastRune(s[:i])) {
			found = append(found, span{i, i})
		}
	}
	return found
}

func enclosed(s, opening, closing string) []span {
	var found []span
	from := -1
	for i, r := range s {
		if strings.ContainsRune(opening, r) {
			from = i
		} else if from >= 0 && strings.ContainsRune(closing, r) {
			found, from = append(found, span{from, i + 1}), -1
		}
	}
	return found
}

// dates finds what could be dates with a year: three fields, such as 9/4/2031 or April 9th, 2031.
func dates(s string) []span {
	var found []span
	fields := runs(s, isAlnum)
	for i := 0; i+2 < len(fields); i++ {
		at := span{fields[i].from, fields[i+2].to}
		if at.to-at.from > 24 || !isDigit(rune(s[fields[i+1].from])) && !isDigit(rune(s[at.from])) || !isDigit(rune(s[fields[i+2].from])) {
			continue
		}
		for _, order := range [...]string{dayFirst, monthFirst} {
			if m, err := readMoment(s[at.from:at.to], order, 2000); err == nil && m.year > 0 && m.day > 0 {
				found, i = append(found, at), i+2
				break
			}
		}
	}
	return found
}
