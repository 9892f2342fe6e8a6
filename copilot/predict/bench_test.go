package predict

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sys/unix"
)

// work returns an endless day: routines, a few common actions, and a tenth that never come again.
func (p *person) work() func() string {
	routine, step, n := 0, 0, 0
	return func() string {
		switch n++; p.dice.IntN(10) {
		case 0:
			return fmt.Sprintf("%0200d", n)
		case 1, 2, 3:
			return p.any(1 + p.dice.IntN(40))
		}
		if step = (step + 1) % 8; step == 0 {
			routine = p.dice.IntN(1 + p.dice.IntN(200))
		}
		return fmt.Sprint(routine, " step ", step)
	}
}

func heap() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc) / 1e6
}

// cpu returns this thread's processor time, which other programs do not add to.
func cpu(b *testing.B) time.Duration {
	var t unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t); err != nil {
		b.Fatal(err)
	}
	return time.Duration(t.Nano())
}

// BenchmarkEvent times predicting and learning one event, after a history.
func BenchmarkEvent(b *testing.B) {
	for _, history := range []int{100_000, 1_000_000} {
		b.Run(fmt.Sprint(history), func(b *testing.B) {
			before, p := heap(), newPerson(1)
			next := p.work()
			for range history {
				p.do(next())
			}
			size := heap() - before
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			var took []time.Duration
			for b.Loop() {
				action, start := next(), cpu(b)
				p.Predict(p.now)
				p.do(action)
				took = append(took, cpu(b)-start)
			}
			slices.Sort(took)
			b.ReportMetric(float64(took[len(took)*99/100].Microseconds()), "p99-cpu-µs")
			b.ReportMetric(size, "MB")
		})
	}
}

func BenchmarkRebuild100000(b *testing.B) {
	for b.Loop() {
		p := newPerson(1)
		next := p.work()
		for range 100_000 {
			p.do(next())
		}
	}
}
