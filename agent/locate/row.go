package locate

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/host"
)

// Cell is a skill.Cell with its parameters filled in.
type Cell struct {
	Column string
	At     int
	Text   string
}

// inRow reports whether node i's row has each of the query's cells.
func (q Query) inRow(scene *host.Scene, i int) bool {
	if len(q.Where) == 0 {
		return true
	}
	cells := scene.RecordOf(i).Cells
	if q.Role == host.Text {
		own := *cmp.Or(q.Under, &q.Where[0])
		if own.Text = scene.LinesIn(i)[0].Text; !own.in(cells, q.Seen.Cells) || q.Under == nil && own.Text != q.Where[0].Text {
			return false
		}
	}
	return !slices.ContainsFunc(q.Where, func(c Cell) bool { return !c.in(cells, q.Seen.Cells) })
}

// in reports whether a row has the cell's text where it belongs. The same text
// elsewhere may be about something else: a name under Manager is not that person's row.
func (c Cell) in(cells []host.Datum, taught int) bool {
	at := slices.IndexFunc(cells, func(d host.Datum) bool { return d.Text == c.Text })
	switch under := c.column(cells); {
	case at < 0:
		return false
	case under != nil:
		return slices.Contains(under, c.Text)
	case c.At == 0, c.At <= len(cells) && cells[c.At-1].Text == c.Text && (c.At == 1 || len(cells) == taught):
		return true
	}
	// The columns have changed, so it must be the only text of its sort.
	return !slices.ContainsFunc(cells, func(d host.Datum) bool { return d.Text != c.Text && sortOf(d.Text) == sortOf(c.Text) })
}

// column returns a row's texts under the cell's heading.
func (c Cell) column(cells []host.Datum) (texts []string) {
	for _, d := range cells {
		if c.Column != "" && (fold(d.Column) == fold(c.Column) || Reworded(c.Column, d.Column)) {
			texts = append(texts, d.Text)
		}
	}
	return texts
}

// sortOf tells names from numbers, addresses and the like.
func sortOf(text string) [4]bool {
	return [4]bool{strings.Contains(text, "@"), strings.ContainsFunc(text, unicode.IsDigit), strings.ContainsFunc(text, unicode.IsLetter), strings.Contains(text, " ")}
}

// Keys returns, for each row that has the target, the text in the place of the query's first cell.
func Keys(scene *host.Scene, q Query) (keys []string) {
	for _, i := range candidates(scene, q) {
		c, cells := q.Where[0], scene.RecordOf(i).Cells
		key := c.column(cells)
		if key == nil && c.At > 0 && c.At <= len(cells) && (c.At == 1 || len(cells) == q.Seen.Cells) {
			key = []string{cells[c.At-1].Text}
		}
		if key == nil {
			continue
		}
		one := q
		if one.Label = strings.ReplaceAll(q.Label, c.Text, key[0]); one.called(scene.Label(i)) && one.sameKind(scene.Nodes[i].Element) {
			keys = append(keys, key[0])
		}
	}
	return keys
}

// Boxes returns the set of checkboxes that a query stands for.
func Boxes(scene *host.Scene, q Query) ([]host.Box, error) {
	var sets, fits [][]host.Box
	taken := map[int]bool{}
	for _, i := range candidates(scene, q) {
		if taken[i] {
			continue
		}
		el, set := scene.Describe(i), scene.Boxes(i)
		if set == nil {
			set = []host.Box{{Node: i, Text: el.Label, Ticked: el.Is(host.Checked)}}
		}
		for _, box := range set {
			taken[box.Node] = true
		}
		named := q.Label != "" && (fold(q.Label) == fold(el.Group) || Reworded(q.Label, el.Group))
		if family := q.Seen.Family(); named || family != "" && family == el.Family() {
			fits = append(fits, set)
		} else if len(set) > 1 && (q.Label == "" || el.Group == "") && (q.Seen.Field == "" || el.Field == "") {
			sets = append(sets, set)
		}
	}
	if fits == nil {
		fits = sets
	}
	switch {
	case len(fits) == 0:
		return nil, ErrMissing
	case len(fits) > 1:
		return nil, ErrAmbiguous
	}
	return fits[0], nil
}
