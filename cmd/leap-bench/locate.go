package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/host"
)

const (
	maxRedesign     = 32 << 20 // bytes in one file
	timedCandidates = 2000
)

// redesign is one site before and after: the elements sought, and all that the new page has.
type redesign struct {
	Cases []struct {
		Old    *webElement
		Answer *int // an index into Candidates
	}
	Candidates []webElement
}

// webElement is an element as a script in its page saw it.
type webElement struct {
	Tag, ID, Name, Class, Href, Alt, Text, Near string
	Button                                      bool
	Box                                         [4]float64
	IDXPath                                     string // its path from the nearest element that has an id
}

// element keeps what accessibility would tell of w, and no more of each text than Scene.Describe does.
func (w webElement) element() host.Element {
	const maxLabel, maxNear = 120, 3 * 48
	clip := func(s string, most int) string {
		r := []rune(host.Tidy(s))
		return string(r[:min(len(r), most)])
	}
	e := host.Element{Role: w.role(), Name: clip(cmp.Or(w.Text, w.Alt), maxLabel), ID: w.ID, Class: w.Class, State: host.Web,
		Bounds: host.Rect{X: int(w.Box[0]), Y: int(w.Box[1]), W: int(w.Box[2]), H: int(w.Box[3])}}
	if e.Label = e.Name; w.Near != "" {
		e.Near = []string{clip(w.Near, maxNear)}
	}
	if e.Role == host.Link {
		e.Address = host.LinkAddress(w.Href)
	}
	if strings.EqualFold(w.Tag, "input") {
		e.Field = w.Name
	}
	if w.Button {
		e.State |= host.Pressable
	}
	if id, _, below := strings.Cut(strings.TrimPrefix(w.IDXPath, "//*[@id='"), "']/"); below {
		e.Ancestors = []string{id}
	}
	return e
}

func (w webElement) role() host.Role {
	switch strings.ToLower(w.Tag) {
	case "a":
		return host.Link
	case "button":
		return host.PushButton
	case "input":
		if w.Button {
			return host.PushButton
		}
		return host.TextField
	case "textarea":
		return host.TextArea
	case "select":
		return host.Choice
	case "h1", "h2", "h3", "h4", "h5", "h6":
		return host.Heading
	case "span", "p", "label":
		return host.Text
	case "img", "svg":
		return host.Image
	case "li", "tr":
		return host.Row
	case "td", "th":
		return host.Cell
	}
	return host.Group
}

func readRedesign(path string) (d redesign, err error) {
	f, err := os.Open(path)
	if err != nil {
		return d, err
	}
	defer f.Close()
	data, err := io.ReadAll(io.LimitReader(f, maxRedesign+1))
	if err != nil {
		return d, err
	}
	if len(data) > maxRedesign {
		return d, fmt.Errorf("%s is larger than %d MB; split it", path, maxRedesign>>20)
	}
	if err = json.Unmarshal(data, &d); err == nil && d.Cases == nil {
		err = errors.New("it has no cases")
	}
	if err != nil {
		return d, fmt.Errorf("%s is not JSON of the form {cases: [{old, answer}], candidates}: %w", path, err)
	}
	for i, c := range d.Cases {
		if c.Old == nil || c.Answer == nil || *c.Answer < 0 || *c.Answer >= len(d.Candidates) {
			return d, fmt.Errorf("%s: case %d needs an old element, and an answer that is the index of one of the %d candidates", path, i, len(d.Candidates))
		}
	}
	return d, nil
}

type locateResult struct {
	N               int     `json:"n"`
	Top1            float64 `json:"top1"`
	Acts            float64 `json:"acts"`
	Precision       float64 `json:"precision"` // 0 if it never acts
	ActsWhenRemoved float64 `json:"acts_when_removed"`
	// Millis is the median time of a search among 2,000 candidates: a page's own, repeated or cut to that number.
	Millis float64 `json:"ms_per_2000"`
}

func (r locateResult) print(w io.Writer) {
	fmt.Fprintf(w, "%d elements sought\nbest guess right    %5.1f%%\nacts                %5.1f%%\nright when it acts  %5.1f%%\nacts when removed   %5.1f%%\n2,000 candidates    %5.1f ms\n",
		r.N, 100*r.Top1, 100*r.Acts, 100*r.Precision, 100*r.ActsWhenRemoved, r.Millis)
}

// locateFiles seeks each old element on its redesigned page, and again with every right candidate removed.
func locateFiles(paths []string) (result, error) {
	var top1, acts, actsRight, actsRemoved int
	var times []time.Duration
	count := func(n *int, when bool) {
		if when {
			*n++
		}
	}
	for _, path := range paths {
		d, err := readRedesign(path)
		if err != nil {
			return nil, err
		}
		var page, crowd []host.Element
		for _, c := range d.Candidates {
			page = append(page, c.element())
		}
		for len(crowd) < timedCandidates && len(page) > 0 {
			crowd = append(crowd, page...)
		}
		for _, c := range d.Cases {
			seen, answer := c.Old.element(), *c.Answer
			right := func(i int) bool { return i == answer || page[answer].Bounds.Has(page[i].Bounds.Center()) }
			var rest []host.Element
			for i, e := range page {
				if !right(i) {
					rest = append(rest, e)
				}
			}
			guess := locate.Relocate(seen, page)
			count(&top1, right(guess.Index))
			count(&acts, guess.Sure)
			count(&actsRight, guess.Sure && right(guess.Index))
			count(&actsRemoved, locate.Relocate(seen, rest).Sure)

			start := time.Now()
			locate.Relocate(seen, crowd[:timedCandidates])
			times = append(times, time.Since(start))
		}
	}
	n := len(times)
	if n == 0 {
		return nil, errors.New("the files have no cases; give one that has")
	}
	slices.Sort(times)
	share := func(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }
	return locateResult{n, share(top1, n), share(acts, n), share(actsRight, acts), share(actsRemoved, n), times[n/2].Seconds() * 1000}, nil
}
