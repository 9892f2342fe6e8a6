package system

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/host"
)

// FrontPID returns the process whose menu bar shows, or 0.
func (s *System) FrontPID() (pid int) {
	s.lib.Pool(func() { pid = int(s.c.App.PID(s.c.Workspace.Front(s.c.Workspace.Shared()))) })
	return max(pid, 0)
}

// HasKeyboard reports whether a window of this process takes keys, as a panel
// can while another app is in front. Call it on the main thread.
func (s *System) HasKeyboard() (has bool) {
	s.lib.Pool(func() { has = s.c.Self.KeyWindow(s.c.Self.Shared()) != 0 })
	return has
}

// App identifies a process. Its ID is empty if it has no bundle.
func (s *System) App(pid int) (app host.App) {
	s.lib.Pool(func() {
		running := s.c.App.WithPID(int32(pid))
		app = host.App{ID: strings.ToLower(s.c.App.ID(running)), Name: s.c.App.Name(running)}
	})
	return app
}

// DockApps lists the processes that have an icon in the Dock.
func (s *System) DockApps() (pids []int) {
	s.lib.Pool(func() {
		for _, app := range s.lib.Items(s.c.Workspace.Running(s.c.Workspace.Shared())) {
			if pid := int(s.c.App.PID(app)); pid > 0 && s.c.App.Policy(app) == policyRegular {
				pids = append(pids, pid)
			}
		}
	})
	return pids
}

// Activate asks for an app to be shown and brought forward. The system may decline.
func (s *System) Activate(pid int) {
	s.lib.Pool(func() {
		app := s.c.App.WithPID(int32(pid))
		s.c.App.Unhide(app)
		s.c.App.Activate(app, 0)
	})
}

// Launch starts an installed app, or brings it forward. An app gets its folder
// and environment from the system, and is responsible for its own permissions.
func (s *System) Launch(l host.Launch) (err error) {
	if l.URL != "" {
		// Another scheme may be a command to the app, and a terminal runs the file that it is given.
		u, bad := url.Parse(l.URL)
		if bad != nil || !slices.Contains([]string{"http", "https", "file"}, u.Scheme) || (host.App{ID: strings.ToLower(l.App)}).IsTerminal() {
			return fmt.Errorf("%s is not given %q to open; open it yourself and run again", l.App, l.URL)
		}
	}
	s.lib.With(func(sc *cf.Scope) {
		w, workspace := &s.c.Workspace, s.c.Workspace.Shared()
		app := w.AppURL(workspace, l.App)
		if app == 0 {
			err = fmt.Errorf("no installed app is called %q; open it yourself and run again", l.App)
		} else if l.URL == "" {
			w.Launch(workspace, app, s.c.Configuration(), 0)
		} else if page := s.c.URL.Parse(l.URL); page == 0 {
			err = fmt.Errorf("%q is not an address; open the page yourself and run again", l.URL)
		} else {
			w.OpenWith(workspace, sc.Array(page), app, s.c.Configuration(), 0)
		}
	})
	return err
}
