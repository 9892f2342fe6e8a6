package host

import (
	"context"
	"sync"
)

// Fanout lets several listeners share one system-wide source of events. It is
// a Channel; back ends build theirs from it.
type Fanout struct {
	// Open starts the source when the first listener comes, and returns once it
	// is live. Its context ends when the last listener leaves. May be nil.
	Open func(ctx context.Context) error

	opening   sync.Mutex // serialises Start and the leaving of a listener
	stop      context.CancelFunc
	mu        sync.Mutex // guards listeners
	listeners map[*func(Event)]bool
}

// Start implements Channel.
func (f *Fanout) Start(ctx context.Context, emit func(Event)) error {
	f.opening.Lock()
	defer f.opening.Unlock()
	if f.stop == nil && f.Open != nil {
		source, stop := context.WithCancel(context.Background())
		if err := f.Open(source); err != nil {
			stop()
			return err
		}
		f.stop = stop
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.listeners == nil {
		f.listeners = map[*func(Event)]bool{}
	}
	f.listeners[&emit] = true
	context.AfterFunc(ctx, func() { f.leave(&emit) })
	return nil
}

func (f *Fanout) leave(emit *func(Event)) {
	f.opening.Lock()
	defer f.opening.Unlock()
	f.mu.Lock()
	delete(f.listeners, emit)
	last := len(f.listeners) == 0
	f.mu.Unlock()
	if last && f.stop != nil {
		f.stop()
		f.stop = nil
	}
}

// Emit passes an event to every listener.
func (f *Fanout) Emit(e Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for emit := range f.listeners {
		(*emit)(e)
	}
}
