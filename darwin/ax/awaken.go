package ax

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/host"
)

const (
	// treeDelay is how long a browser may take to build its tree. Chromium waits two seconds before it begins.
	treeDelay = 4 * time.Second
	// restAfter is how long after its last scene a browser is let go, since its windows move slowly until then.
	restAfter = 10 * time.Minute
)

// awakening is what was done to make an app show its web content.
type awakening struct {
	lastScene time.Time // zero if it has not been asked
	due       time.Time // by when its page must show
	switched  string    // the attribute to switch off again, if any
}

// wantsEnhanced reports whether an app is a browser that waits for a screen reader's flag.
// Other apps change their behaviour under it, and are left alone.
func wantsEnhanced(id string) bool {
	return slices.ContainsFunc(strings.Fields("com.google.chrome org.chromium. com.microsoft.edgemac com.brave.browser com.vivaldi. "+
		"com.operasoftware. company.thebrowser. org.mozilla.firefox"), func(prefix string) bool { return strings.HasPrefix(id, prefix) })
}

// awaken asks Chromium and Electron for their trees, and returns until when a missing page is worth waiting for.
func (r *reader) awaken(w host.Window) time.Time {
	var state awakening
	r.about(w.PID, func(a *app) { state, a.lastScene = a.awakening, time.Now() })
	if !state.lastScene.IsZero() {
		return state.due
	}
	name, el := attrManual, r.app(w.PID)
	if wantsEnhanced(w.App.ID) {
		name = attrEnhanced
	}
	// One that is on already is someone else's, such as VoiceOver's. Chromium answers with an error even as it obeys.
	if !r.True(r.one(el, name)) && (r.set(el, name, r.Bool(true)) == success || name == attrEnhanced) {
		state.switched, state.due = name, time.Now().Add(treeDelay)
	}
	r.about(w.PID, func(a *app) {
		if a.due, a.switched = state.due, state.switched; r.err != nil {
			a.awakening = awakening{}
		}
	})
	return state.due
}

// rest switches off what awaken switched on, in the apps that have not been read for a while.
func (c *Client) rest(idle time.Duration) {
	switched := map[int]string{}
	c.mu.Lock()
	for pid, a := range c.apps {
		if time.Since(a.lastScene) >= idle {
			if a.switched != "" {
				switched[pid] = a.switched
			}
			a.awakening = awakening{}
		}
	}
	c.mu.Unlock()
	for pid, name := range switched {
		_ = c.with(context.Background(), func(r *reader) error { return outcome(r.set(r.app(pid), name, r.Bool(false))) }) // it may have quit
	}
}
