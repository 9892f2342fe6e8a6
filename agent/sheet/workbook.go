package sheet

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxUnpacked bounds all the parts of a workbook together.
const maxUnpacked = 128 << 20

// workbook is an open XLSX file.
type workbook struct {
	file     *excelize.File
	parts    map[string]string // by sheet
	shared   []string
	formats  map[int]format // by style, once it is met
	from1904 bool
}

func readWorkbook(data []byte, opts Options) (*Table, error) {
	w, err := openWorkbook(data)
	if err != nil {
		return nil, err
	}
	name, others, err := w.choose(opts)
	if err != nil {
		return nil, err
	}
	rows, err := w.rows(name, -1)
	if err != nil {
		return nil, err
	}
	t, err := headed(rows, opts)
	if err != nil {
		return nil, err
	}
	for _, r := range t.Rows {
		t.Header = append(t.Header, make([]string, max(0, len(r.Cells)-len(t.Header)))...)
	}
	if others {
		t.Notes = append(t.Notes, fmt.Sprintf("only the sheet %q is read", name))
	}
	return t, nil
}

func damaged(err error) error {
	return fmt.Errorf("it is not a whole XLSX workbook (%w); save it again, as XLSX or CSV", err)
}

func openWorkbook(data []byte) (*workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, damaged(err)
	}
	var size uint64
	for _, part := range archive.File { // no part can be read past the size that it states
		if size += min(part.UncompressedSize64, maxUnpacked+1); size > maxUnpacked {
			return nil, fmt.Errorf("it unpacks to over %d MiB; save the sheet alone, or as CSV", maxUnpacked>>20)
		}
	}
	if !slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "xl/workbook.xml" }) {
		return nil, errors.New("it is not an XLSX workbook; from Numbers or LibreOffice, save it as XLSX or CSV")
	}
	// With both limits the same, no part goes to a temporary file, and there is nothing to close.
	file, err := excelize.OpenReader(bytes.NewReader(data), excelize.Options{UnzipSizeLimit: maxUnpacked, UnzipXMLSizeLimit: maxUnpacked})
	if err != nil {
		return nil, damaged(err)
	}
	w := &workbook{file: file, parts: map[string]string{}, formats: map[int]format{}}
	if err := w.index(); err != nil {
		return nil, damaged(err)
	}
	return w, nil
}

func (w *workbook) part(name string) []byte {
	content, _ := w.file.Pkg.Load(name)
	data, _ := content.([]byte)
	return data
}

// index finds each sheet's part, and reads the text that the sheets share.
func (w *workbook) index() error {
	props, err := w.file.GetWorkbookProps()
	if err != nil {
		return err
	}
	w.from1904 = props.Date1904 != nil && *props.Date1904
	var links struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:",attr"`
			Target string `xml:",attr"`
		}
	}
	if err := xml.Unmarshal(w.part("xl/_rels/workbook.xml.rels"), &links); err != nil {
		return err
	}
	for _, link := range links.Relationship {
		name, absolute := strings.CutPrefix(link.Target, "/")
		if !absolute {
			name = path.Join("xl", name)
		}
		switch path.Base(link.Type) {
		case "sharedStrings":
			if strings.EqualFold(name, "xl/sharedStrings.xml") {
				name = "xl/sharedStrings.xml" // as excelize files it
			}
			if w.shared, err = sharedStrings(w.part(name)); err != nil {
				return err
			}
		case "worksheet":
			for _, s := range w.file.WorkBook.Sheets.Sheet {
				if s.ID == link.ID {
					w.parts[s.Name] = name
				}
			}
		}
	}
	return nil
}

// choose returns the sheet to read, and whether there are others.
func (w *workbook) choose(opts Options) (name string, others bool, err error) {
	var visible, best []string
	for _, name := range w.file.GetSheetList() {
		if w.parts[name] == "" { // a chart
			continue
		}
		if strings.EqualFold(name, opts.Sheet) {
			return name, false, nil
		}
		if shows, _ := w.file.GetSheetVisible(name); shows {
			visible = append(visible, name)
		}
	}
	switch {
	case len(visible) == 0:
		return "", false, errEmpty
	case opts.Sheet != "":
		return "", false, fmt.Errorf("it has no sheet %q, only %q", opts.Sheet, visible)
	case len(visible) == 1:
		return visible[0], false, nil
	}
	most := 0
	for _, name := range visible {
		rows, _ := w.rows(name, headerWithin) // the rows before an error will do
		at, wanted := findHeader(rows, opts)
		switch {
		case at+1 >= len(rows):
		case wanted > most:
			most, best = wanted, []string{name}
		case wanted == most && wanted > 0:
			best = append(best, name)
		}
	}
	if len(best) > 1 {
		return "", false, fmt.Errorf("the sheets %q all have the columns; name one with --sheet, or copy its rows", best)
	}
	return append(best, visible[0])[0], true, nil
}
