package icon

import (
	"image"
	"image/color"
	"testing"
)

func pixel(img image.Image, x, y int) color.NRGBA {
	return color.NRGBAModel.Convert(img.At(x, y)).(color.NRGBA)
}

func TestAppKeepsToTheGrid(t *testing.T) {
	img := App(1024)
	var solid image.Rectangle
	for y := range 1024 {
		for x := range 1024 {
			if pixel(img, x, y).A > 200 {
				solid = solid.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	if want := image.Rect(100, 100, 924, 924); solid != want {
		t.Errorf("the tile is %v, want %v", solid, want)
	}
	for _, p := range []image.Point{{0, 0}, {512, 1023}, {110, 110}} {
		if c := pixel(img, p.X, p.Y); c.A != 0 {
			t.Errorf("%v is %v, want it clear", p, c)
		}
	}
}

func TestMenuStatesDiffer(t *testing.T) {
	states := []string{"idle", "teaching", "recording", "running", "attention"}
	ink := color.NRGBA{10, 20, 30, 255}
	for _, size := range []int{18, 36} {
		for i, state := range states {
			img, solid := Menu(state, size, ink), 0
			for p := range size * size {
				c := pixel(img, p%size, p/size)
				if c == ink {
					solid++
				} else if c.A = 255; c != ink {
					t.Fatalf("%s has a second colour, %v", state, c)
				}
			}
			if solid < size*size/10 {
				t.Errorf("%s at %d has only %d solid pixels", state, size, solid)
			}
			for _, other := range states[:i] {
				if share := difference(img, Menu(other, size, ink)); share < 0.1 {
					t.Errorf("%s and %s at %d differ in only %.0f%% of their area", state, other, size, 100*share)
				}
			}
		}
	}
	if share := difference(Menu("other", 36, ink), Menu("idle", 36, ink)); share != 0 {
		t.Errorf("an unknown state differs from idle by %v", share)
	}
}

func difference(a, b image.Image) (share float64) {
	size := a.Bounds().Dx()
	for p := range size * size {
		d := float64(pixel(a, p%size, p/size).A) - float64(pixel(b, p%size, p/size).A)
		share += max(d, -d) / 255
	}
	return share / float64(size*size)
}
