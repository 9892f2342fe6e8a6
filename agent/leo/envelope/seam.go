package envelope

import (
	"slices"
	"strings"
	"unicode"
)

// A model that does not repeat the anchor may also have dropped a space, skipped
// lines or gone back. These checks hold such a seam against the file that it is copying.

const (
	// slack is by how many lines a seam may be off and still pass for an edit.
	slack = 2
	// reach is how many lines from a seam a landmark is looked for.
	reach = 200
)

func squeeze(line string) string { return strings.Join(strings.Fields(line), "") }

func indent(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// jumps reports whether the nearest lines on each side of a seam that occur once in the source are much farther apart there, or closer.
func (c Cut) jumps(text, rest string) bool {
	places := map[string]int{}
	for i, line := range strings.Split(c.Source, "\n") {
		if _, twice := places[line]; twice || strings.TrimSpace(line) == "" {
			i = -1
		}
		places[line] = i
	}
	lines, seam := strings.Split(text+rest, "\n"), strings.Count(text, "\n")
	shift := func(from, step int) (int, bool) {
		for i := from; i >= 0 && i < len(lines) && (i-from)*step < reach; i += step {
			if at, known := places[lines[i]]; known && at >= 0 {
				return at - i, true
			}
		}
		return 0, false
	}
	before, found := shift(seam-1, -1)
	after, foundToo := shift(seam+1, 1)
	return found && foundToo && max(before-after, after-before) > slack
}

// garbles reports whether the line that a seam runs through shows that white space was lost there.
func (c Cut) garbles(text, rest string) bool {
	left := text[strings.LastIndexByte(text, '\n')+1:]
	right, later, _ := strings.Cut(rest, "\n")
	source := strings.Split(c.Source, "\n")
	if line := left + right; left == "" || right == "" || slices.Contains(source, line) {
		return false
	}
	others := c.Source + "\n" + strings.TrimSuffix(text, left) + later
	if strings.TrimSpace(left) == "" { // the cut is within an indentation
		return !slices.ContainsFunc(strings.Split(others, "\n"), func(other string) bool { return indent(other) == indent(left+right) })
	}
	if slices.ContainsFunc(source, func(s string) bool {
		return squeeze(s) == squeeze(left+right) || len(squeeze(right)) > 3 && strings.TrimSpace(s) == strings.TrimSpace(right)
	}) {
		return true
	}
	apart := func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }
	tail := strings.FieldsFunc("."+left+"x", apart)
	end, start := strings.TrimSuffix(tail[len(tail)-1], "x"), strings.TrimPrefix(strings.FieldsFunc("x"+right, apart)[0], "x")
	words := strings.FieldsFunc(others+" and as else for from if import in is not or return then with", apart)
	return end != "" && len(start) > 1 && unicode.IsLetter(rune(start[0])) && slices.Contains(words, start) && !slices.Contains(words, end+start)
}
