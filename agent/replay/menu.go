package replay

import (
	"errors"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// menu opens a menu and chooses from it. It leaves no menu open if it halts.
func (r *run) menu(st *skill.Step, v view) (skipped bool, err error) {
	if err := r.press(st, v, v.target); err != nil {
		return false, err
	}
	open := 1
	defer func() {
		for ; (err != nil || skipped) && open > 0; open-- {
			if r.inFront(v.window()) == nil {
				_ = r.Desktop.Do(r.ctx, host.Action{Verb: host.PressKey, Key: host.Escape}) // the halt matters more
			}
		}
	}()
	for n, name := range st.Path {
		label, last := host.Tidy(name.Expand(r.known)), n == len(st.Path)-1
		var item locate.Match
		if err := r.await(r.Timeouts.Find, func() (err error) {
			if v.scene, err = r.Desktop.Scene(r.ctx, v.window(), host.Scope{}); err != nil {
				return err
			}
			var why error
			for _, role := range []host.Role{host.MenuItem, host.Menu, host.Option} {
				if item, err = locate.Find(v.scene, locate.Query{Role: role, Label: label, Named: true}); err == nil && !item.Element.Is(host.Disabled) {
					return nil
				} else if err == nil {
					why = errors.New("disabled")
				} else if why == nil || role == host.Option && len(name.Names()) > 0 {
					why = err
				}
			}
			return unmet("the menu item "+skill.Quote(label), "that it is %v", why)
		}); err != nil {
			return false, err
		}
		if last && st.Value != "" && item.Element.Is(host.Checked) == (st.Value == "true") {
			return true, nil
		}
		if err := r.press(&skill.Step{}, v, item); err != nil {
			return false, err
		}
		if open++; last {
			open = 0
		}
	}
	return false, nil
}
