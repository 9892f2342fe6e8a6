package locate_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// page draws a scene from lines such as "button:Edit#id@row" between commas, one under another.
// The element whose line ends in ! is the target; its index is -1 if there is none.
func page(lines string) (s *host.Scene, target int) {
	s, target = &host.Scene{Nodes: []host.Node{{Element: host.Element{Role: host.Page}, Parent: -1}}}, -1
	add := func(parent int, e host.Element) int {
		e.Ref, e.State = host.Ref(fmt.Sprint(len(s.Nodes))), host.Web
		s.Nodes = append(s.Nodes, host.Node{Element: e, Parent: parent})
		return len(s.Nodes) - 1
	}
	for i, line := range strings.Split(lines, ", ") {
		line, marked := strings.CutSuffix(line, "!")
		role, line, _ := strings.Cut(line, ":")
		line, row, _ := strings.Cut(line, "@")
		name, id, _ := strings.Cut(line, "#")
		parent := 0
		if row != "" {
			parent = add(0, host.Element{Role: host.Row})
			add(parent, host.Element{Role: host.Text, Name: row, Bounds: host.Rect{Y: 100 * i, W: 90, H: 20}})
		}
		if n := add(parent, host.Element{Role: host.Role(role), Name: name, ID: id, Bounds: host.Rect{X: 100, Y: 100 * i, W: 90, H: 20}}); marked {
			target = n
		}
	}
	return s, target
}

func TestFind(t *testing.T) {
	for name, c := range map[string]struct {
		taught, now string
		err         error
	}{
		"a generated id":             {"button:Save#btn-1041!", "button:Help#btn-1041, button:Save#btn-2213!", nil},
		"another case and a mark":    {"button:Save!", "button:Help, button:SAVE…!", nil},
		"a button made a link":       {"button:Save!", "link:Save!", nil},
		"Help in its place":          {"button:Save#save!", "button:Help#save", locate.ErrMissing},
		"a longer label":             {"button:Save!", "button:Save all", locate.ErrMissing},
		"only its words are left":    {"button:Save!", "text:Save", locate.ErrMissing},
		"a new twin":                 {"button:Save!", "button:Save, button:Save", locate.ErrAmbiguous},
		"a new twin, told by id":     {"button:Save#save!", "button:Save#draft, button:Save#save!", nil},
		"twins with generated ids":   {"button:Go#b1!, button:Go#b2", "button:Go#b1, button:Go#b2", locate.ErrAmbiguous},
		"twins change places":        {"button:Go#up!, button:Go#down", "button:Go#down, button:Go#up!", nil},
		"only the twin is left":      {"button:Go#up!, button:Go#down", "button:Go#down", locate.ErrMissing},
		"rows change places":         {"button:Edit@Ann!, button:Edit@Anna", "button:Edit@Anna, button:Edit@Ann!", nil},
		"its row is gone":            {"button:Edit@Ann!, button:Edit@Anna", "button:Edit@Anna", locate.ErrMissing},
		"two rows read alike":        {"button:Edit@Ann!, button:Edit@Bo", "button:Edit@Ann, button:Edit@Ann", locate.ErrAmbiguous},
		"an icon, by its id":         {"button:#gear!", "button:#bin, button:#gear!", nil},
		"another icon in its place":  {"button:#gear!", "button:#bin", locate.ErrMissing},
		"a password in place of one": {"text field:Code!", "password field:Code", locate.ErrMissing},
	} {
		taught, i := page(c.taught)
		seen := skill.Evidence{Element: taught.Describe(i)}
		seen.Twins = strings.Count(c.taught, string(seen.Role)+":"+seen.Name) - 1
		now, want := page(c.now)
		m, err := locate.Find(now, locate.Query{Role: seen.Role, Label: seen.Label, Row: seen.Row, Seen: seen})
		if !errors.Is(err, c.err) || err == nil && m.Node != want {
			t.Errorf("%s: found node %d, %v; want node %d, %v", name, m.Node, err, want, c.err)
		}
	}
}

func TestALookAlikeElsewhereIsNotFound(t *testing.T) {
	for name, move := range map[string]func(*host.Node){
		"in another site's frame": func(n *host.Node) { n.Origin = "https://ads.example" },
		"in the browser itself":   func(n *host.Node) { n.State = 0 },
	} {
		s, i := page("button:Back!")
		s.Nodes[i].Origin = "https://shop.example"
		q := locate.Query{Role: host.PushButton, Label: "Back", Seen: skill.Evidence{Element: s.Describe(i)}}
		move(&s.Nodes[i])
		if _, err := locate.Find(s, q); !errors.Is(err, locate.ErrMissing) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOption(t *testing.T) {
	var options []host.Element
	for _, name := range []string{"Stalls", "US", "us", "Balcony left"} {
		options = append(options, host.Element{Role: host.Option, Name: name})
	}
	for value, want := range map[string]string{"stalls": "Stalls", "US": "US", "us": "us", "Us": "", "Balcony": ""} {
		if got, err := locate.Option(options, value); got.Name != want || (err == nil) != (want != "") {
			t.Errorf("%q chooses %q, %v", value, got.Name, err)
		}
	}
}
