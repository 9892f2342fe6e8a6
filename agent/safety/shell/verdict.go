// Package shell says what a shell command would do, by parsing it as bash does. It runs nothing.
package shell

// Level is how much harm a command can do.
type Level int

// The levels, from the least.
const (
	ReadOnly    Level = iota
	Routine           // it builds, tests or adds things in the workspace
	Unknown           // it changes something, or is not known
	Destructive       // it deletes, reads a credential, or hides what it runs
	Forbidden
)

// Verdict is what Classify found.
type Verdict struct {
	Level Level
	// Reason is a clause that can follow "because".
	Reason string
	// InPerson, if set, says why only a person can allow it.
	InPerson string
	Parts    []Part
	// Rest is the level of all that no Part's first words show: redirections, variables and credentials.
	Rest Level
}

// Part is one simple command.
type Part struct {
	// Words are without their quotes. What only running would tell is a NUL.
	Words []string
	Level Level
	// Wrapped says that another Part runs it, and includes its Level.
	Wrapped bool
}
