package app

import (
	"errors"
	"slices"
	"strings"

	"github.com/leap-app/leap/agent/skill"
	"github.com/leap-app/leap/app/api"
	"github.com/leap-app/leap/app/config"
	"github.com/leap-app/leap/app/vault"
)

const skillSecrets = vault.Scheme + "profile/skills/"

// secretRef is where a run looks for a secret parameter that it is not given.
func secretRef(skill, parameter string) string { return skillSecrets + skill + "/" + parameter }

// secretPlace spells every place to which a skill would send a secret.
func secretPlace(s *skill.Skill, parameter string) string {
	var places []string
	for i := range s.Steps {
		if st := &s.Steps[i]; st.Uses(parameter) {
			seen := s.Evidence[st.Target.Evidence]
			places = append(places, strings.Join(slices.Compact(strings.Fields(strings.Join([]string{string(st.Target.Role), "in", st.In.App, st.In.Origin, seen.Origin}, " "))), " "))
		}
	}
	slices.Sort(places)
	return strings.Join(slices.Compact(places), ", ")
}

// bound reports whether the vault's value for a secret parameter may go where a skill would put it.
func (a *App) bound(s *skill.Skill, parameter string) bool {
	bound, err := a.store.Bound(s.Name, parameter, secretPlace(s, parameter))
	return bound && err == nil
}

// secretFor returns the value of a secret parameter: the one given, the one that
// it refers to, or the one in the vault if that is bound to where the skill would put it.
func (a *App) secretFor(s *skill.Skill, p skill.Param, given skill.Values) (value string, found bool, err error) {
	value, found = given[p.Name]
	if found && !strings.HasPrefix(value, vault.Scheme) {
		return value, true, nil
	}
	ref := secretRef(s.Name, p.Name)
	if found {
		if ref, err = parseRef(value); err != nil {
			return "", false, err
		}
	} else if bound, err := a.store.Bound(s.Name, p.Name, secretPlace(s, p.Name)); !bound {
		return "", false, err
	}
	if value, err = a.vault.Get(ref); errors.Is(err, vault.ErrNotFound) && !found {
		return "", false, nil
	} else if err != nil {
		return "", false, err
	}
	value, err = p.Normalize(value)
	return value, true, err
}

func parseRef(name string) (string, error) {
	ref, err := vault.Ref(name)
	if err != nil {
		return "", failure(api.Usage, "%v", err)
	}
	return ref, nil
}

// SetSecret stores a secret. Storing one for a skill's parameter binds it to where the skill now uses it.
func (a *App) SetSecret(c api.Caller, secret api.Secret) (api.Secret, error) {
	ref, err := parseRef(secret.Ref)
	if err != nil {
		return api.Secret{}, err
	}
	if secret.Value == "" {
		return api.Secret{}, failure(api.Usage, "the secret is empty; to remove one, use `leap config secret delete`")
	}
	cfg, err := a.files.Load(c.Env)
	if err != nil {
		return api.Secret{}, err
	}
	if err := a.vault.Set(ref, secret.Value, cfg.String(config.VaultStore) == "file"); err != nil {
		return api.Secret{}, err
	}
	name, parameter, _ := strings.Cut(strings.TrimPrefix(ref, skillSecrets), "/")
	if s, err := a.library.Get(name); err == nil && s.Param(parameter) != nil && s.Param(parameter).Secret() {
		return api.Secret{Ref: ref}, a.store.Bind(name, parameter, secretPlace(s, parameter))
	}
	return api.Secret{Ref: ref}, nil
}

// Secret returns a secret with its value.
func (a *App) Secret(name string) (s api.Secret, err error) {
	if s.Ref, err = parseRef(name); err == nil {
		s.Value, err = a.vault.Get(s.Ref)
	}
	return s, err
}

// DeleteSecret removes a secret.
func (a *App) DeleteSecret(name string) error {
	ref, err := parseRef(name)
	if err != nil {
		return err
	}
	return a.vault.Delete(ref)
}

// Secrets lists the vault's references.
func (a *App) Secrets() ([]api.Secret, error) {
	refs, err := a.vault.Refs()
	out := []api.Secret{}
	for _, ref := range refs {
		out = append(out, api.Secret{Ref: ref})
	}
	return out, err
}
