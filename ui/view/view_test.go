package view_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/leap-app/leap/ui/view"
)

// measure is a font whose characters are 7 by 16.
func measure(text string, _ view.Style, width int) (int, int) {
	w := 7 * len(text)
	if width == 0 || w <= width {
		return w, 16
	}
	return width, 16 * ((w + width - 1) / width)
}

func TestLayout(t *testing.T) {
	long := strings.Repeat("word ", 60)
	var rows []view.Widget
	for i := range 30 {
		rows = append(rows, view.Line(view.Say(view.Body, long).Upto(2).Growing(), view.Push(fmt.Sprint("Delete ", i), nil)))
	}
	boxes, width, height := view.Layout(view.Window{Width: 400, Body: view.Stack(
		view.Say(view.Body, long), view.Say(view.Bad, ""), view.When(false, view.Push("Hidden", nil)),
		view.Scrolling("rows", 100, view.Stack(rows...)),
		view.Line(view.Push("Left", nil), view.Spring(), view.Push("Right", nil)),
	).Padded(20)}, measure)

	if len(boxes) != 4 || boxes[0].Frame.H != 6*16 || boxes[1].Frame.H != 100 || !boxes[1].Scrolls {
		t.Fatalf("%+v", boxes)
	}
	if right := boxes[3].Frame; right.X+right.W != width-20 || right.Y+right.H != height-20 {
		t.Errorf("the last button is at %+v in %d by %d", right, width, height)
	}
	keys := map[string]bool{}
	for area, list := range map[view.Rect][]view.Box{{W: width, H: height}: boxes, boxes[1].Content: boxes[1].Inside} {
		for i, box := range list {
			if f := box.Frame; f.X < 0 || f.Y < 0 || f.X+f.W > area.W || f.Y+f.H > area.H || f.W <= 0 || keys[box.Key] {
				t.Errorf("%s is at %+v in %+v, or is there twice", box.Key, f, area)
			}
			keys[box.Key] = true
			for _, other := range list[:i] {
				if view.Overlaps(box.Frame, other.Frame) {
					t.Errorf("%s overlaps %s", box.Key, other.Key)
				}
			}
		}
	}
}

func TestPlace(t *testing.T) {
	// A laptop with a menu bar, and a taller display to its left and above it.
	screens := []view.Screen{
		{Frame: view.Rect{W: 1440, H: 900}, Usable: view.Rect{Y: 30, W: 1440, H: 870}},
		{Frame: view.Rect{X: -2000, Y: -400, W: 2000, H: 1200}, Usable: view.Rect{X: -2000, Y: -400, W: 2000, H: 1200}},
	}
	left := view.Rect{X: -500, Y: -300}
	for name, c := range map[string]struct {
		window view.Window
		spot   view.Spot
		x, y   int
	}{
		"a panel, under the menu bar":         {view.Window{Manner: view.Panel}, view.Spot{}, 1228, 42},
		"a panel, where the pointer is":       {view.Window{Manner: view.Panel}, view.Spot{Pointer: left}, -212, -388},
		"a panel stays on its display":        {view.Window{Manner: view.Panel}, view.Spot{Pointer: left, Was: &view.Rect{X: 1228, Y: 42}}, 1228, 42},
		"a panel leaves the target in view":   {view.Window{Manner: view.Panel, Avoid: view.Rect{X: 1300, Y: 50, W: 9, H: 9}}, view.Spot{}, 1228, 838},
		"a toast, under a panel":              {view.Window{Manner: view.Toast}, view.Spot{Taken: []view.Rect{{X: 1100, Y: 42, W: 328, H: 100}}}, 1228, 154},
		"a hint, after a caret":               {view.Window{Manner: view.Ghost, Anchor: view.Rect{X: -900, Y: -200, W: 1, H: 20}}, view.Spot{}, -895, -215},
		"a hint, under an element":            {view.Window{Manner: view.Ghost, Anchor: view.Rect{X: 100, Y: 100, W: 80, H: 20}}, view.Spot{}, 100, 124},
		"a hint in the corner stays in sight": {view.Window{Manner: view.Ghost, Anchor: view.Rect{X: 1430, Y: 880, W: 1, H: 20}}, view.Spot{}, 1240, 826},
		"a window stays where it was put":     {view.Window{}, view.Spot{Was: &view.Rect{X: -50, Y: 5, W: 200, H: 50}}, -50, 5},
	} {
		if c.spot.Screens = screens; c.spot.Place(c.window, 200, 50) != (view.Rect{X: c.x, Y: c.y, W: 200, H: 50}) {
			t.Errorf("%s: at %+v, want %d, %d", name, c.spot.Place(c.window, 200, 50), c.x, c.y)
		}
	}
	if got := view.Flip(screens[1].Frame, 900); got.Y != 100 || view.Flip(got, 900) != screens[1].Frame {
		t.Errorf("flipped to %+v", got)
	}
}
