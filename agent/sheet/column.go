package sheet

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"
)

// A Way is how a column writes its dates or its numbers.
type Way string

// The ways. Without one, a column must show its own.
const (
	DayFirst     Way = "dmy"
	MonthFirst   Way = "mdy"
	DecimalPoint Way = "point"
	DecimalComma Way = "comma"
)

// readings are what a cell means in each of two ways; "" where it cannot be read so.
type readings [2]string

// Texts returns a column as a person sees it.
func (t *Table) Texts(column int) []string {
	texts := make([]string, len(t.Rows))
	for i := range texts {
		c := t.Cell(i, column)
		if texts[i] = c.Text; c.shown != nil {
			texts[i] = c.shown()
		}
	}
	return texts
}

// Moments returns a column with its dates as 2031-04-09, followed by any time.
// Other cells stay as they are.
func (t *Table) Moments(column int, way Way) ([]string, error) {
	numeric := regexp.MustCompile(`^(\d\d?)[-/.] ?(\d\d?)[-/.] ?(\d{4})\.?(?:[, T]+(\d.*))?$`)
	date := func(year, month, day, clock string) string {
		m, _ := strconv.Atoi(month)
		d, _ := strconv.Atoi(day)
		if m > 12 {
			return ""
		}
		return strings.TrimSpace(fmt.Sprintf("%s-%02d-%02d %s", year, m, d, clock))
	}
	return t.settle(column, [2]Way{DayFirst, MonthFirst}, way, "", "write dates like 2031-04-09, or give --dates dmy or --dates mdy", func(c Cell) readings {
		if m := numeric.FindStringSubmatch(strings.TrimSpace(c.Text)); m != nil {
			return readings{date(m[3], m[2], m[1], m[4]), date(m[3], m[1], m[2], m[4])}
		}
		return readings{c.moment, c.moment}
	})
}

// Numbers returns a column with its numbers as -1234.5. Other cells stay as they are.
func (t *Table) Numbers(column int, way Way) ([]string, error) {
	point := regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[, ']\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.(\d+))?$`)
	comma := regexp.MustCompile(`^(\d*|[1-9]\d{0,2}(?:[. ']\d{3})+)(?:,(\d+))?$`)
	scientific := regexp.MustCompile(`^-?\d(\.\d+)?e[-+]\d\d?$`) // as programs write it; a spreadsheet's E stands for a rounded number
	marks := strings.NewReplacer("\u00a0", " ", "\u202f", " ", "’", "'", "−", "-")
	ungroup := strings.NewReplacer(",", "", ".", "", " ", "", "'", "")
	unit := func(r rune) bool { return r == ' ' || unicode.Is(unicode.Sc, r) }
	usual := Way("")
	if t.delimiter == ',' && len(t.Header) > 1 { // where the comma is decimal, it does not part cells
		usual = DecimalPoint
	}
	return t.settle(column, [2]Way{DecimalPoint, DecimalComma}, way, usual, "write numbers like 1234.5, or give --decimal point or --decimal comma", func(c Cell) (r readings) {
		if c.number != "" {
			return readings{c.number, c.number}
		}
		if scientific.MatchString(c.Text) {
			if n := numberCell(c.Text); n.Fault == "" {
				return readings{n.number, n.number}
			}
		}
		text, negative := strings.CutPrefix(strings.TrimFunc(marks.Replace(width.Fold.String(c.Text)), unit), "-")
		for i, form := range []*regexp.Regexp{point, comma} {
			if m := form.FindStringSubmatch(strings.TrimFunc(text, unit)); m != nil && m[0] != "" {
				if r[i] = strings.TrimSuffix(ungroup.Replace(m[1])+"."+m[2], "."); negative {
					r[i] = "-" + r[i]
				}
			}
		}
		return r
	})
}

// settle reads a column in the one way that fits all of it. usual stands in
// for that only with a cell that it leaves as it is.
func (t *Table) settle(column int, ways [2]Way, way, usual Way, remedy string, read func(Cell) readings) ([]string, error) {
	texts, all := make([]string, len(t.Rows)), make([]readings, len(t.Rows))
	only, open := [2]int{-1, -1}, -1 // the first row that fits one way alone, and that fits both
	for i := range t.Rows {
		c := t.Cell(i, column)
		if texts[i] = c.Text; t.Rows[i].Fault != "" {
			continue
		}
		r := read(c)
		switch all[i] = r; {
		case r[0] == r[1]:
		case r[1] == "" && only[0] < 0:
			only[0] = i
		case r[0] == "" && only[1] < 0:
			only[1] = i
		case r[0] != "" && r[1] != "" && open < 0 && (usual != ways[0] || r[0] != strings.TrimSpace(texts[i])):
			open = i
		}
	}
	where := func(row int) string { return fmt.Sprintf("%q on line %d", texts[row], t.Rows[row].Line) }
	chosen := 0
	switch {
	case way == ways[1], way == "" && only[0] < 0 && only[1] >= 0:
		chosen = 1
	case way != "":
	case only[1] >= 0:
		return nil, fmt.Errorf("the column %q is written in two ways, as %s and as %s; write it in one", t.Header[column], where(only[0]), where(only[1]))
	case only[0] < 0 && open >= 0:
		return nil, fmt.Errorf("the column %q is ambiguous: %s may be %s or %s, and no other row settles it; %s", t.Header[column], where(open), all[open][0], all[open][1], remedy)
	}
	for i, r := range all {
		if r[chosen] != "" {
			texts[i] = r[chosen]
		} else if r[1-chosen] != "" {
			return nil, fmt.Errorf("in the column %q, %s does not fit %q", t.Header[column], where(i), way)
		}
	}
	return texts, nil
}
