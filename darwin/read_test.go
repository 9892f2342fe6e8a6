package darwin_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/leap-app/leap/darwin/internal/standin"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/hosttest"
)

const readValues = "AXUIElementCopyMultipleAttributeValues"

// listed describes the windows in order: * has the keyboard, ? is a dialog, _ is minimised.
func (r *rig) listed(want ...string) {
	r.Helper()
	r.comes(func() any {
		var got []string
		for _, w := range r.windows() {
			mark := func(on bool, s string) string { return map[bool]string{true: s}[on] }
			got = append(got, w.App.Name+":"+w.Title+mark(w.Active, "*")+mark(w.Dialog, "?")+mark(w.Minimized, "_"))
		}
		return got
	}, want)
}

func TestWindowsAreListedAndActivated(t *testing.T) {
	for name, missing := range map[string][]string{"by id": nil, "without the private call": {"_AXUIElementGetWindow"}} {
		t.Run(name, func(t *testing.T) {
			b, e := standin.NativeBooking(), standin.NewEditor("")
			small := standin.Window("Old", host.Rect{X: 9, Y: 30, W: 300, H: 200}, standin.Text("x"))
			bubble := &standin.Node{Role: "AXWindow", Subrole: "AXUnknown", Frame: host.Rect{X: 700, Y: 600, W: 90, H: 20}}
			small.Minimized, small.Subrole, e.Windows = true, "AXDialog", append(e.Windows, small, bubble)
			r := newRig(t, b.App, e.App)
			set(r, &r.mac.Missing, missing)
			r.host = r.open()
			set(r, &r.mac.Overlays, []standin.Overlay{{PID: 77, Owner: "Dock", Layer: 20, Bounds: host.Rect{W: 1440, H: 900}}})
			r.listed("Booking:Book a ticket*", "TextEdit:Log", "TextEdit:Old_")
			r.equal(r.front().App, host.App{ID: "com.example.booking", Name: "Booking"})
			old := r.windows()[2]
			set(r, &small.Subrole, "AXStandardWindow")
			r.must(r.host.Activate(t.Context(), old))
			r.listed("TextEdit:Old*", "TextEdit:Log", "Booking:Book a ticket")
		})
	}
}

func TestNoWindowHasTheKeyboardWhileSpotlightDoes(t *testing.T) {
	spotlight, tint := &standin.App{PID: 70, Bundle: "com.apple.Spotlight"}, &standin.App{PID: 71, Bundle: "com.example.Tint"}
	r := newRig(t, standin.NativeBooking().App, spotlight, tint)
	resting := []standin.Overlay{{PID: 70, Layer: 25, Bounds: host.Rect{X: 1300, W: 30, H: 24}}, {PID: 71, Layer: 3, Bounds: host.Rect{W: 1440, H: 900}}}
	set(r, &r.mac.Overlays, append(resting, standin.Overlay{PID: 70, Layer: 23, Bounds: host.Rect{X: 380, Y: 200, W: 680, H: 52}}))
	r.listed("Booking:Book a ticket")
	set(r, &r.mac.Overlays, resting)
	r.listed("Booking:Book a ticket*")
}

func TestAPanelOfAnotherProcessIsItsAppsDialog(t *testing.T) {
	e := standin.NewEditor("text")
	r := newRig(t, e.App, e.Service)
	log := r.listen(r.host.Changes())
	for _, name := range []string{"File", "Export", "As Text…"} {
		r.person.Click(name)
	}
	r.listed("TextEdit:save*?", "TextEdit:Log")
	name, save := r.find(host.TextField, "Save As"), r.find(host.PushButton, "Save")
	if r.front().PID != e.PID || name.Is(host.Settable) || !save.Is(host.Default) {
		t.Errorf("the panel is %+v, with %+v and %+v", r.front(), name, save)
	}
	under, err := r.host.Scene(t.Context(), r.windows()[1], host.Scope{})
	r.must(err)
	r.equal(under.Find(save.Ref), -1)

	r.comes(func() any { return r.mac.Observed(e.Service.PID) }, true)
	r.person.Type("a")
	r.equal(log.Await(host.Value, func(ev host.Event) bool { return ev.Ref == name.Ref }).PID, e.PID)

	stale := r.front()
	stale.Dialog = false // as it is listed until its app has answered
	if _, err := r.host.Scene(t.Context(), stale, host.Scope{}); !errors.Is(err, host.ErrGone) {
		t.Errorf("a sheet passed for a document: %v", err)
	}
}

func TestMenusReadAsMenuThenItem(t *testing.T) {
	e, behind := standin.NewEditor(""), standin.NativeBooking()
	r := newRig(t, e.App, behind.App)
	paths := func(scene *host.Scene) (out []string) {
		for i, n := range scene.Nodes {
			if path := ""; (n.Role == host.Menu || n.Role == host.MenuItem) && n.Name != "" {
				for j := range scene.Up(i) {
					path = "/" + scene.Nodes[j].Name + path
				}
				out = append(out, string(n.Role)+" "+strings.TrimLeft(path, "/"))
			}
		}
		return out
	}
	r.equal(paths(r.scene(host.Scope{Page: true})), []string{"menu TextEdit", "menu File"})
	r.person.Click("File")
	r.person.Click("Export")
	r.equal(paths(r.scene(host.Scope{})), []string{"menu TextEdit", "menu File", "menu item File/Close", "menu File/Export", "menu item File/Export/As Text…"})
	item := r.find(host.MenuItem, "As Text…")
	r.equal(r.read(item.Ref).State, item.State)
	r.do(key(host.Escape))

	scene, err := r.host.Scene(t.Context(), r.windows()[1], host.Scope{})
	r.must(err)
	r.equal(paths(scene), []string(nil)) // the bar is the front app's
	set(r, &r.mac.MenuBarHidden, true)   // with nothing under it, its window may only be missing from the list
	r.equal(paths(r.scene(host.Scope{})), []string{"menu TextEdit", "menu File"})
	set(r, &e.Windows[0].Frame, host.Rect{W: 1440, H: 900})
	r.equal(paths(r.scene(host.Scope{})), []string(nil))
}

func TestLeapNeverAsksItself(t *testing.T) {
	b := standin.NativeBooking()
	own := &standin.App{PID: os.Getpid(), Name: "Leap", Windows: []*standin.Node{standin.Window("Settings", host.Rect{X: 700, Y: 50, W: 400, H: 300}, standin.Text("x"))}}
	b.Book.Server = os.Getpid() // as if a view of ours lay in another app's window
	r := newRig(t, own, b.App)
	r.listen(r.host.Changes())
	r.listed("Booking:Book a ticket")
	mine := host.Window{ID: 1, PID: os.Getpid()}
	_, err := r.host.Scene(t.Context(), mine, host.Scope{})
	r.refuses(err, "Leap's own")
	_, err = r.host.At(t.Context(), mine, host.Point{X: 800, Y: 100})
	r.refuses(err, "Leap's own")
	r.refuses(r.try(typing("x")), "Leap's own")
	r.refuses(r.try(click(host.Point{X: 800, Y: 100})), "Leap's own")
	if r.host.Activate(t.Context(), mine) == nil {
		t.Error("our own window was activated")
	}
	scene, err := r.host.Scene(t.Context(), r.windows()[0], host.Scope{})
	r.must(err)
	r.equal(labelled(scene, host.PushButton, "Book"), -1)

	r.mac.OnMain(func() { _, err = r.host.Read(t.Context(), scene.Nodes[0].Ref) })
	r.refuses(err, "main thread")
}

func TestAHungAppCostsOneCallAndHoldsUpNoOther(t *testing.T) {
	b, e := standin.NativeBooking(), standin.NewEditor("")
	r := newRig(t, b.App, e.App)
	name, w := r.find(host.TextField, "Name"), r.front()
	set(r, &b.Hung, true)
	before := r.mac.Calls(readValues)
	_, err := r.host.Read(t.Context(), name.Ref)
	r.equal(err, host.ErrHung)
	r.equal(r.mac.Calls(readValues)-before, 1)
	_, err = r.host.Scene(t.Context(), w, host.Scope{})
	r.equal(err, host.ErrHung)
	r.listed("Booking:Book a ticket*", "TextEdit:Log")
	r.comes(func() any { return strings.Contains(r.host.Check(t.Context())[0].Detail, "Booking (not responding)") }, true)

	set(r, &b.Hung, false)
	r.equal(r.read(name.Ref).Ref, name.Ref)
	set(r, &r.mac.Apps, []*standin.App{e.App}) // it quits, which the system also reports as a time-out
	_, err = r.host.Read(t.Context(), name.Ref)
	r.equal(err, host.ErrGone)
}

func TestAValueThatTimesOutIsNotTakenForEmpty(t *testing.T) {
	b := standin.NativeBooking()
	r := newRig(t, b.App)
	name := r.find(host.TextField, "Name")
	set[any](r, &b.Guest.Value, standin.CannotComplete)
	_, err := r.host.Read(t.Context(), name.Ref)
	r.equal(err, host.ErrHung)
	_, err = r.host.Scene(t.Context(), r.front(), host.Scope{})
	r.equal(err, host.ErrHung)
}

func TestAttributesOfTheWrongTypeAreIgnored(t *testing.T) {
	b := standin.NativeBooking()
	b.Book.More = map[string]any{"AXDescription": 7, "AXPosition": "here", "AXTitleUIElement": "me", "AXEnabled": []string{"yes"}}
	b.Form.Kids = append(b.Form.Kids, &standin.Node{Role: "AXGroup", More: map[string]any{"AXChildren": []any{"text", 3, b.Form}}})
	r := newRig(t, b.App)
	r.equal(r.find(host.PushButton, "Book").Bounds, host.Rect{W: 200, H: 22})
	r.equal(r.find(host.TextField, "Name").ID, "")
}

func TestAWindowWithoutElementsSaysSo(t *testing.T) {
	r := newRig(t, &standin.App{Bundle: "com.example.Game", Name: "Game", Windows: []*standin.Node{standin.Window("Game", host.Rect{Y: 30, W: 500, H: 500})}})
	if _, err := r.host.Scene(t.Context(), r.front(), host.Scope{}); !errors.Is(err, host.ErrNoElements) {
		t.Errorf("the error is %v", err)
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := r.host.Scene(cancelled, r.front(), host.Scope{})
	r.equal(err, context.Canceled)
}

func TestBrowsersAreWokenAndPutBack(t *testing.T) {
	chrome, chat, native := standin.WebBooking(standin.Chromium), standin.WebBooking(standin.Electron), standin.NativeBooking()
	spoken := standin.WebBooking(standin.Chromium)
	r := newRig(t, chrome.App, chat.App, native.App, spoken.App)
	r.mac.Edit(func() { spoken.Flags["AXEnhancedUserInterface"] = true }) // by VoiceOver
	flags := func() string {
		return standin.Get(r.mac, func() string { return fmt.Sprint(chrome.Flags, chat.Flags, native.Flags, spoken.Flags) })
	}
	for _, w := range r.windows() {
		scene, err := r.host.Scene(t.Context(), w, host.Scope{})
		r.must(err)
		r.equal(scene.URL != "", w.App.Name != "Booking")
	}
	r.equal(flags(), "map[AXEnhancedUserInterface:true] map[AXManualAccessibility:true] map[] map[AXEnhancedUserInterface:true]")
	r.mac.OnMain(func() { r.host.Close() })
	r.equal(flags(), "map[AXEnhancedUserInterface:false] map[AXManualAccessibility:false] map[] map[AXEnhancedUserInterface:true]")
}

func forBrowsers(t *testing.T, test func(*testing.T, standin.Engine)) {
	for name, engine := range map[string]standin.Engine{"Safari": standin.WebKit, "Chrome": standin.Chromium} {
		t.Run(name, func(t *testing.T) { test(t, engine) })
	}
}

func TestAPageReadsAsAPersonWouldReadIt(t *testing.T) {
	forBrowsers(t, func(t *testing.T, engine standin.Engine) {
		type node = standin.Node
		kids := func(nodes ...*node) []*node { return nodes }
		cell := &node{Role: "AXCell", Kids: kids(standin.Text("Row one"))}
		card := standin.Group(standin.Text("Card"))
		card.OnPress = func() {}
		b := standin.WebBooking(engine,
			standin.Group(standin.Text("Pay "), &node{Role: "AXGroup", Subrole: "AXStrongStyleGroup", Kids: kids(standin.Text("now"))},
				&node{Role: "AXLink", Title: " here", URL: "https://ann:pw@pay.example/now?token=s3cret", Kids: kids(standin.Text(" here"))}),
			&node{Role: "AXTable", Kids: kids(&node{Role: "AXRow", Kids: kids(cell)}, &node{Role: "AXColumn", More: map[string]any{"AXChildren": kids(cell)}})},
			card, &node{Role: "AXPopUpButton", Title: "More"}, &node{Role: "AXList", Kids: kids(standin.Text("Paris"))},
			&node{Role: "AXIncrementor", Label: standin.Text("Seats"), Value: 0},
			&node{Role: "AXTabGroup", Kids: kids(&node{Role: "AXRadioButton", Title: "Day", Value: 1})},
			&node{Role: "AXWebArea", URL: "https://pay.example/frame", Kids: kids(&node{Role: "AXTextField", Description: "Card number", Disabled: true})})
		r := newRig(t, b.App)
		scene := r.scene(host.Scope{Page: true})
		var lines []string
		for _, l := range scene.Lines() {
			lines = append(lines, l.Text)
		}
		r.equal(lines, []string{"Name", "Ticket", "Password", "Pay now here", "Row one", "Card", "Seats"})
		r.equal(scene.URL, b.Form.URL)
		set(r, &b.Guest.More, map[string]any{"AXRequired": true})
		r.equal(r.find(host.TextField, "Name").State, host.Web|host.Required)
		r.equal(r.find(host.Link, "here").Address, "pay.example/now…")
		r.equal(r.find(host.Group, "Card").State, host.Web|host.Pressable)
		r.equal(r.find(host.PushButton, "More").State, host.Web|host.Pressable|host.HasPopup)
		r.equal(r.find(host.Option, "Paris").State, host.Web)
		r.equal(r.find(host.PageTab, "Day").State, host.Web|host.Pressable|host.Selected)
		r.equal(r.find(host.TextField, "Address").State, host.State(0))
		seats, framed := r.find(host.TextField, "Seats"), r.read(r.find(host.TextField, "Card number").Ref)
		r.equal([]any{seats.Format, seats.Value, framed.Origin, framed.State}, []any{"number", "", "https://pay.example", host.Web | host.Disabled})
	})
}

func TestWhatIsOutOfViewIsBoundedAndCanBeRevealed(t *testing.T) {
	forBrowsers(t, func(t *testing.T, engine standin.Engine) {
		var rows []*standin.Node
		for i := range 600 {
			rows = append(rows, standin.Button(fmt.Sprint("Row ", i), nil))
		}
		r := newRig(t, standin.WebBooking(engine, rows...).App)
		near := r.scene(host.Scope{Page: true})
		if !near.Partial || near.Nodes[0].Bounds.H != 550 || slices.ContainsFunc(near.Nodes, func(n host.Node) bool { return n.Is(host.Offscreen) }) {
			t.Errorf("Partial is %t, with %d nodes in a page at %+v", near.Partial, len(near.Nodes), near.Nodes[0].Bounds)
		}
		last := r.find(host.PushButton, "Row 599")
		r.equal(last.Is(host.Offscreen) && r.read(last.Ref).Is(host.Offscreen), true)
		r.do(host.Action{Verb: host.Reveal, Ref: last.Ref})
		r.equal(r.read(last.Ref).Is(host.Offscreen), false)
	})
}

func TestANativeTableIsReadByItsVisibleRows(t *testing.T) {
	view := host.Rect{X: 100, Y: 130, W: 500, H: 300}
	var rows []*standin.Node
	for i := range 100 {
		rows = append(rows, &standin.Node{Role: "AXRow", Kids: []*standin.Node{{Role: "AXTextField", Value: fmt.Sprint("file ", i)}}})
	}
	table := &standin.Node{Role: "AXTable", Frame: host.Rect{X: 100, Y: 130, W: 500, H: 3010}, Kids: standin.Column(view, rows...)}
	b := standin.NativeBooking()
	b.Form.Kids = []*standin.Node{{Role: "AXScrollArea", Frame: view, Kids: []*standin.Node{table, {Role: "AXScrollBar", ID: "scroll bar"}}}}
	r := newRig(t, b.App)
	if near := r.scene(host.Scope{}); !near.Partial || len(near.Lines()) != 10 {
		t.Errorf("Partial is %t, with %d lines", near.Partial, len(near.Lines()))
	}
	far := r.find(host.Text, "file 70")
	r.equal(far.Is(host.Offscreen), true)
	r.do(host.Action{Verb: host.Reveal, Ref: far.Ref})
	r.equal(view.Has(r.read(far.Ref).Bounds.Center()), true)
}

func TestADateIsFilledBySegment(t *testing.T) {
	r := newRig(t, standin.WebBooking(standin.Chromium, standin.DateField("Day")).App)
	day := r.find(host.Date, "Day")
	r.equal([]string{day.Format, day.Value}, []string{"date", ""})
	parts, err := host.SplitDate(day.Segments, day.Format, "2031-04-09")
	r.must(err)
	for i, part := range parts {
		r.do(host.Action{Verb: host.SetFocus, Ref: day.Segments[i].Ref}, typing(part))
	}
	whole := r.read(day.Segments[2].Ref)
	r.equal([]any{whole.Ref, whole.Value, whole.Segments[2].Focused}, []any{day.Ref, "2031-04-09", true})
}

func TestTheCaretIsFoundFromTheCharacterBeforeIt(t *testing.T) {
	r := newRig(t, standin.NativeBooking().App)
	name := r.find(host.TextField, "Name")
	caret, err := r.host.Caret(t.Context(), name.Ref)
	r.equal([]any{caret, err}, []any{host.Rect{}, nil}) // the app's answer for an empty field is nonsense
	r.do(focus(name), typing("abc"))
	caret, err = r.host.Caret(t.Context(), name.Ref)
	r.equal([]any{caret, err}, []any{host.Rect{X: name.Bounds.X + 21, Y: name.Bounds.Y, W: 1, H: 16}, nil})
}

func TestObserversRetryFollowTheFrontAppAndEnd(t *testing.T) {
	b, e := standin.NativeBooking(), standin.NewEditor("")
	b.Starting = 2
	r := newRig(t, b.App, e.App)
	r.equal(r.mac.Calls("AXObserverCreate")+r.mac.Calls("CGEventTapCreate")+r.mac.Calls(readValues), 0) // nothing is watched yet
	ctx, stop := context.WithCancel(t.Context())
	log := hosttest.Listen(ctx, t, r.host.Changes())
	r.comes(func() any { return r.mac.Observed(b.PID) }, true)
	r.equal(r.mac.Observed(e.PID), false)

	r.person.ClickAt(host.Point{X: 700, Y: 600}) // the focus moves before the app is observed
	got := log.Await(host.Focus, func(ev host.Event) bool { return ev.PID == e.PID })
	r.equal(r.read(got.Ref).ID, "First Text View")
	stop()
	r.comes(func() any { return r.mac.Observed(b.PID) || r.mac.Observed(e.PID) }, false)
}

func TestReadingAgainHoldsNoMoreObjectsOrCallbacks(t *testing.T) {
	r := newRig(t, standin.WebBooking(standin.WebKit).App)
	round := func() {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		for _, c := range []host.Channel{r.host.Input(), r.host.Changes(), r.host.Copies(), r.host.Files([]string{t.TempDir()})} {
			hosttest.Listen(ctx, t, c)
		}
		r.scene(host.Scope{})
	}
	elements := len(r.scene(host.Scope{}).Nodes)
	for range 20 {
		round()
	}
	r.comes(func() any { return r.mac.Live() }, elements)
	r.equal(r.mac.Callbacks(), 4)
}
