package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/host"
)

// SelfTest is what the self-test needs of a system.
type SelfTest struct {
	// Editor is the App.ID of the system's text editor.
	Editor string
	// OpenPerson returns a second desktop, whose input the first takes for a person's.
	OpenPerson func() (host.Host, error)
	// System reports the system's version, and whether it has every symbol that Leap binds.
	System func() []api.Check
}

const (
	selfTestWait = 15 * time.Second
	selfTestPace = 400 * time.Millisecond // between the scripted person's actions
)

// SelfTest is Doctor, and then tries the real thing: it shows each window, and
// teaches and replays a note in the text editor. It goes by the file, not by the run's report.
func (a *App) SelfTest(ctx context.Context, c api.Caller) api.Report {
	report := a.Doctor(ctx, c)
	report.Add(api.Check{Name: "build", OK: true, Detail: fmt.Sprintf("Leap %s, %s, %s/%s", api.Version, runtime.Version(), runtime.GOOS, runtime.GOARCH)})
	test := a.opts.SelfTest
	if test.OpenPerson == nil || a.opts.FrontEnd == nil || report.Backend == "mock" {
		report.Add(checked("self-test", "", errNoFrontEnd))
		return report
	}
	report.Add(a.opts.FrontEnd.Tour(ctx)...)
	report.Add(test.System()...)
	report.Add(checked("secrets", "one was stored, read back and removed", a.trySecret(c)))
	person, err := test.OpenPerson()
	if err != nil {
		report.Add(checked("editor", "", err))
		return report
	}
	defer person.Close()
	dir, err := os.MkdirTemp("", "leap-self-test-")
	if err != nil {
		report.Add(checked("editor", "", err))
		return report
	}
	t := &trial{App: a, ctx: ctx, caller: c, person: person, editor: test.Editor, dir: dir, name: "self-test-" + newID()}
	defer t.clearUp()
	for _, stage := range []struct {
		name string
		try  func() (string, error)
	}{{"editor", t.open}, {"picture", t.picture}, {"teach", t.teach}, {"replay", t.replay}} {
		detail, err := stage.try()
		if report.Add(checked(stage.name, detail, err)); err != nil && stage.name != "picture" {
			break
		}
	}
	return report
}

func (a *App) trySecret(c api.Caller) error {
	want := api.Secret{Ref: "self-test", Value: newID()}
	if _, err := a.SetSecret(c, want); err != nil {
		return err
	}
	got, err := a.Secret(want.Ref)
	if err == nil && got.Value != want.Value {
		err = errors.New("a secret came back changed")
	}
	return errors.Join(err, a.DeleteSecret(want.Ref))
}

// trial is one self-test's use of the editor.
type trial struct {
	*App
	ctx               context.Context
	caller            api.Caller
	person            host.Host
	editor, dir, name string
	window            host.Window
	trajectory        string
}

func (t *trial) file() string { return filepath.Join(t.dir, t.name+".txt") }

func (t *trial) await(what string, holds func() bool) error {
	for end := time.Now().Add(selfTestWait); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(end) || t.ctx.Err() != nil {
			return cmp.Or(t.ctx.Err(), fmt.Errorf("waited in vain for %s", what))
		}
	}
	return nil
}

// inFront reports whether the test's own document has the keyboard. No key is sent otherwise.
func (t *trial) inFront() bool {
	windows, _ := t.person.Windows(t.ctx)
	i := slices.IndexFunc(windows, func(w host.Window) bool { return w.App.ID == t.editor && strings.Contains(w.Title, t.name) })
	if i < 0 {
		return false
	}
	if t.window = windows[i]; !t.window.Active {
		_ = t.person.Activate(t.ctx, t.window) // the next look tells
	}
	return t.window.Active
}

func (t *trial) do(actions ...host.Action) error {
	for _, action := range actions {
		if err := t.await("the note to be in front", t.inFront); err != nil {
			return err
		}
		if err := t.person.Do(t.ctx, action); err != nil {
			return err
		}
		time.Sleep(selfTestPace)
	}
	return nil
}

func (t *trial) awaitText(want string) error {
	return t.await(fmt.Sprintf("%q to be saved", want), func() bool {
		data, _ := os.ReadFile(t.file())
		return strings.TrimSpace(string(data)) == want
	})
}

func (t *trial) open() (string, error) {
	if err := os.WriteFile(t.file(), nil, 0o600); err != nil {
		return "", err
	}
	address := url.URL{Scheme: "file", Path: t.file()}
	if err := t.person.Launch(t.ctx, host.Launch{App: t.editor, URL: address.String(), Dir: t.dir, Env: t.caller.Env}); err != nil {
		return "", err
	}
	err := t.await("the note to open with its text in focus", func() bool {
		if !t.inFront() {
			return false
		}
		scene, err := t.person.Scene(t.ctx, t.window, host.Scope{})
		return err == nil && scene.Focus() >= 0 && scene.Nodes[scene.Focus()].Role == host.TextArea
	})
	return t.window.App.Name + " opened a note, and shows its elements", err
}

func (t *trial) picture() (string, error) {
	camera, ok := host.Ability[host.Camera](t.person)
	if cfg, err := t.files.Load(t.caller.Env); err != nil || !ok || !cfg.Bool(config.Pictures) {
		return "not tried: " + string(config.Pictures) + " is off", err
	}
	picture, err := camera.Capture(t.ctx, t.window.Bounds)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%v pixels of the editor, not kept", picture.Bounds().Size()), nil
}

// The notes are digits, which no editor corrects or capitalises.
const taughtNote, replayedNote = "1234", "5678"

func (t *trial) teach() (string, error) {
	started, err := t.TeachStart(t.caller, api.TeachRequest{Name: t.name, Watch: []string{t.dir}})
	if t.trajectory = started.Trajectory; err != nil {
		return "", err
	}
	err = t.do(host.Action{Verb: host.Type, Text: taughtNote}, host.Action{Verb: host.PressKey, Key: "mod+s"})
	if err == nil {
		err = t.awaitText(taughtNote)
	}
	learned, stopErr := t.TeachStop()
	var steps []string
	for _, st := range learned.Steps {
		steps = append(steps, st.Text)
	}
	if err = errors.Join(err, stopErr); err == nil && (len(steps) != 2 || len(learned.Parameters) != 1) {
		err = fmt.Errorf("typing and saving were learned as %q", steps)
	}
	return strings.Join(steps, "; "), err
}

func (t *trial) replay() (string, error) {
	s, err := t.Skill(t.name)
	if err == nil {
		err = t.await("the note to be in front", t.inFront)
	}
	if err != nil {
		return "", err
	}
	events, err := t.Run(t.ctx, t.caller, api.RunRequest{Skill: t.name, Params: map[string]string{s.Parameters[0].Name: replayedNote}, Yes: true, NoInput: true, By: "The self-test"})
	if err != nil {
		return "", err
	}
	var last api.Event
	for last = range events {
	}
	switch {
	case last.Error != nil:
		return "", last.Error
	case last.Result.Status != "verified":
		return "", errors.New(last.Result.Status + ": " + last.Result.Error + last.Result.Note)
	}
	return fmt.Sprintf("verified in %.1f s, and the file holds the new text", last.Result.Duration), t.awaitText(taughtNote + replayedNote)
}

// clearUp closes the note and removes what the test made, as far as it got.
func (t *trial) clearUp() {
	if t.inFront() {
		_ = t.do(host.Action{Verb: host.PressKey, Key: "mod+w"})
	}
	if t.trajectory != "" {
		_, _ = t.DeleteSkill(t.name), t.ForgetSession(t.trajectory)
	}
	_ = os.RemoveAll(t.dir)
}
