package replay

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"github.com/leap-app/leap/agent/locate"
	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/host"
)

// pick types into a focused field and presses the suggestion that reads as want.
// A page may search by only a part of what it suggests, so the first word is tried after the whole.
func (r *run) pick(st *skill.Step, v view, want string) (err error) {
	field := v.target.Element
	queries := []string{want}
	if i := strings.IndexFunc(want, func(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }); i > 0 {
		queries = append(queries, want[:i])
	}
	for _, query := range queries {
		var now host.Element
		if now, err = r.Desktop.Read(r.ctx, field.Ref); err != nil {
			return err
		}
		if err = r.focus(v.window(), field); err == nil {
			err = r.enter(v.window(), now, query, false)
		}
		if err != nil {
			return err
		}
		var option locate.Match
		err = r.await(r.Timeouts.Find/2, func() (err error) {
			if now, err = r.Desktop.Read(r.ctx, field.Ref); err == nil && now.Value != query {
				return unmet(describeElement(field)+" to hold "+skill.Quote(query), "%s", skill.Quote(shorten(now.Value)))
			}
			if v.scene, err = r.Desktop.Scene(r.ctx, v.window(), r.scope(st, false)); err != nil {
				return err
			}
			if option.Node = v.scene.Suggestion(want); option.Node < 0 {
				return unmet("one suggestion "+skill.Quote(want), "%s", suggestions(v.scene))
			}
			option.Element = v.scene.Describe(option.Node)
			return r.pressOption(v, option) // if the list is drawn anew meanwhile, it is looked for again
		})
		if h := (*halt)(nil); !errors.As(err, &h) {
			break
		}
	}
	return err
}

// pressOption clicks, since many lists act when the button goes down and never hear of an invoked press.
func (r *run) pressOption(v view, option locate.Match) error {
	at, err := r.aim(v, option)
	if err != nil {
		return err
	}
	return r.do(v.window(), host.Action{Verb: host.Click, At: at})
}

func suggestions(scene *host.Scene) string {
	var labels []string
	for i, n := range scene.Nodes {
		if n.Role == host.Option && n.Is(host.Web) && len(labels) < 8 {
			labels = append(labels, skill.Quote(scene.Label(i)))
		}
	}
	if len(labels) == 0 {
		return "none"
	}
	return "only " + strings.Join(slices.Compact(labels), ", ")
}
