package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

const hello = `{"jsonrpc":"2.0","id":"hello","method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"tester","version":"1"}}}`

func calling(id int, tool string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"_meta":{"progressToken":%[1]d}}}`, id, tool)
}

// bench is a Server with a tool that echoes, one that waits for release, and one that panics.
type bench struct {
	*Server
	offer   atomic.Pointer[Offer]
	release chan struct{}
	waiting atomic.Int32
}

func newBench() *bench {
	b := &bench{release: make(chan struct{})}
	schema := json.RawMessage(`{"type":"object","properties":{}}`)
	b.offer.Store(&Offer{Tools: []Tool{
		{Name: "echo", Schema: schema, Call: func(_ context.Context, c *Call) Result {
			return Result{Text: []string{c.Client + " " + string(c.Arguments)}}
		}},
		{Name: "panic", Schema: schema, Call: func(context.Context, *Call) Result { panic("on purpose") }},
		{Name: "wait", Schema: schema, Call: func(ctx context.Context, c *Call) Result {
			b.waiting.Add(1)
			defer b.waiting.Add(-1)
			select {
			case <-ctx.Done():
			case <-b.release:
				c.Progress(1, 2, "half")
				c.Progress(0, 2, "back")
			}
			return Result{Text: []string{"waited"}}
		}},
	}})
	b.Server = New(Options{Name: "bench", Version: "1", Offer: func() (*Offer, error) { return b.offer.Load(), nil }})
	return b
}

// peer is a client of ServeLines, within a synctest bubble.
type peer struct {
	*bench
	t     *testing.T
	in    *io.PipeWriter
	lines chan string
	ended chan error
}

func connect(t *testing.T) *peer {
	in, feed := io.Pipe()
	read, out := io.Pipe()
	p := &peer{bench: newBench(), t: t, in: feed, lines: make(chan string, 4096), ended: make(chan error, 1)}
	go func() { p.ended <- p.ServeLines(context.Background(), in, out); out.Close() }()
	go func() {
		for s := bufio.NewScanner(read); s.Scan(); {
			p.lines <- s.Text()
		}
	}()
	t.Cleanup(func() { feed.CloseWithError(io.ErrUnexpectedEOF) })
	return p
}

func (p *peer) send(lines ...string) { io.WriteString(p.in, strings.Join(lines, "\n")+"\n") }

// want checks all that has come since the last check: a line for each text, which holds it.
func (p *peer) want(texts ...string) {
	p.t.Helper()
	synctest.Wait()
	var got []string
	for len(p.lines) > 0 {
		got = append(got, <-p.lines)
	}
	for i := range max(len(got), len(texts)) {
		if len(got) != len(texts) || !strings.Contains(got[i], texts[i]) {
			p.t.Fatalf("got\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(texts, "\n"))
		}
	}
}

func TestBadLinesAreRefusedAndTheSessionGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := connect(t)
		p.send(hello, "", " \r")
		p.want(`"serverInfo"`)
		for line, want := range map[string]string{
			"hello":                           `"id":null,"error":{"code":-32700`,
			`{"jsonrpc":"2.0",`:               `"id":null,"error":{"code":-32700`,
			"\xff\x00":                        `"id":null,"error":{"code":-32700`,
			strings.Repeat("[", 100_000):      `"id":null,"error":{"code":-32700`,
			`[]`:                              `"id":null,"error":{"code":-32600`,
			`null`:                            `"id":null,"error":{"code":-32600`,
			strings.Repeat("x", MaxMessage+1): "over the limit of 16 MiB",
			calling(1, "missing"):             `"id":1,"error":{"code":-32602`,
			calling(2, "panic"):               `"id":2,"error":{"code":-32603`,

			`{"jsonrpc":"2.0","id":3,"method":"nothing"}`:                              `"id":3,"error":{"code":-32601`,
			`{"jsonrpc":"2.0","id":4,"method":"tools/call","params":7}`:                `"id":4,"error"`,
			`{"jsonrpc":"2.0","id":[],"method":"tools/call","params":{"name":"wait"}}`: `"id":null,"error":{"code":-32600`,
		} {
			p.send(line)
			p.want(want)
			p.send(calling(9, "echo") + "\r")
			p.want(`"text":"tester {}"`)
		}
		longest := calling(9, "echo")
		p.send(longest + strings.Repeat(" ", MaxMessage-len(longest)))
		p.want(`"text":"tester {}"`)
	})
}

func TestTheEndOfInputWaitsForCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := connect(t)
		io.WriteString(p.in, hello+"\n"+calling(1, "wait")) // and no line end
		p.in.Close()
		p.want(`"serverInfo"`)
		time.Sleep(2 * keepAlive)
		p.want(`"message":"Working","progress":0,`, `"progress":0.001,`)
		close(p.release)
		p.want(`"message":"half","progress":1,"progressToken":1,"total":2`, `"message":"back","progress":1.001,`, `"text":"waited"`)
		if err := <-p.ended; err != nil {
			t.Error(err)
		}
	})
}

func TestABrokenStreamCancelsCalls(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := connect(t)
		p.send(hello, calling(1, "wait"))
		p.want(`"serverInfo"`)
		io.WriteString(p.in, calling(2, "echo")) // it may be only the start of what was meant
		p.in.CloseWithError(io.ErrUnexpectedEOF)
		if err := <-p.ended; !errors.Is(err, io.ErrUnexpectedEOF) || p.waiting.Load() != 0 {
			t.Errorf("ended with %v and %d calls", err, p.waiting.Load())
		}
		p.want()
	})
}

func TestACancellationRightBehindItsRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := connect(t)
		p.send(hello, calling(1000, "wait"))
		for id := range 100 {
			p.send(calling(id, "wait"), fmt.Sprintf(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`, id))
		}
		if p.want(`"serverInfo"`); p.waiting.Load() != 1 {
			t.Errorf("%d calls go on, want the one that was not cancelled", p.waiting.Load())
		}
	})
}

func TestWaitingCallsStarveNoOther(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := connect(t)
		p.send(hello)
		for id := range maxCalls - 1 {
			p.send(calling(id, "wait"))
		}
		p.send(calling(1000, "echo"))
		p.want(`"serverInfo"`, `"id":1000,"result"`)
		p.send(calling(0, "echo"), calling(1001, "wait"), calling(1002, "echo"), `{"jsonrpc":"2.0","id":1003,"method":"ping"}`)
		p.want("already in use", `"id":1002,"error"`, `"id":1003,"result"`)
	})
}

func TestOnlyAListThatChangedIsAnnounced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := connect(t)
		p.send(hello)
		p.want(`"listChanged":true`)
		p.Refresh()
		p.want()
		tools := p.offer.Load().Tools
		p.offer.Store(&Offer{Tools: tools, Prompts: []Prompt{{Name: "new"}}})
		p.Refresh()
		p.want("notifications/prompts/list_changed")
		p.offer.Store(&Offer{Tools: tools[:1], Prompts: []Prompt{{Name: "new"}}})
		p.send(calling(1, "wait")) // a request does not wait for the next Refresh
		p.want("notifications/tools/list_changed", "not found")
	})
}

func TestTheStatelessProtocol(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const meta = `"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{},` +
			`"io.modelcontextprotocol/clientInfo":{"name":"modern","version":"1"}}`
		p := connect(t)
		p.send(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"echo","arguments":{"n":1.50},` + meta + `}}`)
		p.want(`"text":"modern {\"n\":1.50}"`)
		p.send(`{"jsonrpc":"2.0","id":2,"method":"subscriptions/listen","params":{"notifications":{"toolsListChanged":true},` + meta + `}}`)
		p.want("notifications/subscriptions/acknowledged")
		p.offer.Store(&Offer{Prompts: []Prompt{{Name: "unasked"}}})
		p.Refresh()
		p.want(`tools/list_changed","params":{"_meta":{"io.modelcontextprotocol/subscriptionId":2}`)
		if p.in.Close(); <-p.ended != nil {
			t.Error("a subscription spoilt the end of input")
		}
	})
}
