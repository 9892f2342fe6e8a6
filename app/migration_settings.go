package app

import (
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/migrate"
)

// spell is a setting as a report shows it. An address loses the parts that may be secret.
func spell(key config.Key, value any) string {
	if list, ok := value.([]string); ok {
		value = strings.Join(list, ",")
	} else if u, err := url.Parse(fmt.Sprint(value)); err == nil && strings.HasPrefix(u.Scheme, "http") {
		value = u.Scheme + "://" + u.Host + u.Path
	}
	return fmt.Sprintf("%s = %v", key, value)
}

// differs reports whether the person has given a key another value.
func (m *migration) differs(s migrate.Setting) bool {
	own := m.cfg[s.Key]
	if own.Source == config.FromDefault || s.Value == nil && own.Value == "" {
		return false
	}
	return strings.TrimRight(fmt.Sprint(own.Value), "/") != strings.TrimRight(fmt.Sprint(s.Value), "/")
}

// takeSetting reports whether the profile then has the value.
func (m *migration) takeSetting(s migrate.Setting) bool {
	item := api.Migrated{Kind: migrate.KindSetting, Name: s.From, Status: api.Unchanged, To: spell(s.Key, s.Value)}
	value, fresh := s.Value, m.cfg[s.Key].Source == config.FromDefault
	if more, ok := value.([]string); ok && s.Key.Restricts() {
		all := config.Tighten(s.Key, m.cfg.List(s.Key), more)
		value, fresh, item.To = all, len(all) > len(m.cfg.List(s.Key)), strings.Replace(spell(s.Key, config.Tighten(s.Key, nil, more)), "=", "+=", 1)
	} else if m.differs(s) {
		item.Status, item.To = api.KeptOwn, spell(s.Key, m.cfg[s.Key].Value)
		item.Note = fmt.Sprintf("you have set it in Leap; to take the other value, run `leap config unset %s` and migrate again", s.Key)
	}
	var err error
	if fresh {
		item.Status, item.Note = api.Carried, s.Note
		if err = m.write(func() error { _, err := config.Set(m.app.files.Profile, s.Key, value); return err }); err == nil {
			m.cfg[s.Key] = config.Value{Value: value, Source: config.FromProfile}
		}
	}
	m.report(item, err)
	return err == nil && item.Status != api.KeptOwn
}

// takeModels never joins the address of one service to the key or the model of another.
// works says that Leap had a model it could use.
func (m *migration) takeModels(models []migrate.Model, works bool) {
	refused := false // the main one, on which the others lean
	for i, model := range models {
		// At the same address, the person's own name or key is simply kept.
		sameAddress := m.cfg[model.URL.Key].Source != config.FromDefault && !m.differs(model.URL)
		ref := m.cfg.String(model.Key.Key)
		ownKey := m.differs(model.Key) || ref != "" && m.secrets[ref] == "" // the same reference may hold another value
		mixed := m.differs(model.URL) || !sameAddress && (ownKey || m.differs(model.Name) && (works || i > 0))
		for _, s := range []migrate.Setting{model.URL, model.Name, model.Key} {
			item := api.Migrated{Kind: migrate.KindSetting, Name: s.From, Status: api.KeptOwn}
			switch {
			case s.Value == nil:
			case mixed || refused:
				item.Note = fmt.Sprintf("Leap has a model of its own, so %s stays as it is; to change models, unset the llm.* keys that `leap config llm show` lists and migrate again", s.Key)
				m.report(item, nil)
			case s == model.Key && m.secrets[s.Value.(string)] == "":
				item.Status, item.Note = api.LeftBehind, fmt.Sprintf("its secret was not carried; store the key with `leap config set %s KEY`", s.Key)
				m.report(item, nil)
			case !m.takeSetting(s) && s == model.URL:
				return // the file cannot be written
			}
		}
		refused = refused || mixed && i == 0
	}
}

// SettingSources lists the files and the caller's variables, each after those that it overrides.
func (a *App) SettingSources(c api.Caller) []api.SettingSource {
	var sources []api.SettingSource
	for _, file := range [][2]string{{config.FromUser, a.files.User}, {config.FromProfile, a.files.Profile}} {
		s := api.SettingSource{Layer: file[0], Name: file[1], Used: true}
		if _, err := os.Stat(s.Name); err != nil {
			s.Used, s.Note = false, "there is no such file"
		}
		sources = append(sources, s)
	}
	for _, kv := range slices.Sorted(slices.Values(c.Env)) {
		if name, text, _ := strings.Cut(kv, "="); strings.HasPrefix(name, "LEAPFLOW_") && text != "" {
			sources = append(sources, a.formerSource(c, name, text))
		}
	}
	for _, spec := range config.Catalogue() {
		if name := spec.Key.Variable(); callerVariable(c, name) != "" {
			sources = append(sources, api.SettingSource{Layer: config.FromEnvironment, Name: name, Used: true, Note: "sets " + string(spec.Key)})
		}
	}
	return sources
}

// formerSource says what comes of one of LeapFlow's variables, without its value.
func (a *App) formerSource(c api.Caller, name, text string) api.SettingSource {
	former, _ := config.FromLeapFlow(name)
	s := api.SettingSource{Layer: config.FromEnvironment, Name: name, Note: former.Advice()}
	_, unfit := former.Parse(text)
	switch {
	case name == "LEAPFLOW_PROFILE" && text == a.opts.Profile.Name:
		s.Used, s.Note = true, "names this profile"
	case name == "LEAPFLOW_PROFILE":
		s.Note = "it would hide the profile " + a.opts.Profile.Name + "; set LEAP_PROFILE to choose another"
	case former.To == "":
	case callerVariable(c, former.To.Variable()) != "":
		s.Note = former.To.Variable() + " overrides it"
	case unfit != nil && former.To != config.ModelKey && former.To != config.CheapKey:
		s.Note = fmt.Sprintf("%s does not take its value", former.To)
	case former.To.Restricts():
		s.Used, s.Note = true, "adds to "+string(former.To)
	default:
		s.Used, s.Note = true, "sets "+string(former.To)
	}
	return s
}
