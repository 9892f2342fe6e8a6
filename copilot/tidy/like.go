package tidy

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// name is a file's name without what tells one of a series from the next.
type name struct {
	kind  string
	words []string
	shape string // of its digits and signs, if it has no words
}

func parse(file string) name {
	file = norm.NFC.String(file)
	ext := filepath.Ext(file)
	stem := strings.TrimSuffix(file, ext)
	n := name{kind: strings.NewReplacer(".jpeg", ".jpg", ".tiff", ".tif", ".html", ".htm", ".yaml", ".yml").Replace(strings.ToLower(ext)), words: words(stem)}
	if n.words == nil {
		n.shape = strings.Map(func(r rune) rune {
			if unicode.IsDigit(r) || unicode.IsLetter(r) {
				return '0'
			}
			return r
		}, stem)
	}
	return n
}

// words returns the words of a text in small letters, without numbers, dates and ids.
func words(text string) (all []string) {
	passing := strings.Fields("copy final am pm v january february march april may june july august september october november december " +
		"jan feb mar apr jun jul aug sep sept oct nov dec")
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) }) {
		if strings.ContainsFunc(part, unicode.IsDigit) && strings.Trim(part, "0123456789abcdefABCDEF") == "" {
			continue
		}
		var spaced []rune
		var last rune
		for _, r := range part {
			if unicode.IsUpper(r) && unicode.IsLower(last) || unicode.IsDigit(r) {
				spaced = append(spaced, ' ')
			}
			if last = r; !unicode.IsDigit(r) {
				spaced = append(spaced, unicode.ToLower(r))
			}
		}
		for w := range strings.FieldsSeq(string(spaced)) {
			if !slices.Contains(passing, w) {
				all = append(all, w)
			}
		}
	}
	return all
}

// likeness is one way for a name to be like that of a file which was moved.
type likeness struct {
	holds func(name) bool
	p     float64 // that the person wants such files moved too
	why   string
}

// likenesses lists the ways, the surest first.
func likenesses(moved name, folder string) (ways []likeness) {
	const telling = 4 // bytes: a shorter word, such as "my", says little
	named := words(norm.NFC.String(folder))
	shared := slices.DeleteFunc(slices.Clone(moved.words), func(w string) bool {
		return len(w) < 3 || !slices.ContainsFunc(named, func(f string) bool { return f == w || f == w+"s" || f == w+"es" || f == w+"en" })
	})
	if len(shared) > 0 {
		ways = append(ways, likeness{func(n name) bool {
			return !slices.ContainsFunc(shared, func(w string) bool { return !slices.Contains(n.words, w) })
		}, 0.85, "have " + strings.Join(shared, " and ") + " in their names too"})
	}
	ways = append(ways, likeness{func(n name) bool { return slices.Equal(n.words, moved.words) && n.shape == moved.shape }, 0.7, "have the same name but for numbers and dates"})
	if len(moved.words) > 0 && len(moved.words[0]) >= telling && len(shared) == 0 {
		ways = append(ways, likeness{func(n name) bool { return len(n.words) > 0 && n.words[0] == moved.words[0] }, 0.55, "begin with " + moved.words[0] + " too"})
	}
	return ways
}
