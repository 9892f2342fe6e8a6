//go:build linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"
	"github.com/jezek/xgb/xtest"

	"github.com/leap-app/leap/host"
)

// burstRate is how many events a second a burst has.
const burstRate = 5000

type burstResult struct {
	Rate   float64 `json:"events_per_s"` // the lower of the two bursts'
	Off    float64 `json:"record_off_median_ms"`
	On     float64 `json:"record_on_median_ms"`
	OffMax float64 `json:"record_off_max_ms"`
	OnMax  float64 `json:"record_on_max_ms"`
}

func (r burstResult) print(w io.Writer) {
	fmt.Fprintf(w, "an input's way to the page, amid %.0f events a second\n", r.Rate)
	fmt.Fprintf(w, "  Record off  %5.1f ms median, %5.1f ms at most\n  Record on   %5.1f ms median, %5.1f ms at most\n", r.Off, r.OffMax, r.On, r.OnMax)
}

func (b *bench) burst(inputs int) (r burstResult, err error) {
	b.person.Visit(b.url + "echo")
	at := b.person.Find(host.TextField, "").Center()
	var times [2][]float64
	var rates [2]float64
	for i, record := range []string{"off", "on"} {
		if err := errors.Join(b.person.Err, b.leap.Do(nil, "record", record)); err != nil {
			return r, err
		}
		ctx, stop := context.WithCancel(context.Background())
		flooded := make(chan error, 1)
		go func() { flooded <- flood(ctx, at, &rates[i]) }()
		times[i], err = b.echoTimes(inputs, at)
		if stop(); errors.Join(err, <-flooded) != nil {
			return r, errors.Join(err, errors.New("the burst could not be measured"))
		}
	}
	return burstResult{round(min(rates[0], rates[1])), median(times[0]), median(times[1]), slices.Max(times[0]), slices.Max(times[1])}, nil
}

// flood moves the pointer to and fro about a point until ctx ends, and then sets the rate that it reached.
func flood(ctx context.Context, at host.Point, rate *float64) error {
	conn, err := xgb.NewConn()
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := xtest.Init(conn); err != nil {
		return err
	}
	began, sent := time.Now(), 0
	for ; ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		for ; float64(sent) < burstRate*time.Since(began).Seconds(); sent++ {
			xtest.FakeInput(conn, xproto.MotionNotify, 0, 0, xproto.Setup(conn).DefaultScreen(conn).Root, int16(at.X+sent%9), int16(at.Y), 0)
		}
	}
	*rate = float64(sent) / time.Since(began).Seconds()
	return nil
}
