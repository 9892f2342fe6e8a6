package appkit

import (
	"bytes"
	"image"
	"image/png"
	"math"

	"github.com/leap-app/leap/darwin/objc"
)

// backdrop returns the ground of a window without a title bar: vibrant and
// rounded on a Mac, and otherwise plain with a line round it.
func (a *App) backdrop(panel id, size rect, radius int) id {
	k := &a.k
	if vibrant {
		effect := a.view(a.rt.Class("NSVisualEffectView"), size)
		k.Effect.SetMaterial(effect, materialPopover)
		k.Effect.SetState(effect, effectActive)     // the app seldom is
		k.Effect.SetMask(effect, a.corners(radius)) // a layer's radius would not clip what shows through
		k.Window.SetOpaque(panel, false)
		k.Window.SetBackground(panel, k.Color.Clear())
		return effect
	}
	plain, box := a.view(a.rt.Class("NSView"), size), a.view(a.rt.Class("NSBox"), size)
	k.Box.SetType(box, boxCustom)
	k.Box.SetTitle(box, noTitle)
	k.Box.SetFill(box, k.Color.Background())
	k.Box.SetBorder(box, k.Color.Secondary())
	k.View.SetSizing(box, widthSizable|heightSizable)
	k.View.Add(plain, box)
	return plain
}

// corners returns a mask with round corners, whose middle repeats to fill any size.
func (a *App) corners(radius int) id {
	const scale = 2 // pixels to a point
	points, r := 2*radius+1, float64(radius)
	mask := image.NewNRGBA(image.Rect(0, 0, points*scale, points*scale))
	for i := range points * scale * points * scale {
		outside := func(pixel int) float64 { return max(math.Abs((float64(pixel)+0.5)/scale-r-0.5)-0.5, 0) }
		cover := (r-math.Hypot(outside(i%mask.Rect.Dx()), outside(i/mask.Rect.Dx())))*scale + 0.5
		mask.Pix[4*i+3] = uint8(255 * min(max(cover, 0), 1))
	}
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, mask) // only a writer can fail
	picture := a.image(encoded.Bytes())
	a.k.Image.SetSize(picture, objc.Size{W: float64(points), H: float64(points)})
	a.k.Image.SetCaps(picture, EdgeInsets{Top: r, Left: r, Bottom: r, Right: r})
	return picture
}
