package darwin

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/leap-app/leap/darwin/ax"
	"github.com/leap-app/leap/darwin/system"
	"github.com/leap-app/leap/host"
)

// ready returns an error unless the desktop can be acted on. Input to a locked screen would go to its password field.
func (h *Host) ready(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return session{h}.Usable()
}

// Activate implements host.Actor.
func (h *Host) Activate(ctx context.Context, w host.Window) error {
	if err := h.ready(ctx); err != nil {
		return err
	}
	err := h.ax.Activate(ctx, w)
	if w.PID != h.self && (err == nil || errors.Is(err, host.ErrNoElements)) {
		h.system.Activate(w.PID)
		return nil
	}
	return err
}

// Launch implements host.Actor. It starts only what is installed under that bundle id.
func (h *Host) Launch(ctx context.Context, l host.Launch) error {
	if err := h.ready(ctx); err != nil {
		return err
	}
	if err := h.input.AwaitModifiers(ctx); err != nil { // with Option or Shift down, many apps start in another way
		return err
	}
	return h.system.Launch(l)
}

// OpenOptions lists what a Choice offers now. It opens the pop-up and closes it
// again, so it is for a run to call in place of Options, and not for what only watches.
func (h *Host) OpenOptions(ctx context.Context, choice host.Ref) ([]host.Element, error) {
	if err := h.ready(ctx); err != nil {
		return nil, err
	}
	return h.ax.OpenOptions(ctx, choice)
}

// Do implements host.Actor.
func (h *Host) Do(ctx context.Context, a host.Action) error {
	if err := h.ready(ctx); err != nil {
		return err
	}
	switch a.Verb {
	case host.Click, host.Hover:
		return h.input.Do(ctx, a, func() error { return h.clear(ctx, a.At) })
	case host.Drag:
		return h.input.Do(ctx, a, func() error { return errors.Join(h.clear(ctx, a.At), h.clear(ctx, a.To)) })
	case host.PressKey, host.Type:
		front, own := h.system.FrontPID(), false
		if h.onMain(func() { own = h.system.HasKeyboard() }); own || front == h.self {
			return errors.New("a window of Leap's own has the keyboard; close it and run again")
		}
		return h.input.Do(ctx, a, func() error {
			if h.system.FrontPID() != front {
				return errors.New("another app has taken the keyboard; run again")
			}
			return nil
		})
	case host.Invoke: // a button may look at the keyboard, and do something else with Option down
		if err := h.input.AwaitModifiers(ctx); err != nil {
			return err
		}
	}
	err := h.ax.Do(ctx, a)
	if errors.Is(err, ax.ErrUnsupported) && (a.Verb == host.Invoke || a.Verb == host.SetFocus) {
		return h.clickInstead(ctx, a, err)
	}
	return err
}

// clickInstead clicks an element that offers no press, or a field that has turned
// the focus down. After any other failure a click could do the thing twice.
func (h *Host) clickInstead(ctx context.Context, a host.Action, refusal error) error {
	el, err := h.Read(ctx, a.Ref)
	switch {
	case err != nil:
		return err
	case el.Ref != a.Ref, el.Is(host.Offscreen), el.Is(host.Disabled), a.Verb == host.SetFocus && !el.Role.IsText(): // a click would press it
		return refusal
	}
	windows, err := h.Windows(ctx)
	if err != nil {
		return err
	}
	at := el.Bounds.Center()
	w, ok := host.WindowAt(windows, at)
	if !ok || !w.Active {
		return fmt.Errorf("%w, and its window is not in front", refusal)
	}
	chain, err := h.At(ctx, w, at)
	if err != nil {
		return err
	}
	i := slices.Index(chain, a.Ref)
	for _, inner := range chain[:max(i, 0)] { // its middle may be another control, such as a row's Delete button
		if part, err := h.Read(ctx, inner); err != nil || part.Ref != a.Ref && part.Role.IsControl() {
			i = -1
		}
	}
	if i < 0 {
		return fmt.Errorf("%w, and a click would reach something else", refusal)
	}
	return h.Do(ctx, host.Action{Verb: host.Click, At: at})
}

// clear returns an error if a click at p would go to what the caller cannot have
// meant: a window of Leap's own, the Dock, a banner, an overlay, or the edge of a display.
func (h *Host) clear(ctx context.Context, p host.Point) error {
	if !h.system.OnDisplay(p) {
		return errors.New("the place to click is off the screen; move the window into view and run again")
	}
	var id uint64
	h.onMain(func() { id = h.system.Receiver(p) })
	surfaces := h.system.Surfaces()
	i := slices.IndexFunc(surfaces, func(s system.Surface) bool { return s.ID == id })
	if i < 0 { // the desktop, or a menu bar that is not listed
		return nil
	}
	s := surfaces[i]
	app := h.app(s.PID, s.Owner)
	switch {
	case s.PID == h.self:
		return errors.New("a window of Leap's own covers the place to click; move it and run again")
	case s.Layer >= 0 && s.Layer < system.LayerDock && ax.IsBadge(s.Bounds):
		return fmt.Errorf("a badge of %s covers the place to click; wait for it to go, and run again", app.Name)
	case s.Layer < 0, isMenuBar(s), s.PID == h.system.FrontPID(), app.ID == panelService:
		return nil
	case s.Layer < system.LayerDock && !isVeil(s) && slices.ContainsFunc(h.ax.Answer(s.PID).Windows, func(w ax.Window) bool { return w.ID == id }):
		return nil
	}
	// In case the window server names one of the system's veils, its owner is asked whether it has anything there.
	if s.Layer >= system.LayerDock && isVeil(s) && strings.HasPrefix(app.ID, "com.apple.") {
		if chain, err := h.ax.At(ctx, host.Window{PID: s.PID}, p); err == nil && len(chain) == 0 {
			return nil
		}
	}
	return fmt.Errorf("%s covers the place to click; move it or the window, and run again", app.Name)
}
