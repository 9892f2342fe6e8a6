package perceive

import "github.com/leap-app/leap/host"

// AllowsPictures reports whether the rules let everything in a window be recorded.
func (rs *Rules) AllowsPictures(w host.Window, url string) bool { return rs.level(w, url) == Full }
