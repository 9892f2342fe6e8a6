//go:build !linux

package main

import "errors"

var errNoDesktop = errors.New("this measurement drives an X11 desktop; run `make bench` on Linux")

func replayOnDesktop(int) (result, error)  { return nil, errNoDesktop }
func windowsOnDesktop(int) (result, error) { return nil, errNoDesktop }
func burstOnDesktop(int) (result, error)   { return nil, errNoDesktop }
