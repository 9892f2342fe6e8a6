package app

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/leap-app/leap/app/api"
)

// BenchmarkToolCall measures Leap's own time for each of 1,000 rounds of one turn: from the provider's reply, through
// the gate, the journal and file_read, to the last byte of the next request. The provider does not parse that.
func BenchmarkToolCall(b *testing.B) {
	const rounds, window = 1000, 100
	dir := b.TempDir()
	for n := range rounds {
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(n)), fmt.Appendf(nil, "This is line one of file %d.\n", n), 0o600); err != nil {
			b.Fatal(err)
		}
	}
	var costs []time.Duration
	var replied time.Time
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if io.Copy(io.Discard, r.Body); !replied.IsZero() {
			costs = append(costs, time.Since(replied))
		}
		delta := fmt.Sprintf(`{"tool_calls":[{"index":0,"id":"c%d","function":{"name":"file_read","arguments":"{\"path\":\"%[1]d\"}"}}]}`, len(costs))
		if len(costs) == rounds {
			delta = `{"content":"done"}`
		}
		w.Header().Set("Content-Type", "text/event-stream")
		fmt.Fprintf(w, "data: {\"choices\":[{\"delta\":%s,\"finish_reason\":\"stop\"}]}\n\ndata: [DONE]\n\n", delta)
		replied = time.Now()
	}))
	defer provider.Close()
	a, err := Open(Options{Profile: api.Profile{Home: b.TempDir(), Name: "default"}, MockOnly: true})
	if err != nil {
		b.Fatal(err)
	}
	defer a.Close()
	caller := api.Caller{Dir: dir, Env: []string{"LEAP_LLM_BASE_URL=" + provider.URL, "LEAP_LLM_MODEL=m", "LEAP_AGENT_MAX_ROUNDS=2000"}}
	for b.Loop() {
		costs, replied = nil, time.Time{}
		events, err := a.Ask(b.Context(), caller, api.AskRequest{Text: "read them all", NoInput: true})
		if err != nil {
			b.Fatal(err)
		}
		for e := range events {
			if e.Turn != nil && (!e.Turn.OK || e.Turn.ToolCalls != rounds) || e.Kind == api.ToolEnded && e.Tool.Outcome != "done" {
				b.Fatalf("%+v %+v", e.Turn, e.Tool)
			}
		}
	}
	median := func(of []time.Duration) float64 { return slices.Sorted(slices.Values(of))[len(of)/2].Seconds() * 1000 }
	first, last := median(costs[:window]), median(costs[rounds-window:])
	b.ReportMetric(first, "ms/first")
	b.ReportMetric(last, "ms/last")
	b.ReportMetric(last/first, "last/first")
}
