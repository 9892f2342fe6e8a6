package cua

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"

	"github.com/leap-app/leap/host"
)

// Do implements host.Actor. Whatever has the keyboard, it acts on the stage.
func (h *Host) Do(ctx context.Context, a host.Action) error {
	h.acting.Lock()
	defer h.acting.Unlock()
	_, w, err := h.look(ctx)
	if err != nil {
		return err
	}
	if w.ID == 0 {
		return errors.New("there is no window to act in")
	}
	h.locked(func() { h.begun = true })
	switch a.Verb {
	case host.Reveal, host.Select: // the driver cannot, and they need neither the pointer nor the front
		return h.Host.Do(ctx, a)
	case host.SetFocus:
		return h.setFocus(ctx, w, a.Ref)
	case host.PressKey, host.Type:
		return h.keyboard(ctx, w, a)
	case host.SetValue:
		return h.write(ctx, a.Ref, a.Text)
	}
	defer h.keep(focus{})
	switch a.Verb {
	case host.Invoke:
		return h.invoke(ctx, w, a)
	case host.Click:
		return h.click(ctx, w, a)
	}
	return h.point(ctx, w, a, host.Element{})
}

// byToken calls a tool on an element, in the background. If sent is false and
// err is nil, the driver has no way to it and nothing was done.
func (h *Host) byToken(ctx context.Context, w host.Window, el host.Element, tool string, in args) (sent bool, err error) {
	for range 2 { // a token goes stale when the driver starts again
		var token string
		if token, err = h.token(ctx, w, el); err != nil {
			break
		}
		in["pid"], in["window_id"], in["element_token"] = w.PID, w.ID, token
		text, _ := in["text"].(string)
		click := host.Rect{}
		if tool == "click" { // where it has a second pointer, it may use that
			click = el.Bounds
		}
		done := h.hands.expect(len([]rune(text)), click)
		err = h.driver.act(ctx, h.path, tool, in)
		if done(err); !stale(err) {
			break
		}
	}
	if errors.Is(err, errNoToken) || noRoute(err) {
		slog.Info("an action goes round cua-driver", "tool", tool, "role", el.Role, "why", err)
		return false, nil
	}
	return err == nil || errors.Is(err, host.ErrUnsure), err
}

// excuse drops the doubt about an action on a control that the caller reads back.
// It is never sent again: that reading decides.
func excuse(err error, readBack bool) error {
	if errors.Is(err, host.ErrUnsure) && readBack {
		slog.Warn("an action of cua-driver's is in doubt, and its effect will tell", "error", err)
		return nil
	}
	return err
}

func (h *Host) press(ctx context.Context, w host.Window, el host.Element) (sent bool, err error) {
	sent, err = h.byToken(ctx, w, el, "click", args{"delivery_mode": "background"})
	return sent, excuse(err, el.Role == host.Checkbox || el.Role == host.Radio)
}

func (h *Host) invoke(ctx context.Context, w host.Window, a host.Action) error {
	el, err := h.Host.Read(ctx, a.Ref)
	if err != nil {
		return err
	}
	if el.Ref == a.Ref { // and not the whole of which it is a part
		if sent, err := h.press(ctx, w, el); sent || err != nil {
			return err
		}
	}
	return h.Host.Do(ctx, a)
}

// click presses a native control by its token where that does what a click would, and otherwise really clicks.
func (h *Host) click(ctx context.Context, w host.Window, a host.Action) error {
	scene, err := h.Host.Scene(ctx, w, host.Scope{})
	if err != nil && !errors.Is(err, host.ErrNoElements) {
		return err
	}
	var el host.Element
	if err == nil {
		if i, sure := scene.Hit(a.At); i >= 0 && sure {
			el = scene.Nodes[scene.Control(i)].Element
		}
	}
	if a.Button != host.Left || a.Count > 1 || !h.pressable(el) {
		return h.point(ctx, w, a, el)
	}
	if el.Role == host.Menu { // an open menu takes the keyboard
		if _, err := h.forward(ctx, w, false); err != nil {
			return err
		}
	}
	if sent, err := h.press(ctx, w, el); sent || err != nil {
		return err
	}
	return h.point(ctx, w, a, el)
}

func (h *Host) pressable(el host.Element) bool {
	switch name := host.Tidy(el.Name); {
	case el.Is(host.Web), el.Is(host.Disabled): // a page is clicked only where a press is not enough
		return false
	case el.Role == host.Menu, el.Role == host.MenuItem:
		if h.mac {
			return false // a press returns only when the menu has closed
		}
		fallthrough
	case el.Role == host.PushButton:
		// A GTK app whose press opens a dialog cannot be read until that has closed.
		return h.mac || el.Role == host.Menu || !h.foreseen().Opens && !strings.HasSuffix(name, "...") && !strings.HasSuffix(name, "…")
	}
	return slices.Contains([]host.Role{host.Checkbox, host.Radio, host.PageTab}, el.Role)
}

// point does what takes the real pointer. That goes natively, where it is checked
// against what else is on screen. el is what lay at the point, if that is known.
func (h *Host) point(ctx context.Context, w host.Window, a host.Action, el host.Element) error {
	if _, err := h.forward(ctx, w, true); err != nil {
		return err
	}
	if el.Role.IsControl() { // the wait may have been long
		now, err := h.Host.Read(ctx, el.Ref)
		if err != nil || now.Ref == el.Ref && (now.Bounds != el.Bounds || host.Tidy(now.Name) != host.Tidy(el.Name)) {
			return cmp.Or(err, errors.New("the target changed just before the click, so nothing was done"))
		}
	}
	points := []host.Point{a.At}
	if a.Verb == host.Drag {
		points = append(points, a.To)
	}
	if err := await(ctx, settleWait, func() error { // it has the keyboard a moment before it is on top
		windows, stage, err := h.look(ctx)
		if err == nil && (stage.ID != w.ID || stage.Bounds != w.Bounds) {
			err = errors.New("the window changed just before the click, so nothing was done")
		}
		for _, p := range points {
			if top, _ := host.WindowAt(windows, p); err == nil && top.ID != w.ID && el.Role != host.Menu && el.Role != host.MenuItem {
				err = errors.New("another window covers the place to click; move it and run again")
			}
		}
		return err
	}); err != nil {
		return err
	}
	return h.Host.Do(ctx, a)
}
