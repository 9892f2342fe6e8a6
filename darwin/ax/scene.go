package ax

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

const (
	maxNodes     = 30_000 // in one scene
	maxOffscreen = 500    // nodes out of view in a scene that is not Deep
	maxCells     = 400    // rows read of a native table
	maxDepth     = 100
)

// Scene implements host.Reader. The menu bar and open menus are in every scope.
func (c *Client) Scene(ctx context.Context, w host.Window, scope host.Scope) (*host.Scene, error) {
	if w.PID == c.self {
		return nil, errOwn
	}
	ref, err := c.windowRef(ctx, w)
	if err != nil {
		return nil, err
	}
	c.watch.want(w.PID, w.PID)
	for {
		var scene *host.Scene
		var due time.Time
		err := c.on(ctx, ref, func(r *reader, window cf.Ref) (err error) {
			due = r.awaken(w)
			scene, err = r.scene(window, w, scope)
			return err
		})
		if err != nil {
			return nil, err
		}
		switch page := scene.Page(); {
		case !w.Dialog && time.Now().Before(due) && !hasChild(scene, page):
			time.Sleep(50 * time.Millisecond)
		case page < 0 && !hasChild(scene, 0):
			return nil, noElements(w)
		default:
			return scene, nil
		}
	}
}

func hasChild(s *host.Scene, i int) bool {
	return i >= 0 && i+1 < len(s.Nodes) && s.Nodes[i+1].Parent == i
}

func noElements(w host.Window) error {
	return fmt.Errorf("%w: %s does not show this window to accessibility; look for an accessibility setting in the app", host.ErrNoElements, w.App.Name)
}

type tree struct {
	host.Element
	kids []*tree
}

// walk is the reading of one scene. It is not parallel: an app answers on one thread.
type walk struct {
	*reader
	window    host.Window
	deep      bool
	skim      bool // leave out a browser's own controls
	seen      map[host.Ref]bool
	offscreen int  // how many more nodes out of view may be read
	cut       bool // something was left out
	overdrawn bool // and that was for lack of budget
	page      *tree
	url       string
	prompt    bool     // a native dialog lies in the window
	menus     []cf.Ref // open ones that were met on the way
}

func (r *reader) scene(window cf.Ref, w host.Window, scope host.Scope) (*host.Scene, error) {
	begin := func(skim bool) (*walk, *tree) {
		wk := &walk{reader: r, window: w, deep: scope.Deep, skim: skim, seen: map[host.Ref]bool{}, offscreen: maxOffscreen}
		if scope.Deep {
			wk.offscreen = maxNodes
		}
		return wk, wk.read(window, setting{}, 0)
	}
	wk, root := begin(scope.Page)
	if scope.Page && wk.url != "" && !wk.prompt {
		root = wk.page
	} else if scope.Page {
		wk, root = begin(false)
	}
	if root == nil {
		return nil, host.ErrGone
	}
	scene := &host.Scene{Window: w, URL: wk.url, Partial: wk.cut}
	root.flatten(scene, -1, wk.overdrawn && !scope.Deep)
	if r.screen.FrontPID() == w.PID {
		for _, menu := range wk.readMenus() {
			menu.flatten(scene, -1, false)
		}
	}
	return scene, nil
}

// read returns the tree below an element, or nil if it is dead, a repeat or over a limit.
func (w *walk) read(el cf.Ref, s setting, depth int) *tree {
	n := w.inspect(el, s.web)
	switch {
	case n.role == "", n.role == roleColumn, n.role == roleListMarker, n.role == roleRuler: // a column repeats its rows' cells
		return nil
	case n.role == roleSheet && depth > 0, n.role == roleToolbar && w.skim && !s.web: // a sheet is a window of its own
		return nil
	case n.role == roleMenu && !s.web:
		w.menus = append(w.menus, el)
		return nil
	}
	if s.hides(n) {
		if w.offscreen--; w.offscreen < 0 {
			w.cut, w.overdrawn = true, true
			return nil
		}
	}
	if len(w.seen) >= maxNodes || depth > maxDepth {
		w.cut = true
		return nil
	}
	t := &tree{Element: w.describe(n, s)}
	if w.seen[t.Ref] {
		return nil
	}
	w.seen[t.Ref] = true
	w.notice(t, n, s, depth)
	if t.Role == host.Text || t.Role == host.Scroller || t.Role.HoldsValue() || t.Role == host.PushButton && t.Name != "" || n.role == roleStaticText {
		if !s.web && t.Is(host.HasPopup) {
			w.menus = append(w.menus, w.slice(el, attrChildren, 1)...)
		}
		return t
	}
	inner := w.within(s, n)
	for _, kid := range w.children(n, s) {
		if sub := w.read(kid, inner, depth+1); sub != nil {
			t.kids = append(t.kids, sub)
		}
	}
	return t
}

// notice notes what a node tells about the whole window.
func (w *walk) notice(t *tree, n node, s setting, depth int) {
	if pid := w.pid(n.el); pid != w.window.PID && !s.web { // as in an open or save panel
		w.watch.want(pid, w.window.PID)
	}
	w.prompt = w.prompt || t.Role == host.Dialog && !s.web && depth > 0
	if t.Role != host.Page || s.web || w.page != nil && w.page.Bounds.Area() >= t.Bounds.Area() {
		return
	}
	// A web view in a native app, such as a mail's body, has an address made up for the occasion.
	url := w.Text(w.one(n.el, attrURL))
	if scheme, _, _ := strings.Cut(url, ":"); !slices.Contains([]string{"", "x-webdoc", "applewebdata"}, scheme) {
		w.page, w.url = t, url
	}
}

func (w *walk) children(n node, s setting) []cf.Ref {
	all, showing := attrRows, attrVisibleRows
	switch {
	case s.web:
		return w.Items(n.values[attrChildren])
	case n.role == roleList:
		all, showing = attrChildren, attrVisibleChildren
	case n.role != roleTable && n.role != roleOutline:
		return w.Items(w.one(n.el, attrChildren))
	}
	v, total := w.get(n.el, attrHeader, showing), w.count(n.el, all)
	rows := w.Items(v[showing])
	if len(rows) == 0 || w.deep && total <= maxCells {
		rows = w.slice(n.el, all, min(total, maxCells))
	}
	w.cut = w.cut || len(rows) < total
	if header := w.link(v, attrHeader); header != 0 {
		rows = slices.Insert(rows, 0, header)
	}
	return rows
}

// flatten appends the tree in document order. With onlyShowing it leaves out
// what is out of view, of which only a part was read.
func (t *tree) flatten(s *host.Scene, parent int, onlyShowing bool) {
	i := len(s.Nodes)
	s.Nodes = append(s.Nodes, host.Node{Element: t.Element, Parent: parent})
	for _, kid := range t.kids {
		kid.flatten(s, i, onlyShowing)
	}
	if onlyShowing && parent >= 0 && t.Is(host.Offscreen) && len(s.Nodes) == i+1 {
		s.Nodes = s.Nodes[:i]
	}
}
