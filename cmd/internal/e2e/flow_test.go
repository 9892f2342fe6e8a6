//go:build linux

package e2e

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
)

func TestValuesThatFollowFromOthers(t *testing.T) {
	const app = `<form onsubmit="save();return false"><p><label>First <input name=first></label> <label>Last <input name=last></label>
		<p><label>Badge <input name=name></label> <button>Save</button></form><p id=out></p>`
	u := newUser(t)
	site := u.serve(app)
	s := u.teach(func() {
		u.Fill(host.TextField, "First", "Anna")
		u.Fill(host.TextField, "Last", "Leeds")
		u.Fill(host.TextField, "Badge", "LEEDS, Anna")
		u.Click(host.PushButton, "Save")
		u.See("Saved LEEDS, Anna")
	})
	if t.Log(s.Parameters[2].Derived); s.Parameters[2].Derived == "" {
		t.Fatal("no rule was learned for the badge")
	}
	u.change(site, app)
	u.run("first=Bo", "last=Chen")
	u.wantPosts(site, "first=Bo&last=Chen&name=CHEN, Bo")
	u.change(site, app)
	u.run("first=Bo", "last=Chen", "badge=Guest")
	u.wantPosts(site, "first=Bo&last=Chen&name=Guest")
}

func TestAPartOfCopiedTextAndItsAmbiguity(t *testing.T) {
	app := func(customer string) string {
		return `<p><label>Customer <input readonly value="` + customer + `"></label><form onsubmit="save();return false">
			<label>Surname <input name=name></label> <button>Save</button></form><p id=out></p>`
	}
	u := newUser(t)
	site := u.serve(app("Ann Lee"))
	u.teach(func() {
		u.Click(host.Text, "Customer")
		u.Key("ctrl+a", "ctrl+c")
		u.Click(host.TextField, "Surname")
		u.Key("ctrl+v", "Home", "Delete", "Delete", "Delete", "Delete")
		u.Click(host.PushButton, "Save")
		u.See("Saved Lee")
	})
	u.change(site, app("Roberta Chen"))
	u.run()
	u.wantPosts(site, "name=Chen")

	u.change(site, app("Cy Otto Fox"))
	u.halts([]string{"does not say which", `"Fox"`})
	u.wantPosts(site)
	r, asked := u.attend(api.RunRequest{}, func(a api.Approval) string {
		return map[bool]string{true: "allow", false: "deny"}[strings.Contains(a.Title, `"Fox"`)]
	})
	if r.Status != "verified" || !strings.HasPrefix(asked, "value") {
		t.Fatalf("asked %q: %+v", asked, r)
	}
	u.wantPosts(site, "name=Fox")
	u.change(site, app("Di Mae Evans"))
	u.run()
	u.wantPosts(site, "name=Evans")
}

func TestASkillReturnsWhatItReads(t *testing.T) {
	const app = `<form onsubmit="setTimeout(() => total.value = 7 * this.elements.order.value, 600); return false"><label>Order <input name=order></label> <button>Look up</button></form>
		<label>Total <input id=total readonly></label>`
	u := newUser(t)
	site := u.serve(app)
	u.teach(func() {
		u.Fill(host.TextField, "Order", "110")
		u.Click(host.PushButton, "Look up")
		u.Await("the total", func(s *host.Scene) bool {
			return slices.ContainsFunc(s.Nodes, func(n host.Node) bool { return n.Value == "770" })
		})
		u.Click(host.Text, "Total")
		u.Key("ctrl+a", "ctrl+c")
	})
	u.change(site, app)
	for order, want := range map[string]string{"30": "210", "41": "287"} {
		if r, _ := u.try("order=" + order); !r.OK || r.Output != want || r.Values["copied_total"] != want {
			t.Fatalf("want %s: %+v", want, r)
		}
	}
}

func TestAListAndAHoverMenu(t *testing.T) {
	const app = `<style>nav ul{display:none;margin:0} nav li:hover ul{display:block} nav li{width:200px}</style><form><fieldset><legend>Toppings</legend>
		<label><input type=checkbox name=t value=ham> Ham</label> <label><input type=checkbox name=t value=egg> Egg</label>
		<label><input type=checkbox name=t value=kale checked> Kale</label> <label><input type=checkbox name=t value=eggplant> Eggplant</label></fieldset></form>
		<nav><li><a href=# onclick="return false">Actions</a><ul><li><a href=# onclick="save({name:'order'});return false">Save order</a></ul></nav><p id=out></p>`
	u := newUser(t)
	site := u.serve(app)
	s := u.teach(func() {
		u.Click(host.Checkbox, "Ham")
		u.Click(host.Checkbox, "Eggplant")
		at := u.Find(host.Link, "Actions").Center()
		u.Do("mousemove", fmt.Sprint(at.X), fmt.Sprint(at.Y))
		u.Click(host.Link, "Save order")
		u.See("Saved order")
	})
	u.Do("mousemove", "900", "600")
	u.change(site, app)
	u.run(s.Parameters[0].Name + "=Egg, Ham")
	u.wantPosts(site, "name=order&t=ham&t=egg")
	u.impatient()
	u.change(site, app)
	u.halts([]string{"Tuna"}, s.Parameters[0].Name+"=Egg, Tuna")
	u.wantPosts(site)
}

func TestALoopOverAListCarriesOn(t *testing.T) {
	u := newUser(t)
	site := u.serve(invoiceApp)
	s := u.teach(func() {
		for _, total := range []string{"900", "40"} {
			u.ClickIn(total, "Approve")
			u.See(map[string]string{"900": "Saved Ann Leeds", "40": "Saved Ann Lee"}[total])
		}
	})
	if site.posted(); s.Loop == "" {
		t.Fatal("no loop was learned")
	}
	u.impatient()
	site.answer(func(form url.Values) string { return "Could not save " + form.Get("name") })
	u.halts([]string{"Bo Chen"})
	u.wantPosts(site, "name=Bo Chen&verb=approve")
	site.answer(nil)
	u.run() // the row that was caught in its commit is not done again
	u.wantPosts(site, "name=Di Evans&verb=approve")
	if u.versions() != 1 {
		t.Error("how far a loop has come made a new version")
	}
}

func TestALoopOverAFolderCarriesOn(t *testing.T) {
	const app = `<form onsubmit="save().then(() => this.reset());return false"><label>File <input name=file size=70></label>
		<p><label>Title <input name=name></label> <button>Save</button></form><p id=out></p>`
	u := newUser(t)
	folder, err := os.MkdirTemp("", "in")
	u.must(err)
	t.Cleanup(func() { os.RemoveAll(folder) })
	for _, name := range []string{"april.pdf", "june.pdf", "march.pdf", "may.pdf", "notes.txt"} {
		u.must(os.WriteFile(filepath.Join(folder, name), nil, 0o600))
	}
	site := u.serve(app)
	u.teach(func() {
		for _, title := range []string{"april", "june"} {
			u.Fill(host.TextField, "File", filepath.Join(folder, title+".pdf"))
			u.Fill(host.TextField, "Title", title)
			u.Click(host.PushButton, "Save")
			u.See("Saved " + title)
		}
	})
	site.posted()
	u.run()
	u.wantPosts(site, "file="+folder+"/march.pdf&name=march", "file="+folder+"/may.pdf&name=may")
}
