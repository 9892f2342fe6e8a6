package ax

import (
	"container/list"
	"errors"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

const (
	maxRefs = 2 * maxNodes
	refLife = 30 * time.Minute // since an element was last seen or used
)

// errForgotten is not host.ErrGone: the element may be there still, and callers
// skip their checks of what is gone.
var errForgotten = errors.New("the element was last seen too long ago; run again")

// refs names elements. The system makes a new object each time it mentions an
// element, so they are told apart by equality. A name is never used again.
type refs struct {
	lib *cf.Lib

	mu     sync.Mutex
	last   int
	byName map[host.Ref]*list.Element
	byHash map[uint][]*list.Element
	order  list.List // of *entry, the longest unused first
	closed bool
}

type entry struct {
	name host.Ref
	el   cf.Ref // retained
	hash uint
	used time.Time
}

// name returns an element's Ref. It sends no message.
func (t *refs) name(el cf.Ref) host.Ref {
	hash := t.lib.Hash(el)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, item := range t.byHash[hash] {
		if t.lib.Equal(item.Value.(*entry).el, el) {
			return t.touch(item).name
		}
	}
	t.last++
	name := host.Ref(strconv.Itoa(t.last))
	if t.closed {
		return name
	}
	if t.byName == nil {
		t.byName, t.byHash = map[host.Ref]*list.Element{}, map[uint][]*list.Element{}
	}
	item := t.order.PushBack(&entry{name, t.lib.Retain(el), hash, time.Now()})
	t.byName[name], t.byHash[hash] = item, append(t.byHash[hash], item)
	if t.order.Len() > maxRefs {
		t.dropOldest()
	}
	return name
}

func (t *refs) touch(item *list.Element) *entry {
	t.order.MoveToBack(item)
	e := item.Value.(*entry)
	e.used = time.Now()
	return e
}

// take returns the element with a name, which the caller must release.
func (t *refs) take(name host.Ref) (cf.Ref, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if item := t.byName[name]; item != nil {
		return t.lib.Retain(t.touch(item).el), nil
	}
	if n, _ := strconv.Atoi(string(name)); n > 0 && n <= t.last {
		return 0, errForgotten
	}
	return 0, host.ErrGone
}

func (t *refs) dropOldest() {
	item := t.order.Front()
	e := t.order.Remove(item).(*entry)
	delete(t.byName, e.name)
	if t.byHash[e.hash] = slices.DeleteFunc(t.byHash[e.hash], func(o *list.Element) bool { return o == item }); len(t.byHash[e.hash]) == 0 {
		delete(t.byHash, e.hash)
	}
	t.lib.Release(e.el)
}

// expire releases what has not been used since a time.
func (t *refs) expire(since time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.order.Len() > 0 && t.order.Front().Value.(*entry).used.Before(since) {
		t.dropOldest()
	}
}

func (t *refs) close() {
	t.mu.Lock()
	defer t.mu.Unlock()
	for t.closed = true; t.order.Len() > 0; {
		t.dropOldest()
	}
}
