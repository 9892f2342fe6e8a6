package sheet

import (
	"bytes"
	"encoding/csv"
	"regexp"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"
)

// CSV returns rows as a CSV file. An apostrophe goes before whatever a spreadsheet
// would take for a formula, even one that parts cells at semicolons or tabs.
func CSV(rows [][]string) ([]byte, error) {
	const signs = "=+-@＝＋－＠"
	formula := regexp.MustCompile(`(^|[;\t\r\n])([\s\pZ\pC"]*[-=+@＝＋－＠])`)
	var b bytes.Buffer
	w := csv.NewWriter(&b)
	var safe []string
	for _, row := range rows {
		safe = safe[:0]
		for _, text := range row {
			if strings.ContainsAny(text, signs) {
				text = formula.ReplaceAllString(text, "$1'$2")
			}
			safe = append(safe, text)
		}
		if err := w.Write(safe); err != nil {
			return nil, err
		}
	}
	w.Flush()
	if bytes.ContainsFunc(b.Bytes(), func(r rune) bool { return r > unicode.MaxASCII }) { // Excel knows UTF-8 only by its mark
		return append([]byte("\ufeff"), b.Bytes()...), w.Error()
	}
	return b.Bytes(), w.Error()
}

// XLSX returns rows as a workbook whose cells are all text, and stay text when they are edited.
func XLSX(rows [][]string) ([]byte, error) {
	const textFormat = 49
	file := excelize.NewFile()
	defer file.Close()
	style, err := file.NewStyle(&excelize.Style{NumFmt: textFormat})
	if err != nil {
		return nil, err
	}
	w, err := file.NewStreamWriter(file.GetSheetName(0))
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		cells := make([]any, len(row))
		for j, text := range row {
			if text != "" {
				cells[j] = excelize.Cell{StyleID: style, Value: text}
			}
		}
		first, _ := excelize.CoordinatesToCellName(1, i+1) // SetRow refuses a row past the last
		if err := w.SetRow(first, cells); err != nil {
			return nil, err
		}
	}
	if err := w.Flush(); err != nil {
		return nil, err
	}
	b, err := file.WriteToBuffer()
	if err != nil {
		return nil, err
	}
	return b.Bytes(), nil
}
