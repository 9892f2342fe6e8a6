// Command leap learns a desktop task from one demonstration and replays it.
// With --app it is the app; otherwise it is a client of the app.
package main

import (
	"os"
	"runtime"

	"github.com/leap-app/leap/app/wire"
)

// AppKit runs only on the process's first thread.
func init() { runtime.LockOSThread() }

func main() { os.Exit(wire.Main(os.Args[1:])) }
