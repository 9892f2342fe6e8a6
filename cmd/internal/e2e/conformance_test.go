//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/hosttest"
	"github.com/leap-app/leap/host/linux"
)

const conformanceForm = `<form onsubmit="save(); return false">
<p id=first><label>Name <input name=name></label>
<p><label>Ticket <select><option>Standing<option>Stalls<option>Balcony</select></label>
<p><label><input type=checkbox> Vegetarian</label>
<p><label>Password <input type=password></label>
<p><button>Book</button> <button type=button onclick="first.remove()">Remove</button>
</form><p id=out></p>`

func TestConformance(t *testing.T) {
	hosttest.Run(t, func(t *testing.T) hosttest.Desk {
		p := *person
		u := &user{Person: &p, t: t}
		s := u.serve(conformanceForm)
		h, err := linux.Open()
		u.must(err)
		t.Cleanup(func() { h.Close() })
		return hosttest.Desk{Host: h, URL: s.url,
			Click:      func(label string) { u.Click(host.TextField, label); u.must(nil) },
			Type:       func(text string) { u.Type(text); u.must(nil) },
			RemoveName: func() { u.Click(host.PushButton, "Remove"); u.must(nil) },
			Booked: func() (names []string) {
				for _, post := range s.posted() {
					names = append(names, strings.TrimPrefix(post, "name="))
				}
				return names
			},
		}
	})
}
