package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"text/tabwriter"
	"time"

	"github.com/leap-app/leap/agent/transform"
)

const (
	shownExamples = 3       // a task's rule is learned from at most this many, its first
	maxTaskLine   = 8 << 20 // bytes
)

// A taskScore says how a rule learned from a task's first examples did on the others.
type taskScore struct {
	Name    string  `json:"name"`
	Copy    bool    `json:"copy"` // the file marks the task as a plain copy
	Rule    string  `json:"rule"`
	Solved  bool    `json:"solved"`
	Values  int     `json:"values"` // examples that were not shown
	Right   int     `json:"right"`
	Refused int     `json:"refused"`
	Wrong   int     `json:"wrong"`
	Unasked int     `json:"wrong_unasked"` // wrong, and no rival gave another answer
	Asked   int     `json:"asked"`         // a rival gave another answer
	Share   float64 `json:"share"`
	// ShareFromOne is the share of all but the first example that come out right when only that one is shown.
	ShareFromOne float64 `json:"share_from_one"`
	LearnMS      float64 `json:"learn_ms"`
}

type transformScores struct {
	N             int         `json:"n"`
	Solved        int         `json:"solved"`
	SolvedFromOne int         `json:"solved_from_one"`
	Tasks         []taskScore `json:"tasks"`
}

func (s transformScores) print(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "task\tright\trefused\twrong\tasked\trule")
	for _, t := range s.Tasks {
		fmt.Fprintf(table, "%s\t%d/%d\t%d\t%d\t%d\t%.100s\n", t.Name, t.Right, t.Values, t.Refused, t.Wrong, t.Asked, t.Rule)
	}
	_ = table.Flush()
	fmt.Fprintf(w, "solved %d of %d tasks (%d from one example)\n", s.Solved, s.N, s.SolvedFromOne)
}

// transformFiles learns each task from its first min(3, n-1) examples, and scores it on the others only.
func transformFiles(paths []string) (result, error) {
	if len(paths) == 0 {
		return nil, errors.New("name at least one file of tasks")
	}
	var scores transformScores
	for _, path := range paths {
		if err := scores.addFile(path); err != nil {
			return nil, err
		}
	}
	return scores, nil
}

func (s *transformScores) addFile(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	lines, before := bufio.NewScanner(f), s.N
	lines.Buffer(nil, maxTaskLine)
	for n := 1; lines.Scan(); n++ {
		line := bytes.TrimSpace(bytes.TrimPrefix(lines.Bytes(), []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if err := s.addTask(line); err != nil {
			return fmt.Errorf(`%s, line %d: %w; each line must be {"name": …, "examples": [{"in": […], "out": …}, …]}`, path, n, err)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s has a line longer than 8 MB", path)
	case err == nil && s.N == before:
		return fmt.Errorf("%s holds no tasks", path)
	default:
		return err
	}
}

func (s *transformScores) addTask(line []byte) error {
	var task struct {
		Name     string
		Identity bool
		Examples []struct {
			In  []string
			Out *string
		}
	}
	if err := json.Unmarshal(line, &task); err != nil {
		return errors.New("this is not a task in JSON")
	}
	if len(task.Examples) < 2 {
		return errors.New("a task needs two examples, one to learn from and one to check")
	}
	var examples []transform.Example
	for i, e := range task.Examples {
		if len(e.In) == 0 || e.Out == nil {
			return fmt.Errorf("example %d lacks its inputs or its output", i+1)
		}
		examples = append(examples, transform.Example{In: e.In, Out: *e.Out})
	}
	score, fromOne := scoreTask(examples, min(shownExamples, len(examples)-1)), scoreTask(examples, 1)
	score.Name, score.Copy, score.ShareFromOne = task.Name, task.Identity, fromOne.Share
	s.N, s.Tasks = s.N+1, append(s.Tasks, score)
	if score.Solved {
		s.Solved++
	}
	if fromOne.Solved {
		s.SolvedFromOne++
	}
	return nil
}

func scoreTask(examples []transform.Example, shown int) taskScore {
	start := time.Now()
	learned, _ := transform.Learn(examples[:shown]) // if there is no rule, the zero rule refuses everything
	t := taskScore{Rule: learned.Rule.String(), Values: len(examples) - shown, LearnMS: time.Since(start).Seconds() * 1000}
	for _, e := range examples[shown:] {
		out, err := learned.Rule.Apply(e.In)
		asks := err == nil && slices.ContainsFunc(learned.Rivals, func(rival transform.Rule) bool {
			other, err := rival.Apply(e.In)
			return err == nil && other != out
		})
		if asks {
			t.Asked++
		}
		switch {
		case err != nil:
			t.Refused++
		case out == e.Out:
			t.Right++
		case asks:
			t.Wrong++
		default:
			t.Wrong, t.Unasked = t.Wrong+1, t.Unasked+1
		}
	}
	t.Solved, t.Share = t.Right == t.Values, float64(t.Right)/float64(t.Values)
	return t
}
