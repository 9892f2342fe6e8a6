package brave

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// headlessFlags keep a browser from all traffic but its page's, and from the person's keychain.
func headlessFlags() []string {
	flags := strings.Fields("--headless=new --no-first-run --no-default-browser-check --disable-background-networking --disable-component-update " +
		"--disable-sync --disable-extensions --disable-default-apps --disable-breakpad --disable-domain-reliability --no-pings --disable-gpu " +
		"--disable-features=MacAppCodeSignClone,OptimizationHints,MediaRouter,NetworkTimeServiceQuerying,AutofillServerCommunication " +
		"--mute-audio --use-mock-keychain --password-store=basic --window-size=1280,1000")
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // Chromium's sandbox refuses root
	}
	return flags
}

// headless starts a browser with an empty profile. stop ends it and removes the profile.
func (l launcher) headless(ctx context.Context) (_ port, stop func(), err error) {
	program, err := l.find(true)
	if err != nil {
		return 0, nil, err
	}
	folder, err := os.MkdirTemp("", "leap-search-")
	if err != nil {
		return 0, nil, err
	}
	ctx, kill := context.WithCancel(ctx)
	ended := make(chan struct{})
	end := func() {
		kill()
		<-ended
		// The browser's socket is in a folder of its own, which it had no time to remove.
		if socket, err := os.Readlink(filepath.Join(folder, "SingletonSocket")); err == nil {
			for _, name := range []string{"SingletonSocket", "SingletonCookie", ""} {
				_ = os.Remove(filepath.Join(filepath.Dir(socket), name))
			}
		}
		_, _ = l.until(context.Background(), 5*time.Second, func() (bool, error) { return os.RemoveAll(folder) == nil, nil })
	}
	var said tail
	var wait func() error
	cmd, err := l.Workspace.Command(program, append(headlessFlags(), "--remote-debugging-port=0", "--user-data-dir="+folder, "about:blank")...)
	if err == nil {
		cmd.Stderr = &said
		wait, err = l.Workspace.Start(ctx, cmd)
	}
	if err != nil {
		close(ended)
		end()
		return 0, nil, fmt.Errorf("starting %s: %w", program, err)
	}
	go func() {
		defer close(ended)
		_ = wait() // it ends by being killed
	}()
	var number int
	up, err := l.until(ctx, l.appear, func() (bool, error) {
		select {
		case <-ended:
			if ctx.Err() != nil {
				return false, ctx.Err()
			}
			return false, fmt.Errorf("%s ended at once, saying %q; choose another browser with `leap config set brave.path`", program, strings.TrimSpace(string(said)))
		default:
		}
		data, _ := os.ReadFile(filepath.Join(folder, "DevToolsActivePort"))
		line, _, complete := strings.Cut(string(data), "\n")
		number, _ = strconv.Atoi(line)
		return complete && number > 0, nil
	})
	if !up {
		if end(); err == nil {
			err = fmt.Errorf("%s did not open its debugging port in %v; choose another browser with `leap config set brave.path`", program, l.appear)
		}
		return 0, nil, err
	}
	return port(number), end, nil
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(0, len(*t)-500):]
	return len(p), nil
}
