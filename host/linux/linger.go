//go:build linux

package linux

import (
	"context"
	"errors"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/godbus/dbus/v5"
)

// linger leaves a listener on the accessibility bus until a second after the result is closed
// or this process dies. Chromium crashes if its last listener goes while it handles a key.
//
// The listener is only an open connection, which a shell holds and never reads.
func linger(ctx context.Context, address string) (io.Closer, error) {
	where, _, _ := strings.Cut(address, ",")
	path, err := url.PathUnescape(strings.NewReplacer("unix:path=", "", "unix:abstract=", "@").Replace(where))
	if err != nil {
		return nil, err
	}
	socket, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	defer socket.Close()
	conn, err := dbus.NewConn(socket)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	if err := errors.Join(conn.Auth(nil), conn.Hello()); err != nil {
		return nil, err
	}
	if err := conn.Object(atspi+"Registry", "/org/a11y/atspi/registry").CallWithContext(ctx, atspi+"Registry.RegisterEvent", 0, "window:close", []string{}, "").Err; err != nil {
		return nil, err
	}
	held, err := socket.File()
	if err != nil {
		return nil, err
	}
	defer held.Close()
	conn.Close() // first, since handing the socket on makes reads of it block
	shell := exec.Command("/bin/sh", "-c", "read -r _; sleep 1")
	shell.ExtraFiles, shell.Dir, shell.SysProcAttr = []*os.File{held}, "/", &syscall.SysProcAttr{Setsid: true}
	life, err := shell.StdinPipe()
	if err == nil {
		err = shell.Start()
	}
	if err != nil {
		return nil, err
	}
	go func() { _ = shell.Wait() }()
	return life, nil
}
