package api

import (
	"fmt"
	"math"
)

// The sources of a table that are not files.
const (
	FromData      = "-"
	FromClipboard = "clipboard"
)

// MaxData is the most bytes that Each.Data may have.
const MaxData = 2 << 20

// Each says where a batch's rows come from, and how to go through them.
type Each struct {
	Source string `json:"source"`          // a path, FromData or FromClipboard
	Data   []byte `json:"data,omitempty"`  // the table, with FromData
	Title  string `json:"title,omitempty"` // what messages call the table, in place of its source
	Sheet  string `json:"sheet,omitempty"`
	// Dates (dmy or mdy) and Decimal (point or comma) settle a column that does not settle itself.
	Dates   string `json:"dates,omitempty"`
	Decimal string `json:"decimal,omitempty"`
	// Results is the result sheet's path, ending in .csv or .xlsx. By default it is beside the table.
	Results string `json:"results,omitempty"`
	// Resume leaves out the rows that an earlier batch has done or may have done,
	// except for those in Redo. Restart forgets that batch.
	Resume  bool  `json:"resume,omitempty"`
	Redo    []int `json:"redo,omitempty"`
	Restart bool  `json:"restart,omitempty"`
	// KeepGoing goes on past a row that halted before any commit.
	KeepGoing bool `json:"keep_going,omitempty"`
}

// The statuses that a row can have besides those of a run.
const (
	Pending   = "pending"
	Uncertain = "uncertain" // it was interrupted once a step that commits had begun
)

// RowResult is what became of one row.
type RowResult struct {
	Row    int    `json:"row"` // counts the rows of data from 1
	Status string `json:"status"`
	Error  string `json:"error"`
	Output string `json:"output,omitempty"`
	// Values holds the text that the skill read and returns, by name.
	Values map[string]string `json:"values,omitempty"`
	Run    string            `json:"run,omitempty"`
	// Earlier says that the status is from before the batch was resumed.
	Earlier bool `json:"earlier,omitempty"`
}

// OK reports whether the row was done.
func (r RowResult) OK() bool { return r.Status == "verified" || r.Status == "unverified" }

// Progress says how far a batch is, as one of its rows begins.
type Progress struct {
	Row  int `json:"row"`
	Rows int `json:"rows"`
	// Left counts the rows that are still to be run, this one included.
	Left int `json:"left"`
	// SecondsLeft is zero until a row has been timed.
	SecondsLeft float64 `json:"left_s,omitempty"`
	// Notes come with the first row, and say what is ignored, assumed or skipped.
	Notes []string `json:"notes,omitempty"`
}

// String reads like "Row 3 of 50, about 2 min left".
func (p Progress) String() string {
	text := fmt.Sprintf("Row %d of %d", p.Row, p.Rows)
	switch minutes := int(math.Round(p.SecondsLeft / 60)); {
	case p.SecondsLeft == 0:
		return text
	case p.SecondsLeft < 90:
		return fmt.Sprintf("%s, about %.0f s left", text, math.Ceil(p.SecondsLeft))
	case minutes < 90:
		return fmt.Sprintf("%s, about %d min left", text, minutes)
	default:
		return fmt.Sprintf("%s, about %d h %d min left", text, minutes/60, minutes%60)
	}
}
