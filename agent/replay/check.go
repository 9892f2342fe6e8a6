package replay

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/world"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const (
	// staleWait is how long a sign that was there before the step gets to be renewed or replaced.
	staleWait = time.Second
	// A message gets longer, since it may be a toast that is about to fade.
	staleMessageWait = 3 * time.Second
	// secondLook is how long an app gets to take back a result that it may have shown before its server agreed.
	secondLook = 700 * time.Millisecond
	// blindWait is how long an app gets to object to a step that has nothing to be checked by.
	blindWait = 200 * time.Millisecond
)

// state is how things stand at one time, as far as a step's signs care.
type state struct {
	windows []host.Window
	scene   *host.Scene // of the window in which effects show; nil if there is none
	files   map[string]time.Time
}

// start is the state just before a step.
type start struct {
	state
	view   view
	copies int
}

// verdict is how a sign stands.
type verdict int

const (
	absent verdict = iota
	stale          // it holds, but it did before the step, so it proves nothing
	fresh
)

func (r *run) baseline(st *skill.Step, v view) (s start, err error) {
	s = start{state{scene: v.scene, files: r.files(st)}, v, r.watch.copyCount()}
	if len(st.Expect) == 0 && !r.commits(st) {
		return s, nil
	}
	if s.windows, err = r.Desktop.Windows(r.ctx); err != nil {
		return s, err
	}
	if v.scene.Partial { // taking the focus may have scrolled other text into view
		s.scene, err = r.Desktop.Scene(r.ctx, v.window(), r.scope(st, false))
	}
	if !v.scene.Prompting() {
		r.lastPage = s.scene
	} else if r.lastPage != nil && r.lastPage.Window.ID == v.window().ID {
		s.scene = r.lastPage // the page will be back, and must not pass for new
	}
	// When a dialog closes, what it did shows in the window under it.
	if st.Expects(skill.Closes) && (st.Expects(skill.Shows) || st.Expects(skill.Page)) {
		if i := slices.IndexFunc(s.windows, func(w host.Window) bool { return w.PID == v.window().PID && w.ID != v.window().ID }); i >= 0 {
			s.scene, err = r.Desktop.Scene(r.ctx, s.windows[i], host.Scope{Page: true})
		}
	}
	return s, r.explain(st, err)
}

// files returns the time of each file that fits what the step is expected to write.
func (r *run) files(st *skill.Step) map[string]time.Time {
	times := map[string]time.Time{}
	for _, e := range st.Expect {
		if e.Sign != skill.Writes {
			continue
		}
		path, fits := e.Text.Expand(r.known), e.Text.Pattern(r.known)
		paths := []string{path}
		if strings.Contains(path, "…") {
			entries, _ := os.ReadDir(filepath.Dir(path)) // a folder that is not there has no such file
			for _, entry := range entries {
				paths = append(paths, filepath.Join(filepath.Dir(path), entry.Name()))
			}
		}
		for _, p := range paths {
			if info, err := os.Stat(p); err == nil && fits(p) {
				times[p] = info.ModTime()
			}
		}
	}
	return times
}

// observe reads the state after a step.
func (r *run) observe(st *skill.Step, before start, deep bool) (now state, err error) {
	now.files = r.files(st)
	if now.windows, err = r.Desktop.Windows(r.ctx); err != nil {
		return now, err
	}
	own := before.view.window()
	i := slices.IndexFunc(now.windows, func(w host.Window) bool { // front to back: a new window, its own, or the one under it
		return w.PID == own.PID && (w.ID == own.ID || !hasWindow(before.windows, w.ID) || !hasWindow(now.windows, own.ID))
	})
	if i < 0 {
		return now, nil
	}
	now.scene, err = r.Desktop.Scene(r.ctx, now.windows[i], r.scope(st, deep && now.windows[i].ID == own.ID && st.In.Origin != ""))
	if errors.Is(err, host.ErrNoElements) && now.windows[i].ID != own.ID && !st.Expects(skill.Fields) && !st.Expects(skill.Shows) {
		now.scene, err = &host.Scene{Window: now.windows[i]}, nil
	}
	return now, err
}

func hasWindow(windows []host.Window, id uint64) bool {
	return slices.ContainsFunc(windows, func(w host.Window) bool { return w.ID == id })
}

// check waits for all that must follow a step, and says what it saw.
func (r *run) check(i int, st *skill.Step, before start) (seen string, err error) {
	if st.Into != "" && st.Do != skill.Read {
		if err := r.takeCopy(st, before); err != nil {
			return "", err
		}
	}
	if len(st.Expect) == 0 && !r.commits(st) {
		return "", nil
	}
	if len(st.Expect) == 0 {
		r.awaitQuiet(blindWait)
	}
	began, wasAbsent := time.Now(), make([]bool, len(st.Expect))
	// Out of view, a line counts only if it is known to be new: all of the page
	// was read before the step, or the line has this run's values in it.
	mayLookFar := !before.scene.Partial || !slices.ContainsFunc(st.Expect, func(e skill.Expect) bool { return e.Sign == skill.Shows && len(e.Text.Names()) == 0 })
	var refusal error
	var said []host.Line // the latest news, which may have faded since
	var heldSince time.Time
	var now state
	var took time.Duration // until all was first seen
	predicted := r.World.Predict(world.StepAction(st))
	err = r.await(predicted.Timeout(r.Timeouts.Effect)+secondLook, func() (err error) {
		now, err = r.observe(st, before, mayLookFar && time.Since(began) > blindWait)
		if err != nil {
			return err
		}
		var missing, proofs, old []string
		// stated says that the app has announced the outcome; staleMessage, that it had before.
		stated, staleMessage, echoed := false, false, false
		for n, e := range st.Expect {
			switch v, proof := r.judge(e, before, now); {
			case v == absent:
				wasAbsent[n], missing = true, append(missing, e.Describe(r.known))
			case v == fresh || wasAbsent[n]:
				bare := e.Sign == skill.Shows && !strings.ContainsFunc(e.Text.Words(), unicode.IsLetter)
				proofs, echoed = append(proofs, proof), echoed || e.Sign == skill.Shows
				stated = stated || !bare && e.Sign != skill.Clears && e.Sign != skill.Gone
			case e.Sign == skill.Shows || e.Sign == skill.Title || len(st.Expect) == 1:
				old, staleMessage = append(old, proof), staleMessage || e.Sign == skill.Shows
			}
		}
		wait := staleWait
		if staleMessage && !stated && !echoed { // a form is emptied whether or not it was accepted
			proofs, wait = nil, min(staleMessageWait, r.Timeouts.Effect)
		}
		news := r.news(st, before, now)
		if len(news) > 0 {
			said = news
		}
		failure := func(expected string) error {
			heldSince = time.Time{}
			return unmet("that "+expected, "%s", describeChange(before, now, said))
		}
		if len(missing) == 0 {
			took = cmp.Or(took, time.Since(began))
		}
		switch {
		case len(missing) > 0 && r.asksMore(i, before, now):
			return nil // the next step answers, and is checked
		case len(missing) > 0:
			for n, e := range st.Expect {
				if v, _ := r.judge(e, before, now); e.Sign == skill.Shows && v == absent && time.Since(began) > changeGrace && !r.objects(now, news) {
					r.reword(st, n, news)
				}
			}
			return failure(strings.Join(missing, " and "))
		case r.commits(st) && r.objects(now, news):
			refusal = failure("the app accepts it")
			return nil
		case len(old) > 0 && time.Since(began) < wait, len(old) > 0 && len(news) > 0 && len(proofs) == 0:
			return failure(skill.Quote(old[0]) + " appears anew")
		case len(proofs) == 0 && len(old) > 0:
			r.unverified = fmt.Sprintf("step %d was done, but %s was showing before it, so that does not confirm it", i+1, skill.Quote(old[0]))
		case len(proofs) == 0 && (r.Skill.Unchecked(i) || len(st.Expect) > 0 || !st.Commits):
			r.unverified = fmt.Sprintf("step %d was done, but the demonstration showed nothing by which to check it", i+1)
		case len(proofs) > 0 && !stated && r.commits(st) && st.In.Origin != "":
			if heldSince = cmp.Or(heldSince, time.Now()); time.Since(heldSince) < secondLook {
				return unmet("that the result lasts", "it only for a moment")
			}
		}
		seen = strings.Join(proofs, "; ")
		if now.scene != nil && !now.scene.Window.Dialog {
			r.windows[st.In.App] = now.scene.Window.ID
		}
		return nil
	})
	if errors.Is(err, host.ErrHung) {
		return "", fmt.Errorf("%w; the step may still take effect, so look before you run it again", err)
	}
	if err == nil && refusal == nil && took > 0 {
		r.reflect(st, predicted, before, now, took)
	}
	return seen, afterActing(r.explain(st, errors.Join(err, refusal)))
}

// takeCopy waits for the step to copy something, and keeps the text.
func (r *run) takeCopy(st *skill.Step, before start) error {
	return afterActing(r.await(r.Timeouts.Find, func() error {
		if r.watch.copyCount() == before.copies {
			return unmet("text to be copied", "the clipboard stay as it was")
		}
		clip, err := r.Desktop.Clipboard(r.ctx)
		if r.known[st.Into] = strings.TrimSpace(clip.Text); err == nil && r.known[st.Into] == "" {
			return unmet("text to be copied", "something else, or a secret, on the clipboard")
		}
		return err
	}))
}

// judge says how one sign stands, and what was seen of it.
func (r *run) judge(e skill.Expect, before start, now state) (verdict, string) {
	when := func(holds, before bool) verdict {
		switch {
		case !holds:
			return absent
		case before:
			return stale
		}
		return fresh
	}
	fits, own, said := e.Text.Pattern(r.known), before.view.window(), e.Describe(r.known)
	switch e.Sign {
	case skill.Closes:
		return when(!hasWindow(now.windows, own.ID), false), said
	case skill.Opens:
		return when(slices.ContainsFunc(now.windows, func(w host.Window) bool { return w.App == own.App && !hasWindow(before.windows, w.ID) && fits(w.Title) }), false), said
	case skill.Writes:
		for path, at := range now.files {
			if was, existed := before.files[path]; fits(path) && (!existed || !at.Equal(was)) {
				return fresh, "wrote " + path
			}
		}
		return absent, said
	}
	if now.scene == nil {
		return absent, said
	}
	switch e.Sign {
	case skill.Title:
		for _, w := range now.windows {
			i := slices.IndexFunc(before.windows, func(b host.Window) bool { return b.ID == w.ID })
			// A pattern that allows any name must not pass a document that is still marked unsaved.
			marked := strings.HasPrefix(w.Title, "*") && !strings.HasPrefix(string(e.Text), "*")
			if w.PID == own.PID && fits(w.Title) && !marked && (w.ID == own.ID || w.ID == now.scene.Window.ID || own.Dialog) {
				return when(true, i >= 0 && before.windows[i].Title == w.Title), w.Title
			}
		}
	case skill.Page:
		same := now.scene.URL == before.scene.URL && now.scene.Find(before.scene.Nodes[0].Ref) >= 0
		return when(fits(bareAddress(now.scene.URL)), same), bareAddress(now.scene.URL)
	case skill.Gone:
		if before.view.target.Element.Ref == "" { // it was pressed by hand
			return stale, said
		}
		return when(now.scene.Find(before.view.target.Element.Ref) < 0 || r.rowGone(before, now), false), said
	case skill.Fields:
		return when(slices.ContainsFunc(now.scene.Nodes, func(n host.Node) bool { return n.Role.HoldsValue() && before.scene.Find(n.Ref) < 0 }), false), said
	case skill.Clears:
		return when(slices.ContainsFunc(now.scene.Nodes, func(n host.Node) bool {
			i := before.scene.Find(n.Ref)
			return n.Role.IsText() && n.Value == "" && n.Length <= 0 && i >= 0 && (before.scene.Nodes[i].Value != "" || before.scene.Nodes[i].Length > 0)
		}), false), said
	case skill.Shows:
		result := absent
		for _, l := range perceive.Content(now.scene) {
			if fits(l.Text) {
				if result, said = when(true, slices.ContainsFunc(before.scene.Lines(), func(b host.Line) bool { return b.Text == l.Text && slices.Equal(b.Refs, l.Refs) })), l.Text; result == fresh {
					break
				}
			}
		}
		return result, said
	}
	return absent, said
}

// rowGone reports whether the target's row has gone though its element has been
// reused for the next row, as some pages do.
func (r *run) rowGone(before start, now state) bool {
	row := before.view.target.Element.Row
	return row != "" && (!before.view.target.Element.Loose || before.view.byRow) && now.scene.Describe(now.scene.Find(before.view.target.Element.Ref)).Row != row
}

// news lists the lines that have appeared and that the step does not expect, leaving out clocks and counters.
func (r *run) news(st *skill.Step, before start, now state) (lines []host.Line) {
	if now.scene == nil {
		return nil
	}
	had := map[string]bool{}
	for _, l := range before.scene.Lines() {
		had[perceive.Shape(l.Text)] = true
	}
	if before.scene.Partial && !now.scene.Partial && now.scene.URL == before.scene.URL {
		return nil // most of the page is being read for the first time
	}
	if now.scene.Window.ID != before.scene.Window.ID && hasWindow(before.windows, now.scene.Window.ID) {
		return nil // the window under a dialog, which was not read before
	}
	var expected []func(string) bool
	for _, e := range st.Expect {
		if e.Sign == skill.Shows {
			expected = append(expected, e.Text.Pattern(r.known))
		}
	}
	for _, l := range perceive.Content(now.scene) {
		if !had[perceive.Shape(l.Text)] && !r.ambient(st, l) && !slices.ContainsFunc(expected, func(fits func(string) bool) bool { return fits(l.Text) }) {
			lines = append(lines, l)
		}
	}
	return lines
}

const failureWords = `\b(error|failed|failure|invalid|rejected|denied|refused|incorrect|wrong|could ?n[o']t|can ?not|can't|unable|not saved|try again)\b`

// objects reports whether the app has put up a message of failure, which
// outweighs any weaker sign of success, such as an emptied form.
func (r *run) objects(now state, news []host.Line) bool {
	const fewLines = 3 // more are a new page, which may speak of errors for other reasons
	failure := regexp.MustCompile(`(?i)` + failureWords)
	return slices.ContainsFunc(news, func(l host.Line) bool {
		text := l.Text
		for _, value := range r.known {
			text = perceive.ReplaceWords(text, host.Tidy(value), "")
		}
		return failure.MatchString(text) && (len(news) <= fewLines || now.scene.Enclosing(l.Node, host.Status, host.Dialog) >= 0)
	})
}

func describeChange(before start, now state, news []host.Line) string {
	var parts []string
	if now.scene != nil && !hasWindow(before.windows, now.scene.Window.ID) {
		parts = append(parts, describeWindow(now.scene.Window))
	}
	if now.scene != nil && now.scene.URL != "" && bareAddress(now.scene.URL) != bareAddress(before.scene.URL) {
		parts = append(parts, "the page "+skill.Quote(bareAddress(now.scene.URL)))
	}
	for _, l := range news[:min(len(news), 3)] {
		parts = append(parts, skill.Quote(shorten(l.Text)))
	}
	if len(parts) == 0 {
		return "no such change"
	}
	return strings.Join(parts, ", ")
}
