package picture

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const (
	// The rests between shots. A window with no elements is looked at more often: its pixels are all there is.
	bareRest, frameRest = 50 * time.Millisecond, 200 * time.Millisecond
	// newWindowWait is how long a new window of an app that has elements gets to show its own.
	newWindowWait = time.Second
	// pointerRest is how far the pointer must be from a target to leave its look alone.
	pointerRest = 100

	// maxTypingRuns bounds the shots held of typing in one window. The last run takes in any more.
	maxTypingRuns = 4

	// typedKey stands for a whole run of typing in a window with no elements.
	typedKey host.Key = mark + "typing"
)

// Recorder is a desktop on which a demonstration is watched with pictures. It
// only ever listens, and takes its shots apart from the person's input.
type Recorder struct {
	host.Host
	lens    lens
	wake    chan struct{} // holds one
	stop    func()
	cutting sync.Mutex // held while clicks are cut

	mu           sync.Mutex // guards the rest
	paused, off  bool
	primed       bool // the front window has had its first shot
	windows      []host.Window
	views        map[uint64]*view
	accessible   map[int]bool // processes that have shown elements
	pointer      host.Point
	lastInput    time.Time
	typing       bool     // the last input was a key that types
	typed        []string // in windows with no elements; never stored
	clicks       []*click
	frames       []*frame
	frameBytes   int
	cameraFailed error
}

// view is what is known of one window.
type view struct {
	firstSeen time.Time
	readable  time.Time // when it first showed elements; zero if it has not
	bare      bool      // it has no elements
	wasBare   bool      // it has had none at some time
	layout    *layout   // the latest; nil if it has none, or may not be pictured
	last      *frame
	// For a window with no elements: a shot from before the pointer came near,
	// and those from before and after each run of typing.
	calm   *frame
	typing []typingRun
}

type typingRun struct {
	before, after *shot // nil if there is none
	lastKey       time.Time
}

// Record wraps a desktop, and takes shots of the windows that are read through it until Stop.
func Record(desk host.Host, rules *perceive.Rules) *Recorder {
	r := &Recorder{Host: desk, lens: lens{desk, rules}, wake: make(chan struct{}, 1), views: map[uint64]*view{}, accessible: map[int]bool{}}
	ctx, cancel := context.WithCancel(context.Background())
	var loop sync.WaitGroup
	loop.Go(func() { r.watch(ctx) })
	r.stop = func() { cancel(); loop.Wait(); r.cutClicks(true); r.confirmFrames() }
	return r
}

// Unwrap lets host.Ability see the desktop itself.
func (r *Recorder) Unwrap() host.Host { return r.Host }

// Stop ends the taking of shots.
func (r *Recorder) Stop() { r.stop() }

// Pause holds off shots while the demonstration is paused.
func (r *Recorder) Pause(pause bool) { r.locked(func() { r.paused = pause }) }

// Allow holds off shots while the person has pictures switched off.
func (r *Recorder) Allow(on bool) { r.locked(func() { r.off = !on }) }

// Trouble returns why the camera last failed; nil if it never did.
func (r *Recorder) Trouble() (err error) {
	r.locked(func() { err = r.cameraFailed })
	return err
}

func (r *Recorder) locked(f func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	f()
}

// Windows implements host.Reader.
func (r *Recorder) Windows(ctx context.Context) ([]host.Window, error) {
	windows, err := r.Host.Windows(ctx)
	if err == nil {
		r.locked(func() { r.windows = windows })
	}
	return windows, err
}

// Scene implements host.Reader. A window with no elements has one, which fills it.
// The first scene of the front window waits for a shot, so that the first gesture has one.
func (r *Recorder) Scene(ctx context.Context, w host.Window, scope host.Scope) (*host.Scene, error) {
	scene, err := r.read(ctx, w, scope)
	first := false
	r.locked(func() {
		first = w.Active && !r.primed && r.wants(r.views[w.ID])
		r.primed = r.primed || w.Active
	})
	if first {
		r.shoot(ctx, w.ID)
	}
	return scene, err
}

// wants reports whether a window may have shots now. r.mu must be held.
func (r *Recorder) wants(v *view) bool { return !r.paused && !r.off && (v.bare || v.layout != nil) }

func (r *Recorder) read(ctx context.Context, w host.Window, scope host.Scope) (*host.Scene, error) {
	began := time.Now()
	scene, err := r.Host.Scene(ctx, w, scope)
	var l *layout
	empty := errors.Is(err, host.ErrNoElements) || err == nil && hollow(scene)
	if err == nil && !empty && r.lens.rules.AllowsPictures(w, scene.URL) {
		l = new(layoutOf(scene))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	v := r.views[w.ID]
	if v == nil {
		v = &view{firstSeen: began}
		r.views[w.ID] = v
		defer r.stir()
	}
	if err == nil && !empty && v.readable.IsZero() {
		r.accessible[w.PID], v.readable = true, time.Now()
	}
	v.layout, v.bare = l, empty && !r.off && r.lens.rules.AllowsPictures(w, "") &&
		(!r.accessible[w.PID] || time.Since(v.firstSeen) > newWindowWait)
	for _, f := range append(slices.Clip(r.frames), v.last) {
		if f != nil && f.window.ID == w.ID {
			f.confirm(l, err, began)
		}
	}
	if v.bare {
		v.wasBare = true
		return withPane(w, scene), nil
	}
	return scene, err
}

func (r *Recorder) stir() {
	select {
	case r.wake <- struct{}{}:
	default:
	}
}

// Input implements host.Observer. What is typed in a window with no elements
// may be a password, so each run of it is passed on as one key that says nothing.
func (r *Recorder) Input() host.Channel {
	return host.ChannelFunc(func(ctx context.Context, emit func(host.Event)) error {
		return r.Host.Input().Start(ctx, func(e host.Event) {
			if r.hear(&e) {
				emit(e)
			}
		})
	})
}

// hear notes an event, and reports whether it is to be passed on.
func (r *Recorder) hear(e *host.Event) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.paused:
		r.typing = false
		return true
	case e.Kind == host.PointerMove:
		r.pointer = e.Point
		return true
	case e.Kind == host.PointerDown:
		r.pointer, r.typing = e.Point, false
		w, _ := host.WindowAt(r.windows, e.Point)
		if v := r.views[w.ID]; v != nil {
			r.keep(v.last)
			r.noteClick(w, v, *e)
		}
	case e.Kind == host.KeyDown:
		w, _ := host.Front(r.windows)
		v, goesOn := r.views[w.ID], r.typing
		_, name := e.Key.Split()
		r.typing = e.Text != "" || goesOn && name == "backspace"
		if v != nil && !(goesOn && r.typing) {
			r.keep(v.last)
		}
		if v != nil && v.bare && r.typing {
			r.lastInput = e.At
			return r.noteTyping(v, e, goesOn)
		}
	}
	r.lastInput = e.At
	return true
}

// noteTyping is hear for a key that types in a window with no elements. r.mu must be held.
func (r *Recorder) noteTyping(v *view, e *host.Event, goesOn bool) (first bool) {
	if first = !goesOn || len(v.typing) == 0; first {
		run := typingRun{}
		if v.last != nil {
			run.before = v.last.shot
		}
		if r.typed = append(r.typed, ""); len(v.typing) < maxTypingRuns {
			v.typing = append(v.typing, run)
		}
	}
	v.typing[len(v.typing)-1].lastKey = e.At
	text := []rune(r.typed[len(r.typed)-1] + e.Text)
	if e.Text == "" {
		text = text[:max(len(text)-1, 0)]
	}
	r.typed[len(r.typed)-1] = string(text)
	e.Key, e.Text = typedKey, ""
	return first
}

// withoutTyped returns text without anything that was typed in a window with no elements. r.mu must be held.
func (r *Recorder) withoutTyped(text string) string {
	for _, typed := range r.typed {
		if typed = strings.TrimSpace(typed); len(typed) >= minEcho {
			text = strings.ReplaceAll(text, typed, perceive.Redacted)
		}
	}
	return text
}

// watch keeps a recent shot of the window in front and of the one under the pointer.
func (r *Recorder) watch(ctx context.Context) {
	for ctx.Err() == nil {
		began, rest := time.Now(), frameRest
		var wanted []uint64
		r.locked(func() {
			under, _ := host.WindowAt(r.windows, r.pointer)
			for id, v := range r.views {
				i := slices.IndexFunc(r.windows, func(w host.Window) bool { return w.ID == id })
				if i < 0 || !r.wants(v) {
					v.last, v.calm = nil, nil
				} else if r.windows[i].Active || id == under.ID || v.last == nil && v.bare {
					if wanted = append(wanted, id); v.bare {
						rest = bareRest
					}
				}
			}
		})
		for _, id := range wanted {
			r.shoot(ctx, id)
		}
		r.cutClicks(false)
		r.pack()
		select {
		case <-ctx.Done():
		case <-r.wake:
		case <-time.After(max(rest, time.Since(began)/2)):
		}
	}
}

func (r *Recorder) shoot(ctx context.Context, window uint64) {
	var before *layout
	r.locked(func() { before = r.views[window].layout })
	s, err := r.lens.take(ctx, window)
	r.mu.Lock()
	defer r.mu.Unlock()
	v := r.views[window]
	if err != nil || r.paused || r.off {
		if err != nil && ctx.Err() == nil && !errors.Is(err, errChanging) && !errors.Is(err, host.ErrGone) && !errors.Is(err, errPrivate) {
			r.cameraFailed = err
		}
		return
	}
	f := &frame{shot: s, window: s.window, at: s.ended, pointer: r.pointer}
	if before != nil && v.layout != nil {
		f.layouts = []layout{*before, *v.layout}
	}
	if v.bare && v.last != nil && !v.last.pointer.Near(r.pointer, pointerRest) {
		v.calm = v.last
	}
	v.last = f
	for i, run := range v.typing {
		if (run.after == nil || run.after.began.Sub(run.lastKey) < drawTime) && s.began.Sub(run.lastKey) >= drawTime {
			v.typing[i].after = s
		}
	}
	for _, c := range r.clicks {
		if c.window.ID == window && c.before != nil && c.after == nil && s.began.After(c.at) {
			c.after = s
		}
	}
}
