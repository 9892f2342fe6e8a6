//go:build linux

package linux

import (
	"context"
	"errors"
	"net"
	"net/url"
	"os/exec"
	"strings"
	"syscall"

	"github.com/godbus/dbus/v5"
)

// standbyName is held on the accessibility bus by the listener that leaveListener leaves.
const standbyName = "app.leap.Standby"

// leaveListener sees to it that the accessibility bus has a listener for as long as it runs. Chromium
// crashes if its last listener goes while it handles a key, as Leap would by quitting or being killed.
//
// The listener is only an open connection, held by a cat. It has no match rule, so it is sent no event.
func leaveListener(address string) error {
	ctx, cancel := context.WithTimeout(context.Background(), callTimeout)
	defer cancel()
	where, _, _ := strings.Cut(address, ",")
	path, err := url.PathUnescape(strings.NewReplacer("unix:path=", "", "unix:abstract=", "@").Replace(where))
	if err != nil {
		return err
	}
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return err
	}
	defer socket.Close()
	conn, err := dbus.NewConn(socket)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := errors.Join(conn.Auth(nil), conn.Hello()); err != nil {
		return err
	}
	if reply, err := conn.RequestName(standbyName, dbus.NameFlagDoNotQueue); err != nil || reply != dbus.RequestNameReplyPrimaryOwner {
		return err // or else there is one already
	}
	if err := conn.Object(atspi+"Registry", "/org/a11y/atspi/registry").CallWithContext(ctx, atspi+"Registry.RegisterEvent", 0, "window:close", []string{}, "").Err; err != nil {
		return err
	}
	held, err := socket.File()
	if err != nil {
		return err
	}
	defer held.Close()
	conn.Close() // first, since handing the socket on makes reads of it block
	cat := exec.Command("cat")
	cat.Stdin, cat.Dir, cat.Env, cat.SysProcAttr = held, "/", []string{}, &syscall.SysProcAttr{Setsid: true}
	if err := cat.Start(); err != nil {
		return err
	}
	go func() { _ = cat.Wait() }()
	return nil
}
