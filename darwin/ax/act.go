package ax

import (
	"context"
	"errors"
	"fmt"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

// Do carries out an action that names an element. It sends it once: an app that
// does not answer may have acted all the same.
func (c *Client) Do(ctx context.Context, a host.Action) error {
	ref, option, inPopUp := splitOption(a.Ref)
	return c.on(ctx, ref, func(r *reader, el cf.Ref) error {
		switch {
		case inPopUp && (a.Verb == host.Select || a.Verb == host.Invoke):
			return r.choose(el, option)
		case inPopUp:
			return ErrUnsupported
		case a.Verb == host.Invoke:
			return r.press(el)
		case a.Verb == host.SetFocus:
			return outcome(r.set(el, attrFocused, r.Bool(true)))
		case a.Verb == host.Reveal:
			return r.reveal(el)
		case a.Verb == host.SetValue:
			return outcome(r.set(el, attrValue, r.String(a.Text)))
		case a.Verb == host.Select && r.settable(el, attrSelected):
			return outcome(r.set(el, attrSelected, r.Bool(true)))
		case a.Verb == host.Select:
			return r.press(el)
		}
		return fmt.Errorf("unknown action %q", a.Verb)
	})
}

// press returns ErrUnsupported only if it sent nothing. The app's answer cannot
// tell: AppKit says "unsupported" of some presses that it has carried out.
func (r *reader) press(el cf.Ref) error {
	if !r.offers(el, actionPress) {
		if r.one(el, attrRole) == 0 {
			return host.ErrGone
		}
		return ErrUnsupported
	}
	status := r.perform(el, actionPress)
	if err := outcome(status); !errors.Is(err, ErrUnsupported) {
		return err
	}
	return doubt(status)
}

// reveal scrolls an element into view. Few native elements do that when asked,
// so it then moves the scroll bar of the area that holds them.
func (r *reader) reveal(el cf.Ref) error {
	if err := outcome(r.perform(el, actionReveal)); !errors.Is(err, ErrUnsupported) {
		return err
	}
	line := r.lineage(el)
	for i := 1; i < len(line); i++ {
		view, content, target := line[i].frame, line[i-1].frame, line[0].frame
		if line[i].role != roleScrollArea || content.H <= view.H {
			continue
		}
		share := float64(target.Center().Y-content.Y-view.H/2) / float64(content.H-view.H)
		return outcome(r.set(r.one(line[i].el, attrScrollBar), attrValue, r.Float(min(max(share, 0), 1))))
	}
	return ErrUnsupported
}

// Activate raises a window and brings its app forward.
func (c *Client) Activate(ctx context.Context, w host.Window) error {
	ref, err := c.windowRef(ctx, w)
	if err != nil {
		return err
	}
	return c.on(ctx, ref, func(r *reader, el cf.Ref) error {
		line := r.lineage(el)
		if len(line) == 0 {
			return host.ErrGone
		}
		window := line[len(line)-1].el // a sheet comes with the window that it hangs from
		if r.True(r.one(window, attrMinimized)) {
			r.set(window, attrMinimized, r.Bool(false))
		}
		// Apps differ in which of these they take, and the caller looks at the outcome.
		r.set(window, attrMain, r.Bool(true))
		r.perform(window, actionRaise)
		r.set(r.app(w.PID), attrFrontmost, r.Bool(true))
		return nil
	})
}
