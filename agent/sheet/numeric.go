package sheet

import (
	"cmp"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// precision is the number of digits that a spreadsheet keeps.
const precision = 15

// format is what a style makes of a number.
type format struct {
	date, clock, percent, zeros bool
	// plain says that it has no look of its own, or one that depends on the reader's country.
	plain bool
	// layout is for time.Format, if the format is a simple date.
	layout string
}

func (w *workbook) format(style int) format {
	f, known := w.formats[style]
	if known {
		return f
	}
	switch s, err := w.file.GetStyle(style); {
	case err != nil:
		f.plain = true
	case s.CustomNumFmt != nil:
		code := strings.ToLower(*s.CustomNumFmt)
		bare := regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p`).ReplaceAllString(code, "")
		elapsed := regexp.MustCompile(`\[(h+|m+|s+)\]`).MatchString(code)
		f.clock, f.percent = !elapsed && strings.ContainsAny(bare, "hs"), strings.Contains(bare, "%")
		f.date = !elapsed && (strings.ContainsAny(bare, "dy") || !f.clock && strings.Contains(bare, "m"))
		f.plain, f.zeros = code == "general" || code == "@", strings.HasPrefix(bare, "00")
		if code = strings.ReplaceAll(strings.TrimSuffix(code, ";@"), `\`, ""); regexp.MustCompile(`^((dd?|m{1,4}|yy|yyyy)([-/., ]+|$))+$`).MatchString(code) {
			f.layout = strings.NewReplacer("yyyy", "2006", "yy", "06", "mmmm", "January", "mmm", "Jan", "mm", "01", "m", "1", "dd", "02", "d", "2").Replace(code)
		}
	default: // ECMA-376 part 1, 18.8.30
		id := s.NumFmt
		eastern := id >= 27 && id <= 36 || id >= 50 && id <= 58
		f.date, f.clock = id >= 14 && id <= 17 || id == 22 || eastern, id >= 18 && id <= 22 || id == 45 || id == 47
		f.percent, f.plain = id == 9 || id == 10, id == 0 || id == 14 || id == 22 || id == 49 || eastern
	}
	w.formats[style] = f
	return f
}

// numberCell spells a stored number in full, without the noise of binary fractions.
func numberCell(raw string) Cell {
	value, err := strconv.ParseFloat(strings.TrimSpace(raw), 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return Cell{Text: raw, Fault: "it is stored as a number, but is none; enter it again"}
	}
	if math.Abs(value) >= 1e15 {
		if digits := strings.Trim(raw, "-0"); len(digits) <= precision || strings.ContainsAny(raw, "eE.") {
			return Cell{Text: raw, Fault: faultDigits}
		}
		return Cell{Text: raw, number: raw} // a program wrote all of its digits
	}
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'g', precision, 64), 64)
	text := strconv.FormatFloat(value, 'f', -1, 64)
	return Cell{Text: text, number: text}
}

// numeric reads a number, which its style may make a date or a time.
func (w *workbook) numeric(s stored) Cell {
	const lastDay = 2958465 // of the year 9999
	c, f := numberCell(s.value), w.format(s.style)
	days, _ := strconv.ParseFloat(c.number, 64)
	if c.Fault != "" || math.Abs(days) >= 1e15 {
		return c
	}
	if f.date || f.clock {
		at, err := excelize.ExcelDateToTime(days, w.from1904)
		if err != nil || days > lastDay {
			return Cell{Text: c.Text, Fault: "it is formatted as a date, but is none that a workbook can hold; enter it as text"}
		}
		layout := "2006-01-02T15:04:05"
		if at = at.Round(time.Second); !f.date {
			layout = time.TimeOnly
		} else if !f.clock || days == math.Trunc(days) {
			layout = time.DateOnly
		}
		c = Cell{Text: strings.Replace(at.Format(layout), "T", " ", 1), moment: at.Format(layout)}
		if f.layout != "" { // excelize takes a hundred times as long
			c.shown = func() string { return at.Format(f.layout) }
			return c
		}
	}
	if f.plain {
		return c
	}
	plain := c.Text
	c.shown = func() string { return cmp.Or(strings.TrimSpace(w.show(s)), plain) }
	switch {
	case f.percent: // 15% may be meant as 15 or as 0.15, so it is no number
		return Cell{Text: c.shown()}
	case f.zeros:
		if text := c.shown(); strings.TrimLeft(text, "0") == c.number {
			return Cell{Text: text, number: text}
		}
	}
	return c
}

// show has excelize format a number, on a sheet that exists only in memory. It returns "" if that fails.
func (w *workbook) show(s stored) string {
	const scratch, at = "leap scratch", "A1"
	if _, err := w.file.NewSheet(scratch); errors.Join(err, w.file.SetCellDefault(scratch, at, s.value), w.file.SetCellStyle(scratch, at, at, s.style)) != nil {
		return ""
	}
	text, _ := w.file.GetCellValue(scratch, at)
	return text
}
