package copilot

import (
	"context"
	"time"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// Kind says what a Hint does when it is accepted.
type Kind string

// Each kind names the fields of Hint that it sets.
const (
	Fill   Kind = "fill"   // Skill of one step, Values, Target: a value for the focused field
	Press  Kind = "press"  // Skill of one step, Target
	Finish Kind = "finish" // Skill, Values: the rest of a round
	Rest   Kind = "rest"   // Skill, Rows: the remaining rows of the table Name
	Ask    Kind = "ask"    // nothing: it asks for the table that the remaining rows are in
	Open   Kind = "open"   // App, and URL if it is a site: bring it forward, or start it
	Run    Kind = "run"    // Name, of a skill
	Other  Kind = "other"  // Do
)

// Hint is an action that can be carried out for the person.
type Hint struct {
	Kind Kind
	// Key is the same for hints that differ only in their values. Feedback goes by it.
	Key  string
	Text string
	Why  string        // a clause
	P    float64       // that it is what the person wants
	Save time.Duration // the effort that it spares them
	// Harmless says that it commits nothing.
	Harmless bool
	// Passing says that it comes in the middle of something, so that going on is not ignoring it.
	Passing bool
	// Plain says that Tab may accept it.
	Plain bool

	Skill  *skill.Skill
	Values skill.Values
	Rows   []skill.Values
	Target host.Element
	App    host.App
	URL    string
	Name   string
	// Do must itself put anything that commits through the gate.
	Do func(context.Context) error

	// Did is what Record would have seen if the person had done it.
	Did []Moment

	opens bool // it is the first value of a round
}

// What things take by hand.
const (
	clickTime  = 1500 * time.Millisecond
	keyTime    = 200 * time.Millisecond
	fetchTime  = 5 * time.Second // to copy a value from another window
	switchTime = 2 * time.Second
	launchTime = 4 * time.Second
)
