//go:build linux

// Package linux is the desktop back end for X11 and AT-SPI, in pure Go.
//
// X knows about windows, input and the clipboard; AT-SPI knows what is inside
// the windows. Process ids join the two.
package linux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/leap-app/leap/host"
)

// Host is the desktop that $DISPLAY and $DBUS_SESSION_BUS_ADDRESS name.
type Host struct {
	x   *display
	bus *bus

	input, changes, copies host.Fanout
	own                    ownInput
}

// Open connects to the desktop. It watches nothing until a channel is started.
func Open() (*Host, error) {
	h := &Host{}
	h.input.Open, h.changes.Open = h.recordInput, h.watchChanges
	var err error
	if h.x, err = openDisplay(h.changes.Emit, h.copies.Emit); err != nil {
		return nil, err
	}
	if h.bus, err = openBus(h.changes.Emit); err != nil {
		h.x.conn.Close()
		return nil, fmt.Errorf("no accessibility bus (%w); install at-spi2-core, then run `leap daemon restart` inside your desktop session", err)
	}
	return h, nil
}

// Close implements host.Host.
func (h *Host) Close() error {
	h.x.conn.Close()
	return h.bus.conn.Close()
}

// Session implements host.Host.
func (h *Host) Session() string { return fmt.Sprintf("x11-%d", h.x.conn.DisplayNumber) }

// Input implements host.Observer.
func (h *Host) Input() host.Channel { return &h.input }

// Changes implements host.Observer.
func (h *Host) Changes() host.Channel { return &h.changes }

// Copies implements host.Observer.
func (h *Host) Copies() host.Channel { return &h.copies }

func (h *Host) watchChanges(ctx context.Context) error { return h.bus.subscribe(ctx) }

// Check implements host.Host.
func (h *Host) Check(ctx context.Context) []host.Check {
	display := host.Check{Name: "display", OK: true, Detail: "X11 " + h.x.name + ", with RECORD, XTEST and XFIXES"}
	if os.Getenv("WAYLAND_DISPLAY") != "" {
		display = host.Check{Name: "display", Detail: "this is a Wayland session, where Leap sees only X11 apps; log in to an X11 session"}
	}
	windows, err := h.Windows(ctx)
	if err != nil {
		return []host.Check{display, {Name: "window manager", Detail: err.Error()}}
	}
	var blind []string
	for _, w := range windows {
		if w.App.IsTerminal() || w.App.IsPasswordManager() {
			continue
		}
		if _, err := h.bus.frame(ctx, w); errors.Is(err, host.ErrHung) {
			blind = append(blind, w.App.Name+" (not responding)")
		} else if err != nil {
			blind = append(blind, w.App.Name)
		}
	}
	elements := host.Check{Name: "accessibility", OK: true, Detail: fmt.Sprintf("AT-SPI answers; %d windows are open", len(windows))}
	if len(blind) > 0 {
		elements.Detail += "; no elements from " + strings.Join(blind, ", ")
	}
	return []host.Check{display, elements}
}
