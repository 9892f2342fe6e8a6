package sheet

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
)

func looksLikeJSON(text string) bool {
	return regexp.MustCompile(`^\s*(\[\s*)?\{\s*["}]`).MatchString(text)
}

// readJSON reads a series of objects, or one array of them. The header is all of their keys.
func readJSON(text string) (*Table, error) {
	dec := json.NewDecoder(strings.NewReader(text))
	dec.UseNumber()
	line, counted := 1, 0
	where := func() int { // the line of the next token
		next := len(text) - len(strings.TrimLeft(text[dec.InputOffset():], ", \t\n"))
		line, counted = line+strings.Count(text[counted:next], "\n"), next
		return line
	}
	array := strings.HasPrefix(strings.TrimSpace(text), "[")
	if array {
		_, _ = dec.Token() // the bracket
	}
	t, columns := &Table{}, map[string]int{}
	var g grid
	for dec.More() {
		row := Row{Line: where()}
		if err := t.readObject(dec, columns, &row); err != nil {
			return nil, fmt.Errorf("line %d: %w", row.Line, err)
		}
		if err := g.add(row); err != nil {
			return nil, err
		}
	}
	last := where()
	_, err := dec.Token()
	if array && err == nil {
		_, err = dec.Token()
	} else if array {
		err = nil
	}
	if err != io.EOF {
		return nil, fmt.Errorf("line %d: %w", last, errNotObject)
	}
	if len(g.rows)*len(t.Header) > maxCells {
		return nil, errTooManyCells
	}
	for i := range g.rows {
		g.rows[i].reach(len(t.Header))
	}
	t.Rows = g.rows
	return t, nil
}

var errNotObject = errors.New(`it is not a whole JSON object; write each row like {"name": "Ann"}`)

const faultNoKey = `the row lacks this key; give it, even as ""`

// reach gives an object's row so many cells.
func (r *Row) reach(width int) {
	for len(r.Cells) < width {
		r.Cells = append(r.Cells, Cell{Fault: faultNoKey})
	}
}

func (t *Table) readObject(dec *json.Decoder, columns map[string]int, row *Row) error {
	if open, _ := dec.Token(); open != json.Delim('{') {
		return errNotObject
	}
	for dec.More() {
		token, _ := dec.Token()
		key, ok := token.(string)
		var value any
		if !ok || dec.Decode(&value) != nil {
			return errNotObject
		}
		column, known := columns[key]
		if !known {
			column = len(t.Header)
			if columns[key], t.Header = column, append(t.Header, key); column == maxColumns {
				return fmt.Errorf("there are over %d keys; remove some", maxColumns)
			}
		}
		if row.reach(column + 1); row.Cells[column].Fault != faultNoKey {
			return fmt.Errorf("it has the key %.40q twice; remove one", key)
		}
		row.Cells[column] = jsonCell(value)
	}
	if end, _ := dec.Token(); end != json.Delim('}') {
		return errNotObject
	}
	return nil
}

func jsonCell(value any) Cell {
	switch v := value.(type) {
	case nil:
		return Cell{}
	case string, bool:
		return Cell{Text: fmt.Sprint(v)}
	case json.Number:
		if strings.ContainsAny(string(v), "eE") {
			return numberCell(string(v))
		}
		return Cell{Text: string(v), number: string(v)}
	case []any:
		var items []string
		for _, item := range v {
			c := jsonCell(item)
			if c.Fault != "" || strings.Contains(c.Text, ",") {
				return Cell{Fault: "a list can hold only text and numbers, with no commas in them"}
			}
			items = append(items, c.Text)
		}
		return Cell{Text: strings.Join(items, ", ")}
	}
	return Cell{Fault: "it is an object; give text, a number or a list"}
}
