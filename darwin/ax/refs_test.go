package ax

import (
	"errors"
	"testing"
	"time"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/darwin/internal/standin"
	"github.com/leap-app/leap/host"
)

func TestRefsAreBoundedAndWhatIsForgottenIsNotCalledGone(t *testing.T) {
	nodes := make([]*standin.Node, maxRefs+2)
	for i := range nodes {
		nodes[i] = standin.Text("x")
	}
	mac := standin.New(t, &standin.App{Windows: nodes})
	lib, err := cf.Open(mac)
	if err != nil {
		t.Fatal(err)
	}
	table := &refs{lib: lib}
	defer table.close()
	name := func(i int) host.Ref {
		el := mac.Element(nodes[i])
		defer lib.Release(el)
		return table.name(el)
	}
	taken := func(ref host.Ref) error {
		el, err := table.take(ref)
		lib.Release(el)
		return err
	}
	first, second := name(0), name(1)
	for i := 2; i < len(nodes); i++ {
		if name(i); i == maxRefs/2 && name(0) != first {
			t.Fatal("an element changed its name")
		}
	}
	if mac.Live() != maxRefs || taken(first) != nil || taken(second) != errForgotten || !errors.Is(taken("no such"), host.ErrGone) {
		t.Errorf("%d are held; the one in use gives %v, and the oldest %v", mac.Live(), taken(first), taken(second))
	}
	if table.expire(time.Now().Add(time.Second)); mac.Live() != 0 || name(0) == first {
		t.Errorf("after they expire %d are held, or a name is used again", mac.Live())
	}
}
