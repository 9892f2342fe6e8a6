//go:build linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
)

func (u *user) teachContact(name string) api.Skill {
	return u.teach(func() {
		u.Fill(host.TextField, "Name", name)
		u.Click(host.PushButton, "Save")
		u.See("Saved " + name)
	})
}

func (u *user) wantDiff(lines ...string) {
	u.t.Helper()
	var d api.SkillDiff
	u.do(&d, "skills", "diff", "task")
	for _, line := range lines {
		if !strings.Contains(d.Diff, "\n"+line+"\n") {
			u.t.Errorf("the diff has no line %q:\n%s", line, d.Diff)
		}
	}
}

func (u *user) versions() int {
	var history []api.SkillVersion
	u.do(&history, "skills", "history", "task")
	return len(history)
}

// attend runs the skill, and has a function answer each question. It returns the kinds that were asked.
func (u *user) attend(req api.RunRequest, answer func(api.Approval) string) (r api.RunResult, kinds string) {
	u.t.Helper()
	req.Skill, req.Yes = "task", true
	client := u.leap.Client(api.Caller{})
	for e, err := range client.Run(u.t.Context(), req) {
		switch u.must(err); {
		case e.Error != nil:
			u.t.Fatal(e.Error)
		case e.Kind == api.Asked:
			kinds = strings.TrimSpace(kinds + " " + e.Approval.Kind)
			u.must(client.Answer(u.t.Context(), e.Approval.ID, api.Answer{Answer: answer(*e.Approval)}))
		case e.Result != nil:
			r = *e.Result
		}
	}
	u.t.Logf("%s: %s%s", r.Status, r.Error, r.Note)
	return r, kinds
}

func TestARepairIsSavedOnceItsEffectIsSeen(t *testing.T) {
	u := newUser(t)
	site := u.serve(contactApp)
	u.teachContact("Ann Lee")
	for i := range 3 {
		u.change(site, contactApp)
		u.run(fmt.Sprint("name=Guest ", i))
	}
	reworded := strings.Replace(contactApp, ">Name<", ">Full name<", 1)
	u.change(site, strings.Replace(reworded, "save();", "", 1))
	u.do(nil, "config", "set", "replay.effect_timeout", "1s")
	if u.halts([]string{"Saved Bo"}, "name=Bo"); u.versions() != 1 {
		t.Fatal("a repair was saved, though nothing came of the run")
	}
	u.do(nil, "config", "unset", "replay.effect_timeout")
	u.change(site, reworded)
	if r, _ := u.try("name=Bo"); r.Status != "verified" || r.Repairs != 1 || r.Trust != "CONFIRM" || u.versions() != 2 {
		t.Fatalf("%+v", r)
	}
	u.wantPosts(site, "email=&name=Bo&plan=Free")
	u.wantDiff("-  Fill Name with {{name}}", "+  Fill Full name with {{name}}")
	for _, page := range []string{reworded, contactApp} {
		u.change(site, page)
		if r, _ := u.try("name=Cy"); r.Status != "verified" || r.Repairs != 0 {
			t.Fatalf("%+v", r)
		}
	}
}

func TestShowMe(t *testing.T) {
	u := newUser(t)
	site := u.serve(contactApp)
	u.teachContact("Ann Lee")
	u.do(nil, "config", "set", "replay.find_timeout", "1500ms")
	showing := func(name string, show func()) (api.RunResult, string) {
		return u.attend(api.RunRequest{ShowMe: true, Params: map[string]string{"name": name}}, func(a api.Approval) string {
			if a.Kind == "show" {
				show()
			}
			return "allow"
		})
	}

	changed := strings.NewReplacer(`for=name>Name</label> <input id=name`, `for=w>Who</label> <input id=w`, "id=commit>Save<", "id=b>Onward<").Replace(contactApp)
	changed = strings.NewReplacer("id=w name=name", "id=w name=who", "save();", "save({name: w.value});", emailRow, "", "<form ", "<form style='margin:150px' ").Replace(changed)
	u.change(site, changed)
	shows := 0
	r, asked := showing("Bo Chen", func() {
		if shows++; shows == 1 {
			u.Fill(host.TextField, "Who", "Bo Chen")
		} else {
			u.Click(host.PushButton, "Onward")
			u.See("Saved Bo Chen")
		}
	})
	if r.Status != "verified" || r.Repairs != 2 || asked != "halt show halt show" {
		t.Fatalf("asked %q: %+v", asked, r)
	}
	u.wantPosts(site, "name=Bo Chen&plan=Free&who=Bo Chen")
	u.wantDiff("+  Fill Who with {{name}}", "+  Press Onward [commits]")
	u.change(site, changed)
	u.run("name=Cy")
	u.wantPosts(site, "name=Cy&plan=Free&who=Cy")

	// What only clears the way becomes an optional step.
	walled := strings.Replace(changed, "<!--end-->", modal("role=dialog", `<p>We use cookies.</p><button>Accept all</button>`), 1)
	u.change(site, walled)
	if r, _ := showing("Di", func() { u.Click(host.PushButton, "Accept all") }); r.Status != "verified" {
		t.Fatalf("%+v", r)
	}
	u.wantPosts(site, "name=Di&plan=Free&who=Di")
	for _, page := range []string{walled, changed} {
		u.change(site, page)
		u.run("name=Ed")
		u.wantPosts(site, "name=Ed&plan=Free&who=Ed")
	}

	// Showing the wrong thing is no success, and teaches nothing.
	before := u.versions()
	u.change(site, strings.NewReplacer(">Onward<", ">Delete<", "save({cancel:1})", "out.textContent='Cancelled'").Replace(changed))
	u.do(nil, "config", "set", "replay.effect_timeout", "1s")
	if r, _ := showing("Flo", func() { u.Click(host.PushButton, "Cancel") }); r.OK || u.versions() != before {
		t.Fatalf("%+v", r)
	}
	u.wantPosts(site)
}

func TestASecondDemonstration(t *testing.T) {
	const app = `<form onsubmit="event.preventDefault(); if (this.elements.name.value.startsWith('Dr')) d.showModal(); else save()">` + nameRow +
		`<p><label>Team <input name=team></label></p><button>Save</button></form><p id=out></p>
		<dialog id=d><p>Keep the title?</p><button onclick="d.close(); save({title: 1})">Keep it</button></dialog>`
	u := newUser(t)
	site := u.serve(app)
	var s api.Skill
	for _, name := range []string{"Ann Lee", "Dr Bo"} {
		u.change(site, app)
		s = u.teach(func() {
			u.Fill(host.TextField, "Name", name)
			u.Fill(host.TextField, "Team", "Sales")
			if u.Click(host.PushButton, "Save"); name == "Dr Bo" {
				u.Click(host.PushButton, "Keep it")
			}
			u.See("Saved " + name)
		})
	}
	u.wantSteps(s, "Fill Name with {{name}}", `Fill Team with "Sales"`, "Press Save", "Press Keep it, if it is there")
	for name, want := range map[string]string{"Cy": "name=Cy&team=Sales", "Dr Di": "name=Dr Di&team=Sales&title=1"} {
		u.change(site, app)
		u.run("name=" + name)
		u.wantPosts(site, want)
	}
}

func TestADryRunDoesNothing(t *testing.T) {
	u := newUser(t)
	site := u.serve(contactApp)
	u.teachContact("Ann Lee")
	u.impatient()
	touchy := strings.Replace(contactApp, "<form ", "<form oninput=save() onclick=save() ", 1)
	for page, want := range map[string]int{touchy: 0, strings.Replace(touchy, ">Save<", ">Delete<", 1): 3} {
		u.change(site, page)
		var r api.RunResult
		if code, err := u.leap.JSON(&r, "run", "--skill", "task", "--param", "name=Bo", "--dry-run", "--no-input"); err != nil || code != want || r.OK || len(r.Pointed) == 0 {
			t.Fatalf("exit %d (%v): %+v", code, err, r)
		}
		u.wantPosts(site)
	}
}
