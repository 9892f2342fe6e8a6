// Package objc calls Objective-C and C without cgo: Apple's frameworks on a
// Mac, and GNUstep's on Linux.
//
// Nothing is called by a name in the code. A package declares all that it uses
// as a table, a struct of typed functions whose tags name what they stand for:
//
//	type sdk struct {
//		Window struct {
//			Alloc    func() objc.ID                 `objc:"+alloc"`
//			SetTitle func(w objc.ID, title string)  `objc:"setTitle:"`
//			SetShare func(w objc.ID, kind uint)     `objc:"setSharingType:,optional"`
//		} `class:"NSWindow"`
//		Trusted func() bool `c:"AXIsProcessTrusted"`
//		Mode    objc.ID     `data:"NSDefaultRunLoopMode"`
//		Hooks   uintptr     `data:"&kCFTypeArrayCallBacks"`
//	}
//
// Runtime.Bind fills a table in, a test can fill it with stand-ins, and
// Describe lists it to be checked against the SDK. A method takes and returns an
// NSString as a Go string; a C function takes and returns a C string as one.
// C variadics are not supported: Apple silicon passes them on the stack.
package objc

import (
	"fmt"
	"runtime"
	"strings"
	"structs"
	"sync"

	"github.com/ebitengine/purego"
)

// ID is an object or a class. The zero ID is nil.
type ID uintptr

// SEL is a selector. On the GNU runtime two of one name may differ, so compare their names.
type SEL uintptr

// Point is an NSPoint or a CGPoint.
type Point struct {
	_    structs.HostLayout
	X, Y float64
}

// Size is an NSSize or a CGSize.
type Size struct {
	_    structs.HostLayout
	W, H float64
}

// Rect is an NSRect or a CGRect.
type Rect struct {
	_          structs.HostLayout
	X, Y, W, H float64
}

// Range is an NSRange or a CFRange.
type Range struct {
	_                structs.HostLayout
	Location, Length int
}

// Runtime is the loaded Objective-C runtime. It is safe for concurrent use.
type Runtime struct {
	c      runtimeAPI
	pools  pools
	f      foundation
	sender sender

	mu       sync.Mutex
	problems []string
}

// Tables returns this package's own tables, for Describe.
func Tables() []any { return []any{runtimeAPI{}, pools{}, foundation{}} }

// Load loads the runtime, Foundation and the named frameworks, such as "AppKit".
func Load(frameworks ...string) (*Runtime, error) {
	for _, name := range append([]string{"Foundation"}, frameworks...) {
		if err := open(name); err != nil {
			return nil, err
		}
	}
	rt := &Runtime{}
	err := rt.bind(&rt.c)
	if err == nil {
		rt.sender, err = newSender()
	}
	if err == nil {
		err = rt.bind(&rt.pools)
	}
	if err == nil {
		err = rt.Bind(&rt.f)
	}
	return rt, err
}

func symbol(name string) (uintptr, error) {
	address, err := purego.Dlsym(purego.RTLD_DEFAULT, name)
	if err != nil {
		return 0, fmt.Errorf("the system has no %s", name)
	}
	return address, nil
}

// Class returns a class, or nil if there is none of that name.
func (rt *Runtime) Class(name string) ID { return rt.c.LookUpClass(name) }

// Selector returns the selector with a name.
func (rt *Runtime) Selector(name string) SEL { return rt.c.RegisterName(name) }

// SelectorName is the reverse of Selector.
func (rt *Runtime) SelectorName(s SEL) string { return rt.c.SelectorName(s) }

// Pool runs f in an autorelease pool. Every thread that sends a message needs one.
func (rt *Runtime) Pool(f func()) {
	runtime.LockOSThread() // a pool belongs to its thread
	defer runtime.UnlockOSThread()
	defer rt.pools.Drain(rt.pools.New())
	f()
}

// String returns an autoreleased NSString. What is not UTF-8 is replaced, and so
// is NUL: Foundation would give nil for the one and stop at the other.
func (rt *Runtime) String(s string) ID {
	text := append([]byte(strings.ReplaceAll(strings.ToValidUTF8(s, "\uFFFD"), "\x00", "\uFFFD")), 0)
	return rt.f.String.FromUTF8(&text[0])
}

// Text returns the text of an NSString; that of nil is empty.
func (rt *Runtime) Text(s ID) string { return CString(rt.f.String.UTF8(s)) }

// Alloc returns a new object of a class, which the caller must initialise and then owns.
func (rt *Runtime) Alloc(class ID) ID { return rt.f.Object.Alloc(class) }

// New is Alloc followed by init.
func (rt *Runtime) New(class ID) ID { return rt.f.Object.Init(rt.Alloc(class)) }

// Retain takes a share in an object, and returns it.
func (rt *Runtime) Retain(o ID) ID { return rt.f.Object.Retain(o) }

// Release gives up a share from Retain, alloc, new or copy.
func (rt *Runtime) Release(o ID) { rt.f.Object.Release(o) }

// Responds reports whether an object has a method.
func (rt *Runtime) Responds(o ID, selector string) bool {
	return rt.f.Object.Responds(o, rt.Selector(selector))
}

// Problems lists what Bind found missing or of another type than its table says.
func (rt *Runtime) Problems() []string {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	return append([]string(nil), rt.problems...)
}

func (rt *Runtime) problem(b Binding, format string, args ...any) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	rt.problems = append(rt.problems, b.String()+": "+fmt.Sprintf(format, args...))
}
