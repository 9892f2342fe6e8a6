package tui

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// style is the escape sequences that switch a look on. Styles add up.
type style string

const (
	bold      style = "\x1b[1m"
	faint     style = "\x1b[2m"
	italic    style = "\x1b[3m"
	underline style = "\x1b[4m"
)

func (s style) on(text string) string {
	if s == "" || text == "" {
		return text
	}
	return string(s) + text + ansi.ResetStyle
}

// theme has the colours. Nothing is said by colour alone.
type theme struct{ accent, dim, good, bad, warn, code style }

// newTheme picks colours for a background. convert gives the nearest that the terminal has, or nil for none.
func newTheme(dark bool, convert func(color.Color) color.Color) theme {
	pick := func(onLight, onDark string, otherwise style) style {
		if c := convert(lipgloss.LightDark(dark)(lipgloss.Color(onLight), lipgloss.Color(onDark))); c != nil {
			return style(ansi.Style{}.ForegroundColor(c).String())
		}
		return otherwise
	}
	return theme{accent: pick("25", "75", ""), dim: pick("242", "245", faint), good: pick("28", "114", ""),
		bad: pick("160", "203", ""), warn: pick("130", "221", ""), code: pick("90", "183", "")}
}

// say wraps someone's text after a mark.
func say(columns int, mark string, s style, text string) []string {
	indent := width(mark)
	return hang(mark, strings.Repeat(" ", indent), flow(columns-indent, span{strings.TrimSpace(plain(text)), s}))
}

// verbatim shows a line whole. A mark tells its later pieces from lines of their own.
func (t theme) verbatim(columns int, s style, line string) []string {
	pieces := fold(columns, line)
	if len(pieces) > 1 {
		pieces = append(pieces[:1:1], fold(columns-2, line[len(pieces[0]):])...)
	}
	for i := range pieces {
		pieces[i] = s.on(pieces[i])
	}
	return hang("", t.dim.on("↪ "), pieces)
}

// diff colours a unified diff, and leaves nothing out.
func (t theme) diff(columns int, diff string) (lines []string) {
	inHunk := false
	for line := range strings.Lines(spelled(diff)) {
		var s style
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "@@"):
			s, inHunk = t.accent, true
		case !inHunk && (strings.HasPrefix(line, "+++ ") || strings.HasPrefix(line, "--- ")):
			s = bold
		case strings.HasPrefix(line, "+"):
			s = t.good
		case strings.HasPrefix(line, "-"):
			s = t.bad
		}
		lines = append(lines, t.verbatim(columns, s, line)...)
	}
	return lines
}
