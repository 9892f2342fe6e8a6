// Package skill defines a taught task and the folder in which it is kept.
package skill

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/leap-app/leap/host"
)

// Format is the version of skill.yaml that this build writes, and the newest it reads.
const Format = 1

// Skill is a task as steps on named elements.
type Skill struct {
	Format      int      `yaml:"format"`
	Name        string   `yaml:"name"`
	Description string   `yaml:"description,omitempty"`
	Triggers    []string `yaml:"triggers,omitempty"`
	// Start is the page on which the first step in a browser was taught.
	Start      string  `yaml:"start,omitempty"`
	Parameters []Param `yaml:"parameters,omitempty"`
	Steps      []Step  `yaml:"steps"`
	Loop       *Loop   `yaml:"loop,omitempty"`
	// Returns names the variables whose text is a run's output.
	Returns []string `yaml:"returns,omitempty,flow"`

	// Evidence is what was seen of each target, by Target.Evidence.
	Evidence map[string]Evidence `yaml:"-"`
	// Prose is the SKILL.md of a skill that has no steps, for an agent to carry out.
	Prose string `yaml:"-"`
}

// Evidence is a target as it was in the demonstration.
type Evidence struct {
	host.Element
	// Twins counts the other elements that had its role and label.
	Twins int `json:"twins,omitempty"`
	// Fellows are the labels of the others that it could be taken for, none of which is it under a new name.
	Fellows []string `json:"fellows,omitempty"`
	// Form has the labels of the fields that it stood with.
	Form []string `json:"form,omitempty"`
	// Cells counts the texts in its row.
	Cells    int  `json:"cells,omitempty"`
	InDialog bool `json:"in_dialog,omitempty"`
	// Picture is a PNG of a target that has no element, by which alone it is found.
	Picture []byte `json:"picture,omitempty"`
}

// Verb says what a Step does.
type Verb string

// Each verb names the fields of Step that it reads.
const (
	Fill   Verb = "fill"   // Target holds Value, or with Append has it added
	Choose Verb = "choose" // Value is selected in Target: a choice, radio buttons or a list
	Tick   Verb = "tick"   // Target is ticked if Value is "true", and not if "false"
	Select Verb = "select" // of the set of checkboxes Target, those in the list Value are ticked, and no others
	Press  Verb = "press"  // Target is clicked with Button, Count times
	Menu   Verb = "menu"   // Target opens a menu, and Path is chosen from it
	Key    Verb = "key"    // Key is pressed, in Target if there is one
	Type   Verb = "type"   // Value is typed into a window that has no field for it
	Keypad Verb = "keypad" // for each character of Value, the button so labelled is pressed
	Read   Verb = "read"   // the text of Target, between Before and After, goes Into a variable
	Drag   Verb = "drag"   // Target is dropped on To
	Open   Verb = "open"   // the browser goes to the address Value
)

// Step is one thing to do. Its texts are Templates.
type Step struct {
	Do     Verb     `yaml:"do"`
	In     Place    `yaml:"in,flow"`
	Target *Target  `yaml:"target,omitempty,flow"`
	To     *Target  `yaml:"to,omitempty,flow"`
	Value  Template `yaml:"value,omitempty"`
	Append bool     `yaml:"append,omitempty"`
	// Optional steps are left out where their target is not there, or their value is not given.
	Optional bool `yaml:"optional,omitempty"`
	// Pick says that a Fill's value must then be picked from the field's suggestions.
	Pick bool `yaml:"pick,omitempty"`
	// Echoed says that the app shows each number of a Type or Keypad step as it is entered.
	Echoed bool        `yaml:"echoed,omitempty"`
	Path   []Template  `yaml:"path,omitempty,flow"`
	Key    host.Key    `yaml:"key,omitempty"`
	Button host.Button `yaml:"button,omitempty"`
	Count  int         `yaml:"count,omitempty"`
	Before Template    `yaml:"before,omitempty"`
	After  Template    `yaml:"after,omitempty"`
	// Into names a variable for later steps. On any verb but Read, it takes what
	// the step copies to the clipboard.
	Into string `yaml:"into,omitempty"`
	// Commits marks a step that may not be undone. Loading a skill sets it
	// wherever MustCommit does; a person may add marks but not remove those.
	Commits bool     `yaml:"commits,omitempty"`
	Expect  []Expect `yaml:"expect,omitempty"`
	// Doubt says why the step may have been misunderstood.
	Doubt string `yaml:"doubt,omitempty"`
}

// Place is where a step belongs. A look-alike anywhere else is not touched.
type Place struct {
	App      string   `yaml:"app"`
	Origin   string   `yaml:"origin,omitempty"`   // of the web page
	Dialog   Template `yaml:"dialog,omitempty"`   // the title of the dialog window
	Window   Template `yaml:"window,omitempty"`   // its title, where the task uses several of one app
	Document string   `yaml:"document,omitempty"` // the kind of file that was open, such as ".txt"
}

// Target names an element.
type Target struct {
	Role  host.Role `yaml:"role"`
	Label Template  `yaml:"label,omitempty"`
	// Icon says what one with no label is called in its page's styles, such as "trash".
	Icon string `yaml:"icon,omitempty"`
	// Also are other labels that it has had.
	Also []Template `yaml:"also,omitempty"`
	// Row is the text that must stand in the same row, matched exactly.
	Row Template `yaml:"row,omitempty"`
	// Where are the cells that set its row or card apart from the like.
	Where []Cell `yaml:"where,omitempty"`
	// Under is the cell of that row that is meant, for a text.
	Under *Cell `yaml:"under,omitempty"`
	// Via is what the pointer must be on for the target to show.
	Via      *Target `yaml:"via,omitempty"`
	Evidence string  `yaml:"evidence,omitempty"`
}

// Cell is a text that a row must have, exactly and in the right place.
type Cell struct {
	Column string   `yaml:"column,omitempty"` // its table's heading
	At     int      `yaml:"at,omitempty"`     // its place among the row's texts, from 1; used where there is no such heading
	Is     Template `yaml:"is,omitempty"`
}

// Targets lists the step's targets, and what must be hovered for them.
func (st *Step) Targets() (all []*Target) {
	for _, t := range []*Target{st.Target, st.To} {
		for ; t != nil; t = t.Via {
			all = append(all, t)
		}
	}
	return all
}

// Clone returns a copy that shares nothing with s.
func (s *Skill) Clone() *Skill {
	data, _ := json.Marshal(s) // it is plain data
	clone := &Skill{}
	_ = json.Unmarshal(data, clone)
	return clone
}

// File keeps evidence under a key that is not taken, and returns the key.
func (s *Skill) File(e Evidence) string {
	if s.Evidence == nil {
		s.Evidence = map[string]Evidence{}
	}
	for n := len(s.Evidence) + 1; ; n++ {
		if key := "e" + strconv.Itoa(n); s.Evidence[key].Role == "" {
			s.Evidence[key] = e
			return key
		}
	}
}

// Sign says what kind of thing an Expect looks for.
type Sign string

// The signs. Those with a text say so.
const (
	Shows  Sign = "shows"  // a line of text appears
	Opens  Sign = "opens"  // a window with this title opens
	Closes Sign = "closes" // the step's window closes
	Title  Sign = "title"  // the window takes this title
	Page   Sign = "page"   // the browser goes to this address, whatever its query
	Writes Sign = "writes" // this file is written
	Gone   Sign = "gone"   // the target goes away
	Clears Sign = "clears" // a field that the run filled is emptied
	Fields Sign = "fields" // new fields appear
)

// Expect is something that must follow a step.
type Expect struct {
	Sign Sign     `yaml:"sign"`
	Text Template `yaml:"text,omitempty"`
}

// Param returns the parameter with a name, or nil.
func (s *Skill) Param(name string) *Param {
	if i := slices.IndexFunc(s.Parameters, func(p Param) bool { return p.Name == name }); i >= 0 {
		return &s.Parameters[i]
	}
	return nil
}

// Hash identifies what a run of the skill would do. Trust is tied to it, so it
// covers everything but the skill's name and wording.
func (s *Skill) Hash() string {
	// Fields added later must leave the hash of a skill that does not use them
	// unchanged; YAML's omitempty sees to that.
	bare := Skill{Start: s.Start, Parameters: s.Parameters, Steps: s.Steps, Returns: s.Returns}
	if s.Loop != nil {
		bare.Loop = new(*s.Loop)
		bare.Loop.Done = nil
	}
	steps, _ := encode(&bare)
	evidence, _ := json.Marshal(s.Evidence)
	if len(s.Evidence) == 0 {
		evidence = nil
	}
	sum := sha256.Sum256(append(steps, evidence...))
	return hex.EncodeToString(sum[:12])
}

// given lists the texts by which a step finds its target and enters its value, Value first.
func (st *Step) given() []*Template {
	all := []*Template{&st.Value, &st.Before, &st.After, &st.In.Dialog, &st.In.Window}
	for i := range st.Path {
		all = append(all, &st.Path[i])
	}
	for _, t := range st.Targets() {
		all = append(all, &t.Label, &t.Row)
		for i := range t.Also {
			all = append(all, &t.Also[i])
		}
		for i := range t.Where {
			all = append(all, &t.Where[i].Is)
		}
	}
	return all
}

// templates lists every text of a step that may name a parameter, Value first.
func (st *Step) templates() (all []Template) {
	for _, t := range st.given() {
		all = append(all, *t)
	}
	for _, e := range st.Expect {
		all = append(all, e.Text)
	}
	return all
}

// Names lists the parameters and variables by which the step acts, and the one that it reads into.
func (st *Step) Names() (names []string) {
	for _, t := range st.given() {
		if t != &st.In.Dialog && t != &st.In.Window {
			names = append(names, t.Names()...)
		}
	}
	if st.Into != "" {
		names = append(names, st.Into)
	}
	return names
}

// Uses reports whether the step mentions a parameter or variable.
func (st *Step) Uses(name string) bool {
	return slices.ContainsFunc(st.templates(), func(t Template) bool { return slices.Contains(t.Names(), name) })
}
