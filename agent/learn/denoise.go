package learn

import (
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// lateEffect is how long after an action something seen during a later, idle
// gesture is still taken to be its effect.
const lateEffect = 3 * time.Second

// act is an entry that the person meant, with what was merged into it.
type act struct {
	perceive.Entry
	path    []*host.Element // the menu items chosen after the click, the last of them acted on
	address string          // the page that was typed into the address bar
}

func (a act) has(kinds ...perceive.EffectKind) bool {
	return slices.ContainsFunc(a.Effects, func(e perceive.Effect) bool { return slices.Contains(kinds, e.Kind) })
}

func (a act) effect(kind perceive.EffectKind) perceive.Effect {
	if i := slices.IndexFunc(a.Effects, func(e perceive.Effect) bool { return e.Kind == kind }); i >= 0 {
		return a.Effects[i]
	}
	return perceive.Effect{}
}

func (a act) role() host.Role {
	if a.Element == nil {
		return ""
	}
	return a.Element.Role
}

// label is the lower-case name of what was finally pressed.
func (a act) label() string {
	switch {
	case len(a.path) > 0:
		return strings.ToLower(a.path[len(a.path)-1].Label)
	case a.Kind == perceive.Click && a.Element != nil:
		return strings.ToLower(a.Element.Label)
	}
	return ""
}

func (a act) onlyCopies() bool {
	return a.Copied != nil && (a.Key == host.Copy || a.Key == "mod+insert" || len(a.path) > 0 && a.label() == "copy")
}

// inBrowserBar reports whether the act was on a browser's own controls, outside its page.
func (a act) inBrowserBar() bool {
	return a.Place.URL != "" && a.Element != nil && !a.Element.Is(host.Web)
}

// opensMenu reports whether all that the act did was to open a menu.
func (a act) opensMenu() bool {
	if len(a.path) > 0 || a.has(perceive.Opened, perceive.Navigated, perceive.Closed, perceive.Wrote, perceive.Cleared) {
		return false
	}
	return a.Kind != perceive.Set && a.has(perceive.MenuShown) || a.Kind == perceive.Click && (a.role() == host.Menu || a.Button == host.Right)
}

// denoiser keeps the acts so far as a stack, from which later ones can take them back.
type denoiser struct {
	acts  []act
	notes []string
}

// denoise returns the acts that a timeline comes down to, and notes on what had to be left out.
func denoise(timeline []perceive.Entry) ([]act, []string) {
	d := &denoiser{}
	var restored perceive.Place // a page that Back has brought up, which may not say its address for a while
	for i, e := range timeline {
		unplaced := e.Place.URL == "" && restored.URL != "" && e.Place.Window == restored.Window && e.Element != nil && e.Element.Is(host.Web)
		if unplaced {
			e.Place.URL = restored.URL
		}
		a := act{Entry: e}
		a.Effects, restored = slices.Clone(e.Effects), perceive.Place{}
		switch top := d.top(); {
		case a.has(perceive.Navigated):
		case a.Key == host.Return && a.inBrowserBar(), unplaced && a.role() == host.Link:
			a.Effects = append(a.Effects, lateArrival(e, timeline[i+1:])...)
		case a.goesBack() && a.has(perceive.Vanished) && top.has(perceive.Navigated) && top.Place.Window == e.Place.Window && top.effect(perceive.Navigated).Text == e.Place.URL:
			restored = top.Place
			a.Effects = append(a.Effects, perceive.Effect{Kind: perceive.Navigated, Text: top.effect(perceive.Navigated).Was, Was: e.Place.URL})
		}
		d.take(a)
	}
	d.closeMenus()
	return d.acts, slices.Compact(d.notes)
}

func (a act) goesBack() bool {
	return a.Key == "alt+left" || a.Key == "mod+[" || a.inBrowserBar() && a.label() == "back"
}

// lateArrival returns the page that an entry led to, where its address was known only by the time of a later one.
func lateArrival(e perceive.Entry, later []perceive.Entry) []perceive.Effect {
	for _, next := range later {
		if next.Place.Window != e.Place.Window || next.Place.URL == e.Place.URL && !idle(act{Entry: next}) {
			break
		} else if next.Place.URL != "" && next.Place.URL != e.Place.URL {
			return []perceive.Effect{{Kind: perceive.Navigated, Text: next.Place.URL, Was: e.Place.URL}}
		}
	}
	return nil
}

func (d *denoiser) top() *act {
	if len(d.acts) == 0 {
		return &act{}
	}
	return &d.acts[len(d.acts)-1]
}

func (d *denoiser) pop() { d.acts = d.acts[:len(d.acts)-1] }

// closeMenus drops the opening of menus from which nothing was chosen.
func (d *denoiser) closeMenus() (closed bool) {
	for d.top().opensMenu() && (d.top().Kind == perceive.Key || d.top().Button == host.Right || !d.top().has(perceive.Appeared, perceive.FormShown) || d.top().Element.Is(host.HasPopup)) {
		d.pop()
		closed = true
	}
	return closed
}

func (d *denoiser) take(a act) {
	switch {
	case a.Kind == perceive.Switch || a.Kind == perceive.Gap:
	case a.Kind == perceive.Set:
		d.closeMenus()
		d.set(a)
	case a.Kind == perceive.Click && (a.role() == host.MenuItem || a.role() == host.Option && d.top().opensMenu()):
		d.chooseFromMenu(a)
	case d.top().opensMenu() && d.top().Kind == perceive.Key && a.Kind == perceive.Type:
		a.Kind, a.Key, a.Element = perceive.Key, host.Key(strings.ToLower(string([]rune(a.Text)[:1]))), nil // an item's mnemonic
		d.top().Effects = nil                                                                               // so that it is kept
		d.acts = append(d.acts, a)
	case a.Key == host.Escape && d.closeMenus():
	case d.undoes(a):
	case idle(a):
		if a.Kind == perceive.Click {
			d.closeMenus()
		}
		d.handBack(a)
	case a.Kind == perceive.Click && (a.Element == nil || a.role() == host.Frame):
		d.notes = append(d.notes, "a click on a window's frame, or on something with no element, was left out; use the app's own buttons, menus or shortcuts")
	case a.Key == host.Return && (a.inBrowserBar() || d.inAddressBar()) && a.has(perceive.Navigated):
		d.typedAddress(a)
	default:
		if a.role() != host.Menu || len(a.Menus) == 0 { // a submenu keeps its parent open
			d.closeMenus()
		}
		if top := d.top(); a.Kind == perceive.Type && top.Kind == perceive.Type && top.Place.Window == a.Place.Window {
			a.Text = top.Text + a.Text
			d.pop()
		}
		d.acts = append(d.acts, a)
	}
}

// idle reports whether an act only looked around or moved the focus.
func idle(a act) bool {
	switch {
	case a.Copied != nil:
		return false
	case a.Kind == perceive.Scroll:
		return true
	case a.Kind == perceive.Key:
		_, name := a.Key.Split()
		return a.Key.Moves() || a.Key == host.SelectAll || a.Key == host.Copy || a.Key == host.Escape && !a.has(perceive.Closed, perceive.Vanished) ||
			a.role() == host.TextArea && !a.Element.Is(host.Web) && a.Key == host.Return && len(a.Effects) == 0 ||
			a.role().IsText() && (name == "delete" || a.Key == host.Undo || a.Key == host.Paste) && !a.has(perceive.Opened) ||
			a.Place.URL != "" && a.Key >= "mod+1" && a.Key <= "mod+9" && len(name) == 1 && a.has(perceive.Navigated) || // it turns to another tab
			a.Place.URL != "" && slices.Contains([]host.Key{"mod+l", "alt+d", "f6", "mod+tab", "mod+shift+tab", "mod+pagedown", "mod+pageup", "mod+0", "mod+-", "mod+="}, a.Key)
	case a.Kind == perceive.Type:
		return strings.TrimSpace(a.Text) == "" && a.Place.URL != "" // Space scrolls a page
	case a.Button == host.Right || a.Button == host.Middle && a.role() != host.Link:
		return a.Button == host.Middle
	case a.role().HoldsValue() || a.role() == host.Scroller || a.inBrowserBar() && a.role() == host.PageTab:
		return true
	case a.Kind == perceive.Drag: // selecting text, or moving a window
		return a.Element == nil || a.To == nil || a.role() == host.Frame || a.Element.Ref == a.To.Ref || !a.Element.Role.IsControl() && !a.Element.Is(host.Pressable) && a.Element.Label == "" && len(a.Effects) == 0
	case a.Around.Row != nil && a.has(perceive.Appeared) && a.Count == 1: // a row whose list listens for it
		return false
	case a.Element != nil && (a.role().IsControl() || a.Element.Is(host.Pressable)):
		return a.Element.Is(host.Disabled) && len(a.Effects) == 0 || a.role() == host.PageTab && (a.Element.Is(host.Selected) || a.Element.Label == "")
	}
	// Something that does not say it can be clicked counts only if it plainly was.
	return !a.has(perceive.Opened, perceive.Closed, perceive.Navigated, perceive.Vanished, perceive.FormShown, perceive.MenuShown) && (a.role() != host.Cell || a.Place.URL != "" || a.Element.Label == "") ||
		a.Element != nil && a.role() != host.Frame && a.Element.Label == "" && a.Element.ID == "" && !a.has(perceive.Closed)
}

// handBack gives the effects seen during an idle gesture to the action before it, which was slow to show them.
func (d *denoiser) handBack(a act) {
	top := d.top()
	if top.Kind != "" && top.Kind != perceive.Set && top.Place.App == a.Place.App && !a.Key.Moves() && (len(top.Effects) == 0 || a.At.Sub(top.At) < lateEffect) {
		top.Effects = append(top.Effects, a.Effects...)
	}
}

// set records a control's new value, in place of any earlier one that nothing has acted on since.
func (d *denoiser) set(a act) {
	same := func(b act) bool {
		return b.Kind == perceive.Set && (b.Element.Ref == a.Element.Ref || a.role() == host.Radio && b.role() == host.Radio &&
			b.Element.Field == a.Element.Field && b.Element.Group == a.Element.Group && slices.Equal(b.Options, a.Options))
	}
	i := len(d.acts) - 1
	for i >= 0 && !same(d.acts[i]) && (d.acts[i].Kind == perceive.Set || d.acts[i].Copied != nil && d.acts[i].Kind == perceive.Key) {
		i--
	}
	if i < 0 || !same(d.acts[i]) {
		d.acts = append(d.acts, a)
		return
	}
	earlier := d.acts[i]
	a.Element.Context, a.Around = earlier.Element.Context, earlier.Around // from before any of it was typed
	if a.role() == host.Radio {
		a.Element.Label = a.Text
	}
	switch {
	case a.Restored && !slices.ContainsFunc(d.acts[:i], same):
		d.acts = slices.Delete(d.acts, i, i+1)
	case slices.ContainsFunc(d.acts[i+1:], func(b act) bool { return b.Copied != nil }) || !a.role().IsText() && (a.Text != earlier.Text || a.Checked != earlier.Checked):
		d.acts = append(slices.Delete(d.acts, i, i+1), a) // it may depend on what came between
	default:
		d.acts[i] = a
	}
}

// chooseFromMenu merges a click on a menu item with the clicks or keys that opened its menu.
func (d *denoiser) chooseFromMenu(a act) {
	var opener *act
	for d.top().opensMenu() && (opener == nil || opener.role() == host.Menu || opener.Kind == perceive.Key) {
		top := *d.top()
		opener = &top
		d.pop()
	}
	item := a.Element
	for _, name := range a.Menus {
		a.path = append(a.path, &host.Element{Role: host.Menu, Name: name, Context: host.Context{Label: name}})
	}
	a.path = append(a.path, item)
	switch {
	case opener != nil && opener.Kind == perceive.Click && opener.role() != host.Menu && opener.Element != nil:
		a.Element, a.Button, a.Twins, a.Place, a.Around = opener.Element, opener.Button, opener.Twins, opener.Place, opener.Around
		a.path = slices.DeleteFunc(a.path, func(e *host.Element) bool { return e != item && e.Label == opener.Element.Label })
	case len(a.Menus) > 0:
		a.Element, a.path, a.Twins, a.Around = a.path[0], a.path[1:], 0, perceive.Bearings{}
	case opener != nil:
		opener.Effects = nil
		d.acts, a.path = append(d.acts, *opener), nil
	default:
		a.path = nil // it was showing all along
	}
	if !d.undoes(a) {
		d.acts = append(d.acts, a)
	}
}

// undoes takes back the acts that a undoes, and reports whether there were any.
func (d *denoiser) undoes(a act) bool {
	from := -1
	since := func(start func(act) bool) {
		// Only what was entered there is lost with it; a press in between may have counted.
		for i := len(d.acts) - 1; i >= 0 && from < 0; i-- {
			if b := d.acts[i]; start(b) {
				from = i
			} else if b.Kind != perceive.Set && b.role() != host.PageTab && b.role() != host.Option && b.role() != host.Cell && !(b.role() == host.Link && b.has(perceive.Navigated)) {
				return
			}
		}
	}
	cancels := a.Key == host.Escape || a.label() == "cancel" || a.Kind == perceive.Click && (a.Element == nil || a.role() == host.Frame)
	switch top := d.top(); {
	case cancels && a.Place.Dialog && a.has(perceive.Closed):
		since(func(b act) bool {
			return b.has(perceive.Opened) && b.Place.App == a.Place.App && (b.has(perceive.FormShown) || a.label() == "cancel" || b.path != nil)
		})
	case cancels && a.has(perceive.Vanished):
		since(func(b act) bool { return b.has(perceive.FormShown) && !b.has(perceive.Navigated, perceive.Cleared) })
	case a.has(perceive.Navigated) && a.goesBack():
		since(func(b act) bool {
			return (b.role() == host.Link || b.address != "") && b.effect(perceive.Navigated).Was == a.effect(perceive.Navigated).Text
		})
	case (a.Key == host.Undo || a.label() == "undo") && !a.role().IsText() && top.Kind != perceive.Set && top.Place.Window == a.Place.Window:
		from = len(d.acts) - 1
	case a.Kind == perceive.Click && a.role() == host.PageTab && top.Kind == perceive.Click && top.role() == host.PageTab && slices.Equal(top.Element.Ancestors, a.Element.Ancestors):
		d.pop() // a look at another tab on the way
	}
	if from >= 0 {
		d.acts = d.acts[:from]
	}
	return from >= 0
}

// inAddressBar reports whether the latest acts are typing in a browser's address
// bar. Its list of suggestions takes the focus, so keys there may have no element.
func (d *denoiser) inAddressBar() bool {
	for _, a := range slices.Backward(d.acts) {
		if a.Kind != perceive.Key || a.has(perceive.Navigated) || a.role().IsControl() && a.Element.Is(host.Web) && a.role() != host.Option {
			return a.Kind == perceive.Set && a.inBrowserBar()
		}
	}
	return false
}

// typedAddress turns the keys that lead to a page into one act.
func (d *denoiser) typedAddress(a act) {
	for top := d.top(); top.Place.App == a.Place.App && (d.inAddressBar() || top.Key == "mod+t" || top.inBrowserBar() && top.label() == "new tab" || top.address != ""); top = d.top() {
		d.pop()
	}
	if a.address = a.effect(perceive.Navigated).Text; host.Origin(a.address) != "" {
		d.acts = append(d.acts, a)
	}
}
