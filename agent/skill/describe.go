package skill

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/leap-app/leap/host"
)

// Quote shows text safely on one line: in quotes, with anything that could move
// a terminal's cursor or hide other text escaped.
func Quote(text string) string { return strconv.QuoteToGraphic(text) }

// Plain is Quote without the quotes, where none of text needs escaping.
func Plain(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return Quote(text)
	}
	return text
}

// Phrase returns a skill's name as words, which describe a skill that has no goal.
func Phrase(name string) string { return strings.NewReplacer("-", " ", "_", " ").Replace(name) }

// Describe names the target as a person would.
func (t *Target) Describe(v Values) string {
	name := Plain(t.Label.Expand(v))
	if name == "" {
		name = "the " + cmp.Or(Plain(t.Icon), string(t.Role))
	}
	var cells []string
	for _, c := range t.Where {
		if !strings.Contains(string(t.Label), string(c.Is)) {
			cells = append(cells, valueText(c.Is, v))
		}
	}
	switch {
	case cells == nil:
	case t.Label+Template(t.Icon) == "" && !t.Role.IsControl() && t.Role != host.Image:
		name = "the row of " + strings.Join(cells, " and ")
	default:
		name += " in the row of " + strings.Join(cells, " and ")
	}
	if t.Row != "" {
		name += " in the row " + Quote(t.Row.Expand(v))
	}
	return name
}

// Describe says what the step does in plain words. Holes that v has no value
// for stay holes, which is how secrets are kept out.
func (st *Step) Describe(v Values) string {
	text := st.action(v, valueText(st.Value, v))
	if st.Into != "" && st.Do != Read {
		text += ", copying " + string(Hole(st.Into))
	}
	if st.Optional && len(st.Value.Names()) > 0 {
		text += ", if it is given"
	} else if st.Optional {
		text += ", if it is there"
	}
	return text
}

// valueText quotes a value, unless it is still one hole.
func valueText(t Template, v Values) string {
	value := t.Expand(v)
	if names := t.Names(); len(names) != 1 || value != string(Hole(names[0])) {
		return Quote(value)
	}
	return value
}

func (st *Step) action(v Values, value string) string {
	target := ""
	if st.Target != nil {
		target = st.Target.Describe(v)
	}
	switch st.Do {
	case Fill:
		if st.Append {
			return fmt.Sprintf("Type %s at the end of %s", value, target)
		}
		if st.Pick {
			return fmt.Sprintf("Pick %s from the suggestions of %s", value, target)
		}
		return fmt.Sprintf("Fill %s with %s", target, value)
	case Choose:
		if st.Target.Label == "" {
			return "Choose " + value
		}
		return fmt.Sprintf("Choose %s in %s", value, target)
	case Tick:
		switch st.Value.Expand(v) {
		case "true":
			return "Tick " + target
		case "false":
			return "Untick " + target
		}
		return fmt.Sprintf("Tick %s if %s", target, value)
	case Select:
		if st.Target.Label == "" {
			return fmt.Sprintf("Tick %s and no others", value)
		}
		return fmt.Sprintf("Tick %s and no others in %s", value, target)
	case Menu:
		var path []string
		for _, item := range st.Path {
			path = append(path, Plain(item.Expand(v)))
		}
		if st.Button == host.Right {
			return fmt.Sprintf("Right-click %s and choose %s", target, strings.Join(path, " > "))
		}
		return fmt.Sprintf("Choose %s > %s", target, strings.Join(path, " > "))
	case Key:
		if target != "" {
			return fmt.Sprintf("Press %s in %s", st.Key.Pretty(), target)
		}
		return fmt.Sprintf("Press %s in %s", st.Key.Pretty(), Plain(st.In.App))
	case Type:
		return fmt.Sprintf("Type %s in %s", value, Plain(st.In.App))
	case Keypad:
		return fmt.Sprintf("Enter %s on the keypad", value)
	case Read:
		if st.Target.Role == host.Text && st.Target.Label == "" {
			target = "the text shown"
		}
		return fmt.Sprintf("Read %s in %s as %s", target, Plain(st.In.App), Hole(st.Into))
	case Drag:
		return fmt.Sprintf("Drag %s to %s", target, st.To.Describe(v))
	case Open:
		return "Open " + Plain(st.Value.Expand(v))
	}
	switch {
	case st.Button != host.Left:
		return fmt.Sprintf("%s%s-click %s", strings.ToUpper(string(st.Button[:1])), st.Button[1:], target)
	case st.Count > 1:
		return "Double-click " + target
	}
	return "Press " + target
}

// Describe says what is expected, as a clause.
func (e Expect) Describe(v Values) string {
	text := Quote(e.Text.Expand(v))
	switch e.Sign {
	case Shows:
		return text + " appears"
	case Opens:
		return "the window " + text + " opens"
	case Closes:
		return "the window closes"
	case Title:
		return "the title becomes " + text
	case Page:
		return "the page " + text + " opens"
	case Writes:
		return "the file " + text + " is written"
	case Gone:
		return "it goes away"
	case Clears:
		return "the form is emptied"
	}
	return "new fields appear"
}

// Describe says where a place is.
func (p Place) Describe() string {
	switch {
	case p.Dialog != "":
		return fmt.Sprintf("the %s dialog of %s", Quote(p.Dialog.Expand(nil)), Plain(p.App))
	case p.Window != "":
		return fmt.Sprintf("the window %s of %s", Quote(p.Window.Expand(nil)), Plain(p.App))
	case p.Origin != "":
		return Plain(p.Origin + " in " + p.App)
	case p.Document != "":
		return Plain("a " + p.Document + " file in " + p.App)
	}
	return Plain(p.App)
}

// Examples returns the demonstrated values of the pinned parameters, with which
// steps read as they were taught: "Tick Vegetarian", "Press OK".
func (s *Skill) Examples() Values {
	v := Values{}
	for _, p := range s.Parameters {
		if p.Pinned {
			v[p.Name] = *p.Example
		}
	}
	return v
}
