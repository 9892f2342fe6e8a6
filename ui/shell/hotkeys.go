package shell

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/app/api"
)

// hotkey is a configurable shortcut.
type hotkey struct {
	setting, name string
	brief         bool   // it is caught only while an approval shows
	do            func() // nil while it has nothing to do, and is left to other apps
}

func (s *Shell) hotkeys() []hotkey {
	allow, deny := s.approvalKeys()
	return []hotkey{
		{"hotkeys.teach", "Teach", false, s.toggleTeaching},
		{"hotkeys.record", "Record", false, s.toggleRecord},
		{"hotkeys.learn", "Learn what I just did", false, s.learnRecent},
		{"hotkeys.palette", "Run a skill", false, s.togglePalette},
		{"hotkeys.stop", "Stop everything", false, s.stopEverything},
		{"hotkeys.allow", "Allow", true, allow},
		{"hotkeys.deny", "Deny", true, deny},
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
	hotkeys := s.hotkeys()
	stop := slices.IndexFunc(hotkeys, func(k hotkey) bool { return k.setting == "hotkeys.stop" })
	for _, k := range slices.Concat(hotkeys[stop:stop+1], hotkeys[:stop], hotkeys[stop+1:]) { // no other may take Stop's key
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
		case k.brief && k.do != nil:
			name += s.approvals[0].ID // so that a key held since the last approval is not fresh
		case k.brief: // whether it can be had is not known until an approval shows
			report(nil)
		}
		if users[key] = k.name; k.do != nil {
			wanted[name] = catch{keys: []string{key}, pressed: func(string) { k.do() }, failed: report}
		}
	}
	if h := s.hint; h != nil && h.showing {
		s.hintKeys(h, wanted)
	}
	return wanted
}

// retryAfter is when a hotkey that was taken is asked for again: its holder may
// be an app that is just leaving. After that, any change of state tries it once more.
const retryAfter = 2 * time.Second

// catches holds what came of each catch, by its name.
type catches map[string]caught

type caught struct {
	release func()    // nil if it failed
	failed  time.Time // when it last did
}

func (held catches) align(s *Shell, wanted map[string]catch) {
	for name, c := range held {
		if _, keep := wanted[name]; !keep {
			if delete(held, name); c.release != nil {
				c.release()
			}
		}
	}
	for _, name := range slices.Sorted(maps.Keys(wanted)) {
		c := wanted[name]
		was, tried := held[name]
		if was.release != nil || tried && time.Since(was.failed) < retryAfter {
			continue
		}
		pressed := func(key string) { s.Handle(func() { c.pressed(key) }) }
		var release func()
		var err error
		if c.plain {
			release, err = s.Keys.Swallow(c.keys, pressed)
		} else {
			release, err = s.Keys.Hotkey(c.keys[0], func() { pressed(c.keys[0]) })
		}
		if err == nil {
			s.presence.catch(c.keys, 1)
			held[name] = caught{release: func() { release(); s.presence.catch(c.keys, -1) }}
		} else if held[name] = (caught{failed: time.Now()}); !tried {
			s.after(retryAfter, func() {})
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
