package objc

import (
	"reflect"
	"slices"
	"strings"
)

// Kind says what a Binding stands for.
type Kind string

// The kinds, with the tags that declare them.
const (
	Function    Kind = "function"     // c:"NAME"
	Data        Kind = "data"         // data:"NAME" is a variable's value; data:"&NAME" its address
	Method      Kind = "method"       // objc:"SELECTOR"; the first parameter is the receiver
	ClassMethod Kind = "class method" // objc:"+SELECTOR"
)

// Binding is one entry of a table.
type Binding struct {
	Kind Kind
	// Class is the class, or in a table for Define the class or protocol, that
	// declares a method: the class tag of its field or of a struct around it.
	Class string
	Name  string
	Type  reflect.Type

	// The rest are words after a comma in the tag.

	// Optional says that GNUstep or an older macOS lacks it. Calling it then does nothing.
	Optional bool
	// Private says that Apple's headers do not declare it. It is Optional too.
	Private bool
	// Own says that the selector is Leap's own, as that of an action is.
	Own bool
	// Any says that a class method takes its class as the first parameter, so that a subclass can be given.
	Any bool

	address bool
	field   []int
}

func (b Binding) String() string {
	switch b.Kind {
	case Method:
		return "-[" + b.Class + " " + b.Name + "]"
	case ClassMethod:
		return "+[" + b.Class + " " + b.Name + "]"
	}
	return b.Name
}

// Params returns the types of a function's or a method's arguments, without the receiver.
func (b Binding) Params() []reflect.Type {
	params := slices.Collect(b.Type.Ins())
	if b.Kind == Method || b.Any {
		return params[1:]
	}
	return params
}

// Describe lists the entries of a table, or of a pointer to one.
func Describe(table any) []Binding {
	return describe(reflect.Indirect(reflect.ValueOf(table)).Type(), "", nil)
}

func describe(t reflect.Type, class string, path []int) (out []Binding) {
	for f := range t.Fields() {
		b := Binding{Class: class, Type: f.Type, field: slices.Concat(path, f.Index)}
		if own := f.Tag.Get("class"); own != "" {
			b.Class = own
		}
		var tag string
		for key, kind := range map[string]Kind{"c": Function, "data": Data, "objc": Method} {
			if text := f.Tag.Get(key); text != "" {
				tag, b.Kind = text, kind
			}
		}
		if tag == "" {
			if f.Type.Kind() == reflect.Struct && f.IsExported() {
				out = append(out, describe(f.Type, b.Class, b.field)...)
			}
			continue
		}
		words := strings.Split(tag, ",")
		b.Private, b.Own, b.Any = slices.Contains(words, "private"), slices.Contains(words, "own"), slices.Contains(words, "any")
		b.Optional = b.Private || slices.Contains(words, "optional")
		b.Name, b.address = strings.CutPrefix(words[0], "&")
		if name, ok := strings.CutPrefix(b.Name, "+"); ok {
			b.Name, b.Kind = name, ClassMethod
		}
		out = append(out, b)
	}
	return out
}
