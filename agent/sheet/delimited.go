package sheet

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

func readDelimited(text string, opts Options) (*Table, error) {
	delimiters := ",;\t|"
	if opts.Tabs {
		delimiters = "\t,;|"
	}
	first, _, _ := strings.Cut(text, "\n")
	if m := regexp.MustCompile(`(?i)^"?sep=([[:punct:]\t ])"?[,;\s]*$`).FindStringSubmatch(first); m != nil {
		delimiters, text = m[1], text[len(first):]
	}
	best, most, widest := delimiters[0], -1, 0
	for _, d := range []byte(delimiters) {
		rows, err := split(text, d, headerWithin, false)
		if len(rows) == 0 && errors.Is(err, errTooWide) {
			return nil, err
		} else if len(rows) == 0 { // or else the rows before an error will do
			continue
		}
		if at, wanted := findHeader(rows, opts); wanted > most || wanted == most && len(rows[at].Cells) > widest {
			best, most, widest = d, wanted, len(rows[at].Cells)
		}
	}
	rows, err := split(text, best, -1, padded(text, best, opts))
	if err != nil {
		return nil, err
	}
	t, err := headed(rows, opts)
	if err != nil {
		return nil, err
	}
	t.delimiter = best
	t.markOverlong()
	return t, nil
}

// padded reports whether the header has spaces at its delimiters, so that those in the rows are no part of a value.
func padded(text string, delimiter byte, opts Options) bool {
	rows, _ := split(text, delimiter, headerWithin, false)
	at, wanted := findHeader(rows, opts)
	return wanted > 0 && slices.ContainsFunc(rows[at].Cells, func(c Cell) bool { return strings.Trim(c.Text, " ") != c.Text })
}

// markOverlong marks the rows that a delimiter within a value has pushed aside.
// Empty cells past the header are harmless only if every row has as many.
func (t *Table) markOverlong() {
	even := !slices.ContainsFunc(t.Rows, func(r Row) bool { return len(r.Cells) != len(t.Rows[0].Cells) })
	for i, r := range t.Rows {
		if r.width() > len(t.Header) || len(r.Cells) > len(t.Header) && !even {
			t.Rows[i].Fault = fmt.Sprintf("it has %d cells and the header has %d; put quotes round a value that has %q in it", len(r.Cells), len(t.Header), t.delimiter)
		}
	}
}

// split returns the first rows that are not empty, or all if most is negative.
//
// encoding/csv will not do: it either refuses the bare quotes that spreadsheets
// copy, or lets one that is never closed swallow the rows after it.
func split(text string, delimiter byte, most int, trim bool) ([]Row, error) {
	var g grid
	var cells []Cell
	ends := string([]byte{delimiter, '\n'})
	for line := 1; text != "" && len(g.rows) != most; line++ {
		row := Row{Line: line}
		cells = cells[:0]
		for more := true; more; {
			value, rest, ok := quoted(text, ends)
			switch {
			case ok:
				line += strings.Count(value, "\n")
			case delimiter != '\t' && strings.HasPrefix(text, `"`):
				return g.rows, fmt.Errorf(`line %d has a quote that is not closed at the end of its cell; close it, and write a quote within a value as ""`, line)
			default:
				end := strings.IndexAny(text, ends)
				if end < 0 {
					end = len(text)
				}
				if value, rest = text[:end], text[end:]; trim {
					value = strings.Trim(value, " ")
				}
			}
			if len(cells) < maxColumns {
				cells = append(cells, textCell(value))
			} else if value != "" {
				return g.rows, tooWide(line)
			}
			more, text = rest != "" && rest[0] == delimiter, rest[min(1, len(rest)):]
		}
		row.Cells = slices.Clone(cells)
		if err := g.add(row); err != nil {
			return g.rows, err
		}
	}
	return g.rows, nil
}

// quoted reads a cell that is wholly in quotes. rest is empty, or begins with one of ends.
func quoted(text, ends string) (value, rest string, ok bool) {
	pad := " "
	if ends[0] == ' ' {
		pad = ""
	}
	body, ok := strings.CutPrefix(strings.TrimLeft(text, pad), `"`)
	for end := 0; ok; end += 2 {
		next := strings.IndexByte(body[end:], '"')
		if next < 0 {
			break
		}
		if end += next; strings.HasPrefix(body[end:], `""`) {
			continue
		}
		value, rest = body[:end], strings.TrimLeft(body[end+1:], pad)
		// Between tabs, a quote that opens one row and another that ends a later one are only text.
		spans := ends[0] == '\t' && strings.Contains(value, "\t") && strings.Contains(value, "\n")
		return strings.ReplaceAll(value, `""`, `"`), rest, !spans && (rest == "" || strings.Contains(ends, rest[:1]))
	}
	return "", "", false
}

// textCell knows the marks that a spreadsheet leaves in text.
func textCell(text string) Cell {
	const digits = "0123456789"
	if inner, ok := strings.CutPrefix(text, `="`); ok && strings.TrimLeft(inner, digits) == `"` { // keeps leading zeros
		return Cell{Text: strings.TrimSuffix(inner, `"`)}
	}
	if mantissa, exponent, ok := strings.Cut(text, "E+"); ok && len(exponent) == 2 && mantissa != "" && strings.Trim(mantissa+exponent, digits+".,") == "" {
		return Cell{Text: text, Fault: faultDigits}
	}
	if strings.HasPrefix(text, "#") && slices.Contains([]string{"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!"}, text) {
		return Cell{Text: text, Fault: faultFormula}
	}
	return Cell{Text: text}
}

const (
	faultDigits  = "a spreadsheet has rounded this number, so digits may be lost; write it in full, in a column that is formatted as text"
	faultFormula = "its formula gives an error; mend the formula"
)
