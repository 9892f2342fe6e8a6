package tidy

import "golang.org/x/sys/unix"

// renameAside renames a file, unless the new name is taken.
func renameAside(from, to string) error {
	return unix.Renameat2(unix.AT_FDCWD, from, unix.AT_FDCWD, to, unix.RENAME_NOREPLACE)
}
