package code

import (
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// unlockPty readies the other end of an open /dev/ptmx, and returns its path. These are the calls behind grantpt, unlockpt and ptsname.
func unlockPty(fd int) (string, error) {
	for _, request := range []uint{unix.TIOCPTYGRANT, unix.TIOCPTYUNLK} {
		if err := unix.IoctlSetInt(fd, request, 0); err != nil {
			return "", err
		}
	}
	var name [128]byte // the size that TIOCPTYGNAME encodes; x/sys has no ioctl for such a buffer
	if _, _, errno := syscall.Syscall(syscall.SYS_IOCTL, uintptr(fd), unix.TIOCPTYGNAME, uintptr(unsafe.Pointer(&name))); errno != 0 {
		return "", errno
	}
	return unix.ByteSliceToString(name[:]), nil
}
