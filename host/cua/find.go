package cua

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const (
	// Version is the release of cua-driver that Leap is tested with.
	Version = "0.37.0"
	command = "cua-driver"
	advice  = "install it with `pipx install cua-driver==" + Version + "`, or name its executable with `leap config set host.cua_path PATH`"
)

// ErrMissing means that cua-driver is in none of the places where it is looked for.
var ErrMissing = errors.New("cua-driver is not installed; " + advice)

// Find returns the driver's executable: the configured one if that is not
// empty, or else the first on env's PATH or in the places where installers put it.
func Find(configured string, env []string) (string, error) {
	if configured != "" {
		path, err := usable(configured)
		if err != nil {
			return "", fmt.Errorf("host.cua_path cannot be used (%v); %s", err, advice)
		}
		return path, nil
	}
	home, _ := os.UserHomeDir()
	dirs := append(filepath.SplitList(cmp.Or(lookUp(env, "PATH"), os.Getenv("PATH"))),
		filepath.Join(home, ".local/bin"), "/opt/homebrew/bin", "/usr/local/bin", "/Applications/CuaDriver.app/Contents/MacOS")
	for _, dir := range dirs {
		if path, err := usable(filepath.Join(dir, command)); err == nil && filepath.IsAbs(dir) { // never from a working folder
			return path, nil
		}
	}
	return "", ErrMissing
}

func lookUp(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// usable returns the executable behind a path. What pip installs as the command
// is a Python script, which would stand between Leap and the driver and share its permissions.
func usable(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", err
	}
	if isScript(path) {
		if found, _ := filepath.Glob(filepath.Join(filepath.Dir(path), "../lib/python*/*-packages/cua_driver/bin", command)); len(found) == 1 {
			path = found[0]
		}
	}
	switch info, err := os.Stat(path); {
	case err != nil:
		return "", err
	case !info.Mode().IsRegular() || info.Mode()&0o111 == 0:
		return "", fmt.Errorf("%s is not an executable", path)
	case info.Mode()&0o002 != 0:
		return "", fmt.Errorf("any user may change %s", path)
	}
	return path, nil
}

func isScript(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // to open a pipe would block
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := io.ReadAll(io.LimitReader(f, 2))
	return string(head) == "#!"
}
