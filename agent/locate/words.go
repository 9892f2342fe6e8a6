package locate

import (
	"slices"
	"strings"
)

// Reworded reports whether the label now plainly means what the label was
// meant, and nothing more. It knows English synonyms; in other languages it
// sees through case and decoration only. In doubt it says no, as it does for an empty label.
func Reworded(was, now string) bool { return read(was).means(read(now)) }

// Opposed reports whether the label now clearly names another act or datum
// than the label was, so that not even an unchanged id may vouch for it. Labels
// of which the words tell too little are neither Reworded nor Opposed.
func Opposed(was, now string) bool { return read(was).opposes(read(now)) }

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
	// To submit an invoice or apply a coupon is more than to save it.
	more := func(m meaning) bool { return (m.says("submit") || m.says("apply")) && len(m.object()) > 0 }
	if a != b && len(y) > 0 && (!saving || more(m) || more(o)) {
		return false
	}
	return slices.Equal(x, y) || saving && len(x) == 0 && len(y) == 1 && kept(y[0].name)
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
		case k == act && (m.carriesOut(o) || o.carriesOut(m)):
		case lost && gained:
			return true
		case gained && k == act && m.has(act): // "Submit and pay"
			return true
		}
	}
	return m.sharesTerm(o) && (m.widened(o) || o.widened(m)) || m.sends() && o.stores() || m.stores() && o.sends()
}

// carriesOut reports whether m is a word such as "Go", which may stand under a form for what o names.
func (m meaning) carriesOut(o meaning) bool {
	return len(m.terms) == 1 && (m.says("go") || m.says("submit") || m.says("next") || m.says("ok")) &&
		len(o.terms) == 1 && (o.says("search") || o.says("log in") || o.says("sign up"))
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
				if known, _ := firstTerm(stem); o.says(known.name) {
					return true
				}
			}
		}
	}
	return false
}

// kinship returns the share of the two labels' terms that are of a family which both have.
func (m meaning) kinship(o meaning) float64 {
	n := 0
	for _, t := range m.terms {
		if slices.ContainsFunc(o.terms, func(u term) bool { return t == u || t.family != "" && t.family == u.family }) {
			n++
		}
	}
	return 2 * float64(min(n, len(o.terms))) / float64(max(len(m.terms)+len(o.terms), 1))
}
