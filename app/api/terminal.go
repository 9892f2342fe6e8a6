package api

import "context"

// Shells lists the shells that can report their commands.
func Shells() []string { return []string{"zsh", "bash", "fish"} }

// Terminal is what a shell reports. Its folder is the Caller's.
type Terminal struct {
	Shell string `json:"shell"`
	PID   uint64 `json:"pid"` // tells shells apart
	// Commands are as they were typed, oldest first. The app removes their secrets.
	Commands []string `json:"commands"`
}

// CommandGuess is a command that is likely to be the next, once Typed has been typed. Neither has a control character.
type CommandGuess struct {
	Typed   string `json:"typed"`
	Command string `json:"command"`
}

// ReportCommands puts commands on Record's timeline. It does nothing while Record is off or paused.
func (c *Client) ReportCommands(ctx context.Context, t Terminal) error {
	return c.do(ctx, "terminal/ran", t)
}

// NextCommands returns what may follow a shell's last commands, the likeliest first. It records nothing.
func (c *Client) NextCommands(ctx context.Context, t Terminal) ([]CommandGuess, error) {
	return call[[]CommandGuess](ctx, c, "terminal/next", t)
}
