package app

import (
	"fmt"
	"strings"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/app/api"
)

// conclude writes the result sheet for the last time, and gives a status to a batch that no row has stopped.
func (b *batch) conclude(out *api.RunResult) {
	if err := b.writeResults(); err != nil {
		addNote(out, Explain(err).Message)
	} else {
		out.Results = b.results.path
	}
	switch failed := b.numbers(func(r row) bool { return !r.OK() }); {
	case out.Status != "":
	case failed != nil:
		out.Status, out.Error = string(replay.Halted), "not done, or not known to be: "+rowList(failed)
	case b.numbers(func(r row) bool { return r.Status != string(replay.Verified) }) != nil:
		out.OK, out.Status = true, string(replay.Unverified)
	default:
		out.OK, out.Status = true, string(replay.Verified)
	}
}

func addNote(out *api.RunResult, note string) {
	out.Note = strings.TrimPrefix(out.Note+"; "+note, "; ")
}

// tally counts the rows by status. It quotes no cell.
func (b *batch) tally() string {
	counts := map[string]int{}
	for _, r := range b.rows {
		counts[r.Status]++
	}
	var parts []string
	for _, status := range []string{"verified", "unverified", api.Uncertain, "halted", "denied", "cancelled", api.Pending} {
		if counts[status] > 0 {
			parts = append(parts, fmt.Sprint(counts[status], " ", status))
		}
	}
	return countRows(len(b.rows)) + ": " + strings.Join(parts, ", ")
}

// numbers lists the rows that pass a test.
func (b *batch) numbers(test func(row) bool) (numbers []int) {
	for _, r := range b.rows {
		if test(r) {
			numbers = append(numbers, r.Row)
		}
	}
	return numbers
}

func countRows(n int) string {
	if n == 1 {
		return "1 row"
	}
	return fmt.Sprint(n, " rows")
}

// rowList reads like "rows 3, 7 and 12 more".
func rowList(numbers []int) string {
	const most = 8
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(numbers[:min(len(numbers), most)]), "[]"), " ", ", ")
	switch {
	case len(numbers) == 1:
		return "row " + text
	case len(numbers) > most:
		return fmt.Sprintf("rows %s and %d more", text, len(numbers)-most)
	}
	return "rows " + text
}
