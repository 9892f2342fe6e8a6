package code

import (
	"strconv"

	"golang.org/x/sys/unix"
)

// unlockPty readies the other end of an open /dev/ptmx, and returns its path.
func unlockPty(fd int) (string, error) {
	if err := unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0); err != nil {
		return "", err
	}
	n, err := unix.IoctlGetUint32(fd, unix.TIOCGPTN)
	return "/dev/pts/" + strconv.Itoa(int(n)), err
}
