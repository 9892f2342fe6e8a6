package sdkcheck

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/leap-app/leap/darwin/objc"
)

// expect fails unless err contains want, or is nil where want is empty.
func expect(t *testing.T, what any, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Errorf("%v: got %v, want %q", what, err, want)
	}
}

func TestCheckerJudgesBindings(t *testing.T) {
	type (
		id       = objc.ID
		ref      uintptr
		hotKeyID struct{ Signature, ID uint32 }
		point    struct{ X, Y float32 }
	)
	s := load(t)
	for _, c := range []struct {
		class, tag string
		typ        any
		want       string
	}{
		{"NSWindow", `objc:"setAlphaValue:"`, func(id, float64) {}, ""},
		{"NSWindow", `objc:"setAlphaValue:"`, func(id, int) {}, "argument 1 is a double"},
		{"NSWindow", `objc:"setAlphaValue:"`, func(id, float32) {}, "argument 1 is a double"},
		{"NSWindow", `objc:"setAlphaValue:"`, func(id) {}, "takes 1 arguments"},
		{"NSWindow", `objc:"setAlpha:"`, func(id, float64) {}, "no such method"},
		{"NSWindoe", `objc:"close"`, func(id) {}, "no class or protocol"},
		{"NSWindow", `objc:"close"`, func() {}, "receiver"},
		{"NSWindow", `objc:"close"`, func(id) (_ id) { return }, "returns void"},
		{"NSPanel", `objc:"isVisible"`, func(id) (_ bool) { return }, ""},
		{"NSPanel", `objc:"visible"`, func(id) (_ bool) { return }, "no such method"},
		{"NSPanel", `objc:"isVisible"`, func(id) (_ int) { return }, "returns a BOOL"},
		{"NSPanel", `objc:"setWindowNumber:"`, func(id, int) {}, "no such method"},
		{"NSPanel", `objc:"setLevel:"`, func(id, int32) {}, "64-bit"},
		{"NSPanel", `objc:"setTitle:"`, func(id, string) {}, ""},
		{"NSPanel", `objc:"setContentView:"`, func(id, string) {}, "is an object"},
		{"NSPanel", `objc:"makeFirstResponder:"`, func(id, id) {}, ""},
		{"NSPanel", `objc:"frame"`, func(id) (_ objc.Rect) { return }, ""},
		{"NSPanel", `objc:"frame"`, func(id) {}, "returns the struct CGRect"},
		{"NSPanel", `objc:"setFrameOrigin:"`, func(id, objc.Size) {}, "CGPoint"},
		{"NSPanel", `objc:"setFrameOrigin:"`, func(id, point) {}, "CGPoint"},
		{"NSTextView", `objc:"setSelectedRange:"`, func(id, objc.Range) {}, ""},
		{"NSView", `objc:"setAccessibilityLabel:"`, func(id, string) {}, ""},                  // from a protocol
		{"NSString", `objc:"sizeWithAttributes:"`, func(id, id) (_ objc.Size) { return }, ""}, // from a category
		{"NSButton", `objc:"setAction:"`, func(id, objc.SEL) {}, ""},
		{"NSButton", `objc:"setAction:"`, func(id, id) {}, "is a selector"},
		{"NSColor", `objc:"+labelColor"`, func() (_ id) { return }, ""},
		{"NSColor", `objc:"labelColor"`, func(id) (_ id) { return }, "it is +labelColor"},
		{"NSString", `objc:"+stringWithFormat:"`, func(string) (_ id) { return }, "variadic"},
		{"NSTableViewDataSource", `objc:"numberOfRowsInTableView:"`, func(id, id) (_ int) { return }, ""},
		{"NSTableViewDataSource", `objc:"numberOfRowsInTableView:"`, func(id, id) {}, "returns a 64-bit"},
		{"NSWindow", `objc:"close,private"`, func(id) {}, "remove `private`"},
		{"NSWindow", `objc:"_setPreventsActivation:,private"`, func(id, bool) {}, ""},

		{"", `c:"AXUIElementCopyElementAtPosition"`, func(ref, float32, float32, *ref) (_ int32) { return }, ""},
		{"", `c:"AXUIElementCopyElementAtPosition"`, func(ref, float64, float64, *ref) (_ int32) { return }, "argument 2 is a float"},
		{"", `c:"AXUIElementCopyElementAtPosition"`, func(ref, float32, float32, *ref) (_ int) { return }, "returns a 32-bit"},
		{"", `c:"AXUIElementGetPid"`, func(ref, *int32) (_ int32) { return }, ""},
		{"", `c:"AXUIElementGetPid"`, func(ref, *int) (_ int32) { return }, "pointer to a 32-bit"},
		{"", `c:"AXObserverCreate"`, func(int32, func(ref, ref, ref, uintptr), *ref) (_ int32) { return }, ""},
		{"", `c:"AXObserverCreate"`, func(int32, func(ref, ref), *ref) (_ int32) { return }, "argument 2"},
		{"", `c:"AXIsProcessTrusted"`, func() (_ bool) { return }, ""},
		{"", `c:"AXIsProcessTrusted"`, func() {}, "returns a BOOL"},
		{"", `c:"AXIsTrusted"`, func() (_ bool) { return }, "no such function"},
		{"", `c:"proc_pidpath"`, func(int32, *byte, uint32) (_ int32) { return }, ""},
		{"", `c:"CFArrayGetCount"`, func(ref) (_ int32) { return }, "returns a 64-bit"},
		{"", `c:"CFRelease"`, func(string) {}, "is an id"},
		{"", `c:"CGEventCreateKeyboardEvent"`, func(ref, uint16, bool) (_ ref) { return }, ""},
		{"", `c:"CGEventCreateKeyboardEvent"`, func(ref, uint32, bool) (_ ref) { return }, "16-bit"},
		{"", `c:"CGEventCreateScrollWheelEvent"`, func(ref, uint32, uint32, int32) (_ ref) { return }, "variadic"},
		{"", `c:"RegisterEventHotKey"`, func(uint32, uint32, hotKeyID, ref, uint32, *ref) (_ int32) { return }, ""},

		{"", `data:"NSDefaultRunLoopMode"`, id(0), ""},
		{"", `data:"&kCFTypeArrayCallBacks"`, uintptr(0), ""},
		{"", `data:"kCFTypeArrayCallBacks"`, uintptr(0), "is the struct"},
		{"", `data:"&kCFBooleanTrue"`, uintptr(0), "remove the &"},
		{"", `data:"NSFontWeightBold"`, 0.0, ""},
		{"", `data:"NSFontWeightBold"`, id(0), "is a double"},
		{"", `data:"kAXRoleAttribute"`, id(0), "no such variable"},
		{"", `data:"NSModalResponseOK"`, 0, "no symbol"},
	} {
		tag := reflect.StructTag(fmt.Sprintf("class:%q %s", c.class, c.tag))
		table := reflect.New(reflect.StructOf([]reflect.StructField{{Name: "F", Type: reflect.TypeOf(c.typ), Tag: tag}}))
		b := objc.Describe(table.Interface())[0]
		expect(t, fmt.Sprint(b, " as ", b.Type), s.checkBinding(b), c.want)
	}
}

func parseFiles(t *testing.T, files map[string]string) source {
	t.Helper()
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte("package p\n" + text + "\n")}
	}
	src, err := parse(tree)
	if err != nil {
		t.Fatal(err)
	}
	return src
}

func TestCheckerJudgesConstants(t *testing.T) {
	s := load(t)
	for line, want := range map[string]string{
		"48 // kVK_Tab":                      "",
		"49 // kVK_Tab":                      "is 48, not 49",
		`"48" // kVK_Tab`:                    "not a number",
		"48 // kVK_Tabulator":                "no constant",
		"48":                                 "trailing comment",
		"48 // kVK_Tab, the key":             "trailing comment",
		"48 // macro kVK_Tab":                "remove the word",
		`"AXRole" // macro kAXRoleAttribute`: "",
		"0.4 // NSFontWeightBold":            "is a variable",
		"-1 // NSVariableStatusItemLength":   "",
		"flag(1 << 7) // NSWindowStyleMaskNonactivatingPanel": "",
		"1 << 6 // NSWindowStyleMaskNonactivatingPanel":       "is 128",
		"1 // NSWindowFashionMaskTitled":                      "no constant",
		"10 // NSEventTypeKeyDown":                            "",
		"10 // NSEventMaskKeyDown":                            "is 1024",
		"1<<64 - 1 // NSEventMaskAny":                         "",
		"2 // NSViewWidthSizable":                             "",
		"0 // NSVisualEffectBlendingModeBehindWindow":         "",
		"0 // NSNoBorder":                                     "",
		"2 // NSImageLeft":                                    "",
		"2 // NSApplicationActivateIgnoringOtherApps":         "",
		"1 // kCGSessionEventTap":                             "",
		"42 // kCGEventSourceUserData":                        "",
		"1 << 20 // kCGEventFlagMaskCommand":                  "",
		"0xFFFFFFFE // kCGEventTapDisabledByTimeout":          "",
		"0x08000100 // kCFStringEncodingUTF8":                 "",
		"-25204 // kAXErrorCannotComplete":                    "",
		"25204 // kAXErrorCannotComplete":                     "is -25204",
	} {
		found := parseFiles(t, map[string]string{"a/sdk.go": "const c = " + line, "a/a.go": "type flag uint\nconst other = 1"}).constants()
		if len(found) != 1 {
			t.Fatalf("%s: found %v", line, found)
		}
		expect(t, line, s.checkConstant(found[0]), want)
	}
}

func TestCheckerFindsUnlistedBindings(t *testing.T) {
	type table struct {
		F func() `c:"f"`
	}
	const listed, other = "type table struct { F func() `c:\"f\"` }\n", "type other struct { G func() `objc:\"+g,any\"` }"
	for _, c := range []struct{ path, text, want string }{
		{"a/sdk.go", listed, ""},
		{"a/sdk.go", listed + other, "g is in no listed table"},
		{"b/sdk.go", listed, "f is in no listed table"},
		{"a/window.go", listed, "move the binding of f"},
	} {
		errs := parseFiles(t, map[string]string{c.path: c.text}).unlisted(map[string][]any{"a": {table{}}})
		expect(t, c, errors.Join(errs...), c.want)
	}
}
