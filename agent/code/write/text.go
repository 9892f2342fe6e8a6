package write

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// ErrBinary says that a file is not text.
var ErrBinary = errors.New("it is a binary file, not text")

const bom = "\ufeff"

// Text is a file's content, and how the file spells it. The zero Text spells UTF-8 with \n.
type Text struct {
	// Body is UTF-8, with no byte order mark and with \n for every line end.
	Body string

	charset charset
	mark    string
	end     string   // of every line, or "" for \n
	ends    []string // of each line, if they differ
}

type charset struct {
	name string
	encoding.Encoding
}

// Decode reads UTF-8, UTF-16, Windows-1252 or Latin-1. Encoding the Body gives data again, byte for byte.
func Decode(data []byte) (Text, error) {
	if bytes.IndexByte(data, 0) < 0 && utf8.Valid(data) {
		return split(string(data), charset{}), nil
	}
	for _, c := range charsets(data) {
		raw, err := c.NewDecoder().Bytes(data)
		if err != nil || !readable(raw) {
			continue
		}
		if back, err := c.NewEncoder().Bytes(raw); err == nil && bytes.Equal(back, data) {
			return split(string(raw), c), nil
		}
	}
	return Text{}, ErrBinary
}

// charsets lists what data that is not plain UTF-8 may be.
func charsets(data []byte) []charset {
	var zeros [2]int
	for i, b := range data {
		if b == 0 {
			zeros[i%2]++
		}
	}
	// With no mark, UTF-16 shows in the high bytes of its ASCII.
	switch enough := len(data) / 16; {
	case bytes.HasPrefix(data, []byte("\xff\xfe")), zeros[1] > enough && zeros[1] > 8*zeros[0]:
		return []charset{{"UTF-16LE", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)}}
	case bytes.HasPrefix(data, []byte("\xfe\xff")), zeros[0] > enough && zeros[0] > 8*zeros[1]:
		return []charset{{"UTF-16BE", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)}}
	}
	return []charset{{"Windows-1252", charmap.Windows1252}, {"Latin-1", charmap.ISO8859_1}}
}

// readable reports whether decoded text has no zero byte, and hardly any other control character that text lacks.
func readable(text []byte) bool {
	odd := 0
	for _, b := range text {
		if b == 0 {
			return false
		} else if b < ' ' && strings.IndexByte("\t\n\v\f\r\x1a\x1b", b) < 0 {
			odd++
		}
	}
	return odd*50 <= len(text)
}

func split(raw string, c charset) Text {
	t := Text{Body: strings.TrimPrefix(raw, bom), charset: c}
	t.mark = raw[:len(raw)-len(t.Body)]
	switch lf, crlf := strings.Count(raw, "\n"), strings.Count(raw, "\r\n"); {
	case lf == 0 && strings.Contains(raw, "\r"):
		t.end, t.Body = "\r", strings.ReplaceAll(t.Body, "\r", "\n")
	case crlf == 0:
	case crlf == lf:
		t.end, t.Body = "\r\n", unixEnds(t.Body)
	default:
		for line := range strings.Lines(t.Body) {
			if strings.HasSuffix(line, "\r\n") {
				t.ends = append(t.ends, "\r\n")
			} else if strings.HasSuffix(line, "\n") {
				t.ends = append(t.ends, "\n")
			}
		}
		t.Body = unixEnds(t.Body)
	}
	return t
}

func unixEnds(s string) string { return strings.ReplaceAll(s, "\r\n", "\n") }

// Form names what is unusual in the file's spelling, as in "UTF-16LE, BOM, CRLF". It is empty for UTF-8 with \n.
func (t Text) Form() string {
	var parts []string
	if t.charset.name != "" {
		parts = append(parts, t.charset.name)
	}
	if t.mark != "" {
		parts = append(parts, "BOM")
	}
	switch {
	case t.ends != nil:
		parts = append(parts, "mixed line ends")
	case t.end == "\r\n":
		parts = append(parts, "CRLF")
	case t.end == "\r":
		parts = append(parts, "CR")
	}
	return strings.Join(parts, ", ")
}

// Encode spells a new body as the file was spelled. It refuses a character that the file's encoding lacks.
func (t Text) Encode(body string) ([]byte, error) {
	raw := t.mark + body
	if t.ends != nil {
		raw = t.mark + t.mixEnds(body)
	} else if t.end != "" {
		raw = strings.ReplaceAll(raw, "\n", t.end)
	}
	if t.charset.Encoding == nil {
		return []byte(raw), nil
	}
	if table, ok := t.charset.Encoding.(*charmap.Charmap); ok {
		for _, r := range raw {
			if _, ok := table.EncodeRune(r); !ok {
				return nil, fmt.Errorf("the file is in %s, which has no %q; do without it, or convert the file with iconv", t.charset.name, r)
			}
		}
	}
	return t.charset.NewEncoder().Bytes([]byte(raw))
}

// Rewrite is Encode for a whole new content, which may bring a mark or CRLF of its own.
func (t Text) Rewrite(content string) ([]byte, error) {
	if t.mark != "" {
		content = strings.TrimPrefix(content, bom)
	}
	if strings.Contains(content, "\r\n") {
		t.end, t.ends = "", nil
	}
	return t.Encode(content)
}

// mixEnds gives a line that stays its own end, and a new line that of the line which it replaces or follows.
func (t Text) mixEnds(body string) string {
	var out strings.Builder
	first := 0 // the index of old's first line
	put := func(old, text string) {
		// A diff of many changes is not the shortest, so what it replaces may hold lines that stay.
		places, end := map[string][]int{}, first
		for line := range strings.Lines(old) {
			places[line], end = append(places[line], end), end+1
		}
		for line := range strings.Lines(text) {
			like := min(first, end-1)
			if same := places[line]; len(same) > 0 {
				like, places[line] = same[0], same[1:]
			}
			bare, ended := strings.CutSuffix(line, "\n")
			if out.WriteString(bare); ended {
				out.WriteString(t.ends[max(0, min(like, len(t.ends)-1))])
			}
			first++
		}
		first = end
	}
	at := 0
	for _, e := range udiff.Lines(t.Body, body) {
		put(t.Body[at:e.Start], t.Body[at:e.Start])
		put(t.Body[e.Start:e.End], e.New)
		at = e.End
	}
	put(t.Body[at:], t.Body[at:])
	return out.String()
}

// Diff returns the unified diff between two bodies of the named file.
func Diff(name, before, after string) string { return udiff.Unified(name, name, before, after) }

// Lines splits a body into lines without their ends.
func Lines(body string) []string {
	if body == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(body, "\n"), "\n")
}

// Clip shortens a line to about limit bytes, and says how much is missing.
func Clip(line string, limit int) string {
	if len(line) <= limit {
		return line
	}
	// Half a word could be half a secret, which nothing would recognise.
	cut := strings.LastIndexAny(line[:limit], " \t,;\"'<>(){}") + 1
	if cut < limit/2 {
		cut = limit
	}
	return fmt.Sprintf("%s… [%d more bytes]", strings.ToValidUTF8(line[:cut], ""), len(line)-cut)
}
