package api

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"syscall"
)

// maxSocketPath is what fits in a socket address on every system.
const maxSocketPath = 100

// Profile is one Leap with its own process, settings, secrets, skills and database.
type Profile struct {
	Home string // absolute
	Name string
}

// adoptedFile marks a profile as one that $LEAPFLOW_PROFILE may choose.
const adoptedFile = "from-leapflow"

func isProfileName(name string) bool {
	return regexp.MustCompile(`^[\pL\pN_][\pL\pN_.-]{0,63}$`).MatchString(name)
}

// ProfileFromEnv returns the profile that $LEAP_HOME and $LEAP_PROFILE name. Without the
// latter, $LEAPFLOW_PROFILE counts if there is no default profile for it to hide, or if
// the one that it names has been adopted.
func ProfileFromEnv() (Profile, error) {
	p := Profile{Home: os.Getenv("LEAP_HOME"), Name: cmp.Or(os.Getenv("LEAP_PROFILE"), "default")}
	if !isProfileName(p.Name) {
		return p, &Error{Code: Usage, Message: fmt.Sprintf("LEAP_PROFILE=%q is not a profile's name; use letters, digits, - and _", p.Name)}
	}
	if p.Home == "" {
		home, err := os.UserHomeDir()
		if err != nil {
			return p, fmt.Errorf("%w; set LEAP_HOME to a folder for Leap's files", err)
		}
		p.Home = filepath.Join(home, ".leap")
	}
	var err error
	p.Home, err = filepath.Abs(p.Home)
	if named := (Profile{p.Home, os.Getenv("LEAPFLOW_PROFILE")}); named.Name != "" && os.Getenv("LEAP_PROFILE") == "" && isProfileName(named.Name) {
		_, noDefault := os.Stat(p.Path())
		if _, unadopted := os.Stat(named.Path(adoptedFile)); unadopted == nil || os.IsNotExist(noDefault) {
			p = named
		}
	}
	return p, err
}

// Adopt lets $LEAPFLOW_PROFILE choose the profile from now on. Its folder must exist.
func (p Profile) Adopt() error {
	if _, err := os.Stat(p.Path(adoptedFile)); err == nil || p.Name == "default" {
		return nil
	}
	return os.WriteFile(p.Path(adoptedFile), nil, 0o600)
}

// Path returns a path within the profile's folder.
func (p Profile) Path(name ...string) string {
	return filepath.Join(append([]string{p.Home, "profiles", p.Name}, name...)...)
}

// Socket returns the path of the profile's socket: in its folder or, if that
// path would be too long, in the user's runtime folder.
func (p Profile) Socket() (string, error) {
	path := p.Path("leap.sock")
	if len(path) <= maxSocketPath {
		return path, nil
	}
	dir, err := RuntimeDir()
	sum := sha256.Sum256([]byte(path))
	return filepath.Join(dir, fmt.Sprintf("%x.sock", sum[:8])), err
}

// RuntimeDir returns a private folder that all of the user's profiles share,
// whatever their environment.
func RuntimeDir() (string, error) {
	dir := fmt.Sprintf("/tmp/leap-%d", os.Getuid())
	if err := os.Mkdir(dir, 0o700); err != nil && !os.IsExist(err) {
		return "", err
	}
	info, err := os.Lstat(dir)
	if err != nil {
		return "", err
	}
	if stat, ok := info.Sys().(*syscall.Stat_t); !ok || !info.IsDir() || int(stat.Uid) != os.Getuid() || info.Mode().Perm() != 0o700 {
		return "", fmt.Errorf("%s is not a private folder of yours; remove it", dir)
	}
	return dir, nil
}
