package learn

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// fewLines is the most new lines that are all taken to be about the action. More
// are a new page, most of which is content that will differ next time.
const fewLines = 6

// expect chooses, of all that followed an act, what must follow it every time:
// enough to tell success from failure, and nothing that merely happened to be there.
func (b *builder) expect(a act) (out []skill.Expect) {
	add := func(sign skill.Sign, text skill.Template) { out = append(out, skill.Expect{Sign: sign, Text: text}) }
	if a.Kind == perceive.Type { // whatever its keys were, the display must change
		if i := slices.IndexFunc(a.Effects, func(e perceive.Effect) bool { return e.Kind == perceive.Appeared && !e.Brief }); i >= 0 && !a.echoes(a.Text) {
			add(skill.Shows, b.generalize(a.Effects[i].Text))
		}
		return out
	}
	for _, e := range a.Effects {
		switch t := b.generalize(e.Text); {
		case e.Kind == perceive.Wrote && (len(t.Names()) > 0 || !slices.ContainsFunc(out, func(x skill.Expect) bool { return x.Sign == skill.Writes })):
			add(skill.Writes, b.filePattern(e.Text))
		case e.Kind == perceive.Opened:
			add(skill.Opens, cmp.Or(t, skill.AnyText))
		case e.Kind == perceive.Closed:
			add(skill.Closes, "")
		case e.Kind == perceive.Navigated && host.Origin(e.Text) != "":
			out = slices.DeleteFunc(out, func(x skill.Expect) bool { return x.Sign == skill.Page })
			add(skill.Page, b.pagePattern(e.Text))
		}
	}
	// A form that opens, or a link that is followed, is its own proof, and the next step's target will be another.
	opensForm := a.has(perceive.FormShown) && !a.has(perceive.Navigated, perceive.Closed, perceive.Cleared, perceive.Vanished) && !b.reports(a)
	switch {
	case opensForm:
		add(skill.Fields, "")
		return out
	case a.role() == host.Link && a.has(perceive.Navigated):
		return out
	}
	lines := b.lines(a)
	for _, t := range lines {
		add(skill.Shows, t)
	}
	if title := a.effect(perceive.Retitled); title.Text != "" && (a.Place.URL == "" || len(out) == 0) {
		add(skill.Title, b.titlePattern(title))
	}
	personal := slices.ContainsFunc(lines, func(t skill.Template) bool { return len(t.Names()) > 0 })
	if a.has(perceive.Cleared) && !personal {
		add(skill.Clears, "")
	}
	if a.has(perceive.Vanished) && len(a.path) == 0 && (len(out) == 0 || (a.Twins > 0 || a.Around.Row != nil) && !a.has(perceive.Navigated)) {
		add(skill.Gone, "")
	}
	return out
}

func tellsOutcome(text string) bool {
	return regexp.MustCompile(`(?i)\b(saved|success\w*|thanks?|sent|added|created|updated|deleted|removed|confirmed|complete\w*|done|submitted|received|welcome|booked|registered|paid|signed in|logged in)\b`).MatchString(text)
}

// reports says whether the app announced an outcome after an act.
func (b *builder) reports(a act) bool {
	return !a.has(perceive.Opened) && slices.ContainsFunc(a.Effects, func(e perceive.Effect) bool { return e.Kind == perceive.Appeared && tellsOutcome(e.Text) })
}

// lines picks the new lines of text to expect.
func (b *builder) lines(a act) (out []skill.Template) {
	type line struct {
		text     skill.Template
		rank     int
		personal bool // it has a parameter's value in it
		worded   bool // it has words of its own
	}
	var all []line
	var counters []skill.Template
	lasting := slices.ContainsFunc(a.Effects, func(e perceive.Effect) bool { return e.Kind == perceive.Appeared && !e.Brief && !e.Updated })
	for _, e := range a.Effects {
		progress := strings.HasSuffix(e.Text, "…") || strings.HasSuffix(e.Text, "...")
		if e.Kind != perceive.Appeared || progress || e.Brief && lasting && !tellsOutcome(e.Text) {
			continue
		}
		l := line{text: b.generalize(e.Text)}
		l.personal, l.worded = len(l.text.Names()) > 0, strings.ContainsFunc(l.text.Words(), unicode.IsLetter)
		if tellsOutcome(l.text.Words()) {
			l.rank += 2
		}
		if e.Prominent {
			l.rank++
		}
		switch {
		case l.personal || l.worded && (!e.Updated || l.rank > 0):
			all = append(all, l)
		case strings.Contains(string(l.text), string(skill.AnyNumber)) && !e.Brief && !regexp.MustCompile(`\d:\d\d`).MatchString(e.Text):
			counters = append(counters, l.text)
		}
	}
	slices.SortStableFunc(all, func(x, y line) int { return y.rank - x.rank })
	few, worded := len(all) <= fewLines, false
	for _, l := range all {
		if l.personal && !slices.Contains(out, l.text) && (len(out) == 0 || few && len(out) < 3) {
			out, worded = append(out, l.text), worded || l.rank > 0
		}
	}
	// A value alone could as well be echoed by an error page.
	if i := slices.IndexFunc(all, func(l line) bool { return !l.personal }); i >= 0 && !worded && (all[i].rank > 0 || len(all) <= fewLines/2 && len(out) == 0) {
		out = append(out, all[i].text)
	}
	if len(out) == 0 && len(counters) > 0 && !a.has(perceive.Navigated, perceive.Closed, perceive.Opened) {
		out = counters[:1]
	}
	return out
}

// A text is generalised by cutting parts out of it. Each part is parked behind
// one private character, so that later cuts cannot bite into it.
type cutter struct {
	text  string
	parts []skill.Template
}

const firstPark = 0x10F000

func (c *cutter) park(t skill.Template) string {
	c.parts = append(c.parts, t)
	return string(rune(firstPark + len(c.parts) - 1))
}

func (c *cutter) cut(pattern string, t skill.Template) {
	c.text = regexp.MustCompile(pattern).ReplaceAllLiteralString(c.text, c.park(t))
}

func (c *cutter) template() skill.Template {
	var b strings.Builder
	for _, r := range string(skill.Literal(c.text)) {
		if i := int(r) - firstPark; i >= 0 && i < len(c.parts) {
			b.WriteString(string(c.parts[i]))
		} else {
			b.WriteRune(r)
		}
	}
	return skill.Template(regexp.MustCompile(`\{\{\*\}\}([\s,;]*\{\{\*\}\})+`).ReplaceAllString(b.String(), string(skill.AnyText)))
}

// cutValues cuts out copied text and the parameters' examples, longest first.
func (b *builder) cutValues(text string, exactCase bool) *cutter {
	c := &cutter{}
	c.text = regexp.MustCompile(perceive.PastedPattern).ReplaceAllStringFunc(text, func(mark string) string {
		seq, _ := strconv.Atoi(strings.TrimFunc(mark, func(r rune) bool { return !unicode.IsDigit(r) }))
		if name, ok := b.variables[seq]; ok {
			return c.park(skill.Hole(name))
		}
		return c.park(skill.AnyText)
	})
	c.cut(perceive.Redacted, skill.AnyText)
	type value struct {
		text string
		hole skill.Template
	}
	var values []value
	for _, p := range b.skill.Parameters {
		if p.Example == nil || p.Type == skill.Boolean || p.Type == skill.ListOf || host.Tidy(*p.Example) == "" {
			continue
		}
		v := value{host.Tidy(*p.Example), skill.Hole(p.Name)}
		if i := slices.IndexFunc(values, func(w value) bool { return strings.EqualFold(w.text, v.text) }); i >= 0 && !exactCase {
			values[i].hole = skill.AnyText // there is no telling which of the two it shows
			continue
		}
		if values = append(values, v); p.Type == skill.FilePath && !exactCase {
			values = append(values, value{path.Base(v.text), skill.AnyText + skill.Hole(p.Name+"|base")})
		}
	}
	slices.SortStableFunc(values, func(x, y value) int { return len(y.text) - len(x.text) })
	for _, v := range values {
		spellings := []string{v.text}
		if !exactCase {
			spellings = append(spellings, regexp.MustCompile(`(?i)`+regexp.QuoteMeta(v.text)).FindAllString(c.text, -1)...)
		}
		parked := c.park(v.hole)
		for _, s := range spellings {
			c.text = perceive.ReplaceWords(c.text, s, parked)
		}
		if strings.HasPrefix(string(v.hole), string(skill.AnyText)+"{{") { // a file's folder goes with its name
			c.text = regexp.MustCompile(`\S*/`+parked).ReplaceAllLiteralString(c.text, parked)
		}
	}
	return c
}

// withValues returns text with holes where it holds a parameter's example.
func (b *builder) withValues(text string, exactCase bool) skill.Template {
	return b.cutValues(text, exactCase).template()
}

// generalize returns a pattern for text as it will read with other values, on another day.
func (b *builder) generalize(text string) skill.Template {
	c := b.cutValues(host.Tidy(text), false)
	for _, other := range b.incidental {
		c.text = perceive.ReplaceWords(c.text, other, c.park(skill.AnyText))
	}
	for _, p := range b.skill.Parameters {
		if p.Type == skill.ListOf && p.Example != nil { // in any order, and joined in any way
			some := c.park(skill.AnyText)
			for _, item := range skill.Items(*p.Example, nil) {
				c.text = perceive.ReplaceWords(c.text, item, some)
				for _, spelling := range regexp.MustCompile(`(?i)`+regexp.QuoteMeta(item)).FindAllString(c.text, -1) {
					c.text = perceive.ReplaceWords(c.text, spelling, some)
				}
			}
			c.cut(some+`(([\s,;&+|/]|and)*`+some+`)+`, skill.AnyText)
		}
		if p.Type == skill.Boolean { // shown as a yes or a no, or by its label being there or not
			c.cut(`(?i)[\s,;(]*\b(`+strings.ReplaceAll(regexp.QuoteMeta(p.Name), "_", `\W+`)+`|yes|no|true|false)\b\)?|[:=]\s*(on|off)\b`, skill.AnyText)
		}
	}
	if strings.ContainsFunc(c.text, unicode.IsDigit) {
		c.cut(`\b(Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(t|tember)?|Oct(ober)?|Nov(ember)?|Dec(ember)?|`+
			`(Mon|Tues?|Wed(nes)?|Thu(rs)?|Fri|Sat(ur)?|Sun)(day)?|[AP]M)\b`, skill.AnyText)
		c.cut(`[\w\-]*\d([\w\-]|[.,:/]\d)*`, skill.AnyNumber)
	}
	return c.template()
}

// titlePattern allows for another document's name where the title only lost or gained a mark.
func (b *builder) titlePattern(e perceive.Effect) skill.Template {
	t := b.generalize(e.Text)
	if i := strings.LastIndex(e.Text, " - "); i > 0 && len(t.Names()) == 0 && strings.Contains(e.Was, strings.TrimLeft(e.Text, "*")) {
		mark := e.Text[:len(e.Text)-len(strings.TrimLeft(e.Text, "*"))]
		return skill.Literal(mark) + skill.AnyText + skill.Literal(e.Text[i:])
	}
	return t
}

func (b *builder) filePattern(file string) skill.Template {
	for _, p := range b.skill.Parameters {
		if p.Example != nil && *p.Example == file {
			return skill.Hole(p.Name)
		}
	}
	name := strings.TrimPrefix(string(b.generalize(path.Base(file))), string(skill.AnyText))
	return skill.Literal(path.Dir(file)+"/") + skill.Template(cmp.Or(name, string(skill.AnyText)))
}

// pagePattern keeps the parts of an address that do not depend on what was entered.
func (b *builder) pagePattern(address string) skill.Template {
	u, err := url.Parse(address)
	if err != nil {
		return skill.AnyText
	}
	t := skill.Literal(u.Scheme + "://" + u.Host)
	for _, segment := range strings.Split(u.Path, "/")[1:] {
		varies := strings.ContainsFunc(segment, unicode.IsDigit) || slices.ContainsFunc(b.skill.Parameters, func(p skill.Param) bool {
			return p.Example != nil && skill.Identifier(*p.Example) != "" && strings.Contains("_"+skill.Identifier(segment)+"_", "_"+skill.Identifier(*p.Example)+"_")
		})
		if varies {
			t += "/" + skill.AnyText
		} else {
			t += skill.Literal("/" + segment)
		}
	}
	return t
}
