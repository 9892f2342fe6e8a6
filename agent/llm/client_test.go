package llm_test

import (
	"errors"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/llm"
	"github.com/leap-app/leap/agent/llm/llmtest"
)

type step = llmtest.Step

func both(t *testing.T, test func(*testing.T, llm.Provider)) {
	for _, p := range []llm.Provider{llm.OpenAI, llm.Anthropic} {
		t.Run(string(p), func(t *testing.T) { test(t, p) })
	}
}

func serve(t *testing.T, script ...step) *llmtest.Server {
	s := llmtest.New(script...)
	t.Cleanup(s.Close)
	return s
}

func hello() llm.Request {
	return llm.Request{Messages: []llm.Message{{Role: llm.User, Text: "hello"}}}
}

func faultOf(err error) llm.Fault {
	if e := (*llm.Error)(nil); errors.As(err, &e) {
		return e.Fault
	}
	return ""
}

func TestAReplyGoesBackWithItsResults(t *testing.T) {
	both(t, func(t *testing.T, p llm.Provider) {
		for _, form := range []step{{}, {NoIndex: true}, {Plain: true}} {
			want := []llm.Call{{ID: "a", Name: "read", Arguments: `{"path":"文件.txt"}`}, {ID: "b", Name: "read", Arguments: `{"path": oops`}}
			if form.Plain {
				want[1].Arguments = "{}"
			}
			form.Text, form.Reasoning, form.Usage = "Let me look.", "It is in a file.", &llm.Usage{Input: 30, Output: 7, Cached: 20}
			for _, c := range want {
				form.Calls = append(form.Calls, llmtest.Call{ID: c.ID, Name: c.Name, Arguments: llmtest.Arguments(c.Arguments)})
			}
			s, req := serve(t, form, step{Text: "Done"}), hello()
			req.System, req.Thinking, req.Tools = "Be brief.", true, []llm.Tool{{Name: "read", Description: "Reads.", Schema: []byte(`{"type":"object","required":["path"]}`)}}
			var text, thought string
			r, err := s.Model(p).Complete(t.Context(), req, func(d llm.Delta) { text, thought = text+d.Text, thought+d.Reasoning })
			if err != nil || r.Text != form.Text || text != r.Text || r.Reasoning != form.Reasoning || thought != r.Reasoning || r.Usage != *form.Usage || !reflect.DeepEqual(r.Calls, want) {
				t.Fatalf("%+v gave %+v, %v", form, r, err)
			}
			if got := s.Requests()[0]; got.System != req.System || !got.Thinking || !reflect.DeepEqual(got.Tools, req.Tools) || strings.Contains(got.Body, "ephemeral") != (p == llm.Anthropic) {
				t.Errorf("sent %s", got.Body)
			}
			picture := []llm.Image{{Type: "image/png", Data: []byte("png")}}
			req.Messages = append(req.Messages, r.Message, llm.Message{Role: llm.Result, CallID: "a", Images: picture})
			if _, err := s.Model(p).Complete(t.Context(), req, nil); faultOf(err) != llm.Refused {
				t.Errorf("a call with no result: %v", err)
			}
			req.Force, req.Messages = "read", append(req.Messages, llm.Message{Role: llm.Result, CallID: "b", Failed: true})
			if _, err := s.Model(p).Complete(t.Context(), req, nil); err != nil {
				t.Fatal(err)
			}
			got, at := s.Requests()[2], map[llm.Provider]int{llm.OpenAI: 4, llm.Anthropic: 2}[p]
			if back := got.Messages[1]; got.Force != "read" || back.Reasoning != form.Reasoning || (string(back.Sealed) == `"signed"`) != (p == llm.Anthropic) || !reflect.DeepEqual(got.Messages[at].Images, picture) {
				t.Errorf("sent back %s", got.Body)
			}
		}
	})
}

func TestFailuresAreClassifiedAndRetried(t *testing.T) {
	after := func(name, value string) step { return step{Status: 429, Headers: map[string]string{name: value}} }
	both(t, func(t *testing.T, p llm.Provider) {
		for _, c := range []struct {
			step  step
			fault llm.Fault
			tries int
			says  string
		}{
			{after("retry-after-ms", "2"), llm.RateLimited, 3, "tried 3 times"},
			{after("Retry-After", "3600"), llm.RateLimited, 1, "1h0m0s"},
			{after("Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)), llm.RateLimited, 1, "too long"},
			{step{Status: 500}, llm.Unavailable, 3, "500"},
			{step{Raw: ": hi\n\nevent: error\ndata: {\"error\":{\"message\":\"Overloaded\"}}\n\n"}, llm.Unavailable, 3, "Overloaded"},
			{step{Text: "half", Cut: true}, llm.Cut, 3, "broke off"},
			{step{Overflow: true}, llm.Overflow, 1, "8192"},
			{step{Status: 400, Text: "Range of input length should be [1, 30720]"}, llm.Overflow, 1, "30720"},
			{step{Status: 401, Text: "bad key 'not-a-real-one'"}, llm.Unauthorized, 1, "bad key [key]"},
			{step{Raw: "<html>"}, llm.Refused, 1, "web page"},
			{step{Text: strings.Repeat("a", 5<<20)}, llm.Refused, 1, "larger"},
		} {
			s := serve(t, c.step, c.step, c.step)
			m := s.Model(p)
			m.Main.Key = "not-a-real-one"
			if r, err := m.Complete(t.Context(), hello(), nil); faultOf(err) != c.fault || len(s.Requests()) != c.tries || !strings.Contains(err.Error(), c.says) || r.Text != "" {
				t.Errorf("want %s, %q after %d tries; got %v after %d", c.fault, c.says, c.tries, err, len(s.Requests()))
			}
		}
		stalled := serve(t, step{Text: "half", Stall: true}).Model(p)
		stalled.Stall, stalled.Retries = 50*time.Millisecond, 0
		if _, err := stalled.Complete(t.Context(), hello(), nil); faultOf(err) != llm.Stalled {
			t.Errorf("a stall gave %v", err)
		}
		shown, start := "", time.Now()
		r, err := serve(t, after("Retry-After", "0.1"), step{Text: "half", Cut: true}, step{Text: "whole"}).Model(p).Complete(t.Context(), hello(), func(d llm.Delta) {
			if shown += d.Text; d.Retry != "" {
				shown = ""
			}
		})
		if err != nil || r.Text != "whole" || shown != "whole" || time.Since(start) < 100*time.Millisecond {
			t.Errorf("got %q, showed %q, after %s: %v", r.Text, shown, time.Since(start), err)
		}
		cut := llmtest.Calling("write", `{"a":`)
		cut.Truncated = true
		if r, err := serve(t, cut).Model(p).Complete(t.Context(), hello(), nil); err != nil || !r.Truncated || r.Calls != nil {
			t.Errorf("a truncated reply: %+v, %v", r, err)
		}
	})
}

func TestFailOverRestsTheMainModel(t *testing.T) {
	both(t, func(t *testing.T, p llm.Provider) {
		main, spare := serve(t, step{Overflow: true}, step{Status: 503}, step{Status: 503}), serve(t, step{Text: "1"}, step{Text: "2"})
		m := main.Model(p)
		m.Fallback = llm.NewEndpoint(llm.Address{Provider: llm.OpenAI, URL: spare.URL, Model: "spare"}, nil)
		if _, err := m.Complete(t.Context(), hello(), nil); faultOf(err) != llm.Overflow {
			t.Errorf("an overflow gave %v", err)
		}
		for _, want := range []string{"1", "2"} {
			if r, err := m.Complete(t.Context(), hello(), nil); err != nil || r.Text != want || r.Model != "spare" || len(main.Requests()) != 3 {
				t.Errorf("got %+v, %v, after %d requests", r, err, len(main.Requests()))
			}
		}
	})
}

func TestTheKeyFollowsNoRedirect(t *testing.T) {
	both(t, func(t *testing.T, p llm.Provider) {
		other := serve(t, step{Text: "hi"})
		_, err := serve(t, step{Status: 307, Headers: map[string]string{"Location": other.URL + "/messages"}}).Model(p).Complete(t.Context(), hello(), nil)
		if faultOf(err) != llm.Refused || len(other.Requests()) > 0 {
			t.Errorf("got %v, and %d requests elsewhere", err, len(other.Requests()))
		}
	})
}

func TestRefusedOptionsAreDroppedForGood(t *testing.T) {
	s, req := serve(t, step{Status: 400, Text: "unknown field stream_options"}, step{Status: 400, Text: "it does not support thinking"},
		step{Status: 500, Text: "image input is not supported"}, step{Text: "1"}, step{Text: "2"}), hello()
	req.Thinking, req.Messages[0].Images = true, []llm.Image{{Type: "image/png", Data: []byte("png")}}
	m := s.Model(llm.OpenAI)
	m.Retries = 0
	for range 2 {
		if _, err := m.Complete(t.Context(), req, nil); err != nil {
			t.Fatal(err)
		}
	}
	if last := s.Requests()[4]; last.Thinking || strings.Contains(last.Body, "stream_options") || last.Messages[0].Images != nil || !strings.Contains(last.Messages[0].Text, "left out") {
		t.Errorf("sent %s", last.Body)
	}
}

func TestOddStreams(t *testing.T) {
	call := func(head, name, arguments string) string {
		return `{"tool_calls":[{` + head + `"function":{"name":"` + name + `","arguments":"` + arguments + `"}}]}`
	}
	const zero, same = `"index":0,`, `"index":0,"id":"x",`
	for want, deltas := range map[string][]string{
		"||a[1] a[2] ":   {call("", "a", "[1]"), call("", "a", "["), call("", "", "2]")},
		"||a[3] a[4] ":   {call(same, "a", "[3]"), call(same, "a", "[4]")},
		"||a{} b[5] ":    {call(zero, "a", ""), call(zero, "b", "[5]")},
		"||a[6] ":        {call(same, "a", "["), call(same, "a", "6]"), call(same, "a", "")},
		"||a[7] b[8] ":   {call(zero, "a", "["), call(`"index":1,`, "b", "["), call(zero, "", "7]"), call(`"index":1,`, "", "8]")},
		"||a[9] a[0] ":   {call(same, "a", ""), call(zero, "", "[9]"), call(same, "a", ""), call(zero, "", "[0]")},
		"a<b|Hi|":        {`{"content":"\n<th"}`, `{"content":"ink>a<"}`, `{"content":"b</thi"}`, `{"content":"nk>\n\n"}`, `{"content":"Hi"}`},
		"hm|<b><think>|": {`{"reasoning":"hm","content":null}`, `{"content":"<"}`, `{"content":"b><think>"}`},
	} {
		raw := strings.Repeat(": wait\n\n", 400)
		for _, d := range deltas {
			raw += `data: {"choices":[{"delta":` + d + "}]}\n\n"
		}
		r, err := serve(t, step{Raw: raw + `data:{"choices":[{"finish_reason":"stop"}]}`}).Model(llm.OpenAI).Complete(t.Context(), hello(), nil)
		got, ids := r.Reasoning+"|"+r.Text+"|", map[string]bool{"": true}
		for _, c := range r.Calls {
			got, ids[c.ID] = got+c.Name+c.Arguments+" ", true
		}
		if err != nil || got != want || len(ids) != len(r.Calls)+1 {
			t.Errorf("got %q, ids %v, %v; want %q", got, ids, err, want)
		}
	}
}

func TestEstimate(t *testing.T) {
	latin, han := llm.Estimate(llm.Message{Text: strings.Repeat("the ", 100)}), llm.Estimate(llm.Message{Text: strings.Repeat("文", 400)})
	if picture := llm.Estimate(llm.Message{Images: make([]llm.Image, 1)}); latin < 100 || latin > 130 || han < 400 || picture < 1000 {
		t.Errorf("got %d, %d and %d", latin, han, picture)
	}
}
