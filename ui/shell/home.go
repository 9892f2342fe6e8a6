package shell

import (
	"slices"
	"time"

	"github.com/leap-app/leap/ui/view"
)

// grantCheck is how often an open window looks for a permission. The system does not say when one is granted.
const grantCheck = time.Second

// home is the window that opening the app shows: the toggles, and what is left to set up.
type home struct {
	raise    int
	welcome  bool   // it is the first run
	practice string // the practice page's address, once it has been opened
	problem  string
}

func (s *Shell) openHome() {
	h := &home{raise: s.raise()}
	s.home = h
	var look func()
	look = func() {
		if s.home == h {
			s.fetch(system)
			s.after(grantCheck, look)
		}
	}
	look()
}

func (s *Shell) openWelcome() {
	s.openHome()
	s.home.welcome = true
}

// task is a row of the home window: something with a name, a reason and a control.
func task(title, about string, control view.Widget) view.Widget {
	return view.Line(view.Stack(view.Say(view.Strong, title), view.Say(view.Secondary, about)).Spaced(1).Growing(), control.Wide(130)).Spaced(16)
}

func (s *Shell) homeWindow() view.Window {
	h := s.home
	attempt := func(work func() error, then func()) func() {
		return func() {
			s.call(work, func(err error) {
				if h.problem = ""; err != nil {
					h.problem = sentence(err.Error())
				} else {
					then()
				}
			})
		}
	}
	keyed := func(text, setting string) string {
		if key := s.shortcut(setting); key != "" {
			return text + " " + key
		}
		return text
	}
	var rows []view.Widget
	blocked := slices.ContainsFunc(s.permissions, func(p Permission) bool { return !p.Granted && p.ID == "accessibility" })
	for _, p := range s.permissions {
		if !p.Granted {
			rows = append(rows, task(p.Name, p.Why, view.Push("Allow…", func() { go s.System.Request(p.ID) }).Named("allow "+p.ID, "Allow "+p.Name)))
		} else if h.welcome {
			rows = append(rows, task(p.Name, p.Why, view.Say(view.Good, "✓ Allowed")))
		}
	}
	if h.welcome || len(s.skills) == 0 {
		about := "A booking form in your browser, on which nothing can go wrong."
		var address string
		open := attempt(func() (err error) { address, err = s.System.Practice(); return err }, func() { h.practice = address })
		if h.practice != "" {
			about = "It is at " + h.practice + ". Press Teach a Task, fill in the form, press Book, and then Finish."
		}
		rows = append(rows, task("Practise", about, view.Push("Open the Page", open).Unless(blocked)))
	}
	teach := view.Push("Teach a Task", s.toggleTeaching).Named("teach", "").Unless(blocked)
	if s.status.Teaching {
		teach.Text = "Finish"
	}
	rows = append(rows, task("Teach", keyed("Do a task once while Leap watches.", "hotkeys.teach"), teach))
	if !h.welcome {
		rows = append(rows,
			task("Run", keyed(count(len(s.skills), "skill")+" to choose from.", "hotkeys.palette"), view.Push("Run a Skill…", func() { s.home = nil; s.openPalette() })),
			task("Record", keyed("Leap notices what you do, on this computer only.", "hotkeys.record"),
				view.Widget{Kind: view.Check, ID: "record", Text: "Record", On: s.status.Recording, Disabled: blocked, Press: s.toggleRecord}))
	}
	if s.command == "" {
		rows = append(rows, task("Command line", "Teach and run from a terminal, with leap.", view.Push("Install", attempt(s.System.InstallCommand, func() { s.fetch(system) }))))
	} else if h.welcome {
		rows = append(rows, task("Command line", oneLine(s.command), view.Say(view.Good, "✓ Installed")))
	}
	title, about := "Welcome to Leap", "Show it a task once. It does it again with new values, and checks every step. It watches only while its icon in the menu bar says so."
	if !h.welcome {
		_, words := s.state()
		title, about = "Leap", words+"."
	}
	var problems []view.Widget
	for _, text := range s.attention() {
		if !blocked || !slices.Contains(s.status.Attention, text) { // the row above says it
			problems = append(problems, view.Say(view.Bad, sentence(text)))
		}
	}
	closeHome := func() { s.home = nil }
	return view.Window{ID: "home", Title: title, Width: 520, Raise: h.raise, Yields: s.lacksPermission(), Close: closeHome, Body: view.Stack(
		view.Line(view.Widget{Kind: view.Picture, Label: "Leap", PNG: s.Icon(), Width: 64},
			view.Stack(view.Say(view.Title, title), view.Say(view.Secondary, about)).Spaced(2).Growing()).Spaced(14),
		view.Widget{Kind: view.Rule},
		view.Stack(rows...).Spaced(14),
		view.Stack(problems...),
		view.Say(view.Bad, h.problem),
		view.Widget{Kind: view.Rule},
		view.Line(view.Push("Settings…", func() { closeHome(); s.openSettings() }), view.Spring(), view.Push("Done", closeHome).Default()),
	).Spaced(14).Padded(windowPad)}
}
