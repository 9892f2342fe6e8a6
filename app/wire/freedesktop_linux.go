package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/atomicfile"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/ui/shell"
)

// freedesktop is a Linux desktop as a shell.System.
type freedesktop struct {
	surroundings
	profile api.Profile
	bus     func() (*dbus.Conn, error)
}

func newFreedesktop(p api.Profile) freedesktop {
	command := func(argv ...string) *exec.Cmd { return exec.Command(argv[0], argv[1:]...) }
	return freedesktop{surroundings: newSurroundings(command, browse), profile: p, bus: sync.OnceValues(func() (*dbus.Conn, error) {
		conn, err := dbus.SessionBusPrivateNoAutoStartup()
		if err != nil {
			return nil, err
		}
		return conn, errors.Join(conn.Auth(nil), conn.Hello())
	})}
}

// browse prefers a Chromium, which Leap can start so that it shows its elements.
func browse(address string) error {
	if h, err := openHost(); err == nil {
		defer h.Close()
		for _, app := range []string{"chromium", "google-chrome"} {
			if h.Launch(context.Background(), host.Launch{App: app, URL: address}) == nil {
				return nil
			}
		}
	}
	open := exec.Command("xdg-open", address)
	if err := open.Start(); err != nil {
		return fmt.Errorf("no browser could be started; open %s yourself", address)
	}
	go open.Wait()
	return nil
}

// Permissions implements shell.System. X11 asks for none.
func (freedesktop) Permissions(bool) []shell.Permission { return nil }

// Request implements shell.System.
func (freedesktop) Request(string) {}

// autostart returns the path of the profile's entry among those that a desktop starts at login.
func (d freedesktop) autostart() string {
	return filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(os.Getenv("HOME"), ".config")), "autostart", "leap-"+d.profile.Name+".desktop")
}

// LoginItem implements shell.System.
func (d freedesktop) LoginItem() string {
	if _, err := os.Stat(d.autostart()); err == nil {
		return "on"
	}
	return "off"
}

// SetLoginItem implements shell.System.
func (d freedesktop) SetLoginItem(on bool) error {
	if !on {
		if err := os.Remove(d.autostart()); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	}
	self, err := executable()
	if err != nil {
		return err
	}
	// An argument is quoted, and the line is then escaped as any value is.
	quote := strings.NewReplacer(`\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", "$", `\\$`, "%", "%%", "\n", `\n`)
	line := ""
	for _, arg := range append([]string{self}, appArgs(d.profile)...) {
		line += ` "` + quote.Replace(arg) + `"`
	}
	return atomicfile.Write(d.autostart(), []byte("[Desktop Entry]\nType=Application\nName=Leap\nExec="+line[1:]+"\n"))
}

// Notify implements shell.System.
func (d freedesktop) Notify(title, body string) bool {
	const name, defaultTime = "org.freedesktop.Notifications", int32(-1)
	conn, err := d.bus()
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	return err == nil && conn.Object(name, "/org/freedesktop/Notifications").CallWithContext(ctx, name+".Notify", 0,
		"Leap", uint32(0), "", title, html.EscapeString(body), []string{}, map[string]dbus.Variant{}, defaultTime).Err == nil
}
