package brave

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
)

// quitScript asks the Mac app with a process id to quit, as its Quit menu item does.
const quitScript = `function run(argv) { ObjC.import("AppKit"); return $.NSRunningApplication.runningApplicationWithProcessIdentifier(Number(argv[0])).terminate }`

// launcher finds and starts browsers.
type launcher struct {
	Browser
	pace
	mac bool
}

func newLauncher(b Browser, p pace) launcher { return launcher{b, p, runtime.GOOS == "darwin"} }

// find returns the browser's executable. With anyChromium, another browser may stand in for Brave.
func (l launcher) find(anyChromium bool) (string, error) {
	inBundle := func(app string) string {
		return filepath.Join(app, "Contents", "MacOS", strings.TrimSuffix(filepath.Base(app), ".app"))
	}
	if path := l.Path; path != "" {
		if path = l.Workspace.Abs(path); strings.HasSuffix(path, ".app") {
			path = inBundle(path)
		}
		found, err := l.Workspace.Find(path)
		if err != nil {
			return "", fmt.Errorf("%w; correct it with `leap config set brave.path`", err)
		}
		return found, nil
	}
	names, others := []string{"brave-browser", "brave-browser-stable", "brave"}, []string{"chromium", "chromium-browser", "google-chrome", "google-chrome-stable"}
	if l.mac {
		apps := func(name string) []string {
			return []string{inBundle("/Applications/" + name + ".app"), inBundle("~/Applications/" + name + ".app")}
		}
		names, others = apps("Brave Browser"), append(apps("Chromium"), apps("Google Chrome")...)
	}
	wanted := "Brave"
	if anyChromium {
		names, wanted = append(names, others...), "Brave, Chromium or Chrome"
	}
	for _, name := range names {
		if path, err := l.Workspace.Find(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf("no browser was found; install %s, or give its place with `leap config set brave.path`", wanted)
}

// ownFolder returns the user data folder that the profile names by its path, or "".
func (l launcher) ownFolder() string {
	if filepath.IsAbs(l.Profile) || strings.HasPrefix(l.Profile, "~/") {
		return l.Workspace.Abs(l.Profile)
	}
	return ""
}

// defaultFolder returns where an executable keeps its user data if it is a Brave, or "".
func (l launcher) defaultFolder(program string) string {
	name, folder := strings.ToLower(filepath.Base(program)), "BraveSoftware/Brave-Browser"
	if !strings.Contains(name, "brave") {
		return ""
	}
	for _, channel := range []string{"Beta", "Nightly"} {
		if strings.HasSuffix(name, strings.ToLower(channel)) {
			folder += "-" + channel
		}
	}
	if l.mac {
		return l.Workspace.Abs("~/Library/Application Support/" + folder)
	}
	return filepath.Join(l.Workspace.Abs(cmp.Or(l.Workspace.Getenv("XDG_CONFIG_HOME"), "~/.config")), folder)
}

// running returns the process that has the browser's user data folder, or zero.
// A lock outlives a crash, so the process that it names must also look like that browser.
func (l launcher) running(ctx context.Context, program string) int {
	own := l.ownFolder()
	folder := cmp.Or(own, l.defaultFolder(program))
	lock, err := os.Readlink(filepath.Join(folder, "SingletonLock"))
	dash := strings.LastIndexByte(lock, '-')
	if folder == "" || err != nil || dash < 0 {
		return 0
	}
	pid, err := strconv.Atoi(lock[dash+1:])
	if host, _ := os.Hostname(); err != nil || pid <= 1 || !l.mac && lock[:dash] != host { // a Mac's name changes with its network
		return 0
	}
	command := l.commandLine(ctx, pid)
	executable, _, _ := strings.Cut(command, " -")
	switch {
	case strings.Contains(command, " --type="): // one of a browser's helpers
	case strings.Contains(command, " --user-data-dir="):
		if strings.Contains(command+" ", " --user-data-dir="+folder+" ") {
			return pid
		}
	case own != "":
	case l.mac && strings.HasPrefix(executable, program), !l.mac && strings.HasPrefix(filepath.Base(strings.Split(executable, " ")[0]), "brave"):
		return pid
	}
	return 0
}

// commandLine returns a process's arguments, or "" if it has ended.
func (l launcher) commandLine(ctx context.Context, pid int) string {
	if l.mac {
		out, _ := l.output(ctx, "ps", "-ww", "-p", strconv.Itoa(pid), "-o", "command=")
		return out
	}
	data, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid))
	return strings.TrimSpace(strings.ReplaceAll(string(data), "\x00", " "))
}

func (l launcher) output(ctx context.Context, program string, args ...string) (string, error) {
	cmd, err := l.Workspace.Command(program, args...)
	if err != nil {
		return "", err
	}
	var out, complaint bytes.Buffer
	cmd.Stdout, cmd.Stderr = &out, &complaint
	ctx, cancel := context.WithTimeout(ctx, l.appear)
	defer cancel()
	if err := l.Workspace.Run(ctx, cmd); err != nil {
		return "", fmt.Errorf("%s: %w: %s", program, err, bytes.TrimSpace(complaint.Bytes()))
	}
	return strings.TrimSpace(out.String()), nil
}

// ensure returns once the debugging port answers. Only with the person's agreement does it start or restart the browser.
func (l launcher) ensure(ctx context.Context) error {
	closed := func() (bool, error) {
		_, err := port(l.Port).socket(ctx)
		if errors.Is(err, syscall.ECONNREFUSED) {
			return true, nil
		}
		return false, err
	}
	if no, err := closed(); !no {
		return err
	}
	program, err := l.find(false)
	if err != nil {
		return err
	}
	pid := l.running(ctx, program)
	if err := l.Agree(ctx, pid != 0); err != nil {
		return err
	}
	if no, err := closed(); !no { // the person may have seen to it meanwhile
		return err
	}
	now := l.running(ctx, program)
	if now != 0 && pid == 0 {
		return errors.New("the browser was opened meanwhile without its debugging port; ask again to have it restarted")
	}
	args := []string{fmt.Sprintf("--remote-debugging-port=%d", l.Port), "--profile-directory=" + cmp.Or(l.Profile, "Default")}
	if own := l.ownFolder(); own != "" {
		args[1] = "--user-data-dir=" + own
	}
	// A cancellation must not leave the person without the browser that they had.
	whatever := context.WithoutCancel(ctx)
	if now != 0 {
		if err := l.quit(whatever, now); err != nil {
			return err
		}
		args = append(args, "--restore-last-session")
	}
	if err := l.start(whatever, program, args); err != nil {
		return fmt.Errorf("starting %s: %w", program, err)
	}
	up, err := l.until(ctx, l.appear, func() (bool, error) { no, err := closed(); return !no && err == nil, nil })
	if !up && err == nil {
		return fmt.Errorf("%s was started, but port %d did not open in %v. If it was running already, quit it and ask again. "+
			"Recent versions of Chromium ignore the debugging port for the default user data folder: "+
			"give Brave a folder of its own with `leap config set brave.profile ~/brave-for-leap`", program, l.Port, l.appear)
	}
	return err
}

// quit asks a browser to end, and waits for it. It never kills.
func (l launcher) quit(ctx context.Context, pid int) (err error) {
	was := l.commandLine(ctx, pid)
	if l.mac {
		_, err = l.output(ctx, "osascript", "-l", "JavaScript", "-e", quitScript, strconv.Itoa(pid))
	} else {
		err = syscall.Kill(pid, syscall.SIGTERM)
	}
	if err != nil {
		return fmt.Errorf("asking Brave to quit: %w; quit it yourself, and ask again", err)
	}
	if gone, _ := l.until(ctx, l.appear, func() (bool, error) { return l.commandLine(ctx, pid) != was, nil }); !gone {
		return fmt.Errorf("the browser was asked to quit, but still runs after %v; quit it yourself, and ask again", l.appear)
	}
	return nil
}

// start starts the person's browser, which outlives the request and Leap.
func (l launcher) start(ctx context.Context, program string, args []string) error {
	if app, _, ok := strings.Cut(program, ".app/Contents/"); ok && l.mac {
		_, err := l.output(ctx, "open", append([]string{"-n", "-a", app + ".app", "--args"}, args...)...)
		return err
	}
	cmd, err := l.Workspace.Command(program, args...)
	if err != nil {
		return err
	}
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return nil
}
