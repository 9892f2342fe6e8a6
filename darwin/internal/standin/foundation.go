package standin

import (
	"reflect"
	"slices"
	"time"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/leap-app/leap/darwin/objc"
)

// object is a CoreFoundation or Objective-C object. Its address is never used again.
type object struct {
	value    any
	count    int
	constant bool
	holds    []ref // released with it
}

type (
	array      []ref
	dictionary []ref // keys and values in turn
	address    string
	// box is an AXValue.
	box struct {
		kind  uint32
		value any
	}
)

// create makes an object with a count of one. Slices and maps become arrays and dictionaries of new objects.
func (m *Mac) create(value any) ref {
	o := &object{value: value, count: 1}
	switch v := value.(type) {
	case ref:
		return m.retain(v)
	case int:
		o.value = float64(v)
	case []any, []string, []*Node:
		for _, item := range reflect.ValueOf(v).Seq2() {
			o.holds = append(o.holds, m.create(item.Interface()))
		}
		o.value = array(o.holds)
	case map[string]any:
		for key, item := range v {
			o.holds = append(o.holds, m.create(key), m.create(item))
		}
		o.value = dictionary(o.holds)
	case *Node:
		o.value = &element{node: v}
	}
	m.last += 16
	m.objects[m.last] = o
	return m.last
}

// constant returns the object that a variable of the system holds. Most are strings of their own name.
func (m *Mac) constant(name string) ref {
	if m.named[name] == 0 {
		var value any = name
		if name == "kCFBooleanTrue" || name == "kCFBooleanFalse" {
			value = name == "kCFBooleanTrue"
		} else if name == "kCFNull" {
			value = struct{}{}
		}
		m.named[name] = m.create(value)
		m.objects[m.named[name]].constant = true
	}
	return m.named[name]
}

func (m *Mac) object(r ref) *object {
	if m.objects[r] == nil {
		m.crash("the object %#x is nil, or is used after its last release", r)
		return &object{constant: true}
	}
	return m.objects[r]
}

// as returns an object's value, which must be of a type.
func as[T any](m *Mac, r ref) T {
	v, ok := m.object(r).value.(T)
	if !ok && m.objects[r] != nil {
		m.crash("a %T is used as a %T", m.objects[r].value, v)
	}
	return v
}

func (m *Mac) retain(r ref) ref {
	m.object(r).count++
	return r
}

func (m *Mac) release(r ref) {
	o := m.object(r)
	if o.count--; o.count == 0 && o.constant {
		m.crash("the constant %v is released", o.value)
	} else if o.count == 0 {
		if end, ok := o.value.(interface{ free(*Mac) }); ok {
			end.free(m)
		}
		delete(m.objects, r)
		for _, held := range o.holds {
			m.release(held)
		}
	}
}

// holding makes an object that retains others.
func (m *Mac) holding(value any, held []ref) ref {
	r := m.create(value)
	for _, each := range held {
		m.objects[r].holds = append(m.objects[r].holds, m.retain(each))
	}
	return r
}

func (m *Mac) equal(a, b ref) bool {
	switch x, y := m.object(a).value, m.object(b).value; x := x.(type) {
	case *element:
		other, ok := y.(*element)
		return ok && x.node == other.node
	case string, bool, float64:
		return x == y
	}
	return a == b
}

func (m *Mac) lookUp(d, key ref) ref {
	for pair := range slices.Chunk(as[dictionary](m, d), 2) {
		if m.equal(pair[0], key) {
			return pair[1]
		}
	}
	return 0
}

func typeID(value any) uint {
	return 2 + uint(slices.IndexFunc([]any{"", 0.0, false, array{}, dictionary{}, []byte{}, address(""), &element{}, box{}}, func(sample any) bool {
		return reflect.TypeOf(sample) == reflect.TypeOf(value)
	})+1)
}

func typeOf(sample any) func() uint { return func() uint { return typeID(sample) } }

func (m *Mac) foundation() map[string]any {
	units := func(s ref) []uint16 { return utf16.Encode([]rune(as[string](m, s))) }
	return map[string]any{
		"CFRetain": m.retain, "CFRelease": m.release, "CFEqual": m.equal,
		"CFGetTypeID":       func(r ref) uint { return typeID(m.object(r).value) },
		"CFStringGetTypeID": typeOf(""), "CFNumberGetTypeID": typeOf(0.0), "CFBooleanGetTypeID": typeOf(false), "CFArrayGetTypeID": typeOf(array{}),
		"CFDictionaryGetTypeID": typeOf(dictionary{}), "CFDataGetTypeID": typeOf([]byte{}), "CFURLGetTypeID": typeOf(address("")),
		"CFHash": func(r ref) uint { return uint(as[*element](m, r).node.serial / 2) }, // so that some collide
		"CFStringCreateWithBytes": func(_ ref, text *byte, n int, encoding uint32, _ bool) ref {
			if bytes := unsafe.Slice(text, n); encoding == 0x08000100 && utf8.Valid(bytes) {
				return m.create(string(bytes))
			}
			return 0
		},
		"CFStringGetLength": func(s ref) int { return len(units(s)) },
		"CFStringGetCharacters": func(s ref, part objc.Range, into *uint16) {
			copy(unsafe.Slice(into, part.Length), units(s)[part.Location:part.Location+part.Length])
		},
		"CFNumberCreate": func(_ ref, _ int, value *float64) ref { return m.create(*value) },
		"CFNumberGetValue": func(n ref, kind int, into *float64) bool {
			if *into = as[float64](m, n); kind != 13 && kind != 6 {
				m.crash("a number of the kind %d is read into a double", kind)
			}
			return true
		},
		"CFBooleanGetValue": func(b ref) bool { return as[bool](m, b) },
		"CFArrayCreate": func(_ ref, values *ref, n int, _ uintptr) ref {
			items := slices.Clone(unsafe.Slice(values, n))
			return m.holding(array(items), items)
		},
		"CFArrayGetCount": func(a ref) int { return len(as[array](m, a)) },
		"CFArrayGetValues": func(a ref, part objc.Range, into *ref) {
			copy(unsafe.Slice(into, part.Length), as[array](m, a)[part.Location:part.Location+part.Length])
		},
		"CFDictionaryCreate": func(_ ref, keys, values *ref, n int, _, _ uintptr) ref {
			var pairs []ref
			for i, key := range unsafe.Slice(keys, n) {
				pairs = append(pairs, key, unsafe.Slice(values, n)[i])
			}
			return m.holding(dictionary(pairs), pairs)
		},
		"CFDictionaryGetValue": m.lookUp,
		"CFDataCreate":         func(_ ref, bytes *byte, n int) ref { return m.create(slices.Clone(unsafe.Slice(bytes, n))) },
		"CFDataGetLength":      func(d ref) int { return len(as[[]byte](m, d)) },
		"CFDataGetBytePtr":     func(d ref) *byte { return unsafe.SliceData(as[[]byte](m, d)) },
		"CFURLGetString":       func(u ref) ref { return m.part(u, string(as[address](m, u))) },
	}
}

// part makes an object that lives as long as another, as a Get function returns.
func (m *Mac) part(owner ref, value any) ref {
	r := m.create(value)
	m.object(owner).holds = append(m.object(owner).holds, r)
	return r
}

type runLoop struct {
	thread  string
	sources int
	jobs    chan func() // each runs with the lock held
	stop    chan struct{}
	running bool
}

// source is a run loop source, with the loop that serves it, if any.
type source struct{ loop *runLoop }

func (s *source) free(*Mac) { s.detach() }

func (s *source) detach() {
	if s.loop != nil {
		s.loop.sources--
		s.loop = nil
	}
}

func (m *Mac) runLoops() map[string]any {
	return map[string]any{
		"CFRunLoopGetCurrent": func() ref {
			g := goroutine()
			m.loops[g] = &runLoop{thread: g, jobs: make(chan func(), 1<<14), stop: make(chan struct{}, 1)}
			r := m.create(m.loops[g])
			m.objects[r].constant = true // it is its thread's
			return r
		},
		"CFRunLoopRunInMode": func(_ ref, seconds float64, _ bool) int32 {
			loop, end := m.loops[goroutine()], time.After(time.Duration(seconds*float64(time.Second)))
			loop.running = true
			defer func() { loop.running = false }()
			for loop.sources > 0 {
				var job func()
				m.unlocked(func() {
					select {
					case job = <-loop.jobs:
					case <-loop.stop:
					case <-end:
					}
				})
				if job == nil {
					return 2
				}
				job()
			}
			return 1
		},
		"CFRunLoopStop": func(r ref) {
			if loop := as[*runLoop](m, r); loop.running && len(loop.stop) == 0 {
				loop.stop <- struct{}{}
			}
		},
		"CFRunLoopWakeUp": func(ref) {},
		"CFRunLoopAddSource": func(r, s, _ ref) {
			loop := as[*runLoop](m, r)
			if as[*source](m, s).loop = loop; loop.thread == m.main {
				m.crash("a source is put on the main thread's loop, which windows can hold up")
			}
			loop.sources++
		},
		"CFRunLoopRemoveSource": func(_, s, _ ref) { as[*source](m, s).detach() },
	}
}
