// Package icon draws Leap's icons at any size: a ball at the end of its leap.
package icon

import (
	"image"
	"image/color"
	"image/draw"
)

// App returns the application's icon, size pixels square. It keeps to the macOS
// grid: a tile of 824 in 1024, whose shadow falls in the margin.
func App(size int) image.Image {
	canvas := image.NewRGBA(image.Rect(0, 0, size, size))
	paint := func(mask *image.Alpha, top, bottom color.NRGBA, from, to float64) {
		for y := range size {
			t := min(max(((float64(y)+0.5)/float64(size)-from)/(to-from), 0), 1)
			row := image.Rect(0, y, size, y+1)
			draw.DrawMask(canvas, row, image.NewUniform(mix(top, bottom, t)), image.Point{}, mask, row.Min, draw.Over)
		}
	}
	fill := func(mask *image.Alpha, c color.NRGBA) { paint(mask, c, c, 0, 1) }

	body := tile(824.0 / 1024)
	fill(blur(cover(size, body.moved(1, 0.012)), 0.011), color.NRGBA{0, 0, 0, 80})
	paint(cover(size, body), color.NRGBA{98, 120, 255, 255}, color.NRGBA{48, 26, 160, 255}, 0.1, 0.9)
	paint(cut(cover(size, body), cover(size, body.moved(1, 0.006))), color.NRGBA{255, 255, 255, 110}, color.NRGBA{255, 255, 255, 0}, 0.1, 0.3)

	// The ball, and where it was a moment before, as a strobe would show it.
	shade := color.NRGBA{18, 6, 84, 110}
	for _, ghost := range []struct {
		centre point
		radius float64
		alpha  uint8
	}{
		{point{0.232, 0.712}, 0.024, 110}, {point{0.256, 0.590}, 0.032, 140}, {point{0.303, 0.460}, 0.041, 175},
		{point{0.388, 0.345}, 0.050, 210}, {point{0.528, 0.310}, 0.060, 240}, {point{0.648, 0.420}, 0.070, 255},
	} {
		fill(cover(size, disc(ghost.centre, ghost.radius)), color.NRGBA{255, 255, 255, ghost.alpha})
	}
	ball := disc(point{0.700, 0.632}, 0.104)
	fill(blur(cover(size, ball.moved(1, 0.014), ellipse(point{0.70, 0.775}, 0.08, 0.012)), 0.01), shade)
	paint(cover(size, ball), color.NRGBA{255, 226, 110, 255}, color.NRGBA{255, 146, 48, 255}, 0.53, 0.73)
	return canvas
}

func mix(a, b color.NRGBA, t float64) color.NRGBA {
	channel := func(a, b uint8) uint8 { return uint8(float64(a) + (float64(b)-float64(a))*t + 0.5) }
	return color.NRGBA{channel(a.R, b.R), channel(a.G, b.G), channel(a.B, b.B), channel(a.A, b.A)}
}

// Menu returns the menu bar's icon, size pixels square and meant for 18 points.
// It is all of one ink, so a Mac can take it as a template. The states are
// "idle", "teaching", "recording", "running" and "attention"; any other is drawn as idle.
func Menu(state string, size int, ink color.Color) image.Image {
	trail := curve{{0.09, 0.85}, {0.14, 0.14}, {0.52, -0.03}, {0.725, 0.39}}.stroke(0.095, 0.095)
	ball := disc(point{0.775, 0.72}, 0.18)

	var mask *image.Alpha
	switch state {
	case "teaching": // the idle mark, lit up
		mask = cut(cover(size, tile(17.0/18)), cover(size, trail.moved(0.68, 0), ball.moved(0.68, 0)))
	case "recording":
		arch := curve{{0.08, 0.86}, {0.08, -0.125}, {0.92, -0.125}, {0.92, 0.86}}.stroke(0.095, 0.095)
		mask = cover(size, arch, disc(point{0.5, 0.66}, 0.235))
	case "running":
		play := rounded(0.12, point{0.42, 0.18}, point{0.91, 0.5}, point{0.42, 0.82})
		for _, from := range []point{{0.16, 0.28}, {0.06, 0.5}, {0.16, 0.72}} {
			play = append(play, line(from, point{0.24, from.y}).stroke(0.095, 0.095))
		}
		mask = cover(size, play...)
	case "attention":
		sign := rounded(0.16, point{0.5, 0.13}, point{0.91, 0.85}, point{0.09, 0.85})
		mark := line(point{0.5, 0.36}, point{0.5, 0.58}).stroke(0.125, 0.10)
		mask = cut(cover(size, sign...), cover(size, mark, disc(point{0.5, 0.77}, 0.07)))
	default:
		mask = cover(size, trail, ball)
	}

	// Not premultiplied, so that every pixel has exactly the ink's colour.
	canvas, c := image.NewNRGBA(mask.Rect), color.NRGBAModel.Convert(ink).(color.NRGBA)
	for i, a := range mask.Pix {
		copy(canvas.Pix[4*i:], []uint8{c.R, c.G, c.B, uint8(int(a) * int(c.A) / 255)})
	}
	return canvas
}
