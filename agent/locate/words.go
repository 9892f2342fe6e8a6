package locate

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/leap-app/leap/host"
)

// maxLabel is how many bytes of a label are read as words. Longer ones are only ever equal or not.
const maxLabel = 512

// Reworded reports whether the label now plainly means what the label was
// meant, and nothing more. It knows English synonyms; in other languages it
// sees through case and decoration only. In doubt it says no, as it does for an empty label.
func Reworded(was, now string) bool { return read(was).means(read(now)) }

// Opposed reports whether the label now clearly names another act or datum
// than the label was, so that not even an unchanged id may vouch for it. Labels
// of which the words tell too little are neither Reworded nor Opposed.
func Opposed(was, now string) bool { return read(was).opposes(read(now)) }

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
	if len(words) == 0 { // the symbol is all that it says
		if label = host.Tidy(label); label != "" {
			m.terms = []term{{name: label}}
		}
		return m
	}
	m.marks, m.terms = marks, make([]term, 0, len(words))
	for rest := words; len(rest) > 0; {
		t, n := firstTerm(rest)
		if rest = rest[n:]; !m.idle(t, rest) {
			m.terms = append(m.terms, t)
		}
	}
	if len(m.terms) == 0 {
		m.terms = []term{{name: strings.Join(words, " ")}}
	}
	if t := m.terms; len(t) == 3 && t[1].name == "of" && t[0].kind == datum { // "Date of order" is "Order date"
		m.terms = []term{t[2], t[0]}
		if both, known := lookUp(t[2].name + " " + t[0].name); known {
			m.terms = []term{both}
		}
	}
	return m
}

// firstTerm returns the longest term that words begin with, and how many words it takes.
func firstTerm(words []string) (term, int) {
	var buf [64]byte
	for n := min(len(words), longestPhrase); n > 0; n-- {
		phrase := append(buf[:0], words[0]...)
		for _, w := range words[1:n] {
			phrase = append(append(phrase, ' '), w...)
		}
		if t, known := lookUp(string(phrase)); known {
			return t, n
		}
	}
	if strings.ContainsFunc(words[0], unicode.IsDigit) {
		return term{number, words[0], words[0]}, 1
	}
	return term{name: words[0]}, 1
}

// idle reports whether t, which follows m and comes before rest, adds nothing.
func (m meaning) idle(t term, rest []string) bool {
	var before, after term
	if len(m.terms) > 0 {
		before = m.terms[len(m.terms)-1]
	}
	if t.kind == plain && len(rest) > 0 {
		after, _ = firstTerm(rest)
	}
	switch t.name {
	case "a", "an", "this":
		return before.kind == act && len(rest) > 0
	case "now", "here":
		return before.kind == act && len(rest) == 0
	case "enter":
		return len(m.terms) == 0 && (after.kind == datum || after.kind == filler)
	case "or":
		return before.kind == datum && before == after
	}
	return t.kind == filler || t.kind == datum && t == before // as in "ZIP / Postal code"
}

// split returns a label's words in lower case, and its arrows and signs. A
// number keeps its sign and separators, and a unit such as $ or % is a word.
func split(label string) (words []string, marks string) {
	label = strings.ToLower(norm.NFKC.String(label))
	if strings.ContainsAny(label, "([*") {
		for _, note := range []string{"(required)", "(optional)", "(mandatory)", "[required]", "[optional]", "* required", "*required", "(s)"} {
			label = strings.ReplaceAll(label, note, " ")
		}
	}
	if strings.ContainsAny(label, "'’") {
		label = strings.ReplaceAll(strings.ReplaceAll(label, "'", ""), "’", "")
	}
	start := -1
	end := func(at int) {
		if start >= 0 {
			words, start = append(words, label[start:at]), -1
		}
	}
	digitAt := func(i int) bool { return i >= 0 && i < len(label) && '0' <= label[i] && label[i] <= '9' }
	for i, r := range label {
		switch {
		case unicode.IsLetter(r), unicode.IsDigit(r), unicode.IsMark(r) && start >= 0,
			r != ' ' && digitAt(i+len(string(r))) && (digitAt(i-1) || start < 0 && strings.ContainsRune("+-−.<>≤≥", r)),
			start >= 0 && (r == '+' || r == '#'):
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
	return words, marks
}

func (m meaning) means(o meaning) bool {
	if len(m.terms) == 0 || len(o.terms) == 0 || m.marksDiffer(o) {
		return false
	}
	if slices.Equal(m.terms, o.terms) {
		return true
	}
	if m.terms[0].kind != act || o.terms[0].kind != act {
		return false
	}
	a, b := m.terms[0].name, o.terms[0].name
	saving := m.saves() && o.saves()
	if a != b && !saving && !(a == "submit" && b == "send" || a == "send" && b == "submit") {
		return false
	}
	x, y := m.object(), o.object()
	if len(x) > len(y) {
		x, y = y, x
	}
	if saving && len(y) == 1 && kept(y[0].name) {
		// To submit an invoice is more than to save it.
		named := func(m meaning) bool { return m.terms[0].name == "submit" && len(m.object()) > 0 }
		return (len(x) == 0 || x[0] == y[0]) && (a == b || !named(m) && !named(o))
	}
	return len(y) == 0 || a == b && slices.Equal(x, y)
}

// marksDiffer tells "Move ↑" from "Move ↓", but lets "Next »" be "Next →".
func (m meaning) marksDiffer(o meaning) bool {
	way := func(marks string) string { return strings.ReplaceAll(strings.ReplaceAll(marks, "»", ">"), "«", "<") }
	if m.marks == "" || o.marks == "" || m.marks == o.marks {
		return false
	}
	return way(m.marks) != way(o.marks) || len(m.terms) == 0 || m.terms[0].kind != act
}

// saves reports whether the label begins with a word for keeping what a form holds.
func (m meaning) saves() bool {
	switch m.terms[0].name {
	case "save", "submit", "apply", "update":
		return true
	}
	return m.terms[0].name == "store" && len(m.terms) > 1 // alone it is a shop
}

// object returns what follows the label's act, without a last word that the act implies.
func (m meaning) object() []term {
	rest := m.terms[1:]
	if n := len(rest); n > 0 && implied(m.terms[0].name, rest[n-1].name) && (n == 1 || m.saves() && kept(rest[0].name)) {
		return rest[:n-1]
	}
	return rest
}

func (m meaning) opposes(o meaning) bool {
	if len(m.terms) == 0 || len(o.terms) == 0 || m.means(o) {
		return false
	}
	if m.has(negation) != o.has(negation) || m.undoes(o) || o.undoes(m) || slices.Equal(m.terms, o.terms) {
		return true
	}
	for _, k := range []kind{act, datum, qualifier, number} {
		lost, gained := m.beyond(o, k), o.beyond(m, k)
		switch {
		case lost && gained:
			return true
		case gained && k == act && m.has(act): // "Submit and pay"
			return true
		}
	}
	return m.sharesTerm(o) && (m.widened(o) || o.widened(m)) || m.sends() && o.stores() || m.stores() && o.sends()
}

func (m meaning) has(k kind) bool {
	return slices.ContainsFunc(m.terms, func(t term) bool { return t.kind == k })
}

func (m meaning) says(name string) bool {
	return slices.ContainsFunc(m.terms, func(t term) bool { return t.name == name })
}

func (m meaning) sends() bool  { return m.says("send") }
func (m meaning) stores() bool { return m.says("save") && !m.says("send") }

func (m meaning) sharesTerm(o meaning) bool {
	return slices.ContainsFunc(m.terms, func(t term) bool { return o.says(t.name) })
}

// beyond reports whether m has a term of kind k from a family that o lacks.
func (m meaning) beyond(o meaning, k kind) bool {
	return slices.ContainsFunc(m.terms, func(t term) bool {
		return t.kind == k && !slices.ContainsFunc(o.terms, func(u term) bool { return u.family == t.family })
	})
}

// widened reports whether m adds to o a word such as "all", "draft" or, before a datum, "confirm".
func (m meaning) widened(o meaning) bool {
	repeats := func(m meaning) bool { return m.says("again") || m.says("confirm") && m.has(datum) }
	return repeats(m) != repeats(o) || slices.ContainsFunc(m.terms, func(t term) bool {
		return t.kind == qualifier && t.name != "again" && widens(t.name) && !o.says(t.name)
	})
}

// undoes reports whether m has a word of o behind a prefix such as un-.
func (m meaning) undoes(o meaning) bool {
	const shortest = 3 // "unit" does not undo "it"
	for _, t := range m.terms {
		for _, prefix := range []string{"un", "dis", "de", "in", "non"} {
			if stem, ok := strings.CutPrefix(t.name, prefix); ok && len(stem) >= shortest && !o.says(t.name) {
				if known, _ := firstTerm([]string{stem}); o.says(known.name) {
					return true
				}
			}
		}
	}
	return false
}
