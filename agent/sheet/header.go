package sheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// headerWithin is how many rows are searched for the header.
const headerWithin = 50

// findHeader returns the first of the rows with the most wanted headings, and how many it has.
func findHeader(rows []Row, opts Options) (at, wanted int) {
	for i, r := range rows[:min(len(rows), headerWithin)] {
		found := map[string]bool{}
		for _, c := range r.Cells {
			if !c.blank() && (opts.Wanted == nil || opts.Wanted(c.Text)) {
				found[c.Text] = true
			}
		}
		if len(found) > wanted {
			at, wanted = i, len(found)
		}
		if opts.Wanted == nil && wanted > 1 { // past a title, with nothing else to go by
			break
		}
	}
	return at, wanted
}

// headed makes a table of the rows under their header.
func headed(rows []Row, opts Options) (*Table, error) {
	if len(rows) == 0 {
		return nil, errEmpty
	}
	at, wanted := findHeader(rows, opts)
	t := &Table{Rows: rows[at+1:]}
	for _, c := range rows[at].Cells {
		t.Header = append(t.Header, strings.TrimSpace(c.Text))
	}
	switch {
	case wanted == 0:
		return nil, &NoHeaderError{First: t.Header}
	case at == 0:
	case amongData(rows, at):
		return nil, fmt.Errorf("its header is on line %d, and line %d above it looks like data; move the header to the top, or put an empty line under the title", rows[at].Line, rows[at-1].Line)
	default:
		t.Notes = append(t.Notes, fmt.Sprintf("the header is on line %d, and what is above it is ignored", rows[at].Line))
	}
	return t, nil
}

// amongData reports whether a header stands in the midst of its rows, as after a sort that took it along.
func amongData(rows []Row, at int) bool {
	const longestTitle = 2 // lines, over a single column
	header, above := rows[at], rows[at-1]
	switch {
	case above.Line+1 < header.Line && !slices.ContainsFunc(above.Cells, func(c Cell) bool { return strings.Contains(c.Text, "\n") }):
		return false
	case at+1 == len(rows):
		return above.width() == header.width()
	case header.width() == 1:
		return at > longestTitle
	}
	return above.width() > 1 && slices.ContainsFunc(rows[at+1:], func(r Row) bool {
		return slices.EqualFunc(above.Cells[:above.width()], r.Cells[:r.width()], func(a, b Cell) bool { return shape(a) == shape(b) })
	})
}

// shape says what kinds of character a cell has.
func shape(c Cell) [3]bool {
	return [3]bool{strings.ContainsFunc(c.Text, unicode.IsLetter), strings.ContainsFunc(c.Text, unicode.IsDigit), strings.Contains(c.Text, "@")}
}
