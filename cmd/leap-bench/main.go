//go:build linux

// Command leap-bench measures Leap.
//
//	leap-bench replay [--json] [--runs N]
//	leap-bench windows [--json] [--runs N]
//
// Both need a desktop that they may type on, and the leap that was built beside it.
package main

import (
	"cmp"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/resources/practice"
)

// echoPage tells the server of each key and click as the page gets it.
//
//go:embed echo.html
var echoPage string

type result interface{ print(io.Writer) }

func main() {
	flags := flag.NewFlagSet("leap-bench", flag.ExitOnError)
	asJSON, runs := flags.Bool("json", false, "print one JSON value"), flags.Int("runs", 0, "how many runs to replay (default 20), or popups to show (default 10000)")
	commands := map[string]func(*bench) (result, error){
		"replay":  func(b *bench) (result, error) { return b.replay(cmp.Or(*runs, 20)) },
		"windows": func(b *bench) (result, error) { return b.windows(cmp.Or(*runs, 10_000)) },
	}
	args := os.Args[1:]
	var measure func(*bench) (result, error)
	if i := slices.IndexFunc(args, func(arg string) bool { return commands[arg] != nil }); i >= 0 {
		measure = commands[args[i]]
		_ = flags.Parse(slices.Delete(args, i, i+1)) // it exits on a mistake
	}
	if measure == nil || flags.NArg() > 0 || *runs < 0 {
		fmt.Fprintln(os.Stderr, "usage: leap-bench replay|windows [--json] [--runs N]")
		os.Exit(2)
	}
	r, err := onDesktop(measure)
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
		r.print(os.Stdout)
	}
}

type bench struct {
	leap   rig.Leap
	person *rig.Person
	site   *practice.Site
	url    string
	echoes chan time.Time
}

// onDesktop opens the practice page in a browser, beside a Leap with a profile of its own, and measures.
func onDesktop(measure func(*bench) (result, error)) (r result, err error) {
	b := &bench{site: practice.New(), echoes: make(chan time.Time, 1)}
	if b.person, err = rig.NewPerson(); err != nil {
		return r, errors.New("there is no desktop to measure on; run `make bench`")
	}
	dir, err := os.MkdirTemp("", "leap-bench")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(dir)
	if b.leap, err = rig.Beside(filepath.Join(dir, "leap")); err != nil {
		return r, err
	}
	defer b.leap.Do(nil, "daemon", "stop")
	mux := http.NewServeMux()
	mux.Handle("/", b.site)
	mux.HandleFunc("GET /echo", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, echoPage) })
	mux.HandleFunc("POST /echo", func(http.ResponseWriter, *http.Request) { b.echoes <- time.Now() })
	url, stop, err := rig.Serve(mux)
	if err != nil {
		return r, err
	}
	defer stop()
	b.url = url + "/"
	browser, err := rig.StartBrowser(filepath.Join(dir, "browser"), b.url)
	if err != nil {
		return r, err
	}
	defer browser.Close()

	return measure(b)
}
