package shell

import (
	"slices"
	"sync"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// linger is how long a place or a key stays Leap's after Leap has left it. The
// click that closes a window is observed by another road, and may be later than the closing.
const linger = 250 * time.Millisecond

// presence knows which input goes to Leap. It has a lock of its own, since it is asked about every event.
type presence struct {
	mu         sync.Mutex
	shown      []view.Shown
	left       []departure
	keys       map[string]int // those that are caught, and by how many
	menuOpen   bool
	untilClick bool      // nobody will say when the menu closes
	menuClosed time.Time //
}

// departure is a window that has closed or moved, or a key that is no longer caught.
type departure struct {
	view.Shown
	key string
	at  time.Time
}

func (p *presence) leave(d departure) {
	d.at = time.Now()
	p.left = append(slices.DeleteFunc(p.left, func(old departure) bool { return time.Since(old.at) > linger }), d)
}

func (p *presence) lately(match func(departure) bool) bool {
	return slices.ContainsFunc(p.left, func(d departure) bool { return time.Since(d.at) <= linger && match(d) })
}

func (p *presence) show(now []view.Shown) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, was := range p.shown {
		if i := slices.IndexFunc(now, func(w view.Shown) bool { return w.ID == was.ID }); was.Manner.TakesClicks() && (i < 0 || now[i].Frame != was.Frame) {
			p.leave(departure{Shown: was})
		}
	}
	p.shown = now
}

func (p *presence) catch(keys []string, by int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.keys == nil {
		p.keys = map[string]int{}
	}
	for _, key := range keys {
		if p.keys[key] += by; by < 0 {
			p.leave(departure{key: key})
		}
	}
}

func (p *presence) inMenu() bool { return p.menuOpen || time.Since(p.menuClosed) <= linger }

func (p *presence) closeMenu() {
	if p.menuOpen {
		p.menuOpen, p.untilClick, p.menuClosed = false, false, time.Now()
	}
}

// MenuTracking implements view.Source. While a menu is open, all input is Leap's.
func (s *Shell) MenuTracking(open bool) {
	p := &s.presence
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.closeMenu(); open {
		p.menuOpen = true
	}
}

// MenuOpened is MenuTracking for a menu that another process draws. The next click, Return or Esc is taken to close it.
func (s *Shell) MenuOpened() {
	p := &s.presence
	p.mu.Lock()
	defer p.mu.Unlock()
	p.menuOpen, p.untilClick = true, true
}

// TakesPointer implements app.FrontEnd.
func (s *Shell) TakesPointer(x, y int, pressed bool) bool {
	p := &s.presence
	p.mu.Lock()
	defer p.mu.Unlock()
	if pressed && p.untilClick {
		p.closeMenu()
	}
	under := func(w view.Shown) bool {
		return w.Manner.TakesClicks() && view.Overlaps(w.Frame, view.Rect{X: x, Y: y, W: 1, H: 1})
	}
	return p.inMenu() || slices.ContainsFunc(p.shown, under) || p.lately(func(d departure) bool { return under(d.Shown) })
}

// TakesKey implements app.FrontEnd.
func (s *Shell) TakesKey(key string) bool {
	p := &s.presence
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.untilClick && (key == "escape" || key == "return") {
		p.closeMenu()
	}
	return p.inMenu() || p.keys[key] > 0 || slices.ContainsFunc(p.shown, func(w view.Shown) bool { return w.Keyboard }) ||
		p.lately(func(d departure) bool { return d.Keyboard || key != "" && d.key == key })
}

// MakeWay implements app.FrontEnd.
func (s *Shell) MakeWay(x, y int) {
	s.Handle(func() {
		s.aside = true
		s.avoid(api.Rect{X: x - 20, Y: y - 20, W: 40, H: 40})
	})
}
