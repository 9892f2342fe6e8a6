package replay

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

const (
	// chunk is the most characters typed before the focus is checked again.
	chunk = 40
	// maxTyped is the length above which a field that can be set is not typed into.
	maxTyped = 200
	// steadyTime is how long the last values of a run must stay as they were set.
	steadyTime = 250 * time.Millisecond
	maxSlides  = 1000 // key presses to move a slider
)

// filled is a control that the run has set, with a test of whether it still is.
type filled struct {
	ref   host.Ref
	holds func(host.Element) error
	text  string // as it then read
	step  *skill.Step
	left  bool // something has been pressed since, which may have taken it away
}

// confirm waits until a control reads as it was set, and keeps it to be read back later.
func (r *run) confirm(ref host.Ref, holds func(host.Element) error) error {
	var el host.Element
	var keyboard keyboardWatch
	err := r.await(r.Timeouts.Find, func() (err error) {
		if el, err = r.Desktop.Read(r.ctx, ref); errors.Is(err, host.ErrGone) {
			return &halt{expected: "the control to stay", seen: "it go away", passing: true, now: true}
		} else if err != nil || !el.Role.IsText() {
			return cmp.Or(err, holds(el))
		}
		return keyboard.test(el, holds(el))
	})
	if r.filled = slices.DeleteFunc(r.filled, func(f filled) bool { return f.ref == ref }); err == nil {
		r.filled = append(r.filled, filled{ref: ref, holds: holds, text: el.Value})
	}
	return afterActing(err)
}

func afterActing(err error) error {
	var h *halt
	if errors.As(err, &h) {
		h.acted = true
	}
	return err
}

// readBack checks that all that was set since the last commit still holds, also where
// the form has been drawn anew. What was on an earlier page of a form cannot be checked.
func (r *run) readBack() error {
	for _, f := range r.filled {
		el, err := r.Desktop.Read(r.ctx, f.ref)
		switch gone := errors.Is(err, host.ErrGone); {
		case gone && f.left:
			continue
		case gone:
			err = r.readAnew(f)
		case err == nil:
			err = f.holds(el)
		}
		if err != nil {
			return afterActing(err)
		}
	}
	return nil
}

// nothingMissing returns a halt if the form that a step sends has gained a required field, which is empty, or a
// box that is ticked and names a price. Of any other such box it takes note.
func (r *run) nothingMissing(st *skill.Step, v view) error {
	if st.Target == nil || len(r.filled) == 0 {
		return nil
	}
	seen := r.Skill.Evidence[st.Target.Evidence]
	for _, i := range v.scene.FormOf(v.target.Node) {
		n, label := v.scene.Nodes[i], v.scene.Label(i)
		ticked := n.Role == host.Checkbox && n.Is(host.Checked) && !slices.ContainsFunc(r.Skill.Steps, func(st skill.Step) bool {
			return st.Do == skill.Select || st.Do == skill.Tick && st.Target.Label.Words() == label
		})
		if !n.Is(host.Required) && !ticked || n.Is(host.Disabled) || len(seen.Form) == 0 || slices.Contains(seen.Form, label) || slices.ContainsFunc(r.filled, func(f filled) bool { return f.ref == n.Ref }) {
			continue
		}
		if note := "a new box, " + skill.Quote(label) + ", is ticked"; ticked && regexp.MustCompile(`\p{Sc}|\d ?[A-Z]{3}\b|\b[A-Z]{3} ?\d`).MatchString(label) {
			return unmet("the form as it was taught", "that %s", note)
		} else if ticked && !slices.Contains(r.notes, note) {
			r.notes = append(r.notes, note)
		}
		if now, err := r.Desktop.Read(r.ctx, n.Ref); err == nil && !ticked && now.Value == "" && now.Length == 0 && !now.Is(host.Checked) {
			return unmet("the form as it was taught", "a new required field, %s", describeElement(v.scene.Describe(i)))
		}
	}
	return nil
}

// readAnew checks the control that has taken the place of one that was set, if any has.
func (r *run) readAnew(f filled) error {
	scene, err := r.arrive(f.step, false)
	if err != nil {
		return nil // the task has moved on to another place
	}
	if f.step.Do == skill.Select {
		boxes, _ := r.wantedBoxes(f.step, r.query(f.step, f.step.Target), scene)
		if i := slices.IndexFunc(boxes, func(b host.Box) bool { return b.Ticked != scene.Nodes[b.Node].Is(host.Checked) }); i >= 0 {
			return unmet(skill.Quote(boxes[i].Text)+" to stay as it was set", "it change")
		}
	} else if m, err := r.locate(f.step, f.step.Target, scene, false); err == nil {
		return f.holds(m.Element)
	}
	return nil
}

func (r *run) fill(i int, st *skill.Step, v view) error {
	el, w := v.target.Element, v.window()
	text, secret := st.Value.Expand(r.known), false
	if names := st.Value.Names(); len(names) == 1 {
		if s, ok := r.Secrets[names[0]]; ok {
			text, secret = s, true
		}
	}
	switch {
	case el.Role == host.Date:
		return r.fillDate(w, el, text)
	case el.Role == host.Slider:
		return r.slide(w, el, text)
	case el.Role != host.TextArea && strings.ContainsFunc(text, unicode.IsControl):
		return unmet("one line of text for "+describeElement(el), "a line break or tab in it")
	}
	want := text
	if st.Append {
		if _, begun := r.appending[i]; !begun {
			r.appending[i] = el.Value
		}
		want = r.appending[i] + text
	}
	holds := func(now host.Element) error {
		switch {
		case now.Role == host.Password && (now.Length < 0 || now.Length == utf8.RuneCountInString(want) || now.Length == utf16Len(want)):
		case now.Role != host.Password && sameText(want, now.Value):
		case secret:
			return unmet(describeElement(el)+" to hold the secret", "something else in it")
		default:
			return unmet(describeElement(el)+" to hold "+skill.Quote(shorten(want)), "%s", skill.Quote(shorten(now.Value)))
		}
		return nil
	}
	if err := r.focus(w, el); err != nil {
		return err
	}
	now, err := r.Desktop.Read(r.ctx, el.Ref)
	if err != nil {
		return err
	}
	if now.Role != el.Role {
		return unmet("a "+string(el.Role), "it become a %s", now.Role)
	}
	if st.Pick && want != "" {
		if err := r.pick(st, v, want); err != nil {
			return err
		}
		return r.confirm(el.Ref, func(now host.Element) error { // the suggestion's own spelling stands
			if strings.EqualFold(now.Value, want) {
				return nil
			}
			return holds(now)
		})
	}
	if now.Role == host.Password || now.Value != want {
		err = r.enter(w, now, want, st.Append)
	}
	if err == nil {
		err = r.confirm(el.Ref, holds)
	}
	if h := (*halt)(nil); errors.As(err, &h) && h.passing && r.sent > 0 && r.inFront(w) == nil {
		r.again = true
		return cmp.Or(r.undoStrays(v, want), err)
	}
	return err
}

func utf16Len(s string) (n int) {
	for _, r := range s {
		n += 1 + utf8.RuneLen(r)/4
	}
	return n
}

// sameText reports whether a field holds what was entered. A field may add
// separators of its own, as one for a phone number does.
func sameText(want, got string) bool {
	clean := strings.NewReplacer("\u00a0", " ").Replace
	want, got = clean(want), clean(got)
	if got == want || got == want+"\n" || got == strings.TrimSpace(want) {
		return true
	}
	if sameAmount(want, got) {
		return true
	}
	rest := []rune(want)
	for i, r := range got {
		if len(rest) > 0 && rest[0] == r {
			rest = rest[1:]
		} else if !strings.ContainsRune(" ()-", r) || i == 0 && r == '-' || strings.ContainsFunc(want, unicode.IsLetter) {
			return false
		}
	}
	return len(rest) == 0
}

// sameAmount reports whether a field shows the number that was entered, as money is written: 1234 as "$1,234.00".
func sameAmount(want, got string) bool {
	bare := func(number string) string {
		if number = strings.ReplaceAll(number, ",", ""); strings.Contains(number, ".") {
			number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
		}
		return number
	}
	shown := regexp.MustCompile(`^\p{Sc}? ?(-?(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)?)$`).FindStringSubmatch(got)
	return shown != nil && !strings.Contains(want, ",") && bare(shown[1]) == bare(want)
}

// enter makes a focused field hold want. It types, because an app is sure to
// notice keys. It sets the text outright only where keys would be completed,
// indented or slow.
func (r *run) enter(w host.Window, el host.Element, want string, appends bool) error {
	key := func(k host.Key) error { return r.do(w, host.Action{Verb: host.PressKey, Key: k}) }
	awkward := len(want) > maxTyped || strings.HasPrefix(want, "/") || strings.ContainsFunc(want, func(r rune) bool { return r < ' ' || r > '~' })
	rest, continues := strings.CutPrefix(want, el.Value)
	var err error
	switch {
	case appends && !continues:
		return unmet("the text that was there when the step began", "that it has been changed")
	case el.Is(host.Settable) && awkward && (!appends || el.Value == ""):
		return r.setOutright(w, el, want)
	case appends && el.Value != "":
		err = key("mod+end")
	case el.Value != "" || el.Role == host.Password && el.Length != 0:
		if rest, err = want, key(host.SelectAll); err == nil && want == "" {
			err = key(host.Backspace)
		}
	}
	size := chunk
	if r.again { // the keyboard has been stolen once
		size = 1
	}
	typed := utf8.RuneCountInString(want) - utf8.RuneCountInString(rest)
	for n, piece := range pieces(rest, size) {
		if err == nil && n > 0 {
			err = r.stillTyping(el, typed)
		}
		switch typed += utf8.RuneCountInString(piece); {
		case err != nil:
			return err
		case piece == "\n" && el.Is(host.Web):
			err = key("shift+return") // Return alone sends, in a chat
		case piece == "\n":
			err = key(host.Return)
		default:
			err = r.do(w, host.Action{Verb: host.Type, Text: piece})
		}
	}
	return err
}

// setOutright sets a field's text, and then types a space and takes it back. A
// field can show a value that its app has not heard of, but every app hears a key.
func (r *run) setOutright(w host.Window, el host.Element, want string) error {
	err := r.do(w, host.Action{Verb: host.SetValue, Ref: el.Ref, Text: want})
	if err != nil || w.Dialog && strings.HasPrefix(want, "/") { // a file dialog would complete it, and the file is its proof
		return err
	}
	await := func(text string) error {
		return afterActing(r.await(r.Timeouts.Find, func() error {
			now, err := r.Desktop.Read(r.ctx, el.Ref)
			if err == nil && (now.Value != text || !now.Is(host.Focused)) {
				return unmet(describeElement(el)+" to take the text", "%s", skill.Quote(shorten(now.Value)))
			}
			return err
		}))
	}
	for _, next := range []struct {
		holds  string
		action host.Action
	}{{want, host.Action{Verb: host.PressKey, Key: "mod+end"}}, {want, host.Action{Verb: host.Type, Text: " "}}, {want + " ", host.Action{Verb: host.PressKey, Key: host.Backspace}}} {
		if err = await(next.holds); err == nil {
			err = r.do(w, next.action)
		}
		if err != nil {
			return err
		}
	}
	return await(want)
}

// pieces cuts text into line breaks and short runs of other characters. The first
// space begins one: if something has stolen the keyboard by then, a space would press it.
func pieces(text string, size int) (out []string) {
	if i := strings.IndexAny(text, " \n"); i > 0 {
		return append(pieces(text[:i], size), pieces(text[i:], size)...)
	}
	for line := range strings.SplitAfterSeq(text, "\n") {
		body, broken := strings.CutSuffix(line, "\n")
		for part := range slices.Chunk([]rune(body), size) {
			out = append(out, string(part))
		}
		if broken {
			out = append(out, "\n")
		}
	}
	return out
}

// stillTyping waits until a field has taken what was typed so far, and checks that it still has the keyboard.
func (r *run) stillTyping(el host.Element, typed int) error {
	var keyboard keyboardWatch
	return afterActing(r.await(r.Timeouts.Find, func() error {
		now, err := r.Desktop.Read(r.ctx, el.Ref)
		switch has := max(now.Length, utf8.RuneCountInString(now.Value)); {
		case err != nil:
			return err
		case !now.Is(host.Focused):
			return keyboard.test(now, unmet("the keyboard to stay in "+describeElement(el), "it move away"))
		case has < typed && now.Length >= 0:
			return unmet(describeElement(el)+" to take all of the text", "it stop after %d characters", has)
		}
		return nil
	}))
}
