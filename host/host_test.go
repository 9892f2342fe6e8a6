package host

import (
	"flag"
	"fmt"
	"strconv"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func init() { // -rapid.seed=0 on the command line explores other cases
	_, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.nofailfile", "true")
}

// segments makes a date field of Go layout elements, such as "01" for the month.
func segments(layouts ...string) (segs []Segment) {
	ranges := map[string][2]int{"2006": {1, 275760}, "01": {1, 12}, "02": {1, 31}, "15": {0, 23}, "03": {1, 12}, "04": {0, 59}, "05": {0, 59}, "pm": {1, 2}}
	for _, l := range layouts {
		segs = append(segs, Segment{Min: ranges[l][0], Max: ranges[l][1], Blank: true})
	}
	return segs
}

func TestDatesSplitAndJoinInAnyLocale(t *testing.T) {
	for _, c := range []struct {
		format, iso string
		shown       []string
	}{
		{"date", "2006-01-02", []string{"01", "02", "2006"}},
		{"date", "2006-01-02", []string{"02", "01", "2006"}},
		{"date", "2006-01-02", []string{"2006", "01", "02"}},
		{"month", "2006-01", []string{"01", "2006"}},
		{"time", "15:04:05", []string{"15", "04", "05"}},
		{"time", "15:04", []string{"03", "04", "pm"}},
		{"time", "15:04", []string{"pm", "03", "04"}},
		{"datetime-local", "2006-01-02T15:04", []string{"01", "02", "2006", "03", "04", "pm"}},
	} {
		t.Run(fmt.Sprint(c.shown), rapid.MakeCheck(func(t *rapid.T) {
			at := time.Date(1900, 1, rapid.IntRange(1, 100_000).Draw(t, "day"), rapid.IntRange(0, 23).Draw(t, "hour"), 0, rapid.IntRange(0, 3599).Draw(t, "second"), 0, time.UTC)
			segs, iso := segments(c.shown...), at.Format(c.iso)
			typed, err := SplitDate(segs, c.format, iso)
			if err != nil {
				t.Fatal(err)
			}
			for i, text := range typed {
				want := at.Format(c.shown[i])
				segs[i].Value, _ = strconv.Atoi(text)
				if c.shown[i] == "pm" {
					want, segs[i].Value = want[:1], 1+at.Hour()/12
				}
				if text != want || JoinDate(segs, c.format) != "" {
					t.Fatalf("%s is typed as %q, and joins as %q with a segment blank", iso, typed, JoinDate(segs, c.format))
				}
				segs[i].Blank = false
			}
			if got := JoinDate(segs, c.format); got != iso {
				t.Fatalf("%s joins as %s", iso, got)
			}
		}))
	}
	for _, bad := range []string{"", "2031-04", "14:30", "04/09/2031"} {
		if typed, err := SplitDate(segments("01", "02", "2006"), "date", bad); err == nil {
			t.Errorf("%q is typed as %q", bad, typed)
		}
	}
}

func TestKeys(t *testing.T) {
	for mods := range Shift << 1 {
		for _, name := range []string{"s", "+", "é", "return", "f12"} {
			k := NewKey(mods, name)
			if m, n := k.Split(); m != mods || n != name || k.Validate() != nil {
				t.Errorf("%q splits into %05b and %q; %v", k, m, n, k.Validate())
			}
		}
	}
	for _, k := range []Key{"", "mod+", "shift", "mod+S", "cmd+s", "enter", "f13", "tab escape"} {
		if k.Validate() == nil {
			t.Errorf("%q is valid", k)
		}
	}
	for k, moves := range map[Key]bool{"shift+tab": true, "mod+shift+left": true, "alt+left": false, "mod+tab": false, Return: false} {
		if k.Moves() != moves {
			t.Errorf("%q moves: %t", k, !moves)
		}
	}
}

func node(parent int, role Role, name string, x, y, w, h int) Node {
	return Node{Element{Role: role, Name: name, State: Web, Bounds: Rect{x, y, w, h}}, parent}
}

func scene(nodes ...Node) *Scene {
	s := &Scene{Nodes: append([]Node{node(-1, Page, "", 0, 0, 1000, 1000)}, nodes...)}
	for i := range s.Nodes {
		s.Nodes[i].Ref = Ref(strconv.Itoa(i))
	}
	return s
}

func TestLabels(t *testing.T) {
	field, hinted := node(0, TextField, "", 200, 100, 100, 20), node(0, TextField, "", 200, 100, 100, 20)
	hinted.Hint = "Search"
	for name, c := range map[string]struct {
		scene *Scene
		node  int
		want  string
	}{
		"its own name":         {scene(node(0, Text, "Other", 100, 100, 90, 20), node(0, TextField, " E-mail\u200b : *", 200, 100, 100, 20)), 2, "E-mail"},
		"text before it":       {scene(node(0, Text, "City:", 100, 100, 90, 20), field, node(0, Text, "optional", 305, 100, 90, 20)), 2, "City"},
		"text above it":        {scene(node(0, Text, "City", 200, 75, 90, 20), field), 2, "City"},
		"text after a box":     {scene(node(0, Text, "Diet", 100, 100, 90, 20), node(0, Checkbox, "", 200, 100, 20, 20), node(0, Text, "Vegan", 225, 100, 90, 20)), 2, "Vegan"},
		"another field's text": {scene(node(0, Text, "City", 0, 100, 50, 20), node(0, TextField, "", 60, 100, 100, 20), field), 3, ""},
		"its placeholder":      {scene(node(0, Text, "Welcome", 200, 0, 90, 20), hinted), 2, "Search"},
		"a button's words":     {scene(node(0, PushButton, "", 0, 0, 90, 20), node(1, Text, "Pay ", 0, 0, 40, 20), node(1, Text, "now", 40, 0, 40, 20)), 1, "Pay now"},
	} {
		if got := c.scene.Label(c.node); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestHit(t *testing.T) {
	button := node(0, PushButton, "", 0, 0, 50, 50)
	hidden := button
	hidden.State |= Offscreen
	for name, c := range map[string]struct {
		scene   *Scene
		control int
		sure    bool
	}{
		"a button's words":       {scene(button, node(1, Text, "OK", 5, 5, 20, 20)), 1, true},
		"at its far edge":        {scene(node(0, PushButton, "", 0, 0, 10, 10)), 0, true},
		"out of view":            {scene(hidden), 0, true},
		"a button under a label": {scene(button, node(0, Text, "New", 5, 5, 10, 10)), 1, true},
		"a dialog over a button": {scene(node(0, Dialog, "", 0, 0, 500, 500), button), 1, true},
		"a menu over a dialog":   {scene(node(0, Menu, "", 0, 0, 90, 90), node(1, MenuItem, "", 0, 0, 90, 20), node(0, Dialog, "", 0, 0, 500, 500)), 2, true},
		"two buttons overlap":    {scene(button, button), 2, false},
	} {
		if hit, sure := c.scene.Hit(Point{10, 10}); c.scene.Control(hit) != c.control || sure != c.sure {
			t.Errorf("%s: hit node %d, sure: %t", name, hit, sure)
		}
	}
}

func TestOrigin(t *testing.T) {
	for address, want := range map[string]string{
		"https://Shop.example:8443/a?b#c": "https://shop.example:8443", "https://shop.example@other.example/": "https://other.example",
		"file:///srv/forms/a.html": "file:///srv/forms/", "about:blank": "", "shop.example": "", "http://[": "",
	} {
		if got := Origin(address); got != want {
			t.Errorf("%s has the origin %q, want %q", address, got, want)
		}
	}
}
