package brave

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html"
)

const (
	maxQuery   = 4000 // characters
	maxSources = 50
)

// Source is a page that an answer draws on.
type Source struct {
	Title string `json:"title"`
	URL   string `json:"url"`
}

// Search puts a query to the ask pages of a site, and returns the answer as Markdown.
// An answer that is empty or unfinished is an error.
func (d *Driver) Search(ctx context.Context, b Browser, site, query string, deep bool) (text string, sources []Source, err error) {
	d.prepare()
	pages, err := loadPages(b.Pages)
	if err != nil {
		return "", nil, err
	}
	if query, err = typeable(query); err != nil {
		return "", nil, err
	} else if length(query) > maxQuery {
		return "", nil, fmt.Errorf("the query has %d characters; shorten it to %d", length(query), maxQuery)
	}
	if u, err := url.Parse(site); err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return "", nil, fmt.Errorf("%q is no http or https address; give one with `leap config set brave.search_url`", site)
	}
	leave, err := enter(ctx, d.searches)
	if err != nil {
		return "", nil, err
	}
	defer leave()
	p, stop, err := newLauncher(b, d.pace).headless(ctx)
	if err != nil {
		return "", nil, err
	}
	defer stop()
	if text, sources, err = searchAt(ctx, p, pages, d.pace, site, query, deep); err != nil {
		err = cmp.Or(ctx.Err(), err) // a cancellation also shows as a closed browser
	}
	return text, sources, err
}

// searchAt searches in a new tab of the browser at a port.
func searchAt(ctx context.Context, p port, pages pages, pace pace, site, query string, deep bool) (string, []Source, error) {
	t, err := openTab(ctx, p)
	if err != nil {
		return "", nil, err
	}
	defer t.close()
	v := &visit{tab: t, pace: pace, pages: pages}
	path, limits := pages.search.quick, pace.quick
	if deep {
		path, limits = pages.search.deep, pace.deep
	}
	if err := v.query(ctx, strings.TrimRight(site, "/")+path, query); err != nil {
		return "", nil, err
	}
	return v.answer(ctx, query, limits)
}

// query opens a search page, and types the query unless the address carries it.
func (v *visit) query(ctx context.Context, address, query string) error {
	if err := v.navigate(ctx, strings.ReplaceAll(address, "{query}", url.QueryEscape(query))); err != nil {
		return fmt.Errorf("%w; check the network and the setting brave.search_url", err)
	}
	input, typed := v.pages.search.input, !strings.Contains(address, "{query}")
	ok, err := v.watch(ctx, v.appear, func(p *page) (bool, error) {
		if err := v.obstacle(p); err != nil {
			return false, err
		}
		var status int
		if v.run(ctx, p.facts[p.root], statusScript, &status) == nil && status >= 400 {
			return false, fmt.Errorf("the search page answered %d %s; try again later", status, http.StatusText(status))
		}
		return !typed || p.field(input) != nil, nil
	})
	if err != nil || !typed {
		return err
	} else if !ok {
		return v.pages.missing(input, "the search page has nowhere to type")
	}
	if err := v.fill(ctx, input, query); err != nil {
		return err
	}
	return v.submit(ctx, selector{})
}

// obstacle returns an error if the page shows a CAPTCHA or a failure.
func (v *visit) obstacle(p *page) error {
	s := &v.pages.search
	u, _ := url.Parse(p.addresses[0]) // look has parsed it
	answer := p.last(s.answer)
	// An answer about CAPTCHAs may have a heading with such an id.
	challenge := func(n *html.Node) bool {
		return answer == nil || !within(n, s.answer) || inner(n, tag("form", "iframe", "button")) != nil
	}
	if strings.Contains(u.Path, "captcha") || slices.ContainsFunc(p.all(s.captcha), challenge) {
		return errors.New("the search page asks for a CAPTCHA, which Leap does not solve; try again later, or search in your own browser")
	}
	for _, n := range p.all(s.failure) {
		if text := p.line(n, s.ignore); text != "" {
			return fmt.Errorf("the search failed (the page says %.300q); try again later", text)
		}
	}
	return nil
}

// answer waits until the page has an answer that no longer changes.
func (v *visit) answer(ctx context.Context, query string, pace search) (text string, sources []Source, err error) {
	s := &v.pages.search
	var still stillness
	ok, err := v.watch(ctx, pace.limit, func(p *page) (bool, error) {
		if err := v.obstacle(p); err != nil {
			return false, err
		}
		text, sources = "", v.sources(p)
		if n := p.last(s.answer); n != nil {
			text = withoutEcho(p.markdown(n, s.ignore), query)
		}
		first, _, _ := strings.Cut(text, "\n")
		last := text[strings.LastIndexByte(text, '\n')+1:]
		busy := p.last(s.generating) != nil || s.placeholder.MatchString(strings.TrimSpace(first)) || s.placeholder.MatchString(strings.TrimSpace(last))
		quiet := still.see(fmt.Sprint(text, sources), busy)
		if text == "" && quiet >= v.silence {
			return false, v.pages.missing(s.answer, "the search page gave no answer")
		}
		return text != "" && quiet >= pace.still, nil
	})
	if !ok && err == nil {
		err = v.pages.missing(s.generating, fmt.Sprintf("the search had not finished after %v", pace.limit))
	}
	if err != nil {
		return "", nil, err
	}
	return text, sources, nil
}

// withoutEcho drops the lines with which a page repeats the query above its answer.
func withoutEcho(text, query string) string {
	rest := strings.TrimLeft(text, "#> \t\n")
	for word := range strings.FieldsSeq(query) {
		var ok bool
		if rest, ok = strings.CutPrefix(strings.TrimLeft(rest, " \t\n"), word); !ok {
			return strings.TrimSpace(text)
		}
	}
	if line, _, _ := strings.Cut(rest, "\n"); strings.TrimSpace(line) != "" {
		return strings.TrimSpace(text)
	}
	return strings.TrimSpace(rest)
}

// sources lists the links to other sites, each once. They count even if they are folded away.
func (v *visit) sources(p *page) (sources []Source) {
	s := &v.pages.search
	for n := range p.root.Descendants() {
		if n.Type != html.ElementNode || !s.source.Match(n) {
			continue
		}
		href, _ := attribute(n, "href")
		u, err := url.Parse(href)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.Host == v.host {
			continue
		}
		hint, _ := attribute(n, "title")
		title := strings.Join(strings.Fields(verbatim(n, s.ignore.Match)), " ")
		if strings.Trim(title, "[]0123456789") == "" { // a citation's number
			title = cmp.Or(hint, u.Host)
		}
		if i := slices.IndexFunc(sources, func(known Source) bool { return known.URL == href }); i < 0 && len(sources) < maxSources {
			sources = append(sources, Source{title, href})
		} else if i >= 0 && sources[i].Title == u.Host {
			sources[i].Title = title
		}
	}
	return sources
}
