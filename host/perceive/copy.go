package perceive

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/leap-app/leap/host"
)

// maxAround is the most text kept on either side of a copied part of a line.
const maxAround = 60

// copied is text that an entry put on the clipboard, and the fields it went to.
type copied struct {
	seq    int
	text   string
	fields []host.Ref
}

// clipboard returns what the clipboard held when the gesture began. A paste
// that comes hard on its copy may precede the news of that copy.
func (m moment) clipboard() (clip, bool) {
	return lastWhere(m.past.clips, func(c clip) bool { return c.at.Before(m.start.Add(focusLag/5)) && c.at.Before(m.until) })
}

// copyBy reports whether a gesture copied text, and from where.
func (f *fuser) copyBy(m moment, seq int) *Source {
	c, ok := lastWhere(m.past.clips, func(c clip) bool {
		return c.at.After(m.start) && c.at.Before(m.end.Add(2*echoLag)) && (c.at.Before(m.until) || m.key == host.Copy && c.at.Before(m.end.Add(focusLag)))
	})
	if !ok || c.Concealed || strings.TrimSpace(c.Text) == "" {
		return nil
	}
	text := strings.TrimSpace(c.Text)
	f.copies = append(f.copies, copied{seq: seq, text: text})
	if len(text) >= minSecret {
		f.gate.copied = append(f.gate.copied, host.Tidy(text))
	}
	if m.scene == nil {
		return &Source{}
	}
	type holder struct {
		node int
		text string
		rank int
	}
	var holders []holder
	consider := func(node int, whole string, refs []host.Ref) {
		if !strings.Contains(whole, text) {
			return
		}
		h := holder{node: node, text: whole}
		if whole == text {
			h.rank++
		}
		if n := m.scene.Nodes[node]; n.Is(host.Focused) || f.clicked != nil && slices.Contains(refs, f.clicked.element().Ref) {
			h.rank += 2
		}
		holders = append(holders, h)
	}
	for i, n := range m.scene.Nodes {
		if n.Role == host.TextField || n.Role == host.TextArea {
			consider(i, strings.TrimSpace(n.Value), []host.Ref{n.Ref})
		}
	}
	for _, l := range m.scene.Lines() {
		refs := slices.Clone(l.Refs)
		if parent := m.scene.Nodes[l.Node].Parent; parent >= 0 {
			refs = append(refs, m.scene.Nodes[parent].Ref)
		}
		consider(l.Node, l.Text, refs)
	}
	slices.SortStableFunc(holders, func(a, b holder) int { return b.rank - a.rank })
	if len(holders) == 0 || len(holders) > 1 && holders[0].rank == holders[1].rank {
		return &Source{}
	}
	before, after, _ := strings.Cut(holders[0].text, text)
	if len(before) > maxAround || len(after) > maxAround || strings.Contains(after, text) {
		return &Source{}
	}
	el := m.scene.Describe(holders[0].node)
	if el.Role == host.Text {
		el.Name, el.Label = "", ""
	}
	return &Source{Element: &el, Row: rowOf(m.scene, holders[0].node), Before: before, After: after}
}

// notePaste remembers that a field took the text of a copy that was seen.
func (f *fuser) notePaste(c clip, field host.Ref) {
	if n := len(f.copies); n > 0 && f.copies[n-1].text == strings.TrimSpace(c.Text) {
		f.copies[n-1].fields = append(slices.Clone(f.copies[n-1].fields), field)
	}
}

// markPastes replaces what was pasted into a field by the mark of its copy. If
// some of that has been changed since, it leaves the text and returns all that was pasted as reworked.
func (f *fuser) markPastes(text string, field host.Ref) (marked string, pastes, reworked []Paste) {
	marked, whole := text, true
	for _, c := range slices.Backward(f.copies) {
		if !slices.Contains(c.fields, field) {
			continue
		}
		was := marked
		marked = ReplaceWords(was, c.text, Pasted(c.seq))
		if i := strings.LastIndex(was, c.text); marked == was && i >= 0 {
			marked = was[:i] + Pasted(c.seq) + was[i+len(c.text):]
		}
		whole, reworked = whole && marked != was, slices.Insert(reworked, 0, Paste{c.seq, c.text})
	}
	// Where one paste stands whole, another that is gone without a trace was a slip.
	if whole || text == "" || marked != text && !strings.ContainsFunc(regexp.MustCompile(PastedPattern).ReplaceAllString(marked, ""), isAlphanumeric) {
		return marked, reworked, nil
	}
	return text, nil, reworked
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// markCopies replaces copied text wherever it shows up later.
func (f *fuser) markCopies(text string) string {
	for _, c := range slices.Backward(f.copies) {
		text = ReplaceWords(text, host.Tidy(c.text), Pasted(c.seq))
	}
	return text
}

// withoutCopies removes copied text from the context of an entry's elements.
func (f *fuser) withoutCopies(e Entry) Entry {
	elements := []*host.Element{e.Element, e.To}
	e.Around, e.AroundTo = e.Around.rewrite(f.markCopies), e.AroundTo.rewrite(f.markCopies)
	if e.Copied != nil {
		elements, e.Copied.Row = append(elements, e.Copied.Element), Bearings{Row: e.Copied.Row}.rewrite(f.markCopies).Row
	}
	for _, el := range elements {
		if el != nil {
			el.Row = f.markCopies(el.Row)
			el.Near = slices.DeleteFunc(el.Near, func(s string) bool { return f.markCopies(s) != s })
		}
	}
	return e
}

// ReplaceWords replaces old in text wherever it is not part of a longer word or
// number, and not inside a mark. Scripts written without spaces have no such parts.
func ReplaceWords(text, old, with string) string {
	if old == "" {
		return text
	}
	joins := func(r rune) bool { return isAlphanumeric(r) && r < firstCJK }
	first, _ := utf8.DecodeRuneInString(old)
	last, _ := utf8.DecodeLastRuneInString(old)
	var b strings.Builder
	for at := 0; ; {
		i := strings.Index(text[at:], old)
		if i < 0 {
			return b.String() + text[at:]
		}
		start, end := at+i, at+i+len(old)
		before, _ := utf8.DecodeLastRuneInString(text[:start])
		after, _ := utf8.DecodeRuneInString(text[end:])
		inMark := strings.LastIndex(text[:start], "\uFDD0") > strings.LastIndex(text[:start], "\uFDD1")
		if b.WriteString(text[at:start]); inMark || joins(first) && joins(before) || joins(last) && joins(after) {
			b.WriteString(old)
		} else {
			b.WriteString(with)
		}
		at = end
	}
}
