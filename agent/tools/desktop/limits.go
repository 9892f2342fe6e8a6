package desktop

import (
	"context"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/leap-app/leap/host"
)

// This file says what the agent may neither read nor drive.

var (
	errPrivate  = errors.New("that window is private, so you can neither read nor use it; ask the person to do this part")
	errPassword = errors.New("you cannot type into a password field; ask the person to fill it in, or to teach a skill with `leap teach`, which keeps the password in the vault")
)

func isOneOf(app host.App, names string) bool {
	return slices.ContainsFunc(strings.Fields(names), app.Is)
}

func isBrowser(app host.App) bool {
	return isOneOf(app, "safari safaritechnologypreview chrome google-chrome chromium chromium-browser firefox firefox-esr navigator librewolf "+
		"edgemac microsoft-edge brave brave-browser vivaldi vivaldi-stable opera thebrowser epiphany kagimacos")
}

// barred reports whether an app holds credentials, grants permissions or runs commands, which would go round the shell's gate.
func barred(app host.App) bool {
	return app.IsTerminal() || app.IsPasswordManager() || isOneOf(app, "leap systempreferences usernotificationcenter universalaccessauthwarn uiagent coreautha "+
		"localauthentication loginwindow installer scripteditor2 automator shortcuts spotlight raycast alfred launchbar krunner xfce4-appfinder rofi gmrun")
}

// closed reports whether a window is out of bounds, as far as can be told without reading it.
func (d *Desk) closed(w host.Window) bool {
	asks := (w.Dialog || isBrowser(w.App)) && regexp.MustCompile(`(?i)^\S+ wants to|would like to (access|control|use|record)|^DevTools|^Developer Tools|^Web Inspector`).MatchString(w.Title)
	return barred(w.App) || asks || d.private[w.ID] || !d.rules.Allows(w, "")
}

// admit returns an error unless a scene may be read and used.
func (d *Desk) admit(scene *host.Scene) error {
	scheme, rest, _ := strings.Cut(scene.URL, ":")
	blank := slices.Contains([]string{"blank", "newtab", "home", "new-tab-page"}, strings.Trim(rest, "/"))
	switch {
	case d.closed(scene.Window) || !d.rules.Allows(scene.Window, scene.URL):
		return errPrivate
	case isBrowser(scene.Window.App) && !blank && !slices.Contains([]string{"", "http", "https", "file", "chrome-error"}, scheme):
		return errors.New("that window shows one of the browser's own pages, which you can neither read nor use; desktop_open opens a web page")
	}
	return nil
}

// read returns a scene of a window, unless that is out of bounds.
func (d *Desk) read(ctx context.Context, w host.Window, deep bool) (*host.Scene, error) {
	if d.closed(w) {
		return nil, errPrivate
	}
	scene, err := d.host.Scene(ctx, w, host.Scope{Page: true, Deep: deep})
	if err != nil {
		return nil, err
	}
	if _, met := d.private[w.ID]; !met && (scene.URL != "" || isBrowser(w.App)) {
		whole, err := d.host.Scene(ctx, w, host.Scope{})
		if err != nil {
			return nil, err
		}
		d.private[w.ID] = d.diary.Private(whole)
	}
	if err := d.admit(scene); err != nil {
		return nil, err
	}
	return scene, nil
}

// inBrowser reports whether a scene is of a browser's main window, of which only the page is the agent's.
func inBrowser(scene *host.Scene) bool { return isBrowser(scene.Window.App) && !scene.Window.Dialog }

// reachable reports whether a node may be shown and used. A browser's own controls may not, nor a terminal within an app.
func reachable(scene *host.Scene, i int) bool {
	n := scene.Nodes[i]
	if scene.Enclosing(i, host.Terminal) >= 0 || n.Role.IsText() && (strings.HasPrefix(n.Name, "Terminal ") || strings.Contains(n.Class, "xterm")) {
		return false
	}
	return n.Is(host.Web) || scene.URL == "" && !inBrowser(scene) || scene.Prompting() && scene.Enclosing(i, host.Dialog) >= 0
}

// allowKey returns an error for a key that could go round a limit.
func allowKey(scene *host.Scene, key host.Key) error {
	mods, name := key.Split()
	function := len(name) > 1 && name[0] == 'f'
	switch {
	case name == "insert" || name == "v" && mods&^host.Shift != 0:
		return errors.New("you cannot paste, since the clipboard may hold a secret; use desktop_type")
	case mods&host.Super != 0 || mods&^host.Shift != 0 && (name == "space" || name == "tab" || name == "escape" || name == "`" || function) || mods&host.Alt != 0 && mods&(host.Mod|host.Ctrl) != 0:
		return fmt.Errorf("%s may be a shortcut of the system's, which you cannot press; desktop_open starts an app or brings a window forward", key.Pretty())
	case inBrowser(scene) && (mods&^host.Shift != 0 || function || name == "menu") &&
		!slices.Contains([]host.Key{host.SelectAll, host.Undo, "mod+return", "mod+r", "f5", "mod+w", "mod+[", "mod+]", "alt+left", "alt+right"}, key):
		return fmt.Errorf("%s would go to the browser itself, and only its page is yours; desktop_open opens an address", key.Pretty())
	}
	return nil
}

// webAddress checks that an address is a web page's. private says that it names this computer or its network.
func webAddress(address string) (u *url.URL, private bool, err error) {
	u, err = url.Parse(address)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" || u.User != nil || strings.ContainsFunc(address, func(r rune) bool { return r <= ' ' || r == '\\' }) {
		return nil, false, errors.New("give a whole http:// or https:// address, with no password or space in it; no other kind can be opened")
	}
	name := strings.TrimSuffix(strings.ToLower(u.Hostname()), ".")
	if ip, err := netip.ParseAddr(name); err == nil {
		return u, !ip.Unmap().IsGlobalUnicast() || ip.Unmap().IsPrivate() || netip.MustParsePrefix("100.64.0.0/10").Contains(ip.Unmap()), nil
	}
	// A browser reads a name that ends in a number as an address, such as 127.1.
	last := name[strings.LastIndex(name, ".")+1:]
	return u, last == name || last == "" || last[0] <= '9' || slices.Contains([]string{"localhost", "local", "internal", "lan", "arpa"}, last), nil
}
