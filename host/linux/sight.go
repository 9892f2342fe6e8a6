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

// Capture implements host.Camera, on a display of 24 or 32 bits.
func (h *Host) Capture(_ context.Context, area host.Rect) (image.Image, error) {
	screen := xproto.Setup(h.x.conn).DefaultScreen(h.x.conn)
	if area = area.Intersect(host.Rect{W: int(screen.WidthInPixels), H: int(screen.HeightInPixels)}); area.Empty() {
		return nil, errors.New("that area is off the screen")
	}
	r, err := xproto.GetImage(h.x.conn, xproto.ImageFormatZPixmap, xproto.Drawable(h.x.root), int16(area.X), int16(area.Y), uint16(area.W), uint16(area.H), ^uint32(0)).Reply()
	if err != nil {
		return nil, err
	}
	picture := image.NewRGBA(image.Rect(0, 0, area.W, area.H))
	if len(r.Data) != len(picture.Pix) {
		return nil, fmt.Errorf("pictures need a display of 24 bits, and this one has %d", r.Depth)
	}
	for i := 0; i < len(r.Data); i += 4 {
		picture.Pix[i], picture.Pix[i+1], picture.Pix[i+2], picture.Pix[i+3] = r.Data[i+2], r.Data[i+1], r.Data[i], 0xff
	}
	return picture, nil
}
