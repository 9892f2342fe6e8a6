package input

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

// hotkeys are changed only on the main thread.
type hotkeys struct {
	handler       uintptr
	stopFollowing context.CancelFunc

	mu   sync.Mutex // lets other threads read held, and the strokes in it
	held []*hotkey
}

type hotkey struct {
	id      uint32
	key     host.Key
	pressed func()
	stroke  stroke
	ref     uintptr // 0 while a change of layout has left it without a place
}

func (h *hotkeys) list() []*hotkey {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.held)
}

func (d *Device) isHotkey(s stroke) bool {
	d.hotkeys.mu.Lock()
	defer d.hotkeys.mu.Unlock()
	return slices.ContainsFunc(d.hotkeys.held, func(h *hotkey) bool { return h.ref != 0 && h.stroke == s })
}

// Hotkey implements host.Catcher. pressed runs on the main thread.
func (d *Device) Hotkey(k host.Key, pressed func()) (release func(), err error) {
	if mods, _ := k.Split(); mods&(host.Mod|host.Ctrl) == 0 { // some versions of macOS refuse Option alone
		return nil, errors.Join(k.Validate(), errors.New("a hotkey needs Command or Control; add mod or ctrl to it"))
	}
	h := &hotkey{id: d.lastID.Add(1), key: k, pressed: pressed}
	err = context.Canceled
	d.main(func(s *cf.Scope) {
		if d.life.Err() != nil {
			return
		}
		if err = d.register(s, h, d.readLayout(s)); err != nil {
			return
		}
		if d.hotkeys.handler == 0 {
			if status := d.c.InstallHandler(d.c.EventTarget(), d.hotkeyCallback, 1, &eventTypeSpec{Class: classKeyboard, Kind: hotKeyPressed}, 0, &d.hotkeys.handler); status != 0 {
				d.unregister(h)
				err = fmt.Errorf("macOS does not let Leap hear hotkeys (error %d); quit Leap and open it again", status)
				return
			}
			var ctx context.Context
			ctx, d.hotkeys.stopFollowing = context.WithCancel(d.life)
			go d.followLayout(ctx)
		}
		d.hotkeys.mu.Lock()
		defer d.hotkeys.mu.Unlock()
		d.hotkeys.held = append(d.hotkeys.held, h)
	})
	if err != nil {
		return nil, err
	}
	return func() { d.dropHotkeys(func(o *hotkey) bool { return o == h }) }, nil
}

// signature tells this Device's hotkeys from those of others in the process.
func (d *Device) signature() uint32 { return uint32(d.tag) }

func (d *Device) register(s *cf.Scope, h *hotkey, l *layout) error {
	at, err := l.stroke(h.key)
	if err != nil {
		return err
	}
	var mods uint32
	for _, m := range modifiers() {
		if at.mods&m.mod != 0 {
			mods |= m.carbon
		}
	}
	var ref uintptr
	status := int32(hotKeyExists)
	if !d.systemKeys(s)[at] {
		status = d.c.Register(uint32(at.code), mods, hotKeyID{Signature: d.signature(), ID: h.id}, d.c.EventTarget(), hotKeyExclusive, &ref)
	}
	switch status {
	case 0:
		d.hotkeys.mu.Lock()
		defer d.hotkeys.mu.Unlock()
		h.stroke, h.ref = at, ref
		return nil
	case hotKeyExists:
		return host.ErrTaken
	}
	return fmt.Errorf("macOS refused the hotkey %s (error %d); choose another", h.key.Pretty(), status)
}

// systemKeys returns the shortcuts that macOS takes before any app. One of them can be registered, but is never heard.
func (d *Device) systemKeys(s *cf.Scope) map[stroke]bool {
	keys := map[stroke]bool{{keyTab, host.Mod}: true, {keyTab, host.Mod | host.Shift}: true} // the app switcher is in no list
	var all cf.Ref
	if d.c.SystemHotkeys(&all) != 0 {
		return keys
	}
	for _, entry := range s.Items(s.Own(all)) {
		field := func(name string) int { return s.Int(s.Lookup(entry, s.String(name))) }
		at := stroke{code: uint16(field(systemKeyCode))}
		for _, m := range modifiers() {
			if uint32(field(systemKeyMods))&m.carbon != 0 {
				at.mods |= m.mod
			}
		}
		// Those with the Fn key are told from plain ones only on keys that always have its flag.
		if field(systemKeyEnabled) == 1 && at.mods&(host.Mod|host.Ctrl) != 0 && (field(systemKeyMods)&carbonFn == 0 || at.code > keyLowLine) {
			keys[at] = true
		}
	}
	return keys
}

func (d *Device) unregister(h *hotkey) {
	if h.ref != 0 {
		d.c.Unregister(h.ref)
	}
	d.hotkeys.mu.Lock()
	defer d.hotkeys.mu.Unlock()
	h.ref = 0
}

// moveHotkeys registers anew those whose letter the layout has moved: the system knows only positions.
func (d *Device) moveHotkeys(s *cf.Scope, l *layout) {
	held := d.hotkeys.list()
	for _, h := range held {
		if at, err := l.stroke(h.key); err == nil && at != h.stroke {
			d.unregister(h)
		}
	}
	for _, h := range held {
		if h.ref == 0 {
			_ = d.register(s, h, l) // Unplaced tells, and the next round tries again
		}
	}
}

// Unplaced lists the hotkeys whose position in the present layout is taken.
func (d *Device) Unplaced() (keys []host.Key) {
	d.hotkeys.mu.Lock()
	defer d.hotkeys.mu.Unlock()
	for _, h := range d.hotkeys.held {
		if h.ref == 0 {
			keys = append(keys, h.key)
		}
	}
	return keys
}

func (d *Device) dropHotkeys(which func(*hotkey) bool) {
	if !slices.ContainsFunc(d.hotkeys.list(), which) {
		return
	}
	d.onMain(func() {
		kept := slices.DeleteFunc(d.hotkeys.list(), func(h *hotkey) bool {
			if which(h) {
				d.unregister(h)
			}
			return which(h)
		})
		if len(kept) == 0 && d.hotkeys.handler != 0 {
			d.c.RemoveHandler(d.hotkeys.handler)
			d.hotkeys.stopFollowing()
			d.hotkeys.handler = 0
		}
		d.hotkeys.mu.Lock()
		defer d.hotkeys.mu.Unlock()
		d.hotkeys.held = kept
	})
}

// hotkeyPressed is the handler's callback. The system sends no repeats.
func (d *Device) hotkeyPressed(_, event, _ uintptr) int32 {
	var id hotKeyID
	if d.c.Parameter(event, directObject, typeHotKeyID, nil, uint(unsafe.Sizeof(id)), nil, &id) == 0 && id.Signature == d.signature() {
		for _, h := range d.hotkeys.list() {
			if h.id == id.ID {
				h.pressed()
				return 0
			}
		}
	}
	return notHandled
}
