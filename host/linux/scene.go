//go:build linux

package linux

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/leap-app/leap/host"
)

const (
	maxNodes     = 30_000 // in one scene
	maxOffscreen = 500    // nodes out of view in a scene that is not Deep
	maxInFlight  = 24     // nodes being read at once; more would delay the app's input
	maxCells     = 400    // children read of a table that makes them on demand
)

// Scene implements host.Reader. It walks down the tree with many small calls.
// One Collection.GetMatches would be quicker, but it freezes the app for as
// long as it takes, and for good on a spreadsheet.
func (h *Host) Scene(ctx context.Context, w host.Window, scope host.Scope) (*host.Scene, error) {
	frame, err := h.bus.frame(ctx, w)
	if err != nil {
		return nil, err
	}
	r := h.bus.reader(ctx)
	defer r.done()
	scene := &host.Scene{Window: w}
	root, siblings := frame, r.start(object{frame.Bus, "/org/a11y/atspi/accessible/root"}, atspi+"Accessible.GetChildren")
	var page object
	if pages := r.related(frame, embeds); len(pages) > 0 {
		page, scene.URL = pages[0], r.address(pages[0])
	}
	if scope.Page && scene.URL != "" && !slices.ContainsFunc(r.children(frame), r.isDialog) {
		root = page
	}
	wk := &walk{reader: r, slots: make(chan struct{}, maxInFlight)}
	if big, _ := r.bigPages.get(page); scope.Deep {
		wk.offscreen.Store(maxNodes)
	} else if !big {
		wk.offscreen.Store(maxOffscreen)
	}
	trees := []*tree{wk.read(root, "", false, 0)}
	for _, other := range result[[]object](r, siblings) {
		if other != frame && r.isPopup(other) {
			trees = append(trees, wk.read(other, "", false, 0))
		}
	}
	if err := r.err(); err != nil {
		return nil, err
	}
	if trees[0] == nil {
		return nil, host.ErrGone
	}
	if scene.Partial = wk.cut.Load(); scene.Partial && !page.null() {
		r.bigPages.put(page, true)
	}
	for _, t := range trees {
		t.flatten(scene, -1, scene.Partial && !scope.Deep)
	}
	if len(scene.Nodes) == 1 && root == frame {
		return nil, noElements(w)
	}
	return scene, nil
}

func noElements(w host.Window) error {
	return fmt.Errorf("%w: start %s with ACCESSIBILITY_ENABLED=1 (a Chromium or Electron app also needs --force-renderer-accessibility)", host.ErrNoElements, w.App.Name)
}

func (r reader) address(page object) string {
	attrs := call[map[string]string](r, page, "Document.GetAttributes")
	return cmp.Or(attrs["URI"], attrs["DocURL"])
}

// isPopup reports whether a top-level object is a menu or bubble that is open.
func (r reader) isPopup(o object) bool {
	s := r.states(o)
	return s.has(stShowing) && slices.Contains([]string{"window", "menu", "popup menu"}, r.traitsOf(o, s).role)
}

// isDialog finds a browser's own prompt, such as alert(), which hides the page.
func (r reader) isDialog(o object) bool {
	s := r.states(o)
	return s.has(stShowing) && r.traitsOf(o, s).neutral(s) == host.Dialog
}

// frame finds the accessible object of an X window, by process, title and place.
func (b *bus) frame(ctx context.Context, w host.Window) (object, error) {
	r := b.reader(ctx)
	defer r.done()
	if o, ok := b.frames.get(w.ID); ok && b.pid(o.Bus) == w.PID && r.states(o).has(stShowing) {
		return o, nil
	}
	var best object
	bestFit, sure := 0.3, false
	for _, app := range r.children(object{atspi + "Registry", "/org/a11y/atspi/accessible/root"}) {
		if b.pid(app.Bus) != w.PID {
			continue
		}
		for _, o := range r.children(app) {
			s := r.states(o)
			if !s.has(stShowing) {
				continue
			}
			box := call[extents](r, o, "Component.GetExtents", screenCoordinates).rect()
			fit := float64(box.Intersect(w.Bounds).Area()) / float64(max(box.Union(w.Bounds).Area(), 1))
			named := property[string](r, o, "Accessible", "Name") == w.Title
			if named {
				fit += 0.5
			}
			if s.has(stActive) == w.Active {
				fit += 0.1
			}
			if fit > bestFit {
				best, bestFit, sure = o, fit, named && fit > 1.3
			}
		}
	}
	if best.null() || r.err() != nil {
		return best, cmp.Or(r.err(), noElements(w))
	}
	if sure { // a new dialog may not be on the bus yet, and its parent must not be remembered for it
		b.frames.put(w.ID, best)
	}
	return best, nil
}

type tree struct {
	host.Element
	kids []*tree // nil where nothing was read
}

type walk struct {
	reader
	slots     chan struct{}
	nodes     atomic.Int64
	offscreen atomic.Int64 // how many more nodes out of view may be read
	cut       atomic.Bool
}

// read returns the tree below o, or nil if o is hidden, dead or over a limit.
func (w *walk) read(o object, origin string, web bool, depth int) *tree {
	w.slots <- struct{}{}
	t, kids := w.node(o, origin, web)
	<-w.slots
	if t == nil || depth > maxDepth {
		return t
	}
	t.kids = make([]*tree, len(kids))
	inParallel(len(kids), func(i int) { t.kids[i] = w.read(kids[i], t.Origin, t.Is(host.Web), depth+1) })
	return t
}

func (w *walk) node(o object, origin string, web bool) (*tree, []object) {
	s := w.states(o)
	if s.has(stDefunct) || !s.has(stShowing) && !s.has(stVisible) {
		return nil, nil
	}
	if !s.has(stShowing) && !web && w.traitsOf(o, s).neutral(s) == host.MenuItem {
		return nil, nil // its menu is closed
	}
	if !s.has(stShowing) && !web && w.offscreen.Load() <= maxOffscreen {
		return nil, nil // what a native app hides is mostly closed menus and other tabs
	}
	if !s.has(stShowing) && w.offscreen.Add(-1) < 0 || w.nodes.Add(1) > maxNodes {
		w.cut.Store(true)
		return nil, nil
	}
	e, t := w.element(o, s)
	if e.Origin = origin; web {
		e.State |= host.Web
	}
	switch {
	case e.Role == host.Page:
		e.Origin = cmp.Or(host.Origin(w.address(o)), origin)
	case e.Role == host.Menu && !web && !s.has(stSelected) && e.Name != "" && s.has(stSelectable):
		return &tree{Element: e}, nil // closed
	case e.Role == host.Text, e.Role == host.Terminal, e.Role == host.Scroller, e.Role.HoldsValue(), e.Role == host.PushButton && e.Name != "":
		return &tree{Element: e}, nil
	case s.has(stManagesDescendants) && property[int32](w.reader, o, "Accessible", "ChildCount") > maxCells, t.role == "separator":
		return &tree{Element: e}, nil
	}
	return &tree{Element: e}, w.children(o)
}

// flatten appends the tree in document order. With onlyShowing it leaves out
// what is out of view: which part of that fitted the budget is a matter of chance.
func (t *tree) flatten(s *host.Scene, parent int, onlyShowing bool) {
	if t == nil {
		return
	}
	i := len(s.Nodes)
	s.Nodes = append(s.Nodes, host.Node{Element: t.Element, Parent: parent})
	for _, kid := range t.kids {
		kid.flatten(s, i, onlyShowing)
	}
	if onlyShowing && t.Is(host.Offscreen) && len(s.Nodes) == i+1 {
		s.Nodes = s.Nodes[:i]
	}
}

// inParallel calls f for 0 to n-1, a bounded number at a time.
func inParallel(n int, f func(i int)) {
	var next atomic.Int64
	work := func() {
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			f(i)
		}
	}
	var wg sync.WaitGroup
	for range min(n, maxInFlight) - 1 {
		wg.Go(work)
	}
	work()
	wg.Wait()
}

// At implements host.Reader. Chromium answers from a cache and only then asks
// the page, so its first answer for a new point can be wrong: callers ask again.
func (h *Host) At(ctx context.Context, w host.Window, p host.Point) ([]host.Ref, error) {
	o, err := h.bus.frame(ctx, w)
	if err != nil {
		return nil, err
	}
	r := h.bus.reader(ctx)
	defer r.done()
	for range maxDepth {
		next := call[object](r, o, "Component.GetAccessibleAtPoint", int32(p.X), int32(p.Y), screenCoordinates)
		if next.null() || next == o {
			break
		}
		o = next
	}
	if !r.traitsOf(o, 0).web() && !r.traitsOf(r.parent(o), 0).web() {
		return nil, r.err() // GTK's answer misses menus and notebook pages
	}
	var chain []host.Ref
	for ; !o.null() && len(chain) < maxDepth; o = r.parent(o) {
		if chain = append(chain, o.ref()); r.traitsOf(o, 0).role == "document web" {
			break
		}
	}
	return chain, r.err()
}
