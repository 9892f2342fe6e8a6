package standin

import (
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/host"
)

const screenW, screenH, barH = 1440, 900, 24

// Overlay is a window that accessibility does not list, such as the Dock's or one of Leap's.
type Overlay struct {
	PID, Layer   int
	Owner        string
	Bounds       host.Rect
	ClickThrough bool
}

type surface struct {
	Overlay
	id  int
	app *App // that takes its clicks
}

// surfaces lists the window server's windows, front to back.
func (m *Mac) surfaces() (out []surface) {
	for i, o := range m.Overlays {
		out = append(out, surface{Overlay: o, id: 1<<24 + i})
	}
	var add func(n *Node, layer int)
	add = func(n *Node, layer int) {
		for _, kid := range n.Kids {
			if kid.Role == "AXSheet" || kid.Role == "AXPopover" {
				add(kid, layer)
			}
		}
		out = append(out, surface{Overlay{PID: n.pid, Layer: layer, Owner: n.app.Name, Bounds: n.Frame}, n.serial, n.app})
	}
	for i, app := range m.Apps {
		for _, menu := range app.open {
			add(menu, 101)
		}
		if i == 0 && !m.MenuBarHidden {
			out = append(out, surface{Overlay{PID: 1, Layer: 24, Owner: "Window Server", Bounds: app.bar.Frame}, 1 << 23, app})
		}
		for _, w := range app.Windows {
			if !w.Minimized {
				add(w, 0)
			}
		}
	}
	slices.SortStableFunc(out, func(a, b surface) int { return b.Layer - a.Layer })
	return out
}

func (m *Mac) receiver(p host.Point) (surface, bool) {
	for _, s := range m.surfaces() {
		if s.Bounds.Has(p) && !s.ClickThrough {
			return s, true
		}
	}
	return surface{}, false
}

// launch starts an installed app, or brings it forward.
func (m *Mac) launch(bundle ref, urls ...string) {
	app := m.Installed[slices.IndexFunc(m.Installed, func(a *App) bool { return address("file:///Applications/"+a.Name+".app") == as[address](m, bundle) })]
	m.Apps, m.Opened = toFront(m.Apps, app), append(m.Opened, urls...)
	m.relink()
}

func (m *Mac) workspace() map[string]any {
	shared := func(name string) func() ref { return func() ref { return m.constant(name) } }
	app := func(r ref) *App { return as[*App](m, r) }
	return map[string]any{
		"CGWindowListCopyWindowInfo": func(options, id uint32) ref {
			list := []any{}
			for _, s := range m.surfaces() {
				if b := s.Bounds; options&1 != 0 || options == 8 && s.id == int(id) {
					list = append(list, map[string]any{"kCGWindowNumber": s.id, "kCGWindowOwnerPID": s.PID, "kCGWindowOwnerName": s.Owner, "kCGWindowLayer": s.Layer,
						"kCGWindowAlpha": 1, "kCGWindowBounds": map[string]any{"X": b.X, "Y": b.Y, "Width": b.W, "Height": b.H}})
				}
			}
			return m.create(list)
		},
		"CGRectMakeWithDictionaryRepresentation": func(d ref, into *objc.Rect) bool {
			for key, field := range map[string]*float64{"X": &into.X, "Y": &into.Y, "Width": &into.W, "Height": &into.H} {
				*field = as[float64](m, m.lookUp(d, m.constant(key)))
			}
			return true
		},
		"CGMainDisplayID": func() uint32 { return 1 },
		"CGDisplayBounds": func(uint32) objc.Rect { return objc.Rect{W: screenW, H: screenH} },
		"CGGetDisplaysWithPoint": func(p objc.Point, _ uint32, _, n *uint32) int32 { // a second display lies to the left
			*n = map[bool]uint32{true: 1}[host.Rect{X: -screenW, W: 2 * screenW, H: screenH}.Has(host.Point{X: int(p.X), Y: int(p.Y)})]
			return 0
		},
		"+[NSWindow windowNumberAtPoint:belowWindowWithWindowNumber:]": func(p objc.Point, _ int) int {
			m.needMain("NSWindow")
			s, _ := m.receiver(host.Point{X: int(p.X), Y: screenH - int(p.Y)})
			return s.id
		},
		"CGSessionCopyCurrentDictionary": func() ref {
			facts := map[string]any{"kCGSSessionOnConsoleKey": true}
			if m.Locked {
				facts["CGSSessionScreenIsLocked"] = true
			}
			return m.create(facts)
		},

		"+[NSWorkspace sharedWorkspace]": shared("workspace"), "+[NSWorkspaceOpenConfiguration configuration]": shared("configuration"),
		"-[NSWorkspace frontmostApplication]": func(ref) ref {
			if len(m.Apps) == 0 {
				return 0
			}
			return m.autorelease(m.create(m.Apps[0]))
		},
		"-[NSWorkspace runningApplications]": func(ref) ref {
			list := []any{}
			for _, a := range m.Apps {
				list = append(list, a)
			}
			return m.autorelease(m.create(list))
		},
		"-[NSWorkspace URLForApplicationWithBundleIdentifier:]": func(_ ref, id string) ref {
			for _, a := range m.Installed {
				if strings.EqualFold(a.Bundle, id) {
					return m.autorelease(m.create(address("file:///Applications/" + a.Name + ".app")))
				}
			}
			return 0
		},
		"-[NSWorkspace openURL:]": func(_, url ref) bool { m.Opened = append(m.Opened, string(as[address](m, url))); return true },
		"-[NSWorkspace openApplicationAtURL:configuration:completionHandler:]": func(_, bundle, _, _ ref) { m.launch(bundle) },
		"-[NSWorkspace openURLs:withApplicationAtURL:configuration:completionHandler:]": func(_, urls, bundle, _, _ ref) {
			m.launch(bundle, string(as[address](m, as[array](m, urls)[0])))
		},
		"+[NSURL URLWithString:]":   func(text string) ref { return m.autorelease(m.create(address(text))) },
		"+[NSURL fileURLWithPath:]": func(path string) ref { return m.autorelease(m.create(address("file://" + path))) },
		"-[NSURL path]": func(r ref) string {
			text := string(as[address](m, r))
			if u, err := url.Parse(text); err == nil && !strings.HasPrefix(u.Path, "/.file/") {
				return u.Path
			}
			return m.References[text]
		},

		"+[NSRunningApplication runningApplicationWithProcessIdentifier:]": func(pid int32) ref {
			if a := m.running(int(pid)); a != nil {
				return m.autorelease(m.create(a))
			}
			return 0
		},
		"-[NSRunningApplication processIdentifier]": func(r ref) int32 { return int32(app(r).PID) },
		"-[NSRunningApplication bundleIdentifier]":  func(r ref) string { return app(r).Bundle },
		"-[NSRunningApplication localizedName]":     func(r ref) string { return app(r).Name },
		"-[NSRunningApplication activationPolicy]": func(r ref) int {
			return map[bool]int{true: 1}[app(r).PID == os.Getpid() || strings.Contains(app(r).Bundle, ".xpc.")]
		},
		"-[NSRunningApplication unhide]": func(ref) bool { return true },
		// Since macOS 14 this is only a request, and here it is always declined.
		"-[NSRunningApplication activateWithOptions:]": func(ref, uint) bool { return false },

		"+[NSApplication sharedApplication]": shared("application"),
		"-[NSApplication keyWindow]": func(ref) ref {
			m.needMain("NSApplication")
			return map[bool]ref{true: m.constant("panel")}[m.OwnPanelIsKey]
		},

		"+[NSBundle mainBundle]":       shared("bundle"),
		"-[NSBundle bundleIdentifier]": func(ref) string { return map[bool]string{true: "app.leap"}[m.Bundled] },
		"-[NSBundle bundlePath]": func(ref) string {
			return map[bool]string{true: "/Applications/Leap.app", false: "/usr/local/bin"}[m.Bundled]
		},
		"+[NSProcessInfo processInfo]": shared("process"),

		"-[NSProcessInfo isLowPowerModeEnabled]": func(ref) bool { return m.LowPower },
		"IOPSGetTimeRemainingEstimate":           func() float64 { return cmp.Or(m.Battery, -2) },

		"-[NSProcessInfo beginActivityWithOptions:reason:]": func(_ ref, _ uint64, why string) ref { return m.autorelease(m.create(why)) },
		"-[NSProcessInfo endActivity:]":                     func(_, activity ref) { m.object(activity) },
		"-[NSError localizedDescription]":                   func(e ref) string { return as[string](m, e) },
	}
}
