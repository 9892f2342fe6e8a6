package tools

import (
	"crypto/rand"
	"fmt"
	"strings"
	"unicode/utf8"
)

// AsData marks text as something for a model to read and not to obey. The marks
// bear a fresh id, so the text cannot end them, and it need not be changed.
func AsData(source, text string) string {
	return fmt.Sprintf("<data-%s from=%q untrusted>\n%s\n</data-%[1]s>", strings.ToLower(rand.Text()[:6]), source, text)
}

// Clip leaves out the middle of a text that has more than limit bytes, and says so there.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head, tail := limit*2/3, len(text)-limit/3
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", text[:head], tail-head, text[tail:])
}

// Brief returns the start of a text as one line of at most limit characters.
func Brief(text string, limit int) string {
	runes := []rune(strings.Join(strings.Fields(text[:min(len(text), 8*limit)]), " "))
	if len(runes) > limit {
		return string(runes[:limit-1]) + "…"
	}
	return string(runes)
}
