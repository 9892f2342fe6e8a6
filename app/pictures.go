package app

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/leap-app/leap/agent/picture"
	"github.com/leap-app/leap/agent/replay"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

const switchPicturesOn = "`leap config set " + string(config.Pictures) + " true`"

// filming is a demonstration's pictures. The zero filming takes none, and changes nothing.
type filming struct {
	recorder *picture.Recorder
	raw      []perceive.Entry // the timeline before it is revised
}

// start returns the desktop through which to watch a demonstration.
func (f *filming) start(h host.Host, cfg config.Config, rules *perceive.Rules) host.Host {
	if _, can := host.Ability[host.Camera](h); !can {
		return h
	} else if !cfg.Bool(config.Pictures) {
		return unfilmed{h}
	}
	f.recorder = picture.Record(h, rules)
	return f.recorder
}

// unfilmed is a desktop that says what pictures could do for an app with no elements.
type unfilmed struct{ host.Host }

// Scene implements host.Reader.
func (d unfilmed) Scene(ctx context.Context, w host.Window, scope host.Scope) (*host.Scene, error) {
	scene, err := d.Host.Scene(ctx, w, scope)
	if errors.Is(err, host.ErrNoElements) {
		err = fmt.Errorf("%w, or let Leap go by pictures with %s", err, switchPicturesOn)
	}
	return scene, err
}

// Unwrap lets host.Ability see the desktop itself.
func (d unfilmed) Unwrap() host.Host { return d.Host }

func (f *filming) pause(pause bool) {
	if f.recorder != nil {
		f.recorder.Pause(pause)
	}
}

// obey stops taking pictures if they have been switched off.
func (f *filming) obey(cfg config.Config) {
	if f.recorder != nil {
		f.recorder.Allow(cfg.Bool(config.Pictures))
	}
}

// revise turns a change to the session's timeline into one to saved, the timeline as it is stored.
func (f *filming) revise(saved []perceive.Entry, change perceive.Change) perceive.Change {
	if f.recorder == nil {
		return change
	}
	f.raw = append(f.raw[:change.From], change.Entries...)
	revised := f.recorder.Revise(f.raw)
	for i := range change.From { // a click may have been given its picture since
		if revised[i].Kind != saved[i].Kind {
			change.From = i
			break
		}
	}
	change.Entries = revised[change.From:]
	return change
}

// stop ends the taking of pictures, and returns a session's timeline as it is to be stored.
func (f *filming) stop(timeline []perceive.Entry) []perceive.Entry {
	if f.recorder == nil {
		return timeline
	}
	f.recorder.Stop()
	return f.recorder.Revise(timeline)
}

// keepFrames files a demonstration's frames with the skill that it has just taught.
func (a *App) keepFrames(t *teaching, saved *api.Skill) {
	r := t.film.recorder
	if r == nil {
		return
	}
	s, err := a.library.Get(saved.Name)
	if err == nil {
		for i, frame := range r.Frames(s, t.timeline) {
			if frame != nil && err == nil {
				err = a.keepPicture(a.picturePath(s.Name, taughtDir, t.id, picture.StepName(s, i)+".png"), frame)
			}
		}
		a.prunePictures()
		a.illustrate(s, saved.Steps)
	}
	if err = errors.Join(err, r.Trouble()); err != nil {
		saved.Warnings = append(saved.Warnings, "some pictures are missing: "+Explain(err).Message)
	}
}

// illustrate marks the steps that go by sight, and gives each step its picture.
func (a *App) illustrate(s *skill.Skill, steps []api.Step) {
	demonstrations, _ := os.ReadDir(a.picturePath(s.Name, taughtDir)) // most skills have none
	for i := range min(len(steps), len(s.Steps)) {
		if steps[i].Weaker = picture.Weaker(s, i); steps[i].Weaker {
			steps[i].Commits, steps[i].Picture = true, a.targetPicture(s, i)
			continue
		}
		for _, d := range demonstrations { // the newest comes last
			if path := a.picturePath(s.Name, taughtDir, d.Name(), picture.StepName(s, i)+".png"); isFile(path) {
				steps[i].Picture = path
			}
		}
	}
}

// targetPicture returns a file with the picture by which step i finds its target, or "".
func (a *App) targetPicture(s *skill.Skill, i int) string {
	data, path := s.Evidence[s.Steps[i].Target.Evidence].Picture, a.picturePath(s.Name, targetsDir, picture.StepName(s, i)+".png")
	if data == nil || !isFile(path) && (picture.Check(s) != nil || a.keepPicture(path, data) != nil) {
		return ""
	}
	return path
}

// seeing returns an error if a skill goes by sight and cannot.
func seeing(s *skill.Skill, cfg config.Config) error {
	if !picture.BySight(s) {
		return nil
	} else if !cfg.Bool(config.Pictures) {
		return failure(api.Failed, "%s has steps that go by pictures, and pictures are off, so nothing was done; switch them on with %s", s.Name, switchPicturesOn)
	} else if err := new(perceive.Rules).Set(privacyRules(cfg, nil)); err != nil {
		return err
	}
	return picture.Check(s)
}

// filmRun has a job, which must be complete, find targets by their pictures and
// take frames, if pictures are on. end is for when the run's result is complete.
func (a *App) filmRun(e *errand, job *replay.Job, run string) (end func(*api.RunResult)) {
	desk, whole := job.Desktop.(host.Host)
	rules := &perceive.Rules{}
	if !whole || !e.cfg.Bool(config.Pictures) || rules.Set(privacyRules(e.cfg, nil)) != nil {
		return func(*api.RunResult) {}
	}
	witness, _ := picture.Watch(desk, rules, job.Skill, job.Secrets) // seeing has checked its pictures
	name, progress := job.Skill.Name, job.Progress
	frame := func(path string) {
		witness.Frame(func(png []byte) {
			if err := a.keepPicture(path, png); err != nil {
				slog.Error("a picture was not kept", "run", run, "error", err)
			}
		})
	}
	if job.Desktop = witness; picture.BySight(job.Skill) {
		job.Watch = nil // Show me would renumber the steps, by which the witness knows their pictures
	}
	job.Progress = func(step int, text string) { witness.Begin(step); progress(step, text) }
	job.Journal = framedJournal{job.Journal, func(step int) {
		if !e.row { // a batch would push out all other pictures, and wait for each row's
			frame(a.picturePath(name, runsDir, filepath.Base(run), fmt.Sprintf("step-%d.png", step)))
		}
	}}
	return func(out *api.RunResult) {
		witness.Wait()
		if out.Status == string(replay.Halted) {
			if miss := witness.Miss(); miss != nil {
				expected, _, _ := strings.Cut(out.Error, "; saw that it is not found") // which says less
				out.Error = expected + "; " + miss.Error()
			}
			path := a.picturePath(name, haltsDir, filepath.Base(run)+".png")
			frame(path)
			if witness.Wait(); isFile(path) {
				out.Picture, out.Note = path, strings.TrimPrefix(out.Note+"; a picture of the halt is in "+path, "; ")
			}
		}
		if !e.row || out.Picture != "" {
			a.prunePictures()
		}
	}
}

// framedJournal is a journal that has a frame taken as each step ends.
type framedJournal struct {
	replay.Journal
	frame func(step int)
}

// End implements replay.Journal.
func (j framedJournal) End(step int, seen string) error {
	j.frame(step)
	return j.Journal.End(step, seen)
}
