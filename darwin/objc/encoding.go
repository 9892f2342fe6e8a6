package objc

import (
	"reflect"
	"runtime"
	"strings"
)

// check reports whether a class declares a method, and notes where the method's
// own type encoding differs from the table. An int passed for a CGFloat lands in
// the wrong register without any error.
func (rt *Runtime) check(b Binding, class ID, selector SEL, signature reflect.Type) bool {
	find := rt.c.InstanceMethod
	if b.Kind == ClassMethod {
		find = rt.c.ClassMethod
	}
	method := find(class, selector)
	if method == 0 {
		return false
	}
	if n := int(rt.c.ArgumentCount(method)); n != signature.NumIn() {
		rt.problem(b, "it takes %d arguments, not %d", n-2, signature.NumIn()-2)
		return true
	}
	var buffer [256]byte
	const room = uintptr(len(buffer) - 1)
	for i := 2; i < signature.NumIn(); i++ {
		clear(buffer[:])
		if rt.c.ArgumentType(method, uint32(i), &buffer[0], room); !fits(CString(&buffer[0]), signature.In(i)) {
			rt.problem(b, "argument %d is %q, not %v", i-1, CString(&buffer[0]), signature.In(i))
		}
	}
	clear(buffer[:])
	rt.c.ReturnType(method, &buffer[0], room)
	// A result may be ignored, unless the caller must make room for it.
	if result := CString(&buffer[0]); signature.NumOut() > 0 && !fits(result, signature.Out(0)) || signature.NumOut() == 0 && strings.HasPrefix(result, "{") {
		rt.problem(b, "it returns %q", result)
	}
	return true
}

// fits reports whether a Go type may stand for an encoded one.
func fits(encoding string, t reflect.Type) bool {
	encoding = strings.TrimLeft(encoding, "rnNoORV") // const, in, out, oneway…
	codes := ""
	switch kind := t.Kind(); {
	case t == reflect.TypeFor[ID]():
		codes = "@#"
	case t == reflect.TypeFor[SEL]():
		codes = ":"
	case kind == reflect.Bool:
		codes = "BcC" // on Apple silicon, on Intel Macs, on GNUstep
	case kind == reflect.Int || kind == reflect.Uint || kind == reflect.Int64 || kind == reflect.Uint64:
		if codes = "qQlL"; !complete {
			codes += "iI" // GNUstep's older enumerations
		}
	case kind == reflect.Int32 || kind == reflect.Uint32:
		codes = "iI"
	case kind == reflect.Int16 || kind == reflect.Uint16:
		codes = "sS"
	case kind == reflect.Float64:
		codes = "d"
	case kind == reflect.Float32:
		codes = "f"
	case kind == reflect.Uintptr || kind == reflect.Pointer || kind == reflect.UnsafePointer:
		codes = "^*"
	case kind == reflect.Struct:
		name, _, _ := strings.Cut(encoding, "=")
		return strings.HasPrefix(name, "{") && strings.HasSuffix(name, t.Name())
	}
	return encoding != "" && strings.Contains(codes, encoding[:1])
}

// encode spells the type of a method that Go implements.
func encode(signature reflect.Type) string {
	code := func(t reflect.Type) string {
		switch {
		case t == reflect.TypeFor[ID]():
			return "@"
		case t == reflect.TypeFor[SEL]():
			return ":"
		case t == reflect.TypeFor[Rect]():
			return "{CGRect={CGPoint=dd}{CGSize=dd}}"
		case t.Kind() == reflect.Bool && !complete:
			return "C"
		case t.Kind() == reflect.Bool && runtime.GOARCH == "amd64":
			return "c"
		}
		return map[reflect.Kind]string{reflect.Bool: "B", reflect.Int: "q", reflect.Uint: "Q", reflect.Float64: "d", reflect.Uintptr: "^v"}[t.Kind()]
	}
	text := "v"
	if signature.NumOut() > 0 {
		text = code(signature.Out(0))
	}
	for t := range signature.Ins() {
		text += code(t)
	}
	return text
}
