//go:build linux

// Command leap-bench measures Leap.
//
//	leap-bench replay [--json] [--runs N]
//
// replay needs a desktop that it may type on, and the leap that was built beside it.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
)

func main() {
	flags := flag.NewFlagSet("leap-bench replay", flag.ExitOnError)
	asJSON, runs := flags.Bool("json", false, "print one JSON value"), flags.Int("runs", 20, "how many times to measure each thing")
	args := os.Args[1:]
	command := slices.Index(args, "replay")
	if command >= 0 {
		_ = flags.Parse(slices.Delete(args, command, command+1)) // it exits on a mistake
	}
	if command < 0 || flags.NArg() > 0 || *runs < 1 {
		fmt.Fprintln(os.Stderr, "usage: leap-bench replay [--json] [--runs N]")
		os.Exit(2)
	}
	r, err := measureReplay(*runs)
	switch {
	case err != nil && *asJSON:
		_ = json.NewEncoder(os.Stdout).Encode(map[string]any{"ok": false, "error": err.Error()})
		os.Exit(1)
	case err != nil:
		fmt.Fprintln(os.Stderr, "leap-bench:", err)
		os.Exit(1)
	case *asJSON:
		_ = json.NewEncoder(os.Stdout).Encode(r)
	default:
		fmt.Printf("a step with its check, median   %6.1f ms\n", r.Step)
		fmt.Printf("a five-step leap run, median    %6.1f ms\n", r.Run)
		fmt.Printf("the same input sent blind       %6.1f ms (the run takes %.1f times that)\n", r.Blind, r.Ratio)
		fmt.Printf("a CLI call, median              %6.1f ms\n", r.Call)
		fmt.Printf("input reaches the page, idle    %6.1f ms median, %.1f ms at worst\n", r.IdleInput, r.IdleWorst)
		fmt.Printf("  while teaching                %6.1f ms median, %.1f ms at worst\n", r.TeachingInput, r.TeachingWorst)
		fmt.Printf("  the most that teaching added  %6.1f ms (its worst less the idle median)\n", r.Delay)
	}
}
