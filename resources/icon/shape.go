package icon

import (
	"image"
	"math"

	"golang.org/x/image/vector"
)

// point is in a square from 0 to 1, with y downwards.
type point struct{ x, y float64 }

// shape is a closed outline, with enough corners to pass for a curve.
type shape []point

const steps = 128

func trace(at func(angle float64) point) (s shape) {
	for i := range 2 * steps {
		s = append(s, at(math.Pi*float64(i)/steps))
	}
	return s
}

func ellipse(centre point, rx, ry float64) shape {
	return trace(func(a float64) point { return point{centre.x + rx*math.Cos(a), centre.y + ry*math.Sin(a)} })
}

func disc(centre point, radius float64) shape { return ellipse(centre, radius, radius) }

// tile is a centred square whose sides ease into its corners, as those of a Mac's icons do.
func tile(side float64) shape {
	const exponent = 2 / 3.2
	reach := side * 0.32 // of a corner, along each side
	along := func(v float64) float64 {
		return 0.5 + math.Copysign(side/2-reach+reach*math.Pow(math.Abs(v), exponent), v)
	}
	return trace(func(a float64) point {
		sin, cos := math.Sincos(a + 1e-9) // off the axes, where a point would belong to two corners
		return point{along(cos), along(sin)}
	})
}

// curve is a cubic Bézier curve.
type curve [4]point

func line(from, to point) curve { return curve{from, from, to, to} }

func (c curve) at(t float64) (p point) {
	u := 1 - t
	for i, weight := range [4]float64{u * u * u, 3 * u * u * t, 3 * u * t * t, t * t * t} {
		p.x += weight * c[i].x
		p.y += weight * c[i].y
	}
	return p
}

// stroke outlines the curve with round ends, and a width that goes from first to last.
func (c curve) stroke(first, last float64) (s shape) {
	edge := func(t, turn float64) {
		p, before, after := c.at(t), c.at(max(t-1e-3, 0)), c.at(min(t+1e-3, 1))
		sin, cos := math.Sincos(math.Atan2(after.y-before.y, after.x-before.x) + turn*math.Pi)
		radius := (first + (last-first)*t) / 2
		s = append(s, point{p.x + radius*cos, p.y + radius*sin})
	}
	for part := range 4 { // out along one side, round the end, back, and round the start
		for i := range steps {
			t := float64(i) / steps
			edge([4]float64{t, 1, 1 - t, 0}[part], [4]float64{-0.5, t - 0.5, 0.5, t + 0.5}[part])
		}
	}
	return s
}

// rounded returns a polygon with its edges stroked, which rounds its corners.
func rounded(width float64, corners ...point) []shape {
	shapes := []shape{corners}
	for i, corner := range corners {
		shapes = append(shapes, line(corner, corners[(i+1)%len(corners)]).stroke(width, width))
	}
	return shapes
}

// moved scales a shape about the square's centre and then shifts it down.
func (s shape) moved(scale, down float64) (out shape) {
	for _, p := range s {
		out = append(out, point{0.5 + (p.x-0.5)*scale, 0.5 + (p.y-0.5)*scale + down})
	}
	return out
}

// cover returns how much of each pixel the shapes cover.
func cover(size int, shapes ...shape) *image.Alpha {
	mask := image.NewAlpha(image.Rect(0, 0, size, size))
	for _, s := range shapes {
		r, scale := vector.NewRasterizer(size, size), float64(size)
		r.MoveTo(float32(s[0].x*scale), float32(s[0].y*scale))
		for _, p := range s[1:] {
			r.LineTo(float32(p.x*scale), float32(p.y*scale))
		}
		r.ClosePath()
		r.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	}
	return mask
}

// cut takes hole out of mask, and returns mask.
func cut(mask, hole *image.Alpha) *image.Alpha {
	for i, a := range hole.Pix {
		mask.Pix[i] = uint8(int(mask.Pix[i]) * int(255-a) / 255)
	}
	return mask
}

// blur softens a mask over a share of its side, and returns it. Three box blurs each way come close to a Gaussian.
func blur(mask *image.Alpha, share float64) *image.Alpha {
	size := mask.Rect.Dx()
	radius, sums := int(share*float64(size)), make([]int, size+1)
	for pass := range 6 {
		along, across := 1, size
		if pass%2 == 1 {
			along, across = across, along
		}
		for row := range size {
			for i := range size {
				sums[i+1] = sums[i] + int(mask.Pix[row*across+i*along])
			}
			for i := range size {
				mask.Pix[row*across+i*along] = uint8((sums[min(i+radius+1, size)] - sums[max(i-radius, 0)] + radius) / (2*radius + 1))
			}
		}
	}
	return mask
}
