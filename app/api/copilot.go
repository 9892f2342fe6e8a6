package api

import (
	"context"
	"time"
)

// ByHint is the By of a run that a hint started.
const ByHint = "The copilot"

// Routine is work that Record has seen repeated.
type Routine struct {
	ID      string    `json:"id"`
	Count   int       `json:"count"`
	Steps   []Step    `json:"steps"`
	Seconds float64   `json:"spent_s"` // on all its repetitions
	Last    time.Time `json:"last"`
	// Name is what its skill is called unless it is given a name.
	Name string `json:"name"`
}

// SaveRoutine asks for a routine to be made a draft skill.
type SaveRoutine struct {
	ID   string `json:"id"`
	Name string `json:"name,omitempty"`
}

// Recent asks for what Record has just seen to be made a skill.
type Recent struct {
	Name string `json:"name,omitempty"`
	Goal string `json:"goal,omitempty"`
	// Seconds is how far back to go. If it is zero, that is to the last break of 20 s, and at most 5 minutes.
	Seconds float64 `json:"last_s,omitempty"`
}

// Held is one action that Record holds.
type Held struct {
	At    time.Time `json:"at"`
	Place string    `json:"place"`
	Text  string    `json:"text"`
}

// CopilotStats says how hints have fared, for as long as Record keeps actions.
type CopilotStats struct {
	Shown     int `json:"shown"` // long enough to be read
	Accepted  int `json:"accepted"`
	Ignored   int `json:"ignored"`
	Corrected int `json:"corrected"`
	Rejected  int `json:"rejected"`
	// Precision is the share of those shown that were accepted; 0 if none was shown.
	Precision    float64 `json:"precision"`
	SecondsSaved float64 `json:"saved_s"` // an estimate
}

// LastHint is the last hint since the app started. Text is empty if there has been none.
type LastHint struct {
	At      time.Time `json:"at,omitzero"`
	Kind    string    `json:"kind"`
	Text    string    `json:"text"`
	Why     string    `json:"why"`
	Chance  float64   `json:"probability"`
	Level   string    `json:"level"`   // ghost, suggestion or automatic
	Outcome string    `json:"outcome"` // empty while it shows, or if it went before it could be read
	Error   string    `json:"error,omitempty"`
}

// Routines lists the routines that Record has seen, the most effort first.
func (c *Client) Routines(ctx context.Context) ([]Routine, error) {
	return call[[]Routine](ctx, c, "routines", nil)
}

// SaveRoutine makes a draft skill of a routine.
func (c *Client) SaveRoutine(ctx context.Context, r SaveRoutine) (Skill, error) {
	return call[Skill](ctx, c, "routines/save", r)
}

// LearnRecent makes a skill of what Record has just seen.
func (c *Client) LearnRecent(ctx context.Context, r Recent) (Skill, error) {
	return call[Skill](ctx, c, "teach/last", r)
}

// Forget erases what Record has seen from a time on, and what was learned from that.
func (c *Client) Forget(ctx context.Context, since time.Time) error {
	return c.do(ctx, "history/forget", since)
}

// Held lists the newest actions that Record holds, oldest first.
func (c *Client) Held(ctx context.Context, limit int) ([]Held, error) {
	return call[[]Held](ctx, c, "history/actions?"+filter("", limit), nil)
}

// CopilotStats says how hints have fared.
func (c *Client) CopilotStats(ctx context.Context) (CopilotStats, error) {
	return call[CopilotStats](ctx, c, "copilot/stats", nil)
}

// LastHint says what the last hint was, and why it was made.
func (c *Client) LastHint(ctx context.Context) (LastHint, error) {
	return call[LastHint](ctx, c, "copilot/why", nil)
}

// NeverHint keeps the last hint, and its like, from being shown again.
func (c *Client) NeverHint(ctx context.Context) error { return c.do(ctx, "copilot/never", none{}) }

// UnmuteHints lets every hint be shown again.
func (c *Client) UnmuteHints(ctx context.Context) error { return c.do(ctx, "copilot/unmute", none{}) }

// RemainingRows saves the task that is being repeated as a skill, and returns the batch that does the
// rows of a table which are not done yet. source is a path, or FromClipboard.
func (c *Client) RemainingRows(ctx context.Context, source string) (RunRequest, error) {
	return call[RunRequest](ctx, c, "copilot/rows", source)
}
