//go:build linux

package brave

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/leo/brave/bravetest"
)

const (
	code = "package main\n\n\nfunc __init__(a, b *int) {\n\tif *a < *b && x[0] > 1 { // <b>&amp;</b>  \n        fmt.Println(\"日本語 🎉\u00a0\", `q`)\n\t}\n  \n}\n1\nCopy\n\n"
	// patch is Markdown that comes back the same.
	patch = "Here it is.\n\n<<<LEO_PATCH>>>\nFILE: /tmp/a_b/main.go\nACTION: modify\n<<<CONTENT>>>\n\n```go\n" + code + "```\n\n<<<END_LEO_PATCH>>>"
	// awkward would break a script that it was spliced into, and an editor that tidies spaces.
	awkward = "  Say `${1}` \"</script>\\\" '); alert(1); ('\n\n\tindented   twice \n日本語 🎉 <b>&amp;</b>"
)

func closed(reply string) bool { return strings.Contains(reply, "<<<END_LEO_PATCH>>>") }

func say(reply string) func(*bravetest.Turn) { return func(t *bravetest.Turn) { t.Say(reply) } }

// rig is a driver, a browser and a site.
type rig struct {
	*testing.T
	*bravetest.Leo
	driver  Driver
	browser Browser
}

func newRig(t *testing.T, port int, leo *bravetest.Leo) *rig {
	r := &rig{T: t, Leo: leo.Serve(t), driver: Driver{pace: brisk()}}
	r.browser = Browser{Port: port, Pages: pagesFile(t, leo.Pages())}
	return r
}

func (r *rig) ask(q Question) (reply, id string) {
	r.Helper()
	reply, id, err := r.driver.Ask(r.Context(), r.browser, q)
	if err != nil {
		r.Fatal(err)
	}
	return reply, id
}

func (r *rig) fails(q Question, words ...string) {
	r.Helper()
	reply, _, err := r.driver.Ask(r.Context(), r.browser, q)
	if wantError(r.T, err, words...); reply != "" {
		r.Errorf("a failure came with the reply %q", reply)
	}
}

// TestChromiumPages shares one browser, in which the person has a tab that looks like Leo's.
func TestChromiumPages(t *testing.T) {
	var loads, touches atomic.Int32
	theirs := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/touched":
			touches.Add(1)
		case "/":
			loads.Add(1)
			io.WriteString(w, `<!doctype html><textarea autofocus data-testid="leo-input"></textarea><div data-testid="assistant-turn">private</div>
				<script>for (const e of ["input", "keydown", "click", "pagehide"]) addEventListener(e, () => navigator.sendBeacon("/touched"))</script>`)
		}
	}))
	t.Cleanup(theirs.Close)
	port, _ := bravetest.Debuggable(t, theirs.URL)
	bravetest.Eventually(t, "their tab", func() bool { return bravetest.Targets(t, port, "page")[0].URL == theirs.URL+"/" && loads.Load() > 0 })
	before := bravetest.Targets(t, port, "page")
	for _, test := range []struct {
		name string
		run  func(*testing.T, int)
	}{
		{"layouts", layouts}, {"resuming", resuming}, {"pauses", pauses}, {"models", models}, {"parts", inParts}, {"rendering", rendering},
		{"banners", banners}, {"changed page", changedPage}, {"interruptions", interruptions}, {"only our tab", onlyOurTab}, {"failed searches", failedSearches},
	} {
		t.Run(test.name, func(t *testing.T) {
			test.run(t, port)
			bravetest.Eventually(t, "only their tab to be left", func() bool { return slices.Equal(bravetest.Targets(t, port, "page"), before) })
		})
	}
	if loads.Load() != 1 || touches.Load() != 0 {
		t.Errorf("their tab was loaded %d times and touched %d times", loads.Load(), touches.Load())
	}
}

func layouts(t *testing.T, port int) {
	for name, leo := range map[string]*bravetest.Leo{
		"as Leo":                     {},
		"frames that never load":     {Stalled: true, Input: "textarea", Hyphen: true},
		"one process, shadow, rich":  {SameSite: true, Shadow: true, Input: "rich", Stalled: true},
		"shadow, textarea, and keys": {Shadow: true, Input: "textarea", NoButton: true},
	} {
		t.Run(name, func(t *testing.T) {
			var apart atomic.Bool
			leo.Answer = func(turn *bravetest.Turn) {
				apart.Store(slices.ContainsFunc(bravetest.Targets(t, port, "iframe"), func(f bravetest.Target) bool { return strings.HasSuffix(f.URL, turn.Conversation) }))
				turn.Say(patch[:90])
				turn.Say(patch)
			}
			reply, id := newRig(t, port, leo).ask(Question{Text: awkward, Whole: closed})
			if want := []bravetest.Message{{Conversation: id, Text: awkward}}; !slices.Equal(leo.Got(), want) {
				t.Errorf("sent %q\nwant %q", leo.Got(), want)
			}
			if reply != patch {
				t.Errorf("got  %q\nwant %q", reply, patch)
			}
			if apart.Load() == leo.SameSite {
				t.Errorf("the frame had a process of its own: %v", apart.Load())
			}
		})
	}
}

// The same message is sent twice, and the first reply is whole and still for a second after the second is sent.
func resuming(t *testing.T, port int) {
	var turns atomic.Int32
	r := newRig(t, port, &bravetest.Leo{Late: true, Answer: func(turn *bravetest.Turn) { turn.Say(fmt.Sprint("Reply ", turns.Add(1))) }})
	q := Question{Text: "Go on", Whole: func(string) bool { return true }}
	_, q.Conversation = r.ask(q)
	if reply, id := r.ask(q); reply != "Reply 2" || id != q.Conversation || r.Got()[1].Conversation != id {
		t.Errorf("got %q in %s, having sent %q", reply, id, r.Got())
	}
	r.driver.pace.appear = 2 * time.Second
	q.Conversation = "ffffffff-0000-4000-8000-000000000000"
	if r.fails(q, r.browser.Pages); len(r.Got()) != 2 {
		t.Errorf("a message for a lost conversation went to another: %q", r.Got())
	}
}

func pauses(t *testing.T, port int) {
	r := newRig(t, port, &bravetest.Leo{Answer: func(turn *bravetest.Turn) {
		turn.Say(patch[:90])
		if turn.Text == "cut" {
			return
		}
		turn.Busy(turn.Text == "shown")
		time.Sleep(time.Second)
		turn.Say(patch)
	}})
	r.driver.pace.patience = 200 * time.Millisecond
	if reply, _ := r.ask(Question{Text: "shown"}); reply != patch {
		t.Errorf("a pause with the stop button ended the reply: %q", reply)
	}
	if reply, id := r.ask(Question{Text: "cut", Whole: closed}); !strings.Contains(reply, "<<<CONTENT>>>") || closed(reply) || id == "" {
		t.Errorf("a cut reply came as %q in %q", reply, id)
	}
	r.driver.pace.patience = time.Minute
	if reply, _ := r.ask(Question{Text: "hidden", Whole: closed}); reply != patch {
		t.Errorf("a pause before the closing marker ended the reply: %q", reply)
	}
}

func models(t *testing.T, port int) {
	r := newRig(t, port, &bravetest.Leo{Answer: say(patch)})
	for key, want := range map[string]string{"chat-basic": "chat-basic", "chat-rare": "chat-rare", `no"such']`: ""} {
		if r.driver.pace.menu = time.Minute; want == "" {
			r.driver.pace.menu = 300 * time.Millisecond
		}
		r.ask(Question{Text: "Hello", Model: key, Whole: closed})
		if got := r.Got()[len(r.Got())-1].Model; got != want {
			t.Errorf("asked for %s, and got %q", key, got)
		}
	}
}

func inParts(t *testing.T, port int) {
	text := strings.Repeat("\t\t  an indented line 🎉"+strings.Repeat(" of some length", 8)+"  \n\n", 270)
	r := newRig(t, port, &bravetest.Leo{Answer: func(turn *bravetest.Turn) {
		if _, ack, more := strings.Cut(turn.Text, "reply only: "); more {
			turn.Say(ack)
		} else {
			turn.Say(patch)
		}
	}})
	reply, id := r.ask(Question{Text: text, Whole: closed})
	var sent []string
	for _, m := range r.Got() {
		if sent = append(sent, m.Text); m.Conversation != id {
			t.Errorf("a part went to %s, not %s", m.Conversation, id)
		}
	}
	if len(sent) != 3 || joined(t, sent) != text || reply != patch {
		t.Errorf("%d parts did not carry the text, or the reply is %q", len(sent), reply)
	}
}

func rendering(t *testing.T, port int) {
	long := "```txt\n" + strings.Repeat("x", 30000) + "\n```"
	prose := "## Plan\n\nUse **this**, *that* and `a*b` from [the docs](https://example.test/x).\n\n3. One\n    - inner\n4. Two\n\n> Quoted\n\n---\n\n| a | b |\n| --- | --- |\n| 1 | `2` |"
	var shown, want []string
	for _, same := range []string{prose, long, "```\n\n  no language\n\n```", "````md\n```go\nx\n```\n````"} {
		shown, want = append(shown, bravetest.Render(same)), append(want, same)
	}
	for _, other := range [][2]string{
		{`<div><div><span>py</span><button>Copy</button></div><pre><code>if a:` + "\n" + `  b</code></pre></div>`, "```py\nif a:\n  b\n```"},
		{`<pre><code class="language-c"><div><i style="user-select:none">1</i> a</div><div><i style="user-select:none">2</i></div><div>b<br></div></code></pre>`, "```c\n a\n\nb\n```"},
		{`<style>.n::before{content:"7"}</style><pre><code><span class="n">x</span></code></pre>`, "```\nx\n```"},
		{`<p>Seen<span hidden>unseen</span><span style="visibility:hidden">unseen</span></p>`, "Seen"},
		{`<ol><li><p>Run</p><pre><code>  go test</code></pre></li></ol>`, "1. Run\n\n```\n  go test\n```"},
	} {
		shown, want = append(shown, other[0]), append(want, other[1])
	}
	r := newRig(t, port, &bravetest.Leo{Answer: func(turn *bravetest.Turn) { turn.Show(strings.Join(shown, "<p>§</p>")) }})
	reply, _ := r.ask(Question{Text: "Show", Whole: func(string) bool { return true }})
	got := strings.Split(reply, "\n\n§\n\n")
	for i := range want {
		if i >= len(got) || got[i] != want[i] {
			t.Fatalf("got  %.400q\nwant %.400q", got[min(i, len(got)-1)], want[i])
		}
	}
}

func banners(t *testing.T, port int) {
	r := newRig(t, port, &bravetest.Leo{Answer: func(turn *bravetest.Turn) {
		switch turn.Text {
		case "network":
			turn.Say("Half a rep")
			turn.Banner(`<leo-alert type="error">There was a network issue.<leo-button>Retry</leo-button></leo-alert>`)
		case "stuck":
			turn.Banner(`<p role="alert">The service is overloaded.</p>`)
			turn.Hang()
		case "limit":
			turn.Banner(`<div><h4>Response rate limit reached</h4></div>`)
		default:
			turn.Say("#### A rate limit\n\nIt is one.")
			turn.Banner(`<leo-alert type="info"><div role="alert">This conversation is long.</div></leo-alert>`)
		}
	}})
	r.fails(Question{Text: "network"}, `"There was a network issue."`)
	r.fails(Question{Text: "stuck"}, "overloaded")
	r.fails(Question{Text: "limit"}, "rate limit reached")
	if reply, _ := r.ask(Question{Text: "What is a rate limit?"}); reply != "#### A rate limit\n\nIt is one." {
		t.Errorf("got %q", reply)
	}
}

func changedPage(t *testing.T, port int) {
	r := newRig(t, port, &bravetest.Leo{Input: "textarea", MaxLength: 10, Answer: say("Hello")})
	if r.fails(Question{Text: "more than ten characters"}, "nothing was sent", "10 characters of 24", "leo.input", r.browser.Pages); len(r.Got()) != 0 {
		t.Errorf("sent %q", r.Got())
	}
	for key, limit := range map[string]*time.Duration{"input": &r.driver.pace.appear, "reply": &r.driver.pace.silence} {
		r.driver.pace = brisk()
		*limit = 2 * time.Second
		r.browser.Pages = pagesFile(t, r.Pages()+"  "+key+": '.moved'\n")
		r.fails(Question{Text: "Hi"}, "leo."+key, "`.moved`", r.browser.Pages)
	}
	r.driver.pace = brisk()
	r.browser.Pages = pagesFile(t, fmt.Sprintf("leo: {address: 'http://127.0.0.1:%d/'}", bravetest.FreePort(t)))
	r.fails(Question{Text: "Hi"}, "ERR_CONNECTION_REFUSED", "leo.address", r.browser.Pages)
}

func interruptions(t *testing.T, debugging int) {
	ctx, cancel := context.WithCancel(t.Context())
	r := newRig(t, debugging, &bravetest.Leo{Answer: func(turn *bravetest.Turn) {
		turn.Say("Half")
		for _, tab := range bravetest.Targets(t, debugging, "page") {
			if turn.Text == "close" && strings.HasSuffix(tab.URL, "/leo/") {
				_, _ = port(debugging).get(t.Context(), "/json/close/"+tab.ID)
			}
		}
		if turn.Text == "cancel" {
			cancel()
		}
		turn.Hang()
	}})
	if _, _, err := r.driver.Ask(ctx, r.browser, Question{Text: "cancel"}); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancellation gave %v", err)
	}
	r.fails(Question{Text: "close"}, errTabClosed.Error())
	r.driver.pace.reply = 2 * time.Second
	r.fails(Question{Text: "for ever"}, "leo.generating")
}

func TestChromiumClosesDuringAReply(t *testing.T) {
	port, kill := bravetest.Debuggable(t, "about:blank")
	newRig(t, port, &bravetest.Leo{Answer: func(turn *bravetest.Turn) { turn.Say("Half"); kill() }}).fails(Question{Text: "Hello"}, errBrowserClosed.Error())
}

// BenchmarkChromiumRead is one look at a page whose reply is a file of 2,000 lines.
func BenchmarkChromiumRead(b *testing.B) {
	debugging, _ := bravetest.Debuggable(b, "about:blank")
	file := "```go\n" + strings.Repeat("\tif err := step(ctx, name); err != nil {\n", 2000) + "```"
	leo := (&bravetest.Leo{Answer: say(file)}).Serve(b)
	pages, _ := loadPages("")
	pages.leo.address = leo.URL + "/leo/"
	t, err := openTab(b.Context(), port(debugging))
	if err != nil {
		b.Fatal(err)
	}
	defer t.close()
	c := &chat{visit: visit{tab: t, pace: brisk(), pages: pages, frame: pages.leo.frame}}
	if err = c.open(b.Context()); err == nil {
		_, err = c.exchange(b.Context(), "Write", nil)
	}
	for b.Loop() {
		var p *page
		if err == nil {
			p, err = c.look(b.Context())
		}
		if err != nil || p.markdown(c.read(p).replies[0], pages.leo.ignore) != file {
			b.Fatalf("the file changed, or %v", err)
		}
	}
}
