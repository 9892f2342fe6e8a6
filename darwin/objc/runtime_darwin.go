package objc

import (
	"fmt"
	"reflect"
	"runtime"

	"github.com/ebitengine/purego"
)

// complete says that this system should have all that a table names, Optional or not.
const complete = true

func open(framework string) error {
	for _, path := range []string{"/usr/lib/libobjc.A.dylib", "/System/Library/Frameworks/" + framework + ".framework/" + framework} {
		if _, err := purego.Dlopen(path, purego.RTLD_LAZY|purego.RTLD_GLOBAL); err != nil {
			return fmt.Errorf("cannot load %s: %w", path, err)
		}
	}
	return nil
}

type sender struct{ plain, stret uintptr }

func newSender() (s sender, err error) {
	if s.plain, err = symbol("objc_msgSend"); err == nil && runtime.GOARCH == "amd64" {
		s.stret, err = symbol("objc_msgSend_stret")
	}
	return s, err
}

// entry returns the function that sends a message. On Intel, a struct of over
// 16 bytes comes back through memory, and that takes a function of its own.
func (s sender) entry(_ ID, _ SEL, signature reflect.Type) uintptr {
	if s.stret != 0 && signature.NumOut() > 0 && signature.Out(0).Size() > 16 {
		return s.stret
	}
	return s.plain
}
