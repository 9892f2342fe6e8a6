package cf_test

import (
	"slices"
	"testing"

	"github.com/leap-app/leap/darwin/cf"
	"github.com/leap-app/leap/darwin/objc"
)

// This runs on a real Foundation: Apple's or GNUstep's.
func TestFoundationCallsABlock(t *testing.T) {
	rt, err := objc.Load()
	if err != nil {
		t.Fatal(err)
	}
	var c struct {
		Split func(s objc.ID, at string) objc.ID `objc:"componentsSeparatedByString:" class:"NSString"`
		Each  func(array, block objc.ID)         `objc:"enumerateObjectsUsingBlock:" class:"NSArray"`
	}
	if err := rt.Bind(&c); err != nil {
		t.Fatal(err)
	}
	var got []string
	block, err := cf.Native(rt).Block("v@?@Q^B", func(_, item objc.ID, _ uint, _ *bool) { got = append(got, rt.Text(item)) })
	if err != nil {
		t.Fatal(err)
	}
	if rt.Pool(func() { c.Each(c.Split(rt.String("a b"), " "), block) }); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("the block got %q", got)
	}
}
