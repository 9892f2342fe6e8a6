package api

import (
	"context"
	"time"
)

// Rect is an area of the screen, in points from the primary display's top left.
type Rect struct {
	X int `json:"x"`
	Y int `json:"y"`
	W int `json:"w"`
	H int `json:"h"`
}

// RunRecord is a run that has ended.
type RunRecord struct {
	ID     string    `json:"id"`
	Skill  string    `json:"skill"`
	Ended  time.Time `json:"ended"`
	Status string    `json:"status"`
	Reason string    `json:"reason,omitempty"`
}

// SkillEdit is what a person changes in reviewing a skill. What it leaves out stays.
type SkillEdit struct {
	Skill      string          `json:"skill"`
	Name       string          `json:"name,omitempty"`
	Parameters []ParameterEdit `json:"parameters,omitempty"`
	Delete     []int           `json:"delete,omitempty"`  // steps, counted from 1
	Confirm    []int           `json:"confirm,omitempty"` // doubtful steps that are right
}

// ParameterEdit changes one parameter of a skill.
type ParameterEdit struct {
	Parameter string  `json:"parameter"`
	Name      string  `json:"name,omitempty"`
	Example   *string `json:"example,omitempty"`
	Pinned    *bool   `json:"pinned,omitempty"`
}

// Hint is a suggestion that is shown dimly beside the caret or an element.
type Hint struct {
	ID   string `json:"id,omitempty"` // set by the app
	Text string `json:"text"`
	Key  string `json:"key,omitempty"` // accepts it; tab if empty
	// Beside is what it stands next to: the caret or the focused element, if nil.
	Beside  *Rect   `json:"beside,omitempty"`
	Seconds float64 `json:"seconds,omitempty"` // how long it shows; 8 if zero
	// ArmSeconds is how long it is on screen before Key is caught.
	ArmSeconds float64 `json:"arm_s,omitempty"`
	// Never is a key that ends it with HintNever.
	Never string `json:"never,omitempty"`
	// Explicit shows it as a suggestion, and not dimly.
	Explicit bool `json:"explicit,omitempty"`
}

// The ways in which a Hint ends.
const (
	HintAccepted  = "accepted"
	HintDismissed = "dismissed" // by Esc
	HintDropped   = "dropped"   // by other input, another hint, or because its key cannot be caught
	HintNever     = "never"     // its like is not to be shown again
	HintExpired   = "expired"
)

// HintEnd says how a Hint ended.
type HintEnd struct {
	ID      string `json:"id"`
	Outcome string `json:"outcome"`
}

// History says what Record holds.
type History struct {
	Actions  int       `json:"actions"`
	Oldest   time.Time `json:"oldest,omitzero"`
	Bytes    int64     `json:"bytes"`
	KeepDays int       `json:"keep_days"`
}

// Runs lists the runs that have ended, newest first; of one skill, unless that is empty.
func (c *Client) Runs(ctx context.Context, skill string, limit int) ([]RunRecord, error) {
	return call[[]RunRecord](ctx, c, "runs?"+filter(skill, limit), nil)
}

// EditSkill applies a review. A skill that changes starts again with no trust.
func (c *Client) EditSkill(ctx context.Context, edit SkillEdit) (Skill, error) {
	return call[Skill](ctx, c, "skills/edit", edit)
}

// Record switches Record on or off. Switching it on returns once every channel is live.
func (c *Client) Record(ctx context.Context, on bool) (Status, error) {
	return call[Status](ctx, c, "record", on)
}

// Pause stops all watching, by teaching and by Record, or starts it again.
func (c *Client) Pause(ctx context.Context, pause bool) (Status, error) {
	return call[Status](ctx, c, "pause", pause)
}

// History says what Record holds.
func (c *Client) History(ctx context.Context) (History, error) {
	return call[History](ctx, c, "history", nil)
}

// EraseHistory erases all that Record holds.
func (c *Client) EraseHistory(ctx context.Context) error { return c.do(ctx, "history/erase", none{}) }

// Open opens one of the app's windows by name, or follows a leap:// link.
func (c *Client) Open(ctx context.Context, target string) error { return c.do(ctx, "open", target) }

// Hint shows a hint, and returns when it has ended.
func (c *Client) Hint(ctx context.Context, h Hint) (HintEnd, error) {
	return call[HintEnd](ctx, c, "hint", h)
}

// EndHint is how a front end says what became of the hint that it showed.
func (c *Client) EndHint(ctx context.Context, end HintEnd) error { return c.do(ctx, "hint/end", end) }

// SelfTest shows each window, then teaches and replays in the system's text editor.
func (c *Client) SelfTest(ctx context.Context) (Report, error) {
	return call[Report](ctx, c, "selftest", none{})
}
