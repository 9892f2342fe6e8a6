package wire

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"os"
	"runtime"
	"strings"
	"sync"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/atomicfile"
	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/resources/icon"
	"github.com/leap-app/leap/ui/shell"
)

// face is the app's menu, hotkeys and windows. Each system has its own newFace.
type face struct {
	profile api.Profile
	shell   *shell.Shell
	// loop is the main thread's work. It does not return.
	loop func()
	// openMenu puts the item in the menu bar.
	openMenu func()
}

// start shows the menu and follows the app. A person who opens the app for the first time is welcomed.
func (f *face) start(quiet bool) {
	f.openMenu()
	marker := f.profile.Path("welcomed")
	if _, err := os.Stat(marker); err != nil && !quiet && atomicfile.Write(marker, nil) == nil {
		_ = f.shell.Open("welcome") // a name that it knows
	}
	f.shell.Run()
}

// symbolCheck reports on all that has been bound so far.
func symbolCheck(rt *objc.Runtime) api.Check {
	if problems := rt.Problems(); len(problems) > 0 {
		return api.Check{Name: "symbols", Detail: strings.Join(problems, "; ")}
	}
	return api.Check{Name: "symbols", OK: true, Detail: "every class, method, function and variable resolves, and each method has the types that Leap expects"}
}

func encode(picture image.Image) []byte {
	var b bytes.Buffer
	_ = png.Encode(&b, picture) // only a writer can fail
	return b.Bytes()
}

func appIcon() func() []byte {
	return sync.OnceValue(func() []byte { return encode(icon.App(128)) })
}

// menuIcons returns a function that gives a state's icon: in black for a Mac to tint, and
// elsewhere in a grey that shows on a light or a dark panel. It is for one goroutine at a time.
func menuIcons() func(state string) []byte {
	const pixels = 36
	ink, drawn := color.Gray{Y: 0x99}, map[string][]byte{}
	if runtime.GOOS == "darwin" {
		ink.Y = 0
	}
	return func(state string) []byte {
		if drawn[state] == nil {
			drawn[state] = encode(icon.Menu(state, pixels, ink))
		}
		return drawn[state]
	}
}

// keys makes a host.Catcher a shell.Keys.
type keys struct{ catcher func() (host.Catcher, error) }

func (k keys) Hotkey(key string, pressed func()) (func(), error) {
	c, err := k.catcher()
	if err != nil {
		return nil, err
	}
	return c.Hotkey(host.Key(key), pressed)
}

func (k keys) Swallow(names []string, pressed func(string)) (func(), error) {
	c, err := k.catcher()
	if err != nil {
		return nil, err
	}
	var list []host.Key
	for _, name := range names {
		list = append(list, host.Key(name))
	}
	return c.Swallow(list, func(key host.Key) { pressed(string(key)) })
}

func (keys) Local(key string) string { return string(host.Key(key).Local()) }

func (keys) Pretty(key string) string {
	if runtime.GOOS != "darwin" {
		return host.Key(key).Local().Pretty()
	}
	return symbols(host.Key(key))
}

// symbols spells a key as a Mac's menus do.
func symbols(key host.Key) string {
	mods, name := key.Split()
	var b strings.Builder
	for i, mod := range []host.Mods{host.Ctrl, host.Alt, host.Shift, host.Mod} {
		if mods&mod != 0 {
			b.WriteString([]string{"⌃", "⌥", "⇧", "⌘"}[i])
		}
	}
	return b.String() + host.Key(name).Pretty()
}
