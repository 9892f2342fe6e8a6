package cua

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/mock"
)

// office is a form, which is the stage, behind the window in which a person writes.
type office struct {
	*fake
	t           *testing.T
	h           *Host
	form, notes *mock.Window
	saves       int
	heard       chan host.Event // the input that a run would be told of
}

func newOffice(t *testing.T, url string) *office {
	o := &office{t: t, heard: make(chan host.Event, 100)}
	name, save := mock.NewWidget(host.TextField, "Name"), mock.NewWidget(host.PushButton, "Save")
	name.Value, name.State, save.OnPress = "old", name.State|host.Settable, func() { o.saves++ }
	o.form = &mock.Window{URL: url, Widgets: []*mock.Widget{name, mock.NewWidget(host.Checkbox, "Member"), save}}
	o.notes = &mock.Window{Widgets: []*mock.Widget{mock.NewWidget(host.TextArea, "Notes")}}
	o.fake = newFake(t, o.notes, o.form)
	var err error
	o.h, err = newDriver(t).Over(t.Context(), o.desk, o.path)
	must(t, err)
	o.h.mac = false
	must(t, o.h.Input().Start(t.Context(), func(e host.Event) { o.heard <- e }))
	must(t, o.h.Activate(t.Context(), o.form.Window))
	return o
}

const page = "https://example.org/"

func (o *office) on(name string, verb host.Verb) error {
	x := o.form.Find(name)
	return o.h.Do(o.t.Context(), host.Action{Verb: verb, Ref: x.Ref, At: x.Bounds.Center()})
}

// fill enters text in Name as a run does.
func (o *office) fill(text string) error {
	return errors.Join(o.on("Name", host.SetFocus), o.h.Do(o.t.Context(), host.Action{Verb: host.PressKey, Key: host.SelectAll}),
		o.h.Do(o.t.Context(), host.Action{Verb: host.Type, Text: text}))
}

func (o *office) want(front *mock.Window, name string, saves int) {
	o.t.Helper()
	o.desk.Edit(func() {
		if got := o.form.Find("Name").Value; !front.Active || got != name || o.saves != saves || o.notes.Widgets[0].Value != "" {
			o.t.Errorf("in front as wanted: %t; Name is %q, want %q; %d saves, want %d; the notes say %q", front.Active, got, name, o.saves, saves, o.notes.Widgets[0].Value)
		}
	})
}

func TestANativeFormIsFilledFromBehind(t *testing.T) {
	o := newOffice(t, "")
	if windows, err := o.h.Windows(t.Context()); err != nil || windows[0].ID != o.form.ID || !windows[0].Active || windows[1].Active {
		t.Fatalf("a run sees %+v, %v", windows, err)
	}
	must(t, errors.Join(o.fill("Zoë"), o.on("Save", host.Click)))
	if o.want(o.notes, "Zoë", 1); o.count("set_value") != 0 || o.count("click") != 1 {
		t.Error("the driver must press, and must not set a value: that also sends a dialog")
	}
}

func TestKeysBorrowTheFrontAndDoNotPassForThePersons(t *testing.T) {
	o := newOffice(t, page)
	must(t, o.fill("Ann"))
	o.want(o.form, "Ann", 0)
	o.h.Leave(t.Context())
	o.want(o.notes, "Ann", 0)

	must(t, o.desk.Activate(t.Context(), o.form.Window))
	o.desk.Person().Press(host.Escape)
	if e := <-o.heard; e.Key != host.Escape {
		t.Errorf("the run heard %+v before the person's Esc", e)
	}
}

func TestOnAMacTextIsPostedBehind(t *testing.T) {
	o := newOffice(t, page)
	o.h.mac = true
	must(t, errors.Join(o.desk.Activate(t.Context(), o.form.Window), o.on("Name", host.SetFocus)))
	o.fail("type_text", func(func()) args { return answer(true, args{"code": "same_pid_keyboard_ambiguity"}) })
	for range 2 { // refused and so typed natively, and then posted
		must(t, o.h.Do(t.Context(), host.Action{Verb: host.Type, Text: "er"}))
	}
	if o.want(o.form, "olderer", 0); o.count("type_text") != 2 {
		t.Errorf("%d calls, want 2", o.count("type_text"))
	}
}

func TestWhatNeedsThePointerWaitsForThePerson(t *testing.T) {
	o := newOffice(t, page)
	o.h.patience = 0
	o.h.hands.pressed = time.Now().Add(time.Hour)
	wantError(t, o.on("Save", host.Hover), "you kept using them")
	wantError(t, o.fill("Ann"), "you kept using them")
	must(t, o.on("Save", host.Invoke))
	o.want(o.notes, "old", 1)

	o.h.hands.pressed = time.Time{}
	must(t, o.on("Save", host.Hover))
	o.want(o.form, "old", 1)
}

func TestAPressThatOpensAWindowIsARealClick(t *testing.T) {
	o := newOffice(t, "")
	o.h.Foresee(host.Outlook{Opens: true})
	must(t, o.on("Save", host.Click))
	if o.want(o.form, "old", 1); o.count("click") != 0 {
		t.Error("it was pressed by its token, which would hang a GTK app")
	}
}

func TestAnActionInDoubtIsNeverSentAgain(t *testing.T) {
	for name, failure := range map[string]args{
		"a crash":      nil,
		"a mismatch":   answer(true, args{"code": "action_outcome_mismatch", "execution_state": "unknown"}),
		"a late stale": answer(true, args{"code": "stale_element_token", "execution_state": "unknown"}),
		"only text":    {"isError": true, "content": []args{{"type": "text", "text": "could not enter s3cret"}}},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t, page)
			after := func(act func()) args { act(); return failure }
			o.fail("click", after)
			o.fail("type_text", after)
			must(t, o.fill("s3cret")) // the run reads a field back
			err := o.on("Save", host.Invoke)
			if !errors.Is(err, host.ErrUnsure) || strings.Contains(err.Error(), "s3cret") {
				t.Error(err)
			}
			o.want(o.form, "s3cret", 1)
		})
	}
}

func TestARefusedActionIsDoneOnce(t *testing.T) {
	for name, refusal := range map[string]args{
		"with a new token": {"status": "refused", "refusal": args{"code": "stale_element_token"}},
		"natively":         {"code": "background_unavailable"},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t, page)
			o.fail("click", func(func()) args { return answer(true, refusal) })
			must(t, o.on("Save", host.Invoke))
			o.want(o.notes, "old", 1)
		})
	}
}

func TestATargetThatChangesWhileTheDriverReadsIsLeftAlone(t *testing.T) {
	o := newOffice(t, page)
	o.fail("get_window_state", func(func()) args {
		o.desk.Edit(func() { o.form.Find("Save").Name = "Delete" })
		return answer(false, args{})
	})
	wantError(t, o.on("Save", host.Invoke), "nothing was done")
	o.want(o.notes, "old", 0)
}

func TestTwinsAreToldApartOnlyByAMeasuredShift(t *testing.T) {
	scene := &host.Scene{}
	add := func(role host.Role, name string) {
		n := len(scene.Nodes)
		scene.Nodes = append(scene.Nodes, host.Node{Element: host.Element{Ref: host.Ref(rune('a' + n)), Role: role, Name: name, Bounds: host.Rect{Y: 30 * n, W: 80, H: 24}}})
	}
	for range 3 {
		add(host.PushButton, "Delete")
	}
	middle, aRow := scene.Nodes[1].Element, host.Point{Y: 30}
	if e, ok := match(middle, scene, listed(scene, aRow)); ok {
		t.Errorf("with nothing to measure by, it chose %+v", e)
	}
	add(host.Link, "Help")
	if e, ok := match(middle, scene, listed(scene, aRow)); !ok || e.Token != string(middle.Ref) {
		t.Errorf("it chose %+v, %t", e, ok)
	}
	entries := listed(scene, aRow)
	for name, entries := range map[string][]entry{"missing": {entries[0], entries[2], entries[3]}, "listed twice": append(entries, entries[1]), "far off": listed(scene, host.Point{X: 500})} {
		if e, ok := match(middle, scene, entries); ok {
			t.Errorf("%s: it chose %+v", name, e)
		}
	}
}
