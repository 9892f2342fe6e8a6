package locate

import (
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/host"
)

// findChanged looks for a target that no longer has its label. Only a newcomer
// can be it: what had another label when it was taught is something else.
func findChanged(scene *host.Scene, q Query) (Match, bool) {
	if q.Named || q.Seen.Role == "" || q.Seen.Twins > 0 && len(q.Where) == 0 || q.Role == host.Text && q.Label == "" {
		return Match{}, false
	}
	var fresh []Match
	for _, i := range candidates(scene, q) {
		label := scene.Label(i)
		if q.Label != "" && q.called(label) || q.knows(label) || !q.inRow(scene, i) || q.foreign(scene, i) {
			continue
		}
		e := scene.Describe(i)
		if q.rowFits(e) && !differ(typeOf(q.Seen.Element), typeOf(e)) && !Opposed(q.Label, label) {
			fresh = append(fresh, Match{Node: i, Element: e, Changed: true})
		}
	}
	elements := make([]host.Element, len(fresh))
	for i, m := range fresh {
		elements[i] = m.Element
	}
	guess := Relocate(q.Seen.Element, elements)
	likeliest := func(m Match) bool { return guess.Sure && fresh[guess.Index].Node == m.Node }
	vouched := func(m Match) bool { return same(q.Seen.ID, m.Element.ID) || same(q.Seen.Field, m.Element.Field) }
	reworded := func(m Match) bool {
		return slices.ContainsFunc(append([]string{q.Label}, q.Also...), func(label string) bool { return Reworded(label, m.Element.Label) })
	}
	// From the strongest evidence to the weakest. A step that commits needs its label's word, and more.
	rules := []func(Match) bool{
		func(m Match) bool { return reworded(m) && vouched(m) },
		func(m Match) bool {
			return reworded(m) && (!q.Commits || len(fresh) == 1 || len(q.Where) > 0 || likeliest(m) || q.atHome(scene, m.Node))
		},
		func(m Match) bool { return q.onlyWayOn(scene, m) && len(fresh) == 1 },
	}
	if !q.Commits {
		rules = append(rules, vouched, func(m Match) bool {
			if q.Role.HoldsValue() {
				return q.leftOver(scene, m)
			}
			return likeliest(m) && (q.Label == "" || read(q.Label).sharesTerm(read(m.Element.Label)))
		})
	}
	for _, rule := range rules {
		if fits := slices.DeleteFunc(slices.Clone(fresh), func(m Match) bool { return !rule(m) }); len(fits) > 0 {
			return fits[0], len(fits) == 1
		}
	}
	return Match{}, false
}

// typeOf returns the kind of input that a field asks for, if it is more than text.
func typeOf(e host.Element) string {
	if e.Format == "text" || e.Format == "search" {
		return ""
	}
	return e.Format
}

// knows reports whether a label was another element's when the target was taught.
func (q Query) knows(label string) bool {
	return slices.ContainsFunc(q.Seen.Fellows, func(other string) bool {
		return fold(other) == fold(label) || Reworded(other, label) && !Reworded(q.Label, label)
	})
}

// taughtWith reports whether a field could be one of those that the target stood with.
func (q Query) taughtWith(scene *host.Scene, field int) bool {
	label := scene.Label(field)
	return slices.ContainsFunc(q.Seen.Form, func(was string) bool { return fold(was) == fold(label) || Reworded(was, label) })
}

// atHome reports whether node i stands with most of the fields that the target stood with.
func (q Query) atHome(scene *host.Scene, i int) bool {
	own := slices.DeleteFunc(scene.FormOf(i), func(field int) bool { return !q.taughtWith(scene, field) })
	return 2*len(own) > len(q.Seen.Form)
}

// foreign reports whether a button belongs to another form, while the target's own is there too.
func (q Query) foreign(scene *host.Scene, i int) bool {
	own := scene.FormOf(i)
	if q.Role.HoldsValue() || !q.Commits || len(q.Where) > 0 || own == nil || q.atHome(scene, i) || same(q.Seen.ID, scene.Nodes[i].ID) {
		return false
	}
	for j, n := range scene.Nodes {
		if n.Role.HoldsValue() && !slices.Contains(own, j) && q.taughtWith(scene, j) {
			return true
		}
	}
	return false
}

// onlyWayOn reports whether a form had one button, has one now, and both say no more than "go on".
func (q Query) onlyWayOn(scene *host.Scene, m Match) bool {
	bland := func(label string) bool {
		return slices.Contains(strings.Fields("submit go ok search find continue next"), strings.Join(wordsOf(label), " "))
	}
	return len(q.Seen.Fellows)+len(scene.Fellows(m.Node)) == 0 && len(q.Seen.Form) > 0 && len(scene.FormOf(m.Node)) == len(q.Seen.Form) &&
		bland(q.Label) && bland(m.Element.Label)
}

// leftOver reports whether a field is the target by elimination: the form has the
// fields that it had, each under a label akin to its old one.
func (q Query) leftOver(scene *host.Scene, m Match) bool {
	others := scene.Fellows(m.Node)
	if len(others) != len(q.Seen.Fellows) || differ(q.Seen.Field, m.Element.Field) || !akin(scene, q.Label, m.Element.Label) {
		return false
	}
	for _, was := range q.Seen.Fellows {
		at := slices.IndexFunc(others, func(now string) bool { return fold(was) == fold(now) })
		if at < 0 {
			at = slices.IndexFunc(others, func(now string) bool { return Reworded(was, now) || akin(scene, was, now) })
		}
		if at < 0 {
			return false
		}
		others = slices.Delete(others, at, at+1)
	}
	return true
}

// akin reports whether two labels differ only in words that single out nothing: "name", or what
// the whole page is about. Two that both ask for a date or a part of one are akin too.
func akin(scene *host.Scene, a, b string) bool {
	x, y := wordsOf(a), wordsOf(b)
	dated := func(words []string) bool { return slices.Contains(words, "date") || slices.Contains(words, "year") }
	if len(x) > len(y) {
		x, y = y, x
	}
	if len(x) == 1 && dated(x) && dated(y) {
		return true
	}
	topic := wordsOf(scene.Window.Title)
	for _, l := range scene.Lines() {
		if text := fold(l.Text); text != fold(a) && text != fold(b) && (len(topic) < 40 || scene.Enclosing(l.Node, host.Heading) >= 0) {
			topic = append(topic, wordsOf(l.Text)...)
		}
	}
	return len(x) > 0 && !slices.ContainsFunc(x, func(w string) bool { return !slices.Contains(y, w) }) &&
		!slices.ContainsFunc(y, func(w string) bool { return !slices.Contains(x, w) && w != "name" && !slices.Contains(topic, w) })
}

// wordsOf returns a text's words in lower case, without plural endings.
func wordsOf(text string) []string {
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	for i, w := range words {
		if len(w) > 3 {
			words[i] = strings.TrimSuffix(w, "s")
		}
	}
	return words
}
