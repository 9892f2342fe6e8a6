package objc

import (
	"slices"
	"strings"
	"testing"
)

func load(t *testing.T) *Runtime {
	t.Helper()
	rt, err := Load()
	if err != nil {
		t.Fatal(err)
	}
	if problems := rt.Problems(); len(problems) > 0 {
		t.Fatal(problems)
	}
	return rt
}

func TestValuesCrossBothWays(t *testing.T) {
	rt := load(t)
	var k struct {
		String struct {
			Append func(s ID, more string) string `objc:"stringByAppendingString:"`
			Find   func(s ID, part string) Range  `objc:"rangeOfString:"`
		} `class:"NSString"`
		Number struct {
			New   func(v float64) ID `objc:"+numberWithDouble:"`
			Value func(n ID) float64 `objc:"doubleValue"`
		} `class:"NSNumber"`
		Value struct {
			New  func(r Rect) ID `objc:"+valueWithRect:"`
			Rect func(v ID) Rect `objc:"rectValue"`
		} `class:"NSValue"`
		Mode ID `data:"NSDefaultRunLoopMode"`
	}
	if err := rt.Bind(&k); err != nil || rt.Problems() != nil {
		t.Fatal(err, rt.Problems())
	}
	rt.Pool(func() {
		if got := k.String.Append(rt.String("Zoë\x00\xff"), " 李😀"); got != "Zoë\uFFFD\uFFFD 李😀" {
			t.Errorf("got %q", got)
		}
		if got := k.String.Find(rt.String("abcd"), "cd"); got != (Range{Location: 2, Length: 2}) {
			t.Errorf("got %v", got)
		}
		if r := (Rect{X: -1.5, Y: 2, W: 3, H: 4}); k.Value.Rect(k.Value.New(r)) != r || k.Number.Value(k.Number.New(0.25)) != 0.25 {
			t.Error("a float or a struct changed on its way")
		}
		if !strings.Contains(rt.Text(k.Mode), "Default") || k.Value.Rect(0) != (Rect{}) || k.String.Append(0, "x") != "" {
			t.Error("a constant was not read, or nil answered")
		}
	})
}

func TestMistakesInATableAreFound(t *testing.T) {
	rt := load(t)
	var k struct {
		Number struct {
			Int    func(v int) ID     `objc:"+numberWithDouble:"`
			Narrow func(n ID) float32 `objc:"doubleValue"`
			Extra  func(n, more ID)   `objc:"boolValue"`
			Typo   func(n ID) int     `objc:"intergerValue"`
			New    func(v bool) ID    `objc:"+numberWithBool:"`
		} `class:"NSNumber"`
		Gone func() `c:"NSNoSuchFunction"`
	}
	if err := rt.Bind(&k); err == nil {
		t.Error("a missing function was bound")
	}
	for _, name := range []string{"numberWithDouble:", "doubleValue", "boolValue", "intergerValue", "NSNoSuchFunction"} {
		if !slices.ContainsFunc(rt.Problems(), func(p string) bool { return strings.Contains(p, name) }) {
			t.Errorf("%s is not among %q", name, rt.Problems())
		}
	}
	rt.Pool(func() {
		if k.Number.Typo(k.Number.New(true)) != 0 { // sent, it would end the process
			t.Error("a missing method answered")
		}
	})
}

func TestAGoMethodIsCalled(t *testing.T) {
	rt := load(t)
	var k struct {
		Describe func(o ID) string `objc:"description" class:"NSObject"`
	}
	class, err := rt.Define("LeapTestObject", "NSObject", struct {
		Describe func(o ID) string `objc:"description" class:"NSObject"`
	}{func(ID) string { return "from Go" }})
	if err != nil || rt.Bind(&k) != nil {
		t.Fatal(err)
	}
	rt.Pool(func() {
		if got := k.Describe(rt.New(class)); got != "from Go" {
			t.Errorf("got %q", got)
		}
	})
}
