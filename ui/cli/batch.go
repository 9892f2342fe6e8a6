package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/leap-app/leap/app/api"
)

// listedRows is how many of the rows that went wrong are printed.
const listedRows = 20

// batchFlags adds the flags of a batch to a command. The function that it returns gives what they ask for, or nil without --each.
func (c *cli) batchFlags(cmd *cobra.Command) func() (*api.Each, error) {
	var each api.Each
	flags := cmd.Flags()
	flags.StringVar(&each.Source, "each", "", "run for each row of a `TABLE`: a CSV, TSV, XLSX or JSON Lines file, - for standard input, or clipboard")
	flags.BoolVar(&each.Resume, "resume", false, "with --each: leave out the rows that were done, or may have been")
	flags.IntSliceVar(&each.Redo, "redo", nil, "with --resume: run these `ROWS` all the same, as in 3,7")
	flags.BoolVar(&each.Restart, "restart", false, "with --each: run every row, though an unfinished batch has done some")
	flags.BoolVar(&each.KeepGoing, "keep-going", false, "with --each: go on past a row that halts before any commit")
	flags.StringVar(&each.Results, "results", "", "with --each: the result sheet's `PATH`, .csv or .xlsx (default: beside the table)")
	flags.StringVar(&each.Sheet, "sheet", "", "with --each: the `NAME` of the workbook's sheet")
	flags.StringVar(&each.Dates, "dates", "", "with --each: the `ORDER` in dates like 03/04/2031, dmy or mdy")
	flags.StringVar(&each.Decimal, "decimal", "", "with --each: the decimal `MARK` in numbers like 1,234, point or comma")
	return func() (*api.Each, error) {
		if flags.Changed("each") {
			return &each, c.pipeTable(&each)
		}
		for _, name := range []string{"resume", "redo", "restart", "keep-going", "results", "sheet", "dates", "decimal"} {
			if flags.Changed(name) {
				return nil, usage("--%s goes with --each", name)
			}
		}
		return nil, nil
	}
}

// pipeTable reads a table that only this process can: standard input, or a pipe that a shell has named.
func (c *cli) pipeTable(each *api.Each) (err error) {
	from := c.Stdin
	if each.Source != api.FromData && each.Source != "/dev/stdin" {
		if info, err := os.Stat(each.Source); err != nil || info.Mode()&os.ModeNamedPipe == 0 && !strings.HasPrefix(each.Source, "/dev/fd/") {
			return nil
		}
		if from, err = os.Open(each.Source); err != nil {
			return err
		}
		defer from.Close()
	}
	each.Source = api.FromData
	if each.Data, err = io.ReadAll(io.LimitReader(from, api.MaxData+1)); len(each.Data) > api.MaxData {
		return usage("a piped table has at most %d MiB; save it as a file", api.MaxData>>20)
	}
	// Standard input is used up, so a person at the terminal answers there.
	if stderr, ok := c.Stderr.(*os.File); ok && from == c.Stdin && term.IsTerminal(int(stderr.Fd())) {
		if terminal, err := os.Open("/dev/tty"); err == nil {
			c.Stdin = terminal
		}
	}
	return err
}

// showProgress tells of a row that begins. An approval has shown the notes already.
func (c *cli) showProgress(p *api.Progress, asked bool) {
	for _, note := range p.Notes {
		if !asked {
			c.note("Note: %s", note)
		}
	}
	c.note("%s", p)
}

func (c *cli) printBatch(w io.Writer, r *api.RunResult) {
	wrong := slices.DeleteFunc(slices.Clone(r.Rows), func(row api.RowResult) bool { return row.OK() || row.Status == api.Pending })
	for _, row := range wrong[:min(len(wrong), listedRows)] {
		fmt.Fprintln(w, printable(fmt.Sprintf("Row %d is %s: %s", row.Row, row.Status, row.Error)))
	}
	for _, line := range r.Pointed {
		fmt.Fprintln(w, printable(line))
	}
	fmt.Fprintf(w, "%s: %s, in %.1f s.\n", r.Skill, r.Output, r.Duration)
	if r.Results != "" {
		fmt.Fprintln(w, printable("Results: "+r.Results))
	}
	if r.Note != "" {
		fmt.Fprintln(w, printable("Note: "+r.Note))
	}
	if !r.OK && !r.Tried {
		c.note("leap: %s", r.Error)
	}
	if r.Results != "" && slices.ContainsFunc(r.Rows, func(row api.RowResult) bool { return !row.OK() && row.Status != api.Uncertain }) {
		c.note("To go on, give the same command with --resume.")
	}
}
