package picture

import (
	"errors"
	"image"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/host"
)

const (
	// bleed is how far, in points, a blank reaches past its element.
	bleed = 3
	// An app's elements may be behind its pixels by treeLag or, when it has scrolled, by scrollLag.
	treeLag, scrollLag = 200 * time.Millisecond, 600 * time.Millisecond
)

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
	// scrolls says that something is out of view, and partial that not all of that was read.
	scrolls, partial bool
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
	l := layout{window: scene.Window, area: scene.Window.Bounds, url: scene.URL, partial: scene.Partial}
	if hollow(scene) {
		l.area = host.Rect{}
	}
	if page := scene.Page(); page >= 0 && l.url != "" {
		l.area = l.area.Intersect(scene.Nodes[page].Bounds)
	}
	for i, n := range scene.Nodes {
		l.scrolls = l.scrolls || n.Is(host.Offscreen)
		if n.Role.IsText() || n.Role == host.Terminal {
			n.Label = scene.Label(i)
			l.items = append(l.items, item{n.Ref, n.Bounds, n.Value, &n.Element, n.Is(host.Offscreen)})
		} else if n.Role != host.Text && n.Role != host.Page && n.Role != host.Frame && n.Name+n.Value != "" && !n.Is(host.Offscreen) {
			l.items = append(l.items, item{ref: n.Ref, bounds: n.Bounds, text: strings.TrimSpace(n.Name + " " + n.Value)})
		} else if leaf := i+1 == len(scene.Nodes) || scene.Nodes[i+1].Parent != i; leaf && (n.Role == host.Image || n.Role == host.Group || n.Role == host.Page) && min(n.Bounds.W, n.Bounds.H) >= minCanvas {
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

// lag returns how long after a shot a layout must be read, for it to be sure to know where the shot's secrets are.
func (c *censor) lag(layouts []layout) time.Duration {
	for _, l := range layouts {
		if l.partial || l.scrolls && slices.ContainsFunc(l.items, func(it item) bool { return c.hides(l, it) }) {
			return scrollLag
		}
	}
	return treeLag
}

// scrolled reports whether most of what showed in one layout is elsewhere in another.
func scrolled(from, to layout) bool { return 2*len(unmoved(from, to)) < len(from.items) }

// unmoved returns the bounds of the items that are in the same place in two layouts.
func unmoved(from, to layout) (stayed []host.Rect) {
	places := map[host.Ref]host.Rect{}
	for _, it := range to.items {
		places[it.ref] = it.bounds
	}
	for _, it := range from.items {
		if now, ok := places[it.ref]; ok && now.X == it.bounds.X && now.Y == it.bounds.Y {
			stayed = append(stayed, it.bounds)
		}
	}
	return stayed
}

// arrivals returns the leeway of each secret that the first layout lacks.
func (c *censor) arrivals(layouts []layout) (bands []host.Rect) {
	for _, l := range layouts[min(1, len(layouts)):] {
		for _, it := range l.items {
			if it.text != "" && !it.bounds.Empty() && c.hides(l, it) && !slices.ContainsFunc(layouts[0].items, func(was item) bool { return was.ref == it.ref }) {
				bands = append(bands, leeway(layouts[0], l, it.bounds))
			}
		}
	}
	return bands
}

// leeway returns where something that is new in a layout may have been on its way
// there: the band between the nearest items above and below it that have not moved.
func leeway(from, to layout, at host.Rect) host.Rect {
	top, bottom := to.area.Y, to.area.Y+to.area.H
	for _, b := range unmoved(from, to) {
		if b.Y+b.H <= at.Y {
			top = max(top, b.Y+b.H)
		} else if b.Y >= at.Y+at.H {
			bottom = min(bottom, b.Y)
		}
	}
	return host.Rect{X: to.area.X, Y: top, W: to.area.W, H: bottom - top}
}

// develop returns the PNG of a frame, with any target outlined. Besides its
// secrets, it blanks the drawings in it, of which nothing is known.
func (c *censor) develop(picture canvas, w host.Window, layouts []layout, target host.Rect) ([]byte, error) {
	area, err := c.apply(picture, w, layouts)
	if err != nil {
		return nil, err
	}
	for _, l := range layouts {
		for _, drawing := range l.canvases {
			if !slices.ContainsFunc(l.items, func(it item) bool { return drawing.Has(it.bounds.Center()) }) { // or else it is a backdrop
				picture.blank(within(w, drawing))
			}
		}
	}
	if !target.Empty() {
		picture.outline(within(w, target))
	}
	return picture.crop(area).png(), nil
}

// apply blanks the secrets in a canvas of a window, given the window's layouts
// from before to after it was taken, and returns the area that may be shown. It
// fails if a secret moved meanwhile, since it may then be anywhere.
func (c *censor) apply(to canvas, w host.Window, layouts []layout) (image.Rectangle, error) {
	area, secrets := w.Bounds, map[host.Ref][]host.Rect{}
	for _, l := range layouts {
		// What is not read of a long page may have scrolled through the shot.
		if l.window.Bounds != w.Bounds || (l.partial || layouts[0].partial) && scrolled(layouts[0], l) {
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
	for _, band := range c.arrivals(layouts) {
		if band.Intersect(area) == area {
			return image.Rectangle{}, errChanging
		}
		to.blank(within(w, band))
	}
	titled := slices.ContainsFunc(layouts, func(l layout) bool { return c.tells(l.window.Title) }) || c.tells(w.Title)
	if len(layouts) == 0 || area.Empty() || titled && area == w.Bounds {
		return image.Rectangle{}, errors.New("its secrets cannot be blanked")
	}
	return within(w, area), nil
}
