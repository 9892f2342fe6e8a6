package picture

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"math"
	"slices"
)

// A place is judged by its misfit: the worst difference of any one point from the
// patch, once brightness and contrast are matched, as a share of the patch's
// contrast. A mean such as correlation would let "Item 13" pass for "Item 12".
const (
	// maxMisfit is the most that a match may have. Between displays of
	// different scales, letters are smoothed differently, and it is maxScaledMisfit.
	maxMisfit, maxScaledMisfit = 0.18, 0.26
	// margin is how much worse than the match every other place must be.
	margin = 0.12

	// Contrast counts up to fullContrast, so that a bold icon does not drown the text beside it.
	minContrast, fullContrast = 16, 120
	// A control that has faded below minGain is disabled.
	minGain, maxGain = 0.6, 3.0
	maxTint          = 60 // by how much the colour of the ink may differ

	probes    = 24 // pairs of points by which most places are dismissed at once
	samePlace = 3  // points
	maxPlaces = 64 // that are told apart; any more are as ambiguous
)

var (
	errMissing   = errors.New("nothing in the window looks like its picture")
	errAmbiguous = errors.New("places in the window look like its picture")
)

// plane is brightness, one value to the point.
type plane struct {
	w, h int
	pix  []uint8
}

// grey returns the brightness of a canvas whose points begin phase pixels in.
func (c canvas) grey(phase image.Point) plane {
	size := c.Rect.Max.Sub(phase).Div(c.scale)
	p := plane{size.X, size.Y, make([]uint8, size.X*size.Y)}
	sums, whole := make([]uint32, p.w), uint32(256*c.scale*c.scale)
	for y := range p.h {
		clear(sums)
		for dy := range c.scale {
			for dx := range c.scale {
				row := c.Pix[c.PixOffset(phase.X+dx, phase.Y+y*c.scale+dy):]
				for x := range sums {
					v := row[4*x*c.scale:][:3]
					sums[x] += 77*uint32(v[0]) + 150*uint32(v[1]) + 29*uint32(v[2])
				}
			}
		}
		for x, sum := range sums {
			p.pix[y*p.w+x] = uint8(sum / whole)
		}
	}
	return p
}

// soft returns the plane blurred, less its outermost points.
func (p plane) soft() plane {
	out := plane{w: max(p.w-2, 0), h: max(p.h-2, 0)}
	out.pix = make([]uint8, out.w*out.h)
	sums := make([]uint16, p.w)
	for y := range out.h {
		above, at, below := p.pix[y*p.w:][:p.w], p.pix[(y+1)*p.w:][:p.w], p.pix[(y+2)*p.w:][:p.w]
		for x := range sums {
			sums[x] = uint16(above[x]) + 2*uint16(at[x]) + uint16(below[x])
		}
		row := out.pix[y*out.w:][:out.w]
		for x := range row {
			row[x] = uint8((sums[x] + 2*sums[x+1] + sums[x+2] + 8) / 16)
		}
	}
	return out
}

// phases returns a canvas's soft plane for each way in which its pixels can be grouped into points.
func (c canvas) phases() (all []plane) {
	for i := range c.scale * c.scale {
		all = append(all, c.grey(image.Pt(i%c.scale, i/c.scale)).soft())
	}
	return all
}

// stencil is a patch made ready to be looked for.
type stencil struct {
	plane
	mean, variance, contrast float64
	ink, paper               []image.Point // as many of each
}

func newStencil(p plane) stencil {
	s := stencil{plane: p}
	if len(p.pix) == 0 {
		return s
	}
	paper := float64(slices.Sorted(slices.Values(p.pix))[len(p.pix)/2])
	for _, v := range p.pix {
		s.mean, s.variance, s.contrast = s.mean+float64(v), s.variance+float64(v)*float64(v), max(s.contrast, math.Abs(float64(v)-paper))
	}
	s.mean /= float64(len(p.pix))
	s.variance = s.variance/float64(len(p.pix)) - s.mean*s.mean
	var inks, papers []image.Point
	for i, v := range p.pix {
		if d := math.Abs(float64(v) - paper); d >= 0.7*s.contrast {
			inks = append(inks, image.Pt(i%p.w, i/p.w))
		} else if d <= 0.05*s.contrast {
			papers = append(papers, image.Pt(i%p.w, i/p.w))
		}
	}
	for i := 0; i < probes && s.contrast >= minContrast; i++ {
		s.ink, s.paper = append(s.ink, inks[i*7%probes*len(inks)/probes]), append(s.paper, papers[i*11%probes*len(papers)/probes])
	}
	return s
}

// place is where a patch's top left may be.
type place struct {
	at       image.Point
	misfit   float64
	inverted bool // light for dark, as a highlighted menu item is
}

// scan calls found for each place in a plane that fits the stencil within limit.
func (s stencil) scan(in plane, limit float64, found func(place)) {
	if s.ink == nil {
		return
	}
	type probe struct{ ink, paper, sign, least int }
	var tests [probes]probe
	for i := range tests {
		a, b := s.ink[i], s.paper[i]
		d := int(s.pix[a.Y*s.w+a.X]) - int(s.pix[b.Y*s.w+b.X])
		tests[i] = probe{a.Y*in.w + a.X, b.Y*in.w + b.X, cmp.Compare(d, 0), max(d, -d) / 4}
	}
	for y := 0; y+s.h <= in.h; y++ {
	places:
		for x := 0; x+s.w <= in.w; x++ {
			corner, polarity := y*in.w+x, 1
			for i := range tests {
				t := &tests[i]
				d := (int(in.pix[corner+t.ink]) - int(in.pix[corner+t.paper])) * t.sign
				if i == 0 && d < 0 {
					polarity = -1
				}
				if d*polarity < t.least {
					continue places
				}
			}
			if misfit := s.misfit(in, corner); misfit <= limit {
				found(place{image.Pt(x, y), misfit, polarity < 0})
			}
		}
	}
}

func (s stencil) misfit(in plane, corner int) float64 {
	var sum, products int
	for y := range s.h {
		row := in.pix[corner+y*in.w:][:s.w]
		for x, v := range s.pix[y*s.w:][:s.w] {
			sum, products = sum+int(row[x]), products+int(row[x])*int(v)
		}
	}
	n := float64(len(s.pix))
	gain := (float64(products)/n - float64(sum)/n*s.mean) / s.variance
	if math.Abs(gain) < minGain || math.Abs(gain) > maxGain {
		return math.Inf(1)
	}
	offset, worst := float64(sum)/n-gain*s.mean, 0.0
	for y := range s.h {
		row := in.pix[corner+y*in.w:][:s.w]
		for x, v := range s.pix[y*s.w:][:s.w] {
			if d := math.Abs(float64(row[x]) - gain*float64(v) - offset); d > worst {
				worst = d
			}
		}
	}
	return worst / min(math.Abs(gain)*s.contrast, fullContrast)
}

// tint returns the mean colour, apart from brightness, of a stencil's ink at a place in a canvas.
func (s stencil) tint(c canvas, at image.Point) (red, blue int) {
	for _, p := range s.ink {
		p = p.Add(at).Add(image.Pt(1, 1)).Mul(c.scale)
		v := c.RGBAAt(p.X, p.Y)
		red, blue = red+int(v.R)-int(v.G), blue+int(v.B)-int(v.G)
	}
	return red / probes, blue / probes
}

// find returns where the patch's top left is in a canvas, if it clearly shows
// just once. Otherwise the error wraps errMissing or errAmbiguous.
func (p patch) find(in canvas) (image.Point, error) {
	limit, own := maxMisfit, p.phases()
	if p.scale != in.scale {
		limit = maxScaledMisfit
	} else {
		own = own[:1] // one of the canvas's phases is this one
	}
	var places []place
	planes := in.phases()
	for _, phase := range own {
		s := newStencil(phase)
		red, blue := s.tint(p.canvas, image.Point{})
		for _, plane := range planes {
			s.scan(plane, limit+margin, func(next place) {
				if r, b := s.tint(in, next.at); !next.inverted && max(r-red, red-r, b-blue, blue-b) > maxTint {
					return
				}
				switch i := slices.IndexFunc(places, func(known place) bool { return near(known.at, next.at, samePlace) }); {
				case i < 0 && len(places) < maxPlaces:
					places = append(places, next)
				case i >= 0 && next.misfit < places[i].misfit:
					places[i] = next
				}
			})
		}
	}
	slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.misfit, b.misfit) })
	if len(places) == 0 || places[0].misfit > limit {
		return image.Point{}, errMissing
	}
	if best := places[0].misfit; len(places) < maxPlaces {
		places = slices.DeleteFunc(places, func(other place) bool { return other.misfit > max(limit, best+margin) })
	}
	if len(places) > 1 {
		return image.Point{}, fmt.Errorf("%d %w", len(places), errAmbiguous)
	}
	return places[0].at, nil
}

func near(a, b image.Point, d int) bool { return max(a.X-b.X, b.X-a.X, a.Y-b.Y, b.Y-a.Y) <= d }
