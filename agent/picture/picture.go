// Package picture is all that Leap does with pixels. It takes a frame of each
// step, with secrets blanked, and it finds a target by its looks where an app
// has no element for it.
//
// Both work by wrapping a desktop, so perception, learning and replay know
// nothing of them. A Recorder wraps it for a demonstration and a Witness for a
// run. To either's user, a window with no elements is one with a few of the role
// host.Image. The package writes no files.
package picture

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"slices"
	"time"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// maxScale is the most pixels to a point that a display may have.
const maxScale = 3

var (
	errPrivate  = errors.New("a privacy rule keeps Leap from taking pictures of it")
	errChanging = errors.New("the window was changing")
)

// canvas is pixels, scale of them to a point. Its top left is at 0, 0.
type canvas struct {
	*image.RGBA
	scale int
}

func newCanvas(from image.Image, scale int) canvas {
	if rgba, ok := from.(*image.RGBA); ok && rgba.Rect.Min == (image.Point{}) {
		return canvas{rgba, scale}
	}
	return canvas{copyOf(from, from.Bounds()), scale}
}

func copyOf(from image.Image, part image.Rectangle) *image.RGBA {
	to := image.NewRGBA(image.Rectangle{Max: part.Size()})
	draw.Draw(to, to.Rect, from, part.Min, draw.Src)
	return to
}

// points returns the canvas's bounds in points.
func (c canvas) points() image.Rectangle { return image.Rectangle{Max: c.Rect.Max.Div(c.scale)} }

func (c canvas) pixels(r image.Rectangle) image.Rectangle {
	return image.Rectangle{Min: r.Min.Mul(c.scale), Max: r.Max.Mul(c.scale)}
}

func (c canvas) crop(r image.Rectangle) canvas {
	return canvas{copyOf(c.RGBA, c.pixels(r).Intersect(c.Rect)), c.scale}
}

func (c canvas) fill(r image.Rectangle, with color.RGBA) {
	draw.Draw(c.RGBA, c.pixels(r), image.NewUniform(with), image.Point{}, draw.Src)
}

func (c canvas) blank(r image.Rectangle) { c.fill(r, color.RGBA{A: 0xff}) }

func (c canvas) outline(r image.Rectangle) {
	const thick = 2
	o, orange := r.Inset(-thick), color.RGBA{R: 0xff, G: 0x80, A: 0xff}
	c.fill(image.Rect(o.Min.X, o.Min.Y, o.Max.X, r.Min.Y), orange)
	c.fill(image.Rect(o.Min.X, r.Max.Y, o.Max.X, o.Max.Y), orange)
	c.fill(image.Rect(o.Min.X, o.Min.Y, r.Min.X, o.Max.Y), orange)
	c.fill(image.Rect(r.Max.X, o.Min.Y, o.Max.X, o.Max.Y), orange)
}

func (c canvas) png() []byte {
	var b bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&b, c.RGBA) // only a writer or an empty image can fail
	return b.Bytes()
}

// shot is a window's pixels at one time. Whatever other windows covered is blank.
type shot struct {
	canvas
	window       host.Window
	covered      []image.Rectangle
	began, ended time.Time
}

// within returns an area of the screen as one of a window.
func within(w host.Window, r host.Rect) image.Rectangle {
	return image.Rect(r.X, r.Y, r.X+r.W, r.Y+r.H).Sub(image.Pt(w.Bounds.X, w.Bounds.Y))
}

// onScreen is the reverse of within.
func onScreen(w host.Window, r image.Rectangle) host.Rect {
	return host.Rect{X: w.Bounds.X + r.Min.X, Y: w.Bounds.Y + r.Min.Y, W: r.Dx(), H: r.Dy()}
}

// lens takes the shots that privacy rules allow.
type lens struct {
	desk  host.Host
	rules *perceive.Rules
}

func (l lens) take(ctx context.Context, window uint64) (*shot, error) {
	camera, ok := host.Ability[host.Camera](l.desk)
	if !ok {
		return nil, errors.New("this desktop cannot take pictures")
	}
	isIt := func(w host.Window) bool { return w.ID == window && !w.Minimized }
	before, err := l.desk.Windows(ctx)
	i := slices.IndexFunc(before, isIt)
	switch {
	case err != nil:
		return nil, err
	case i < 0:
		return nil, host.ErrGone
	case !l.rules.AllowsPictures(before[i], ""):
		return nil, errPrivate
	}
	s := &shot{window: before[i], began: time.Now()}
	area := s.window.Bounds
	pixels, err := camera.Capture(ctx, area)
	if s.ended = time.Now(); err != nil {
		return nil, err
	}
	size := pixels.Bounds().Size()
	scale := size.X / max(area.W, 1)
	if scale < 1 || scale > maxScale || size != image.Pt(area.W, area.H).Mul(scale) {
		return nil, fmt.Errorf("its picture has %v pixels for %d by %d points; move the window wholly onto one display", size, area.W, area.H)
	}
	after, err := l.desk.Windows(ctx)
	j := slices.IndexFunc(after, isIt)
	if err != nil || j < 0 || after[j].Bounds != area || after[j].Title != s.window.Title {
		return nil, errors.Join(err, errChanging)
	}
	s.canvas = newCanvas(pixels, scale)
	for _, over := range slices.Concat(before[:i], after[:j]) {
		if r := within(s.window, over.Bounds); !over.Minimized && r.Overlaps(s.points()) {
			s.blank(r)
			s.covered = append(s.covered, r)
		}
	}
	return s, nil
}
