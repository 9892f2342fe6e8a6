package objc

import (
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
)

// Define makes a class whose methods are the Go functions in a table. Each takes
// the receiver first, and none may return a float.
//
// A process has only 2,000 callbacks and never frees one, so define a class
// once and not for each object.
func (rt *Runtime) Define(name, super string, table any) (ID, error) {
	parent := rt.Class(super)
	if parent == 0 || rt.Class(name) != 0 {
		return 0, fmt.Errorf("cannot define the class %s: it exists, or %s does not", name, super)
	}
	class := rt.c.AllocateClass(parent, name, 0)
	for _, b := range Describe(table) {
		fn, signature, selector := reflect.Indirect(reflect.ValueOf(table)).FieldByIndex(b.field), native(b), rt.Selector(b.Name)
		rt.check(b, parent, selector, signature) // if it overrides one
		imp := purego.NewCallback(reflect.MakeFunc(signature, func(args []reflect.Value) []reflect.Value {
			args = append([]reflect.Value{args[0]}, args[2:]...)
			return rt.convert(fn.Call(rt.convert(args, b.Type.In)), signature.Out)
		}).Interface())
		if !rt.c.AddMethod(class, selector, imp, rt.c.Strdup(encode(signature))) { // the runtime may keep the pointer
			return 0, fmt.Errorf("cannot add %s to the class %s", b.Name, name)
		}
	}
	rt.c.RegisterClass(class)
	return class, nil
}
