package cf

import (
	"runtime"
	"sync"
	"time"
)

// Loop is a run loop on a thread of its own, so that nothing else can delay its sources.
type Loop struct {
	lib        *Lib
	ref        Ref
	added      chan struct{} // holds one
	stop, done chan struct{}

	mu    sync.Mutex
	spent []Ref
}

// StartLoop starts a run loop, which must be stopped.
func (l *Lib) StartLoop() *Loop {
	loop := &Loop{lib: l, added: make(chan struct{}, 1), stop: make(chan struct{}), done: make(chan struct{})}
	ready := make(chan struct{})
	go func() {
		runtime.LockOSThread() // never unlocked: the thread ends with its run loop
		defer close(loop.done)
		loop.ref = l.Retain(l.c.CurrentLoop())
		close(ready)
		for {
			const drainEvery = 10 // seconds
			var result int32
			l.Pool(func() { result = l.c.RunLoop(l.c.DefaultMode, drainEvery, false) })
			if loop.sweep(); result == runFinished {
				select { // with no sources it would return at once, again and again
				case <-loop.added:
				case <-loop.stop:
				}
			}
			select {
			case <-loop.stop:
				return
			default:
			}
		}
	}()
	<-ready
	return loop
}

// Add makes the loop serve a source.
func (l *Loop) Add(source Ref) {
	l.lib.c.AddSource(l.ref, source, l.lib.c.DefaultMode)
	l.lib.c.WakeLoop(l.ref)
	select {
	case l.added <- struct{}{}:
	default:
	}
}

// Remove is the reverse of Add. It takes over a share in the source's owner,
// and releases that on the loop's thread, where no callback can be using it.
func (l *Loop) Remove(source, owner Ref) {
	l.lib.c.RemoveSource(l.ref, source, l.lib.c.DefaultMode)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spent = append(l.spent, owner)
}

func (l *Loop) sweep() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, owner := range l.spent {
		l.lib.Release(owner)
	}
	l.spent = nil
}

// Stop returns once no callback of the loop is running. Call it once, and not from a callback.
func (l *Loop) Stop() {
	close(l.stop)
	for {
		l.lib.c.StopLoop(l.ref) // a loop that is between two runs does not hear it
		select {
		case <-l.done:
			l.sweep()
			l.lib.Release(l.ref)
			return
		case <-time.After(5 * time.Millisecond):
		}
	}
}
