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
	cell := func(row, column int) string {
		c := call[object](r, o, "Table.GetAccessibleAt", int32(row), int32(column))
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
	for len(rows) < min(height, filled+blankRows) && width > 0 && r.err() == nil {
		if len(rows)*width > maxGridCells {
			return rows, false, nil
		}
		row := make([]string, width)
		inParallel(width, func(c int) { row[c] = cell(len(rows), c) })
		if r.err() != nil {
			break
		}
		if rows = append(rows, row); slices.ContainsFunc(row, func(text string) bool { return text != "" }) {
			filled = len(rows)
		}
	}
	return rows[:filled], r.err() == nil && width < maxGridColumns, r.err()
}
