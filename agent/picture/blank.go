package picture

import (
	"errors"
	"image"
	"regexp"
	"slices"
	"strings"

	"github.com/leap-app/leap/host"
)

// bleed is how far, in points, a blank reaches past its element.
const bleed = 3

// layout is where a scene's fields and lines of text are.
type layout struct {
	window host.Window
	// area is what a frame may show: the page alone where there is one, since a
	// browser's own controls hold addresses and the titles of other tabs.
	area  host.Rect
	url   string
	items []item
	// canvases are the large nameless elements with nothing in them, which may be drawings.
	canvases []host.Rect
}

// item is a field or a line.
type item struct {
	ref    host.Ref
	bounds host.Rect
	text   string
	field  *host.Element // with its label; nil for a line
	away   bool          // scrolled out of view
}

func layoutOf(scene *host.Scene) layout {
	l := layout{window: scene.Window, area: scene.Window.Bounds, url: scene.URL}
	if page := scene.Page(); page >= 0 && l.url != "" {
		l.area = l.area.Intersect(scene.Nodes[page].Bounds)
	}
	for i, n := range scene.Nodes {
		if n.Role.IsText() || n.Role == host.Terminal {
			n.Label = scene.Label(i)
			l.items = append(l.items, item{n.Ref, n.Bounds, n.Value, &n.Element, n.Is(host.Offscreen)})
		} else if n.Role != host.Text && n.Role != host.Page && n.Role != host.Frame && n.Name+n.Value != "" && !n.Is(host.Offscreen) {
			l.items = append(l.items, item{ref: n.Ref, bounds: n.Bounds, text: strings.TrimSpace(n.Name + " " + n.Value)})
		} else if leaf := i+1 == len(scene.Nodes) || scene.Nodes[i+1].Parent != i; leaf && (n.Role == host.Image || n.Role == host.Group) && min(n.Bounds.W, n.Bounds.H) >= minCanvas {
			l.canvases = append(l.canvases, n.Bounds)
		}
	}
	for _, line := range scene.Lines() {
		if line.Bounds.Intersect(l.area).Area() > 0 {
			l.items = append(l.items, item{ref: line.Refs[0], bounds: line.Bounds, text: line.Text})
		}
	}
	return l
}

// censor knows what no frame may show.
type censor struct {
	label, text *regexp.Regexp

	values []string          // secrets
	refs   map[host.Ref]bool // elements that held one
	lines  []*regexp.Regexp  // texts that did
}

func newCensor() *censor {
	const words = `pass(word|wort|phrase|code|wd)|pwd|mot de passe|contraseña|pin|cvv|cvc|otp|totp|2fa|mfa|ssn|iban|secret|token|` +
		`(api|access|private|licen[cs]e) ?key|(card|cc) ?(number|num|no)|(security|verification|recovery|backup|auth\w*|one time) ?code`
	return &censor{refs: map[host.Ref]bool{},
		label: regexp.MustCompile(`(?i)\b(` + words + `)\b|密码|验证码|пароль`),
		// A secret after its name, a card number, or a long run such as a key is.
		text: regexp.MustCompile(`(?i)\b(` + words + `)(\s*[:=]| is )\s*\S|\b(\d{13,19}|\d{4}([ -]\d{4,6}){2,3})\b|\b(\w{24,}\d\w*|\w*\d\w{24,})`)}
}

// minEcho is the length below which a secret is not looked for in other text, where it would match by chance.
const minEcho = 3

func (c *censor) tells(text string) bool {
	return c.text.MatchString(text) ||
		slices.ContainsFunc(c.values, func(v string) bool { return len(v) >= minEcho && strings.Contains(host.Tidy(text), host.Tidy(v)) }) ||
		slices.ContainsFunc(c.lines, func(line *regexp.Regexp) bool { return line.MatchString(text) })
}

func (c *censor) hides(l layout, it item) bool {
	f := it.field
	if f == nil {
		return c.refs[it.ref] || c.tells(it.text)
	}
	names := strings.NewReplacer("_", " ", "-", " ").Replace(strings.Join([]string{f.Label, f.Hint, f.Field, f.ID}, " | "))
	beingTyped := func(v string) bool { return it.text != "" && strings.HasPrefix(v, it.text) }
	return f.Role == host.Password || f.Role == host.Terminal || l.url != "" && !f.Is(host.Web) ||
		c.refs[it.ref] || c.label.MatchString(names) || c.tells(it.text) || slices.ContainsFunc(c.values, beingTyped)
}

// apply blanks the secrets in a canvas of a window, given the window's layouts
// from before to after it was taken, and returns the area that may be shown. It
// fails if a secret moved meanwhile, since it may then be anywhere.
func (c *censor) apply(to canvas, w host.Window, layouts []layout) (image.Rectangle, error) {
	area, secrets := w.Bounds, map[host.Ref][]host.Rect{}
	for _, l := range layouts {
		if l.window.Bounds != w.Bounds {
			return image.Rectangle{}, errChanging
		}
		area = area.Intersect(l.area)
		for _, it := range l.items {
			if !c.hides(l, it) {
				continue
			}
			if it.bounds.Empty() && !it.away && (it.text != "" || it.field != nil && it.field.Length != 0) {
				return image.Rectangle{}, errors.New("the app does not say where a secret is")
			}
			secrets[it.ref] = nil
		}
	}
	for _, l := range layouts {
		for _, it := range l.items {
			if places, secret := secrets[it.ref]; secret {
				if len(places) > 0 && (places[0].X != it.bounds.X || places[0].Y != it.bounds.Y) {
					return image.Rectangle{}, errChanging
				}
				if secrets[it.ref] = append(places, it.bounds); !it.bounds.Empty() {
					to.blank(within(w, it.bounds).Inset(-bleed))
				}
			}
		}
	}
	titled := slices.ContainsFunc(layouts, func(l layout) bool { return c.tells(l.window.Title) }) || c.tells(w.Title)
	if len(layouts) == 0 || area.Empty() || titled && area == w.Bounds {
		return image.Rectangle{}, errors.New("its secrets cannot be blanked")
	}
	return within(w, area), nil
}
