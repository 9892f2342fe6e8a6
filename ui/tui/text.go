package tui

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

const tab = "    "

// acts reports whether a terminal would obey a character, or reorder text for it, rather than show it.
func acts(r rune) bool {
	return r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp))
}

// plain removes escape sequences and all else that acts. Line feeds stay, and tabs become spaces.
func plain(text string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.ToValidUTF8(text, "\uFFFD")) { // so a sequence that is left open takes no more than its line
		line, ended := strings.CutSuffix(line, "\n")
		if strings.Contains(line, "\x1b") {
			line = strings.ToValidUTF8(ansi.Strip(line), "")
		}
		for _, r := range line {
			if r == '\t' {
				b.WriteString(tab)
			} else if !acts(r) {
				b.WriteRune(r)
			}
		}
		if ended {
			b.WriteByte('\n')
		}
	}
	return b.String()
}

// spelled is plain for what is to be approved: it removes nothing, and spells out what cannot be seen.
func spelled(text string) string {
	var b strings.Builder
	for _, r := range text {
		switch {
		case r == '\t':
			b.WriteString(tab)
		case acts(r) || unicode.Is(unicode.Cf, r):
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(plain(text)), " ") }

func width(text string) int { return ansi.StringWidth(text) }

func clip(line string, columns int) string { return ansi.Truncate(line, columns, "…") }

func last[T any](items []T, n int) []T { return items[len(items)-min(len(items), max(n, 0)):] }

// span is a run of plain text in one style.
type span struct {
	text  string
	style style
}

// cell is one character as it is seen.
type cell struct {
	span
	width int
}

func cellsOf(spans []span) (cells []cell) {
	for _, s := range spans {
		for rest := s.text; rest != ""; {
			c, w := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			cells, rest = append(cells, cell{span{c, s.style}, w}), rest[len(c):]
		}
	}
	return cells
}

func paint(cells []cell) string {
	var line, run strings.Builder
	for i, c := range cells {
		if run.WriteString(c.text); i+1 == len(cells) || cells[i+1].style != c.style {
			line.WriteString(c.style.on(run.String()))
			run.Reset()
		}
	}
	return line.String()
}

// breaks reports whether a line may end between two cells: after a space, or beside a wide character but not before its punctuation.
func breaks(a, b cell) bool {
	if a.text == " " || b.text == " " {
		return b.text != " "
	}
	return (a.width > 1 || b.width > 1) && !strings.Contains("，。、；：！？）」』】》,.;:!?)", b.text) && !strings.Contains("（「『【《(", a.text)
}

// flow breaks text into lines of at most so many columns, between words where it can. There is at least one.
func flow(columns int, spans ...span) (lines []string) {
	cells := cellsOf(spans)
	for start := 0; ; {
		end, used, fit := start, 0, start
		for ; end < len(cells) && cells[end].text != "\n"; end++ {
			if end > start && breaks(cells[end-1], cells[end]) {
				fit = end
			}
			if used += cells[end].width; used > columns && end > start && cells[end].text != " " {
				if fit > start {
					end = fit
				}
				break
			}
		}
		line := cells[start:end]
		for len(line) > 0 && line[len(line)-1].text == " " {
			line = line[:len(line)-1]
		}
		if lines = append(lines, paint(line)); end == len(cells) {
			return lines
		}
		if start = end; cells[end].text == "\n" {
			start++
		}
	}
}

// fold breaks one line at the margin, and keeps every space. There is at least one piece.
func fold(columns int, line string) (pieces []string) {
	start, used := 0, 0
	for at := 0; at < len(line); {
		c, w := ansi.FirstGraphemeCluster(line[at:], ansi.GraphemeWidth)
		if used += w; used > columns && at > start {
			pieces, start, used = append(pieces, line[start:at]), at, w
		}
		at += len(c)
	}
	return append(pieces, line[start:])
}

// hang puts first before the first of some lines, and rest before the others.
func hang(first, rest string, lines []string) []string {
	for i, line := range lines {
		lines[i], first = first+line, rest
		if line == "" {
			lines[i] = strings.TrimRight(lines[i], " ")
		}
	}
	return lines
}
