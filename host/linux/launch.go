//go:build linux

package linux

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/leap-app/leap/host"
)

// Launch implements host.Actor. It starts only what has a desktop entry, so a
// skill cannot name an arbitrary program as its app.
func (h *Host) Launch(_ context.Context, l host.Launch) error {
	env := l.Env
	if env == nil {
		env = os.Environ()
	}
	getenv := func(key string) string {
		for _, kv := range slices.Backward(env) {
			if v, ok := strings.CutPrefix(kv, key+"="); ok {
				return v
			}
		}
		return ""
	}
	dirs := cmp.Or(getenv("XDG_DATA_HOME"), getenv("HOME")+"/.local/share") + ":" + cmp.Or(getenv("XDG_DATA_DIRS"), "/usr/local/share:/usr/share")
	argv := findEntry(filepath.SplitList(dirs), l.App)
	if argv == nil || l.App == "" { // an entry without a window class would fit an empty name
		return fmt.Errorf("no installed app is called %q; open it yourself and run again", l.App)
	}
	for _, dir := range filepath.SplitList(getenv("PATH")) { // the client's PATH, not the app's
		if path, err := exec.LookPath(filepath.Join(dir, argv[0])); err == nil && !strings.Contains(argv[0], "/") {
			argv[0] = path
		}
	}
	if slices.ContainsFunc([]string{"chrom", "brave", "edge", "vivaldi"}, func(s string) bool { return strings.Contains(l.App, s) }) {
		argv = append(argv, "--force-renderer-accessibility")
	}
	if l.URL != "" {
		argv = append(argv, l.URL)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir, cmd.SysProcAttr = l.Dir, &syscall.SysProcAttr{Setsid: true}
	cmd.Env = append(slices.Clone(env), "DISPLAY="+h.x.name, "ACCESSIBILITY_ENABLED=1")
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("cannot start %s (%w); open it yourself and run again", l.App, err)
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

// findEntry returns the command of the desktop entry for a window class, or nil.
func findEntry(dataDirs []string, app string) []string {
	for _, dir := range dataDirs {
		var byProgram []string
		paths, _ := filepath.Glob(filepath.Join(dir, "applications", "*.desktop"))
		for _, path := range paths {
			keys := readEntry(path)
			argv := splitExec(keys["Exec"])
			if len(argv) == 0 || keys["Terminal"] == "true" || keys["Hidden"] == "true" {
				continue
			}
			if strings.EqualFold(keys["StartupWMClass"], app) || strings.EqualFold(filepath.Base(path), app+".desktop") {
				return argv
			}
			if len(argv) == 1 && strings.EqualFold(filepath.Base(argv[0]), app) {
				byProgram = argv
			}
		}
		if byProgram != nil {
			return byProgram
		}
	}
	return nil
}

// readEntry returns the keys of a desktop entry's main group.
func readEntry(path string) map[string]string {
	data, _ := os.ReadFile(path)
	keys, main := map[string]string{}, false
	for line := range strings.Lines(string(data)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			main = line == "[Desktop Entry]"
		} else if k, v, ok := strings.Cut(line, "="); ok && main {
			keys[strings.TrimSpace(k)] = strings.TrimSpace(v)
		}
	}
	return keys
}

// splitExec splits an Exec line into arguments and drops its %-codes.
func splitExec(line string) []string {
	quoted := false
	var argv []string
	for _, arg := range strings.FieldsFunc(line, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ' ' && !quoted
	}) {
		if len(arg) != 2 || arg[0] != '%' {
			argv = append(argv, strings.Trim(arg, `"`))
		}
	}
	return argv
}
