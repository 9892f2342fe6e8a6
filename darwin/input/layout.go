package input

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"unicode"
	"unicode/utf16"
	"unsafe"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

// layer is what each key types with some modifiers held; 0 for nothing, or a dead key.
type layer [128]rune

// keymap is the layers of one keyboard layout. With Command held some, such as
// "Dvorak - QWERTY ⌘", turn into another.
type keymap struct{ plain, shifted, command layer }

// layout is the keyboard as it was set at one time. It is not changed once it is shared.
type layout struct {
	id             string
	current, latin keymap
	composes       bool            // an input method turns keys into other text
	system         map[stroke]bool // the shortcuts that no app gets
}

// stroke is a key's position with the modifiers that are held.
type stroke struct {
	code uint16
	mods host.Mods
}

type namedKey struct {
	name string
	code uint16
}

func namedKeys() []namedKey {
	keys := []namedKey{{"return", keyReturn}, {"return", keyEnter}, {"tab", keyTab}, {"escape", keyEscape}, {"space", keySpace},
		{"backspace", keyBackspace}, {"delete", keyDelete}, {"insert", keyHelp}, {"menu", keyMenu}, {"left", arrowLeft}, {"right", arrowRight},
		{"up", arrowUp}, {"down", arrowDown}, {"home", keyHome}, {"end", keyEnd}, {"pageup", keyPageUp}, {"pagedown", keyPageDown}}
	for i, code := range []uint16{keyF1, keyF2, keyF3, keyF4, keyF5, keyF6, keyF7, keyF8, keyF9, keyF10, keyF11, keyF12} {
		keys = append(keys, namedKey{"f" + strconv.Itoa(i+1), code})
	}
	return keys
}

// modifier is one modifier in each of the system's spellings.
type modifier struct {
	mod    host.Mods
	flag   uint64
	carbon uint32
	code   uint16
}

func modifiers() []modifier {
	return []modifier{{host.Mod, flagCommand, carbonCommand, keyCommand}, {host.Ctrl, flagControl, carbonControl, keyControl},
		{host.Alt, flagOption, carbonOption, keyOption}, {host.Shift, flagShift, carbonShift, keyShift}}
}

func modsOf(flags uint64) (mods host.Mods) {
	for _, m := range modifiers() {
		if flags&m.flag != 0 {
			mods |= m.mod
		}
	}
	return mods
}

// readLayout must run on the main thread. It translates the keys anew only if the layout has changed.
func (d *Device) readLayout(s *cf.Scope) *layout {
	property := func(source, key cf.Ref) cf.Ref {
		if source == 0 {
			return 0
		}
		return d.c.Property(source, key)
	}
	source, current, latin := s.Own(d.c.CurrentSource()), s.Own(d.c.CurrentLayout()), s.Own(d.c.LatinLayout())
	id := fmt.Sprint(d.c.KeyboardType())
	for _, each := range []cf.Ref{source, current, latin} {
		id += " " + s.Text(property(each, d.c.SourceID))
	}
	if old := d.layout.Load(); old != nil && old.id == id {
		return old
	}
	s.Own(d.c.NewKey(0, keySpace, true)) // never posted: a process's first key event reads the layout, on whichever thread makes it
	l := &layout{id: id, system: d.systemKeys(s), current: d.translate(s.Bytes(property(current, d.c.LayoutData))), latin: d.translate(s.Bytes(property(latin, d.c.LayoutData))),
		composes: !s.Equal(property(source, d.c.SourceType), d.c.PlainLayout) && s.False(property(source, d.c.ASCIICapable))}
	d.layout.Store(l)
	return l
}

func (d *Device) freshLayout() (l *layout) {
	d.main(func(s *cf.Scope) { l = d.readLayout(s) })
	if l == nil { // the app is quitting
		return &layout{}
	}
	return l
}

func (d *Device) translate(data []byte) (m keymap) {
	keyboard := uint32(d.c.KeyboardType())
	for mods, into := range map[uint32]*layer{0: &m.plain, carbonShift: &m.shifted, carbonCommand: &m.command} {
		for code := 0; code < len(into) && len(data) > 0; code++ {
			var dead uint32
			var n uint
			var text [4]uint16
			if d.c.Translate(unsafe.Pointer(&data[0]), uint16(code), actionDown, mods>>8, keyboard, 0, &dead, uint(len(text)), &n, &text[0]) != 0 {
				continue
			}
			if runes := utf16.Decode(text[:min(n, 4)]); len(runes) == 1 && unicode.IsPrint(runes[0]) {
				into[code] = runes[0]
			}
		}
	}
	return m
}

// find returns the key of the main block that types r. The keypad's keys mean other things to many apps.
func (l *layer) find(r rune) (uint16, bool) {
	for code, typed := range l {
		if typed == r && r != 0 && (code <= keyGrave || code == keyYen || code == keyLowLine) {
			return uint16(code), true
		}
	}
	return 0, false
}

func (m *keymap) under(mods host.Mods) *layer {
	if mods&host.Mod != 0 {
		return &m.command
	}
	return &m.plain
}

// stroke returns the position of a key, as written.
func (l *layout) stroke(k host.Key) (stroke, error) {
	mods, name := k.Split()
	if err := k.Validate(); err != nil {
		return stroke{}, err
	} else if mods&host.Super != 0 {
		return stroke{}, errors.New("a Mac has no Super key; write mod for Command")
	}
	keys := namedKeys()
	if i := slices.IndexFunc(keys, func(n namedKey) bool { return n.name == name }); i >= 0 {
		return stroke{keys[i].code, mods}, nil
	}
	r, maps := []rune(name)[0], []*keymap{&l.current}
	if mods&(host.Mod|host.Ctrl) != 0 { // apps match shortcuts against a Latin layout, whichever is in use
		maps = append(maps, &l.latin)
	}
	for _, m := range maps {
		// A key of the other layout means its letter only where this one has no Latin letter of its own.
		if code, ok := m.under(mods).find(r); ok && (m == &l.current || !isLatin(l.current.under(mods)[code])) {
			return stroke{code, mods}, nil
		}
		if code, ok := m.shifted.find(r); ok && m == &l.current {
			return stroke{code, mods | host.Shift}, nil
		}
	}
	return stroke{}, fmt.Errorf("the keyboard layout has no %s; switch to a layout that has it", k.Pretty())
}

func isLatin(r rune) bool { return r != 0 && r < 0x250 }

// asMac turns the keys for the ends of a document into a Mac's, where Home and End only scroll.
func asMac(k host.Key) host.Key {
	mods, name := k.Split()
	if arrow := map[string]string{"home": "up", "end": "down"}[name]; arrow != "" && mods&^host.Shift == host.Mod {
		return host.NewKey(mods, arrow)
	}
	return k
}

// name says what a stroke is: a Key, or the text that it typed. Both are empty if it is neither.
//
// A shortcut of the system's has Super added, which marks the window manager's
// keys everywhere: it is no step of a task, and cannot be pressed.
func (l *layout) name(s stroke, typed string) (host.Key, string) {
	if l.system[s] {
		s.mods |= host.Super
	}
	shortcut := s.mods&(host.Mod|host.Ctrl) != 0 // Option alone types
	for _, n := range namedKeys() {
		if n.code != s.code {
			continue
		}
		switch k := host.NewKey(s.mods, n.name); {
		case s.code == keySpace && s.mods&^host.Shift == 0:
			return host.Space, " "
		case asMac(k) != k: // it would be replayed as an arrow, which does something else
			return host.NewKey(s.mods&^host.Mod, n.name), ""
		default:
			return k, ""
		}
	}
	if int(s.code) >= len(layer{}) {
		return "", ""
	}
	if shortcut {
		for _, m := range []*keymap{&l.current, &l.latin} {
			if r := m.under(s.mods)[s.code]; isLatin(r) {
				return host.NewKey(s.mods, string(unicode.ToLower(r))), ""
			}
		}
		return "", ""
	}
	switch runes := []rune(typed); {
	case len(runes) > 0 && unicode.IsGraphic(runes[0]):
		return "", typed
	case len(runes) == 0 && s.code <= keyGrave:
		return "", host.UnknownText // a dead key
	}
	return "", ""
}
