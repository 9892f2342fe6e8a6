package app

import (
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/sheet"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/atomicfile"
)

// The sheet is written whole, so between two writings a batch works this many times as long as one took.
const resultsRest = 20

// resultSheet is the file that says what became of each row.
type resultSheet struct {
	path string
	due  time.Time // when it may be written again
}

// ownHeadings begin every result sheet. The row's values follow, and then those that its run returned.
func ownHeadings() []string { return []string{"row", "status", "error", "output", "run"} }

const (
	givenPrefix    = "given " // for a parameter that is named like one of ownHeadings
	returnedPrefix = "returned "
)

func isWorkbook(path string) bool { return strings.EqualFold(filepath.Ext(path), ".xlsx") }

// placeResults settles where the result sheet goes, and makes sure that it can go there.
func (a *App) placeResults(b *batch, c api.Caller) error {
	const elsewhere = "name another place with --results"
	path := resolve(c, b.each.Results)
	switch {
	case b.each.Results != "":
	case b.earlierResults != "" && !filepath.IsAbs(b.source):
		path = b.earlierResults
	case !filepath.IsAbs(b.source):
		path = a.opts.Profile.Path("results", b.job.Skill.Name+"-"+b.job.ID+".csv")
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
	default:
		path = strings.TrimSuffix(b.source, filepath.Ext(b.source)) + map[bool]string{true: ".results.xlsx", false: ".results.csv"}[isWorkbook(b.source)]
	}
	if !isWorkbook(path) && !strings.EqualFold(filepath.Ext(path), ".csv") {
		return failure(api.Usage, "--results takes a path that ends in .csv or .xlsx")
	}
	b.results.path = path
	if info, err := os.Stat(path); err == nil {
		if source, err := os.Stat(b.source); err == nil && os.SameFile(info, source) {
			return failure(api.Usage, "the result sheet would replace the table; %s", elsewhere)
		}
		if !info.Mode().IsRegular() || info.Size() > 0 && info.Size() <= sheet.MaxBytes && readResults(path) == nil || info.Size() > sheet.MaxBytes && path != b.earlierResults {
			return failure(api.Usage, "%s is there already and is no result sheet; move it, or %s", path, elsewhere)
		}
	}
	if err := writable(path); err != nil {
		return failure(api.Failed, "the result sheet %s cannot be written (%v), so nothing was done; %s", path, errors.Unwrap(err), elsewhere)
	}
	return nil
}

// writable fails unless a file can be made or replaced.
func writable(path string) error {
	if f, err := os.OpenFile(path, os.O_WRONLY, 0); err == nil {
		f.Close()
	} else if !errors.Is(err, os.ErrNotExist) {
		return err
	}
	f, err := os.CreateTemp(filepath.Dir(path), ".new-*")
	if err != nil {
		return err
	}
	f.Close()
	return os.Remove(f.Name())
}

// readResults returns nil unless a file is a result sheet.
func readResults(path string) *sheet.Table {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	own := ownHeadings()
	t, err := sheet.Read(data, sheet.Options{Wanted: func(heading string) bool { return slices.Contains(own, heading) }})
	if err != nil || !slices.Equal(t.Header[:min(len(own), len(t.Header))], own) {
		return nil
	}
	return t
}

// carryOver takes what earlier runs said from their result sheet, since the database does not keep that.
func (b *batch) carryOver() {
	const problem, output, run = 2, 3, 4 // in ownHeadings
	t := readResults(b.earlierResults)
	if t == nil {
		return
	}
	byRun := map[string]int{}
	for i, id := range t.Texts(run) {
		byRun[id] = i
	}
	for i := range b.rows {
		r := &b.rows[i]
		at, found := byRun[r.Run]
		if !found || !r.Earlier {
			continue
		}
		if r.Output = t.Cell(at, output).Text; r.kept.Status == "halted" {
			r.Error = strings.TrimSuffix(strings.Split(t.Cell(at, problem).Text, "; look in the app")[0]+"; "+lookFirst(r.Row), "; ")
		}
		for column, heading := range t.Header {
			if name, ok := strings.CutPrefix(heading, returnedPrefix); ok && t.Cell(at, column).Text != "" {
				if r.Values == nil {
					r.Values = map[string]string{}
				}
				r.Values[name] = t.Cell(at, column).Text
			}
		}
	}
}

// refreshResults keeps the sheet up to date while a batch runs, for the sake of a crash.
func (b *batch) refreshResults() {
	if time.Now().Before(b.results.due) {
		return
	}
	if err := b.writeResults(); err != nil { // it is tried again, and the database has every status
		slog.Warn("a result sheet was not written", "run", b.job.ID, "error", err)
	}
}

func (b *batch) writeResults() error {
	began := time.Now()
	defer func() { b.results.due = time.Now().Add(resultsRest * time.Since(began)) }()
	encode := sheet.CSV
	if isWorkbook(b.results.path) {
		encode = sheet.XLSX
	}
	data, err := encode(b.resultRows())
	if err == nil {
		err = atomicfile.Write(b.results.path, data)
	}
	if err != nil {
		return fmt.Errorf("the result sheet could not be written: %w", err)
	}
	return nil
}

func (b *batch) resultRows() [][]string {
	header, names := ownHeadings(), map[string]bool{}
	for _, p := range b.columns {
		if slices.Contains(ownHeadings(), p.Name) && !p.Secret() {
			header = append(header, givenPrefix+p.Name)
		} else if !p.Secret() {
			header = append(header, p.Name)
		}
	}
	for _, r := range b.rows {
		for name := range r.Values {
			names[name] = true
		}
	}
	returned := slices.Sorted(maps.Keys(names))
	for _, name := range returned {
		header = append(header, returnedPrefix+name)
	}
	rows := [][]string{header}
	for _, r := range b.rows {
		cells := append(make([]string, 0, len(header)), strconv.Itoa(r.Row), r.Status, r.Error, r.Output, r.Run)
		for n, p := range b.columns {
			if !p.Secret() {
				cells = append(cells, r.cells[n])
			}
		}
		for _, name := range returned {
			cells = append(cells, r.Values[name])
		}
		rows = append(rows, cells)
	}
	return rows
}
