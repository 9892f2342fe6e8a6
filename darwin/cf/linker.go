package cf

import (
	"structs"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/leap-app/leap/darwin/objc"
)

// A Linker joins Go to the system's code: Apple's, or a stand-in's.
//
// A process has 2,000 callbacks and never frees one. Each Callback and Block
// takes one, so make them once and tell their users apart by an id.
type Linker interface {
	// Bind fills in a table, as objc.Runtime.Bind does.
	Bind(table any) error
	// Pool runs f in an autorelease pool, on one thread.
	Pool(f func())
	// Callback returns a C function that calls fn.
	Callback(fn any) uintptr
	// Block returns a block that lives for good. fn takes the block, then the
	// block's arguments; signature is their Objective-C type encoding.
	Block(signature string, fn any) (Ref, error)
}

// Native returns the Linker of a loaded runtime.
func Native(rt *objc.Runtime) Linker { return native{rt} }

type native struct{ *objc.Runtime }

func (native) Callback(fn any) uintptr { return purego.NewCallback(fn) }

// block is a block literal as Clang's ABI lays it out, followed by its descriptor.
type block struct {
	_          structs.HostLayout
	class      uintptr
	flags, _   uint32
	invoke     uintptr
	descriptor *uintptr

	reserved, size uintptr
	signature      *byte
}

func (n native) Block(signature string, fn any) (Ref, error) {
	var c blockAPI
	if err := n.Bind(&c); err != nil {
		return 0, err
	}
	const global, hasSignature = 1 << 28, 1 << 30 // a global block is never copied or freed
	b := c.Allocate(1, unsafe.Sizeof(block{}))
	b.class, b.flags, b.invoke, b.descriptor = c.Global, global|hasSignature, n.Callback(fn), &b.reserved
	b.size, b.signature = unsafe.Offsetof(b.reserved), c.Strdup(signature)
	return Ref(unsafe.Pointer(b)), nil
}
