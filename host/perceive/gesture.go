package perceive

import (
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/host"
)

const (
	doubleClickTime = 400 * time.Millisecond
	clickSlop       = 8 // how far the pointer may move within a click, in points
)

type gestureKind int

const (
	clicking gestureKind = iota
	dragging
	scrolling
	typing   // a run of keys that write or edit text
	pressing // any other key
	missing  // a gap in what could be seen
)

// gesture is one movement of the person's hands, before anything is known of its target.
type gesture struct {
	kind       gestureKind
	start, end time.Time
	at, to     host.Point
	button     host.Button
	count      int
	key        host.Key
	strokes    []host.Event // of typing
	cut        bool         // of typing: keys were hidden after it, so it may have gone on
	why        string       // of missing
}

// gestures groups input events, which must come in order.
type gestures struct {
	list  []gesture
	held  bool // a button is down
	apart bool // the next key starts a new run
}

func (gs *gestures) add(e host.Event) {
	last := &gesture{kind: missing}
	if len(gs.list) > 0 {
		last = &gs.list[len(gs.list)-1]
	}
	next := gesture{start: e.At, end: e.At, at: e.Point, to: e.Point}
	switch e.Kind {
	case host.PointerDown:
		gs.held = true
		if last.kind == clicking && last.button == e.Button && e.At.Sub(last.end) < doubleClickTime && last.at.Near(e.Point, clickSlop/2) {
			last.count++
			return
		}
		next.kind, next.button, next.count = clicking, e.Button, 1
	case host.PointerUp:
		if gs.held && last.kind == clicking {
			if last.end = e.At; !last.at.Near(e.Point, clickSlop) {
				last.kind, last.to = dragging, e.Point
			}
		}
		gs.held = false
		return
	case host.Scroll:
		if last.kind == scrolling {
			last.end = e.At
			return
		}
		next.kind = scrolling
	case host.KeyDown:
		if next.kind, next.key = pressing, e.Key; e.Text != "" || editsText(e.Key) {
			if last.kind == typing && !gs.apart {
				last.strokes, last.end = append(last.strokes, e), e.At
				return
			}
			next.kind, next.strokes, gs.apart = typing, []host.Event{e}, false
		}
	case host.KeysHidden, host.KeysShown:
		gs.apart, last.cut = true, last.cut || e.Kind == host.KeysHidden
		return
	case host.Lost:
		next.kind, next.why = missing, e.Text
	default:
		return
	}
	gs.list = append(gs.list, next)
}

// editsText reports whether a key that types nothing belongs to a run of typing.
func editsText(k host.Key) bool {
	_, name := k.Split()
	return name == "backspace" || k == host.SelectAll
}

// typed returns the characters of a run of typing, as they would stand in an empty field.
func (g gesture) typed() string {
	text, _ := g.applyTo("")
	return text
}

// applyTo returns what a field that held text would hold after a run of typing
// at its end. exact is false if some key's effect cannot be known.
func (g gesture) applyTo(text string) (result string, exact bool) {
	runes, selected := []rune(text), false
	exact = g.kind == typing
	for _, s := range g.strokes {
		if s.Key == host.SelectAll {
			selected = true
			continue
		}
		switch {
		case selected:
			runes = []rune(s.Text)
		case s.Key == host.Backspace:
			runes = runes[:max(len(runes)-1, 0)]
		default:
			runes = append(runes, []rune(s.Text)...)
			exact = exact && s.Text != ""
		}
		selected = false
	}
	return string(runes), exact && !strings.Contains(string(runes), host.UnknownText)
}

func (g gesture) selectsAll() bool {
	return slices.ContainsFunc(g.strokes, func(e host.Event) bool { return e.Key == host.SelectAll })
}

// movesFocus reports whether the gesture may hand the keyboard to another element.
func (g gesture) movesFocus() bool {
	return g.kind == clicking || g.kind == dragging || g.kind == pressing
}
