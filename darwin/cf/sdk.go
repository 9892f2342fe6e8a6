package cf

import "github.com/leap-app/leap/darwin/objc"

// Tables returns this package's tables, for objc.Describe.
func Tables() []any { return []any{api{}, blockAPI{}} }

const (
	encodingUTF8 = 0x08000100 // kCFStringEncodingUTF8
	numberDouble = 13         // kCFNumberDoubleType
	runFinished  = 1          // kCFRunLoopRunFinished
)

type api struct {
	Retain  func(r Ref) Ref     `c:"CFRetain"`
	Release func(r Ref)         `c:"CFRelease"`
	Equal   func(a, b Ref) bool `c:"CFEqual"`
	Hash    func(r Ref) uint    `c:"CFHash"`
	TypeOf  func(r Ref) uint    `c:"CFGetTypeID"`

	StringType     func() uint `c:"CFStringGetTypeID"`
	NumberType     func() uint `c:"CFNumberGetTypeID"`
	BooleanType    func() uint `c:"CFBooleanGetTypeID"`
	ArrayType      func() uint `c:"CFArrayGetTypeID"`
	DictionaryType func() uint `c:"CFDictionaryGetTypeID"`
	DataType       func() uint `c:"CFDataGetTypeID"`
	URLType        func() uint `c:"CFURLGetTypeID"`

	NewString     func(allocator Ref, text *byte, n int, encoding uint32, external bool) Ref `c:"CFStringCreateWithBytes"`
	StringLength  func(s Ref) int                                                            `c:"CFStringGetLength"`
	Characters    func(s Ref, part objc.Range, into *uint16)                                 `c:"CFStringGetCharacters"`
	NewNumber     func(allocator Ref, kind int, value *float64) Ref                          `c:"CFNumberCreate"`
	NumberValue   func(n Ref, kind int, into *float64) bool                                  `c:"CFNumberGetValue"`
	BooleanValue  func(b Ref) bool                                                           `c:"CFBooleanGetValue"`
	NewArray      func(allocator Ref, values *Ref, n int, hooks uintptr) Ref                 `c:"CFArrayCreate"`
	ArrayCount    func(a Ref) int                                                            `c:"CFArrayGetCount"`
	ArrayValues   func(a Ref, part objc.Range, into *Ref)                                    `c:"CFArrayGetValues"`
	NewDictionary func(allocator Ref, keys, values *Ref, n int, keyHooks, hooks uintptr) Ref `c:"CFDictionaryCreate"`
	Lookup        func(d, key Ref) Ref                                                       `c:"CFDictionaryGetValue"`
	NewData       func(allocator Ref, bytes *byte, n int) Ref                                `c:"CFDataCreate"`
	DataLength    func(d Ref) int                                                            `c:"CFDataGetLength"`
	DataBytes     func(d Ref) *byte                                                          `c:"CFDataGetBytePtr"`
	URLString     func(u Ref) Ref                                                            `c:"CFURLGetString"`

	CurrentLoop  func() Ref                                       `c:"CFRunLoopGetCurrent"`
	RunLoop      func(mode Ref, seconds float64, once bool) int32 `c:"CFRunLoopRunInMode"`
	StopLoop     func(loop Ref)                                   `c:"CFRunLoopStop"`
	WakeLoop     func(loop Ref)                                   `c:"CFRunLoopWakeUp"`
	AddSource    func(loop, source, mode Ref)                     `c:"CFRunLoopAddSource"`
	RemoveSource func(loop, source, mode Ref)                     `c:"CFRunLoopRemoveSource"`

	True        Ref     `data:"kCFBooleanTrue"`
	False       Ref     `data:"kCFBooleanFalse"`
	Null        Ref     `data:"kCFNull"`
	DefaultMode Ref     `data:"kCFRunLoopDefaultMode"`
	ArrayHooks  uintptr `data:"&kCFTypeArrayCallBacks"`
	KeyHooks    uintptr `data:"&kCFTypeDictionaryKeyCallBacks"`
	ValueHooks  uintptr `data:"&kCFTypeDictionaryValueCallBacks"`
}

type blockAPI struct {
	Allocate func(count, size uintptr) *block `c:"calloc"`
	Strdup   func(s string) *byte             `c:"strdup"`
	Global   uintptr                          `data:"&_NSConcreteGlobalBlock,optional"`
}
