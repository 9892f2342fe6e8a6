package standin

import (
	"reflect"
	"slices"
	"strings"
	"unicode/utf16"
	"unsafe"

	"github.com/leap-app/leap/darwin/objc"
)

// layout gives what the four rows of the main block type, left to right. A ~ in plain is a dead key.
type layout struct{ plain, shifted, command string }

func layouts() map[string]layout {
	us := layout{plain: "1234567890-=qwertyuiop[]asdfghjkl;'zxcvbnm,./", shifted: `!@#$%^&*()_+QWERTYUIOP{}ASDFGHJKL:"ZXCVBNM<>?`}
	dvorak := layout{plain: "1234567890[]',.pyfgcrl/=aoeuidhtns-;qjkxbmwvz", shifted: `!@#$%^&*(){}"<>PYFGCRL?+AOEUIDHTNS_:QJKXBMWVZ`}
	return map[string]layout{
		"US": us, "Pinyin": us, "Dvorak": dvorak, "Dvorak-QWERTY": {dvorak.plain, dvorak.shifted, us.plain},
		"AZERTY":  {plain: `&é"'(§è!çà)-azertyuiop~$qsdfghjklmùwxcvbn,;:=`, shifted: "1234567890°_AZERTYUIOP¨*QSDFGHJKLM%WXCVBN?./+"},
		"Russian": {plain: "1234567890-=йцукенгшщзхъфывапролджэячсмитьбю/", shifted: `!"№%:,.;()_+ЙЦУКЕНГШЩЗХЪФЫВАПРОЛДЖЭЯЧСМИТЬБЮ?`},
	}
}

func rowCodes() []uint16 {
	return []uint16{18, 19, 20, 21, 23, 22, 26, 28, 25, 29, 27, 24, 12, 13, 14, 15, 17, 16, 32, 34, 31, 35, 33, 30,
		0, 1, 2, 3, 5, 4, 38, 40, 37, 41, 39, 6, 7, 8, 9, 11, 45, 46, 43, 47, 44}
}

func (l layout) typed(code uint16, flags uint64) rune {
	row, i := l.plain, slices.Index(rowCodes(), code)
	switch {
	case code == 49:
		return ' '
	case code == 83: // the keypad's 1
		return '1'
	case i < 0:
		return 0
	case flags&commandFlag != 0 && l.command != "":
		row = l.command
	case flags&shiftFlag != 0 && flags&commandFlag == 0:
		row = l.shifted
	}
	if r := []rune(row)[i]; r != '~' {
		return r
	}
	return 0
}

func keyNames() map[uint16]string {
	return map[uint16]string{36: "return", 48: "tab", 51: "backspace", 53: "escape", 115: "home", 117: "delete", 119: "end",
		123: "left", 124: "right", 125: "down", 126: "up", 96: "f5"}
}

func keyName(code uint16) string { return keyNames()[code] }

type modifier struct {
	name   string
	flag   uint64
	carbon uint32
}

func modifiers() []modifier {
	return []modifier{{"cmd+", commandFlag, 1 << 8}, {"ctrl+", controlFlag, 1 << 12}, {"opt+", optionFlag, 1 << 11}, {"shift+", shiftFlag, 1 << 9}}
}

// spell names a shortcut as an app takes it: by the layout in use or, if that gives no Latin letter, by US.
func (m *Mac) spell(code uint16, flags uint64) (name string) {
	for _, mod := range modifiers() {
		if flags&mod.flag != 0 {
			name += mod.name
		}
	}
	if code == 49 {
		return name + "space"
	} else if keyName(code) != "" {
		return name + keyName(code)
	}
	r := layouts()[m.Layout].typed(code, flags&commandFlag)
	if r >= 0x400 {
		r = layouts()["US"].typed(code, 0)
	}
	return name + string(r)
}

// position is the reverse of spell.
func (m *Mac) position(name string) (code uint16, flags uint64) {
	rest := name
	for _, mod := range modifiers() {
		if after, ok := strings.CutPrefix(rest, mod.name); ok {
			rest, flags = after, flags|mod.flag
		}
	}
	for code = range 128 {
		if m.spell(code, flags) == name {
			return code, flags
		}
	}
	m.t.Errorf("the layout %s has no key %s", m.Layout, name)
	return 127, 0
}

type hotkey struct {
	code, mods uint32
	id         [2]uint32
	ref        uintptr
}

// fireHotkey reports whether a key is a hotkey, and if it is no repeat tells the handlers.
func (m *Mac) fireHotkey(code uint16, flags uint64, repeat bool) bool {
	var mods uint32
	for _, mod := range modifiers() {
		if flags&mod.flag != 0 {
			mods |= mod.carbon
		}
	}
	i := slices.IndexFunc(m.hotkeys, func(h *hotkey) bool { return h.code == uint32(code) && h.mods == mods })
	if i >= 0 && !repeat {
		fired := m.hotkeys[i].ref
		m.unlocked(func() {
			m.OnMain(func() {
				m.mu.Lock()
				defer m.mu.Unlock()
				for _, handler := range m.handlers {
					if m.callBack(handler, uintptr(0), fired, uintptr(0)).Int() == 0 {
						break
					}
				}
			})
		})
	}
	return i >= 0
}

// inputSource is a TISInputSource, by its layout's name.
type inputSource string

func (m *Mac) carbon() map[string]any {
	m.handlers = map[uintptr]uintptr{}
	source := func(function string, name func() string) func() ref {
		return func() ref { m.needMain(function); return m.create(inputSource(name())) }
	}
	inUS := func(names ...string) func() string {
		return func() string { return map[bool]string{true: "US", false: m.Layout}[slices.Contains(names, m.Layout)] }
	}
	return map[string]any{
		"TISCopyCurrentKeyboardInputSource":                   source("TIS", inUS()),
		"TISCopyCurrentKeyboardLayoutInputSource":             source("TIS", inUS("Pinyin")),
		"TISCopyCurrentASCIICapableKeyboardLayoutInputSource": source("TIS", inUS("Pinyin", "Russian")),
		"TISGetInputSourceProperty": func(r, key ref) ref {
			m.needMain("TISGetInputSourceProperty")
			name := string(as[inputSource](m, r))
			return m.part(r, map[string]any{
				"kTISPropertyInputSourceID": name, "kTISPropertyUnicodeKeyLayoutData": []byte(name + "\x00"),
				"kTISPropertyInputSourceIsASCIICapable": name != "Pinyin" && name != "Russian",
				"kTISPropertyInputSourceType":           map[bool]string{true: "kTISTypeKeyboardInputMode", false: "kTISTypeKeyboardLayout"}[name == "Pinyin"],
			}[as[string](m, key)])
		},
		"LMGetKbdType": func() uint8 { return 40 },
		"UCKeyTranslate": func(data unsafe.Pointer, code, _ uint16, mods, _, _ uint32, _ *uint32, room uint, n *uint, into *uint16) int32 {
			var flags uint64
			for _, mod := range modifiers() {
				if mods<<8&mod.carbon != 0 {
					flags |= mod.flag
				}
			}
			if r := layouts()[objc.CString((*byte)(data))].typed(code, flags); r != 0 {
				*n = uint(copy(unsafe.Slice(into, room), utf16.AppendRune(nil, r)))
			}
			return 0
		},
		"GetEventDispatcherTarget": func() uintptr { m.needMain("GetEventDispatcherTarget"); return 1 },
		"InstallEventHandler": func(_, handler uintptr, n uint, kinds unsafe.Pointer, _ uintptr, out *uintptr) int32 {
			if m.needMain("InstallEventHandler"); n != 1 || *(*[2]uint32)(kinds) != [2]uint32{'k'<<24 | 'e'<<16 | 'y'<<8 | 'b', 5} {
				return -50
			}
			m.serial++
			*out, m.handlers[uintptr(m.serial)] = uintptr(m.serial), handler
			return 0
		},
		"RemoveEventHandler": func(handler uintptr) int32 { m.needMain("RemoveEventHandler"); delete(m.handlers, handler); return 0 },
		"GetEventParameter": func(fired uintptr, _, _ uint32, _ *uint32, room uint, _ *uint, into unsafe.Pointer) int32 {
			i := slices.IndexFunc(m.hotkeys, func(h *hotkey) bool { return h.ref == fired })
			if i < 0 || room != 8 {
				return -9870
			}
			*(*[2]uint32)(into) = m.hotkeys[i].id
			return 0
		},
		"RegisterEventHotKey": func(code, mods uint32, id any, _ uintptr, options uint32, out *uintptr) int32 {
			m.needMain("RegisterEventHotKey")
			if options == 1 && slices.Contains(m.Taken, [2]uint32{code, mods}) || slices.ContainsFunc(m.hotkeys, func(h *hotkey) bool { return h.code == code && h.mods == mods }) {
				return -9878
			}
			m.serial++
			v := reflect.ValueOf(id)
			*out = uintptr(m.serial)
			m.hotkeys = append(m.hotkeys, &hotkey{code, mods, [2]uint32{uint32(v.FieldByName("Signature").Uint()), uint32(v.FieldByName("ID").Uint())}, *out})
			return 0
		},
		"UnregisterEventHotKey": func(r uintptr) int32 {
			m.needMain("UnregisterEventHotKey")
			before := len(m.hotkeys)
			if m.hotkeys = slices.DeleteFunc(m.hotkeys, func(h *hotkey) bool { return h.ref == r }); len(m.hotkeys) == before {
				m.crash("a hotkey is unregistered twice")
			}
			return 0
		},
		"CopySymbolicHotKeys": func(out *ref) int32 { // Spotlight's, which is on, and its Finder search, which is off
			entry := func(mods int, on bool) any {
				return map[string]any{"kHISymbolicHotKeyCode": 49, "kHISymbolicHotKeyModifiers": mods, "kHISymbolicHotKeyEnabled": on}
			}
			*out = m.create([]any{entry(1<<8, true), entry(1<<8|1<<11, false)})
			return 0
		},
	}
}
