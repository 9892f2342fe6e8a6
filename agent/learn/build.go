package learn

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// maxNameWords is how much of a long label goes into a parameter's name.
const maxNameWords = 5

// builder turns acts into steps and parameters.
type builder struct {
	skill *skill.Skill
	goal  string
	// amends says that the parameters are those of a run, whose values are not named again.
	amends bool
	rows   []rowClick
	// incidental are the other texts of the rows that were chosen, which will read otherwise for another row.
	incidental []string
	effects    []perceive.Effect // of the act that is being built
	variables  map[int]string    // by the entry that copied the text
}

func (b *builder) build(acts []act) {
	for i := 0; i < len(acts); i++ {
		a := acts[i]
		b.effects = a.Effects
		if b.skill.Start == "" && host.Origin(cmp.Or(a.address, a.Place.URL)) != "" && !slices.ContainsFunc(acts[:i], func(p act) bool { return p.Place.App == a.Place.App }) {
			if b.skill.Start = cmp.Or(a.address, a.Place.URL); a.address != "" && i+1 < len(acts) {
				continue // a run opens its starting page by itself
			}
		}
		st := skill.Step{In: b.place(a, acts), Doubt: a.Doubt}
		switch digits := keypadRun(acts[i:]); {
		case a.address != "":
			st.Do, st.Value, st.In.Origin = skill.Open, skill.Literal(a.address), ""
		case a.Kind == perceive.Set && a.Around.Boxes != nil:
			if b.boxes(&st, acts, i); st.Do == "" {
				continue
			}
		case a.Kind == perceive.Set:
			b.set(&st, a, acts[:i])
		case a.Copied != nil && b.read(&st, a, acts[i+1:]):
			if st.Do == "" {
				continue
			}
		case digits != "":
			st.Do, st.Value = skill.Keypad, b.param("number", skill.Number, digits, nil)
			i += len(digits) - 1
			st.Echoed = acts[i].echoes(digits)
		default:
			b.action(&st, a)
			st.Expect = b.expect(a)
		}
		b.skill.Steps = append(b.skill.Steps, st)
	}
}

func (b *builder) place(a act, all []act) skill.Place {
	p := skill.Place{App: a.Place.App.ID, Origin: host.Origin(a.Place.URL)}
	if a.Place.Dialog {
		p.Dialog = cmp.Or(b.generalize(a.Place.Title), skill.AnyText)
		return p
	}
	// Starting or opening another document does not depend on the one that is open.
	leaves := a.has(perceive.Retitled) && locate.DocumentKind(a.effect(perceive.Retitled).Text) == "" || a.Key == "mod+o" || a.Key == "mod+n"
	if a.Place.URL == "" && !leaves {
		p.Document = locate.DocumentKind(a.Place.Title)
	}
	sibling := func(o act) bool {
		return o.Place.App == a.Place.App && !o.Place.Dialog && o.Place.Window != a.Place.Window && host.Origin(o.Place.URL) == p.Origin
	}
	opened := func(o act) bool { // then a run follows the window that it opens
		return slices.ContainsFunc(all, func(n act) bool {
			return !n.Place.Dialog && o.has(perceive.Opened) && n.Place.Title == o.effect(perceive.Opened).Text
		})
	}
	if slices.ContainsFunc(all, sibling) && !slices.ContainsFunc(all, opened) {
		p.Window = skill.AnyText + b.withValues(strings.TrimLeft(a.Place.Title, "*"), false)
	}
	return p
}

// echoes reports whether the app showed the number with which some keys end.
func (a act) echoes(keys string) bool {
	number := regexp.MustCompile(`[\d.]*$`).FindString(keys)
	return number != "" && slices.ContainsFunc(a.Effects, func(e perceive.Effect) bool {
		return e.Kind == perceive.Appeared && perceive.ShowsNumber(e.Text, number)
	})
}

// keypadRun returns the number that a run of clicks on digit keys spells.
func keypadRun(acts []act) (digits string) {
	for _, a := range acts {
		label := a.label()
		isKey := len(label) == 1 && (unicode.IsDigit(rune(label[0])) || label == "." && digits != "" && !strings.Contains(digits, "."))
		// A page number or a day in a calendar has other effects than a changed display.
		if !isKey || a.role() != host.PushButton || a.Count > 1 || a.Twins > 0 || a.Place.Window != acts[0].Place.Window || len(a.Effects) > 1 || len(a.Effects) == 1 && !a.has(perceive.Appeared) {
			break
		}
		digits += label
	}
	return digits
}

// param adds a parameter named after a label, and returns its hole.
func (b *builder) param(label string, kind skill.Kind, example string, options []string) skill.Template {
	if i := slices.IndexFunc(b.skill.Parameters, func(p skill.Param) bool { return p.Example != nil && *p.Example == example && p.Type != skill.Boolean }); b.amends && i >= 0 {
		return skill.Hole(b.skill.Parameters[i].Name)
	}
	p := skill.Param{Name: b.unusedName(label), Type: kind, Options: options}
	if kind != skill.SecretKey && !strings.Contains(example, perceive.Redacted) {
		if _, err := p.Normalize(example); err == nil {
			p.Example = &example
		}
	}
	b.skill.Parameters = append(b.skill.Parameters, p)
	return skill.Hole(p.Name)
}

// pinned is param for one that keeps its demonstrated value unless a run gives another.
func (b *builder) pinned(label string, kind skill.Kind, example string) skill.Template {
	hole := b.param(label, kind, example, nil)
	p := b.skill.Param(hole.Names()[0])
	p.Pinned = p.Example != nil
	return hole
}

func (b *builder) unusedName(label string) string {
	words := strings.Split(skill.Identifier(regexp.MustCompile(`\(.*?\)`).ReplaceAllString(strings.ReplaceAll(label, "-m", "m"), "")), "_")
	base := cmp.Or(strings.Join(words[:min(len(words), maxNameWords)], "_"), "value")
	name := base
	for n := 2; b.skill.Param(name) != nil || slices.ContainsFunc(b.skill.Steps, func(st skill.Step) bool { return st.Into == name }); n++ {
		name = fmt.Sprintf("%s_%d", base, n)
	}
	return name
}

// nameFor picks the words after which to name a control's parameter.
func nameFor(label string, el *host.Element, fallback string) string {
	for _, name := range []string{label, el.Hint, el.Field, el.ID} {
		if skill.Identifier(name) != "" && (name == label || len(name) > 2 && !locate.Generated(name)) {
			return name
		}
	}
	return fallback
}

func (b *builder) set(st *skill.Step, a act, earlier []act) {
	el := *a.Element
	// Text beside a field that states the value itself is an instruction, and will read otherwise next time.
	if value := host.Tidy(a.Text); el.Name == "" && el.Role != host.Radio && el.Label != value && (perceive.ReplaceWords(el.Label, value, "") != el.Label || strings.Contains(el.Label, perceive.Redacted)) {
		el.Label = ""
	}
	if el.Name == "" && strings.Count(el.Label, " ") >= maxNameWords && el.Role != host.Radio && el.Role != host.Checkbox && el.ID != "" && !locate.Generated(el.ID) {
		el.Label = "" // a sentence that happens to stand there
	}
	if value := host.Tidy(a.Text); el.Role == host.Radio && strings.Count(el.Group, " ") >= maxNameWords-1 && perceive.ReplaceWords(el.Group, value, "") != el.Group {
		el.Group = ""
	}
	st.Target = b.target(&el, a.Twins, a.Around)
	switch {
	case el.Role == host.Checkbox:
		st.Do, st.Value = skill.Tick, b.pinned(nameFor(el.Label, &el, "ticked"), skill.Boolean, strconv.FormatBool(a.Checked))
	case el.Role == host.Radio:
		st.Target.Label = skill.Literal(el.Group)
		el.ID = "" // it names one button, not the set
		st.Do, st.Value = skill.Choose, b.param(nameFor(el.Group, &el, "choice"), skill.Choice, a.Text, a.Options)
	case el.Role == host.Choice:
		st.Do, st.Value = skill.Choose, b.param(nameFor(el.Label, &el, "choice"), skill.Choice, a.Text, a.Options)
	case a.Secret:
		st.Do, st.Value = skill.Fill, b.param(nameFor(el.Label, &el, "password"), skill.SecretKey, "", nil)
	default:
		text := a.Text
		// Appended text is counted from the field's first value, and earlier steps have typed part of it.
		for _, p := range slices.Backward(earlier) {
			if p.Kind == perceive.Set && p.Element.Ref == el.Ref && a.Appended {
				rest, continues := strings.CutPrefix(text, p.Text)
				if text = rest; !continues {
					a.Appended, st.Doubt = false, "earlier text was changed, so a run replaces all of it"
				}
				break
			}
		}
		st.Do, st.Append, st.Value = skill.Fill, a.Appended, b.typed(text, &el)
		b.derive(st.Value, a.Reworked)
		st.Pick = a.Picked
	}
}

// typed returns the template for a field's text: variables for what was pasted,
// and a parameter for each stretch of what was typed.
func (b *builder) typed(text string, el *host.Element) (t skill.Template) {
	marks := regexp.MustCompile(perceive.PastedPattern)
	pasted := marks.FindAllStringSubmatch(text, -1)
	for i, part := range marks.Split(text, -1) {
		if pasted != nil && !strings.ContainsFunc(part, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) || text == "" {
			t += skill.Literal(part)
		} else {
			t += b.param(nameFor(el.Label, el, "text"), kindOf(el, part), part, nil)
		}
		if i < len(pasted) {
			seq, _ := strconv.Atoi(pasted[i][1])
			if name, ok := b.variables[seq]; ok {
				t += skill.Hole(name)
			} else { // its copy was part of a detour
				t += b.param(nameFor(el.Label, el, "text"), kindOf(el, ""), perceive.Redacted, nil)
			}
		}
	}
	return t
}

func kindOf(el *host.Element, example string) skill.Kind {
	switch {
	case el.Role == host.Date:
		return cmp.Or(map[string]skill.Kind{"time": skill.Time, "datetime-local": skill.DateTime, "month": skill.Month}[el.Format], skill.Date)
	case el.Role == host.TextArea:
		return skill.LongText
	case el.Format == "number" || el.Role == host.Slider:
		return skill.Number
	case el.Format == "email" || regexp.MustCompile(`^[^@\s]+@[^@\s]+\.\w+$`).MatchString(example):
		return skill.Email
	case strings.HasPrefix(example, "/") || strings.HasPrefix(example, "~/"):
		return skill.FilePath
	}
	return skill.Text
}

// read handles an act that copied text. It reports false if the act must be
// replayed as it is; otherwise st reads the text, or is left empty if nothing uses it.
func (b *builder) read(st *skill.Step, a act, later []act) bool {
	// What is copied when all else is done is what the task was for.
	returned := !slices.ContainsFunc(later, func(p act) bool { return !p.onlyCopies() })
	source := a.Copied.Element
	used, needsClipboard := returned, returned && source == nil
	for _, p := range later {
		used = used || strings.Contains(p.Text, perceive.Pasted(a.Seq)) || slices.ContainsFunc(p.Reworked, func(r perceive.Paste) bool { return r.Copy == a.Seq })
		needsClipboard = needsClipboard || p.Key == host.Paste || p.label() == "paste"
	}
	if used {
		label := "copied"
		if source != nil && source.Role.IsText() {
			label += " " + source.Label
		}
		st.Into = b.unusedName(label)
		if b.variables[a.Seq] = st.Into; returned {
			b.skill.Returns = append(b.skill.Returns, st.Into)
		}
	}
	switch {
	case !a.onlyCopies():
		return false
	case !used && !needsClipboard:
		return true
	case source == nil || needsClipboard:
		if source == nil {
			st.Doubt = "where the copied text came from was not clear, so a run copies whatever is selected then"
		}
		return false
	}
	st.Do, st.Target = skill.Read, b.target(source, 0, perceive.Bearings{})
	st.Target.Row, st.Before, st.After = "", b.generalize(a.Copied.Before), b.generalize(a.Copied.After)
	if source.Role == host.Text {
		st.Target.Row = b.withValues(source.Row, true)
		b.readInRow(st.Target, a.Copied.Row, perceive.Pasted(a.Seq))
	}
	return true
}

func (b *builder) action(st *skill.Step, a act) {
	switch {
	case a.Kind == perceive.Type:
		st.Do, st.Value, st.Echoed = skill.Type, b.param("keys", skill.Text, a.Text, nil), a.echoes(a.Text)
	case a.Kind == perceive.Key:
		st.Do, st.Key = skill.Key, a.Key
		// A shortcut goes to the window; a plain key means something only in its element.
		mods, _ := a.Key.Split()
		if a.role().IsControl() && (mods&^host.Shift == 0 && a.Key != host.Escape || a.Key == "mod+return" || a.Key == host.Paste) && (a.role() != host.PushButton || a.Element.Is(host.Web)) {
			st.Target = b.sameTarget(a)
		}
	case a.Kind == perceive.Drag:
		st.Do, st.Target, st.To = skill.Drag, b.target(a.Element, a.Twins, a.Around), b.target(a.To, 0, a.AroundTo)
	case len(a.path) > 0:
		st.Do, st.Target, st.Button = skill.Menu, b.target(a.Element, a.Twins, a.Around), a.Button
		for _, item := range a.path {
			st.Path = append(st.Path, skill.Literal(item.Label))
		}
		switch last := a.path[len(a.path)-1]; {
		case last.Role == host.Option:
			st.Path[len(st.Path)-1] = b.param(nameFor(a.Element.Label, a.Element, "choice"), skill.Choice, last.Label, nil)
		case last.Format == host.Checkable:
			st.Value = skill.Template(strconv.FormatBool(!last.Is(host.Checked)))
		}
	case a.role() == host.Option && a.Count <= 1 && a.Button == host.Left && !a.has(perceive.Navigated, perceive.Closed, perceive.Vanished):
		st.Do, st.Target = skill.Choose, b.target(a.Element, 0, perceive.Bearings{})
		st.Target.Label, st.Target.Row = skill.Literal(a.Element.Group), ""
		st.Value = b.param(cmp.Or(a.Element.Group, "choice"), skill.Choice, a.Element.Label, nil)
	default:
		st.Do, st.Target, st.Button = skill.Press, b.target(a.Element, a.Twins, a.Around), a.Button
		if a.Count > 1 {
			st.Count = min(a.Count, 3)
		}
		// A control that the page or the goal asks for by name may be another one next time.
		if a.Element.Label != "" && len(st.Target.Where) == 0 && (a.Quoted || perceive.Quotes(b.goal, a.Element.Label)) {
			st.Target.Label, st.Target.Row = b.pinned(strings.ReplaceAll(string(a.role()), "group", "button"), skill.Choice, a.Element.Label), ""
		}
	}
}

// sameTarget describes the element of a key press as the step that filled it did.
func (b *builder) sameTarget(a act) *skill.Target {
	if n := len(b.skill.Steps); n > 0 && b.skill.Steps[n-1].Do == skill.Fill {
		t := *b.skill.Steps[n-1].Target
		if e := b.skill.Evidence[t.Evidence]; e.Role == a.role() && e.Name == a.Element.Name && e.ID == a.Element.ID && e.Bounds == a.Element.Bounds {
			return &t
		}
	}
	return b.target(a.Element, a.Twins, a.Around)
}
