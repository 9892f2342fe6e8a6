package app

import "golang.org/x/sys/unix"

// process returns a process's parent, and when it started.
func process(pid int) (parent int, started int64, err error) {
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return 0, 0, err
	}
	return int(info.Eproc.Ppid), info.Proc.P_starttime.Nano(), nil
}
