package sdkcheck

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/leap-app/leap/darwin/objc"
)

// checkBinding returns how a binding differs from the SDK.
func (s *sdk) checkBinding(b objc.Binding) error {
	var check func() error
	var missing error
	switch b.Kind {
	case objc.Data:
		check, missing = s.findData(b)
	case objc.Function:
		check, missing = s.findFunction(b)
	default:
		owner := s.classes[b.Class]
		if owner == nil {
			owner = s.protocols[b.Class]
		}
		if owner == nil && !b.Private {
			return fmt.Errorf("there is no class or protocol %q", b.Class)
		}
		check, missing = s.findMethod(b, owner)
	}
	switch {
	case missing == nil && b.Private:
		return errors.New("the SDK declares it; remove `private`")
	case missing == nil:
		return check()
	case b.Private:
		return nil
	}
	return missing
}

func (s *sdk) findData(b objc.Binding) (check func() error, missing error) {
	t, ok := s.variables[b.Name]
	if value, inline := s.constants[b.Name]; inline {
		return nil, fmt.Errorf("it has no symbol to load; declare it as the constant %v", value)
	} else if !ok {
		return nil, errors.New("there is no such variable")
	}
	return func() error {
		aggregate := t.kind == structure || t.kind == array
		switch byAddress := reflect.ValueOf(b).FieldByName("address").Bool(); {
		case byAddress && !aggregate:
			return fmt.Errorf("it is %s, so its value is wanted; remove the &", s.describe(t))
		case byAddress && b.Type.Kind() == reflect.Uintptr, !byAddress && t.kind != array && s.fits(t, b.Type, false):
			return nil
		}
		return fmt.Errorf("it is %s, not %v", s.describe(t), b.Type)
	}, nil
}

func (s *sdk) findFunction(b objc.Binding) (check func() error, missing error) {
	at, ok := s.functions[b.Name]
	if !ok {
		return nil, errors.New("there is no such function")
	}
	sig := s.signature(at)
	if enums := declaredEnums(s.declarations[b.Name]); len(enums) == len(sig.params)+1 {
		for i, name := range enums {
			if name != "" && i < len(sig.params) {
				sig.params[i].kind = enumWidth(name)
			} else if name != "" {
				sig.result.kind = enumWidth(name)
			}
		}
	}
	return func() error { return s.compare(sig, b.Params(), b.Type, false) }, nil
}

func (s *sdk) findMethod(b objc.Binding, owner *class) (check func() error, missing error) {
	if owner == nil {
		return nil, errors.New("there is no such class")
	}
	sign, other := "-", "+"
	if b.Kind == objc.ClassMethod {
		sign, other = other, sign
	}
	at, ok := owner.find(sign + b.Name)
	if !ok {
		if _, ok := owner.find(other + b.Name); ok {
			return nil, fmt.Errorf("it is %s%s, not %s%[2]s", other, b.Name, sign)
		}
		return nil, errors.New("there is no such method")
	}
	return func() error {
		if (b.Kind == objc.Method || b.Any) && (b.Type.NumIn() == 0 || b.Type.In(0).Kind() != reflect.Uintptr) {
			return errors.New("its first parameter must be the receiver")
		}
		sig := s.signature(at)
		// A caller may ignore a result unless it must make room for it. A protocol's methods are Leap's to implement.
		if b.Type.NumOut() == 0 && sig.result.kind != structure && s.classes[b.Class] != nil {
			sig.result = ctype{kind: void}
		}
		return s.compare(sig, b.Params(), b.Type, true)
	}, nil
}

// compare compares a signature with params and with the result of fn.
func (s *sdk) compare(sig signature, params []reflect.Type, fn reflect.Type, method bool) error {
	if sig.variadic || fn.IsVariadic() {
		return errors.New("it is variadic, which breaks on Apple silicon; use a variant that is not")
	}
	if len(params) != len(sig.params) {
		return fmt.Errorf("it takes %d arguments, not %d", len(sig.params), len(params))
	}
	var errs []error
	for i, param := range params {
		if !s.fits(sig.params[i], param, method) {
			errs = append(errs, fmt.Errorf("argument %d is %s, not %v", i+1, s.describe(sig.params[i]), param))
		}
	}
	results := slices.Collect(fn.Outs())
	if ok := len(results) == 0 && sig.result.kind == void || len(results) == 1 && s.fits(sig.result, results[0], method); !ok {
		errs = append(errs, fmt.Errorf("it returns %s, not %v", s.describe(sig.result), results))
	}
	return errors.Join(errs...)
}

// fits reports whether a Go type may stand for a C type, in a method or elsewhere.
func (s *sdk) fits(c ctype, t reflect.Type, method bool) bool {
	is := func(kinds ...kind) bool { return slices.Contains(kinds, c.kind) }
	isObject, isAddress := is(anyObject, nsString, object, block), is(pointer, cString, callback, array)
	switch t.Kind() {
	case reflect.Bool, reflect.Int8, reflect.Uint8:
		return is(int8or1)
	case reflect.Int16, reflect.Uint16:
		return is(int16bit)
	case reflect.Int32, reflect.Uint32:
		return is(int32bit, enum)
	case reflect.Int, reflect.Uint, reflect.Int64, reflect.Uint64:
		return is(int64bit, enum)
	case reflect.Float32:
		return is(float)
	case reflect.Float64:
		return is(double)
	case reflect.String:
		return method && is(nsString, anyObject) || !method && is(cString)
	case reflect.Struct:
		return is(structure) && s.sameStruct(s.record(c.ref), t)
	case reflect.Func:
		return is(callback) && s.compare(s.signature(c.ref), slices.Collect(t.Ins()), t, false) == nil
	case reflect.UnsafePointer:
		return isAddress || !method && isObject
	case reflect.Pointer, reflect.Slice:
		element := t.Elem()
		for element.Kind() == reflect.Array {
			element = element.Elem()
		}
		return is(cString) && element.Size() == 1 || is(pointer, array) && (c.to == nil || s.fits(*c.to, element, false))
	case reflect.Uintptr:
		switch t {
		case reflect.TypeFor[objc.SEL]():
			return is(selector)
		case reflect.TypeFor[objc.ID]():
			return isObject || !method && is(pointer) // Core Foundation's objects are pointers to C
		case reflect.TypeFor[uintptr]():
			return isAddress || !method && (isObject || is(int64bit)) // a size_t, say
		}
		return isAddress || !method && isObject
	}
	return false
}

// sameStruct compares names too, since a CGPoint and a CGSize differ in nothing else.
func (s *sdk) sameStruct(r record, t reflect.Type) bool {
	if !strings.HasSuffix(strings.ToLower(r.name), strings.ToLower(t.Name())) || r.size != int(t.Size()) {
		return false
	}
	want, got := s.flatten(r, 0), flatten(t, 0)
	return slices.EqualFunc(want, got, func(c field, g reflect.StructField) bool {
		return c.offset == int(g.Offset) && (s.fits(c.ctype, g.Type, false) || c.kind == array && g.Type.Kind() == reflect.Array)
	})
}

func (s *sdk) flatten(r record, base int) (leaves []field) {
	for _, f := range r.fields {
		if f.offset += base; f.kind == structure {
			leaves = append(leaves, s.flatten(s.record(f.ref), f.offset)...)
		} else {
			leaves = append(leaves, f)
		}
	}
	return leaves
}

func flatten(t reflect.Type, base uintptr) (leaves []reflect.StructField) {
	for f := range t.Fields() {
		if f.Offset += base; f.Type.Kind() == reflect.Struct {
			leaves = append(leaves, flatten(f.Type, f.Offset)...)
		} else if f.Name != "_" {
			leaves = append(leaves, f)
		}
	}
	return leaves
}
