package perceive

import "github.com/leap-app/leap/host"

// AllowsCommand returns a Command entry as Record may keep it, and false if it may keep nothing.
// A rule names the shell, and its context is part of the folder, which is Place's title, or of typed.
func (rs *Rules) AllowsCommand(e Entry, typed string) (Entry, bool) {
	switch rs.level(host.Window{App: e.Place.App, Title: e.Place.Title}, typed) {
	case Full:
		e.Text = newPatterns().maskNumbers(e.Text)
		return e, true
	case Structural:
		return e.WithoutValues(), true
	case Opaque:
		e.Element = &host.Element{}
		return e.WithoutValues(), true
	}
	return Entry{}, false
}
