package perceive

import (
	"regexp"
	"strings"
	"time"

	"github.com/leap-app/leap/host"
)

// dozeAfter is how long after the person's last move a Background session stops reading the screen.
const dozeAfter = 5 * time.Second

// dozing reports whether the screen is left unread until the person stirs. s.mu must be held.
func (s *Session) dozing() bool { return s.opts.Background && time.Since(s.lastStir) > dozeAfter }

// stir notes that the person is there, and wakes a session that dozes. s.mu must be held.
func (s *Session) stir(at time.Time) {
	if s.dozing() {
		s.stackBell.ring()
		s.sceneBell.ring()
		s.fuseBell.ring()
	}
	s.lastStir = at
}

// Front returns the windows, and the front one as it was read after some time. The scene is
// nil if it has not been, if keys are hidden, or if a privacy rule withholds anything there.
func (s *Session) Front(after time.Time) ([]host.Window, *host.Scene) {
	s.mu.Lock()
	defer s.mu.Unlock()
	windows := s.past.windowsAt(time.Now())
	front, ok := host.Front(windows)
	last, _ := s.past.before(front.ID, time.Now())
	if !ok || s.keysHidden || s.paused || last.scene == nil || last.start.Before(after) || !s.opts.Rules.Allows(front, last.scene.URL) {
		return windows, nil
	}
	return windows, last.scene
}

// LastCopy returns the text that was last copied during the session, and when. The text is
// empty if it is concealed, or if a privacy rule withholds anything where it was copied.
func (s *Session) LastCopy() (text string, at time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, _ := lastWhere(s.past.clips, func(clip) bool { return true })
	if !c.open || c.Concealed {
		return "", c.at
	}
	return c.Text, c.at
}

// isPrivate reports whether a browser's window is a private one. Browsers say
// so at the end of the name that the window has for a screen reader.
func (p *patterns) isPrivate(scene *host.Scene) bool {
	return p.private.MatchString(scene.Window.Title) || scene.Nodes[0].Role == host.Frame && p.private.MatchString(scene.Nodes[0].Name)
}

// WithoutValues returns e with its action and the names of its controls, and no other text.
func (e Entry) WithoutValues() Entry { return reduce(e, Structural) }

// unattended withholds what nobody is there to review: keys that went to no field, and one-time codes.
func (p *patterns) unattended(e Entry) Entry {
	switch {
	case e.Kind == Type:
		e.Text = Redacted
	case e.Kind == Set && e.Element.Role.IsText() && e.Text != "":
		if p.codeLabel.MatchString(strings.Join([]string{e.Element.Label, e.Element.Hint, e.Element.Field, e.Element.ID}, " ")) {
			e.Text, e.Reworked, e.Pastes = Redacted, nil, nil
		}
	}
	return e
}

// maskNumbers withholds card numbers, and six digits that stand alone, as a one-time code does.
func (p *patterns) maskNumbers(text string) string {
	return p.code.ReplaceAllString(p.card.ReplaceAllString(text, Redacted), "${1}"+Redacted+"${2}")
}

func (p *patterns) addBackground() {
	p.private = regexp.MustCompile(`(?i)\((incognito|inkognito|incógnito|private|privat|privado|navigation privée|tor)\)|private browsing|inprivate|无痕|シークレット|инкогнито`)
	// No checksum: a number that is half typed or mistyped must not be kept either.
	p.card = regexp.MustCompile(`\b(\d{13,19}|\d{4}([ -]\d{4,6}){2,3}([ -]\d{1,4})?)\b`)
	p.code = regexp.MustCompile(`(^|\s)\d{3}[ -]?\d{3}([.,]?(?:\s|$))`)
	p.codeLabel = regexp.MustCompile(`(?i)\b(otp|totp|2fa|mfa|card|cc)\b|one.?time|(verification|confirmation|security|auth\w*|sms|login|recovery|backup).?code|验证码`)
}
