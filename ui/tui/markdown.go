package tui

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

const (
	// maxMarkdown and maxMarkdownLine bound what is parsed, since the parser is slow on deep nesting. Longer text is shown as it is.
	maxMarkdown     = 256 << 10
	maxMarkdownLine = 8 << 10
	// minColumns is the width at which lists and quotes are no longer indented.
	minColumns = 12
)

// markdown draws one document.
type markdown struct {
	theme
	source []byte
	// proportional says that spaces align nothing.
	proportional bool
}

func parse(source []byte) ast.Node {
	return parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...), parser.WithInlineParsers(parser.DefaultInlineParsers()...),
		parser.WithParagraphTransformers(append(parser.DefaultParagraphTransformers(), util.Prioritized(tables{}, 200))...)).Parse(text.NewReader(source))
}

func parsable(source []byte) bool {
	for line := range bytes.Lines(source) {
		if len(line) > maxMarkdownLine {
			return false
		}
	}
	return len(source) <= maxMarkdown
}

// markdown returns someone's Markdown as lines of at most so many columns.
func (t theme) markdown(columns int, source string) []string {
	return markdown{theme: t}.draw(columns, source)
}

// PlainText returns Markdown as text for a window, which has no styles, wraps by itself and cannot align columns.
func PlainText(source string) string {
	return ansi.Strip(strings.Join(markdown{theme: theme{code: faint}, proportional: true}.draw(maxMarkdown, source), "\n"))
}

func (m markdown) draw(columns int, source string) []string {
	m.source = []byte(plain(source))
	if !parsable(m.source) {
		return flow(columns, span{text: string(m.source)})
	}
	return m.blocks(columns, parse(m.source), true)
}

func (m markdown) blocks(columns int, parent ast.Node, spaced bool) (lines []string) {
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		lines = join(lines, m.block(columns, n), spaced)
	}
	return lines
}

func join(lines, more []string, spaced bool) []string {
	if spaced && len(lines) > 0 && len(more) > 0 {
		lines = append(lines, "")
	}
	return append(lines, more...)
}

func (m markdown) block(columns int, n ast.Node) []string {
	switch n := n.(type) {
	case *ast.Heading:
		s := bold
		if n.Level <= 2 {
			s += m.accent
		}
		return flow(columns, m.inline(nil, n, s)...)
	case *ast.Paragraph, *ast.TextBlock:
		if !n.HasChildren() {
			return nil
		}
		return flow(columns, m.inline(nil, n, "")...)
	case *ast.ThematicBreak:
		return []string{m.dim.on(strings.Repeat("─", min(columns, 40)))}
	case *ast.Blockquote:
		return m.nested(columns, m.dim.on("│")+" ", m.dim.on("│")+" ", n, true)
	case *ast.List:
		return m.list(columns, n)
	case *table:
		return m.table(columns, n)
	case *ast.FencedCodeBlock:
		if language := string(n.Language(m.source)); language == "diff" || language == "patch" {
			return hang("  ", "  ", m.diff(columns-2, string(n.Lines().Value(m.source))))
		}
		return m.codeBlock(columns, n)
	case *ast.CodeBlock:
		return m.codeBlock(columns, n)
	case *ast.HTMLBlock:
		raw := string(n.Lines().Value(m.source))
		if n.HasClosure() {
			raw += string(n.ClosureLine.Value(m.source))
		}
		return flow(columns, span{text: strings.TrimSuffix(raw, "\n")})
	}
	return nil
}

func (m markdown) codeBlock(columns int, n ast.Node) (lines []string) {
	for line := range strings.Lines(string(n.Lines().Value(m.source))) {
		lines = append(lines, m.verbatim(columns-2, m.code, strings.TrimSuffix(line, "\n"))...)
	}
	return hang("  ", "  ", lines)
}

func (m markdown) nested(columns int, first, rest string, n ast.Node, spaced bool) []string {
	if columns-width(first) < minColumns/2 || columns < minColumns {
		return m.blocks(columns, n, spaced)
	}
	lines := m.blocks(columns-width(first), n, spaced)
	if lines == nil {
		lines = []string{""}
	}
	return hang(first, rest, lines)
}

func (m markdown) list(columns int, list *ast.List) (lines []string) {
	digits := len(fmt.Sprint(list.Start + list.ChildCount() - 1))
	for i, item := list.Start, list.FirstChild(); item != nil; i, item = i+1, item.NextSibling() {
		mark := "•"
		if list.IsOrdered() {
			mark = fmt.Sprintf("%*d.", digits, i)
		}
		lines = join(lines, m.nested(columns, m.accent.on(mark)+" ", strings.Repeat(" ", width(mark)+1), item, !list.IsTight), !list.IsTight)
	}
	return lines
}

// unescape resolves escapes and entities. An entity can spell a control character.
func unescape(raw []byte) string {
	return plain(string(util.ResolveEntityNames(util.ResolveNumericReferences(util.UnescapePunctuations(raw)))))
}

// inline appends the text inside a node. A link's address is always shown, so that its words cannot disguise it.
func (m markdown) inline(spans []span, parent ast.Node, s style) []span {
	link := func(n ast.Node, destination []byte) {
		from, address := len(spans), unescape(destination)
		spans = m.inline(spans, n, s+underline)
		if address != "" && textOf(spans[from:]) != address {
			spans = append(spans, span{" (" + address + ")", m.dim})
		}
	}
	for n := parent.FirstChild(); n != nil; n = n.NextSibling() {
		switch n := n.(type) {
		case *ast.Text:
			if n.IsRaw() {
				spans = append(spans, span{strings.ReplaceAll(string(n.Value(m.source)), "\n", " "), s})
			} else {
				spans = append(spans, span{unescape(n.Value(m.source)), s})
			}
			if n.SoftLineBreak() || n.HardLineBreak() { // in a chat, a new line is meant
				spans = append(spans, span{text: "\n"})
			}
		case *ast.CodeSpan:
			if m.code == "" {
				spans = append(m.inline(append(spans, span{"`", s}), n, s), span{"`", s})
			} else {
				spans = m.inline(spans, n, s+m.code)
			}
		case *ast.Emphasis:
			added := italic
			if n.Level > 1 {
				added = bold
			}
			if strings.Contains(string(s), string(added)) {
				added = ""
			}
			spans = m.inline(spans, n, s+added)
		case *ast.Link:
			link(n, n.Destination)
		case *ast.Image:
			link(n, n.Destination)
		case *ast.AutoLink:
			spans = append(spans, span{string(n.Label(m.source)), s + underline})
		case *ast.RawHTML:
			raw := string(n.Segments.Value(m.source))
			if strings.TrimRight(raw, " />") == "<br" {
				raw = "\n"
			}
			spans = append(spans, span{raw, s})
		}
	}
	return spans
}

func textOf(spans []span) string {
	var b strings.Builder
	for _, s := range spans {
		b.WriteString(s.text)
	}
	return b.String()
}
