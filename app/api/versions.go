package api

import (
	"context"
	"time"
)

// SkillVersion is one state of a skill.
type SkillVersion struct {
	Version int       `json:"version"`
	Saved   time.Time `json:"saved"`
	Why     string    `json:"why"`
	Current bool      `json:"current"`
	Path    string    `json:"path"` // a copy of the skill's folder
}

// Versions names two versions of a skill. To is the current one if it is zero,
// and From the one before To.
type Versions struct {
	Skill string `json:"skill"`
	From  int    `json:"from,omitempty"`
	To    int    `json:"to,omitempty"`
}

// SkillDiff is how two versions differ.
type SkillDiff struct {
	Versions
	// Diff is a unified diff of the skill in plain words; empty if they read alike.
	Diff string `json:"diff"`
}

// Revert asks for an earlier version: the one before the current, if Version is zero.
type Revert struct {
	Skill   string `json:"skill"`
	Version int    `json:"version,omitempty"`
}

// SkillHistory lists a skill's versions, oldest first.
func (c *Client) SkillHistory(ctx context.Context, name string) ([]SkillVersion, error) {
	return call[[]SkillVersion](ctx, c, "skills/history", name)
}

// DiffSkill compares two versions of a skill.
func (c *Client) DiffSkill(ctx context.Context, v Versions) (SkillDiff, error) {
	return call[SkillDiff](ctx, c, "skills/diff", v)
}

// RevertSkill saves an earlier version as the newest. It starts with no trust.
func (c *Client) RevertSkill(ctx context.Context, r Revert) (Skill, error) {
	return call[Skill](ctx, c, "skills/revert", r)
}
