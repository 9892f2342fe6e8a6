package perceive

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/leap-app/leap/host"
)

// Level says how much of a place may be recorded.
type Level int

// The levels, from the most recorded to the least.
const (
	Full       Level = iota // actions, elements, values and effects
	Structural              // actions and the names of controls; no values or other text
	Opaque                  // only that the app was used
	Deny                    // nothing
)

// Rule sets the Level of some windows of an app.
type Rule struct {
	app, context *regexp.Regexp
	level        Level
}

// ParseRule reads "app:context:level". The app is a name or an id, the context
// is part of a window's title or a page's address, and in both * matches
// anything. Without a level, the rule is "deny".
func ParseRule(text string) (Rule, error) {
	levels := []string{"full", "structural", "opaque", "deny"}
	app, context, _ := strings.Cut(text, ":")
	rule := Rule{level: Deny}
	if i := strings.LastIndex(":"+context, ":"); context != "" {
		last := strings.ToLower(strings.TrimSpace(context[i:]))
		if level := slices.Index(levels, last); level >= 0 {
			rule.level, context = Level(level), context[:max(i-1, 0)]
		} else if i > 0 && regexp.MustCompile(`^[a-z]*$`).MatchString(last) { // not a port or a URL's path
			return rule, fmt.Errorf("privacy rule %q has the unknown level %q; use one of %s", text, last, strings.Join(levels, ", "))
		}
	}
	if strings.TrimSpace(app) == "" {
		return rule, fmt.Errorf("privacy rule %q names no app; write app:context:level, such as chromium:*bank*:deny", text)
	}
	glob := func(s string) string {
		return strings.ReplaceAll(regexp.QuoteMeta(strings.ToValidUTF8(strings.TrimSpace(s), "")), `\*`, ".*")
	}
	rule.app, rule.context = regexp.MustCompile(`(?i)(^|\.)`+glob(app)+`($|\.)`), regexp.MustCompile(`(?i)`+glob(context))
	return rule, nil
}

// Rules is a list of rules, of which the last that matches applies. It may be
// changed while a session uses it. A nil *Rules has none.
type Rules struct {
	list    atomic.Pointer[[]Rule]
	private sync.Map // the IDs of the private windows that a Background session has met
}

// Set replaces the rules with those spelled in texts, unless one is wrong.
func (rs *Rules) Set(texts []string) error {
	list := make([]Rule, len(texts))
	for i, text := range texts {
		var err error
		if list[i], err = ParseRule(text); err != nil {
			return err
		}
	}
	rs.list.Store(&list)
	return nil
}

// Allows reports whether all of a window may be recorded.
func (rs *Rules) Allows(w host.Window, url string) bool { return rs.level(w, url) == Full }

// Restricts reports whether any rule keeps something of an app from being recorded.
func (rs *Rules) Restricts(app host.App) bool {
	list := rs.list.Load()
	return list != nil && slices.ContainsFunc(*list, func(r Rule) bool { return r.level != Full && r.names(app) })
}

func (r Rule) names(app host.App) bool {
	return r.app.MatchString(app.ID) || r.app.MatchString(app.Name)
}

// level says how much of a window may be recorded. No rule opens up a password
// manager or a terminal. An empty url matches no context.
func (rs *Rules) level(w host.Window, url string) Level {
	if w.App.IsPasswordManager() || w.App.IsTerminal() {
		return Deny
	}
	if rs == nil || rs.list.Load() == nil {
		return Full
	}
	if _, private := rs.private.Load(w.ID); private {
		return Deny
	}
	for _, r := range slices.Backward(*rs.list.Load()) {
		if r.names(w.App) && (r.context.MatchString(w.Title) || url != "" && r.context.MatchString(url)) {
			return r.level
		}
	}
	return Full
}
