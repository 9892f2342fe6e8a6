package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/safety/policy"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/tools"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const (
	lookEvery = 60 * time.Millisecond
	// What follows a press is waited for until it has stood for steadyTime, or for patience if nothing does.
	steadyTime, patience = 400 * time.Millisecond, 1500 * time.Millisecond
	maxEffects           = 8 // told of one action
)

var errTakenOver = errors.New("the person has taken over the desktop, so leave it alone for the rest of this turn and say how far you got")

// move is an action that has been worked out.
type move struct {
	scene   *host.Scene
	node    int // -1 if it has no target
	step    skill.Step
	deed    perceive.Deed
	title   string
	details []string
	risk    string
	check   func(context.Context, *host.Scene) error // may be nil
}

func placeOf(scene *host.Scene) skill.Place {
	return skill.Place{App: scene.Window.App.ID, Origin: host.Origin(scene.URL)}
}

func (d *Desk) action(m move) tools.Action {
	place := placeOf(m.scene)
	need := policy.Need{Category: policy.Desktop, Scope: cmp.Or(place.Origin, place.App)}
	leads := m.node >= 0 && m.step.Do == skill.Press && slices.Contains([]host.Role{host.Link, host.PageTab}, m.scene.Nodes[m.node].Role)
	if need.Commits = m.deed.Kind != perceive.Set && !leads; m.risk != "" {
		need.Risk = "it " + m.risk + " something"
	}
	m.title = d.mask(m.title)
	return tools.Action{Title: m.title + " in " + skill.Plain(need.Scope), Details: m.details, Need: need,
		Do: func(ctx context.Context, _ tools.Asker) (tools.Result, error) { return d.make(ctx, m) }}
}

// hold takes the desktop for an action. What has happened by then is the last action's doing.
func (d *Desk) hold(ctx context.Context, title string) ([]host.Window, error) {
	if d.takenOver {
		return nil, errTakenOver
	}
	if err := d.opts.Hold(ctx, title); err != nil {
		return nil, err
	}
	windows, err := d.host.Windows(ctx)
	if i := slices.IndexFunc(windows, func(w host.Window) bool { return w.ID == d.window }); i >= 0 {
		scene, _ := d.read(ctx, windows[i], false) // then only the windows tell
		d.diary.Saw(windows, scene, true)
	}
	return windows, err
}

// replay does a move's step.
func (d *Desk) replay(ctx context.Context, m move, check func(*host.Scene) error) (replay.Outcome, error) {
	job, w := d.opts.Job, m.scene.Window
	if m.step.In = placeOf(m.scene); m.node >= 0 {
		m.step.Target = &skill.Target{Role: m.scene.Nodes[m.node].Role, Label: skill.Literal(m.scene.Label(m.node))}
	}
	job.Skill = &skill.Skill{Name: job.Skill.Name, Steps: []skill.Step{m.step}}
	job.Desktop, job.Window, job.Approved = discreet{d.host, w.ID}, w.ID, true
	out := replay.Once(ctx, job, m.scene, m.node, check)
	if out.Sent {
		d.diary.Close()
	}
	if d.takenOver = out.TakenOver; out.Status == replay.Verified {
		return out, nil
	}
	_, why, _ := strings.Cut(out.Reason, "("+m.step.Describe(nil)+"): ")
	switch why = cmp.Or(why, out.Reason); {
	case ctx.Err() != nil:
		return out, ctx.Err()
	case out.TakenOver:
		return out, fmt.Errorf("%s: %w", why, errTakenOver)
	case out.Sent && m.deed.Kind != perceive.Set:
		return out, fmt.Errorf("it was begun, but failed (%s), so %w", why, tools.ErrUncertain)
	case out.Sent:
		return out, fmt.Errorf("it was begun, but failed: %s. Look before you try again", why)
	}
	return out, fmt.Errorf("nothing was done: %s", why)
}

// make makes a move, and says what followed.
func (d *Desk) make(ctx context.Context, m move) (tools.Result, error) {
	windows, err := d.hold(ctx, m.title)
	if err != nil {
		return tools.Result{}, err
	}
	var el host.Element
	if m.node >= 0 {
		el = m.scene.Describe(m.node)
	}
	out, err := d.replay(ctx, m, func(now *host.Scene) error {
		switch err := d.admit(now); {
		case err != nil:
			return err
		case now.URL != m.scene.URL:
			return errors.New("the window has gone to another page; look again")
		case m.check != nil:
			return m.check(ctx, now)
		}
		return nil
	})
	deed, said := m.deed, "Done."
	if err == nil && deed.Kind == perceive.Set {
		if deed.After, err = d.host.Read(ctx, el.Ref); errors.Is(err, host.ErrGone) { // it was read back, and then its page moved on
			if deed.After, err = el, nil; m.step.Do != skill.Tick {
				deed.After.Value = m.step.Value.Expand(nil)
			} else if deed.After.State &^= host.Checked; m.step.Value == "true" {
				deed.After.State |= host.Checked
			}
		}
		deed.After.Context, deed.Options = el.Context, d.options(ctx, el)
		said = "Done, and read back: " + d.quote(el.Label, maxText) + d.value(deed.After) + "."
	}
	if err != nil {
		if out.Sent {
			d.unsure[el.Ref] = "the agent failed part of the way through an action on " + d.quote(el.Label, 80)
		}
		return tools.Result{}, err
	}
	delete(d.unsure, el.Ref)
	deed.Scene, deed.Before, deed.Node, deed.Windows, deed.Began, deed.Ended = out.Scene, out.Before, out.Node, windows, out.Began, time.Now()
	if deed.Node < 0 {
		deed.Node = deed.Scene.Focus()
	}
	d.diary.Did(deed)
	d.opts.Done()
	if d.typedIn = ""; el.Role.IsText() {
		d.typedIn = el.Ref
	}
	scene, err := d.settle(ctx, m.scene.Window, windows, deed.Kind == perceive.Set)
	if said += " " + d.tell(d.diary.Followed(), deed.Kind == perceive.Set) + "\n"; err != nil {
		return tools.Result{Text: said + "The window cannot be read now: " + d.mask(err.Error())}, nil
	}
	d.window = scene.Window.ID
	return tools.Result{Text: said + d.outline(ctx, scene, 0, briefLines)}, nil
}

// settle watches an app until what follows an action has come to rest, and returns the window that is then
// its foremost: a new one, the action's own, or the one under it. With brief it looks only once.
func (d *Desk) settle(ctx context.Context, own host.Window, before []host.Window, brief bool) (scene *host.Scene, err error) {
	has := func(windows []host.Window, id uint64) bool {
		return slices.ContainsFunc(windows, func(w host.Window) bool { return w.ID == id })
	}
	began, changed, last := time.Now(), time.Now(), ""
	for {
		var windows []host.Window
		if windows, err = d.host.Windows(ctx); err != nil {
			return nil, err
		}
		scene, err = nil, errors.New("its app has no window left")
		i := slices.IndexFunc(windows, func(w host.Window) bool {
			return w.PID == own.PID && (w.ID == own.ID || !has(before, w.ID) || !has(windows, own.ID))
		})
		if i >= 0 {
			scene, err = d.read(ctx, windows[i], false)
		}
		if errors.Is(err, errPrivate) {
			return nil, err
		}
		d.diary.Saw(windows, scene, false)
		state, busy := "", err != nil && i >= 0
		for _, e := range d.diary.Followed() {
			if !e.Brief {
				state += string(e.Kind) + perceive.Shape(e.Text)
				busy = busy || e.Kind == perceive.Appeared && (strings.HasSuffix(e.Text, "…") || strings.HasSuffix(e.Text, "..."))
			}
		}
		if state != last {
			last, changed = state, time.Now()
		}
		rests := !busy && (state != "" && time.Since(changed) > steadyTime || time.Since(began) > patience)
		if brief || rests || time.Since(began) > d.opts.Job.Timeouts.Effect || ctx.Err() != nil {
			return scene, err
		}
		time.Sleep(lookEvery)
	}
}

// tell puts effects in words.
func (d *Desk) tell(effects []perceive.Effect, set bool) string {
	var parts []string
	for _, e := range effects {
		text := d.quote(e.Text, 200)
		part := map[perceive.EffectKind]string{perceive.Appeared: text + " appeared", perceive.Opened: "the window " + text + " opened", perceive.Closed: "the window closed",
			perceive.Retitled: "the window is now called " + text, perceive.Navigated: "the page is now " + text, perceive.Vanished: "the element is gone",
			perceive.Cleared: "a field was emptied", perceive.MenuShown: "a menu or list opened", perceive.FormShown: "new fields appeared", perceive.Wrote: text + " was written"}[e.Kind]
		if e.Brief {
			part += " for a moment"
		}
		if !slices.Contains(parts, part) {
			parts = append(parts, part)
		}
	}
	switch {
	case len(parts) > maxEffects:
		parts = append(parts[:maxEffects], "and more")
	case parts == nil && set:
		return "Nothing else changed."
	case parts == nil:
		return "Nothing was seen to follow, so do not take it that it worked; look again before you repeat it."
	}
	return "What followed: " + strings.Join(parts, "; ") + "."
}

// discreet is a desktop that tells the title of one window only, so that no halt names a private one.
type discreet struct {
	host.Host
	window uint64
}

// Windows implements host.Reader.
func (d discreet) Windows(ctx context.Context) ([]host.Window, error) {
	windows, err := d.Host.Windows(ctx)
	windows = slices.Clone(windows)
	for i := range windows {
		if windows[i].ID != d.window {
			windows[i].Title = ""
		}
	}
	return windows, err
}

// Unwrap lets host.Ability see the desktop itself.
func (d discreet) Unwrap() host.Host { return d.Host }
