package envelope

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/code/write"
)

func trim(section string) string { return strings.TrimSuffix(strings.TrimPrefix(section, "\n"), "\n") }

// content reads a patch's section. sure says that the marker which ended it bore the tag.
func (f Form) content(section string, sure bool) (string, error) {
	text := trim(section)
	if err := f.ended(f.Source, text, sure); err != nil {
		return "", err
	}
	text, err := f.unwrap(text)
	if err != nil {
		return "", err
	}
	// Of the newlines before a marker, one may be the envelope's or the file's.
	if strings.HasSuffix(text, "\n") && strings.HasSuffix(f.Source, text[len(strings.TrimRight(text, "\n")):]+"\n") {
		text += "\n"
	}
	return write.EndLike(f.Source, text), nil
}

// pair reads an edit's two sections, which a marker divides.
func (f Form) pair(sections, divider string, sure bool) (old, replacement string, err error) {
	found := f.find(sections, divider)
	if !sure && strings.Contains(f.Source, strings.TrimPrefix(sections, "\n")+plain(f.closer())) && strings.Contains(f.Source, plain(newMark)) {
		return "", "", ErrCut // all of it is still the old text
	} else if len(found) == 0 {
		if !sure && strings.Contains(f.Source, plain(f.closer())) {
			return "", "", ErrCut
		}
		return "", "", Refuse(Syntactic, "the envelope has no %s marker", divider)
	}
	at := found[0]
	for _, later := range found[1:min(len(found), 100)] {
		if strings.Contains(f.Source, trim(sections[:later.from])) {
			at = later
		}
	}
	old, replacement = trim(sections[:at.from]), trim(sections[at.to:])
	if err := f.ended(old, replacement, sure); err != nil {
		return "", "", err
	}
	for _, name := range []string{oldMark, newMark} {
		added := len(leading(replacement, plain(name))) > len(leading(old, plain(name)))
		if strings.Contains(replacement, f.tagged(name)) || added && !sure && !strings.Contains(f.Task, plain(name)) {
			return "", "", Refuse(Extraction, "the envelope has more than one pair of texts, and must have one that covers the whole change")
		}
	}
	if inner, fenced := unfence(old); fenced && !strings.Contains(f.Source, old) {
		old = inner
		replacement, _ = unfence(replacement)
	} else if inner, fenced := unfence(replacement); fenced && !f.markdown() && !strings.Contains(old, "```") {
		replacement = inner
	}
	return old, replacement, nil
}

// nesting describes the envelopes' markers that begin lines of a text.
type nesting struct{ opened, closed, lowest int }

func (f Form) nesting(text string) (n nesting) {
	openers := leading(text, plain(f.opener()))
	for _, closer := range leading(text, plain(f.closer())) {
		for n.opened < len(openers) && openers[n.opened].from < closer.from {
			n.opened++
		}
		n.closed++
		n.lowest = min(n.lowest, n.opened-n.closed)
	}
	n.opened = len(openers)
	return n
}

// ended checks that the marker after a new text was the envelope's last, and not one of the text's own, by those of the old text.
func (f Form) ended(before, after string, sure bool) error {
	if strings.Contains(after, f.tagged(f.closer())) || strings.Contains(after, f.tagged(f.opener())) {
		return Refuse(Syntactic, "the reply has more than one envelope")
	} else if sure {
		return nil
	}
	closer := plain(f.closer())
	was, is, asked := f.nesting(before), f.nesting(after), strings.Contains(f.Task, closer)
	switch {
	case is.closed < was.closed, is.opened-is.closed > max(was.opened-was.closed, 0):
		return ErrCut
	case is.lowest < was.lowest && (!asked || is.opened > was.opened), asked && strings.Count(after, closer) <= strings.Count(before, closer):
		return Refuse(Syntactic, "it is not clear where the envelope ends; there must be just one, and it must end with %s", f.tagged(f.closer()))
	}
	return nil
}

// fence splits a line that opens or closes a Markdown fence. bar is empty for any other line.
func fence(line string) (bar, language string) {
	line = strings.TrimRight(line, " \t\n")
	for _, c := range []string{"`", "~"} {
		if rest := strings.TrimLeft(line, c); len(line)-len(rest) >= 3 && !strings.ContainsAny(strings.TrimSpace(rest), "`~ ") {
			return line[:len(line)-len(rest)], strings.TrimSpace(rest)
		}
	}
	return "", ""
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimLeft(text, "\n"), "\n")
	return line
}

func lastLine(text string) string {
	text = strings.TrimRight(text, " \t\n")
	return text[strings.LastIndexByte(text, '\n')+1:]
}

// unfence returns what is between a text's first and last line, if those are a fence.
func unfence(text string) (string, bool) {
	first, rest, _ := strings.Cut(strings.Trim(text, "\n"), "\n")
	opening, _ := fence(first)
	closing, language := fence(lastLine(rest))
	if opening == "" || language != "" || !strings.HasPrefix(closing, opening) {
		return text, false
	}
	return strings.TrimSuffix(rest[:strings.LastIndex(rest, closing)], "\n"), true
}

func (f Form) markdown() bool {
	return slices.Contains([]string{".md", ".markdown", ".mdx", ".qmd", ".rmd"}, strings.ToLower(filepath.Ext(f.Path)))
}

// unwrap takes a file out of its fence, unless the fence is the file's own.
func (f Form) unwrap(text string) (string, error) {
	bar, language := fence(firstLine(text))
	own, _ := fence(firstLine(f.Source))
	inner, fenced := unfence(text)
	next, _ := fence(firstLine(inner))
	wrapper := bar != ""
	switch {
	case own != "" && firstLine(text) == firstLine(f.Source):
		wrapper = fenced && firstLine(inner) == firstLine(f.Source) && fences(text) > fences(f.Source)
	case own != "" && next != "" && fenced:
	case f.markdown():
		wrapper = wrapper && (fenced && language == "" || slices.Contains([]string{"markdown", "md", "mdx", "text"}, strings.ToLower(language)))
	}
	if wrapper && fenced {
		text = inner
	}
	stray, _ := fence(lastLine(text))
	if wrapper && !fenced || stray != "" && lastLine(text) != lastLine(f.Source) && (fences(text)%2 == 1 || !f.markdown() && f.Source != "" && fences(f.Source) == 0) {
		return "", Refuse(Extraction, "the content has only one half of a code fence around it")
	}
	return text, nil
}

func fences(text string) (n int) {
	for line := range strings.Lines(text) {
		if strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") {
			n++
		}
	}
	return n
}

// Fenced reports whether one message has all of a file's text, or of an object, in code fences.
// A page renders whatever is outside them as Markdown, which loses indentation, underscores and backslashes.
func Fenced(message string) bool {
	var open string              // the bar of the fence that a line is in
	var seen, begun, closed bool // a fence has come; a section has; a closing marker has
	loose, counted := 0, 0       // lines outside fences, and those of them that lie within the answer
	for line := range strings.Lines(message) {
		bar, language := fence(line)
		bare := strings.Trim(line, decoration+"\n")
		switch {
		case open == "" && bar != "":
			if open, seen = bar, true; !closed {
				counted = loose
			}
		case open != "" && language == "" && strings.HasPrefix(bar, open):
			open = ""
		case !begun && (strings.HasPrefix(bare, "<<<"+contentMark) || strings.HasPrefix(bare, "<<<"+oldMark)):
			begun, seen, loose, counted = true, open != "", 0, 0
		case strings.Contains(bare, "<<<END_LEO_") || strings.Contains(bare, Done):
			if open == "" && !closed && !strings.HasPrefix(bare, "<<<") {
				loose++
			}
			if !closed || strings.HasPrefix(bare, "<<<") {
				closed, counted = true, loose
			}
		case open == "" && (seen || begun) && bare != "" && !strings.HasPrefix(bare, "<<<"):
			loose++
		}
	}
	return seen && counted == 0 && (closed || loose <= 2) // words of parting may follow a cut
}
