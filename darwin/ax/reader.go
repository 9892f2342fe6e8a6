package ax

import (
	"context"
	"math"
	"slices"
	"strings"
	"unsafe"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/host"
)

// reader is one operation. All that it reads lives until the operation ends.
//
// After an app has failed to answer, err is set and no more is sent: what was
// read is then incomplete, and a hung app costs one time-out, not one per call.
type reader struct {
	*Client
	*cf.Scope
	ctx   context.Context
	err   error
	lists map[string]cf.Ref // arrays of attribute names
}

// values holds the attributes that an element has, of those asked for.
type values map[string]cf.Ref

// pid returns an element's process, or 0. It sends no message.
func (r *reader) pid(el cf.Ref) int {
	var pid int32
	if r.TypeOf(el) != r.element || r.c.PID(el, &pid) != success {
		return 0
	}
	return int(pid)
}

func (r *reader) app(pid int) cf.Ref {
	if pid <= 0 || pid == r.self {
		return 0
	}
	return r.Own(r.c.Application(int32(pid)))
}

// send makes a call that goes to an element's process. Anything that is not
// another process's element counts as gone: asking ourselves would crash.
func (r *reader) send(el cf.Ref, call func() int32) int32 {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	pid := r.pid(el)
	switch {
	case r.err != nil:
		return cannotComplete
	case pid == 0 || pid == r.self:
		return invalidElement
	}
	return r.note(pid, call())
}

func (r *reader) note(pid int, status int32) int32 {
	switch {
	case status == success:
		r.refused.Store(false)
	case status == apiDisabled:
		if r.err = ErrNotTrusted; pid == r.screen.FrontPID() { // one odd process in the background must not stop everything
			r.refused.Store(true)
		}
	case status == cannotComplete && !r.alive(pid):
		return invalidElement
	case status == cannotComplete:
		r.err = host.ErrHung
	}
	return status
}

// fetch is send for a call that returns an object; nil if it fails.
func (r *reader) fetch(el cf.Ref, call func(into *cf.Ref) int32) (out cf.Ref) {
	if r.send(el, func() int32 { return call(&out) }) != success {
		return 0
	}
	return r.Own(out)
}

// get reads attributes in one message. It returns none of an element that is gone.
func (r *reader) get(el cf.Ref, names ...string) values {
	key := strings.Join(names, " ")
	if r.lists[key] == 0 {
		r.lists[key] = r.Strings(names...)
	}
	items := r.Items(r.fetch(el, func(into *cf.Ref) int32 { return r.c.Values(el, r.lists[key], 0, into) }))
	out := make(values, len(items))
	for i, item := range items[:min(len(items), len(names))] {
		// An attribute that cannot be read comes as a boxed error, or as null.
		switch status, failed := unbox[int32](r, item, boxError); {
		case r.Null(item):
		case !failed:
			out[names[i]] = item
		case status == invalidElement:
			return nil
		case status == cannotComplete && (names[i] == attrRole || names[i] == attrValue || names[i] == attrChildren):
			r.note(r.pid(el), status) // to go on would pass it off as empty
			return nil
		}
	}
	return out
}

// one reads one attribute.
func (r *reader) one(el cf.Ref, name string) cf.Ref { return r.get(el, name)[name] }

// link reads an attribute that is an element.
func (r *reader) link(v values, name string) cf.Ref {
	if r.TypeOf(v[name]) != r.element {
		return 0
	}
	return v[name]
}

// slice reads the start of an attribute that is a list.
func (r *reader) slice(el cf.Ref, name string, most int) []cf.Ref {
	return r.sliceFrom(el, name, 0, most)
}

func (r *reader) sliceFrom(el cf.Ref, name string, from, most int) []cf.Ref {
	return r.Items(r.fetch(el, func(into *cf.Ref) int32 { return r.c.Slice(el, r.String(name), from, most, into) }))
}

func (r *reader) count(el cf.Ref, name string) (n int) {
	r.send(el, func() int32 { return r.c.Count(el, r.String(name), &n) })
	return n
}

func (r *reader) settable(el cf.Ref, name string) (yes bool) {
	return r.send(el, func() int32 { return r.c.Settable(el, r.String(name), &yes) }) == success && yes
}

func (r *reader) offers(el cf.Ref, action string) bool {
	return slices.Contains(r.Texts(r.fetch(el, func(into *cf.Ref) int32 { return r.c.Actions(el, into) })), action)
}

func (r *reader) set(el cf.Ref, name string, value cf.Ref) int32 {
	return r.send(el, func() int32 { return r.c.Set(el, r.String(name), value) })
}

func (r *reader) perform(el cf.Ref, action string) int32 {
	return r.send(el, func() int32 { return r.c.Perform(el, r.String(action)) })
}

// hit asks an app what it has at a point. The system-wide element is never
// asked, since the point may be in a window of our own.
func (r *reader) hit(app cf.Ref, p host.Point) cf.Ref {
	return r.fetch(app, func(into *cf.Ref) int32 { return r.c.ElementAt(app, float32(p.X), float32(p.Y), into) })
}

func unbox[T any](r *reader, box cf.Ref, kind uint32) (v T, ok bool) {
	ok = r.TypeOf(box) == r.box && r.c.Unbox(box, kind, unsafe.Pointer(&v))
	return v, ok
}

func (r *reader) frame(v values) host.Rect {
	at, _ := unbox[objc.Point](r, v[attrPosition], boxPoint)
	size, _ := unbox[objc.Size](r, v[attrSize], boxSize)
	return rect(objc.Rect{X: at.X, Y: at.Y, W: size.W, H: size.H})
}

// rect rounds a frame. Some apps give infinite ones, which count as none.
func rect(f objc.Rect) host.Rect {
	if sum := math.Abs(f.X) + math.Abs(f.Y) + math.Abs(f.W) + math.Abs(f.H); math.IsNaN(sum) || sum > 1e9 {
		return host.Rect{}
	}
	return host.Rect{X: int(math.Round(f.X)), Y: int(math.Round(f.Y)), W: int(math.Round(f.W)), H: int(math.Round(f.H))}
}

// node is an element with the attributes that were read of it. Its role is empty if it is gone.
type node struct {
	el            cf.Ref
	role, subrole string
	frame         host.Rect
	values
}

// glance reads what places an element in its tree, and any more attributes.
func (r *reader) glance(el cf.Ref, more ...string) node {
	v := r.get(el, append([]string{attrRole, attrSubrole, attrPosition, attrSize}, more...)...)
	return node{el, r.Text(v[attrRole]), r.Text(v[attrSubrole]), r.frame(v), v}
}

// inspect reads all that describes an element. A native one's children are left
// out, since a table makes every row that it is asked for.
func (r *reader) inspect(el cf.Ref, web bool) node {
	names := []string{attrTitle, attrDescription, attrTitleElement, attrValue, attrPlaceholder, attrEnabled, attrFocused, attrSelected, attrExpanded}
	if web {
		return r.glance(el, append(names, attrChildren, attrDOMID, attrDOMClasses, attrHasPopup, attrRequired, attrURL)...)
	}
	return r.glance(el, append(names, attrIdentifier, attrMark)...)
}

// lineage returns an element and its ancestors below the app, innermost first.
func (r *reader) lineage(el cf.Ref) (line []node) {
	for el != 0 && len(line) < maxDepth {
		n := r.glance(el, attrParent)
		if n.role == "" || n.role == roleApplication {
			break
		}
		line, el = append(line, n), r.link(n.values, attrParent)
	}
	return line
}
