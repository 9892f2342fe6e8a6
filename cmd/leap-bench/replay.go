//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/cua"
	"github.com/leap-app/leap/resources/practice"
)

// replayResult is in milliseconds, but for the ratios.
type replayResult struct {
	Runs          int     `json:"runs"`
	Step          float64 `json:"step_median_ms"`
	Run           float64 `json:"run_median_ms"`
	Blind         float64 `json:"blind_median_ms"`
	Ratio         float64 `json:"run_over_blind"`
	Call          float64 `json:"cli_median_ms"`
	IdleInput     float64 `json:"input_idle_median_ms"`
	IdleWorst     float64 `json:"input_idle_max_ms"`
	TeachingInput float64 `json:"input_teaching_median_ms"`
	TeachingWorst float64 `json:"input_teaching_max_ms"`
	Delay         float64 `json:"teaching_delay_max_ms"`
	DriverRuns    int     `json:"cua_runs"`
	DriverStep    float64 `json:"cua_step_median_ms,omitempty"`
	DriverRun     float64 `json:"cua_run_median_ms,omitempty"`
	DriverRatio   float64 `json:"cua_over_native,omitempty"`
	NoDriver      string  `json:"cua_missing,omitempty"` // why there are no such runs
}

func (r replayResult) print(w io.Writer) {
	fmt.Fprintf(w, "a step with its check, median   %6.1f ms\n", r.Step)
	fmt.Fprintf(w, "a five-step leap run, median    %6.1f ms\n", r.Run)
	fmt.Fprintf(w, "the same input sent blind       %6.1f ms (the run takes %.1f times that)\n", r.Blind, r.Ratio)
	if r.NoDriver != "" {
		fmt.Fprintf(w, "the same run through cua-driver was not measured: %s\n", r.NoDriver)
	} else {
		fmt.Fprintf(w, "the same run through cua-driver %6.1f ms, %.1f ms a step (the native host is %.1f times as fast)\n", r.DriverRun, r.DriverStep, r.DriverRatio)
	}
	fmt.Fprintf(w, "a CLI call, median              %6.1f ms\n", r.Call)
	fmt.Fprintf(w, "input reaches the page, idle    %6.1f ms median, %.1f ms at worst\n", r.IdleInput, r.IdleWorst)
	fmt.Fprintf(w, "  while teaching                %6.1f ms median, %.1f ms at worst\n", r.TeachingInput, r.TeachingWorst)
	fmt.Fprintf(w, "  the most that teaching added  %6.1f ms (its worst less the idle median)\n", r.Delay)
}

func (b *bench) replay(runs int) (r replayResult, err error) {
	r.Runs = runs
	for _, part := range []func(*replayResult) error{b.teach, b.runs, b.calls, b.inputs, b.driverRuns} {
		if err := errors.Join(part(&r), b.person.Err); err != nil {
			return r, err
		}
	}
	return r, nil
}

func (b *bench) teach(*replayResult) error {
	p := b.person
	p.Find(host.PushButton, "Book")
	if err := b.leap.Do(nil, "teach", "start", "--name", "book"); err != nil {
		return err
	}
	p.Fill(host.TextField, "Name", "Ann Lee")
	p.Fill(host.TextField, "Email", "ann@example.org")
	p.Key("Tab", "Down")
	p.Click(host.Checkbox, "Vegetarian")
	p.Click(host.PushButton, "Book")
	p.See("Saved Ann Lee")
	var skill api.Skill
	if err := b.leap.Do(&skill, "teach", "stop"); err != nil || len(skill.Steps) != 5 {
		return errors.Join(err, fmt.Errorf("the demonstration gave %d steps, not 5", len(skill.Steps)))
	}
	return nil
}

// blindRest lets the browser work through blind input, which nothing else waits for.
const blindRest = 300 * time.Millisecond

func guest(n int) practice.Booking {
	return practice.Booking{Name: fmt.Sprintf("Guest%04d", n), Email: fmt.Sprintf("guest%04d@example.org", n), Ticket: "Stalls", Vegetarian: true}
}

// timings are those of some runs, and of all their steps.
type timings struct{ whole, steps []float64 }

// book times one run, which counts only if the site received its values.
func (b *bench) book(t *timings, want practice.Booking) error {
	var result api.RunResult
	before, began := len(b.site.Bookings()), time.Now()
	if err := b.leap.Do(&result, "run", "--skill", "book", "--yes", "--param", "name="+want.Name, "--param", "email="+want.Email, "--param", "ticket="+want.Ticket); err != nil {
		return err
	}
	t.whole = append(t.whole, since(began))
	for _, s := range result.StepSeconds {
		t.steps = append(t.steps, 1000*s)
	}
	if got := b.site.Bookings()[before:]; len(got) == 0 || got[len(got)-1] != want {
		return fmt.Errorf("the site received %+v, not %+v", got, want)
	}
	b.emptyForm()
	return nil
}

func (b *bench) emptyForm() {
	time.Sleep(blindRest)
	b.person.Visit(b.url)
	b.person.Find(host.PushButton, "Book")
}

// runs takes turns between Leap and xdotool. Blind input counts even when it misses.
func (b *bench) runs(r *replayResult) error {
	click := func(role host.Role, name string) string {
		at := b.person.Find(role, name).Center()
		return fmt.Sprintf("mousemove %d %d click --delay 0 1\n", at.X, at.Y)
	}
	name, email, tick, book := click(host.TextField, "Name"), click(host.TextField, "Email"), click(host.Checkbox, "Vegetarian"), click(host.PushButton, "Book")
	var native timings
	var blind []float64
	for i := range r.Runs {
		if err := b.book(&native, guest(2*i)); err != nil {
			return err
		}
		want, began := guest(2*i+1), time.Now()
		cmd := exec.Command("xdotool", "-")
		cmd.Stdin = strings.NewReader(name + "type --delay 2 " + want.Name + "\n" + email + "type --delay 2 " + want.Email + "\nkey --delay 2 Tab Down\n" + tick + book)
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("xdotool: %w: %s", err, out)
		}
		blind = append(blind, since(began))
		b.emptyForm()
	}
	r.Step, r.Run, r.Blind = median(native.steps), median(native.whole), median(blind)
	r.Ratio = round(r.Run / r.Blind)
	return nil
}

// maxDriverRuns keeps the measurement short: each takes seconds.
const maxDriverRuns = 5

// driverRuns runs the same skill through cua-driver. It comes last, so that the
// driver's process weighs on no other figure, and its start is not timed.
func (b *bench) driverRuns(r *replayResult) error {
	path, err := rig.Driver(filepath.Join(filepath.Dir(b.leap.Bin), ".."))
	if err != nil {
		if path, err = cua.Find("", nil); err != nil {
			r.NoDriver = "run `make setup`, which fetches it"
			return nil
		}
	}
	if err := errors.Join(b.leap.Do(nil, "config", "set", "host.cua_path", path), b.leap.Do(nil, "config", "set", "host.backend", "cua")); err != nil {
		return err
	}
	b.emptyForm()
	if err := b.book(new(timings), guest(2*r.Runs)); err != nil {
		return err
	}
	var driven timings
	for r.DriverRuns < min(r.Runs, maxDriverRuns) {
		r.DriverRuns++
		if err := b.book(&driven, guest(2*r.Runs+r.DriverRuns)); err != nil {
			return err
		}
	}
	r.DriverStep, r.DriverRun = median(driven.steps), median(driven.whole)
	r.DriverRatio = round(r.DriverRun / r.Run)
	return nil
}

func (b *bench) calls(r *replayResult) error {
	var times []float64
	for range r.Runs {
		began := time.Now()
		if err := b.leap.Do(nil, "skills", "list"); err != nil {
			return err
		}
		times = append(times, since(began))
	}
	r.Call = median(times)
	return nil
}

// echoTimes sends keys and clicks to the echo page's field, and returns how long each took to get there.
func (b *bench) echoTimes(inputs int, at host.Point) (times []float64, err error) {
	for i := range inputs {
		action := host.Action{Verb: host.Type, Text: "x"}
		if i%5 == 0 {
			action = host.Action{Verb: host.Click, At: at}
		}
		began := time.Now()
		if err := b.person.Eyes.Do(context.Background(), action); err != nil {
			return nil, err
		}
		select {
		case got := <-b.echoes:
			times = append(times, round(got.Sub(began).Seconds()*1000))
		case <-time.After(rig.Patience):
			return nil, errors.New("an input never reached the page")
		}
		time.Sleep(60 * time.Millisecond) // a quick typist
	}
	return times, nil
}

func (b *bench) inputs(r *replayResult) error {
	b.person.Visit(b.url + "echo")
	at := b.person.Find(host.TextField, "").Center()
	idle, err := b.echoTimes(5*r.Runs, at)
	if err != nil {
		return err
	}
	if err := b.leap.Do(nil, "teach", "start"); err != nil {
		return err
	}
	teaching, err := b.echoTimes(5*r.Runs, at)
	if err != nil {
		return err
	}
	r.IdleInput, r.IdleWorst, r.TeachingInput, r.TeachingWorst = median(idle), slices.Max(idle), median(teaching), slices.Max(teaching)
	r.Delay = round(r.TeachingWorst - r.IdleInput)
	return b.leap.Do(nil, "teach", "cancel")
}

func since(t time.Time) float64 { return time.Since(t).Seconds() * 1000 }
func round(x float64) float64   { return math.Round(x*10) / 10 }

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return round((sorted[len(sorted)/2] + sorted[(len(sorted)-1)/2]) / 2)
}
