package sheet

import (
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// book returns a workbook whose first sheet has the heading "value" over what fill puts in A2.
func book(fill func(f *excelize.File)) []byte {
	f := excelize.NewFile()
	f.SetCellStr("Sheet1", "A1", "value")
	fill(f)
	return must(f.WriteToBuffer()).Bytes()
}

func TestStoredNumbers(t *testing.T) {
	for _, c := range []struct {
		raw                string
		format             any
		text, typed, fault string
	}{
		{"0.30000000000000004", 0, "0.3", "0.3", ""},
		{"123456789012345", 0, "123456789012345", "123456789012345", ""},
		{"1.5E-7", 0, "0.00000015", "0.00000015", ""},
		{"1234567890123456789", 0, "1234567890123456789", "1234567890123456789", ""},
		{"4111111111111110", 0, "", "", faultDigits},
		{"1.23456789012346E+18", 0, "", "", faultDigits},
		{"42", "00000", "00042", "00042", ""},
		{"1234.5", `#,##0.00 "days"`, "1,234.50 days", "1234.5", ""},
		{"0.15", 9, "15%", "15%", ""},
		{"47947", 14, "2031-04-09", "2031-04-09", ""},
		{"47947", `dd/mm/yyyy`, "09/04/2031", "2031-04-09", ""},
		{"47947", `mmm\ d", "yyyy`, "Apr 9, 2031", "2031-04-09", ""},
		{"47947", `d\.m\.yy;@`, "9.4.31", "2031-04-09", ""},
		{"47947.604166666664", 22, "2031-04-09 14:30:00", "2031-04-09T14:30:00", ""},
		{"0.604166666666667", "hh:mm", "14:30", "14:30:00", ""},
	} {
		table := must(Read(book(func(f *excelize.File) {
			style := &excelize.Style{}
			if code, custom := c.format.(string); custom {
				style.CustomNumFmt = &code
			} else {
				style.NumFmt = c.format.(int)
			}
			f.SetCellDefault("Sheet1", "A2", c.raw)
			f.SetCellStyle("Sheet1", "A2", "A2", must(f.NewStyle(style)))
		}), wanted()))
		cell, typed := table.Cell(0, 0), must(table.Numbers(0, ""))
		if cell.moment != "" {
			typed = must(table.Moments(0, ""))
		}
		if cell.Fault != c.fault || c.fault == "" && (table.Texts(0)[0] != c.text || typed[0] != c.typed) {
			t.Errorf("%s as %v: %+v, %q", c.raw, c.format, cell, typed)
		}
	}
}

func TestDatesFrom1904(t *testing.T) {
	table := must(Read(book(func(f *excelize.File) {
		f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)})
		f.SetCellDefault("Sheet1", "A2", "46485")
		f.SetCellStyle("Sheet1", "A2", "A2", must(f.NewStyle(&excelize.Style{NumFmt: 14})))
	}), wanted()))
	if got := spell(table); got != "value=2031-04-09" {
		t.Error(got)
	}
}

// withSheet returns a workbook with a worksheet as another program might write it.
func withSheet(xml string) []byte {
	w := must(openWorkbook(book(func(*excelize.File) {})))
	parts := map[string]string{}
	for name := range w.file.Pkg.Range {
		parts[name.(string)] = string(w.part(name.(string)))
	}
	parts[w.parts["Sheet1"]] = `<worksheet><sheetData><row><c t="s"><v>0</v></c></row>` + xml
	return []byte(zipped(parts))
}

func TestStoredCells(t *testing.T) {
	const end = `</sheetData></worksheet>`
	for xml, want := range map[string]string{
		`<row><c><f>1+1</f><v>2</v></c></row><row><c t="str"><f>A1</f><v>a_x000A_b</v></c></row>` + end:                                        "value=2 | value=a\nb",
		`<row><c t="str"><f>""</f><v></v></c></row><row><c t="b"><v>1</v></c></row>` + end:                                                     "value=TRUE",
		`<row><c t="inlineStr"><is><r><t>東</t></r><r><t>京</t></r><rPh><t>とう</t></rPh></is></c></row>` + end:                                    "value=東京",
		`<row><c><f>1+1</f><v/></c></row>` + end:                                                                                               "value=!its formula was saved with no result",
		`<row><c t="e"><f>1/0</f><v>#DIV/0!</v></c></row>` + end:                                                                               "value=#DIV/0!!its formula gives an error",
		`<row hidden="1"><c><v>1</v></c></row>` + end:                                                                                          "value=1!it is hidden",
		`<row><c><v>1</v></c></row><row><c r="B3"><v>2</v></c></row></sheetData><mergeCells><mergeCell ref="A2:A3"/></mergeCells></worksheet>`: "value=1 | value=1",
		`<row><c><v>1</v></c></row>`:                "it is not a whole XLSX",
		`<row><c t="s"><v>9</v></c></row>` + end:    "it is not a whole XLSX",
		`<row><c r="XFD2"><v>1</v></c></row>` + end: "line 2 has over 1000 columns",
	} {
		got := ""
		if table, err := Read(withSheet(xml), wanted()); err != nil {
			got = err.Error()
		} else {
			got = spell(table)
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%s: got %q, want %q", xml, got, want)
		}
	}
}

func TestSeveralSheets(t *testing.T) {
	data := func(names ...string) []byte {
		return book(func(f *excelize.File) {
			f.SetCellStr("Sheet1", "A1", "Read me")
			for _, name := range names {
				f.NewSheet(name)
				f.SetSheetCol(name, "B3", &[]string{"name", name})
			}
		})
	}
	if table := must(Read(data("April"), wanted())); spell(table) != "name=April" || !slices.Contains(table.Notes, `only the sheet "April" is read`) {
		t.Errorf("%s, %q", spell(table), table.Notes)
	}
	opts := wanted()
	if _, err := Read(data("April", "May"), opts); err == nil || !strings.Contains(err.Error(), `["April" "May"]`) {
		t.Errorf("two sheets gave %v", err)
	}
	if opts.Sheet = "may"; spell(must(Read(data("April", "May"), opts))) != "name=May" {
		t.Error("the named sheet was not read")
	}
	if _, err := Read(data("April"), opts); err == nil || !strings.Contains(err.Error(), `no sheet "may"`) {
		t.Errorf("a missing sheet gave %v", err)
	}
}
