package sdkcheck

import (
	"os"
	"strings"
	"testing"

	"github.com/leap-app/leap/darwin/appkit"
	"github.com/leap-app/leap/darwin/ax"
	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/darwin/input"
	"github.com/leap-app/leap/darwin/objc"
	"github.com/leap-app/leap/darwin/system"
)

// tables lists every package that has a sdk.go, by its folder under darwin.
func tables() map[string][]any {
	return map[string][]any{
		"appkit": appkit.Tables(),
		"ax":     ax.Tables(),
		"cf":     cf.Tables(),
		"input":  input.Tables(),
		"system": system.Tables(),
		"objc":   objc.Tables(),
	}
}

func darwinSource(t *testing.T) source {
	t.Helper()
	src, err := parse(os.DirFS(".."))
	if err != nil {
		t.Fatal(err)
	}
	return src
}

func TestEveryBindingIsListed(t *testing.T) {
	for _, err := range darwinSource(t).unlisted(tables()) {
		t.Error(err)
	}
}

func TestBindingsMatchTheSDK(t *testing.T) {
	s, counts := load(t), map[string]int{}
	for dir, list := range tables() {
		for _, table := range list {
			for _, b := range objc.Describe(table) {
				switch {
				case b.Own:
					counts["own"]++
					continue
				case b.Private:
					counts["private"]++
				default:
					counts[string(b.Kind)]++
				}
				if err := s.checkBinding(b); err != nil {
					t.Errorf("%s/sdk.go: %v: %v", dir, b, err)
				}
			}
		}
	}
	t.Logf("checked %d methods, %d class methods, %d functions and %d variables; %d are private, and %d Leap's own",
		counts["method"], counts["class method"], counts["function"], counts["data"], counts["private"], counts["own"])
}

func TestConstantsMatchTheSDK(t *testing.T) {
	s, all, macros := load(t), darwinSource(t).constants(), 0
	for _, c := range all {
		if strings.HasPrefix(c.comment, "macro ") {
			macros++
		}
		if err := s.checkConstant(c); err != nil {
			t.Errorf("%s: %v", c.where, err)
		}
	}
	t.Logf("checked the values of %d constants; %d more are macros", len(all)-macros, macros)
}
