package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/leap-app/leap/cmd/internal/rig"
	"github.com/leap-app/leap/resources/practice"
)

// echoPage tells the server of each key and click as the page gets it.
//
//go:embed echo.html
var echoPage string

func replayOnDesktop(runs int) (result, error) {
	return onDesktop(func(b *bench) (result, error) { return b.replay(cmp.Or(runs, 20)) })
}

func windowsOnDesktop(runs int) (result, error) {
	return onDesktop(func(b *bench) (result, error) { return b.windows(cmp.Or(runs, 10_000)) })
}

func burstOnDesktop(runs int) (result, error) {
	return onDesktop(func(b *bench) (result, error) { return b.burst(cmp.Or(runs, 200)) })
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
