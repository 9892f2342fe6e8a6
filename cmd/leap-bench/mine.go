package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/leap-app/leap/copilot/mine"
)

const maxMinedLine = 8 << 20 // bytes

type minedRoutine struct {
	Count   int      `json:"count"`
	Spans   [][2]int `json:"spans"` // first and last line, counted from 0
	Actions []string `json:"actions"`
}

type minedRoutines struct {
	Routines []minedRoutine `json:"routines"`
}

func (m minedRoutines) print(w io.Writer) {
	if len(m.Routines) == 0 {
		fmt.Fprintln(w, "no routines")
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "count\tsteps\tactions")
	for _, r := range m.Routines {
		fmt.Fprintf(table, "%d\t%d\t%.100q\n", r.Count, len(r.Actions), strings.Join(r.Actions, ", "))
	}
	_ = table.Flush()
}

// mineFile finds the routines in one log. Blank lines hold no event, but count in spans.
func mineFile(paths []string) (result, error) {
	if len(paths) != 1 {
		return nil, errors.New("mine takes one file, since spans are its line numbers")
	}
	f, err := os.Open(paths[0])
	if err != nil {
		return nil, err
	}
	defer f.Close()
	var events []mine.Event
	var lineOf []int
	lines := bufio.NewScanner(f)
	lines.Buffer(nil, maxMinedLine)
	for n := 0; lines.Scan(); n++ {
		line := strings.TrimPrefix(lines.Text(), "\ufeff")
		if strings.TrimSpace(line) == "" {
			continue
		}
		e, ok := minedEvent(line)
		if !ok {
			return nil, fmt.Errorf(`%s, line %d: each line must be {"action": "…"}, or seconds, a tab and an action`, paths[0], n+1)
		}
		events, lineOf = append(events, e), append(lineOf, n)
	}
	if err := lines.Err(); errors.Is(err, bufio.ErrTooLong) {
		return nil, fmt.Errorf("%s has a line longer than 8 MB", paths[0])
	} else if err != nil {
		return nil, err
	}
	mined := minedRoutines{Routines: []minedRoutine{}}
	for _, r := range mine.Find(events) {
		out := minedRoutine{Count: len(r.Spans), Actions: r.Actions}
		for _, s := range r.Spans {
			out.Spans = append(out.Spans, [2]int{lineOf[s.First], lineOf[s.Last]})
		}
		mined.Routines = append(mined.Routines, out)
	}
	return mined, nil
}

// minedEvent reads a line of either format. In JSON, a time that is absent or unreadable is zero.
func minedEvent(line string) (e mine.Event, ok bool) {
	if !strings.HasPrefix(strings.TrimSpace(line), "{") {
		first, action, _ := strings.Cut(line, "\t")
		seconds, err := strconv.ParseFloat(strings.TrimSpace(first), 64)
		return mine.Event{At: minedTime(seconds), Action: action}, err == nil && action != ""
	}
	var fields struct {
		Action string
		T      any
	}
	if err := json.Unmarshal([]byte(line), &fields); err != nil {
		return e, false
	}
	switch t := fields.T.(type) {
	case string:
		e.At, _ = time.Parse(time.RFC3339Nano, t)
	case float64:
		e.At = minedTime(t)
	}
	e.Action = fields.Action
	return e, e.Action != ""
}

func minedTime(seconds float64) time.Time {
	if math.IsNaN(seconds) || math.Abs(seconds) > 1e11 {
		return time.Time{}
	}
	return time.UnixMilli(int64(seconds * 1000))
}
