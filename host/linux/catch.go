//go:build linux

package linux

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/jezek/xgb/xproto"

	"github.com/leap-app/leap/host"
)

// Catcher implements host.Catcher with passive grabs, over a connection of its
// own: if the process hangs or dies, the server lets go of them. X does not say
// who sent a key, so whoever acts must keep from pressing a caught one.
type Catcher struct {
	x *display

	mu       sync.Mutex
	grabs    []*grab
	down     map[xproto.Keycode]bool
	released map[xproto.Keycode]xproto.Timestamp
}

type grab struct {
	key     host.Key
	code    xproto.Keycode
	mask    uint16
	pressed func(host.Key)
}

// lockMasks are the states of Caps Lock and Num Lock, each of which needs a grab of its own.
func lockMasks() []uint16 {
	return []uint16{0, xproto.ModMaskLock, maskNumLock, xproto.ModMaskLock | maskNumLock}
}

// OpenCatcher connects to the display. It catches nothing yet.
func OpenCatcher() (*Catcher, error) {
	if os.Getenv("DISPLAY") == "" {
		return nil, errors.New("there is no display")
	}
	conn, err := xgb.NewConn()
	if err != nil {
		return nil, fmt.Errorf("the display cannot be opened (%w)", err)
	}
	c := &Catcher{x: &display{conn: conn, root: xproto.Setup(conn).DefaultScreen(conn).Root},
		down: map[xproto.Keycode]bool{}, released: map[xproto.Keycode]xproto.Timestamp{}}
	go c.dispatch()
	return c, nil
}

// Hotkey implements host.Catcher.
func (c *Catcher) Hotkey(k host.Key, pressed func()) (func(), error) {
	return c.Swallow([]host.Key{k}, func(host.Key) { pressed() })
}

// Swallow implements host.Catcher.
func (c *Catcher) Swallow(keys []host.Key, pressed func(host.Key)) (func(), error) {
	var mine []*grab
	release := sync.OnceFunc(func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, g := range mine {
			c.ungrab(g)
		}
		c.grabs = slices.DeleteFunc(c.grabs, func(g *grab) bool { return slices.Contains(mine, g) })
	})
	m, err := c.x.loadKeymap()
	c.mu.Lock()
	for _, k := range keys {
		if g := (&grab{key: k, pressed: pressed}); err == nil {
			if err = c.grab(m, g); err == nil {
				mine, c.grabs = append(mine, g), append(c.grabs, g)
			}
		}
	}
	c.mu.Unlock()
	if err != nil {
		release()
		return nil, err
	}
	return release, nil
}

// grab asks the server for a key. c.mu must be held.
func (c *Catcher) grab(m *keymap, g *grab) error {
	chord, err := m.pressing(g.key, 0)
	if err != nil {
		return err
	}
	code, mask := xproto.Keycode(chord[len(chord)-1]), uint16(0)
	for sym, bit := range map[xproto.Keysym]uint16{symControl: xproto.ModMaskControl, symShift: xproto.ModMaskShift, symAlt: maskAlt, symSuper: maskSuper, symAltGr: maskAltGr} {
		if slices.Contains(chord, m.find(sym, 0)) {
			mask |= bit
		}
	}
	if slices.ContainsFunc(c.grabs, func(other *grab) bool { return other.code == code && other.mask == mask }) {
		return host.ErrTaken
	}
	if c.isDown(code) && !c.down[code] {
		c.down[code] = true
		go c.awaitUp(code)
	}
	g.code, g.mask = code, mask
	for _, lock := range lockMasks() {
		if xproto.GrabKeyChecked(c.x.conn, false, c.x.root, mask|lock, code, xproto.GrabModeAsync, xproto.GrabModeAsync).Check() != nil {
			c.ungrab(g)
			return host.ErrTaken
		}
	}
	return nil
}

func (c *Catcher) ungrab(g *grab) {
	for _, lock := range lockMasks() {
		if g.code != 0 { // which would mean any key
			_ = xproto.UngrabKeyChecked(c.x.conn, g.code, c.x.root, g.mask|lock).Check() // without a display there is no grab
		}
	}
	g.code = 0
}

func (c *Catcher) isDown(code xproto.Keycode) bool {
	r, err := xproto.QueryKeymap(c.x.conn).Reply()
	return err == nil && r.Keys[code/8]&(1<<(code%8)) != 0
}

// awaitUp notes the release of a key that was down before it was grabbed, of which no event tells.
func (c *Catcher) awaitUp(code xproto.Keycode) {
	for c.isDown(code) {
		time.Sleep(10 * time.Millisecond)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.down[code] = false
}

func (c *Catcher) dispatch() {
	for {
		ev, err := c.x.conn.WaitForEvent()
		if ev == nil && err == nil {
			return
		}
		if g := c.take(ev); g != nil {
			g.pressed(g.key)
		}
	}
}

// take follows the keyboard, and returns the grab whose key has been freshly pressed, if any.
func (c *Catcher) take(ev xgb.Event) *grab {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch ev := ev.(type) {
	case xproto.KeyReleaseEvent:
		c.released[ev.Detail] = ev.Time
	case xproto.KeyPressEvent:
		const modifiers = 0xff &^ (xproto.ModMaskLock | maskNumLock)
		repeats := c.down[ev.Detail] || c.released[ev.Detail] == ev.Time // a repeat is a release and a press at one time
		if i := slices.IndexFunc(c.grabs, func(g *grab) bool { return g.code == ev.Detail && g.mask == ev.State&modifiers }); i >= 0 && !repeats {
			return c.grabs[i]
		}
	case xproto.MappingNotifyEvent:
		m, err := c.x.loadKeymap()
		for _, g := range c.grabs {
			if err != nil {
				break
			}
			if chord, err := m.pressing(g.key, 0); err == nil && xproto.Keycode(chord[len(chord)-1]) != g.code {
				c.ungrab(g)
				_ = c.grab(m, g) // in this layout another app may have it
			}
		}
	}
	return nil
}
