package ax

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

const (
	gridTime       = 5 * time.Second
	maxGridCells   = 5000
	maxGridColumns = 50
	maxCellParts   = 20  // elements read of one cell
	rowsAtOnce     = 100 // a table makes every row that it is asked for
	// A sheet has too many cells to read them all. So many empty rows end it, and so many columns that are empty in its first rows.
	gapRows, gapColumns, firstRows = 10, 3, 5
	// roomRows is how many more rows would have to fit in view to show that none follows.
	roomRows = 3
)

// gridRow is one row of a table as it was read.
type gridRow struct {
	texts []string
	frame host.Rect
}

// grid is the reading of one table.
type grid struct {
	*reader
	setting // of its rows
	table   cf.Ref
	height  int  // the most rows that the app says it has
	endless bool // it has more cells than can be read
	narrow  bool // columns were left out
	// row reads the rows in order. ok is false if the app does not give all of it.
	row func(i int) (_ gridRow, ok bool)
}

// Grid implements host.GridReader.
//
// A page's table is never whole. A page may make only the rows near the view,
// and Chromium makes up a row count from those if the page states none.
func (c *Client) Grid(ctx context.Context, table host.Ref) (rows [][]string, whole bool, err error) {
	ctx, cancel := context.WithTimeout(ctx, gridTime)
	defer cancel()
	err = c.on(ctx, table, func(r *reader, el cf.Ref) error {
		line := r.lineage(el)
		if len(line) == 0 {
			return host.ErrGone
		}
		g := &grid{reader: r, setting: r.within(r.settingOf(line), line[0]), table: el}
		if !slices.ContainsFunc(line, func(n node) bool { return n.role == roleScrollArea }) { // it does its own scrolling
			g.clip = g.visible(line[0].frame)
		}
		v := r.get(el, attrRowCount, attrColumnCount)
		g.height = r.Int(v[attrRowCount])
		if columns := r.Int(v[attrColumnCount]); g.height > 0 && columns > 0 && g.cellAt(0, 0) != 0 {
			g.byPlace(columns)
		} else {
			g.byRows()
		}
		rows, whole = g.read()
		return nil
	})
	return rows, whole && err == nil, err
}

// read goes down the rows, and returns them up to the last that has text.
//
// An app may list, count or fill in only the rows in view. So an end counts
// only if it gave text from out of view, or there is room in view below the last.
func (g *grid) read() (rows [][]string, whole bool) {
	var filled, cells int
	var beyond, room bool
	for len(rows) < g.height && (!g.endless || len(rows) < filled+gapRows) {
		row, ok := g.row(len(rows))
		if cells += max(len(row.texts), 1); !ok || cells > maxGridCells {
			return rows[:filled], false
		}
		if rows = append(rows, row.texts); strings.Join(row.texts, "") == "" {
			continue
		}
		filled = len(rows)
		f, top, bottom := row.frame, g.clip.Y, g.clip.Y+g.clip.H
		placed := f.H > 0 && !g.clip.Empty()
		beyond = beyond || placed && (f.Y >= bottom || f.Y+f.H <= top)
		room = placed && f.Y+(1+roomRows)*f.H <= bottom
	}
	return rows[:filled], (beyond || room) && !g.web && !g.narrow
}

func (g *grid) cellAt(column, row int) cf.Ref {
	place := g.Array(g.Float(float64(column)), g.Float(float64(row)))
	return g.fetch(g.table, func(into *cf.Ref) int32 { return g.c.Ask(g.table, g.String(attrCellAt), place, into) })
}

// byPlace reads a table that gives the cell at any column and row.
func (g *grid) byPlace(columns int) {
	width := columns
	if columns > maxGridColumns {
		width = 0
		for column := 0; column < min(width+gapColumns, maxGridColumns+1); column++ {
			for row := 0; row < min(g.height, firstRows) && width <= column; row++ {
				if found, _ := g.cells(g.cellAt(column, row)); strings.Join(found.texts, "") != "" {
					width = column + 1
				}
			}
		}
	}
	g.narrow, width = width > maxGridColumns, min(width, maxGridColumns)
	g.endless = g.height > maxGridCells/max(width, 1)
	g.row = func(i int) (gridRow, bool) {
		cells := make([]cf.Ref, width)
		for column := range cells {
			cells[column] = g.cellAt(column, i)
		}
		return g.cells(cells...)
	}
}

// byRows reads a table that lists its rows.
func (g *grid) byRows() {
	listed := g.count(g.table, attrRows)
	g.height = max(g.height, listed)
	var rows []cf.Ref
	g.row = func(i int) (gridRow, bool) {
		if i == len(rows) && i < listed {
			rows = append(rows, g.sliceFrom(g.table, attrRows, i, min(listed-i, rowsAtOnce))...)
		}
		if i >= len(rows) {
			return gridRow{}, false
		}
		n := g.glance(rows[i], attrChildren)
		if n.role != roleRow { // LibreOffice lists each row's first cell
			return gridRow{}, false
		}
		cells := g.Items(n.values[attrChildren])
		g.narrow, cells = g.narrow || len(cells) > maxGridColumns, cells[:min(len(cells), maxGridColumns)]
		g.endless = g.endless || g.height > maxGridCells/max(len(cells), 1)
		row, ok := g.cells(cells...)
		row.frame = n.frame
		return row, ok && len(cells) > 0 // a row with no cells has not been made yet
	}
}

// cells reads the cells of one row.
func (g *grid) cells(cells ...cf.Ref) (row gridRow, ok bool) {
	for _, cell := range cells {
		text, frame, ok := g.text(cell, new(maxCellParts))
		if !ok {
			return gridRow{}, false
		}
		if row.texts = append(row.texts, strings.TrimSpace(text)); row.frame.H <= 0 {
			row.frame = frame
		}
	}
	return row, true
}

// text returns what a cell or a part of one shows: its value, or else the text of
// its parts, or else its title. Its description is not taken, since that may be its address.
func (g *grid) text(el cf.Ref, budget *int) (text string, frame host.Rect, ok bool) {
	if *budget--; *budget < 0 {
		return "", frame, false
	}
	n := g.glance(el, attrValue, attrTitle, attrChildren)
	value, parts := n.values[attrValue], g.Items(n.values[attrChildren])
	switch number, numeric := g.Number(value); {
	case n.role == subroleSecure, n.subrole == subroleSecure, n.role == roleButton, n.role == roleImage, n.role == roleDisclosure:
	case numeric:
		text = cmp.Or(g.Text(g.one(el, attrValueDescription)), strconv.FormatFloat(number, 'f', -1, 64))
	case g.Text(value) != "", value != 0 && len(parts) == 0:
		text = g.Text(value)
	case len(parts) == 0:
		text = g.Text(n.values[attrTitle])
	default:
		for _, part := range parts {
			more, _, ok := g.text(part, budget)
			if !ok {
				return "", frame, false
			}
			if !g.web && text != "" && more != "" { // a page's pieces of text have their own spaces
				text += " "
			}
			text += more
		}
	}
	return text, n.frame, n.role != ""
}
