package code

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// An excerpt keeps the head and the tail of what is written to it, about limit bytes in all.
type excerpt struct {
	limit      int
	head, tail []byte
	total      int
}

func (e *excerpt) Write(p []byte) (int, error) {
	e.total += len(p)
	n := min(len(p), e.limit/3-len(e.head))
	e.head, e.tail = append(e.head, p[:n]...), append(e.tail, p[n:]...)
	if len(e.tail) > 2*e.limit {
		e.tail = append(e.tail[:0], e.tail[len(e.tail)-e.limit:]...)
	}
	return len(p), nil
}

// String cuts between lines where it can, and says how much is left out.
func (e *excerpt) String() string {
	if e.total <= e.limit {
		return string(e.head) + string(e.tail)
	}
	head, tail := e.head, e.tail[len(e.tail)-(e.limit-len(e.head)):]
	if i := bytes.LastIndexByte(head, '\n'); i > len(head)/2 {
		head = head[:i]
	}
	if i := bytes.IndexByte(tail, '\n'); i < len(tail)/2 {
		tail = tail[i+1:]
	}
	return strings.ToValidUTF8(fmt.Sprintf("%s\n[… %d bytes left out …]\n%s", head, e.total-len(head)-len(tail), tail), "?")
}

// abridge leaves out the middle of a text that is longer than limit.
func abridge(text string, limit int) string {
	e := excerpt{limit: limit}
	_, _ = e.Write([]byte(text)) // it cannot fail
	return e.String()
}

// plain makes a program's output text: no escape sequences, and of a line that was drawn over, the last state.
func plain(output string) string {
	lines := strings.Split(strings.ToValidUTF8(output, "?"), "\n")
	for i, line := range lines {
		line = strings.TrimRight(ansi.Strip(line), "\r")
		lines[i] = strings.Map(func(r rune) rune {
			if r == 0 {
				return ' '
			} else if r < ' ' && r != '\t' {
				return -1
			}
			return r
		}, line[strings.LastIndexByte(line, '\r')+1:])
	}
	return strings.Join(lines, "\n")
}
