package view

import "slices"

// Screen is a display. The first is the primary one.
type Screen struct {
	Frame  Rect
	Usable Rect // without the menu bar and the Dock
}

// Flip converts between Leap's coordinates, which count down from the primary
// display's top, and AppKit's, which count up from its bottom. It is its own reverse.
func Flip(r Rect, primaryHeight int) Rect {
	r.Y = primaryHeight - r.Y - r.H
	return r
}

// Overlaps reports whether two areas share a point.
func Overlaps(a, b Rect) bool {
	return a.X < b.X+b.W && b.X < a.X+a.W && a.Y < b.Y+b.H && b.Y < a.Y+a.H
}

// Spot is what decides where a window goes.
type Spot struct {
	Screens []Screen // at least one
	Pointer Rect
	Was     *Rect  // where the window is, if it is showing
	Taken   []Rect // by the other windows in corners
}

// screenAt returns the usable part of the display that is nearest to the middle of an area.
func (s Spot) screenAt(r Rect) Rect {
	x, y := r.X+r.W/2, r.Y+r.H/2
	distance := func(f Rect) int { return max(f.X-x, x-(f.X+f.W-1), 0) + max(f.Y-y, y-(f.Y+f.H-1), 0) }
	return slices.MinFunc(s.Screens, func(a, b Screen) int { return distance(a.Frame) - distance(b.Frame) }).Usable
}

// Place returns the frame for a window of a size.
func (s Spot) Place(w Window, width, height int) Rect {
	const margin, apart = 12, 4
	at, screen := Rect{W: width, H: height}, s.screenAt(s.Pointer)
	if s.Was != nil {
		screen = s.screenAt(*s.Was)
	}
	switch w.Manner {
	case Bar:
		return w.Anchor
	case Ghost:
		// After a caret, on its line; under anything wider, or above it at the foot of the screen.
		a := w.Anchor
		screen = s.screenAt(a)
		if at.X, at.Y = a.X+a.W+apart, a.Y+(a.H-height)/2; a.W > apart || at.X+width > screen.X+screen.W {
			if at.X, at.Y = a.X, a.Y+a.H+apart; at.Y+height > screen.Y+screen.H {
				at.Y = a.Y - apart - height
			}
		}
	case Panel, Toast:
		right, bottom := screen.X+screen.W-margin-width, screen.Y+screen.H-margin-height
		for _, corner := range [][2]int{{right, screen.Y + margin}, {right, bottom}, {screen.X + margin, screen.Y + margin}, {screen.X + margin, bottom}} {
			at.X, at.Y = corner[0], corner[1]
			for _, other := range s.Taken {
				if Overlaps(at, other) && corner[1] == bottom {
					at.Y = other.Y - margin - height
				} else if Overlaps(at, other) {
					at.Y = other.Y + other.H + margin
				}
			}
			if !Overlaps(at, w.Avoid) {
				break
			}
		}
	default:
		if at.X, at.Y = screen.X+(screen.W-width)/2, screen.Y+screen.H/6; s.Was != nil {
			if at.X, at.Y = s.Was.X, s.Was.Y; s.Was.W == width && s.Was.H == height {
				return at // the person may have put it there
			}
		}
	}
	at.X = max(min(at.X, screen.X+screen.W-width), screen.X)
	at.Y = max(min(at.Y, screen.Y+screen.H-height), screen.Y)
	return at
}
