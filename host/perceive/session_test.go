package perceive_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/mock"
	"github.com/leap-app/leap/host/perceive"
)

const password = "tr0ub4dor&3"

// stage is the practice app with a person at it, and all that a session gave out.
type stage struct {
	*testing.T
	mock.Person
	desk    *mock.Desktop
	form    *mock.Window
	rules   perceive.Rules
	session *perceive.Session

	saveErr  error
	stored   []perceive.Entry // the changes, applied in turn
	history  string           // all that was saved since the last erasure
	warnings []string
}

// causal dates each input just before its effects, which on a fake clock would share its instant.
type causal struct{ *mock.Desktop }

func (d causal) Input() host.Channel {
	return host.ChannelFunc(func(ctx context.Context, emit func(host.Event)) error {
		return d.Desktop.Input().Start(ctx, func(e host.Event) {
			e.At = e.At.Add(-10 * time.Microsecond)
			emit(e)
		})
	})
}

// onStage runs a test on a fake clock, so that the person's pace does not depend on the machine's.
func onStage(t *testing.T, name string, test func(*stage)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			s := &stage{T: t, form: mock.Practice()}
			s.desk = mock.New(s.form)
			s.desk.Lag.Store(int64(300 * time.Microsecond))
			s.Person = s.desk.Person()
			test(s)
		})
	})
}

// record returns the timeline of a demonstration, one line an entry.
func (s *stage) record(demonstrate func()) (lines []string) {
	s.Helper()
	var err error
	s.session, err = perceive.Start(causal{s.desk}, perceive.Options{Rules: &s.rules, Save: s.save, Warn: func(w string) { s.warnings = append(s.warnings, w) }})
	if err != nil {
		s.Fatal(err)
	}
	demonstrate()
	entries, err := s.session.Stop()
	if !errors.Is(err, s.saveErr) || err == nil && dump(entries) != dump(s.stored) {
		s.Errorf("Stop returned %v and\n%s\nbut what was saved is\n%s", err, dump(entries), dump(s.stored))
	}
	for _, e := range entries {
		label := ""
		if e.Element != nil {
			label = e.Element.Label
		}
		if e.Secret {
			e.Text += "(secret)"
		}
		if e.Kind != perceive.Switch && (e.Kind != perceive.Click || e.Element == nil || !e.Element.Role.IsText()) {
			lines = append(lines, host.Tidy(fmt.Sprintf("%s %s %s %s", e.Kind, e.Key, label, e.Text)))
		}
	}
	return lines
}

func (s *stage) save(c perceive.Change) error {
	if s.saveErr != nil {
		return s.saveErr
	}
	if s.stored = append(s.stored[:c.From], c.Entries...); c.Erase {
		s.history = ""
	}
	s.history += dump(s.stored)
	return nil
}

func dump(entries []perceive.Entry) string {
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	for _, e := range entries {
		_ = enc.Encode(e)
	}
	return b.String()
}

func (s *stage) click(name string) {
	if err := s.Click(name); err != nil {
		s.Error(err)
	}
}

func (s *stage) fill(name, text string) {
	s.click(name)
	s.Type(text)
}

// visit opens another app's window beside the form, with one field.
func (s *stage) visit(app, title string) {
	other := &mock.Window{Window: host.Window{App: host.App{ID: app, Name: app}, Title: title}, Widgets: []*mock.Widget{mock.NewWidget(host.TextField, "Note")}}
	s.desk.Edit(func() { s.desk.Show(other) })
	s.desk.Edit(func() { s.desk.Show(s.form) })
}

// echo makes Book show a field's text.
func (s *stage) echo(field string) {
	s.form.Find("Book").OnPress = func() {
		s.form.Widgets = append(s.form.Widgets, mock.NewWidget(host.Text, "You entered "+s.form.Find(field).Value))
	}
}

func (s *stage) want(got []string, want ...string) {
	s.Helper()
	if !slices.Equal(got, want) {
		s.Errorf("the timeline is %q, want %q", got, want)
	}
}

func (s *stage) neverSaved(texts ...string) {
	s.Helper()
	for _, text := range texts {
		if strings.Contains(s.history+fmt.Sprint(s.warnings), text) {
			s.Errorf("%q was saved; the timeline is\n%s", text, dump(s.stored))
		}
	}
}

func TestTyping(t *testing.T) {
	onStage(t, "every read takes 2 s while 40 keys are typed", func(s *stage) {
		text := strings.Repeat("abcdefghij", 4)
		s.desk.Lag.Store(int64(2 * time.Second))
		s.want(s.record(func() { s.fill("Name", text) }), "set Name "+text)
	})
	onStage(t, "an input method", func(s *stage) {
		got := s.record(func() {
			s.fill("Name", "@")
			s.Compose("nihongo", "日本語")
		})
		if len(got) == 0 || got[len(got)-1] != "set Name @日本語" || slices.ContainsFunc(got, func(l string) bool { return !strings.HasPrefix(l, "set Name @") }) {
			s.Errorf("the timeline is %q", got)
		}
	})
	onStage(t, "Return empties the field at once", func(s *stage) {
		s.want(s.record(func() { s.fill("Name", "Ann"); s.Press(host.Return) }), "set Name Ann", "key return Name")
	})
	onStage(t, "a button that its click replaces", func(s *stage) {
		s.form.Find("Book").OnPress = func() { s.form.Widgets[5] = mock.NewWidget(host.PushButton, "Undo") }
		s.want(s.record(func() { s.click("Book") }), "click Book")
	})
}

func TestGaps(t *testing.T) {
	onStage(t, "Secure Input comes on", func(s *stage) {
		got := s.record(func() {
			s.fill("Name", "Ann")
			s.desk.SecureInput(true)
			time.Sleep(time.Second)
			s.desk.SecureInput(false)
			s.click("Book")
		})
		if len(s.warnings) != 1 || !strings.Contains(s.warnings[0], "Secure Input") {
			s.Fatalf("warnings: %q", s.warnings)
		}
		s.want(got, "set Name Ann", "gap "+s.warnings[0], "click Book")
	})
	onStage(t, "a pause", func(s *stage) {
		s.want(s.record(func() {
			s.session.Pause()
			s.fill("Email", "private")
			s.session.Resume()
			s.fill("Name", "Ann")
		}), "gap teaching was paused", "set Name Ann")
		s.neverSaved("private")
	})
	onStage(t, "an app with no elements", func(s *stage) {
		s.form.Blind = true
		const why = "nothing done in Practice can be learned: the app exposes no elements"
		s.want(s.record(func() { s.fill("Name", "Ann") }), "gap "+why)
		s.want(s.warnings, why)
	})
	onStage(t, "a full disk", func(s *stage) {
		s.saveErr = errors.New("disk full")
		s.want(s.record(func() { s.fill("Name", "Ann") }), "set Name Ann")
		s.want(s.warnings, "the recording is not being saved: disk full")
	})
}

func TestSecretsAreNeverSaved(t *testing.T) {
	paste := func(clip host.Clip) func(*stage, string) {
		return func(s *stage, field string) { s.Copy(clip); s.click(field); s.Press(host.Paste) }
	}
	typed := func(s *stage, field string) { s.fill(field, password) }
	for name, c := range map[string]struct {
		field string
		role  host.Role
		enter func(*stage, string)
	}{
		"typed in a password field":    {"Password", host.Password, typed},
		"pasted in a password field":   {"Password", host.Password, paste(host.Clip{Text: password})},
		"typed in a field labelled so": {"Your PIN", host.TextField, typed},
		"concealed, in any field":      {"Code", host.TextField, paste(host.Clip{Text: password, Concealed: true})},
	} {
		onStage(t, name, func(s *stage) {
			s.desk.Edit(func() { s.form.Widgets[4] = mock.NewWidget(c.role, c.field) })
			s.echo(c.field)
			s.want(s.record(func() { c.enter(s, c.field); time.Sleep(time.Second); s.click("Book") }), "set "+c.field+" (secret)", "click Book")
			if s.neverSaved(password); !strings.Contains(s.history, "You entered "+perceive.Redacted) || s.warnings != nil {
				s.Errorf("warnings %q; the echo should be there without the secret:\n%s", s.warnings, dump(s.stored))
			}
		})
	}
	onStage(t, "typed in the wrong field first", func(s *stage) {
		s.desk.Edit(func() { s.form.Widgets[4] = mock.NewWidget(host.TextField, "PIN") })
		s.record(func() { s.fill("Name", password); time.Sleep(3 * time.Second); s.fill("PIN", password) })
		s.neverSaved(password)
	})
	onStage(t, "copied in a password manager", func(s *stage) {
		s.visit("org.keepassxc.keepassxc", "Bank logins")
		s.want(s.record(func() {
			s.fill("Note", password)
			s.Press(host.Copy)
			s.click("Email")
			s.Press(host.Paste)
		}), "set Email (secret)")
		s.neverSaved(password, "keepassxc", "Bank logins", "Note")
	})
}

func TestRules(t *testing.T) {
	all := []string{"slack", "Note", "Payroll", "salary"} // the app, a control, the title, a value
	for _, c := range []struct {
		app   string
		rules []string
		kept  int // how many of all
	}{
		{"slack", nil, 4},
		{"slack", []string{"slack:*invoices*:deny"}, 4},
		{"slack", []string{"slack::deny", "*:payroll:full"}, 4},
		{"slack", []string{"slack::structural"}, 2},
		{"slack", []string{"Slack:pay*:opaque"}, 1},
		{"com.tinyspeck.slack", []string{"slack"}, 0},
		{"slack.xterm", []string{"*::full"}, 0},
		{"slack.1password", []string{"*::full"}, 0},
	} {
		onStage(t, fmt.Sprint(c.app, c.rules), func(s *stage) {
			if err := s.rules.Set(c.rules); err != nil {
				s.Fatal(err)
			}
			s.visit(c.app, "Payroll")
			s.record(func() { s.fill("Note", "salary") })
			s.neverSaved(all[c.kept:]...)
			for _, text := range all[:c.kept] {
				if !strings.Contains(dump(s.stored), text) {
					s.Errorf("%q is not in\n%s", text, dump(s.stored))
				}
			}
		})
	}
	for rule, ok := range map[string]bool{"chromium:localhost:8080": true, "chromium:https://bank.example:deny": true, "chromium:bank:denny": false, ":bank:deny": false} {
		if _, err := perceive.ParseRule(rule); (err == nil) != ok {
			t.Errorf("ParseRule(%q): %v", rule, err)
		}
	}
}
