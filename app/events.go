package app

import (
	"context"
	"slices"
	"sync"

	"github.com/leap-app/leap/app/api"
)

// backlog is how many events a listener may fall behind.
const backlog = 2048

// broker hands events to listeners without ever waiting for one. A listener
// that falls behind loses the newest, and gets one Overrun in their place.
type broker struct {
	mu        sync.Mutex
	listeners map[chan api.Event]bool
	taps      []*func(api.Event)
}

func (b *broker) publish(e api.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, tap := range b.taps {
		(*tap)(e)
	}
	for ch := range b.listeners {
		switch room := cap(ch) - len(ch); {
		case room > 1:
			ch <- e
		case room == 1:
			ch <- api.Event{Kind: api.Overrun}
		}
	}
}

// Events returns all that happens from now until ctx ends, when the channel is closed.
func (a *App) Events(ctx context.Context) <-chan api.Event {
	b, ch := &a.events, make(chan api.Event, backlog)
	ch <- api.Event{Kind: api.Listening}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.listeners == nil {
		b.listeners = map[chan api.Event]bool{}
	}
	b.listeners[ch] = true
	context.AfterFunc(ctx, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		delete(b.listeners, ch)
		close(ch)
	})
	return ch
}

// tap has f called with every event until untap is, in order and with none dropped. f must not block.
func (b *broker) tap(f func(api.Event)) (untap func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.taps = append(b.taps, &f)
	return func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.taps = slices.DeleteFunc(b.taps, func(other *func(api.Event)) bool { return other == &f })
	}
}

// outbox hands events to one listener, who must read to the end. It drops none, and never makes the sender wait.
type outbox struct {
	events chan api.Event
	bell   chan struct{}

	mu     sync.Mutex
	queue  []api.Event
	closed bool
}

func newOutbox() *outbox {
	o := &outbox{events: make(chan api.Event), bell: make(chan struct{}, 1)}
	go func() {
		defer close(o.events)
		for closed := false; !closed; {
			<-o.bell
			o.mu.Lock()
			queue := o.queue
			o.queue, closed = nil, o.closed
			o.mu.Unlock()
			for _, e := range queue {
				o.events <- e
			}
		}
	}()
	return o
}

func (o *outbox) put(e api.Event) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.queue = append(o.queue, e)
	ring(o.bell)
}

func (o *outbox) close() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.closed = true
	ring(o.bell)
}
