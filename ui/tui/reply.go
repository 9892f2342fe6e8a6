package tui

import (
	"bytes"
	"slices"
	"strings"
)

// maxOpenBlock bounds the unfinished block that is parsed again for each frame.
const maxOpenBlock = 16 << 10

// reply is what a model is saying. A retry may void it, so it enters the scrollback only once it is whole,
// and until then its end is shown.
type reply struct {
	reasoning, text strings.Builder

	drawn   drawing  // what lines is for
	lines   []string // the end of the text
	settled []string // the end of the blocks that are finished
	from    int      // where in the text the next block begins
}

// drawing is all that the look of a reply depends on.
type drawing struct {
	theme
	columns, rows, length int
}

// tail returns the last lines of the reply, in time that does not grow with it.
func (r *reply) tail(t theme, columns, rows int) []string {
	if r.text.Len() == 0 {
		thought := strings.TrimSpace(plain(ending(r.reasoning.String(), 2<<10)))
		if thought == "" {
			return nil
		}
		return last(flow(columns, span{thought, t.dim + italic}), min(rows, 6))
	}
	now := drawing{t, columns, rows, r.text.Len()}
	if now == r.drawn {
		return r.lines
	}
	if r.drawn.length = now.length; now != r.drawn {
		r.settled, r.from = nil, 0
	}
	r.drawn = now
	open := r.text.String()[r.from:]
	if start := lastBlock(open); start > 0 {
		r.settled = last(join(r.settled, t.markdown(columns, open[:start]), true), rows)
		r.from, open = r.from+start, open[start:]
	}
	if len(open) > maxOpenBlock {
		r.lines = last(flow(columns, span{text: plain(ending(open, maxOpenBlock/2))}), rows)
	} else {
		r.lines = last(join(slices.Clone(r.settled), t.markdown(columns, open), true), rows)
	}
	return r.lines
}

// lastBlock returns where the last block of some Markdown begins. A line that is not whole could still become anything, and does not count.
func lastBlock(text string) int {
	source := []byte(text[:strings.LastIndexByte(text, '\n')+1])
	if !parsable(source) {
		return 0
	}
	n := parse(source).LastChild()
	if n == nil || n.Pos() <= 0 || n.Pos() > len(source) {
		return 0
	}
	return bytes.LastIndexByte(source[:n.Pos()], '\n') + 1
}

func ending(text string, size int) string {
	return strings.ToValidUTF8(text[max(len(text)-size, 0):], "")
}
