// Package learn turns the timeline of a demonstration into a skill, by rules
// alone. It drops what the person did not mean, names what they entered, and
// notes what must follow each step.
package learn

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host/perceive"
)

// ErrNothing means that a demonstration holds nothing worth learning.
var ErrNothing = errors.New("nothing worth learning happened")

// Lesson is what a demonstration taught.
type Lesson struct {
	Skill *skill.Skill
	// Warnings tell of gaps and doubts that the person should review.
	Warnings []string
}

// Learn makes a skill of a timeline. The goal, which may be empty, becomes its
// description and trigger phrase.
func Learn(name, goal string, timeline []perceive.Entry) (Lesson, error) {
	var lesson Lesson
	for _, e := range timeline {
		if warning := "there is a gap in the demonstration: " + e.Text; e.Kind == perceive.Gap && !slices.Contains(lesson.Warnings, warning) {
			lesson.Warnings = append(lesson.Warnings, warning)
		}
	}
	b := &builder{skill: &skill.Skill{Format: skill.Format, Name: name, Evidence: map[string]skill.Evidence{}}, goal: goal,
		variables: map[int]string{}}
	acts, notes := denoise(timeline)
	b.build(acts)
	b.fold()
	b.relate()
	s := b.skill
	if lesson.Warnings = append(lesson.Warnings, notes...); len(s.Steps) == 0 {
		why := "fill in a field, choose something or press a button while Leap is teaching"
		if len(lesson.Warnings) > 0 {
			why = strings.Join(lesson.Warnings, "; ")
		}
		return lesson, fmt.Errorf("%w: %s", ErrNothing, why)
	}
	phrase := skill.Phrase(name)
	s.Description = cmp.Or(goal, phrase)
	s.Triggers = slices.Compact([]string{strings.ToLower(s.Description), strings.ToLower(phrase)})
	for i := range s.Steps {
		st := &s.Steps[i]
		if st.Commits = st.MustCommit(); st.Doubt != "" {
			lesson.Warnings = append(lesson.Warnings, fmt.Sprintf("check step %d: %s", i+1, st.Doubt))
		}
	}
	for i := range s.Steps {
		if s.Unchecked(i) {
			lesson.Warnings = append(lesson.Warnings, fmt.Sprintf("nothing was seen to follow step %d, so runs will end unverified; "+
				"teach it again and wait for the result before you stop, or add --watch FOLDER if it saves a file", i+1))
		}
	}
	lesson.Skill = s
	return lesson, s.Validate()
}
