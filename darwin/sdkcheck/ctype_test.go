package sdkcheck

import "fmt"

// kind is a C type, told apart as far as a call depends on it.
type kind string

const (
	void      kind = "void"
	int8or1   kind = "a BOOL or a byte" // the generator merges signatures that differ only in these
	int16bit  kind = "a 16-bit integer"
	int32bit  kind = "a 32-bit integer"
	int64bit  kind = "a 64-bit integer" // or, until the TypeScript says otherwise, any enumeration
	enum      kind = "an enumeration"   // of unknown width
	float     kind = "a float"
	double    kind = "a double"
	cString   kind = "a C string"
	anyObject kind = "an id"
	nsString  kind = "an NSString"
	object    kind = "an object"
	selector  kind = "a selector"
	pointer   kind = "a pointer"
	callback  kind = "a function pointer"
	block     kind = "a block"
	array     kind = "an array"
	structure kind = "a struct"
	exotic    kind = "a type that purego cannot pass"
)

type ctype struct {
	kind kind
	to   *ctype // what a pointer points to; nil for void *
	ref  int    // a struct's record, or a callback's signature
}

type signature struct {
	result   ctype
	params   []ctype // not known if it is variadic
	variadic bool
}

type record struct {
	name   string
	size   int
	fields []field
}

type field struct {
	offset int
	ctype
}

const nextType, variadicType = 0x80, 0x40

// ctype reads a type, and returns the two flags that share its first byte.
func (c *cursor) ctype() (t ctype, flags byte) {
	code := c.byte()
	flags, code = code&(nextType|variadicType), code&^(nextType|variadicType)
	t.kind = [64]kind{
		0: int8or1, 1: int32bit, 2: int16bit, 3: int64bit, 4: int64bit, 5: int8or1, 6: int32bit, 7: int16bit, 8: int64bit, 9: int64bit,
		10: float, 11: double, 12: int8or1, 13: void, 14: cString, 15: anyObject, 16: object, 17: object, 18: anyObject,
		19: nsString, 20: object, 21: object, 22: selector, 23: array, 24: structure, 25: pointer, 26: pointer,
		27: callback, 28: int8or1, 29: block,
	}[code]
	const withProtocols, withClass, typedPointer = 16, 17, 25
	switch {
	case code == withProtocols || code == withClass:
		for more := true; more; {
			_, more = c.reference()
		}
	case code == typedPointer || t.kind == array:
		if t.kind == array {
			c.uint16()
		}
		to, _ := c.ctype()
		t.to = &to
	case t.kind == structure || t.kind == callback || t.kind == block:
		var union bool
		if t.ref, union = c.reference(); union || t.ref == noReference {
			t.kind = exotic
		}
	case t.kind == "":
		t.kind = exotic
	}
	return t, flags
}

func (s *sdk) signature(offset int) signature {
	c := s.open(inSignatures, offset)
	result, flags := c.ctype()
	sig := signature{result: result, variadic: flags&variadicType != 0}
	for flags&nextType != 0 {
		var param ctype
		param, flags = c.ctype()
		sig.params = append(sig.params, param)
	}
	return sig
}

func (s *sdk) record(offset int) (r record) {
	c := s.open(inStructs, offset)
	r.name, _ = c.name()
	r.size = c.uint16()
	for more := true; more; {
		var name int
		if name, more = c.reference(); name == noReference {
			break // it is opaque
		}
		f := field{offset: c.uint16()}
		f.ctype, _ = c.ctype()
		r.fields = append(r.fields, f)
	}
	return r
}

func (s *sdk) describe(t ctype) string {
	switch {
	case t.kind == structure:
		r := s.record(t.ref)
		return fmt.Sprintf("the struct %s of %d bytes (a Go struct needs its layout and the end of its name)", r.name, r.size)
	case t.kind == pointer && t.to != nil:
		return "a pointer to " + s.describe(*t.to)
	}
	return string(t.kind)
}
