package shell

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// oneLine keeps text from a page or a skill file from breaking a line or reordering its neighbours.
func oneLine(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t':
			return ' '
		case unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			return '\uFFFD'
		}
		return r
	}, text)
}

// sentence makes a message of the app's read as one.
func sentence(text string) string {
	first, n := utf8.DecodeRuneInString(text)
	if n == 0 {
		return ""
	}
	return strings.TrimSuffix(string(unicode.ToUpper(first))+oneLine(text[n:]), ".") + "."
}

// fold drops case and accents, for searching.
func fold(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// caption turns a parameter's name into the label of its field.
func caption(name string) string {
	return strings.TrimSuffix(sentence(strings.ReplaceAll(name, "_", " ")), ".")
}

// stepText shows a step's holes as a person would write them.
func stepText(text string) string {
	return oneLine(strings.NewReplacer("{{", "‹", "}}", "›").Replace(text))
}
