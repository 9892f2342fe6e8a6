package objc

type runtimeAPI struct {
	LookUpClass    func(name string) ID                                     `c:"objc_lookUpClass"`
	RegisterName   func(name string) SEL                                    `c:"sel_registerName"`
	SelectorName   func(s SEL) string                                       `c:"sel_getName"`
	AllocateClass  func(super ID, name string, extra uintptr) ID            `c:"objc_allocateClassPair"`
	RegisterClass  func(class ID)                                           `c:"objc_registerClassPair"`
	AddMethod      func(class ID, s SEL, imp uintptr, types *byte) bool     `c:"class_addMethod"`
	InstanceMethod func(class ID, s SEL) uintptr                            `c:"class_getInstanceMethod"`
	ClassMethod    func(class ID, s SEL) uintptr                            `c:"class_getClassMethod"`
	ArgumentCount  func(method uintptr) uint32                              `c:"method_getNumberOfArguments"`
	ArgumentType   func(method uintptr, i uint32, into *byte, room uintptr) `c:"method_getArgumentType"`
	ReturnType     func(method uintptr, into *byte, room uintptr)           `c:"method_getReturnType"`
	Strdup         func(s string) *byte                                     `c:"strdup"`
}

type pools struct {
	New   func() ID     `objc:"+new" class:"NSAutoreleasePool"`
	Drain func(pool ID) `objc:"drain" class:"NSAutoreleasePool"`
}

type foundation struct {
	Object struct {
		Alloc    func(class ID) ID      `objc:"+alloc,any"`
		Init     func(o ID) ID          `objc:"init"`
		Responds func(o ID, s SEL) bool `objc:"respondsToSelector:"`
		Retain   func(o ID) ID          `objc:"retain"`
		Release  func(o ID)             `objc:"release"`
	} `class:"NSObject"`
	String struct {
		FromUTF8 func(text *byte) ID `objc:"+stringWithUTF8String:"`
		UTF8     func(s ID) *byte    `objc:"UTF8String"`
	} `class:"NSString"`
}
