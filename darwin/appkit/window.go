package appkit

import (
	"slices"
	"strings"

	"github.com/leap-app/leap/ui/view"
)

// window is an NSPanel. It is made once, and then shown and hidden.
type window struct {
	view.Window
	panel   id
	content container
	visible bool
	frame   view.Rect // as last set
}

// draw makes the screen agree with the source.
func (a *App) draw() {
	a.drawing = true
	wanted := a.source.Windows()
	for _, w := range a.showing {
		if !slices.ContainsFunc(wanted, func(v view.Window) bool { return v.ID == w.ID }) {
			a.hide(w)
		}
	}
	spot := a.spot()
	if a.showing = nil; len(spot.Screens) > 0 { // a Mac has none while its lid is shut
		for _, v := range wanted {
			w := a.show(v, spot)
			if a.showing = append(a.showing, w); v.Manner == view.Panel || v.Manner == view.Toast {
				spot.Taken = append(spot.Taken, w.frame)
			}
		}
	}
	if !slices.ContainsFunc(wanted, func(v view.Window) bool { return v.Manner.TakesKeyboard() }) {
		a.giveBackKeyboard()
	}
	a.drawing = false
	a.report()
}

// primaryHeight is that of the display with the menu bar, from which both kinds of coordinates count.
func (a *App) primaryHeight() int {
	if all := a.k.Screen.All(); a.k.Array.Count(all) > 0 {
		return int(a.k.Screen.Frame(a.k.Array.At(all, 0)).H)
	}
	return 0
}

func (a *App) flip(r rect) view.Rect { return view.Flip(fromRect(r), a.primaryHeight()) }

func (a *App) spot() (s view.Spot) {
	k, all := &a.k, a.k.Screen.All()
	for i := range k.Array.Count(all) {
		screen := k.Array.At(all, i)
		s.Screens = append(s.Screens, view.Screen{Frame: a.flip(k.Screen.Frame(screen)), Usable: a.flip(k.Screen.Usable(screen))})
	}
	at := k.Pointer()
	s.Pointer = a.flip(rect{X: at.X, Y: at.Y})
	return s
}

func (a *App) report() {
	var shown []view.Shown
	for _, w := range a.showing {
		shown = append(shown, view.Shown{ID: w.ID, Stamp: w.Stamp, Manner: w.Manner, Frame: a.flip(a.k.Window.Frame(w.panel)), Keyboard: a.k.Window.IsKey(w.panel)})
	}
	a.source.Shown(shown)
}

func (a *App) newWindow(v view.Window) *window {
	k := &a.k
	class, style, level, behavior := a.quietPanel, uint(panelStyle), levelStatus, uint(joinAllSpaces|overFullScreen|ignoreCycle)
	switch v.Manner {
	case view.Standard:
		class, style, level, behavior = a.keyPanel, style|styleTitled|styleClosable, levelFloating, toActiveSpace|overFullScreen
	case view.Launcher:
		class, level = a.keyPanel, levelFloating
	case view.Ghost, view.Bar:
		level = levelPopUp
	}
	size := rect{W: 100, H: 100}
	p := k.Window.Init(a.rt.Alloc(class), size, style, backingBuffered, false)
	k.Window.SetReleased(p, false)
	k.Window.SetHides(p, false)
	k.Window.SetCanHide(p, false)
	k.Window.SetLevel(p, level)
	k.Window.SetBehavior(p, behavior)
	k.Window.SetAnimation(p, animationNone)
	k.Window.SetKeyIfNeeded(p, !v.Manner.TakesKeyboard())
	k.Window.SetClickThrough(p, !v.Manner.TakesClicks())
	k.Window.SetShadow(p, v.Manner < view.Ghost)
	k.Window.SetDelegate(p, a.controller)

	w := &window{panel: p, content: container{view: a.view(a.flipped, size)}}
	switch v.Manner {
	case view.Standard, view.Bar:
		k.Window.SetContent(p, w.content.view)
	default:
		backdrop := a.backdrop(p, size, map[bool]int{true: 5, false: 12}[v.Manner == view.Ghost])
		k.View.SetSizing(w.content.view, widthSizable|heightSizable)
		k.View.Add(backdrop, w.content.view)
		k.Window.SetContent(p, backdrop)
	}
	if v.Manner.TakesKeyboard() {
		k.View.Add(w.content.view, a.view(a.shortcutView, rect{}))
	}
	if v.Manner == view.Ghost {
		k.Window.SetAlpha(p, 0.85)
	}
	a.adopt(p, v.Manner)
	return w
}

// show makes one window agree with its description.
func (a *App) show(v view.Window, spot view.Spot) *window {
	k := &a.k
	w := a.windows[v.ID]
	if w == nil {
		w = a.newWindow(v)
		a.windows[v.ID] = w
	}
	was, appears := w.Window, !w.visible
	if w.Window = v; v.Title != was.Title {
		k.Window.SetTitle(w.panel, v.Title)
	}
	if v.Manner == view.Standard && (appears || v.Yields != was.Yields) {
		k.Window.SetLevel(w.panel, map[bool]int{true: levelNormal, false: levelFloating}[v.Yields])
	}
	boxes, width, height := view.Layout(v, a.measure)
	outer := fromRect(k.Window.FrameFor(w.panel, toRect(view.Rect{W: width, H: height})))
	if w.visible {
		spot.Was = new(a.flip(k.Window.Frame(w.panel)))
	}
	if w.frame = spot.Place(v, outer.W, outer.H); spot.Was == nil || *spot.Was != w.frame {
		k.Window.SetFrame(w.panel, toRect(view.Flip(w.frame, a.primaryHeight())), false)
		k.View.Dirty(w.content.view, true)
		defer k.Window.RenewShadow(w.panel)
	}
	if v.Manner == view.Bar && appears {
		k.Window.SetBackground(w.panel, a.accent())
	}
	a.fill(&w.content, boxes)
	if v.Manner.TakesKeyboard() {
		a.chain(&w.content)
	}
	if appears || v.Raise != was.Raise {
		if w.visible = true; k.App.Hidden(a.app) {
			k.App.Unhide(a.app)
		}
		if k.Window.Show(w.panel); v.Manner.TakesKeyboard() {
			a.takeKeyboard(w.panel, v.Manner)
		}
	}
	if c := w.content.find(v.Focus); c != nil && (appears || v.Focus != was.Focus) {
		k.Window.Focus(w.panel, c.inner)
	}
	if !v.Manner.TakesKeyboard() && v.Manner != view.Bar && (appears || v.Stamp != was.Stamp) {
		a.announce(v.Body)
	}
	k.Window.Display(w.panel)
	return w
}

func (a *App) hide(w *window) {
	if w.visible = false; w.Manner.TakesKeyboard() {
		a.k.Window.Focus(w.panel, 0)
		a.fill(&w.content, nil) // no secret stays behind in a field
	}
	a.k.Window.Hide(w.panel, 0)
	w.Window = view.Window{ID: w.ID, Title: w.Title, Manner: w.Manner}
}

// announce has VoiceOver read a window that it would not turn to, since it takes no focus.
func (a *App) announce(body view.Widget) {
	k := &a.k
	var texts []string
	body.Walk(func(w view.Widget) {
		if w.Kind == view.Text {
			texts = append(texts, w.Text)
		}
	})
	if k.AnnounceName != 0 && k.AnnounceText != 0 && k.AnnounceLevel != 0 {
		info := k.Dictionary.New()
		k.Dictionary.Set(info, a.rt.String(strings.Join(texts, "\n")), k.AnnounceText)
		k.Dictionary.Set(info, k.Number(priorityHigh), k.AnnounceLevel)
		k.Announce(a.app, k.AnnounceName, info)
	}
}

func (a *App) windowOf(panel id) *window {
	if i := slices.IndexFunc(a.showing, func(w *window) bool { return w.panel == panel }); i >= 0 {
		return a.showing[i]
	}
	return nil
}

func (a *App) close(panel id) {
	if w := a.windowOf(panel); w != nil {
		a.handle(w.Close)
	}
}

func (a *App) windowChanged(_, _ id) {
	if !a.drawing {
		a.report()
	}
}

func (a *App) resigned(_, note id) {
	if w := a.windowOf(a.k.Subject(note)); w != nil && w.Manner == view.Launcher {
		a.handle(w.Close)
	}
	a.windowChanged(0, 0)
}

// shortcut gives text fields their usual Command keys. They belong to an Edit
// menu, which an app with no menu bar lacks.
func (a *App) shortcut(self, event id) bool {
	k := &a.k
	flags, panel := k.Event.Modifiers(event), k.View.Window(self)
	if k.Event.Unmodified(event) == "\x1b" && !a.rt.Responds(k.Window.Focused(panel), "hasMarkedText") { // a field passes Esc on by itself
		a.close(panel)
		return true
	}
	actions := map[string]string{"x": "cut:", "c": "copy:", "v": "paste:", "a": "selectAll:", "z": "undo:", "w": "cancelOperation:"}
	if flags&modifierShift != 0 {
		actions = map[string]string{"z": "redo:"}
	}
	for _, key := range []string{k.Event.Characters(event), k.Event.Unmodified(event)} { // under Command the first is Latin on any layout
		switch action := actions[strings.ToLower(key)]; {
		case flags&modifierCommand == 0 || action == "":
		case action == "cancelOperation:":
			a.close(panel)
			return true
		default:
			return k.View.Try(k.Window.Focused(panel), a.rt.Selector(action), 0)
		}
	}
	return false
}
