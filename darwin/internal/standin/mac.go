// Package standin is a small simulated Mac, on which the macOS back end runs in tests.
//
// It supplies each C function and method by Apple's name, with Apple's numbers
// written out again. It fails the test where a Mac would crash, leak or freeze.
// It is written from documentation and reports, and shows only that the back
// end is right if a Mac behaves as described here.
package standin

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unsafe"

	"github.com/leap-app/leap/darwin/objc"
)

type ref = objc.ID

// Mac is a cf.Linker. Its fields, and those of its apps and nodes, may be touched only in Edit or in an app's own code.
type Mac struct {
	// Trusted is the Accessibility permission. With StaleTrust, AXIsProcessTrusted says yes all the same.
	Trusted, StaleTrust bool
	Locked              bool
	SecureInput         bool // some background app holds it
	Asleep              time.Duration
	Layout              string // "US", "Dvorak", "Dvorak-QWERTY", "AZERTY", "Russian" or "Pinyin"
	Apps                []*App // front to back
	Overlays            []Overlay
	Battery             float64 // seconds left, -1 if that is not known yet, or 0 when plugged in
	LowPower            bool
	MenuBarHidden       bool
	Missing             []string // symbols that this system lacks
	Keyboard
	Services

	t          testing.TB
	mu         sync.Mutex
	functions  map[string]any
	objects    map[ref]*object
	last       ref
	named      map[string]ref
	pools      map[string][][]ref // by goroutine
	loops      map[string]*runLoop
	callbacks  []reflect.Value
	faults     map[string][]int32
	calls      map[string]int
	observers  []*observer
	inCallback map[string]bool // by goroutine
	timeout    float32         // set on the system-wide element
	serial     int
	epoch      int // counts edits; a node that the last one did not reach is dead

	main     string
	mainJobs chan func()
	over     chan struct{}
}

// New returns a Mac that trusts Leap. When the test ends, all that was made must have been released.
func New(t testing.TB, apps ...*App) *Mac {
	m := &Mac{t: t, Trusted: true, Layout: "US", objects: map[ref]*object{}, named: map[string]ref{}, pools: map[string][][]ref{},
		loops: map[string]*runLoop{}, faults: map[string][]int32{}, calls: map[string]int{}, functions: map[string]any{},
		mainJobs: make(chan func()), over: make(chan struct{})}
	m.Keychain, m.counted = map[[2]string]string{}, map[uint32]uint32{}
	for _, part := range []map[string]any{m.foundation(), m.runLoops(), m.accessibility(), m.quartz(), m.carbon(), m.workspace(), m.services()} {
		maps.Copy(m.functions, part)
	}
	go func() {
		for {
			select {
			case job := <-m.mainJobs:
				job()
			case <-m.over:
				return
			}
		}
	}()
	m.mainJobs <- func() { m.Edit(func() { m.main = goroutine() }) }
	m.OnMain(func() {})
	m.Edit(func() { m.Apps = apps })
	t.Cleanup(m.audit)
	return m
}

// goroutine stands for a thread: the back end locks one to its thread wherever that matters.
func goroutine() string {
	var stack [32]byte
	return string(bytes.Fields(stack[:runtime.Stack(stack[:], false)])[1])
}

// OnMain runs f on the main thread and waits for it.
func (m *Mac) OnMain(f func()) {
	if Get(m, func() bool { return goroutine() == m.main }) {
		f()
		return
	}
	done := make(chan struct{})
	select {
	case m.mainJobs <- func() { defer close(done); f() }:
		<-done
	case <-m.over:
	}
}

// Edit changes the Mac or its apps.
func (m *Mac) Edit(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
	m.relink()
}

// Get reads from the Mac or its apps.
func Get[T any](m *Mac, read func() T) T {
	m.mu.Lock()
	defer m.mu.Unlock()
	return read()
}

// Fail makes the next calls of a function return these statuses, one each, and do nothing.
func (m *Mac) Fail(function string, statuses ...int32) {
	m.Edit(func() { m.faults[function] = statuses })
}

// Calls counts the calls of a function so far.
func (m *Mac) Calls(function string) int { return Get(m, func() int { return m.calls[function] }) }

// Callbacks counts the callbacks that have been made, which a process never gets back.
func (m *Mac) Callbacks() int { return Get(m, func() int { return len(m.callbacks) }) }

// Live counts the objects that have not been released.
func (m *Mac) Live() int { return len(m.leaks()) }

func (m *Mac) leaks() (out []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, o := range m.objects {
		if !o.constant {
			out = append(out, fmt.Sprintf("%T", o.value))
		}
	}
	for range m.hotkeys {
		out = append(out, "hotkey")
	}
	return out
}

func (m *Mac) audit() {
	defer close(m.over)
	for end := time.Now().Add(10 * time.Second); m.Live() > 0; time.Sleep(5 * time.Millisecond) {
		if leaks := m.leaks(); time.Now().After(end) {
			slices.Sort(leaks)
			m.t.Errorf("%d objects leaked: %v", len(leaks), slices.Compact(leaks))
			return
		}
	}
}

// crash reports what a Mac would not survive.
func (m *Mac) crash(format string, args ...any) {
	stack := make([]byte, 4096)
	m.t.Errorf("on a Mac: %s\n%s", fmt.Sprintf(format, args...), stack[:runtime.Stack(stack, false)])
}

func (m *Mac) needMain(function string) {
	if goroutine() != m.main {
		m.crash("%s is called off the main thread", function)
	}
}

// unlocked runs what waits, or calls back, from within a function.
func (m *Mac) unlocked(f func()) {
	m.mu.Unlock()
	defer m.mu.Lock()
	f()
}

// Bind implements cf.Linker.
func (m *Mac) Bind(table any) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	bindings := objc.Describe(table)
	var fill func(v reflect.Value) error
	fill = func(v reflect.Value) error {
		for i := range v.NumField() {
			if field := v.Field(i); field.Kind() == reflect.Struct {
				if err := fill(field); err != nil {
					return err
				}
				continue
			} else if err := m.bind(bindings[0], field); err != nil {
				return err
			}
			bindings = bindings[1:]
		}
		return nil
	}
	return fill(reflect.ValueOf(table).Elem())
}

func (m *Mac) bind(b objc.Binding, field reflect.Value) error {
	name, missing := b.String(), slices.Contains(m.Missing, b.Name)
	if b.Kind == objc.Data {
		if !missing {
			field.SetUint(uint64(m.constant(name)))
		}
		return nil
	}
	fn := reflect.ValueOf(m.functions[name])
	if !fn.IsValid() || fn.Type().NumIn() != b.Type.NumIn() || fn.Type().NumOut() != b.Type.NumOut() {
		return fmt.Errorf("the stand-in has no %s of the type %v", name, b.Type)
	}
	field.Set(reflect.MakeFunc(b.Type, func(args []reflect.Value) (out []reflect.Value) {
		m.mu.Lock()
		defer m.mu.Unlock()
		m.calls[name]++
		if b.Kind != objc.Function && len(m.pools[goroutine()]) == 0 {
			m.crash("%s is sent outside an autorelease pool", name)
		}
		for t := range b.Type.Outs() {
			out = append(out, reflect.Zero(t))
		}
		if faults := m.faults[name]; len(faults) > 0 {
			m.faults[name] = faults[1:]
			return []reflect.Value{reflect.ValueOf(faults[0]).Convert(b.Type.Out(0))}
		}
		if missing || b.Kind == objc.Method && args[0].IsZero() {
			return out
		}
		for i, result := range m.invoke(fn, args) {
			out[i] = m.adapt(result, b.Type.Out(i))
		}
		return out
	}))
	return nil
}

func (m *Mac) invoke(fn reflect.Value, args []reflect.Value) []reflect.Value {
	for i := range args {
		args[i] = m.adapt(args[i], fn.Type().In(i))
	}
	return fn.Call(args)
}

// adapt passes a value between two declarations of one function, which must agree on its width.
func (m *Mac) adapt(v reflect.Value, to reflect.Type) reflect.Value {
	switch {
	case v.Type().AssignableTo(to):
		return v
	case v.Kind() == reflect.Pointer && to == reflect.TypeFor[unsafe.Pointer]():
		return reflect.ValueOf(v.UnsafePointer())
	case v.Kind() != to.Kind():
		m.crash("a %v is passed as a %v", v.Type(), to)
	}
	return v.Convert(to)
}

// Callback implements cf.Linker.
func (m *Mac) Callback(fn any) uintptr {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.callbacks = append(m.callbacks, reflect.ValueOf(fn))
	return uintptr(len(m.callbacks))
}

// Block implements cf.Linker.
func (m *Mac) Block(signature string, fn any) (ref, error) {
	if !strings.HasPrefix(signature, "v@?") {
		return 0, fmt.Errorf("%q is not the signature of a block", signature)
	}
	return ref(m.Callback(fn)), nil
}

// callBack calls a callback with the lock released, and returns its result if it has one.
func (m *Mac) callBack(callback uintptr, args ...any) (result reflect.Value) {
	fn, values := m.callbacks[callback-1], make([]reflect.Value, len(args))
	for i, arg := range args {
		values[i] = reflect.ValueOf(arg)
	}
	m.unlocked(func() {
		if out := m.invoke(fn, values); len(out) > 0 {
			result = out[0]
		}
	})
	return result
}

// Pool implements cf.Linker.
func (m *Mac) Pool(f func()) {
	g := goroutine()
	m.mu.Lock()
	m.pools[g] = append(m.pools[g], nil)
	m.mu.Unlock()
	defer func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		n := len(m.pools[g]) - 1
		for _, r := range m.pools[g][n] {
			m.release(r)
		}
		if m.pools[g] = m.pools[g][:n]; n == 0 {
			delete(m.pools, g)
		}
	}()
	f()
}

func (m *Mac) autorelease(r ref) ref {
	if pools := m.pools[goroutine()]; len(pools) > 0 {
		pools[len(pools)-1] = append(pools[len(pools)-1], r)
	}
	return r
}
