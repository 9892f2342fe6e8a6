package copilot

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/transform"
	"github.com/leap-app/leap/host"
)

// maxSources is the most columns from which a rule is looked for.
const maxSources = 24

// Table is cells from which a task's values may come. It may have a header or a title, or not.
type Table struct {
	Rows [][]string
	From string // such as "the copied range"
	// Whole says that no rows are missing from its end.
	Whole bool
}

func (t *Table) cell(row, column int) string {
	if column >= len(t.Rows[row]) {
		return ""
	}
	return strings.TrimSpace(t.Rows[row][column])
}

func (t *Table) width() (width int) {
	for _, row := range t.Rows {
		width = max(width, len(row))
	}
	return width
}

func (t *Table) blank(row int) bool { return strings.TrimSpace(strings.Join(t.Rows[row], "")) == "" }

// reading is one way to get a parameter's value from a row.
type reading func(row int) (string, bool)

// binding ties a task's parameters to a table.
type binding struct {
	table    *Table
	readings map[string][]reading // all that fit the rounds done; they must agree
	used     []bool               // by column
	header   int                  // its row, or -1
	done     []int                // the rows in which the rounds done were found
	left     []int                // the rows that come after those
	cut      bool                 // more follow an empty row or a total
}

// value returns what a row gives a parameter, if that is beyond doubt.
func (b *binding) value(name string, row int) (value string, ok bool) {
	for i, read := range b.readings[name] {
		v, fits := read(row)
		if !fits || i > 0 && v != value {
			return "", false
		}
		value, ok = v, true
	}
	return value, ok
}

// varies reports whether the rounds gave a parameter different values, or one that is not known.
func (t *task) varies(name string) bool {
	first, known := t.done[0][name]
	return !known || slices.ContainsFunc(t.done, func(v skill.Values) bool { return v[name] != first })
}

// likeness counts the values that a row holds: two for one that is a cell, one for a part.
func likeness(table *Table, row int, values []string) (score int) {
	for _, v := range values {
		best := 0
		for c := range table.Rows[row] {
			if cell := host.Tidy(table.cell(row, c)); cell == v {
				best = 2
			} else if len(v) > 2 && len(cell) > 2 && (strings.Contains(cell, v) || strings.Contains(v, cell)) {
				best = max(best, 1)
			}
		}
		score += best
	}
	return score
}

// rowOf returns the row that some values are most like, by preference the first after another; -1 if none is plainly theirs.
func (t *task) rowOf(table *Table, round skill.Values, after int) int {
	var values []string
	for name, v := range round {
		if v = host.Tidy(v); v != "" && t.varies(name) {
			values = append(values, v)
		}
	}
	at, best := -1, max(len(values), 1)-1 // half of all that is possible
	for k := range table.Rows {
		row := (after + 1 + k) % len(table.Rows)
		if score := likeness(table, row, values); score > best {
			at, best = row, score
		}
	}
	return at
}

// bind ties a task to a table, or returns nil if the table is not plainly the task's.
func (t *task) bind(table *Table) *binding {
	if len(table.Rows) == 0 {
		return nil
	}
	b := &binding{table: table, readings: map[string][]reading{}, used: make([]bool, table.width()), header: t.headerOf(table)}
	var rows []int
	var rounds []skill.Values
	last := b.header
	for i, round := range t.done {
		if row := t.rowOf(table, round, last); row >= 0 && row != b.header && !slices.Contains(rows, row) {
			rows, rounds, last = append(rows, row), append(rounds, round), row
		} else if i == len(t.done)-1 && rows != nil && row < 0 {
			return nil // the person has left the table
		}
	}
	for _, p := range t.skill.Parameters {
		if !p.Secret() {
			b.explain(p, rows, rounds, t.varies(p.Name))
		}
	}
	// Values that were only parts of cells may have matched by chance.
	if !slices.Contains(b.used, true) {
		rows = nil
	}
	if b.done = rows; rows == nil && b.header < 0 {
		t.bindInOrder(b)
	}
	if !slices.ContainsFunc(t.skill.Parameters, func(p skill.Param) bool { return t.varies(p.Name) && b.readings[p.Name] != nil }) {
		return nil
	}
	for row := slices.Max(append(rows, b.header)) + 1; row < len(table.Rows); row++ {
		if table.blank(row) && b.left == nil {
			continue
		} else if table.blank(row) || table.total(row) { // what comes after is seldom more of the same
			b.cut = slices.ContainsFunc(table.Rows[row:], func(cells []string) bool { return strings.TrimSpace(strings.Join(cells, "")) != "" })
			break
		}
		b.left = append(b.left, row)
	}
	return b
}

// total reports whether a row begins as a sum does.
func (t *Table) total(row int) bool {
	first := strings.TrimSpace(strings.Join(t.Rows[row], "\t"))
	return regexp.MustCompile(`(?i)^(grand |sub-?)?(total|totals|sum|summe|gesamt|合计|总计)\s*(:|\t|$)`).MatchString(first)
}

// unplaced returns a column that may be for a field which the person has not had to touch yet, or -1: the
// rows done agree in it, a later one does not, and its heading, if there are any, is the label of such a field.
func (t *task) unplaced(b *binding) int {
	var untouched []string
	for _, e := range t.skill.Evidence {
		untouched = append(untouched, e.Form...)
	}
	for _, e := range t.skill.Evidence {
		untouched = slices.DeleteFunc(untouched, func(label string) bool { return label == e.Label || label == e.Group })
	}
	for c, used := range b.used {
		if used || untouched == nil || b.done == nil {
			continue
		}
		differs := func(row int) bool { return b.table.cell(row, c) != b.table.cell(b.done[0], c) }
		named := b.header < 0 || slices.ContainsFunc(untouched, func(label string) bool { return names(b.table.cell(b.header, c), skill.Param{Name: label}) })
		if len(untouched) > 0 && named && !slices.ContainsFunc(b.done, differs) && slices.ContainsFunc(b.left, differs) {
			return c
		}
	}
	return -1
}

func names(heading string, p skill.Param) bool {
	squeeze := func(s string) string { return strings.ReplaceAll(skill.Identifier(s), "_", "") }
	return len(heading) < 100 && squeeze(heading) == squeeze(p.Name)
}

// headerOf returns the row near a table's top that names parameters, or -1.
func (t *task) headerOf(table *Table) int {
	const deepest = 5
	return slices.IndexFunc(table.Rows[:min(len(table.Rows), deepest)], func(row []string) bool {
		return slices.ContainsFunc(t.skill.Parameters, func(p skill.Param) bool {
			return slices.ContainsFunc(row, func(heading string) bool { return names(heading, p) })
		})
	})
}

func (b *binding) column(p skill.Param, c int) reading {
	return func(row int) (string, bool) {
		if b.table.cell(row, c) == "" && p.Type != skill.Boolean {
			return "", true
		}
		value, err := p.Normalize(b.table.cell(row, c))
		return value, err == nil
	}
}

// explain finds the readings of a parameter that give what the person entered for some rows.
func (b *binding) explain(p skill.Param, rows []int, rounds []skill.Values, varies bool) {
	var shown []transform.Example
	var fitting, named []int
	for c := range b.used {
		seen, fits := false, true
		for i, row := range rows {
			want, known := rounds[i][p.Name]
			got, _ := b.column(p, c)(row)
			// A box or a choice that the person left alone had the row's value already.
			preset := p.Type == skill.Boolean || p.Type == skill.Choice
			other := preset && !slices.ContainsFunc(rounds, func(v skill.Values) bool { return v[p.Name] == got })
			seen, fits = seen || known && want != "", fits && (host.Tidy(got) == host.Tidy(want) || !known && (!p.Optional || got == "" || other))
		}
		if heading := b.header >= 0 && names(b.table.cell(b.header, c), p); fits && heading {
			named = append(named, c)
		} else if fits && seen {
			fitting = append(fitting, c)
		}
	}
	if named != nil {
		fitting = named
	}
	for _, c := range fitting {
		b.readings[p.Name], b.used[c] = append(b.readings[p.Name], b.column(p, c)), true
	}
	inputs := func(row int) (cells []string) {
		for c := range min(len(b.used), maxSources) {
			cells = append(cells, b.table.cell(row, c))
		}
		return cells
	}
	for i, row := range rows {
		if out, known := rounds[i][p.Name]; known {
			shown = append(shown, transform.Example{In: inputs(row), Out: out})
		}
	}
	if fitting != nil || !varies || len(shown) < 2 {
		return
	}
	if learned, ok := transform.Learn(shown[max(len(shown)-maxLessons, 0):]); ok && learned.Strong {
		for _, rule := range append([]transform.Rule{learned.Rule}, learned.Rivals...) {
			b.readings[p.Name] = append(b.readings[p.Name], func(row int) (string, bool) {
				value, err := rule.Apply(inputs(row))
				if err == nil {
					value, err = p.Normalize(value)
				}
				return value, err == nil
			})
		}
		for _, c := range learned.Rule.Inputs() {
			b.used[c] = true
		}
	}
}

// bindInOrder takes a range that has only the remaining rows: a column for each
// value that varies, in the order in which they are entered, and each of its kind.
func (t *task) bindInOrder(b *binding) {
	clear(b.readings)
	varying := slices.DeleteFunc(slices.Clone(t.skill.Parameters), func(p skill.Param) bool { return p.Secret() || !t.varies(p.Name) })
	if len(varying) != len(b.used) {
		return
	}
	for c, p := range varying {
		want, known := t.done[len(t.done)-1][p.Name]
		if got, ok := b.column(p, c)(0); !ok || !known || kindOf(got) != kindOf(want) {
			clear(b.readings)
			return
		}
		b.readings[p.Name], b.used[c] = []reading{b.column(p, c)}, true
	}
}

// kindOf tells addresses, numbers and words apart.
func kindOf(text string) [2]bool {
	return [2]bool{strings.Contains(text, "@"), strings.ContainsFunc(text, unicode.IsLetter)}
}
