package perceive

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/leap-app/leap/host"
)

// minSecret is the length below which a secret is not looked for in other text,
// where it would match by chance.
const minSecret = 4

// gate is the last stop before an Entry leaves the package. The fuser never
// puts a password into an entry; the gate removes those that come back by
// another road, such as a page that echoes one or an address that carries one.
type gate struct {
	secrets []string // texts known to be secret
	copied  []string // texts that were copied, any of which may be one
	lengths []int    // the lengths of passwords whose keys were not seen
}

func (g gate) clone() gate {
	return gate{slices.Clone(g.secrets), slices.Clone(g.copied), slices.Clone(g.lengths)}
}

// size changes whenever the gate learns of something to withhold.
func (g gate) size() int { return len(g.secrets) + len(g.copied) + len(g.lengths) }

func (g *gate) add(secret string) {
	secret = strings.TrimSpace(secret)
	for _, s := range []string{secret, url.QueryEscape(secret), url.PathEscape(secret)} {
		if utf8.RuneCountInString(secret) >= minSecret && !slices.Contains(g.secrets, s) {
			g.secrets = append(g.secrets, s)
		}
	}
	slices.SortFunc(g.secrets, func(a, b string) int { return len(b) - len(a) })
}

// patterns are the compiled expressions that the package matches text against.
type patterns struct {
	secretPair  *regexp.Regexp // key=value in an address
	query       *regexp.Regexp
	userinfo    *regexp.Regexp
	secretLabel *regexp.Regexp

	private, card, code, codeLabel *regexp.Regexp // for a Background session
}

func newPatterns() *patterns {
	p := &patterns{
		secretPair:  regexp.MustCompile(`(?i)([?&#;][\w.\-\[\]]*(?:pass|pwd?|secret|token|key|auth|session|sig|code|otp|pin)[\w.\-\[\]]*=)[^&#\s]*`),
		query:       regexp.MustCompile(`[?#][^\s=]*=\S*`),
		userinfo:    regexp.MustCompile(`://[^/\s@]*@`),
		secretLabel: regexp.MustCompile(`(?i)\b(password|passwort|passphrase|passcode|mot de passe|contraseña|pin|cvv|cvc|security code|one-time code|api key|secret|token)$|密码$|пароль$`),
	}
	p.addBackground()
	return p
}

// pass returns e as it may be stored. afterSecret says that a secret has been
// entered, so that any query in an address may hold it.
func (g gate) pass(e Entry, p *patterns, afterSecret, maskNumbers bool) Entry {
	text := func(s string) string {
		for _, secret := range g.secrets {
			s = strings.ReplaceAll(s, secret, Redacted)
		}
		if maskNumbers {
			return p.maskNumbers(s)
		}
		return s
	}
	shown := func(s string) string {
		s = p.userinfo.ReplaceAllString(p.secretPair.ReplaceAllString(s, "${1}"+Redacted), "://")
		if afterSecret {
			s = p.query.ReplaceAllString(s, Redacted)
		}
		for _, c := range g.copied {
			standIn := Redacted
			if Shape(c) == "#" {
				standIn = "0" // that a number showed is still worth knowing
			}
			s = ReplaceWords(s, c, standIn)
		}
		return g.maskByLength(text(s))
	}
	address := func(s string) string {
		s = p.userinfo.ReplaceAllString(s, "://")
		i := strings.IndexAny(s, "?#")
		if i >= 0 && (afterSecret && strings.Contains(s[i:], "=") || shown(s[i:]) != s[i:]) {
			return s[:i]
		}
		return s
	}
	element := func(in *host.Element) *host.Element {
		if in == nil {
			return nil
		}
		out := *in
		out.Value, out.Length, out.Segments = "", 0, nil
		if !out.Role.IsControl() { // a password may well be "Password", and a field's label must survive that
			out.Name, out.Label = shown(out.Name), shown(out.Label)
		} else if out.Name == "" && strings.Count(out.Label, " ") > 1 { // but not a sentence beside the field
			out.Label = shown(out.Label)
		}
		out.Address = shown(out.Address)
		out.Row, out.Near = shown(out.Row), slices.Clone(out.Near)
		for i := range out.Near {
			out.Near[i] = shown(out.Near[i])
		}
		return &out
	}
	e.Text, e.Place.Title, e.Place.URL = text(e.Text), shown(e.Place.Title), address(e.Place.URL)
	if e.Kind == Set && e.Place.URL != "" && !e.Element.Is(host.Web) { // the address bar
		e.Text = address(e.Text)
	}
	e.Element, e.To = element(e.Element), element(e.To)
	if c := e.Copied; c != nil {
		e.Copied = &Source{element(c.Element), Bearings{Row: c.Row}.rewrite(shown).Row, shown(c.Before), shown(c.After)}
	}
	e.Around, e.AroundTo, e.Reworked, e.Pastes = e.Around.rewrite(shown), e.AroundTo.rewrite(shown), slices.Clone(e.Reworked), slices.Clone(e.Pastes)
	for _, pastes := range [][]Paste{e.Reworked, e.Pastes} {
		for i := range pastes {
			pastes[i].Text = text(pastes[i].Text)
		}
	}
	e.Ambient = slices.DeleteFunc(slices.Clone(e.Ambient), func(shape string) bool { return shown(shape) != shape })
	e.Effects = slices.Clone(e.Effects)
	for i, effect := range e.Effects {
		if effect.Kind == Navigated {
			e.Effects[i].Text = address(effect.Text)
		} else {
			e.Effects[i].Text, e.Effects[i].Was = shown(effect.Text), shown(effect.Was)
		}
	}
	return e
}

// maskByLength withholds words that could be an unseen password: those of its
// length that are quoted or are not plain words.
func (g gate) maskByLength(s string) string {
	for word := range strings.FieldsSeq(s) {
		for _, w := range []string{word, strings.Trim(word, `.,:;"'()`)} {
			if slices.Contains(g.lengths, utf8.RuneCountInString(w)) && (Quotes(word, w) || strings.ContainsFunc(strings.TrimRight(w, ".,:;!"), func(r rune) bool { return !unicode.IsLetter(r) })) {
				s = strings.ReplaceAll(s, w, Redacted)
			}
		}
	}
	return s
}

// reduce removes from e what its place's level does not allow.
func reduce(e Entry, level Level) Entry {
	if level == Full {
		return e
	}
	e.Place.Title, e.Around, e.AroundTo, e.Reworked, e.Pastes, e.Ambient = "", Bearings{}, Bearings{}, nil, nil, nil
	e.Place.URL, _, _ = strings.Cut(e.Place.URL, "?")
	if e.Text != "" && e.Kind != Gap {
		e.Text = Redacted
	}
	for _, el := range []**host.Element{&e.Element, &e.To} {
		if *el != nil {
			bare := wordless(**el)
			if bare.Near, bare.Row, bare.Address = nil, "", ""; e.Kind == Set && bare.Role == host.Radio {
				bare.Name, bare.Label = Redacted, Redacted
			}
			*el = &bare
		}
	}
	if e.Copied != nil {
		e.Copied = &Source{}
	}
	e.Effects = slices.DeleteFunc(slices.Clone(e.Effects), func(f Effect) bool {
		return f.Kind == Appeared || f.Kind == Retitled || f.Kind == Wrote
	})
	for i, f := range e.Effects {
		if e.Effects[i].Text, _, _ = strings.Cut(f.Text, "?"); f.Kind == Opened {
			e.Effects[i].Text = Redacted
		}
	}
	return e
}

// wordless returns an element without its own words, unless it is a control.
func wordless(e host.Element) host.Element {
	if !e.Role.IsControl() && !e.Is(host.Pressable) {
		e.Name, e.Label, e.Row, e.Near = "", "", "", nil
	}
	return e
}
