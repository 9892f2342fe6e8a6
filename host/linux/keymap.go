//go:build linux

package linux

import (
	"fmt"
	"slices"
	"unicode"

	"github.com/jezek/xgb/xproto"

	"github.com/leap-app/leap/host"
)

const (
	symShift   = 0xffe1
	symControl = 0xffe3
	symCaps    = 0xffe5
	symAlt     = 0xffe9
	symSuper   = 0xffeb
	symAltGr   = 0xfe03
	symF1      = 0xffbe
	unicodeSym = 0x01000000

	maskAlt     = xproto.ModMask1
	maskNumLock = xproto.ModMask2
	maskSuper   = xproto.ModMask4
	maskAltGr   = xproto.ModMask5
	groupShift  = 13 // where a state mask keeps the layout in use
)

type namedSym struct {
	sym  xproto.Keysym
	name string
}

// namedSyms lists the keys that have a name in host.Key, main keys first.
func namedSyms() []namedSym {
	named := []namedSym{
		{0xff0d, "return"}, {0xff09, "tab"}, {0xff1b, "escape"}, {' ', "space"}, {0xff08, "backspace"}, {0xffff, "delete"},
		{0xff63, "insert"}, {0xff50, "home"}, {0xff51, "left"}, {0xff52, "up"}, {0xff53, "right"}, {0xff54, "down"},
		{0xff55, "pageup"}, {0xff56, "pagedown"}, {0xff57, "end"}, {0xff67, "menu"},
		{0xff8d, "return"}, {0xff0a, "return"}, {0xfe20, "tab"}, {0xff9f, "delete"}, {0xff95, "home"}, {0xff96, "left"}, {0xff97, "up"},
		{0xff98, "right"}, {0xff99, "down"}, {0xff9a, "pageup"}, {0xff9b, "pagedown"}, {0xff9c, "end"},
	}
	for i := range xproto.Keysym(12) {
		named = append(named, namedSym{symF1 + i, fmt.Sprintf("f%d", i+1)})
	}
	return named
}

// keymap is the keyboard layout as the core protocol gives it. Each keycode has
// the columns: layout 1 plain and shifted, layout 2 plain and shifted, then
// layout 1 with AltGr, plain and shifted.
type keymap struct {
	syms [256][]xproto.Keysym
	// spare keycodes have been seen with no symbol. Tools borrow them for one
	// character at a time, faster than the map can be read.
	spare [256]bool
}

func (d *display) loadKeymap() (*keymap, error) {
	setup := xproto.Setup(d.conn)
	r, err := xproto.GetKeyboardMapping(d.conn, setup.MinKeycode, byte(setup.MaxKeycode-setup.MinKeycode+1)).Reply()
	if err != nil {
		return nil, fmt.Errorf("reading the keyboard layout: %w", err)
	}
	m := &keymap{}
	if old := d.keys.Load(); old != nil {
		m.spare = old.spare
	}
	code := int(setup.MinKeycode)
	for syms := range slices.Chunk(r.Keysyms, int(r.KeysymsPerKeycode)) {
		m.syms[code], m.spare[code] = syms, m.spare[code] || syms[0] == 0
		code++
	}
	d.keys.Store(m)
	return m, nil
}

func (m *keymap) at(code byte, column int) xproto.Keysym {
	if column < len(m.syms[code]) {
		return m.syms[code][column]
	}
	return 0
}

// base returns the first column of the layout that a state mask selects, or -1
// for the third and fourth layouts, which have no fixed columns.
func base(state uint16) int {
	return []int{0, 2, -1, -1}[state>>groupShift&3]
}

func symRune(sym xproto.Keysym) rune {
	switch {
	case sym >= ' ' && sym <= '~', sym >= 0xa0 && sym <= 0xff:
		return rune(sym)
	case sym >= 0xffaa && sym <= 0xffb9, sym == 0xffbd: // the keypad
		return rune(sym & 0x7f)
	case sym > unicodeSym+0xff && sym <= unicodeSym+unicode.MaxRune:
		return rune(sym - unicodeSym)
	}
	return 0
}

// decode says which key was pressed and what it types. Both are empty for a
// modifier and for keys that Leap has no name for.
func (m *keymap) decode(code byte, state uint16) (host.Key, string) {
	var mods host.Mods
	for mask, mod := range map[uint16]host.Mods{xproto.ModMaskControl: host.Mod, maskAlt: host.Alt, maskSuper: host.Super, xproto.ModMaskShift: host.Shift} {
		if state&mask != 0 {
			mods |= mod
		}
	}
	sym := m.at(code, 0)
	if keypad := m.at(code, 1); state&maskNumLock != 0 && keypad >= 0xffac && keypad <= 0xffb9 {
		sym = keypad
	}
	if m.spare[code] {
		return "", host.UnknownText
	}
	shortcut := mods&^host.Shift != 0
	for _, n := range namedSyms() {
		if n.sym == sym && n.name == "space" && !shortcut {
			return host.Space, " "
		} else if n.sym == sym {
			return host.NewKey(mods, n.name), ""
		}
	}
	if dead := sym >= 0xfe50 && sym <= 0xfe93; sym >= 0xfe00 && sym <= 0xffff && !dead && symRune(sym) == 0 || sym > unicodeSym+unicode.MaxRune {
		return "", ""
	}
	if shortcut { // apps match shortcuts against a Latin layout, whichever is in use
		for _, column := range []int{max(base(state), 0), 0, 2} {
			if r := symRune(m.at(code, column)); r == 'u' && mods == host.Mod|host.Shift {
				return "", host.UnknownText // starts a code point; see spell
			} else if r != 0 && r < 0x250 {
				return host.NewKey(mods, string(unicode.ToLower(r))), ""
			}
		}
		return "", ""
	}
	if sym < 0xff00 || sym > 0xffff {
		column := base(state)
		if column < 0 || column > 0 && state&maskAltGr != 0 {
			return "", host.UnknownText
		}
		if state&maskAltGr != 0 {
			column = 4
		}
		sym = m.at(code, column+int(state&xproto.ModMaskShift))
	}
	r := symRune(sym)
	switch {
	case r == 0:
		return "", host.UnknownText
	case state&xproto.ModMaskLock != 0 && unicode.IsUpper(r):
		r = unicode.ToLower(r)
	case state&xproto.ModMaskLock != 0:
		r = unicode.ToUpper(r)
	}
	return "", string(r)
}

// find returns the first keycode with sym in a column, or 0.
func (m *keymap) find(sym xproto.Keysym, column int) byte {
	for code := range 256 {
		if !m.spare[code] && m.at(byte(code), column) == sym {
			return byte(code)
		}
	}
	return 0
}

// chord is keycodes to press in order and release in reverse.
type chord []byte

// typing returns the chord that types r in the layout in use, or nil.
func (m *keymap) typing(r rune, state uint16) chord {
	sym, first := xproto.Keysym(r), base(state)
	if r > 0xff {
		sym += unicodeSym
	}
	if first < 0 || symRune(sym) != r {
		return nil
	}
	shift, altGr := m.find(symShift, 0), m.find(symAltGr, 0)
	if code := m.find(sym, first); code != 0 {
		return chord{code}
	}
	if code := m.find(sym, first+1); code != 0 {
		return chord{shift, code}
	}
	if code := m.find(sym, 4); code != 0 && first == 0 && altGr != 0 && m.at(code, 0) == m.at(code, 2) {
		return chord{altGr, code} // with a second layout, column 4 may be another's
	}
	return nil
}

// pressing returns the chord for a key.
func (m *keymap) pressing(key host.Key, state uint16) (chord, error) {
	if err := key.Validate(); err != nil {
		return nil, err
	}
	mods, name := key.Split()
	var last chord
	if i := slices.IndexFunc(namedSyms(), func(n namedSym) bool { return n.name == name }); i >= 0 {
		last = chord{m.find(namedSyms()[i].sym, 0)}
	}
	for _, s := range []uint16{state, 0, 1 << groupShift} {
		if last == nil {
			last = m.typing([]rune(name)[0], s)
		}
	}
	var c chord
	for i, sym := range []xproto.Keysym{symControl, symControl, symSuper, symAlt, symShift} {
		if code := m.find(sym, 0); mods&(1<<i) != 0 && !slices.Contains(c, code) && !slices.Contains(last, code) {
			c = append(c, code)
		}
	}
	if c = append(c, last...); last == nil || slices.Contains(c, 0) {
		return nil, fmt.Errorf("the keyboard layout has no %s; switch to a layout that has it", key.Pretty())
	}
	return c, nil
}
