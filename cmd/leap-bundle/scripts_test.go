package main

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestScripts runs the Makefile and the scripts, in a copy of the project, on a
// pretended Mac: testdata/fakes/command stands in for each of Apple's commands and for go.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/scripts", RequireExplicitExec: true, RequireUniqueNames: true,
		Setup: func(env *testscript.Env) error {
			at := func(path ...string) string { return filepath.Join(append([]string{env.WorkDir}, path...)...) }
			errs := []error{
				os.CopyFS(at("resources", "scripts"), os.DirFS("../../resources/scripts")),
				os.CopyFS(at("fakes"), os.DirFS("testdata/fakes")),
				os.WriteFile(at("calls"), nil, 0o600),
				os.WriteFile(at("search-list"), []byte("/keys/login.keychain-db\n/keys/Work Things.keychain-db\n"), 0o600),
				os.WriteFile(at("search-list.before"), must(os.ReadFile(at("search-list"))), 0o600),
			}
			for _, name := range []string{"Makefile", "resources/Leap.entitlements"} {
				errs = append(errs, os.WriteFile(at(name), must(os.ReadFile(filepath.Join("../..", name))), 0o600))
			}
			for _, name := range []string{"codesign", "dpkg-query", "go", "npm", "open", "ps", "security", "uname", "xattr"} {
				errs = append(errs, os.Symlink("command", at("fakes", name)))
			}
			env.Setenv("PATH", at("fakes")+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("HOME", at("a home"))
			env.Setenv("SIGNING", at("a home", "Library", "Application Support", "Leap", "Signing"))
			env.Setenv("LEAP_INSTALL_DIR", at("My Apps"))
			env.Setenv("APP", at("My Apps", "Leap.app"))
			return errors.Join(errs...)
		},
	})
}
