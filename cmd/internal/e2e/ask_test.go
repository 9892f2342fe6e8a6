//go:build linux

package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/leap-app/leap/cmd/internal/rig"
)

func TestAskingFromThePalette(t *testing.T) {
	const window = "Ask Leap"
	u, model := newUser(t), rig.NewModel(t)
	u.do(nil, "config", "set", "llm.base_url", model.URL)
	u.do(nil, "config", "set", "llm.model", "scripted")
	site := u.serve(form(nameField + saveButton))
	page := screen.Focus()

	u.hotkeysHeld()
	u.Key(paletteKey)
	u.typeIn("Leap Palette")
	u.Type("Add Bo Chen to the list")
	u.picture("ask-palette")
	u.Key("Return")
	u.typeIn(window)
	u.line("The agent is working", func(menuLine) bool { return true })
	model.Write("I will look at the **form** first.")
	u.picture("ask-streaming")

	// call has the model use a tool, and allows what that asks. The page keeps the keyboard throughout.
	call := func(tool string, arguments map[string]string) {
		t.Helper()
		before := model.Heard()
		model.Call(tool, arguments)
		u.until(tool+" has ended", func() bool {
			if len(u.waiting()) > 0 {
				u.window(popup)
				u.picture("ask-approval")
				time.Sleep(armed)
				u.Key(allowKey)
			}
			return model.Heard() != before
		})
		u.window("Leap Run")
		if screen.Focus() != page {
			t.Fatalf("after %s the keyboard is in %q", tool, screen.Focus())
		}
	}
	call("desktop_look", map[string]string{})
	call("desktop_type", map[string]string{"label": "Name", "text": "Bo Chen"})
	call("desktop_click", map[string]string{"label": "Save"})
	u.picture("ask-driving")
	model.Say("**Bo Chen** is on the list.\n\n- I filled in Name and pressed Save.\n- The page says \"Saved Bo Chen\".")
	u.typeIn(window)
	u.wantPosts(site, "name=Bo Chen")
	u.picture("ask")

	u.press(window, -80, -30) // Keep as a Skill…
	u.typeIn("Review Skill")
	u.Key("Return")
	u.gone("Review Skill")
	if skills, err := u.app().Skills(t.Context()); err != nil || len(skills) != 1 || len(skills[0].Steps) != 2 {
		t.Errorf("the skills are %+v, %v", skills, err)
	}

	u.press(window, 100, 300) // the field
	u.typeIn(window)
	u.Type("And Cy")
	u.Key("Return")
	u.until("the model hears more", func() bool { return strings.Contains(model.Heard(), "And Cy") })
	u.choose("Stop Everything")
	u.line("Idle", func(menuLine) bool { return true })
}
