package copilot

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// desk writes the timeline of a person at a form.
type desk struct {
	memory  Memory
	entries []perceive.Entry
	now     time.Time
	app     host.App
}

func newDesk() *desk {
	return &desk{now: time.Date(2031, 4, 9, 10, 0, 0, 0, time.UTC), app: host.App{ID: "crm", Name: "CRM"}}
}

func control(role host.Role, label string) host.Element {
	return host.Element{Ref: host.Ref(label), Role: role, Name: label, Bounds: host.Rect{W: 100, H: 20}, Context: host.Context{Label: label}}
}

func (d *desk) add(e perceive.Entry) {
	if d.now = d.now.Add(time.Second); e.Place.App.ID == "" {
		e.Place = perceive.Place{App: d.app, Window: 1}
	}
	e.At, e.Seq = d.now, len(d.entries)
	d.entries = append(d.entries, e)
	d.memory.Apply("one", perceive.Change{From: e.Seq, Entries: []perceive.Entry{e}})
}

func (d *desk) paste(label, value string) {
	copy := len(d.entries)
	d.add(perceive.Entry{Kind: perceive.Key, Key: host.Copy, Copied: &perceive.Source{}, Place: perceive.Place{App: host.App{ID: "sheets"}, Window: 2}})
	d.add(perceive.Entry{Kind: perceive.Set, Element: new(control(host.TextField, label)), Text: perceive.Pasted(copy), Pastes: []perceive.Paste{{Copy: copy, Text: value}}})
}

func (d *desk) press(label string) {
	d.add(perceive.Entry{Kind: perceive.Click, Count: 1, Element: new(control(host.PushButton, label)), Effects: []perceive.Effect{{Kind: perceive.Appeared, Text: "Saved"}}})
}

// enter does a record for each "name|city", and leaves one that ends in "…" unsaved.
func (d *desk) enter(records ...string) {
	for _, record := range records {
		values, unsaved := strings.CutSuffix(record, "…")
		for i, value := range strings.Split(values, "|") {
			d.paste([]string{"Name", "City"}[i], value)
		}
		if !unsaved {
			d.press("Save")
		}
	}
}

func tableOf(text string) *Table {
	t := &Table{From: "the range", Whole: true}
	for row := range strings.SplitSeq(text, ";") {
		t.Rows = append(t.Rows, strings.Split(row, "|"))
	}
	return t
}

func (d *desk) situation(focus string, tables ...*Table) Situation {
	s := Situation{Now: d.now, Tables: tables, Scene: &host.Scene{Window: host.Window{ID: 1, App: d.app}, Nodes: []host.Node{{Element: host.Element{Role: host.Frame}, Parent: -1}}}}
	for _, el := range []host.Element{control(host.TextField, "Name"), control(host.TextField, "City"), control(host.Password, "Password"), control(host.PushButton, "Save")} {
		if el.Name == focus {
			el.State |= host.Focused
		}
		s.Scene.Nodes = append(s.Scene.Nodes, host.Node{Element: el})
	}
	s.Moments, s.Version = d.memory.Since(time.Time{})
	return s
}

func (d *desk) advisor() *Advisor {
	return NewAdvisor(nil, func(action string) (perceive.Entry, bool) {
		i := slices.IndexFunc(d.entries, func(e perceive.Entry) bool { return Action(e) == action })
		return d.entries[max(i, 0)], i >= 0
	})
}

func ofKind(hints []Hint, kind Kind) Hint {
	if i := slices.IndexFunc(hints, func(h Hint) bool { return h.Kind == kind }); i >= 0 {
		return hints[i]
	}
	return Hint{}
}

func TestTheRemainingRows(t *testing.T) {
	const people = "Ann|Rome;Bo|Oslo;Cy|Bern;Di|Riga"
	for name, c := range map[string]struct {
		done        []string
		table, want string // want is "" if nothing may be offered
	}{
		"no header":                          {[]string{"Ann|Rome", "Bo|Oslo"}, people, "Cy|Bern;Di|Riga"},
		"a title, a header, blank rows":      {[]string{"Ann|Rome", "Bo|Oslo"}, "Guests;Who|Where;Ann|Rome;Bo|Oslo;|;Cy|Bern;|", "Cy|Bern"},
		"a footer":                           {[]string{"Ann|Rome", "Bo|Oslo"}, "Ann|Rome;Bo|Oslo;Cy|Bern;|;3 guests|", "Cy|Bern"},
		"a total":                            {[]string{"Ann|Rome", "Bo|Oslo"}, "Ann|Rome;Bo|Oslo;Total Oil|Bern;Total|3", "Total Oil|Bern"},
		"a field left out for an empty cell": {[]string{"Ann|Rome", "Bo"}, "Ann|Rome;Bo|;Cy|Bern", "Cy|Bern"},
		"a field left out for no reason":     {[]string{"Ann|Rome", "Bo"}, "Ann|Rome;Bo|Oslo;Cy|Bern", ""},
		"columns in another order":           {[]string{"Ann|Rome", "Bo|Oslo"}, "Rome|Ann;Oslo|Bo;Bern|Cy", "Cy|Bern"},
		"begun further down":                 {[]string{"Bo|Oslo", "Cy|Bern"}, people, "Di|Riga"},
		"done out of order":                  {[]string{"Cy|Bern", "Ann|Rome"}, people, "Di|Riga"},
		"a value that seemed constant":       {[]string{"Ann|Rome", "Bo|Rome"}, "Ann|Rome;Bo|Rome;Cy|Bern", "Cy|Bern"},
		"a constant in no column":            {[]string{"Ann|Rome", "Bo|Rome"}, "Ann;Bo;Cy", "Cy|Rome"},
		"a value made of two cells":          {[]string{"Anna Lee|Rome", "Bob Chen|Oslo"}, "Lee|Anna|Rome;Chen|Bob|Oslo;Fox|Cyril|Bern", "Cyril Fox|Bern"},
		"only the remaining rows":            {[]string{"Ann|Rome", "Bo|Oslo"}, "Cy|Bern;Di|Riga", "Cy|Bern;Di|Riga"},
		"only those, under a header":         {[]string{"Ann|Rome", "Bo|Oslo"}, "city|NAME;Bern|Cy", "Cy|Bern"},
		"a row half done":                    {[]string{"Ann|Rome", "Bo|Oslo", "Cy…"}, people, "Cy|Bern;Di|Riga"},
		"the same name twice":                {[]string{"Ann|Rome", "Bo|Oslo"}, "Ann|Rome;Bo|Oslo;Ann|Bern", "Ann|Bern"},
		"twin columns with a heading":        {[]string{"Ann|Rome", "Bo|Oslo"}, "Name|Born|City;Ann|Rome|Rome;Bo|Oslo|Oslo;Cy|Riga|Bern", "Cy|Bern"},

		"one row done":                 {[]string{"Ann|Rome"}, people, ""},
		"all done":                     {[]string{"Cy|Bern", "Di|Riga"}, people, ""},
		"twin columns that part":       {[]string{"Ann|Rome", "Bo|Oslo"}, "Ann|Rome|Rome;Bo|Oslo|Oslo;Cy|Riga|Bern", ""},
		"a value that is in no column": {[]string{"Ann|Rome", "Bo|Oslo"}, "Ann;Bo;Cy", ""},
		"an unrelated table":           {[]string{"Ann|Rome", "Bo|Oslo"}, "12|40;13|45", ""},
		"the person left the table":    {[]string{"Ann|Rome", "Bo|Oslo", "Zed|Lima"}, people, ""},
		"another row half done":        {[]string{"Ann|Rome", "Bo|Oslo", "Di…"}, people, ""},
	} {
		d := newDesk()
		d.enter(c.done...)
		var got []string
		for _, row := range ofKind(d.advisor().Advise(d.situation("Save", tableOf(c.table))), Rest).Rows {
			got = append(got, row["name"]+"|"+row["city"])
		}
		if strings.Join(got, ";") != c.want {
			t.Errorf("%s: offered %q, want %q", name, got, c.want)
		}
	}
}

func TestAPartOfATableGivesAValueButNotTheRest(t *testing.T) {
	d, table := newDesk(), tableOf("Ann|Rome|x;Bo|Oslo|y;Cy|Bern|z")
	d.enter("Ann|Rome", "Bo|Oslo")
	if rows := ofKind(d.advisor().Advise(d.situation("Name", table)), Rest).Rows; len(rows) != 1 || !slices.Contains(slices.Collect(maps.Keys(rows[0])), "column 3") {
		t.Errorf("the preview would not tell of the column that is left out: %v", rows)
	}
	table.Whole = false
	hints := d.advisor().Advise(d.situation("Name", table))
	if ofKind(hints, Fill).Text != "Cy" || ofKind(hints, Rest).Rows != nil || ofKind(hints, Ask).Text == "" {
		t.Errorf("%+v", hints)
	}
}

func TestAChoiceAndABoxThatWereLeftAlone(t *testing.T) {
	const table = "Name|Team|Meal;Ann|Green|yes;Bo|Red|no;Cy|Red|no;Di|Blue|yes"
	for done, want := range map[[2]string]string{{"Ann", "Bo"}: "Cy Red false;Di Blue true;", {"Bo", "Cy"}: ""} {
		d := newDesk()
		for _, name := range done {
			if d.paste("Name", name); name == "Ann" {
				d.add(perceive.Entry{Kind: perceive.Set, Element: new(control(host.Choice, "Team")), Text: "Green", Options: []string{"Red", "Green", "Blue"}})
				d.add(perceive.Entry{Kind: perceive.Set, Element: new(control(host.Checkbox, "Meal")), Checked: true})
			}
			d.add(perceive.Entry{Kind: perceive.Click, Count: 1, Element: new(control(host.PushButton, "Save")), Around: perceive.Bearings{Form: []string{"Name", "Team", "Meal"}}})
		}
		got := ""
		for _, row := range ofKind(d.advisor().Advise(d.situation("Save", tableOf(table))), Rest).Rows {
			got += row["name"] + " " + row["team"] + " " + row["meal"] + ";"
		}
		if got != want {
			t.Errorf("after %v: %q, want %q", done, got, want)
		}
	}
}

func TestWhereTabMayAccept(t *testing.T) {
	for name, c := range map[string]struct {
		change       func(*desk, *Situation)
		offer, plain bool
	}{
		"an empty field":      {func(*desk, *Situation) {}, true, true},
		"a field with text":   {func(_ *desk, s *Situation) { s.Scene.Nodes[1].Value = "C" }, false, false},
		"during composition":  {func(_ *desk, s *Situation) { s.Typed = true }, false, false},
		"in a password field": {func(d *desk, s *Situation) { *s = d.situation("Password", s.Tables...) }, false, false},
		"in an editor":        {nil, true, false},
	} {
		d := newDesk()
		if c.change == nil {
			d.app.ID, c.change = "com.microsoft.vscode", func(*desk, *Situation) {}
		}
		d.enter("Ann|Rome", "Bo|Oslo")
		s := d.situation("Name", tableOf("Ann|Rome;Bo|Oslo;Cy|Bern"))
		c.change(d, &s)
		hints := d.advisor().Advise(s)
		if h := ofKind(hints, Fill); h.Text == "Cy" != c.offer || h.Plain != c.plain || name == "in a password field" && hints != nil {
			t.Errorf("%s: %+v", name, hints)
		}
	}
}

func TestFinishingARound(t *testing.T) {
	d := newDesk()
	d.enter("Ann|Rome", "Bo|Rome", "Cy…")
	s := d.situation("Name")
	if h := ofKind(d.advisor().Advise(s), Finish); h.Text != "" {
		t.Errorf("the form has been emptied, and %q is offered", h.Text)
	}
	s.Scene.Nodes[1].Value = "Cy"
	if h := ofKind(d.advisor().Advise(s), Finish); h.Text != `Finish: Fill City with "Rome", Press Save` || h.Harmless || len(h.Did) != 2 {
		t.Errorf("%+v", h)
	}
}

func TestPredictedActions(t *testing.T) {
	turn := func(d *desk, app string) {
		d.add(perceive.Entry{Kind: perceive.Switch, Place: perceive.Place{App: host.App{ID: app, Name: app}}})
	}
	windows := func(apps ...string) (all []host.Window) {
		for _, app := range apps {
			all = append(all, host.Window{App: host.App{ID: app}})
		}
		return all
	}
	for want, c := range map[string]struct {
		then    func(*desk)
		windows []host.Window
	}{
		"Press Save":     {func(d *desk) { d.press("Save") }, nil},
		"Switch to mail": {func(d *desk) { turn(d, "mail") }, windows("crm", "chat", "mail")},
		"":               {func(d *desk) { turn(d, "mail") }, windows("crm", "mail", "chat")},
		"Open mail":      {func(d *desk) { turn(d, "mail") }, windows("crm", "chat")},
		"Open mail.example in web": {func(d *desk) {
			d.add(perceive.Entry{Kind: perceive.Switch, Place: perceive.Place{App: host.App{ID: "web", Name: "web"}, Title: "Inbox", URL: "https://mail.example/1?x"}})
		}, windows("crm", "web")},
		"Run report": {func(d *desk) { d.add(perceive.Entry{Kind: perceive.Ran, Element: new(control("", "report"))}) }, nil},
	} {
		d := newDesk()
		for range 6 {
			d.press("Open")
			d.press("Check")
			c.then(d)
			turn(d, "chat")
		}
		d.press("Open")
		d.press("Check")
		s := d.situation("")
		s.Windows = c.windows
		if h, _ := (&Manners{}).Choose(d.advisor().Advise(s), d.now, Limits{Hourly: 1}); h.Text != want || want != "" && h.Why == "" || h.Kind == Press && h.Harmless {
			t.Errorf("want %q: %+v", want, h)
		}
	}
}

func TestAShortFormWithAFieldThatComesAndGoes(t *testing.T) {
	for log, want := range map[string]int{"nem+ ws nm+ t nem+": 3, "n+ n+": 2, "n+ wxyz n+": 0, "n+ e+ m+": 0} {
		var deeds []Deed
		for _, c := range strings.ReplaceAll(log, " ", "") {
			kind := map[bool]string{true: "set|crm|", false: "click|crm|"}[strings.ContainsRune("nem", c)]
			deeds = append(deeds, Deed{Action: kind + string(c)})
		}
		if found := append(Routines(deeds), Routine{}); found[0].Count != want || len(found) > 2 {
			t.Errorf("%s: %+v", log, found)
		}
	}
}

func TestARoutineFromASheetHasParametersAndNoCopies(t *testing.T) {
	d := newDesk()
	for i, record := range []string{"Ann|Rome", "Bo|Rome", "Cy|Rome"} {
		d.enter(record)
		d.press(fmt.Sprint("Something else ", i))
	}
	moments, _ := d.memory.Since(time.Time{})
	var deeds []Deed
	for _, m := range moments {
		deeds = append(deeds, Deed{m.At, m.Action})
	}
	found := Routines(deeds)
	if len(found) != 1 || found[0].Count != 3 {
		t.Fatalf("%+v", found)
	}
	lesson, err := found[0].Learn("task", func(from, to time.Time) ([]Moment, error) {
		return slices.DeleteFunc(slices.Clone(moments), func(m Moment) bool { return m.At.Before(from) || !m.At.Before(to) }), nil
	})
	if err != nil {
		t.Fatal(err)
	}
	var steps []string
	for _, st := range lesson.Skill.Steps {
		steps = append(steps, st.Describe(lesson.Skill.Examples()))
	}
	if got := strings.Join(steps, "; "); got != `Fill Name with {{name}}; Fill City with "Rome"; Press Save` {
		t.Error(got)
	}
}
