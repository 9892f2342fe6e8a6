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

// BenchmarkEvent times predicting and learning one event, after 100,000 events and after a million. The two engines
// take turns, so that both meet the same load.
func BenchmarkEvent(b *testing.B) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	type history struct {
		name   string
		events int
		person *person
		next   func() string
		size   float64
		took   []time.Duration
	}
	histories := []*history{{name: "100k", events: 100_000}, {name: "1M", events: 1_000_000}}
	for _, h := range histories {
		before := heap()
		h.person = newPerson(1)
		h.next = h.person.work()
		for range h.events {
			h.person.do(h.next())
		}
		h.size = heap() - before
	}
	for b.Loop() {
		for _, h := range histories {
			action, start := h.next(), cpu(b)
			h.person.best()
			h.person.do(action)
			h.took = append(h.took, cpu(b)-start)
		}
	}
	for _, h := range histories {
		slices.Sort(h.took)
		b.ReportMetric(float64(h.took[len(h.took)*99/100].Microseconds()), h.name+"-p99-cpu-µs")
		b.ReportMetric(h.size, h.name+"-MB")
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
