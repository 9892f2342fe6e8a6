package llm

import "unicode/utf8"

const (
	messageTokens = 4
	imageTokens   = 1500 // providers scale a screenshot down to about this
)

// Estimate guesses how many tokens a message takes, erring towards too many.
func Estimate(m Message) int {
	n := messageTokens + tokens(m.Text) + tokens(m.Reasoning) + imageTokens*len(m.Images)
	for _, c := range m.Calls {
		n += messageTokens + tokens(c.Name) + tokens(c.Arguments)
	}
	return n
}

func tokens(text string) int {
	twelfths := 0
	for _, r := range text {
		switch {
		case r == ' ', 'a' <= r && r <= 'z':
			twelfths += 3
		case r < utf8.RuneSelf, r < 0x800: // digits, punctuation, and alphabets such as Cyrillic
			twelfths += 6
		case r < 0x10000:
			twelfths += 12
		default:
			twelfths += 24
		}
	}
	return (twelfths + 11) / 12
}
