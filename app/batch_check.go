package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/leap-app/leap/agent/sheet"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/vault"
)

// listedFaults is how many bad rows a message spells out.
const listedFaults = 10

// name is what messages call the table.
func (b *batch) name() string {
	return cmp.Or(b.each.Title, map[string]string{api.FromData: "standard input", api.FromClipboard: "the copied table"}[b.source], filepath.Base(b.source))
}

// refuse is the error for a table that cannot be run.
func (b *batch) refuse(format string, args ...any) *api.Error {
	return &api.Error{Code: api.Usage, Message: b.name() + ": " + fmt.Sprintf(format, args...)}
}

func (a *App) readTable(ctx context.Context, b *batch, c api.Caller) (*sheet.Table, error) {
	data, err := a.fetchTable(ctx, b, c)
	if err != nil {
		return nil, err
	}
	s := b.job.Skill
	if len(s.Parameters) == 0 {
		return nil, failure(api.Usage, "%s has no parameters for a table to fill; run it without --each", s.Name)
	}
	table, err := sheet.Read(data, sheet.Options{Sheet: b.each.Sheet, Tabs: b.source == api.FromClipboard || strings.EqualFold(filepath.Ext(b.source), ".tsv"),
		Wanted: func(heading string) bool { return paramFor(s, heading) != nil }})
	var headless *sheet.NoHeaderError
	switch {
	case errors.As(err, &headless):
		var names []string
		for _, p := range s.Parameters {
			names = append(names, p.Name)
		}
		first := fmt.Sprintf(" (its first row is %.80q)", strings.Join(headless.First, ", "))
		if b.source == api.FromClipboard || slices.ContainsFunc(s.Parameters, skill.Param.Secret) {
			first = "" // it may be a secret
		}
		return nil, b.refuse("no header names a parameter of %s%s; begin it with a row of headings: %s", s.Name, first, strings.Join(names, ", "))
	case err != nil:
		return nil, b.refuse("%v", err)
	case len(table.Rows) == 0:
		return nil, b.refuse("it has a header, and no rows under it")
	}
	return table, nil
}

// fetchTable returns the bytes of a batch's table, and settles its source.
func (a *App) fetchTable(ctx context.Context, b *batch, c api.Caller) ([]byte, error) {
	switch b.source = b.each.Source; b.source {
	case "":
		return nil, failure(api.Usage, "name the table: a file, - or clipboard")
	case api.FromData:
		return b.each.Data, nil
	case api.FromClipboard:
		h, err := a.host(c, b.cfg)
		if err != nil {
			return nil, err
		}
		clip, err := h.Clipboard(ctx)
		if err != nil {
			return nil, fmt.Errorf("%w; save the table as a file instead", err)
		} else if strings.TrimSpace(clip.Text) == "" {
			return nil, failure(api.Usage, "no table is on the clipboard; copy the rows, with their header")
		}
		return []byte(clip.Text), nil
	}
	b.source = resolve(c, b.source)
	if info, err := os.Stat(b.source); errors.Is(err, os.ErrNotExist) {
		return nil, failure(api.Usage, "there is no file %s", b.source)
	} else if err == nil && !info.Mode().IsRegular() {
		return nil, failure(api.Usage, "%s is not a file; name a CSV, TSV, XLSX or JSON Lines file", b.source)
	}
	f, err := os.Open(b.source)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, sheet.MaxBytes+1))
}

// paramFor returns the parameter that a heading names, in any case or spacing, or nil.
func paramFor(s *skill.Skill, heading string) *skill.Param {
	const longest = 200
	if len(heading) > longest {
		return nil
	}
	name := skill.Identifier(norm.NFC.String(heading))
	if p := cmp.Or(s.Param(heading), s.Param(name)); p != nil {
		return p
	}
	var found *skill.Param
	for i, p := range s.Parameters {
		if strings.EqualFold(strings.ReplaceAll(p.Name, "_", ""), strings.ReplaceAll(name, "_", "")) {
			if found != nil {
				return nil
			}
			found = &s.Parameters[i]
		}
	}
	return found
}

// matchColumns finds where each parameter's values come from, and returns the table's column for each of b.columns.
func (a *App) matchColumns(b *batch, t *sheet.Table, params map[string]string) (at []int, err error) {
	s := b.job.Skill
	given, err := s.Bind(params)
	if err != nil {
		return nil, failure(api.Usage, "%v", err)
	}
	var names, ignored, missing []string
	for i, heading := range t.Header {
		p := paramFor(s, heading)
		if p == nil {
			if heading != "" {
				ignored = append(ignored, fmt.Sprintf("%.40q", heading))
			} else if slices.ContainsFunc(t.Texts(i), func(text string) bool { return strings.TrimSpace(text) != "" }) {
				ignored = append(ignored, fmt.Sprintf("column %d", i+1))
			}
			continue
		}
		if twin := slices.Index(names, p.Name); twin >= 0 {
			return nil, b.refuse("columns %d and %d both name the parameter %s; rename or remove one", at[twin]+1, i+1, p.Name)
		}
		if _, both := given[p.Name]; both {
			return nil, b.refuse("%s is given twice, by the column %q and for all rows by --param; give it once", p.Name, heading)
		}
		b.columns, names, at = append(b.columns, *p), append(names, p.Name), append(at, i)
	}
	if b.notes = t.Notes; ignored != nil {
		b.notes = append(b.notes, "columns that name no parameter are ignored: "+strings.Join(ignored, ", "))
	}
	for _, p := range s.Parameters {
		if _, found := given[p.Name]; !found && !slices.Contains(names, p.Name) && !p.Secret() && !omissible(p) && (!p.Pinned || p.Example == nil) {
			missing = append(missing, p.Name)
		}
	}
	switch {
	case missing != nil:
		unused := ""
		if ignored != nil {
			unused = " (" + b.notes[len(b.notes)-1] + ")"
		}
		return nil, b.refuse("it has no column for %s%s; add one, or give a value for all rows with --param %s=VALUE", strings.Join(missing, " or "), unused, missing[0])
	case at == nil:
		return nil, b.refuse("no heading names a parameter of %s; see `leap skills show %[1]s`", s.Name)
	}
	err = a.bind(&b.job, params, names...)
	b.fixed, b.fixedSecrets = b.job.Values, b.job.Secrets
	return at, err
}

// omissible reports whether a row may go without a value: it is then worked out, or its steps are left out.
func omissible(p skill.Param) bool { return p.Derived() || p.Optional }

// bindAdded gives values to the parameters that a repair has added. Only a pinned one can go on unseen.
func (b *batch) bindAdded() error {
	for _, p := range b.job.Skill.Parameters {
		_, fixed := b.fixed[p.Name]
		_, secret := b.fixedSecrets[p.Name]
		switch {
		case fixed || secret || omissible(p) || slices.ContainsFunc(b.columns, func(c skill.Param) bool { return c.Name == p.Name }):
		case p.Pinned && p.Example != nil:
			b.fixed[p.Name], _ = p.Normalize(*p.Example)
		default:
			return failure(api.Usage, "%s has learned to take %s; add a column for it, or give --param %[2]s=VALUE", b.job.Skill.Name, p.Name)
		}
	}
	return nil
}

// checkDerived fails if a value cannot be worked out from a row, or if that would take a question which nobody is there to answer.
func (b *batch) checkDerived(r *row) error {
	var values skill.Values
	for _, p := range b.job.Skill.Parameters {
		if !p.Derived() {
			continue
		} else if values == nil {
			values, _ = b.values(r)
		}
		if _, given := values[p.Name]; given {
			continue
		}
		if readings, err := p.Derive(values); err != nil {
			return fmt.Errorf("%w; give it in a column", err)
		} else if len(readings) > 1 && b.job.Policy.NoInput {
			return fmt.Errorf("%s could be %s or %s; give it in a column", p.Name, skill.Quote(readings[0].Value), skill.Quote(readings[1].Value))
		}
	}
	return nil
}

// checkRows gives a batch its rows, or refuses it with every bad one.
func (a *App) checkRows(b *batch, t *sheet.Table, params map[string]string) error {
	at, err := a.matchColumns(b, t, params)
	if err != nil {
		return err
	}
	texts := make([][]string, len(at))
	for n, p := range b.columns {
		if texts[n], err = b.readColumn(t, at[n], p); err != nil {
			return b.refuse("%v", err)
		}
	}
	b.rows = make([]row, len(t.Rows))
	var listed []string
	for i := range b.rows {
		r := &b.rows[i]
		r.Row, r.Status, r.cells = i+1, api.Pending, make([]string, len(at))
		var faults []string
		blank, heading := true, true
		for n, p := range b.columns {
			cell := t.Cell(i, at[n])
			text := strings.TrimSpace(cell.Text)
			blank, heading = blank && text == "" && cell.Fault == "", heading && text == t.Header[at[n]]
			if cell.Fault != "" {
				faults = append(faults, p.Name+": "+cell.Fault)
			} else if r.cells[n], err = cellValue(p, texts[n][i]); err != nil {
				faults = append(faults, strings.TrimPrefix(err.Error(), "parameter "))
			}
		}
		switch r.Error = strings.Join(faults, "; "); {
		case t.Rows[i].Fault != "":
			r.Error = t.Rows[i].Fault
		case blank:
			r.Error = "it has no value for any parameter; fill it in, or delete it"
		case heading:
			r.Error = "it repeats the header; delete it"
		case faults == nil:
			if err := b.checkDerived(r); err != nil {
				r.Error = err.Error()
			}
		}
		if r.Error != "" && len(listed) < listedFaults {
			listed = append(listed, fmt.Sprintf("row %d (line %d): %.300s", r.Row, t.Rows[i].Line, r.Error))
		}
	}
	if listed == nil {
		b.setKeys()
		return nil
	}
	bad := b.numbers(func(r row) bool { return r.Error != "" })
	if len(bad) > len(listed) {
		listed = append(listed, "and "+rowList(bad[len(listed):]))
	}
	refusal := b.refuse("%d of %s cannot be run, so nothing was done:\n  %s", len(bad), countRows(len(b.rows)), strings.Join(listed, "\n  "))
	for _, r := range b.rows {
		refusal.Rows = append(refusal.Rows, r.RowResult)
	}
	return refusal
}

// readColumn returns a column in the spelling that its parameter takes.
func (b *batch) readColumn(t *sheet.Table, column int, p skill.Param) ([]string, error) {
	switch p.Type {
	case skill.Number:
		return t.Numbers(column, sheet.Way(b.each.Decimal))
	case skill.Date, skill.DateTime, skill.Time, skill.Month:
		return t.Moments(column, sheet.Way(b.each.Dates))
	}
	return t.Texts(column), nil
}

// cellValue checks a cell, and drops the parts of a moment that a spreadsheet adds and the field lacks.
func cellValue(p skill.Param, text string) (string, error) {
	switch trimmed := strings.TrimSpace(text); {
	case trimmed == "" && p.Optional:
		return "", nil
	case p.Secret() && text == "":
		return "", fmt.Errorf("%s: the secret is empty", p.Name)
	case p.Secret() && strings.HasPrefix(text, vault.Scheme):
		return "", fmt.Errorf("%s: a table cannot choose a stored secret; give the reference with --param", p.Name)
	case p.Type == skill.Number && len(text) < 32 && plainNumber(text): // Normalize is slow with these
		return text, nil
	case p.Type == skill.Email:
		text = trimmed
	case p.Type == skill.Date:
		for _, midnight := range []string{"T00:00:00", " 00:00:00", " 0:00:00", " 00:00", " 0:00"} {
			text = strings.TrimSuffix(text, midnight)
		}
	case p.Type == skill.Month && len(trimmed) == len("2006-01-02"):
		text = strings.TrimSuffix(trimmed, "-01")
	}
	value, err := p.Normalize(text)
	if err != nil && strings.TrimSpace(text) == "" {
		return "", fmt.Errorf("%s: the cell is empty, and a %s is needed", p.Name, p.Type)
	}
	if (p.Type == skill.Time || p.Type == skill.DateTime) && strings.Count(value, ":") == 2 && (p.Example == nil || strings.Count(*p.Example, ":") < 2) {
		value = strings.TrimSuffix(value, ":00")
	}
	return value, err
}

func plainNumber(text string) bool {
	_, err := strconv.ParseFloat(text, 64)
	return err == nil && strings.Trim(text, "-.0123456789") == ""
}
