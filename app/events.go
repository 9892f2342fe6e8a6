package app

import (
	"context"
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
}

func (b *broker) publish(e api.Event) {
	b.mu.Lock()
	defer b.mu.Unlock()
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
