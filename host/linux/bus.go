//go:build linux

package linux

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/leap-app/leap/host"
)

const (
	atspi    = "org.a11y.atspi."
	nullPath = "/org/a11y/atspi/null"
	// callTimeout is how long any app may take to answer any one call.
	callTimeout = 2 * time.Second
	// maxRemembered bounds each of the bus's caches, which start over when full.
	maxRemembered = 50_000
)

// object is an AT-SPI object, in the shape that the protocol sends it.
type object struct {
	Bus  string
	Path dbus.ObjectPath
}

func (o object) null() bool    { return o.Path == "" || o.Path == nullPath }
func (o object) ref() host.Ref { return host.Ref(o.Bus + string(o.Path)) }

func objectOf(ref host.Ref) object {
	name, path, _ := strings.Cut(string(ref), "/")
	return object{name, dbus.ObjectPath("/" + path)}
}

// bus is the connection to the accessibility bus.
type bus struct {
	conn     *dbus.Conn
	standby  func() error // see leaveListener; it runs once
	pids     cache[string, int]
	frames   cache[uint64, object] // by X window
	traits   cache[object, traits]
	bigPages cache[object, bool] // too long to read beyond what shows
}

type cache[K comparable, V any] struct {
	mu sync.Mutex
	m  map[K]V
}

func (c *cache[K, V]) get(k K) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	v, ok := c.m[k]
	return v, ok
}

func (c *cache[K, V]) put(k K, v V) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.m == nil || len(c.m) >= maxRemembered {
		c.m = map[K]V{}
	}
	c.m[k] = v
}

func openBus(emit func(host.Event)) (*bus, error) {
	ctx, cancel := context.WithTimeout(context.Background(), 5*callTimeout)
	defer cancel()
	address := os.Getenv("AT_SPI_BUS_ADDRESS")
	if address == "" {
		session, err := dbus.SessionBusPrivateNoAutoStartup()
		if err != nil {
			return nil, err
		}
		defer session.Close()
		if err := errors.Join(session.Auth(nil), session.Hello()); err != nil {
			return nil, err
		}
		if err := session.Object("org.a11y.Bus", "/org/a11y/bus").CallWithContext(ctx, "org.a11y.Bus.GetAddress", 0).Store(&address); err != nil {
			return nil, err
		}
	}
	conn, err := dbus.Connect(address, dbus.WithSignalHandler(dbus.NewSequentialSignalHandler()))
	if err != nil {
		return nil, err
	}
	b := &bus{conn: conn, standby: sync.OnceValue(func() error { return leaveListener(address) })}
	signals := make(chan *dbus.Signal, 1024)
	conn.Signal(signals)
	go func() {
		for s := range signals {
			if kind, ok := eventKind(s); ok {
				emit(host.Event{Kind: kind, At: time.Now(), PID: b.pid(s.Sender), Ref: object{s.Sender, s.Path}.ref()})
			}
		}
	}()
	return b, nil
}

// subscribe asks for events until ctx ends. It takes two requests: toolkits emit
// only what the registry lists, and the bus delivers only what a rule matches.
func (b *bus) subscribe(ctx context.Context) error {
	registry := object{atspi + "Registry", "/org/a11y/atspi/registry"}
	events := []string{"object:state-changed", "object:text-changed", "object:children-changed", "object:property-change",
		"object:selection-changed", "window:", "document:load-complete"}
	_ = b.standby() // Leap works without it
	r := b.reader(ctx)
	defer r.done()
	var calls []*dbus.Call
	for _, e := range events {
		calls = append(calls, r.start(registry, atspi+"Registry.RegisterEvent", e, []string{}, ""))
	}
	for _, c := range calls {
		if err := r.finish(c); err != nil {
			return fmt.Errorf("cannot observe accessibility events (%w); run `leap daemon restart`", err)
		}
	}
	for _, group := range []string{"Object", "Window", "Document"} {
		rule := dbus.WithMatchInterface(atspi + "Event." + group)
		if err := b.conn.AddMatchSignal(rule); err != nil {
			return err
		}
		context.AfterFunc(ctx, func() { _ = b.conn.RemoveMatchSignal(rule) })
	}
	return nil
}

// eventKind classifies a signal. The text that signals carry is never looked at.
func eventKind(s *dbus.Signal) (host.EventKind, bool) {
	name, ok := strings.CutPrefix(s.Name, atspi+"Event.")
	if !ok || len(s.Body) < 2 {
		return "", false
	}
	detail, _ := s.Body[0].(string)
	switch name + ":" + detail {
	case "Object.StateChanged:focused":
		return host.Focus, s.Body[1] == int32(1)
	case "Object.StateChanged:checked", "Object.StateChanged:pressed", "Object.StateChanged:selected", "Object.PropertyChange:accessible-value":
		return host.Value, true
	}
	if name == "Object.TextChanged" || name == "Object.SelectionChanged" {
		return host.Value, true
	}
	return host.Changed, true
}

// pid returns the process behind a bus name, or 0. The bus answers, not the app.
func (b *bus) pid(name string) int {
	if pid, ok := b.pids.get(name); ok {
		return pid
	}
	var pid uint32
	if b.conn.BusObject().Call("org.freedesktop.DBus.GetConnectionUnixProcessID", 0, name).Store(&pid) == nil {
		b.pids.put(name, int(pid))
	}
	return int(pid)
}

// reader makes the calls of one operation. Calls overlap, and the first that
// times out fails the rest at once, so a hung app costs one time-out.
type reader struct {
	*bus
	ctx  context.Context
	fail context.CancelCauseFunc
}

func (b *bus) reader(ctx context.Context) reader {
	ctx, fail := context.WithCancelCause(ctx)
	return reader{b, ctx, fail}
}

func (r reader) done()      { r.fail(nil) }
func (r reader) err() error { return context.Cause(r.ctx) }

func (r reader) start(o object, method string, args ...any) *dbus.Call {
	return r.conn.Object(o.Bus, o.Path).GoWithContext(r.ctx, method, dbus.FlagNoAutoStart, make(chan *dbus.Call, 1), args...)
}

func (r reader) startProperty(o object, iface, name string) *dbus.Call {
	return r.start(o, "org.freedesktop.DBus.Properties.Get", atspi+iface, name)
}

func (r reader) finish(c *dbus.Call, into ...any) error {
	select {
	case <-c.Done:
	case <-r.ctx.Done():
	case <-time.After(callTimeout):
		r.fail(host.ErrHung)
	}
	if err := r.err(); err != nil {
		return err
	}
	if c.Err != nil {
		return fmt.Errorf("%w (%v)", host.ErrGone, c.Err)
	}
	if len(into) == 0 {
		return nil
	}
	return c.Store(into...)
}

// result gives a call's value, or zero if the object is dead or lacks the
// interface. The operation must check r.err before it trusts a zero.
func result[T any](r reader, c *dbus.Call) (v T) {
	_ = r.finish(c, &v)
	return v
}

func call[T any](r reader, o object, method string, args ...any) T {
	return result[T](r, r.start(o, atspi+method, args...))
}

func property[T any](r reader, o object, iface, name string) T {
	return result[T](r, r.startProperty(o, iface, name))
}

func (r reader) children(o object) []object { return call[[]object](r, o, "Accessible.GetChildren") }
func (r reader) parent(o object) object     { return property[object](r, o, "Accessible", "Parent") }

// request makes a call that answers whether the app accepted it.
func (b *bus) request(ctx context.Context, ref host.Ref, method string, args ...any) error {
	r := b.reader(ctx)
	defer r.done()
	var accepted bool
	if err := r.finish(r.start(objectOf(ref), atspi+method, args...), &accepted); err != nil {
		return err
	}
	if !accepted {
		return fmt.Errorf("the app refused %s", method)
	}
	return nil
}
