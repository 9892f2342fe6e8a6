package write

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Patch applies a unified diff to a body, wholly or not at all.
//
// A hunk goes where its old lines are, whatever its header says. If they are in several places, the
// header must name one of them exactly, and no other hunk may have shown the diff's numbers to be wrong.
// The final newline, or its lack, changes only where the diff marks that.
func Patch(body, diff string) (string, error) {
	hunks, err := parse(diff)
	if err != nil {
		return "", err
	}
	lines := Lines(body)
	starts, err := locate(lines, hunks)
	if err != nil {
		return "", err
	}
	open := body != "" && !strings.HasSuffix(body, "\n")
	var changes []change
	for i, h := range hunks {
		changes = append(changes, h.changes(starts[i])...)
		if h.oldOpen != h.newOpen {
			open = h.newOpen
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int { return cmp.Compare(a.from, b.from) })
	var out []string
	at := 0
	for i, c := range changes {
		if c.from < at || i > 0 && c.from == changes[i-1].from {
			return "", fmt.Errorf("two hunks change line %d; make them one", c.from+1)
		}
		out, at = append(append(out, lines[at:c.from]...), c.lines...), c.to
	}
	if out = append(out, lines[at:]...); !open {
		out = append(out, "")
	}
	changed := strings.Join(out, "\n")
	if changed == body {
		return "", errors.New("the diff changes nothing")
	}
	return changed, nil
}

// A change puts lines in place of those from one index up to another.
type change struct {
	from, to int
	lines    []string
}

// changes returns the hunk's runs of removed and added lines, if its old lines start at the given index.
func (h hunk) changes(at int) (all []change) {
	for i, line := range h.lines {
		if line[0] == ' ' {
			at++
			continue
		}
		if i == 0 || h.lines[i-1][0] == ' ' {
			all = append(all, change{from: at, to: at})
		}
		if c := &all[len(all)-1]; line[0] == '+' {
			c.lines = append(c.lines, line[1:])
		} else {
			at++
			c.to = at
		}
	}
	return all
}

// locate returns the index at which each hunk's old lines are.
func locate(lines []string, hunks []hunk) ([]int, error) {
	starts := make([]int, len(hunks))
	var doubt error // of the first hunk that only its header placed
	misnumbered := false
	for i, h := range hunks {
		old := h.old()
		found := occurrences(lines, old, func(a, b string) bool { return a == b })
		if len(found) == 0 {
			found = occurrences(lines, old, func(a, b string) bool { return strings.TrimRight(a, " \t\r") == strings.TrimRight(b, " \t\r") })
		}
		if h.oldOpen != h.newOpen {
			found = slices.DeleteFunc(found, func(at int) bool { return at+len(old) != len(lines) })
		}
		switch len(found) {
		case 0:
			return nil, fmt.Errorf("the old lines of hunk %d are not in the file%s", i+1, nearest(lines, old))
		case 1:
			starts[i], misnumbered = found[0], misnumbered || h.stated >= 0 && h.stated != found[0]
			continue
		}
		var numbers []int
		for _, at := range found[:min(len(found), listed+1)] {
			numbers = append(numbers, at+1)
		}
		ambiguous := fmt.Errorf("hunk %d fits at lines %s; give it more lines of context", i+1, list(numbers))
		if !slices.Contains(found, h.stated) || h.count != len(old) {
			return nil, ambiguous
		}
		starts[i], doubt = h.stated, cmp.Or(doubt, ambiguous)
	}
	if misnumbered && doubt != nil {
		return nil, doubt
	}
	return starts, nil
}

// occurrences returns each index at which lines has part. It is Knuth, Morris and Pratt's search, since a file may repeat one line throughout.
func occurrences(lines, part []string, same func(a, b string) bool) (found []int) {
	if len(part) == 0 {
		for at := range len(lines) + 1 {
			found = append(found, at)
		}
		return found
	}
	border := make([]int, len(part))
	extend := func(matched int, line string) int {
		for matched > 0 && (matched == len(part) || !same(part[matched], line)) {
			matched = border[matched-1]
		}
		if same(part[matched], line) {
			matched++
		}
		return matched
	}
	for i := 1; i < len(part); i++ {
		border[i] = extend(border[i-1], part[i])
	}
	matched := 0
	for i, line := range lines {
		if matched = extend(matched, line); matched == len(part) {
			found = append(found, i+1-matched)
		}
	}
	return found
}
