package host

// Point is a place on the screen, counted from the primary display's top left.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// Near reports whether q is within d of p on both axes.
func (p Point) Near(q Point, d int) bool {
	return max(p.X-q.X, q.X-p.X) <= d && max(p.Y-q.Y, q.Y-p.Y) <= d
}

// Rect is an area of the screen.
type Rect struct {
	X int `json:"x"`
	Y int `json:"y"`
	W int `json:"w"`
	H int `json:"h"`
}

// Empty reports whether r has no area.
func (r Rect) Empty() bool { return r.W <= 0 || r.H <= 0 }

// Has reports whether p lies in r.
func (r Rect) Has(p Point) bool {
	return p.X >= r.X && p.X < r.X+r.W && p.Y >= r.Y && p.Y < r.Y+r.H
}

// Center returns the middle of r.
func (r Rect) Center() Point { return Point{r.X + r.W/2, r.Y + r.H/2} }

// Area returns the size of r.
func (r Rect) Area() int { return max(r.W, 0) * max(r.H, 0) }

// Intersect returns what r and s share, which may be Empty.
func (r Rect) Intersect(s Rect) Rect {
	x, y := max(r.X, s.X), max(r.Y, s.Y)
	return Rect{x, y, min(r.X+r.W, s.X+s.W) - x, min(r.Y+r.H, s.Y+s.H) - y}
}

// Union returns the smallest Rect that holds r and s.
func (r Rect) Union(s Rect) Rect {
	if r.Empty() {
		return s
	}
	if s.Empty() {
		return r
	}
	x, y := min(r.X, s.X), min(r.Y, s.Y)
	return Rect{x, y, max(r.X+r.W, s.X+s.W) - x, max(r.Y+r.H, s.Y+s.H) - y}
}
