// Command leap learns a desktop task from one demonstration and replays it.
// With --app it is the app; otherwise it is a client of the app.
package main

import (
	"os"

	"github.com/leap-app/leap/app/wire"
)

func main() { os.Exit(wire.Main(os.Args[1:])) }
