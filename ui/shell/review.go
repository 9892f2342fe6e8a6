package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/ui/view"
)

// review is a saved skill with the changes that a person is making to it.
type review struct {
	raise int
	skill api.Skill
	// fresh says that it has just been made, and so may be discarded with any trajectory.
	fresh      bool
	trajectory string
	// before is the version to go back to if it is; 0 if there was none.
	before int
	edit   api.SkillEdit
	busy   bool
	result string
	style  view.Style // of result
	// picture, if set, shows in place of the review.
	picture *stepPicture
}

func (s *Shell) openReview(k api.Skill) {
	s.editSkill(k)
	s.review.fresh, s.review.trajectory, s.review.before = true, k.Trajectory, k.Earlier
}

func (s *Shell) editSkill(k api.Skill) {
	s.review = &review{raise: s.raise()}
	s.review.take(k)
}

// take starts the review afresh from a skill as it is saved.
func (r *review) take(k api.Skill) {
	r.skill, r.edit = k, api.SkillEdit{Skill: k.Name, Name: k.Name}
	for _, p := range k.Parameters {
		r.edit.Parameters = append(r.edit.Parameters, api.ParameterEdit{Parameter: p.Name, Name: p.Name})
	}
}

// undecided returns the first doubtful step that has been neither kept nor deleted, or 0.
func (r *review) undecided() int {
	for i, st := range r.skill.Steps {
		if st.Doubt != "" && !slices.Contains(r.edit.Confirm, i+1) && !slices.Contains(r.edit.Delete, i+1) {
			return i + 1
		}
	}
	return 0
}

// save applies the changes and, if the app takes them, goes on.
func (s *Shell) save(r *review, then func()) {
	if n := r.undecided(); n > 0 {
		r.result, r.style = fmt.Sprintf("Leap is not sure of step %d. Keep it or delete it.", n), view.Bad
		return
	}
	if r.busy {
		return
	}
	edit := r.edit
	edit.Parameters, edit.Delete, edit.Confirm = slices.Clone(edit.Parameters), slices.Clone(edit.Delete), slices.Clone(edit.Confirm)
	r.busy, r.result = true, ""
	var saved api.Skill
	s.call(func() (err error) { saved, err = s.app.EditSkill(s.ctx, edit); return err }, func(err error) {
		if r.busy = false; err != nil {
			r.result, r.style = sentence(err.Error()), view.Bad
			return
		}
		r.take(saved)
		then()
	})
}

// try runs the skill with its demonstrated values, up to its first commit. Pressing the button is the approval.
func (s *Shell) try(r *review) {
	req := api.RunRequest{Skill: r.skill.Name, Try: true, Yes: true, By: byReview}
	r.busy = true
	s.start(req, func(result *api.RunResult, err error) {
		switch r.busy, r.raise, r.style = false, s.raise(), view.Bad; {
		case api.HasCode(err, api.NeedsSecret) || api.HasCode(err, api.Usage): // a value that was not kept
			r.result = ""
			s.openForm(r.skill, req)
		case err != nil:
			r.result = sentence(err.Error())
		case !result.Tried:
			r.result = sentence(result.Error)
			s.run = nil
		case result.OK:
			r.result, r.style = "Every step worked.", view.Good
		default:
			r.result, r.style = fmt.Sprintf("It worked up to step %d, which may not be undone and so was left.", result.StepsDone+1), view.Good
		}
	})
}

func (r *review) stepRow(n int, st api.Step, look func()) view.Widget {
	deleted, doubtful := slices.Contains(r.edit.Delete, n), st.Doubt != "" && !slices.Contains(r.edit.Confirm, n)
	text := view.Say(view.Body, stepText(st.Text))
	var notes []string
	if st.Commits {
		notes = append(notes, cmp.Or(map[string]string{"deletes": "It deletes something.", "pays": "It pays.", "sends": "It sends something."}[st.Risk], "It may not be undone."))
	}
	if st.Weaker {
		notes = append(notes, "Weaker: it goes by sight alone.")
	}
	if len(st.Expect) > 0 {
		notes = append(notes, "Then "+stepText(strings.Join(st.Expect, ", and "))+".")
	}
	button := view.Push("Delete", func() { r.edit.Delete = append(r.edit.Delete, n) })
	if deleted {
		text.Style, notes, doubtful = view.Secondary, []string{"Deleted."}, false
		button = view.Push("Restore", func() { r.edit.Delete = slices.DeleteFunc(r.edit.Delete, func(d int) bool { return d == n }) })
	}
	keep := view.Push("Keep", func() { r.edit.Confirm, r.result = append(r.edit.Confirm, n), "" })
	return view.Line(
		view.Say(view.Secondary, fmt.Sprint(n)).Wide(22),
		view.Stack(text, view.Say(view.Small, strings.Join(notes, " ")), view.When(doubtful, view.Say(view.Bad, sentence("Is this right? "+sentence(st.Doubt))))).Spaced(1).Growing(),
		view.When(doubtful, keep.Named(fmt.Sprint("keep ", n), fmt.Sprint("Keep step ", n))),
		view.When(st.Picture != "", view.Push("Picture", look).Named(fmt.Sprint("picture ", n), fmt.Sprint("Show the picture of step ", n))),
		button.Wide(84).Named(fmt.Sprint("delete ", n), fmt.Sprint(button.Text, " step ", n)),
	).Spaced(4)
}

func (r *review) parameterRow(i int) view.Widget {
	p, edit := r.skill.Parameters[i], &r.edit.Parameters[i]
	name := view.Widget{Kind: view.Field, ID: "name " + p.Name, Label: "Name of " + p.Name, Text: edit.Name, Width: 160, Change: func(text string) { edit.Name = text }}
	if p.Secret {
		return view.Line(name, view.Say(view.Secondary, "A secret. It was not recorded.").Growing())
	}
	fixed := view.Widget{Kind: view.Check, ID: "fixed " + p.Name, Text: "Fixed", Label: "Keep " + p.Name + " fixed", On: p.Pinned, Width: 70}
	value := control(p, *cmp.Or(edit.Example, p.Example, new("")), func(text string) { edit.Example = &text })
	if edit.Pinned != nil {
		fixed.On = *edit.Pinned
	}
	fixed.Press = func() { edit.Pinned = new(!fixed.On) }
	if p.Derived != "" {
		return view.Line(name, view.Say(view.Secondary, sentence(p.Derived)).Upto(3).Growing())
	}
	return view.Line(name, value, fixed)
}

func (s *Shell) reviewWindow() view.Window {
	r := s.review
	if r.picture != nil {
		return r.pictureWindow()
	}
	var steps, parameters, warnings []view.Widget
	for i, st := range r.skill.Steps {
		steps = append(steps, r.stepRow(i+1, st, func() { s.showPicture(r, i+1, st) }))
	}
	for i := range r.skill.Parameters {
		parameters = append(parameters, r.parameterRow(i))
	}
	for _, text := range r.skill.Warnings {
		if !strings.HasPrefix(text, "check step") && !strings.HasPrefix(text, "it adds to") { // those are plain from the steps
			warnings = append(warnings, view.Say(view.Bad, sentence(text)).Upto(3))
		}
	}
	done := func() {
		if s.review == r {
			s.review = nil
		}
	}
	discard := func() {
		done()
		name, trajectory := r.skill.Name, r.trajectory
		s.call(func() error {
			var err error
			if r.before == 0 {
				err = s.app.DeleteSkill(s.ctx, name)
			} else {
				_, err = s.app.RevertSkill(s.ctx, api.Revert{Skill: name, Version: r.before})
			}
			if err != nil && !api.HasCode(err, api.Usage) { // or else it had changed nothing
				return err
			}
			if trajectory == "" {
				return nil
			}
			return s.app.ForgetSession(s.ctx, trajectory)
		}, nil)
	}
	return view.Window{ID: "review", Title: "Review Skill", Width: 620, Raise: r.raise, Focus: "name", Close: done, Body: view.Stack(
		view.Line(view.Say(view.Strong, "Name"),
			view.Widget{Kind: view.Field, ID: "name", Label: "Skill name", Text: r.edit.Name, Grow: true, Change: func(text string) { r.edit.Name = text }}),
		view.Stack(view.Say(view.Strong, "Steps"), view.Scrolling("steps", 250, view.Stack(steps...).Spaced(4)),
			view.Say(view.Small, sentence(stepText(r.skill.Loop))).Upto(2)).Spaced(4),
		view.When(parameters != nil, view.Stack(
			view.Line(view.Say(view.Strong, "Values"), view.Say(view.Small, "Each run is given new ones, unless they are fixed.").Growing()),
			view.Scrolling("values", 170, view.Stack(parameters...).Spaced(6).Padded(3))).Spaced(4)),
		view.Stack(warnings[:min(len(warnings), 2)]...),
		view.Say(r.style, r.result).Upto(5),
		view.Line(view.When(r.fresh, view.Push("Discard", discard).Unless(r.busy)), view.Spring(),
			view.Push("Teach Again", func() { s.save(r, func() { done(); s.teachAs(r.skill.Name) }) }).Unless(r.busy),
			view.Push("Try It", func() { s.save(r, func() { s.try(r) }) }).Unless(r.busy),
			view.Push("Save", func() { s.save(r, done) }).Default().Unless(r.busy)),
	).Spaced(14).Padded(windowPad)}
}
