package replay

import (
	"errors"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// forewarn tells a desktop that works in the background what a step will need.
func (r *run) forewarn(st *skill.Step) {
	if behind, ok := host.Ability[host.Background](r.Desktop); ok {
		pictured := st.Target != nil && r.Skill.Evidence[st.Target.Evidence].Picture != nil
		behind.Foresee(host.Outlook{Front: st.Do == skill.Menu || pictured, Opens: st.Expects(skill.Opens)})
	}
}

// inDoubt reports whether a step's failure leaves it open that it happened, and its effect can tell.
func inDoubt(st *skill.Step, err error) bool {
	return errors.Is(err, host.ErrUnsure) && len(st.Expect) > 0 && (st.Do == skill.Press || st.Do == skill.Key || st.Do == skill.Menu)
}
