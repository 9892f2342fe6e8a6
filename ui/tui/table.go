package tui

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// maxTableColumns is the most that a table has. Anything wider stays a paragraph.
const maxTableColumns = 40

// table is a block whose children are its cells, row by row, the heads first.
type table struct {
	ast.BaseBlock
	rules []string // under each head, such as "--:"
}

func (*table) Kind() ast.NodeKind              { return ast.KindTextBlock }
func (t *table) Dump(source []byte, level int) { ast.DumpHelper(t, source, level, nil, nil) }

// tables finds GitHub's tables in paragraphs. goldmark's own extension is not used, as it slows the start of every command.
type tables struct{}

func (tables) Transform(p *ast.Paragraph, reader text.Reader, _ parser.Context) {
	source, lines := reader.Source(), p.Lines()
	for at := 1; at < lines.Len(); at++ {
		rules := rulesOf(source, lines.At(at))
		if rules == nil || len(rules) != len(splitRow(source, lines.At(at-1), maxTableColumns+1)) {
			continue
		}
		t := &table{rules: rules}
		t.SetPos(lines.At(at - 1).Start)
		for i := at - 1; i < lines.Len(); i++ {
			if i == at {
				continue
			}
			cells := splitRow(source, lines.At(i), len(rules))
			for c := range rules {
				cell := ast.NewTextBlock()
				if c < len(cells) {
					cell.Lines().Append(cells[c])
				}
				t.AppendChild(t, cell)
			}
		}
		p.Parent().InsertAfter(p.Parent(), p, t)
		if lines.SetSliced(0, at-1); at == 1 {
			p.Parent().RemoveChild(p.Parent(), p)
		} else {
			end := lines.At(at - 2)
			lines.Set(at-2, end.TrimRightSpace(source))
		}
		return
	}
}

// rulesOf returns the cells of the line under a table's heads, or nil if it is no such line.
func rulesOf(source []byte, line text.Segment) (rules []string) {
	if !bytes.ContainsRune(line.Value(source), '|') {
		return nil
	}
	for _, cell := range splitRow(source, line, maxTableColumns) {
		rule := string(cell.Value(source))
		if !strings.Contains(rule, "-") || strings.Trim(rule, ":-") != "" {
			return nil
		}
		rules = append(rules, rule)
	}
	return rules
}

// splitRow cuts a line into at most so many cells. The last takes what is left over, so that nothing is lost.
func splitRow(source []byte, line text.Segment, most int) (cells []text.Segment) {
	trimmed := func(start, stop int) text.Segment {
		for start < stop && source[start] == ' ' {
			start++
		}
		for start < stop && (source[stop-1] == ' ' || source[stop-1] == '\n') {
			stop--
		}
		return text.NewSegment(start, stop)
	}
	bar := func(i int) bool { return source[i] == '|' && (i == 0 || source[i-1] != '\\') }
	line = trimmed(line.Start, line.Stop)
	if line.Len() > 0 && bar(line.Start) {
		line.Start++
	}
	if line.Len() > 0 && bar(line.Stop-1) {
		line.Stop--
	}
	for i := line.Start; i < line.Stop && len(cells) < most-1; i++ {
		if bar(i) {
			cells, line.Start = append(cells, trimmed(line.Start, i)), i+1
		}
	}
	return append(cells, trimmed(line.Start, line.Stop))
}

func (m markdown) table(columns int, t *table) (lines []string) {
	const gap, narrowest = 2, 8
	n := len(t.rules)
	var cells [][]span
	widths := make([]int, n)
	for c := t.FirstChild(); c != nil; c = c.NextSibling() {
		var s style
		if len(cells) < n {
			s = bold
		}
		spans := m.inline(nil, c, s)
		for i := range spans {
			spans[i].text = strings.ReplaceAll(spans[i].text, `\|`, "|") // in code too
		}
		widths[len(cells)%n] = max(widths[len(cells)%n], min(width(textOf(spans)), columns), 1)
		cells = append(cells, spans)
	}
	if m.proportional {
		return records(columns, cells[:n], cells[n:])
	}
	over := gap*(n-1) - columns
	for _, w := range widths {
		over += w
	}
	for ; over > 0; over-- {
		widest := slices.Index(widths, slices.Max(widths))
		if widths[widest]--; widths[widest] < narrowest {
			return records(columns, cells[:n], cells[n:])
		}
	}
	for row := range slices.Chunk(cells, n) {
		heads := lines == nil
		var wrapped [][]string
		height := 0
		for c, cell := range row {
			wrapped = append(wrapped, flow(widths[c], cell...))
			height = max(height, len(wrapped[c]))
		}
		for y := range height {
			line := ""
			for c, pieces := range wrapped {
				piece := ""
				if y < len(pieces) {
					piece = pieces[y]
				}
				line += align(piece, widths[c], t.rules[c]) + strings.Repeat(" ", gap)
			}
			lines = append(lines, strings.TrimRight(line, " "))
		}
		if heads {
			var rules []string
			for _, w := range widths {
				rules = append(rules, strings.Repeat("─", w))
			}
			lines = append(lines, m.dim.on(strings.Join(rules, strings.Repeat(" ", gap))))
		}
	}
	return lines
}

func align(piece string, columns int, rule string) string {
	left, spare := 0, max(columns-width(piece), 0)
	if strings.HasSuffix(rule, ":") {
		if left = spare; strings.HasPrefix(rule, ":") {
			left /= 2
		}
	}
	return strings.Repeat(" ", left) + piece + strings.Repeat(" ", spare-left)
}

// records shows a table that is too wide as a paragraph for each row.
func records(columns int, heads, cells [][]span) (lines []string) {
	if len(cells) == 0 {
		cells = make([][]span, len(heads))
	}
	for i, cell := range cells {
		lines = join(lines, flow(columns, slices.Concat(heads[i%len(heads)], []span{{text: ": "}}, cell)...), i%len(heads) == 0)
	}
	return lines
}
