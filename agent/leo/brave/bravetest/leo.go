package bravetest

import (
	"bytes"
	_ "embed"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"text/template"
	"time"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	markup "github.com/yuin/goldmark/renderer/html"
)

//go:embed leo.html
var leoPage string

// framePage waits for its parent's script, which may come after its own.
const framePage = `<!doctype html><meta charset="utf-8"><div id="turns"></div><script>
const hello = setInterval(() => parent.postMessage({}, "*"), 50);
let version = -1;
onmessage = ({data}) => {
  clearInterval(hello);
  if (data.Version <= version) return;
  version = data.Version; turns.innerHTML = data.Turns; parent.postMessage(data, "*");
};
</script>`

// Leo is a site with the structure of Leo's page. Set the exported fields, and then call Serve.
type Leo struct {
	// Answer replies to a message. The page shows that it is generating until Answer returns.
	Answer func(*Turn)

	Input     string // "" for Leo's plain-text editor, "rich", "textarea" or "none"
	MaxLength int    // of a textarea
	Hyphen    bool   // spell test ids data-test-id
	Shadow    bool   // put the page in a shadow root
	SameSite  bool   // keep the frame in the page's process
	Stalled   bool   // the frame never finishes loading, and nor do two others
	NoButton  bool   // only Return sends
	Late      bool   // earlier turns and each sent message show only after a while, and what is typed first is lost

	URL string // set by Serve

	done          chan struct{}
	mu            sync.Mutex // guards the rest
	conversations map[string]*conversation
	got           []Message
}

// Message is what the page sent.
type Message struct{ Conversation, Text, Model string }

type conversation struct {
	turns          []string // as HTML
	busy           bool
	banner         string
	version, drawn int
}

// Turn is a reply in the making. Its methods return once the page shows the change.
type Turn struct {
	Message
	leo   *Leo
	index int // of the reply among the turns, once there is one
}

// Serve starts the site, until the test ends.
func (l *Leo) Serve(t testing.TB) *Leo {
	l.done, l.conversations = make(chan struct{}), map[string]*conversation{}
	mux := http.NewServeMux()
	mux.HandleFunc("/leo/{id...}", l.page)
	mux.HandleFunc("/state/{id}", l.state)
	mux.HandleFunc("POST /send/{id}", l.send)
	hang := func(r *http.Request) {
		select {
		case <-r.Context().Done():
		case <-l.done:
		}
	}
	mux.HandleFunc("/never", func(_ http.ResponseWriter, r *http.Request) { hang(r) })
	frame := func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/endless" {
			io.WriteString(w, "<!doctype html><p>Loading"+strings.Repeat(" ", 2048))
		} else {
			io.WriteString(w, framePage)
		}
		if l.Stalled {
			w.(http.Flusher).Flush()
			hang(r)
		}
	}
	mux.HandleFunc("/endless", frame)
	mux.HandleFunc("/entries/{id}", frame)
	server := httptest.NewServer(mux)
	t.Cleanup(func() { close(l.done); server.CloseClientConnections(); server.Close() })
	l.URL = server.URL
	return l
}

// Pages returns the text of a brave.yaml that leads to the site.
func (l *Leo) Pages() string {
	return fmt.Sprintf("leo:\n  address: '%[1]s/leo/'\n  resume: '%[1]s/leo/{conversation}'\n", l.URL)
}

// Got lists the messages so far.
func (l *Leo) Got() []Message {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.got)
}

// ID spells a test id.
func (l *Leo) ID(name string) string {
	if l.Hyphen {
		return `data-test-id="` + name + `"`
	}
	return `data-testid="` + name + `"`
}

// page opens a new conversation if it does not know the one that is asked for, as Leo does.
func (l *Leo) page(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	id := r.PathValue("id")
	if l.conversations[id] == nil {
		id = fmt.Sprintf("0a1b2c3d-0000-4000-8000-%012d", len(l.conversations))
		l.conversations[id] = &conversation{}
	}
	l.mu.Unlock()
	elsewhere := strings.Replace(l.URL, "127.0.0.1", "localhost", 1)
	frame := elsewhere + "/entries/" + id
	if l.SameSite {
		frame = "/entries/" + id
	}
	_ = template.Must(template.New("").Parse(leoPage)).Execute(w, struct {
		*Leo
		Conversation, Frame, Elsewhere string
	}{l, id, frame, elsewhere})
}

// when returns once holds, which runs under the lock, is true, or the site has closed.
func (l *Leo) when(holds func() bool) {
	for {
		l.mu.Lock()
		ok := holds()
		l.mu.Unlock()
		if ok {
			return
		}
		select {
		case <-l.done:
			return
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func (l *Leo) state(w http.ResponseWriter, r *http.Request) {
	drawn, _ := strconv.Atoi(r.FormValue("drawn"))
	if l.Late && drawn < 0 {
		time.Sleep(time.Second)
	}
	var state map[string]any
	l.when(func() bool {
		c := l.conversations[r.PathValue("id")]
		c.drawn = max(c.drawn, drawn)
		state = map[string]any{"Version": c.version, "Turns": strings.Join(c.turns, ""), "Busy": c.busy, "Banner": c.banner}
		return c.version > drawn || r.Context().Err() != nil
	})
	_ = json.NewEncoder(w).Encode(state)
}

func (l *Leo) send(_ http.ResponseWriter, r *http.Request) {
	t := &Turn{leo: l}
	_ = json.NewDecoder(r.Body).Decode(&t.Message)
	t.Conversation = r.PathValue("id")
	l.mu.Lock()
	l.got = append(l.got, t.Message)
	l.mu.Unlock()
	if l.Late {
		time.Sleep(time.Second)
	}
	t.change(func(c *conversation) {
		c.busy, c.banner = true, ""
		c.turns = append(c.turns, "<div "+l.ID("human-turn")+"><span>"+html.EscapeString(t.Text)+"</span></div>")
	})
	l.Answer(t)
	t.Busy(false)
}

func (t *Turn) change(edit func(*conversation)) {
	t.leo.mu.Lock()
	c := t.leo.conversations[t.Conversation]
	edit(c)
	c.version++
	version := c.version
	t.leo.mu.Unlock()
	t.leo.when(func() bool { return c.drawn >= version })
}

// Busy shows or hides the stop button.
func (t *Turn) Busy(busy bool) { t.change(func(c *conversation) { c.busy = busy }) }

// Banner shows some HTML above the input.
func (t *Turn) Banner(banner string) { t.change(func(c *conversation) { c.banner = banner }) }

// Hang returns when the test ends.
func (t *Turn) Hang() { <-t.leo.done }

// Say shows the reply so far, which is Markdown.
func (t *Turn) Say(markdown string) { t.Show(Render(markdown)) }

// Show shows the reply so far, which is HTML.
func (t *Turn) Show(reply string) {
	t.change(func(c *conversation) {
		if t.index == 0 {
			t.index, c.turns = len(c.turns), append(c.turns, "")
		}
		c.turns[t.index] = "<div " + t.leo.ID("assistant-turn") + "><div>" + reply + "</div><div><leo-button>Copy</leo-button><button>Regenerate</button></div></div>"
	})
}

// Render draws Markdown as Leo does. Raw HTML is text, and a code block with a language has a toolbar. It also gets line numbers.
func Render(markdown string) string {
	var out bytes.Buffer
	_ = goldmark.New(goldmark.WithExtensions(extension.Table), goldmark.WithRendererOptions(markup.WithUnsafe())).Convert([]byte(markdown), &out)
	rendered := regexp.MustCompile(`<[A-Z]+>`).ReplaceAllStringFunc(out.String(), html.EscapeString)
	block := regexp.MustCompile(`(?s)<pre><code class="language-([^"]+)">(.*?)\n?</code></pre>`)
	return block.ReplaceAllStringFunc(rendered, func(match string) string {
		part := block.FindStringSubmatch(match)
		var code strings.Builder
		for i, line := range strings.SplitAfter(part[2], "\n") {
			fmt.Fprintf(&code, `<span><span class="linenumber">%d</span><span>%s</span></span>`, i+1, line)
		}
		return `<pre><div><div><div>` + part[1] + `</div><leo-button><div>Copy</div></leo-button></div><pre><code>` + code.String() + `</code></pre></div></pre>`
	})
}
