package picture

import (
	"errors"
	"image"
	"slices"
)

// All in points, or in levels of brightness.
const (
	inkStep  = 48 // the least step in brightness that is an edge
	flatStep = 6  // the most that is none
	ruleRun  = 20 // an edge that runs straight for this long is a border, not a label
	// Ink within these gaps is one label. A patch has them as its margins, so "Save" is not found in "Save As".
	wordGap, lineGap = 8, 4
	letterRoom       = 18
	// The most of a button, and how far a caption may be from a click.
	reachX, reachY = 240, 70
)

var errPlain = errors.New("nothing round it tells it from the rest of the window")

// sheet is a part of a canvas, read for labels.
type sheet struct {
	plane
	area image.Rectangle
	ink  []bool
}

func newSheet(c canvas, area image.Rectangle) sheet {
	s := sheet{plane: c.grey(image.Point{}), area: area.Intersect(c.points())}
	s.ink = make([]bool, len(s.pix))
	// edges marks those that cross a line of n points, unless they run on as a border does.
	edges := func(first, along, across, n int) {
		run := 0
		for k := range n + 1 {
			if i := first + k*along; k < n && s.step(i, i+across) >= inkStep {
				run++
				continue
			}
			for j := k - run; j < k && run < ruleRun; j++ {
				s.ink[first+j*along] = true
			}
			run = 0
		}
	}
	for y := s.area.Min.Y; y < s.area.Max.Y-1; y++ {
		edges(y*s.w+s.area.Min.X, 1, s.w, s.area.Dx())
	}
	for x := s.area.Min.X; x < s.area.Max.X-1; x++ {
		edges(s.area.Min.Y*s.w+x, s.w, 1, s.area.Dy())
	}
	return s
}

func (p plane) step(i, j int) int { return int(max(p.pix[i], p.pix[j]) - min(p.pix[i], p.pix[j])) }

func dot(p image.Point) image.Rectangle { return image.Rect(p.X, p.Y, p.X+1, p.Y+1) }

func widen(r image.Rectangle, x, y int) image.Rectangle {
	return image.Rect(r.Min.X-x, r.Min.Y-y, r.Max.X+x, r.Max.Y+y)
}

func middle(r image.Rectangle) image.Point { return r.Min.Add(r.Max).Div(2) }

func (s sheet) eachInk(r image.Rectangle, visit func(image.Point)) {
	r = r.Intersect(s.area)
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if s.ink[y*s.w+x] {
				visit(image.Pt(x, y))
			}
		}
	}
}

// inkIn returns the bounds of the ink in an area.
func (s sheet) inkIn(r image.Rectangle) (bounds image.Rectangle) {
	s.eachInk(r, func(p image.Point) { bounds = bounds.Union(dot(p)) })
	return bounds
}

// whole grows an area until it cuts through no label, or would be too large a patch.
func (s sheet) whole(r image.Rectangle) image.Rectangle {
	for {
		next := r.Union(s.inkIn(widen(r, wordGap, lineGap)))
		if next == r || next.Dx()+2*wordGap > maxPatchWidth || next.Dy()+2*lineGap > maxPatchHeight {
			return r
		}
		r = next
	}
}

// face returns the even surface that holds a point, if it has a border all round as a button does.
func (s sheet) face(at image.Point) (bounds image.Rectangle) {
	limit := widen(dot(at), reachX, reachY).Intersect(s.area)
	seen, todo := map[image.Point]bool{at: true}, []image.Point{at}
	for len(todo) > 0 {
		p := todo[len(todo)-1]
		todo, bounds = todo[:len(todo)-1], bounds.Union(dot(p))
		for _, d := range []image.Point{{X: 1}, {X: -1}, {Y: 1}, {Y: -1}} {
			q := p.Add(d)
			if !q.In(limit) {
				return image.Rectangle{}
			}
			if !seen[q] && s.step(p.Y*s.w+p.X, q.Y*s.w+q.X) <= flatStep {
				seen[q], todo = true, append(todo, q)
			}
		}
	}
	return bounds
}

// label returns what names the thing at a point, and where to click it. A button
// is clicked on its label, which stays as it is when the button is stretched.
func (s sheet) label(at image.Point) (label image.Rectangle, spot image.Point) {
	const bevel = 5
	if face := s.face(at); min(face.Dx(), face.Dy()) >= ruleRun {
		label = s.inkIn(face.Inset(bevel))
		if off := middle(label).Sub(middle(face)); !label.Empty() && max(off.X, -off.X) <= face.Dx()/8 && max(off.Y, -off.Y) <= face.Dy()/4 {
			return s.whole(label), middle(label)
		}
	}
	least := -1
	label = dot(at)
	s.eachInk(widen(label, reachX, reachY), func(p image.Point) {
		// Beside counts as nearer than above or below.
		if d := p.Sub(at); least < 0 || d.X*d.X+16*d.Y*d.Y < least {
			least, label = d.X*d.X+16*d.Y*d.Y, dot(p)
		}
	})
	return s.whole(label), at
}

// cut returns a patch by which a click in an area of a shot can be found again,
// and where it lies. It is the label of what was clicked or, if that shows twice,
// its whole line. Failing both, it is loose: a box of whatever is round the click.
func (s *shot) cut(click image.Point, area image.Rectangle) (p patch, box image.Rectangle, loose bool, err error) {
	sheet := newSheet(s.canvas, area)
	if !click.In(sheet.area) {
		return p, box, false, errChanging
	}
	label, spot := sheet.label(click)
	own := label.Union(dot(spot))
	line := own.Union(sheet.inkIn(widen(own, (maxPatchWidth-own.Dx())/2-wordGap, 0)))
	for i, r := range []image.Rectangle{own, sheet.whole(line), sheet.whole(widen(dot(spot), 32, 20)), sheet.whole(widen(dot(spot), 80, 48))} {
		// A dash needs the room of a letter, or it would be found in "=".
		box = widen(r, wordGap, max(lineGap, (letterRoom-r.Dy())/2)).Intersect(sheet.area)
		if min(box.Dx(), box.Dy()) < minPatch || box.Dx() > maxPatchWidth || box.Dy() > maxPatchHeight || slices.ContainsFunc(s.covered, box.Overlaps) {
			continue
		}
		if p = (patch{s.crop(box), spot.Sub(box.Min)}); p.isAt(box.Min, s.canvas) {
			return p, box, i > 1, nil
		}
	}
	return patch{}, box, false, errPlain
}

// isAt reports whether the patch shows at a place in a canvas, and nowhere else.
func (p patch) isAt(at image.Point, in canvas) bool {
	found, err := p.find(in)
	return err == nil && near(found, at, samePlace)
}
