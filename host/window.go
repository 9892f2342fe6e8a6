package host

import (
	"net/url"
	"slices"
	"strings"
)

// App identifies an application.
type App struct {
	// ID is stable across launches and opaque above this package: a bundle id
	// on a Mac, a window class on Linux, in lower case.
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

// Is reports whether a person could mean this app by name: its ID, its Name,
// or a dotted part of its ID, in any case.
func (a App) Is(name string) bool {
	name = strings.ToLower(name)
	return name == a.ID || name == strings.ToLower(a.Name) || slices.Contains(strings.Split(a.ID, "."), name)
}

// IsTerminal reports whether the app is a terminal, where any key may be part
// of a password and where Leap's own commands are typed.
func (a App) IsTerminal() bool {
	return strings.Contains(a.ID, "terminal") || slices.ContainsFunc(strings.Fields(
		"xterm uxterm urxvt rxvt st st-256color konsole yakuake guake tilda tilix terminator terminology sakura kitty "+
			"alacritty wezterm ghostty foot kgx console ptyxis iterm2 warp warp-stable hyper tabby"), a.Is)
}

// IsEditor reports whether the app is one for code, where Tab indents or completes.
func (a App) IsEditor() bool {
	return slices.ContainsFunc(strings.Fields(
		"code vscode vscodium codium cursor windsurf zed xcode jetbrains sublime_text sublimetext emacs vim gvim macvim neovide "+
			"bbedit textmate nova kate geany eclipse rstudio android-studio"), a.Is) || strings.HasPrefix(a.ID, "jetbrains") || strings.HasPrefix(a.ID, "com.todesktop.")
}

// IsPasswordManager reports whether the app keeps or asks for credentials.
func (a App) IsPasswordManager() bool {
	return slices.ContainsFunc(strings.Fields(
		"1password onepassword bitwarden keepass lastpass dashlane enpass nordpass protonpass proton-pass strongbox "+
			"macpass keychainaccess apple.passwords securityagent seahorse kwallet gnome.world.secrets qtpass "+
			"pinentry gcr-prompter polkit askpass authenticator"),
		func(part string) bool { return strings.Contains(a.ID, part) })
}

// Window is a top-level window.
type Window struct {
	ID        uint64 `json:"id"`
	PID       int    `json:"pid"`
	App       App    `json:"app"`
	Title     string `json:"title,omitempty"`
	Bounds    Rect   `json:"bounds"`
	Dialog    bool   `json:"dialog,omitempty"`
	Active    bool   `json:"-"`
	Minimized bool   `json:"-"`
}

// Origin returns the scheme, host and port of a page's address. Each local
// folder is an origin of its own. It is empty if the address has none.
func Origin(address string) string {
	u, err := url.Parse(address)
	switch {
	case err != nil:
		return ""
	case u.Scheme == "file":
		return "file://" + u.Path[:strings.LastIndex(u.Path, "/")+1]
	case u.Host == "":
		return ""
	}
	return u.Scheme + "://" + strings.ToLower(u.Host)
}
