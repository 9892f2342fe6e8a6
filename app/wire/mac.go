package wire

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/ui/shell"
)

// This file holds what is decided for a Mac, so that it can be tested anywhere.

// bundleOf returns the app bundle whose executable is at a path, or "".
func bundleOf(executable string) string {
	if dir, ok := strings.CutSuffix(filepath.Dir(executable), "/Contents/MacOS"); ok && strings.HasSuffix(dir, ".app") {
		return dir
	}
	return ""
}

// openArgs returns the arguments with which open(1) starts a new instance of the first bundle that exists, in the background.
func openArgs(bundles, args []string) ([]string, error) {
	for _, dir := range bundles {
		if _, err := os.Stat(filepath.Join(dir, "Contents/MacOS/leap")); dir != "" && err == nil {
			return slices.Concat([]string{"-n", "-g", dir, "--args"}, args), nil
		}
	}
	return nil, errors.New("there is no Leap.app in Applications; run `make run` in a clone of Leap's repository to build and install it")
}

func macPermissions(pictures bool, granted func(id string) bool) []shell.Permission {
	list := []shell.Permission{{ID: "accessibility", Name: "Accessibility",
		Why: "Lets Leap see which buttons and fields you use, and use them for you. Switch Leap on in the list that opens."}}
	if pictures {
		list = append(list, shell.Permission{ID: "screen", Name: "Screen Recording", Why: "Lets Leap take pictures, which you have switched on."})
	}
	for i := range list {
		list[i].Granted = granted(list[i].ID)
	}
	return list
}

// hindrances picks those that the person should hear of. Hidden keys and a
// locked screen are everyday things, and matter only while Leap uses the desktop.
func hindrances(all []host.Check, watching bool) (out []string) {
	for _, c := range all {
		if watching || c.Name == "accessibility" || c.Name == "hotkeys" {
			out = append(out, c.Detail)
		}
	}
	return out
}
