package tidy

import "golang.org/x/sys/unix"

// renameAside renames a file, unless the new name is taken.
func renameAside(from, to string) error { return unix.RenamexNp(from, to, unix.RENAME_EXCL) }
