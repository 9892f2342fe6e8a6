package write

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

const maxHunks = 1000

// A hunk is one @@ section of a unified diff.
type hunk struct {
	// lines each begin with ' ', '-' or '+'.
	lines []string
	// stated is the index at which the header puts the old lines, and count their number. Each is -1 if not given.
	stated, count int
	// oldOpen and newOpen say that a side is marked as ending the file without a newline.
	oldOpen, newOpen bool
}

// parse reads the hunks of a diff of one file. It is lenient where a model is careless:
// in headers, counts, fences and the space that starts a blank line.
func parse(diff string) ([]hunk, error) {
	lines := Lines(strings.TrimRight(unixEnds(diff), "\n"))
	var hunks []hunk
	old := 0 // how many old lines the last hunk has so far
	for i, line := range lines {
		if strings.HasPrefix(line, "@@") {
			if hunks, old = append(hunks, header(line)), 0; len(hunks) > maxHunks {
				return nil, fmt.Errorf("the diff has more than %d hunks; split it", maxHunks)
			}
			continue
		}
		if len(hunks) == 0 || i == len(lines)-1 && (line == "```" || line == "*** End Patch") {
			continue
		}
		h := &hunks[len(hunks)-1]
		switch {
		case strings.HasPrefix(line, "diff "), old+1 != h.count && startsFile(lines[i:]):
			return nil, errors.New("the diff is of more than one file; give each file's part by itself")
		case line == "":
			// Past the stated count, a blank line before the next hunk only sets it apart.
			if h.count >= 0 && old < h.count || !strings.HasPrefix(lines[i+1], "@@") {
				h.lines, old = append(h.lines, " "), old+1
			}
		case line[0] == '\\' && len(h.lines) > 0 && strings.HasPrefix(line, `\ `):
			sign := h.lines[len(h.lines)-1][0]
			h.oldOpen, h.newOpen = h.oldOpen || sign != '+', h.newOpen || sign != '-'
		case line[0] == '+':
			h.lines = append(h.lines, line)
		case line[0] == ' ', line[0] == '-':
			h.lines, old = append(h.lines, line), old+1
		default:
			return nil, fmt.Errorf("line %d of the diff starts with none of space, - and +: %s", i+1, Clip(line, 100))
		}
	}
	if len(hunks) == 0 {
		return nil, errors.New("the diff has no hunk; start each with a line such as @@ -12,7 +12,8 @@")
	}
	return hunks, nil
}

func startsFile(lines []string) bool {
	return len(lines) > 2 && strings.HasPrefix(lines[0], "--- ") && strings.HasPrefix(lines[1], "+++ ") && strings.HasPrefix(lines[2], "@@")
}

// header reads "@@ -12,7 +12,8 @@", whose numbers may be missing.
func header(line string) hunk {
	h := hunk{stated: -1, count: -1}
	span, ok := strings.CutPrefix(strings.TrimLeft(line, "@ "), "-")
	span, _, _ = strings.Cut(span, " ")
	first, count, counted := strings.Cut(span, ",")
	start, err := strconv.Atoi(first)
	if !ok || err != nil || start < 0 {
		return h
	}
	h.stated, h.count = max(start-1, 0), 1
	if n, err := strconv.Atoi(count); counted && err == nil {
		h.count = n
	}
	if h.count == 0 { // an empty span is named by the line before it
		h.stated = start
	}
	return h
}

// old returns the lines that the hunk expects in the file.
func (h hunk) old() (lines []string) {
	for _, line := range h.lines {
		if line[0] != '+' {
			lines = append(lines, line[1:])
		}
	}
	return lines
}
