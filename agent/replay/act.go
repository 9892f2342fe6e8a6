package replay

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

const (
	// A new window reports its elements' bounds before it has been placed.
	placingTime = 50 * time.Millisecond
	// Chromium silently drops input to a prompt for its first half second.
	promptGuard = 550 * time.Millisecond
	// A browser guesses what is at a point, and has asked its page only by answerTime.
	answerTime = 20 * time.Millisecond
	// A page that is busy may take slowAnswerTime more. That is waited for where something may lie over the target.
	slowAnswerTime = 150 * time.Millisecond
	// coverWait is how long a page gets to finish scrolling, or to lift what covers a target.
	coverWait = time.Second
)

// inFront returns a halt unless w has the keyboard.
func (r *run) inFront(w host.Window) error {
	windows, err := r.Desktop.Windows(r.ctx)
	if front, _ := host.Front(windows); err == nil && front.ID != w.ID {
		return &halt{expected: describeWindow(w) + " in front", seen: describeWindow(front), passing: true}
	}
	return err
}

// do sends an action to a window. Input goes wherever the focus is, so the
// window is checked at the last moment.
func (r *run) do(w host.Window, a host.Action) error {
	if err := errors.Join(r.proceed(), r.inFront(w)); err != nil {
		return err
	}
	if !r.clearing && a.Verb != host.SetFocus && a.Verb != host.Hover {
		r.sent, r.committed = r.sent+1, r.committed || r.committing
	}
	return r.Desktop.Do(r.ctx, a)
}

// prepare does what must come just before a step and changes nothing: it takes
// the focus, looks for anything in the way and, before a commit, reads back the form.
func (r *run) prepare(st *skill.Step, v view) error {
	el := v.target.Element
	if el.Is(host.Web) && st.Do != skill.Read && lastDialog(v.scene, v.target.Node) >= 0 { // what a person could not reach is not reached
		if _, err := r.aim(v, v.target); err != nil {
			return err
		}
	}
	switch {
	case st.Do == skill.Key && st.Target != nil:
		if err := r.focus(v.window(), el); err != nil {
			return err
		}
	case st.Do == skill.Key && r.once == nil || st.Do == skill.Type:
		mods, _ := st.Key.Split()
		if i := v.scene.Focus(); i >= 0 && mods&^host.Shift == 0 && st.Key != host.Escape {
			if f := v.scene.Nodes[i]; f.Role.HoldsValue() && (st.Do == skill.Type || f.Is(host.Web)) || f.Role.IsControl() && f.Is(host.Web) && st.Do == skill.Key {
				return unmet("the keyboard to be in no field or button", "it in the %s %s", f.Role, skill.Quote(v.scene.Label(i)))
			}
		}
	case st.Do == skill.Press && r.commits(st) && invokes(st, el):
		// A click takes the focus first, and a field may reject its text only on losing it.
		_ = r.Desktop.Do(r.ctx, host.Action{Verb: host.SetFocus, Ref: el.Ref}) // not all that is pressable takes the focus
		if _, err := r.aim(v, v.target); err != nil {
			return err
		}
	}
	if r.commits(st) {
		return cmp.Or(r.readBack(), r.nothingMissing(st, v))
	}
	return nil
}

// invokes reports whether a press goes through accessibility, which cannot miss.
// A native control is clicked: invoking one that opens a dialog hangs its app.
func invokes(st *skill.Step, el host.Element) bool {
	return el.Is(host.Web|host.Pressable) && st.Button == host.Left && st.Count <= 1
}

// act does a step. skipped says that things were already as the step would leave them.
func (r *run) act(i int, st *skill.Step, v view) (skipped bool, err error) {
	value := st.Value.Expand(r.known)
	defer func() { // whatever it has set is its own to find again
		for k, f := range r.filled {
			if f.step == nil {
				r.filled[k].step = st
			}
		}
	}()
	switch st.Do {
	case skill.Fill:
		err = r.fill(i, st, v)
	case skill.Choose:
		err = r.choose(st, v, value)
	case skill.Tick:
		err = r.tick(st, v, value == "true")
	case skill.Select:
		err = r.tickAll(st, v)
	case skill.Read:
		err = r.read(st, v)
	case skill.Open:
		err = r.openPage(v.window(), value, true)
	case skill.Press:
		if !r.commits(st) && (v.target.Element.Is(host.Expanded) || st.Target.Role == host.PageTab && v.target.Element.Is(host.Selected)) {
			return true, nil
		}
		err = r.press(st, v, v.target)
	case skill.Key:
		err = r.do(v.window(), host.Action{Verb: host.PressKey, Key: st.Key})
	case skill.Type, skill.Keypad:
		err = r.keys(st, v, value)
	case skill.Menu:
		skipped, err = r.menu(st, v)
	case skill.Drag:
		err = r.drag(v)
	}
	if errors.Is(err, host.ErrHung) && r.commits(st) {
		return false, fmt.Errorf("%w; the step may still take effect, so look before you run it again", err)
	}
	return skipped, r.explain(st, err)
}

func (r *run) press(st *skill.Step, v view, m locate.Match) error {
	if invokes(st, m.Element) {
		// A page can reuse an element for something else.
		if now, err := r.Desktop.Read(r.ctx, m.Element.Ref); err != nil {
			return err
		} else if now.Ref == m.Element.Ref && now.Name != m.Element.Name {
			return unmet(skill.Quote(m.Element.Label), "it change to %s", skill.Quote(now.Name))
		}
		return r.do(v.window(), host.Action{Verb: host.Invoke, Ref: m.Element.Ref})
	}
	at, err := r.aim(v, m)
	if err != nil {
		return err
	}
	return r.do(v.window(), host.Action{Verb: host.Click, At: at, Button: st.Button, Count: st.Count})
}

// aim returns a point at which a click reaches an element: in view, at rest, and under nothing else.
func (r *run) aim(v view, m locate.Match) (at host.Point, err error) {
	w, last, since := v.window(), m.Element.Bounds, time.Now()
	what := "to be able to click " + skill.Quote(m.Element.Label)
	inMenu := m.Element.Role == host.MenuItem || v.scene.Enclosing(v.scene.Nodes[m.Node].Parent, host.Menu) >= 0
	visible, gone := w.Bounds, false
	var covered time.Time
	if page := v.scene.Enclosing(m.Node, host.Page); page >= 0 {
		visible = v.scene.Nodes[page].Bounds
	}
	err = r.await(max(coverWait, r.Timeouts.Find/2), func() error {
		el, err := r.Desktop.Read(r.ctx, m.Element.Ref)
		if gone = errors.Is(err, host.ErrGone); gone {
			return nil // it will not be back
		} else if err != nil {
			return err
		}
		if el.Ref != m.Element.Ref { // an item of a pop-up, which reads as its whole control
			el = m.Element
		}
		if at = el.Bounds.Center(); el.Is(host.Offscreen) || !inMenu && !visible.Has(at) {
			if part := el.Bounds.Intersect(visible); !el.Is(host.Offscreen) && el.Bounds.H > visible.H && !part.Empty() {
				at = part.Center()
			} else {
				_ = r.Desktop.Do(r.ctx, host.Action{Verb: host.Reveal, Ref: el.Ref}) // the next round tells
				return unmet(what, "that it is out of view")
			}
		}
		if el.Bounds != last {
			last, since = el.Bounds, time.Now()
			return unmet(what, "that it keeps moving")
		}
		switch {
		case el.Name != m.Element.Name:
			return unmet(what, "it change to %s", skill.Quote(el.Name))
		case el.Is(host.Disabled) && el.Role.IsControl() && !m.Element.Is(host.Web):
			return unmet(what, "that it is disabled")
		case v.scene.Prompting() && time.Since(since) < promptGuard:
			return unmet(what, "that the prompt does not take input yet")
		case !m.Element.Is(host.Web) && !r.settled[w.ID] && time.Since(since) < placingTime:
			return unmet(what, "that its window is still being placed")
		}
		windows, err := r.Desktop.Windows(r.ctx)
		if top, _ := host.WindowAt(windows, at); err != nil || !inMenu && top.ID != w.ID {
			return errors.Join(err, &halt{expected: what, seen: "that " + describeWindow(top) + " covers it", passing: true, now: top.Active})
		}
		if !m.Element.Is(host.Web) {
			return nil
		}
		if _, err := r.Desktop.At(r.ctx, w, at); err != nil {
			return err
		}
		if time.Sleep(answerTime); overlaid(v.scene, m.Node, at) {
			time.Sleep(slowAnswerTime)
		}
		chain, err := r.Desktop.At(r.ctx, w, at)
		if err != nil {
			return err
		}
		var disabled error // told last, since it may be the doing of what covers it
		if el.Is(host.Disabled) && el.Role.IsControl() {
			disabled = unmet(what, "that it is disabled")
		}
		if len(chain) == 0 || slices.Contains(chain, el.Ref) {
			return disabled
		}
		// The middle of a link that wraps is in its paragraph.
		if i := v.scene.Find(chain[0]); i > 0 && v.scene.Inside(m.Node, i) && (el.Role == host.Link || el.Is(host.Inline) || el.Role == host.Text && i == v.scene.Nodes[m.Node].Parent) {
			return disabled
		}
		if covered = cmp.Or(covered, time.Now()); time.Since(covered) < noticeGrace {
			return unmet(what, "that something covers it; close that and run again")
		}
		return r.uncover(v, m, chain, what)
	})
	if gone {
		return at, host.ErrGone
	}
	r.settled[w.ID] = r.settled[w.ID] || err == nil
	return at, err
}

// overlaid reports whether an element that comes after a node, and is no part of it, also has a point.
func overlaid(scene *host.Scene, node int, at host.Point) bool {
	for i := node + 1; i < len(scene.Nodes); i++ {
		if n := &scene.Nodes[i]; n.Is(host.Web) && n.Role != host.Text && !n.Is(host.Offscreen) && n.Bounds.Has(at) && !scene.Inside(i, node) {
			return true
		}
	}
	return false
}

// focus gives an element the keyboard and waits until it says that it has it.
func (r *run) focus(w host.Window, el host.Element) error {
	began, asked := time.Now(), time.Time{}
	return r.await(r.Timeouts.Find, func() error {
		now, err := r.Desktop.Read(r.ctx, el.Ref)
		if err != nil || now.Is(host.Focused) {
			return err
		}
		h := unmet("the keyboard to be in "+describeElement(el), "that it does not take the focus")
		h.passing = true
		h.now = now.Is(host.Disabled) || !r.again && time.Since(began) > coverWait // a fresh look may show what holds it
		if time.Since(asked) > coverWait/4 {
			if asked = time.Now(); r.do(w, host.Action{Verb: host.SetFocus, Ref: el.Ref}) != nil {
				asked = time.Time{}
			}
		}
		return h
	})
}

// hover rests the pointer on what makes a missing target show: the nearest of its
// openers that is there, or else its row. It reports whether there was any such.
func (r *run) hover(st *skill.Step, scene *host.Scene) bool {
	m, found := locate.Match{}, false
	for via := st.Target.Via; via != nil && !found; via = via.Via {
		var err error
		m, err = locate.Find(scene, r.query(&skill.Step{}, via))
		found = err == nil
	}
	if q := r.query(st, st.Target); !found && len(q.Where) > 0 {
		var err error
		m, err = locate.Find(scene, locate.Query{Role: host.Text, Where: q.Where, Seen: skill.Evidence{Cells: q.Seen.Cells}})
		found = err == nil
	}
	if !found || r.DryRun {
		return false
	}
	at, err := r.aim(view{scene: scene}, m)
	return err == nil && r.do(scene.Window, host.Action{Verb: host.Hover, At: host.Point{X: at.X + 1, Y: at.Y}}) == nil &&
		r.do(scene.Window, host.Action{Verb: host.Hover, At: at}) == nil
}

func describeElement(el host.Element) string {
	if el.Label == "" {
		return "the " + string(el.Role)
	}
	return skill.Quote(el.Label)
}

func (r *run) drag(v view) error {
	to, err := r.aim(v, v.to)
	if err != nil {
		return err
	}
	from, err := r.aim(v, v.target)
	if err != nil {
		return err
	}
	if again, err := r.Desktop.Read(r.ctx, v.to.Element.Ref); err != nil || !again.Bounds.Has(to) {
		return errors.Join(err, unmet("both ends of the drag in view", "only one at a time"))
	}
	return r.do(v.window(), host.Action{Verb: host.Drag, At: from, To: to})
}
