package replay

import (
	"maps"
	"slices"
	"time"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/world"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// line returns a line of text as the world model knows it, with no value or secret in it.
func (r *run) line(text string) world.Effect {
	values := slices.AppendSeq(slices.Collect(maps.Values(r.known)), maps.Values(r.Secrets))
	return world.Effect{Kind: perceive.Appeared, Shape: world.Shape(text, values)}
}

// ambient reports whether a line is known to change by itself.
func (r *run) ambient(st *skill.Step, l host.Line) bool {
	return r.World.Ambient(st.In.App, st.In.Origin, r.line(l.Text))
}

// reflect scores what followed a step against what was predicted, and learns from it.
func (r *run) reflect(st *skill.Step, predicted world.Prediction, before start, now state, took time.Duration) {
	const maxLines = 40
	var seen []world.Effect
	add := func(when bool, kind perceive.EffectKind, text string) {
		if e := r.line(text); when {
			seen = append(seen, world.Effect{Kind: kind, Shape: e.Shape, After: took})
		}
	}
	add(!hasWindow(now.windows, before.view.window().ID), perceive.Closed, "")
	for sign, kind := range map[skill.Sign]perceive.EffectKind{skill.Gone: perceive.Vanished, skill.Clears: perceive.Cleared, skill.Fields: perceive.FormShown} {
		if verdict, _ := r.judge(skill.Expect{Sign: sign}, before, now); sign != skill.Gone || st.Target != nil {
			add(verdict == fresh, kind, "")
		}
	}
	if s := now.scene; s != nil {
		add(!hasWindow(before.windows, s.Window.ID), perceive.Opened, s.Window.Title)
		add(s.URL != before.scene.URL && s.URL != "", perceive.Navigated, s.URL)
		for _, l := range perceive.Content(s) {
			old := slices.ContainsFunc(before.scene.Lines(), func(b host.Line) bool { return b.Text == l.Text })
			expected := slices.ContainsFunc(st.Expect, func(e skill.Expect) bool { return e.Sign == skill.Shows && e.Text.Pattern(r.known)(l.Text) })
			if expected || !old && len(seen) < maxLines {
				add(true, perceive.Appeared, l.Text)
			}
		}
	}
	r.surprise = max(r.surprise, predicted.Surprise(seen))
	r.World.Observe(world.StepAction(st), seen)
}
