// Package cf turns CoreFoundation's values into Go's and back, and keeps track
// of who must release them.
//
// CoreFoundation crashes on nil or on a value of the wrong type, and other
// processes choose what they send. So every reader here checks, and gives the
// zero value for anything else.
package cf

import (
	"slices"
	"strings"
	"unicode/utf16"
	"unsafe"

	"github.com/leap-app/leap/darwin/objc"
)

// Ref is any CoreFoundation object.
type Ref = objc.ID

// maxText is the most UTF-16 units read of one string.
const maxText = 1 << 20

// Lib is CoreFoundation. It is safe for concurrent use.
type Lib struct {
	Linker
	c api

	text, number, boolean, array, dictionary, data, url uint // type ids
}

// Open binds CoreFoundation.
func Open(l Linker) (*Lib, error) {
	lib := &Lib{Linker: l}
	c := &lib.c
	if err := l.Bind(c); err != nil {
		return nil, err
	}
	lib.text, lib.number, lib.boolean, lib.array = c.StringType(), c.NumberType(), c.BooleanType(), c.ArrayType()
	lib.dictionary, lib.data, lib.url = c.DictionaryType(), c.DataType(), c.URLType()
	return lib, nil
}

// Retain takes a share in an object, which must not be nil.
func (l *Lib) Retain(r Ref) Ref { return l.c.Retain(r) }

// Release gives up a share. It ignores nil.
func (l *Lib) Release(r Ref) {
	if r != 0 {
		l.c.Release(r)
	}
}

// Equal reports whether two objects stand for the same thing. Nil equals nothing.
func (l *Lib) Equal(a, b Ref) bool { return a != 0 && b != 0 && l.c.Equal(a, b) }

// Hash is the same for objects that are Equal.
func (l *Lib) Hash(r Ref) uint { return l.c.Hash(r) }

// TypeOf returns an object's type id; that of nil is 0.
func (l *Lib) TypeOf(r Ref) uint {
	if r == 0 {
		return 0
	}
	return l.c.TypeOf(r)
}

// Text reads a string, or the address of a URL.
func (l *Lib) Text(r Ref) string {
	switch l.TypeOf(r) {
	case l.url:
		return l.Text(l.c.URLString(r))
	case l.text:
		if units := make([]uint16, min(l.c.StringLength(r), maxText)); len(units) > 0 {
			l.c.Characters(r, objc.Range{Length: len(units)}, &units[0])
			return string(utf16.Decode(units))
		}
	}
	return ""
}

// Number reads a number, or a boolean as 0 or 1. ok is false for anything else.
func (l *Lib) Number(r Ref) (n float64, ok bool) {
	switch l.TypeOf(r) {
	case l.number:
		l.c.NumberValue(r, numberDouble, &n) // false only says that it was rounded
		return n, true
	case l.boolean:
		if l.c.BooleanValue(r) {
			n = 1
		}
		return n, true
	}
	return 0, false
}

// Int reads a number without its fraction.
func (l *Lib) Int(r Ref) int {
	n, _ := l.Number(r)
	return int(n)
}

// True reports whether r is true or the number 1.
func (l *Lib) True(r Ref) bool { return l.Int(r) == 1 }

// False reports whether r is false or the number 0, as opposed to missing.
func (l *Lib) False(r Ref) bool {
	n, ok := l.Number(r)
	return ok && n == 0
}

// Null reports whether r is the object that stands for no value.
func (l *Lib) Null(r Ref) bool { return r == l.c.Null }

// Bool returns the constant for true or false.
func (l *Lib) Bool(b bool) Ref {
	if b {
		return l.c.True
	}
	return l.c.False
}

// Items lists an array's objects, which live as long as it does.
func (l *Lib) Items(array Ref) []Ref {
	if l.TypeOf(array) != l.array {
		return nil
	}
	items := make([]Ref, l.c.ArrayCount(array))
	if len(items) > 0 {
		l.c.ArrayValues(array, objc.Range{Length: len(items)}, &items[0])
	}
	return items
}

// Texts reads an array of strings.
func (l *Lib) Texts(array Ref) (out []string) {
	for _, item := range l.Items(array) {
		out = append(out, l.Text(item))
	}
	return out
}

// Lookup returns a dictionary's value for a key, which lives as long as the dictionary does.
func (l *Lib) Lookup(dictionary, key Ref) Ref {
	if l.TypeOf(dictionary) != l.dictionary {
		return 0
	}
	return l.c.Lookup(dictionary, key)
}

// Bytes returns the content of a data object. It is not a copy, and lives as long as the object does.
func (l *Lib) Bytes(data Ref) []byte {
	if l.TypeOf(data) != l.data {
		return nil
	}
	return unsafe.Slice(l.c.DataBytes(data), l.c.DataLength(data))
}

// A Scope owns objects until the function that was given it returns. It belongs to one goroutine.
type Scope struct {
	*Lib
	owned   []Ref
	strings map[string]Ref
}

// With runs f in an autorelease pool, then releases all that its Scope owns.
func (l *Lib) With(f func(*Scope)) {
	l.Pool(func() {
		s := &Scope{Lib: l, strings: map[string]Ref{}}
		defer func() {
			for _, r := range slices.Backward(s.owned) {
				l.Release(r)
			}
		}()
		f(s)
	})
}

// Own takes over the share that a Create or Copy function gave, and returns r.
func (s *Scope) Own(r Ref) Ref {
	if r != 0 {
		s.owned = append(s.owned, r)
	}
	return r
}

// String makes a string. What is not UTF-8 is replaced.
func (s *Scope) String(text string) Ref {
	if s.strings[text] == 0 {
		bytes := append([]byte(strings.ToValidUTF8(text, "\uFFFD")), 0)
		s.strings[text] = s.Own(s.c.NewString(0, &bytes[0], len(bytes)-1, encodingUTF8, false))
	}
	return s.strings[text]
}

// Float makes a number.
func (s *Scope) Float(n float64) Ref { return s.Own(s.c.NewNumber(0, numberDouble, &n)) }

// Strings makes an array of strings.
func (s *Scope) Strings(texts ...string) Ref {
	items := make([]Ref, len(texts))
	for i, text := range texts {
		items[i] = s.String(text)
	}
	return s.Array(items...)
}

// Array makes an array.
func (s *Scope) Array(items ...Ref) Ref {
	return s.Own(s.c.NewArray(0, unsafe.SliceData(items), len(items), s.c.ArrayHooks))
}

// Dictionary makes a dictionary of keys and values in turn.
func (s *Scope) Dictionary(pairs ...Ref) Ref {
	var keys, values []Ref
	for pair := range slices.Chunk(pairs, 2) {
		keys, values = append(keys, pair[0]), append(values, pair[1])
	}
	return s.Own(s.c.NewDictionary(0, unsafe.SliceData(keys), unsafe.SliceData(values), len(keys), s.c.KeyHooks, s.c.ValueHooks))
}

// Data makes a data object.
func (s *Scope) Data(bytes []byte) Ref {
	return s.Own(s.c.NewData(0, unsafe.SliceData(bytes), len(bytes)))
}
