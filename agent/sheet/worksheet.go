package sheet

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A sheet's XML is walked here, because excelize's own rows tell neither a
// cell's type nor its style, and end without an error where a sheet is cut short.

// stored is a cell as a sheet holds it.
type stored struct {
	kind, value    string
	style          int
	formula, saved bool
}

func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// content reads up to the end of a cell or a shared string, whose start has been read.
func content(dec *xml.Decoder) (c stored, err error) {
	var text []byte
	wanted, phonetic := false, false
	for depth := 1; depth > 0; {
		token, err := dec.RawToken()
		if err != nil {
			return c, err
		}
		switch e := token.(type) {
		case xml.StartElement:
			name := e.Name.Local
			wanted, phonetic = name == "v" || name == "t", phonetic || name == "rPh"
			c.formula, c.saved = c.formula || name == "f", c.saved || wanted
			depth++
		case xml.EndElement:
			wanted, phonetic = false, phonetic && e.Name.Local != "rPh"
			depth--
		case xml.CharData:
			if wanted && !phonetic {
				text = append(text, e...)
			}
		}
	}
	c.value = string(text)
	return c, nil
}

// unescaper returns a function that reads the _x000D_ by which a workbook spells a control character.
func unescaper() func(string) string {
	escape := regexp.MustCompile(`_x[[:xdigit:]]{4}_`)
	return func(text string) string {
		if !strings.Contains(text, "_x") {
			return text
		}
		return escape.ReplaceAllStringFunc(text, func(s string) string {
			code, _ := strconv.ParseUint(s[2:6], 16, 16)
			return string(rune(code))
		})
	}
}

func sharedStrings(part []byte) (all []string, err error) {
	for dec := xml.NewDecoder(bytes.NewReader(part)); len(all) <= maxCells; {
		token, err := dec.RawToken()
		if err == io.EOF {
			return all, nil
		} else if err != nil {
			return nil, err
		}
		if e, ok := token.(xml.StartElement); ok && e.Name.Local == "si" {
			c, err := content(dec)
			if err != nil {
				return nil, err
			}
			all = append(all, c.value)
		}
	}
	return nil, errTooManyCells
}

// rows returns a sheet's first rows that are not empty, or all if most is negative.
func (w *workbook) rows(sheet string, most int) ([]Row, error) {
	var g grid
	var row Row
	column, unescape := 0, unescaper()
	for dec := xml.NewDecoder(bytes.NewReader(w.part(w.parts[sheet]))); len(g.rows) != most; {
		token, err := dec.RawToken()
		if err != nil {
			return g.rows, damaged(err)
		}
		switch e := token.(type) {
		case xml.EndElement:
			if e.Name.Local == "worksheet" {
				return g.rows, nil
			} else if e.Name.Local == "row" {
				err = g.add(row)
			}
		case xml.StartElement:
			switch e.Name.Local {
			case "row":
				number, _ := strconv.Atoi(attribute(e, "r"))
				row, column = Row{Line: max(number, row.Line+1), Cells: make([]Cell, 0, len(row.Cells))}, 0
				if hidden, _ := strconv.ParseBool(attribute(e, "hidden")); hidden {
					row.Fault = "it is hidden or filtered out; show it, delete it, or copy the rows that you want"
				}
			case "c":
				if at, _, err := excelize.CellNameToCoordinates(attribute(e, "r")); err == nil {
					column = at - 1
				}
				column++
				err = w.readCell(dec, e, &row, column, unescape)
			case "mergeCell":
				err = g.merge(attribute(e, "ref"))
			}
		}
		if err != nil {
			return g.rows, err
		}
	}
	return g.rows, nil
}

// readCell puts the cell that has just started in a column, counted from 1.
func (w *workbook) readCell(dec *xml.Decoder, start xml.StartElement, row *Row, column int, unescape func(string) string) error {
	s, err := content(dec)
	if err != nil {
		return damaged(err)
	}
	s.kind = attribute(start, "t")
	s.style, _ = strconv.Atoi(attribute(start, "s"))
	var c Cell
	switch {
	case s.formula && (!s.saved || s.value == "" && s.kind != "str"):
		c.Fault = "its formula was saved with no result; open the workbook in a spreadsheet and save it"
	case s.value == "":
		return nil
	case s.kind == "s":
		i, err := strconv.Atoi(strings.TrimSpace(s.value))
		if err != nil || i < 0 || i >= len(w.shared) {
			return damaged(errors.New("a cell's text is missing"))
		}
		c.Text = unescape(w.shared[i])
	case s.kind == "str" || s.kind == "inlineStr":
		c.Text = unescape(s.value)
	case s.kind == "b":
		c.Text = strings.ToUpper(fmt.Sprint(s.value == "1" || s.value == "true"))
	case s.kind == "e":
		c = Cell{Text: s.value, Fault: faultFormula}
	case s.kind == "d":
		c.moment = strings.TrimSuffix(strings.TrimSuffix(s.value, "Z"), "T00:00:00")
		c.Text = c.moment
	default:
		c = w.numeric(s)
	}
	if column > maxColumns {
		return tooWide(row.Line)
	}
	row.set(column-1, c)
	return nil
}

func (r *Row) set(column int, c Cell) {
	r.Cells = append(r.Cells, make([]Cell, max(0, column+1-len(r.Cells)))...)
	r.Cells[column] = c
}

// merge gives every row of a merged range the value that shows across them.
func (g *grid) merge(area string) error {
	from, to, _ := strings.Cut(area, ":")
	column, top, _ := excelize.CellNameToCoordinates(from)
	_, bottom, _ := excelize.CellNameToCoordinates(to)
	first, found := slices.BinarySearchFunc(g.rows, top, func(r Row, line int) int { return r.Line - line })
	if !found || column < 1 || column > len(g.rows[first].Cells) {
		return nil
	}
	for i := first + 1; i < len(g.rows) && g.rows[i].Line <= bottom; i++ {
		if g.cells += max(1, column-len(g.rows[i].Cells)); g.cells > maxCells {
			return errTooManyCells
		}
		g.rows[i].set(column-1, g.rows[first].Cells[column-1])
	}
	return nil
}
