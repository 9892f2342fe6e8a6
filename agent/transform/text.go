package transform

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	notThere misfit = "there is no such part"
	isEmpty  misfit = "it is empty"
)

// A span is the bytes [from, to) of a text.
type span struct{ from, to int }

func isDigit(r rune) bool    { return r >= '0' && r <= '9' }
func isLetter(r rune) bool   { return unicode.IsLetter(r) || r >= utf8.RuneSelf && unicode.IsMark(r) }
func isAlnum(r rune) bool    { return isDigit(r) || isLetter(r) }
func isMark(r rune) bool     { return !isAlnum(r) }
func isNotSpace(r rune) bool { return !unicode.IsSpace(r) }
func blank(s string) bool    { return strings.TrimSpace(s) == "" }

func firstRune(s string) rune { r, _ := utf8.DecodeRuneInString(s); return r }
func lastRune(s string) rune  { r, _ := utf8.DecodeLastRuneInString(s); return r }

func only(s string, in func(rune) bool) bool { return s != "" && strings.TrimLeftFunc(s, in) == "" }

func countRunes(s string, in func(rune) bool) (n int) {
	for _, r := range s {
		if in(r) {
			n++
		}
	}
	return n
}

// whole reads a whole number. Anything else is 0, which is no position.
func whole(s string) int {
	n, err := strconv.ParseInt(strings.TrimSpace(s), 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}

// index turns a position, counted from 1 or back from -1, into an index below count.
func index(n, count int) (int, bool) {
	if n < 0 {
		n += count + 1
	}
	return n - 1, n >= 1 && n <= count
}

// runs finds the longest stretches of runes that are in a class.
func runs(s string, in func(rune) bool) []span {
	var found []span
	from := -1
	for i, r := range s {
		if inside := in(r); inside && from < 0 {
			from = i
		} else if !inside && from >= 0 {
			found, from = append(found, span{from, i}), -1
		}
	}
	if from >= 0 {
		found = append(found, span{from, len(s)})
	}
	return found
}

func texts(s string, spans []span) []string {
	out := make([]string, len(spans))
	for i, at := range spans {
		out[i] = s[at.from:at.to]
	}
	return out
}

func occurrences(s, mark string) []span {
	var found []span
	for at := 0; mark != ""; {
		i := strings.Index(s[at:], mark)
		if i < 0 {
			break
		}
		at += i + len(mark)
		found = append(found, span{at - len(mark), at})
	}
	return found
}

// inToken reports whether byte i of s lies within a word or within a number.
func inToken(s string, i int) bool {
	a, b := lastRune(s[:i]), firstRune(s[i:])
	return isLetter(a) && isLetter(b) || isDigit(a) && isDigit(b)
}

func words(s string, first, last int) (string, error) {
	all := runs(s, isNotSpace)
	i, ok := index(first, len(all))
	j, ok2 := index(last, len(all))
	switch {
	case len(all) == 0:
		return "", isEmpty
	case len(all) == 1 && first == -1: // a lone name is not also a surname
		return "", misfit("it has only one word")
	case !ok || !ok2 || i > j:
		return "", misfit("it has too few words")
	}
	return s[all[i].from:all[j].to], nil
}

// characters gives the offset of each character, with its accents, and then the length.
func characters(s string) []int {
	starts := make([]int, 0, len(s)+1)
	for i, r := range s {
		if i == 0 || r < utf8.RuneSelf || !unicode.IsMark(r) {
			starts = append(starts, i)
		}
	}
	return append(starts, len(s))
}

func chars(s string, first, last int) (string, error) {
	s = strings.TrimSpace(s)
	starts := characters(s)
	i, ok := index(first, len(starts)-1)
	j, ok2 := index(last, len(starts)-1)
	if !ok || !ok2 || i > j {
		return "", misfit("it has too few characters")
	}
	return s[starts[i]:starts[j+1]], nil
}

func part(s, mark string, n int) (string, error) {
	parts := strings.Split(s, mark)
	i, ok := index(n, len(parts))
	if !ok || mark == "" {
		return "", misfit("it has too few parts")
	}
	return strings.TrimSpace(parts[i]), nil
}

// beside takes the nth of spans, or the text on one side of it.
func beside(s, side string, spans []span, n int) (string, error) {
	i, ok := index(n, len(spans))
	if !ok {
		return "", notThere
	}
	switch at := spans[i]; side {
	case "before", "until":
		s = s[:at.from]
	case "after", "past":
		s = s[at.to:]
	case "from":
		s = s[at.from:]
	case "through":
		s = s[:at.to]
	default:
		s = s[at.from:at.to]
	}
	return strings.TrimSpace(s), nil
}

func between(s, left, right string) (string, error) {
	_, s, opened := strings.Cut(s, left)
	s, _, closed := strings.Cut(s, right)
	if !opened || !closed {
		return "", notThere
	}
	return strings.TrimSpace(s), nil
}

func wordWith(s, mark string) (string, error) {
	for word := range strings.FieldsSeq(s) {
		if strings.Contains(word, mark) {
			return word, nil
		}
	}
	return "", misfit("there is no such word")
}

// joined is strings.Join within maxValue.
func joined(parts []string, separator string) (string, error) {
	size := -len(separator)
	for _, p := range parts {
		size += len(p) + len(separator)
	}
	if size > maxValue {
		return "", tooLong
	}
	return strings.Join(parts, separator), nil
}

func keep(s string, spans []span, separator string) (string, error) {
	if len(spans) == 0 {
		return "", misfit("it has none")
	}
	return joined(texts(s, spans), separator)
}

// splice puts with in the place of each span.
func splice(s string, spans []span, with string) (string, error) {
	parts, at := make([]string, 0, len(spans)+1), 0
	for _, gap := range spans {
		parts, at = append(parts, s[at:gap.from]), gap.to
	}
	return joined(append(parts, s[at:]), with)
}

func replace(s, how, old, with string) (string, error) {
	var chosen []span
	for _, at := range occurrences(s, old) {
		if how == "replaceFirst" && len(chosen) > 0 || how == "replaceWord" && (inToken(s, at.from) || inToken(s, at.to)) {
			continue
		}
		chosen = append(chosen, at)
	}
	return splice(s, chosen, with)
}

// initials joins the first letters of all words, or of only the first and the last.
func initials(s, separator string, ends bool) (string, error) {
	var letters []string
	for word := range strings.FieldsSeq(s) {
		if letter, err := chars(strings.TrimLeftFunc(word, isMark), 1, 1); err == nil {
			letters = append(letters, letter)
		}
	}
	if len(letters) == 0 {
		return "", misfit("it has no words")
	}
	if ends && len(letters) > 2 {
		letters = []string{letters[0], letters[len(letters)-1]}
	}
	return joined(letters, separator)
}

// title gives a capital to each word, to each half of Anne-Marie and of O'Neil, but not to the s of Ann's.
func title(s string) string {
	r := []rune(strings.ToLower(s))
	for i := range r {
		starts := i == 0 || !isAlnum(r[i-1])
		if i > 1 && (r[i-1] == '\'' || r[i-1] == '’') && isLetter(r[i-2]) {
			starts = (i == 2 || !isLetter(r[i-3])) && i+2 < len(r) && isLetter(r[i+1]) && isLetter(r[i+2])
		}
		if starts {
			r[i] = unicode.ToTitle(r[i])
		}
	}
	return string(r)
}

func sentence(s string) string {
	s = strings.ToLower(s)
	i := strings.IndexFunc(s, isAlnum)
	if i < 0 {
		return s
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	return s[:i] + string(unicode.ToTitle(r)) + s[i+size:]
}

func plain(s string) string {
	return norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f { // the combining accents; marks of other scripts are parts of letters
			return -1
		}
		return r
	}, norm.NFD.String(s)))
}

func unpad(s string) string {
	for s = strings.TrimSpace(s); len(s) > 1 && s[0] == '0' && isAlnum(firstRune(s[1:])); {
		s = s[1:]
	}
	return s
}

func pad(s string, width int, fill string) (string, error) {
	s = strings.TrimSpace(s)
	short := width - utf8.RuneCountInString(s)
	switch {
	case s == "":
		return "", isEmpty
	case short < 0:
		return "", misfit("it is longer than that already")
	case short > 0 && fill == "0" && !isAlnum(firstRune(s)):
		return "", misfit("it starts with a sign")
	}
	return strings.Repeat(fill, short) + s, nil
}

// mask writes the digits of s in the places of pattern's #s.
func mask(s, pattern string) (string, error) {
	if strings.ContainsFunc(s, isLetter) {
		return "", misfit("it contains letters")
	}
	digits := strings.Join(texts(s, runs(s, isDigit)), "")
	if want := strings.Count(pattern, "#"); len(digits) != want {
		return "", fmt.Errorf("it has %d digits, not %d", len(digits), want)
	}
	out := []byte(pattern)
	for i, c := range out {
		if c == '#' {
			out[i], digits = digits[0], digits[1:]
		}
	}
	return string(out), nil
}
