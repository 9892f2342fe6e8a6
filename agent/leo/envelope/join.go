package envelope

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	minAnchor  = 48
	maxAnchor  = 4000
	minOverlap = 10 // bytes other than space; a shorter one may be chance
	minRestart = 3  // the same, for the start of a line
	space      = " \t\r\n"
)

// Cut is a reply that stopped early.
type Cut struct {
	Text string
	// Source is the file that the reply may be copying. It is evidence of what belongs at the seam.
	Source string
	// Exact says that Text and what follows are as the model wrote them. A page shows them without their outer space.
	Exact bool
	// Missed says that the last continuation was not taken. The next might follow that one, so it must repeat the anchor.
	Missed bool
}

// Anchor returns the end of the text, which the model is to repeat so that the seam is certain, and where it begins.
// It is empty if the text repeats itself so much that no end of it names one place.
func (c Cut) Anchor() (anchor string, at int) {
	text := strings.TrimRight(c.Text, space)
	// A fence that was closed for the cut, and any words of parting after it, are not the file's.
	for end, n := len(text), 0; n < 4 && end > 0; n++ {
		start := strings.LastIndexByte(text[:end], '\n') + 1
		if bar, language := fence(text[start:end]); bar != "" && language == "" && start > 0 {
			text = strings.TrimRight(text[:start], space)
			break
		}
		end = start - 1
	}
	for from := len(text); from > 0 && len(text)-from < maxAnchor; {
		line := strings.LastIndexByte(text[:from-1], '\n') + 1
		for from = max(line, from-200); from > line && !utf8.RuneStart(text[from]); {
			from--
		}
		anchor = strings.TrimLeft(text[from:], space)
		if from == 0 || len(anchor) >= minAnchor && once(text, anchor) && !c.doubled(anchor) && !periodic(anchor) {
			return anchor, len(text) - len(anchor)
		}
	}
	return "", 0
}

// periodic reports whether a text is mostly a repeat of itself, so that more of the same would pass for it.
func periodic(text string) bool {
	sizes := overlaps(text, text)
	return len(sizes) > 1 && 2*sizes[1] >= len(text)
}

func once(text, part string) bool {
	i := strings.Index(text, part)
	return i >= 0 && i == strings.LastIndex(text, part)
}

// doubled reports whether the source goes on from a text with what would pass for a repeat of it.
func (c Cut) doubled(text string) bool {
	for rest, found := c.Source, true; found; {
		if _, rest, found = strings.Cut(rest, text); found && repeat(rest, text) >= 0 {
			return true
		}
	}
	return false
}

// repeat returns where next begins with an anchor, after any lead-in, or -1.
func repeat(next, anchor string) int {
	for _, at := range beginnings(next) {
		if rest := strings.TrimLeft(next[at:], space); strings.HasPrefix(rest, anchor) {
			return len(next) - len(rest)
		}
	}
	return -1
}

// beginnings lists where a continuation's own text may begin: at once, or after lines that lead in.
func beginnings(next string) []int {
	found := []int{0}
	for line := range strings.Lines(next) {
		if len(found) > 6 || strings.Trim(line, space) != "" && !leadsIn(line) {
			break
		}
		found = append(found, found[len(found)-1]+len(line))
	}
	return found
}

// leadsIn reports whether a line may be a fence, or words to the reader.
func leadsIn(line string) bool {
	if bar, _ := fence(line); bar != "" {
		return true
	}
	line = strings.TrimRight(strings.TrimLeft(line, "([*_"), space+"*_")
	first, _ := utf8.DecodeRuneInString(line)
	lower := strings.ToLower(line[:min(len(line), 200)])
	return strings.HasPrefix(lower, "continuing") || strings.HasPrefix(lower, "continued") || unicode.IsUpper(first) && (strings.HasSuffix(line, ":") ||
		slices.ContainsFunc([]string{"continu", "here is", "here's", "sure", "okay", "certainly", "of course", "sorry", "apolog", "resuming", "the rest", "left off", "cut off"},
			func(words string) bool { return strings.Contains(lower, words) }))
}

// Join returns the text with its continuation, or false if it is not certain how the two meet.
func (c Cut) Join(next string) (string, bool) {
	anchor, at := c.Anchor()
	if anchor == "" || strings.Trim(next, space) == "" {
		return "", false
	}
	if i := repeat(next, anchor); i >= 0 {
		return c.Text[:at] + next[i:], !c.quits(c.Text[:at+len(anchor)], next[i+len(anchor):])
	} else if c.Missed {
		return "", false
	}
	// The model did not do as asked. It may have repeated more, or less, or nothing.
	text := c.Text
	if !c.Exact {
		text = c.Text[:at+len(anchor)]
	}
	for _, at := range beginnings(next) {
		sizes := slices.DeleteFunc(overlaps(text, next[at:]), func(n int) bool { return len(strings.Join(strings.Fields(next[at:at+n]), "")) < minOverlap })
		if len(sizes) > 0 {
			shared, rest := next[at:at+sizes[0]], next[at+sizes[0]:]
			return text + rest, len(sizes) == 1 && once(text, shared) && !c.doubled(strings.Trim(shared, space)) && !c.quits(text, rest) && !c.jumps(text, rest)
		}
	}
	begun := text[strings.LastIndexByte(text, '\n')+1:]
	if rest, again := strings.CutPrefix(next, begun); again && c.Exact && len(squeeze(begun)) >= minRestart && rest != "" && rest[0] != '\n' && !c.doubled(begun) {
		return text + rest, !c.jumps(text, rest) // it begins its line again
	}
	return text + next, c.Exact && c.abuts(next) && !c.jumps(text, next) && !c.garbles(text, next)
}

// abuts reports whether a continuation that repeats nothing can be taken to begin exactly at the cut.
func (c Cut) abuts(next string) bool {
	tail, head := c.Text[max(len(c.Text)-minAnchor, 0):], next[:min(len(next), minAnchor)]
	if strings.Contains(c.Source, tail+head) {
		return true
	}
	begun := strings.TrimLeft(c.Text[strings.LastIndexByte(c.Text, '\n')+1:], space)
	switch {
	case leadsIn(firstLine(next)), len(overlaps(c.Text, next)) > 0, c.quits(c.Text, next):
		return false
	case begun != "" && (strings.HasPrefix(strings.TrimLeft(next, space), begun[:min(len(begun), 4)]) || strings.HasPrefix(next, "<<<END_")):
		return false // it begins the line again, or gives it up
	case len(head) == minAnchor && strings.Contains(c.Text, head):
		return false // it goes back
	}
	return !strings.Contains(c.Source, tail) || !strings.Contains(c.Source, head) // or else it jumps within the source
}

// quits reports whether a continuation closes a whole file's envelope at once, although the source goes on.
func (c Cut) quits(text, next string) bool {
	if !strings.HasPrefix(strings.TrimLeft(next, space+"`"), "<<<END_"+string(Patch)) {
		return false
	}
	text = strings.TrimRight(text, space)
	tail := text[max(len(text)-minAnchor, 0):]
	if _, content, ok := strings.Cut(tail, ">>>\n"); ok {
		tail = content
	}
	// A changed text is not in the source, but one that is much shorter and ends otherwise has not come to its end.
	short := 10*strings.Count(text, "\n") < 9*strings.Count(c.Source, "\n") && lastLine(text) != lastLine(c.Source)
	return (short || strings.Contains(c.Source, tail) && !strings.HasSuffix(strings.TrimRight(c.Source, space), tail)) && !strings.Contains(c.Source, plain("END_"+string(Patch)))
}

// overlaps returns each length, longest first, at which text ends as next begins. It lists no more than a few.
func overlaps(text, next string) (sizes []int) {
	for n := min(len(text), len(next), 4*maxAnchor); n > 0 && len(sizes) < 8; n-- {
		if text[len(text)-n:] == next[:n] {
			sizes = append(sizes, n)
		}
	}
	return sizes
}

// Restarts reports whether a continuation begins the envelope anew.
func (f Form) Restarts(next string) bool {
	at, marker := f.opening(next)
	if at < 0 || !slices.Contains(beginnings(next), len(strings.TrimRight(next[:at], decoration))) {
		return false
	}
	head := next[at:min(len(next), at+len(marker)+len(f.Path)+100)]
	return strings.Contains(head, f.Path) && !strings.Contains(f.Source, head)
}
