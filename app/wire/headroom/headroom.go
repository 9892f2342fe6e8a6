// Package headroom spares every command a garbage collection while it starts.
//
// The libraries' initialisers together allocate just over the 4 MB at which the
// first one runs. This package imports next to nothing, and so comes before them.
package headroom

import (
	"os"
	"runtime/debug"
)

func init() { set(400) }

// End gives up the headroom, for a process that will run long.
func End() { set(100) }

func set(percent int) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(percent)
	}
}
