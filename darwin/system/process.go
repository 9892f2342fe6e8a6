package system

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/darwin/objc"
)

// DisclaimFlag is the first argument of the trampoline, whose main must hand the rest to ExecDisclaimed.
const DisclaimFlag = "--disclaim"

// Disclaimed returns a command that runs argv without Leap's permissions, which
// a child would otherwise inherit. argv[0] is looked for in the command's own PATH and folder.
//
// Go cannot ask for that when it starts a process, so the child is Leap
// itself, which then turns into the program and keeps its process id.
func Disclaimed(argv ...string) *exec.Cmd {
	self, err := os.Executable()
	return &exec.Cmd{Path: self, Args: append([]string{self, DisclaimFlag}, argv...), Err: err}
}

// ExecDisclaimed replaces this process with a program that is responsible for
// its own permissions. It returns only if it fails, and never runs the program undisclaimed.
func ExecDisclaimed(argv []string) error {
	rt, err := objc.Load()
	if err != nil {
		return err
	}
	return execDisclaimed(cf.Native(rt), argv)
}

func execDisclaimed(l cf.Linker, argv []string) error {
	if len(argv) == 0 {
		return errors.New("name a program after " + DisclaimFlag)
	}
	var c spawnAPI
	if err := l.Bind(&c); err != nil || c.Present == 0 {
		return errors.Join(err, fmt.Errorf("this system cannot run %s without handing it Leap's permissions; run it in a terminal", argv[0]))
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return err
	}
	args, badArg := syscall.SlicePtrFromStrings(argv)
	env, badEnv := syscall.SlicePtrFromStrings(os.Environ())
	if err := errors.Join(badArg, badEnv); err != nil {
		return fmt.Errorf("cannot run %s: %w", argv[0], err)
	}
	var attributes uintptr
	errno := c.Init(&attributes)
	if errno == 0 {
		defer c.Destroy(&attributes)
		errno = c.SetFlags(&attributes, spawnInPlace)
	}
	if errno == 0 {
		errno = c.Disclaim(&attributes, 1)
	}
	if errno == 0 {
		errno = c.Spawn(new(int32), path, 0, &attributes, &args[0], &env[0])
	}
	return fmt.Errorf("cannot run %s: %w", argv[0], syscall.Errno(errno))
}

// ExcludeFromBackup keeps a file or folder out of Time Machine. The mark moves with it.
func ExcludeFromBackup(path string) error {
	rt, err := objc.Load()
	if err != nil {
		return err
	}
	return excludeFromBackup(cf.Native(rt), path)
}

func excludeFromBackup(l cf.Linker, path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	var c backupAPI
	lib, err := cf.Open(l)
	if err = errors.Join(err, l.Bind(&c)); err != nil {
		return err
	}
	lib.With(func(sc *cf.Scope) {
		name := []byte(path)
		if url := sc.Own(c.FileURL(0, &name[0], len(name), info.IsDir())); url == 0 || !c.Set(url, c.Excluded, sc.Bool(true), nil) {
			err = fmt.Errorf("cannot keep %s out of backups; exclude it in System Settings > General > Time Machine", path)
		}
	})
	return err
}
