package app

import (
	"cmp"
	"context"
	"log/slog"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/agent/world"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/host"
	"github.com/leap-app/leap/host/perceive"
)

// maxNamed is how many places an error lists.
const maxNamed = 10

// recallWorld loads the world model for whoever holds the desktop; save keeps
// what it has learned since, and may be called often. The model only advises, so
// a failure is logged and leaves it nil, which knows nothing.
func (a *App) recallWorld() (m *world.Model, save func()) {
	m, err := world.Open(a.store)
	if err != nil {
		slog.Error("the world model was not loaded", "error", err)
	}
	return m, func() {
		if err := m.Save(); err != nil {
			slog.Error("the world model was not saved", "error", err)
		}
	}
}

// mayStudy reports whether the world model may see a run: no privacy rule covers
// one of its apps, and none withheld a value when it was taught.
func (a *App) mayStudy(ctx context.Context, e *errand) bool {
	s, rules := e.job.Skill, &perceive.Rules{}
	windows, err := e.host.Windows(ctx) // a rule may go by an app's name, and a step has only its id
	if err != nil || rules.Set(privacyRules(e.cfg, nil)) != nil {
		return false
	}
	return !slices.ContainsFunc(s.Parameters, func(p skill.Param) bool { return p.Example == nil && !p.Secret() }) &&
		!slices.ContainsFunc(s.Steps, func(st skill.Step) bool {
			return rules.Restricts(host.App{ID: st.In.App}) ||
				slices.ContainsFunc(windows, func(w host.Window) bool { return w.App.Is(st.In.App) && rules.Restricts(w.App) })
		})
}

// linkCauses returns a timeline with each effect at its cause, ready to be learned.
func (a *App) linkCauses(timeline []perceive.Entry) []perceive.Entry {
	m, _ := a.recallWorld()
	return m.Link(context.Background(), timeline, nil)
}

// study has the world model learn from a new demonstration, as it was recorded.
func (a *App) study(timeline []perceive.Entry) {
	m, save := a.recallWorld()
	m.Study(m.Link(context.Background(), timeline, nil))
	save()
}

// World says what is known of the places that name means; of all if it is empty.
func (a *App) World(name string) ([]api.WorldPlace, error) {
	m, err := world.Open(a.store)
	if err != nil {
		return nil, err
	}
	found := m.Summaries()
	if name != "" {
		found, err = placesCalled(name, found)
	}
	places := []api.WorldPlace{}
	for _, s := range found {
		p := api.WorldPlace{App: s.App, Name: s.Name, Origin: s.Origin, Actions: []api.WorldAction{}, Ambient: worldEffects(s.Ambient)}
		for _, k := range s.Actions {
			p.Actions = append(p.Actions, api.WorldAction{Verb: k.Verb, Role: k.Role, Label: k.Label, Seen: k.Seen, Effects: worldEffects(k.Effects),
				Usual: seconds(k.Usual), Slow: seconds(k.Slow), Understood: hundredths(k.Understood), Why: k.Why})
		}
		places = append(places, p)
	}
	return places, err
}

func worldEffects(likely []world.Likely) []api.WorldEffect {
	effects := []api.WorldEffect{}
	for _, l := range likely {
		effects = append(effects, api.WorldEffect{Kind: string(l.Kind), Shape: l.Shape, Chance: hundredths(l.Chance)})
	}
	return effects
}

func hundredths(share float64) float64 { return math.Round(share*100) / 100 }

// ForgetWorld erases what is known of the places that name means.
func (a *App) ForgetWorld(name string) error {
	if strings.TrimSpace(name) == "" {
		return failure(api.Usage, "name the app or origin to forget; see `leap world show`")
	}
	select { // whoever holds it would save the places again
	case a.desktop <- struct{}{}:
		defer a.freeDesktop()
	default:
		return failure(api.Failed, "Leap is running a skill or being taught, so nothing was forgotten; try again when that has ended")
	}
	m, err := world.Open(a.store)
	if err != nil {
		return err
	}
	found, err := placesCalled(name, m.Summaries())
	if err != nil {
		return err
	}
	var places []world.Place
	for _, s := range found {
		places = append(places, s.Place)
	}
	return m.Forget(places...)
}

// placesCalled picks the places of an app, by its id or name, or of a site, by its host or any address in it.
func placesCalled(name string, all []world.Summary) (found []world.Summary, err error) {
	name = strings.TrimSpace(name)
	var known []string
	for _, s := range all {
		site, err := url.Parse(s.Origin)
		isSite := s.Origin != "" && err == nil && name != "" && slices.ContainsFunc([]string{s.Origin, site.Host, site.Hostname(), strings.TrimPrefix(site.Host, "www.")},
			func(spelling string) bool {
				return strings.EqualFold(spelling, strings.TrimSuffix(name, "/")) || spelling == host.Origin(name) && spelling != ""
			})
		// Only a place that was taught knows its app's name.
		isApp := name != "" && slices.ContainsFunc(all, func(o world.Summary) bool { return o.App == s.App && host.App{ID: o.App, Name: o.Name}.Is(name) })
		if known = append(known, cmp.Or(s.Origin, s.App)); isSite || isApp {
			found = append(found, s)
		}
	}
	switch {
	case found != nil:
		return found, nil
	case known == nil:
		return nil, failure(api.NotFound, "nothing is known of %.80q or of any app yet; Leap learns as you teach and run skills", name)
	case len(known) > maxNamed:
		known = append(known[:maxNamed], "and more: see `leap world show`")
	}
	return nil, failure(api.NotFound, "nothing is known of %.80q; Leap knows %s", name, strings.Join(known, ", "))
}
