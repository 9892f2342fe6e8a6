package world

import (
	"context"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/learn"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// entry makes an entry. Each effect is a line, or a kind in brackets.
func entry(kind perceive.Kind, role host.Role, label string, effects ...string) perceive.Entry {
	e := perceive.Entry{Kind: kind, Place: perceive.Place{App: host.App{ID: app}, Window: 1, URL: site + "/form"}}
	if role != "" {
		e.Element = &host.Element{Ref: host.Ref(label), Role: role, State: host.Web, Context: host.Context{Label: label}}
	}
	for _, text := range effects {
		x := perceive.Effect{Kind: perceive.Appeared, Text: text, After: 100 * time.Millisecond}
		if kind, ok := strings.CutPrefix(text, "["); ok {
			x.Kind, x.Text = perceive.EffectKind(strings.TrimSuffix(kind, "]")), ""
		}
		e.Effects = append(e.Effects, x)
	}
	return e
}

func press(label string, effects ...string) perceive.Entry {
	return entry(perceive.Click, host.PushButton, label, effects...)
}

func scroll(effects ...string) perceive.Entry { return entry(perceive.Scroll, "", "", effects...) }

func fill(label, value string, effects ...string) perceive.Entry {
	e := entry(perceive.Set, host.TextField, label, effects...)
	e.Text = value
	return e
}

func edit(e perceive.Entry, change func(*perceive.Entry)) perceive.Entry {
	change(&e)
	return e
}

func ticking(e perceive.Entry, texts ...string) perceive.Entry {
	for _, text := range texts {
		e.Ambient = append(e.Ambient, perceive.Shape(text))
	}
	return e
}

// placed puts an entry's element, and its effects, at two heights.
func placed(e perceive.Entry, element, effects int) perceive.Entry {
	e.Element.Bounds = host.Rect{Y: element, W: 80, H: 20}
	for i := range e.Effects {
		e.Effects[i].Bounds = host.Rect{Y: effects, W: 80, H: 20}
	}
	return e
}

// demo spaces entries two seconds apart.
func demo(entries ...perceive.Entry) []perceive.Entry {
	for i := range entries {
		entries[i].Seq, entries[i].At = i, time.Unix(int64(2*i), 0)
	}
	return entries
}

// outline lists the effects of each entry.
func outline(timeline []perceive.Entry) string {
	var all []string
	for _, e := range timeline {
		var texts []string
		for _, x := range e.Effects {
			if texts = append(texts, x.Text); x.Kind != perceive.Appeared {
				texts[len(texts)-1] = "[" + string(x.Kind) + "]"
			}
		}
		all = append(all, strings.Join(texts, "+"))
	}
	return strings.Join(all, "|")
}

func TestLinkLeavesAlone(t *testing.T) {
	for what, timeline := range map[string][]perceive.Entry{
		"a form":                 demo(fill("Name", "Ann Lee"), press("Save", "Saved Ann Lee", "[cleared]"), scroll()),
		"several saves":          demo(press("Save", "Saved"), press("Save", "Saved"), ticking(press("Save", "Saved"), "Saved")),
		"a counter":              demo(press("Add", "1 item"), press("Add", "2 item"), press("Add", "3 item")),
		"a calculator":           demo(ticking(press("1", "1"), "9"), press("+"), press("2", "2"), press("=", "3")),
		"a running total":        demo(fill("A", "1", "Total 1"), fill("B", "2", "Total 3"), press("Tax", "Total 4"), press("Tip", "Total 5")),
		"a wizard":               demo(fill("Name", "Ann Lee"), press("Next", "[form]"), press("Book", "Booked Ann Lee")),
		"a silent press":         demo(fill("Name", "Ann Lee"), press("Bold"), press("Save", "Saved Ann Lee")),
		"a live preview":         demo(press("Bold"), fill("Name", "Ann Lee", "Hello Ann Lee"), press("Save", "Saved")),
		"autosave":               demo(press("Bold"), fill("Name", "Ann Lee", "Draft saved")),
		"rows scrolled to":       demo(press("Sort"), scroll("Paid", "a", "b", "c", "d", "e", "f")),
		"a page scrolled":        demo(press("Orders", "[page]"), scroll("Completed")),
		"a second confirmation":  demo(press("Save", "Saved"), scroll("Last updated today")),
		"a dialog's frame":       demo(press("Apply"), entry(perceive.Click, "", "", "[closed]")),
		"a popup, by its text":   demo(press("Apply"), entry(perceive.Click, host.Text, "Close", "[closed]")),
		"another window":         demo(press("OK"), edit(scroll("[closed]"), func(e *perceive.Entry) { e.Place.Window = 2 })),
		"another app":            demo(press("Save"), edit(scroll("Sent"), func(e *perceive.Entry) { e.Place.App.ID = "chat" })),
		"another tab":            demo(press("Save"), edit(scroll("Sent"), func(e *perceive.Entry) { e.Place.URL = "https://mail.test/" })),
		"a gap":                  demo(press("Save"), entry(perceive.Gap, "", ""), scroll("Saved")),
		"much later":             demo(press("Save"), edit(scroll("Saved"), func(e *perceive.Entry) { e.Effects[0].After = time.Minute })),
		"a click on a tick box":  demo(press("Bold"), entry(perceive.Click, host.Checkbox, "Done"), scroll("Saved")),
		"arrows in a list":       demo(press("Inbox"), edit(entry(perceive.Key, host.Option, "Mail", "Thanks for the report"), func(e *perceive.Entry) { e.Key = "down" })),
		"a press after an error": demo(press("Save", "Could not reach the server"), entry(perceive.Click, host.Text, "Retry", "Saved")),
		"nothing":                nil,
	} {
		m := &Model{}
		for range 6 { // however often it has been shown
			if got := m.Link(t.Context(), timeline, nil); !reflect.DeepEqual(got, timeline) {
				t.Errorf("%s became %s", what, outline(got))
				break
			}
			m.Study(timeline)
		}
	}
}

func TestLinkByRule(t *testing.T) {
	for _, c := range []struct {
		want     string
		timeline []perceive.Entry
	}{
		{"Saved||Footer", demo(press("Save"), scroll(), scroll("Saved", "Footer"))},
		{"Saving…+Saved|", demo(press("Save", "Saving…"), entry(perceive.Click, host.Text, "Blank", "Saved"))},
		{"[closed]|", demo(press("OK"), scroll("[closed]"))},
		{"[file]|", demo(press("Export"), entry(perceive.Click, host.TextField, "Name", "[file]"))},
		{"|[cleared]+ann lee, 2 seats|", demo(fill("Name", "Ann Lee"), press("Book", "[cleared]"), fill("Name", "Bo Chen", "ann lee, 2 seats"))},
		{"|Saved 1", demo(ticking(fill("Name", "Ann", "12:00:01"), "12:00:00"), press("Save", "12:00:03", "Saved 1"))},
		{"Saved|", demo(press("Save", "Gold 12"), ticking(scroll("Saved", "Gold 13"), "Gold 1"))},
	} {
		before, _ := json.Marshal(c.timeline)
		if got := outline(new(Model).Link(t.Context(), c.timeline, nil)); got != c.want {
			t.Errorf("%s became %s, want %s", outline(c.timeline), got, c.want)
		}
		if after, _ := json.Marshal(c.timeline); !slices.Equal(before, after) {
			t.Errorf("the argument became %s", outline(c.timeline))
		}
	}
}

func TestLinkByTimingAndDistance(t *testing.T) {
	taking := func(d time.Duration, others ...perceive.Entry) *Model {
		m := &Model{}
		for range habit {
			m.Study(demo(append(others, edit(press("Quote", "Price 10"), func(e *perceive.Entry) { e.Effects[0].After = d }))...))
		}
		return m
	}
	const slow, quick = 2 * time.Second, 50 * time.Millisecond
	for what, c := range map[string]struct {
		m        *Model
		timeline []perceive.Entry
		moves    bool
	}{
		"on time":               {taking(slow), demo(press("Quote"), scroll("Price 12")), true},
		"too late":              {taking(quick), demo(press("Quote"), scroll("Price 12")), false},
		"not known":             {nil, demo(press("Quote"), scroll("Price 12")), false},
		"an unknown press":      {taking(slow), demo(press("Quote"), press("Help", "Price 12")), false},
		"a known press":         {taking(slow, press("Help"), press("Other", "[page]")), demo(press("Quote"), press("Help", "Price 12")), true},
		"a press that does too": {taking(slow, press("Help", "Price 1")), demo(press("Quote"), press("Help", "Price 12")), false},
		"beside the first":      {taking(slow), demo(placed(press("Quote"), 0, 0), placed(press("Help", "Price 12"), 600, 30)), true},
		"beside the second":     {taking(slow), demo(placed(press("Quote"), 0, 0), placed(press("Help", "Price 12"), 600, 570)), false},
		"by distance alone":     {nil, demo(placed(press("Save"), 0, 0), placed(fill("Note", "hello", "Saved"), 600, 30)), true},
	} {
		got := c.m.Link(t.Context(), c.timeline, nil)
		if moved := len(got[0].Effects) == 1 && len(got[1].Effects) == 0 && got[0].Effects[0].After == 2100*time.Millisecond; moved != c.moves {
			t.Errorf("%s: %s", what, outline(got))
		}
	}
}

type judge struct {
	says  bool
	err   error
	asked []Doubt
}

func (j *judge) Earlier(_ context.Context, d Doubt) (bool, error) {
	j.asked = append(j.asked, d)
	return j.says, j.err
}

func TestOnlyDoubtsGoToTheJudge(t *testing.T) {
	timeline := demo(press("Save"), press("Help", "Saved", "Topics"), press("Send"), scroll("Sent"), press("Pay"), press("Print", "Paid"))
	for _, c := range []struct {
		judge judge
		asked int
		want  string
	}{
		{judge{says: true}, 2, "Saved|Topics|Sent||Paid|"},
		{judge{}, 2, "|Saved+Topics|Sent|||Paid"},
		{judge{says: true, err: errors.New("offline")}, 1, "|Saved+Topics|Sent|||Paid"},
	} {
		got, asked := outline(new(Model).Link(t.Context(), timeline, &c.judge)), c.judge.asked
		if got != c.want || len(asked) != c.asked || asked[0].Effect.Text != "Saved" || asked[0].Earlier.Seq != 0 || asked[0].Later.Seq != 1 {
			t.Errorf("got %s after %d questions, want %s after %d", got, len(asked), c.want, c.asked)
		}
	}
}

func TestLinkLosesNothing(t *testing.T) {
	rng, m := rand.New(rand.NewPCG(5, 6)), &Model{}
	count := func(timeline []perceive.Entry) (n int) {
		for _, e := range timeline {
			n += len(e.Effects)
		}
		return n
	}
	for range 300 {
		var entries []perceive.Entry
		for range rng.IntN(12) {
			effects := []string{"Saved", "Ann Lee", "[closed]", "[form]", "3 items", "Error", "7"}
			rng.Shuffle(len(effects), reflect.Swapper(effects))
			effects = effects[:rng.IntN(3)]
			entries = append(entries, []perceive.Entry{press(name(rng.IntN(3)), effects...), scroll(effects...), fill("Name", "Ann Lee", effects...), entry(perceive.Drag, "", "", effects...)}[rng.IntN(4)])
		}
		got := m.Link(t.Context(), demo(entries...), &judge{says: rng.IntN(2) == 0})
		for i := range got {
			if count(got[:i+1]) < count(entries[:i+1]) || count(got) != count(entries) {
				t.Fatalf("%s became %s", outline(entries), outline(got))
			}
		}
		m.Study(got)
	}
}

func TestStudyKnowsTheStepsThatAreLearned(t *testing.T) {
	set := func(role host.Role, label, value string) perceive.Entry {
		return edit(entry(perceive.Set, role, label), func(e *perceive.Entry) { e.Text, e.Element.Group = value, "Class" })
	}
	timeline := demo(fill("Name", "Ann Lee"), set(host.Choice, "Seat", "Aisle"), set(host.Radio, "Economy", "Economy"), set(host.Checkbox, "Bags", ""),
		entry(perceive.Click, host.Link, "Bo Chen", "[form]"), press("Invite Ann Lee", "Invited Ann Lee"), scroll(),
		entry(perceive.Click, host.Menu, "File", "[menu]"), edit(entry(perceive.Click, host.MenuItem, "Print"), func(e *perceive.Entry) { e.Menus = []string{"File"} }),
		edit(entry(perceive.Key, host.TextField, "Name", "Saved"), func(e *perceive.Entry) { e.Key = "mod+s" }))
	lesson, err := learn.Learn("book", "", timeline)
	if err != nil || len(lesson.Skill.Steps) != 8 {
		t.Fatalf("%+v, %v", lesson.Skill, err)
	}
	s := &memory{}
	m := stored(t, s)
	m.Study(timeline)
	for i := range lesson.Skill.Steps {
		if a := StepAction(&lesson.Skill.Steps[i]); m.Predict(a).Seen != 1 {
			t.Errorf("%+v was not studied", a)
		}
	}
	m.Save()
	data := string(s.places[Place{app, site}])
	if !strings.Contains(data, "Invite …") || strings.Contains(data, "Ann") || strings.Contains(data, "Chen") || strings.Contains(data, "Economy") {
		t.Errorf("it keeps %s", data)
	}
}
