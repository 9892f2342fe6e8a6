package system

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/host"
)

// screenLocked is a key of the session's dictionary that no header defines. It is there only while the screen is locked.
const screenLocked = "CGSSessionScreenIsLocked"

// Surface is a window as the window server knows it. Its title would need the Screen permission.
type Surface struct {
	ID     uint64
	PID    int
	Owner  string
	Layer  int
	Bounds host.Rect
}

// Surfaces lists what shows on screen, front to back.
func (s *System) Surfaces() []Surface { return s.surfaces(listOnScreen|listNoDesktop, 0) }

// Surface looks one window up.
func (s *System) Surface(id uint64) (Surface, bool) {
	for _, found := range s.surfaces(listOne, uint32(id)) {
		if found.ID == id {
			return found, true
		}
	}
	return Surface{}, false
}

func (s *System) surfaces(options, window uint32) (out []Surface) {
	s.lib.With(func(sc *cf.Scope) {
		w := &s.c.Windows
		for _, info := range sc.Items(sc.Own(w.List(options, window))) {
			var r objc.Rect
			if bounds := sc.Lookup(info, w.Bounds); bounds == 0 || !w.Rect(bounds, &r) || sc.False(sc.Lookup(info, w.Alpha)) {
				continue
			}
			out = append(out, Surface{ID: uint64(sc.Int(sc.Lookup(info, w.Number))), PID: sc.Int(sc.Lookup(info, w.PID)),
				Owner: sc.Text(sc.Lookup(info, w.Owner)), Layer: sc.Int(sc.Lookup(info, w.Layer)),
				Bounds: host.Rect{X: int(math.Round(r.X)), Y: int(math.Round(r.Y)), W: int(math.Round(r.W)), H: int(math.Round(r.H))}})
		}
	})
	return out
}

// OnDisplay reports whether any display has a point.
func (s *System) OnDisplay(p host.Point) bool {
	var display, n uint32
	return s.c.DisplaysAt(objc.Point{X: float64(p.X), Y: float64(p.Y)}, 1, &display, &n) == 0 && n > 0
}

// Receiver returns the window that a click at p would reach, passing through
// what is transparent to clicks; 0 if there is none. Call it on the main thread.
func (s *System) Receiver(p host.Point) (window uint64) {
	primary := s.c.DisplayBounds(s.c.MainDisplay()) // AppKit counts up from its bottom edge
	s.lib.Pool(func() { window = uint64(s.c.Windows.At(objc.Point{X: float64(p.X), Y: primary.H - float64(p.Y)}, 0)) })
	return window
}

// Locked reports whether the screen is locked, or shows another user's session.
func (s *System) Locked() (locked bool) {
	s.lib.With(func(sc *cf.Scope) {
		facts := sc.Own(s.c.SessionFacts())
		locked = facts == 0 || sc.True(sc.Lookup(facts, sc.String(screenLocked))) || sc.False(sc.Lookup(facts, sc.String(onConsole)))
	})
	return locked
}

// Capture implements host.Camera. The system's own program takes the picture, under Leap's permission.
func (s *System) Capture(ctx context.Context, area host.Rect) (image.Image, error) {
	switch {
	case area.Empty():
		return nil, errors.New("the area to capture is empty")
	case !s.Granted(Screen): // the picture would show only the wallpaper
		return nil, errors.New("the Screen Recording permission is missing; switch Leap on in System Settings > Privacy & Security > Screen Recording, then open Leap again")
	}
	dir, err := os.MkdirTemp("", "leap-capture")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "area.png")
	out, err := exec.CommandContext(ctx, s.screencapture, "-x", "-t", "png", fmt.Sprintf("-R%d,%d,%d,%d", area.X, area.Y, area.W, area.H), path).CombinedOutput()
	file, missing := os.Open(path)
	if missing == nil {
		defer file.Close()
	}
	if err != nil || missing != nil {
		return nil, fmt.Errorf("no picture was taken (%w: %s); check Leap's Screen Recording permission", errors.Join(err, missing), out)
	}
	return png.Decode(file)
}
