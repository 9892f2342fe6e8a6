package api

import "context"

// MigrateRequest asks for another tool's home to be brought into the profile.
type MigrateRequest struct {
	Home    string `json:"home,omitempty"`    // if empty, the caller's $LEAPFLOW_DATA_DIR or ~/.leapflow
	Profile string `json:"profile,omitempty"` // of that home; if empty, the caller's $LEAPFLOW_PROFILE or default
	DryRun  bool   `json:"dry_run,omitempty"`
}

// Outcome is what a migration made of one thing.
type Outcome string

// The outcomes.
const (
	Carried    Outcome = "carried"
	Unchanged  Outcome = "unchanged"   // Leap has it already
	KeptOwn    Outcome = "kept"        // Leap has its own, which stays
	LeftBehind Outcome = "not_carried" // Leap has no place for it
	Unreadable Outcome = "failed"      // it could not be read or saved
)

// Migrated is one thing that a migration found. It never holds a secret.
type Migrated struct {
	Kind   string  `json:"kind"` // such as setting, secret, skill or mcp_server
	Name   string  `json:"name"`
	Status Outcome `json:"status"`
	To     string  `json:"to,omitempty"`   // what it is in Leap
	Note   string  `json:"note,omitempty"` // why, and what to do
}

// Migration is the report of a migration. A dry run gives the same one.
type Migration struct {
	OK      bool       `json:"ok"` // nothing failed
	DryRun  bool       `json:"dry_run"`
	Source  string     `json:"source"` // the tool, such as LeapFlow
	Home    string     `json:"home"`
	Profile string     `json:"profile"`
	Into    string     `json:"into"` // Leap's profile
	Items   []Migrated `json:"items"`
}

// Migrate brings another tool's home across, and changes nothing in it.
func (c *Client) Migrate(ctx context.Context, req MigrateRequest) (Migration, error) {
	return call[Migration](ctx, c, "migrate", req)
}

// SettingSource is a file or a variable that settings may come from.
type SettingSource struct {
	Layer string `json:"layer"` // user, profile or environment
	Name  string `json:"name"`
	Used  bool   `json:"used"`
	Note  string `json:"note,omitempty"`
}

// SettingSources lists the files and the caller's variables, each after those that it overrides.
func (c *Client) SettingSources(ctx context.Context) ([]SettingSource, error) {
	return call[[]SettingSource](ctx, c, "config/sources", none{})
}
