package replay

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// view is a step's window, in front, with what the step needs from it.
type view struct {
	scene  *host.Scene
	target locate.Match // zero if the step has none
	to     locate.Match
	byRow  bool // the target was told by its row
}

func (v view) window() host.Window { return v.scene.Window }

// find brings the step's window forward and waits for its target.
func (r *run) find(st *skill.Step) (v view, err error) {
	started, err := r.startUp(st)
	if err != nil {
		return v, err
	}
	if v, ok := r.findAgain(st); ok {
		return v, nil
	}
	defer func() {
		if r.recent = nil; err == nil && setsValue(st) {
			r.recent = &recent{v.scene, st.In, time.Now()}
		}
	}()
	timeout := r.Timeouts.Find
	if started {
		timeout = r.Timeouts.Launch
	}
	deep, began, hovered := false, time.Now(), time.Time{}
	v.byRow = st.Target != nil && (st.Target.Row != "" || len(st.Target.Where) > 0)
	err = r.await(timeout, func() error {
		err := r.look(st, &v, deep, time.Since(began) > min(changeGrace, timeout/2))
		// Look further only if need be, but never commit to a target whose twin could be out of view.
		several := st.Do == skill.Select || st.Target != nil && r.commits(st) && (r.Skill.Evidence[st.Target.Evidence].Twins > 0 || len(st.Target.Where) > 0)
		if v.scene != nil && !deep && (err != nil || v.scene.Partial && several) {
			deep = true
			return cmp.Or[error](err, unmet("the whole page", "only a part"))
		}
		var h *halt
		if !errors.As(err, &h) {
			return err
		}
		if v.scene != nil && st.Target != nil && time.Since(hovered) > noticeGrace && r.hover(st, v.scene) {
			hovered = time.Now()
		}
		if el := v.target.Element; el.Is(host.Web|host.Disabled) && v.scene != nil && time.Since(began) > noticeGrace {
			_, covered := r.aim(v, v.target) // a notice may be why
			return cmp.Or(covered, err)
		}
		if time.Since(began) > noticeGrace {
			blocker, err := r.clearWay(st, v.scene)
			if err != nil {
				return err
			} else if blocker != "" {
				h.seen += ", and " + blocker + " in the way"
			}
		}
		return err
	})
	return v, r.explain(st, err)
}

// look reads the step's window once, and finds its targets there. patient says
// that what was taught has had its time to show, so that a changed match will do.
func (r *run) look(st *skill.Step, v *view, deep, patient bool) (err error) {
	if v.scene, err = r.arrive(st, deep); err != nil {
		return err
	}
	mayChange := deep && !v.scene.Partial && (patient || v.scene.Nodes[0].Ref == r.relabelled && !r.commits(st))
	if v.target, err = r.locate(st, st.Target, v.scene, mayChange); err == nil {
		v.to, err = r.locate(st, st.To, v.scene, mayChange)
	}
	if i := slices.IndexFunc(v.scene.Nodes, func(n host.Node) bool { return n.Is(host.Default | host.Disabled) }); err == nil && i >= 0 && st.Key == host.Return && v.window().Dialog {
		return unmet("Return to press "+skill.Quote(v.scene.Label(i)), "that it is disabled")
	}
	return err
}

// recent is the scene in which the run began to set a series of values.
type recent struct {
	scene *host.Scene
	place skill.Place
	at    time.Time
}

// recentFor is how long a scene may serve the steps after its own.
const recentFor = 500 * time.Millisecond

func setsValue(st *skill.Step) bool {
	return (st.Do == skill.Fill || st.Do == skill.Choose || st.Do == skill.Tick || st.Do == skill.Select) && !st.Commits
}

// secret reports whether a step enters a secret.
func (r *run) secret(st *skill.Step) bool {
	return slices.ContainsFunc(st.Value.Names(), func(name string) bool { _, secret := r.Secrets[name]; return secret })
}

// findAgain spares a form being read whole for each of its fields. It serves only
// a control that its own name singles out, and reads that control afresh.
func (r *run) findAgain(st *skill.Step) (v view, ok bool) {
	last := r.recent
	if last == nil || !setsValue(st) || last.place != st.In || time.Since(last.at) > recentFor || st.Do == skill.Select || st.Target.Row != "" || len(st.Target.Where) > 0 || r.Skill.Evidence[st.Target.Evidence].Twins > 0 {
		return v, false
	}
	if r.secret(st) {
		return v, false // where a secret goes is always looked at afresh
	}
	m, err := r.locate(st, st.Target, last.scene, false)
	if err != nil || m.Element.Name == "" || r.inFront(last.scene.Window) != nil {
		return v, false
	}
	now, err := r.Desktop.Read(r.ctx, m.Element.Ref)
	if err != nil || now.Ref != m.Element.Ref || now.Role != m.Element.Role || now.Name != m.Element.Name || now.Is(host.Disabled) || now.Is(host.Offscreen) ||
		now.Origin != "" && now.Origin != m.Element.Origin {
		return v, false
	}
	now.Context, now.Origin, now.State = m.Element.Context, m.Element.Origin, now.State|m.Element.State&host.Web
	m.Element = now
	return view{scene: last.scene, target: m}, true
}

// explain turns a host's error into a halt that names the app.
func (r *run) explain(st *skill.Step, err error) error {
	if errors.Is(err, host.ErrHung) || errors.Is(err, host.ErrNoElements) || errors.Is(err, host.ErrGone) {
		return &halt{expected: st.In.Describe(), seen: "that " + err.Error(), passing: errors.Is(err, host.ErrGone)}
	}
	return err
}

func (r *run) query(st *skill.Step, t *skill.Target) locate.Query {
	q := locate.Query{Role: t.Role, Label: host.Tidy(t.Label.Expand(r.known)), Row: host.Tidy(t.Row.Expand(r.known)),
		Seen: r.Skill.Evidence[t.Evidence], Commits: r.commits(st)}
	// A label that is a parameter at its usual value is still the element that was taught.
	q.Named = len(t.Label.Names()) > 0 && (len(t.Where) > 0 || q.Label != t.Label.Expand(r.Skill.Examples()) || q.Seen.Twins > 0)
	for _, label := range t.Also {
		q.Also = append(q.Also, label.Expand(r.known))
	}
	for _, c := range t.Where {
		q.Where = append(q.Where, locate.Cell{Column: c.Column, At: c.At, Text: host.Tidy(c.Is.Expand(r.known))})
	}
	if t.Under != nil {
		q.Under = &locate.Cell{Column: t.Under.Column, At: t.Under.At}
	}
	if strings.Contains(string(t.Row), string(skill.AnyText)) || len(t.Row.Names()) > 0 {
		q.RowFits = t.Row.Pattern(r.known)
	}
	switch {
	case st.Do == skill.Choose && t.Role != host.Choice:
		q.Group, q.Label, q.Also, q.Named = q.Label, host.Tidy(st.Value.Expand(r.known)), nil, true
	case st.Do == skill.Read && t.Role == host.Text && st.Before+st.After != "":
		q.Text = (st.Before + skill.AnyText + st.After).Pattern(r.known)
	}
	return q
}

// locate finds a target in a scene. With mayChange, one under another label will do, and becomes the target.
func (r *run) locate(st *skill.Step, t *skill.Target, scene *host.Scene, mayChange bool) (locate.Match, error) {
	if t == nil {
		return locate.Match{}, nil
	}
	if r.once != nil {
		return r.once.locate(scene)
	}
	q := r.query(st, t)
	if st.Do == skill.Select {
		return r.locateBoxes(st, q, scene)
	}
	// A secret goes only where it was taught, or into what is still a password field.
	q.MayChange = mayChange && len(t.Label.Names()) == 0 && (!r.secret(st) || t.Role == host.Password)
	m, err := locate.Find(scene, q)
	if err == nil && m.Changed && !r.relabel(st, t, scene, m) {
		err = fmt.Errorf("%w; there is %s, which may do more", locate.ErrMissing, skill.Quote(m.Element.Label))
	}
	what := "the " + cmp.Or(t.Icon, string(t.Role))
	if q.Label != "" {
		what += " " + skill.Quote(q.Label)
	}
	if q.Row != "" {
		what += " in the row " + skill.Quote(q.Row)
	}
	for _, c := range q.Where {
		what += " in the row of " + skill.Quote(c.Text)
	}
	switch {
	case err != nil:
		h := unmet(what, "that it is %v", err)
		h.missing = errors.Is(err, locate.ErrMissing)
		return m, h
	case m.Element.Is(host.Disabled) && t.Role.IsControl() && st.Do != skill.Read:
		return m, unmet(what, "that it is disabled")
	}
	return m, nil
}

// fitting lists the windows that could be a place's, the likeliest first.
func (r *run) fitting(p skill.Place, windows []host.Window) []host.Window {
	if r.once != nil {
		return slices.DeleteFunc(slices.Clone(windows), func(w host.Window) bool { return w.ID != r.Window })
	}
	var out []host.Window
	for _, w := range windows {
		kind := locate.DocumentKind(w.Title)
		switch {
		case w.App.ID != p.App || w.Dialog != (p.Dialog != ""):
		case w.Dialog && !p.Dialog.Pattern(r.known)(w.Title), p.Window != "" && !p.Window.Pattern(r.known)(w.Title):
		case p.Document != "" && kind != "" && kind != p.Document:
		case w.ID == r.windows[p.App] && p.Origin == "" && !w.Dialog:
			return []host.Window{w} // a run stays in the document that it began in
		case w.ID == r.windows[p.App]:
			out = slices.Insert(out, 0, w)
		default:
			out = append(out, w)
		}
	}
	return out
}

func (r *run) scope(st *skill.Step, deep bool) host.Scope {
	inBrowser := st.Target != nil && st.Target.Evidence != "" && !r.Skill.Evidence[st.Target.Evidence].Is(host.Web)
	return host.Scope{Page: st.In.Origin != "" && !inBrowser, Deep: deep}
}

// arrive returns a scene of the step's window, once that window is in front.
func (r *run) arrive(st *skill.Step, deep bool) (*host.Scene, error) {
	windows, err := r.Desktop.Windows(r.ctx)
	if err != nil {
		return nil, err
	}
	front, _ := host.Front(windows)
	var failure error = unmet(st.In.Describe(), "%s", describeWindow(front))
	for _, w := range r.fitting(st.In, windows) {
		scene, err := r.Desktop.Scene(r.ctx, w, r.scope(st, deep))
		if err == nil && r.once != nil {
			if err := r.once.check(scene); err != nil {
				return nil, err
			}
		}
		switch {
		case err != nil && st.In.Origin == "":
			return nil, err // the next window would be another document
		case err != nil:
			failure = err
		case st.In.Origin != "" && host.Origin(scene.URL) != st.In.Origin:
			failure = unmet(st.In.Describe(), "the page %s", skill.Quote(bareAddress(scene.URL)))
		case !w.Active:
			if err := r.Desktop.Activate(r.ctx, w); err != nil {
				return nil, err
			}
			return nil, unmet(st.In.Describe()+" in front", "%s", describeWindow(front))
		default:
			if !w.Dialog {
				r.windows[st.In.App] = w.ID
			}
			return scene, nil
		}
	}
	return nil, failure
}

func describeWindow(w host.Window) string {
	switch {
	case w.ID == 0:
		return "no window"
	case w.App.IsPasswordManager() || w.App.IsTerminal():
		return "a window of " + skill.Plain(w.App.Name)
	case w.Dialog:
		return fmt.Sprintf("the dialog %s of %s", skill.Quote(w.Title), skill.Plain(w.App.Name))
	}
	return fmt.Sprintf("the window %s of %s", skill.Quote(w.Title), skill.Plain(w.App.Name))
}

// bareAddress drops an address's query and credentials, and decodes its path.
func bareAddress(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Opaque != "" {
		return address
	}
	return u.Scheme + "://" + u.Host + u.Path
}
