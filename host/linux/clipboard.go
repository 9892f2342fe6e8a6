//go:build linux

package linux

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jezek/xgb/xproto"

	"github.com/leap-app/leap/host"
)

const maxClipboard = 256 << 10

// Clipboard implements host.Reader.
func (h *Host) Clipboard(ctx context.Context) (host.Clip, error) {
	d := h.x
	d.transferring.Lock()
	defer d.transferring.Unlock()
	targets, err := d.transfer(ctx, "TARGETS")
	if err != nil {
		return host.Clip{}, err
	}
	offers := func(target string) bool { return slices.Contains(words(targets), uint32(d.atom(target))) }
	if offers("x-kde-passwordManagerHint") || offers("application/x-nspasteboard-concealed-type") {
		return host.Clip{Concealed: true}, nil
	}
	if !offers("UTF8_STRING") {
		return host.Clip{}, nil
	}
	text, err := d.transfer(ctx, "UTF8_STRING")
	return host.Clip{Text: string(text)}, err
}

// transfer asks the clipboard's owner for its content in one format. The result
// is nil if there is no owner or it refuses.
func (d *display) transfer(ctx context.Context, target string) ([]byte, error) {
	for len(d.transfers) > 0 {
		<-d.transfers // a late answer to an earlier request
	}
	into := d.atom("LEAP_TRANSFER")
	xproto.ConvertSelection(d.conn, d.helper, d.atom("CLIPBOARD"), d.atom(target), into, xproto.TimeCurrentTime)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(callTimeout):
		return nil, fmt.Errorf("reading the clipboard: %w", host.ErrHung)
	case ev := <-d.transfers:
		if ev.Property == xproto.AtomNone {
			return nil, nil
		}
	}
	r, err := xproto.GetProperty(d.conn, true, d.helper, into, xproto.GetPropertyTypeAny, 0, maxClipboard/4).Reply()
	if err != nil {
		return nil, err
	}
	if r.BytesAfter > 0 || r.Type == d.atom("INCR") {
		return nil, fmt.Errorf("the clipboard holds more than %d KiB", maxClipboard>>10)
	}
	return r.Value, nil
}
