package cua

import "syscall"

// childAttributes also has the system end a driver that is too stuck to notice that Leap has gone.
func childAttributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
}
