//go:build linux

package e2e

import (
	"maps"
	"strings"
	"testing"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/linux"
)

func TestALinkIsReadWithItsAddressButNoSecret(t *testing.T) {
	p := *person
	u := &user{Person: &p, t: t}
	s := u.serve(`<label>Name <input></label> <a href="/help/">Help</a> <a href="/reset?token=s3cret">Reset</a> <a href="javascript:void 0">More</a>`)
	u.Click(host.TextField, "Name")
	u.must(nil)
	h, err := linux.Open()
	u.must(err)
	defer h.Close()
	windows, err := h.Windows(t.Context())
	u.must(err)
	got := map[string]string{}
	for _, w := range windows {
		if !w.Active {
			continue
		}
		scene, err := h.Scene(t.Context(), w, host.Scope{Page: true})
		u.must(err)
		for _, n := range scene.Nodes {
			if n.Role == host.Link {
				got[n.Name] = n.Address
			}
		}
	}
	site := strings.TrimPrefix(host.Origin(s.url), "http://")
	if want := map[string]string{"Help": site + "/help", "Reset": site + "/reset…", "More": ""}; !maps.Equal(got, want) {
		t.Errorf("the links lead to %q, want %q", got, want)
	}
}
