package shell

import "github.com/leap-app/leap/agent/safety/place"

// Classify judges a command that would run in dir.
func Classify(command, dir string, places place.Map) Verdict {
	const reason = "it is not known to be read-only"
	return Verdict{Level: Destructive, Rest: Destructive, Reason: reason, InPerson: reason}
}
