package world

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const (
	number = "#" // stands for a number, or a word with a digit in it
	gap    = "…" // stands for a value

	maxText  = 2000 // bytes; a longer text is all gap
	maxShape = 100  // characters
	// A value of up to nameWords words, such as a name, may be echoed a word at
	// a time. Of a longer one it takes phraseWords in a row, since any prose has a "the".
	nameWords   = 4
	phraseWords = 3
	// A value of insideWord characters is taken out even of a longer word.
	insideWord = 4
	firstCJK   = 0x2e80
)

// Shape returns text as it will read on another day, with other values. Numbers,
// dates and words with digits become "#". The values, in any case and also in
// part, become "…", and so do quotations, e-mail addresses and what perceive has
// marked. A web address keeps only its first folder, and a path its extension.
func Shape(text string, values []string) string {
	if len(text) > maxText {
		return gap
	}
	text = cutBetween(strings.ReplaceAll(host.Tidy(text), perceive.Redacted, gap), "\uFDD0", "\uFDD1")
	values = slices.SortedFunc(slices.Values(values), func(a, b string) int { return len(b) - len(a) })
	fields := strings.Fields(text)
	for i, f := range fields {
		if u, err := url.Parse(f); err == nil && strings.Contains(f, "://") { // first, since it spells values in its own way
			folder, _, _ := strings.Cut(strings.TrimPrefix(u.Path, "/"), "/")
			fields[i] = "://" + folder
		}
	}
	text = strings.Join(fields, " ")
	for _, v := range values {
		if v = host.Tidy(v); strings.Trim(v, "0123456789 .,:/-+()") != "" { // a number goes anyway, and must go alike
			text = cutValue(text, v)
		}
	}
	text = cutBetween(cutBetween(cutBetween(text, "“", "”"), `"`, `"`), "«", "»")
	return shorten(joinGaps(cutWords(perceive.Shape(cutAddresses(text)), values)))
}

// cutAddresses takes out e-mail addresses and paths. A web address has by now only "://" and its first folder.
func cutAddresses(text string) string {
	if ext := path.Ext(text); strings.HasPrefix(text, "/") && !strings.Contains(ext, " ") {
		return gap + ext
	}
	fields := strings.Fields(text)
	for i := 0; i < len(fields); i++ {
		switch f := fields[i]; {
		case strings.HasPrefix(f, "://") && !strings.Contains(f, "@"):
			fields[i] = f[2:]
		case strings.Contains(f, "@") && len(f) > 1, strings.Contains(f, "://"):
			fields[i] = gap
		case strings.HasPrefix(strings.TrimLeft(f, "(*~"), "/") && len(f) > 1:
			last := len(fields) - 1 // a folder's name may have spaces
			for !strings.Contains(fields[last], "/") {
				last--
			}
			fields = slices.Replace(fields, i, last+1, gap+path.Ext(strings.TrimRight(fields[last], ".,)")))
		}
	}
	return strings.Join(fields, " ")
}

// cutBetween makes a gap of each stretch from open to end.
func cutBetween(text, open, end string) string {
	var b strings.Builder
	for {
		before, rest, _ := strings.Cut(text, open)
		_, after, closed := strings.Cut(rest, end)
		if !closed {
			return b.String() + text
		}
		b.WriteString(before + gap)
		text = after
	}
}

// inWord reports whether r is part of a word in a script that has spaces.
func inWord(r rune) bool {
	return r < firstCJK && (unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) || r == '#')
}

// cutValue makes a gap of each word or run of words that holds value, in any case.
func cutValue(text, value string) string {
	if !strings.Contains(strings.ToLower(text), strings.ToLower(value)) {
		return text
	}
	runes, lower, want := []rune(text), []rune(strings.ToLower(text)), []rune(strings.ToLower(value))
	var out []rune
	for i := 0; i < len(runes); i++ {
		end := min(i+len(want), len(runes))
		joinsLeft := i > 0 && inWord(runes[i-1]) && inWord(runes[i])
		joinsRight := end < len(runes) && inWord(runes[end-1]) && inWord(runes[end])
		if !slices.Equal(lower[i:end], want) || len(want) < insideWord && (joinsLeft || joinsRight) {
			out = append(out, runes[i])
			continue
		}
		for joinsLeft && len(out) > 0 && inWord(out[len(out)-1]) {
			out = out[:len(out)-1]
		}
		for joinsRight && end < len(runes) && inWord(runes[end]) {
			end++
		}
		out, i = append(out, []rune(gap)...), end-1
	}
	return string(out)
}

// words returns the lower-case words of a text. Each character of a script without spaces is one.
func words(text string) (found []string) {
	for _, piece := range pieces(strings.ToLower(text)) {
		if isWord(piece) {
			found = append(found, piece)
		}
	}
	return found
}

func isWord(piece string) bool {
	r, _ := utf8.DecodeRuneInString(piece)
	return inWord(r) || unicode.IsLetter(r)
}

// pieces splits text into words and the single characters between them.
func pieces(text string) (all []string) {
	for text != "" {
		end := strings.IndexFunc(text, func(r rune) bool { return !inWord(r) })
		if end < 0 {
			end = len(text)
		} else if end == 0 {
			_, end = utf8.DecodeRuneInString(text)
		}
		all, text = append(all, text[:end]), text[end:]
	}
	return all
}

// cutWords takes out the words that have numbers, those of a date, and parts of values.
func cutWords(text string, values []string) string {
	const calendar = " jan feb mar apr may jun jul aug sep sept oct nov dec january february march april june july august september october november december" +
		" mon tue tues wed thu thur thurs fri sat sun monday tuesday wednesday thursday friday saturday sunday am pm "
	all, dated := pieces(text), strings.Contains(text, number)
	var at []int // where each word is in all
	var said []string
	for i, piece := range all {
		if !isWord(piece) {
			continue
		}
		word := strings.ToLower(piece)
		if at, said = append(at, i), append(said, word); strings.Contains(word, number) || dated && strings.Contains(calendar, " "+word+" ") {
			all[i] = number
		}
	}
	for _, v := range values {
		parts, run := words(v), 1
		if len(parts) > nameWords {
			run = phraseWords
		}
		for ; len(parts) >= run; parts = parts[1:] {
			for i := 0; i+run <= len(said); i++ {
				if slices.Equal(said[i:i+run], parts[:run]) && (run > 1 || len(said[i]) > 1 && all[at[i]] != number) {
					for _, n := range at[i : i+run] {
						all[n] = gap
					}
				}
			}
		}
	}
	return strings.Join(all, "")
}

// joinGaps makes one of gaps that only spaces, commas or hyphens part.
func joinGaps(text string) string {
	parts := strings.Split(text, gap)
	if len(parts) > 2 {
		last := parts[len(parts)-1]
		inner := slices.DeleteFunc(parts[1:len(parts)-1], func(p string) bool { return strings.Trim(p, " ,-'") == "" })
		parts = append(parts[:1+len(inner)], last)
	}
	return strings.Join(parts, gap)
}

func shorten(shape string) string {
	if runes := []rune(shape); len(runes) > maxShape {
		return string(runes[:maxShape-1]) + gap
	}
	return shape
}

// mentions reports whether text has one of the words in list, which has a space at each end.
func mentions(text, list string) bool {
	return slices.ContainsFunc(words(text), func(w string) bool { return strings.Contains(list, " "+w+" ") })
}

// confirms reports whether a line tells that something was done.
func confirms(text string) bool {
	return mentions(text, " saved success successful successfully succeeded thank thanks sent added created updated deleted removed confirmed"+
		" complete completed done submitted received booked registered paid posted published uploaded exported imported archived copied"+
		" gespeichert gesendet enregistré envoyé guardado enviado salvo salvato ")
}

// objects reports whether a line tells that something went wrong.
func objects(text string) bool {
	return mentions(text, " error errors failed failure invalid rejected denied refused incorrect wrong not cannot couldn unable required expired again fehler erreur ") ||
		strings.Contains(strings.ToLower(strings.ReplaceAll(text, "’", "'")), "n't")
}
