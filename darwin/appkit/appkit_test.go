package appkit

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"testing"

	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/ui/view"
)

// The process's one application, and what it draws.
var (
	kit   *App
	stage = &source{}
)

type source struct {
	windows []view.Window
	shown   []view.Shown
}

func (s *source) Windows() []view.Window { return s.windows }
func (s *source) Handle(f func())        { f() }
func (s *source) Shown(w []view.Shown)   { s.shown = w }
func (s *source) MenuTracking(bool)      {}

func init() { runtime.LockOSThread() }

// TestMain gives the main thread to AppKit. On Linux it first starts itself again on a private desktop.
func TestMain(m *testing.M) {
	if runtime.GOOS == "linux" && os.Getenv("DESKTOP_DIR") == "" {
		cmd := exec.Command("../../resources/scripts/desktop", os.Args...)
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		cmd.Run()
		os.Exit(cmd.ProcessState.ExitCode())
	}
	rt, err := objc.Load("AppKit")
	if err == nil {
		kit, err = New(rt, stage, Hooks{Launched: func() { go func() { os.Exit(m.Run()) }() }, Reopened: func() {}, Link: func(string) {}, Quit: func() {}})
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	kit.Run()
}

func TestEveryBindingResolves(t *testing.T) {
	if problems := kit.rt.Problems(); len(problems) > 0 {
		t.Error(problems)
	}
}

// The menu of a build without cgo. GNUstep has no menu bar to put it in, but the NSMenu works.
func TestOwnMenu(t *testing.T) {
	var k struct {
		Perform func(menu objc.ID, i int)         `objc:"performActionForItemAtIndex:" class:"NSMenu"`
		At      func(menu objc.ID, i int) objc.ID `objc:"itemAtIndex:" class:"NSMenu"`
		Submenu func(item objc.ID) objc.ID        `objc:"submenu" class:"NSMenuItem"`
		State   func(item objc.ID) int            `objc:"state" class:"NSMenuItem"`
		Enabled func(item objc.ID) bool           `objc:"isEnabled" class:"NSMenuItem"`
	}
	var chosen []string
	menu := func(round string) view.Menu {
		choose := func(name string) func() { return func() { chosen = append(chosen, name+round) } }
		return view.Menu{Icon: "idle", Items: []view.Item{{Title: "Idle"}, {Title: "Hidden", Hidden: true}, {Separator: true},
			{Title: "Record", Checked: true, Do: choose("record")}, {Title: "Approval", Stamp: round, Items: []view.Item{{Title: "Allow", Do: choose("allow")}}}}}
	}
	if err := kit.rt.Bind(&k); err != nil {
		t.Fatal(err)
	}
	for _, round := range []string{"1", "2"} {
		kit.SetMenu(menu(round), func(string) []byte { return nil })
		kit.Do(func() {
			m := kit.status.menu
			k.Perform(m, 2)
			k.Perform(k.Submenu(k.At(m, 3)), 0)
			if kit.k.Menu.Count(m) != 4 || k.Enabled(k.At(m, 0)) || k.State(k.At(m, 2)) != stateOn {
				t.Error("the menu is not as described")
			}
		})
	}
	if !slices.Equal(chosen, []string{"record1", "allow1", "record2", "allow2"}) {
		t.Errorf("chosen: %q", chosen)
	}
}

// Only a Mac shows it, but it can be made anywhere.
func TestTheMaskOfRoundCorners(t *testing.T) {
	var k struct {
		Size func(image objc.ID) objc.Size `objc:"size" class:"NSImage"`
	}
	if err := kit.rt.Bind(&k); err != nil {
		t.Fatal(err)
	}
	kit.Do(func() {
		if size := k.Size(kit.corners(12)); size != (objc.Size{W: 25, H: 25}) {
			t.Errorf("%+v", size)
		}
	})
}

func TestControlsComeAndGoWithTheirWindow(t *testing.T) {
	for round := range 50 {
		kit.Do(func() {
			var rows []view.Widget
			for i := range round%7 + 1 {
				rows = append(rows, view.Line(view.Widget{Kind: view.Field, ID: fmt.Sprint("field", i), Text: "secret", Secret: i%2 == 0, Grow: true},
					view.Widget{Kind: view.Pick, ID: fmt.Sprint("pick", i), Options: []string{"a", "a", "b"}, Selected: 2, Width: 60}))
			}
			stage.windows = []view.Window{{ID: "w", Title: "Test", Width: 300, Focus: "field0", Body: view.Stack(view.Scrolling("rows", 90, view.Stack(rows...)),
				view.Widget{Kind: view.List, ID: "list", Height: 60, Rows: slices.Repeat([][2]string{{"a", "b"}}, round%4), Selected: round%4 - 1})}}
			kit.draw()
			if pick := kit.windows["w"].content.find("pick0"); len(kit.controls) != 2+2*len(rows) || kit.k.PopUp.Selected(pick.inner) != 2 || len(stage.shown) != 1 {
				t.Errorf("round %d: %d controls, and %+v", round, len(kit.controls), stage.shown)
			}
			if round%5 == 4 {
				stage.windows = nil
				if kit.draw(); len(kit.controls) != 0 || len(stage.shown) != 0 {
					t.Errorf("round %d: %d controls outlive their window", round, len(kit.controls))
				}
			}
		})
	}
}
