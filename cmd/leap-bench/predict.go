package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/leap-app/leap/copilot/predict"
)

const (
	confident  = 0.8
	maxLogLine = 8 << 20 // bytes
)

// predictScores pools every event of every file. One for which there was no guess counts as a miss.
type predictScores struct {
	N           int     `json:"n"`
	Top1        float64 `json:"top1"`
	Top3        float64 `json:"top3"`
	Precision80 float64 `json:"precision_80"`
	Coverage80  float64 `json:"coverage_80"`
	P99         float64 `json:"p99_us"` // of predicting an event and then learning it
}

func (s predictScores) print(w io.Writer) {
	fmt.Fprintf(w, "%d events: the first guess was right for %.1f%%, and one of the first three for %.1f%%\n", s.N, 100*s.Top1, 100*s.Top3)
	fmt.Fprintf(w, "%.1f%% had a guess of 0.8 or more, and %.1f%% of those were right\n", 100*s.Coverage80, 100*s.Precision80)
	fmt.Fprintf(w, "99%% took at most %.0f µs to predict and learn\n", s.P99)
}

// predictFiles starts each file cold, and predicts each event at the time of the one before it.
func predictFiles(paths []string) (result, error) {
	var top1, top3, sure, sureAndRight float64
	var took []time.Duration
	for _, path := range paths {
		engine, now := predict.New(), time.Time{}
		engine.IgnoreDeadlines()
		err := eachAction(path, func(ev predict.Event) {
			start := time.Now()
			guesses := engine.Predict(now)
			engine.Learn(ev)
			took, now = append(took, time.Since(start)), ev.At

			rank := slices.IndexFunc(guesses, func(g predict.Guess) bool { return g.Action == ev.Action })
			if rank == 0 {
				top1++
			}
			if rank >= 0 && rank < 3 {
				top3++
			}
			if len(guesses) > 0 && guesses[0].P >= confident {
				if sure++; rank == 0 {
					sureAndRight++
				}
			}
		})
		if err != nil {
			return nil, err
		}
	}
	slices.Sort(took)
	n := float64(len(took))
	return predictScores{len(took), top1 / n, top3 / n, sureAndRight / max(sure, 1), sure / n,
		float64(took[int(math.Ceil(0.99*n))-1]) / float64(time.Microsecond)}, nil
}

// eachAction reads a log of at least one event. Its first line tells JSON from tab-separated values.
func eachAction(path string, use func(predict.Event)) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	var parse func(string) (predict.Event, error)
	lines := bufio.NewScanner(f)
	lines.Buffer(nil, maxLogLine)
	for n := 1; lines.Scan(); n++ {
		line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
		switch {
		case line == "":
			continue
		case parse == nil && line[0] == '{':
			parse = actionFromJSON
		case parse == nil:
			parse = actionFromTSV
		}
		ev, err := parse(line)
		if err != nil {
			return fmt.Errorf("%s, line %d: %w", path, n, err)
		}
		use(ev)
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return fmt.Errorf("%s has a line longer than 8 MB", path)
	case err == nil && parse == nil:
		return fmt.Errorf("%s holds no events", path)
	default:
		return err
	}
}

func actionFromJSON(line string) (predict.Event, error) {
	var fields struct {
		T      time.Time
		Action string
	}
	if json.Unmarshal([]byte(line), &fields) != nil || fields.Action == "" {
		return predict.Event{}, errors.New(`each line must be like {"t": "2020-02-25T09:30:00Z", "action": "copy"}`)
	}
	return predict.Event{At: fields.T, Action: fields.Action}, nil
}

func actionFromTSV(line string) (predict.Event, error) {
	number, app, _ := strings.Cut(line, "\t")
	seconds, err := strconv.ParseFloat(number, 64)
	if err != nil || !(math.Abs(seconds) < 9e9) || app == "" {
		return predict.Event{}, errors.New("each line must be the seconds since a Monday 00:00, a tab and an app")
	}
	monday := time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	return predict.Event{At: monday.Add(time.Duration(seconds * float64(time.Second))), Action: app}, nil
}
