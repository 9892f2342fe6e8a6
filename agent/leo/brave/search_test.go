//go:build linux

package brave

import (
	"context"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/leo/brave/bravetest"
	"github.com/leap-app/leap/agent/tools"
)

// searcher returns a browser for searches. None of them may leave a process or a file behind.
func searcher(t *testing.T) Browser {
	b := Browser{Path: bravetest.Program(t), Pages: filepath.Join(t.TempDir(), "brave.yaml")}
	var started []int
	temporary, err := os.MkdirTemp("", "t") // short, for a socket
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", temporary)
	b.Workspace = tools.Workspace{Dir: "/", Env: os.Environ(), Started: func(pid int) { started = append(started, pid) }}
	t.Cleanup(func() {
		defer os.RemoveAll(temporary)
		if left, _ := os.ReadDir(temporary); len(left) > 0 || len(started) == 0 {
			t.Errorf("%d browsers left %v", len(started), left)
		}
		for _, pid := range started {
			if command := (launcher{}).commandLine(t.Context(), pid); strings.Contains(command, temporary) {
				t.Errorf("%s still runs", command)
			}
		}
	})
	return b
}

func TestChromiumSearches(t *testing.T) {
	const query = `C++ & "Go" #1 100% 日本語?`
	site := bravetest.Search(t, func(got string, deep bool, show func(string)) {
		if got != query {
			t.Errorf("the page got %q", got)
		}
		waiting, kind := `<div class="ask-center-content"><h1>`+got+`</h1><p>Searching the web…</p></div>`, "Quick"
		if deep {
			waiting, kind = `<div class="ask-center-content streaming"><p>Half an answer.</p></div>`, "Deep"
		}
		show(waiting)
		time.Sleep(time.Second)
		show(`<div class="ask-center-content"><h1>` + got + `</h1><h2 id="captcha">` + kind + `</h2><p>Both compile.<a href="https://go.test/a">1</a></p>` + bravetest.Render("```go\n\tx := 1\n```") +
			`</div><div class="sources" hidden><a href="https://go.test/a">The Go site</a><a href="https://c.test/">[2]</a><a href="/search">More</a><a href="javascript:void 0">x</a></div>`)
	})
	d, b := Driver{pace: brisk()}, searcher(t)
	for kind, deep := range map[string]bool{"Quick": false, "Deep": true} {
		text, sources, err := d.Search(t.Context(), b, site+"/", query, deep)
		if want := "## " + kind + "\n\nBoth compile.[1](https://go.test/a)\n\n```go\n\tx := 1\n```"; text != want || err != nil {
			t.Errorf("got %q, %v\nwant %q", text, err, want)
		}
		if want := []Source{{"The Go site", "https://go.test/a"}, {"c.test", "https://c.test/"}}; !slices.Equal(sources, want) {
			t.Errorf("the sources are %q", sources)
		}
	}
	log, _ := os.ReadFile(b.Path + ".log")
	if flags := string(log); !strings.Contains(flags, "--disable-background-networking") || strings.Contains(flags, "--no-sandbox") != (os.Geteuid() == 0) {
		t.Errorf("the browser was started with %s", flags)
	}
}

// The failures of a page need no browser each.
func failedSearches(t *testing.T, debugging int) {
	site := bravetest.Search(t, func(query string, _ bool, show func(string)) {
		show(map[string]string{
			"robot":   `<div id="pow-captcha"><button>I'm not a robot</button></div>`,
			"empty":   `<div class="ask-center-content"><h1>empty</h1></div>`,
			"endless": `<div class="ask-center-content" aria-busy="true">Half an answer.</div>`,
			"broken":  `<div class="ask-center-content">Half an answer.</div><p role="alert">Something went wrong.</p>`,
		}[query])
	})
	limited := port(serve(t, func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "Slow down", http.StatusTooManyRequests) })).address("http", "")
	for query, want := range map[string]string{"robot": "CAPTCHA", "empty": "search.answer", "endless": "had not finished after 1s", "broken": "Something went wrong.", "limit": "429 Too Many Requests"} {
		pace, site := brisk(), site
		switch query {
		case "empty":
			pace.silence = 500 * time.Millisecond
		case "endless":
			pace.quick.limit = time.Second
		case "limit":
			site = limited
		}
		pages, _ := loadPages("")
		text, _, err := searchAt(t.Context(), port(debugging), pages, pace, site, query, false)
		if wantError(t, err, want); text != "" {
			t.Errorf("a failure came with the answer %q", text)
		}
	}
}

func TestChromiumEndsWithACancelledSearch(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	site := bravetest.Search(t, func(string, bool, func(string)) { cancel() })
	if _, _, err := new(Driver).Search(ctx, searcher(t), site, "Go", false); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestABrowserThatEndsAtOnceIsQuoted(t *testing.T) {
	b := Browser{Path: filepath.Join(t.TempDir(), "browser")}
	bravetest.Write(t, b.Path, "#!/bin/sh\necho 'libnss3.so is missing' >&2\n")
	_, _, err := new(Driver).Search(t.Context(), b, "http://127.0.0.1", "Go", false)
	wantError(t, err, "libnss3.so is missing", "brave.path")
}

func TestOnlyTwoSearchesRunAtOnce(t *testing.T) {
	started := make(chan int, 3)
	b := Browser{Path: filepath.Join(t.TempDir(), "browser"), Workspace: tools.Workspace{Started: func(pid int) { started <- pid }}}
	bravetest.Write(t, b.Path, "#!/bin/sh\nexec /bin/sleep 60\n")
	var d Driver
	search := func(ctx context.Context) error {
		_, _, err := d.Search(ctx, b, "http://127.0.0.1", "Go", false)
		return err
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	for range 2 {
		go func() { ended <- search(ctx) }()
		<-started
	}
	third, stop := context.WithTimeout(ctx, 200*time.Millisecond)
	defer stop()
	if err := search(third); !errors.Is(err, context.DeadlineExceeded) || len(started) > 0 {
		t.Errorf("a third search did not wait: %v", err)
	}
	cancel()
	for range 2 {
		if err := <-ended; !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}
