package ax

import (
	"slices"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

// readMenus reads the front app's menu bar, as a Menu with no name, and its other open menus.
//
// On a Mac an item holds a menu, which holds items. The menu in between is left
// out, so that a path reads Menu > Menu > MenuItem as it does elsewhere.
func (w *walk) readMenus() (out []*tree) {
	app := w.app(w.window.PID)
	if n := w.glance(w.one(app, attrMenuBar)); n.role == roleMenuBar {
		bar := w.readMenu(n, 0)
		bar.Bounds = host.Rect{} // the rest of the strip belongs to other apps' icons
		for _, title := range bar.kids {
			bar.Bounds = bar.Bounds.Union(title.Bounds)
		}
		// Where the bar hides itself, a click on a title would reach what lies under it.
		if len(bar.kids) > 0 && w.screen.BarShows(bar.Bounds.Center()) {
			out = append(out, bar)
		}
	}
	for _, menu := range w.openMenus(app, w.menus) {
		if !w.seen[w.refs.name(menu.el)] { // Safari hangs some from the page
			out = append(out, w.readMenu(menu, 0))
		}
	}
	return out
}

func (w *walk) readMenu(menu node, depth int) *tree {
	t := &tree{Element: host.Element{Ref: w.refs.name(menu.el), Role: host.Menu, Bounds: menu.frame}}
	inner := w.within(setting{}, menu)
	var names []host.Element
	for _, n := range w.items(menu) {
		item := &tree{Element: w.describe(n, inner)}
		if item.Role == host.Menu && item.Is(host.Selected) && depth < 10 {
			if sub := w.submenu(n.el); sub.role != "" {
				item.kids = w.readMenu(sub, depth+1).kids
			}
		}
		t.kids, names = append(t.kids, item), append(names, item.Element)
	}
	if depth == 0 && menu.role == roleMenu {
		if owner := w.glance(w.one(menu.el, attrParent)); owner.role == rolePopUp {
			w.remember(w.refs.name(owner.el), names)
		}
	}
	return t
}

// items reads a menu's items, without its separators.
func (r *reader) items(menu node) (out []node) {
	for _, el := range r.slice(menu.el, attrChildren, maxNodes) {
		n := r.inspect(el, false)
		// An item that the Option key would show lies hidden under the one before it.
		hidden := len(out) > 0 && !n.frame.Empty() && n.frame == out[len(out)-1].frame
		if !hidden && (n.role == roleMenuItem || n.role == roleMenuBarItem) && r.Text(n.values[attrTitle])+r.Text(n.values[attrDescription]) != "" {
			out = append(out, n)
		}
	}
	return out
}

// submenu returns the open menu that an element holds, or the zero node. A closed one has no size.
func (r *reader) submenu(el cf.Ref) node {
	for _, kid := range r.slice(el, attrChildren, 1) {
		if n := r.glance(kid); n.role == roleMenu && !n.frame.Empty() {
			return n
		}
	}
	return node{}
}

// openMenus returns the system's menus that an app has open, apart from those of
// its menu bar. One may hang from any element or from none, so each that the
// window server shows is looked for among likely, among the app's children, and at its place.
func (r *reader) openMenus(app cf.Ref, likely []cf.Ref) (out []node) {
	showing := r.screen.Menus()
	if len(showing) == 0 {
		return nil
	}
	likely = slices.Concat(likely, r.Items(r.one(app, attrChildren)))
	for _, b := range showing {
		for _, n := range r.lineage(r.hit(app, b.Center())) {
			likely = append(likely, n.el)
		}
	}
	for _, el := range likely {
		n := r.glance(el, attrParent, attrDOMClasses)
		shows := slices.ContainsFunc(showing, func(b host.Rect) bool { return !n.frame.Intersect(b).Empty() })
		if n.role != roleMenu || !shows || n.values[attrDOMClasses] != 0 || slices.ContainsFunc(out, func(o node) bool { return r.Equal(o.el, el) }) {
			continue
		}
		if owner := r.Text(r.one(n.values[attrParent], attrRole)); owner != roleMenuItem && owner != roleMenuBarItem {
			out = append(out, n)
		}
	}
	return out
}
