// Command leap-bench measures Leap.
//
//	leap-bench locate|mine|predict|transform FILE… [--json]
//	leap-bench burst|replay|windows [--json] [--runs N]
//
// Those without files need a Linux desktop that they may type on, and the leap that was built beside them.
package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
)

type result interface{ print(io.Writer) }

func fileCommands() map[string]func(paths []string) (result, error) {
	return map[string]func([]string) (result, error){
		"locate":    locateFiles,
		"mine":      mineFile,
		"predict":   predictFiles,
		"transform": transformFiles,
	}
}

// desktopCommands take 0 runs to mean their own default.
func desktopCommands() map[string]func(runs int) (result, error) {
	return map[string]func(int) (result, error){
		"burst":   burstOnDesktop,
		"replay":  replayOnDesktop,
		"windows": windowsOnDesktop,
	}
}

func main() { os.Exit(run(os.Args[1:], os.Stdout, os.Stderr)) }

// run returns the exit code: 0, 1 for an error or 2 for a mistake in args.
func run(args []string, stdout, stderr io.Writer) int {
	measure, asJSON, err := parse(args)
	if errors.Is(err, flag.ErrHelp) {
		fmt.Fprintln(stdout, synopsis())
		return 0
	}
	var r result
	code := 2
	if err != nil {
		err = fmt.Errorf("%w\n%s", err, synopsis())
	} else if r, err = measure(); err != nil {
		code = 1
	}
	switch {
	case err != nil && asJSON:
		_ = json.NewEncoder(stdout).Encode(map[string]any{"ok": false, "error": err.Error()})
		return code
	case err != nil:
		fmt.Fprintln(stderr, "leap-bench:", err)
		return code
	case asJSON:
		_ = json.NewEncoder(stdout).Encode(r)
	default:
		r.print(stdout)
	}
	return 0
}

// parse reads flags wherever they stand before a "--". asJSON holds even with an error.
func parse(args []string) (measure func() (result, error), asJSON bool, err error) {
	var literal, words []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, literal = args[:i], args[i+1:]
	}
	flags := flag.NewFlagSet("leap-bench", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.BoolVar(&asJSON, "json", slices.Contains(args, "--json"), "")
	runs := flags.Int("runs", 0, "")
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return nil, asJSON, err
		}
		if args = flags.Args(); len(args) > 0 {
			words, args = append(words, args[0]), args[1:]
		}
	}
	if words = append(words, literal...); len(words) == 0 {
		return nil, asJSON, errors.New("say what to measure")
	}
	name, paths := words[0], words[1:]
	switch files, desktop := fileCommands()[name], desktopCommands()[name]; {
	case files != nil && len(paths) > 0 && *runs == 0:
		return func() (result, error) { return files(paths) }, asJSON, nil
	case files != nil:
		return nil, asJSON, fmt.Errorf("%s takes one or more files, and no --runs", name)
	case desktop != nil && len(paths) == 0 && *runs >= 0:
		return func() (result, error) { return desktop(*runs) }, asJSON, nil
	case desktop != nil:
		return nil, asJSON, fmt.Errorf("%s takes no files, and no negative --runs", name)
	}
	return nil, asJSON, fmt.Errorf("there is no measurement called %q", name)
}

func synopsis() string {
	return fmt.Sprintf("usage: leap-bench %s FILE… [--json]\n       leap-bench %s [--json] [--runs N]",
		strings.Join(slices.Sorted(maps.Keys(fileCommands())), "|"), strings.Join(slices.Sorted(maps.Keys(desktopCommands())), "|"))
}
