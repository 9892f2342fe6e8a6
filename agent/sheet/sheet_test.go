package sheet

import (
	"archive/zip"
	"bytes"
	"flag"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"
)

func init() { // -rapid.seed=0 on the command line explores other cases
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func wanted() Options {
	return Options{Wanted: func(heading string) bool {
		return slices.Contains([]string{"name", "code", "value"}, strings.ToLower(strings.TrimSpace(heading)))
	}}
}

// spell gives a table's named columns as "name=Ann code=007 | …", with the faults that it found.
func spell(t *Table) string {
	var rows []string
	for i, r := range t.Rows {
		var cells []string
		for column, heading := range t.Header {
			if c := t.Cell(i, column); heading != "" {
				cells = append(cells, strings.ToLower(heading)+"="+c.Text+strings.TrimSuffix("!"+c.Fault, "!"))
			}
		}
		rows = append(rows, strings.Join(cells, " ")+strings.TrimSuffix("!"+r.Fault, "!"))
	}
	return strings.Join(rows, " | ")
}

func encoded(e encoding.Encoding, text string) string { return must(e.NewEncoder().String(text)) }

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const plain = "name,code\nZoë,007\nBo Chen,12\n"
	for name, text := range map[string]string{
		"plain":           plain,
		"semicolons":      "Name;Code\r\nZoë;007\r\nBo Chen;12",
		"tabs and CR":     "NAME\tcode\rZoë\t007\rBo Chen\t12\r",
		"bars":            "name|code\nZoë|007\nBo Chen|12\n",
		"sep":             "sep=:\nname:code\nZoë:007\nBo Chen:12\n",
		"BOM":             "\ufeff\"name\",\"code\"\n\"Zoë\",\"007\"\n\"Bo Chen\",12\n",
		"UTF-16":          encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), plain),
		"bare UTF-16LE":   encoded(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), plain),
		"bare UTF-16BE":   encoded(unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), plain),
		"Windows-1252":    encoded(charmap.Windows1252, plain),
		"a title":         "Guests, by name, in April;\nExported 2031-04-09;\nname;code\nZoë;007\nBo Chen;12\n",
		"a spaced title":  "Guests,2031\n\n" + plain,
		"empty rows":      "\n,\nname,code\n\nZoë,007\n , \nBo Chen,12\n,\n\n",
		"empty columns":   ",name,code,,\n,Zoë,007,,\n,Bo Chen,12,,\n",
		"closing commas":  "name,code\nZoë,007,\nBo Chen,12,\n",
		"padding":         "name , code\nZoë , \"007\"\n\"Bo Chen\" , 12\n",
		"zeros kept":      "name,code\nZoë,=\"007\"\nBo Chen,\"=\"\"12\"\"\"\n",
		"JSON Lines":      "{\"name\":\"Zoë\",\"code\":\"007\"}\r\n\r\n{\"code\":12,\"name\":\"Bo Chen\"}",
		"an array":        "[\n {\"name\":\"Zoë\",\"code\":\"007\"},\n {\"name\":\"Bo Chen\",\"code\":12}\n]\n",
		"an empty object": "{\"name\":\"Zoë\",\"code\":\"007\"}\n{}\n{\"name\":\"Bo Chen\",\"code\":1.2e1}\n",
	} {
		if table, err := Read([]byte(text), wanted()); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if got := spell(table); got != "name=Zoë code=007 | name=Bo Chen code=12" {
			t.Errorf("%s: read %s", name, got)
		}
	}
}

func TestCells(t *testing.T) {
	for text, want := range map[string]string{
		"name,code\r\n\"Lee, \"\"Ann\"\"\r\nJr\", 5\" \r\n": "name=Lee, \"Ann\"\nJr code= 5\" ",
		"name;code\nLee, Ann;1,5\n":                         "name=Lee, Ann code=1,5",
		"name\tcode\n\"Bo\" Chen\t1\n\"a\t2\nb\t3\"\n":      `name="Bo" Chen code=1 | name="a code=2 | name=b code=3"`,
		"name\tcode\n\"two\nlines\"\t1\n":                   "name=two\nlines code=1",
		"name\nAnn;Bo\n":                                    "name=Ann;Bo",
		"name\nLee, Ann\n":                                  "name=Lee!it has 2 cells and the header has 1",
		"name,code\nLee, Ann,\nBo,1\n":                      "name=Lee code= Ann!it has 3 cells",
		"name,code\nAnn\n":                                  "name=Ann code=!the row ends before",
		"name,code\nAnn,1.23457E+15\n":                      "name=Ann code=1.23457E+15!a spreadsheet has rounded",
		"name,code\nAnn,#N/A\n":                             "name=Ann code=#N/A!its formula gives an error",
		`{"name":["a",1,true],"code":null}`:                 "name=a, 1, true code=",
		`{"name":12345678901234567890123}`:                  "name=12345678901234567890123",
		`{"name":{"first":"Ann"}}`:                          "name=!it is an object",
		`{"name":"Ann"} {"name":"Bo","code":1}`:             "name=Ann code=!the row lacks this key",
	} {
		if table, err := Read([]byte(text), wanted()); err != nil {
			t.Errorf("%q: %v", text, err)
		} else if got := spell(table); got != want && !(strings.Contains(want, "!") && strings.HasPrefix(got, want)) {
			t.Errorf("%q: read %q, want %q", text, got, want)
		}
	}
}

func zipped(parts map[string]string) string {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for name, content := range parts {
		must(must(w.Create(name)).Write([]byte(content)))
	}
	w.Close()
	return b.String()
}

func TestRefusalsNameTheCause(t *testing.T) {
	var bomb bytes.Buffer
	w := zip.NewWriter(&bomb)
	must(w.CreateRaw(&zip.FileHeader{Name: "xl/workbook.xml", Method: zip.Deflate, UncompressedSize64: 1 << 40}))
	w.Close()
	for _, c := range [][2]string{
		{"", "it is empty"},
		{"Ann,1\nBo,2\n", "no row is a header"},
		{"name,code\nAnn,1\n\"Bo,2\nCy,3\n", "line 3 has a quote that is not closed"},
		{"Ann,1\nname,code\nZoe,2\n", "line 1 above it looks like data"},
		{"name\nZo\xc3\xab\nZo\xeb\n", "line 2 is in an encoding"},
		{encoded(charmap.Macintosh, "name\nMüller\n"), "line 2 is in an encoding"},
		{encoded(charmap.Windows1251, "name\nИван\n"), "line 2 is in an encoding"},
		{"name\nA\x00n\n\n", "line 2 has a zero byte"},
		{"\x89PNG\x00\x00\x00\x00", "neither text nor a workbook"},
		{"{\"name\":\"Ann\"}\n{\"name\":\"B", "line 2: it is not a whole JSON object"},
		{"{\"name\":\"Ann\"}\n[1]\n", "line 2: it is not a whole JSON object"},
		{`[{"name":"Ann"}`, "not a whole JSON object"},
		{`{"name":"Ann","name":"Bo"}`, `the key "name" twice`},
		{`{"name":` + strings.Repeat("[", 20_000), "not a whole JSON object"},
		{"name\n" + strings.Repeat("a\n", maxRows+1), "over 100000 rows"},
		{"name" + strings.Repeat(",a", maxColumns), "over 1000 columns"},
		{"\xd0\xcf\x11\xe0", "old .xls"},
		{"PK\x03\x04 cut short", "not a whole XLSX"},
		{zipped(map[string]string{"content.xml": ""}), "from Numbers or LibreOffice"},
		{"PK\x03\x04" + bomb.String()[4:], "unpacks to over 128 MiB"},
	} {
		if _, err := Read([]byte(c[0]), wanted()); err == nil || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%.40q: got %v, want %q", c[0], err, c[1])
		}
	}
}

func TestAColumnSettlesItsOwnWay(t *testing.T) {
	for _, c := range []struct {
		dates       bool
		cells, want string
		way         Way
	}{
		{true, "03/04/2031 13/04/2031 2031-01-02 soon", "2031-04-03 2031-04-13 2031-01-02 soon", ""},
		{true, "3/4/2031 4/13/2031", "2031-03-04 2031-04-13", ""},
		{true, "04.04.2031", "2031-04-04", ""},
		{true, "03/04/2031", `"03/04/2031" on line 2 may be 2031-04-03 or 2031-03-04`, ""},
		{true, "03/04/2031", "2031-03-04", MonthFirst},
		{true, "13/04/2031", "does not fit", MonthFirst},
		{true, "13/04/2031 04/13/2031", "written in two ways", ""},
		{false, "1,5 1.234 -2.000,25 007", "1.5 1234 -2000.25 007", ""},
		{false, "1,234 0.125 $1,000,000 1'234.50", "1234 0.125 1000000 1234.50", ""},
		{false, "1\u00a0234,5€ n/a", "1234.5 n/a", ""},
		{false, "1,234 12", `"1,234" on line 2 may be 1234 or 1.234`, ""},
		{false, "1.234", "is ambiguous", ""},
		{false, "1,234", "1.234", DecimalComma},
		{false, "2.5e+04 1e-05 １２．５", "25000 0.00001 12.5", ""},
		{false, "1,5 2.5", "written in two ways", ""},
	} {
		table := must(Read([]byte("value;code\n"+strings.ReplaceAll(c.cells, " ", ";x\n")+";x"), wanted()))
		read := table.Numbers
		if c.dates {
			read = table.Moments
		}
		if got, err := read(0, c.way); err == nil && strings.Join(got, " ") != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %q, %v; want %s", c.cells, got, err, c.want)
		}
	}
	if got, err := must(Read([]byte("value,code\n1.234,x"), wanted())).Numbers(0, ""); err != nil || got[0] != "1.234" {
		t.Errorf("between commas, a point gave %q, %v", got, err)
	}
}

func TestWrittenCellsAreNoFormulas(t *testing.T) {
	rows := [][]string{{"name", "code"}, {"=1+1", " +SUM(A1)"}, {"@x", "a;=b\t-c"}, {"Ann - Lee", "007"}}
	if got, want := string(must(CSV(rows))), "name,code\n'=1+1,' +SUM(A1)\n'@x,a;'=b\t'-c\nAnn - Lee,007\n"; got != want {
		t.Errorf("wrote %q, want %q", got, want)
	}
	data := must(XLSX(rows))
	w := must(openWorkbook(data))
	if part := w.part(w.parts["Sheet1"]); bytes.Contains(part, []byte("<f>")) || !bytes.Contains(part, []byte("=1+1")) {
		t.Errorf("the sheet is %s", part)
	}
	if got := spell(must(Read(data, wanted()))); got != "name==1+1 code= +SUM(A1) | name=@x code=a;=b\t-c | name=Ann - Lee code=007" {
		t.Errorf("read back %q", got)
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	cell := rapid.StringOfN(rapid.RuneFrom([]rune("ab ,;|\t\n\"'é日0")), 0, 8, -1)
	rapid.Check(t, func(t *rapid.T) {
		rows := [][]string{{"name", "code", "value"}}
		for i := range rapid.IntRange(1, 5).Draw(t, "rows") {
			rows = append(rows, []string{cell.Draw(t, "name"), fmt.Sprint(i), cell.Draw(t, "value")})
		}
		table := must(Read(must(CSV(rows)), wanted()))
		got := [][]string{table.Header}
		for i := range table.Rows {
			got = append(got, []string{table.Cell(i, 0).Text, table.Cell(i, 1).Text, table.Cell(i, 2).Text})
		}
		if !reflect.DeepEqual(got, rows) {
			t.Fatalf("wrote %q and read %q", rows, got)
		}
	})
}
