package locate_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/host"
)

// piece is an element that a test builds up.
type piece host.Element

func control(role host.Role, label string, x, y int) piece {
	return piece{Role: role, Name: label, Bounds: host.Rect{X: x, Y: y, W: 30 + 8*len(label), H: 24}, Context: host.Context{Label: label}}
}

func (p piece) small() piece             { p.Bounds.W, p.Bounds.H = p.Bounds.W/2, p.Bounds.H/2; return p }
func (p piece) id(id string) piece       { p.ID = id; return p }
func (p piece) field(name string) piece  { p.Field = name; return p }
func (p piece) to(address string) piece  { p.Address = host.LinkAddress(address); return p }
func (p piece) row(cells string) piece   { p.Row = cells; return p }
func (p piece) group(name string) piece  { p.Group = name; return p }
func (p piece) within(name string) piece { p.Ancestors = []string{name}; return p }

func TestRelocate(t *testing.T) {
	of := func(role host.Role) func(string, int, int) piece {
		return func(label string, x, y int) piece { return control(role, label, x, y) }
	}
	button, entry, link, radio := of(host.PushButton), of(host.TextField), of(host.Link), of(host.Radio)
	const refuses, site = -1, "https://crm.example"
	save := button("Save", 100, 300).id("save")
	for name, c := range map[string]struct {
		seen piece
		page []piece
		want int
	}{
		"reworded, renamed and moved": {save, []piece{button("Delete", 100, 300), button("Save changes", 900, 40).id("primary")}, 1},
		"redone as a link":            {save, []piece{button("Cancel", 100, 300), link("Submit", 400, 700)}, 1},
		"translated, with its id":     {save, []piece{button("Löschen", 100, 300).id("delete"), button("Speichern", 300, 420).id("save")}, 1},
		"fields swapped and reworded": {entry("Surname", 100, 100).id("f1").field("sn"),
			[]piece{entry("Given name", 100, 100).id("f1").field("given"), entry("Family name", 100, 400).id("f2").field("family")}, 1},
		"known by its form name": {entry("Company", 100, 100).id("company").field("org"),
			[]piece{entry("Role", 100, 100).id("a7").field("role"), entry("Employer", 500, 260).id("a8").field("org")}, 1},
		"known by its address": {link("Contacts", 100, 10).to(site + "/contacts"),
			[]piece{link("Deals", 100, 10).to(site + "/deals"), link("People", 120, 40).to(site + "/contacts")}, 1},
		"in the menu, not the footer": {link("Help", 600, 10).to(site + "/help?from=menu"),
			[]piece{link("Help", 100, 3000).to(site + "/help?from=footer"), link("Help", 660, 14).to(site + "/help?from=menu")}, 1},
		"its row has a new column": {button("Edit", 400, 100).row("Ann Lee | Paris"),
			[]piece{button("Change", 400, 160).row("Paris | Ann Lee | Active")}, 0},
		"a form laid out as a table": {entry("Phone", 100, 100).row("Phone:"), []piece{entry("Telephone", 100, 100).row("Telephone:")}, 0},
		"with nothing but a label":   {piece{Role: host.PushButton, Name: "Log in"}, []piece{{Role: host.PushButton, Name: "Help"}, {Role: host.PushButton, Name: "Sign in"}}, 1},

		"a stranger in its place":   {save, []piece{button("Frob", 100, 300)}, refuses},
		"its id on another act":     {save, []piece{button("Delete", 100, 300).id("save")}, refuses},
		"its id on a wider act":     {save, []piece{button("Save and send", 100, 300).id("save")}, refuses},
		"its label on a field":      {save, []piece{entry("Save", 100, 300).id("save")}, refuses},
		"two that would do":         {save, []piece{button("Save changes", 100, 300), button("Save changes", 900, 1500)}, refuses},
		"a numbered id":             {button("Ann Lee", 0, 0).id("item-1"), []piece{button("Bob Ray", 0, 0).id("item-1")}, refuses},
		"its name on another datum": {entry("First name", 0, 0).field("name"), []piece{entry("Last name", 0, 0).field("name")}, refuses},
		"another section":           {entry("Street", 0, 0).within("Billing"), []piece{entry("Street", 0, 0).within("Shipping")}, refuses},
		"another row":               {button("Edit", 0, 0).row("Ann Lee | Paris"), []piece{button("Edit", 0, 0).row("Ann Leeds | Paris")}, refuses},
		"another of its set":        {radio("Gold", 0, 0).field("plan"), []piece{radio("Iron", 0, 0).field("plan")}, refuses},
		"another question":          {radio("Yes", 0, 0).group("Smoker"), []piece{radio("Yes", 0, 0).group("Insured")}, refuses},
		"a similar name":            {link("Ann Lee", 0, 0).to(site + "/c?id=1"), []piece{link("Ann Leeds", 0, 0).to(site + "/c?id=2")}, refuses},
		"another record's link":     {link("Open", 0, 0).to(site + "/c/12"), []piece{link("Open", 0, 0).to(site + "/c/13")}, refuses},
		"one link in each card":     {link("Open", 0, 0).to(site + "/c?id=1"), []piece{link("Open", 0, 0).to(site + "/c?id=2"), link("Open", 300, 0).to(site + "/c?id=1")}, refuses},
		"only the footer's is left": {link("Help", 600, 10).to(site + "/help"), []piece{link("Help", 100, 3000).to(site + "/help").small()}, refuses},
	} {
		var page []host.Element
		for _, p := range c.page {
			page = append(page, host.Element(p))
		}
		for _, want := range []int{c.want, len(page) - 1 - c.want} { // the order of candidates says nothing
			if g := locate.Relocate(host.Element(c.seen), page); g.Sure != (c.want != refuses) || g.Sure && g.Index != want {
				t.Errorf("%s: %+v, want candidate %d", name, g, c.want)
			}
			slices.Reverse(page)
		}
	}
	if g := locate.Relocate(host.Element(save), nil); g != (locate.Guess{Index: -1}) {
		t.Errorf("with no candidates: %+v", g)
	}
}

func TestWhatOnlyOneHasCountsForNothing(t *testing.T) {
	bare := host.Element{Role: host.PushButton, Name: "Save"}
	full := host.Element(control(host.PushButton, "Save", 5, 5).id("save").field("do").within("Contact"))
	full.Class, full.Near = "primary", []string{"Notes"}
	want := locate.Relocate(bare, []host.Element{bare})
	if a, b := locate.Relocate(full, []host.Element{bare}), locate.Relocate(bare, []host.Element{full}); a != want || b != want {
		t.Errorf("%+v and %+v, want %+v", a, b, want)
	}
}

func BenchmarkRelocate2000(b *testing.B) {
	topics := []string{"World news", "Save for later", "Terms of use", "Markets rally as the harvest comes in early", "Sign in"}
	page := make([]host.Element, 2000)
	for i := range page {
		p := control(host.Link, fmt.Sprint(topics[i%5], " ", i), i%8*200, i/8*30).id(fmt.Sprint("story-link-", i)).within("main-content")
		p.Class, p.Near = "card__link card__link--small", topics[i%3:i%3+3]
		page[i] = host.Element(p.to(fmt.Sprint("https://news.example/section/stories/", i)))
	}
	b.ReportAllocs()
	for b.Loop() {
		if g := locate.Relocate(page[1001], page); g.Index != 1001 {
			b.Fatal(g)
		}
	}
}
