package host

import (
	"cmp"
	"errors"
	"fmt"
	"math/bits"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"
)

// Key is a key with its modifiers, such as "mod+shift+s" or "return". It names
// the character and not the position, so it holds on any layout.
//
// "mod" is the platform's shortcut modifier: Command on a Mac, Control
// elsewhere. "ctrl" is a Mac's Control, and "super" the Windows key.
type Key string

// Keys that Leap treats specially.
const (
	Return    Key = "return"
	Tab       Key = "tab"
	Escape    Key = "escape"
	Space     Key = "space"
	Backspace Key = "backspace"
	Delete    Key = "delete"
	SelectAll Key = "mod+a"
	Copy      Key = "mod+c"
	Cut       Key = "mod+x"
	Paste     Key = "mod+v"
	Undo      Key = "mod+z"
)

// Mods is a set of modifiers.
type Mods uint8

// The modifiers, in the order in which a Key spells them.
const (
	Mod Mods = 1 << iota
	Ctrl
	Super
	Alt
	Shift
)

func modNames() []string { return []string{"mod", "ctrl", "super", "alt", "shift"} }

// NewKey spells a key: a named key or one lower-case character, with modifiers.
func NewKey(mods Mods, name string) Key {
	var b strings.Builder
	for i, m := range modNames() {
		if mods&(1<<i) != 0 {
			b.WriteString(m + "+")
		}
	}
	return Key(b.String() + name)
}

// Split is the reverse of NewKey.
func (k Key) Split() (Mods, string) {
	var mods Mods
	rest := string(k)
	for {
		head, tail, _ := strings.Cut(rest, "+")
		i := slices.Index(modNames(), head)
		if i < 0 || tail == "" {
			return mods, rest
		}
		mods, rest = mods|1<<i, tail
	}
}

// Validate reports whether every back end can press k.
func (k Key) Validate() error {
	const named = " return tab escape space backspace delete insert left right up down home end pageup pagedown menu f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 "
	_, name := k.Split()
	if utf8.RuneCountInString(name) == 1 && name == strings.ToLower(name) || slices.Contains(strings.Fields(named), name) {
		return nil
	}
	return fmt.Errorf("unknown key %q; write it in lower case, like mod+s, alt+left or return", string(k))
}

// ParseHotkey reads a shortcut as people write one, such as "Cmd+Option+K". It
// needs Command or Control: without them it would be typed text, and some
// versions of macOS refuse it.
func ParseHotkey(text string) (Key, error) {
	words := strings.Split(strings.ToLower(strings.ReplaceAll(text, " ", "")), "+")
	var mods Mods
	for _, word := range words[:len(words)-1] {
		mod, ok := map[string]Mods{"mod": Mod, "cmd": Mod, "command": Mod, "ctrl": Ctrl, "control": Ctrl, "super": Super,
			"alt": Alt, "opt": Alt, "option": Alt, "shift": Shift}[word]
		if mods |= mod; !ok {
			return "", fmt.Errorf("%q is not a modifier; use cmd, ctrl, alt, shift or super", word)
		}
	}
	name := words[len(words)-1]
	key := NewKey(mods, cmp.Or(map[string]string{"enter": "return", "esc": "escape"}[name], name))
	if mods&(Mod|Ctrl|Super) == 0 {
		return "", errors.New("a hotkey needs cmd or ctrl, as in ctrl+alt+k")
	}
	if bits.OnesCount8(uint8(mods)) == 1 && utf8.RuneCountInString(name) == 1 {
		return "", errors.New("apps use that shortcut themselves; add a second modifier, as in ctrl+alt+k")
	}
	return key, key.Validate()
}

// Local returns k as this system reports it: where Control is the shortcut modifier, "ctrl" is "mod".
func (k Key) Local() Key {
	mods, name := k.Split()
	if runtime.GOOS != "darwin" && mods&Ctrl != 0 {
		mods = mods&^Ctrl | Mod
	}
	return NewKey(mods, name)
}

// Moves reports whether k only moves the caret, the selection or the focus.
func (k Key) Moves() bool {
	mods, name := k.Split()
	switch name {
	case "up", "down": // with Command they open things, in a Mac's Finder
		return mods&(Alt|Super) == 0 && (mods&Mod == 0 || runtime.GOOS != "darwin")
	case "left", "right", "home", "end":
		return mods&(Alt|Super) == 0
	case "tab", "pageup", "pagedown":
		return mods&^Shift == 0
	}
	return false
}

// Pretty spells k as this platform's menus do.
func (k Key) Pretty() string {
	mod := "Ctrl"
	if runtime.GOOS == "darwin" {
		mod = "Cmd"
	}
	mods, name := k.Split()
	var parts []string
	for i, m := range []string{mod, "Ctrl", "Super", "Alt", "Shift"} {
		if mods&(1<<i) != 0 {
			parts = append(parts, m)
		}
	}
	_, n := utf8.DecodeRuneInString(name)
	return strings.Join(append(parts, strings.ToUpper(name[:n])+name[n:]), "+")
}
