package objc

import (
	"errors"
	"reflect"
	"slices"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Bind fills in the table that it is given a pointer to. It fails only if a C
// function or variable that is not Optional is missing.
//
// A method that its class lacks, or declares with other types, is listed by
// Problems. A missing one is sent only to an object that responds to it, since
// Go cannot recover from the exception. A message to nil returns zero.
func (rt *Runtime) Bind(table any) (err error) {
	rt.Pool(func() { err = rt.bind(table) }) // looking a method up may initialise its class
	return err
}

func (rt *Runtime) bind(table any) (err error) {
	for _, b := range Describe(table) {
		field := reflect.ValueOf(table).Elem().FieldByIndex(b.field)
		if b.Kind == Method || b.Kind == ClassMethod {
			field.Set(rt.method(b))
			continue
		}
		address, missing := symbol(b.Name)
		switch {
		case missing != nil:
			if rt.absent(b); !b.Optional {
				err = errors.Join(err, missing)
			}
			if b.Kind == Function {
				field.Set(reflect.MakeFunc(b.Type, func([]reflect.Value) []reflect.Value { return zeros(b.Type) }))
			}
		case b.Kind == Function:
			purego.RegisterFunc(field.Addr().Interface(), address)
		case b.address:
			field.SetUint(uint64(address))
		default:
			field.Set(reflect.NewAt(b.Type, *(*unsafe.Pointer)(unsafe.Pointer(&address))).Elem())
		}
	}
	return err
}

func (rt *Runtime) absent(b Binding) {
	if !b.Optional || complete {
		rt.problem(b, "it is missing")
	}
}

func zeros(fn reflect.Type) (out []reflect.Value) {
	for t := range fn.Outs() {
		out = append(out, reflect.Zero(t))
	}
	return out
}

// native returns the type of a method's implementation: receiver, selector, then
// its arguments, with an object in place of each string.
func native(b Binding) reflect.Type {
	objects := func(types []reflect.Type) []reflect.Type {
		for i, t := range types {
			if t.Kind() == reflect.String {
				types[i] = reflect.TypeFor[ID]()
			}
		}
		return types
	}
	in := append([]reflect.Type{reflect.TypeFor[ID](), reflect.TypeFor[SEL]()}, objects(b.Params())...)
	return reflect.FuncOf(in, objects(slices.Collect(b.Type.Outs())), false)
}

// convert turns each value into its wanted type, where one is a string and the other an NSString.
func (rt *Runtime) convert(values []reflect.Value, want func(int) reflect.Type) []reflect.Value {
	for i, v := range values {
		switch from, to := v.Kind() == reflect.String, want(i).Kind() == reflect.String; {
		case from && !to:
			values[i] = reflect.ValueOf(rt.String(v.String()))
		case to && !from:
			values[i] = reflect.ValueOf(rt.Text(ID(v.Uint()))).Convert(want(i))
		}
	}
	return values
}

func (rt *Runtime) method(b Binding) reflect.Value {
	class, selector, signature := rt.Class(b.Class), rt.Selector(b.Name), native(b)
	declared := class != 0 && rt.check(b, class, selector, signature)
	if !declared {
		rt.absent(b)
	}
	var entries sync.Map // an entry point to its Go function
	return reflect.MakeFunc(b.Type, func(args []reflect.Value) []reflect.Value {
		receiver := class
		if b.Kind == Method || b.Any {
			receiver, args = ID(args[0].Uint()), args[1:]
		}
		if receiver == 0 || !declared && !rt.f.Object.Responds(receiver, selector) {
			return zeros(b.Type)
		}
		entry := rt.sender.entry(receiver, selector, signature)
		fn, ok := entries.Load(entry)
		if !ok {
			made := reflect.New(signature)
			purego.RegisterFunc(made.Interface(), entry)
			fn, _ = entries.LoadOrStore(entry, made.Elem())
		}
		args = append([]reflect.Value{reflect.ValueOf(receiver), reflect.ValueOf(selector)}, args...)
		return rt.convert(fn.(reflect.Value).Call(rt.convert(args, signature.In)), b.Type.Out)
	})
}

// CString copies a C string. That of nil is empty.
func CString(p *byte) string {
	n := 0
	for p != nil && *(*byte)(unsafe.Add(unsafe.Pointer(p), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(p, n))
}
