package write

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/safety/place"
)

// ErrBounds says that a path is not one that may be written unasked.
var ErrBounds = errors.New("may not be written")

// Bounds says where a write may go when nobody is asked about it. Its paths are absolute, and Homes and Temps hold no links.
type Bounds struct {
	Homes []string
	Temps []string // the temporary folders
	Own   []string // Leap's folders
}

// ProjectFiles names the files that make a folder a project's root, as .git does.
func ProjectFiles() []string {
	return []string{"AGENTS.md", "CLAUDE.md", ".cursorrules", "go.mod", "pyproject.toml", "Cargo.toml", "package.json", "Package.swift",
		"Makefile", "CMakeLists.txt", "pom.xml", "build.gradle", "build.gradle.kts", ".gitignore"}
}

// Read is the package's Read for a path within the bounds: one in a project or a temporary folder, which no link
// or ".." leads out of, and which is not on the denylist. The snapshot is only ever written to the place that was judged.
func (b Bounds) Read(path string) (Snapshot, error) {
	refuse := func(format string, args ...any) (Snapshot, error) {
		return Snapshot{}, fmt.Errorf("%s %w: %s", path, ErrBounds, fmt.Sprintf(format, args...))
	}
	switch {
	case len(path) > 1024 || strings.ContainsFunc(path, func(r rune) bool { return r < ' ' }):
		return Snapshot{}, errors.New("a path has at most 1,024 bytes, and no control character")
	case !filepath.IsAbs(path):
		return refuse("give the absolute path, which begins with /")
	case strings.HasSuffix(path, "/"):
		return refuse("it names a folder")
	}
	target, err := Resolve(path)
	if err != nil {
		return Snapshot{}, err
	}
	for _, form := range []string{path, target} {
		if why := denied(form, b.Homes, b.guarded()); why != "" {
			return refuse("%s", why)
		}
	}
	dir := "/" // how far the path has been followed
	for name := range strings.SplitSeq(path, "/") {
		next := place.Resolve(filepath.Join(dir, name))
		if name == ".." || next != filepath.Join(dir, name) {
			if root := b.root(dir); root != "" && !within(target, root) {
				return refuse("it leads out of %s; if you mean %s, give that path", root, target)
			}
		}
		dir = next
	}
	if b.root(filepath.Dir(target)) == "" {
		return refuse("it is in no project and no temporary folder; a project is a folder with .git, AGENTS.md, go.mod, package.json or the like")
	}
	s, err := Read(path)
	if err == nil && s.Target != target {
		err = s.changed()
	}
	return s, err
}

// guarded lists the denied folders that differ from person to person, also by where they lead.
func (b Bounds) guarded() []string {
	dirs := slices.Clone(b.Own)
	for _, home := range b.Homes {
		for _, name := range []string{".ssh", ".aws", ".config", ".gnupg", "Library"} {
			dirs = append(dirs, filepath.Join(home, name))
		}
	}
	for _, dir := range dirs {
		dirs = append(dirs, place.Resolve(dir))
	}
	return dirs
}

// denied says why a path is on the denylist, or nothing. It goes by names alone, and compares them as a Mac does.
func denied(path string, homes, guarded []string) string {
	path = place.Fold(path)
	in := func(dir string) bool { return within(path, place.Fold(dir)) }
	if i := slices.IndexFunc(guarded, in); i >= 0 {
		return "it is in " + guarded[i]
	}
	parts := strings.Split(path, "/")
	system := []string{"/etc", "/usr", "/bin", "/sbin", "/var", "/System", "/Library", "/lib", "/lib32", "/lib64", "/boot", "/dev", "/proc", "/sys", "/run", "/.vol", "/.nofollow", "/.resolve"}
	// A Mac's temporary folder is /var/folders/xx/yyyy/T.
	exempt := in("/var/tmp") || in("/var/home") || in("/run/media") || in("/var/folders") && len(parts) > 6 && parts[5] == "t"
	switch i := slices.IndexFunc(system, in); {
	case i >= 0 && !exempt:
		return "it is in the system folder " + system[i]
	case slices.Contains(parts, ".git"):
		return "it is in a repository's .git"
	case slices.Contains(parts, ".leap"):
		return "it is one of Leap's own files"
	case slices.ContainsFunc(homes, func(home string) bool { return filepath.Dir(path) == place.Fold(home) }):
		return "it lies directly in the home folder"
	}
	return ""
}

// Project returns the nearest project's root at or above a folder, or "". A home, a temporary folder and what holds them are none.
func (b Bounds) Project(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if slices.ContainsFunc(slices.Concat(b.Homes, b.Temps), func(wide string) bool { return within(place.Fold(wide), place.Fold(dir)) }) {
			break
		}
		for _, name := range append(ProjectFiles(), ".git") {
			if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
				return dir
			}
		}
	}
	return ""
}

// root returns the folder to which writes in dir are confined: its project or, in a temporary folder, itself.
func (b Bounds) root(dir string) string {
	project := b.Project(dir)
	if project == "" && slices.ContainsFunc(b.Temps, func(temp string) bool { return within(dir, temp) }) {
		return dir
	}
	return project
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}
