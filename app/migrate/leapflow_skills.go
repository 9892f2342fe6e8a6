package migrate

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/skill"
)

const (
	skillFile = "SKILL.md"
	// maxName is the most bytes of a name that is made fit, which leaves room for a number.
	maxName = 58
)

var errDeleted = errors.New("it was deleted or disabled in LeapFlow; to have it, change its status to active")

// readSkills reads the profile's skills, and those that were exported into the home.
func (r *reader) readSkills() {
	taken := map[string]bool{}
	unused := func(base string) string {
		name := base
		for n := 2; taken[strings.ToLower(name)]; n++ { // a Mac's folders know no case
			name = fmt.Sprintf("%s-%d", shorten(base), n)
		}
		taken[strings.ToLower(name)] = true
		return name
	}
	var paths []string
	for _, dir := range []string{r.path("skills.dir"), filepath.Join(r.dir, "skills"), filepath.Join(r.Home, "skills"), r.dir, r.Home} {
		for _, name := range r.list(KindSkill, dir) {
			path, name := filepath.Join(dir, name), strings.ToLower(name)
			isJSON := strings.HasSuffix(name, ".skill.json") || strings.HasSuffix(name, ".json") && (dir != r.dir && dir != r.Home || holdsSkill(path))
			if (isJSON || exists(path, skillFile) && isFolder(path)) && !slices.Contains(paths, path) {
				paths = append(paths, path)
			}
		}
	}
	for _, folders := range []bool{true, false} { // LeapFlow too prefers a SKILL.md of the same name
		for _, path := range paths {
			if isFolder(path) == folders {
				r.readSkill(path, unused)
			}
		}
	}
}

func (r *reader) readSkill(path string, unused func(string) string) {
	found := Skill{From: r.short(path), Path: path}
	var err error
	if name := filepath.Base(path); isFolder(path) {
		if named, err := skill.Load(path); err == nil {
			name = named.Name
		} else if skill.CheckName(name) != nil {
			name = kebab(name)
		}
		found.Skill, err = skillFromFolder(path, unused(name))
		others, _ := entries(path) // only for a note
		if others = slices.DeleteFunc(others, func(name string) bool { return name == skillFile }); len(others) > 0 {
			found.Note = "only SKILL.md is carried; if it needs them, copy " + strings.Join(others[:min(len(others), 10)], ", ") + " to its folder"
		}
	} else {
		found.Skill, err = skillFromJSON(path, unused)
	}
	if err == nil {
		_, err = found.Files()
	}
	switch {
	case errors.Is(err, errDeleted):
		r.leave(KindSkill, found.From, "%v", err)
	case err != nil:
		r.fail(KindSkill, found.From, err)
	default:
		r.Skills = append(r.Skills, found)
	}
}

func skillFromFolder(dir, name string) (*skill.Skill, error) {
	data, err := readText(filepath.Join(dir, skillFile))
	if err != nil {
		return nil, err
	}
	return skill.Renamed(string(data), name)
}

// ImportSkill is skill.Import that also reads both of LeapFlow's JSON shapes.
// With a name, it takes a SKILL.md whose own is unfit.
func ImportSkill(path, name string) (*skill.Skill, error) {
	if strings.EqualFold(filepath.Ext(path), ".json") && filepath.Base(path) != "evidence.json" && !isFolder(path) {
		return skillFromJSON(path, func(name string) string { return name })
	}
	s, err := skill.Import(path)
	if err != nil && name != "" && exists(path, skillFile) && !exists(path, "skill.yaml") {
		return skillFromFolder(path, name)
	}
	return s, err
}

// kebab returns the name by which LeapFlow runs the skill of a title, short enough for Leap.
func kebab(title string) string {
	name := strings.Join(strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r):
			return r
		case unicode.IsSpace(r) || r == '_' || r == '-':
			return ' '
		}
		return -1
	}, strings.ToLower(title))), "-")
	switch {
	case name == "":
		return "unnamed-skill"
	case name[0] < 'a' || name[0] > 'z':
		name = "skill-" + name
	}
	if skill.CheckName(name) != nil {
		return shorten(name)
	}
	return name
}

func shorten(name string) string {
	return strings.TrimRight(strings.ToValidUTF8(name[:min(len(name), maxName)], ""), "-")
}

// loose is any JSON value as text. LeapFlow checks no types, and a model wrote many of these files.
type loose string

func (l *loose) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(l)) != nil {
		*l = loose(strings.Join(strings.Fields(string(data)), " "))
	}
	*l = loose(strings.TrimSpace(string(*l)))
	return nil
}

// texts is a list, or one value in place of it.
type texts []loose

func (t *texts) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		data = fmt.Appendf(nil, "[%s]", data)
	}
	err := json.Unmarshal(data, (*[]loose)(t))
	*t = slices.DeleteFunc(*t, func(l loose) bool { return l == "" })
	return err
}

type parameter struct{ Name, Description, Type, Required, Example, Default loose }

func (p *parameter) UnmarshalJSON(data []byte) error {
	if data[0] != '{' {
		return p.Name.UnmarshalJSON(data)
	}
	type plain parameter
	return json.Unmarshal(data, (*plain)(p))
}

// stored is both shapes: the library's, with a title and steps, and the registry's, with a name and a description.
type stored struct {
	Title, Name, Description, Status loose
	Steps, Triggers                  texts
	Parameters                       []parameter
	Phrases                          texts `json:"trigger_phrases"`
	Before                           texts `json:"pre_conditions"`
	After                            texts `json:"post_conditions"`
	Apps                             texts `json:"app_sequence"`
}

func readStored(path string) (s stored, err error) {
	data, err := readText(path)
	if err == nil {
		err = decodeJSON(data, &s)
	}
	return s, err
}

// holdsSkill tells a skill from the other JSON files of a folder.
func holdsSkill(path string) bool {
	s, err := readStored(path)
	return err == nil && s.Title+s.Name != "" && (s.Steps != nil || s.Triggers != nil || s.Phrases != nil)
}

func skillFromJSON(path string, unused func(string) string) (*skill.Skill, error) {
	s, err := readStored(path)
	switch {
	case err != nil:
		return nil, err
	case strings.EqualFold(string(s.Status), "deleted"):
		return nil, errDeleted
	case len(s.Steps) == 0 && (s.Title+s.Name == "" || s.Description == "" && len(s.Triggers)+len(s.Phrases) == 0):
		return nil, errors.New("it is not a LeapFlow skill: it has no steps, nor a name with a description or triggers")
	}
	title := strings.Join(strings.Fields(string(cmp.Or(s.Title, s.Name, "Imported skill"))), " ")
	description := cmp.Or(string(s.Description), title)
	var phrases []string
	for _, phrase := range slices.Concat(s.Phrases, s.Triggers) {
		phrases = append(phrases, `"`+string(phrase)+`"`)
	}
	if unsaid := slices.DeleteFunc(slices.Clone(phrases), func(phrase string) bool { return strings.Contains(description, phrase) }); len(unsaid) > 0 {
		description = strings.TrimRight(description, ".!。！") + ". Use when the user says " + strings.Join(unsaid[:min(len(unsaid), 10)], " or ") + "."
	}
	return skill.Written(unused(kebab(title)), description, s.markdown(title, phrases))
}

func (s stored) markdown(title string, phrases []string) string {
	var b strings.Builder
	b.WriteString("# " + title + "\n")
	section := func(heading string, numbered bool, items []loose) {
		if len(items) > 0 {
			b.WriteString("\n## " + heading + "\n\n")
		}
		for i, item := range items {
			mark := "- "
			if numbered {
				mark = fmt.Sprintf("%d. ", i+1)
			}
			b.WriteString(mark + strings.ReplaceAll(string(item), "\n", "\n"+strings.Repeat(" ", len(mark))) + "\n")
		}
	}
	if s.Description != "" {
		b.WriteString("\n" + string(s.Description) + "\n")
	}
	var parameters, examples []loose
	for _, p := range s.Parameters {
		line := "**" + p.Name + "**"
		for _, part := range [][3]loose{{" (", p.Type, ")"}, {": ", p.Description, ""}, {" (such as `", p.Example, "`)"}, {" (by default `", p.Default, "`)"}} {
			if part[1] != "" {
				line += part[0] + part[1] + part[2]
			}
		}
		if p.Required == "true" {
			line += " (required)"
		}
		parameters = append(parameters, line)
	}
	for _, phrase := range phrases {
		examples = append(examples, loose("User says: "+phrase))
	}
	section("Parameters", false, parameters)
	section("Preconditions", false, s.Before)
	if section("Instructions", true, s.Steps); len(s.Steps) == 0 {
		b.WriteString("\nLeapFlow exported no steps for this skill. Ask the user how it is done.\n")
	}
	section("Postconditions", false, s.After)
	section("Apps", false, s.Apps)
	section("Examples", false, examples)
	return b.String()
}
