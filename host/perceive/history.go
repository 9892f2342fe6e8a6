package perceive

import (
	"maps"
	"slices"
	"time"

	"github.com/leap-app/leap/host"
)

// maxShots bounds the scenes held in memory while one gesture lasts.
const maxShots = 200

// maxMoves likewise bounds the pointer's trail.
const maxMoves = 4000

// shot is a scene and when it was read.
type shot struct {
	start, end time.Time
	scene      *host.Scene // nil if err is set
	window     host.Window
	err        error
}

// reading is one element, read because an event named it.
type reading struct {
	at, done time.Time // when the event came, and when the read finished
	focus    bool      // it took the keyboard
	changed  bool      // it reported a new value
	pid      int
	el       host.Element
	options  []string
}

// stack is the order of the windows from a time on.
type stack struct {
	at      time.Time
	windows []host.Window
}

// hover is what an app said was under the resting pointer.
type hover struct {
	start, end time.Time
	at         host.Point
	chain      []host.Ref
}

// clip is the clipboard's content from a time on.
type clip struct {
	open bool // it was copied where all may be recorded
	at   time.Time
	host.Clip
}

// history is the recent past of the screen. Each list is in order of time.
type history struct {
	shots    []shot
	readings []reading
	stacks   []stack
	hovers   []hover
	clips    []clip
	files    []host.Event
	moves    []host.Event // of the pointer
	// ticking holds the shapes of lines whose numbers change by themselves: clocks and timers.
	ticking map[string]bool
}

// view returns a copy that later additions do not change.
func (h *history) view() *history {
	return &history{slices.Clone(h.shots), slices.Clone(h.readings), slices.Clone(h.stacks), slices.Clone(h.hovers), slices.Clone(h.clips), slices.Clone(h.files), slices.Clone(h.moves), maps.Clone(h.ticking)}
}

// addMove adds a move of the pointer.
func (h *history) addMove(e host.Event) {
	if len(h.moves) >= maxMoves {
		h.moves = slices.Delete(h.moves, 0, maxMoves/2)
	}
	h.moves = append(h.moves, e)
}

// addShot adds a scene. quiet says that the person has done nothing lately that could change it.
func (h *history) addShot(s shot, quiet bool) {
	if before := h.sceneBefore(s.window.ID, s.end); quiet && before != nil && s.scene != nil {
		had := map[string]bool{}
		for _, l := range before.Lines() {
			had[l.Text], had[Shape(l.Text)] = true, true
		}
		for _, l := range s.scene.Lines() {
			if !had[l.Text] && had[Shape(l.Text)] && s.scene.Nodes[l.Node].Format != host.Display {
				h.ticking[Shape(l.Text)] = true
			}
		}
	}
	if len(h.shots) >= maxShots {
		h.shots = slices.Delete(h.shots, maxShots/2, maxShots/2+1)
	}
	h.shots = append(h.shots, s)
}

// forget drops what is older than t, but for the latest state of each thing.
func (h *history) forget(t time.Time) {
	open := h.windowsAt(t)
	type slot struct {
		window uint64
		root   host.Role
		prompt bool
	}
	h.shots = keepLatest(h.shots, func(s shot) bool { return s.end.Before(t.Add(-hoverMemory)) }, func(s shot) slot {
		if s.scene == nil || !slices.ContainsFunc(open, func(w host.Window) bool { return w.ID == s.window.ID }) {
			return slot{}
		}
		return slot{s.window.ID, s.scene.Nodes[0].Role, s.scene.Prompting()}
	})
	h.readings = keepLatest(h.readings, func(r reading) bool { return r.at.Before(t) }, func(r reading) bool { return r.focus })
	h.stacks = keepLatest(h.stacks, func(s stack) bool { return s.at.Before(t) }, func(stack) bool { return true })
	h.hovers = keepLatest(h.hovers, func(v hover) bool { return v.end.Before(t) }, func(hover) bool { return true })
	h.clips = keepLatest(h.clips, func(c clip) bool { return c.at.Before(t) }, func(clip) bool { return true })
	h.moves = slices.DeleteFunc(h.moves, func(e host.Event) bool { return e.At.Before(t.Add(-hoverMemory)) })
	h.files = slices.DeleteFunc(h.files, func(e host.Event) bool { return e.At.Before(t) })
}

// keepLatest drops each old item that a later old item with the same key replaces.
func keepLatest[T any, K comparable](items []T, old func(T) bool, key func(T) K) []T {
	seen := map[K]bool{}
	var kept []T
	for _, item := range slices.Backward(items) {
		if old(item) {
			if seen[key(item)] {
				continue
			}
			seen[key(item)] = true
		}
		kept = append(kept, item)
	}
	slices.Reverse(kept)
	return kept
}

// lastWhere returns the last item that satisfies ok.
func lastWhere[T any](items []T, ok func(T) bool) (last T, found bool) {
	for _, item := range slices.Backward(items) {
		if ok(item) {
			return item, true
		}
	}
	return last, false
}

func (h *history) windowsAt(t time.Time) []host.Window {
	s, _ := lastWhere(h.stacks, func(s stack) bool { return !s.at.After(t) })
	return s.windows
}

// before returns the last attempt to read a window that was over by t.
func (h *history) before(window uint64, t time.Time) (shot, bool) {
	return lastWhere(h.shots, func(s shot) bool { return s.window.ID == window && !s.end.After(t) })
}

// sceneBefore returns the last scene of a window that was complete by t, or nil.
func (h *history) sceneBefore(window uint64, t time.Time) *host.Scene {
	s, _ := lastWhere(h.shots, func(s shot) bool { return s.window.ID == window && !s.end.After(t) && s.scene != nil })
	return s.scene
}

// holding returns a scene with the element in it: the last from before t, or
// else the first after. It is nil if the element was never seen.
func (h *history) holding(ref host.Ref, t time.Time) (*host.Scene, int) {
	var found *host.Scene
	for _, s := range h.shots {
		if s.scene != nil && (found == nil || !s.end.After(t)) && s.scene.Find(ref) >= 0 {
			found = s.scene
		}
	}
	if found == nil {
		return nil, -1
	}
	return found, found.Find(ref)
}

// focusAt returns the element of a window that had the keyboard at t.
func (h *history) focusAt(w host.Window, t time.Time) (host.Element, bool) {
	r, heard := lastWhere(h.readings, func(r reading) bool { return r.focus && r.pid == w.PID && !r.at.After(t) })
	s, seen := lastWhere(h.shots, func(s shot) bool { return s.window.ID == w.ID && !s.end.After(t) && s.scene != nil })
	if seen && (!heard || s.start.After(r.at)) {
		if i := s.scene.Focus(); i >= 0 {
			if el := s.scene.Nodes[i].Element; heard && el.Is(host.Web) && !r.el.Is(host.Web) && r.el.Role.IsText() && h.hadFocus(w, el.Ref, r.at) {
				return r.el, true // a page keeps its own focus while the address bar has the keyboard
			}
			return s.scene.Nodes[i].Element, true
		}
		// A scene does not show focus on a part of a control, such as a date's segment.
		heard = heard && s.scene.Find(r.el.Ref) >= 0 && !r.el.Role.IsText()
	}
	return r.el, heard
}

// hadFocus reports whether the last scene of a window before t had the focus on an element, or was not seen.
func (h *history) hadFocus(w host.Window, ref host.Ref, t time.Time) bool {
	scene := h.sceneBefore(w.ID, t)
	return scene == nil || scene.Find(ref) >= 0 && scene.Nodes[scene.Find(ref)].Is(host.Focused)
}

// sighting is a control's state at some time.
type sighting struct {
	at, done time.Time
	el       host.Element
}

// sightings returns the states in which an element was seen after t, in order.
func (h *history) sightings(ref host.Ref, t time.Time) []sighting {
	var out []sighting
	for _, r := range h.readings {
		if r.el.Ref == ref && r.done.After(t) {
			out = append(out, sighting{r.at, r.done, r.el})
		}
	}
	for _, s := range h.shots {
		if s.scene != nil && s.start.After(t) {
			if i := s.scene.Find(ref); i >= 0 {
				out = append(out, sighting{s.start, s.end, s.scene.Nodes[i].Element})
			}
		}
	}
	slices.SortStableFunc(out, func(a, b sighting) int { return a.at.Compare(b.at) })
	return out
}

// stateAt returns the last state in which an element was seen by t.
func (h *history) stateAt(ref host.Ref, t time.Time) (host.Element, bool) {
	s, ok := lastWhere(h.sightings(ref, time.Time{}), func(s sighting) bool { return !s.done.After(t) })
	return s.el, ok
}
