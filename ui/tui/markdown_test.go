package tui

import (
	"fmt"
	"image/color"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"
)

func coloured() theme { return newTheme(true, func(c color.Color) color.Color { return c }) }

func seen(lines []string) string { return ansi.Strip(strings.Join(lines, "\n")) }

func TestMarkdown(t *testing.T) {
	for _, c := range []struct {
		columns      int
		source, want string
	}{
		{20, "# Title\nSome **bold** and *slanted* words go here.", "Title\n\nSome bold and\nslanted words go\nhere."},
		{20, "- one\n- two words that wrap around\n  1. inner", "• one\n• two words that\n  wrap around\n  1. inner"},
		{20, "9. a\n10. b", " 9. a\n10. b"},
		{20, "> quoted\n>\n> more", "│ quoted\n│\n│ more"},
		{12, "```go\nif x {\n\treturn 12345\n}\n```", "  if x {\n      return\n  ↪  12345\n  }"},
		{60, "[bank](http://evil.example) <http://a.example> `a\\*b` a\\*b &amp; <b>", "bank (http://evil.example) http://a.example a\\*b a*b & <b>"},
		{10, "日本語の文章です。折り返す", "日本語の文\n章です。折\nり返す"},
		{8, "一二三四。五", "一二三\n四。五"},
		{40, "Before\n| Name | n |\n|---|--:|\n| 日本 | 1 |\n| `a\\|b` | 200 | over |", "Before\n\nName           n\n────  ──────────\n日本           1\na|b   200 | over"},
		{12, "| Name | City |\n|-|-|\n| Ann Leeson | Copenhagen |", "Name: Ann\nLeeson\nCity:\nCopenhagen"},
		{40, "a | b\nnot | a table", "a | b\nnot | a table"},
		{40, "a\x1b[2Jb\x1b]52;c;eA==\ac\u202ed\re&#27;[1mf\u009b", "abcde[1mf"},
		{40, "open \x1b]0;title\nnext", "open\nnext"},
	} {
		if got := seen(coloured().markdown(c.columns, c.source)); got != c.want {
			t.Errorf("%q in %d columns:\n%s\nwant:\n%s", c.source, c.columns, got, c.want)
		}
	}
	if got, want := PlainText("**Two** `rows`:\n\n|a|b|\n|-|-|\n|1|2|"), "Two rows:\n\na: 1\nb: 2"; got != want {
		t.Errorf("plain text is %q, want %q", got, want)
	}
}

func FuzzMarkdownStaysTextAndFits(f *testing.F) {
	pieces := []string{"\n", "\n\n", "- ", "1. ", "> ", "# ", "```", "|", "|-|-|\n", "**", "_", "`", "[a](b)", "word ", "日本", "👩‍👩‍👧", "\x1b[31m", "\x1b]", "\u202e", "&#x9b;", "\xff", "\t", "<div>", "---", "\\"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var b strings.Builder
		for range random.IntN(60) {
			b.WriteString(pieces[random.IntN(len(pieces))])
		}
		f.Add(b.String(), uint8(random.IntN(60)))
	}
	f.Add(strings.Repeat("> - ", 1000)+"deep", uint8(30))
	styles := regexp.MustCompile("\x1b\\[(1|3|4|38;5;\\d+)?m")
	f.Fuzz(func(t *testing.T, source string, extra uint8) {
		columns := 10 + int(extra)
		var r reply
		r.text.WriteString(source)
		for _, line := range slices.Concat(coloured().markdown(columns, source), r.tail(coloured(), columns, 20), coloured().diff(columns, source)) {
			if text := styles.ReplaceAllString(line, ""); width(line) > columns || strings.ContainsFunc(text, acts) || strings.ContainsAny(text, "\n\t") {
				t.Fatalf("%q in %d columns has the line %q", source, columns, line)
			}
		}
	})
}

const document = "# Plan\n\nFirst *this*.\nThen that.\n\n- a\n\n- b\n  ```\n  x\n\n  y\n  ```\n\n| h | i |\n|---|---|\n| 1 | 2 |\n\nTitle\n=====\n\n```sh\nls\n\n# no heading\n```\n> end\n\n"

func TestAStreamLooksLikeItsWhole(t *testing.T) {
	var r reply
	for _, c := range document + document {
		r.text.WriteRune(c)
		whole := coloured().markdown(30, r.text.String())
		if got := r.tail(coloured(), 30, 12); !slices.Equal(got, last(whole, 12)) {
			t.Fatalf("after %q:\n%s\nwant:\n%s", r.text.String(), seen(got), seen(last(whole, 12)))
		}
	}
	if r.from < len(document) {
		t.Errorf("all from byte %d is parsed again for each frame", r.from)
	}
}

// BenchmarkFrame draws a frame of a streaming reply, after so many earlier paragraphs.
func BenchmarkFrame(b *testing.B) {
	for _, earlier := range []int{1, 1000} {
		b.Run(fmt.Sprint(earlier), func(b *testing.B) {
			m := working(b, 100, 40)
			for range earlier + 3 {
				m.turn.reply.text.WriteString(document)
				m.View()
			}
			for b.Loop() {
				m.turn.reply.text.WriteString("More words.\n\n")
				m.View()
			}
		})
	}
}
