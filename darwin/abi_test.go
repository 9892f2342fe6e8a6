package darwin_test

import (
	"reflect"
	"testing"

	"github.com/ebitengine/purego"

	"github.com/leap-app/leap/darwin"
	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/darwin/internal/standin"
	"github.com/leap-app/leap/darwin/objc"
)

// strict also hands each callback to purego, which panics at a type that it cannot pass.
type strict struct{ cf.Linker }

func (s strict) Callback(fn any) uintptr {
	purego.NewCallback(fn)
	return s.Linker.Callback(fn)
}

// The stand-in takes any Go type, and so would not notice one that fails only when a Mac binds it.
func TestPuregoTakesEverySignature(t *testing.T) {
	functions := 0
	for _, table := range darwin.Tables() {
		for _, b := range objc.Describe(table) {
			if b.Kind == objc.Function {
				purego.RegisterFunc(reflect.New(b.Type).Interface(), 1) // it is never called
				functions++
			}
		}
	}
	mac := standin.New(t)
	h, err := darwin.Link(strict{mac}, mac.OnMain)
	if err != nil {
		t.Fatal(err)
	}
	defer h.Close()
	if err := h.Files([]string{t.TempDir()}).Start(t.Context(), nil); err != nil || mac.Callbacks() != 4 || functions == 0 {
		t.Errorf("%d functions and %d callbacks were tried (%v)", functions, mac.Callbacks(), err)
	}
}
