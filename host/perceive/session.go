package perceive

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/leap-app/leap/host"
)

const (
	// MaxEntries is the length at which a timeline stops growing.
	MaxEntries = 5000

	fuseEvery = 100 * time.Millisecond
	// settleAfter is how long after the next gesture began an entry may still change.
	settleAfter = time.Second
	// Stop waits this long after the last gesture for its effects, and up to
	// maxStopWait while it has shown none.
	minStopWait = 350 * time.Millisecond
	maxStopWait = 1500 * time.Millisecond
	// startWait is how long Start waits for windows other than the front one.
	startWait = 300 * time.Millisecond
	maxProbes = 200
)

// Desktop is the part of a host that perception needs. It cannot act.
type Desktop interface {
	host.Observer
	host.Reader
}

// Options configure a Session.
type Options struct {
	Rules   *Rules
	Folders []string // where to watch for written files
	// Own is Leap's own folder, whose files are no effect of anything.
	Own string
	// HideSecureKeys drops keys while a password field has the keyboard, as
	// macOS does, where the system itself does not.
	HideSecureKeys bool
	// Background is for watching that nobody reviews. It skips private windows,
	// withholds loose keys, card numbers and one-time codes, and reads nothing
	// while the person is away. It needs Rules.
	Background bool
	// Extra are more channels to merge into the timeline.
	Extra []host.Channel
	// Save is called whenever the timeline changes. Recent entries are revised
	// as their effects come in, so Change.From may point backwards. After an
	// error the same change is offered again.
	Save func(Change) error
	// Warn is told, once each, of things that the person should know at once.
	Warn func(text string)
}

// Change says that Entries replace all of the timeline from index From on.
type Change struct {
	From    int
	Entries []Entry
	// Erase says that what is replaced has turned out to hold a secret, and
	// must not stay recoverable.
	Erase bool
}

// Session is one recording.
type Session struct {
	desk   Desktop
	opts   Options
	ctx    context.Context
	cancel context.CancelFunc
	loops  sync.WaitGroup

	stackBell, sceneBell, probeBell, hoverBell, clipBell, fuseBell bell

	mu         sync.Mutex // guards the fields up to fusing
	past       history
	hands      gestures // those not yet settled
	probes     []probe
	reading    time.Time // the time of the event being probed; zero if none
	pointer    host.Point
	copiedAt   time.Time
	stirred    map[int]bool    // processes that changed since the last scenes
	used       map[uint64]bool // windows that have been in front
	paused     bool
	keysHidden bool
	inPassword bool
	hiddenAt   time.Time // when keys were hidden outside a password field
	lastInput  time.Time
	lastAction time.Time // of the last input other than typing
	lastStir   time.Time // of the last input of any kind
	broken     bool      // a channel was lost
	dirty      bool

	fusing  sync.Mutex // guards the rest
	settled *fuser
	saved   []Entry
	secrets int // how many the gate knew when saved was written
	warned  map[string]bool
}

// Start begins to record. It returns once every channel is live and the front
// window has been read, so that the very next click is understood.
func Start(desk Desktop, opts Options) (*Session, error) {
	s := &Session{
		desk: desk, opts: opts, stirred: map[int]bool{}, used: map[uint64]bool{}, warned: map[string]bool{},
		stackBell: newBell(), sceneBell: newBell(), probeBell: newBell(), hoverBell: newBell(), clipBell: newBell(), fuseBell: newBell(),
		past: history{ticking: map[string]bool{}}, settled: newFuser(opts.Rules), pointer: host.Point{X: -1, Y: -1}, lastInput: time.Now(), lastStir: time.Now(),
	}
	s.settled.background = opts.Background
	s.ctx, s.cancel = context.WithCancel(context.Background())
	channels := append([]host.Channel{desk.Changes(), desk.Copies(), desk.Input()}, opts.Extra...)
	if len(opts.Folders) > 0 {
		channels = append(channels, desk.Files(opts.Folders))
	}
	_, err := desk.Windows(s.ctx)
	for _, c := range channels {
		if err == nil {
			err = c.Start(s.ctx, s.take)
		}
	}
	if err != nil {
		s.cancel()
		return nil, err
	}
	s.look()
	_ = s.fuse(false) // to warn of an app with no elements before anything is done in it
	s.loop(s.stackBell, refreshEvery, s.readStack)
	s.loop(s.sceneBell, refreshEvery, s.readScenes)
	s.loop(s.probeBell, 0, s.readProbes)
	s.loop(s.hoverBell, 0, s.readHover)
	s.loop(s.clipBell, 0, s.readClipboard)
	s.loop(s.fuseBell, fuseEvery, func(context.Context) { _ = s.fuse(false) }) // fuse warns, and Stop returns the error
	return s, nil
}

// look reads everything afresh, waiting for the front window and briefly for the rest.
func (s *Session) look() {
	s.readStack(s.ctx)
	s.mu.Lock()
	windows := s.past.windowsAt(time.Now())
	s.mu.Unlock()
	var rest sync.WaitGroup
	rest.Go(func() {
		c, _ := s.desk.Clipboard(s.ctx) // needed only to tell whether a paste is a secret
		s.update(func() { s.past.clips = append(s.past.clips, clip{Clip: c}) })
	})
	for _, w := range windows {
		if !w.Active {
			rest.Go(func() { s.readScene(s.ctx, w, host.Scope{}) })
		}
	}
	if front, ok := host.Front(windows); ok {
		s.readScene(s.ctx, front, host.Scope{})
	}
	done := make(chan struct{})
	s.loops.Go(func() { rest.Wait(); close(done) })
	select {
	case <-done:
	case <-time.After(startWait):
	}
	s.update(func() {
		if front, ok := host.Front(windows); ok {
			el, _ := s.past.focusAt(front, time.Now())
			s.noteSecureField(reading{focus: true, at: time.Now(), el: el})
		}
	})
}

func (s *Session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.dirty = true
}

// take is where every channel's events come in. It only notes them: a slow app
// must never hold up a channel.
func (s *Session) take(e host.Event) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if e.Kind == host.KeysHidden || e.Kind == host.KeysShown {
		s.keysHidden, s.hiddenAt = e.Kind == host.KeysHidden, time.Time{}
		if s.keysHidden {
			s.hiddenAt = e.At
		}
	}
	if s.paused {
		return
	}
	switch e.Kind {
	case host.Focus, host.Value, host.Changed:
		if s.dozing() {
			return
		}
	case host.Lost:
		s.broken = true
	default:
		s.stir(e.At)
	}
	switch e.Kind {
	case host.PointerMove:
		s.pointer = e.Point
		s.past.addMove(e)
		s.hoverBell.ring()
		return
	case host.Focus, host.Value:
		s.queueProbe(e)
		fallthrough
	case host.Changed:
		s.stirred[e.PID] = true
	case host.Copied:
		s.copiedAt = e.At
		s.clipBell.ring()
	case host.FileWritten:
		if s.opts.Own != "" && strings.HasPrefix(e.Text, s.opts.Own+"/") {
			return
		}
		s.past.files = append(s.past.files, e)
	default:
		if e.Text == "" && !e.Key.Moves() {
			s.lastAction = e.At
		}
		if s.lastInput = e.At; e.Kind != host.KeyDown || !s.keysHidden {
			s.hands.add(e)
		}
	}
	s.dirty = true
	s.stackBell.ring()
	s.sceneBell.ring()
}

// queueProbe asks for an element of the front app to be read. s.mu must be held.
func (s *Session) queueProbe(e host.Event) {
	windows := s.past.windowsAt(e.At)
	i := slices.IndexFunc(windows, func(w host.Window) bool { return w.PID == e.PID })
	if i < 0 || s.opts.Rules.level(windows[i], "") >= Opaque || e.Kind == host.Value && !windows[i].Active && !windows[i].Bounds.Has(s.pointer) {
		return
	}
	waiting := slices.ContainsFunc(s.probes, func(p probe) bool { return p.event.Ref == e.Ref && p.changed })
	if e.Kind == host.Focus || !waiting && len(s.probes) < maxProbes {
		s.probes = append(s.probes, probe{e, e.Kind == host.Focus, e.Kind == host.Value})
		s.probeBell.ring()
	}
}

// Pause stops all watching until Resume, and marks the gap.
func (s *Session) Pause() {
	s.update(func() {
		if !s.paused {
			s.paused = true
			s.hands.add(host.Event{Kind: host.Lost, At: time.Now(), Text: pausedGap})
		}
	})
	_ = s.fuse(false)
}

const pausedGap = "teaching was paused"

// Resume ends a pause.
func (s *Session) Resume() {
	if s.Paused() {
		s.look()
		s.update(func() { s.paused, s.lastInput = false, time.Now() })
	}
}

// Paused reports whether the session is paused.
func (s *Session) Paused() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.paused
}

// LastInput returns when the person last clicked or typed, or the session began.
func (s *Session) LastInput() time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lastInput
}

// Broken reports whether a channel has been lost since the session began.
func (s *Session) Broken() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.broken
}

// Halt ends the session at once, with what it has seen.
func (s *Session) Halt() {
	s.update(func() { s.paused = true })
	_, _ = s.Stop() // Save has had the timeline, and has seen any error
}

// Flush waits for the effects of the last action, and saves the timeline as far as it goes.
func (s *Session) Flush() {
	for began := time.Now(); !s.Paused(); {
		_ = s.fuse(false)
		s.fusing.Lock()
		last, _ := lastWhere(s.saved, func(e Entry) bool { return e.Kind != Switch && e.Kind != Gap })
		s.fusing.Unlock()
		waited := time.Since(last.At)
		if waited >= maxStopWait || waited >= minStopWait && (last.Kind == Set || slices.ContainsFunc(last.Effects, isOutcome)) {
			s.readStack(s.ctx)
			s.readScenes(s.ctx)
			break
		}
		if time.Sleep(fuseEvery / 2); s.opts.Background && time.Since(began) > maxStopWait { // the person works on
			break
		}
	}
	_ = s.fuse(false)
}

// Stop is Flush, and then ends the session and returns its timeline. The
// timeline is whole even if the error says it was not saved.
func (s *Session) Stop() ([]Entry, error) {
	s.Flush()
	s.cancel()
	s.loops.Wait()
	s.update(func() { s.paused, s.probes, s.reading = true, nil, time.Time{} })
	err := s.fuse(true)
	return s.saved, err
}
