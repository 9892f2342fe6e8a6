package api

import "time"

// TeachRequest starts a demonstration.
type TeachRequest struct {
	Name   string   `json:"name,omitempty"` // made from the goal if empty
	Goal   string   `json:"goal,omitempty"`
	Fields []string `json:"fields,omitempty"` // privacy rules, after the configured ones
	Watch  []string `json:"watch,omitempty"`  // more folders to watch
	// Replace starts afresh. Otherwise a demonstration of a skill's own task adds to that skill.
	Replace bool `json:"replace,omitempty"`
	// IdleSeconds replaces learn.idle_timeout, if it is not zero.
	IdleSeconds float64 `json:"idle_s,omitempty"`
}

// Teaching describes a demonstration that has begun.
type Teaching struct {
	Skill      string   `json:"skill"`
	Trajectory string   `json:"trajectory"`
	Warnings   []string `json:"warnings"`
}

// Skill describes a skill. Teaching returns one, with Trajectory and Warnings set.
type Skill struct {
	Name        string      `json:"name"`
	Skill       string      `json:"skill"` // the same as Name
	Description string      `json:"description"`
	Triggers    []string    `json:"triggers"`
	Path        string      `json:"path"`
	Enabled     bool        `json:"enabled"`
	Maturity    string      `json:"maturity"`
	Trust       string      `json:"trust"`
	Verified    int         `json:"verified_runs"`
	Start       string      `json:"start,omitempty"`
	Steps       []Step      `json:"steps"`
	Parameters  []Parameter `json:"parameters"`
	Trajectory  string      `json:"trajectory,omitempty"`
	Warnings    []string    `json:"warnings,omitempty"`
	// Loop says in words which steps are repeated, and for what.
	Loop string `json:"loop,omitempty"`
	// Returns names the texts that a run reads and returns.
	Returns []string `json:"returns,omitempty"`
	// Earlier is the version that teaching added to or replaced, if any.
	Earlier int `json:"earlier_version,omitempty"`
	// Prose is set for a skill that is only a SKILL.md.
	Prose bool `json:"prose,omitempty"`
	// Broken says why the skill's folder cannot be read.
	Broken string `json:"error,omitempty"`
}

// Step is one step of a Skill.
type Step struct {
	Text    string   `json:"text"`
	Place   string   `json:"place"`
	Commits bool     `json:"commits"`
	Risk    string   `json:"risk,omitempty"` // deletes, pays or sends
	Expect  []string `json:"expect,omitempty"`
	Doubt   string   `json:"doubt,omitempty"`
	// Optional says that the step is left out where its element is not there.
	Optional bool `json:"optional,omitempty"`
	// Weaker says that its element is found by a picture alone.
	Weaker bool `json:"weaker,omitempty"`
	// Picture is a file that shows the step as it was taught, if pictures were on.
	Picture string `json:"picture,omitempty"`
}

// Parameter is one parameter of a Skill.
type Parameter struct {
	Name    string   `json:"name"`
	Type    string   `json:"type"`
	Example *string  `json:"example,omitempty"`
	Secret  bool     `json:"secret"`
	Pinned  bool     `json:"pinned,omitempty"`
	Options []string `json:"options,omitempty"`
	// Optional says that a run may leave it out, and with it the steps that use it.
	Optional bool `json:"optional,omitempty"`
	// Derived says in words how a run that leaves the parameter out works it out from other values.
	Derived string `json:"derived,omitempty"`
	// Vault is where a run looks for a secret that it is not given.
	Vault string `json:"vault,omitempty"`
}

// Transfer names a file or folder to import from or export to.
type Transfer struct {
	Path string `json:"path"`           // relative to the caller's folder
	Name string `json:"name,omitempty"` // to import under
}

// Relearn asks for a skill to be learned again from a recorded demonstration.
type Relearn struct {
	Trajectory string `json:"trajectory,omitempty"` // an id or a skill's name; the latest if empty
	Name       string `json:"name,omitempty"`
}

// Session is a recorded demonstration.
type Session struct {
	ID      string    `json:"id"`
	Skill   string    `json:"skill"`
	Goal    string    `json:"goal"`
	Started time.Time `json:"started"`
	State   string    `json:"state"` // recording, learned, empty or interrupted
	Actions int       `json:"actions"`
}
