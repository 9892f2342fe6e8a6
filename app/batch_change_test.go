package app

import (
	"context"
	"slices"
	"strings"
	"testing"

	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/mock"
)

// edit changes the skill "enter".
func (o *office) edit(change func(*skill.Skill)) {
	s, err := o.app.library.Get("enter")
	o.must(err)
	change(s)
	o.must(o.app.library.Put(s))
}

func (o *office) wantTrust(want int) {
	o.Helper()
	if k, err := o.app.Skill("enter"); err != nil || k.Verified != want {
		o.Fatalf("the skill has %d verified runs, want %d (%v)", k.Verified, want, err)
	}
}

func TestDerivedAndOptionalValuesNeedNoColumn(t *testing.T) {
	t.Parallel()
	o := newOffice(t, skill.Param{Name: "middle", Type: skill.Text, Example: new("taught"), From: []string{"full_name"}, Rule: "$1.word(2)", Rivals: []string{"$1.word(-1)"}},
		skill.Param{Name: "note", Type: skill.Number, Example: new("7"), Optional: true})
	o.edit(func(s *skill.Skill) { s.Steps[3].Optional = true })
	var got []string
	o.onSave = func(string) {
		middle, note := o.form.Find("middle"), o.form.Find("note")
		got, note.Value = append(got, middle.Value+"/"+note.Value), "untouched"
	}
	o.names("Ann Lee")
	o.run(api.Each{}, "verified")
	o.write("staff.csv", "full name,middle,note\nBo Chen,,\nCy,given,5\n")
	o.run(api.Each{}, "verified verified")
	if want := []string{"Lee/", "/untouched", "given/5"}; !slices.Equal(got, want) {
		t.Errorf("the app saved %q, want %q", got, want)
	}

	o.names("Di Ng", "Ed")
	o.refused(api.Each{}, "row 2 (line 3): middle is", "give it in a column")
	o.names("Di Ng", "Ed van Dam")
	_, err := o.app.Run(t.Context(), o.caller(), api.RunRequest{Skill: "enter", Yes: true, NoInput: true, Each: &api.Each{Source: "staff.csv"}})
	if err == nil || !strings.Contains(err.Error(), `row 2 (line 3): middle could be "van" or "Dam"`) {
		t.Errorf("with nobody to ask: %v", err)
	}
}

func TestARowRepairsTheSkill(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	for _, name := range []string{"Xi", "Yo", "Zu"} {
		o.names(name)
		o.run(api.Each{}, "verified")
	}
	o.wantTrust(3)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	o.saved, o.wait = nil, "5s" // a new wording is taken only after a while
	o.onSave = func(name string) {
		if name != "Ann" {
			o.form.Find("Saved " + name).Name = "Stored " + name
		}
	}
	o.onName = func(name string) {
		if name == "Di" {
			cancel()
		}
	}
	o.names("Ann", "Bo", "Cy", "Di")
	r, _, err := o.try(ctx, api.Each{})
	o.must(err)
	o.wantStatuses(r, "verified verified verified cancelled")
	if r.Repairs != 1 || r.Trust != "CONFIRM" || !strings.Contains(r.Note, "in row 2 the skill was repaired") {
		t.Errorf("%+v", r)
	}
	o.wantTrust(1)

	// The batch is known by the new version, even under another name.
	s, err := o.app.library.Get("enter")
	o.must(err)
	if found, err := o.app.store.Batches("renamed", s.Hash()); err != nil || len(found) == 0 || !found[0].Unfinished {
		t.Errorf("%+v, %v", found, err)
	}
	o.run(api.Each{Resume: true}, "verified verified verified verified")
	o.wantSaved("Ann", "Bo", "Cy", "Di")
	o.wantTrust(2)
}

func TestResumeOnceTheSkillTakesAnotherValue(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	o.names("Ann", "Bo", "Cy")
	o.stopAt("Bo")
	o.desk.Edit(func() { o.form.Widgets = append(o.form.Widgets, mock.NewWidget(host.TextField, "Room")) })
	o.edit(func(s *skill.Skill) {
		s.Parameters = append(s.Parameters, skill.Param{Name: "room", Type: skill.Text, Example: new("1")})
		s.Steps = slices.Insert(s.Steps, 1, skill.Step{Do: skill.Fill, In: s.Steps[0].In, Target: &skill.Target{Role: host.TextField, Label: "Room"}, Value: "{{room}}"})
	})
	o.refused(api.Each{Resume: true}, "no column for room")
	o.write("staff.csv", "full name,room\nAnn,\nBo,2\nCy,3\n")
	o.refused(api.Each{}, "unfinished batch")
	o.run(api.Each{Resume: true}, "verified verified verified")
	o.wantSaved("Ann", "Bo", "Cy")
}

func TestOnlyAPinnedValueIsAddedToLaterRowsUnseen(t *testing.T) {
	s := &skill.Skill{Name: "enter", Parameters: []skill.Param{{Name: "name"}, {Name: "note", Optional: true}, {Name: "room", Example: new("1"), Pinned: true}}}
	b := &batch{errand: &errand{job: replay.Job{Skill: s}}, columns: s.Parameters[:1], fixed: skill.Values{}}
	if err := b.bindAdded(); err != nil || len(b.fixed) != 1 || b.fixed["room"] != "1" {
		t.Errorf("every row gets %v (%v)", b.fixed, err)
	}
	s.Parameters = append(s.Parameters, skill.Param{Name: "desk", Example: new("2")})
	if err := b.bindAdded(); err == nil || !strings.Contains(err.Error(), "--param desk=VALUE") {
		t.Errorf("every row gets %v (%v)", b.fixed, err)
	}
}

func TestALoopTakesNoTable(t *testing.T) {
	if err := checkTerms(&skill.Skill{Loop: &skill.Loop{}}, api.RunRequest{Each: &api.Each{}}); err == nil || !strings.Contains(err.Error(), "without --each") {
		t.Error(err)
	}
}
