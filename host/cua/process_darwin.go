package cua

import "syscall"

// childAttributes gives the driver a process group of its own, which leaves Leap responsible for its permissions.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setpgid: true} }
