// Package web gives the agent web_fetch, which reads a URL and reaches a private address only with approval.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/net/http/httpproxy"

	"github.com/leap-app/leap/agent/tools"
)

const (
	// pageSize leaves room for a heading, which holds a URL.
	pageSize   = tools.MaxResult - maxURL - 1000
	cacheLife  = 5 * time.Minute
	cachePages = 32
	cacheBytes = 16 << 20
)

// Fetcher makes the tool, and holds the pages that it has lately read. The zero value is ready, and safe for concurrent use.
type Fetcher struct {
	// A test sets these.
	lookup func(ctx context.Context, network, host string) ([]netip.Addr, error)
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	limit  time.Duration

	mu    sync.Mutex
	cache []*page // oldest first
}

type arguments struct {
	URL    string `json:"url" jsonschema:"an http or https URL"`
	Select string `json:"select,omitempty" jsonschema:"for JSON, the part to return, such as items[0].name or items[*].id"`
	Offset int    `json:"offset,omitempty" jsonschema:"where to go on in a long text, as the last result said"`
	Raw    bool   `json:"raw,omitempty" jsonschema:"return the source of an HTML page instead of its readable text"`
}

// Tool returns web_fetch. It takes proxy variables from w, and saves what is not text in the folder downloads.
func (f *Fetcher) Tool(w tools.Workspace, downloads string) tools.Tool {
	const description = "Read a URL with GET, without cookies or credentials. A page comes as Markdown with its links, a long text in parts, " +
		"and anything that is not text is saved to a file. Scripts are not run."
	return tools.New("web_fetch", description, func(_ context.Context, a arguments) (tools.Action, error) {
		u, err := parseURL(nil, a.URL)
		if err != nil {
			return tools.Action{}, err
		} else if a.Offset < 0 {
			return tools.Action{}, errors.New("offset cannot be negative")
		}
		path, err := parsePath(a.Select)
		if err != nil {
			return tools.Action{}, err
		}
		given := permitFor(u)
		return tools.Action{Title: "Fetch " + u.String(), Need: given.need(), Idempotent: true,
			Do: func(ctx context.Context, ask tools.Asker) (tools.Result, error) {
				v := &visit{Fetcher: f, ask: ask, proxy: Proxy(w), permits: []permit{given}, deadline: time.Now().Add(cmp.Or(f.limit, timeLimit))}
				p, err := v.page(ctx, u, downloads, a.Offset > 0 || a.Select != "")
				if err != nil {
					return tools.Result{}, err
				}
				return p.show(a, path)
			}}, nil
	})
}

// Proxy returns a function that says which proxy, if any, a workspace's variables give a URL.
func Proxy(w tools.Workspace) func(*url.URL) (*url.URL, error) {
	get := func(name string) string { return cmp.Or(w.Getenv(name), w.Getenv(strings.ToLower(name))) }
	return (&httpproxy.Config{HTTPProxy: get("HTTP_PROXY"), HTTPSProxy: get("HTTPS_PROXY"), NoProxy: get("NO_PROXY")}).ProxyFunc()
}

// page returns a page from the cache, once the call has every permit that getting it took, or else from its server.
// One that its server or its place marks as changeable is taken from the cache only to go on reading it.
func (v *visit) page(ctx context.Context, u *url.URL, downloads string, goingOn bool) (p *page, err error) {
	if p = v.cached(u.String()); p != nil && (goingOn || !p.changeable) {
		for _, permit := range p.permits {
			if err := v.allow(ctx, fmt.Sprintf("Fetch %s, which leads to %s", u, permit.scope), permit); err != nil {
				return nil, err
			}
		}
		return p, nil
	}
	err = v.follow(ctx, u, func(final *url.URL, resp *http.Response) (err error) {
		p, err = readPage(final, resp, downloads)
		return err
	})
	if err == nil && p.file == "" && !p.failed {
		p.key, p.permits = u.String(), v.permits
		p.changeable = p.changeable || slices.ContainsFunc(p.permits, permit.private)
		v.keep(p)
	}
	return p, err
}

func (f *Fetcher) cached(key string) *page {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cache = slices.DeleteFunc(f.cache, func(p *page) bool { return time.Since(p.read) >= cacheLife })
	if i := slices.IndexFunc(f.cache, func(p *page) bool { return p.key == key }); i >= 0 {
		return f.cache[i]
	}
	return nil
}

func (f *Fetcher) keep(p *page) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cache = append(slices.DeleteFunc(f.cache, func(old *page) bool { return old.key == p.key }), p)
	size := 0
	for i, kept := range slices.Backward(f.cache) {
		if size += len(kept.source) + len(kept.text); size > cacheBytes && kept != p || len(f.cache)-i > cachePages {
			f.cache = slices.Delete(f.cache, 0, i+1)
			break
		}
	}
	time.AfterFunc(cacheLife, func() { f.cached("") }) // gives the memory back
}

func (p *page) show(a arguments, path []step) (r tools.Result, err error) {
	if p.file != "" {
		return tools.Result{Text: fmt.Sprintf("%s\nIt is not text, and was saved as %s", p.heading, p.file)}, nil
	}
	text := p.text
	switch {
	case a.Select != "" && !p.failed:
		if text, err = pick(p.source, path); err != nil {
			return r, err
		}
	case a.Raw:
		text = p.source
	}
	if a.Offset > 0 && a.Offset >= len(text) && !p.failed {
		return r, fmt.Errorf("offset %d is past the end, which is at %d", a.Offset, len(text))
	}
	from := runeStart(text, a.Offset)
	to := runeStart(text, from+pageSize)
	r = tools.Result{Text: p.heading + "\n\n" + text[from:to], Failed: p.failed}
	if to < len(text) {
		r.Text += fmt.Sprintf("\n\n[%d of %d bytes; for more, call again with offset %d]", to, len(text), to)
	}
	return r, nil
}

// runeStart is the last place, at or before i, where text can be cut.
func runeStart(text string, i int) int {
	for i = min(i, len(text)); i > 0 && i < len(text) && !utf8.RuneStart(text[i]); {
		i--
	}
	return i
}
