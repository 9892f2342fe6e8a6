package replay

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

const (
	// noticeGrace is how long something in the way gets to leave by itself.
	noticeGrace = 300 * time.Millisecond
	maxNotices  = 3 // closed for one step
)

// notice is something that has come up over a step's window.
type notice struct {
	scene *host.Scene
	nodes []int // all of it
}

func noticeAt(scene *host.Scene, root int) notice {
	n := notice{scene: scene}
	for i := root; i < len(scene.Nodes) && scene.Inside(i, root); i++ {
		n.nodes = append(n.nodes, i)
	}
	return n
}

// text returns what the notice says, apart from its controls.
func (n notice) text() string {
	var parts []string
	for _, l := range n.scene.Lines() {
		if role := n.scene.Nodes[n.scene.Control(l.Node)].Role; slices.Contains(n.nodes, l.Node) && (!role.IsControl() || len(l.Refs) > 1) {
			parts = append(parts, l.Text)
		}
	}
	return strings.Join(parts, " ")
}

func (n notice) controls() []int {
	return slices.DeleteFunc(slices.Clone(n.nodes), func(i int) bool {
		e := n.scene.Nodes[i]
		return e.Is(host.Disabled) || e.Role != host.PushButton && e.Role != host.Link && (!e.Is(host.Pressable) || e.Role.HoldsValue() || len(n.scene.LinesIn(i)) > 1 || e.Role == host.Dialog)
	})
}

// wayOut returns the control that closes the notice and agrees to nothing, or -1.
func (n notice) wayOut() int {
	text, controls := n.text(), n.controls()
	says := func(pattern string) bool { return regexp.MustCompile(`(?i)` + pattern).MatchString(text) }
	if says(failureWords) || says(`\b(expired|signed out|logged out|unsaved)\b`) {
		return -1 // that is news about the task
	}
	asksConsent := says(`cookie|consent|tracking|privacy|personali[sz]ed|notifications|datenschutz|confidentialité`)
	closingAgrees := says(`\b(closing|dismissing|continuing|continue to|proceeding|using)\b[^.]*\b(agree|accept|consent)`)
	// OK acknowledges only where nothing is asked or announced, which takes words that are understood.
	informs := len(controls) == 1 && says(`\b(the|is|are|we|our|you|your|has|have|new|will)\b`) && !asksConsent &&
		!says(`\?|agree|accept|acknowledg|terms|polic|licen[cs]e|confirm|continu|proceed|click|press|delet|remov|discard|eras|overwrit|replac|los[et]|charg|\bpay|\bbill|subscri|enrol|shar(e|ing)|\bsign`)
	for _, way := range []struct {
		allowed bool
		labels  string
	}{
		{asksConsent, `(reject|decline|deny|refuse)( all| optional| non-essential)?( cookies)?|((use|allow|accept) )?(only (strictly )?(necessary|essential|required)( cookies)?|(strictly )?(necessary|essential|required)( cookies)? only)|` +
			`continue without (accepting|agreeing)|(alle )?ablehnen|nur notwendige( cookies)?|tout refuser|refuser|continuer sans accepter|rechazar( todo| todas)?|rifiuta( tutto)?|拒绝|全部拒绝`},
		{!closingAgrees, `[x×✕✖✗╳]|(close|dismiss)( this)?( dialog| popup| pop-up| notice| banner| message| window| modal| notification)?|schließen|fermer|cerrar|chiudi|fechar|关闭|閉じる`},
		{!closingAgrees, `no,? thanks?( you)?|not now|(maybe |remind me |ask me )?later|skip( for now| tour| the tour| intro)?|später|plus tard`},
		{!closingAgrees && !says(`cancel`), `cancel|abbrechen|annuler|cancelar|取消`},
		{informs, `ok|okay|(ok,? )?got it`},
	} {
		fits := regexp.MustCompile(`(?i)^[×✕ ]*(` + way.labels + `)[.!×✕ ]*$`)
		if i := slices.IndexFunc(controls, func(i int) bool { return fits.MatchString(n.scene.Label(i)) }); i >= 0 && way.allowed {
			return controls[i]
		}
	}
	return -1
}

func (n notice) describe() string {
	var labels []string
	for _, i := range n.controls() {
		if label := n.scene.Label(i); label != "" && len(labels) < 6 {
			labels = append(labels, skill.Quote(label))
		}
	}
	what := "something"
	if text := n.text(); text != "" {
		what = "the notice " + skill.Quote(shorten(text))
	}
	if labels != nil {
		what += " (with " + strings.Join(labels, ", ") + ")"
	}
	return what
}

// covering returns the notice that an element at a target's place is a part of. A bare
// backdrop has none of its own, so then it is a dialog, or what lies on the backdrop.
func covering(scene *host.Scene, cover, target int) notice {
	root := cover
	for outer := range scene.Up(cover) {
		if scene.Inside(target, outer) {
			break
		}
		root = outer
	}
	if n := noticeAt(scene, root); !scene.Inside(target, root) && len(n.nodes) > 1 {
		return n
	}
	if dialog := lastDialog(scene, target); dialog >= 0 {
		return noticeAt(scene, dialog)
	}
	if next := root + 1; !scene.Inside(target, root) && next < len(scene.Nodes) && !scene.Inside(target, next) && scene.Nodes[root].Bounds.Has(scene.Nodes[next].Bounds.Center()) {
		return noticeAt(scene, next)
	}
	return notice{scene: scene}
}

// lastDialog returns the topmost dialog that has controls and does not hold the target, or -1.
func lastDialog(scene *host.Scene, target int) int {
	for i, n := range slices.Backward(scene.Nodes) {
		if n.Role == host.Dialog && !n.Is(host.Offscreen) && (target < 0 || !scene.Inside(target, i)) && len(noticeAt(scene, i).controls()) > 0 {
			return i
		}
	}
	return -1
}

// uncover closes what lies over a target. It returns a halt, which says what that is, in any case.
func (r *run) uncover(v view, m locate.Match, chain []host.Ref, what string) error {
	scene, err := r.Desktop.Scene(r.ctx, v.window(), host.Scope{Page: true})
	if err != nil {
		return err
	}
	n, target := notice{scene: scene}, scene.Find(m.Element.Ref)
	if k := slices.IndexFunc(chain, func(ref host.Ref) bool { return scene.Find(ref) >= 0 }); k >= 0 {
		n = covering(scene, scene.Find(chain[k]), target)
	}
	if err := r.dismiss(n); err != nil {
		return err
	}
	return unmet(what, "that %s covers it; close that and run again", n.describe())
}

// clearWay closes a dialog that may be why a step's window or target cannot be had. If one stays, it says what that is.
func (r *run) clearWay(st *skill.Step, scene *host.Scene) (blocker string, err error) {
	windows, err := r.Desktop.Windows(r.ctx)
	front, _ := host.Front(windows)
	if err != nil || front.App.ID != st.In.App || st.In.Dialog != "" {
		return "", err
	}
	var n notice
	if front.Dialog {
		if scene, err = r.Desktop.Scene(r.ctx, front, host.Scope{}); err != nil {
			return "", nil // it is named as the window that is in front
		}
		n = noticeAt(scene, 0)
	} else if scene == nil || lastDialog(scene, -1) < 0 || st.Target != nil && r.Skill.Evidence[st.Target.Evidence].InDialog {
		return "", nil
	} else {
		n = noticeAt(scene, lastDialog(scene, -1))
	}
	return n.describe(), r.dismiss(n)
}

// dismiss closes a notice if it has a way out. One that holds what the run has
// entered, or may be asking about what the run has just done, is left alone.
func (r *run) dismiss(n notice) error {
	ours := func(i int) bool {
		return slices.ContainsFunc(r.filled, func(f filled) bool { return f.ref == n.scene.Nodes[i].Ref })
	}
	way := n.wayOut()
	if way < 0 || r.once != nil || r.clearing || r.DryRun || r.notices >= maxNotices || r.unanswered || slices.ContainsFunc(n.nodes, ours) {
		return nil
	}
	r.clearing, r.recent = true, nil
	defer func() { r.clearing = false }()
	r.notices++
	v, m := view{scene: n.scene}, locate.Match{Node: way, Element: n.scene.Describe(way)}
	if _, err := r.aim(v, m); err != nil {
		return err
	}
	note := fmt.Sprintf("pressed %s to close the notice %s", skill.Quote(m.Element.Label), skill.Quote(shorten(n.text())))
	if err := r.Journal.Begin(r.serial, r.redact(note), false); err != nil {
		return fmt.Errorf("closing a notice could not be journalled, so it was not done: %w", err)
	}
	if err := r.press(&skill.Step{}, v, m); err != nil {
		return err
	}
	r.notes = append(r.notes, note)
	err := r.await(r.Timeouts.Find, func() error {
		scene, err := r.Desktop.Scene(r.ctx, v.window(), host.Scope{Page: true})
		if errors.Is(err, host.ErrGone) || errors.Is(err, host.ErrNoElements) {
			return nil // it was a window of its own
		}
		if err == nil && scene.Find(m.Element.Ref) >= 0 && !scene.Nodes[scene.Find(m.Element.Ref)].Is(host.Offscreen) {
			return unmet("the notice to close", "it stay")
		}
		return err
	})
	if err != nil {
		return err
	}
	return &halt{expected: "a clear way", seen: "one notice after another", passing: true, now: true}
}
