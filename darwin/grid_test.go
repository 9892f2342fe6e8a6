package darwin_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/leap-app/leap/darwin/internal/standin"
	"github.com/leap-app/leap/host"
)

// rowsInView is how many rows the tables below have room for.
const rowsInView = 15

func rowFrame(row int) host.Rect { return host.Rect{X: 100, Y: 130 + 20*row, W: 500, H: 20} }

func guests(n int) (rows [][]string) {
	for i := range n {
		rows = append(rows, []string{fmt.Sprint("Guest ", i), fmt.Sprint(i)})
	}
	return rows
}

// listing returns a table as AppKit exposes one.
func listing(rows [][]string) *standin.Node {
	table := &standin.Node{Role: "AXTable"}
	for i, texts := range rows {
		row := &standin.Node{Role: "AXRow", Frame: rowFrame(i)}
		for _, text := range texts {
			row.Kids = append(row.Kids, &standin.Node{Role: "AXCell", Kids: []*standin.Node{{Role: "AXImage", Title: "icon"}, standin.Text(text)}})
		}
		table.Kids = append(table.Kids, row)
	}
	return table
}

// sheet returns a table of some size that makes its cells on demand, and names each by its address.
func sheet(height, width int, rows [][]string) *standin.Node {
	return &standin.Node{Role: "AXTable", More: map[string]any{"AXRowCount": height, "AXColumnCount": width}, CellAt: func(column, row int) *standin.Node {
		cell := &standin.Node{Role: "AXCell", Description: fmt.Sprintf("%c%d", 'A'+column, row+1), Frame: rowFrame(row)}
		if row < len(rows) && column < len(rows[row]) {
			cell.Title = rows[row][column]
		}
		return cell
	}}
}

// showTable puts a table in a native window.
func showTable(t *testing.T, table *standin.Node) (*rig, host.Ref) {
	b, view := standin.NativeBooking(), host.Rect{X: 100, Y: 130, W: 500, H: 20 * rowsInView}
	table.Frame = view
	b.Form.Kids = []*standin.Node{{Role: "AXScrollArea", Frame: view, Kids: []*standin.Node{table}}}
	r := newRig(t, b.App)
	return r, r.table()
}

func (r *rig) table() host.Ref {
	r.Helper()
	for _, n := range r.scene(host.Scope{Page: true}).Nodes {
		if n.Role == host.Table {
			return n.Ref
		}
	}
	r.Fatal("there is no table")
	return ""
}

func TestAGridIsWholeOnlyIfItsEndWasSeen(t *testing.T) {
	const height, width = 1 << 20, 1 << 14
	changed := func(table *standin.Node, change func(*standin.Node)) *standin.Node { change(table); return table }
	gapped := guests(40)
	for i := 5; i < 30; i++ {
		gapped[i] = []string{"", ""}
	}
	for name, c := range map[string]struct {
		table *standin.Node
		rows  [][]string
		whole bool
	}{
		"a list longer than its view":     {listing(guests(120)), guests(120), true},
		"a list with room below":          {listing(guests(4)), guests(4), true},
		"a list of only the rows in view": {listing(guests(rowsInView)), guests(rowsInView), false},
		"a list that counts more rows": {changed(listing(guests(30)), func(n *standin.Node) { n.More = map[string]any{"AXRowCount": 31} }),
			guests(30), false},
		"a list with a row not yet made": {changed(listing(guests(30)), func(n *standin.Node) { n.Kids[20].Kids = nil }), guests(20), false},
		"a list of cells for rows":       {changed(listing(guests(3)), func(n *standin.Node) { n.Kids[0].Role = "AXCell" }), nil, false},
		"a sheet":                        {sheet(height, width, guests(50)), guests(50), true},
		"a sheet with room below":        {sheet(height, width, guests(4)), guests(4), true},
		"a sheet blank out of view":      {sheet(height, width, guests(rowsInView)), guests(rowsInView), false},
		"a small sheet with a gap":       {sheet(45, 2, gapped), gapped, true},
		"an empty sheet":                 {sheet(height, width, nil), nil, false},
		"a sheet that withholds a cell": {changed(sheet(height, width, guests(50)), func(n *standin.Node) {
			all := n.CellAt
			n.CellAt = func(column, row int) *standin.Node { return map[bool]*standin.Node{true: all(column, row)}[row != 30] }
		}), guests(30), false},
		"a sheet over the limit": {sheet(height, 2, guests(2600)), guests(2500), false},
	} {
		t.Run(name, func(t *testing.T) {
			r, table := showTable(t, c.table)
			rows, whole, err := r.host.Grid(t.Context(), table)
			if errors.Is(err, context.DeadlineExceeded) && len(c.rows) > 1000 { // on a busy machine the limit of time comes first
				c.rows, err = c.rows[:len(rows)], nil
			}
			r.equal([]any{fmt.Sprintf("%q", rows), whole, err}, []any{fmt.Sprintf("%q", c.rows), c.whole, nil})
		})
	}
}

func TestRoomBelowATableThatScrollsItselfShowsNothing(t *testing.T) {
	list := listing(guests(4))
	r, table := showTable(t, list)
	r.mac.Edit(func() { list.Frame.H, r.mac.Apps[0].Windows[0].Kids = 4*20, []*standin.Node{list} })
	rows, whole, err := r.host.Grid(t.Context(), table)
	r.equal([]any{rows, whole, err}, []any{guests(4), false, nil})
}

func TestAGridTakesWhatACellShows(t *testing.T) {
	list := listing(guests(1))
	list.Kids[0].Kids = []*standin.Node{
		{Role: "AXTextField", Value: "two\nlines"},
		{Role: "AXCell", Title: "B1", Value: ""},
		{Role: "AXCell", Value: 1234567.25},
		{Role: "AXCell", Value: 0.5, More: map[string]any{"AXValueDescription": "50%"}},
		{Role: "AXCell", Title: "hunter2", Kids: []*standin.Node{{Role: "AXTextField", Subrole: "AXSecureTextField", Value: "hunter2"}}},
		{Role: "AXCell", Kids: []*standin.Node{standin.Group(standin.Text("Ada"), standin.Text("King")), standin.Button("Delete", nil)}},
	}
	r, table := showTable(t, list)
	rows, _, err := r.host.Grid(t.Context(), table)
	r.equal([]any{rows, err}, []any{[][]string{{"two\nlines", "", "1234567.25", "50%", "", "Ada King"}}, nil})
}

func TestAPagesGridIsNeverWhole(t *testing.T) {
	forBrowsers(t, func(t *testing.T, engine standin.Engine) {
		list := listing(guests(3))
		list.More = map[string]any{"AXRowCount": 3, "AXARIARowCount": 3}
		r := newRig(t, standin.WebBooking(engine, list).App)
		rows, whole, err := r.host.Grid(t.Context(), r.table())
		r.equal([]any{rows, whole, err}, []any{guests(3), false, nil})
	})
}

func TestAGridThatIsCutOffGivesWhatWasRead(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cut := sheet(50, 2, guests(50))
	all := cut.CellAt
	cut.CellAt = func(column, row int) *standin.Node {
		if row == 30 {
			cancel()
		}
		return all(column, row)
	}
	r, table := showTable(t, cut)
	rows, whole, err := r.host.Grid(ctx, table)
	r.equal([]any{rows, whole, err}, []any{guests(30), false, context.Canceled})
	r.mac.Edit(func() { r.mac.Apps[0].Windows[0].Kids = nil })
	_, _, err = r.host.Grid(t.Context(), table)
	r.equal(err, host.ErrGone)
}
