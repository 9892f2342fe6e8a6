//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/jezek/xgb/xproto"

	"github.com/leap-app/leap/host"
)

// Caret implements host.CaretReader. AT-SPI knows only where characters are, so
// the caret is taken to follow the one before it.
func (h *Host) Caret(ctx context.Context, field host.Ref) (host.Rect, error) {
	r, o := h.bus.reader(ctx), objectOf(field)
	defer r.done()
	offset := property[int32](r, o, "Text", "CaretOffset")
	var box extents
	if err := r.finish(r.start(o, atspi+"Text.GetCharacterExtents", max(offset-1, 0), screenCoordinates), &box.X, &box.Y, &box.W, &box.H); err != nil || box.H <= 0 {
		return host.Rect{}, r.err()
	}
	if offset > 0 {
		box.X += box.W
	}
	box.W = 1
	return box.rect(), nil
}

// Capture implements host.Camera, on a display of 24 or 32 bits. What is off the screen is left clear.
func (h *Host) Capture(_ context.Context, area host.Rect) (image.Image, error) {
	screen, err := xproto.GetGeometry(h.x.conn, xproto.Drawable(h.x.root)).Reply()
	if err != nil {
		return nil, err
	}
	part := area.Intersect(host.Rect{W: int(screen.Width), H: int(screen.Height)})
	if part.Empty() {
		return nil, errors.New("that area is off the screen")
	}
	r, err := xproto.GetImage(h.x.conn, xproto.ImageFormatZPixmap, xproto.Drawable(h.x.root), int16(part.X), int16(part.Y), uint16(part.W), uint16(part.H), ^uint32(0)).Reply()
	if err != nil {
		return nil, err
	}
	if len(r.Data) != 4*part.Area() {
		return nil, fmt.Errorf("pictures need a display of 24 bits, and this one has %d", r.Depth)
	}
	picture := image.NewRGBA(image.Rect(0, 0, area.W, area.H))
	for y := range part.H {
		from, to := r.Data[4*part.W*y:][:4*part.W], picture.Pix[picture.PixOffset(part.X-area.X, part.Y-area.Y+y):]
		for i := 0; i < len(from); i += 4 {
			to[i], to[i+1], to[i+2], to[i+3] = from[i+2], from[i+1], from[i], 0xff
		}
	}
	return picture, nil
}
