//go:build linux

package linux

import (
	"context"
	"slices"

	"github.com/leap-app/leap/host"
)

const (
	// A table that makes its cells on demand has no end but a stretch of empty ones.
	blankRows, blankColumns = 10, 3
	probedRows              = 5 // in which the columns are counted
	maxGridColumns          = 50
	maxGridCells            = 5000
)

// Grid implements host.GridReader.
func (h *Host) Grid(ctx context.Context, table host.Ref) (rows [][]string, whole bool, err error) {
	r, o := h.bus.reader(ctx), objectOf(table)
	defer r.done()
	at := func(row, column int) object {
		return call[object](r, o, "Table.GetAccessibleAt", int32(row), int32(column))
	}
	cell := func(row, column int) string {
		c := at(row, column)
		if c.null() {
			return ""
		}
		return r.text(c, 0)
	}
	height, width := int(property[int32](r, o, "Table", "NRows")), 0
	for c, most := 0, min(int(property[int32](r, o, "Table", "NColumns")), maxGridColumns); c < most && c < width+blankColumns; c++ {
		for row := range min(height, probedRows) {
			if width <= c && cell(row, c) != "" {
				width = c + 1
			}
		}
	}
	filled := 0
	for n := 0; n < height && len(rows) < filled+blankRows && width > 0 && r.err() == nil; n++ {
		if n*width > maxGridCells {
			return rows, false, nil
		}
		if !r.states(at(n, 0)).has(stVisible) && !r.states(at(n, width-1)).has(stVisible) {
			continue // hidden, or filtered out
		}
		row := make([]string, width)
		inParallel(width, func(c int) { row[c] = cell(n, c) })
		if r.err() != nil {
			break
		}
		if rows = append(rows, row); slices.ContainsFunc(row, func(text string) bool { return text != "" }) {
			filled = len(rows)
		}
	}
	return rows[:filled], r.err() == nil && width < maxGridColumns, r.err()
}
