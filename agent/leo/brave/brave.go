// Package brave asks Brave Leo, through the debugging port of the person's
// browser, and Brave's search pages, in a headless browser of its own. It reads
// only the pages of tabs that it opened, and connects only to loopback.
package brave

import (
	"context"
	"sync"
	"time"

	"github.com/leap-app/leap/agent/tools"
)

const maxSearches = 2 // at once; each is a browser

// Driver runs one chat and a few searches at a time. The rest wait. The zero value is ready.
type Driver struct {
	once            sync.Once
	chats, searches chan struct{}
	pace            pace
}

// Browser says which browser to use, and how.
type Browser struct {
	// Workspace gives the environment in which the browser is found and started.
	Workspace tools.Workspace
	// Path is the executable. If it is empty, the usual places are tried.
	Path string
	// Pages is the file that overrides the built-in addresses and selectors. It need not exist.
	Pages string

	// The rest is for Ask alone.

	Port int
	// Profile is the name of a profile, or the full path of a user data folder.
	Profile string
	// Agree is asked before the browser is started, or restarted, with its port open. An error is a refusal.
	Agree func(ctx context.Context, restart bool) error
}

// pace is how long things may take.
type pace struct {
	poll     time.Duration // between looks at a page
	settle   time.Duration // without change, after the page has said that it is done
	patience time.Duration // without change, when the page has not said so or the closing marker is missing
	appear   time.Duration // for a browser or an element
	silence  time.Duration // for the first sign of an answer
	menu     time.Duration // for the model's entry
	reply    time.Duration // for the whole reply to one message

	quick, deep search
}

// search is how long a search may take, and how long its answer must be still.
type search struct{ limit, still time.Duration }

func (d *Driver) prepare() {
	d.once.Do(func() {
		d.chats, d.searches = make(chan struct{}, 1), make(chan struct{}, maxSearches)
		if d.pace == (pace{}) {
			d.pace = pace{
				poll: 200 * time.Millisecond, settle: 600 * time.Millisecond, patience: 6 * time.Second,
				appear: 30 * time.Second, silence: 30 * time.Second, menu: 3 * time.Second, reply: 10 * time.Minute,
				quick: search{time.Minute, 3 * time.Second}, deep: search{6 * time.Minute, 10 * time.Second},
			}
		}
	})
}

// enter waits for a free slot.
func enter(ctx context.Context, slots chan struct{}) (leave func(), err error) {
	select {
	case slots <- struct{}{}:
		return func() { <-slots }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// until calls done until it reports true or fails. It returns false if limit passes first.
// It rests at least as long as done took, so that reading a large page leaves the page time to draw.
func (p pace) until(ctx context.Context, limit time.Duration, done func() (bool, error)) (bool, error) {
	for end := time.Now().Add(limit); ; {
		began := time.Now()
		if ok, err := done(); ok || err != nil || time.Now().After(end) {
			return ok && err == nil, err
		}
		select {
		case <-time.After(max(p.poll, min(time.Since(began), time.Second))):
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
}

// stillness measures how long something has been seen unchanged.
type stillness struct {
	last  string
	since time.Time
}

// see returns zero if the text differs from the last one, or if the page is busy.
func (s *stillness) see(text string, busy bool) time.Duration {
	switch {
	case busy:
		s.since = time.Time{}
	case text != s.last || s.since.IsZero():
		s.last, s.since = text, time.Now()
	default:
		return time.Since(s.since)
	}
	return 0
}
