// Command leap-bundle packs executables for macOS into an unsigned Leap.app. It runs on any system.
//
//	leap-bundle [-plist Info.plist] [-o dist/Leap.app] EXECUTABLE…
//
// Give one executable for each architecture. `make app` builds them and runs this.
package main

import (
	"flag"
	"fmt"
	"os"
)

func main() {
	info := flag.String("plist", "Info.plist", "the property list, which gains the version")
	out := flag.String("o", "dist/Leap.app", "the bundle to write or replace")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: leap-bundle [-plist FILE] [-o BUNDLE] EXECUTABLE…")
		os.Exit(2)
	}
	if err := pack(*out, *info, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "leap-bundle:", err)
		os.Exit(1)
	}
}
