package picture

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/leap-app/leap/agent/learn"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// In a timeline, all that was done by sight is a plain click on an Image, which
// learning keeps as it is: with no elements to go by, it could not tell a Tab
// that matters from one that does not. The Image's ID says what the click stands
// for, and Attach turns the step into that.
const (
	clickID = mark + "click:" // then the button, a colon and the patch in base64
	keyID   = mark + "key:"   // then the key
)

// Revise returns a timeline with what was done in windows with no elements, and
// on canvases, in the form that Attach takes. Each entry keeps its index, and what
// cannot be repeated becomes a Gap. Until Stop, the newest clicks may lack their patches.
func (r *Recorder) Revise(timeline []perceive.Entry) []perceive.Entry {
	r.cutClicks(false)
	r.mu.Lock()
	defer r.mu.Unlock()
	out, missed := slices.Clone(timeline), false
	for i := range out {
		e := &out[i]
		e.Place.Title, e.Effects = r.withoutTyped(e.Place.Title), slices.Clone(e.Effects)
		for j, effect := range e.Effects {
			e.Effects[j].Text, e.Effects[j].Was = r.withoutTyped(effect.Text), r.withoutTyped(effect.Was)
		}
		v := r.views[e.Place.Window]
		onPane := e.Element != nil && e.Element.ID == paneID
		nowhere := e.Element == nil || e.Kind == perceive.Key && !e.Element.Role.IsControl()
		bare := onPane || nowhere && v != nil && v.wasBare && (v.readable.IsZero() || e.At.Before(v.readable))
		what, why := "", ""
		switch c := r.clickOf(*e); {
		case e.Kind == perceive.Click && c != nil && c.patch != nil && (onPane || isCanvas(*e, c)):
			e.Doubt = c.doubt
			standIn(e, clickID+string(e.Button)+":"+base64.StdEncoding.EncodeToString(c.patch), c.box)
		case e.Key == typedKey || bare && e.Kind == perceive.Type:
			standIn(e, keyID+string(typedKey), host.Rect{})
		case !bare || e.Kind == perceive.Switch || e.Kind == perceive.Gap:
			continue
		case e.Kind == perceive.Key:
			standIn(e, keyID+string(e.Key), host.Rect{})
		case e.Kind == perceive.Click && c != nil && c.err != nil:
			what, why = "a click", c.err.Error()
		default:
			what, why = "a "+string(e.Kind), "Leap cannot repeat it by a picture"
		}
		if what != "" {
			*e = perceive.Entry{Seq: e.Seq, At: e.At, Kind: perceive.Gap, Place: e.Place, Text: fmt.Sprintf("%s in %s was left out: %s", what, e.Place.App.Name, why)}
		} else if missed {
			e.Doubt = cmp.Or(e.Doubt, "what was done just before it was left out")
		}
		missed = what != ""
	}
	return out
}

// isCanvas reports whether a click went to a drawing that takes clicks.
func isCanvas(e perceive.Entry, c *click) bool {
	return e.Element != nil && e.Element.Bounds == c.area && (e.Element.Is(host.Pressable) || len(e.Effects) > 0)
}

// clickOf returns the press with which an entry's click began, or nil. r.mu must be held.
func (r *Recorder) clickOf(e perceive.Entry) *click {
	const longest = 5 * time.Second
	last := len(r.clicks) - 1
	for last >= 0 && r.clicks[last].at.After(e.At) {
		last--
	}
	if first := last - max(e.Count, 1) + 1; first >= 0 && r.clicks[first].window.ID == e.Place.Window && e.At.Sub(r.clicks[last].at) < longest {
		return r.clicks[first]
	}
	return nil
}

func standIn(e *perceive.Entry, id string, bounds host.Rect) {
	*e = perceive.Entry{Seq: e.Seq, At: e.At, Kind: perceive.Click, Place: e.Place, Count: max(e.Count, 1), Effects: e.Effects, Doubt: e.Doubt,
		Element: &host.Element{Ref: host.Ref(fmt.Sprint(mark, e.Seq)), Role: host.Image, ID: id, State: host.Pressable, Bounds: bounds}}
}

// Attach completes a lesson that was learned from a revised timeline: it gives
// each step that was done by sight its picture or its key. Any other lesson stays as it is.
func Attach(lesson *learn.Lesson) {
	s := lesson.Skill
	if s == nil {
		return
	}
	var apps, patches, typed []string
	for i := range s.Steps {
		st := &s.Steps[i]
		if st.Target == nil {
			continue
		}
		seen := s.Evidence[st.Target.Evidence]
		target := skill.Evidence{Element: host.Element{Role: host.Image, ID: paneID, Name: st.In.App, Bounds: seen.Bounds}}
		if rest, ok := strings.CutPrefix(seen.ID, clickID); ok {
			button, data, _ := strings.Cut(rest, ":")
			target.Picture, _ = base64.StdEncoding.DecodeString(data) // a run says so if it is damaged
			if target.ID = mark + digest(target.Picture); !slices.Contains(patches, target.ID) {
				patches = append(patches, target.ID)
			}
			st.Button, target.Name = host.Button(button), fmt.Sprint("picture ", slices.Index(patches, target.ID)+1)
		} else if key, ok := strings.CutPrefix(seen.ID, keyID); !ok {
			continue
		} else if host.Key(key) == typedKey {
			name := "keys"
			for n := 2; s.Param(name) != nil; n++ {
				name = fmt.Sprint("keys_", n)
			}
			s.Parameters, typed = append(s.Parameters, skill.Param{Name: name, Type: skill.Text}), append(typed, name)
			st.Do, st.Value = skill.Type, skill.Hole(name)
		} else {
			st.Do, st.Key = skill.Key, host.Key(key)
		}
		target.Label = target.Name
		s.Evidence[st.Target.Evidence] = target
		st.Target, st.Commits = &skill.Target{Role: host.Image, Label: skill.Literal(target.Name), Evidence: st.Target.Evidence}, true
		if !slices.Contains(apps, st.In.App) {
			apps = append(apps, st.In.App)
		}
		// The warning below says so once for all.
		lesson.Warnings = slices.DeleteFunc(lesson.Warnings, func(w string) bool {
			return strings.HasPrefix(w, fmt.Sprintf("nothing was seen to follow step %d,", i+1))
		})
	}
	if apps != nil {
		lesson.Warnings = append(lesson.Warnings, "the steps that go by pictures in "+strings.Join(apps, " and ")+" are weaker: "+
			"unless a window, title, message or file shows the outcome of each, runs end unverified")
	}
	if typed != nil {
		lesson.Warnings = append(lesson.Warnings, "what was typed there could be a password, and was not recorded; give each run "+
			strings.Join(typed, " and ")+", but never a password, since a run's values are kept in its journal")
	}
}

// Weaker reports whether step i goes by sight: its target is a picture, or a window with no elements.
func Weaker(s *skill.Skill, i int) bool {
	t := s.Steps[i].Target
	return t != nil && (s.Evidence[t.Evidence].Picture != nil || s.Evidence[t.Evidence].ID == paneID)
}

// BySight reports whether any step of a skill is Weaker.
func BySight(s *skill.Skill) bool {
	for i := range s.Steps {
		if Weaker(s, i) {
			return true
		}
	}
	return false
}

// StepName returns a name for step i's picture that lasts while other steps are deleted and parameters renamed.
func StepName(s *skill.Skill, i int) string {
	essence := func(st skill.Step) string {
		var seen skill.Evidence
		if st.Target != nil {
			seen = s.Evidence[st.Target.Evidence]
		}
		return fmt.Sprint(st.Do, st.In.App, st.Key, seen.Role, seen.Bounds, seen.Picture)
	}
	own, alike := essence(s.Steps[i]), 0
	for _, st := range s.Steps[:i] {
		if st.Do == s.Steps[i].Do && essence(st) == own {
			alike++
		}
	}
	return digest(fmt.Append(nil, own, alike))
}
