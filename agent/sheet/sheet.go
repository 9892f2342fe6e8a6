// Package sheet reads a table as people save or copy one, and writes one that is safe to open.
//
// It reads delimited text, XLSX and JSON Lines, told apart by their content.
// What can be read in two ways is refused, with the cause.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// The limits of a table.
const (
	MaxBytes   = 32 << 20
	maxRows    = 100_000
	maxColumns = 1000
	maxCells   = 2_000_000
)

// Options say what to look for.
type Options struct {
	// Wanted reports whether a heading is one that the caller can use. The header
	// is the row with the most of those. If it is nil, any heading counts.
	Wanted func(heading string) bool
	// Tabs says that a tab is the likeliest delimiter, as in a copied range.
	Tabs bool
	// Sheet names the sheet of a workbook. By default it is the one with the best header.
	Sheet string
}

// Table is a header and the rows under it.
type Table struct {
	Header []string // "" where a column has no heading
	Rows   []Row    // without the empty ones
	// Notes say what was left out or assumed. They quote no row.
	Notes []string
	// delimiter is 0 unless the table was delimited text.
	delimiter byte
}

// Row is one record.
type Row struct {
	Line  int // in the file or the sheet, from 1
	Cells []Cell
	// Fault says why the cells may not be under their headings.
	Fault string
}

// Cell is one value.
type Cell struct {
	// Text is the value as text. Table.Texts adds a workbook's number format.
	Text string
	// Fault says why the cell cannot be used. It does not quote the cell.
	Fault string
	// number is like -1234.5, and moment is ISO 8601. One is set if the file says that the cell is such.
	number, moment string
	// shown applies the number format, which is slow. May be nil.
	shown func() string
}

// NoHeaderError means that no row has a wanted heading.
type NoHeaderError struct {
	First []string // the first row
}

func (*NoHeaderError) Error() string { return "no row is a header" }

var (
	errEmpty        = errors.New("it is empty")
	errTooWide      = fmt.Errorf("over %d columns; remove some", maxColumns)
	errTooManyCells = fmt.Errorf("it has over %d cells; split it, or remove columns", maxCells)
)

// Read reads a table. Its errors speak of the data as "it".
func Read(data []byte, opts Options) (*Table, error) {
	switch {
	case len(data) > MaxBytes:
		return nil, fmt.Errorf("it is over the limit of %d MiB; split it", MaxBytes>>20)
	case bytes.HasPrefix(data, []byte("PK\x03\x04")):
		return readWorkbook(data, opts)
	case bytes.HasPrefix(data, []byte("\xd0\xcf\x11\xe0")):
		return nil, errors.New("it is an old .xls workbook, or has a password; save it as XLSX or CSV, with none")
	}
	text, note, err := decode(data)
	if err != nil {
		return nil, err
	}
	var t *Table
	if looksLikeJSON(text) {
		t, err = readJSON(text)
	} else {
		t, err = readDelimited(text, opts)
	}
	if err == nil && note != "" {
		t.Notes = append(t.Notes, note)
	}
	return t, err
}

// Cell returns a row's cell in a column.
func (t *Table) Cell(row, column int) Cell {
	switch cells := t.Rows[row].Cells; {
	case column < len(cells):
		return cells[column]
	case t.delimiter != 0:
		return Cell{Fault: "the row ends before this column; give it a cell, even an empty one"}
	}
	return Cell{}
}

func (c Cell) blank() bool { return c.Fault == "" && strings.TrimSpace(c.Text) == "" }

// width is the number of cells up to the last that is not blank.
func (r Row) width() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1].blank() {
		n--
	}
	return n
}

// grid collects the rows that are not empty, within the limits.
type grid struct {
	rows  []Row
	cells int
}

func (g *grid) add(r Row) error {
	width := r.width()
	if width == 0 {
		return nil
	}
	g.rows, g.cells = append(g.rows, r), g.cells+len(r.Cells)
	switch {
	case width > maxColumns:
		return tooWide(r.Line)
	case len(g.rows) > maxRows+1:
		return fmt.Errorf("it has over %d rows; split it", maxRows)
	case g.cells > maxCells:
		return errTooManyCells
	}
	return nil
}

func tooWide(line int) error { return fmt.Errorf("line %d has %w", line, errTooWide) }
