package shell

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/leap-app/leap/app/api"
)

// hotkey is a configurable shortcut.
type hotkey struct {
	setting, name string
	do            func() // nil while it has nothing to do, and is left to other apps
}

func (s *Shell) hotkeys() []hotkey {
	allow, deny := s.approvalKeys()
	return []hotkey{
		{"hotkeys.teach", "Teach", s.toggleTeaching},
		{"hotkeys.record", "Record", s.toggleRecord},
		{"hotkeys.palette", "Run a skill", s.togglePalette},
		{"hotkeys.stop", "Stop everything", s.stopEverything},
		{"hotkeys.allow", "Allow", allow},
		{"hotkeys.deny", "Deny", deny},
	}
}

// shortcut spells a hotkey for a person, or is empty if there is none that works.
func (s *Shell) shortcut(setting string) string {
	if key := s.setting(setting); key != "" && key != "none" && s.keyProblems[setting] == "" {
		return s.Keys.Pretty(key)
	}
	return ""
}

// catch is a wish for some keys.
type catch struct {
	keys    []string
	plain   bool // they are swallowed, and are no hotkey
	pressed func(key string)
	failed  func(error) // is given nil if they were caught
}

// wantedKeys returns the keys that should be caught now. A catch with the same
// name as before is kept as it is.
func (s *Shell) wantedKeys() map[string]catch {
	wanted, users := map[string]catch{}, map[string]string{}
	for _, k := range s.hotkeys() {
		key := s.Keys.Local(s.setting(k.setting))
		report := func(err error) {
			if delete(s.keyProblems, k.setting); err != nil {
				if s.keyProblems == nil {
					s.keyProblems = map[string]string{}
				}
				s.keyProblems[k.setting] = fmt.Sprintf("The hotkey for %s, %s, does not work: %v. Choose another in Settings.", k.name, s.Keys.Pretty(key), err)
			}
		}
		name := k.setting + "=" + key
		switch other, twice := users[key]; {
		case key == "" || key == "none":
			report(nil)
			continue
		case twice:
			report(fmt.Errorf("it is also the one for %s", other))
			continue
		case strings.HasSuffix(k.setting, "allow") || strings.HasSuffix(k.setting, "deny"):
			if k.do != nil {
				name += s.approvals[0].ID // so that a key held since the last approval is not fresh
			} else if strings.Contains(s.keyProblems[k.setting], "also the one") || !strings.Contains(s.keyProblems[k.setting], s.Keys.Pretty(key)) {
				report(nil)
			}
		}
		if users[key] = k.name; k.do != nil {
			wanted[name] = catch{keys: []string{key}, pressed: func(string) { k.do() }, failed: report}
		}
	}
	if h := s.hint; h != nil && h.showing {
		wanted["hint="+h.ID] = s.hintKeys(h)
	}
	return wanted
}

// catches holds, by name, how to release each catch.
type catches map[string]func()

func (held catches) align(s *Shell, wanted map[string]catch) {
	for name, release := range held {
		if _, keep := wanted[name]; !keep {
			release()
			delete(held, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		c := wanted[name]
		if held[name] != nil {
			continue
		}
		pressed := func(key string) { s.Handle(func() { c.pressed(key) }) }
		var release func()
		var err error
		if s.presence.catch(c.keys, 1); c.plain {
			release, err = s.Keys.Swallow(c.keys, pressed)
		} else {
			release, err = s.Keys.Hotkey(c.keys[0], func() { pressed(c.keys[0]) })
		}
		if held[name] = func() { release(); s.presence.catch(c.keys, -1) }; err != nil {
			held[name] = func() {} // it is tried again when its setting changes
			s.presence.catch(c.keys, -1)
		}
		s.Handle(func() { c.failed(err) })
	}
}

// stopEverything ends runs and all watching. A demonstration is saved, not lost.
func (s *Shell) stopEverything() {
	s.call(func() error { return s.app.Stop(s.ctx, "") }, nil)
	if s.status.Teaching {
		s.stopTeaching()
	}
	if s.status.Recording {
		s.toggleRecord()
	}
}

func (s *Shell) toggleRecord() {
	on := !s.status.Recording
	s.call(func() error { _, err := s.app.Record(s.ctx, on); return err }, nil)
}

func (s *Shell) togglePause() {
	pause := !s.status.Paused
	s.call(func() error { _, err := s.app.Pause(s.ctx, pause); return err }, nil)
}

// Checks implements app.FrontEnd. A missing menu, window or hotkey is no failure:
// the command line does everything without them.
func (s *Shell) Checks() []api.Check {
	checks := s.Displays()
	s.mu.Lock()
	defer s.mu.Unlock()
	var details []string
	for _, k := range s.hotkeys() {
		if problem := s.keyProblems[k.setting]; problem != "" {
			details = append(details, problem)
		} else if key := s.shortcut(k.setting); key != "" && k.do != nil {
			details = append(details, k.name+": "+key+".")
		}
	}
	return append(checks, api.Check{Name: "hotkeys", OK: true, Detail: strings.Join(details, " ")})
}
