package locate

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/leap-app/leap/host"
)

// maxLabel is how many bytes of a label are read as words. Longer ones are only ever equal or not.
const maxLabel = 512

// meaning is a label without its decoration.
type meaning struct {
	terms []term
	// marks are the arrows and signs around the words. They are decoration unless two labels differ in them.
	marks string
}

func read(label string) (m meaning) {
	if len(label) > maxLabel {
		return meaning{terms: []term{{name: label}}}
	}
	words, marks := split(label)
	if words == "" { // the symbol is all that it says
		if label = host.Tidy(label); label != "" {
			m.terms = []term{{name: label}}
		}
		return m
	}
	m.marks, m.terms = marks, make([]term, 0, 1+strings.Count(words, " "))
	for text := words; text != ""; {
		t, rest := firstTerm(text)
		if rest == "" && len(m.terms) > 0 {
			t = m.ending(t, text, label)
		}
		if text = rest; !m.idle(t, rest) {
			m.terms = append(m.terms, t)
		}
	}
	if len(m.terms) == 0 {
		m.terms = []term{{name: words}}
	}
	if t := m.terms; len(t) == 3 && t[1].name == "of" && t[0].kind == datum { // "Date of order" is "Order date"
		m.terms = []term{t[2], t[0]}
		if both, known := lookUp(t[2].name + " " + t[0].name); known {
			m.terms = []term{both}
		}
	}
	return m
}

// firstTerm returns the longest term that text begins with, and the rest. Its words have one space between them.
func firstTerm(text string) (t term, rest string) {
	word, rest, _ := strings.Cut(text, " ")
	if t = (term{name: word}); strings.ContainsFunc(word, unicode.IsDigit) {
		return term{number, word, word}, rest
	}
	for end := len(word); end <= min(len(text), longestPhrase); end++ {
		if end < len(text) && text[end] != ' ' {
			continue
		}
		if longer, known := lookUp(text[:end]); known {
			t, rest = longer, strings.TrimPrefix(text[end:], " ")
		}
	}
	return t, rest
}

// ending returns the term for a label's last word, which may mean something else there.
func (m meaning) ending(t term, word, label string) term {
	switch {
	case word == "no" && strings.HasSuffix(label, "."), word == "nr", word == "num": // "Invoice no."
		return term{name: "number"}
	case t.kind == number && strings.HasSuffix(label, ")") && !m.has(datum): // "Inbox (3)" counts, and names no other inbox
		return term{name: word}
	}
	return t
}

// idle reports whether t, which follows m and comes before rest, adds nothing.
func (m meaning) idle(t term, rest string) bool {
	var before term
	if len(m.terms) > 0 {
		before = m.terms[len(m.terms)-1]
	}
	switch t.name {
	case "a", "an", "this":
		return before.kind == act && rest != ""
	case "now", "here":
		return before.kind == act && rest == ""
	case "enter":
		after, _ := firstTerm(rest)
		return len(m.terms) == 0 && (after.kind == datum || after.kind == filler)
	case "or":
		after, _ := firstTerm(rest)
		return before.kind == datum && before == after
	}
	return t.kind == filler || t.kind == datum && t == before // as in "ZIP / Postal code"
}

// split returns a label's words in lower case, and its arrows and signs. A
// number keeps its sign and separators, and a unit such as $ or % is a word.
func split(label string) (text, marks string) {
	if isPlain(label) {
		return strings.ToLower(label), ""
	}
	label = strings.ToLower(norm.NFKC.String(label))
	if strings.ContainsAny(label, "([*") {
		for _, note := range []string{"(required)", "(optional)", "(mandatory)", "[required]", "[optional]", "* required", "*required", "(s)"} {
			label = strings.ReplaceAll(label, note, " ")
		}
	}
	if strings.ContainsAny(label, "'’") {
		label = strings.ReplaceAll(strings.ReplaceAll(label, "'", ""), "’", "")
	}
	if len(label) > 3 && label[1] == '.' && label[3] == '.' && !strings.ContainsFunc(label, unicode.IsDigit) { // "U.S.", "P.O. box"
		label = strings.ReplaceAll(label, ".", "")
	}
	words, start := make([]string, 0, 16), -1
	end := func(at int) {
		if start >= 0 {
			words, start = append(words, label[start:at]), -1
		}
	}
	digitAt := func(i int) bool { return i >= 0 && i < len(label) && '0' <= label[i] && label[i] <= '9' }
	for i, r := range label {
		switch {
		case unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsMark(r) && start >= 0,
			r != ' ' && digitAt(i+utf8.RuneLen(r)) && (digitAt(i-1) || start < 0 && strings.ContainsRune("+-−.<>≤≥", r)),
			start >= 0 && (r == '+' || r == '#' || r == '-' && i == len(label)-1): // C++, C#, A-
			if start < 0 {
				start = i
			}
			continue
		}
		end(i)
		switch {
		case r == ' ':
		case r == '&':
			words = append(words, "and")
		case r == '#':
			words = append(words, "number")
		case r == '%', r == '=', r == '≠', unicode.Is(unicode.Sc, r):
			words = append(words, string(r))
		case strings.ContainsRune(">›→▶▸►➔➜⟶⇒❯", r):
			marks += ">"
		case strings.ContainsRune("<‹←◀◂◄⟵⇐❮", r):
			marks += "<"
		case r == '«', r == '»', unicode.IsSymbol(r), r == '-' && (i == 0 || i == len(label)-1):
			marks += string(r)
		}
	}
	end(len(label))
	return strings.Join(words, " "), marks
}

// isPlain reports whether a label is only ASCII letters and digits with single spaces between them, as most are.
func isPlain(label string) bool {
	for i := range len(label) {
		c := label[i]
		letter, digit := 'a' <= c|0x20 && c|0x20 <= 'z', '0' <= c && c <= '9'
		if !letter && !digit && (c != ' ' || i == 0 || i == len(label)-1 || label[i-1] == ' ') {
			return false
		}
	}
	return true
}
