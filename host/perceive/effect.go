package perceive

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/leap-app/leap/host"
)

const (
	maxNewLines = 40  // kept of one action
	maxLine     = 300 // bytes; longer lines are content, not a sign that something happened
	maxFiles    = 10
	// effectWindow is how long after an action a change may still be its effect.
	effectWindow = 30 * time.Second
)

// isOutcome reports whether an effect is more than a menu opening or a number ticking.
func isOutcome(e Effect) bool { return e.Kind != MenuShown && !e.Updated }

// effects lists what changed in a gesture's app until the next gesture. acted is
// the element that the gesture went to, if any.
func (f *fuser) effects(m moment, acted *host.Element) []Effect {
	until := m.until
	if limit := m.end.Add(effectWindow); until.After(limit) {
		until = limit
	}
	var out []Effect
	was, now := m.past.windowsAt(m.start), m.past.windowsAt(until)
	find := func(windows []host.Window, id uint64) int {
		return slices.IndexFunc(windows, func(w host.Window) bool { return w.ID == id })
	}
	closed := find(now, m.window.ID) < 0
	if closed {
		out = append(out, Effect{Kind: Closed})
	}
	for _, w := range now {
		i := find(was, w.ID)
		// A window's own doing, a new one, or the one that a closed dialog leaves in front.
		if w.PID != m.window.PID || i >= 0 && w.ID != m.window.ID && !closed {
			continue
		}
		closed = closed && i < 0
		var after []*host.Scene
		var lags []time.Duration // of each
		for _, s := range m.past.shots {
			if s.window.ID == w.ID && s.scene != nil && s.start.After(m.start) && !s.end.After(until) {
				after, lags = append(after, s.scene), append(lags, max(s.start.Sub(m.end), time.Millisecond))
			}
		}
		before := m.past.sceneBefore(w.ID, m.start)
		if len(after) > 0 && f.rules.level(w, after[len(after)-1].URL) > m.level || f.rules.level(w, "") > m.level {
			continue
		}
		if i < 0 {
			out, before = append(out, Effect{Kind: Opened, Text: w.Title}), &host.Scene{}
		} else if was[i].Title != w.Title {
			out = append(out, Effect{Kind: Retitled, Text: w.Title, Was: was[i].Title})
		}
		if before != nil && before.Prompting() && len(after) > 0 && !after[len(after)-1].Prompting() {
			// The page is back, and what is new in it is what it did not show before the prompt.
			under, _ := lastWhere(m.past.shots, func(s shot) bool {
				return s.window.ID == w.ID && s.scene != nil && s.end.Before(m.start) && !s.scene.Prompting()
			})
			out, before = append(out, Effect{Kind: Vanished}), under.scene
			for i, s := range slices.Backward(after) {
				if s.Prompting() {
					after, lags = slices.Delete(after, i, i+1), slices.Delete(lags, i, i+1)
				}
			}
		}
		if before != nil && len(after) > 0 && !(m.kind == scrolling && before.Partial) {
			out = append(out, f.changes(before, after, acted)...)
			out = append(out, newLines(before, after, lags, m.past.ticking)...)
		}
	}
	return append(out, f.files(m, until)...)
}

// changes compares the structure of a window before an action with its last scene after.
func (f *fuser) changes(before *host.Scene, after []*host.Scene, acted *host.Element) (out []Effect) {
	last := after[len(after)-1]
	if last.URL != before.URL && before.URL != "" && last.URL != "" {
		out = append(out, Effect{Kind: Navigated, Text: last.URL, Was: before.URL})
	}
	add := func(e Effect) {
		if !slices.ContainsFunc(out, func(have Effect) bool { return have.Kind == e.Kind }) {
			out = append(out, e)
		}
	}
	for _, n := range last.Nodes {
		i := before.Find(n.Ref)
		switch {
		case i >= 0 && n.Role.IsText() && stateOf(n.Element) == "" && f.controls[n.Ref].last != "" && stateOf(before.Nodes[i].Element) != "":
			out = append(out, Effect{Kind: Cleared, Ref: n.Ref})
		case i >= 0 || n.Is(host.Offscreen) || before.URL != "" && !n.Is(host.Web) && before.Nodes[0].Role == host.Page && n.Role != host.Dialog && n.Role != host.MenuItem:
		case n.Role == host.MenuItem || n.Role == host.Option && before.Nodes != nil:
			add(Effect{Kind: MenuShown})
		case n.Role.HoldsValue() && (n.Is(host.Web) || last.URL == "" || last.Prompting()):
			add(Effect{Kind: FormShown})
		}
	}
	if acted != nil && acted.Role != host.MenuItem && before.Find(acted.Ref) >= 0 && last.Find(acted.Ref) < 0 && !last.Partial && (acted.Is(host.Web) || last.URL == "") {
		out = append(out, Effect{Kind: Vanished})
	}
	return out
}

// Content returns the lines of a scene that tell of what an app has done. It
// leaves out the text of menus and of a browser's own controls.
func Content(s *host.Scene) []host.Line {
	prompting := s.Prompting()
	return slices.DeleteFunc(slices.Clone(s.Lines()), func(l host.Line) bool {
		return s.Enclosing(l.Node, host.Menu, host.MenuItem) >= 0 ||
			s.URL != "" && !s.Nodes[l.Node].Is(host.Web) && !(prompting && s.Enclosing(l.Node, host.Dialog) >= 0)
	})
}

// newLines lists the text that appeared, lasting lines first.
func newLines(before *host.Scene, after []*host.Scene, lags []time.Duration, ticking map[string]bool) []Effect {
	had, shapes := map[string]int{}, map[string]bool{}
	for _, l := range Content(before) {
		had[l.Text]++
		shapes[Shape(l.Text)] = true
	}
	var out []Effect
	listed := map[string]int{}   // where in out
	versions := map[string]int{} // how many different lines had one shape
	for i, scene := range slices.Backward(after) {
		count := map[string]int{}
		for _, l := range Content(scene) {
			if count[l.Text]++; count[l.Text] <= had[l.Text] || len(l.Text) > maxLine || ticking[Shape(l.Text)] {
				continue
			}
			if at, ok := listed[l.Text]; ok {
				out[at].After = lags[i]
				continue
			}
			listed[l.Text] = len(out)
			versions[Shape(l.Text)]++
			out = append(out, Effect{Kind: Appeared, Text: l.Text, After: lags[i], Bounds: l.Bounds, Brief: i < len(after)-1, Updated: shapes[Shape(l.Text)] && had[l.Text] == 0,
				Prominent: scene.Enclosing(l.Node, host.Heading, host.Status, host.Dialog) >= 0})
		}
	}
	out = slices.DeleteFunc(out, func(e Effect) bool { return e.Brief && versions[Shape(e.Text)] > 1 })
	slices.SortStableFunc(out, func(a, b Effect) int { return rank(a) - rank(b) })
	return out[:min(len(out), maxNewLines)]
}

func rank(e Effect) int {
	switch {
	case e.Brief:
		return 2
	case !e.Prominent:
		return 1
	}
	return 0
}

// Shape returns text with each number replaced by "#".
func Shape(text string) string {
	var b strings.Builder
	inNumber := false
	for _, r := range text {
		digit := unicode.IsDigit(r)
		if !digit && !(inNumber && (r == '.' || r == ',')) {
			b.WriteRune(r)
			inNumber = false
		} else if !inNumber {
			b.WriteByte('#')
			inNumber = true
		}
	}
	return b.String()
}

// ShowsNumber reports whether a line ends in a number, however it groups the digits.
func ShowsNumber(line, number string) bool {
	bare := strings.NewReplacer(",", "", ".", "", "'", "", " ", "").Replace
	rest, ok := strings.CutSuffix(bare(line), strings.TrimLeft(bare(number), "0"))
	rest = strings.TrimRight(rest, "0")
	return ok && strings.ContainsFunc(line, unicode.IsDigit) && (rest == "" || !unicode.IsDigit(rune(rest[len(rest)-1])))
}

// files lists the files written after a gesture: those in watched folders, and
// one whose full path the person has just entered in the same window.
func (f *fuser) files(m moment, until time.Time) (out []Effect) {
	var paths []string
	for _, e := range m.past.files {
		if e.At.After(m.start) && e.At.Before(until) {
			paths = append(paths, e.Text)
		}
	}
	typed, _ := lastWhere(f.entries, func(e Entry) bool { return e.Kind == Set && e.Place.Window == m.window.ID })
	const clockGrain = 20 * time.Millisecond // file times come from a coarse clock
	for _, path := range slices.Compact(append(paths, typed.Text)) {
		if !filepath.IsAbs(path) || len(out) == maxFiles || slices.Contains(out, Effect{Kind: Wrote, Text: path}) {
			continue
		}
		if info, err := os.Stat(path); err == nil && !info.IsDir() && (slices.Contains(paths, path) || info.ModTime().After(m.start.Add(-clockGrain)) && info.ModTime().Before(until)) {
			out = append(out, Effect{Kind: Wrote, Text: path})
		}
	}
	return out
}
