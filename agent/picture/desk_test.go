package picture

import (
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/color"
	"image/png"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/leap-app/leap/agent/learn"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/mock"
	"github.com/leap-app/leap/host/perceive"
)

// studio is a practice desktop with a camera, at two pixels to the point.
type studio struct {
	*mock.Desktop
	t       *testing.T
	window  *mock.Window
	shots   atomic.Int64
	exposed func() // the app's doing while a shot is taken; may be nil
	// mac gives a window with no elements its close button all the same.
	mac bool
}

func newStudio(t *testing.T, bare bool, widgets ...*mock.Widget) *studio {
	t.Parallel()
	w := &mock.Window{Window: host.Window{App: host.App{ID: "ledger", Name: "Ledger"}, Title: "Ledger"}, Blind: bare, Widgets: widgets}
	s := &studio{Desktop: mock.New(w), t: t, window: w}
	s.Edit(func() { w.Bounds.H = 320 }) // fewer pixels to paint
	return s
}

func (s *studio) Scene(ctx context.Context, w host.Window, scope host.Scope) (*host.Scene, error) {
	if s.mac {
		return with(emptyScene(w), host.Element{Ref: "close", Role: host.PushButton, Name: "close", Bounds: host.Rect{X: w.Bounds.X + 8, Y: w.Bounds.Y + 8, W: 14, H: 14}}), nil
	}
	return s.Desktop.Scene(ctx, w, scope)
}

func (s *studio) Capture(_ context.Context, area host.Rect) (image.Image, error) {
	var buttons []button
	s.Edit(func() {
		if s.shots.Add(1); s.exposed != nil {
			s.exposed()
		}
		for _, x := range s.window.Widgets {
			buttons = append(buttons, button{x.Name + " " + x.Value, within(host.Window{Bounds: area}, x.Bounds), shade(245), shade(40)})
		}
	})
	return paint(s.t, image.Pt(area.W, area.H), 2, buttons...), nil
}

// look waits until two more shots have been taken.
func (s *studio) look() {
	for n, end := s.shots.Load(), time.Now().Add(time.Minute); s.shots.Load() < n+2; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			s.t.Fatal("no shot was taken")
		}
	}
}

func (s *studio) teach(rules *perceive.Rules, demonstrate func(*Recorder, mock.Person)) ([]perceive.Entry, learn.Lesson) {
	r := Record(s, rules)
	session, err := perceive.Start(r, perceive.Options{Rules: rules})
	if err != nil {
		s.t.Fatal(err)
	}
	demonstrate(r, s.Person())
	timeline, _ := session.Stop()
	r.Stop()
	timeline = r.Revise(timeline)
	lesson, _ := learn.Learn("task", "", timeline)
	Attach(&lesson)
	return timeline, lesson
}

func field(name, value string) *mock.Widget {
	x := mock.NewWidget(host.TextField, name)
	x.Value = value
	return x
}

func TestKeysAreKeptAndTextIsNot(t *testing.T) {
	for name, mac := range map[string]bool{"no elements": false, "only a title bar": true} {
		t.Run(name, func(t *testing.T) {
			user := field("User", "")
			s := newStudio(t, true, field("Host", ""), user, field("Word", ""), mock.NewWidget(host.PushButton, "Connect"))
			s.mac, user.OnInput = mac, func() { s.window.Title = "Ledger: " + user.Value }
			timeline, lesson := s.teach(nil, func(_ *Recorder, p mock.Person) {
				s.look()
				p.Click("User")
				p.Type("annlee")
				p.Press(host.Tab)
				p.Type("hunter2")
				s.look()
				p.Click("Connect")
			})
			var steps []string
			for i, st := range lesson.Skill.Steps {
				if steps = append(steps, st.Describe(nil)); !st.Commits || !Weaker(lesson.Skill, i) {
					t.Errorf("%+v", st)
				}
			}
			if want := []string{"Press picture 1", "Type {{keys}} in ledger", "Press Tab in ledger", "Type {{keys_2}} in ledger", "Press picture 2"}; !slices.Equal(steps, want) {
				t.Errorf("learned %q", steps)
			}
			stored, _ := json.Marshal([]any{timeline, lesson})
			if _, err := lesson.Skill.Files(); err != nil || bytes.Contains(stored, []byte("annlee")) || bytes.Contains(stored, []byte("hunter2")) {
				t.Errorf("%v: %s", err, stored)
			}
		})
	}
}

func TestAPatchNeverShowsWhatWasTyped(t *testing.T) {
	s := newStudio(t, true, field("Word", ""))
	_, lesson := s.teach(nil, func(_ *Recorder, p mock.Person) {
		s.look()
		p.Click("Word")
		p.Type("hunter2")
		s.look()
		p.Click("Word")
		p.Press(host.Return)
	})
	if steps := lesson.Skill.Steps; len(steps) != 3 || steps[2].Key != host.Return || steps[2].Doubt == "" || !strings.Contains(lesson.Warnings[0], "may show what was typed") {
		t.Errorf("%+v, %q", steps, lesson.Warnings)
	}
}

func TestNoShotIsTakenUnlessAllowed(t *testing.T) {
	rules := &perceive.Rules{}
	if err := rules.Set([]string{"ledger::structural"}); err != nil {
		t.Fatal(err)
	}
	s := newStudio(t, true, mock.NewWidget(host.PushButton, "Post"))
	if _, lesson := s.teach(rules, func(_ *Recorder, p mock.Person) { p.Click("Post") }); lesson.Skill != nil || s.shots.Load() > 0 {
		t.Errorf("under a rule: %d shots, %+v", s.shots.Load(), lesson)
	}
	for name, hold := range map[string]func(*Recorder){"paused": func(r *Recorder) { r.Pause(true) }, "switched off": func(r *Recorder) { r.Allow(false) }} {
		s.teach(nil, func(r *Recorder, p mock.Person) {
			s.look()
			hold(r)
			before := s.shots.Load()
			for range 4 {
				p.Press(host.Return)
				time.Sleep(2 * bareRest)
			}
			if n := s.shots.Load() - before; n > 1 { // one may have been under way
				t.Errorf("%s: %d shots", name, n)
			}
		})
	}
}

// frame returns the frame of a run's step, or nil.
func (s *studio) frame(secrets skill.Values) (frame image.Image) {
	w, _ := Watch(s, nil, &skill.Skill{Steps: []skill.Step{{In: skill.Place{App: "ledger"}}}}, secrets)
	w.Begin(1)
	w.Frame(func(data []byte) { frame, _ = png.Decode(bytes.NewReader(data)) })
	w.Wait()
	return frame
}

func (s *studio) isBlank(frame image.Image, area host.Rect) bool {
	r := canvas{scale: 2}.pixels(within(s.window.Window, area)).Intersect(frame.Bounds())
	for y := r.Min.Y; y < r.Max.Y; y++ {
		for x := r.Min.X; x < r.Max.X; x++ {
			if color.RGBAModel.Convert(frame.At(x, y)) != shade(0) {
				return false
			}
		}
	}
	return true
}

func TestAFrameBlanksWhatIsSecret(t *testing.T) {
	plain := []*mock.Widget{field("Name", "Ann"), field("Shipping", "12 Pin Oak Road"), mock.NewWidget(host.Text, "Forgot your password?")}
	secret := []*mock.Widget{mock.NewWidget(host.Password, "Word"), field("Card number", "1"), field("Answer", "blue whale"), field("Again", "blue w"),
		field("Note", "sk_9f8e7d6c5b4a39281706f5e4d3c2b1a0"), mock.NewWidget(host.Text, "You said blue whale."), mock.NewWidget(host.Text, "Your PIN is 1234")}
	s := newStudio(t, false, slices.Concat(plain, secret)...)
	frame := s.frame(skill.Values{"answer": "blue whale"})
	if frame == nil {
		t.Fatal("there is no frame")
	}
	for _, x := range s.window.Widgets {
		if s.isBlank(frame, x.Bounds) != slices.Contains(secret, x) {
			t.Errorf("%s %s: blank is %v", x.Name, x.Value, !slices.Contains(secret, x))
		}
	}

	terminal := &mock.Window{Window: host.Window{App: host.App{ID: "xterm"}}}
	s.Edit(func() { s.Show(terminal) })
	s.Edit(func() { terminal.Bounds = host.Rect{X: 100, Y: 20, W: 400, H: 300} })
	if frame = s.frame(nil); frame == nil || !s.isBlank(frame, terminal.Bounds) {
		t.Errorf("a terminal at %v, over %v, is not blanked", terminal.Bounds, s.window.Bounds)
	}
}

func TestASecretThatArrivesWithTheShotIsBlankedWhereverItPassed(t *testing.T) {
	name, notice, echo := field("Name", "Ann"), mock.NewWidget(host.Text, "Saved"), mock.NewWidget(host.Text, "You said blue whale.")
	s := newStudio(t, false, field("Title", ""), name)
	s.exposed = func() { s.window.Widgets = append(s.window.Widgets, notice, echo) } // it could have been where the notice is
	if frame := s.frame(skill.Values{"answer": "blue whale"}); frame == nil || s.isBlank(frame, name.Bounds) || !s.isBlank(frame, notice.Bounds) || !s.isBlank(frame, echo.Bounds) {
		t.Error("the frame is missing, or not blanked from the name down")
	}
}

func TestEvenAHastyDemonstrationHasItsFrame(t *testing.T) {
	s := newStudio(t, false, mock.NewWidget(host.Password, "Word"), mock.NewWidget(host.PushButton, "Post"))
	var recorder *Recorder
	timeline, lesson := s.teach(nil, func(r *Recorder, p mock.Person) { recorder = r; p.Click("Post") })
	frames := recorder.Frames(lesson.Skill, timeline)
	frame, err := png.Decode(bytes.NewReader(frames[0]))
	if err != nil || !s.isBlank(frame, s.window.Widgets[0].Bounds) || s.isBlank(frame, s.window.Widgets[1].Bounds) {
		t.Errorf("the frame is missing, or wrongly blanked: %v", err)
	}
}

func TestThereIsNoFrameWhereBlankingCannotBeTrusted(t *testing.T) {
	for name, spoil := range map[string]func(*studio){
		"no elements":      func(s *studio) { s.window.Blind = true },
		"only a title bar": func(s *studio) { s.mac = true },
		"hung":             func(s *studio) { s.exposed = func() { s.window.Hung = true } },
		"a secret moves": func(s *studio) {
			s.exposed = func() { s.window.Widgets = append([]*mock.Widget{field("New", "")}, s.window.Widgets...) }
		},
		"a secret title": func(s *studio) { s.window.Title = "blue whale" },
	} {
		t.Run(name, func(t *testing.T) {
			s := newStudio(t, false, field("Name", ""), mock.NewWidget(host.Password, "Word"))
			if s.frame(skill.Values{"answer": "blue whale"}) == nil {
				t.Fatal("there is no frame to begin with")
			}
			if s.Edit(func() { spoil(s) }); s.frame(skill.Values{"answer": "blue whale"}) != nil {
				t.Error("there is a frame")
			}
		})
	}
}

func TestAPictureIsClickedOnlyWhereItStillIs(t *testing.T) {
	post, presses := mock.NewWidget(host.PushButton, "Post"), 0
	s := newStudio(t, true, field("Name", ""), post)
	_, lesson := s.teach(nil, func(_ *Recorder, p mock.Person) { s.look(); p.Click("Post") })
	w, err := Watch(s, nil, lesson.Skill, nil)
	if err != nil {
		t.Fatal(err)
	}
	w.Begin(1)
	windows, _ := w.Windows(t.Context())
	scene, err := w.Scene(t.Context(), windows[0], host.Scope{})
	if err != nil || len(scene.Nodes) != 2 {
		t.Fatalf("%+v, %v", scene, err)
	}
	click := host.Action{Verb: host.Click, At: scene.Nodes[1].Bounds.Center()}
	s.Edit(func() { post.Name, post.OnPress = "Void", func() { presses++ } })
	if err := w.Do(t.Context(), click); err == nil || presses > 0 {
		t.Errorf("another button in its place was pressed: %v", err)
	}
	s.Edit(func() { post.Name = "Post" })
	if err := w.Do(t.Context(), click); err != nil || presses != 1 {
		t.Errorf("%d presses, %v", presses, err)
	}
}
