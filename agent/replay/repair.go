package replay

import (
	"fmt"
	"slices"
	"time"

	"github.com/leap-app/leap/agent/learn"
	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// changeGrace is how long what was taught gets to show before something changed is taken for it.
const changeGrace = time.Second

// maxAlso is how many earlier labels a target keeps.
const maxAlso = 5

// relabel makes a changed match the target for the rest of the run. It reports
// false if the new label would make the step a riskier one than was approved.
func (r *run) relabel(st *skill.Step, t *skill.Target, scene *host.Scene, m locate.Match) bool {
	was, risk := *t, st.Risk(r.known)
	if t.Label, t.Icon = skill.Literal(m.Element.Label), ""; was.Label != "" {
		t.Also = append([]skill.Template{was.Label}, was.Also[:min(len(was.Also), maxAlso-1)]...)
	}
	if t.Label == "" {
		t.Icon = was.Icon
	}
	if st.Risk(r.known) != risk {
		*t = was
		return false
	}
	e := r.Skill.Evidence[t.Evidence]
	e.Name, e.Label, e.ID, e.Field, e.Class, e.Hint, e.Bounds = m.Element.Name, m.Element.Label, m.Element.ID, m.Element.Field, m.Element.Class, m.Element.Hint, m.Element.Bounds
	t.Role, e.Role = m.Element.Role, m.Element.Role
	for _, other := range r.Skill.Steps { // such as the Return in the field that has been filled
		if o := other.Target; o != nil && o != t && o.Evidence == t.Evidence {
			o.Role, o.Label, o.Also = t.Role, t.Label, slices.Clone(t.Also)
		}
	}
	r.Skill.Evidence[t.Evidence] = e
	r.repairs = append(r.repairs, fmt.Sprintf("%s is now %s", skill.Quote(was.Describe(nil)), skill.Quote(t.Describe(nil))))
	r.relabelled = scene.Nodes[0].Ref
	return true
}

// reword takes a confirmation that the app now words differently for the one that was taught.
func (r *run) reword(st *skill.Step, n int, news []host.Line) {
	for _, l := range news {
		if text, ok := learn.Paraphrase(r.Skill, r.known, st.Expect[n].Text, l.Text); ok && r.redact(l.Text) == l.Text {
			r.repairs = append(r.repairs, fmt.Sprintf("the message %s is now %s", skill.Quote(st.Expect[n].Text.Expand(nil)), skill.Quote(text.Expand(nil))))
			st.Expect[n].Text = text
			return
		}
	}
}
