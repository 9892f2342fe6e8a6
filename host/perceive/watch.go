package perceive

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/leap-app/leap/host"
)

const (
	// Scrolling and layout changes send no event, so scenes are also read on a timer.
	refreshEvery = 150 * time.Millisecond
	minRest      = 10 * time.Millisecond
	hoverDwell   = 30 * time.Millisecond
	// quietAfter is how long after a click or shortcut a change is taken to be the app's own.
	quietAfter = 700 * time.Millisecond
	maxOptions = 300 // names kept of one choice
)

// bell wakes a loop. Rings that come while it works count as one.
type bell chan struct{}

func newBell() bell { return make(bell, 1) }

func (b bell) ring() {
	select {
	case b <- struct{}{}:
	default:
	}
}

// loop runs work whenever the bell rings or, if every is not zero, that much
// time has passed. It rests for half as long as it worked, to leave the watched
// app time for its person.
func (s *Session) loop(b bell, every time.Duration, work func(context.Context)) {
	s.loops.Go(func() {
		for {
			var tick <-chan time.Time
			s.mu.Lock()
			if every > 0 && !s.dozing() {
				tick = time.After(every)
			}
			s.mu.Unlock()
			select {
			case <-s.ctx.Done():
				return
			case <-b:
			case <-tick:
			}
			began := time.Now()
			if !s.Paused() {
				work(s.ctx)
			}
			if took := time.Since(began); every > 0 {
				select {
				case <-s.ctx.Done():
				case <-time.After(max(took/2, minRest)):
				}
			}
		}
	})
}

func (s *Session) readStack(ctx context.Context) {
	windows, err := s.desk.Windows(ctx)
	if err != nil {
		return
	}
	now := time.Now()
	s.update(func() {
		if !slices.Equal(windows, s.past.windowsAt(now)) {
			s.past.stacks = append(s.past.stacks, stack{now, windows})
			s.sceneBell.ring()
		}
	})
}

// readScenes reads the front window, and those that the next click or the last
// action may concern.
func (s *Session) readScenes(ctx context.Context) {
	s.mu.Lock()
	windows, pointer, stirred := s.past.windowsAt(time.Now()), s.pointer, s.stirred
	s.stirred = map[int]bool{}
	under, _ := host.WindowAt(windows, pointer)
	type job struct {
		window host.Window
		scope  host.Scope
	}
	var jobs []job
	for _, w := range windows {
		last, seen := s.past.before(w.ID, time.Now())
		switch {
		case w.Active:
		case errors.Is(last.err, host.ErrHung): // it would hold up the front window
			continue
		case w.ID == under.ID && (!seen || last.window.Bounds != w.Bounds || time.Since(last.end) > 4*refreshEvery):
		case stirred[w.PID] && s.used[w.ID]:
		default:
			continue
		}
		s.used[w.ID] = s.used[w.ID] || w.Active
		jobs = append(jobs, job{w, s.scopeFor(w, pointer)})
	}
	s.mu.Unlock()
	for _, j := range jobs {
		s.readScene(ctx, j.window, j.scope)
	}
}

// scopeFor leaves out a browser's own controls, which are most of its elements,
// unless the pointer or the keyboard is there. s.mu must be held.
func (s *Session) scopeFor(w host.Window, pointer host.Point) host.Scope {
	scene := s.past.sceneBefore(w.ID, time.Now())
	if scene == nil || scene.URL == "" {
		return host.Scope{}
	}
	page := scene.Page()
	focus, known := s.past.focusAt(w, time.Now())
	inBrowser := known && !focus.Is(host.Web) || w.Bounds.Has(pointer) && (page < 0 || !scene.Nodes[page].Bounds.Has(pointer))
	return host.Scope{Page: !inBrowser}
}

func (s *Session) readScene(ctx context.Context, w host.Window, scope host.Scope) {
	if w.Minimized || s.opts.Rules.level(w, "") >= Opaque {
		return
	}
	shot := shot{start: time.Now(), window: w}
	shot.scene, shot.err = s.desk.Scene(ctx, w, scope)
	if s.opts.Background && shot.scene != nil && s.settled.patterns.isPrivate(shot.scene) {
		s.opts.Rules.private.Store(w.ID, true)
		return
	}
	if shot.end = time.Now(); ctx.Err() == nil && !errors.Is(shot.err, host.ErrGone) {
		s.update(func() { s.past.addShot(shot, shot.end.Sub(s.lastAction) > quietAfter) })
	}
}

// probe is a request to read an element that an event named.
type probe struct {
	event          host.Event
	focus, changed bool
}

// readProbes reads the elements that events named, oldest first.
func (s *Session) readProbes(ctx context.Context) {
	for {
		s.mu.Lock()
		if len(s.probes) == 0 || ctx.Err() != nil {
			s.reading = time.Time{}
			s.mu.Unlock()
			return
		}
		p := s.probes[0]
		s.probes, s.reading = s.probes[1:], p.event.At
		s.mu.Unlock()

		el, err := s.desk.Read(ctx, p.event.Ref)
		r := reading{at: p.event.At, done: time.Now(), focus: p.focus, changed: p.changed, pid: p.event.PID, el: el}
		if err == nil && el.Role == host.Choice && p.changed {
			options, _ := s.desk.Options(ctx, el.Ref) // without them the choice is still learned
			for _, o := range options[:min(len(options), maxOptions)] {
				r.options = append(r.options, o.Name)
			}
		}
		s.update(func() {
			if err != nil { // gone already, but that it had the keyboard still matters
				known, seen := s.past.stateAt(p.event.Ref, r.done)
				if r.el, r.done = known, (time.Time{}); !seen || !p.focus {
					return
				}
			}
			if p.focus || r.el.Role.HoldsValue() {
				s.past.readings = append(s.past.readings, r)
				s.noteSecureField(r)
			}
		})
	}
}

// noteSecureField stands in for the keys of a password that are not seen: each
// change of the field counts as one. s.mu must be held.
func (s *Session) noteSecureField(r reading) {
	secure := r.el.Role == host.Password
	if r.focus {
		s.inPassword = secure
		if s.opts.HideSecureKeys && secure != s.keysHidden {
			s.keysHidden = secure
			s.hands.add(host.Event{Kind: map[bool]host.EventKind{true: host.KeysHidden, false: host.KeysShown}[secure]})
		}
	}
	if secure && s.keysHidden && (r.changed && r.el.Length != 0 || r.focus && r.el.Length < 0) {
		at := r.at.Add(-time.Microsecond)
		if n := len(s.hands.list); n > 0 && s.hands.list[n-1].end.After(at) {
			return // an echo that came after the next gesture, which will notice the field itself
		}
		s.hands.add(host.Event{Kind: host.KeyDown, At: at, Text: host.UnknownText})
	}
}

// readHover asks the app what is under the pointer once it rests. The app knows
// what covers what, which a scene cannot tell.
func (s *Session) readHover(ctx context.Context) {
	var v hover
	for asked := 0; asked < 2; asked++ { // the first answer may be stale
		select {
		case <-ctx.Done():
			return
		case <-time.After(hoverDwell):
		}
		s.mu.Lock()
		at, windows := s.pointer, s.past.windowsAt(time.Now())
		s.mu.Unlock()
		w, ok := host.WindowAt(windows, at)
		if !ok || asked > 0 && at != v.at || s.opts.Rules.level(w, "") >= Opaque {
			return
		}
		v = hover{start: time.Now(), at: at}
		v.chain, _ = s.desk.At(ctx, w, at)
	}
	v.end = time.Now()
	s.update(func() { s.past.hovers = append(s.past.hovers, v) })
}

// readClipboard notes the clipboard's new content. What a password manager or
// another excluded app copies is concealed, whether or not it says so.
func (s *Session) readClipboard(ctx context.Context) {
	s.mu.Lock()
	c := clip{at: s.copiedAt}
	front, _ := host.Front(s.past.windowsAt(c.at))
	url := ""
	if scene := s.past.sceneBefore(front.ID, c.at); scene != nil {
		url = scene.URL
	}
	s.mu.Unlock()
	var err error
	c.open = s.opts.Rules.Allows(front, url)
	if c.Concealed = !front.App.IsTerminal() && s.opts.Rules.level(front, url) >= Opaque; !c.Concealed {
		c.Clip, err = s.desk.Clipboard(ctx)
		c.Concealed = c.Concealed || errors.Is(err, host.ErrHung) // it could not say that it is not
	}
	s.update(func() { s.past.clips = append(s.past.clips, c) })
}
