package picture

import (
	"errors"
	"image"
	"image/color"
	"math/rand/v2"
	"testing"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// button is drawn with a border, and its label in the middle.
type button struct {
	label      string
	box        image.Rectangle
	paper, ink color.RGBA
}

func shade(v uint8) color.RGBA { return color.RGBA{v, v, v, 0xff} }

func at(x, y int, label string) button {
	return button{label, image.Rect(x, y, x+120, y+32), shade(245), shade(40)}
}

func (b button) in(paper, ink color.RGBA) button { b.paper, b.ink = paper, ink; return b }

func paint(t testing.TB, size image.Point, scale int, buttons ...button) canvas {
	c := canvas{image.NewRGBA(image.Rectangle{Max: size.Mul(scale)}), scale}
	c.fill(c.points(), shade(230))
	regular, err := opentype.Parse(goregular.TTF)
	if err != nil {
		t.Fatal(err)
	}
	face, err := opentype.NewFace(regular, &opentype.FaceOptions{Size: 13, DPI: float64(72 * scale)})
	if err != nil {
		t.Fatal(err)
	}
	for _, b := range buttons {
		c.fill(b.box, shade(160))
		c.fill(b.box.Inset(1), b.paper)
		d, mid := font.Drawer{Dst: c.RGBA, Src: image.NewUniform(b.ink), Face: face}, middle(b.box)
		d.Dot = fixed.P(mid.X*scale-d.MeasureString(b.label).Round()/2, (mid.Y+5)*scale)
		d.DrawString(b.label)
	}
	return c
}

func window(t testing.TB, scale int, buttons ...button) canvas {
	return paint(t, image.Pt(420, 200), scale, buttons...)
}

// teach cuts the patch of a click near a button's corner, by way of its file.
func teach(t testing.TB, c canvas, b button) patch {
	t.Helper()
	p, _, _, err := (&shot{canvas: c}).cut(b.box.Min.Add(image.Pt(7, 6)), c.points())
	if err == nil {
		p, err = decodePatch(p.encode())
	}
	if err != nil {
		t.Fatalf("%q: %v", b.label, err)
	}
	return p
}

func TestATargetIsFoundAfterHarmlessChanges(t *testing.T) {
	for _, label := range []string{"Save", "7", ".", "=", "Move to Archive"} {
		taught, other := at(20, 20, label), at(20, 150, "Cancel")
		for name, now := range map[string]button{
			"moved":       at(203, 91, label),
			"stretched":   {label, image.Rect(150, 30, 400, 130), taught.paper, taught.ink},
			"hovered":     taught.in(shade(215), shade(40)),
			"highlighted": taught.in(color.RGBA{40, 90, 200, 0xff}, shade(255)),
		} {
			for _, scales := range [][2]int{{1, 1}, {2, 2}, {1, 2}, {2, 1}} {
				p := teach(t, window(t, scales[0], taught, other), taught)
				if found, err := p.find(window(t, scales[1], now, other)); err != nil || !found.Add(p.spot).In(now.box.Inset(4)) {
					t.Errorf("%q %s, at scales %v: found at %v, %v", label, name, scales, found, err)
				}
			}
		}
	}
}

func TestALookAlikeIsNeverTheTarget(t *testing.T) {
	pairs := [][2]string{{"Save", "Sale"}, {"Save", "Save As"}, {"Save", "Don't Save"}, {"Save", "Delete"}, {"Item 12", "Item 13"}, {"Ann Lee", "Ann Leeds"},
		{"Invoice 100238", "Invoice 100233"}, {"+", "-"}, {"O", "Q"}, {"E", "F"}, {"Edit", "Exit"}}
	for a := '0'; a <= '9'; a++ {
		for b := a + 1; b <= '9'; b++ {
			pairs = append(pairs, [2]string{string(a), string(b)})
		}
	}
	for _, pair := range pairs {
		for _, scales := range [][2]int{{1, 1}, {2, 2}, {1, 2}, {2, 1}} {
			for i := range 2 {
				taught, size := at(4, 4, pair[i]), image.Pt(130, 40)
				p := teach(t, paint(t, size, scales[0], taught), taught)
				if _, err := p.find(paint(t, size, scales[1], at(4, 4, pair[1-i]))); !errors.Is(err, errMissing) {
					t.Errorf("%q in the place of %q, at scales %v: %v", pair[1-i], pair[i], scales, err)
				}
			}
		}
	}
}

func TestTwinsAndDisabledOrRecolouredTargetsAreRefused(t *testing.T) {
	save := at(20, 20, "Save")
	p := teach(t, window(t, 1, save), save)
	for name, c := range map[string]struct {
		now  []button
		want error
	}{
		"twin":         {[]button{save, at(200, 100, "Save")}, errAmbiguous},
		"hovered twin": {[]button{save, at(200, 100, "Save").in(shade(215), shade(40))}, errAmbiguous},
		"disabled":     {[]button{save.in(shade(245), shade(150))}, errMissing},
		"red":          {[]button{save.in(shade(245), color.RGBA{220, 0, 0, 0xff})}, errMissing},
		"gone":         {nil, errMissing},
	} {
		if _, err := p.find(window(t, 1, c.now...)); !errors.Is(err, c.want) {
			t.Errorf("%s: %v, want %v", name, err, c.want)
		}
	}
}

func TestOneOfSeveralAlikeIsToldByItsLine(t *testing.T) {
	rows := func(names ...string) (all []button) {
		for i, name := range names {
			all = append(all, at(10, 10+50*i, name), at(200, 10+50*i, "Edit"))
		}
		return all
	}
	p := teach(t, window(t, 1, rows("Bo", "Ann Lee")...), at(200, 60, ""))
	if found, err := p.find(window(t, 1, rows("Cy", "Bo", "Ann Lee")...)); err != nil || !found.Add(p.spot).In(at(200, 110, "").box) {
		t.Errorf("found at %v, %v", found, err)
	}
	if _, err := p.find(window(t, 1, rows("Bo", "Ann Leeds")...)); !errors.Is(err, errMissing) {
		t.Errorf("without its row: %v", err)
	}
}

func TestAClickOnNothingHasNoPatch(t *testing.T) {
	c := window(t, 1)
	if _, _, _, err := (&shot{canvas: c}).cut(image.Pt(200, 100), c.points()); !errors.Is(err, errPlain) {
		t.Error(err)
	}
}

func TestDamagedPatchesAreRefused(t *testing.T) {
	save := at(20, 20, "Save")
	c := window(t, 1, save)
	good := teach(t, c, save)
	data := good.encode()
	for name, bad := range map[string][]byte{
		"empty":        {},
		"cut short":    data[:len(data)/2],
		"huge":         paint(t, image.Pt(maxPatchWidth+1, 20), 1).png(),
		"tiny":         paint(t, image.Pt(2, 2), 1).png(),
		"spot outside": patch{good.canvas, image.Pt(500, 2)}.encode(),
		"no scale":     patch{canvas{good.RGBA, 0}, good.spot}.encode(),
	} {
		if _, err := decodePatch(bad); err == nil {
			t.Errorf("%s was read", name)
		}
	}
	if p, err := decodePatch(paint(t, image.Pt(30, 30), 1).png()); err != nil {
		t.Error(err)
	} else if _, err := p.find(c); !errors.Is(err, errMissing) {
		t.Errorf("a blank patch: %v", err)
	}
}

func BenchmarkFind(b *testing.B) {
	for name, scale := range map[string]int{"1x": 1, "2x": 2} {
		var buttons []button
		random := rand.New(rand.NewPCG(1, 2))
		for i := range 10 * 23 {
			buttons = append(buttons, at(i%10*128, i/10*34, string([]rune{'A' + random.Int32N(26), 'a' + random.Int32N(26), 'a' + random.Int32N(26), ' ', '0' + random.Int32N(10)})))
		}
		buttons[77].label = "Save"
		c := paint(b, image.Pt(1280, 800), scale, buttons...)
		p := teach(b, c, buttons[77])
		b.Run("1280x800 at "+name, func(b *testing.B) {
			for b.Loop() {
				if _, err := p.find(c); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
