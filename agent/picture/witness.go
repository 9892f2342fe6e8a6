package picture

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const (
	// frameTime is how long one frame may take.
	frameTime = 3 * time.Second
	// maxShooting bounds the frames under way. A step that ends while there are so many has none.
	maxShooting = 8
)

// Witness is a desktop on which a skill is run with pictures. It shows the run
// the target of the step in hand as an element, wherever that target's picture
// clearly shows just once, and it takes frames.
type Witness struct {
	host.Host
	lens     lens
	skill    *skill.Skill
	censor   *censor
	patches  map[int]patch // by step, from 0
	shooting chan struct{}
	frames   sync.WaitGroup

	mu     sync.Mutex  // guards the rest
	step   int         // from 0; -1 before the first
	acted  bool        // the step has clicked
	window host.Window // in which its picture was last found
	miss   error       // why it was not, the last time
	scene  *host.Scene // the last real one of the step's app
}

// Check returns an error if one of a skill's pictures cannot be used.
func Check(s *skill.Skill) error {
	_, err := patchesOf(s)
	return err
}

func patchesOf(s *skill.Skill) (map[int]patch, error) {
	patches := map[int]patch{}
	for i, st := range s.Steps {
		if st.Target == nil || s.Evidence[st.Target.Evidence].Picture == nil {
			continue
		}
		p, err := decodePatch(s.Evidence[st.Target.Evidence].Picture)
		if err == nil && st.Do != skill.Press {
			err = errors.New("a picture can only be pressed")
		}
		if patches[i] = p; err != nil {
			return nil, fmt.Errorf("the picture of step %d cannot be used (%w); teach the skill again", i+1, err)
		}
	}
	return patches, nil
}

// Watch wraps a desktop for one run of a skill. No frame shows the secrets.
func Watch(desk host.Host, rules *perceive.Rules, s *skill.Skill, secrets skill.Values) (*Witness, error) {
	patches, err := patchesOf(s)
	w := &Witness{Host: desk, lens: lens{desk, rules}, skill: s, censor: newCensor(), patches: patches, shooting: make(chan struct{}, maxShooting), step: -1}
	w.censor.values = slices.Collect(maps.Values(secrets))
	return w, err
}

// Unwrap lets host.Ability see the desktop itself.
func (w *Witness) Unwrap() host.Host { return w.Host }

func (w *Witness) locked(f func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	f()
}

// Begin says that a step, counted from 1, is in hand.
func (w *Witness) Begin(step int) {
	w.locked(func() { w.step, w.acted, w.miss = step-1, false, nil })
}

// Miss returns why the picture of the step in hand was not found; nil if it was, or if it has none.
func (w *Witness) Miss() (err error) {
	w.locked(func() { err = w.miss })
	return err
}

// inHand returns the step in hand, and whether it goes by sight and has yet to click.
func (w *Witness) inHand() (step int, weaker, looking bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.step < 0 || w.step >= len(w.skill.Steps) {
		return -1, false, false
	}
	weaker = Weaker(w.skill, w.step)
	return w.step, weaker, weaker && !w.acted
}

// Scene implements host.Reader.
func (w *Witness) Scene(ctx context.Context, window host.Window, scope host.Scope) (*host.Scene, error) {
	scene, err := w.Host.Scene(ctx, window, scope)
	step, weaker, looking := w.inHand()
	if step < 0 || window.App.ID != w.skill.Steps[step].In.App {
		return scene, err
	}
	if err == nil {
		w.locked(func() { w.scene = scene })
	}
	switch {
	case !weaker || err != nil && !errors.Is(err, host.ErrNoElements):
		return scene, err
	case err != nil:
		scene = emptyScene(window)
	}
	if !looking || !window.Active { // the run brings it forward, and looks again
		return scene, nil
	}
	el, err := w.target(ctx, step, window, scene.URL)
	if err != nil {
		return scene, ctx.Err()
	}
	return with(scene, el), nil
}

// target looks for a step's target afresh.
func (w *Witness) target(ctx context.Context, step int, window host.Window, url string) (el host.Element, err error) {
	defer func() { w.locked(func() { w.window, w.miss = window, err }) }()
	t := w.skill.Steps[step].Target
	el = host.Element{Ref: host.Ref(fmt.Sprint(mark, step, ":", window.ID)), Role: t.Role, Name: t.Label.Expand(nil), ID: w.skill.Evidence[t.Evidence].ID, State: host.Pressable}
	p, pictured := w.patches[step]
	if !pictured { // keys go to the window as a whole
		el.State, el.Bounds = host.Focused, window.Bounds
		return el, nil
	}
	if !w.lens.rules.AllowsPictures(window, url) {
		return el, errPrivate
	}
	s, err := w.lens.take(ctx, window.ID)
	if err != nil {
		return el, err
	}
	at, err := p.find(s.canvas)
	el.Bounds = onScreen(s.window, p.around(at))
	return el, err
}

// Read implements host.Reader.
func (w *Witness) Read(ctx context.Context, ref host.Ref) (host.Element, error) {
	if !strings.HasPrefix(string(ref), mark) {
		return w.Host.Read(ctx, ref)
	}
	if step, _, looking := w.inHand(); looking {
		var window host.Window
		w.locked(func() { window = w.window })
		if el, err := w.target(ctx, step, window, ""); err == nil && el.Ref == ref {
			return el, nil
		}
	}
	return host.Element{}, host.ErrGone
}

// Do implements host.Actor. A step that has a picture can do nothing but click
// where that picture shows at the last moment.
func (w *Witness) Do(ctx context.Context, a host.Action) error {
	step, _, _ := w.inHand()
	if _, pictured := w.patches[step]; !pictured {
		return w.Host.Do(ctx, a)
	}
	if a.Verb != host.Click {
		return fmt.Errorf("a picture can be clicked, but takes no %s", a.Verb)
	}
	var window host.Window
	w.locked(func() { window = w.window })
	if el, err := w.target(ctx, step, window, ""); err != nil || !el.Bounds.Center().Near(a.At, samePlace) {
		return errors.New("its picture was no longer there at the last moment, so nothing was clicked")
	}
	w.locked(func() { w.acted = true })
	return w.Host.Do(ctx, a)
}

// Frame takes a frame of the step's window as it is now, without waiting for
// that. It calls keep with the PNG, unless there is none that is safe to keep.
func (w *Witness) Frame(keep func(png []byte)) {
	step, _, _ := w.inHand()
	if step < 0 {
		return
	}
	var scene *host.Scene
	w.locked(func() { scene = w.scene })
	select {
	case w.shooting <- struct{}{}:
	default:
		return
	}
	w.frames.Go(func() {
		defer func() { <-w.shooting }()
		ctx, cancel := context.WithTimeout(context.Background(), frameTime)
		defer cancel()
		picture, err := w.frame(ctx, w.skill.Steps[step].In, scene)
		if errors.Is(err, errChanging) {
			picture, err = w.frame(ctx, w.skill.Steps[step].In, nil)
		}
		if err == nil {
			keep(picture)
		}
	})
}

// Wait returns once every frame has been kept or given up.
func (w *Witness) Wait() { w.frames.Wait() }

// frame pictures the foremost window of a place's app. earlier, if it is a scene of that window, spares reading one first.
func (w *Witness) frame(ctx context.Context, in skill.Place, earlier *host.Scene) ([]byte, error) {
	windows, err := w.Host.Windows(ctx)
	i := slices.IndexFunc(windows, func(window host.Window) bool { return window.App.ID == in.App && !window.Minimized })
	if err != nil || i < 0 {
		return nil, errors.Join(err, host.ErrGone)
	}
	return w.frameOf(ctx, windows[i], earlier)
}

// Snap returns a PNG of a window as it is now, with its secrets blanked as a frame's are.
func Snap(ctx context.Context, desk host.Host, rules *perceive.Rules, window host.Window) ([]byte, error) {
	return (&Witness{Host: desk, lens: lens{desk, rules}, censor: newCensor()}).frameOf(ctx, window, nil)
}

func (w *Witness) frameOf(ctx context.Context, window host.Window, earlier *host.Scene) ([]byte, error) {
	var layouts []layout
	read := func(scene *host.Scene) (err error) {
		if !w.lens.rules.AllowsPictures(window, "") {
			return errPrivate
		}
		if scene == nil || scene.Window.ID != window.ID {
			if scene, err = w.Host.Scene(ctx, window, host.Scope{Page: true}); err != nil {
				return err
			}
		}
		if !w.lens.rules.AllowsPictures(scene.Window, scene.URL) {
			return errPrivate
		}
		layouts = append(layouts, layoutOf(scene))
		return nil
	}
	if err := read(earlier); err != nil {
		return nil, err
	}
	s, err := w.lens.take(ctx, window.ID)
	if err != nil {
		return nil, err
	}
	if err := read(nil); err != nil {
		return nil, err
	}
	time.Sleep(w.censor.lag(layouts) - time.Since(s.ended))
	if err := read(nil); err != nil && !w.closed(ctx, window.ID) {
		return nil, err
	}
	return w.censor.develop(s.canvas, s.window, layouts, host.Rect{})
}

func (w *Witness) closed(ctx context.Context, window uint64) bool {
	windows, err := w.Host.Windows(ctx)
	return err == nil && !slices.ContainsFunc(windows, func(other host.Window) bool { return other.ID == window })
}
