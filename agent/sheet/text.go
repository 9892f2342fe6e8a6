package sheet

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// decode returns a file's text with \n for every line break, and a note if its encoding was assumed.
func decode(data []byte) (text, note string, err error) {
	const resave = "save it as CSV in UTF-8"
	var from encoding.Encoding
	switch zero := bytes.IndexByte(data[:min(len(data), 512)], 0); {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), bytes.HasPrefix(data, []byte("\xfe\xff")):
		from = unicode.UTF16(unicode.BigEndian, unicode.ExpectBOM)
	case zero >= 0 && len(data)%2 == 0 && (zero < 2 || hasWideBreak(data)):
		from = unicode.UTF16(byteOrder(data), unicode.IgnoreBOM)
	case zero < 0 && !utf8.Valid(data):
		from, note = charmap.Windows1252, "it is not UTF-8, and was read as Windows-1252"
	}
	text = string(data)
	if from != nil {
		if text, err = from.NewDecoder().String(text); err != nil {
			return "", "", err
		}
	}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(strings.TrimSuffix(text, "\x1a"))
	at := -1
	switch {
	case strings.Contains(text, "\x00"):
		return "", "", fmt.Errorf("line %d has a zero byte, so it is neither text nor a workbook; %s", 1+strings.Count(text[:strings.IndexByte(text, 0)], "\n"), resave)
	case note != "":
		at = notWestern(text)
	case from != nil:
		at = strings.IndexRune(text, utf8.RuneError)
	}
	if at >= 0 {
		return "", "", fmt.Errorf("line %d is in an encoding that cannot be told; %s", 1+strings.Count(text[:at], "\n"), resave)
	}
	return text, note, nil
}

// hasWideBreak reports whether data has a line break as UTF-16 writes one.
func hasWideBreak(data []byte) bool {
	return slices.ContainsFunc([]string{"\n\x00", "\x00\n", "\r\x00", "\x00\r"}, func(pair string) bool { return bytes.Contains(data, []byte(pair)) })
}

func byteOrder(data []byte) unicode.Endianness {
	var zeros [2]int
	for i, b := range data {
		if b == 0 {
			zeros[i%2]++
		}
	}
	if zeros[0] > zeros[1] {
		return unicode.BigEndian
	}
	return unicode.LittleEndian
}

// notWestern finds where text that was read as Windows-1252 is plainly something else, or returns -1.
func notWestern(text string) int {
	signs := regexp.MustCompile(`[\x{80}-\x{9f}\x{fffd}]` + // unassigned
		`|[ÃÂ][\x{a0}-\x{bf}]|â€` + // UTF-8 in part
		`|\pL[†‡ˆ‰¹³¿]\pL|\p{Ll}[ŠŒŽŸ]|\pL[ŽŸ]\p{Ll}` + // Mac Roman, or Central European
		`|[^\x00-\x7f\x{a0}]{4}`) // another script
	if at := signs.FindStringIndex(text); at != nil {
		return at[0]
	}
	return -1
}
