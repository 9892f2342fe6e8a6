package wire

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"

	"github.com/leap-app/leap/app"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/vault"
	"github.com/leap-app/leap/darwin/appkit"
	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/linux"
	"github.com/leap-app/leap/ui/shell"
	"github.com/leap-app/leap/ui/tray"
	"github.com/leap-app/leap/ui/view"
)

func trampoline([]string) (code int, done bool) { return 0, false }

// bundle returns the Leap.app that holds this program; on Linux there is none.
func bundle() string { return "" }

// appCommand returns the command that starts the app.
func appCommand(args []string) (*exec.Cmd, error) { return ownCommand(args) }

func openHost() (host.Host, error) {
	h, err := linux.Open()
	if err != nil {
		return nil, err
	}
	return h, nil
}

// spawn makes the command for a child that must not have Leap's permissions.
func spawn(argv ...string) *exec.Cmd { return exec.Command(argv[0], argv[1:]...) }

func headless(opts *app.Options) {
	opts.OpenHost, opts.Keyring = openHost, vault.SecretService("Leap "+opts.Profile.Path())
	opts.OnBattery = func() bool { return onBattery(os.DirFS("/sys/class/power_supply")) }
}

// gnustep is the windows' toolkit. It is loaded when the first window is needed,
// so an app that only the command line uses never pays for it.
type gnustep struct {
	wanted chan struct{} // holds one
	kit    atomic.Pointer[appkit.App]
	rt     atomic.Pointer[objc.Runtime]
	failed atomic.Pointer[error]
}

func (g *gnustep) redraw() {
	select {
	case g.wanted <- struct{}{}:
	default:
	}
	if kit := g.kit.Load(); kit != nil {
		kit.Redraw()
	}
}

// loop waits until a window is wanted, and then runs GNUstep. With no display, GNUstep would end the process.
func (g *gnustep) loop(source view.Source, display func() error, quit func()) {
	<-g.wanted
	var rt *objc.Runtime
	var kit *appkit.App
	err := display()
	if err == nil {
		rt, err = objc.Load("AppKit")
	}
	if err == nil {
		kit, err = appkit.New(rt, source, appkit.Hooks{Launched: func() { g.kit.Store(kit); kit.Redraw() }, Reopened: func() {}, Link: func(string) {}, Quit: quit})
	}
	if err != nil {
		slog.Warn("there can be no windows", "error", err)
		g.failed.Store(&err)
		select {}
	}
	g.rt.Store(rt)
	kit.Run()
}

func (g *gnustep) check() api.Check {
	check := api.Check{Name: "windows", OK: true, Detail: "GNUstep is loaded when one is needed"}
	if err := g.failed.Load(); err != nil {
		check.Detail = "none: " + (*err).Error()
	} else if g.kit.Load() != nil {
		check.Detail = "GNUstep"
	}
	return check
}

func newFace(ctx context.Context, quit func(), opts *app.Options) (*face, error) {
	headless(opts)
	catcher := sync.OnceValues(func() (host.Catcher, error) { return linux.OpenCatcher() })
	display := func() error { _, err := catcher(); return err }
	desktop := newFreedesktop(opts.Profile)
	toolkit := &gnustep{wanted: make(chan struct{}, 1)}
	var menu *tray.Tray

	f := &face{profile: opts.Profile}
	f.shell = shell.New(ctx, shell.Config{Profile: opts.Profile, Keys: keys{catcher}, System: desktop, Icon: appIcon(), Redraw: toolkit.redraw,
		SetMenu: func(m view.Menu) {
			if menu != nil {
				menu.Set(m)
			}
		},
		Displays: func() []api.Check {
			detail := "offered over D-Bus, to any panel that shows status items"
			if _, err := desktop.bus(); err != nil {
				detail = "none: there is no session bus"
			}
			return []api.Check{{Name: "menu", OK: true, Detail: detail}, toolkit.check()}
		}})
	f.loop = func() { toolkit.loop(f.shell, display, quit) }
	f.openMenu = func() {
		if _, err := desktop.bus(); err == nil { // or else systray would start one
			menu = tray.Start(menuIcons(), f.shell.MenuOpened)
		}
	}
	opts.FrontEnd = f.shell
	opts.SelfTest = app.SelfTest{Editor: "mousepad", OpenPerson: openHost, System: func() []api.Check {
		checks := []api.Check{{Name: "system", OK: true, Detail: "Linux, on the display " + os.Getenv("DISPLAY")}}
		if rt := toolkit.rt.Load(); rt != nil {
			return append(checks, symbolCheck(rt))
		}
		return append(checks, api.Check{Name: "symbols", Detail: "GNUstep is not loaded"})
	}}
	return f, nil
}
