package brave

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	maxLength = 18000 // of one message
	maxParts  = 40
	wrapping  = 400 // the most that a part's numbering adds
)

// length counts characters as a page does: one beyond the basic plane is two.
func length(text string) (n int) {
	for _, r := range text {
		n += utf16.RuneLen(r)
	}
	return n
}

// typeable returns a text with the line ends that a page's input keeps.
func typeable(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return "", errors.New("there is nothing to ask; give a prompt")
	} else if !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", errors.New("only UTF-8 text can be typed into a page; leave out binary files")
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

// cut divides a text into pieces of at most size characters, after a line break where one is near. Joined, they are the text.
func cut(text string, size int) (pieces []string) {
	for text != "" {
		end, n := len(text), 0
		for i, r := range text {
			if n += utf16.RuneLen(r); n > size {
				if end = strings.LastIndexByte(text[:i], '\n') + 1; end <= i/2 {
					end = i
				}
				break
			}
		}
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return pieces
}

// receipt is what Leo is asked to reply to a part that is not the last.
func receipt(part int) string { return fmt.Sprintf("Received part %d", part) }

// parts returns the messages that carry a text. Each piece stands between two lines, so that the page cannot trim it.
func parts(text string) ([]string, error) {
	text, err := typeable(text)
	if err != nil || length(text) <= maxLength {
		return []string{text}, err
	}
	pieces := cut(text, maxLength-wrapping)
	if len(pieces) > maxParts {
		return nil, fmt.Errorf("the message has %d characters, and needs more than the %d parts that Leap sends to Brave Leo; send fewer or smaller files", length(text), maxParts)
	}
	for i, piece := range pieces {
		then := fmt.Sprintf("More follows. Do not act on it yet; reply only: %s.", receipt(i+1))
		if i == len(pieces)-1 {
			then = "That was the last part. Now answer the whole message."
		}
		pieces[i] = fmt.Sprintf("One long message comes in %[2]d parts. Join what stands between the brackets below with nothing added; a part may end in the middle of a line.\n"+
			"[PART %[1]d/%[2]d]%[3]s[END OF PART %[1]d/%[2]d]\n%[4]s", i+1, len(pieces), piece, then)
	}
	return pieces, nil
}
